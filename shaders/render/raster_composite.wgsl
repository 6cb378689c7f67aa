// Copies the tiles of the compute rasterizer's target to the scene or the shadow atlas, with an instance for each tile.
#include "raster_target.wgsl"

// An entry point binds either pixels or words.
@group(1) @binding(0) var<storage, read> pixels: array<vec4u>;
@group(1) @binding(0) var<storage, read> words: array<u32>;

// 0 for the camera, and 1 for the shadow atlas.
override VIEW = 0u;

// A tile that shows nothing collapses to a point.
@vertex
fn vs_tile(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> @builtin(position) vec4f {
    let tile = vec2(index % count_tile_columns(VIEW), index / count_tile_columns(VIEW));
    let is_drawn = (words[get_tile_word(VIEW, tile)] & select(WRITTEN_TILE, ~WRITTEN_TILE, VIEW == 0u)) != 0u;
    let pixel = (tile + vec2(corner & 1u, corner >> 1u) * u32(is_drawn)) * TILE_SIZE;
    return vec4(vec2f(pixel) / vec2f(get_target_size(VIEW)) * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}

struct CompositeOutput {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) mask: u32,
}

// The samples get their mean color, which resolves to the same pixel at a quarter of the invocations.
@fragment
fn fs_camera(@builtin(position) position: vec4f) -> CompositeOutput {
    let pixel = pixels[get_pixel_index(COLOR_PLANE, vec2u(position.xy))];
    let mask = pixel.w & 15u;
    return CompositeOutput(vec4(bitcast<vec3f>(pixel.xyz) / f32(max(countOneBits(mask), 1u)), 1.0), bitcast<f32>(pixel.w & ~15u), mask);
}

@fragment
fn fs_shadows(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return bitcast<f32>(words[get_texel_word(vec2u(position.xy))]);
}
