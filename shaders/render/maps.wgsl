// The textures of a mesh's material. The module includes derivatives.wgsl, or defines its functions.
#include "animated_uvs.wgsl"
#include "material.wgsl"

// The code for what a material lacks is compiled out. The extra maps are all but the base color.
override HAS_EXTRA_MAPS = false;
override HAS_COLOR_MAP = true;
override HAS_NORMAL_MAP = true;
override HAS_SECOND_UV_SET = true;
override HAS_TANGENTS = false;

// Maps both UV sets to one texture's coordinates.
struct UVTransform {
    from_uvs: mat2x4f,
    @align(16) offset: vec2f,
    alpha_flags: u32,
    array_layer: u32, // see layer_maps.wgsl
}

const HAS_COVERAGE_FLAG = 1u;     // coverage_map is of this texture
const IS_PREMULTIPLIED_FLAG = 2u; // its color is multiplied by its alpha

// The varyings that differentiate takes.
const POSITION_VARYING = 0u;
const NORMAL_VARYING = 1u;
const BIND_POSE_VARYING = 2u;

const COLOR_MAP = 0u;
const METALLIC_ROUGHNESS_MAP = 1u;
const NORMAL_MAP = 2u;
const OCCLUSION_MAP = 3u;
const EMISSIVE_MAP = 4u;

@group(1) @binding(3) var<uniform> uv_transforms: array<UVTransform, 20>;
@group(1) @binding(4) var color_map: texture_2d<f32>;
@group(1) @binding(5) var color_sampler: sampler;
@group(1) @binding(6) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(7) var metallic_roughness_sampler: sampler;
@group(1) @binding(8) var normal_map: texture_2d<f32>;
@group(1) @binding(9) var normal_sampler: sampler;
@group(1) @binding(10) var occlusion_map: texture_2d<f32>;
@group(1) @binding(11) var occlusion_sampler: sampler;
@group(1) @binding(12) var emissive_map: texture_2d<f32>;
@group(1) @binding(13) var emissive_sampler: sampler;

fn transform_uv(map: u32, uvs: vec4f) -> vec2f { return animate_uv(map, uvs, transform_rest_uv(map, uvs)); }

fn transform_rest_uv(map: u32, uvs: vec4f) -> vec2f {
    let t = &uv_transforms[map];
    if (!HAS_SECOND_UV_SET) { return uvs.xy * mat2x2f((*t).from_uvs[0].xy, (*t).from_uvs[1].xy) + (*t).offset; }
    return uvs * (*t).from_uvs + (*t).offset;
}

// Returns the base color with straight alpha.
fn sample_base_color(uvs: vec4f) -> vec4f {
    if (!HAS_COLOR_MAP) { return vec4(1.0); }
    let texel = sample_map(color_map, color_sampler, COLOR_MAP, uvs);
    if (!IS_GENERAL) { return texel; } // The material is opaque.
    return vec4(min(texel.rgb / select(1.0, max(texel.a, 1e-6), (uv_transforms[COLOR_MAP].alpha_flags & IS_PREMULTIPLIED_FLAG) != 0u), max(texel.rgb, vec3(1.0))), texel.a);
}

fn has_map(maps: u32, map: u32) -> bool { return HAS_EXTRA_MAPS && ((maps >> map) & 1u) != 0u; }

// Returns the tangent, along +u, the bitangent, along -v, and normal, for every map that is in tangent space. Unless the mesh
// has tangents, they come from the screen-space derivatives of the position and map's uv, and the first two are zero where that is constant.
fn compute_tangent_frame(in: MapCoordinates, normal: vec3f, map: u32) -> mat3x3f {
    let position_derivatives = differentiate(in.position, POSITION_VARYING);
    let uv_derivatives = differentiate_uv(map, in.uvs);
    let x = uv_derivatives[0];
    let y = uv_derivatives[1];
    if (HAS_TANGENTS && in.tangent.w != 0.0) {
        let own = safe_normalize(in.tangent.xyz - normal * dot(in.tangent.xyz, normal), vec3(0.0));
        return mat3x3f(own, cross(normal, own) * sign(in.tangent.w), normal);
    }
    let handedness = sign(x.x * y.y - x.y * y.x);
    let dp_du = position_derivatives * vec2(y.y, -x.y) * handedness;
    let dp_dv = position_derivatives * vec2(-y.x, x.x) * handedness;
    let tangent = safe_normalize(dp_du - normal * dot(dp_du, normal), vec3(0.0));
    let perpendicular = cross(normal, tangent);
    let bitangent = select(perpendicular, -perpendicular, dot(perpendicular, dp_dv) > 0.0);
    return mat3x3f(tangent, bitangent, normal);
}

// Returns the normal that a texel of a normal map encodes.
fn decode_normal(texel: vec3f, scale: f32, tangent_frame: mat3x3f) -> vec3f {
    return safe_normalize(tangent_frame * ((texel * 2.0 - 1.0) * vec3(scale, scale, 1.0)), tangent_frame[2]);
}

// A triangle has one material, so these branches are uniform within a quad and derivatives stay valid.
fn apply_maps(s: Surface, inputs: ptr<function, ShadingInputs>, in: MapCoordinates) {
    let m = &materials[s.material];
    let uvs = in.uvs;
    let maps = (*m).maps;
    if (has_map(maps, METALLIC_ROUGHNESS_MAP)) {
        let texel = sample_map(metallic_roughness_map, metallic_roughness_sampler, METALLIC_ROUGHNESS_MAP, uvs);
        (*inputs).roughness *= texel.g;
        (*inputs).metallic *= texel.b;
    }
    if (HAS_NORMAL_MAP && has_map(maps, NORMAL_MAP)) {
        (*inputs).normal = decode_normal(sample_map(normal_map, normal_sampler, NORMAL_MAP, uvs).rgb, (*m).pbr.z, compute_tangent_frame(in, s.normal, NORMAL_MAP));
    }
    if (has_map(maps, OCCLUSION_MAP)) {
        (*inputs).occlusion = mix(1.0, sample_map(occlusion_map, occlusion_sampler, OCCLUSION_MAP, uvs).r, (*m).pbr.w);
    }
    if (has_map(maps, EMISSIVE_MAP)) {
        (*inputs).emissive = (*m).entity_emissive + (*m).emissive * sample_map(emissive_map, emissive_sampler, EMISSIVE_MAP, uvs).rgb;
    }
}
