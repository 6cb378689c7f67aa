// Concatenates domains: the live points of each in order, and then the rest of each one's capacity.
#include "procgen/invocation.wgsl"
#include "procgen/live_count.wgsl"

// Values of mode, which is 0 to copy a column.
const OFFSET_INDICES = 1u; // the column contains state indices
const WRITE_INDICES = 2u;  // the input has no state indices: each is the point's index

struct MergeJob {
    input: u32,
    capacity: u32,
    capacity_offset: u32, // the sum of the capacities of the inputs before it
    component_count: u32,
    mode: u32,
}

@group(0) @binding(0) var<storage, read> job: MergeJob;
@group(0) @binding(1) var<storage, read> column: array<u32>;
@group(0) @binding(2) var<storage, read_write> output: array<u32>;
// The result's count record, and then a count and its exclusive prefix sum for each input.
@group(0) @binding(3) var<storage, read_write> work: array<u32>;

@compute @workgroup_size(1)
fn sum_counts() {
    var sum = 0u;
    for (var k = COUNT_RECORD_WORDS; k < arrayLength(&work); k += 2u) {
        work[k + 1u] = sum;
        sum += work[k];
    }
    store_live_count(0u, sum);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn append_column(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i >= job.capacity) { return; }
    let count = work[COUNT_RECORD_WORDS + 2u * job.input];
    let offset = work[COUNT_RECORD_WORDS + 2u * job.input + 1u];
    let destination = select(work[LIVE_COUNT] + job.capacity_offset - offset + i - count, offset + i, i < count);
    switch (job.mode) {
        case OFFSET_INDICES: { output[destination] = job.capacity_offset + column[i]; }
        case WRITE_INDICES: { output[destination] = job.capacity_offset + i; }
        default: {
            for (var k = 0u; k < job.component_count; k++) { output[destination * job.component_count + k] = column[i * job.component_count + k]; }
        }
    }
}
