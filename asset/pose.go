package asset

import (
	"github.com/go-gl/mathgl/mgl32"
)

// A Pose is a model's skeleton at one point in time.
type Pose struct {
	// Nodes contains each node's matrix in model space.
	Nodes []mgl32.Mat4
	// Palette contains the matrices that skinning blends.
	Palette []mgl32.Mat4
	// NormalPalette is internal to the engine: the matrices that skinning blends for normals. It is empty unless an entry of
	// Palette mirrors or scales non-uniformly.
	NormalPalette []mgl32.Mat4
	MorphWeights  []float32
	// Bounds contains every posed vertex. It is conservative: the union of the joints' boxes.
	Bounds Bounds
	// Key is equal for poses of one model that give the same vertices. It is 0 only at rest.
	Key uint64
}

var identity = mgl32.Ident4()

// PartMatrix returns the matrix that takes a part's vertices to model space. Do not write through it.
func (p *Pose) PartMatrix(part *Part) *mgl32.Mat4 {
	if part == nil {
		panic("asset: Pose.PartMatrix: part is nil")
	}
	if part.Skinned {
		return &identity
	}
	return &p.Nodes[part.Node]
}
