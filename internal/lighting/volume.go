package lighting

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/systems"
)

// A LightVolume is the space that a point or spot light reaches.
type LightVolume struct {
	// Position is relative to the camera.
	Position mgl32.Vec3
	Range    float32
	// Direction is a spot light's unit axis, and OuterAngle its half angle in [0, π/2]. A point light's Direction is zero.
	Direction  mgl32.Vec3
	OuterAngle float32
}

// A viewVector is in view space: X is right, Y is down and Z is forward. Unlike an array, it is kept in registers.
type viewVector struct{ x, y, z float64 }

func (a viewVector) dot(b viewVector) float64 { return a.x*b.x + a.y*b.y + a.z*b.z }

func (a viewVector) addScaled(b viewVector, scale float64) viewVector {
	return viewVector{a.x + b.x*scale, a.y + b.y*scale, a.z + b.z*scale}
}

func (a viewVector) normalize() viewVector { return viewVector{}.addScaled(a, 1/math.Sqrt(a.dot(a))) }

func toViewSpace(view *systems.View, v mgl32.Vec3) viewVector {
	project := func(axis *mgl32.Vec3) float64 {
		return float64(v[0])*float64(axis[0]) + float64(v[1])*float64(axis[1]) + float64(v[2])*float64(axis[2])
	}
	return viewVector{project(&view.Right), -project(&view.Up), project(&view.Forward)}
}

type sphere struct {
	center viewVector
	radius float64
}

// A cone is a spot light's volume.
type cone struct {
	// apex has the light's range as its radius.
	apex                    sphere
	axis                    viewVector
	cosSquared, inverseSine float64
}

// computeRangeSphere pads the range by the rounding error of float32 positions.
func (v *LightVolume) computeRangeSphere(view *systems.View) sphere {
	center := toViewSpace(view, v.Position)
	return sphere{center, float64(v.Range) + 2e-6*(math.Sqrt(center.dot(center))+float64(v.Range))}
}

// computeCone returns a spot light's cone and its bounding sphere.
func (v *LightVolume) computeCone(view *systems.View, apex sphere) (cone, sphere) {
	// The margin covers the rounding of the shader's cosine, which is largest for a narrow cone.
	sin, cos := math.Sincos(min(float64(v.OuterAngle)+2e-3, math.Pi/2))
	axis, offset, radius := toViewSpace(view, v.Direction), apex.radius*cos, apex.radius*sin
	if cos > sin {
		offset = apex.radius / (2 * cos)
		radius = offset
	}
	padding := apex.radius - float64(v.Range)
	return cone{apex, axis, cos * cos, 1 / sin}, sphere{apex.center.addScaled(axis, offset), radius + padding}
}

// projectCircle returns the interval that a sphere covers along one axis of the image plane, which is at a depth of 1.
// center is the sphere's coordinate on that axis. Some of the sphere must be in front of the camera.
func projectCircle(center, depth, radius float64) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if tangentSquared := center*center + depth*depth - radius*radius; tangentSquared > 0 {
		tangent := math.Sqrt(tangentSquared)
		if z := depth*tangent + center*radius; z > 0 {
			low = (center*tangent - depth*radius) / z
		}
		if z := depth*tangent - center*radius; z > 0 {
			high = (center*tangent + depth*radius) / z
		}
	}
	return low, high
}
