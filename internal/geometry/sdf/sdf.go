package sdf

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
)

// A Primitive is the points within Rounding of a core.
type Primitive struct {
	// Core is half of a box. If Swept, it is half of a rectangle and then the radius at which that is swept around Y.
	Core     mgl32.Vec3
	Rounding float32
	Swept    bool
}

// NewPrimitive returns the SDF of shape, whose bounds have the half extents half.
func NewPrimitive(shape *components.Shape, half mgl32.Vec3) (f Primitive) {
	f.Rounding = min(half[0], half[1], half[2])
	if shape.Kind == components.Box || shape.Kind == components.Cylinder {
		f.Rounding = min(f.Rounding, shape.Rounding)
	}
	f.Core = half.Sub(mgl32.Vec3{f.Rounding, f.Rounding, f.Rounding})
	switch shape.Kind {
	case components.Cylinder:
		f.Swept, f.Core[2] = true, 0
	case components.Torus:
		f.Swept, f.Core[0] = true, 0
	default:
	}
	return f
}
