// Meshes instanced on the points of a domain. InstanceData.transform takes a part only to model space.
#include "points.wgsl"
#include "mesh.wgsl"
#include "baked_pose.wgsl"

// Each point has a pose of its own, in the end of its state. Vertex.first_block is then the index of a PartLayout.
override HAS_POINT_POSES = false;

// The domain's columns occupy group 2, so the transmission bindings share group 3 with the lighting.
const TRANSMISSION_GROUP = 3;

@group(2) @binding(5) var<storage, read> point_indices: array<u32>;
@group(2) @binding(6) var<uniform> point_list: PointList;

fn transform_vertex(v: Vertex, rows: mat3x4f, position: vec3f, normal: vec3f) -> WorldVertex {
    var instance = v.instance;
    if (prevent_folding(point_list.stride) != 0u) { instance = point_indices[point_list.first + point_list.stride * v.instance]; }
    let point = select(instance, v.index, points_uniforms.deformed != 0u);
    var transformed: TransformedVertex;
    if (HAS_POINT_POSES) {
        // Its state is already interpolated.
        let state = &points_states[points_get_id(point)];
        let posed = compute_posed_vertex(v.first_block, v.index, (*state).end);
        let local = transform_instance(point, (*state).start, unpack_quaternion((*state).rotations.xy), posed[0], posed[1]);
        transformed = transform_to_world(local.position, local.normal);
    } else {
        transformed = transform_point(point, vec4(position, 1.0) * rows, normal);
    }
    return WorldVertex(transformed.position - frame.position, transformed.normal, points_get_color(point), instance);
}

fn get_uvs(v: Vertex) -> vec4f { return vec4(points_get_uv(v.index, v.uvs.xy), v.uvs.zw); }

fn transform_direction(direction: vec3f) -> vec3f { return (points_uniforms.world * vec4(direction, 0.0)).xyz; }
