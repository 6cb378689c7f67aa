// Copies a column, unchanged or gathered into cell order.
#include "procgen/invocation.wgsl"

@group(0) @binding(0) var<storage, read> permutation: array<u32>; // the source index for each slot
@group(0) @binding(1) var<storage, read> column: array<u32>;
@group(0) @binding(2) var<storage, read_write> output: array<u32>;

// Copies up to four words. All are read before any is written, so that the memory latencies overlap.
fn copy_words(source: vec4<u32>, destination: vec4<u32>, count: u32) {
    let last = arrayLength(&output) - 1u;
    let k = min(source, vec4(last));
    let words = vec4(column[k.x], column[k.y], column[k.z], column[k.w]);
    if (destination.x <= last) { output[destination.x] = words.x; }
    if (count > 1u && destination.y <= last) { output[destination.y] = words.y; }
    if (count > 2u && destination.z <= last) { output[destination.z] = words.z; }
    if (count > 3u && destination.w <= last) { output[destination.w] = words.w; }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn copy(invocation: Invocation) {
    let k = (get_global_index(invocation) - invocation.local_index) * 4u + invocation.local_index + WORKGROUP_SIZE * vec4(0u, 1u, 2u, 3u);
    copy_words(k, k, 4u);
}

fn gather(slot: u32, component_count: u32, output_stride: u32) {
    let k = vec4(0u, 1u, 2u, 3u);
    if (slot < arrayLength(&permutation)) { copy_words(permutation[slot] * component_count + k, slot * output_stride + k, component_count); }
}

@compute @workgroup_size(WORKGROUP_SIZE) fn gather1(invocation: Invocation) { gather(get_global_index(invocation), 1u, 1u); }
@compute @workgroup_size(WORKGROUP_SIZE) fn gather2(invocation: Invocation) { gather(get_global_index(invocation), 2u, 2u); }
@compute @workgroup_size(WORKGROUP_SIZE) fn gather3(invocation: Invocation) { gather(get_global_index(invocation), 3u, 3u); }
@compute @workgroup_size(WORKGROUP_SIZE) fn gather4(invocation: Invocation) { gather(get_global_index(invocation), 4u, 4u); }

// These fill the neighbour cache, which has four words for each point.
@compute @workgroup_size(WORKGROUP_SIZE) fn gather_rows1(invocation: Invocation) { gather(get_global_index(invocation), 1u, 4u); }
@compute @workgroup_size(WORKGROUP_SIZE) fn gather_rows2(invocation: Invocation) { gather(get_global_index(invocation), 2u, 4u); }
@compute @workgroup_size(WORKGROUP_SIZE) fn gather_rows3(invocation: Invocation) { gather(get_global_index(invocation), 3u, 4u); }
@compute @workgroup_size(WORKGROUP_SIZE) fn gather_rows4(invocation: Invocation) { gather(get_global_index(invocation), 4u, 4u); }
