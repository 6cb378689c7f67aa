// Meshes positioned by their entities' transforms.
#include "mesh.wgsl"

const TRANSMISSION_GROUP = 2;

fn transform_vertex(v: Vertex, rows: mat3x4f, position: vec3f, normal: vec3f) -> WorldVertex {
    return WorldVertex(vec4(position, 0.0) * rows + get_translation(rows), normal, vec4(1.0), 0u);
}

fn get_uvs(v: Vertex) -> vec4f { return v.uvs; }

fn transform_direction(direction: vec3f) -> vec3f { return direction; }
