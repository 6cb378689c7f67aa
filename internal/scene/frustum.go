package scene

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// A Frustum is the space on the inner side of six planes, each a normal and an offset.
type Frustum [6]mgl32.Vec4

// NewFrustum returns the space that a matrix from world space takes into WebGPU's clip volume.
func NewFrustum(worldToClip mgl32.Mat4) Frustum {
	x, y, z, w := worldToClip.Rows()
	return Frustum{w.Add(x), w.Sub(x), w.Add(y), w.Sub(y), w.Sub(z), z}
}

// IntersectsBox reports whether a box may intersect the frustum. A box that is empty or NaN does not.
func (f *Frustum) IntersectsBox(box *asset.Bounds) bool {
	x, y, z := box.Max[0]+box.Min[0], box.Max[1]+box.Min[1], box.Max[2]+box.Min[2]
	dx, dy, dz := box.Max[0]-box.Min[0], box.Max[1]-box.Min[1], box.Max[2]-box.Min[2]
	for i := range f {
		p := &f[i]
		center := p[0]*x + p[1]*y + p[2]*z + 2*p[3]
		if !(center >= 0 || center+mgl32.Abs(p[0])*dx+mgl32.Abs(p[1])*dy+mgl32.Abs(p[2])*dz >= 0) {
			return false
		}
	}
	return true
}
