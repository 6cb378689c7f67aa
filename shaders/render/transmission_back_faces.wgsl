// Finds where a ray exits a transmissive mesh, from the back-face buffer: the nearest back face at each pixel.
#include "transmission.wgsl"

struct BackFaceTexel {
    // Half floats are too coarse for thickness, so w contains the rounding error of the view depth.
    @location(0) position: vec4f,
    @location(1) normal_and_object: vec2u,
}

struct BackFace {
    same_object: bool, // it belongs to the object being shaded
    position: vec3f,
    normal: vec3f,
}

var<private> current_object: u32;
var<private> last_back_face: BackFace;
// The distance to the next exit in a sphere with the entry's curvature, or 0.
var<private> estimated_chord: f32;
// For a ray that entered a flat face: its normal, and an offset in pixels that moves lookups away from the silhouette.
var<private> flat_entry_normal: vec3f;
var<private> lookup_offset: vec2f;

fn fold_octahedron(p: vec2f) -> vec2f { return (1.0 - abs(p.yx)) * select(vec2(-1.0), vec2(1.0), p >= vec2(0.0)); }

fn pack_back_face(position: vec3f, normal: vec3f, object: u32) -> BackFaceTexel {
    // Truncates to a half float's 10 mantissa bits, with a mask that no compiler can optimize away.
    let truncated = bitcast<vec3f>(bitcast<vec3u>(clamp(position, vec3(-6e4), vec3(6e4))) & vec3(0xffffe000u));
    let n = normal / dot(abs(normal), vec3(1.0));
    let packed = pack2x16snorm(select(fold_octahedron(n.xy), n.xy, n.z >= 0.0));
    return BackFaceTexel(vec4(truncated, clamp(dot(position - truncated, frame.forward), -6e4, 6e4)), vec2(packed, object));
}

fn unpack_normal(packed: u32) -> vec3f {
    let p = unpack2x16snorm(packed);
    let z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(select(fold_octahedron(p), p, z >= 0.0), z));
}

// Loads the back face at pixel. Off screen it returns the one at the edge, whose plane is extrapolated.
fn load_back_face(pixel: vec2f) -> BackFace {
    let texel = vec2i(clamp(pixel + lookup_offset, vec2(0.0), frame.size - 1.0));
    let packed = textureLoad(back_face_normals, texel, 0).xy;
    let stored = textureLoad(back_face_positions, texel, 0);
    let position = evaluate_ray(compute_camera_ray(vec2f(texel) + 0.5), dot(stored.xyz, frame.forward) + stored.w);
    return BackFace(packed.y == current_object, position, unpack_normal(packed.x));
}

// Returns the back-face normal, bilinearly filtered because a lens magnifies texels, and its curvature. It preserves creases.
fn filter_back_face_normal(pixel: vec2f, nearest: vec3f) -> vec4f {
    let uv = (floor(pixel + lookup_offset - 0.5) + 1.0) / frame.size;
    let packed = textureGather(0, back_face_normals, depth_sampler, uv);
    let normals = mat4x3f(unpack_normal(packed.x), unpack_normal(packed.y), unpack_normal(packed.z), unpack_normal(packed.w));
    let valid = vec4f((textureGather(1, back_face_normals, depth_sampler, uv) == vec4(current_object)) & (nearest * normals > vec4(0.8)));
    let weights = valid * compute_gather_weights(fract(pixel - 0.5));
    let diagonals = vec2(distance(normals[0], normals[2]), distance(normals[1], normals[3])) * valid.xy * valid.zw;
    return vec4(normalize(normals * weights + 1e-3 * nearest), 0.7 * max(diagonals.x, diagonals.y));
}

// Returns 1 if the object covers only pixel + step, and -1 if it covers only pixel - step.
fn compute_coverage_gradient(pixel: vec2f, step: vec2f) -> f32 { return f32(load_back_face(pixel + step).same_object) - f32(load_back_face(pixel - step).same_object); }

// Initializes the search, and reports whether object has a back face behind s. At the silhouette the pixel centre may miss
// the object, so it also searches a 5 x 5 neighbourhood.
fn begin_back_face_search(s: Surface, object: u32) -> bool {
    current_object = object;
    // Near the silhouette the back face is too close to estimate the length of a refracted ray.
    let cosine = max(dot(s.normal, s.view), 0.1);
    let radius = 1.0 / max(sqrt(dot(s.curvature[0], s.curvature[0]) + dot(s.curvature[1], s.curvature[1])) * cosine, 1e-6);
    estimated_chord = select(0.0, 1.5 * radius * compute_pixel_footprint(s.position), radius < 0.15 * frame.size.y && cosine < 0.7);
    if (is_flat(s)) {
        flat_entry_normal = s.normal;
        // A ray that starts at the silhouette may run along it, and would miss the object between its aliased pixels.
        lookup_offset = 2.0 * vec2(compute_coverage_gradient(s.pixel, vec2(2.0, 0.0)), compute_coverage_gradient(s.pixel, vec2(0.0, 2.0)));
    }
    last_back_face = load_back_face(s.pixel);
    for (var i = 0; i < 25 && !last_back_face.same_object; i++) {
        last_back_face = load_back_face(s.pixel + vec2f(vec2(i % 5, i / 5) - 2));
    }
    return last_back_face.same_object;
}

fn find_unrefracted_back_face(s: Surface) -> VolumeExit {
    let to_plane = intersect_plane(Ray(s.position, -s.view), last_back_face.position, last_back_face.normal);
    return VolumeExit(min(to_plane, distance(last_back_face.position, s.position) + compute_pixel_footprint(s.position)), last_back_face.normal, 0.0);
}

// Steps to the plane of the last back face, which is exact for a slab and converges quickly on smooth surfaces. If that
// step would leave the interval that brackets the exit, it bisects the interval instead.
fn find_back_face_exit(ray: Ray) -> VolumeExit {
    const UNKNOWN = 1e30;
    let footprint = compute_pixel_footprint(ray.origin);
    let first_step = max(distance(last_back_face.position, ray.origin), 8.0 * footprint);
    let depth_rate = dot(ray.direction, frame.forward);
    var min_distance = estimated_chord;
    estimated_chord = 0.0;
    var back = last_back_face;
    var pixel = project_to_screen(back.position).xy;
    var t_inside = 0.0;
    var t_outside = UNKNOWN;
    var t = -UNKNOWN;
    for (var i = 0; i < 14; i++) {
        let t_plane = intersect_plane(ray, back.position, back.normal);
        // A ray reflected at a crease may start just past the other face.
        let started_outside = i > 0 && t_inside == 0.0 && t_plane <= 0.0 && -t_plane * dot(ray.direction, back.normal) < 4.0 * footprint;
        if (back.same_object && (abs(t_plane - t) < 2.0 * footprint || started_outside)) {
            last_back_face = back;
            t_inside = t_plane;
            pixel = project_to_screen(evaluate_ray(ray, t_plane)).xy;
            break;
        }
        if (t_outside - t_inside < 0.5 * footprint) { break; }
        let max_distance = max(3.0 * t_inside, 2.0 * first_step);
        t = select(0.5 * (t_inside + t_outside), max(2.0 * t_inside, first_step), t_outside == UNKNOWN);
        if (back.same_object && t_plane > t_inside + 0.01 * footprint && t_plane < min(t_outside, max_distance)) { t = t_plane; }
        t = max(t, min_distance);
        min_distance = 0.0;
        let point = evaluate_ray(ray, t);
        let sample_pixel = project_to_screen(point).xy;
        back = load_back_face(sample_pixel);
        // Where a nearer part of the object occludes the back face, the last one is extrapolated for a limited distance.
        let is_nearer = back.same_object && dot(back.position - ray.origin, frame.forward) < t_inside * depth_rate - 4.0 * footprint;
        let occluded = is_nearer && depth_rate > 0.3 && dot(last_back_face.normal, ray.direction) > 0.2;
        if (occluded) { back = last_back_face; }
        let is_in_front = dot(back.position - point, back.normal) > -select(0.0, footprint, occluded);
        // The plane of an edge-on face would classify the ray as inside at any distance.
        let in_range = select(dot(point - back.position, frame.forward) < 4.0 * footprint || get_edge_distance(sample_pixel) < 0.0, t < 4.0 * first_step, occluded);
        if (back.same_object && is_in_front && in_range) {
            t_inside = t;
            last_back_face = back;
            pixel = select(sample_pixel, pixel, occluded);
        } else {
            t_outside = t;
        }
    }
    let t_plane = intersect_plane(ray, last_back_face.position, last_back_face.normal);
    // If the search fails at a crease, the same face would reflect the ray again, as a speck. Assume a parallel far face.
    if (dot(ray.direction, last_back_face.normal) < 0.0 && dot(ray.direction, flat_entry_normal) < -0.5) { return VolumeExit(t_inside, -flat_entry_normal, 0.0); }
    let normal = filter_back_face_normal(pixel, last_back_face.normal);
    return VolumeExit(max(select(t_inside, t_plane, abs(t_plane - t_inside) < 4.0 * footprint), 0.0), normal.xyz, normal.w);
}
