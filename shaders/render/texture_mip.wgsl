// Halves a texture with a box filter, so that every level has the mean of level 0 at any size.
#include "fullscreen.wgsl"

@group(0) @binding(0) var source_mip: texture_2d<f32>;

// Returns the weights of the source texels 2 * index to 2 * index + 2 along an axis of source_size texels.
fn compute_box_weights(index: u32, source_size: u32) -> vec3f {
    let half_size = source_size / 2u;
    let odd_weights = vec3f(vec3(half_size - index, half_size, index + 1u)) / f32(source_size);
    return select(vec3(0.5, 0.5, 0.0), odd_weights, (source_size & 1u) != 0u);
}

@fragment
fn fs_mip(in: FullscreenVaryings) -> @location(0) vec4f {
    let texel = vec2u(in.clip.xy);
    let size = textureDimensions(source_mip);
    let x_weights = compute_box_weights(texel.x, size.x);
    let y_weights = compute_box_weights(texel.y, size.y);
    var sum = vec4(0.0);
    for (var y = 0u; y < 3u; y++) {
        for (var x = 0u; x < 3u; x++) {
            sum += x_weights[x] * y_weights[y] * textureLoad(source_mip, min(2u * texel + vec2(x, y), size - 1u), 0);
        }
    }
    return sum;
}
