// Writes the states from which one variant of a domain is drawn in this frame. They are already interpolated, and are drawn
// with a blend of 0, so their end is free to carry the pose. The points of other variants are not finite, and so are culled.
#include "procgen/invocation.wgsl"
#include "procgen/interpolation_state.wgsl"
#include "procgen/pose_state.wgsl"

const ALL_VARIANTS = 0xffffffffu;

struct PoseResolveJob {
    count: u32,
    variant: u32,     // or ALL_VARIANTS
    hidden_bits: u32, // a NaN, which a constant may not be
    blend: f32,
    dt: f32,
    fade_duration: f32,
}

// Clip in internal/posetable.
struct BakedClip {
    first_frame: u32,
    interval_count: u32,
    duration: f32,
}

@group(0) @binding(0) var<uniform> job: PoseResolveJob;
@group(0) @binding(1) var<storage, read> clips: array<BakedClip>; // the last is the rest pose
@group(0) @binding(2) var<storage, read> poses: array<PoseState>;
@group(0) @binding(3) var<storage, read> states: array<InterpolationState>;
@group(0) @binding(4) var<storage, read_write> resolved: array<InterpolationState>;

// Returns the index of a baked frame, plus the fraction of the way to the next.
fn locate_frame(playback: Playback) -> f32 {
    let clip = clips[min(playback.clip, arrayLength(&clips) - 1u)];
    let duration = max(clip.duration, 1e-6);
    var cycles = playback.time_step / duration;
    // A shader that wraps the time itself jumps by a whole cycle, which must not be played.
    if (cycles < 0.0 || playback.time_step > 2.0 * job.dt) { cycles -= round(cycles); }
    let phase = fract(playback.time / duration - (1.0 - job.blend) * cycles);
    let interval_count = f32(clip.interval_count);
    return f32(clip.first_frame) + clamp(phase * interval_count, 0.0, interval_count - 1.0 / 256.0);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    let id = get_global_index(invocation);
    if (id >= job.count) { return; }
    let pose = poses[id];
    let state = states[id];
    let is_drawn = (job.variant == ALL_VARIANTS || job.variant == pose.variant) && is_finite_vector(state.end) && state.birth <= job.blend;
    let position = select(vec3(bitcast<f32>(job.hidden_bits)), mix(state.start, state.end, job.blend), is_drawn);
    let rotation = normalize(mix(unpack_quaternion(state.rotations.xy), unpack_quaternion(state.rotations.zw), job.blend));
    let fade_time = pose.fade_time - (1.0 - job.blend) * job.dt;
    let outgoing_weight = select(0.0, saturate(1.0 - fade_time / job.fade_duration), job.fade_duration > 0.0 && fade_time < job.fade_duration);
    let frames = vec3(locate_frame(pose.current), locate_frame(pose.outgoing), outgoing_weight);
    resolved[id] = InterpolationState(position, 0.0, frames, 0.0, pack_quaternion(rotation).xyxy);
}
