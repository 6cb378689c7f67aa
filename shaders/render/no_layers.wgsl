// Replaces layers.wgsl in the pipelines of materials without layers, which thus do not compile it.
#include "material.wgsl"

const HAS_LAYERS = false;

fn sample_layers(s: Surface, inputs: ptr<function, ShadingInputs>, in: MapCoordinates) {}
fn compute_layered_lighting(s: Surface, inputs: ShadingInputs, normal: vec3f, variance: f32) -> vec3f { return vec3(0.0); }
