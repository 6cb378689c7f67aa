// Runs a post shader, whose names have the prefix "user_", on each pixel of the resolved image.
#include "fullscreen.wgsl"
#include "view_depth.wgsl"

struct PostValues {
    words: array<vec4u, 6>,
    time: f32,
}

@group(1) @binding(0) var<uniform> post_values: PostValues;
@group(2) @binding(0) var scene_color: texture_2d<f32>;
@group(2) @binding(1) var linear_sampler: sampler;
@group(3) @binding(0) var scene_depth: texture_depth_multisampled_2d;

fn remove_refracted_flag(color: vec4f) -> vec4f { return vec4(color.rgb, min(color.a, 1.0)); }

fn sinew_sample_color(uv: vec2f) -> vec4f { return remove_refracted_flag(textureSampleLevel(scene_color, linear_sampler, uv, 0.0)); }

// Returns the view depth of the nearest sample of the pixel at uv.
fn sinew_sample_depth(uv: vec2f) -> f32 {
    let depths = load_depth_samples(scene_depth, vec2i(clamp(uv * frame.size, vec2(0.0), frame.size - 0.5)));
    return compute_view_depth(max(max(depths.x, depths.y), max(depths.z, depths.w)));
}

@fragment
fn fs_post_shader(in: FullscreenVaryings) -> @location(0) vec4f {
    user_sinew_load_params(post_values.words);
    let color = textureLoad(scene_color, vec2i(in.clip.xy), 0);
    let depth = sinew_sample_depth(in.uv);
    let position = frame.position + evaluate_ray(compute_camera_ray(in.clip.xy), depth);
    let result = user_shade_pixel(user_PixelInput(remove_refracted_flag(color), depth, position, in.uv, frame.size, post_values.time));
    // An opaque result keeps the pixel's REFRACTED_FLAG.
    return vec4(min(max(result.rgb, vec3(0.0)), vec3(MAX_RADIANCE)), select(max(result.a, 0.0), max(color.a, 1.0), result.a >= 1.0));
}
