// The neighbour grid: #include "@builtin::systems.procgen.grid". docs/procgen.md shows both ways to iterate over it.
#include "procgen/cells.wgsl"

// Returns the cell that contains p.
fn zero_grid_cell(p: vec3<f32>) -> vec3<i32> { return zero_grid_compute_cell(gcfg, p); }

// Returns the span of gorder that contains the points of cell, and those of any distant cell that shares its bucket.
fn zero_grid_range(cell: vec3<i32>) -> vec2<u32> {
    let bucket = zero_grid_hash_cell(gcfg, cell);
    return vec2(grange[bucket], grange[bucket + 1u]);
}

// A neighbour iterator. It visits each point within neighborRadius of a position, and a few beyond it:
//
//     var walk = zero_grid_walk(p);
//     while (zero_grid_batch(&walk)) {
//         while (zero_grid_next(&walk)) {
//             if (walk.near) { ... }
//         }
//     }
//
// Five in six of the points in 27 cells are too far away, but invocations run in lockstep, so one loop over them all
// executes its body nearly every time. A batch filters them by their quantized codes first, and the inner loop runs on the hits alone.
struct ZeroGridWalk {
    near: bool,
    index: u32, // of the neighbour, which may be the point itself
    position: vec3<f32>,
    // The rest is private.
    slot: u32,
    center: vec3<f32>,
    code: u32,
    limit: i32,      // the squared distance between codes at which a point is rejected
    cell: vec3<i32>,
    visited: u32,    // cells, of 27
    span: vec2<u32>, // the slots that remain to be filtered
    run: vec2<u32>,  // a first slot, and a bit for each hit in the 32 from there, from the top
    runs: array<vec2<u32>, ZERO_GRID_RUNS>,
    next_run: u32,
    run_count: u32,
}

fn zero_grid_walk(p: vec3<f32>) -> ZeroGridWalk {
    var walk: ZeroGridWalk;
    walk.center = p;
    walk.cell = zero_grid_cell(p);
    walk.visited = select(27u, 0u, zero_grid_is_finite(p));
    walk.code = zero_grid_quantize(gcfg, p);
    // A cell is 64 steps of a code. Truncation and borrows add up to 3, and far from the origin rounding adds more.
    let cell_distance = abs(vec3<f32>(walk.cell));
    let range = min(67.0 + max(cell_distance.x, max(cell_distance.y, cell_distance.z)) / 8192.0, 256.0);
    walk.limit = i32(range * range) + 2;
    return walk;
}

// Advances to the next cell, or to three if x varies fastest and their row does not wrap around the table.
fn zero_grid_advance(walk: ptr<function, ZeroGridWalk>, periods: vec3<u32>) {
    let n = (*walk).visited;
    let cell = (*walk).cell + vec3<i32>(vec3(n / periods.x % 3u, n / periods.y % 3u, n / periods.z % 3u)) - 1;
    let bucket = zero_grid_hash_cell(gcfg, cell);
    let is_contiguous = periods.x == 1u && n % 3u == 0u && zero_grid_hash_cell(gcfg, cell + vec3(2, 0, 0)) == bucket + 2u;
    let cells = select(1u, 3u, is_contiguous);
    (*walk).span = vec2(grange[bucket], grange[bucket + cells]);
    (*walk).visited = n + cells;
}

// Shifts in a bit for each of four codes, set if its point may be near. One subtraction serves all three axes.
fn zero_grid_test_codes(hits: u32, code: u32, limit: i32, word_index: u32) -> u32 {
    let d = zero_grid_points[word_index] - code;
    let excess = vec4(dot4I8Packed(d.x, d.x), dot4I8Packed(d.y, d.y), dot4I8Packed(d.z, d.z), dot4I8Packed(d.w, d.w)) - limit;
    let bit = bitcast<vec4<u32>>(excess) >> vec4(31u);
    return (((((((hits << 1u) | bit.x) << 1u) | bit.y) << 1u) | bit.z) << 1u) | bit.w;
}

// Filters up to 32 slots from the start of the span. Reading may run past either end, and those bits are dropped.
fn zero_grid_filter(walk: ptr<function, ZeroGridWalk>) -> vec2<u32> {
    let span = (*walk).span;
    let first = span.x & ~3u;
    let count = min(span.y - first, 32u);
    let k = gcfg.count + first / 4u;
    let c = (*walk).code;
    let limit = (*walk).limit;
    var hits = zero_grid_test_codes(zero_grid_test_codes(0u, c, limit, k), c, limit, k + 1u) << 24u;
    if (count > 8u) { hits |= zero_grid_test_codes(zero_grid_test_codes(zero_grid_test_codes(0u, c, limit, k + 2u), c, limit, k + 3u), c, limit, k + 4u) << 12u; }
    if (count > 20u) { hits |= zero_grid_test_codes(zero_grid_test_codes(zero_grid_test_codes(0u, c, limit, k + 5u), c, limit, k + 6u), c, limit, k + 7u); }
    (*walk).span.x = first + count;
    return vec2(first, hits & (0xffffffffu >> (span.x - first)) & (0xffffffffu << (32u - count)));
}

// Finds the next batch of hits, which may be empty. False when there are no more.
fn zero_grid_batch(walk: ptr<function, ZeroGridWalk>) -> bool { return zero_grid_batch_in_order(walk, vec3(1u, 3u, 9u)); }

// periods is a constant permutation of 1, 3 and 9: the number of cells after which each coordinate changes.
fn zero_grid_batch_in_order(walk: ptr<function, ZeroGridWalk>, periods: vec3<u32>) -> bool {
    (*walk).run.y = 0u;
    (*walk).next_run = 0u;
    (*walk).run_count = 0u;
    for (var k = 0u; k < ZERO_GRID_RUNS; k++) {
        if ((*walk).span.x >= (*walk).span.y) {
            if ((*walk).visited >= 27u) { return k > 0u; }
            zero_grid_advance(walk, periods);
        }
        if ((*walk).span.x < (*walk).span.y) {
            let run = zero_grid_filter(walk);
            if (ZERO_GRID_RUNS == 1u) {
                (*walk).run = run;
            } else if (run.y != 0u) {
                (*walk).runs[(*walk).run_count] = run;
                (*walk).run_count++;
            }
        }
    }
    return true;
}

// Sets near, index and position from the batch's next hit. False when there are no more.
fn zero_grid_next(walk: ptr<function, ZeroGridWalk>) -> bool {
    if ((*walk).run.y == 0u) {
        if (ZERO_GRID_RUNS == 1u || (*walk).next_run == (*walk).run_count) { return false; }
        (*walk).run = (*walk).runs[(*walk).next_run];
        (*walk).next_run++;
    }
    let bit = firstLeadingBit((*walk).run.y);
    (*walk).run.y ^= 1u << bit;
    (*walk).slot = (*walk).run.x + 31u - bit;
    let point = zero_grid_select((*walk).slot);
    (*walk).index = point.w;
    (*walk).position = bitcast<vec3<f32>>(point.xyz);
    let d = (*walk).position - (*walk).center;
    (*walk).near = dot(d, d) < gcfg.radius * gcfg.radius;
    return true;
}
