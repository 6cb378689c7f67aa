// The thin-film Fresnel term of KHR_materials_iridescence, after Belcour and Barla.
#include "frame.wgsl"
#include "ibl_atlas.wgsl"

// Returns the linear RGB of the interference fringe of an optical path difference, in nanometres: the Fourier transform of
// four Gaussians that fit the CIE colour matching functions. The first and the last are the two lobes of X.
fn compute_fringe_color(path_difference: f32) -> vec3f {
    const FREQUENCIES = vec4(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3); // per nanometre
    const VARIANCES = vec4(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    const AREAS = vec4(0.846590, 1.000222, 1.001123, 0.153868);
    const XYZ_TO_RGB = mat3x3f(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.0415560, 1.0572252);
    let phase = 2.0 * PI * path_difference;
    let lobes = AREAS * cos(FREQUENCIES * phase) * exp(-phase * phase * VARIANCES);
    return XYZ_TO_RGB * vec3(lobes.x + lobes.w, lobes.yz);
}

// The terms that do not depend on the base under the film.
struct ThinFilm {
    ior: f32,
    outer_reflectance: f32,
    inner_schlick_weight: f32,
    path_difference: f32,
}

// ior is at least 1, so the outer interface has no total internal reflection.
fn create_thin_film(ior: f32, thickness: f32, cos_view: f32) -> ThinFilm {
    let cos_inside = sqrt(saturate(1.0 - (1.0 - cos_view * cos_view) / (ior * ior)));
    let amplitude = (ior - 1.0) / (ior + 1.0);
    return ThinFilm(ior, mix(amplitude * amplitude, 1.0, compute_schlick_weight(cos_view)), compute_schlick_weight(cos_inside), 2.0 * ior * thickness * cos_inside);
}

// Returns the reflectance of film over a base with base_f0, from the first two orders of the Airy sum.
fn compute_film_reflectance(film: ThinFilm, base_f0: vec3f) -> vec3f {
    let base_amplitude = sqrt(clamp(base_f0, vec3(0.0), vec3(0.9999)));
    let base_ior = (1.0 + base_amplitude) / (1.0 - base_amplitude);
    let amplitude = (base_ior - film.ior) / (base_ior + film.ior);
    let inner_reflectance = mix(amplitude * amplitude, vec3(1.0), film.inner_schlick_weight);
    let transmittance = 1.0 - film.outer_reflectance;
    let round_trip = clamp(film.outer_reflectance * inner_reflectance, vec3(1e-5), vec3(0.9999));
    let transmitted = transmittance * transmittance * inner_reflectance / (1.0 - round_trip);
    // The phase shift is 0 or π, so it only sets the sign of the odd order.
    let polarity = select(vec3(-1.0), vec3(1.0), base_ior < vec3(film.ior));
    let fringes = polarity * sqrt(round_trip) * compute_fringe_color(film.path_difference) + round_trip * compute_fringe_color(2.0 * film.path_difference);
    return max(film.outer_reflectance + transmitted + 2.0 * (transmitted - transmittance) * fringes, vec3(0.0));
}
