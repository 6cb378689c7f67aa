// Updates each point's PoseState after a step or an edit.
#include "procgen/invocation.wgsl"
#include "procgen/interpolation_state.wgsl"
#include "procgen/pose_state.wgsl"

// Values of mode, as in interpolation.wgsl.
const STEP = 0u;
const RESET = 1u;

// The types of a column of indices. They must match point_poses.go.
const ABSENT = 0u;
const FLOAT = 1u;

const INVALID_INDEX = 0xffffffffu;
const FADE_COMPLETE = 1e30;

struct PoseStepJob {
    count: u32,
    has_id: u32,
    clip_type: u32,
    time_type: u32,
    variant_type: u32,
    mode: u32,
    dt: f32,
    fade_duration: f32,
}

@group(0) @binding(0) var<uniform> job: PoseStepJob;
@group(0) @binding(1) var<storage, read> clips: array<u32>;
@group(0) @binding(2) var<storage, read> times: array<u32>;
@group(0) @binding(3) var<storage, read> variants: array<u32>;
@group(0) @binding(4) var<storage, read> ids: array<u32>;
@group(0) @binding(5) var<storage, read> interpolation_states: array<InterpolationState>;
@group(0) @binding(6) var<storage, read_write> states: array<PoseState>;

// Floats are tested by their bits, since a compiler may assume that none is NaN.
fn is_finite(bits: u32) -> bool { return (bits & 0x7f800000u) != 0x7f800000u; }

// A Float is rounded down. A negative value is out of every range.
fn decode_index(bits: u32, column_type: u32) -> u32 {
    let value = bitcast<f32>(bits);
    let from_float = select(INVALID_INDEX, u32(clamp(value, 0.0, 1e9)), is_finite(bits) && value >= 0.0);
    return select(select(bits, from_float, column_type == FLOAT), 0u, column_type == ABSENT);
}

fn advance(playback: Playback) -> Playback { return Playback(playback.clip, playback.time + playback.time_step, playback.time_step); }

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i >= job.count) { return; }
    let id = select(i, ids[i], job.has_id != 0u);
    let clip = decode_index(clips[i], job.clip_type);
    // The limit keeps sums and differences of times finite.
    let time = clamp(bitcast<f32>(select(0u, times[i], job.time_type == FLOAT && is_finite(times[i]))), -1e30, 1e30);
    var state = states[id];
    let is_same_clip = clip == state.current.clip;
    let is_fading = state.fade_time < job.fade_duration;
    let is_new = job.mode == RESET || interpolation_states[id].step_distance == ANY_DISTANCE;
    if (is_new || (job.mode != STEP && !is_same_clip)) {
        state.current = Playback(clip, time, 0.0);
        state.fade_time = FADE_COMPLETE;
    } else if (job.mode != STEP) {
        state.current.time = time;
    } else if (is_same_clip || is_fading) {
        // Only two clips are blended, so a third waits for their fade to end, where taking the place of one would jump.
        let next = Playback(clip, time, time - state.current.time);
        state.current = advance(state.current);
        if (is_same_clip) { state.current = next; }
        state.outgoing = advance(state.outgoing);
        state.fade_time = select(FADE_COMPLETE, state.fade_time + job.dt, is_fading);
    } else {
        state.outgoing = advance(state.current);
        // Its rate is not known until the next step, so it is taken to be 1, from no earlier than the clip's start.
        state.current = Playback(clip, time, clamp(time, 0.0, job.dt));
        state.fade_time = job.dt;
    }
    state.variant = decode_index(variants[i], job.variant_type);
    states[id] = state;
}
