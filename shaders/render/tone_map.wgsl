// The tone maps, from exposed radiance to linear display values.

// The value of a components.ToneMap.
override TONE_MAP = 0u;

// The Khronos PBR Neutral tone mapper. It subtracts the 4% Fresnel reflection, preserves colors up to 0.8, and compresses
// brighter ones toward white at constant hue.
fn tone_map_neutral(radiance: vec3f) -> vec3f {
    const KNEE = 0.76;
    let min_channel = min(min(radiance.r, radiance.g), radiance.b);
    let color = radiance - select(0.04, min_channel - 6.25 * min_channel * min_channel, min_channel < 0.08);
    let peak = max(max(max(color.r, color.g), color.b), KNEE);
    let new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

// Troy Sobotka's AgX: a sigmoid over the stops from -10 to 6.5 around middle grey, between primaries that are inset
// toward white. The sigmoid is Benjamin Wrensch's polynomial fit, and its result has a gamma of 2.2.
fn tone_map_agx(radiance: vec3f) -> vec3f {
    let inset = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    let outset = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    let x = saturate((log2(max(inset * radiance, vec3(1e-10)) / 0.18) + 10.0) / 16.5);
    let encoded = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(outset * encoded, vec3(1e-10)), vec3(2.2));
}

// Stephen Hill's fit of the ACES reference rendering and sRGB output transforms. The input is divided by 0.6, as in
// three.js, which keeps middle grey near that of the other tone maps.
fn tone_map_aces(radiance: vec3f) -> vec3f {
    let to_rendering_space = mat3x3f(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    let to_srgb = mat3x3f(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    let x = to_rendering_space * radiance / 0.6;
    return to_srgb * ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081));
}

fn tone_map(radiance: vec3f) -> vec3f {
    if (TONE_MAP == 1u) { return tone_map_agx(radiance); }
    if (TONE_MAP == 2u) { return tone_map_aces(radiance); }
    return tone_map_neutral(radiance);
}
