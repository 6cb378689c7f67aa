// The bindings that the culling and the sorting of a domain's points share.
#include "point_lists.wgsl"
#include "raster_work.wgsl"

// These must match point_lists.go. There is a list for each level of each view. It has two bins: its large points, and
// then those whose triangles are small enough for the compute rasterizer.
const VIEW_COUNT = 5u;
const LEVEL_COUNT = 10u;
const LIST_COUNT = VIEW_COUNT * LEVEL_COUNT;
const BIN_COUNT = 2u * LEVEL_COUNT;

// A point's selection has SELECTION_BITS for each view: VISIBLE, and its last bin there, inverted so that 0 is none.
const SELECTION_BITS = 6u;
const BIN_MASK = 31u;
const VISIBLE = 32u;

struct CullingView {
    planes: array<vec4f, 13>, // camera-relative, with unit normals that point inward
    plane_count: u32,
    max_error: f32, // in model space, at a scale of 1, and at a distance of 1 unless the view is orthographic
    orthographic: u32,
    level_count: u32, // 0 if the view has no lists
    first_level: u32, // the finest that the view draws
    pixel_size: f32, // in the units of max_error, or 0 if the view does not use the compute rasterizer
    min_raster_triangle_count: f32, // with fewer small triangles, the rasterizer's fixed cost exceeds its gain
}

struct CullingLevel {
    error: f32,
    small_pixel_size: f32, // above which its triangles are small
    triangle_count: f32,
    first_cluster: u32,
    cluster_count: u32,
    first_block: u32, // as in RasterRange
}

struct CullingJob {
    center: vec3f, // of the posed model
    radius: f32, // in world space, at a scale of 1
    camera: vec3f,
    hysteresis: f32,
    sort_axis: vec3f, // the camera's, or zero if its points keep their order
    point_count: u32,
    part_count: u32,
    diagonal: f32, // of the posed model
    raster_parts: u32, // a bit for each part that the compute rasterizer can draw
    levels: array<CullingLevel, LEVEL_COUNT>,
    views: array<CullingView, VIEW_COUNT>,
}

// These are at offsets that a uniform binding can have.
struct AlignedList { @size(256) list: PointList }
struct AlignedWork { @size(768) work: RasterWork }

struct Directory {
    lists: array<AlignedList, LIST_COUNT + 1u>, // the last stays zero
    works: array<AlignedWork, VIEW_COUNT>,
    lengths: array<u32, LIST_COUNT>,
    bin_lengths: array<u32, VIEW_COUNT * BIN_COUNT>,
    block_offsets: array<u32>, // by view, bin and block: the number of points, and then its exclusive prefix sum
}

// The job is not a uniform, since lavapipe would compile the loops that depend on it again at every dispatch.
@group(2) @binding(5) var<storage, read> job: CullingJob;
@group(2) @binding(7) var<storage, read_write> directory: Directory;
@group(2) @binding(8) var<storage, read_write> point_indices: array<u32>;
@group(2) @binding(9) var<storage, read_write> draws: array<DrawArguments>; // by list and part

// Returns the bin of a view in a point's selection, or at least BIN_COUNT if it is culled there.
fn unpack_bin(selection: u32, view: u32) -> u32 { return ~(selection >> (view * SELECTION_BITS)) & (VISIBLE | BIN_MASK); }
