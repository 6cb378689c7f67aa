#include "@builtin::systems.procgen.random"

// Returns value noise in [0, 1), with one cell per unit.
fn compute_noise(position: vec3f) -> f32 {
    let fraction = smoothstep(vec3(0.0), vec3(1.0), fract(position));
    var sum = 0.0;
    for (var i = 0; i < 8; i++) {
        let corner = (vec3(i) >> vec3(0u, 1u, 2u)) & vec3(1);
        let cell = bitcast<vec3u>(vec3i(floor(position)) + corner);
        let weights = mix(1.0 - fraction, fraction, vec3f(corner));
        sum += weights.x * weights.y * weights.z * zero_random(cell.x + cell.y * 7919u, cell.z);
    }
    return sum;
}
