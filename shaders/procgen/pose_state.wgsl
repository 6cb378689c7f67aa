// A point's clips after the last step, which pose_step.wgsl writes and pose_resolve.wgsl reads.

struct Playback {
    clip: u32,
    time: f32,
    time_step: f32, // by how much the last step advanced time
}

struct PoseState {
    current: Playback,
    outgoing: Playback, // the clip that current fades in from
    fade_time: f32,     // since the start of that cross-fade
    variant: u32,
}
