// The items of entities. An entry is one part of one instance, in the streams of a draw list.
#include "raster_item.wgsl"

@group(2) @binding(4) var<storage, read> instance_indices: array<u32>;
@group(2) @binding(5) var<storage, read> first_blocks: array<u32>;

fn get_item_view(item: Item) -> u32 { return params.view + (instance_indices[item.entry] >> CASTER_INDEX_BITS); }
fn get_item_row(item: Item, part: u32) -> u32 { return get_caster_index(instance_indices[item.entry]); }
fn get_item_block(item: Item) -> u32 { return item.first_block + first_blocks[item.entry]; }
fn get_item_color(item: Item) -> vec4f { return vec4(1.0); }

// Returns the camera-relative position of a vertex of an item's instance, and its normal.
fn transform_item_vertex(item: Item, index: u32, part: u32) -> mat2x3f {
    let rows = instances[get_item_row(item, part)].transform;
    let first_block = get_item_block(item);
    return mat2x3f(vec4(load_position(first_block, index), 0.0) * rows + get_translation(rows), transform_normal(rows, load_normal(first_block, index)));
}
