package lighting

import "math"

// A beam bounds the rays of a tile: a cone from the camera, or in an orthographic view a cylinder along Z.
// Distances are measured along the rays.
type beam struct {
	// axis is a cone's unit axis, or the start of a cylinder's.
	axis viewVector
	// sin and cos are those of a cone's half angle. Both are 0 for one that contains every direction.
	sin, cos float64
}

// An interval is a range of distances. It is empty if near > far, or if either is NaN.
type interval struct{ near, far float64 }

var emptyInterval = interval{1, 0}

// newConicalBeam bounds a rectangle of the image plane.
func newConicalBeam(left, top, right, bottom float64) beam {
	axis, cos := viewVector{(left + right) / 2, (top + bottom) / 2, 1}.normalize(), 1.0
	for _, corner := range [...]viewVector{{left, top, 1}, {right, top, 1}, {left, bottom, 1}, {right, bottom, 1}} {
		cos = min(cos, axis.dot(corner.normalize())-1e-15)
	}
	if cos <= 0 {
		// A cone this wide is not convex, so its corners do not bound it.
		return beam{axis: axis}
	}
	return beam{axis, math.Sqrt(1 - cos*cos), cos}
}

// clampPositive is max(x, 0) without a branch or max's handling of NaN.
func clampPositive(x float64) float64 {
	bits := int64(math.Float64bits(x))
	return math.Float64frombits(uint64(bits &^ (bits >> 63)))
}

// intersectCones sets intervals to the distances at which the rays of conical beams are in s. The chord of the ray that is
// nearest to its centre contains those of all the others. A miss gives NaN, so the loop has no branch.
func (s *sphere) intersectCones(beams []beam, intervals []interval) {
	center, radiusSquared, distanceSquared := s.center, s.radius*s.radius, s.center.dot(s.center)
	distance := math.Sqrt(distanceSquared)
	intervals = intervals[:len(beams)]
	for i := range beams {
		b := &beams[i]
		// The centre's coordinates along and across the axis are rotated onto the nearest ray.
		t := center.dot(b.axis)
		p := math.Sqrt(clampPositive(distanceSquared - t*t))
		along, across := t*b.cos+p*b.sin, clampPositive(p*b.cos-t*b.sin)
		halfChord := math.Sqrt(radiusSquared - across*across)
		// If the centre is inside the beam, that ray is not the nearest, and along is short by at most the last term.
		intervals[i] = interval{along - halfChord, along + halfChord + distance*(1-b.cos)}
	}
}

// intersectCylinders is intersectCones for cylindrical beams.
func (s *sphere) intersectCylinders(beams []beam, beamRadius float64, intervals []interval) {
	for i := range beams {
		x, y := s.center.x-beams[i].axis.x, s.center.y-beams[i].axis.y
		across := clampPositive(math.Sqrt(x*x+y*y) - beamRadius)
		halfChord := math.Sqrt(s.radius*s.radius - across*across)
		intervals[i] = interval{s.center.z - halfChord, s.center.z + halfChord}
	}
}

// clipRay returns the part of an interval of a ray that is within padding of the infinite cone.
func (c *cone) clipRay(origin, direction viewVector, padding float64, in interval) interval {
	origin = origin.addScaled(c.apex.center, -1)
	height, slope := origin.dot(c.axis), direction.dot(c.axis)
	// The plane behind the apex removes the quadric's second nappe.
	switch nearInFront, farInFront := height+slope*in.near >= -padding, height+slope*in.far >= -padding; {
	case !nearInFront && !farInFront:
		return emptyInterval
	case !nearInFront:
		in.near = -(height + padding) / slope
	case !farInFront:
		in.far = -(height + padding) / slope
	}
	// Moving the apex back moves the surface out by padding. A point is inside where qa t² + 2 qb t + qc ≥ 0.
	setback := padding * c.inverseSine
	origin, height = origin.addScaled(c.axis, setback), height+setback
	qa, qb, qc := slope*slope-c.cosSquared, height*slope-c.cosSquared*origin.dot(direction), height*height-c.cosSquared*origin.dot(origin)
	// The roots are ill-conditioned for a ray along the surface, and for a hemisphere.
	if math.Abs(qa) < 1e-9 || c.cosSquared < 1e-6 {
		return in
	}
	root, out := math.Sqrt(qb*qb-qa*qc), in
	if (qa*in.near+2*qb)*in.near+qc < 0 {
		out.near = (root - qb) / qa
	}
	if (qa*in.far+2*qb)*in.far+qc < 0 {
		out.far = (-root - qb) / qa
	}
	if !(in.near <= out.near && out.far <= in.far) {
		return emptyInterval
	}
	return out
}
