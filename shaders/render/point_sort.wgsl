// Sorts the camera's list of a domain's points from far to near. depth_sort.wgsl runs between the entry points.
#include "point_culling_job.wgsl"
#include "procgen/invocation.wgsl"
#include "sort_buffer.wgsl"

// The camera of a sorted domain has only the first list, which starts at the first of point_indices.
@compute @workgroup_size(WORKGROUP_SIZE)
fn write_point_keys(invocation: Invocation) {
    let index = get_global_index(invocation);
    if (index == 0u) {
        begin_sort(directory.lengths[0]);
        // The draws are in pairs: with one instance for each point, and with one for each of its sides.
        for (var i = 0u; i < arrayLength(&draws); i++) { draws[i].instance_count = directory.lengths[0] << (i % 2u); }
    }
    if (index >= directory.lengths[0]) { return; }
    let point = point_indices[index];
    let center = transform_point(point, job.center, vec3(0.0, 1.0, 0.0)).position - job.camera;
    sort.entries[index] = SortEntry(compute_depth_key(dot(center, job.sort_axis)), point);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_sorted_points(invocation: Invocation) {
    let index = get_global_index(invocation);
    if (index < sort.count) { point_indices[index] = get_sorted_value(index); }
}
