// The surface of a mesh at a pixel, from its triangle's interpolated values.
#include "lighting.wgsl"
#include "maps.wgsl"
#include "mesh_instance.wgsl"

// If false, the fragment stage reads the instance's color and material itself. The number of varyings, far more than
// the arithmetic, bounds the rate of vertices, and drivers remove those that are not read.
override HAS_VERTEX_COLORS = true;
// If false, the curvature comes from the centroid-interpolated normal, which is noisy at edges but saves three varyings.
override HAS_GLOSS = true;

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    // At a triangle's edge the pixel centre may lie outside it. Derivatives need the extrapolated values there, and
    // shading needs centroid-interpolated ones.
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) centroid: vec4f, // normal and view depth
    @location(3) color: vec4f,
    @location(4) uvs: vec4f,
    @location(5) bind_pose: vec3f,
    @location(6) @interpolate(flat) ids: vec4u, // material, object, instance index, and the triangle's flags above first_block
    @location(7) tangent: vec4f,
}

// Returns the product of the colors of the instance in row, the domain's point and the vertex.
fn compute_vertex_color(row: u32, point_color: vec4f, vertex_color: vec4f) -> vec4f {
    return instances[row].color * point_color * mix(vec4(1.0), vertex_color, materials[instances[row].material].model_color_weight);
}

// Derives the mapping from the bind pose to the deformed surface from the screen-space derivatives of both.
fn compute_bind_pose_position(in: Varyings) -> BindPosePosition {
    let deformed = differentiate(in.position, POSITION_VARYING);
    let bind_pose = differentiate(in.bind_pose, BIND_POSE_VARYING);
    let m = &materials[in.ids.x];
    if ((*m).bump.x + (*m).normal_noise.x == 0.0) { return BindPosePosition(); }
    let footprint = max(length(bind_pose[0]), length(bind_pose[1]));
    let a = deformed * (1.0 / max(max(length(deformed[0]), length(deformed[1])), 1e-15));
    let b = bind_pose * (1.0 / max(footprint, 1e-15));
    let face_normal = cross(a[0], a[1]);
    let area = max(length(face_normal), 1e-6);
    let dual = mat2x3f(cross(a[1], face_normal), cross(face_normal, a[0])) * (1.0 / (area * area));
    return BindPosePosition(in.bind_pose, footprint, dual * transpose(b) * sqrt(area / max(length(cross(b[0], b[1])), 1e-6)));
}

fn get_vertex_color(in: Varyings) -> vec4f {
    if (HAS_VERTEX_COLORS) { return in.color; }
    return instances[in.ids.z].color;
}

fn compute_mesh_surface(in: Varyings, front_facing: bool) -> Surface {
    let front = front_facing != (IS_GENERAL && (in.ids.w & MIXED_WINDING) != 0u);
    var material = in.ids.x;
    if (!HAS_VERTEX_COLORS) { material = instances[in.ids.z].material; }
    let m = &materials[material];
    select_uv_transforms(material);
    let ray = compute_camera_ray(in.clip.xy);
    var s: Surface;
    s.material = material;
    s.pixel = in.clip.xy;
    s.position = evaluate_ray(ray, in.centroid.w);
    s.view = -normalize(ray.direction);
    s.normal = normalize_or(in.centroid.xyz, select(-s.view, s.view, front));
    var normal = in.centroid.xyz;
    if (HAS_GLOSS) { normal = in.normal; }
    s.curvature = differentiate(normal, NORMAL_VARYING);
    s.front = front;
    s.color = max(get_vertex_color(in), vec4(0.0)) * (*m).color * mix(vec4(1.0), sample_base_color(in.uvs), (*m).model_color_weight);
    if (IS_GENERAL) { s.bind_pose = compute_bind_pose_position(in); }
    return s;
}

// Samples the material textures and runs the material shader, which need derivatives. Lighting needs none, so it is skipped
// for discarded pixels.
fn sample_shading_inputs(in: Varyings, s: ptr<function, Surface>) -> ShadingInputs {
    var inputs = get_untextured_inputs(*s);
    let coordinates = MapCoordinates(in.position, in.uvs, in.ids.z & (SKIP_FRONT - 1u), in.tangent);
    if (HAS_EXTRA_MAPS) { apply_maps(*s, &inputs, coordinates); }
    if (HAS_LAYERS) { sample_layers(*s, &inputs, coordinates); }
    if (HAS_MATERIAL_SHADER) { apply_surface_shader(s, &inputs, SurfaceAttributes(in.uvs.xy, get_vertex_color(in), in.bind_pose)); }
    return inputs;
}
