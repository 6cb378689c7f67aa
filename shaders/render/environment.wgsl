// The start of bind group 3: image-based lighting (IBL).
#include "sky.wgsl"
#include "ibl_atlas.wgsl"

// The equirectangular environment map. Each mip level is blurred by the angle of one of its texels.
@group(3) @binding(0) var environment_map: texture_2d<f32>;
@group(3) @binding(1) var environment_sampler: sampler;
@group(3) @binding(2) var ibl_atlas: texture_2d<f32>;

fn sample_ibl_layer(layer: f32, uv: vec2f) -> vec3f { return textureSampleLevel(ibl_atlas, environment_sampler, get_ibl_atlas_uv(layer, uv), 0.0).rgb; }

fn sample_environment_map(direction: vec3f, blur: f32) -> vec3f {
    let texel_angle = PI / f32(textureDimensions(environment_map).y);
    return textureSampleLevel(environment_map, environment_sampler, direction_to_equirect(direction), log2(max(blur / texel_angle, 1.0))).rgb;
}

// Returns the diffuse irradiance over π: the environment's cosine-weighted mean around normal.
fn sample_irradiance(normal: vec3f) -> vec3f { return sample_ibl_layer(PREFILTERED_LAYER_COUNT - 1.0, direction_to_ibl_uv(normal)); }

// Returns the radiance from direction. blur is the roughness angle and spread the ray cone's angle, both in radians. A
// wide cone fades to the irradiance, which prevents specular aliasing at silhouettes.
fn sample_environment(direction: vec3f, blur: f32, spread: f32) -> vec3f {
    return mix(sample_environment_map(direction, max(blur, 0.25 * spread)), sample_irradiance(direction), smoothstep(0.05, 1.0, spread));
}

// Samples the GGX-prefiltered environment map.
fn sample_prefiltered_environment(direction: vec3f, roughness: f32) -> vec3f {
    let uv = direction_to_ibl_uv(direction);
    let layer = roughness * PREFILTERED_LAYER_COUNT;
    let upper_layer = min(floor(layer), PREFILTERED_LAYER_COUNT - 1.0);
    let weight = layer - upper_layer;
    if (upper_layer == 0.0) { return mix(sample_environment_map(direction, 1.4 * roughness * roughness), sample_ibl_layer(0.0, uv), weight * weight); }
    return mix(sample_ibl_layer(upper_layer - 1.0, uv), sample_ibl_layer(upper_layer, uv), weight);
}

// Samples the split-sum BRDF LUT. The single-scattering directional albedo is x * F0 + y.
fn sample_brdf_lut(cos_view: f32, roughness: f32) -> vec2f {
    return sample_ibl_layer(PREFILTERED_LAYER_COUNT, vec2(mix(frame.ibl_half_texel, 1.0 - frame.ibl_half_texel, cos_view), roughness)).xy;
}
