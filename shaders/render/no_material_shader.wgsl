// Replaces material_shader.wgsl in the built-in pipelines, where the constants compile every call out.
#include "local_lights.wgsl"

const HAS_MATERIAL_SHADER = false;
const REPLACES_LIGHTING = false;

fn apply_vertex_shader(s: ptr<function, Surface>, attributes: SurfaceAttributes) {}
fn apply_surface_shader(s: ptr<function, Surface>, inputs: ptr<function, ShadingInputs>, attributes: SurfaceAttributes) {}
fn apply_light_shader(normal: vec3f, light: LightSample) -> vec3f { return vec3(0.0); }
fn apply_ambient_shader(normal: vec3f, irradiance: vec3f) -> vec3f { return vec3(0.0); }
