// Copies a texture to a target of any size, from the mip level that matches it.
#include "fullscreen.wgsl"

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var source_sampler: sampler;

@fragment
fn fs_resample(in: FullscreenVaryings) -> @location(0) vec4f { return textureSample(source, source_sampler, in.uv); }
