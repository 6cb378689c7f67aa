// Dithered (screen-door) transparency: it masks samples, so it needs no sorting and a mesh's interior stays occluded.

// Returns the threshold of pixel in a 4 × 4 Bayer matrix, in (0, 1).
fn get_dither_threshold(pixel: vec2f) -> f32 {
    let p = vec2u(pixel);
    let mixed = p.x ^ p.y;
    return (f32(((mixed & 1u) << 3u) | ((p.y & 1u) << 2u) | (mixed & 2u) | ((p.y & 2u) >> 1u)) + 0.5) / 16.0;
}

// Returns the mask of the MSAA samples that remain at a transparency of fade.
fn compute_fade_mask(pixel: vec2f, fade: f32) -> u32 { return (1u << u32(4.0 * (1.0 - fade) + get_dither_threshold(pixel))) - 1u; }
