// Tone-maps the linear HDR image to sRGB, and draws the overlay on top. Both have premultiplied alpha.
#include "fullscreen.wgsl"
#include "frame.wgsl"
#include "srgb.wgsl"
#include "tone_map.wgsl"

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;
@group(1) @binding(2) var samples: texture_multisampled_2d<f32>;
@group(2) @binding(0) var bloom: texture_2d<f32>;

// A resolved alpha above this means that every sample of the pixel is refracted.
const REFRACTED_THRESHOLD = 1.0 + 0.85 * REFRACTED_FLAG;

fn sample_color(pixel: vec2f) -> vec4f { return textureSampleLevel(image, image_sampler, pixel / vec2f(textureDimensions(image)), 0.0); }

// Returns the color at pixel, with a weight in alpha that is 0 unless all four bilinear texels are refracted.
fn sample_refracted(pixel: vec2f) -> vec4f {
    let alphas = textureGather(3, image, image_sampler, pixel / vec2f(textureDimensions(image)));
    return vec4(sample_color(pixel).rgb, 1.0) * f32(all(alphas > vec4(REFRACTED_THRESHOLD)));
}

// Antialiases refraction by blurring along edges, like FXAA. Only refracted pixels contribute.
fn antialias_refraction(pixel: vec2f, centre: vec4f) -> vec4f {
    let corners = mat4x3f(
        sqrt(sample_color(pixel + vec2(0.7, -0.7)).rgb), sqrt(sample_color(pixel + vec2(-0.7, 0.7)).rgb),
        sqrt(sample_color(pixel + vec2(0.7, 0.7)).rgb), sqrt(sample_color(pixel + vec2(-0.7, -0.7)).rgb),
    );
    let x = corners * vec4(1.0, -1.0, 1.0, -1.0);
    let y = corners * vec4(-1.0, 1.0, 1.0, -1.0);
    let gradient = sqrt(dot(x, x) + dot(y, y));
    let laplacian = length(corners * vec4(1.0) - 4.0 * sqrt(centre.rgb));
    // Without an edge at this pixel, the taps would only add ghosting from a neighbouring one.
    let amount = smoothstep(0.04, 0.16, gradient + laplacian);
    if (amount == 0.0) { return centre; }
    let edge_direction = compute_major_axis(vec2(0.5 * (dot(y, y) - dot(x, x)), -dot(x, y)));
    // A dot or a thin line has no stable gradient direction, so it is blurred along both axes to avoid flicker.
    let confidence = smoothstep(0.2, 1.2, gradient / (laplacian + 0.05));
    let near = 0.65 * edge_direction;
    let far = mix(vec2(-near.y, near.x), 2.5 * near, confidence);
    let sum = 0.5 * vec4(centre.rgb, 1.0) + sample_refracted(pixel + near) + sample_refracted(pixel - near)
        + mix(1.0, 0.3, confidence) * (sample_refracted(pixel + far) + sample_refracted(pixel - far));
    return vec4(mix(centre.rgb, sum.rgb / sum.a, amount), 1.0);
}

fn expose_and_tone_map(radiance: vec3f) -> vec3f {
    let exposed = radiance * frame.exposure;
    return saturate(select(exposed, tone_map(exposed), frame.tone_mapped != 0u));
}

fn load_radiance(pixel: vec2f) -> vec4f {
    let radiance = textureLoad(image, min(vec2u(pixel), textureDimensions(image) - 1u), 0);
    if (radiance.a > REFRACTED_THRESHOLD) { return antialias_refraction(pixel, radiance); }
    return radiance;
}

@fragment
fn fs_present(in: FullscreenVaryings) -> @location(0) vec4f { return encode_radiance(load_radiance(in.clip.xy)); }

@fragment
fn fs_present_with_bloom(in: FullscreenVaryings) -> @location(0) vec4f {
    return encode_radiance(load_radiance(in.clip.xy) + vec4(frame.bloom.intensity * textureSampleLevel(bloom, image_sampler, in.uv, 0.0).rgb, 0.0));
}

@fragment
fn fs_resolve_and_present(in: FullscreenVaryings) -> @location(0) vec4f {
    let pixel = vec2u(min(in.clip.xy, frame.size - 0.5));
    return encode_radiance(0.25 * (textureLoad(samples, pixel, 0) + textureLoad(samples, pixel, 1) + textureLoad(samples, pixel, 2) + textureLoad(samples, pixel, 3)));
}

// The fraction of a pixel that is the solid background color, 1 - alpha, is exempt from tone mapping.
fn encode_radiance(radiance: vec4f) -> vec4f {
    if (radiance.a >= 1.0) { return convert_for_target(vec4(encode_srgb(expose_and_tone_map(max(radiance.rgb, vec3(0.0)))), 1.0)); }
    // A highlight on clear glass exceeds its premultiplied alpha, so alpha is raised to keep it visible.
    let alpha = select(1.0, saturate(max(radiance.a, max(max(radiance.r, radiance.g), radiance.b))), frame.transparent != 0u);
    let color = expose_and_tone_map(max(radiance.rgb, vec3(0.0)) / max(alpha, 1e-6))
        + saturate(1.0 - radiance.a) * (saturate(frame.background * frame.exposure) - expose_and_tone_map(frame.clear_color));
    return convert_for_target(vec4(encode_srgb(saturate(color)) * alpha, alpha));
}

struct OverlayVaryings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn vs_overlay(@builtin(vertex_index) vertex: u32, @location(0) rect: vec4f, @location(1) uv: vec4f, @location(2) color: vec4f) -> OverlayVaryings {
    let corner = vec2((vertex & 1u) != 0u, vertex >= 2u);
    let position = select(rect.xy, rect.zw, corner) / frame.size;
    return OverlayVaryings(vec4(position * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), select(uv.xy, uv.zw, corner), color);
}

// A negative uv means untextured, so that solid rectangles are batched with textured ones.
@fragment
fn fs_overlay(in: OverlayVaryings) -> @location(0) vec4f {
    return convert_for_target(in.color * select(textureSample(image, image_sampler, in.uv), vec4(1.0), in.uv.x < -0.5));
}
