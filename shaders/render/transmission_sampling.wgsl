// Filters the scene color around a ray cone's screen-space hit, rejecting the texels that occlude it.
#include "environment.wgsl"
#include "transmission_march.wgsl"

fn sample_cone_environment(cone: RayCone) -> vec3f {
    return sample_environment(cone.ray.direction, cone.blur_angle + 0.5 * length(cone.anisotropy), get_cone_angle(cone));
}

// A weighted sum of colors, and the sum of the weights.
struct WeightedSum {
    color: vec4f,
    weight: f32,
}

// Returns a bilinear sample of one mip level, without the texels that contain anything nearer than depth_limit.
fn sample_unoccluded(pixel: vec2f, level: i32, depths: texture_2d<f32>, depth_mip: i32, depth_limit: f32) -> WeightedSum {
    let t = get_bilinear_texels(pixel, level);
    let weights = t.weights * vec4f(transpose(load_four_texels(depths, t, depth_mip))[0] <= vec4(depth_limit));
    return WeightedSum(load_four_texels(scene_color_copy, t, level) * weights, dot(weights, vec4(1.0)));
}

// Returns one tap of the full-resolution scene color, with a weight of 0 if any of its texels is nearer than depth_limit.
// It is branchless, so that the GPU overlaps the latency of several taps.
fn sample_sharp_tap(pixel: vec2f, depth_limit: f32) -> WeightedSum {
    let uv = pixel / frame.size;
    let depths = textureGather(0, scene_depth_copy, depth_sampler, uv);
    let weight = f32(max(max(depths.x, depths.y), max(depths.z, depths.w)) <= depth_limit) * saturate(2.0 * get_edge_distance(pixel));
    return WeightedSum(textureSampleLevel(scene_color_copy, scene_color_sampler, uv, 0.0) * weight, weight);
}

fn sample_mip_tap(pixel: vec2f, level: i32, depth_limit: f32) -> WeightedSum {
    let tap = sample_unoccluded(pixel, level, scene_depth_mips, level - 1, depth_limit);
    // An abrupt cutoff at the screen edge would draw a line across the blur.
    let fade = saturate(get_edge_distance(pixel) / (2.0 * get_level_blur(level)));
    return WeightedSum(tap.color * fade, tap.weight * fade);
}

// Returns one tap at any level, which keeps its unoccluded texels.
fn sample_tap(pixel: vec2f, level: i32, depth_limit: f32) -> WeightedSum {
    if (level > 0) { return sample_mip_tap(pixel, level, depth_limit); }
    let tap = sample_sharp_tap(pixel, depth_limit);
    if (tap.weight > 0.0 || get_edge_distance(pixel) <= 0.0) { return tap; }
    return sample_unoccluded(pixel, 0, scene_depth_copy, 0, depth_limit);
}

fn add_sums(a: WeightedSum, b: WeightedSum) -> WeightedSum { return WeightedSum(a.color + b.color, a.weight + b.weight); }

// A Gaussian kernel: the axes of its ellipse, in pixels, and the mip level that its taps read.
struct BlurKernel {
    major: vec2f,
    minor: vec2f,
    level: i32,
    tap_count: i32,
    band_count: i32,
    dispersion_offset: vec2f, // the offset from green to blue, in pixels
}

// Returns the covariance of a distribution along v, as (xx, yy, xy).
fn compute_covariance(v: vec2f) -> vec3f { return vec3(v * v, v.x * v.y); }

// Sums the covariances of a cone's blur at its hit: the pixel footprint, roughness, anisotropy and dispersion.
fn create_blur_kernel(cone: RayCone, point: vec3f, distance: f32) -> BlurKernel {
    var k: BlurKernel;
    let max_radius = 0.2 * frame.size.y;
    let blur_distance = distance + 0.35 * cone.path_length;
    let per_radian = blur_distance / compute_pixel_footprint(point);
    let red_ray = evaluate_ray(cone.red_ray, intersect_plane(cone.red_ray, point, frame.forward));
    k.dispersion_offset = select(vec2(0.0), project_offset(point, point - red_ray), dot(cone.red_ray.direction, frame.forward) > 0.02);
    k.dispersion_offset *= min(1.0, max_radius / max(length(k.dispersion_offset), 1e-6));
    k.band_count = select(select(7, 3, length(k.dispersion_offset) < 1.5), 1, length(k.dispersion_offset) < 0.1);

    let footprint = compute_covariance(vec2(1.0, 0.0) + project_offset(point, cone.differentials[0] * distance))
        + compute_covariance(vec2(0.0, 1.0) + project_offset(point, cone.differentials[1] * distance));
    let isotropic = vec2(cone.blur_angle, 0.45 * cone.spread) * per_radian;
    let sum = 0.2 * footprint + compute_covariance(project_offset(point, cone.anisotropy * blur_distance)) + compute_covariance(0.2 * k.dispersion_offset)
        + vec3(1.0, 1.0, 0.0) * (dot(isotropic, isotropic) - 0.2);
    let eccentricity = vec2(0.5 * (sum.x - sum.y), sum.z);
    var variances = clamp(0.5 * (sum.x + sum.y) + vec2(1.0, -1.0) * length(eccentricity), vec2(0.0), vec2(max_radius * max_radius));
    let radii = sqrt(variances);

    k.tap_count = select(select(select(12, 8, radii.x < 4.0), 4, radii.x < 1.0), 1, radii.x < 0.2);
    if (cone.blur_angle > 0.0 || any(cone.anisotropy != vec3(0.0))) {
        // The minor axis selects the mip level, so that an anisotropic blur stays sharp across its direction.
        k.level = select_mip_level(max(0.65 * radii.y, 0.09 * radii.x));
        variances = max(variances - get_level_blur(k.level) * get_level_blur(k.level), vec2(0.0));
        if (radii.x > 4.0) { k.tap_count = select(16, 32, radii.x > 2.0 * radii.y); }
    }
    if (k.band_count > 1) { k.tap_count = max(k.tap_count / 8 * 2, 1); }
    // An isotropic kernel has no major axis. Without a bias, rounding would rotate its taps per pixel, as noise.
    let axis = compute_major_axis(eccentricity + vec2(0.02 * variances.x, 0.0));
    k.major = axis * sqrt(variances.x);
    k.minor = vec2(-axis.y, axis.x) * sqrt(variances.y);
    return k;
}

// Returns the offset of pair i of n taps in a unit Gaussian: stratified along x, and a golden-ratio sequence along y.
fn get_tap_offset(i: i32, n: i32) -> vec2f {
    let u = vec2(f32(2 * i + 1) / f32(n), 2.0 * fract(f32(i) * 0.618034 + 0.2) - 1.0);
    return u * (1.25 + 0.85 * u * u * u * u);
}

// Returns the sum of the kernel's taps around pixel, divided by the tap count.
fn apply_kernel(pixel: vec2f, k: BlurKernel, depth_limit: f32) -> WeightedSum {
    var sum: WeightedSum;
    let axes = mat2x2f(k.major, k.minor);
    if (k.level > 0 || k.tap_count == 1) {
        for (var i = 0; i < k.tap_count; i++) {
            let side = select(select(1.0, -1.0, (i & 1) == 1), 0.0, k.tap_count == 1);
            sum = add_sums(sum, sample_tap(pixel + axes * get_tap_offset(i / 2, k.tap_count) * side, k.level, depth_limit));
        }
    } else {
        for (var i = 0; 2 * i < k.tap_count; i++) {
            let offset = axes * get_tap_offset(i, k.tap_count);
            sum = add_sums(sum, add_sums(sample_sharp_tap(pixel + offset, depth_limit), sample_sharp_tap(pixel - offset, depth_limit)));
        }
    }
    return WeightedSum(sum.color / f32(k.tap_count), sum.weight / f32(k.tap_count));
}

// Returns the mean of the unoccluded taps over all spectral bands, and their fraction in the channel that has the fewest.
fn apply_spectral_kernel(pixel: vec2f, k: BlurKernel, depth_limit: f32) -> WeightedSum {
    var color = vec4(0.0);
    var weight = vec4(0.0);
    for (var band = 0; band < k.band_count; band++) {
        let hue = f32(band - k.band_count / 2) * select(1.0, 0.5, k.band_count > 3); // -1 is red, 0 green and 1 blue
        let response = select(vec4(saturate(1.0 - abs(hue - vec3(-1.0, 0.0, 1.0))), 1.0), vec4(1.0), k.band_count == 1);
        let sum = apply_kernel(pixel + hue * k.dispersion_offset, k, depth_limit);
        color += sum.color * response;
        weight += sum.weight * response;
    }
    return WeightedSum(color / max(weight, vec4(1e-6)), min(min(weight.r, weight.g), weight.b) * select(1.0, 0.5, k.band_count > 3));
}

// Reports whether the pixels at these offsets to the right, left, down and up are nearer than depth_limit.
fn test_occlusion_around(pixel: vec2f, offsets: vec4f, depth_limit: f32) -> vec4<bool> {
    return load_four_depths(pixel.x + vec4(offsets.x, -offsets.y, 0.0, 0.0), pixel.y + vec4(0.0, 0.0, offsets.z, -offsets.w)) > vec4(depth_limit);
}

fn get_min_component(v: vec4f) -> f32 { return min(min(v.x, v.y), min(v.z, v.w)); }

// Returns the distance from pixel to an unoccluded pixel in each of those four directions. The search ends early in
// directions that are much longer than the shortest.
fn find_occluder_edges(pixel: vec2f, depth_limit: f32) -> vec4f {
    var occluded_distance = vec4(0.0);
    var visible_distance = vec4(1e9);
    for (var radius = 2.0; radius < min(3.1 * get_min_component(visible_distance), 2.0 * frame.size.y); radius *= 3.0) {
        let searching = visible_distance > vec4(radius);
        let occluded = test_occlusion_around(pixel, vec4(radius), depth_limit);
        occluded_distance = select(occluded_distance, vec4(radius), searching & occluded);
        visible_distance = select(visible_distance, vec4(radius), searching & !occluded);
    }
    for (var interval = 0.67 * get_min_component(visible_distance); interval > max(1.0, 0.01 * get_min_component(visible_distance)) && interval < 1e6; interval *= 0.5) {
        let middle = 0.5 * (occluded_distance + visible_distance);
        let occluded = test_occlusion_around(pixel, middle, depth_limit);
        occluded_distance = select(occluded_distance, middle, occluded);
        visible_distance = select(middle, visible_distance, occluded);
    }
    return visible_distance;
}

// Inpaints an occluded pixel from the pixels around its occluder. The nearest side has the most weight, so there is no
// seam at the occluder's silhouette or centre line. The weight falls to 0 where the nearest side is beyond max_distance.
fn inpaint_occluded(pixel: vec2f, level: i32, radius: f32, depth_limit: f32, max_distance: f32) -> WeightedSum {
    let distances = find_occluder_edges(pixel, depth_limit);
    let nearest = get_min_component(distances);
    let confidence = 1.0 - smoothstep(0.4 * max_distance, max_distance, nearest);
    var weights = saturate(1.5 * nearest / distances - 0.5);
    var sum: WeightedSum;
    for (var i = 0; i < 4 && confidence > 0.0; i++) {
        // Descending weight order reduces divergence between neighbouring pixels whose directions differ.
        let weight = -get_min_component(-weights);
        if (weight <= 0.0) { break; }
        let direction_index = select(select(select(3, 2, weights.z == weight), 1, weights.y == weight), 0, weights.x == weight);
        let one_hot = vec4f(vec4(0, 1, 2, 3) == vec4(direction_index));
        weights -= one_hot * weights;
        let direction = one_hot.xz - one_hot.yw;
        let edge_distance = dot(one_hot, distances);
        let kernel_radius = min(0.6 * edge_distance, 0.06 * frame.size.y) + radius;
        let k = BlurKernel(direction.yx * kernel_radius, direction * 0.5 * kernel_radius, level, select(12, 4, kernel_radius < 3.0), 1, vec2(0.0));
        let filtered = apply_kernel(pixel + direction * (edge_distance + 0.7 * kernel_radius + 4.0 * get_level_blur(level) + 0.5), k, depth_limit);
        sum = add_sums(sum, WeightedSum(filtered.color * weight * weight, filtered.weight * weight * weight));
    }
    return WeightedSum(sum.color / max(sum.weight, 1e-9), confidence * saturate(100.0 * sum.weight));
}

// Returns the scene color at a cone's hit, weighted by the fraction of the cone that is resolved in screen space.
fn sample_scene_color(cone: RayCone, hit: ScreenSpaceHit) -> WeightedSum {
    var color = vec4(0.0);
    var remaining_weight = hit.screen_weight;
    if (remaining_weight == 0.0) { return WeightedSum(); }
    let point = evaluate_ray(cone.ray, hit.distance);
    let pixel = hit.pixel;
    var k = create_blur_kernel(cone, point, hit.distance);
    var depth_limit = min(hit.depth_limit + hit.depth_slope * 2.0 * length(k.major), cone.entry_depth);
    // Occluded taps are inpainted. Far from any unoccluded pixel the occluder itself is the better estimate, provided that
    // it is behind the entry point; and a finer mip level resolves the gaps between foreground objects.
    for (var attempt = 0; attempt < 2 && remaining_weight > 0.0; attempt++) {
        let filtered = apply_spectral_kernel(pixel, k, depth_limit);
        var weight = remaining_weight * saturate(6.0 * filtered.weight);
        color += weight * filtered.color;
        remaining_weight -= weight;
        if (remaining_weight <= 0.0) { break; }
        let inpainted = inpaint_occluded(pixel, k.level, 0.5 * (length(k.major) + length(k.minor)), depth_limit, select(1e6, 0.2 * frame.size.y, depth_limit < cone.entry_depth));
        weight = remaining_weight * inpainted.weight;
        color += weight * inpainted.color;
        remaining_weight -= weight;
        depth_limit = cone.entry_depth;
        if (k.level > 0) { k = BlurKernel(vec2(get_level_blur(k.level), 0.0), vec2(0.0, get_level_blur(k.level)), max(k.level - 3, 0), 24, 1, vec2(0.0)); }
    }
    return WeightedSum(color, hit.screen_weight - remaining_weight);
}
