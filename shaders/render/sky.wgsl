// The procedural sky, and the equirectangular mapping of environment maps.
#include "frame.wgsl"

fn compute_sky_color(direction: vec3f) -> vec3f {
    let height = direction.y;
    if (height >= 0.0) { return mix(frame.zenith, frame.horizon, exp(-4.0 * height)); }
    let haze = exp(3.5 * height) * (1.0 - 0.4 * smoothstep(0.0, 0.05, -height));
    return mix(frame.ground, frame.horizon, haze);
}

fn direction_to_equirect(direction: vec3f) -> vec2f {
    return vec2(atan2(direction.z, direction.x + 1e-20) / (2.0 * PI) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn equirect_to_direction(uv: vec2f) -> vec3f {
    let longitude = (uv.x - 0.5) * 2.0 * PI;
    return vec3(cos(longitude) * sin(uv.y * PI), cos(uv.y * PI), sin(longitude) * sin(uv.y * PI));
}
