// Lights a material with layers. From the top they are the clearcoat, sheen, the specular lobe with its thin film and
// anisotropy, and a base that transmits, scatters through or reflects the rest.
#include "iridescence.wgsl"
#include "lighting.wgsl"
#include "sheen.wgsl"

// The fraction of the light behind the surface that its transmission passes, which compute_layered_lighting sets.
var<private> surface_transmittance: vec3f;

// The terms of the layers' BRDFs that do not depend on the light.
struct LayeredBrdf {
    base: PbrInputs,
    constants: BrdfConstants,
    clearcoat_alpha_squared: f32,
    anisotropic_frame: mat3x3f, // the direction of anisotropy, the bitangent and the normal
    anisotropic_alpha: vec3f,   // along the first two; z is 1
}

struct LayeredSums {
    base: BrdfSums,
    clearcoat: vec3f,
    sheen: vec3f,
    behind: vec3f, // the irradiance over π on the far side
}

// A film's reflectance is evaluated once, at the view angle, so it replaces both ends of Schlick's curve.
fn apply_iridescence(fresnel: Fresnel, film: ThinFilm) -> Fresnel {
    let reflectance = compute_film_reflectance(film, fresnel.f0);
    return Fresnel(mix(fresnel.f0, reflectance, layers.iridescence), mix(fresnel.f90, reflectance, layers.iridescence));
}

fn create_layered_brdf(s: Surface, inputs: ShadingInputs, normal: vec3f, variance: f32) -> LayeredBrdf {
    var b: LayeredBrdf;
    b.base = create_pbr_inputs(s, inputs, normal, variance);
    b.base.diffuse_color *= (1.0 - layers.transmission) * (1.0 - layers.diffuse_transmission);
    b.base.dielectric = Fresnel(layers.reflectance.rgb, layers.reflectance.aaa);
    if (HAS_IRIDESCENCE) {
        let film = create_thin_film(layers.film_ior, layers.film_thickness, b.base.cos_view);
        b.base.dielectric = apply_iridescence(b.base.dielectric, film);
        b.base.metal = apply_iridescence(b.base.metal, film);
    }
    b.constants = create_brdf_constants(b.base);
    b.clearcoat_alpha_squared = compute_alpha_squared(layers.clearcoat_roughness, compute_normal_variance(s, vec2(0.0)));
    if (HAS_ANISOTROPY) {
        // Without UVs there is no tangent, and any perpendicular serves.
        let bitangent = safe_normalize(cross(normal, layers.anisotropy_direction), normalize_or(cross(normal, vec3(0.0, 1.0, 0.0)), vec3(1.0, 0.0, 0.0)));
        let alpha = sqrt(b.base.alpha_squared);
        b.anisotropic_frame = mat3x3f(cross(bitangent, normal), bitangent, normal);
        b.anisotropic_alpha = vec3(mix(alpha, 1.0, layers.anisotropy * layers.anisotropy), alpha, 1.0);
    }
    return b;
}

// Returns the anisotropic GGX distribution times its visibility term and π.
fn evaluate_anisotropic_ggx(b: LayeredBrdf, direction: vec3f, half_vector: vec3f) -> f32 {
    let alpha = b.anisotropic_alpha;
    let h = (half_vector * b.anisotropic_frame) / alpha;
    let light = (direction * b.anisotropic_frame) * alpha;
    let view = vec3((b.base.view * b.anisotropic_frame).xy, b.base.cos_view) * alpha;
    return 0.5 / max(alpha.x * alpha.y * dot(h, h) * dot(h, h) * (light.z * length(view) + view.z * length(light)), 1e-12);
}

// Returns the retroreflective form of the base: the same BRDF, for the view mirrored about the normal.
fn mirror_view(b: LayeredBrdf) -> LayeredBrdf {
    var mirrored = b;
    mirrored.base.view = reflect(-b.base.view, b.base.normal);
    mirrored.constants.view = mirrored.base.view;
    return mirrored;
}

fn add_base_light(sums: ptr<function, BrdfSums>, b: LayeredBrdf, light: LightSample) {
    if (HAS_ANISOTROPY) {
        let half_vector = normalize_or(light.direction + b.base.view, b.base.normal);
        let specular = light.cosine * evaluate_anisotropic_ggx(b, light.direction, half_vector) / (0.5 * b.base.alpha_squared);
        add_brdf_terms(sums, b.constants, light, specular, compute_schlick_weight(dot(light.direction, half_vector)));
    } else {
        add_brdf_light(sums, b.constants, light);
    }
}

// radiance is that of a white Lambertian surface that faces the light.
fn add_layered_light(sums: ptr<function, LayeredSums>, b: LayeredBrdf, direction: vec3f, radiance: vec3f) {
    let half_vector = normalize_or(direction + b.base.view, b.base.normal);
    let cosine = dot(b.base.normal, direction);
    if (cosine > 0.0) {
        var base = (*sums).base;
        add_base_light(&base, b, LightSample(direction, cosine, radiance * (1.0 - layers.retroreflection), cosine));
        if (HAS_RETROREFLECTION) { add_base_light(&base, mirror_view(b), LightSample(direction, cosine, radiance * layers.retroreflection, cosine)); }
        (*sums).base = base;
        if (HAS_SHEEN) { (*sums).sheen += radiance * evaluate_sheen(cosine, b.base.cos_view, dot(b.base.normal, half_vector), layers.sheen_roughness); }
    } else if (HAS_DIFFUSE_TRANSMISSION) {
        (*sums).behind -= radiance * cosine;
    }
    if (HAS_CLEARCOAT) {
        let cosines = saturate(layers.clearcoat_normal * mat3x3f(direction, b.base.view, half_vector));
        (*sums).clearcoat += radiance * (cosines.x * evaluate_ggx_distribution(cosines.z, b.clearcoat_alpha_squared)
            * evaluate_smith_visibility(cosines.x, cosines.y, b.clearcoat_alpha_squared));
    }
}

fn is_any_layer_lit(normal: vec3f, direction: vec3f) -> bool {
    return HAS_DIFFUSE_TRANSMISSION || max(dot(normal, direction), dot(layers.clearcoat_normal, direction)) > 0.0;
}

// Sums the punctual lights. The layers have different normals, so each light is sampled once, as if facing it.
fn sum_layered_lights(s: Surface, b: LayeredBrdf) -> LayeredSums {
    var receiver = s;
    if (HAS_DIFFUSE_TRANSMISSION && (dot(s.normal, frame.light_axes[2]) > 0.0) != s.front) {
        // The light enters on the far side of the wall.
        receiver.front = !s.front;
        receiver.position += s.normal * select(layers.thickness, -layers.thickness, s.front);
    }
    var shadow = 0.0;
    if (is_any_layer_lit(b.base.normal, frame.light_axes[2])) { shadow = sample_shadow_visibility(receiver); }
    var sums: LayeredSums;
    for (var i = 0u; i < prevent_folding(frame.directional_light_count); i++) {
        let light = sample_directional_light(i, directional_lights[i].direction, shadow);
        if (light.scale > 0.0) { add_layered_light(&sums, b, light.direction, light.color * light.scale); }
    }
    for (var cursor = find_local_lights(s); has_local_light(&cursor);) {
        let direction = normalize_or(local_lights[get_local_light_index(&cursor)].position.xyz - s.position, b.base.normal);
        var light: LightSample;
        if (sample_local_light(&cursor, s.position, direction * f32(is_any_layer_lit(b.base.normal, direction)), &light)) {
            add_layered_light(&sums, b, direction, light.color * light.scale);
        }
    }
    return sums;
}

// Returns the normal whose reflection stands for the stretched lobe in one sample of the environment.
fn compute_bent_normal(b: LayeredBrdf, roughness: f32) -> vec3f {
    let bitangent = b.anisotropic_frame[1];
    let bent = normalize_or(cross(cross(bitangent, b.base.view), bitangent), b.base.normal);
    let isotropy = 1.0 - layers.anisotropy * (1.0 - roughness);
    return normalize_or(mix(bent, b.base.normal, isotropy * isotropy * isotropy * isotropy), b.base.normal);
}

fn evaluate_base_ibl(b: LayeredBrdf, weights: IblWeights, irradiance: vec3f, inputs: ShadingInputs) -> vec3f {
    var reflection_normal = b.base.normal;
    if (HAS_ANISOTROPY) { reflection_normal = compute_bent_normal(b, inputs.roughness); }
    return evaluate_ibl(b.base, weights, reflection_normal, irradiance, inputs.occlusion);
}

// normal is the base's shading normal, on the viewer's side, and variance is that of the normal within the pixel.
fn compute_layered_lighting(s: Surface, inputs: ShadingInputs, normal: vec3f, variance: f32) -> vec3f {
    let b = create_layered_brdf(s, inputs, normal, variance);
    let p = b.base;
    var sums = sum_layered_lights(s, b);
    if (HAS_TRANSMISSION) {
        sums.base.specular *= materials[s.material].highlight;
        sums.base.grazing *= materials[s.material].highlight;
    }
    let weights = compute_ibl_weights(p);
    let irradiance = sample_irradiance(normal);
    var ambient = evaluate_base_ibl(b, weights, irradiance, inputs);
    if (HAS_RETROREFLECTION) { ambient = mix(ambient, evaluate_base_ibl(mirror_view(b), weights, irradiance, inputs), layers.retroreflection); }
    var color = resolve_brdf_sums(sums.base, p) + frame.ambient * ambient;
    if (HAS_DIFFUSE_TRANSMISSION) {
        let behind = sums.behind + frame.ambient * inputs.occlusion * sample_irradiance(-normal);
        color += behind * layers.diffuse_transmission_color * (weights.base * layers.diffuse_transmission * (1.0 - layers.transmission));
    }
    surface_transmittance = s.color.rgb * (weights.base * layers.transmission);
    if (HAS_SHEEN) {
        let albedo = layers.sheen_color * compute_sheen_albedo(p.cos_view, layers.sheen_roughness);
        // The lobe is about as wide as a cosine, so the irradiance stands for its prefiltered environment.
        color = color * (1.0 - get_max_channel(albedo)) + layers.sheen_color * sums.sheen + albedo * irradiance * (frame.ambient * inputs.occlusion);
        surface_transmittance *= 1.0 - get_max_channel(albedo);
    }
    if (HAS_CLEARCOAT) {
        let reflected = sample_specular_ibl(layers.clearcoat_normal, s.view, b.clearcoat_alpha_squared, sqrt(sqrt(b.clearcoat_alpha_squared)), p.cos_view, inputs.occlusion);
        color = mix(color, sums.clearcoat + frame.ambient * reflected, layers.clearcoat_weight);
        surface_transmittance *= 1.0 - layers.clearcoat_weight;
    }
    return color;
}
