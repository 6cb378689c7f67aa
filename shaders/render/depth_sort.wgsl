// One round of a stable radix sort, from the least significant digit. The entry points run in order.
#include "sort_buffer.wgsl"
#include "workgroup_scan.wgsl"

// One invocation counts and scatters a block of consecutive entries. These must match depth_sort.go.
const BLOCK_SIZE = 32u;
const BLOCKS_PER_WORKGROUP = 64u;

fn get_block_count() -> u32 { return (sort.count + BLOCK_SIZE - 1u) / BLOCK_SIZE; }
fn get_offset_index(digit: u32, block: u32) -> u32 { return 2u * sort.count + digit * get_block_count() + block; }
fn get_digit(key: u32, round: u32) -> u32 { return (key >> (round * DIGIT_BITS)) % DIGIT_COUNT; }

// Returns the range of entries that a round reads for block.
fn get_block_range(block: u32, round: u32) -> vec2u { return round % 2u * sort.count + min(vec2(block, block + 1u) * BLOCK_SIZE, vec2(sort.count)); }

@compute @workgroup_size(BLOCKS_PER_WORKGROUP)
fn count_digits(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= get_block_count()) { return; }
    let round = sort.round;
    let range = get_block_range(id.x, round);
    var counts = vec4(0u); // a byte for each digit
    for (var i = range.x; i < range.y; i++) {
        let digit = get_digit(sort.entries[i].key, round);
        counts += select(vec4(0u), vec4(1u << (digit % 4u * 8u)), vec4(digit / 4u) == vec4(0u, 1u, 2u, 3u));
    }
    for (var digit = 0u; digit < DIGIT_COUNT; digit++) {
        sort.entries[get_offset_index(digit, id.x)].key = extractBits(counts[digit / 4u], digit % 4u * 8u, 8u);
    }
}

// Each workgroup scans the blocks of one digit, and each invocation a consecutive range of them.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_digits(invocation: Invocation) {
    let digit = invocation.workgroup_id.x;
    let range_size = (get_block_count() + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let first = get_offset_index(digit, invocation.local_index * range_size);
    let end = min(first + range_size, get_offset_index(digit + 1u, 0u));
    var sum = 0u;
    for (var i = first; i < end; i++) { sum += sort.entries[i].key; }
    var offset = scan_workgroup(invocation.local_index, sum);
    for (var i = first; i < end; i++) {
        let count = sort.entries[i].key;
        sort.entries[i].key = offset;
        offset += count;
    }
    if (invocation.local_index == WORKGROUP_SIZE - 1u) {
        sort.digit_totals[digit] = offset;
        // This is the only entry point that does not read it.
        if (digit == 0u) { sort.round++; }
    }
}

@compute @workgroup_size(BLOCKS_PER_WORKGROUP)
fn scatter_digits(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= get_block_count()) { return; }
    let round = sort.round - 1u;
    var cursors: array<u32, DIGIT_COUNT>;
    var first = sort.round % 2u * sort.count;
    for (var digit = 0u; digit < DIGIT_COUNT; digit++) {
        cursors[digit] = first + sort.entries[get_offset_index(digit, id.x)].key;
        first += sort.digit_totals[digit];
    }
    let range = get_block_range(id.x, round);
    for (var i = range.x; i < range.y; i++) {
        let entry = sort.entries[i];
        let digit = get_digit(entry.key, round);
        sort.entries[cursors[digit]] = entry;
        cursors[digit]++;
    }
}
