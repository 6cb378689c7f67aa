package kernel

import "github.com/go-gl/mathgl/mgl32"

// Normal returns a vertex's normal before skinning, which may have any length.
func (b *BoundBlock) Normal(lane int) mgl32.Vec3 {
	return mgl32.Vec3{b.vertices[3][lane], b.vertices[4][lane], b.vertices[5][lane]}
}
