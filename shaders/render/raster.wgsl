// Rasterizes small triangles, with a workgroup for each item. WebGPU has no 64-bit atomics, so the camera's items run
// twice: first to find each sample's depth, and then to find which triangle has that depth. One pipeline does both, so
// that they round alike.
#include "procgen/invocation.wgsl"
#include "raster_item.wgsl"

@group(2) @binding(6) var<storage, read_write> words: array<atomic<u32>>;

// One invocation draws a triangle with up to this many samples in its bounds. LANES_PER_TRIANGLE share the rows of a larger one,
// since a dispatch lasts as long as its slowest invocation.
const MAX_SERIAL_SAMPLE_COUNT = 24.0;
const LANES_PER_TRIANGLE = 16u;

// In units in the last place, in case a driver compiles the two runs into loops that round differently.
const DEPTH_TOLERANCE = 4u;

const NO_TILE = 0xffffffffu;

var<workgroup> projected_vertices: array<vec4f, CLUSTER_VERTEX_COUNT>;
var<workgroup> large_triangles: array<u32, CLUSTER_TRIANGLE_COUNT>;
var<workgroup> large_triangle_count: atomic<u32>;

// Each of a pixel's four samples is in a row of its own, so the camera has four rows for each row of pixels.
fn get_row_shift(view: u32) -> u32 { return select(0u, 2u, view == 0u); }

struct Triangle {
    origin: vec3f, // its first corner
    // The edges opposite its corners. Their functions are positive inside, and sum to area.
    edges_x: vec3f,
    edges_y: vec3f,
    area: f32,
    depth_steps: vec2f, // by the functions of the last two edges
    // Its bounds within the viewport, in pixels, and the rows there. It has none if it is culled.
    low: vec2f,
    high: vec2f,
    first_row: f32,
    row_count: f32,
}

fn set_up_triangle(corners: vec4u, view: u32) -> Triangle {
    let a = projected_vertices[corners.x];
    let second = projected_vertices[corners.y];
    let third = projected_vertices[corners.z];
    let signed_area = compute_cross_2d(second.xy - a.xy, third.xy - a.xy);
    let b = select(second.xyz, third.xyz, signed_area < 0.0) - a.xyz;
    let c = select(third.xyz, second.xyz, signed_area < 0.0) - a.xyz;
    let area = abs(signed_area);
    // A small triangle that reaches behind the camera is far outside the frustum.
    let is_drawn = min(min(a.w, second.w), third.w) > 0.0 && area > 0.0 && (!has_part(params.culled_parts, corners.w) || is_front_facing(signed_area, corners.w));

    let viewport_size = vec2f(get_target_size(view)) * select(0.5, 1.0, view == 0u);
    let viewport_min = viewport_size * vec2f(vec2(view == 2u || view == 4u, view > 2u));
    let low = max(a.xy + min(min(b.xy, c.xy), vec2(0.0)), viewport_min);
    let high = min(a.xy + max(max(b.xy, c.xy), vec2(0.0)), viewport_min + viewport_size);
    let rows = vec2(low.y, high.y) * f32(1u << get_row_shift(view));
    let first_row = ceil(rows.x - 0.5);
    let row_count = select(0.0, floor(rows.y + 0.5) - first_row, is_drawn && low.x <= high.x);
    return Triangle(a.xyz, vec3(c.x - b.x, -c.x, b.x), vec3(c.y - b.y, -c.y, b.y), area, vec2(b.z, c.z) / area, low, high, first_row, row_count);
}

// Most often the bits are set already, and reading is far quicker than contending for them.
fn set_bits(word: u32, bits: u32) {
    if ((atomicLoad(&words[word]) & bits) != bits) { atomicOr(&words[word], bits); }
}

// Writes the samples that t covers in every stride-th row from first, and reports whether any may have passed the depth test.
// id is for TRIANGLE_PLANE.
fn rasterize_rows(t: Triangle, view: u32, id: u32, first: u32, stride: u32) -> bool {
    let is_camera = view == 0u;
    let writes_triangles = params.writes_triangles != 0u;
    let row_shift = get_row_shift(view);
    let target_size = get_target_size(view);
    // A sample on an edge belongs to the triangle only if that is a top or a left edge.
    let thresholds = select(vec3(1.0 / 131072.0), vec3(0.0), (t.edges_y < vec3(0.0)) | ((t.edges_y == vec3(0.0)) & (t.edges_x > vec3(0.0))));
    // This is the SlopeBias of shadowPhase.
    let bias = select(max(abs(dot(t.edges_x.yz, t.depth_steps)), abs(dot(t.edges_y.yz, t.depth_steps))), 0.0, is_camera);
    // A load takes far longer than the rest of an iteration. It pays only where it finds hidden clusters of tiny triangles.
    let tests_depth = writes_triangles || (is_camera && stride == 1u);
    var last_tile_word = NO_TILE;
    for (var i = f32(first); i < t.row_count; i += f32(stride)) {
        let row = u32(t.first_row + i);
        let sample_index = row & ((1u << row_shift) - 1u);
        // These are the x of SAMPLE_POSITIONS, in eighths.
        let offset = select(0.5, f32((0x5173u >> (4u * sample_index)) & 7u) / 8.0, is_camera);
        let row_functions = t.edges_x * ((t.first_row + i + 0.5) / f32(1u << row_shift) - t.origin.y) + vec3(t.area, 0.0, 0.0);
        var span = vec2(t.low.x, t.high.x);
        if (stride > 1u) {
            // The row's intersection with the triangle, with a margin for rounding.
            let crossings = t.origin.x + row_functions / t.edges_y;
            let starts = select(span.xxx, crossings - 0.01, t.edges_y < vec3(0.0));
            let ends = select(span.yyy, crossings + 0.01, t.edges_y > vec3(0.0));
            span = vec2(max(max(starts.x, starts.y), max(starts.z, span.x)), min(min(ends.x, ends.y), min(ends.z, span.y)));
        }
        for (var column = ceil(span.x - offset); column + offset <= span.y; column += 1.0) {
            let functions = row_functions - t.edges_y * (column + offset - t.origin.x);
            let depth = fma(functions.y, t.depth_steps.x, fma(functions.z, t.depth_steps.y, t.origin.z - bias));
            if (any(functions < thresholds) || !(depth > 0.0 && depth <= 1.0)) { continue; }
            let pixel = vec2(u32(column), row >> row_shift);
            let word = FIRST_SAMPLE_WORD + ((pixel.y * target_size.x + pixel.x) << row_shift) + sample_index;
            if (tests_depth && bitcast<u32>(depth) + DEPTH_TOLERANCE < atomicLoad(&words[word])) { continue; }
            atomicMax(&words[word + select(0u, 4u * target_size.x * target_size.y * TRIANGLE_PLANE, writes_triangles)], select(bitcast<u32>(depth), id, writes_triangles));
            let tile_word = get_tile_word(view, pixel / TILE_SIZE);
            if (tile_word != last_tile_word) { set_bits(tile_word, select(WRITTEN_TILE, get_batch_bit(), writes_triangles)); }
            last_tile_word = tile_word;
        }
    }
    return last_tile_word != NO_TILE;
}

@compute @workgroup_size(CLUSTER_VERTEX_COUNT)
fn rasterize_clusters(invocation: Invocation) {
    let index = invocation.workgroup_id.y * WORKGROUPS_PER_ROW + invocation.workgroup_id.x;
    let lane = invocation.local_index;
    let item = get_item(min(index, work.item_count - 1u));
    let view = get_item_view(item);
    let item_word = FIRST_ITEM_WORD + (index / 32u + params.batch * 0x9e3779b1u) % ITEM_WORD_COUNT;
    let item_bit = 1u << (index % 32u);
    var is_drawn = index < work.item_count;
    if (prevent_folding(params.writes_triangles) != 0u) { is_drawn = is_drawn && (atomicLoad(&words[item_word]) & item_bit) != 0u; }
    if (is_drawn && lane < clusters[item.cluster].vertex_count) {
        let vertex = get_cluster_vertex(item, lane);
        // A w of 0 culls the triangles of the other parts.
        var projected = vec4(0.0);
        if (has_part(item.parts, vertex.y)) { projected = project_to_target(transform_item_vertex(item, vertex.x, vertex.y)[0], view); }
        projected_vertices[lane] = projected;
    }
    // wgpu-native does not zero workgroup memory.
    if (lane == 0u) { atomicStore(&large_triangle_count, 0u); }
    workgroupBarrier();

    let first_id = ~(index * CLUSTER_TRIANGLE_COUNT);
    let triangle_count = select(0u, clusters[item.cluster].triangle_count, is_drawn);
    var passes = false;
    for (var i = lane; i < triangle_count; i += CLUSTER_VERTEX_COUNT) {
        let t = set_up_triangle(get_cluster_triangle(item, i), view);
        if (t.row_count <= 0.0) { continue; }
        if (t.row_count * (t.high.x - t.low.x + 1.0) > MAX_SERIAL_SAMPLE_COUNT) {
            large_triangles[atomicAdd(&large_triangle_count, 1u)] = i;
        } else if (rasterize_rows(t, view, first_id - i, 0u, 1u)) {
            passes = true;
        }
    }
    workgroupBarrier();

    let large_count = atomicLoad(&large_triangle_count);
    for (var k = lane / LANES_PER_TRIANGLE; k < large_count; k += CLUSTER_VERTEX_COUNT / LANES_PER_TRIANGLE) {
        let i = large_triangles[k];
        if (rasterize_rows(set_up_triangle(get_cluster_triangle(item, i), view), view, first_id - i, lane % LANES_PER_TRIANGLE, LANES_PER_TRIANGLE)) { passes = true; }
    }
    if (passes && (view | params.writes_triangles) == 0u) { set_bits(item_word, item_bit); }
}
