// The output of a blended surface, for the blend states in alpha_mode.go.
#include "lighting.wgsl"

const STRAIGHT = 0u;
const PREMULTIPLIED = 1u;
const ADDITIVE = 2u;
const MULTIPLY = 3u;

override BLEND_EQUATION = 0u;

// Returns the output that leaves the image unchanged.
fn get_blend_identity() -> vec4f { return vec4(vec3(f32(BLEND_EQUATION == MULTIPLY)), 0.0); }

// opacity scales the surface's whole effect, which for PREMULTIPLIED alpha does not.
fn shade_blended(s: Surface, inputs: ShadingInputs, opacity: f32) -> vec4f {
    var transmittance = 1.0;
    if (has_fog()) { transmittance = compute_fog_transmittance(s.position); }
    return compute_blend_output(BLEND_EQUATION, compute_radiance(s, inputs), saturate(s.color.a), opacity, transmittance);
}

// transmittance is that of the fog in front of the surface.
fn compute_blend_output(equation: u32, radiance: vec3f, surface_alpha: f32, opacity: f32, transmittance: f32) -> vec4f {
    let alpha = surface_alpha * opacity;
    if (equation == MULTIPLY) {
        // The image already contains the fog in front of the surface, which one blend state cannot exempt. Fading the factor
        // instead is exact where what is behind has the fog's color.
        let factor = mix(vec3(1.0), radiance, alpha * transmittance);
        // On a transparent background, it is black with the alpha that darkens as much.
        return vec4(factor, saturate(1.0 - dot(factor, vec3(1.0 / 3.0))));
    }
    // The fog in front is restored only as far as the surface hides it.
    let coverage = select(alpha, 0.0, equation == ADDITIVE);
    let weight = select(alpha, opacity, equation == PREMULTIPLIED);
    return vec4(mix(frame.fog.color * coverage, radiance * weight, transmittance), coverage);
}
