// The prefix sums of a stream compaction. The including file declares work: array<u32>.
//
// A block is the points of one workgroup. Its record in work has a bit for each point that is kept, and then a sum:
// first of its own bits, and after scan_blocks of those of the blocks before it.
#include "render/workgroup_scan.wgsl"

const MASK_WORDS = WORKGROUP_SIZE / 32u;
const BLOCK_RECORD_WORDS = MASK_WORDS + 1u; // must match live_count.go

var<workgroup> block_mask: array<atomic<u32>, MASK_WORDS>;

// Writes the record of the workgroup's block, unless is_valid is false.
fn store_block(record: u32, local_index: u32, is_kept: bool, is_valid: bool) {
    if (local_index < MASK_WORDS) { atomicStore(&block_mask[local_index], 0u); }
    workgroupBarrier();
    if (is_kept) { atomicOr(&block_mask[local_index / 32u], 1u << (local_index % 32u)); }
    workgroupBarrier();
    if (local_index != 0u || !is_valid) { return; }
    var sum = 0u;
    for (var k = 0u; k < MASK_WORDS; k++) {
        let mask = atomicLoad(&block_mask[k]);
        work[record + k] = mask;
        sum += countOneBits(mask);
    }
    work[record + MASK_WORDS] = sum;
}

// Scans the blocks of point_count points. The workgroup's last invocation gets the total.
fn scan_blocks(first_record: u32, point_count: u32, local_index: u32) -> u32 {
    let block_count = (point_count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let range_size = (block_count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let first = local_index * range_size;
    let end = min(first + range_size, block_count);
    var sum = 0u;
    for (var block = first; block < end; block++) { sum += work[first_record + block * BLOCK_RECORD_WORDS + MASK_WORDS]; }
    var offset = scan_workgroup(local_index, sum);
    for (var block = first; block < end; block++) {
        let k = first_record + block * BLOCK_RECORD_WORDS + MASK_WORDS;
        let count = work[k];
        work[k] = offset;
        offset += count;
    }
    return offset;
}

// Returns the index of point i after a stable partition. It is below kept_count if the point is kept.
fn get_partition_index(first_record: u32, i: u32, kept_count: u32) -> u32 {
    let record = first_record + (i / WORKGROUP_SIZE) * BLOCK_RECORD_WORDS;
    let word = (i % WORKGROUP_SIZE) / 32u;
    let mask = work[record + word];
    let bit = 1u << (i % 32u);
    var rank = work[record + MASK_WORDS] + countOneBits(mask & (bit - 1u));
    for (var k = 0u; k < word; k++) { rank += countOneBits(work[record + k]); }
    return select(kept_count + i - rank, rank, (mask & bit) != 0u);
}
