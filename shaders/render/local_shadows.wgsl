// The projection of the shadow maps of point and spot lights, for casters and receivers alike. A cube map's faces are
// three columns (X, Y, Z) and two rows (along and against that axis) of a block of the atlas. A planar map has only +Z.

// The distance of the near plane, in metres. Depth is this over the distance along a face's axis: larger is nearer.
const LOCAL_SHADOW_NEAR = 0.005;

struct ShadowBlock {
    faces: vec4f,  // in uv, the centre of the first face, and the distance between faces
    extent: vec4f, // in uv, half a face less its border; z is the normal offset at one metre, and w the shadow's strength
}

// Returns the uv of a point of a face, in [-1, 1]. cell is the face's column and row.
fn face_to_atlas(block: ShadowBlock, cell: vec2f, point: vec2f) -> vec2f {
    return block.faces.xy + cell * block.faces.zw + point * block.extent.xy;
}
