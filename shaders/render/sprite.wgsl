// Draws sprites, six vertices each.
#include "blend.wgsl"
#include "no_layers.wgsl"
#include "no_material_shader.wgsl"
#include "sprite_data.wgsl"
#include "view_depth.wgsl"

// If false, no sprite of the draw is lit.
override HAS_LIT_SPRITES = false;
// If false, no sprite of the draw has a texture.
override HAS_SPRITE_TEXTURE = false;
// If false, the sprites that have a texture all have the first.
override SELECTS_SPRITE_TEXTURE = false;

@group(1) @binding(1) var<storage, read> sprites: array<SpriteData>;
@group(1) @binding(2) var scene_depth: texture_depth_multisampled_2d;
@group(2) @binding(0) var sprite_sampler: sampler;
@group(2) @binding(1) var sprite_texture_0: texture_2d<f32>;
@group(2) @binding(2) var sprite_texture_1: texture_2d<f32>;
@group(2) @binding(3) var sprite_texture_2: texture_2d<f32>;
@group(2) @binding(4) var sprite_texture_3: texture_2d<f32>;
@group(2) @binding(5) var sprite_texture_4: texture_2d<f32>;
@group(2) @binding(6) var sprite_texture_5: texture_2d<f32>;
@group(2) @binding(7) var sprite_texture_6: texture_2d<f32>;
@group(2) @binding(8) var sprite_texture_7: texture_2d<f32>;

struct SpriteVaryings {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec3f, // in [-1, 1] with y down; z is the fog's transmittance
    @location(1) @interpolate(flat) color_and_style: vec3u,
    @location(2) @interpolate(flat) values: vec3f, // the view depth, the reciprocal of the soft distance, and the frame
}

@vertex
fn vs_sprite(@builtin(vertex_index) index: u32) -> SpriteVaryings {
    let sprite = &sprites[index / 6u];
    let axes = (*sprite).axes;
    if (all(axes == vec4(0.0))) { return SpriteVaryings(); }
    let corner = vec2f((vec2(0x32u, 0x2cu) >> vec2(index % 6u)) & vec2(1u)) * 2.0 - 1.0;
    let offset = axes.xy * corner.x - axes.zw * corner.y;
    let position = (*sprite).center + frame.right * offset.x + frame.up * offset.y;
    var transmittance = 1.0;
    if (has_fog()) { transmittance = compute_fog_transmittance(position); }
    return SpriteVaryings(
        frame.view_projection * vec4(position, 1.0), vec3(corner, transmittance), vec3((*sprite).color, (*sprite).style),
        vec3(dot((*sprite).center, frame.forward), 1.0 / max((*sprite).soft_distance, 1e-12), (*sprite).frame),
    );
}

fn sample_frame(sheet: texture_2d<f32>, uv: vec2f, index: u32, size: vec2u, gradients: mat2x2f) -> vec4f {
    let cell = vec2f(vec2(index % size.x, index / size.x % size.y));
    return textureSampleGrad(sheet, sprite_sampler, (cell + uv) / vec2f(size), gradients[0], gradients[1]);
}

// Blends the two frames around position.
fn sample_flipbook(sheet: texture_2d<f32>, corner: vec2f, position: f32, size: vec2u, gradients: mat2x2f) -> vec4f {
    // Filtering must not reach the adjacent frames.
    let half_texel = min(0.5 * vec2f(size) / vec2f(textureDimensions(sheet)), vec2(0.5));
    let uv = clamp(0.5 * corner + 0.5, half_texel, 1.0 - half_texel);
    var texel = sample_frame(sheet, uv, u32(position), size, gradients);
    if (fract(position) > 0.0) { texel = mix(texel, sample_frame(sheet, uv, u32(position) + 1u, size, gradients), fract(position)); }
    return texel;
}

fn sample_selected_texture(index: u32, corner: vec2f, position: f32, size: vec2u, gradients: mat2x2f) -> vec4f {
    if (SELECTS_SPRITE_TEXTURE) {
        switch (index) {
            case 1u: { return sample_flipbook(sprite_texture_1, corner, position, size, gradients); }
            case 2u: { return sample_flipbook(sprite_texture_2, corner, position, size, gradients); }
            case 3u: { return sample_flipbook(sprite_texture_3, corner, position, size, gradients); }
            case 4u: { return sample_flipbook(sprite_texture_4, corner, position, size, gradients); }
            case 5u: { return sample_flipbook(sprite_texture_5, corner, position, size, gradients); }
            case 6u: { return sample_flipbook(sprite_texture_6, corner, position, size, gradients); }
            case 7u: { return sample_flipbook(sprite_texture_7, corner, position, size, gradients); }
            default: {}
        }
    }
    return sample_flipbook(sprite_texture_0, corner, position, size, gradients);
}

// Returns the texture's straight color.
fn sample_sprite(in: SpriteVaryings, is_premultiplied: bool) -> vec4f {
    let style = in.color_and_style.z;
    let falloff = saturate(1.0 - dot(in.corner.xy, in.corner.xy));
    let disc = vec4(vec3(select(1.0, falloff * falloff, get_sprite_equation(style) == PREMULTIPLIED)), falloff * falloff);
    if (!HAS_SPRITE_TEXTURE) { return disc; }
    let size = get_flipbook_size(style);
    let gradients = mat2x2f(dpdx(in.corner.xy) * 0.5 / vec2f(size), dpdy(in.corner.xy) * 0.5 / vec2f(size));
    var texel = sample_selected_texture(get_sprite_texture_index(style), in.corner.xy, in.values.z, size, gradients);
    if (is_premultiplied) { texel = vec4(texel.rgb / max(texel.a, 1e-6), texel.a); }
    return select(texel, disc, (style & SPRITE_IS_DISC) != 0u);
}

// Returns the light that a white sprite scatters, which is what a matte surface that faces each light would reflect.
fn compute_scattered_light(in: SpriteVaryings) -> vec3f {
    let ray = compute_camera_ray(in.clip.xy);
    var s = create_view_independent_surface(0u, evaluate_ray(ray, in.values.x), frame.light_axes[2]);
    s.pixel = in.clip.xy;
    s.view = -normalize(ray.direction);
    var sum = frame.ambient * 0.5 * (sample_irradiance(vec3(0.0, 1.0, 0.0)) + sample_irradiance(vec3(0.0, -1.0, 0.0)));
    let shadow = sample_shadow_visibility(s);
    for (var i = 0u; i < prevent_folding(frame.directional_light_count); i++) {
        let light = sample_directional_light(i, directional_lights[i].direction, shadow);
        sum += light.color * light.scale;
    }
    for (var cursor = find_local_lights(s); has_local_light(&cursor);) {
        let offset = local_lights[get_local_light_index(&cursor)].position.xyz - s.position;
        cursor.normal = safe_normalize(offset, s.view);
        var light: LightSample;
        // A sprite stands for a volume, so a light inside it is no brighter than at a metre.
        if (sample_local_light(&cursor, s.position, cursor.normal, &light)) { sum += light.color * light.scale * min(dot(offset, offset), 1.0); }
    }
    return sum;
}

fn get_sprite_color(in: SpriteVaryings) -> vec4f { return vec4(unpack2x16float(in.color_and_style.x), unpack2x16float(in.color_and_style.y)); }

fn shade_sprite(in: SpriteVaryings, color: vec3f) -> vec3f {
    if (HAS_LIT_SPRITES && (in.color_and_style.z & SPRITE_IS_LIT) != 0u) { return min(color * compute_scattered_light(in), vec3(MAX_RADIANCE)); }
    return color;
}

@fragment
fn fs_blended_sprite(in: SpriteVaryings) -> @location(0) vec4f {
    let equation = get_sprite_equation(in.color_and_style.z);
    let texel = sample_sprite(in, equation != PREMULTIPLIED);
    let color = get_sprite_color(in);
    // The farthest sample counts, since the depth test rejects the samples of a nearer silhouette.
    let depths = load_depth_samples(scene_depth, vec2i(in.clip.xy));
    let scene_distance = compute_view_depth(min(min(depths.x, depths.y), min(depths.z, depths.w))) - in.values.x;
    let opacity = color.a * saturate(min(scene_distance, in.values.x - frame.near) * in.values.y);
    var radiance = vec3(0.0);
    if (opacity * (texel.a + f32(equation == PREMULTIPLIED)) > 0.0) { radiance = shade_sprite(in, texel.rgb * color.rgb); }
    return compute_blend_output(equation, radiance, texel.a, opacity, in.corner.z);
}

struct MaskedSprite {
    @location(0) color: vec4f,
    @builtin(sample_mask) mask: u32,
}

@fragment
fn fs_opaque_sprite(in: SpriteVaryings) -> MaskedSprite {
    let is_masked = (in.color_and_style.z & SPRITE_IS_MASKED) != 0u;
    let color = sample_sprite(in, is_masked) * get_sprite_color(in);
    let coverage = select(1.0, saturate((color.a - 0.5) / max(fwidth(color.a), 1e-5) + 0.5), is_masked);
    return MaskedSprite(vec4(mix(frame.fog.color, shade_sprite(in, color.rgb), in.corner.z), 1.0), (1u << u32(4.0 * coverage + 0.5)) - 1u);
}
