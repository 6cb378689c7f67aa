// Finds where a ray exits a flat-faced mesh by traversing its triangle BVH, which systems/render builds.
#include "transmission.wgsl"

@group(TRANSMISSION_GROUP) @binding(24) var<storage, read> bvh: array<vec4u>;

// The ray's entry point, in world space and in local space.
var<private> entry_point: vec3f;
var<private> entry_local: vec3f;
var<private> to_local: mat3x3f;
var<private> bvh_first_block: u32; // the VertexBlock of vertex index 0

const NO_HIT = 1e30;

// Reports whether the mesh is deformed, which invalidates the BVH's bounds and precomputed planes.
fn is_bvh_deformed() -> bool { return bvh[0].y != 0u; }

fn get_bvh_diagonal() -> f32 { return distance(bitcast<vec3f>(bvh[1].xyz), bitcast<vec3f>(bvh[2].xyz)); }

// Returns the local-space length of a pixel's diagonal at a world-space point.
fn compute_local_footprint(point: vec3f) -> f32 { return compute_pixel_footprint(point) * length(to_local * (frame.right + frame.up)); }

fn create_plane(point: vec3f, normal: vec3f) -> vec4f { return vec4(normal, -dot(normal, point)); }

// Returns a triangle's plane, and two planes that give the barycentric coordinates of its second and third vertices.
fn load_triangle_planes(offset: u32) -> mat3x4f {
    if (!is_bvh_deformed()) { return mat3x4f(bitcast<vec4f>(bvh[offset]), bitcast<vec4f>(bvh[offset + 1u]), bitcast<vec4f>(bvh[offset + 2u])); }
    let indices = bvh[offset + 3u];
    let p = load_position(bvh_first_block, indices.x);
    let u = load_position(bvh_first_block, indices.y) - p;
    let v = load_position(bvh_first_block, indices.z) - p;
    let face_normal = cross(u, v);
    let scaled = face_normal / max(dot(face_normal, face_normal), 1e-36);
    let outward = select(face_normal, -face_normal, is_vertex_mirrored(bvh_first_block, indices.x));
    return mat3x4f(create_plane(p, outward), create_plane(p, cross(v, scaled)), create_plane(p, cross(scaled, u)));
}

fn begin_bvh_search(s: Surface, triangle_point: vec3f, instance: InstanceData) {
    let rows = instance.transform;
    let cofactors = compute_cofactors(rows);
    to_local = cofactors * (1.0 / dot(rows[0].xyz, cofactors[0]));
    entry_point = s.position;
    entry_local = to_local * (triangle_point - get_translation(rows));
}

// Returns the nearest exit. Its distance is NO_HIT if the ray leaves through a hole in the mesh.
fn find_bvh_exit(world: Ray) -> VolumeExit {
    // The barycentric tolerance, which keeps rays from passing between adjacent triangles.
    const EDGE_TOLERANCE = 1e-3;
    let ray = Ray(entry_local + to_local * (world.origin - entry_point), to_local * world.direction);
    let inverse = invert_direction(ray.direction);
    // Rounding may have moved the origin just outside.
    let t_min = -0.5 * compute_pixel_footprint(world.origin);
    var t_nearest = NO_HIT;
    var hit_offset = 0u;
    var barycentrics: vec2f;
    for (var offset = 1u; offset < bvh[0].x;) {
        let node_min = bvh[offset];
        let node_max = bvh[offset + 1u];
        offset += 2u;
        let a = (bitcast<vec3f>(node_min.xyz) - ray.origin) * inverse;
        let b = (bitcast<vec3f>(node_max.xyz) - ray.origin) * inverse;
        let t_enter = min(a, b);
        let t_exit = max(a, b);
        if (is_bvh_deformed() || max(max(t_enter.x, t_enter.y), max(t_enter.z, t_min)) <= min(min(t_exit.x, t_exit.y), min(t_exit.z, t_nearest))) {
            for (; offset < node_max.w; offset += 4u) {
                let planes = load_triangle_planes(offset);
                let outward = dot(planes[0].xyz, ray.direction);
                let t = -dot(planes[0], vec4(ray.origin, 1.0)) / outward;
                if (outward > 0.0 && t > t_min && t < t_nearest) {
                    let uv = vec4(evaluate_ray(ray, t), 1.0) * mat2x4f(planes[1], planes[2]);
                    if (min(min(uv.x, uv.y), 1.0 - uv.x - uv.y) > -EDGE_TOLERANCE) {
                        t_nearest = t;
                        hit_offset = offset;
                        barycentrics = uv;
                    }
                }
            }
        } else {
            offset = max(offset, node_min.w);
        }
    }
    if (t_nearest == NO_HIT) { return VolumeExit(NO_HIT, world.direction, 0.0); }
    let indices = bvh[hit_offset + 3u];
    let normals = mat3x3f(load_normal(bvh_first_block, indices.x), load_normal(bvh_first_block, indices.y), load_normal(bvh_first_block, indices.z));
    let normal = normals * vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics);
    return VolumeExit(max(t_nearest, 0.0), safe_normalize(normal * to_local, world.direction),
        min(bitcast<f32>(indices.w) * compute_local_footprint(evaluate_ray(world, t_nearest)), 0.3));
}
