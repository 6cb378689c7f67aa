// One quad in camera-relative space, as sprite_expansion.wgsl writes it and sprite.wgsl draws it.

struct SpriteData {
    center: vec3f,
    soft_distance: f32,
    // Half of its width and half of its height, along the camera's right and up. They are 0 if it is not drawn.
    axes: vec4f,
    color: vec2u, // four half floats
    frame: f32,
    style: u32,
}

// The flags in a style, above 10 bits of columns, 10 of rows and 2 of the blend equation, and below 3 of the texture. They must match sprite_list.go.
const SPRITE_IS_LIT = 1u << 22u;
const SPRITE_IS_DISC = 1u << 23u;
const SPRITE_IS_MASKED = 1u << 24u;
const SPRITE_HAS_RANDOM_ANGLE = 1u << 25u;

fn get_flipbook_size(style: u32) -> vec2u { return vec2(style & 1023u, (style >> 10u) & 1023u); }
fn get_sprite_texture_index(style: u32) -> u32 { return (style >> 26u) & 7u; }
fn get_sprite_equation(style: u32) -> u32 { return (style >> 20u) & 3u; }
