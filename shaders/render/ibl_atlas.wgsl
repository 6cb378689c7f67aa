// The layout of the IBL atlas: six layers, stacked vertically. Five are the environment map, prefiltered
// by GGX at roughness 0.2, 0.4 and so on to 1, where it is the diffuse irradiance map. The sixth is the BRDF LUT, indexed
// by the view cosine in u and roughness in v.

const PREFILTERED_LAYER_COUNT = 5.0;
const IBL_LAYER_COUNT = 6.0;
const IBL_LAYER_HEIGHT = 64.0;

// The first and last texel rows of a layer lie at v = 0 and v = 1, so that filtering never bleeds into the next layer.
fn get_ibl_atlas_uv(layer: f32, uv: vec2f) -> vec2f {
    return vec2(uv.x, (layer + (0.5 + uv.y * (IBL_LAYER_HEIGHT - 1.0)) / IBL_LAYER_HEIGHT) / IBL_LAYER_COUNT);
}

// The prefiltered layers approximate an equirectangular map without trigonometry: u is the distance along a diamond
// around the Y axis, and v a square root in place of the arccosine.
fn direction_to_ibl_uv(direction: vec3f) -> vec2f {
    let quarter = 0.25 - 0.25 * direction.x / (abs(direction.x) + abs(direction.z) + 1e-20);
    let polar = 0.5 * sqrt(saturate(1.0 - abs(direction.y)));
    return vec2(0.5 + select(quarter, -quarter, direction.z < 0.0), select(polar, 1.0 - polar, direction.y < 0.0));
}

// Returns the unit vector in the XZ plane at u.
fn ibl_u_to_heading(u: f32) -> vec2f {
    let x = 1.0 - 4.0 * abs(u - 0.5);
    return normalize(vec2(x, (1.0 - abs(x)) * sign(u - 0.5)));
}

fn ibl_uv_to_direction(uv: vec2f) -> vec3f {
    let polar = 2.0 * min(uv.y, 1.0 - uv.y);
    let y = 1.0 - polar * polar;
    let horizontal = ibl_u_to_heading(uv.x) * sqrt(saturate(1.0 - y * y));
    return vec3(horizontal.x, select(y, -y, uv.y > 0.5), horizontal.y);
}

// The GGX normal distribution function, times π.
fn evaluate_ggx_distribution(n_dot_h: f32, alpha_squared: f32) -> f32 {
    let denominator = max(n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0, alpha_squared);
    return alpha_squared / (denominator * denominator);
}

// The height-correlated Smith visibility term: G / (4 cos_light cos_view).
fn evaluate_smith_visibility(cos_light: f32, cos_view: f32, alpha_squared: f32) -> f32 {
    let cosines = vec2(cos_light, cos_view);
    return 0.5 / max(dot(cosines.yx, sqrt(cosines * cosines * (1.0 - alpha_squared) + alpha_squared)), 1e-6);
}

// The weight of F90 against F0 in Schlick's Fresnel approximation.
fn compute_schlick_weight(cosine: f32) -> f32 {
    let x = saturate(1.0 - cosine);
    return x * x * x * x * x;
}
