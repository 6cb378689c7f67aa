// The body of points.neighbors. The including file defines load_value, which takes a slot, and store_mean.
#include "@builtin::systems.procgen.grid"

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = id.x;
    let p = bitcast<vec3<f32>>(zero_grid_points[zero_slot].xyz);
    let limit = params.neighborRadius * params.neighborRadius;
    var offsets = vec3(0.0);
    var values = vec4(0.0);
    var count = 0.0;
    var nearest_index = 0xffffffffu;
    var nearest_distance_squared = limit;

    var walk = zero_grid_walk(p);
    while (zero_grid_batch(&walk)) {
        while (zero_grid_next(&walk)) {
            let d = walk.position - p;
            let d2 = dot(d, d);
            if (walk.near && walk.index != i && d2 <= limit) {
                offsets += d;
                values += load_value(walk.slot);
                count += 1.0;
                if (d2 < nearest_distance_squared || (d2 == nearest_distance_squared && walk.index < nearest_index)) {
                    nearest_distance_squared = d2;
                    nearest_index = walk.index;
                }
            }
        }
    }

    let found = count > 0.0;
    let centroid = select(p, p + offsets / count, found);
    // The indices are scattered, so a few wide writes, which later passes unpack, cost less than one for each component.
    scratch_nearest[i] = select(vec4(0.0, -1.0, -1.0, 0.0), vec4(count, f32(nearest_index), sqrt(nearest_distance_squared), 0.0), found);
    scratch_centroid[i] = vec4(centroid, 0.0);
    if (found) { store_mean(i, values / count); } else { store_mean(i, load_value(zero_slot)); }
}
