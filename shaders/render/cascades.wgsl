// The cascaded shadow map: one cascade per quadrant of an atlas. Depth is reversed-Z: larger is nearer the light.
#include "frame.wgsl"

// A cascade's depth range toward the light, in radii. Floating-point precision is highest at the receivers.
const CASCADE_DEPTH = 4096.0;

// A shadow caster's instance index occupies this many low bits, and its cascade the bits above them.
const CASTER_INDEX_BITS = 30u;

fn get_caster_index(caster: u32) -> u32 { return caster & ((1u << CASTER_INDEX_BITS) - 1u); }

// Returns the position of point in a cascade, in [-1, 1], and its depth.
fn world_to_cascade(point: vec3f, cascade: u32) -> vec3f {
    let c = frame.cascades[cascade];
    let position = (point * frame.light_axes + c.xyz) * c.w;
    return vec3(position.xy, (position.z + 1.0) / CASCADE_DEPTH);
}

// Converts a result of world_to_cascade to the atlas's clip space.
fn cascade_to_atlas(position: vec3f, cascade: u32) -> vec4f {
    return vec4(0.5 * position.xy + vec2(f32(cascade & 1u) - 0.5, 0.5 - f32(cascade >> 1u)), position.z, 1.0);
}
