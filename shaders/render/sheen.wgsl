// The BRDF of KHR_materials_sheen: Conty and Kulla's "Charlie" distribution and visibility.

// Below this the lobe is too narrow to sample once per pixel.
const MIN_SHEEN_ROUGHNESS = 0.07;

// Returns their curve fit of the masking term Λ.
fn compute_sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let t = (1.0 - alpha) * (1.0 - alpha);
    let k = mix(vec4(21.5473, 3.82987, 0.19823, -1.9776), vec4(25.3245, 3.32435, 0.16801, -1.27393), t);
    let x = vec2(max(min(cosine, 1.0 - cosine), 1e-20), 0.5);
    let fit = k.x / (1.0 + k.y * pow(x, k.zz)) + k.w * x + mix(-4.32054, -4.85967, t);
    return exp(select(2.0 * fit.y - fit.x, fit.x, cosine < 0.5));
}

// Returns the BRDF of white sheen times π and cos_light.
fn evaluate_sheen(cos_light: f32, cos_view: f32, n_dot_h: f32, roughness: f32) -> f32 {
    let alpha = roughness * roughness;
    let distribution = (1.0 + 0.5 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-20), 0.5 / alpha);
    return distribution / (4.0 * cos_view * (1.0 + compute_sheen_lambda(cos_view, alpha) + compute_sheen_lambda(cos_light, alpha)));
}

// Returns the directional albedo of white sheen. Its logarithm is a polynomial, fitted by least squares to the integral of
// evaluate_sheen with a mean error of 0.003 and a maximum of 0.015. A LUT would cost every scene the time to render it.
fn compute_sheen_albedo(cos_view: f32, roughness: f32) -> f32 {
    // Each column has the powers of x for one power of y.
    const LOW_ORDERS = mat3x4f(0.06957898, -2.075069, 1.588172, -2.385067, -0.2660331, -2.888927, 5.151015, -7.618459, 2.730227, -8.221977, 9.363836, -9.478507);
    const HIGH_ORDERS = mat3x4f(5.06293, -1.936946, 2.063761, -3.898908, -23.27384, 102.7928, -175.9518, 85.79781, 21.34154, -110.3342, 156.424, -82.20861);
    let x = max(sqrt(cos_view), 0.15);
    let y = 1.2 / (roughness + 0.6) - 1.0;
    let y_powers = vec3(1.0, y, y * y);
    return exp(min(dot(vec4(1.0, x, x * x, x * x * x), LOW_ORDERS * y_powers + HIGH_ORDERS * y_powers * (y * y * y)), 0.0));
}
