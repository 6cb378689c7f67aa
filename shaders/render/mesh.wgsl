// Mesh shaders. The including file defines transform_vertex, transform_direction, get_uvs and TRANSMISSION_GROUP.
#include "alpha_test.wgsl"
#include "blend.wgsl"
#include "derivatives.wgsl"
#include "fade.wgsl"
#include "mesh_material_shader.wgsl"
#include "mesh_outline.wgsl"
#include "mesh_surface.wgsl"
#include "mesh_transmission.wgsl"
#include "mesh_shadow.wgsl"
#include "streams.wgsl"
#include "vertex_block.wgsl"

@group(1) @binding(2) var<storage, read> vertex_blocks: array<VertexBlock>;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
    @location(0) instance_index: u32,
    @location(1) bind_pose: vec3f,
    @location(2) color: vec4f,
    @location(3) uvs: vec4f, // both sets
    @location(4) first_block: u32, // the VertexBlock of vertex index 0
    @location(5) stream_word: u32, // see streams.wgsl
}

// Direct3D 12 adds a draw's base vertex and first instance to these built-ins only where an entry point reads them by
// name. So an entry point passes its Vertex to nothing but this, as set_builtins(in, in.index, in.instance).
fn set_builtins(in: Vertex, index: u32, instance: u32) -> Vertex {
    var v = in;
    v.index = index;
    v.instance = instance;
    return v;
}

struct WorldVertex {
    position: vec3f,
    normal: vec3f,
    color: vec4f,
    domain_instance: u32, // the instance's index within a domain
}

// The fraction of its view depth by which a vertex is moved toward the camera for the depth test.
override DEPTH_OFFSET = 0.0;

fn project_vertex(position: vec3f) -> vec4f {
    var clip = frame.view_projection * vec4(position, 1.0);
    if (DEPTH_OFFSET != 0.0) { clip.z += DEPTH_OFFSET * select(frame.near, abs(frame.depth_slope * dot(position, frame.forward)), frame.orthographic != 0u); }
    return clip;
}

@vertex
fn vs_depth(in: Vertex) -> @builtin(position) vec4f {
    let v = set_builtins(in, in.index, in.instance);
    return project_vertex(compute_world_vertex(morph_attributes(v), v.instance_index, false).position);
}

@vertex
fn vs(in: Vertex) -> Varyings {
    var v = morph_attributes(set_builtins(in, in.index, in.instance));
    // With both flags, each point of a domain has two instances: its back faces, and then its front faces.
    if (ALPHA_TESTED && v.instance_index >= (SKIP_FRONT | SKIP_BACK)) {
        v.instance_index ^= select(SKIP_BACK, SKIP_FRONT, v.instance % 2u == 1u);
        v.instance /= 2u;
    }
    let row = v.instance_index & (SKIP_FRONT - 1u);
    let instance = instances[row];
    let world = compute_world_vertex(v, row, true);

    var out: Varyings;
    out.clip = project_vertex(world.position);
    out.position = world.position;
    out.normal = world.normal;
    out.centroid = vec4(world.normal, dot(world.position, frame.forward));
    out.color = compute_vertex_color(row, world.color, v.color);
    out.uvs = get_uvs(v);
    out.bind_pose = v.bind_pose;
    if (HAS_TANGENTS) { out.tangent = compute_world_tangent(v, instance.transform); }
    let flags = instance.object & (CULL_IN_SHADER | select(0u, MIXED_WINDING, is_vertex_mirrored(v.first_block, v.index)));
    out.ids = vec4(instance.material, (instance.object & (CULL_IN_SHADER - 1u)) + world.domain_instance * 0x9e3779b1u, v.instance_index, flags | (v.first_block & (CULL_IN_SHADER - 1u)));
    return out;
}

@fragment
fn fs(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var s = compute_mesh_surface(in, front);
    let inputs = sample_shading_inputs(in, &s);
    return shade_opaque(s, inputs);
}

struct MaskedOutput {
    @location(0) color: vec4f,
    @builtin(sample_mask) mask: u32,
}

fn is_rejected(in: Varyings, s: Surface) -> bool { return is_discarded || (!s.front && (in.ids.w & CULL_IN_SHADER) != 0u); }

fn shade_samples(in: Varyings, s: Surface, inputs: ShadingInputs, mask: u32) -> MaskedOutput {
    if (mask == 0u || is_rejected(in, s)) { return MaskedOutput(); }
    return MaskedOutput(shade_opaque(s, inputs), mask);
}

// Alpha-to-coverage around the cutoff, which antialiases the edge like a triangle's. Returns the covered samples.
fn compute_alpha_mask(in: Varyings, s: Surface) -> u32 {
    let m = &materials[s.material];
    // Lavapipe reads a storage buffer as zeros just outside a triangle, so the material must stay out of the derivative.
    let alpha = saturate(in.color.a) * sample_base_color(in.uvs).a;
    let alpha_gradient = max(abs(dpdx(alpha)), abs(dpdy(alpha))) * (*m).color.a;
    let filtered_alpha = saturate(s.color.a);
    // A transparent texel has no color, so the smoothed edge must not extend to it.
    let has_color = filtered_alpha > 0.0 || (*m).cutoff <= 0.0;
    let edge_coverage = saturate((filtered_alpha - (*m).cutoff + ALPHA_TOLERANCE) / max(alpha_gradient, 1e-5) + 0.5) * f32(has_color);
    let minified = sample_coverage(in.uvs, filtered_alpha, (*m).cutoff);
    let sample_count = u32(mix(4.0 * edge_coverage + 0.5, 4.0 * minified.fraction + get_dither_threshold(in.clip.xy), minified.weight));
    // Overlapping instances cover different samples. Their rows would vary with the scene's history, so they are not used.
    let instance = &instances[in.ids.z];
    let position_hash = dot(bitcast<vec3u>(vec4(0.0, 0.0, 0.0, 1.0) * (*instance).transform + 0.1), vec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u)) >> 30u;
    let rotation = select(0u, (hash_layer(in.bind_pose) + in.ids.y - (*instance).object + position_hash) & 3u, minified.weight > 0.0);
    return ((((1u << sample_count) - 1u) * 0x11u) >> rotation) & 15u;
}

// Draws masked materials and fading instances.
@fragment
fn fs_mask(in: Varyings, @builtin(front_facing) front: bool) -> MaskedOutput {
    var s = compute_mesh_surface(in, front);
    let inputs = sample_shading_inputs(in, &s);
    return shade_samples(in, s, inputs, compute_alpha_mask(in, s) & compute_fade_mask(in.clip.xy, instances[in.ids.z].fade));
}

// The alpha above which a pixel of an alpha-blended material is opaque. It must match the constant in systems/render.
const OPAQUE_ALPHA = 0.995;

// Draws the opaque pixels of an alpha-blended material with depth writes, which resolves a mesh's self-occlusion.
@fragment
fn fs_opaque_texels(in: Varyings, @builtin(front_facing) front: bool) -> MaskedOutput {
    var s = compute_mesh_surface(in, front);
    let inputs = sample_shading_inputs(in, &s);
    return shade_samples(in, s, inputs, select(0u, 15u, s.color.a > OPAQUE_ALPHA));
}

@fragment
fn fs_blend(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var s = compute_mesh_surface(in, front);
    let inputs = sample_shading_inputs(in, &s);
    let has_effect = (s.color.a > 0.0 || BLEND_EQUATION == PREMULTIPLIED) && (s.color.a <= OPAQUE_ALPHA || BLEND_EQUATION != STRAIGHT);
    if (!has_effect || is_rejected(in, s) || (in.ids.z & select(SKIP_BACK, SKIP_FRONT, s.front)) != 0u) { return get_blend_identity(); }
    // With STRAIGHT, the instance's alpha contains its fade.
    var opacity = 1.0;
    if (BLEND_EQUATION != STRAIGHT) { opacity -= instances[in.ids.z & (SKIP_FRONT - 1u)].fade; }
    return shade_blended(s, inputs, opacity);
}

@fragment
fn fs_back_face(in: Varyings) -> BackFaceTexel {
    let s = compute_mesh_surface(in, false);
    return pack_back_face(s.position, perturb_normal(s.normal, s.bind_pose, materials[s.material].normal_noise), in.ids.y);
}

// The depth prepass of occluders and transmissive meshes, so that only the nearest surface is shaded.
@fragment
fn fs_depth() -> @location(0) vec4f { return vec4(0.0); }

// Returns the point on the triangle at the centroid of the samples in mask. Lavapipe's centroid may lie off its plane.
fn compute_sample_centroid(in: Varyings, mask: u32) -> vec3f {
    let covered = vec4f((vec4(mask) >> vec4(0u, 1u, 2u, 3u)) & vec4(1u));
    let ray = compute_camera_ray(floor(in.clip.xy) + (SAMPLE_POSITIONS * covered) / max(dot(covered, vec4(1.0)), 1.0));
    let face_normal = safe_normalize(cross(dpdx(in.position), dpdy(in.position)), frame.forward);
    let cosine = dot(face_normal, ray.direction);
    return evaluate_ray(ray, select(dot(face_normal, in.position - ray.origin) / cosine, in.centroid.w, abs(cosine) < 1e-4));
}

fn compute_glass_surface(in: Varyings, front: bool, triangle_point: vec3f) -> Surface {
    var s = compute_mesh_surface(in, front);
    s.position = evaluate_ray(compute_camera_ray(s.pixel), dot(triangle_point, frame.forward));
    return s;
}

// Initializes the exit search of solid glass, and reports whether there is a volume behind s.
fn begin_glass_volume(in: Varyings, s: Surface, triangle_point: vec3f) -> bool {
    if (materials[s.material].is_volume != TRACED_VOLUME) { return false; }
    return begin_mesh_volume(s, triangle_point, instances[in.ids.z], in.ids.y, bitcast<u32>(bitcast<i32>(in.ids.w << 2u) >> 2u));
}

// Returns the direction of anisotropic transmission roughness, in world space.
fn get_blur_direction(in: Varyings, s: Surface) -> vec3f {
    return transform_direction(vec4(materials[s.material].anisotropy.xyz, 0.0) * instances[in.ids.z].transform);
}

@fragment
fn fs_glass(in: Varyings, @builtin(front_facing) front: bool, @builtin(sample_mask) mask: u32) -> @location(0) vec4f {
    let triangle_point = compute_sample_centroid(in, mask);
    let s = compute_glass_surface(in, front, triangle_point);
    let is_volume = begin_glass_volume(in, s, triangle_point);
    if (is_spurious_sample(s)) { discard; }
    return shade_transmission(s, is_volume, get_blur_direction(in, s));
}
