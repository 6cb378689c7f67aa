// Writes the instances on the points of a domain that the compute rasterizer draws.
#include "point_culling_job.wgsl"
#include "procgen/invocation.wgsl"

@group(2) @binding(6) var<storage, read> selections: array<u32>;
@group(2) @binding(7) var<storage, read_write> raster_instances: array<RasterInstance>;

fn get_world_position(point: u32, position: vec3f) -> vec3f { return transform_point(point, position, vec3(0.0, 1.0, 0.0)).position; }

@compute @workgroup_size(WORKGROUP_SIZE)
fn write_instances(invocation: Invocation) {
    let point = get_global_index(invocation);
    if (point >= job.point_count) { return; }
    let id = points_get_id(point);
    var is_small = false;
    for (var view = 0u; view < VIEW_COUNT; view++) {
        let bin = unpack_bin(selections[id], view);
        is_small = is_small || (bin < BIN_COUNT && bin % 2u == 1u);
    }
    if (!is_small) { return; }

    // Steps of the model's size keep the matrix's rounding error at that of a vertex.
    let world = get_world_position(point, job.center);
    let linear = mat3x3f(
        get_world_position(point, job.center + vec3(job.diagonal, 0.0, 0.0)) - world,
        get_world_position(point, job.center + vec3(0.0, job.diagonal, 0.0)) - world,
        get_world_position(point, job.center + vec3(0.0, 0.0, job.diagonal)) - world,
    ) * (1.0 / job.diagonal);
    let transform = mat4x3f(linear[0], linear[1], linear[2], world - job.camera - linear * job.center);
    raster_instances[point] = RasterInstance(transpose(transform), points_get_color(point), points_states[id].end);
}
