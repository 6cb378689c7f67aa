// Projects casters into the shadow maps of point and spot lights. In that pass, frame.position is the origin, so that
// the rounding of a cached map does not depend on the camera.
#include "local_shadows.wgsl"

struct ShadowMap {
    position: vec3f,
    axes: mat3x3f, // from an offset to light space
    block: ShadowBlock,
}

// Lavapipe 22 crashes if this precedes a domain's two uniform buffers.
@group(3) @binding(15) var<uniform> shadow_maps: array<ShadowMap, 256>;

// A caster's instance index occupies this many low bits. Its face is in the next three, and its map in the rest.
const LOCAL_CASTER_INDEX_BITS = 21u;

fn get_local_caster_index(caster: u32) -> u32 { return caster & ((1u << LOCAL_CASTER_INDEX_BITS) - 1u); }

fn get_map_index(caster: u32) -> u32 { return caster >> (LOCAL_CASTER_INDEX_BITS + 3u); }

fn get_face_cell(caster: u32) -> vec2u { return (vec2(caster) >> vec2(LOCAL_CASTER_INDEX_BITS + 1u, LOCAL_CASTER_INDEX_BITS)) & vec2(3u, 1u); }

// Returns point in the right-handed space of a caster's face, which looks along +Z.
fn world_to_face(point: vec3f, caster: u32) -> vec3f {
    let index = get_map_index(caster);
    let cell = get_face_cell(caster);
    let v = shadow_maps[index].axes * (point - shadow_maps[index].position);
    return select(select(v, v.zxy, cell.x == 1u), v.yzx, cell.x == 0u) * vec3(1.0, vec2(select(1.0, -1.0, cell.y != 0u)));
}

// Converts a result of world_to_face to the atlas's clip space.
fn face_to_clip(point: vec3f, caster: u32) -> vec4f {
    let block = shadow_maps[get_map_index(caster)].block;
    let center = face_to_atlas(block, vec2f(get_face_cell(caster)), vec2(0.0));
    return vec4(((center - 0.5) * point.z + point.xy * block.extent.xy) * vec2(2.0, -2.0), LOCAL_SHADOW_NEAR, point.z);
}

// Covers a face and its border at the far plane, as a triangle strip.
@vertex
fn vs_clear_face(@builtin(vertex_index) vertex: u32, @location(0) caster: u32) -> @builtin(position) vec4f {
    let block = shadow_maps[get_map_index(caster)].block;
    let cell = vec2f(get_face_cell(caster) + (vec2(vertex, vertex >> 1u) & vec2(1u))) - 0.5;
    return vec4((face_to_atlas(block, cell, vec2(0.0)) - 0.5) * vec2(2.0, -2.0), 0.0, 1.0);
}
