// The target of the compute rasterizer, a buffer that each view uses in turn and leaves zeroed. View 0 is the camera's,
// and the others are the cascades of the shadow atlas.
#include "cascades.wgsl"

// These must match raster_target.go. The buffer has three sections, which start at these words.
const TILE_SIZE = 32u;
// A word for each tile: WRITTEN_TILE if it has depths, and the bit of each batch that is visible there.
const FIRST_TILE_WORD = 0u;
// A bit for each item that has passed the camera's depth test. Batches share them, which only costs time.
const FIRST_ITEM_WORD = 1u << 19u;
// The atlas has a depth for each texel. The camera has three planes, each with four words for each pixel.
const FIRST_SAMPLE_WORD = FIRST_ITEM_WORD + ITEM_WORD_COUNT;

const ITEM_WORD_COUNT = 1u << 19u;
const WRITTEN_TILE = 1u << 31u;

// The bits of each sample's depth.
const DEPTH_PLANE = 0u;
// The index of each sample's triangle among the items of one batch, until it is shaded. Its bits are inverted, so that 0 is
// none and the maximum is the first of those with equal depths, as in the GPU's depth test.
const TRIANGLE_PLANE = 1u;
// The sum of the shaded samples' colors, and their nearest depth with their mask in its four lowest bits.
const COLOR_PLANE = 2u;

fn get_target_size(view: u32) -> vec2u { return vec2u(select(vec2(frame.shadow_atlas_size), frame.size, view == 0u)); }

fn count_tile_columns(view: u32) -> u32 { return (get_target_size(view).x + TILE_SIZE - 1u) / TILE_SIZE; }

fn get_tile_word(view: u32, tile: vec2u) -> u32 { return FIRST_TILE_WORD + tile.y * count_tile_columns(view) + tile.x; }

// Returns the index of a pixel of the camera's in a plane, in units of four words.
fn get_pixel_index(plane: u32, pixel: vec2u) -> u32 {
    return FIRST_SAMPLE_WORD / 4u + (plane * u32(frame.size.y) + pixel.y) * u32(frame.size.x) + pixel.x;
}

fn get_texel_word(texel: vec2u) -> u32 { return FIRST_SAMPLE_WORD + texel.y * u32(frame.shadow_atlas_size) + texel.x; }

// Returns the pixel coordinates of a camera-relative point, its depth, and 1 / w. The coordinates are snapped to 1/256
// pixel as a GPU's are, which makes the edge functions of a small triangle exact.
fn project_to_target(point: vec3f, view: u32) -> vec4f {
    var clip = frame.view_projection * vec4(point, 1.0);
    if (view > 0u) { clip = cascade_to_atlas(world_to_cascade(point, view - 1u), view - 1u); }
    let ndc = vec4(clip.xyz, 1.0) / clip.w;
    return vec4(round((ndc.xy * vec2(128.0, -128.0) + 128.0) * vec2f(get_target_size(view))) / 256.0, ndc.zw);
}

fn compute_cross_2d(a: vec2f, b: vec2f) -> f32 { return a.x * b.y - a.y * b.x; }
