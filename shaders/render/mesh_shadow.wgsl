// Draws meshes into shadow maps.
#include "alpha_test.wgsl"
#include "cascades.wgsl"
#include "fade.wgsl"
#include "local_casters.wgsl"
#include "maps.wgsl"

// The material has an alpha mode or the instance is fading, so the caster is alpha-tested.
override ALPHA_TESTED = false;

struct ShadowVaryings {
    @builtin(position) clip: vec4f,
    @location(1) uvs: vec4f,
    @location(2) alpha: vec3f, // alpha, cutoff and fade
    @location(3) bind_pose: vec3f,
    // Only a material shader reads the rest, and animated UVs the material.
    @location(4) position: vec3f,
    @location(5) normal: vec3f,
    @location(6) color: vec4f,
    @location(7) @interpolate(flat) material: u32,
}

// Returns the varyings of a vertex of the instance with this index. Their clip is its position, not yet projected.
fn transform_caster(vertex: Vertex, index: u32) -> ShadowVaryings {
    let v = morph_attributes(vertex);
    let instance = &instances[index];
    let world = compute_world_vertex(v, index, false);
    var out: ShadowVaryings;
    out.clip = vec4(world.position, 1.0);
    if (ALPHA_TESTED) {
        let m = &materials[(*instance).material];
        out.uvs = get_uvs(v);
        out.bind_pose = v.bind_pose;
        out.alpha = vec3((*instance).color.a * world.color.a * v.color.a * (*m).color.a, (*m).cutoff, (*instance).fade);
    }
    if (ALPHA_TESTED && HAS_MATERIAL_SHADER) {
        out.position = world.position;
        out.normal = world.normal;
        out.color = compute_vertex_color(index, world.color, v.color);
    }
    if (ALPHA_TESTED && (HAS_MATERIAL_SHADER || HAS_ANIMATED_UVS)) { out.material = (*instance).material; }
    return out;
}

@vertex
fn vs_shadow(in: Vertex) -> ShadowVaryings {
    let v = set_builtins(in, in.index, in.instance);
    var out = transform_caster(v, get_caster_index(v.instance_index));
    let cascade = v.instance_index >> CASTER_INDEX_BITS;
    out.clip = cascade_to_atlas(world_to_cascade(out.clip.xyz, cascade), cascade);
    return out;
}

@vertex
fn vs_local_shadow(in: Vertex) -> ShadowVaryings {
    let v = set_builtins(in, in.index, in.instance);
    var out = transform_caster(v, get_local_caster_index(v.instance_index));
    out.clip = face_to_clip(world_to_face(out.clip.xyz, v.instance_index), v.instance_index);
    return out;
}

// Reports whether a texel of the shadow map is removed by the alpha test, a material shader or fading.
fn fails_alpha_test(in: ShadowVaryings) -> bool {
    select_uv_transforms(in.material);
    var alpha = in.alpha.x * sample_base_color(in.uvs).a;
    if (HAS_MATERIAL_SHADER) { alpha = apply_shadow_shader(in); }
    let minified = sample_coverage(in.uvs, alpha, in.alpha.y);
    let coverage = mix(f32(alpha >= in.alpha.y), minified.fraction, minified.weight);
    let layer_offset = select(0.0, 0.25 * f32(hash_layer(in.bind_pose)), minified.weight > 0.0);
    return is_discarded || fract(get_dither_threshold(in.clip.xy) + layer_offset) < 1.0 - coverage * (1.0 - in.alpha.z);
}

@fragment
fn fs_shadow(in: ShadowVaryings) {
    if (fails_alpha_test(in)) { discard; }
}
