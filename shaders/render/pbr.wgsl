// glTF's metallic-roughness BRDF. Multiple scattering is compensated after Fdez-Agüera for image-based lighting (IBL) and
// after Filament for punctual lights, so that a white surface of any roughness conserves energy.
#include "material.wgsl"
#include "environment.wgsl"
#include "local_lights.wgsl"

// The reflectance at normal and at grazing incidence, between which Schlick's weight interpolates.
struct Fresnel {
    f0: vec3f,
    f90: vec3f,
}

struct PbrInputs {
    diffuse_color: vec3f,
    metallic: f32,
    roughness: f32,
    alpha_squared: f32,
    dielectric: Fresnel,
    metal: Fresnel,
    normal: vec3f,
    view: vec3f,
    cos_view: f32,
    dfg: vec2f,
}

// variance is that of the normal within the pixel.
fn compute_alpha_squared(roughness: f32, variance: f32) -> f32 {
    let alpha = roughness * roughness;
    // A perfect mirror would not reflect punctual lights.
    return clamp(alpha * alpha + variance, 4e-6, 1.0);
}

fn create_pbr_inputs(s: Surface, inputs: ShadingInputs, normal: vec3f, variance: f32) -> PbrInputs {
    let alpha_squared = compute_alpha_squared(inputs.roughness, variance);
    let roughness = sqrt(sqrt(alpha_squared));
    let cos_view = clamp(dot(normal, s.view), 1e-3, 1.0);
    let dielectric = Fresnel(materials[s.material].reflectance, vec3(materials[s.material].specular));
    let metal = Fresnel(saturate(s.color.rgb), vec3(1.0));
    return PbrInputs(s.color.rgb, inputs.metallic, roughness, alpha_squared, dielectric, metal, normal, s.view, cos_view, sample_brdf_lut(cos_view, roughness));
}

fn get_max_channel(c: vec3f) -> f32 { return max(max(c.r, c.g), c.b); }

// The BRDF is linear in the material's colors and in Schlick's weight, so lights are summed without the colors, and
// resolve_brdf_sums applies them once.
struct BrdfSums {
    diffuse: vec3f,
    specular: vec3f,
    grazing: vec3f, // the specular sum, weighted toward F90
}

// The terms of the BRDF that do not depend on the light.
struct BrdfConstants {
    view: vec3f,
    normal_dot_view: f32, // not clamped
    cos_view: f32,
    alpha_squared: f32,
    smith_view: f32,
    diffuse_weight: vec2f, // what the dielectric layer transmits, as an affine function of Schlick's weight
}

fn create_brdf_constants(p: PbrInputs) -> BrdfConstants {
    let f0 = get_max_channel(p.dielectric.f0);
    let smith_view = sqrt(p.cos_view * p.cos_view * (1.0 - p.alpha_squared) + p.alpha_squared);
    return BrdfConstants(p.view, dot(p.normal, p.view), p.cos_view, p.alpha_squared, smith_view, vec2(1.0 - f0, f0 - get_max_channel(p.dielectric.f90)));
}

// Adds a light. The product of evaluate_ggx_distribution and evaluate_smith_visibility is expanded, to share one division.
fn add_brdf_light(sums: ptr<function, BrdfSums>, c: BrdfConstants, light: LightSample) {
    let half_vector = light.direction + c.view;
    let length_squared = dot(half_vector, half_vector) + 1e-20;
    let inverse_length = inverseSqrt(length_squared);
    let n_dot_h = saturate((light.cosine + c.normal_dot_view) * inverse_length);
    let fresnel_weight = compute_schlick_weight(0.5 * length_squared * inverse_length);
    let ggx = max(n_dot_h * n_dot_h * (c.alpha_squared - 1.0) + 1.0, c.alpha_squared);
    let smith = light.cosine * c.smith_view + c.cos_view * sqrt(light.cosine * light.cosine * (1.0 - c.alpha_squared) + c.alpha_squared);
    add_brdf_terms(sums, c, light, light.scale / (ggx * ggx * smith), fresnel_weight);
}

// specular is the lobe without its Fresnel term, times π and light.scale, over half of alpha_squared.
fn add_brdf_terms(sums: ptr<function, BrdfSums>, c: BrdfConstants, light: LightSample, specular: f32, fresnel_weight: f32) {
    (*sums).diffuse += light.color * (light.scale * (c.diffuse_weight.x + c.diffuse_weight.y * fresnel_weight));
    (*sums).specular += light.color * specular;
    (*sums).grazing += light.color * (specular * fresnel_weight);
}

// Returns the radiance that the lights in sums reflect.
fn resolve_brdf_sums(sums: BrdfSums, p: PbrInputs) -> vec3f {
    let f0 = mix(p.dielectric.f0, p.metal.f0, p.metallic);
    let f90 = mix(p.dielectric.f90, p.metal.f90, p.metallic);
    let energy_compensation = 1.0 + f0 * (1.0 / (p.dfg.x + p.dfg.y) - 1.0);
    return p.diffuse_color * (1.0 - p.metallic) * sums.diffuse + (f0 * sums.specular + (f90 - f0) * sums.grazing) * energy_compensation * (0.5 * p.alpha_squared);
}

// Returns the fraction of uniform illumination that is reflected after more than one bounce.
fn compute_multiscatter(single_scatter: vec3f, f0: vec3f, dfg: vec2f) -> vec3f {
    let energy_loss = saturate(1.0 - dfg.x - dfg.y);
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return single_scatter * mean_fresnel * energy_loss / (1.0 - energy_loss * mean_fresnel);
}

// The fractions of uniform illumination that the specular lobe reflects after one bounce and after more, and that reach the base.
struct IblWeights {
    single_scatter: vec3f,
    multiscatter: vec3f,
    base: f32,
}

fn compute_ibl_weights(p: PbrInputs) -> IblWeights {
    var weights: IblWeights;
    if (p.metallic < 1.0) {
        let single_scatter = p.dielectric.f0 * p.dfg.x + p.dielectric.f90 * p.dfg.y;
        let multiscatter = compute_multiscatter(single_scatter, p.dielectric.f0, p.dfg);
        let coverage = 1.0 - p.metallic;
        weights = IblWeights(single_scatter * coverage, multiscatter * coverage, (1.0 - get_max_channel(single_scatter + multiscatter)) * coverage);
    }
    if (p.metallic > 0.0) {
        let single_scatter = (p.metal.f0 * p.dfg.x + p.metal.f90 * p.dfg.y) * p.metallic;
        weights.single_scatter += single_scatter;
        weights.multiscatter += compute_multiscatter(single_scatter, p.metal.f0, p.dfg);
    }
    return weights;
}

// Returns the environment's mean over a GGX lobe. roughness is the fourth root of alpha_squared.
fn sample_specular_ibl(normal: vec3f, view: vec3f, alpha_squared: f32, roughness: f32, cos_view: f32, occlusion: f32) -> vec3f {
    // Lagarde's specular occlusion approximation.
    var visibility = 1.0;
    if (occlusion < 1.0) { visibility = saturate(pow(cos_view + occlusion, exp2(-16.0 * roughness - 1.0)) - 1.0 + occlusion); }
    // The dominant direction of a rough lobe shifts from the reflection vector toward the normal.
    return visibility * sample_prefiltered_environment(normalize_or(mix(reflect(-view, normal), normal, alpha_squared), normal), roughness);
}

// Returns the image-based lighting. irradiance is the environment's cosine-weighted mean around the normal.
fn evaluate_ibl(p: PbrInputs, weights: IblWeights, reflection_normal: vec3f, irradiance: vec3f, occlusion: f32) -> vec3f {
    return weights.single_scatter * sample_specular_ibl(reflection_normal, p.view, p.alpha_squared, p.roughness, p.cos_view, occlusion)
        + (weights.multiscatter + p.diffuse_color * weights.base) * irradiance * occlusion;
}
