// Downsamples one level of the scene color mip chain, for rough transmission.
#include "fullscreen.wgsl"

@group(0) @binding(0) var source_color: texture_2d<f32>;
@group(0) @binding(1) var source_depth: texture_2d<f32>;
@group(0) @binding(2) var linear_sampler: sampler;

struct MipOutput {
    @location(0) color: vec4f,
    @location(1) depth: vec2f, // nearest and mean
}

// Filters 4 x 4 texels with the binomial weights 1, 3, 3, 1, which avoids blockiness and temporal aliasing.
fn downsample(uv: vec2f, is_first_level: bool) -> MipOutput {
    let size = vec2f(textureDimensions(source_color));
    let centre = round(uv * size);
    var out: MipOutput;
    for (var i = 0; i < 4; i++) {
        let corner = vec2(f32(i & 1), f32(i >> 1u)) * 1.5 - 0.75;
        out.color += 0.25 * textureSampleLevel(source_color, linear_sampler, (centre + corner) / size, 0.0);
    }
    for (var i = 0; i < 16; i++) {
        let offset = vec2(f32(i & 3), f32(i >> 2u)) - 1.5;
        let depth = textureLoad(source_depth, vec2i(clamp(centre + offset, vec2(0.0), size - 1.0)), 0).xy;
        let weight = 0.5 - 0.25 * abs(offset);
        out.depth = vec2(max(out.depth.x, depth.x), out.depth.y + weight.x * weight.y * select(depth.y, depth.x, is_first_level));
    }
    return out;
}

@fragment
fn fs_first(in: FullscreenVaryings) -> MipOutput { return downsample(in.uv, true); }

@fragment
fn fs_next(in: FullscreenVaryings) -> MipOutput { return downsample(in.uv, false); }
