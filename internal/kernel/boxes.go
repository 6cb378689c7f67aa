package kernel

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// Boxes is a set of boxes, each transformed by one of a list of matrices.
type Boxes struct {
	boxes    []box
	matrices int // the minimum length of that list
}

type box struct {
	center, extent mgl32.Vec4
	matrix         uint32 // a byte offset
}

// Add appends a box that is transformed by the matrix at an index.
func (b *Boxes) Add(matrix int, low, high mgl32.Vec3) {
	b.boxes = append(b.boxes, box{low.Add(high).Mul(0.5).Vec4(0), high.Sub(low).Mul(0.5).Vec4(0), uint32(matrix) * matrixBytes})
	b.matrices = max(b.matrices, matrix+1)
}

var (
	inf          = float32(math.Inf(1))
	emptyCorners = [2]mgl32.Vec4{{inf, inf, inf}, {-inf, -inf, -inf}}
)

// Bounds sets dst to the bounding box of the transformed boxes, which is empty if there are none. corners is scratch memory.
func (s *Set) Bounds(dst *Box, b *Boxes, matrices []mgl32.Mat4, corners *[2]mgl32.Vec4) {
	*corners = emptyCorners
	s.enclose(corners, matrices[:b.matrices], b.boxes)
	storeCorners(dst, corners)
}

func storeCorners(dst *Box, corners *[2]mgl32.Vec4) {
	dst.Min[0], dst.Min[1], dst.Min[2] = corners[0][0], corners[0][1], corners[0][2]
	dst.Max[0], dst.Max[1], dst.Max[2] = corners[1][0], corners[1][1], corners[1][2]
}

// ComputeMaxDistance returns the largest distance from the origin of a corner of the transformed boxes.
func (b *Boxes) ComputeMaxDistance(matrices []mgl32.Mat4) float32 {
	var maxSquared float32
	for i := range b.boxes {
		center, extent, m := &b.boxes[i].center, &b.boxes[i].extent, &matrices[b.boxes[i].matrix/matrixBytes]
		// A corner is c ± x ± y ± z. Its squared length is the sum of their squares, and of twice their signed products.
		var squares, cx, cy, cz, xy, xz, yz float32
		for r := range 3 {
			c, x, y, z := m[r]*center[0]+m[4+r]*center[1]+m[8+r]*center[2]+m[12+r], m[r]*extent[0], m[4+r]*extent[1], m[8+r]*extent[2]
			squares, cx, cy, cz, xy, xz, yz = squares+c*c+x*x+y*y+z*z, cx+c*x, cy+c*y, cz+c*z, xy+x*y, xz+x*z, yz+y*z
		}
		products := max(Abs(cx+cy+cz)+xy+xz+yz, Abs(cx+cy-cz)+xy-xz-yz, Abs(cx-cy+cz)-xy+xz-yz, Abs(cx-cy-cz)-xy-xz+yz)
		maxSquared = max(maxSquared, squares+2*products)
	}
	return float32(math.Sqrt(float64(maxSquared)))
}

func encloseGo(corners *[2]mgl32.Vec4, matrices []mgl32.Mat4, boxes []box) {
	for i := range boxes {
		b := &boxes[i]
		transformed := Box{b.center.Sub(b.extent).Vec3(), b.center.Add(b.extent).Vec3()}
		TransformBox(&transformed, &transformed, &matrices[b.matrix/matrixBytes])
		for axis := range 3 {
			corners[0][axis] = min(corners[0][axis], transformed.Min[axis])
			corners[1][axis] = max(corners[1][axis], transformed.Max[axis])
		}
	}
}
