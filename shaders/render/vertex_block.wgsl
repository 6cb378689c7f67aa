// The including file declares vertex_blocks.

// Sixteen vertices in structure-of-arrays layout, as skinning writes them.
struct VertexBlock {
    x: array<f32, 16>,
    y: array<f32, 16>,
    z: array<f32, 16>,
    normals: array<u32, 16>,
}

fn load_position(first_block: u32, vertex: u32) -> vec3f {
    let block = &vertex_blocks[first_block + vertex / 16u];
    return vec3((*block).x[vertex % 16u], (*block).y[vertex % 16u], (*block).z[vertex % 16u]);
}

fn unpack_vertex_normal(packed: u32) -> vec3f { return vec3f((vec3(packed) >> vec3(0u, 10u, 20u)) & vec3(1023u)) - 512.0; }

fn load_normal(first_block: u32, vertex: u32) -> vec3f {
    return unpack_vertex_normal(vertex_blocks[first_block + vertex / 16u].normals[vertex % 16u]);
}

// Reports whether the skinning matrix of vertex has a negative determinant.
fn is_vertex_mirrored(first_block: u32, vertex: u32) -> bool {
    return vertex_blocks[first_block + vertex / 16u].normals[vertex % 16u] >> 31u != 0u;
}
