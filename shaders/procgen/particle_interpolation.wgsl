// Updates the interpolation states of the emitters that share a pool. Of job, only the description of the columns applies.
#include "procgen/interpolation.wgsl"
#include "procgen/particle_step.wgsl"

@group(0) @binding(7) var<storage, read> steps: array<ParticleStep>;
@group(0) @binding(8) var<storage, read> counts: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn update_emitters(@builtin(global_invocation_id) id: vec3<u32>) {
    let s = &steps[id.y];
    if (id.x >= (*s).capacity) { return; }
    let row = (*s).first_row + id.x;
    let state_index = (*s).first_row + ids[row];
    if (id.x < counts[(*s).count_offset]) {
        update_state(row, state_index, (*s).dt, select(RESET, STEP, (*s).kind == ADVANCE));
    } else {
        clear_state(state_index);
    }
}
