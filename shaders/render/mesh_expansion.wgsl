// Gives each particle of the emitters that share a pool the instance data of an entity, and lists those in instance streams.
#include "frame.wgsl"
#include "procgen/interpolation_state.wgsl"
#include "procgen/invocation.wgsl"
#include "sort_buffer.wgsl"

// InstanceData in mesh_instance.wgsl, whose last three fields are only copied.
struct InstanceRow {
    transform: mat3x4f,
    color: vec4f,
    other_fields: vec4u,
}

struct MeshEmitter {
    world: mat3x4f,
    pivot: vec3f,
    blend: f32,
    center: vec3f,  // of the model, whose depth orders the particles
    is_sorted: u32, // nonzero if the rows go from far to near
    first_point: u32,
    point_count: u32,
    source_row: u32, // of the emitter's first part, whose transform leads to model space
    first_row: u32,  // of its particles
    part_count: u32,
    color_components: u32,
    scale_components: u32,
}

struct StreamRange {
    first: u32,
    count: u32,
    first_row: u32, // with the flags of an instance index
    first_block: u32,
    interleaves_sides: u32, // nonzero if each row has two elements: its back faces, and then its front faces
}

const MAX_SORTED_COUNT = 1024u;

// Its x is the first emitter for write_rows, and the number of ranges for write_streams.
@group(1) @binding(0) var<uniform> job: vec4u;
@group(1) @binding(1) var<storage, read> emitters: array<MeshEmitter>;
@group(1) @binding(2) var<storage, read_write> rows: array<InstanceRow>;
@group(1) @binding(2) var<storage, read_write> streams: array<u32>;
@group(1) @binding(3) var<storage, read> ranges: array<StreamRange>;

@group(2) @binding(0) var<storage, read> states: array<InterpolationState>;
@group(2) @binding(1) var<storage, read> scales: array<f32>;
@group(2) @binding(2) var<storage, read> ids: array<u32>;
@group(2) @binding(3) var<storage, read> colors: array<f32>;

var<workgroup> depth_keys: array<u32, MAX_SORTED_COUNT>;

// Returns the transform that applies inner and then outer. Like them, it has a row in each column.
fn compose_rows(outer: mat3x4f, inner: mat3x4f) -> mat3x4f {
    return mat4x4f(inner[0], inner[1], inner[2], vec4(0.0, 0.0, 0.0, 1.0)) * outer;
}

// Returns the indices of row i's x, y and z in a column. A Float repeats its one index.
fn get_column_indices(i: u32, component_count: u32) -> vec3u { return i * component_count + min(vec3(0u, 1u, 2u), vec3(component_count - 1u)); }

// Returns the transform from model space to world space that transform_point in points.wgsl applies. Its translation is NaN
// for a particle that is dead or not yet born.
fn compute_particle_transform(e: MeshEmitter, point: u32) -> mat3x4f {
    let i = e.first_point + point;
    let state = states[e.first_point + ids[i]];
    var scale = vec3(1.0);
    if (e.scale_components != 0u) {
        let k = get_column_indices(i, e.scale_components);
        scale = vec3(scales[k.x], scales[k.y], scales[k.z]);
    }
    let q = normalize(mix(unpack_quaternion(state.rotations.xy), unpack_quaternion(state.rotations.zw), e.blend));
    let axes = mat3x3f(rotate_vector(q, vec3(scale.x, 0.0, 0.0)), rotate_vector(q, vec3(0.0, scale.y, 0.0)), rotate_vector(q, vec3(0.0, 0.0, scale.z)));
    var origin = mix(state.start, state.end, e.blend) + (e.pivot - axes * e.pivot);
    var nan_bits = 0x7fc00000u; // A constant expression cannot be NaN.
    if (e.blend < state.birth) { origin = vec3(bitcast<f32>(nan_bits)); }
    return compose_rows(e.world, transpose(mat4x3f(axes[0], axes[1], axes[2], origin)));
}

// A row of workgroups is an emitter. Each sorts all of its particles, since they are few, by counting those that go earlier.
@compute @workgroup_size(WORKGROUP_SIZE)
fn write_rows(invocation: Invocation) {
    let e = emitters[job.x + invocation.workgroup_id.y];
    let sorted_count = select(0u, e.point_count, e.is_sorted != 0u);
    for (var i = invocation.local_index; i < sorted_count; i += WORKGROUP_SIZE) {
        let transform = compute_particle_transform(e, i);
        depth_keys[i] = compute_depth_key(dot(vec4(e.center, 0.0) * transform + get_translation(transform), frame.forward));
    }
    workgroupBarrier();
    let point = invocation.workgroup_id.x * WORKGROUP_SIZE + invocation.local_index;
    if (point >= e.point_count) { return; }
    var index = point;
    if (sorted_count > 0u) {
        let key = depth_keys[point];
        index = 0u;
        for (var other = 0u; other < sorted_count; other++) { index += u32(depth_keys[other] < key + u32(other < point)); }
    }
    var color = vec4(1.0);
    if (e.color_components != 0u) {
        let k = get_column_indices(e.first_point + point, e.color_components);
        color = vec4(colors[k.x], colors[k.y], colors[k.z], 1.0);
        if (e.color_components == 4u) { color.a = colors[k.z + 1u]; }
    }
    let transform = compute_particle_transform(e, point);
    for (var part = 0u; part < e.part_count; part++) {
        let source = rows[e.source_row + part];
        rows[e.first_row + part * e.point_count + index] = InstanceRow(compose_rows(transform, source.transform), source.color * color, source.other_fields);
    }
}

// A workgroup is a range.
@compute @workgroup_size(WORKGROUP_SIZE)
fn write_streams(invocation: Invocation) {
    const SKIP_FRONT = 1u << 30u;
    const SKIP_BACK = 1u << 31u;
    let index = get_global_index(invocation) / WORKGROUP_SIZE;
    if (index >= job.x) { return; }
    let range = ranges[index];
    for (var i = invocation.local_index; i < range.count; i += WORKGROUP_SIZE) {
        var row = range.first_row + i;
        if (range.interleaves_sides != 0u) { row = (range.first_row + i / 2u) ^ select(SKIP_BACK, SKIP_FRONT, i % 2u == 1u); }
        streams[range.first + i] = row;
        streams[arrayLength(&streams) / 2u + range.first + i] = range.first_block;
    }
}
