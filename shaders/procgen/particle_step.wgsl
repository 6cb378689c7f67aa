// What one emitter does in one step. In a dispatch over particles, workgroup_id.y selects the step.

// Values of kind.
const ADVANCE = 0u;
const RESTART = 1u; // removes every particle before it spawns
const RESUME = 2u;  // follows a copy of another emitter's particles

// This is particleStep in particle_pool.go. An offset is an index in work.
struct ParticleStep {
    // From the emitter's space to the particles', at the start and the end of the step. These are the matrices' rows.
    start_matrix: mat3x4<f32>,
    end_matrix: mat3x4<f32>,
    radius: vec3<f32>,
    min_lifetime: f32,
    velocity: vec3<f32>,
    max_lifetime: f32,
    spread: vec3<f32>,
    turbulence: f32,
    gravity: vec3<f32>,
    drag: f32,

    kind: u32,
    dt: f32,
    seed: u32,
    shader_moves_points: u32,

    first_row: u32,
    capacity: u32,
    count_offset: u32,
    blocks_offset: u32,

    constants_offset: u32,
    bursts_offset: u32,
    burst_count: u32,
    // The particles of the bursts are spawned first. The oldest of the others has first_age, and they are interval apart.
    burst_particle_count: u32,

    spawn_count: u32,
    dropped_count: u32, // in addition to spawn_count: these cannot fit
    first_age: f32,
    interval: f32,
}
