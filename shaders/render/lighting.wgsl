// Opaque shading: Lambert, Blinn-Phong, PBR and unlit.
#include "fog.wgsl"
#include "lights.wgsl"
#include "pbr.wgsl"

const PBR = 1u;
const UNLIT = 2u;

// Points and lines without normals show their base color plus their emission.
override HAS_NO_NORMALS = false;

// The terms of Blinn-Phong specular that do not depend on the light. An intensity of 0 gives a Lambertian surface.
struct PhongLobe {
    intensity: f32,
    exponent: f32,
}

// Widening the lobe by the normal's variance conserves its energy.
fn create_phong_lobe(intensity: f32, shininess: f32, variance: f32) -> PhongLobe {
    let exponent_scale = 1.0 / (1.0 + shininess * variance);
    return PhongLobe(intensity * exponent_scale, shininess * exponent_scale);
}

fn evaluate_phong(color: vec3f, normal: vec3f, view: vec3f, lobe: PhongLobe, light: LightSample) -> vec3f {
    if (REPLACES_LIGHTING) { return apply_light_shader(normal, light); }
    var reflected = color;
    if (lobe.intensity > 0.0) {
        let half_vector = light.direction + view;
        let n_dot_h = max(dot(normal, half_vector) * inverseSqrt(dot(half_vector, half_vector) + 1e-20), 1e-6);
        // light.scale includes the cosine, and the highlight fades only below a cosine of 1/4.
        reflected += lobe.intensity * pow(n_dot_h, lobe.exponent) / max(light.cosine, 0.25);
    }
    return light.color * light.scale * reflected;
}

// Returns the punctual lights' reflection from a Lambert or Blinn-Phong surface.
fn compute_phong_lighting(s: Surface, color: vec3f, normal: vec3f, lobe: PhongLobe, shadow: f32) -> vec3f {
    var sum = vec3(0.0);
    for (var i = 0u; i < prevent_folding(frame.directional_light_count); i++) {
        let light = sample_directional_light(i, normal, shadow);
        if (light.scale > 0.0) { sum += evaluate_phong(color, normal, s.view, lobe, light); }
    }
    for (var cursor = find_local_lights(s); has_local_light(&cursor);) {
        var light: LightSample;
        if (sample_local_light(&cursor, s.position, normal, &light)) { sum += evaluate_phong(color, normal, s.view, lobe, light); }
    }
    return sum;
}

// Returns the punctual lights' reflection from a PBR surface.
fn compute_pbr_lighting(s: Surface, p: PbrInputs, shadow: f32) -> vec3f {
    let constants = create_brdf_constants(p);
    var sums: BrdfSums;
    for (var i = 0u; i < prevent_folding(frame.directional_light_count); i++) {
        let light = sample_directional_light(i, p.normal, shadow);
        if (light.scale > 0.0) { add_brdf_light(&sums, constants, light); }
    }
    for (var cursor = find_local_lights(s); has_local_light(&cursor);) {
        var light: LightSample;
        if (sample_local_light(&cursor, s.position, p.normal, &light)) { add_brdf_light(&sums, constants, light); }
    }
    return resolve_brdf_sums(sums, p);
}

fn compute_diffuse_lighting(s: Surface, normal: vec3f, shadow: f32) -> vec3f {
    return frame.ambient * sample_irradiance(normal) + compute_phong_lighting(s, vec3(1.0), normal, PhongLobe(), shadow);
}

fn compute_lighting(s: Surface, inputs: ShadingInputs, is_pbr: bool) -> vec3f {
    let m = &materials[s.material];
    let bump = select(vec2(0.0), (*m).bump, IS_GENERAL);
    let normal = perturb_normal(inputs.normal, s.bind_pose, bump) * select(-1.0, 1.0, s.front);
    let variance = compute_normal_variance(s, bump);
    if (HAS_LAYERS && !REPLACES_LIGHTING && is_pbr) { return compute_layered_lighting(s, inputs, normal, variance); }
    let irradiance = sample_irradiance(normal);
    var shadow = 0.0;
    if (dot(normal, frame.light_axes[2]) > 0.0) { shadow = sample_shadow_visibility(s); }
    if (REPLACES_LIGHTING) { return apply_ambient_shader(normal, frame.ambient * irradiance) + compute_phong_lighting(s, s.color.rgb, normal, PhongLobe(), shadow); }
    if (is_pbr && !HAS_LAYERS) {
        let p = create_pbr_inputs(s, inputs, normal, variance);
        return frame.ambient * evaluate_ibl(p, compute_ibl_weights(p), normal, irradiance, inputs.occlusion) + compute_pbr_lighting(s, p, shadow);
    }
    let lobe = create_phong_lobe((*m).specular, (*m).shininess, variance);
    return frame.ambient * s.color.rgb * irradiance * inputs.occlusion + compute_phong_lighting(s, s.color.rgb, normal, lobe, shadow);
}

// Returns the radiance that leaves a surface toward the camera.
fn compute_radiance(s: Surface, inputs: ShadingInputs) -> vec3f {
    let shading_model = materials[s.material].shading_model;
    var color = s.color.rgb;
    if (!HAS_NO_NORMALS && (shading_model != UNLIT || REPLACES_LIGHTING)) { color = compute_lighting(s, inputs, shading_model == PBR); }
    return clamp(color + inputs.emissive, vec3(0.0), vec3(MAX_RADIANCE));
}

fn shade_opaque(s: Surface, inputs: ShadingInputs) -> vec4f { return vec4(apply_fog(compute_radiance(s, inputs), s.position), 1.0); }
