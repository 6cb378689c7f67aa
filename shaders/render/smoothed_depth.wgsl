// The smoothed depth: the opaque scene's depth at low resolution, without the discontinuities that a lens would magnify.

@group(0) @binding(0) var source_depth: texture_2d<f32>;
@group(0) @binding(1) var nearest_sampler: sampler;

// The radius of the smoothing, in texels.
const KERNEL_RADIUS = 11.0;

struct DepthVaryings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) front_depth: f32, // rays hit only what is behind this depth
}

// The instance index contains the bits of front_depth, which saves a buffer.
@vertex
fn vs_smoothed_depth(@builtin(vertex_index) vertex: u32, @builtin(instance_index) front_depth: u32) -> DepthVaryings {
    let uv = vec2(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0;
    return DepthVaryings(vec4(uv * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), uv, bitcast<f32>(front_depth));
}

// Downsamples depth to a weighted mean and its weight. No ray hits geometry in front of or inside the transmissive
// objects, and the hit position on the sky matters little, so both have low weights.
@fragment
fn fs_downsample(in: DepthVaryings) -> @location(0) vec4f {
    let texel = vec2(dpdx(in.uv.x), dpdy(in.uv.y));
    let tap_count = ceil(0.5 * abs(texel) * vec2f(textureDimensions(source_depth)) - 0.01);
    // With an orthographic camera all depths are near 1, and the sky would bias the mean much more.
    let min_weight = max(0.01 * (1.0 - in.front_depth) * (1.0 - in.front_depth), 1e-9);
    var sum = vec2(0.0);
    for (var y = 0.5; y < tap_count.y; y += 1.0) {
        for (var x = 0.5; x < tap_count.x; x += 1.0) {
            let depths = textureGather(0, source_depth, nearest_sampler, in.uv + (vec2(x, y) / tap_count - 0.5) * texel) / in.front_depth;
            let weights = saturate(min(6.0 - 5.0 * depths, 5.0 * depths)) + min_weight / max(depths, vec4(1.0));
            sum += vec2(dot(depths, weights), dot(weights, vec4(1.0)));
        }
    }
    return vec4(in.front_depth * sum.x / sum.y, sum.y, 0.0, 0.0);
}

// Returns the smoothed depth and the unsmoothed depth.
@fragment
fn fs_smooth(in: DepthVaryings) -> @location(0) vec4f {
    let max_texel = vec2f(textureDimensions(source_depth)) - 1.0;
    var sum = vec2(0.0);
    for (var y = 1.0 - KERNEL_RADIUS; y < KERNEL_RADIUS; y += 1.0) {
        for (var x = 1.0 - KERNEL_RADIUS; x < KERNEL_RADIUS; x += 1.0) {
            let texel = textureLoad(source_depth, vec2i(clamp(in.clip.xy + vec2(x, y), vec2(0.0), max_texel)), 0).xy;
            // A long-tailed kernel makes the depth fall off gradually toward the sky, where a step would show as a seam.
            let distance_squared = x * x + y * y;
            let falloff = saturate(1.0 - distance_squared / (KERNEL_RADIUS * KERNEL_RADIUS)) / (8.0 + distance_squared);
            sum += vec2(texel.x, 1.0) * (texel.y * falloff * falloff);
        }
    }
    return vec4(sum.x / sum.y, textureLoad(source_depth, vec2i(in.clip.xy), 0).x, 0.0, 0.0);
}
