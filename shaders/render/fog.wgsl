// Exponential height fog. Each surface applies it as it is shaded, since a pass over the depth buffer would know neither
// the depth of a blended surface nor what glass refracts.
#include "frame.wgsl"

fn has_fog() -> bool { return prevent_folding(frame.fog.is_enabled) != 0u; }

// Returns the fraction of light that reaches the camera along ray, whose direction has unit length, from distance.
fn integrate_fog(ray: Ray, distance: f32) -> f32 {
    let path_length = max(min(distance, frame.fog.end) - frame.fog.start, 0.0);
    let start_height = ray.origin.y + ray.direction.y * frame.fog.start - frame.fog.height;
    let rise = ray.direction.y * path_length;
    // Integrating from the lower end, where the density is highest, keeps each factor finite.
    let max_density = frame.fog.density * exp(min(-frame.fog.height_falloff * (start_height + min(rise, 0.0)), 40.0));
    let decay = frame.fog.height_falloff * abs(rise);
    let mean_fraction = select((1.0 - exp(-decay)) / max(decay, 0.01), 1.0 - 0.5 * decay, decay < 0.01);
    return exp(-max_density * mean_fraction * path_length);
}

fn compute_fog_transmittance(position: vec3f) -> f32 {
    let origin = select(vec3(0.0), position - frame.forward * dot(position, frame.forward), frame.orthographic != 0u);
    let distance = max(distance(position, origin), 1e-6);
    return integrate_fog(Ray(origin, (position - origin) / distance), distance);
}

// Returns the radiance that reaches the camera from a surface at position.
fn apply_fog(radiance: vec3f, position: vec3f) -> vec3f {
    if (!has_fog()) { return radiance; }
    return mix(frame.fog.color, radiance, compute_fog_transmittance(position));
}

// The inverse of apply_fog, for a radiance that is multiplied by weight.
fn remove_fog(radiance: vec3f, weight: f32, position: vec3f) -> vec3f {
    if (!has_fog()) { return radiance; }
    let fog = frame.fog.color * weight;
    return fog + (radiance - fog) / max(compute_fog_transmittance(position), 1e-4);
}

// Blends the fog over the background at pixel. Both have premultiplied alpha.
fn apply_background_fog(background: vec4f, pixel: vec2f) -> vec4f {
    if (!has_fog()) { return background; }
    let ray = compute_camera_ray(pixel);
    return mix(vec4(frame.fog.color, 1.0), background, integrate_fog(Ray(ray.origin, normalize(ray.direction)), frame.fog.end));
}
