// Random numbers that depend on their seed alone: #include "@builtin::systems.procgen.random".

// A well-mixed hash of n.
fn zero_hash(n: u32) -> u32 {
    var h = n + 0x9e3779b9u;
    h = (h ^ (h >> 16u)) * 0x85ebca6bu;
    h = (h ^ (h >> 13u)) * 0xc2b2ae35u;
    return h ^ (h >> 16u);
}

// A number in [0, 1) for a point and a seed.
fn zero_random(index: u32, seed: u32) -> f32 {
    return f32(zero_hash(index ^ zero_hash(seed)) >> 8u) / 16777216.0;
}
