// Computes one node of an expression of values. mathOperations in ops_math.go is its counterpart on the CPU.

// The types of an operand or of the result, which is otherwise f32.
const U32 = 1u;
const I32 = 2u;
const CONSTANT = 3u;

struct Job {
    operation: u32,
    result_type: u32,
    operand_types: vec4<u32>,
    // For each component of a and b, 4 times the index of an operand plus that of its component. 16 selects zero.
    selectors: array<vec4<u32>, 2>,
    constants: array<vec4<f32>, 4>,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> operand0: vec4<u32>;
@group(0) @binding(2) var<storage, read> operand1: vec4<u32>;
@group(0) @binding(3) var<storage, read> operand2: vec4<u32>;
@group(0) @binding(4) var<storage, read> operand3: vec4<u32>;
@group(0) @binding(5) var<storage, read_write> result: vec4<u32>;

fn load_component(selector: u32) -> f32 {
    let index = selector / 4u;
    if (index == 4u) { return 0.0; }
    let k = selector % 4u;
    let word = select(select(operand0, operand1, index == 1u), select(operand2, operand3, index == 3u), index >= 2u)[k];
    switch (job.operand_types[index]) {
        case U32: { return f32(word); }
        case I32: { return f32(bitcast<i32>(word)); }
        case CONSTANT: { return job.constants[index][k]; }
        default: { return bitcast<f32>(word); }
    }
}

fn load_vector(selectors: vec4<u32>) -> vec4<f32> {
    return vec4(load_component(selectors.x), load_component(selectors.y), load_component(selectors.z), load_component(selectors.w));
}

// WGSL does not define the result of a division by zero, or of pow and sqrt outside their domains.
fn divide(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> { return select(a / b, vec4(0.0), b == vec4(0.0)); }

fn compute_power(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    let zero = vec4(0.0);
    let negative_base_factor = select(zero, 1.0 - 4.0 * fract(0.5 * b), b == floor(b));
    let power = pow(abs(a), b) * select(vec4(1.0), negative_base_factor, a < zero);
    return select(select(power, zero, a == zero), vec4(1.0), b == zero);
}

fn apply_operation(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    switch (job.operation) {
        case 1u: { return a + b; }
        case 2u: { return a - b; }
        case 3u: { return a * b; }
        case 4u: { return divide(a, b); }
        case 5u: { return select(a - floor(a / b) * b, vec4(0.0), b == vec4(0.0)); }
        case 6u: { return compute_power(a, b); }
        case 7u: { return min(a, b); }
        case 8u: { return max(a, b); }
        case 9u: { return abs(a); }
        case 10u: { return floor(a); }
        case 11u: { return sqrt(max(a, vec4(0.0))); }
        case 12u: { return sin(a); }
        case 13u: { return cos(a); }
        case 14u: { return vec4(dot(a, b)); }
        case 15u: { return vec4(length(a)); }
        case 16u: { return divide(a, vec4(length(a))); }
        default: { return a; }
    }
}

@compute @workgroup_size(1)
fn main() {
    let words = bitcast<vec4<u32>>(apply_operation(load_vector(job.selectors[0]), load_vector(job.selectors[1])));
    let finite_words = select(words, vec4(0u), (words & vec4(0x7f800000u)) == vec4(0x7f800000u));
    let value = bitcast<vec4<f32>>(finite_words);
    // Halves round away from zero, as on the CPU.
    let rounded = trunc(value) + trunc(2.0 * (value - trunc(value)));
    switch (job.result_type) {
        case U32: { result = vec4<u32>(max(rounded, vec4(0.0))); }
        case I32: { result = bitcast<vec4<u32>>(vec4<i32>(rounded)); }
        default: { result = finite_words; }
    }
}
