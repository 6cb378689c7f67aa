// The clusters that the compute rasterizer draws and shades. The module includes raster_entity.wgsl or raster_domain.wgsl,
// which find an item's instance.
#include "mesh_instance.wgsl"
#include "raster_target.wgsl"
#include "raster_work.wgsl"
#include "vertex_block.wgsl"

// The part of a vertex is above its index in the model.
const PART_SHIFT = 27u;

struct Cluster {
    vertex_count: u32,
    triangle_count: u32,
    vertices: array<u32, CLUSTER_VERTEX_COUNT>,
    triangles: array<u32, CLUSTER_TRIANGLE_COUNT>, // a byte for each corner's lane, and one for the part
    attributes: array<ClusterAttributes, CLUSTER_VERTEX_COUNT>,
}

struct ClusterAttributes {
    bind_pose: array<f32, 3>,
    color: array<u32, 2>,
    uvs: array<f32, 4>,
}

struct RasterParams {
    view: u32,
    writes_triangles: u32, // and not depths
    batch: u32,            // its index among the camera's
    first_row: u32,        // of a domain, in instances
    // These have a bit for each part.
    drawn_parts: u32,
    culled_parts: u32,
    mirrored_parts: u32,
}

@group(2) @binding(0) var<uniform> params: RasterParams;
@group(2) @binding(1) var<uniform> work: RasterWork;
@group(2) @binding(2) var<storage, read> clusters: array<Cluster>;
@group(2) @binding(3) var<storage, read> vertex_blocks: array<VertexBlock>;

struct Item {
    entry: u32,
    cluster: u32,
    first_block: u32,
    parts: u32,
}

fn get_item(index: u32) -> Item {
    var found = 0u;
    for (var stride = RANGE_COUNT / 2u; stride > 0u; stride /= 2u) { found += select(0u, stride, work.ranges[found + stride].first_item <= index); }
    let range = work.ranges[found];
    let offset = index - range.first_item;
    return Item(range.first_entry + range.entry_stride * (offset / range.cluster_count), range.first_cluster + offset % range.cluster_count, range.first_block, range.parts & params.drawn_parts);
}

fn has_part(parts: u32, part: u32) -> bool { return ((parts >> part) & 1u) != 0u; }

// Returns the index in the model of the vertex in a lane of an item's cluster, and its part.
fn get_cluster_vertex(item: Item, lane: u32) -> vec2u {
    let word = clusters[item.cluster].vertices[lane];
    return vec2(word & ((1u << PART_SHIFT) - 1u), word >> PART_SHIFT);
}

// Returns the lanes of a triangle's corners, and its part.
fn get_cluster_triangle(item: Item, index: u32) -> vec4u { return (vec4(clusters[item.cluster].triangles[index]) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u); }

// area is signed, in pixel coordinates, where y points down.
fn is_front_facing(area: f32, part: u32) -> bool { return (area < 0.0) != has_part(params.mirrored_parts, part); }

fn get_batch_bit() -> u32 { return 1u << (params.batch % 31u); }
