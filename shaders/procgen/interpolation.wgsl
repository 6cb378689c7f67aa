// Updates each point's InterpolationState after a step or an edit.
#include "procgen/invocation.wgsl"
#include "procgen/interpolation_state.wgsl"

// Values of orient_mode: the meaning of orientations.
const VELOCITY = 1u;
const QUATERNION = 2u;
const UP = 3u;
const VERTEX_NORMAL = 4u;

// Values of mode.
const STEP = 0u;
const RESET = 1u; // there is no previous state
const EDIT = 2u; // an edit has changed the last step's result

// A point has teleported if it moves this many times further than both its last step and its velocity predict.
const TELEPORT_FACTOR = 4.0;

struct InterpolationJob {
    count: u32,
    orient_mode: u32,
    has_id: u32,
    has_velocity: u32,
    dt: f32,
    live_count: u32,
    has_age: u32, // nonzero if the points include particles
    mode: u32,
}

@group(0) @binding(0) var<uniform> job: InterpolationJob;
@group(0) @binding(1) var<storage, read> P: array<f32>;
@group(0) @binding(2) var<storage, read> v: array<f32>;
@group(0) @binding(3) var<storage, read> orientations: array<f32>;
@group(0) @binding(4) var<storage, read> ids: array<u32>;
@group(0) @binding(5) var<storage, read_write> states: array<InterpolationState>;
@group(0) @binding(6) var<storage, read> ages: array<f32>;

// Returns the rotation that maps +Z to the unit vector d and keeps +X horizontal. A vertical d keeps the previous yaw.
fn compute_heading(d: vec3<f32>, previous: vec4<f32>) -> vec4<f32> {
    let horizontal_length = length(d.xz);
    var yaw = normalize(previous.yw);
    if (horizontal_length > 1e-4) {
        yaw = normalize(select(vec2(horizontal_length - d.z, d.x), vec2(d.x, horizontal_length + d.z), d.z >= 0.0));
    }
    let pitch = normalize(vec2(-d.y, 1.0 + horizontal_length));
    return vec4(yaw.y * pitch.x, yaw.x * pitch.y, -yaw.x * pitch.x, yaw.y * pitch.y);
}

fn compute_rotation(i: u32, previous: vec4<f32>) -> vec4<f32> {
    var d = vec4(0.0);
    if (job.orient_mode == QUATERNION) {
        d = vec4(orientations[i * 4u], orientations[i * 4u + 1u], orientations[i * 4u + 2u], orientations[i * 4u + 3u]);
    } else if (job.orient_mode != 0u) {
        d = vec4(orientations[i * 3u], orientations[i * 3u + 1u], orientations[i * 3u + 2u], 0.0);
    }
    let length_squared = dot(d, d);
    if (!(length_squared > 1e-12 && length_squared < 1e38)) { return previous; }
    d = normalize(d);
    switch (job.orient_mode) {
        case VELOCITY: { return compute_heading(d.xyz, previous); }
        case UP: { return normalize(select(vec4(1.0, 0.0, 0.0, 0.0), vec4(d.z, 0.0, -d.x, 1.0 + d.y), d.y > -0.99999)); }
        default: { return d; }
    }
}

fn load_velocity(i: u32) -> vec3<f32> {
    if (job.has_velocity == 0u) { return vec3(0.0); }
    return vec3(v[i * 3u], v[i * 3u + 1u], v[i * 3u + 2u]);
}

fn clear_state(id: u32) {
    var nan_bits = 0x7fc00000u; // A constant expression cannot be NaN.
    states[id].start = vec3(bitcast<f32>(nan_bits));
    states[id].end = vec3(bitcast<f32>(nan_bits));
}

// Updates states[id] from the point in row i of the columns.
fn update_state(i: u32, id: u32, dt: f32, mode: u32) {
    let p = vec3(P[i * 3u], P[i * 3u + 1u], P[i * 3u + 2u]);
    var previous = states[id];
    var age = 0.0;
    if (job.has_age != 0u) { age = ages[i]; }
    // A particle may take the state of one that has died in the same step.
    let is_newborn = mode == STEP && age > 0.0 && age <= dt;
    let is_new = mode == RESET || is_newborn || !is_finite_vector(previous.end);
    if (is_new) {
        let identity = select(vec4(0.0, 0.0, 0.0, 1.0), vec4(0.0, 1.0, 0.0, 0.0), job.orient_mode == VERTEX_NORMAL);
        previous = InterpolationState(p, select(ANY_DISTANCE, 0.0, mode == RESET), p, 0.0, pack_quaternion(identity).xyxy);
    }

    let before = unpack_quaternion(select(previous.rotations.zw, previous.rotations.xy, mode == EDIT));
    var after = compute_rotation(i, unpack_quaternion(previous.rotations.zw));
    if (job.orient_mode != VERTEX_NORMAL && dot(before, after) < 0.0) { after = -after; }

    let velocity = load_velocity(i);
    let step_distance = distance(p, previous.end);
    var state = InterpolationState(p, step_distance, p, 0.0, pack_quaternion(after).xyxy);
    if (mode == EDIT || is_new) {
        state.step_distance = previous.step_distance;
        state.birth = previous.birth;
    }
    if (is_newborn) { state.birth = 1.0 - age / dt; }
    if (is_new) {
        if (mode == STEP && is_finite_vector(velocity)) { state.start -= dt * velocity; }
    } else if (step_distance <= TELEPORT_FACTOR * max(previous.step_distance, dt * length(velocity))) {
        state.start = select(previous.end, previous.start, mode == EDIT);
        state.rotations = vec4(pack_quaternion(before), pack_quaternion(after));
    }
    states[id] = state;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i >= job.count) { return; }
    var id = i;
    if (job.has_id != 0u) { id = ids[i]; }
    if (i < job.live_count) { update_state(i, id, job.dt, job.mode); } else { clear_state(id); }
}
