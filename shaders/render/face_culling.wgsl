// Lists the points of a domain that cast into each dirty face of the point and spot lights' shadow maps. The entry points
// run in order. The order of a list varies from run to run, which does not change the depth that it draws.
#include "point_lists.wgsl"
#include "procgen/invocation.wgsl"

struct CullingLight {
    position: vec3f,
    range: f32,
    axes: mat3x3f, // from an offset to light space
    lateral_scale: f32, // the length of its first two rows
    border_slope: f32,  // the tangent of half a face's angle, with its border
    faces: u32,         // a bit for each face that has a list
    first_list: u32,
}

struct FaceCullingJob {
    center: vec3f, // of the posed model
    radius: f32,   // in world space, at a scale of 1
    point_count: u32,
    part_count: u32,
    light_count: u32,
    list_count: u32,
    max_displacement: f32, // by a material shader, in world space
    lights: array<CullingLight>,
}

// At an offset that a uniform binding can have.
struct FaceList {
    list: PointList,
    length: atomic<u32>, // zero between runs
    @size(244) cursor: atomic<u32>,
}

@group(2) @binding(5) var<storage, read> job: FaceCullingJob;
@group(2) @binding(6) var<storage, read_write> allocated_count: atomic<u32>;
@group(2) @binding(7) var<storage, read_write> lists: array<FaceList>;
@group(2) @binding(8) var<storage, read_write> point_indices: array<u32>;
@group(2) @binding(9) var<storage, read_write> draws: array<DrawArguments>; // by list and part

// Returns a bit for each face that a sphere may cover. center is relative to the light.
fn find_faces(light: CullingLight, center: vec3f, radius: f32) -> u32 {
    let v = light.axes * center;
    let lateral = max(abs(v.yzx), abs(v.zxy)) - radius * (light.lateral_scale + light.border_slope);
    let along = select(vec3(0u), vec3(1u, 4u, 16u), lateral <= v * light.border_slope);
    let against = select(vec3(0u), vec3(2u, 8u, 32u), lateral <= -v * light.border_slope);
    return dot(along | against, vec3(1u)) & light.faces;
}

// Counts point in each of its lists, or else appends it to them.
fn visit_lists(point: u32, appends: bool) {
    if (point >= job.point_count) { return; }
    let world = transform_point(point, job.center, vec3(0.0, 1.0, 0.0)).position;
    let radius = job.radius * get_max_scale(point) + job.max_displacement + get_rounding_margin(abs(world));
    for (var i = 0u; i < job.light_count; i++) {
        let center = world - job.lights[i].position;
        let reach = job.lights[i].range + radius;
        if (!(dot(center, center) <= reach * reach)) { continue; }
        let light = job.lights[i];
        for (var faces = find_faces(light, center, radius); faces != 0u; faces &= faces - 1u) {
            let index = light.first_list + countOneBits(light.faces & ~faces & (faces - 1u));
            if (!appends) {
                atomicAdd(&lists[index].length, 1u);
            } else if (lists[index].list.stride != 0u) {
                point_indices[atomicAdd(&lists[index].cursor, 1u)] = point;
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn count_points(invocation: Invocation) {
    let point = get_global_index(invocation);
    if (point == 0u) { atomicStore(&allocated_count, 0u); }
    visit_lists(point, false);
}

// A list that does not fit draws every point.
@compute @workgroup_size(WORKGROUP_SIZE)
fn allocate_lists(invocation: Invocation) {
    let index = get_global_index(invocation);
    if (index >= job.list_count) { return; }
    let length = atomicExchange(&lists[index].length, 0u);
    let capacity = arrayLength(&point_indices);
    let first = atomicAdd(&allocated_count, select(0u, length, length <= capacity));
    let fits = length == 0u || (length <= capacity && first <= capacity - length);
    lists[index].list = PointList(first, u32(fits));
    atomicStore(&lists[index].cursor, first);
    for (var part = 0u; part < job.part_count; part++) {
        draws[index * job.part_count + part].instance_count = select(job.point_count, length, fits);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn append_points(invocation: Invocation) { visit_lists(get_global_index(invocation), true); }
