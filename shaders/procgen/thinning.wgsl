// The minimum distance of mesh.scatter: a point is kept unless a kept point with a lower index is too near.
//
// Rounds of two passes decide that in parallel. Neither pass makes a change that alters what its own tests find, so the
// result is deterministic although the states are updated in place.
#include "@builtin::systems.procgen.grid"

const REJECTED = 0u;
const UNDECIDED = 1u;
const ACCEPTED = 2u;

fn load_position(i: u32) -> vec3<f32> { return vec3(P[3u * i], P[3u * i + 1u], P[3u * i + 2u]); }

// Reports whether a point within the radius of point i has a lower index, and a state of at least min_state.
fn has_earlier_neighbor(i: u32, min_state: u32) -> bool {
    let p = load_position(i);
    let cell = zero_grid_cell(p);
    for (var k = 0u; k < 27u; k++) {
        let n = (k + 13u) % 27u; // Its own cell, the likeliest, comes first.
        let span = zero_grid_range(cell + vec3<i32>(vec3(n % 3u, (n / 3u) % 3u, n / 9u)) - 1);
        for (var slot = span.x; slot < span.y; slot++) {
            let other = gorder[slot];
            if (other >= i) { break; } // A span is in index order.
            if (state[other] < min_state) { continue; }
            let d = load_position(other) - p;
            if (dot(d, d) < params.neighborRadius * params.neighborRadius) { return true; }
        }
    }
    return false;
}
