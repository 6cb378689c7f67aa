// What the compute shaders that cull a domain's points share.
#include "points.wgsl"

struct DrawArguments {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

fn get_max_scale(point: u32) -> f32 {
    let scales = abs(points_get_scale(point));
    return max(max(scales.x, scales.y), scales.z);
}

// Returns a bound on the rounding error of vertices and planes with coordinates of these magnitudes.
fn get_rounding_margin(magnitudes: vec3f) -> f32 { return 1e-6 * dot(magnitudes, vec3(1.0)); }
