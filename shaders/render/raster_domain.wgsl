// The items of a domain, with the functions of raster_entity.wgsl. An entry is a point, in the lists of point_culling.wgsl.
#include "baked_pose.wgsl"
#include "raster_item.wgsl"

override HAS_POINT_POSES = false;

@group(2) @binding(4) var<storage, read> point_indices: array<u32>;
@group(2) @binding(5) var<storage, read> raster_instances: array<RasterInstance>;

fn get_item_view(item: Item) -> u32 { return prevent_folding(params.view); }
fn get_item_row(item: Item, part: u32) -> u32 { return params.first_row + part; }
fn get_item_block(item: Item) -> u32 { return item.first_block; }
fn get_item_color(item: Item) -> vec4f { return raster_instances[point_indices[item.entry]].color; }

fn transform_item_vertex(item: Item, index: u32, part: u32) -> mat2x3f {
    let instance = &raster_instances[point_indices[item.entry]];
    var posed: mat2x3f;
    if (HAS_POINT_POSES) {
        posed = compute_posed_vertex(item.first_block + part, index, (*instance).pose);
    } else {
        let rows = instances[get_item_row(item, part)].transform;
        posed = mat2x3f(vec4(load_position(item.first_block, index), 1.0) * rows, transform_normal(rows, load_normal(item.first_block, index)));
    }
    return mat2x3f(vec4(posed[0], 1.0) * (*instance).transform, transform_normal((*instance).transform, posed[1]));
}
