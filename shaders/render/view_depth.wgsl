// Reads the depth buffer as distances along the camera's axis.
#include "frame.wgsl"

// The view depth of the background of a camera without a far plane. Its square is finite.
const MAX_VIEW_DEPTH = 1e9;

fn compute_view_depth(depth: f32) -> f32 {
    let perspective = min(frame.near * (1.0 + frame.depth_slope) / max(depth + frame.depth_slope, 1e-20), MAX_VIEW_DEPTH);
    return select(perspective, mix(frame.far, frame.near, depth), frame.orthographic != 0u);
}

fn load_depth_samples(depths: texture_depth_multisampled_2d, pixel: vec2i) -> vec4f {
    return vec4(textureLoad(depths, pixel, 0), textureLoad(depths, pixel, 1), textureLoad(depths, pixel, 2), textureLoad(depths, pixel, 3));
}
