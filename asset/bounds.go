package asset

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/kernel"
)

// Bounds is an axis-aligned box.
type Bounds struct{ Min, Max mgl32.Vec3 }

// EmptyBounds returns an empty box, to be extended by [Bounds.Add].
func EmptyBounds() Bounds {
	inf := float32(math.Inf(1))
	return Bounds{mgl32.Vec3{inf, inf, inf}, mgl32.Vec3{-inf, -inf, -inf}}
}

// Empty reports whether the box contains no point.
func (b Bounds) Empty() bool { return !(b.Min[0] <= b.Max[0]) }

// Center returns the box's midpoint.
func (b Bounds) Center() mgl32.Vec3 { return b.Min.Add(b.Max).Mul(0.5) }

// Size returns the box's length along each axis.
func (b Bounds) Size() mgl32.Vec3 { return b.Max.Sub(b.Min) }

// Add extends the box to contain p.
func (b *Bounds) Add(p mgl32.Vec3) { b.addPoint(p[0], p[1], p[2]) }

func (b *Bounds) addPoint(x, y, z float32) {
	if x < b.Min[0] {
		b.Min[0] = x
	}
	if x > b.Max[0] {
		b.Max[0] = x
	}
	if y < b.Min[1] {
		b.Min[1] = y
	}
	if y > b.Max[1] {
		b.Max[1] = y
	}
	if z < b.Min[2] {
		b.Min[2] = z
	}
	if z > b.Max[2] {
		b.Max[2] = z
	}
}

// Merge extends the box to contain other.
func (b *Bounds) Merge(other Bounds) {
	if other.Empty() {
		return
	}
	for i := range 3 {
		if other.Min[i] < b.Min[i] {
			b.Min[i] = other.Min[i]
		}
		if other.Max[i] > b.Max[i] {
			b.Max[i] = other.Max[i]
		}
	}
}

// Expanded returns the box with each face moved outward by margin. An empty box stays empty.
func (b Bounds) Expanded(margin float32) Bounds {
	if b.Empty() {
		return b
	}
	offset := mgl32.Vec3{margin, margin, margin}
	return Bounds{b.Min.Sub(offset), b.Max.Add(offset)}
}

// Transformed returns the axis-aligned bounding box of b transformed by m.
func (b Bounds) Transformed(m *mgl32.Mat4) Bounds {
	if m == nil {
		panic("asset: Bounds.Transformed: m is nil")
	}
	if !b.Empty() {
		kernel.TransformBox((*kernel.Box)(&b), (*kernel.Box)(&b), m)
	}
	return b
}

// transformPoint returns m × (x, y, z) for an affine m. Scalars stay in registers; array elements do not.
func transformPoint(m *mgl32.Mat4, x, y, z float32) (_, _, _ float32) {
	return m[0]*x + m[4]*y + m[8]*z + m[12], m[1]*x + m[5]*y + m[9]*z + m[13], m[2]*x + m[6]*y + m[10]*z + m[14]
}

func allFinite(values ...float32) bool { return slicecast.Finite(values) }
