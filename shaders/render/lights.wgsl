// The rest of bind group 3: punctual lights and the cascaded shadow map.
#include "material.wgsl"
#include "cascades.wgsl"
#include "local_lights.wgsl"

struct DirectionalLight {
    direction: vec3f, // toward the light
    casts_shadow: f32,
    color: vec3f, // the radiance of a white Lambertian surface that faces it
}

@group(3) @binding(3) var<uniform> directional_lights: array<DirectionalLight, 64>;

// shadow is the result of sample_shadow_visibility.
fn sample_directional_light(index: u32, normal: vec3f, shadow: f32) -> LightSample {
    let light = directional_lights[index];
    let cosine = saturate(dot(normal, light.direction));
    return LightSample(light.direction, cosine, light.color, cosine * mix(1.0, shadow, light.casts_shadow));
}

// Samples a cascade with 3 x 3 PCF. The 4 taps are offset so that their bilinear comparisons form a tent filter.
fn sample_cascade_pcf(point: vec3f, bias: vec3f, cascade: u32) -> f32 {
    let texel = frame.shadow_texel;
    let cascade_position = world_to_cascade(point, cascade) + bias * (4.0 / frame.shadow_atlas_size);
    let rect = frame.caster_rects[cascade];
    if (any(abs(cascade_position.xy - rect.xy) > rect.zw)) { return 1.0; }
    let texel_position = (cascade_to_atlas(cascade_position, cascade).xy * vec2(0.5, -0.5) + 0.5) * frame.shadow_atlas_size + 0.5;
    let corner = floor(texel_position);
    let f = texel_position - corner;
    let high_weight = 0.25 + 0.5 * f;
    let low = (corner - 1.5 + (0.5 - 0.25 * f) / (1.0 - high_weight)) * texel;
    let high = (corner + 0.5 + 0.25 * f / high_weight) * texel;
    let depth = saturate(cascade_position.z);
    let top = mix(compare_shadow(low, depth), compare_shadow(vec2(high.x, low.y), depth), high_weight.x);
    return mix(top, mix(compare_shadow(vec2(low.x, high.y), depth), compare_shadow(high, depth), high_weight.x), high_weight.y);
}

fn compare_shadow(uv: vec2f, depth: f32) -> f32 { return textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, 0, depth); }

// Returns the visibility of the shadow-casting directional light at s, in [0, 1], blended between cascades.
fn sample_shadow_visibility(s: Surface) -> f32 {
    // Normal offset bias, in texels of light space: it moves the point until the filter's edge clears the surface's own plane.
    let normal = (s.normal * select(-1.0, 1.0, s.front)) * frame.light_axes;
    let offset = normal * (0.5 + 2.0 * length(normal.xy));
    let bias = vec3(offset.xy, (offset.z + 0.5) / CASCADE_DEPTH);
    let depth = dot(s.position, frame.forward);
    let count = prevent_folding(frame.cascade_count);
    var visibility = 0.0;
    var remaining_weight = 1.0;
    for (var cascade = u32(dot(step(frame.cascade_ends, vec4(depth)), step(vec4(1e-30), frame.cascade_ends))); cascade < count && remaining_weight > 0.0; cascade++) {
        var next_weight = 0.0;
        if (depth > frame.cascade_blend_starts[cascade]) { next_weight = smoothstep(frame.cascade_blend_starts[cascade], frame.cascade_ends[cascade], depth); }
        visibility += remaining_weight * (1.0 - next_weight) * sample_cascade_pcf(s.position, bias, cascade);
        remaining_weight *= next_weight;
    }
    return visibility + remaining_weight;
}
