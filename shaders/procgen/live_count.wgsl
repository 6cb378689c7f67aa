// The record of a point count that is known only on the GPU. The including file declares work: array<u32>.
// These must match live_count.go.
const LIVE_COUNT = 0u;
const LIVE_COUNT_FLOAT = 1u; // for a float params.count
const LIVE_VEC3_LENGTH = 2u; // the arrayLength of a Vec3 column
const OVERFLOW_COUNT = 3u;
const COUNT_RECORD_WORDS = 8u;

fn store_live_count(record: u32, count: u32) {
    work[record + LIVE_COUNT] = count;
    work[record + LIVE_COUNT_FLOAT] = bitcast<u32>(f32(count));
    work[record + LIVE_VEC3_LENGTH] = 3u * count;
}
