// Reduces a column to one value in two dispatches. The order of the sums is fixed, so the result is deterministic.
#include "procgen/invocation.wgsl"

const MIN = 1u;
const MAX = 2u;
const SUM = 3u;
const COUNT = 4u;
const ARGMIN = 5u;
const ARGMAX = 6u;

struct Job {
    count: u32,
    component_count: u32, // 0 to count every point
    scalar: u32, // f32, u32, i32
    mode: u32,   // 0 for the mean
    selected_component_count: u32, // 0 if argmin and argmax return an index
}

struct Partial {
    value: vec4<f32>,
    // For argmin and argmax, the point of each component of value. An integer has one component, and index.y is its
    // sort key, since an f32 would round it.
    index: vec4<u32>,
    point_count: f32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> column: array<u32>;
@group(0) @binding(2) var<storage, read> selected: array<u32>;
@group(0) @binding(3) var<storage, read_write> partials: array<Partial, WORKGROUP_SIZE>;
@group(0) @binding(4) var<storage, read_write> result: array<u32, 4>;

fn combine(a: Partial, b: Partial) -> Partial {
    if (b.point_count == 0.0) { return a; }
    if (a.point_count == 0.0) { return b; }
    let point_count = a.point_count + b.point_count;
    switch (job.mode) {
        case MIN: { return Partial(min(a.value, b.value), a.index, point_count); }
        case MAX: { return Partial(max(a.value, b.value), a.index, point_count); }
        case SUM, COUNT: { return Partial(a.value + b.value, a.index, point_count); }
        case ARGMIN, ARGMAX: {
            if (job.scalar != 0u) {
                let is_b_more_extreme = select((b.index.y > a.index.y), (b.index.y < a.index.y), job.mode == ARGMIN);
                return Partial(a.value, select(a.index, b.index, select(is_b_more_extreme, (b.index.x < a.index.x), a.index.y == b.index.y)), point_count);
            }
            let is_more_extreme = select((b.value > a.value), (b.value < a.value), job.mode == ARGMIN);
            let selects_b = select(is_more_extreme, (b.index < a.index), a.value == b.value);
            return Partial(select(a.value, b.value, selects_b), select(a.index, b.index, selects_b), point_count);
        }
        default: { return Partial(a.value + (b.value - a.value) * (b.point_count / point_count), a.index, point_count); }
    }
}

// Returns an empty Partial if the value of point i is not finite.
fn load_point(i: u32) -> Partial {
    var words = array<u32, 4>();
    for (var k = 0u; k < job.component_count; k++) { words[k] = column[i * job.component_count + k]; }
    let bits = vec4(words[0], words[1], words[2], words[3]);
    var value = bitcast<vec4<f32>>(bits);
    var index = vec4(i);
    if (job.scalar == 1u) {
        value = vec4<f32>(bits);
        index.y = bits.x;
    } else if (job.scalar == 2u) {
        value = vec4<f32>(bitcast<vec4<i32>>(bits));
        index.y = bits.x ^ 0x80000000u;
    } else if (any((bits & vec4(0x7f800000u)) == vec4(0x7f800000u))) {
        return Partial();
    }
    if (job.mode == COUNT) { value = vec4(f32(job.component_count == 0u || any(value != vec4(0.0)))); }
    return Partial(value, index, 1.0);
}

fn store_result(total: Partial) {
    var value = total.value;
    if (job.mode >= ARGMIN) { value = select(vec4<f32>(total.index), vec4(-1.0), total.point_count == 0.0); }
    for (var k = 0u; k < 4u; k++) {
        var word = bitcast<u32>(value[k]);
        if (job.selected_component_count > 0u) {
            word = 0u;
            if (k < job.selected_component_count && total.point_count > 0.0) { word = selected[total.index.x * job.selected_component_count + k]; }
        }
        result[k] = word;
    }
}

var<workgroup> shared_partials: array<Partial, WORKGROUP_SIZE>;

fn reduce_workgroup(invocation: Invocation, partial: Partial) {
    shared_partials[invocation.local_index] = partial;
    for (var half = WORKGROUP_SIZE / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if (invocation.local_index < half) { shared_partials[invocation.local_index] = combine(shared_partials[invocation.local_index], shared_partials[invocation.local_index + half]); }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn reduce_points(invocation: Invocation) {
    var partial = Partial();
    for (var i = get_global_index(invocation); i < job.count; i += WORKGROUP_SIZE * WORKGROUP_SIZE) { partial = combine(partial, load_point(i)); }
    reduce_workgroup(invocation, partial);
    if (invocation.local_index == 0u) { partials[invocation.workgroup_id.x] = shared_partials[0]; }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn reduce_partials(invocation: Invocation) {
    var partial = Partial();
    if (invocation.local_index * WORKGROUP_SIZE < job.count) { partial = partials[invocation.local_index]; }
    reduce_workgroup(invocation, partial);
    if (invocation.local_index == 0u) { store_result(shared_partials[0]); }
}
