// The alpha test under minification. Filtered alpha falls below the cutoff where opaque texels are sparse, which would erode
// foliage and fences with distance. A minified pixel therefore covers the fraction of its texels that pass the test.
#include "maps.wgsl"

// Absorbs rounding, so that an alpha equal to the cutoff passes.
const ALPHA_TOLERANCE = 1e-5;

// The fraction of texels that pass the material's alpha test. It is 1 x 1 and white if the color map has no alpha.
@group(1) @binding(14) var coverage_map: texture_2d<f32>;

struct Coverage {
    fraction: f32,
    // The weight of fraction against the test of filtered alpha: 0 up to one texel per pixel, 1 from two.
    weight: f32,
}

// alpha is the filtered alpha with all factors applied.
fn sample_coverage(uvs: vec4f, alpha: f32, cutoff: f32) -> Coverage {
    let uv = transform_uv(COLOR_MAP, uvs);
    let size = vec2f(textureDimensions(coverage_map));
    let texels_per_pixel = max(length(dpdx(uv) * size), length(dpdy(uv) * size));
    let fraction = textureSample(coverage_map, color_sampler, uv).r;
    // The map omits the alpha of the vertex and the entity. alpha / fraction estimates the alpha of the passing texels with it.
    let passes = alpha + min(2.0 / 255.0, 1.0 - fraction) + ALPHA_TOLERANCE >= cutoff * fraction && alpha > 0.0;
    return Coverage(select(0.0, fraction, passes), saturate(texels_per_pixel - 1.0) * f32(uv_transforms[COLOR_MAP].alpha_flags & HAS_COVERAGE_FLAG));
}

// Returns a number in [0, 3] that varies with the bind position, so that overlapping layers cover different samples.
fn hash_layer(bind_position: vec3f) -> u32 { return u32(dot(bind_position, vec3(61.0, 83.0, 97.0)) + 256.0) & 3u; }
