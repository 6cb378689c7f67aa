// Calls a material shader, whose names of module scope have the prefix "user_". A pipeline without one has
// no_material_shader.wgsl instead.
#include "local_lights.wgsl"

const HAS_MATERIAL_SHADER = true;
const REPLACES_LIGHTING = user_SINEW_REPLACES_LIGHTING;

// What apply_surface_shader leaves for the lighting functions.
var<private> shader_input: user_SurfaceInput;
var<private> shader_surface: user_Surface;

fn load_shader_input(s: Surface, attributes: SurfaceAttributes) -> user_SurfaceInput {
    let m = &materials[s.material];
    user_sinew_load_params((*m).shader_values);
    let bind_position = attributes.bind_pose * (*m).bind_pose_transform.w + (*m).bind_pose_transform.xyz;
    return user_SurfaceInput(s.position + frame.position, s.normal, attributes.uv, attributes.color, frame.time, bind_position, s.view, s.front);
}

// The offset is limited to the distance that culling allows for.
fn apply_vertex_shader(s: ptr<function, Surface>, attributes: SurfaceAttributes) {
    var vertex = user_Vertex(vec3(0.0), (*s).normal);
    user_displace_vertex(load_shader_input(*s, attributes), &vertex);
    let distance = length(vertex.offset);
    (*s).position += select(safe_normalize(vertex.offset, vec3(0.0)) * user_SINEW_MAX_DISPLACEMENT, vertex.offset, distance <= user_SINEW_MAX_DISPLACEMENT);
    (*s).normal = normalize_or(vertex.normal, (*s).normal);
}

// Sets is_discarded.
fn apply_surface_shader(s: ptr<function, Surface>, inputs: ptr<function, ShadingInputs>, attributes: SurfaceAttributes) {
    is_discarded = false;
    shader_input = load_shader_input(*s, attributes);
    var surface = user_Surface((*s).color, (*inputs).normal, (*inputs).metallic, (*inputs).roughness, (*inputs).occlusion, (*inputs).emissive);
    user_shade_surface(shader_input, &surface);
    shader_surface = surface;
    (*s).color = max(surface.color, vec4(0.0));
    *inputs = ShadingInputs(normalize_or(surface.normal, (*s).normal), saturate(surface.metallic), saturate(surface.roughness), saturate(surface.occlusion), surface.emissive);
}

// normal is the shading normal, on the side of the viewer.
fn apply_light_shader(normal: vec3f, light: LightSample) -> vec3f {
    shader_surface.normal = normal;
    return user_shade_light(shader_input, shader_surface, user_Light(light.direction, light.color, light.scale / max(light.cosine, 1e-20)));
}

fn apply_ambient_shader(normal: vec3f, irradiance: vec3f) -> vec3f {
    shader_surface.normal = normal;
    return user_shade_ambient(shader_input, shader_surface, irradiance);
}
