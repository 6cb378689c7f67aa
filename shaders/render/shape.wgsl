// Ray-marched signed distance field (SDF) shapes. Each rasterizes the back faces of its bounding box and marches within it.
#include "blend.wgsl"
#include "fade.wgsl"
#include "local_casters.wgsl"
#include "shape_material_shader.wgsl"
#include "shape_outline.wgsl"
#include "transmission.wgsl"

const TRANSMISSION_GROUP = 2;

// Every shape is a core inflated by rounding. The core is a box, or a rectangle revolved around the Y axis.
struct ShapeData {
    to_world: mat3x4f, // rows
    to_local: mat3x3f,
    color: vec4f,
    core: vec3f, // the box's half extents; or the rectangle's, and its radius of revolution
    rounding: f32,
    bounds: vec3f,
    revolved: u32,
    material: u32,
    fade: f32,
}

@group(1) @binding(1) var<storage, read> shapes: array<ShapeData>;

var<private> shape: ShapeData;

// Returns the gradient and signed distance of a box.
fn evaluate_box_sdf(p: vec3f, core: vec3f) -> vec4f {
    let q = abs(p) - core;
    let nearest = max(max(q.x, q.y), q.z);
    let outside = max(q, vec3(0.0));
    let gradient = select(vec3f(q == vec3(nearest)), outside / max(nearest, 1e-30), nearest > 0.0);
    return vec4(normalize(gradient) * select(vec3(-1.0), vec3(1.0), p >= vec3(0.0)), length(outside) + min(nearest, 0.0));
}

// Returns the shape's gradient and signed distance, in local space.
fn evaluate_sdf(p: vec3f) -> vec4f {
    var f: vec4f;
    if (shape.revolved == 0u) {
        f = evaluate_box_sdf(p, shape.core);
    } else {
        let radius = length(p.xz);
        f = evaluate_box_sdf(vec3(radius - shape.core.z, p.y, 0.0), vec3(shape.core.xy, 1e30));
        let outward = select(vec2(1.0, 0.0), p.xz / radius, radius > 0.0);
        f = vec4(f.x * outward.x, f.y, f.x * outward.y, f.w);
    }
    return vec4(f.xyz, f.w - shape.rounding);
}

fn is_convex() -> bool { return shape.revolved == 0u || shape.core.z == 0.0; }

fn get_shape_origin() -> vec3f { return get_translation(shape.to_world); }

fn world_to_local(point: vec3f) -> vec3f { return shape.to_local * (point - get_shape_origin()); }

// Returns the normal of a sharp-edged box or cylinder. On an edge it selects one face, preferring those that face view.
fn compute_face_normal(p: vec3f, view: vec3f) -> vec3f {
    let signs = select(vec3(-1.0), vec3(1.0), p >= vec3(0.0));
    var normals = mat3x3f(signs.x, 0.0, 0.0, 0.0, signs.y, 0.0, 0.0, 0.0, signs.z);
    var face_distances = abs(p) - shape.core;
    if (shape.revolved != 0u) {
        normals[0] = vec3(p.x, 0.0, p.z);
        face_distances = vec3(length(p.xz) - shape.core.x, face_distances.y, -1e30);
    }
    face_distances -= 4.0 * compute_march_tolerance() * vec3f(view * normals <= vec3(0.0));
    if (face_distances.y >= max(face_distances.x, face_distances.z)) { return normals[1]; }
    return select(normals[0], normals[2], face_distances.z > face_distances.x);
}

// Returns the world-space normal at a local-space surface point that is viewed from the direction view.
fn compute_shape_normal(local: vec3f, view: vec3f) -> vec3f {
    if (shape.rounding == 0.0) { return safe_normalize(compute_face_normal(local, shape.to_local * view) * shape.to_local, frame.up); }
    return safe_normalize(evaluate_sdf(local).xyz * shape.to_local, frame.up);
}

// Returns the change of the normal over the world-space step. The finite difference covers 5% of step, so that it rarely
// crosses a sharp edge, whose curvature belongs to neither face.
fn compute_normal_derivative(local: vec3f, normal: vec3f, view: vec3f, step: vec3f) -> vec3f {
    let change = compute_shape_normal(local + shape.to_local * step * 0.05, view) - normal;
    return change * select(0.0, 20.0, dot(change, change) < 0.5);
}

fn get_longest_side() -> f32 { return 2.0 * max(max(shape.bounds.x, shape.bounds.y), shape.bounds.z); }

// Returns the entry and exit distances of a local-space ray through the bounding box.
fn intersect_bounds(ray: Ray) -> vec2f {
    let inverse = invert_direction(ray.direction);
    let t_centre = -ray.origin * inverse;
    let half_range = abs(inverse) * shape.bounds * 1.001;
    let t_min = t_centre - half_range;
    let t_max = t_centre + half_range;
    return vec2(max(max(t_min.x, t_min.y), t_min.z), min(min(t_max.x, t_max.y), t_max.z));
}

const MISS = -1.0;

// Sphere-traces from outside to the surface, within range. For a convex shape it steps to the tangent plane, which never
// overshoots and converges in a few steps.
fn march_from_outside(ray: Ray, range: vec2f, tolerance: f32) -> f32 {
    let direction_length = length(ray.direction);
    let start = Ray(evaluate_ray(ray, range.x), ray.direction);
    var t = 0.0;
    for (var i = 0; i < 96 && t <= range.y - range.x; i++) {
        let f = evaluate_sdf(evaluate_ray(start, t));
        let approach_rate = -dot(f.xyz, ray.direction);
        if (f.w < tolerance) { return range.x + t + max(f.w, -tolerance) / max(approach_rate, 0.1 * direction_length); }
        if (!is_convex()) {
            t += f.w / direction_length;
        } else if (approach_rate > 0.0) {
            t += f.w / approach_rate;
        } else {
            break;
        }
    }
    return MISS;
}

// Marches from start, inside, to the surface.
fn march_from_inside(ray: Ray, start: f32, tolerance: f32) -> f32 {
    let end = intersect_bounds(ray).y;
    if (is_convex()) {
        let back = march_from_outside(Ray(evaluate_ray(ray, end), -ray.direction), vec2(0.0, end - start), tolerance);
        return select(end - back, start, back == MISS);
    }
    let direction_length = length(ray.direction);
    var t = start;
    for (var i = 0; i < 96 && t < end; i++) {
        let f = evaluate_sdf(evaluate_ray(ray, t));
        let exit_rate = dot(f.xyz, ray.direction);
        if (f.w > -tolerance && exit_rate > 0.0) { return max(t - f.w / max(exit_rate, 0.1 * direction_length), start); }
        t += max(-f.w, 0.02 * shape.rounding) / direction_length;
    }
    return min(t, end);
}

// Returns the hit tolerance in local space: a small fraction of a pixel. A ray within it of a sharp edge gets the normal
// of neither face, so convex shapes, which may have such edges and converge quickly, use a much smaller one.
fn compute_march_tolerance() -> f32 {
    let pixel = compute_pixel_footprint(get_shape_origin()) * length(shape.to_local * frame.right);
    return clamp(select(0.02, 0.001, is_convex()) * pixel, 2e-6 * get_longest_side(), 1e-3 * get_longest_side());
}

struct Hit {
    distance: f32, // view depth, or MISS
    front: bool,
}

fn intersect_shape(pixel: vec2f) -> Hit {
    let world = compute_camera_ray(pixel);
    let ray = Ray(world_to_local(world.origin), shape.to_local * world.direction);
    let bounds = intersect_bounds(ray);
    let range = vec2(max(bounds.x, frame.near), bounds.y);
    var hit = Hit(MISS, true);
    if (range.x > range.y) { return hit; }
    var inside = bounds.x < frame.near;
    if (inside) { inside = evaluate_sdf(evaluate_ray(ray, frame.near)).w < 0.0; }
    if (inside) {
        hit = Hit(march_from_inside(ray, frame.near, compute_march_tolerance()), false);
    } else {
        hit.distance = march_from_outside(ray, range, compute_march_tolerance());
    }
    if (hit.distance > select(hit.distance, frame.far, frame.far > 0.0)) { hit.distance = MISS; }
    return hit;
}

fn compute_bind_pose_position(point: vec3f, footprint: f32) -> BindPosePosition {
    let scale = length(shape.to_local * frame.right);
    return BindPosePosition(world_to_local(point) / get_longest_side(), footprint * scale / get_longest_side(), transpose(shape.to_local) * (1.0 / scale));
}

fn compute_shape_surface(pixel: vec2f, hit: Hit) -> Surface {
    let ray = compute_camera_ray(pixel);
    var s: Surface;
    s.material = shape.material;
    s.pixel = floor(pixel) + 0.5;
    s.position = evaluate_ray(ray, hit.distance);
    s.view = -normalize(ray.direction);
    let local = world_to_local(s.position);
    let view = s.view * select(-1.0, 1.0, hit.front);
    s.normal = compute_shape_normal(local, view);
    s.front = hit.front;
    s.color = shape.color * materials[shape.material].color;
    // The offset to the next pixel, projected along the ray onto the tangent plane.
    let footprint = compute_pixel_footprint(s.position);
    let projection = view / max(abs(dot(s.view, s.normal)), 0.1);
    let x = (frame.right - projection * dot(frame.right, s.normal)) * footprint;
    let y = (projection * dot(frame.up, s.normal) - frame.up) * footprint;
    s.curvature = mat2x3f(compute_normal_derivative(local, s.normal, view, x), compute_normal_derivative(local, s.normal, view, y));
    s.bind_pose = compute_bind_pose_position(s.position, max(length(x), length(y)));
    return s;
}

fn can_find_all_exits() -> bool { return true; }

fn find_unrefracted_exit(s: Surface) -> VolumeExit { return find_exit(Ray(s.position, -s.view)); }

fn find_exit(ray: Ray) -> VolumeExit {
    // A ray that starts just outside and parallel to a face would be reflected repeatedly at the same point.
    let start = world_to_local(ray.origin);
    let tolerance = compute_march_tolerance();
    let f = evaluate_sdf(start);
    let distance = march_from_inside(Ray(start - f.xyz * max(f.w + 2.0 * tolerance, 0.0), shape.to_local * ray.direction), 0.0, tolerance);
    let point = evaluate_ray(ray, distance);
    let local = world_to_local(point);
    let normal = compute_shape_normal(local, ray.direction);
    let curvature = length(compute_normal_derivative(local, normal, ray.direction, (frame.right + frame.up) * compute_pixel_footprint(point)));
    let normal_noise = materials[shape.material].normal_noise;
    if (normal_noise.x == 0.0) { return VolumeExit(distance, normal, min(curvature, 0.3)); }
    return VolumeExit(distance, perturb_normal(normal, compute_bind_pose_position(point, compute_pixel_footprint(point)), normal_noise), min(curvature, 0.3));
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) shape: u32,
}

fn get_bounds_corner(vertex: u32) -> vec3f {
    // Bit i of each mask is a coordinate of vertex i in a strip of 14 around a cube.
    var corner = vec3f((vec3(0x287au, 0x02afu, 0x31e3u) >> vec3(vertex)) & vec3(1u)) * 2.0 - 1.0;
    if (determinant(shape.to_local) < 0.0) { corner.x = -corner.x; }
    return vec4(corner * shape.bounds * 1.001, 0.0) * shape.to_world + get_shape_origin();
}

@vertex
fn vs(@builtin(vertex_index) vertex: u32, @location(0) index: u32) -> Varyings {
    shape = shapes[index];
    var clip = frame.view_projection * vec4(get_bounds_corner(vertex), 1.0);
    // The far plane must not clip the box while the shape is still in front of it.
    clip.z = select(clip.z, select(clip.w - frame.near, 0.5, frame.orthographic != 0u), frame.far > 0.0);
    return Varyings(clip, index);
}

fn get_sample_position(index: u32) -> vec2f {
    var offsets = SAMPLE_POSITIONS;
    return offsets[index];
}

struct OpaqueOutput {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Runs per sample, so that silhouettes and intersections with meshes are antialiased like a mesh's.
@fragment
fn fs(in: Varyings, @builtin(sample_index) sample: u32) -> OpaqueOutput {
    shape = shapes[in.shape];
    let pixel = floor(in.clip.xy) + get_sample_position(sample);
    let hit = intersect_shape(pixel);
    if (hit.distance == MISS || ((compute_fade_mask(in.clip.xy, shape.fade) >> sample) & 1u) == 0u) { discard; }
    var s = compute_shape_surface(pixel, hit);
    var inputs = get_untextured_inputs(s);
    if (HAS_MATERIAL_SHADER) {
        let shaded = shade_nearest_surface(pixel, hit, materials[shape.material].cutoff);
        if (shaded.hit.distance == MISS) { discard; }
        s = shaded.surface;
        inputs = shaded.inputs;
    }
    return OpaqueOutput(shade_opaque(s, inputs), project_to_screen(s.position).z);
}

// Blends only the nearest surface.
@fragment
fn fs_blend(in: Varyings, @builtin(sample_index) sample: u32) -> OpaqueOutput {
    shape = shapes[in.shape];
    let pixel = floor(in.clip.xy) + get_sample_position(sample);
    let shaded = shade_nearest_surface(pixel, intersect_shape(pixel), -1.0);
    if (shaded.hit.distance == MISS) { discard; }
    return OpaqueOutput(shade_blended(shaded.surface, shaded.inputs, 1.0 - shape.fade), project_to_screen(shaded.surface.position).z);
}

struct TransmissionOutput {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) mask: u32,
}

// Returns the maximum local-space distance from a pixel's centre to its samples at point.
fn compute_sample_radius(point: vec3f) -> f32 {
    return 0.5 * compute_pixel_footprint(point) * (length(shape.to_local * frame.right) + length(shape.to_local * frame.up));
}

// Reports whether the ray of pixel is so far inside or outside the silhouette that all its samples hit, or all miss.
fn has_uniform_coverage(pixel: vec2f, hit: Hit) -> bool {
    let world = compute_camera_ray(pixel);
    if (hit.distance != MISS) {
        let point = evaluate_ray(world, hit.distance);
        return evaluate_sdf(world_to_local(evaluate_ray(world, hit.distance + 8.0 * compute_pixel_footprint(point)))).w < -compute_sample_radius(point);
    }
    // The ray must miss the shape inflated by the sample radius, within the bounding sphere.
    let ray = Ray(world_to_local(world.origin), shape.to_local * world.direction);
    let direction_length = length(ray.direction);
    let t_centre = -dot(ray.origin, ray.direction) / (direction_length * direction_length);
    let radius = length(shape.bounds);
    let sample_radius = compute_sample_radius(evaluate_ray(world, t_centre + radius / direction_length));
    return march_from_outside(ray, t_centre + vec2(-1.0, 1.0) * (radius + sample_radius) / direction_length, sample_radius) == MISS;
}

// Transmission is too expensive to shade per sample, so only coverage at the silhouette is marched per sample.
@fragment
fn fs_glass(in: Varyings) -> TransmissionOutput {
    shape = shapes[in.shape];
    let centre = floor(in.clip.xy) + 0.5;
    var out: TransmissionOutput;
    var pixel = centre;
    var hit = Hit(MISS, true);
    for (var i = 0u; i < 5u; i++) {
        let sample_position = select(floor(centre) + get_sample_position((i + 3u) % 4u), centre, i == 0u);
        let sample_hit = intersect_shape(sample_position);
        if (sample_hit.distance != MISS) { out.mask |= (1u << i) >> 1u; }
        if (hit.distance == MISS) {
            pixel = sample_position;
            hit = sample_hit;
        }
        if (i > 0u) { continue; }
        if (has_uniform_coverage(centre, hit)) {
            out.mask = select(15u, 0u, hit.distance == MISS);
            break;
        }
    }
    if (out.mask == 0u) {
        discard;
    } else {
        let s = compute_shape_surface(pixel, hit);
        let m = &materials[s.material];
        out.color = shade_transmission(s, s.front && (*m).is_volume != 0.0, vec4((*m).anisotropy.xyz, 0.0) * shape.to_world);
        out.depth = project_to_screen(s.position).z;
    }
    return out;
}

struct ShadowVaryings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat) caster: u32,
}

@vertex
fn vs_shadow(@builtin(vertex_index) vertex: u32, @location(0) caster: u32) -> ShadowVaryings {
    shape = shapes[get_caster_index(caster)];
    let position = get_bounds_corner(vertex);
    let cascade_position = world_to_cascade(position, caster >> CASTER_INDEX_BITS);
    return ShadowVaryings(cascade_to_atlas(vec3(cascade_position.xy, 0.5), caster >> CASTER_INDEX_BITS), position, caster);
}

// Marches along the direction of the shadow-casting light.
@fragment
fn fs_shadow(in: ShadowVaryings) -> @builtin(frag_depth) f32 {
    shape = shapes[get_caster_index(in.caster)];
    let ray = Ray(world_to_local(in.position), shape.to_local * -frame.light_axes[2]);
    let range = intersect_bounds(ray);
    var t = march_from_outside(Ray(evaluate_ray(ray, range.x), ray.direction), vec2(0.0, range.y - range.x), 1e-4 * get_longest_side());
    if (HAS_MATERIAL_SHADER) { t = skip_discarded_surfaces(Ray(in.position - frame.light_axes[2] * range.x, -frame.light_axes[2]), Hit(t, true), 1e-4 * get_longest_side()); }
    let cascade_position = world_to_cascade(in.position - frame.light_axes[2] * (range.x + t), in.caster >> CASTER_INDEX_BITS);
    if (t == MISS || get_dither_threshold(in.clip.xy) < shape.fade) { discard; }
    return saturate(cascade_position.z);
}

@vertex
fn vs_local_shadow(@builtin(vertex_index) vertex: u32, @location(0) caster: u32) -> ShadowVaryings {
    shape = shapes[get_local_caster_index(caster)];
    let position = get_bounds_corner(vertex);
    return ShadowVaryings(face_to_clip(world_to_face(position, caster), caster), position - shadow_maps[get_map_index(caster)].position, caster);
}

// Marches from a point or spot light, to which in.position is relative.
@fragment
fn fs_local_shadow(in: ShadowVaryings) -> @builtin(frag_depth) f32 {
    shape = shapes[get_local_caster_index(in.caster)];
    let ray = Ray(world_to_local(shadow_maps[get_map_index(in.caster)].position), shape.to_local * in.position);
    let range = intersect_bounds(ray);
    // Thin walls are long, so the tolerance follows the shortest side as far as precision allows.
    let tolerance = max(1e-3 * min(min(shape.bounds.x, shape.bounds.y), shape.bounds.z), 2e-6 * get_longest_side());
    var t: f32;
    let is_inside = range.x < 0.0 && evaluate_sdf(ray.origin).w < 0.0;
    if (is_inside) {
        t = march_from_inside(ray, 0.0, tolerance);
    } else {
        t = march_from_outside(ray, vec2(max(range.x, 0.0), range.y), tolerance);
    }
    if (HAS_MATERIAL_SHADER) { t = skip_discarded_surfaces(Ray(shadow_maps[get_map_index(in.caster)].position, in.position), Hit(t, !is_inside), tolerance); }
    if (t == MISS || get_dither_threshold(in.clip.xy) < shape.fade) { discard; }
    return saturate(in.clip.z / max(t, 1e-20));
}
