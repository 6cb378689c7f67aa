// Copies the scene color and depth for the transmission pass.
#include "fullscreen.wgsl"

@group(0) @binding(0) var resolved_color: texture_2d<f32>;
@group(0) @binding(1) var msaa_depth: texture_depth_multisampled_2d;

struct CopyOutput {
    @location(0) color: vec4f,
    @location(1) depth: f32,
}

// Depth resolves to the nearest sample, since that sample's color contributes to the pixel.
@fragment
fn fs_copy(in: FullscreenVaryings) -> CopyOutput {
    let texel = vec2i(in.clip.xy);
    let depth = max(max(textureLoad(msaa_depth, texel, 0), textureLoad(msaa_depth, texel, 1)), max(textureLoad(msaa_depth, texel, 2), textureLoad(msaa_depth, texel, 3)));
    return CopyOutput(textureLoad(resolved_color, texel, 0), depth);
}
