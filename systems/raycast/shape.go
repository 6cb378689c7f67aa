package raycast

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/geometry/sdf"
	"github.com/sinew/sinew/internal/kernel"
)

// A sdfShape is an sdf.Primitive in float64. sweepRadius is set if it is swept, and boundingRadius encloses its bounds.
type sdfShape struct {
	core                                  mgl64.Vec3
	rounding, sweepRadius, boundingRadius float64
	swept                                 bool
}

func newSDFShape(shape *components.Shape) sdfShape {
	half := shape.Bounds().Max
	primitive := sdf.NewPrimitive(shape, half)
	b := sdfShape{core: vec64(primitive.Core), rounding: float64(primitive.Rounding), boundingRadius: vec64(half).Len(), swept: primitive.Swept}
	if b.swept {
		b.sweepRadius = b.core[2]
	}
	return b
}

// evaluateDistance returns the signed distance from the surface, and its gradient.
func (b *sdfShape) evaluateDistance(p mgl64.Vec3) (distance float64, gradient mgl64.Vec3) {
	if !b.swept {
		distance, gradient = evaluateBoxDistance(p, b.core)
		return distance - b.rounding, gradient
	}
	radius, x, z := math.Hypot(p[0], p[2]), 1.0, 0.0
	if radius > 0 {
		x, z = p[0]/radius, p[2]/radius
	}
	distance, gradient = evaluateBoxDistance(mgl64.Vec3{radius - b.sweepRadius, p[1], 0}, mgl64.Vec3{b.core[0], b.core[1], math.Inf(1)})
	return distance - b.rounding, mgl64.Vec3{gradient[0] * x, gradient[1], gradient[0] * z}
}

func evaluateBoxDistance(p, half mgl64.Vec3) (distance float64, gradient mgl64.Vec3) {
	nearest, face := math.Inf(-1), 0
	for axis := range p {
		beyond := math.Abs(p[axis]) - half[axis]
		if gradient[axis] = math.Copysign(max(beyond, 0), p[axis]); beyond > nearest {
			nearest, face = beyond, axis
		}
	}
	if distance = gradient.Len(); distance > 0 {
		return distance, gradient.Mul(1 / distance)
	}
	gradient[face] = math.Copysign(1, p[face])
	return nearest, gradient
}

// intersectRay returns the distance at which a ray first intersects the surface, from either side, and the normal there.
func (b *sdfShape) intersectRay(r *ray) (t float64, normal mgl64.Vec3, ok bool) {
	const maxSteps = 2000 // which only a ray that grazes a torus comes near
	speed := r.direction.Len()
	end, tolerance := (r.origin.Len()+2*b.boundingRadius)/speed, 1e-7*b.boundingRadius
	// Along a ray, the distance from a convex shape is convex, so Newton's method never overshoots. It needs to start
	// outside, so a ray from inside is marched back from its far end.
	convex, heading := b.sweepRadius == 0, -1.0
	if distance, _ := b.evaluateDistance(r.origin); convex && distance < 0 {
		t, heading = end, 1
	}
	for step := 0; step < maxSteps && t <= end; step++ {
		distance, gradient := b.evaluateDistance(r.origin.Add(r.direction.Mul(t)))
		switch slope := gradient.Dot(r.direction); {
		case math.Abs(distance) <= tolerance:
			return t, gradient, true
		case !convex:
			t += math.Abs(distance) / speed
		case slope*heading > 0:
			t -= distance / slope
		default:
			return 0, normal, false
		}
	}
	return 0, normal, false
}

func (c *Caster) searchShape() {
	if c.isSweep() {
		c.sweepShape()
		return
	}
	r, ok := c.newLocalRay(&c.item.Matrix)
	if !ok {
		return
	}
	b := newSDFShape(c.item.ShapeCopy)
	if distance, normal, ok := b.intersectRay(&r); ok && distance <= c.limit {
		local := mgl32.Vec3{float32(normal[0]), float32(normal[1]), float32(normal[2])}
		c.limit, c.best = distance, intersection{item: c.itemIndex, part: -1, normal: kernel.Inverse(&c.item.Matrix).Transpose().Mul3x1(local)}
	}
}
