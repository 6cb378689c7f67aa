// Draws meshes into the outline mask.
#include "outline_style.wgsl"

@fragment
fn fs_outline() -> @location(0) vec4f { return encode_outline_mask(); }

fn compute_outlined_surface(in: Varyings, front: bool) -> Surface {
    var s = compute_mesh_surface(in, front);
    if (HAS_MATERIAL_SHADER) { sample_shading_inputs(in, &s); }
    return s;
}

@fragment
fn fs_outline_masked(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let s = compute_outlined_surface(in, front);
    if (is_discarded || s.color.a < materials[s.material].cutoff) { discard; }
    return encode_outline_mask();
}

// A translucent surface is part of the silhouette wherever it is visible.
@fragment
fn fs_outline_blended(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let s = compute_outlined_surface(in, front);
    if (is_discarded || s.color.a < 0.02) { discard; }
    return encode_outline_mask();
}
