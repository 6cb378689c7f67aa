// Finds where a validation dispatch wrote. It ran on a padded copy of the column, in which every zero was
// negative: equal to zero in arithmetic, but changed by a write of anything, zero included.
#include "procgen/invocation.wgsl"

const NEGATIVE_ZERO = 0x80000000u;

@group(0) @binding(0) var<storage, read> column: array<u32>;
@group(0) @binding(1) var<storage, read_write> copy: array<u32>;
// One past the highest index written, and the complement of the lowest.
@group(0) @binding(2) var<storage, read_write> written: array<atomic<u32>, 2>;

fn get_initial_word(k: u32) -> u32 {
    if (k < arrayLength(&column) && column[k] != 0u) { return column[k]; }
    return NEGATIVE_ZERO;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn initialize(invocation: Invocation) {
    let k = get_global_index(invocation);
    if (k < arrayLength(&copy)) { copy[k] = get_initial_word(k); }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn compare(invocation: Invocation) {
    let k = get_global_index(invocation);
    if (k >= arrayLength(&copy) || copy[k] == get_initial_word(k)) { return; }
    if (k >= atomicLoad(&written[0])) { atomicMax(&written[0], k + 1u); }
    if (~k > atomicLoad(&written[1])) { atomicMax(&written[1], ~k); }
}
