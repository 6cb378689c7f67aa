// A mesh's own tangents, and the morph offsets of its colors and UVs. internal/rig/streams.go describes their layout.
#include "maps.wgsl"
#include "vertex_block.wgsl"

override HAS_MORPHED_ATTRIBUTES = false;

// The flags of Vertex.stream_word. Below them is a rigid vertex's tangent, or else a stream set and the blocks in each stream.
const DEFORMED_WORD = 1u << 31u;
const LEFT_HANDED_WORD = 1u << 30u;
const TANGENT_STREAM = 1u << 26u;
const COLOR_STREAM = 1u << 27u;
const UV_ALPHA_STREAM = 1u << 28u;
const SECOND_UV_STREAM = 1u << 29u;

// Returns the value of v, which is deformed, in a stream, or zeros if it lacks that.
fn load_stream(v: Vertex, stream: u32) -> vec3f {
    if ((v.stream_word & stream) == 0u) { return vec3(0.0); }
    let earlier_count = countOneBits(v.stream_word & (stream - TANGENT_STREAM));
    return load_position(v.first_block + (1u + earlier_count) * (v.stream_word & (TANGENT_STREAM - 1u)), v.index);
}

fn morph_attributes(vertex: Vertex) -> Vertex {
    var v = vertex;
    if (HAS_MORPHED_ATTRIBUTES) {
        let uv_alpha = load_stream(v, UV_ALPHA_STREAM);
        v.color = saturate(v.color + vec4(load_stream(v, COLOR_STREAM), uv_alpha.z));
        v.uvs += vec4(uv_alpha.xy, load_stream(v, SECOND_UV_STREAM).xy);
    }
    return v;
}

// Returns the tangent of v in world space, and the sign of its bitangent. That is 0 at a simplified level, which has no tangents.
fn compute_world_tangent(v: Vertex, rows: mat3x4f) -> vec4f {
    let position = load_position(v.first_block, v.index);
    var tangent = unpack_vertex_normal(v.stream_word);
    if ((v.stream_word & DEFORMED_WORD) != 0u) { tangent = load_stream(v, TANGENT_STREAM) - position; }
    tangent = safe_normalize(vec4(tangent, 0.0) * rows, vec3(0.0));
    if (v.stream_word == 0u || all(tangent == vec3(0.0))) { return vec4(0.0); }
    // Each transform that mirrors reverses the bitangent.
    let outer = mat3x3f(transform_direction(vec3(1.0, 0.0, 0.0)), transform_direction(vec3(0.0, 1.0, 0.0)), transform_direction(vec3(0.0, 0.0, 1.0)));
    let is_mirrored = (dot(rows[0].xyz, cross(rows[1].xyz, rows[2].xyz)) < 0.0) != (determinant(outer) < 0.0);
    let is_left_handed = ((v.stream_word & LEFT_HANDED_WORD) != 0u) != is_vertex_mirrored(v.first_block, v.index);
    return vec4(transform_vertex(v, rows, position, tangent).normal, select(1.0, -1.0, is_mirrored != is_left_handed));
}
