// The instance data of meshes, and the transform of their normals.
#include "frame.wgsl"

// The instance data of one part of one instance.
struct InstanceData {
    transform: mat3x4f,
    color: vec4f,
    material: u32,
    object: u32, // shared by the parts that enclose one volume; the two highest bits are flags
    fade: f32,
}

// Only some joints of the part have a negative determinant, so each triangle takes the winding of its first vertex.
const MIXED_WINDING = 1u << 31u;
// The pipeline does not cull the back faces of this single-sided part, so the fragment shader does.
const CULL_IN_SHADER = 1u << 30u;

// Flags in the high bits of an instance index, which skip the front or back faces of an alpha-blended mesh.
const SKIP_FRONT = 1u << 30u;
const SKIP_BACK = 1u << 31u;

@group(1) @binding(1) var<storage, read> instances: array<InstanceData>;

// Returns the cofactor matrix: the rows of the inverse transpose, times the determinant.
fn compute_cofactors(rows: mat3x4f) -> mat3x3f {
    return mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
}

// Transforms normal by the inverse transpose, up to a positive factor.
fn transform_normal(rows: mat3x4f, normal: vec3f) -> vec3f {
    let cofactors = compute_cofactors(rows);
    return safe_normalize(normal * cofactors, vec3(0.0)) * select(1.0, -1.0, dot(rows[0].xyz, cofactors[0]) < 0.0);
}
