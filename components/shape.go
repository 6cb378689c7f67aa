package components

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// A Shape draws a ray-marched signed distance field (SDF), smooth at any distance, centred on the entity's [Transform]. It takes the same
// [Material] as a mesh. The zero value is a sphere one metre across.
//
// A shape that has no volume, or a length that is negative, NaN or infinite, is not drawn.
type Shape struct {
	Kind ShapeKind
	// Radius is that of a sphere, capsule or cylinder, or of the circle inside a torus's tube. The default is 0.5.
	Radius Optional[float32]
	// Height is the length of a capsule or cylinder along Y, caps included. The defaults are 4 and 2 times Radius.
	Height Optional[float32]
	// Size is a box's length along each axis. The default is 1.
	Size Optional[mgl32.Vec3]
	// Rounding is the radius of a box's or cylinder's edges.
	Rounding float32
	// Tube is the radius of a torus's tube, which encircles the Y axis. The default is 0.4 times Radius.
	Tube   Optional[float32]
	Hidden bool
	// CollisionOnly excludes the shape from drawing, shadows and the default camera, but not from casts. The entity's Mesh is drawn.
	CollisionOnly bool
	// Layer, from 0 to 31, is the bit of a ray cast's or a [Camera]'s mask that selects this shape.
	Layer uint8
}

// ShapeKind is the form of a [Shape].
type ShapeKind uint8

// The kinds of shape.
const (
	Sphere ShapeKind = iota
	Box
	Torus
	Capsule
	Cylinder
)

// Bounds returns the bounding box of the shape in its own space. It is empty if the shape is nil or not drawn.
func (s *Shape) Bounds() asset.Bounds {
	if s == nil || s.Hidden || !s.isValid() {
		return asset.EmptyBounds()
	}
	radius := s.Radius.Or(0.5)
	half := mgl32.Vec3{radius, radius, radius}
	switch s.Kind {
	case Box:
		half = s.Size.Or(unitScale).Mul(0.5)
	case Torus:
		tube := s.Tube.Or(0.4 * radius)
		half = mgl32.Vec3{radius + tube, tube, radius + tube}
	case Capsule:
		half[1] = max(s.Height.Or(4*radius)/2, radius)
	case Cylinder:
		half[1] = s.Height.Or(2*radius) / 2
	}
	if min(half[0], half[1], half[2]) == 0 {
		return asset.EmptyBounds()
	}
	return asset.Bounds{Min: half.Mul(-1), Max: half}
}

func (s *Shape) isValid() bool {
	size := s.Size.Or(unitScale)
	for _, length := range [...]float32{s.Radius.Or(0), s.Height.Or(0), size[0], size[1], size[2], s.Rounding, s.Tube.Or(0)} {
		if !(length >= 0 && length <= math.MaxFloat32) {
			return false
		}
	}
	return s.Kind <= Cylinder
}
