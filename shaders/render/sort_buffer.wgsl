// The input and output of depth_sort.wgsl. The constants must match depth_sort.go.

const DIGIT_BITS = 4u;
const DIGIT_COUNT = 1u << DIGIT_BITS;
const DEPTH_BITS = 24u;

struct SortEntry {
    key: u32,
    value: u32,
}

struct SortBuffer {
    count: u32,
    round: u32, // the number of digits that have been sorted
    digit_totals: array<u32, DIGIT_COUNT>,
    // Two arrays of count entries, which the rounds read in turn, and then an offset in key for each digit and block.
    entries: array<SortEntry>,
}

@group(2) @binding(6) var<storage, read_write> sort: SortBuffer;

fn begin_sort(count: u32) {
    sort.count = count;
    sort.round = 0u;
}

// Returns a key of DEPTH_BITS that decreases with depth. Depths within about 1/65,536 of each other may share one.
fn compute_depth_key(depth: f32) -> u32 { return ~(bitcast<u32>(select(0.0, depth, depth > 0.0)) << 1u) >> (32u - DEPTH_BITS); }

fn get_sorted_value(index: u32) -> u32 { return sort.entries[sort.round % 2u * sort.count + index].value; }
