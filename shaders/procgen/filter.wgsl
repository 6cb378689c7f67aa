// Computes the permutation that moves the points in a range to the front. The entry points run in the order written.
#include "procgen/compaction.wgsl"
#include "procgen/live_count.wgsl"

struct FilterJob {
    low: vec4<u32>, // sort keys
    high: vec4<u32>,
    count: u32,
    capacity: u32,
    component_count: u32,
    scalar: u32, // f32, u32, i32
}

@group(0) @binding(0) var<storage, read> job: FilterJob;
@group(0) @binding(1) var<storage, read> column: array<u32>;
@group(0) @binding(2) var<storage, read_write> work: array<u32>; // the result's count record, and then the block records
@group(0) @binding(3) var<storage, read_write> permutation: array<u32>; // the source index for each point

// This is encodeSortKey in ops_filter.go. The keys of NaNs are outside those of the infinities.
fn encode_sort_key(word: u32) -> u32 {
    if (job.scalar == 1u) { return word; }
    if (job.scalar == 2u) { return word ^ 0x80000000u; }
    return select(word | 0x80000000u, ~word, word > 0x80000000u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn classify_points(invocation: Invocation) {
    let i = get_global_index(invocation);
    var is_kept = i < job.count;
    for (var k = 0u; k < job.component_count && is_kept; k++) {
        let key = encode_sort_key(column[i * job.component_count + k]);
        is_kept = key >= job.low[k] && key <= job.high[k];
    }
    store_block(COUNT_RECORD_WORDS + (i / WORKGROUP_SIZE) * BLOCK_RECORD_WORDS, invocation.local_index, is_kept, i < job.capacity);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn count_points(invocation: Invocation) {
    let count = scan_blocks(COUNT_RECORD_WORDS, job.capacity, invocation.local_index);
    if (invocation.local_index == WORKGROUP_SIZE - 1u) { store_live_count(0u, count); }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_permutation(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i < job.capacity) { permutation[get_partition_index(COUNT_RECORD_WORDS, i, work[LIVE_COUNT])] = i; }
}
