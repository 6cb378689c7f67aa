// The work of one dispatch of the compute rasterizer. An item is one cluster of one instance.

// These must match clusters.go and raster_dispatch.go.
const CLUSTER_VERTEX_COUNT = 64u;
const CLUSTER_TRIANGLE_COUNT = 128u;
const RANGE_COUNT = 16u;

// An item's index and a triangle's fit in 32 bits, with a margin for counting in floating point.
const MAX_ITEM_COUNT = 0xfff00000u / CLUSTER_TRIANGLE_COUNT;

// The items of consecutive entries of a list of instances, by entry and then cluster.
struct RasterRange {
    @align(16) first_item: u32,
    first_entry: u32,
    entry_stride: u32, // 1, or -1
    first_cluster: u32,
    cluster_count: u32,
    first_block: u32, // the VertexBlock of vertex index 0, or else the PartLayout of the first part
    parts: u32,       // a bit for each part that is drawn
}

struct RasterWork {
    workgroup_counts: vec3u, // the arguments of an indirect dispatch
    item_count: u32,
    ranges: array<RasterRange, RANGE_COUNT>, // the unused ones start at item_count
}

// The instance on a domain's point.
struct RasterInstance {
    transform: mat3x4f, // from model space, relative to the camera
    color: vec4f,
    pose: vec3f,
}
