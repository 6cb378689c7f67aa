// Transmission: refraction at entry and exit, total internal reflection, Beer-Lambert absorption and Fresnel reflection.
// The including file defines find_exit, find_unrefracted_exit and can_find_all_exits.
#include "fog.wgsl"
#include "lighting.wgsl"
#include "transmission_sampling.wgsl"

struct VolumeExit {
    distance: f32,
    normal: vec3f,  // outward
    curvature: f32, // radians per pixel
}

const MAX_BOUNCES = 4;

// Returns the angle, in radians, by which the normal changes across a pixel, summed over x and y.
fn compute_normal_angle_per_pixel(s: Surface) -> f32 { return length(s.curvature[0]) + length(s.curvature[1]); }

fn is_flat(s: Surface) -> bool { return compute_normal_angle_per_pixel(s) < 0.002; }

// Returns the distance along ray to a plane, or 1e20 unless the ray exits through it.
fn intersect_plane(ray: Ray, point: vec3f, normal: vec3f) -> f32 {
    let cosine = dot(ray.direction, normal);
    return select(1e20, dot(point - ray.origin, normal) / cosine, cosine > 1e-3);
}

// Adjusts normal so that its dot product with direction is positive. Interpolated and perturbed normals may violate that.
fn face_forward(normal: vec3f, direction: vec3f) -> vec3f {
    return safe_normalize(normal + direction * max(0.01 - dot(normal, direction), 0.0), direction);
}

// Returns the exact Fresnel reflectance for unpolarized light. eta is the incident IOR over the transmitted IOR.
fn compute_fresnel(cos_in: f32, eta: f32) -> f32 {
    let cos_out_squared = 1.0 - eta * eta * (1.0 - cos_in * cos_in);
    if (cos_out_squared <= 0.0) { return 1.0; }
    let cos_out = sqrt(cos_out_squared);
    let s = (eta * cos_in - cos_out) / (eta * cos_in + cos_out);
    let p = (cos_in - eta * cos_out) / (cos_in + eta * cos_out);
    return 0.5 * (s * s + p * p);
}

// Returns the GGX specular reflection of one light.
fn evaluate_transmissive_highlight(light: LightSample, normal: vec3f, view: vec3f, ior: f32, alpha_squared: f32) -> vec3f {
    let sum = light.direction + view;
    let half_vector = sum * inverseSqrt(dot(sum, sum) + 1e-20);
    let cos_half = max(dot(view, half_vector), 0.05);
    let strength = evaluate_ggx_distribution(saturate(dot(normal, half_vector)), alpha_squared) * compute_fresnel(cos_half, 1.0 / ior) / (4.0 * cos_half * cos_half);
    // MSAA resolves before clipping to white, so the highlight is compressed to keep its edge from aliasing.
    return light.color * (light.scale * strength / (1.0 + strength / 4.0));
}

// Returns the specular reflection of the punctual lights.
fn compute_transmissive_specular(s: Surface, normal: vec3f, ior: f32, alpha_squared: f32, gain: f32) -> vec3f {
    // Most of the surface reflects less than this, and skips the shadow map lookup.
    const MIN_SHADOWED_RADIANCE = 5e-4;
    var unshadowed = vec3(0.0);
    var shadowed = vec3(0.0);
    for (var i = 0u; i < prevent_folding(frame.directional_light_count); i++) {
        let highlight = gain * evaluate_transmissive_highlight(sample_directional_light(i, normal, 1.0), normal, s.view, ior, alpha_squared);
        unshadowed += highlight * (1.0 - directional_lights[i].casts_shadow);
        shadowed += max(highlight - MIN_SHADOWED_RADIANCE, vec3(0.0)) * directional_lights[i].casts_shadow;
    }
    for (var cursor = find_local_lights(s); has_local_light(&cursor);) {
        var light: LightSample;
        if (sample_local_light(&cursor, s.position, normal, &light)) { unshadowed += gain * evaluate_transmissive_highlight(light, normal, s.view, ior, alpha_squared); }
    }
    if (any(shadowed > vec3(0.0))) { shadowed *= sample_shadow_visibility(s); }
    return unshadowed + shadowed;
}

// The radiance that leaves a pixel. background_weight is the per-channel transmittance of a transparent background.
struct OutgoingRadiance {
    color: vec3f,
    background_weight: vec3f,
}

// The scene color includes the fog in front of position, which is applied again to the sum.
fn add_transmitted(outgoing: ptr<function, OutgoingRadiance>, position: vec3f, scene_color: WeightedSum, throughput: vec3f) {
    (*outgoing).color += throughput * remove_fog(scene_color.color.rgb, scene_color.weight, position);
    (*outgoing).background_weight += throughput * saturate(scene_color.weight - scene_color.color.a) * f32(frame.transparent);
}

// The Beer-Lambert law.
fn compute_transmittance(m: MaterialData, distance: f32) -> vec3f { return exp2(m.attenuation.rgb * (distance / m.attenuation.w)); }

// Returns a pixel's ray cone after entry. Its ray differentials are estimated from the entry curvature alone, as for a
// sphere: derivatives of the actual path are discontinuous at every crease, and would draw a seam there.
fn create_entry_cone(s: Surface, m: MaterialData, normal: vec3f, is_volume: bool, anisotropy: vec3f) -> RayCone {
    var cone: RayCone;
    cone.ray = Ray(s.position, -s.view);
    cone.pixel = s.pixel;
    cone.entry_depth = project_to_screen(s.position).z;
    cone.blur_angle = m.blur_angle;
    cone.anisotropy = safe_normalize(anisotropy, vec3(0.0)) * m.anisotropy.w;
    cone.spread = (m.ior - 1.0) * compute_noise_spread(s.bind_pose, m.normal_noise);
    // An angle per pixel that no rounded surface reaches indicates a crease between two flat faces.
    let curvature = s.curvature * f32(compute_normal_angle_per_pixel(s) < 4.0);
    cone.curvature = max(length(curvature[0]), length(curvature[1]));
    cone.red_ray = cone.ray;
    if (is_volume) {
        cone.ray.direction = refract(-s.view, normal, 1.0 / m.ior);
        cone.red_ray.direction = refract(-s.view, normal, 1.0 / (m.ior - m.dispersion));
        cone.differentials = curvature * (2.0 * dot(normal, s.view) / (m.ior * max(-dot(normal, cone.ray.direction), 0.01)) - 2.0);
    } else {
        // A thin wall refracts only where its normal is perturbed, like a prism.
        let outward = face_forward(s.normal * select(-1.0, 1.0, s.front), s.view);
        cone.ray.direction = normalize((outward - normal) * (m.ior - 1.0) * 0.5 - s.view);
        cone.red_ray.direction = normalize((outward - normal) * (m.ior - m.dispersion - 1.0) * 0.5 - s.view);
    }
    return cone;
}

// The path through the volume with the highest throughput. It is the only one that is traced in screen space.
struct TransmissionPath {
    cone: RayCone,
    hit: ScreenSpaceHit,         // set if it hits opaque geometry inside the volume
    throughput: vec3f,           // per channel
    environment_radiance: vec3f, // the radiance of all other paths, which sample the environment map
    internally_reflected: bool,  // by total internal reflection
}

// Traces a ray cone through the volume to the first exit that transmits it. Near the critical angle both the refracted and
// the reflected path fade to the environment map over a few pixels, which hides the seam between them. Energy is conserved.
fn trace_volume(entry_cone: RayCone, m: MaterialData) -> TransmissionPath {
    var path = TransmissionPath(entry_cone, ScreenSpaceHit(), vec3(0.0), vec3(0.0), false);
    let cone = &path.cone;
    let cos_critical = sqrt(1.0 - 1.0 / (m.ior * m.ior));
    var remaining_weight = 1.0;
    for (var bounce = 1; remaining_weight > 0.0; bounce++) {
        let ray = (*cone).ray;
        let exit = find_exit(ray);
        if (bounce == 1) { path.hit = intersect_inside_volume(entry_cone, exit.distance); }
        if (path.hit.is_inside) {
            path.throughput = compute_transmittance(m, path.hit.distance);
            break;
        }
        (*cone).path_length += exit.distance;
        let normal = face_forward(exit.normal, ray.direction);
        let cosine = dot(normal, ray.direction);
        let is_transmitted = cosine > cos_critical;
        let fade_width = min(exit.curvature + entry_cone.curvature + (*cone).spread + 0.005, 0.07) * saturate(4.0 * cos_critical) + 1e-6;
        var path_weight = smoothstep(0.0, fade_width, abs(cosine - cos_critical));
        var reflected_cone = *cone;
        reflected_cone.ray = Ray(evaluate_ray(ray, exit.distance), reflect(ray.direction, normal));
        reflected_cone.spread += 2.0 * m.ior * exit.curvature;
        let red_ray = (*cone).red_ray;
        let red_point = evaluate_ray(red_ray, min(intersect_plane(red_ray, reflected_cone.ray.origin, normal), 2.0 * exit.distance));
        if (is_transmitted) {
            var reflected = compute_fresnel(cosine, m.ior);
            // A reduced reflection strength must not affect total internal reflection.
            reflected *= mix(m.reflection.x, 1.0, reflected * reflected);
            path_weight *= 1.0 - reflected;
            path.throughput = remaining_weight * path_weight * compute_transmittance(m, (*cone).path_length);
            (*cone).ray = Ray(reflected_cone.ray.origin, refract(ray.direction, -normal, m.ior));
            (*cone).red_ray = Ray(red_point, refract(red_ray.direction, -normal, m.ior - m.dispersion));
            // The differentials assume no reflection, and an exit with the curvature of the entry.
            (*cone).spread += max(exit.curvature - entry_cone.curvature, 0.0) * (m.ior - 1.0) / max(1.0 - reflected, 0.3);
        } else {
            // A wide cone would only alias.
            path_weight *= (1.0 - smoothstep(0.1, 0.25, get_cone_angle(reflected_cone))) * f32(bounce < MAX_BOUNCES);
            if (!can_find_all_exits()) { path_weight *= smoothstep(-0.1, 0.2, dot(reflected_cone.ray.direction, entry_cone.ray.direction)); }
            *cone = reflected_cone;
            (*cone).red_ray = Ray(red_point, reflect(red_ray.direction, normal));
            path.internally_reflected = true;
        }
        path.environment_radiance += remaining_weight * (1.0 - path_weight) * compute_transmittance(m, reflected_cone.path_length + exit.distance)
            * sample_cone_environment(reflected_cone);
        remaining_weight *= select(path_weight, 0.0, is_transmitted);
    }
    return path;
}

// Samples the scene color behind the surface without refraction. The result has the given weight unless it is occluded.
fn sample_unrefracted(entry_cone: RayCone, weight: f32) -> WeightedSum {
    // The floor under an edge has the same depth as the transmissive surface.
    let entry_depth = project_to_screen(entry_cone.ray.origin - frame.forward * 4.0 * compute_pixel_footprint(entry_cone.ray.origin)).z;
    let radius = (entry_cone.blur_angle + 0.5 * length(entry_cone.anisotropy)) / frame.pixel_size * saturate(1.0 - load_depth(entry_cone.pixel) / entry_depth);
    var sum: WeightedSum;
    for (var level = select_mip_level(radius); level >= 0 && sum.weight < 0.25; level--) { sum = add_sums(sum, sample_tap(entry_cone.pixel, level, entry_depth)); }
    let visible_weight = weight * saturate(4.0 * sum.weight);
    return WeightedSum(sum.color * (visible_weight / max(sum.weight, 1e-6)), visible_weight);
}

// A sliver one or two pixels wide aliases into crawling dashes. The next two functions return the weight by which one is
// faded out. This one handles a face viewed edge-on, such as the side of a pane.
fn compute_grazing_sliver_fade(s: Surface, curvature: f32) -> f32 {
    let cosine = dot(s.normal, s.view);
    if (cosine > 0.6 || curvature > 0.002) { return 0.0; }
    let back = find_unrefracted_exit(s);
    // Adding the distance to its near edge makes the whole face fade uniformly, wherever the pixel lies on it.
    var depth = back.distance;
    if (can_find_all_exits()) {
        depth = 0.5 * depth + find_exit(Ray(s.position - 0.5 * depth * s.view, normalize(s.view - cosine * s.normal))).distance;
    }
    let width = depth * cosine / compute_pixel_footprint(s.position);
    // The large face of a thin pane is equally close to its back face, but parallel to it.
    let side = smoothstep(-0.7, -0.4, dot(back.normal, s.normal));
    return side * (1.0 - smoothstep(0.4, 0.6, cosine)) * (1.0 - smoothstep(0.001, 0.002, curvature)) * (1.0 - smoothstep(0.5, 2.0, width));
}

// Handles rays that are internally reflected by that side face. The sliver's width is their screen-space displacement.
fn compute_reflected_sliver_fade(entry_cone: RayCone, path_length: f32) -> f32 {
    let width = length(project_offset(entry_cone.ray.origin, entry_cone.ray.direction * path_length));
    return (1.0 - smoothstep(2.0, 4.0, width)) * (1.0 - smoothstep(0.01, 0.05, entry_cone.curvature));
}

// is_volume is true if there is a volume behind the surface. anisotropy is the blur direction in world space.
fn shade_transmission(s: Surface, is_volume: bool, anisotropy: vec3f) -> vec4f {
    let m = materials[s.material];
    let normal = face_forward(perturb_normal(s.normal, s.bind_pose, m.normal_noise) * select(-1.0, 1.0, s.front), s.view);
    var reflected = compute_fresnel(dot(normal, s.view), 1.0 / m.ior);
    if (!is_volume) { reflected = 2.0 * reflected / (1.0 + reflected); } // both interfaces of the wall, with interreflection
    reflected *= m.reflection.x;

    // Surface lighting comes first, which lowers register pressure while the cone is traced.
    let transmitted = s.color.rgb * (1.0 - reflected);
    let alpha = m.reflection.y * m.reflection.y;
    let variance = compute_normal_variance(s, m.normal_noise);
    var color = reflected * sample_environment(reflect(-s.view, normal), 1.4 * alpha, 4.0 * sqrt(variance));
    color += compute_transmissive_specular(s, normal, m.ior, min(alpha * alpha + 2.0 * variance + 6e-4, 1.0), m.highlight);
    if (m.transmission < 1.0) { color += transmitted * (1.0 - m.transmission) * compute_diffuse_lighting(s, normal, sample_shadow_visibility(s)); }
    return add_refraction(s, m, create_entry_cone(s, m, normal, is_volume, anisotropy), is_volume, color, transmitted * m.transmission);
}

// Returns the pixel of a surface that reflects color, and passes surface_throughput of the light that arrives behind it.
// entry_cone is traced through the volume if is_volume is true, and otherwise has already left it.
fn add_refraction(s: Surface, m: MaterialData, entry_cone: RayCone, is_volume: bool, color: vec3f, surface_throughput: vec3f) -> vec4f {
    var throughput = surface_throughput;
    var path = TransmissionPath(entry_cone, ScreenSpaceHit(), exp2(m.attenuation.rgb), vec3(0.0), false);
    var grazing_fade = 0.0;
    if (is_volume) {
        grazing_fade = compute_grazing_sliver_fade(s, entry_cone.curvature) * m.transmission;
        path = trace_volume(entry_cone, m);
    } else if (!s.front && m.is_volume != 0.0) {
        // At the silhouette an edge-on back face may z-fight with the front face for a sample.
        grazing_fade = (1.0 - smoothstep(0.1, 0.25, -dot(s.normal, s.view))) * m.transmission;
    }
    var outgoing = OutgoingRadiance(color, vec3(0.0));
    var sliver_fade = grazing_fade;
    if (path.internally_reflected) { sliver_fade = max(sliver_fade, compute_reflected_sliver_fade(entry_cone, path.cone.path_length)); }
    if (sliver_fade > 0.0) {
        let unrefracted = sample_unrefracted(entry_cone, sliver_fade);
        outgoing.color *= 1.0 - unrefracted.weight * grazing_fade / sliver_fade;
        add_transmitted(&outgoing, s.position, unrefracted, mix(throughput * compute_transmittance(m, path.cone.path_length), vec3(1.0), grazing_fade / sliver_fade));
        throughput *= 1.0 - unrefracted.weight;
    }
    outgoing.color += throughput * path.environment_radiance;
    throughput *= path.throughput;

    if (!is_volume && m.blur_angle + m.anisotropy.w + m.normal_noise.x + entry_cone.path_length == 0.0) {
        // A smooth thin wall transmits its own pixel, unless nearer geometry contributes to that pixel.
        let scene_color = sample_sharp_tap(s.pixel, entry_cone.entry_depth);
        add_transmitted(&outgoing, s.position, scene_color, throughput);
        throughput *= 1.0 - scene_color.weight;
    }

    // Refraction creates edges that the scene color lacks, so such pixels are flagged for antialiasing.
    var is_refracted = path.internally_reflected || distance(project_to_screen(path.cone.ray.origin).xy, s.pixel) > 1.0;
    if (any(throughput > vec3(0.0))) {
        if (!path.hit.is_inside) { path.hit = intersect_scene(path.cone); }
        is_refracted |= distance(path.hit.pixel, s.pixel) > 1.5;
        let scene_color = sample_scene_color(path.cone, path.hit);
        add_transmitted(&outgoing, s.position, scene_color, throughput);
        if (scene_color.weight < 1.0) { outgoing.color += throughput * (1.0 - scene_color.weight) * sample_cone_environment(path.cone); }
    }

    // A single alpha cannot tint what the image is later composited over. The excess transmittance of the other channels
    // is added as if that backdrop were white.
    let background_weight = saturate(outgoing.background_weight);
    let min_weight = min(min(background_weight.r, background_weight.g), background_weight.b);
    let alpha_out = select(1.0 - min_weight, 1.0 + REFRACTED_FLAG, is_refracted && min_weight < 1e-3);
    return vec4(clamp(apply_fog(outgoing.color, s.position) + background_weight - min_weight, vec3(0.0), vec3(MAX_RADIANCE)), alpha_out);
}
