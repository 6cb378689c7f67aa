// The transmission pass's bindings, and screen-space ray marching against the scene depth.
#include "frame.wgsl"

// A copy of the meshes and shapes drawn so far: the resolved color with its mip chain, and the depth of each pixel's nearest sample.
@group(TRANSMISSION_GROUP) @binding(16) var scene_color_copy: texture_2d<f32>;
@group(TRANSMISSION_GROUP) @binding(17) var scene_depth_copy: texture_2d<f32>;
// The nearest and mean depth of each texel's footprint in that mip chain, from half resolution.
@group(TRANSMISSION_GROUP) @binding(18) var scene_depth_mips: texture_2d<f32>;
@group(TRANSMISSION_GROUP) @binding(19) var scene_color_sampler: sampler;
@group(TRANSMISSION_GROUP) @binding(20) var back_face_positions: texture_2d<f32>;
@group(TRANSMISSION_GROUP) @binding(21) var back_face_normals: texture_2d<u32>;
@group(TRANSMISSION_GROUP) @binding(22) var depth_sampler: sampler;
@group(TRANSMISSION_GROUP) @binding(23) var smoothed_depth: texture_2d<f32>; // see smoothed_depth.wgsl

// The cone of rays that one pixel traces through a transmissive object. Angles are standard deviations, in radians.
struct RayCone {
    ray: Ray,
    red_ray: Ray, // the path of red light; blue deviates equally in the opposite direction
    pixel: vec2f,
    entry_depth: f32,       // nothing nearer is visible through the surface
    path_length: f32,       // metres inside the volume
    differentials: mat2x3f, // ray differentials: the change of direction per pixel
    spread: f32,            // the isotropic part of that change
    curvature: f32,         // at the entry point
    blur_angle: f32,
    anisotropy: vec3f,
}

// Returns the maximum angle, in radians, between the rays of adjacent pixels.
fn get_cone_angle(cone: RayCone) -> f32 { return max(length(cone.differentials[0]), length(cone.differentials[1])) + cone.spread; }

struct ScreenSpaceHit {
    is_inside: bool, // it hit opaque geometry inside the volume
    distance: f32,
    pixel: vec2f,
    screen_weight: f32, // 0 where the environment map is sampled instead
    depth_limit: f32,   // a nearer pixel occludes the hit
    depth_slope: f32,   // the change of the ray's depth per pixel
}

// A ray projected and clipped to the screen. Pixel position and depth are both linear in the parameter s, in [0, 1].
struct ScreenSpaceRay {
    start: vec3f,
    delta: vec3f,
    fraction: f32,  // of the projected ray that remains after clipping
    weights: vec2f, // for the perspective-correct conversion of s to a distance
    length: f32,
}

fn project_ray(ray: Ray, length: f32) -> ScreenSpaceRay {
    let end = evaluate_ray(ray, length);
    let start = project_to_screen(ray.origin);
    var delta = project_to_screen(end) - start;
    delta.z = min(delta.z, -1e-20);
    let margin = select(start.xy, frame.size - start.xy, delta.xy > vec2(0.0)) / max(abs(delta.xy), vec2(1e-6));
    let fraction = clamp(min(margin.x, margin.y), 1e-6, 1.0);
    return ScreenSpaceRay(start, delta * fraction, fraction, vec2(compute_pixel_footprint(ray.origin), compute_pixel_footprint(end)), length);
}

fn get_ray_pixel(screen_ray: ScreenSpaceRay, s: f32) -> vec2f { return screen_ray.start.xy + s * screen_ray.delta.xy; }

fn get_ray_distance(screen_ray: ScreenSpaceRay, s: f32) -> f32 {
    let along = s * screen_ray.fraction;
    return screen_ray.length * along * screen_ray.weights.x / mix(screen_ray.weights.y, screen_ray.weights.x, along);
}

// Returns the s at which screen_ray has the given depth.
fn depth_to_parameter(screen_ray: ScreenSpaceRay, depth: f32) -> f32 { return clamp((depth - screen_ray.start.z) / screen_ray.delta.z, -1e6, 1e6); }

fn load_depth(pixel: vec2f) -> f32 { return textureLoad(scene_depth_copy, vec2i(clamp(pixel, vec2(0.0), frame.size - 1.0)), 0).x; }

// Four independent loads have the latency of one.
fn load_four_depths(x: vec4f, y: vec4f) -> vec4f {
    return vec4(load_depth(vec2(x.x, y.x)), load_depth(vec2(x.y, y.y)), load_depth(vec2(x.z, y.z)), load_depth(vec2(x.w, y.w)));
}

// Returns the distance from pixel to the nearest screen edge, which is negative off screen.
fn get_edge_distance(pixel: vec2f) -> f32 {
    let margin = min(pixel, frame.size - pixel);
    return min(margin.x, margin.y);
}

const FOREGROUND = -1e9;
const MAX_STEPS = 40.0;

// Returns the s at which screen_ray has the scene depth sampled at s, or FOREGROUND if that is nearer than entry_depth.
fn sample_surface_parameter(screen_ray: ScreenSpaceRay, s: f32, entry_depth: f32) -> f32 {
    let depth = load_depth(get_ray_pixel(screen_ray, s));
    return select(depth_to_parameter(screen_ray, depth), FOREGROUND, depth > entry_depth);
}

// Returns the assumed thickness of a surface at depth, as a depth difference.
fn compute_thickness(depth: f32) -> f32 {
    return select(0.05 * (depth + frame.depth_slope), 20.0 * frame.pixel_size * frame.depth_slope, frame.orthographic != 0u);
}

// Empty-space skipping: advances s while screen_ray stays at least a stride in front of the scene depth.
fn skip_empty_space(screen_ray: ScreenSpaceRay, stride: f32) -> f32 {
    var s = 0.0;
    while (s + stride < 1.0) {
        let s_values = min(s + stride * vec4(1.0, 2.0, 3.0, 4.0), vec4(1.0));
        let depths = load_four_depths(screen_ray.start.x + s_values * screen_ray.delta.x, screen_ray.start.y + s_values * screen_ray.delta.y);
        let in_front = depths < screen_ray.start.z + (s_values + stride) * screen_ray.delta.z;
        if (!all(in_front)) { return select(s, select(s_values.x, select(s_values.y, s_values.z, in_front.z), in_front.y), in_front.x); }
        s = s_values.w;
    }
    return s;
}

// Returns the s of the first intersection with the scene depth, or more than 1, and the s at that surface's depth. The ray
// passes behind much nearer surfaces, and extrapolates the last visible surface behind them.
fn march_depth(screen_ray: ScreenSpaceRay, entry_depth: f32, max_steps: f32) -> vec2f {
    let pixel_length = max(length(screen_ray.delta.xy), 1e-3);
    let stride = 1.0 / clamp(pixel_length / 5.0, 1.0, max_steps);
    let min_interval = 0.4 / pixel_length;
    var s = skip_empty_space(screen_ray, stride);
    var s_front = s;
    var last_surface_s = 1e6; // the s at the depth of the last surface that the ray was in front of
    var occluded = false;
    for (var i = 0; i < 56; i++) {
        var surface_s = sample_surface_parameter(screen_ray, s, entry_depth);
        if (surface_s > s) {
            last_surface_s = surface_s;
            occluded = false;
        } else {
            var s_behind = s;
            for (var k = 0; k < 6 && !occluded && s_behind - s_front > min_interval; k++) {
                let middle = 0.5 * (s_front + s_behind);
                let middle_surface_s = sample_surface_parameter(screen_ray, middle, entry_depth);
                if (middle_surface_s > middle) {
                    s_front = middle;
                    last_surface_s = middle_surface_s;
                } else {
                    s_behind = middle;
                    surface_s = middle_surface_s;
                }
            }
            let thickness = 0.1 / pixel_length - compute_thickness(screen_ray.start.z + s_behind * screen_ray.delta.z) / screen_ray.delta.z;
            let intersects = surface_s != FOREGROUND && surface_s > s_front - select(1.0, 0.5, occluded) * thickness;
            if (intersects && (occluded || i == 0)) { return vec2(clamp(surface_s, s_front, s_behind), surface_s); }
            if (intersects) {
                let hit_s = mix(s_front, s_behind, (last_surface_s - s_front) / max(last_surface_s - s_front + s_behind - surface_s, 1e-9));
                let step = 2.5 / pixel_length;
                if (pixel_length < 8.0 || sample_surface_parameter(screen_ray, hit_s - step, entry_depth) - surface_s < 0.5 * thickness + 1.6 * step) {
                    return vec2(hit_s, min(surface_s, hit_s));
                }
                // The ray hits an object from the side. At a silhouette, color is mixed with the background and depth is
                // discontinuous, so both are sampled further inside.
                if (sample_surface_parameter(screen_ray, hit_s + step, entry_depth) > s_front - thickness) { return vec2(min(hit_s + step, 1.0), min(surface_s, hit_s)); }
            }
            if (last_surface_s <= s) { return vec2(last_surface_s); }
            occluded = true;
        }
        if (s >= 1.0) { break; }
        s_front = s;
        // Stepping directly to the depth of the visible surface avoids skipping small objects.
        s = min(clamp(last_surface_s + 0.02 * stride, s + 0.3 * stride, s + stride), 1.0);
    }
    return vec2(2.0);
}

// Returns the standard deviation, in pixels, of the blur at a level of the scene color mip chain. Level 0 is the copy.
fn get_level_blur(level: i32) -> f32 { return select(0.62 * exp2(f32(level)), 0.0, level == 0); }

fn select_mip_level(blur: f32) -> i32 { return min(i32(log2(max(blur / 0.62, 1.0))), i32(textureNumLevels(scene_depth_mips))); }

// The four texels of a bilinear sample at one mip level.
struct BilinearTexels {
    first: vec2i,
    last: vec2i,
    weights: vec4f,
}

fn get_bilinear_texels(pixel: vec2f, level: i32) -> BilinearTexels {
    let size = max(vec2i(frame.size) >> vec2(u32(level)), vec2(1));
    let position = clamp(pixel / frame.size * vec2f(size) - 0.5, vec2(0.0), vec2f(size - 1));
    let f = fract(position);
    return BilinearTexels(vec2i(position), min(vec2i(position) + 1, size - 1), vec4(1.0 - f.x, f.x, 1.0 - f.x, f.x) * vec4(1.0 - f.y, 1.0 - f.y, f.y, f.y));
}

fn load_four_texels(image: texture_2d<f32>, t: BilinearTexels, mip: i32) -> mat4x4f {
    return mat4x4f(
        textureLoad(image, t.first, mip), textureLoad(image, vec2(t.last.x, t.first.y), mip),
        textureLoad(image, vec2(t.first.x, t.last.y), mip), textureLoad(image, t.last, mip),
    );
}

// Set by intersect_scene. FXC aborts with an internal error if the marches' loops call textureDimensions.
var<private> smoothed_depth_size: vec2f;

// The march for rough transmission. Depth is blurred as much as color, so that no sharp silhouette shows in the blur.
fn march_blurred_depth(screen_ray: ScreenSpaceRay, cone: RayCone, blur: f32) -> f32 {
    const STEP_COUNT = 6;
    var s = 0.0;
    var active_weight = 1.0;
    for (var i = 0; i < STEP_COUNT && active_weight > 0.0; i++) {
        let middle = (f32(i) + 0.5) / f32(STEP_COUNT);
        let level = max(select_mip_level(blur * middle), 1);
        let t = get_bilinear_texels(get_ray_pixel(screen_ray, middle), level);
        let depths = transpose(load_four_texels(scene_depth_mips, t, level - 1));
        // A texel that contains foreground geometry has no valid background depth. The smoothed depth excludes the foreground.
        let foreground_margin = 3.0 * compute_thickness(cone.entry_depth);
        let foreground_weight = smoothstep(vec4(0.0), vec4(foreground_margin), depths[0] - cone.entry_depth);
        var background_depth = 0.0;
        if (any(foreground_weight > vec4(0.0))) {
            let texels = gather_smoothed_depth(get_ray_pixel(screen_ray, middle), false);
            background_depth = dot(texels[0] * (1.0 - smoothstep(vec4(0.0), vec4(foreground_margin), texels[0] - cone.entry_depth)), texels[1]);
        }
        let depth = dot(t.weights, mix(depths[1], vec4(background_depth), foreground_weight));
        active_weight *= saturate(depth_to_parameter(screen_ray, depth) * f32(STEP_COUNT) - f32(i));
        s += active_weight / f32(STEP_COUNT);
    }
    return s;
}

// Returns the four texels of the smoothed depth texture around pixel, smoothed or only downsampled, and their weights.
fn gather_smoothed_depth(pixel: vec2f, smoothed: bool) -> mat2x4f {
    let size = smoothed_depth_size;
    let position = pixel * (size / frame.size) + 0.5;
    let uv = floor(position) / size;
    if (smoothed) { return mat2x4f(textureGather(0, smoothed_depth, depth_sampler, uv), compute_gather_weights(fract(position))); }
    return mat2x4f(textureGather(1, smoothed_depth, depth_sampler, uv), compute_gather_weights(fract(position)));
}

// Bilinear weights, in textureGather's order.
fn compute_gather_weights(f: vec2f) -> vec4f { return vec4(1.0 - f.x, f.x, f.x, 1.0 - f.x) * vec4(f.y, f.y, 1.0 - f.y, 1.0 - f.y); }

// Returns how far beyond s screen_ray reaches the depth that the smoothed depth texture has at s.
fn compute_depth_gap(screen_ray: ScreenSpaceRay, s: f32, smoothed: bool) -> f32 {
    let texels = gather_smoothed_depth(get_ray_pixel(screen_ray, s), smoothed);
    return depth_to_parameter(screen_ray, dot(texels[0], texels[1])) - s;
}

// The march for a lens: returns the fraction of screen_ray that is in front of the smoothed depth, up to where it is far
// behind. This is exact for a plane and continuous across pixels and frames, so the image is distorted but has no holes.
fn march_smoothed_depth(screen_ray: ScreenSpaceRay) -> f32 {
    const STEP_COUNT = 6;
    var s = 0.0;
    var active_weight = 1.0;
    // Smoothing may move the depth in front of the origin where the object rests on a surface.
    var previous_gap = compute_depth_gap(screen_ray, 0.0, false);
    for (var i = 1; i <= STEP_COUNT && active_weight > 0.0; i++) {
        let gap = compute_depth_gap(screen_ray, f32(i) / f32(STEP_COUNT), true);
        s += active_weight * (max(previous_gap, 0.0) + max(gap, 0.0)) / (abs(previous_gap) + abs(gap) + 1e-9);
        active_weight *= saturate(1.0 + 4.0 * gap);
        previous_gap = gap;
    }
    return s / f32(STEP_COUNT);
}

// Intersects opaque geometry inside the volume. It stops before the exit, which may coincide with the floor below.
fn intersect_inside_volume(cone: RayCone, length: f32) -> ScreenSpaceHit {
    let max_distance = length - 6.0 * compute_pixel_footprint(cone.ray.origin);
    var hit: ScreenSpaceHit;
    if (max_distance > 0.0 && dot(cone.ray.direction, frame.forward) > 0.05) {
        let screen_ray = project_ray(cone.ray, max_distance);
        let s = march_depth(screen_ray, cone.entry_depth, 24.0).x;
        if (s < 1.0) { hit = ScreenSpaceHit(true, get_ray_distance(screen_ray, s), get_ray_pixel(screen_ray, s), 1.0, cone.entry_depth, 0.0); }
    }
    return hit;
}

// Intersects the scene with a cone that has exited the volume.
fn intersect_scene(cone: RayCone) -> ScreenSpaceHit {
    let forward_weight = smoothstep(0.05, 0.25, dot(cone.ray.direction, frame.forward));
    var hit: ScreenSpaceHit;
    if (forward_weight == 0.0) { return hit; }
    smoothed_depth_size = vec2f(textureDimensions(smoothed_depth));
    let far = select(1e4 * max(dot(cone.ray.origin, frame.forward), frame.near), frame.far, frame.orthographic != 0u);
    let screen_ray = project_ray(cone.ray, far);
    let pixel_length = max(length(screen_ray.delta.xy), 1e-3);
    let blur = min((cone.blur_angle + length(cone.anisotropy)) * far / screen_ray.weights.y, 0.2 * frame.size.y);
    // Parallel faces do not distort the scene, so any error is visible. A lens or a prism distorts it anyway, and reveals
    // so much that is occluded from the camera that an exact march would leave many holes.
    let deflection = distance(cone.ray.direction, normalize(compute_camera_ray(cone.pixel).direction));
    let lens_weight = smoothstep(1.0, 2.0, max(10.0 * get_cone_angle(cone) / frame.pixel_size, 30.0 * deflection));
    var s = 0.0;
    // Geometry inside the volume is behind the cone's origin. A rough surface would show a gap where it is rejected.
    hit.depth_limit = mix(min(screen_ray.start.z, cone.entry_depth), cone.entry_depth, select(0.25, 1.0, blur > 4.0));
    if (lens_weight < 1.0 && blur > 4.0) {
        s = march_blurred_depth(screen_ray, cone, blur);
    } else if (lens_weight < 1.0) {
        let intersection = min(march_depth(screen_ray, cone.entry_depth, MAX_STEPS), vec2(1.0));
        s = intersection.x;
        let depth = screen_ray.start.z + intersection.y * screen_ray.delta.z;
        hit.depth_slope = -screen_ray.delta.z / pixel_length;
        // The march may have skipped a small object. One at about the depth of the hit is accepted as part of it.
        hit.depth_limit = mix(depth + compute_thickness(depth) + hit.depth_slope * max(pixel_length / MAX_STEPS - 3.0, 1.0), hit.depth_limit, lens_weight);
    }
    if (lens_weight > 0.0) { s = mix(s, march_smoothed_depth(screen_ray), lens_weight); }
    hit.distance = get_ray_distance(screen_ray, s);
    // The fade to the environment map is no wider than the ray's displacement, so an IOR of 1 leaves the image unchanged.
    hit.pixel = get_ray_pixel(screen_ray, s);
    let fade = clamp(0.5 * distance(hit.pixel, cone.pixel), 0.01, 0.12 * frame.size.y);
    hit.screen_weight = forward_weight * smoothstep(0.0, fade, get_edge_distance(hit.pixel));
    return hit;
}
