// Draws outlines from the outline mask, by a separable search for the nearest masked pixel.
#include "fullscreen.wgsl"
#include "frame.wgsl"
#include "outline_style.wgsl"
#include "srgb.wgsl"

// A pipeline binds either mask or seeds.
@group(1) @binding(2) var mask: texture_multisampled_2d<f32>;
@group(1) @binding(0) var seeds: texture_2d<u32>;
// Style 0 is that of unmasked pixels. Its width is the search radius.
@group(2) @binding(0) var<storage, read> styles: array<OutlineStyle>;

// A seed is a masked pixel in the same row, packed in 16 bits. 0 is none.
struct Seed {
    style: u32,
    sample_count: u32,
    offset: u32,
}

fn pack_seed(seed: Seed) -> u32 { return seed.style | (seed.sample_count << 8u) | (seed.offset << 11u); }

fn unpack_seed(bits: u32) -> Seed { return Seed(bits & 255u, (bits >> 8u) & 7u, bits >> 11u); }

fn load_seed(pixel: vec2i) -> u32 { return textureLoad(seeds, clamp(pixel, vec2(0), vec2i(frame.size) - 1), 0).r; }

// Returns how far a seed's outline extends into a pixel that is row_offset rows from it. It covers the pixel from 1 on.
fn compute_overlap(seed: Seed, row_offset: i32) -> f32 {
    return styles[seed.style].width + 0.25 * f32(seed.sample_count) - length(vec2(f32(seed.offset), f32(row_offset)));
}

@fragment
fn fs_outline_resolve(in: FullscreenVaryings) -> @location(0) vec4u {
    var seed: Seed;
    for (var i = 0; i < 4; i++) {
        let style = u32(255.0 * textureLoad(mask, vec2i(in.clip.xy), i).r + 0.5);
        seed = Seed(max(seed.style, style), seed.sample_count + min(style, 1u), 0u);
    }
    return vec4(pack_seed(seed));
}

@fragment
fn fs_outline_search_row(in: FullscreenVaryings) -> @location(0) vec4u {
    let pixel = vec2i(in.clip.xy);
    let radius = i32(prevent_folding(u32(styles[0].width)));
    var best = load_seed(pixel);
    // A pixel that is wholly masked stays its own seed, by which the composite recognizes it.
    if (unpack_seed(best).sample_count == 4u) { return vec4(best); }
    var max_overlap = 0.0;
    for (var x = -radius; x <= radius; x++) {
        var seed = unpack_seed(load_seed(pixel + vec2(x, 0)));
        if (seed.style == 0u) { continue; }
        seed.offset = u32(abs(x));
        let overlap = compute_overlap(seed, 0);
        if (overlap > max_overlap) {
            max_overlap = overlap;
            best = pack_seed(seed);
        }
    }
    return vec4(best);
}

// Searches the column, and returns the outline's premultiplied sRGB color.
@fragment
fn fs_outline_composite(in: FullscreenVaryings) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy);
    let own = unpack_seed(load_seed(pixel));
    let coverage = select(0.0, 0.25 * f32(own.sample_count), own.offset == 0u);
    let radius = select(i32(prevent_folding(u32(styles[0].width))), -1, coverage == 1.0);
    var style = 0u;
    var max_overlap = 0.0;
    for (var y = -radius; y <= radius; y++) {
        let seed = unpack_seed(load_seed(pixel + vec2(0, y)));
        if (seed.style == 0u) { continue; }
        let overlap = compute_overlap(seed, y);
        if (overlap > max_overlap) {
            max_overlap = overlap;
            style = seed.style;
        }
    }
    if (style == 0u) { discard; }
    let color = styles[style].color;
    return convert_for_target(vec4(encode_srgb(color.rgb), 1.0) * color.a * saturate(saturate(max_overlap) - coverage));
}
