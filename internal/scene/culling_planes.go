package scene

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// CullingPlanes is a convex volume to test spheres against. The zero value contains everything.
type CullingPlanes struct {
	// Planes contains Count planes, each a unit normal that points inward and an offset.
	Planes [13]mgl32.Vec4
	Count  uint32
}

// Add adds a plane, moved outward by margin metres. It ignores one that has no direction or is not finite.
func (c *CullingPlanes) Add(plane mgl32.Vec4, margin float32) {
	if plane = plane.Mul(1 / plane.Vec3().Len()); mgl32.Abs(plane[3]) <= math.MaxFloat32 && plane.Vec3().Len() > 0 {
		plane[3] += margin
		c.Planes[c.Count] = plane
		c.Count++
	}
}
