// A point's state before and after the last step, between which drawing interpolates.

// The step_distance of a point that has just appeared, so that its next step is not a teleport.
const ANY_DISTANCE = 1e30;

struct InterpolationState {
    start: vec3<f32>, // equal to end if the point teleported
    step_distance: f32,
    end: vec3<f32>, // NaN if no live point has this state
    birth: f32,     // the fraction of the step that had passed when a particle was born in it, or 0
    rotations: vec4<u32>, // before and after the last step: a quaternion, or a mesh vertex's normal
}

fn is_finite_vector(x: vec3<f32>) -> bool { return all((bitcast<vec3<u32>>(x) & vec3(0x7f800000u)) != vec3(0x7f800000u)); }

fn pack_quaternion(q: vec4<f32>) -> vec2<u32> { return vec2(pack2x16snorm(q.xy), pack2x16snorm(q.zw)); }
fn unpack_quaternion(t: vec2<u32>) -> vec4<f32> { return vec4(unpack2x16snorm(t.x), unpack2x16snorm(t.y)); }

fn rotate_vector(q: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}
