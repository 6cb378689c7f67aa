// Group 2 of a draw whose instances, or whose vertices, are the points of a procgen domain.
#include "procgen/interpolation_state.wgsl"

struct PointsUniforms {
    world: mat4x4<f32>,
    normals: mat4x4<f32>, // the inverse transpose of world
    blend: f32,           // 0 at the step before the last, 1 at the last
    deformed: u32,        // the points are the model's vertices
    color_components: u32,     // 0 where the domain has no such column
    scale_components: u32,
    id_components: u32,
    uv_components: u32,
    pivot: vec3<f32>,     // the model-space origin of an instance's rotation and scale
}

@group(2) @binding(0) var<uniform> points_uniforms: PointsUniforms;
@group(2) @binding(1) var<storage, read> points_color: array<f32>;
// The vertices of a deformed mesh have no scale, so this is their uv column: the vertex stage has no free binding.
@group(2) @binding(2) var<storage, read> points_scale: array<f32>;
@group(2) @binding(3) var<storage, read> points_id: array<u32>;
@group(2) @binding(4) var<storage, read> points_states: array<InterpolationState>;

struct TransformedVertex {
    position: vec3<f32>,
    normal: vec3<f32>,
}

// The points of a draw: those in a range of point indices that starts at first, or all of them if stride is 0.
struct PointList {
    first: u32,
    stride: u32, // 1, or REVERSE_STRIDE
}

const REVERSE_STRIDE = 0xffffffffu;

fn points_get_id(i: u32) -> u32 {
    if (points_uniforms.id_components == 0u) { return i; }
    return points_id[i];
}

// Returns the indices of point i's x, y and z in a column. A Float repeats its one index.
fn points_get_indices(i: u32, component_count: u32) -> vec3<u32> {
    return i * component_count + min(vec3(0u, 1u, 2u), vec3(component_count - 1u));
}

fn points_get_color(i: u32) -> vec4<f32> {
    let component_count = points_uniforms.color_components;
    if (component_count == 0u) { return vec4(1.0); }
    let k = points_get_indices(i, component_count);
    var color = vec4(points_color[k.x], points_color[k.y], points_color[k.z], 1.0);
    if (component_count == 4u) { color.a = points_color[k.z + 1u]; }
    return color;
}

fn points_get_scale(i: u32) -> vec3<f32> {
    if (points_uniforms.scale_components == 0u) { return vec3(1.0); }
    let k = points_get_indices(i, points_uniforms.scale_components);
    return vec3(points_scale[k.x], points_scale[k.y], points_scale[k.z]);
}

// Returns a vertex's texture coordinates: its uv column, or else model_uv.
fn points_get_uv(vertex: u32, model_uv: vec2<f32>) -> vec2<f32> {
    if (points_uniforms.uv_components == 0u) { return model_uv; }
    return vec2(points_scale[vertex * 2u], points_scale[vertex * 2u + 1u]);
}

fn transform_to_world(position: vec3<f32>, normal: vec3<f32>) -> TransformedVertex {
    return TransformedVertex((points_uniforms.world * vec4(position, 1.0)).xyz, normalize((points_uniforms.normals * vec4(normal, 0.0)).xyz));
}

// Transforms a vertex of the instance on point i, which has this origin and rotation, from model space to the domain's space.
fn transform_instance(i: u32, origin: vec3<f32>, rotation: vec4<f32>, position: vec3<f32>, normal: vec3<f32>) -> TransformedVertex {
    let scale = points_get_scale(i);
    return TransformedVertex(
        origin + (points_uniforms.pivot + rotate_vector(rotation, (position - points_uniforms.pivot) * scale)),
        rotate_vector(rotation, normal / select(scale, vec3(1.0), scale == vec3(0.0))),
    );
}

// Transforms a vertex of the instance on point i from model space to world space. In a deformed mesh, the point is the vertex.
fn transform_point(i: u32, position: vec3<f32>, normal: vec3<f32>) -> TransformedVertex {
    let id = points_get_id(i);
    let rotations = points_states[id].rotations;
    let rotation = normalize(mix(unpack_quaternion(rotations.xy), unpack_quaternion(rotations.zw), points_uniforms.blend));

    var local = TransformedVertex(mix(points_states[id].start, points_states[id].end, points_uniforms.blend), rotation.xyz);
    if (points_uniforms.deformed == 0u) {
        // A particle that is not yet born collapses to a point.
        local = transform_instance(i, local.position, rotation, select(points_uniforms.pivot, position, points_states[id].birth <= points_uniforms.blend), normal);
    }
    return transform_to_world(local.position, local.normal);
}
