// Draws world-space segments on the presented image, as quads whose coverage is that of a capsule in screen space.
#include "frame.wgsl"
#include "srgb.wgsl"

@group(1) @binding(0) var scene_depth: texture_depth_multisampled_2d;

struct LineVaryings {
    @builtin(position) clip: vec4f,
    // ends contains the pixels of both ends, and depths their depths.
    @location(0) @interpolate(flat) ends: vec4f,
    @location(1) @interpolate(flat) depths: vec2f,
    @location(2) @interpolate(flat) radius: f32,
    @location(3) @interpolate(flat) color: vec4f,
}

// Returns the range of t in which mix(a, b, t) is in front of the near plane and near the viewport. It may be empty.
fn clip_segment(a: vec4f, b: vec4f, radius: f32) -> vec2f {
    let extent = 1.0 + 2.0 * (radius + 1.0) / frame.size;
    var planes = array(
        vec4(1.0, 0.0, 0.0, extent.x), vec4(-1.0, 0.0, 0.0, extent.x), vec4(0.0, 1.0, 0.0, extent.y), vec4(0.0, -1.0, 0.0, extent.y),
        vec4(0.0, 0.0, -1.0, 1.0), vec4(0.0, 0.0, 1.0, 0.0),
    );
    var range = vec2(0.0, 1.0);
    for (var i = 0; i < 6; i++) {
        let at_a = dot(planes[i], a);
        let at_b = dot(planes[i], b);
        if (at_a < 0.0 && at_b < 0.0) { return vec2(1.0, 0.0); }
        if (at_a < 0.0) { range.x = max(range.x, at_a / (at_a - at_b)); }
        if (at_b < 0.0) { range.y = min(range.y, at_a / (at_a - at_b)); }
    }
    return range;
}

// Returns the depth of point after a bias toward the camera, so that a line on a surface is not hidden by it.
fn compute_biased_depth(point: vec3f, radius: f32) -> f32 {
    return project_to_screen(point - frame.forward * (3.0 * (radius + 1.0) * compute_pixel_footprint(point))).z;
}

@vertex
fn vs_line(
    @builtin(vertex_index) vertex: u32, @location(0) start_and_width: vec4f, @location(1) end_and_no_depth_test: vec4f, @location(2) color: vec4f,
) -> LineVaryings {
    let start = start_and_width.xyz - frame.position;
    let end = end_and_no_depth_test.xyz - frame.position;
    let radius = 0.5 * max(start_and_width.w, 1.0);
    let range = clip_segment(frame.view_projection * vec4(start, 1.0), frame.view_projection * vec4(end, 1.0), radius);
    if (range.x > range.y) { return LineVaryings(); }
    let a = mix(start, end, range.x);
    let b = mix(start, end, range.y);
    let ends = vec4(project_to_screen(a).xy, project_to_screen(b).xy);
    let along = safe_normalize(vec3(ends.zw - ends.xy, 0.0), vec3(1.0, 0.0, 0.0)).xy * (radius + 0.5);
    let pixel = select(ends.xy - along, ends.zw + along, vertex >= 2u) + vec2(-along.y, along.x) * select(-1.0, 1.0, (vertex & 1u) != 0u);
    let depths = select(vec2(compute_biased_depth(a, radius), compute_biased_depth(b, radius)), vec2(2.0), end_and_no_depth_test.w != 0.0);
    // A line under a pixel wide fades instead.
    return LineVaryings(vec4(pixel / frame.size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), ends, depths, radius, color * min(start_and_width.w, 1.0));
}

@fragment
fn fs_line(in: LineVaryings) -> @location(0) vec4f {
    let offset = in.clip.xy - in.ends.xy;
    let axis = in.ends.zw - in.ends.xy;
    let t = saturate(dot(offset, axis) / max(dot(axis, axis), 1e-12));
    let coverage = saturate(in.radius + 0.5 - length(offset - axis * t));
    let pixel = min(vec2u(in.clip.xy), textureDimensions(scene_depth) - 1u);
    let depths = vec4(textureLoad(scene_depth, pixel, 0), textureLoad(scene_depth, pixel, 1), textureLoad(scene_depth, pixel, 2), textureLoad(scene_depth, pixel, 3));
    // Depth is linear in screen space.
    return convert_for_target(in.color * (coverage * dot(step(depths, vec4(mix(in.depths.x, in.depths.y, t))), vec4(0.25))));
}
