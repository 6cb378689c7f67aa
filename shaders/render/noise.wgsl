// Returns a pseudorandom vector in [-1, 1] for a lattice point.
fn hash_lattice_point(cell: vec3i) -> vec3f {
    let c = bitcast<vec3u>(cell) * vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    var h = c.x + c.y + c.z;
    h = (h ^ (h >> 15u)) * 0x2c1b3c6du;
    h = (h ^ (h >> 13u)) * 0x297a2d39u;
    return vec3f((vec3(h) >> vec3(2u, 12u, 22u)) & vec3(1023u)) / 511.5 - 1.0;
}

// Returns the analytic gradient of Perlin noise with one cell per unit.
fn compute_noise_gradient(position: vec3f) -> vec3f {
    // Rotating the lattice keeps it from aligning with the faces of a box.
    let rotation = mat3x3f(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);
    let p = rotation * position;
    let f = fract(p);
    let fade = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let fade_derivative = 30.0 * f * f * (f - 1.0) * (f - 1.0);
    var sum = vec3(0.0);
    for (var i = 0; i < 8; i++) {
        let corner = (vec3(i) >> vec3(0u, 1u, 2u)) & vec3(1);
        let side = vec3f(corner);
        let gradient = hash_lattice_point(vec3i(floor(p)) + corner);
        let w = mix(1.0 - fade, fade, side);
        sum += gradient * (w.x * w.y * w.z) + dot(gradient, f - side) * (2.0 * side - 1.0) * fade_derivative * w.yzx * w.zxy;
    }
    return sum * rotation;
}
