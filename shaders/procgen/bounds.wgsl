// Reduces the drawn instances of a domain to their bounding box. Maxima do not depend on the order of the invocations.
#include "procgen/invocation.wgsl"
#include "procgen/interpolation_state.wgsl"

struct BoundsJob {
    center: vec3<f32>, // of the instanced model's box
    count: u32,
    half_size: vec3<f32>,
    scale_components: u32, // 0 if there is no scale column
    has_id: u32,
    velocity_dt: f32, // nonzero if v estimates the displacement, because no step has been taken
    first_row: u32,
}

const RESULT_WORDS = 8u;

@group(0) @binding(0) var<storage, read> jobs: array<BoundsJob>; // one for each row of workgroups
@group(0) @binding(1) var<storage, read> scales: array<f32>;
@group(0) @binding(2) var<storage, read> v: array<f32>;
@group(0) @binding(3) var<storage, read> ids: array<u32>;
@group(0) @binding(4) var<storage, read> states: array<InterpolationState>;
// For each job, sort keys of -min.xyz, the largest scale, max.xyz and the largest displacement in a step. Zero means no finite point.
@group(0) @binding(5) var<storage, read_write> maxima: array<atomic<u32>>;

const LOWEST = -3.4e38;

// Returns integers that are ordered as the floats are.
fn encode_sort_keys(x: vec4<f32>) -> vec4<u32> {
    let bits = bitcast<vec4<u32>>(x);
    return select(bits | vec4(0x80000000u), ~bits, bits >= vec4(0x80000000u));
}

fn store_maxima(first: u32, values: vec4<f32>) {
    let keys = encode_sort_keys(values);
    for (var k = 0u; k < 4u; k++) {
        if (keys[k] > atomicLoad(&maxima[first + k])) { atomicMax(&maxima[first + k], keys[k]); }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation, @builtin(num_workgroups) workgroup_counts: vec3<u32>) {
    var lower = vec4(LOWEST);
    var upper = vec4(LOWEST);
    let job = jobs[invocation.workgroup_id.y];
    for (var i = job.first_row + invocation.workgroup_id.x * WORKGROUP_SIZE + invocation.local_index; i < job.first_row + job.count; i += workgroup_counts.x * WORKGROUP_SIZE) {
        var id = i;
        if (job.has_id != 0u) { id = job.first_row + ids[i]; }
        let state = states[id];
        var scale = vec3(1.0);
        if (job.scale_components != 0u) {
            let k = i * job.scale_components + min(vec3(0u, 1u, 2u), vec3(job.scale_components - 1u));
            scale = vec3(scales[k.x], scales[k.y], scales[k.z]);
        }
        let size = abs(scale) * job.half_size;
        let q = normalize(unpack_quaternion(state.rotations.zw));
        let rotation = mat3x3(rotate_vector(q, vec3(1.0, 0.0, 0.0)), rotate_vector(q, vec3(0.0, 1.0, 0.0)), rotate_vector(q, vec3(0.0, 0.0, 1.0)));
        var center = rotation * (scale * job.center);
        var extent = mat3x3(abs(rotation[0]), abs(rotation[1]), abs(rotation[2])) * size;
        if (any(state.rotations.xy != state.rotations.zw)) { // a sphere contains every interpolated rotation
            center = vec3(0.0);
            extent = vec3(length(abs(scale * job.center) + size));
        }
        let low = min(state.start, state.end) + center - extent;
        let high = max(state.start, state.end) + center + extent;
        var displacement = state.end - state.start;
        if (job.velocity_dt != 0.0) {
            displacement = job.velocity_dt * vec3(v[i * 3u], v[i * 3u + 1u], v[i * 3u + 2u]);
        }
        displacement = select(vec3(0.0), abs(displacement), is_finite_vector(displacement));
        if (is_finite_vector(state.end) && is_finite_vector(scale) && is_finite_vector(low) && is_finite_vector(high)) {
            lower = max(lower, vec4(-low, max(max(abs(scale.x), abs(scale.y)), abs(scale.z))));
            upper = max(upper, vec4(high, max(max(displacement.x, displacement.y), displacement.z)));
        }
    }
    if (lower.w >= 0.0) {
        store_maxima(invocation.workgroup_id.y * RESULT_WORDS, lower);
        store_maxima(invocation.workgroup_id.y * RESULT_WORDS + 4u, upper);
    }
}
