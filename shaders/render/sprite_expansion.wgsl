// Writes a SpriteData for each point of the emitters that share a set of columns. A row of workgroups is an emitter.
// There are two entry points because the columns outnumber the storage bindings.
#include "frame.wgsl"
#include "procgen/interpolation_state.wgsl"
#include "sprite_data.wgsl"
#include "@builtin::systems.procgen.random"

struct SpriteEmitter {
    world: mat3x4f,
    color: vec4f,
    half_size: vec2f,
    stretch: f32,
    soft_distance: f32, // negative for half of a sprite's size
    first_point: u32,
    point_count: u32,
    first_sprite: u32,
    style: u32,
    blend: f32,
    step_seconds: f32,
    flipbook_rate: f32,
    flipbook_phase: f32, // the frame of points that have no age
    color_components: u32,
    scale_components: u32,
    columns: u32, // a bit for each that is present, at its index in scene.PointColumns
}

const HAS_IDS = 1u << 2u;
const HAS_STATES = 1u << 3u;
const HAS_VELOCITY = 1u << 4u;
const HAS_ANGLE = 1u << 5u;
const HAS_AGE = 1u << 6u;
const HAS_LIFETIME = 1u << 7u;
const HAS_FRAME = 1u << 8u;

@group(1) @binding(0) var<uniform> first_emitter: vec4u;
@group(1) @binding(1) var<storage, read> emitters: array<SpriteEmitter>;
@group(1) @binding(2) var<storage, read_write> sprites: array<SpriteData>;

@group(2) @binding(0) var<storage, read> states: array<InterpolationState>;
@group(2) @binding(1) var<storage, read> scales: array<f32>;
@group(2) @binding(2) var<storage, read> velocities: array<f32>;
@group(2) @binding(3) var<storage, read> ids: array<u32>;
@group(2) @binding(4) var<storage, read> angles: array<f32>;

@group(2) @binding(0) var<storage, read> colors: array<f32>;
@group(2) @binding(1) var<storage, read> ages: array<f32>;
@group(2) @binding(2) var<storage, read> lifetimes: array<f32>;
@group(2) @binding(3) var<storage, read> frames: array<f32>;

fn is_finite(x: vec4f) -> bool { return all((bitcast<vec4u>(x) & vec4(0x7f800000u)) != vec4(0x7f800000u)); }

// Returns the direction of a sprite's top on screen, and the length that its velocity adds.
fn orient_sprite(e: SpriteEmitter, i: u32, id: u32, center: vec3f) -> vec3f {
    if (e.stretch > 0.0 && (e.columns & HAS_VELOCITY) != 0u) {
        let velocity = vec4(velocities[i * 3u], velocities[i * 3u + 1u], velocities[i * 3u + 2u], 0.0) * e.world;
        let motion = project_offset(center, velocity) * vec2(1.0, -1.0) * compute_pixel_footprint(center);
        let direction = safe_normalize(vec3(motion, 0.0), vec3(0.0, 1.0, 0.0)).xy;
        return vec3(direction, e.stretch * max(dot(motion, direction), 0.0));
    }
    var angle = 0.0;
    if ((e.columns & HAS_ANGLE) != 0u) { angle = angles[i]; }
    if ((e.style & SPRITE_HAS_RANDOM_ANGLE) != 0u) { angle += 2.0 * PI * zero_random(id, 0u); }
    angle = (fract(angle / (2.0 * PI) + 0.5) - 0.5) * (2.0 * PI); // where sin and cos are precise
    return vec3(-sin(angle), cos(angle), 0.0);
}

@compute @workgroup_size(256)
fn write_geometry(@builtin(global_invocation_id) invocation: vec3u) {
    let e = emitters[first_emitter.x + invocation.y];
    if (invocation.x >= e.point_count) { return; }
    let i = e.first_point + invocation.x;
    let sprite = &sprites[e.first_sprite + invocation.x];
    var id = invocation.x;
    if ((e.columns & HAS_IDS) != 0u) { id = ids[i]; }

    var position = vec3(0.0);
    if ((e.columns & HAS_STATES) != 0u) {
        let state = &states[e.first_point + id];
        if (!is_finite(vec4((*state).end, 0.0)) || e.blend < (*state).birth) {
            (*sprite).axes = vec4(0.0);
            return;
        }
        position = mix((*state).start, (*state).end, e.blend);
    }
    let center = get_translation(e.world) + vec4(position, 0.0) * e.world;
    var half_size = e.half_size;
    if (e.scale_components != 0u) { half_size *= vec2(scales[i * e.scale_components], scales[i * e.scale_components + u32(e.scale_components > 1u)]); }
    let top = orient_sprite(e, i, id, center);
    let axes = vec4(vec2(top.y, -top.x) * half_size.x, top.xy * (half_size.y + 0.5 * top.z));
    (*sprite).center = center;
    (*sprite).soft_distance = select(e.soft_distance, min(abs(half_size.x), abs(half_size.y)), e.soft_distance < 0.0);
    (*sprite).axes = select(vec4(0.0), axes, is_finite(axes) && is_finite(vec4(center, 0.0)));
}

// Returns the position in the flipbook, in frames.
fn compute_frame(e: SpriteEmitter, i: u32, frame_count: f32) -> f32 {
    var position = e.flipbook_phase;
    if ((e.columns & HAS_FRAME) != 0u) {
        position = frames[i];
    } else if ((e.columns & HAS_AGE) != 0u) {
        let age = max(ages[i] - (1.0 - e.blend) * e.step_seconds, 0.0);
        position = age * e.flipbook_rate;
        if (e.flipbook_rate == 0.0 && (e.columns & HAS_LIFETIME) != 0u) { position = saturate(age / lifetimes[i]) * (frame_count - 1.0); }
    }
    position -= frame_count * floor(position / frame_count);
    return select(0.0, position, is_finite(vec4(position)) && position < frame_count);
}

@compute @workgroup_size(256)
fn write_appearance(@builtin(global_invocation_id) invocation: vec3u) {
    let e = emitters[first_emitter.x + invocation.y];
    if (invocation.x >= e.point_count) { return; }
    let i = e.first_point + invocation.x;
    let sprite = &sprites[e.first_sprite + invocation.x];
    if (all((*sprite).axes == vec4(0.0))) { return; }
    var color = e.color;
    if (e.color_components != 0u) {
        let k = i * e.color_components + min(vec3(0u, 1u, 2u), vec3(e.color_components - 1u));
        color *= vec4(colors[k.x], colors[k.y], colors[k.z], 1.0);
        if (e.color_components == 4u) { color.a *= colors[k.z + 1u]; }
    }
    if (!is_finite(color)) { (*sprite).axes = vec4(0.0); }
    color = clamp(color, vec4(0.0), vec4(vec3(MAX_RADIANCE), 1.0));
    let size = get_flipbook_size(e.style);
    (*sprite).color = vec2(pack2x16float(color.rg), pack2x16float(color.ba));
    (*sprite).frame = compute_frame(e, i, f32(size.x * size.y));
    (*sprite).style = e.style;
}
