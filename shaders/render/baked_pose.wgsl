// Poses a vertex from a model's baked clips, as internal/posetable lays them out.

// The texels are numbered by rows of this width, which must match pose_texture.go.
const POSE_TEXTURE_WIDTH = 4096u;

// A texture, since the vertex stage of a domain has no free storage binding.
@group(2) @binding(7) var pose_texture: texture_2d<u32>;

// Where the texels of one part at one level of detail are.
struct PartLayout {
    first_vertex: u32,
    frame_stride: u32,  // of its vertices if those are stored posed, and otherwise of the matrices
    vertex_stride: u32, // 0 if they are stored posed. Otherwise each is followed by its influences.
    first_matrix: u32,
}

fn load_pose_texel(index: u32) -> vec4u {
    return textureLoad(pose_texture, vec2(index % POSE_TEXTURE_WIDTH, index / POSE_TEXTURE_WIDTH), 0);
}

// Returns a position and a normal, which is not of unit length.
fn load_pose_vertex(index: u32) -> mat2x3f {
    let texel = load_pose_texel(index);
    return mat2x3f(bitcast<vec3f>(texel.xyz), unpack_vertex_normal(texel.w));
}

fn load_pose_matrix(index: u32) -> mat3x4f {
    return mat3x4f(bitcast<vec4f>(load_pose_texel(index)), bitcast<vec4f>(load_pose_texel(index + 1u)), bitcast<vec4f>(load_pose_texel(index + 2u)));
}

// frame_position is the index of a frame, plus the fraction of the way to the next.
fn sample_posed_vertex(part: PartLayout, vertex: u32, frame_position: f32) -> mat2x3f {
    let index = part.first_vertex + vertex + u32(frame_position) * part.frame_stride;
    return load_pose_vertex(index) * (1.0 - fract(frame_position)) + load_pose_vertex(index + part.frame_stride) * fract(frame_position);
}

fn sample_pose_matrix(part: PartLayout, matrix_index: u32, frame_position: f32) -> mat3x4f {
    let index = part.first_matrix + 3u * matrix_index + u32(frame_position) * part.frame_stride;
    return load_pose_matrix(index) * (1.0 - fract(frame_position)) + load_pose_matrix(index + part.frame_stride) * fract(frame_position);
}

// Returns the model-space position and normal of a vertex. layout_index is that of its PartLayout.
// pose is the frame position of a point's clip, that of the clip that it fades from, and the weight of the latter.
fn compute_posed_vertex(layout_index: u32, vertex: u32, pose: vec3f) -> mat2x3f {
    let words = load_pose_texel(layout_index);
    let part = PartLayout(words.x, words.y, words.z, words.w);
    if (part.vertex_stride == 0u) {
        var posed = sample_posed_vertex(part, vertex, pose.x);
        if (pose.z > 0.0) { posed = posed * (1.0 - pose.z) + sample_posed_vertex(part, vertex, pose.y) * pose.z; }
        return posed;
    }
    let first = part.first_vertex + vertex * part.vertex_stride;
    var rows = mat3x4f();
    var influences = vec4(0u);
    for (var i = 0u; i < 4u * (part.vertex_stride - 1u); i++) {
        if (i % 4u == 0u) { influences = load_pose_texel(first + 1u + i / 4u); }
        if (influences.x == 0u) { break; }
        let weight = f32(influences.x & 0xffffu) / 65535.0;
        rows += sample_pose_matrix(part, influences.x >> 16u, pose.x) * (weight * (1.0 - pose.z));
        if (pose.z > 0.0) { rows += sample_pose_matrix(part, influences.x >> 16u, pose.y) * (weight * pose.z); }
        influences = influences.yzwx;
    }
    let bind_pose = load_pose_vertex(first);
    return mat2x3f(vec4(bind_pose[0], 1.0) * rows, transform_normal(rows, bind_pose[1]));
}
