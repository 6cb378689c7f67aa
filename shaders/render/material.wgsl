// The material data buffer, and the surface point of a mesh or shape that is being shaded.
#include "frame.wgsl"
#include "noise.wgsl"

// If false, the pipeline has no bump noise, and every triangle of a part has the same winding.
override IS_GENERAL = true;

const TRACED_VOLUME = 1.0;
const BAKED_VOLUME = 2.0;

struct MaterialData {
    color: vec4f,
    specular: f32, // Phong specular intensity, or PBR F90
    shininess: f32,
    model_color_weight: f32, // 0 ignores the model's vertex colors and base color texture
    shading_model: u32,      // 0 for lambert and phong
    bump: vec2f,             // amount and scale
    cutoff: f32,
    maps: u32,              // a bit for each texture that is present
    pbr: vec4f,             // metallic, roughness, normal scale and occlusion strength
    emissive: vec3f,        // the model's emissive factor, which multiplies its texture
    entity_emissive: vec3f, // the entity's emission, which is added
    reflectance: vec3f,     // dielectric F0
    ior_reflectance: f32,   // the same, before the specular factors
    // The ten transmission parameters.
    @align(16) ior: f32,
    dispersion: f32,    // the IOR of green light minus that of red
    blur_angle: f32,    // transmission roughness, in radians
    is_volume: f32, // 0 for a thin wall, TRACED_VOLUME or BAKED_VOLUME
    anisotropy: vec4f,  // blur direction, and angle in radians
    attenuation: vec4f, // log2 of the attenuation color, and the attenuation distance
    reflection: vec2f,   // strength and roughness
    normal_noise: vec2f, // amount and scale
    highlight: f32,
    transmission: f32,
    layer_row: u32,       // one more than the row whose shader_values contain its LayerData, or 0
    is_single_sided: u32, // for a transmission layer
    @align(16) animated_uvs: vec3u, // the maps whose transforms are animated, those that read the second set, and the transforms' row
    // For a material shader: the translation and scale from a bind-pose position to model space, and the bits of its params.
    bind_pose_transform: vec4f,
    shader_values: array<vec4u, 6>,
}

@group(1) @binding(0) var<storage, read> materials: array<MaterialData>;

// The bind-pose position, at which procedural noise is evaluated.
struct BindPosePosition {
    position: vec3f,   // in units of the model's longest side
    footprint: f32,    // of a pixel, in those units
    to_world: mat3x3f, // transforms a bind-pose gradient to the deformed surface
}

struct Surface {
    material: u32,
    pixel: vec2f,
    position: vec3f,
    view: vec3f,        // toward the camera
    normal: vec3f,      // outward
    curvature: mat2x3f, // screen-space derivatives of the normal
    front: bool,
    color: vec4f,
    bind_pose: BindPosePosition,
}

// The material properties at an opaque surface point, after textures are applied.
struct ShadingInputs {
    normal: vec3f, // outward
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3f,
}

// What a mesh's maps read of a point, besides its Surface.
struct MapCoordinates {
    position: vec3f, // at the pixel's centre, so that it has derivatives
    uvs: vec4f,      // both sets
    instance: u32,
    tangent: vec4f, // the mesh's own, with the sign of the bitangent, or zeros
}

// What a material shader reads of a point, besides its Surface.
struct SurfaceAttributes {
    uv: vec2f,
    color: vec4f,
    bind_pose: vec3f,
}

// Set where a material shader discards.
var<private> is_discarded: bool;

// Returns a surface for a vertex or a shadow, which are the same in every view. It is seen along its normal.
fn create_view_independent_surface(material: u32, position: vec3f, normal: vec3f) -> Surface {
    return Surface(material, vec2(0.0), position, normal, normal, mat2x3f(), true, vec4(1.0), BindPosePosition());
}

fn get_untextured_inputs(s: Surface) -> ShadingInputs {
    let m = &materials[s.material];
    return ShadingInputs(s.normal, (*m).pbr.x, (*m).pbr.y, 1.0, (*m).emissive + (*m).entity_emissive);
}

// Perturbs normal by the gradient of noise, with pattern as (amount, scale). Detail smaller than a pixel fades out.
fn perturb_normal(normal: vec3f, bind_pose: BindPosePosition, pattern: vec2f) -> vec3f {
    if (pattern.x == 0.0) { return normal; }
    let amount = pattern.x * (1.0 - smoothstep(0.25, 0.75, bind_pose.footprint * pattern.y));
    let slope = bind_pose.to_world * compute_noise_gradient(bind_pose.position * pattern.y) * amount;
    return safe_normalize(normal - slope + normal * dot(slope, normal), normal);
}

// Estimates the angle, in radians, by which perturb_normal varies within a pixel.
fn compute_noise_spread(bind_pose: BindPosePosition, pattern: vec2f) -> f32 { return pattern.x * min(2.0 * bind_pose.footprint * pattern.y, 0.6); }

// Returns the variance of the normal within a pixel, for specular antialiasing.
fn compute_normal_variance(s: Surface, pattern: vec2f) -> f32 {
    let noise_spread = compute_noise_spread(s.bind_pose, pattern);
    return min(0.25 * (dot(s.curvature[0], s.curvature[0]) + dot(s.curvature[1], s.curvature[1]) + noise_spread * noise_spread), 0.2);
}
