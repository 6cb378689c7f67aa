// The spatial hash of the neighbour grid. Shared by its builder and its readers.
//
// A row of cells along x is a run of buckets, so three neighbouring cells are one span of points. Rows start at
// multiples of two strides, modulo the table. Where the points' box fits the table, the strides are the box's own and
// neighbouring rows are close in memory. Elsewhere they are irrational fractions of it, which spread any shape evenly.
// Either way the 27 cells around a point never share a bucket.

struct ZeroGrid {
    radius: f32,
    count: u32,
    bits: u32,  // the table has 1 << bits buckets, and one more for points that are not finite
    reorder: u32, // nonzero if the columns are about to be reordered by cell
    strides: vec3<u32>, // for each table's length along x, each y and each z
    shift: u32,
}

fn zero_grid_is_finite(p: vec3<f32>) -> bool {
    return all((bitcast<vec3<u32>>(p) & vec3(0x7f800000u)) != vec3(0x7f800000u));
}

fn zero_grid_compute_cell(grid: ZeroGrid, p: vec3<f32>) -> vec3<i32> {
    // The clamp prevents overflow when an offset is added to the cell.
    return vec3<i32>(floor(clamp(p / grid.radius, vec3(-1073741824.0), vec3(1073741824.0))));
}

fn zero_grid_hash_cell(grid: ZeroGrid, cell: vec3<i32>) -> u32 {
    let c = bitcast<vec3<u32>>(cell);
    let size = 1u << grid.bits;
    let wrap_count = bitcast<u32>(bitcast<i32>(c.x + size / 2u) >> grid.bits);
    return (c.x + ((wrap_count * grid.strides.x + c.y * grid.strides.y + c.z * grid.strides.z) >> grid.shift)) & (size - 1u);
}

// Returns a quantized position, modulo four cells, in a byte for each axis.
fn zero_grid_quantize(grid: ZeroGrid, p: vec3<f32>) -> u32 {
    let c = vec3<u32>(fract(p / grid.radius * 0.25) * 256.0) & vec3(255u);
    return c.x | (c.y << 8u) | (c.z << 16u);
}
