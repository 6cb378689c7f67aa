// Draws the skybox and the equirectangular environment map, and computes the prefiltered environment map and BRDF LUT.
#include "fullscreen.wgsl"
#include "fog.wgsl"
#include "sky.wgsl"
#include "ibl_atlas.wgsl"

// The Environment's image, or the environment map that is being filtered.
@group(1) @binding(0) var source_map: texture_2d<f32>;
@group(1) @binding(1) var source_sampler: sampler;

// Returns the radiance from direction, for a pixel that subtends angle.
fn sample_skybox(direction: vec3f, angle: f32) -> vec4f {
    let level = log2(max(angle * f32(textureDimensions(source_map).y) / PI, 1.0));
    if (prevent_folding(frame.has_environment_map) != 0u) { return vec4(textureSampleLevel(source_map, source_sampler, direction_to_equirect(direction), level).rgb, 1.0); }
    return vec4(compute_sky_color(direction), 1.0);
}

@fragment
fn fs_skybox(in: FullscreenVaryings) -> @location(0) vec4f {
    var direction = compute_camera_ray(in.clip.xy).direction;
    // An orthographic camera's parallel rays would all sample one color.
    if (prevent_folding(frame.orthographic) != 0u) {
        direction += (frame.right * (in.uv.x - 0.5) * frame.size.x / frame.size.y + frame.up * (0.5 - in.uv.y)) * 0.8;
    }
    return apply_background_fog(min(sample_skybox(normalize(direction), select(frame.pixel_size, 0.0, frame.orthographic != 0u)), vec4(MAX_RADIANCE)), in.clip.xy);
}

// Draws a solid background, which is otherwise only cleared, behind fog.
@fragment
fn fs_background(in: FullscreenVaryings) -> @location(0) vec4f { return apply_background_fog(vec4(frame.clear_color, 0.0), in.clip.xy); }

@fragment
fn fs_environment_map(in: FullscreenVaryings) -> @location(0) vec4f { return sample_skybox(equirect_to_direction(in.uv), PI * abs(dpdy(in.uv.y))); }

// Filters on the sphere, not in texture space, so that the poles are weighted correctly.
@fragment
fn fs_environment_map_mip(in: FullscreenVaryings) -> @location(0) vec4f {
    const TAP_COUNT = 32;
    let direction = equirect_to_direction(in.uv);
    let east = normalize(vec3(-direction.z, 0.0, direction.x));
    let north = cross(east, direction);
    let blur = 1.4 * PI / f32(textureDimensions(source_map).y);
    var sum = vec4(0.0);
    for (var i = 0; i < TAP_COUNT; i++) {
        let polar_angle = blur * sqrt(-2.0 * log(1.0 - (f32(i) + 0.5) / f32(TAP_COUNT)));
        let azimuth = f32(i) * 2.39996;
        let tap = direction * cos(polar_angle) + (east * cos(azimuth) + north * sin(azimuth)) * sin(polar_angle);
        sum += textureSampleLevel(source_map, source_sampler, direction_to_equirect(tap), 0.0);
    }
    return sum / f32(TAP_COUNT);
}

// Importance-samples a GGX microfacet normal around +Z, for a view along +Z.
fn sample_ggx_normal(index: u32, count: u32, alpha_squared: f32) -> vec3f {
    let quantile = (f32(index) + 0.5) / f32(count);
    let z_squared = (1.0 - quantile) / (1.0 + (alpha_squared - 1.0) * quantile);
    let azimuth = f32(index) * 2.39996;
    return vec3(vec2(cos(azimuth), sin(azimuth)) * sqrt(saturate(1.0 - z_squared)), sqrt(z_squared));
}

// Prefilters by GGX, with the view along the normal. Filtered importance sampling: each sample reads the mip level that matches
// the sample spacing, or an image's sun would alias into spots. The procedural sky has no sun, and needs fewer samples.
fn prefilter_ggx(direction: vec3f, heading: vec2f, alpha_squared: f32) -> vec3f {
    let count = select(64u, 512u, prevent_folding(frame.has_environment_map) != 0u);
    let spacing_scale = select(0.4, 0.85, frame.has_environment_map != 0u);
    let east = vec3(-heading.y, 0.0, heading.x);
    let to_world = mat3x3f(east, cross(direction, east), direction);
    let texel = PI / f32(textureDimensions(source_map).y);
    var sum = vec4(0.0);
    for (var i = 0u; i < count; i++) {
        let normal = sample_ggx_normal(i, count, alpha_squared);
        let light = reflect(vec3(0.0, 0.0, -1.0), normal);
        let pdf = evaluate_ggx_distribution(normal.z, alpha_squared) / (4.0 * PI);
        let level = log2(max(spacing_scale * inverseSqrt(f32(count) * pdf) / texel, 1.0));
        sum += vec4(textureSampleLevel(source_map, source_sampler, direction_to_equirect(to_world * light), level).rgb, 1.0) * max(light.z, 0.0);
    }
    return sum.rgb / sum.a;
}

// At roughness 1 the lobe is a cosine. Diffuse surfaces reveal any sampling noise, so this sums every texel of a coarse mip.
fn integrate_irradiance(direction: vec3f) -> vec3f {
    let level = select(3, 4, prevent_folding(frame.has_environment_map) != 0u);
    let size = textureDimensions(source_map, level);
    var sum = vec4(0.0);
    for (var i = 0u; i < size.x * size.y; i++) {
        let texel = vec2(i % size.x, i / size.x);
        let light = equirect_to_direction((vec2f(texel) + 0.5) / vec2f(size));
        sum += vec4(textureLoad(source_map, texel, level).rgb, 1.0) * max(dot(light, direction), 0.0) * length(light.xz);
    }
    return sum.rgb / sum.a;
}

// Integrates the BRDF LUT's scale and bias by visible normal (VNDF) sampling, after Dupuy and Benyoub.
fn integrate_brdf(cos_view: f32, alpha: f32) -> vec2f {
    const SAMPLE_COUNT = 128u;
    let view = vec3(sqrt(1.0 - cos_view * cos_view), 0.0, cos_view);
    let stretch = vec3(alpha, alpha, 1.0);
    let stretched = normalize(view * stretch);
    let inverse_masking = cos_view + length(view * stretch);
    var sum = vec2(0.0);
    for (var i = 0u; i < SAMPLE_COUNT; i++) {
        let z = mix(-stretched.z, 1.0, (f32(i) + 0.5) / f32(SAMPLE_COUNT));
        let azimuth = f32(i) * 2.39996;
        let normal = normalize((vec3(vec2(cos(azimuth), sin(azimuth)) * sqrt(1.0 - z * z), z) + stretched) * stretch);
        let cos_light = max(reflect(-view, normal).z, 0.0);
        let fresnel_weight = compute_schlick_weight(dot(view, normal));
        sum += vec2(1.0 - fresnel_weight, fresnel_weight) * (2.0 * cos_light * inverse_masking * evaluate_smith_visibility(cos_light, cos_view, alpha * alpha));
    }
    return sum / f32(SAMPLE_COUNT);
}

@fragment
fn fs_prefilter(in: FullscreenVaryings) -> @location(0) vec4f {
    let layer = floor(in.clip.y / IBL_LAYER_HEIGHT);
    let v = (floor(in.clip.y) - layer * IBL_LAYER_HEIGHT) / (IBL_LAYER_HEIGHT - 1.0);
    let width = round(in.clip.x / in.uv.x);
    if (layer == PREFILTERED_LAYER_COUNT) {
        return vec4(integrate_brdf(clamp(floor(in.clip.x) / (width - 1.0), 0.01, 1.0), max(v * v, 1e-3)), 0.0, 1.0);
    }
    let direction = ibl_uv_to_direction(vec2(in.uv.x, v));
    if (layer == PREFILTERED_LAYER_COUNT - 1.0) { return vec4(integrate_irradiance(direction), 1.0); }
    let alpha = pow((layer + 1.0) / PREFILTERED_LAYER_COUNT, 2.0);
    return vec4(prefilter_ggx(direction, ibl_u_to_heading(in.uv.x), alpha * alpha), 1.0);
}
