// Steps the emitters of a pool: removes the dead particles, spawns new ones after the survivors, and moves them all.
// The entry points run in the order written.
#include "procgen/compaction.wgsl"
#include "procgen/live_count.wgsl"
#include "procgen/particle_step.wgsl"
#include "@builtin::systems.procgen.random"

// The rest of an emitter's count record.
const PREVIOUS_COUNT = 4u;
const SURVIVOR_COUNT = 5u;
const NEXT_ID = 6u;

// An emitter's constants, which its source's columns follow. These must match particle_emitter.go.
const SOURCE_COUNT = 0u;
const SIZE_KEY_COUNT = 1u;
const COLOR_KEY_COUNT = 2u;
const SIZE_KEYS = 4u;
const COLOR_KEYS = 36u;

// A burst is a position, and then the number of particles in it and in the bursts before it.
const BURST_WORDS = 4u;

// An age that is a sum of steps reaches a lifetime within this fraction of a step, in spite of rounding.
const AGE_TOLERANCE = 1.0 / 256.0;
// A newborn's least age, in steps. A shader thus sees age <= dt in exactly one step.
const MIN_AGE = 1.0 / 1024.0;
// The number of times in a second that turbulence changes direction.
const TURBULENCE_FREQUENCY = 3.0;

struct ColumnLayout {
    component_count: u32, // 0 for a placeholder
    scratch_offset: u32,
    source_offset: u32,   // from an emitter's constants, or 0 if the source lacks the column
    is_state_index: u32,
}

const GROUP_SIZE = 6u;

@group(0) @binding(0) var<uniform> columns: array<ColumnLayout, GROUP_SIZE>;
@group(0) @binding(1) var<storage, read> steps: array<ParticleStep>;
@group(0) @binding(2) var<storage, read_write> work: array<u32>;

// Any group of columns.
@group(0) @binding(3) var<storage, read_write> column0: array<u32>;
@group(0) @binding(4) var<storage, read_write> column1: array<u32>;
@group(0) @binding(5) var<storage, read_write> column2: array<u32>;
@group(0) @binding(6) var<storage, read_write> column3: array<u32>;
@group(0) @binding(7) var<storage, read_write> column4: array<u32>;
@group(0) @binding(8) var<storage, read_write> column5: array<u32>;

// The first group.
@group(0) @binding(3) var<storage, read_write> ages: array<f32>;
@group(0) @binding(4) var<storage, read_write> lifetimes: array<f32>;
@group(0) @binding(5) var<storage, read_write> P: array<f32>;
@group(0) @binding(6) var<storage, read_write> v: array<f32>;
@group(0) @binding(7) var<storage, read_write> ids: array<u32>;

// The group of apply_curves, after ages and lifetimes.
@group(0) @binding(5) var<storage, read_write> scales: array<f32>;
@group(0) @binding(6) var<storage, read_write> colors: array<vec4<f32>>;
@group(0) @binding(7) var<storage, read_write> source_scales: array<f32>;
@group(0) @binding(8) var<storage, read_write> source_colors: array<f32>;

// Finds the particles that are alive at the end of the step. is_first is false if their ages are already for that time.
fn classify(id: vec3<u32>, is_first: bool) {
    let s = &steps[id.y];
    var is_alive = false;
    if (!(is_first && (*s).kind == RESTART) && id.x < work[(*s).count_offset + LIVE_COUNT]) {
        let row = (*s).first_row + id.x;
        is_alive = ages[row] + (f32(is_first) + AGE_TOLERANCE) * (*s).dt < lifetimes[row];
    }
    store_block((*s).blocks_offset + (id.x / WORKGROUP_SIZE) * BLOCK_RECORD_WORDS, id.x % WORKGROUP_SIZE, is_alive, true);
}

fn add_saturating(a: u32, b: u32) -> u32 { return a + min(b, ~a); }

fn update_counts(id: vec3<u32>, spawns: bool) {
    let s = &steps[id.y];
    let record = (*s).count_offset;
    let survivor_count = scan_blocks((*s).blocks_offset, (*s).capacity, id.x);
    if (id.x != WORKGROUP_SIZE - 1u) { return; }
    if (spawns && (*s).kind == RESTART) {
        for (var k = 0u; k < COUNT_RECORD_WORDS; k++) { work[record + k] = 0u; }
    }
    var spawn_count = 0u;
    if (spawns && work[(*s).constants_offset + SOURCE_COUNT] != 0u) {
        spawn_count = min((*s).spawn_count, (*s).capacity - survivor_count);
        work[record + OVERFLOW_COUNT] = add_saturating(work[record + OVERFLOW_COUNT], add_saturating((*s).spawn_count - spawn_count, (*s).dropped_count));
    }
    work[record + PREVIOUS_COUNT] = work[record + LIVE_COUNT];
    work[record + SURVIVOR_COUNT] = survivor_count;
    work[record + NEXT_ID] += spawn_count;
    store_live_count(record, survivor_count + spawn_count);
}

@compute @workgroup_size(WORKGROUP_SIZE) fn find_survivors(@builtin(global_invocation_id) id: vec3<u32>) { classify(id, true); }
@compute @workgroup_size(WORKGROUP_SIZE) fn count_particles(@builtin(global_invocation_id) id: vec3<u32>) { update_counts(id, true); }

// These two replace them after a shader that may have ended particles.
@compute @workgroup_size(WORKGROUP_SIZE) fn find_remaining(@builtin(global_invocation_id) id: vec3<u32>) { classify(id, false); }
@compute @workgroup_size(WORKGROUP_SIZE) fn count_remaining(@builtin(global_invocation_id) id: vec3<u32>) { update_counts(id, false); }

fn load_word(column: u32, k: u32) -> u32 {
    switch (column) {
        case 0u: { return column0[k]; }
        case 1u: { return column1[k]; }
        case 2u: { return column2[k]; }
        case 3u: { return column3[k]; }
        case 4u: { return column4[k]; }
        default: { return column5[k]; }
    }
}

fn store_word(column: u32, k: u32, word: u32) {
    switch (column) {
        case 0u: { column0[k] = word; }
        case 1u: { column1[k] = word; }
        case 2u: { column2[k] = word; }
        case 3u: { column3[k] = word; }
        case 4u: { column4[k] = word; }
        default: { column5[k] = word; }
    }
}

// Returns the indices of a row's words. A column of fewer than four repeats its last, so that no copy needs a loop.
fn get_word_indices(column: u32, row: u32) -> vec4<u32> {
    let count = columns[column].component_count;
    return row * count + min(vec4(0u, 1u, 2u, 3u), vec4(count - 1u));
}

fn load_work(k: vec4<u32>) -> vec4<u32> { return vec4(work[k.x], work[k.y], work[k.z], work[k.w]); }

fn save_row(column: u32, row: u32, new_row: u32, is_alive: bool) {
    let count = columns[column].component_count;
    // The state indices of the dead follow the survivors', so that they remain a permutation.
    if (count == 0u || !(is_alive || columns[column].is_state_index != 0u)) { return; }
    let k = get_word_indices(column, row);
    let words = vec4(load_word(column, k.x), load_word(column, k.y), load_word(column, k.z), load_word(column, k.w));
    let first = columns[column].scratch_offset + new_row * count;
    work[first] = words.x;
    if (count > 1u) { work[first + 1u] = words.y; }
    if (count > 2u) { work[first + 2u] = words.z; }
    if (count > 3u) { work[first + 3u] = words.w; }
}

// Copies a group of columns to scratch memory, compacted.
@compute @workgroup_size(WORKGROUP_SIZE)
fn save_columns(@builtin(global_invocation_id) id: vec3<u32>) {
    let s = &steps[id.y];
    let previous_count = work[(*s).count_offset + PREVIOUS_COUNT];
    let survivor_count = work[(*s).count_offset + SURVIVOR_COUNT];
    if (id.x >= previous_count || survivor_count == previous_count) { return; }
    let index = get_partition_index((*s).blocks_offset, id.x, survivor_count);
    let row = (*s).first_row + id.x;
    let new_row = (*s).first_row + index;
    let is_alive = index < survivor_count;
    save_row(0u, row, new_row, is_alive);
    save_row(1u, row, new_row, is_alive);
    save_row(2u, row, new_row, is_alive);
    save_row(3u, row, new_row, is_alive);
    save_row(4u, row, new_row, is_alive);
    save_row(5u, row, new_row, is_alive);
}

// Returns the source point of a particle. Each run of count particles uses every point once, in an order of its own.
fn select_source_point(particle_id: u32, count: u32, seed: u32) -> u32 {
    if (count <= 1u) { return 0u; }
    let bit_count = firstLeadingBit(count - 1u) + 1u;
    let mask = (1u << bit_count) - 1u;
    let key = zero_hash((particle_id / count) ^ zero_hash(seed));
    var x = particle_id % count;
    // Each round permutes the integers up to mask, so the walk returns to those below count.
    loop {
        for (var round = 0u; round < 3u; round++) {
            let round_key = zero_hash(key + round);
            x = (x * (round_key | 1u) + (round_key >> 8u)) & mask;
            x ^= x >> ((bit_count + 1u) / 2u);
        }
        if (x < count) { break; }
    }
    return x;
}

fn get_newborn_id(record: u32, index: u32) -> u32 { return work[record + NEXT_ID] - (work[record + LIVE_COUNT] - index); }

struct RowSource {
    row: u32,
    is_saved: bool,
    is_newborn: bool,
    restarts: bool,
    index: u32,
    constants_offset: u32,
    source_point: u32,
}

fn restore_row(column: u32, r: RowSource) {
    let c = columns[column];
    if (c.component_count == 0u) { return; }
    var words = vec4(0u);
    if (r.is_newborn && c.is_state_index == 0u) {
        if (c.source_offset != 0u) { words = load_work(r.constants_offset + c.source_offset + get_word_indices(column, r.source_point)); }
    } else if (r.is_saved) {
        words = load_work(c.scratch_offset + get_word_indices(column, r.row));
    } else if (r.restarts && c.is_state_index != 0u) {
        words.x = r.index;
    } else {
        return;
    }
    let first = r.row * c.component_count;
    store_word(column, first, words.x);
    if (c.component_count > 1u) { store_word(column, first + 1u, words.y); }
    if (c.component_count > 2u) { store_word(column, first + 2u, words.z); }
    if (c.component_count > 3u) { store_word(column, first + 3u, words.w); }
}

// Copies the group back, and fills the rows of new particles from the source.
@compute @workgroup_size(WORKGROUP_SIZE)
fn restore_columns(@builtin(global_invocation_id) id: vec3<u32>) {
    let s = &steps[id.y];
    if (id.x >= (*s).capacity) { return; }
    let record = (*s).count_offset;
    let previous_count = work[record + PREVIOUS_COUNT];
    let survivor_count = work[record + SURVIVOR_COUNT];
    var r = RowSource(
        (*s).first_row + id.x, id.x < previous_count && survivor_count != previous_count, id.x >= survivor_count && id.x < work[record + LIVE_COUNT],
        (*s).kind == RESTART, id.x, (*s).constants_offset, 0u,
    );
    if (r.is_newborn) { r.source_point = select_source_point(get_newborn_id(record, id.x), work[r.constants_offset + SOURCE_COUNT], (*s).seed); }
    restore_row(0u, r);
    restore_row(1u, r);
    restore_row(2u, r);
    restore_row(3u, r);
    restore_row(4u, r);
    restore_row(5u, r);
}

// Returns a point that is uniformly distributed in the unit ball. It uses three streams from first_stream on.
fn sample_ball(key: u32, first_stream: u32) -> vec3<f32> {
    let y = 2.0 * zero_random(key, first_stream) - 1.0;
    let angle = 6.2831853 * (zero_random(key, first_stream + 1u) - 0.5);
    let ring = sqrt(max(1.0 - y * y, 0.0));
    return pow(1.0 - zero_random(key, first_stream + 2u), 1.0 / 3.0) * vec3(ring * cos(angle), y, ring * sin(angle));
}

const LIFETIME_STREAM = 0u;
const POSITION_STREAM = 1u;
const VELOCITY_STREAM = 4u;
const TURBULENCE_STREAM = 7u;

fn sample_turbulence(key: u32, age: f32) -> vec3<f32> {
    let phase = age * TURBULENCE_FREQUENCY + zero_random(key, TURBULENCE_STREAM);
    let stream = TURBULENCE_STREAM + 1u + 3u * u32(phase);
    return mix(sample_ball(key, stream), sample_ball(key, stream + 3u), smoothstep(0.0, 1.0, fract(phase)));
}

// Returns the position of the burst that contains the newborn with this index.
fn find_burst_position(bursts_offset: u32, burst_count: u32, index: u32) -> vec3<f32> {
    var low = 0u;
    var high = burst_count - 1u;
    while (low < high) {
        let middle = (low + high) / 2u;
        if (index < work[bursts_offset + middle * BURST_WORDS + 3u]) { high = middle; } else { low = middle + 1u; }
    }
    return bitcast<vec3<f32>>(load_work(bursts_offset + low * BURST_WORDS + vec4(0u, 1u, 2u, 2u)).xyz);
}

// With x = drag * time, returns (1 - exp(-x)) / x and (1 - that) / x: the factors of the exact motion under linear drag.
fn compute_drag_factors(x: f32) -> vec2<f32> {
    if (x < 0.1) {
        let second = 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x / 120.0));
        return vec2(1.0 - x * second, second);
    }
    let first = (1.0 - exp(-x)) / x;
    return vec2(first, (1.0 - first) / x);
}

// Initializes the newborns, and advances each particle to the end of the step. The motion is exact for any time, so one that
// is born within a step is on the same path as the others.
@compute @workgroup_size(WORKGROUP_SIZE)
fn move_particles(@builtin(global_invocation_id) id: vec3<u32>) {
    let s = &steps[id.y];
    let record = (*s).count_offset;
    if (id.x >= work[record + LIVE_COUNT]) { return; }
    let row = (*s).first_row + id.x;
    var position = vec3(P[row * 3u], P[row * 3u + 1u], P[row * 3u + 2u]);
    var velocity = vec3(v[row * 3u], v[row * 3u + 1u], v[row * 3u + 2u]);
    var time = (*s).dt;
    let is_newborn = id.x >= work[record + SURVIVOR_COUNT];
    if (is_newborn) { ids[row] = get_newborn_id(record, id.x); }
    let key = zero_hash(ids[row]) + zero_hash((*s).seed);

    if (is_newborn) {
        let index = id.x - work[record + SURVIVOR_COUNT];
        var local = vec4(position + (*s).radius * sample_ball(key, POSITION_STREAM), 1.0);
        var origin = vec3(0.0);
        var matrix = (*s).end_matrix;
        if (index < (*s).burst_particle_count) {
            origin = find_burst_position((*s).bursts_offset, (*s).burst_count, index);
            local.w = 0.0;
        } else if (time > 0.0) {
            time = clamp((*s).first_age - f32(index - (*s).burst_particle_count) * (*s).interval, MIN_AGE * time, time);
            matrix += ((*s).start_matrix - matrix) * (time / (*s).dt);
        }
        position = origin + local * matrix;
        velocity = vec4(velocity + (*s).velocity + (*s).spread * sample_ball(key, VELOCITY_STREAM), 0.0) * matrix;
        lifetimes[row] = (*s).min_lifetime + ((*s).max_lifetime - (*s).min_lifetime) * zero_random(key, LIFETIME_STREAM);
    }

    let age = ages[row];
    var acceleration = (*s).gravity;
    if ((*s).turbulence != 0.0) { acceleration += (*s).turbulence * sample_turbulence(key, age); }
    let factors = compute_drag_factors((*s).drag * time);
    var displacement = time * (factors.x * velocity + factors.y * time * acceleration);
    velocity += factors.x * time * (acceleration - (*s).drag * velocity);
    // The shader will move a newborn for a whole step, of which it has lived only a part.
    if ((*s).shader_moves_points != 0u) { displacement = select(vec3(0.0), (time - (*s).dt) * velocity, is_newborn); }
    position += displacement;

    ages[row] = age + time;
    for (var k = 0u; k < 3u; k++) {
        P[row * 3u + k] = position[k];
        v[row * 3u + k] = velocity[k];
    }
}

// Interpolates between key_count keys that are evenly spaced over t in [0, 1].
fn sample_curve(offset: u32, key_count: u32, component_count: u32, t: f32) -> vec4<f32> {
    let position = t * f32(key_count - 1u);
    let key = min(u32(position), key_count - 1u);
    let k = offset + min(vec4(0u, 1u, 2u, 3u), vec4(component_count - 1u));
    let before = bitcast<vec4<f32>>(load_work(k + key * component_count));
    let after = bitcast<vec4<f32>>(load_work(k + min(key + 1u, key_count - 1u) * component_count));
    return before + (after - before) * (position - f32(key));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn apply_curves(@builtin(global_invocation_id) id: vec3<u32>) {
    let s = &steps[id.y];
    if (id.x >= work[(*s).count_offset + LIVE_COUNT]) { return; }
    let row = (*s).first_row + id.x;
    let t = saturate(ages[row] / lifetimes[row]);
    let constants = (*s).constants_offset;
    if (columns[2].component_count != 0u) {
        var scale = sample_curve(constants + SIZE_KEYS, work[constants + SIZE_KEY_COUNT], 1u, t).xyz;
        let k = get_word_indices(2u, row);
        if (columns[4].component_count != 0u) { scale *= vec3(source_scales[k.x], source_scales[k.y], source_scales[k.z]); }
        scales[k.x] = scale.x;
        scales[k.y] = scale.y;
        scales[k.z] = scale.z;
    }
    if (columns[3].component_count != 0u) {
        var color = sample_curve(constants + COLOR_KEYS, work[constants + COLOR_KEY_COUNT], 4u, t);
        if (columns[5].component_count != 0u) {
            let k = get_word_indices(5u, row);
            color *= vec4(source_colors[k.x], source_colors[k.y], source_colors[k.z], select(1.0, source_colors[k.w], columns[5].component_count == 4u));
        }
        colors[row] = color;
    }
}
