// The UV transforms that clips animate, which differ from instance to instance and so are in the material table.
#include "material.wgsl"

override HAS_ANIMATED_UVS = false;

// The animated_uvs of the material that is being sampled.
var<private> animated_uvs: vec3u;

fn select_uv_transforms(material: u32) {
    if (HAS_ANIMATED_UVS) { animated_uvs = materials[material].animated_uvs; }
}

// Returns the coordinates of a map if its transform is animated, and otherwise rest_uv.
fn animate_uv(map: u32, uvs: vec4f, rest_uv: vec2f) -> vec2f {
    if (!HAS_ANIMATED_UVS) { return rest_uv; }
    let bit = 1u << map;
    let index = countOneBits(animated_uvs.x & (bit - 1u));
    var row = animated_uvs.z;
    for (var i = 4u; i <= index; i += 4u) { row = materials[row].animated_uvs.z; }
    let linear = bitcast<vec4f>(materials[row].shader_values[index % 4u]);
    let offsets = bitcast<vec4f>(materials[row].shader_values[4u + index % 4u / 2u]);
    let uv = select(uvs.xy, uvs.zw, HAS_SECOND_UV_SET && (animated_uvs.y & bit) != 0u);
    return select(rest_uv, mat2x2f(linear.xy, linear.zw) * uv + select(offsets.xy, offsets.zw, index % 2u == 1u), (animated_uvs.x & bit) != 0u);
}
