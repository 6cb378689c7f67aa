// Smoothing kernels with support radius neighborRadius, each times a particle's volume, so that water at rest has density 1.
#include "@builtin::systems.procgen.grid"

const PI = 3.14159265;

fn compute_volume() -> f32 { return pow(params.spacing / params.neighborRadius, 3.0); }

fn evaluate_poly6(distance: f32) -> f32 {
    let q = distance / params.neighborRadius;
    let falloff = max(1.0 - q * q, 0.0);
    return compute_volume() * 315.0 / (64.0 * PI) * falloff * falloff * falloff;
}

// The slope of the spiky kernel, which unlike poly6's is non-zero at distance 0, so it separates coincident particles.
fn evaluate_spiky_slope(distance: f32) -> f32 {
    let falloff = 1.0 - distance / params.neighborRadius;
    return compute_volume() * 45.0 / (PI * params.neighborRadius) * falloff * falloff;
}
