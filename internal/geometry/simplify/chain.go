package simplify

import "github.com/go-gl/mathgl/mgl32"

// A Mesh is the input of [BuildChain]. Only Positions and Indices are required; every other slice is empty or as long
// as Positions. Indices must be in range.
type Mesh struct {
	Positions []mgl32.Vec3
	// Normals have unit length.
	Normals   []mgl32.Vec3
	Colors    []mgl32.Vec4
	UVs, UVs1 []mgl32.Vec2
	// Deformations keeps vertices that move differently from being welded or collapsed early.
	Deformations []Deformation
	Indices      []uint32
	// SampleTexture returns the colour at a pair of UVs, with channels in [0, 1]. It is nil for a mesh without a texture.
	SampleTexture func(uv, uv1 mgl32.Vec2) mgl32.Vec4
	// DoubleSided allows one triangle to replace two that are back to back.
	DoubleSided bool
	// KeepOrder keeps the surviving triangles in the order of Indices, which blending needs.
	KeepOrder bool
}

// A Deformation is a linear projection of a vertex's joint weights and morph targets to a few dimensions.
type Deformation struct {
	// Skin differs by about 1 between vertices that share no joint.
	Skin mgl32.Vec4
	// Morph is in the units of Mesh.Positions.
	Morph mgl32.Vec3
}

// A Vertex is a vertex of a [Level].
type Vertex struct {
	Position, Normal mgl32.Vec3
	Color            mgl32.Vec4
	UV, UV1          mgl32.Vec2
	// Source is the input vertex whose joint weights and morph offsets apply. Vertices of one position share it, so
	// seams stay closed in every pose. NormalSource is the input vertex whose morphed normals apply.
	Source, NormalSource uint32
}

// A Level is a simplified mesh. Its vertices are in order of first use.
type Level struct {
	Vertices []Vertex
	Indices  []uint32
	// Error estimates a high percentile of the distance to the input, in the units of Mesh.Positions, with the
	// differences in attributes converted to distances.
	Error float32
}

// coarseTriangleCount is the size below which levels are closer together and are corrected for coverage and colour.
const coarseTriangleCount = 160

// BuildChain returns the levels of a mesh, from fine to coarse and without the mesh itself. Each has about half the
// triangles of the one before, or two thirds when few remain, and no smaller Error. No level is empty.
func BuildChain(mesh *Mesh) []Level {
	s := newSimplifier(mesh)
	if s == nil {
		return nil
	}
	var levels []Level
	var previousError float32
	samples, reference := s.takeSamples(), s.measureCoverage(s.positions)
	for previousCount := len(mesh.Indices) / 3; previousCount > 1; previousCount = len(s.triangles) {
		target := previousCount / 2
		if previousCount <= coarseTriangleCount {
			target = previousCount * 2 / 3
		}
		if s.reduceTo(target); len(s.triangles) >= previousCount-previousCount/10 {
			break
		}
		level := s.extractLevel(samples, reference)
		level.Error = max(level.Error, previousError)
		levels, previousError = append(levels, level), level.Error
	}
	return levels
}
