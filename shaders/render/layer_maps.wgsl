// The maps of a material's layers. They have no bindings of their own: each is in the binding of a core map that the
// material lacks or that has the same texture, or else is a layer of map_array. map_slots.go assigns them.
#include "maps.wgsl"

const SPECULAR_MAP = 5u;
const SPECULAR_COLOR_MAP = 6u;
const TRANSMISSION_MAP = 7u;
const THICKNESS_MAP = 8u;
const CLEARCOAT_MAP = 9u;
const CLEARCOAT_ROUGHNESS_MAP = 10u;
const CLEARCOAT_NORMAL_MAP = 11u;
const SHEEN_COLOR_MAP = 12u;
const SHEEN_ROUGHNESS_MAP = 13u;
const IRIDESCENCE_MAP = 14u;
const IRIDESCENCE_THICKNESS_MAP = 15u;
const ANISOTROPY_MAP = 16u;
const DIFFUSE_TRANSMISSION_MAP = 17u;
const DIFFUSE_TRANSMISSION_COLOR_MAP = 18u;
const RETROREFLECTION_MAP = 19u;

// The slots of the first eight maps above and of the rest, in four bits each. An absent map has slot 0.
override LOW_MAP_SLOTS = 0u;
override HIGH_MAP_SLOTS = 0u;

@group(1) @binding(15) var map_array: texture_2d_array<f32>;
@group(1) @binding(16) var map_array_sampler_0: sampler;
@group(1) @binding(17) var map_array_sampler_1: sampler;
@group(1) @binding(18) var map_array_sampler_2: sampler;
@group(1) @binding(19) var map_array_sampler_3: sampler;

fn get_map_slot(map: u32) -> u32 {
    let index = map - SPECULAR_MAP;
    return (select(LOW_MAP_SLOTS, HIGH_MAP_SLOTS, index >= 8u) >> (4u * (index % 8u))) & 15u;
}

// Returns white for an absent map. map must be a constant, so that one case remains after inlining.
fn sample_layer_map(map: u32, uvs: vec4f) -> vec4f {
    let uv = transform_uv(map, uvs);
    let layer = uv_transforms[map].array_layer;
    var texel = vec4(1.0);
    switch (get_map_slot(map)) {
        case 1u: { texel = textureSample(color_map, color_sampler, uv); }
        case 2u: { texel = textureSample(metallic_roughness_map, metallic_roughness_sampler, uv); }
        case 3u: { texel = textureSample(normal_map, normal_sampler, uv); }
        case 4u: { texel = textureSample(occlusion_map, occlusion_sampler, uv); }
        case 5u: { texel = textureSample(emissive_map, emissive_sampler, uv); }
        case 6u: { texel = textureSample(map_array, map_array_sampler_0, uv, layer); }
        case 7u: { texel = textureSample(map_array, map_array_sampler_1, uv, layer); }
        case 8u: { texel = textureSample(map_array, map_array_sampler_2, uv, layer); }
        case 9u: { texel = textureSample(map_array, map_array_sampler_3, uv, layer); }
        default: {}
    }
    return texel;
}
