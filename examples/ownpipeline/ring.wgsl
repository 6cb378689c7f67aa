struct Ring {
    world_to_clip: mat4x4f,
    time: f32,
}

@group(0) @binding(0) var<uniform> ring: Ring;

override segments: f32;

// A triangle strip: a band that ripples as it circles the origin.
@vertex
fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let angle = radians(360.0) * f32(index / 2u) / segments;
    let height = 0.9 + 0.08 * f32(index % 2u) + 0.03 * sin(5.0 * angle + 3.0 * ring.time);
    return ring.world_to_clip * vec4(0.7 * sin(angle), height, 0.7 * cos(angle), 1.0);
}

// The colour is linear light, which Sinew tone-maps with the rest of the scene.
@fragment
fn fs() -> @location(0) vec4f { return vec4(0.8, 0.0, 0.8, 1.0); }
