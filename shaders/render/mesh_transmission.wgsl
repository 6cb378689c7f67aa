// Finds where a ray exits a transmissive mesh: by its triangle BVH if it has one, otherwise by the back-face buffer.
#include "transmission_back_faces.wgsl"
#include "transmission_bvh.wgsl"

// Selects the triangle BVH. Each method has its own pipeline, since one that contains both is a sixth slower.
override USES_BVH = false;

// The hit on the camera ray that closes the volume: behind a front face, or in front of a back face.
var<private> opposite_exit: VolumeExit;

// Initializes the exit search, and reports whether there is a volume behind s.
fn begin_mesh_volume(s: Surface, triangle_point: vec3f, instance: InstanceData, object: u32, first_block: u32) -> bool {
    bvh_first_block = first_block;
    // wgpu-native does not short-circuit && and ||, so an expensive operand needs its own if.
    if (!USES_BVH && !s.front) { return false; }
    if (!USES_BVH) { return begin_back_face_search(s, object); }
    begin_bvh_search(s, triangle_point, instance);
    opposite_exit = find_bvh_exit(Ray(s.position, s.view * select(1.0, -1.0, s.front)));
    return s.front && opposite_exit.distance != NO_HIT;
}

// Reports whether s is a spurious silhouette sample: a back face that rounding has moved in front of the front face, or a
// face so nearly edge-on that the mesh would be under a pixel wide and rays may start outside it.
fn is_spurious_sample(s: Surface) -> bool {
    if (!USES_BVH) { return false; }
    let cosine = abs(dot(s.normal, s.view));
    let is_misordered = !s.front && opposite_exit.distance < dot(s.position, frame.forward) - frame.near;
    return is_misordered || (cosine < 0.02 && is_flat(s) && cosine * get_bvh_diagonal() < compute_local_footprint(s.position));
}

// The back-face buffer lacks front faces, through which a ray reflected toward the camera would exit.
fn can_find_all_exits() -> bool { return USES_BVH; }

// Returns the exit of the unrefracted camera ray.
fn find_unrefracted_exit(s: Surface) -> VolumeExit {
    if (USES_BVH) { return opposite_exit; }
    return find_unrefracted_back_face(s);
}

fn find_exit(ray: Ray) -> VolumeExit {
    if (!USES_BVH) { return find_back_face_exit(ray); }
    let exit = find_bvh_exit(ray);
    if (exit.distance == NO_HIT) { return opposite_exit; }
    return exit;
}
