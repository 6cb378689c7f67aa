// Sorts the triangles of one blended part from far to near. depth_sort.wgsl runs between the entry points, for all parts at once.
#include "procgen/invocation.wgsl"
#include "sort_buffer.wgsl"
#include "vertex_block.wgsl"

struct TriangleJob {
    to_depth: vec4f, // the view depth of a vertex is its dot product with this
    first_index: u32,
    triangle_count: u32,
    base_vertex: u32,
    first_block: u32,
    first_entry: u32,
    index: u32, // among the jobs
    batch_serial: u32, // read only by the CPU, as is the level
    level: u32,
}

@group(2) @binding(0) var<uniform> job: TriangleJob;
@group(2) @binding(1) var<storage, read> indices: array<u32>;
@group(2) @binding(2) var<storage, read> vertex_blocks: array<VertexBlock>;
@group(2) @binding(3) var<storage, read_write> sorted_indices: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_triangle_keys(invocation: Invocation) {
    let triangle = get_global_index(invocation);
    if (triangle >= job.triangle_count) { return; }
    // The jobs run in order, so the last sets the total.
    if (triangle == 0u) { begin_sort(job.first_entry + job.triangle_count); }
    var sum = vec3(0.0);
    for (var i = 0u; i < 3u; i++) { sum += load_position(job.first_block, job.base_vertex + indices[job.first_index + 3u * triangle + i]); }
    // The job's index keeps its triangles in its own range.
    sort.entries[job.first_entry + triangle] = SortEntry((job.index << DEPTH_BITS) | compute_depth_key(dot(job.to_depth, vec4(sum / 3.0, 1.0))), triangle);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_sorted_triangles(invocation: Invocation) {
    if (get_global_index(invocation) >= job.triangle_count) { return; }
    let entry = job.first_entry + get_global_index(invocation);
    let first = job.first_index + 3u * get_sorted_value(entry);
    for (var i = 0u; i < 3u; i++) { sorted_indices[3u * entry + i] = indices[first + i]; }
}
