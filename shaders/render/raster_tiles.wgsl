// Processes the written tiles of the compute rasterizer's target, with a workgroup for each tile.
#include "raster_target.wgsl"

const ROWS_PER_STEP = 8u;

// A pipeline binds either pixels or words.
@group(1) @binding(0) var<storage, read_write> pixels: array<vec4u>;
@group(1) @binding(0) var<storage, read_write> words: array<u32>;
@group(2) @binding(0) var scene_depth: texture_depth_multisampled_2d;

fn load_depth(pixel: vec2u, sample_index: u32) -> u32 { return bitcast<u32>(textureLoad(scene_depth, pixel, sample_index)); }

fn is_camera_tile_written(tile: vec2u) -> bool {
    let word = get_tile_word(0u, tile);
    return pixels[word / 4u][word % 4u] != 0u;
}

// Adds the depth of what the GPU's rasterizer has drawn, so that no triangle is found for a sample that it hides.
@compute @workgroup_size(TILE_SIZE, ROWS_PER_STEP)
fn merge_scene_depth(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) offset: vec3u) {
    if (!is_camera_tile_written(tile.xy)) { return; }
    for (var row = offset.y; row < TILE_SIZE; row += ROWS_PER_STEP) {
        let pixel = tile.xy * TILE_SIZE + vec2(offset.x, row);
        if (any(pixel >= get_target_size(0u))) { return; }
        let index = get_pixel_index(DEPTH_PLANE, pixel);
        pixels[index] = max(pixels[index], vec4(load_depth(pixel, 0u), load_depth(pixel, 1u), load_depth(pixel, 2u), load_depth(pixel, 3u)));
    }
}

// Shading has cleared TRIANGLE_PLANE.
@compute @workgroup_size(TILE_SIZE, ROWS_PER_STEP)
fn clear_camera(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) offset: vec3u) {
    if (!is_camera_tile_written(tile.xy)) { return; }
    for (var row = offset.y; row < TILE_SIZE; row += ROWS_PER_STEP) {
        let pixel = tile.xy * TILE_SIZE + vec2(offset.x, row);
        if (any(pixel >= get_target_size(0u))) { return; }
        pixels[get_pixel_index(DEPTH_PLANE, pixel)] = vec4(0u);
        pixels[get_pixel_index(COLOR_PLANE, pixel)] = vec4(0u);
    }
}

@compute @workgroup_size(TILE_SIZE, ROWS_PER_STEP)
fn clear_shadows(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) offset: vec3u) {
    if (words[get_tile_word(1u, tile.xy)] == 0u) { return; }
    for (var row = offset.y; row < TILE_SIZE; row += ROWS_PER_STEP) {
        let texel = tile.xy * TILE_SIZE + vec2(offset.x, row);
        if (all(texel < get_target_size(1u))) { words[get_texel_word(texel)] = 0u; }
    }
}
