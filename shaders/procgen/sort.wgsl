// Builds the neighbour grid: a stable counting sort of the points by bucket. The entry points run in the order written.
#include "procgen/cells.wgsl"
#include "procgen/invocation.wgsl"
#include "@builtin::systems.procgen.random"

const SCAN_BLOCK_SIZE = 4096u;  // buckets that one workgroup scans
const DENSE_THRESHOLD = 128u; // a bucket with more points is radix sorted; others use a quadratic rank sort

struct SortState {
    grid: ZeroGrid,
    sums: array<u32, 4096>, // of each block
    dense_count: atomic<u32>,
    dense_buckets: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> state: SortState;
@group(0) @binding(1) var<storage, read> P: array<f32>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> counts4: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> starts: array<u32>;
@group(0) @binding(3) var<storage, read_write> starts4: array<vec4<u32>>;
// In sequence: each point's offset in its bucket, radix sort scratch, and the permutation for cell order.
@group(0) @binding(4) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(5) var<storage, read_write> unsorted: array<u32>; // the points by bucket, in no order within one
@group(0) @binding(6) var<storage, read_write> order: array<u32>;
@group(0) @binding(7) var<storage, read_write> points: array<u32>; // zero_grid_points, or a stub if no shader uses the iterator

fn load_position(i: u32) -> vec3<f32> { return vec3(P[i * 3u], P[i * 3u + 1u], P[i * 3u + 2u]); }

fn compute_bucket(p: vec3<f32>) -> u32 {
    let grid = state.grid;
    return select(1u << grid.bits, zero_grid_hash_cell(grid, zero_grid_compute_cell(grid, p)), zero_grid_is_finite(p));
}

// The minimum cell along each axis and the negated maximum. Stored as distances below a limit, so that zero is empty.
var<workgroup> cell_bounds: array<atomic<u32>, 6>;

fn load_cell_bounds(first: u32) -> vec3<u32> {
    return vec3(atomicLoad(&cell_bounds[first]), atomicLoad(&cell_bounds[first + 1u]), atomicLoad(&cell_bounds[first + 2u]));
}

// Chooses the strides from a sample of the points. Points outside its box only wrap around, so outliers cost nothing.
@compute @workgroup_size(WORKGROUP_SIZE)
fn choose_strides(invocation: Invocation) {
    if (invocation.local_index < 6u) { atomicStore(&cell_bounds[invocation.local_index], 0u); }
    workgroupBarrier();
    let grid = state.grid;
    var low = vec3(1 << 30u);
    var high = -low;
    for (var k = 0u; k < 2u; k++) {
        let p = load_position(zero_hash(invocation.local_index * 2u + k) % grid.count);
        if (zero_grid_is_finite(p)) {
            low = min(low, zero_grid_compute_cell(grid, p));
            high = max(high, zero_grid_compute_cell(grid, p));
        }
    }
    for (var k = 0u; k < 3u; k++) {
        atomicMax(&cell_bounds[k], bitcast<u32>((1 << 30u) - low[k]));
        atomicMax(&cell_bounds[k + 3u], bitcast<u32>((1 << 30u) + high[k]));
    }
    workgroupBarrier();
    if (invocation.local_index != 0u) { return; }
    let extent = (load_cell_bounds(0u) + load_cell_bounds(3u)) ^ vec3(0x80000000u);
    let box = floor(vec3<f32>(extent) * 1.125) + 3.0;
    if (box.x * box.y * box.z <= f32(1u << grid.bits)) {
        state.grid.strides = vec3(0u, u32(box.x), u32(box.x * box.y));
        state.grid.shift = 0u;
    } else {
        // 2^32 over the golden ratio, the plastic number and its square.
        state.grid.strides = vec3(0x9e3779b9u, 0xc13fa9a9u, 0x91e10da5u);
        state.grid.shift = 32u - grid.bits;
    }
    atomicStore(&state.dense_count, 0u);
    atomicStore(&counts[1u << grid.bits], 0u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn count_points(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i < state.grid.count) { scratch[i] = atomicAdd(&counts[compute_bucket(load_position(i))], 1u); }
}

var<workgroup> total: atomic<u32>;

// wgpu-native does not clear workgroup memory, although WGSL requires it.
fn clear_total(local_index: u32) {
    if (local_index == 0u) { atomicStore(&total, 0u); }
    workgroupBarrier();
}

fn sum4(v: vec4<u32>) -> u32 { return v.x + v.y + v.z + v.w; }

@compute @workgroup_size(WORKGROUP_SIZE)
fn sum_blocks(invocation: Invocation) {
    clear_total(invocation.local_index);
    let k = invocation.workgroup_id.x * (SCAN_BLOCK_SIZE / 4u) + invocation.local_index;
    let local_sum = sum4(counts4[k] + counts4[k + WORKGROUP_SIZE] + counts4[k + 2u * WORKGROUP_SIZE] + counts4[k + 3u * WORKGROUP_SIZE]);
    if (local_sum != 0u) { atomicAdd(&total, local_sum); }
    workgroupBarrier();
    if (invocation.local_index == 0u) { state.sums[invocation.workgroup_id.x] = atomicLoad(&total); }
}

var<workgroup> scan_values: array<u32, WORKGROUP_SIZE>;
var<workgroup> scan_totals: array<u32, 16>;

// Returns the exclusive prefix sum of value over the workgroup.
fn compute_prefix_sum(local_index: u32, value: u32) -> u32 {
    scan_values[local_index] = value;
    workgroupBarrier();
    var prefix = 0u;
    for (var k = local_index & ~15u; k < local_index; k++) { prefix += scan_values[k]; }
    if (local_index % 16u == 15u) { scan_totals[local_index / 16u] = prefix + value; }
    workgroupBarrier();
    for (var k = 0u; k < local_index / 16u; k++) { prefix += scan_totals[k]; }
    return prefix;
}

// Converts counts to start offsets, and clears them for the next build.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scan(invocation: Invocation) {
    clear_total(invocation.local_index);
    var block_prefix = 0u;
    for (var block = invocation.local_index; block < invocation.workgroup_id.x; block += WORKGROUP_SIZE) { block_prefix += state.sums[block]; }
    if (block_prefix != 0u) { atomicAdd(&total, block_prefix); }
    let first = get_global_index(invocation) * 4u;
    var start = compute_prefix_sum(invocation.local_index, sum4(counts4[first] + counts4[first + 1u] + counts4[first + 2u] + counts4[first + 3u]));
    start += atomicLoad(&total);
    for (var k = first; k < first + 4u; k++) {
        let c = counts4[k];
        starts4[k] = start + vec4(0u, c.x, c.x + c.y, c.x + c.y + c.z);
        start += sum4(c);
        if (sum4(c) != 0u) { counts4[k] = vec4(0u); }
    }
    if ((first + 4u) * 4u == 1u << state.grid.bits) { starts4[first + 4u] = vec4(start, state.grid.count, 0u, 0u); }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn scatter(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i >= state.grid.count) { return; }
    let bucket = compute_bucket(load_position(i));
    unsorted[starts[bucket] + scratch[i]] = i;
    if (scratch[i] == DENSE_THRESHOLD) { state.dense_buckets[atomicAdd(&state.dense_count, 1u)] = bucket; }
}

var<workgroup> histogram: array<u32, 8u * WORKGROUP_SIZE>; // by digit, then by invocation
var<workgroup> dense_count: u32;

fn load_dense_point(slot: u32, round: u32) -> u32 {
    if (round % 2u == 0u) { return unsorted[slot]; }
    return scratch[slot];
}

// One round of a radix sort of a bucket by index, three bits at a time. Each invocation handles a range of its slots.
fn sort_round(local_index: u32, bucket: u32, round: u32) {
    let start = starts[bucket];
    let end = starts[bucket + 1u];
    let run = (end - start + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let first = min(start + local_index * run, end);
    let last = min(first + run, end);
    for (var digit = 0u; digit < 8u; digit++) { histogram[digit * WORKGROUP_SIZE + local_index] = 0u; }
    for (var s = first; s < last; s++) { histogram[((load_dense_point(s, round) >> (3u * round)) & 7u) * WORKGROUP_SIZE + local_index]++; }
    workgroupBarrier();
    var local_sum = 0u;
    for (var k = local_index * 8u; k < local_index * 8u + 8u; k++) { local_sum += histogram[k]; }
    var next = start + compute_prefix_sum(local_index, local_sum);
    for (var k = local_index * 8u; k < local_index * 8u + 8u; k++) {
        let n = histogram[k];
        histogram[k] = next;
        next += n;
    }
    workgroupBarrier();
    for (var s = first; s < last; s++) {
        let i = load_dense_point(s, round);
        let k = ((i >> (3u * round)) & 7u) * WORKGROUP_SIZE + local_index;
        if (round % 2u == 0u) { scratch[histogram[k]] = i; } else { unsorted[histogram[k]] = i; }
        histogram[k]++;
    }
    storageBarrier();
    workgroupBarrier();
}

// Sorts the dense buckets, so that the build stays linear even when all points coincide.
@compute @workgroup_size(WORKGROUP_SIZE)
fn sort_dense_cells(
    // In an Invocation these would all count as non-uniform, as local_index is.
    @builtin(workgroup_id) workgroup_id: vec3<u32>, @builtin(num_workgroups) workgroup_counts: vec3<u32>, @builtin(local_invocation_index) local_index: u32,
) {
    if (local_index == 0u) { dense_count = atomicLoad(&state.dense_count); }
    let count = workgroupUniformLoad(&dense_count);
    for (var k = workgroup_id.x; k < count; k += workgroup_counts.x) {
        for (var round = 0u; round < 8u; round++) { sort_round(local_index, state.dense_buckets[k], round); }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_order(invocation: Invocation) {
    var slot = get_global_index(invocation);
    if (slot >= state.grid.count) { return; }
    var i = unsorted[slot];
    let p = load_position(i);
    let bucket = compute_bucket(p);
    let start = starts[bucket];
    let end = starts[bucket + 1u];
    if (end - start <= DENSE_THRESHOLD) {
        slot = start;
        for (var s = start; s < end; s++) { slot += u32(unsorted[s] < i); }
    }
    if (state.grid.reorder != 0u) {
        scratch[slot] = i;
        i = slot;
    }
    order[slot] = i;
    if (arrayLength(&points) > 1u) {
        points[slot * 4u] = bitcast<u32>(p.x);
        points[slot * 4u + 1u] = bitcast<u32>(p.y);
        points[slot * 4u + 2u] = bitcast<u32>(p.z);
        points[slot * 4u + 3u] = i;
        points[state.grid.count * 4u + slot] = zero_grid_quantize(state.grid, p);
    }
}
