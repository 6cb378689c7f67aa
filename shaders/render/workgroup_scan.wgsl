#include "procgen/invocation.wgsl"

var<workgroup> partial_sums: array<u32, WORKGROUP_SIZE>;

// Returns the exclusive prefix sum of value over the workgroup.
fn scan_workgroup(local_index: u32, value: u32) -> u32 {
    partial_sums[local_index] = value;
    workgroupBarrier();
    if (local_index == 0u) {
        var total = 0u;
        for (var i = 0u; i < WORKGROUP_SIZE; i++) {
            let count = partial_sums[i];
            partial_sums[i] = total;
            total += count;
        }
    }
    workgroupBarrier();
    return partial_sums[local_index];
}
