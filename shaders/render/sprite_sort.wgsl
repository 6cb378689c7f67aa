// Sorts the sprites of each order-dependent run from far to near, all at once. depth_sort.wgsl runs between the entry points.
#include "frame.wgsl"
#include "sort_buffer.wgsl"
#include "sprite_data.wgsl"

struct SpriteSortJob {
    count: u32, // the runs that are sorted are the first sprites
    first_output: u32,
    run_count: u32,
    depth_bits: u32, // of a key, below those of the run
}

@group(1) @binding(0) var<uniform> job: SpriteSortJob;
@group(1) @binding(2) var<storage, read_write> sprites: array<SpriteData>;
@group(1) @binding(3) var<storage, read> run_ends: array<u32>;

fn find_run(sprite: u32) -> u32 {
    var range = vec2(0u, job.run_count - 1u);
    while (range.x < range.y) {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(middle + 1u, range.y), vec2(range.x, middle), sprite < run_ends[middle]);
    }
    return range.x;
}

@compute @workgroup_size(256)
fn write_sprite_keys(@builtin(global_invocation_id) invocation: vec3u) {
    let index = invocation.x;
    if (index == 0u) { begin_sort(job.count); }
    if (index >= job.count) { return; }
    let depth_key = compute_depth_key(dot(sprites[index].center, frame.forward)) >> (DEPTH_BITS - job.depth_bits);
    sort.entries[index] = SortEntry((find_run(index) << job.depth_bits) | depth_key, index);
}

@compute @workgroup_size(256)
fn write_sorted_sprites(@builtin(global_invocation_id) invocation: vec3u) {
    if (invocation.x < job.count) { sprites[job.first_output + invocation.x] = sprites[get_sorted_value(invocation.x)]; }
}
