// Culls the points of a domain for each view, selects their levels of detail, and lists them by view and level.
// The entry points run in order. They are a counting sort, so each list keeps the order of the points.
#include "point_culling_job.wgsl"
#include "workgroup_scan.wgsl"

// One invocation counts and scatters a block of consecutive points. These must match point_lists.go.
const BLOCK_SIZE = 64u;
const BLOCKS_PER_WORKGROUP = 64u;

@group(2) @binding(6) var<storage, read_write> selections: array<u32>; // by point ID

fn intersects_view(view: u32, center: vec3f, radius: f32) -> bool {
    for (var i = 0u; i < job.views[view].plane_count; i++) {
        if (!(dot(job.views[view].planes[i], vec4(center, 1.0)) >= -radius)) { return false; }
    }
    return true;
}

// This is selectLevel in internal/visibility.
fn select_level(max_error: f32, previous: u32, level_count: u32) -> u32 {
    var level = 0u;
    for (var next = 1u; next < level_count; next++) {
        if (!(job.levels[next].error <= max_error * select(job.hysteresis, 1.0, next <= previous))) { break; }
        level = next;
    }
    return level;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn classify_points(invocation: Invocation) {
    let point = get_global_index(invocation);
    if (point >= job.point_count) { return; }
    let world = transform_point(point, job.center, vec3(0.0, 1.0, 0.0)).position;
    let center = world - job.camera;
    let scale = get_max_scale(point);
    let radius = job.radius * scale + get_rounding_margin(abs(world) + abs(center));
    let nearest_distance = max(length(center) - radius, 0.0);
    let previous = selections[points_get_id(point)];
    var selection = 0u;
    var camera_level = 0u;
    for (var view = 0u; view < VIEW_COUNT; view++) {
        var bits = (previous >> (view * SELECTION_BITS)) & BIN_MASK;
        let level_count = job.views[view].level_count;
        if (level_count > 0u && intersects_view(view, center, radius)) {
            let distance_scale = select(nearest_distance, 1.0, job.views[view].orthographic != 0u) / max(scale, 1e-30);
            // A finer caster than the camera sees would shadow its own surface.
            let level = max(select_level(job.views[view].max_error * distance_scale, (bits ^ BIN_MASK) / 2u, level_count), max(camera_level, job.views[view].first_level));
            camera_level = select(camera_level, level, view == 0u);
            let is_small = job.views[view].pixel_size * distance_scale > job.levels[level].small_pixel_size;
            bits = VISIBLE | ((2u * level + u32(is_small)) ^ BIN_MASK);
        }
        selection |= bits << (view * SELECTION_BITS);
    }
    selections[points_get_id(point)] = selection;
}

fn get_bin(point: u32, view: u32) -> u32 { return unpack_bin(selections[points_get_id(point)], view); }

fn get_block_count() -> u32 { return (job.point_count + BLOCK_SIZE - 1u) / BLOCK_SIZE; }
fn get_block_end(block: u32) -> u32 { return min((block + 1u) * BLOCK_SIZE, job.point_count); }
fn get_offset_index(view: u32, bin: u32, block: u32) -> u32 { return (view * BIN_COUNT + bin) * get_block_count() + block; }

@compute @workgroup_size(BLOCKS_PER_WORKGROUP)
fn count_blocks(@builtin(global_invocation_id) id: vec3u) {
    let block = id.x;
    let view = id.y;
    if (block >= get_block_count() || job.views[view].level_count == 0u) { return; }
    var counts: array<u32, BIN_COUNT>;
    for (var point = block * BLOCK_SIZE; point < get_block_end(block); point++) {
        let bin = get_bin(point, view);
        if (bin < BIN_COUNT) { counts[bin]++; }
    }
    for (var bin = 0u; bin < 2u * job.views[view].level_count; bin++) { directory.block_offsets[get_offset_index(view, bin, block)] = counts[bin]; }
}

// Each workgroup scans the blocks of one bin, and each invocation a consecutive range of them.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_blocks(invocation: Invocation) {
    let bin = invocation.workgroup_id.x;
    let view = invocation.workgroup_id.y;
    let block_count = select(0u, get_block_count(), bin < 2u * job.views[view].level_count);
    let range_size = (block_count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let first = get_offset_index(view, bin, invocation.local_index * range_size);
    let end = min(first + range_size, get_offset_index(view, bin, block_count));
    var sum = 0u;
    for (var i = first; i < end; i++) { sum += directory.block_offsets[i]; }
    var offset = scan_workgroup(invocation.local_index, sum);
    for (var i = first; i < end; i++) {
        let count = directory.block_offsets[i];
        directory.block_offsets[i] = offset;
        offset += count;
    }
    if (invocation.local_index == WORKGROUP_SIZE - 1u) { directory.bin_lengths[view * BIN_COUNT + bin] = offset; }
}

// Returns the index in point_indices at which a bin starts.
fn get_bin_start(view: u32, bin: u32) -> u32 {
    var start = view * job.point_count;
    for (var i = 0u; i < bin; i++) { start += directory.bin_lengths[view * BIN_COUNT + i]; }
    return start;
}

fn get_small_count(view: u32, level: u32) -> u32 { return directory.bin_lengths[view * BIN_COUNT + 2u * level + 1u]; }

// Reports whether the compute rasterizer draws the view's small points. Otherwise the draws of all parts include them.
fn is_rasterized(view: u32) -> bool {
    var counts = vec2(0.0);
    for (var level = 0u; level < LEVEL_COUNT; level++) {
        counts += f32(get_small_count(view, level)) * vec2(job.levels[level].triangle_count, f32(job.levels[level].cluster_count));
    }
    return counts.x > job.views[view].min_raster_triangle_count && counts.y < f32(MAX_ITEM_COUNT);
}

fn write_raster_work(view: u32, rasterizes: bool) {
    var item_count = 0u;
    for (var i = 0u; i < RANGE_COUNT; i++) {
        let level = min(i, LEVEL_COUNT - 1u);
        let clusters = job.levels[level];
        directory.works[view].work.ranges[i] = RasterRange(item_count, get_bin_start(view, 2u * level + 1u), 1u, clusters.first_cluster, clusters.cluster_count, clusters.first_block, ~0u);
        item_count += select(0u, get_small_count(view, level) * clusters.cluster_count, rasterizes && i == level);
    }
    directory.works[view].work.item_count = item_count;
    directory.works[view].work.workgroup_counts = vec3(min(item_count, WORKGROUPS_PER_ROW), (item_count + WORKGROUPS_PER_ROW - 1u) / WORKGROUPS_PER_ROW, 1u);
}

// Each workgroup writes where one list starts, and the instance count of its draws.
@compute @workgroup_size(BLOCKS_PER_WORKGROUP)
fn write_draws(invocation: Invocation) {
    let level = invocation.workgroup_id.x;
    let view = invocation.workgroup_id.y;
    let list = view * LEVEL_COUNT + level;
    let large_count = directory.bin_lengths[2u * list];
    let list_length = large_count + get_small_count(view, level);
    let rasterizes = is_rasterized(view);
    for (var part = invocation.local_index; part < job.part_count; part += BLOCKS_PER_WORKGROUP) {
        draws[list * job.part_count + part].instance_count = select(list_length, large_count, rasterizes && ((job.raster_parts >> part) & 1u) != 0u);
    }
    if (invocation.local_index == 0u) {
        directory.lengths[list] = list_length;
        directory.lists[list].list = PointList(get_bin_start(view, 2u * level), 1u);
        if (level == 0u) { write_raster_work(view, rasterizes); }
    }
}

@compute @workgroup_size(BLOCKS_PER_WORKGROUP)
fn scatter_blocks(@builtin(global_invocation_id) id: vec3u) {
    let block = id.x;
    let view = id.y;
    if (block >= get_block_count() || job.views[view].level_count == 0u) { return; }
    var cursors: array<u32, BIN_COUNT>;
    var start = view * job.point_count;
    for (var bin = 0u; bin < 2u * job.views[view].level_count; bin++) {
        cursors[bin] = start + directory.block_offsets[get_offset_index(view, bin, block)];
        start += directory.bin_lengths[view * BIN_COUNT + bin];
    }
    for (var point = block * BLOCK_SIZE; point < get_block_end(block); point++) {
        let bin = get_bin(point, view);
        if (bin < BIN_COUNT) {
            point_indices[cursors[bin]] = point;
            cursors[bin]++;
        }
    }
}

// Returns a range of point_indices, reversed if its second half is nearer than its first, so that the depth test rejects
// more. Points are most often in some spatial order, and then this gains most of what sorting them would.
fn orient_points(first: u32, count: u32) -> PointList {
    const PAIR_COUNT = 8u;
    let last = first + count - 1u;
    var excess = 0.0;
    for (var i = 0u; i < PAIR_COUNT && count >= 2u * PAIR_COUNT; i++) {
        let offset = i * (count / (2u * PAIR_COUNT));
        excess += measure_distance(point_indices[first + offset]) - measure_distance(point_indices[last - offset]);
    }
    if (excess > 0.0) { return PointList(last, REVERSE_STRIDE); }
    return PointList(first, 1u);
}

// Orients the camera's simplified points, and all that the compute rasterizer draws.
@compute @workgroup_size(1)
fn orient_lists(@builtin(workgroup_id) id: vec3u) {
    let level = id.x;
    if (directory.works[0].work.item_count > 0u && get_small_count(0u, level) > 0u) {
        // The list stays as it is, since some of its draws end before the small points.
        let points = orient_points(get_bin_start(0u, 2u * level + 1u), get_small_count(0u, level));
        directory.works[0].work.ranges[level].first_entry = points.first;
        directory.works[0].work.ranges[level].entry_stride = points.stride;
    } else if (level > 0u) {
        directory.lists[level].list = orient_points(directory.lists[level].list.first, directory.lengths[level]);
    }
}

fn measure_distance(point: u32) -> f32 { return distance(transform_point(point, job.center, vec3(0.0, 1.0, 0.0)).position, job.camera); }
