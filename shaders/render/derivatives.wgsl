// Screen-space derivatives in the fragment stage. raster_shading.wgsl has the same functions for the compute stage.
#include "maps.wgsl"

// Returns the derivatives along x and y of value, which is the varying with this index.
fn differentiate(value: vec3f, varying_index: u32) -> mat2x3f { return mat2x3f(dpdx(value), dpdy(value)); }

fn differentiate_uv(map: u32, uvs: vec4f) -> mat2x2f {
    let uv = transform_uv(map, uvs);
    return mat2x2f(dpdx(uv), dpdy(uv));
}

fn sample_map(map_texture: texture_2d<f32>, map_sampler: sampler, map: u32, uvs: vec4f) -> vec4f {
    return textureSample(map_texture, map_sampler, transform_uv(map, uvs));
}
