// Scatters points over a mesh whose vertices are on the GPU, in proportion to area times density.
//
// The triangles' weights are summed in a tree with four children to a node. A point descends it by exponential races, whose
// random numbers depend on the point and the node alone. A small change of the weights thus moves few points to another
// triangle, where inverting a cumulative distribution would move most of them.
#include "procgen/invocation.wgsl"
#include "procgen/random.wgsl"

// The values of column_mode, which is 0 to interpolate.
const NORMALIZE = 1u;
const NEAREST = 2u;

// Keeps the sums and the races' scores finite.
const MAX_WEIGHT = 1e22;

struct Job {
    triangle_count: u32,
    point_count: u32,
    seed: u32,
    has_density: u32,
    level_count: u32,
    // The level that sum_level or weigh_triangles writes. The tree stores the root first, so its children follow it.
    level_offset: u32,
    level_size: u32,
    children_end: u32,
    // The column that interpolate_column writes.
    component_count: u32,
    column_mode: u32,
}

struct Sample {
    barycentric: vec3<f32>,
    triangle: u32,
}

@group(0) @binding(0) var<storage, read> job: Job;
@group(0) @binding(1) var<storage, read> indices: array<u32>;
@group(0) @binding(2) var<storage, read> column: array<u32>; // of the vertices: P, except in interpolate_column
@group(0) @binding(3) var<storage, read> densities: array<u32>;
@group(0) @binding(4) var<storage, read_write> tree: array<vec4<f32>>; // the weights of each node's children
@group(0) @binding(5) var<storage, read_write> samples: array<Sample>;
@group(0) @binding(6) var<storage, read_write> output: array<u32>; // in sample_points, the states of thinning.wgsl

fn load_corners(triangle: u32) -> vec3<u32> { return vec3(indices[3u * triangle], indices[3u * triangle + 1u], indices[3u * triangle + 2u]); }

fn load_position(i: u32) -> vec3<f32> { return bitcast<vec3<f32>>(vec3(column[3u * i], column[3u * i + 1u], column[3u * i + 2u])); }

// Returns 0 for a float that is negative or not finite.
fn decode_weight(bits: u32) -> f32 { return select(0.0, min(bitcast<f32>(bits), MAX_WEIGHT), bits < 0x7f800000u); }

fn load_densities(corners: vec3<u32>) -> vec3<f32> {
    if (job.has_density == 0u) { return vec3(1.0); }
    return vec3(decode_weight(densities[corners.x]), decode_weight(densities[corners.y]), decode_weight(densities[corners.z]));
}

fn compute_weight(triangle: u32) -> f32 {
    if (triangle >= job.triangle_count) { return 0.0; }
    let corners = load_corners(triangle);
    let origin = load_position(corners.x);
    let area = length(cross(load_position(corners.y) - origin, load_position(corners.z) - origin));
    return decode_weight(bitcast<u32>(area * dot(load_densities(corners), vec3(1.0))));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn weigh_triangles(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i >= job.level_size) { return; }
    tree[job.level_offset + i] = vec4(compute_weight(4u * i), compute_weight(4u * i + 1u), compute_weight(4u * i + 2u), compute_weight(4u * i + 3u));
}

// Returns the size of the level whose nodes each cover 2^shift triangles.
fn get_level_size(shift: u32) -> u32 { return ((job.triangle_count - 1u) >> shift) + 1u; }

fn sum_node(index: u32) -> f32 {
    if (index >= job.children_end) { return 0.0; }
    return dot(tree[index], vec4(1.0));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn sum_level(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i >= job.level_size) { return; }
    let child = job.level_offset + job.level_size + 4u * i;
    tree[job.level_offset + i] = vec4(sum_node(child), sum_node(child + 1u), sum_node(child + 2u), sum_node(child + 3u));
}

// Returns four independent, positive numbers with the exponential distribution.
fn draw_exponentials(point_key: u32, stream: u32) -> vec4<f32> {
    let key = zero_hash(point_key ^ zero_hash(stream));
    let bits = vec4(zero_hash(key), zero_hash(key + 1u), zero_hash(key + 2u), zero_hash(key + 3u));
    return max(-log((vec4<f32>(bits >> vec4(9u)) + 0.5) / 8388608.0), vec4(1e-7));
}

// Returns k with a probability proportional to weights[k], and 0 if they are all 0.
fn select_weighted(weights: vec4<f32>, exponentials: vec4<f32>) -> u32 {
    let scores = select(vec4(-1.0), weights / exponentials, weights > vec4(0.0));
    let low = u32(scores.y > scores.x);
    let high = 2u + u32(scores.w > scores.z);
    return select(low, high, scores[high] > scores[low]);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn sample_points(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i >= job.point_count) { return; }
    let point_key = zero_hash(i ^ job.seed);
    var index = 0u;
    var offset = 0u;
    for (var shift = 2u * job.level_count; shift > 0u; shift -= 2u) {
        index = 4u * index + select_weighted(tree[offset + index], draw_exponentials(point_key, 2u + offset + index));
        offset += get_level_size(shift);
    }
    // A density that is linear over a triangle is a mixture of a Dirichlet(2, 1, 1) distribution for each corner.
    let corner = select_weighted(vec4(load_densities(load_corners(index)), 0.0), draw_exponentials(point_key, 0u));
    let exponentials = draw_exponentials(point_key, 1u);
    var gammas = exponentials.xyz;
    if (job.has_density != 0u) { gammas += select(vec3(0.0), exponentials.www, vec3(corner) == vec3(0u, 1u, 2u)); }
    samples[i] = Sample(gammas / dot(gammas, vec3(1.0)), index);
    output[i] = u32(any(tree[0] > vec4(0.0))); // rejected or undecided
}

fn load_element(i: u32) -> vec4<u32> {
    let k = i * job.component_count + min(vec4(0u, 1u, 2u, 3u), vec4(job.component_count - 1u));
    return vec4(column[k.x], column[k.y], column[k.z], column[k.w]);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn interpolate_column(invocation: Invocation) {
    let i = get_global_index(invocation);
    if (i >= job.point_count) { return; }
    let corners = load_corners(samples[i].triangle);
    let b = samples[i].barycentric;
    let origin = bitcast<vec4<f32>>(load_element(corners.x));
    var value = origin + b.y * (bitcast<vec4<f32>>(load_element(corners.y)) - origin) + b.z * (bitcast<vec4<f32>>(load_element(corners.z)) - origin);
    if (job.column_mode == NORMALIZE) {
        let size = length(value.xyz);
        value = select(vec4(0.0, 1.0, 0.0, 0.0), value / size, size > 0.0);
    }
    var words = bitcast<vec4<u32>>(value);
    if (job.column_mode == NEAREST) { words = load_element(corners[select_weighted(vec4(b, 0.0), vec4(1.0))]); }
    for (var k = 0u; k < 4u; k++) {
        if (k < job.component_count) { output[i * job.component_count + k] = words[k]; }
    }
}
