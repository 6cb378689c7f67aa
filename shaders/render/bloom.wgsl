// Bloom: the light above a threshold is downsampled into a mip chain, whose levels are then upsampled and summed.
#include "fullscreen.wgsl"
#include "frame.wgsl"

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var linear_sampler: sampler;

fn sample_source(uv: vec2f, texel_offset: vec2f) -> vec4f {
    return textureSampleLevel(source, linear_sampler, uv + texel_offset / vec2f(textureDimensions(source)), 0.0);
}

// Returns the part of a color that exceeds the threshold, at the same hue. A solid background does not bloom.
fn extract_excess(color: vec4f) -> vec3f {
    let radiance = clamp(color.rgb - saturate(1.0 - color.a) * frame.clear_color, vec3(0.0), vec3(MAX_RADIANCE));
    return radiance * saturate(1.0 - frame.bloom.threshold / max(max(radiance.r, radiance.g), max(radiance.b, 1e-6)));
}

// Downsamples by 4. The 4 x 4 bilinear taps have binomial weights, so that a small moving light does not flicker.
@fragment
fn fs_bloom_extract(in: FullscreenVaryings) -> @location(0) vec4f {
    var sum = vec3(0.0);
    for (var i = 0; i < 16; i++) {
        let offset = vec2(f32(i & 3), f32(i >> 2u)) - 1.5;
        let weight = 0.5 - 0.25 * abs(offset);
        sum += weight.x * weight.y * extract_excess(sample_source(in.uv, 2.0 * offset));
    }
    return vec4(sum * frame.bloom.level_weight, 0.0);
}

fn average_corners(uv: vec2f, radius: f32) -> vec4f {
    return 0.25 * (sample_source(uv, vec2(radius)) + sample_source(uv, vec2(-radius)) + sample_source(uv, vec2(radius, -radius)) + sample_source(uv, vec2(-radius, radius)));
}

// A 4 x 4 binomial filter.
@fragment
fn fs_bloom_downsample(in: FullscreenVaryings) -> @location(0) vec4f { return average_corners(in.uv, 0.75); }

// A 3 x 3 tent filter, which is blended additively.
@fragment
fn fs_bloom_upsample(in: FullscreenVaryings) -> @location(0) vec4f { return average_corners(in.uv, 0.5); }
