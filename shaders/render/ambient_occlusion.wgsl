// Ground-truth ambient occlusion (GTAO, after Jimenez et al.) at half resolution. Each texel of a 4 x 4 tile searches
// one slice of the hemisphere for its two horizons, and a depth-aware blur over the tile combines the slices.
#include "fullscreen.wgsl"
#include "fade.wgsl"
#include "fog.wgsl"
#include "view_depth.wgsl"

// A pipeline's layout has only the groups that its entry point uses.
@group(1) @binding(0) var scene_depth: texture_depth_multisampled_2d;
@group(2) @binding(0) var view_depths: texture_2d<f32>;
@group(2) @binding(1) var nearest_sampler: sampler;
@group(3) @binding(0) var occlusions: texture_2d<f32>;

const STEP_COUNT = 4;
// The sine of the elevation below which nothing occludes, which hides the facets of a smooth mesh.
const MIN_ELEVATION = 0.12;

// A texel is sample 0 of the first of its 2 x 2 pixels.
@fragment
fn fs_occlusion_depth(in: FullscreenVaryings) -> @location(0) vec4f {
    return vec4(compute_view_depth(textureLoad(scene_depth, 2 * vec2i(in.clip.xy), 0)));
}

fn get_footprint(view_depth: f32) -> f32 { return frame.pixel_size * select(view_depth, 1.0, frame.orthographic != 0u); }

// Returns the position of a texel in view space, with y down and z forward. One outside the image is clamped to it.
fn load_view_position(texel: vec2f) -> vec3f {
    let clamped = clamp(floor(texel), vec2(0.0), vec2f(textureDimensions(view_depths)) - 1.0);
    let view_depth = textureLoad(view_depths, vec2i(clamped), 0).r;
    return vec3((2.0 * clamped + SAMPLE_POSITIONS[0] - 0.5 * frame.size) * get_footprint(view_depth), view_depth);
}

// Returns the difference to the neighbour along step that is nearer in depth, and so most likely on the same surface.
fn compute_tangent(texel: vec2f, position: vec3f, step: vec2f) -> vec3f {
    let before = position - load_view_position(texel - step);
    let after = load_view_position(texel + step) - position;
    let is_last = dot(texel + step - vec2f(textureDimensions(view_depths)), step) > 0.0;
    return select(after, before, is_last || (abs(before.z) < abs(after.z) && dot(texel, step) > 1.0));
}

// Integrates the cosine-weighted visibility of a slice from the view direction to the angle horizon, up to a constant.
fn integrate_arc(horizon: f32, normal_angle: f32) -> f32 { return 0.5 * horizon * sin(normal_angle) - 0.25 * cos(2.0 * horizon - normal_angle); }

@fragment
fn fs_occlusion(in: FullscreenVaryings) -> @location(0) vec4f {
    let texel = in.clip.xy;
    let position = load_view_position(texel);
    let radius = frame.occlusion.radius;
    // A wider search would thrash the texture cache.
    let texel_radius = min(0.5 * radius / get_footprint(position.z), 0.1 * frame.size.y);
    if (texel_radius < 1.0) { return vec4(0.0); }
    let view = select(-normalize(position), vec3(0.0, 0.0, -1.0), frame.orthographic != 0u);
    let normal = safe_normalize(cross(compute_tangent(texel, position, vec2(0.0, 1.0)), compute_tangent(texel, position, vec2(1.0, 0.0))), view);

    let angle = PI * get_dither_threshold(texel);
    let jitter = fract(5.0 * get_dither_threshold(texel));
    let direction = vec3(cos(angle), sin(angle), 0.0);
    let tangent = normalize(direction - view * dot(direction, view));
    let projected_normal = vec2(dot(normal, tangent), max(dot(normal, view), 1e-4));
    let normal_angle = atan2(projected_normal.x, projected_normal.y);
    var occlusion = 0.0;
    for (var side = -1.0; side < 2.0; side += 2.0) {
        let open_horizon = normal_angle + side * 0.5 * PI;
        let open_cosine = cos(open_horizon);
        var cosine = open_cosine;
        for (var i = 0; i < STEP_COUNT; i++) {
            let fraction = (f32(i) + jitter) / f32(STEP_COUNT);
            let offset = load_view_position(texel + direction.xy * side * mix(1.0, texel_radius, fraction)) - position;
            let distance = max(length(offset), 1e-10);
            let weight = saturate(5.0 - 5.0 * distance / radius) * f32(dot(offset, normal) > MIN_ELEVATION * distance);
            cosine = max(cosine, mix(open_cosine, dot(offset, view) / distance, weight));
        }
        occlusion += integrate_arc(open_horizon, normal_angle) - integrate_arc(side * acos(clamp(cosine, -1.0, 1.0)), normal_angle);
    }
    return vec4(occlusion * length(projected_normal));
}

// Returns the occlusions of the 2 x 2 texels around corner, and their view depths.
fn gather_texels(corner: vec2f) -> mat2x4f {
    let uv = corner / vec2f(textureDimensions(view_depths));
    return mat2x4f(textureGather(0, occlusions, nearest_sampler, uv), textureGather(0, view_depths, nearest_sampler, uv));
}

// Returns the weighted sum of the occlusions of texels, and the sum of the weights. Those at another depth count little.
fn sum_similar_texels(texels: mat2x4f, weights: vec4f, view_depth: f32) -> vec2f {
    let tolerance = max(0.25 * frame.occlusion.radius, 16.0 * get_footprint(view_depth));
    let similar = weights * clamp(2.0 - abs(texels[1] - view_depth) * (2.0 / tolerance), vec4(1e-3), vec4(1.0));
    return vec2(dot(texels[0], similar), dot(similar, vec4(1.0)));
}

// Averages 4 x 4 texels, of which the first is offset texels from texel.
fn blur_occlusion(texel: vec2f, offset: f32) -> vec4f {
    let view_depth = textureLoad(view_depths, vec2i(texel), 0).r;
    var sum = vec2(0.0);
    for (var i = 0; i < 4; i++) {
        sum += sum_similar_texels(gather_texels(floor(texel) + offset + 1.0 + vec2(f32(i & 1), f32(i >> 1u)) * 2.0), vec4(1.0), view_depth);
    }
    return vec4(sum.x / sum.y);
}

@fragment
fn fs_occlusion_blur(in: FullscreenVaryings) -> @location(0) vec4f { return blur_occlusion(in.clip.xy, -1.0); }

// The second box filter makes the two a centred tent, which hides the tiles.
@fragment
fn fs_occlusion_second_blur(in: FullscreenVaryings) -> @location(0) vec4f { return blur_occlusion(in.clip.xy, -2.0); }

// Upsamples the occlusion, and returns it as the alpha of a black layer at the surface, which fog covers.
@fragment
fn fs_occlusion_composite(in: FullscreenVaryings) -> @location(0) vec4f {
    let texel = 0.5 * (in.clip.xy - SAMPLE_POSITIONS[0]);
    let f = fract(texel);
    let texels = gather_texels(floor(texel) + 1.0);
    if (all(texels[0] * frame.occlusion.intensity < vec4(0.004))) { discard; }
    let weights = vec4(1.0 - f.x, f.x, f.x, 1.0 - f.x) * vec4(f.y, f.y, 1.0 - f.y, 1.0 - f.y);
    // The nearest and the farthest sample stand for the two sides of a silhouette.
    let depths = load_depth_samples(scene_depth, vec2i(in.clip.xy));
    let range = vec2(max(max(depths.x, depths.y), max(depths.z, depths.w)), min(min(depths.x, depths.y), min(depths.z, depths.w)));
    let near_fraction = dot(step(vec4(0.5 * (range.x + range.y)), depths), vec4(0.25));
    let view_depth = compute_view_depth(range.x);
    let near = sum_similar_texels(texels, weights, view_depth);
    let far = sum_similar_texels(texels, weights, compute_view_depth(range.y));
    let visibility = clamp(1.0 - mix(far.x / far.y, near.x / near.y, near_fraction), 0.05, 1.0);
    return vec4(apply_fog(vec3(0.0), evaluate_ray(compute_camera_ray(in.clip.xy), view_depth)), 1.0) * (1.0 - pow(visibility, frame.occlusion.intensity));
}
