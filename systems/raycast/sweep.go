package raycast

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/scene"
)

// A Capsule is the points within Radius of the segment from A to B, in world space. It is a sphere if A equals B.
type Capsule struct {
	A, B   mgl32.Vec3
	Radius float32
}

// Translate returns the capsule moved by offset.
func (c Capsule) Translate(offset mgl32.Vec3) Capsule {
	return Capsule{c.A.Add(offset), c.B.Add(offset), c.Radius}
}

// minApproachSlope is the sine of the smallest angle at which a capsule moves into a surface that it touches, and not along it.
const minApproachSlope = 1e-4

// A sweep is a capsule that moves along direction, which is zero for an overlap query. Its radius is 0 for a ray.
type sweep struct {
	a, b, direction point
	radius          float64
	// tolerance is the depth up to which an overlap counts as touching.
	tolerance float64
	// A surface blocks the capsule only if the axis would come within blockingRadius of it before maxDistance. That is less than
	// the distance of what the capsule starts on, so the edges between the triangles or boxes of a flat wall do not block it.
	blockingRadius, maxDistance float64
}

// FindOverlap returns the surface that a capsule overlaps deepest. Touching is not an overlap.
func (c *Caster) FindOverlap(frame *scene.Frame, capsule Capsule, filter Filter) (Hit, bool) {
	if !c.searchOverlap(frame, capsule, &filter) || c.best.depth <= c.sweep.tolerance {
		return Hit{}, false
	}
	return c.buildHit(frame), true
}

// CastCapsule finds the first surface that blocks a capsule moving along direction, which may have any length.
// A capsule that is NaN or has a negative Radius, or no direction, hits nothing.
func (c *Caster) CastCapsule(frame *scene.Frame, capsule Capsule, direction mgl32.Vec3, filter Filter) (Hit, bool) {
	unit := toPoint(direction).normalize()
	if !(unit.length() > 0.5 && filter.MaxDistance >= 0) || !c.searchOverlap(frame, capsule, &filter) {
		return Hit{}, false
	}
	s := &c.sweep
	c.direction, c.limit = unit.toVec3(), cmp.Or(float64(filter.MaxDistance), math.Inf(1))
	s.direction, s.blockingRadius, s.maxDistance = unit, max(s.radius-c.best.depth, s.radius/2)-s.tolerance, c.limit+s.radius
	if !c.searchFrame(frame, &filter) {
		return Hit{}, false
	}
	return c.buildHit(frame), true
}

// searchOverlap sets best to the deepest overlap, if there is one. It reports whether capsule is valid.
func (c *Caster) searchOverlap(frame *scene.Frame, capsule Capsule, filter *Filter) bool {
	a, b, radius := toPoint(capsule.A), toPoint(capsule.B), float64(capsule.Radius)
	if sum := a.length() + b.length() + radius; sum-sum != 0 || radius < 0 {
		return false
	}
	// A few units in the last place of a float32 coordinate.
	roundingError := 2.5e-7 * max(a.length(), b.length(), 1)
	radius = max(radius, 4*roundingError)
	c.sweep = sweep{a: a, b: b, radius: radius, tolerance: 1e-4*radius + roundingError}
	c.origin, c.direction, c.limit = a.plus(b).times(0.5).toVec3(), mgl32.Vec3{}, 0
	c.searchFrame(frame, filter)
	return true
}

// computeExtent returns the half extents of the capsule's bounding box after the linear map toLocal.
func (s *sweep) computeExtent(toLocal *mgl32.Mat3) (extent [3]float64) {
	for axis := range extent {
		row := toPoint(toLocal.Row(axis))
		extent[axis] = math.Abs(row.dot(s.b.minus(s.a)))/2 + (s.radius+2*s.tolerance)*row.length()
	}
	return extent
}

// advance moves the capsule on from distance, where its contact with set is nearest, until its axis is within radius of set.
// Their distance is convex in the distance moved, so Newton's method never overshoots.
func (s *sweep) advance(set *convex, nearest contact, distance, radius, limit float64) (_ contact, _ float64, ok bool) {
	const maxSteps = 48
	for step := 0; step < maxSteps && nearest.distance-radius > s.tolerance/256; step++ {
		approach := -nearest.normal.dot(s.direction)
		// Beyond the range of float32, the direction is parallel to the surface.
		if distance += (nearest.distance - radius) / approach; !(approach > 0 && distance <= min(limit, math.MaxFloat32)) {
			return nearest, 0, false
		}
		offset := s.direction.times(distance)
		nearest = set.findContact(s.a.plus(offset), s.b.plus(offset))
	}
	return nearest, distance, true
}

// sweepConvex records the capsule's hit on set, and reports true, if it is the nearest so far or as near and deeper.
func (c *Caster) sweepConvex(set *convex, part int) bool {
	s := &c.sweep
	start := set.findContact(s.a, s.b)
	first, distance, ok := s.advance(set, start, 0, s.radius, c.limit)
	depth := max(s.radius-start.distance, 0)
	if !ok || distance == c.limit && depth < c.best.depth || math.IsNaN(depth) {
		return false
	}
	if s.direction != (point{}) {
		if distance == 0 && first.normal.dot(s.direction) > -minApproachSlope {
			return false
		}
		if _, _, blocks := s.advance(set, first, distance, s.blockingRadius, s.maxDistance); !blocks {
			return false
		}
	}
	c.limit, c.best = distance, intersection{item: c.itemIndex, part: part, normal: first.normal.toVec3(), point: first.point, depth: depth}
	return true
}

// sweepTriangle is sweepConvex for a triangle, which matrix takes to world space.
func (c *Caster) sweepTriangle(part int, vertices asset.Vertices, corners *[3]uint32, matrix *mgl32.Mat4) {
	set := convex{isTriangle: true}
	v := &set.vectors
	for i, vertex := range corners {
		v[i] = loadPoint(vertices, vertex).transform(matrix)
	}
	if set.center = v[0]; !c.sweep.isSeparated(&set, c.limit) && c.sweepConvex(&set, part) {
		c.best.corners = *corners
		c.best.u, c.best.v, _ = projectOnTriangle(c.best.point.minus(v[0]), v[1].minus(v[0]), v[2].minus(v[0]))
	}
}

// isSeparated reports whether it can prove, more cheaply than GJK, that the capsule misses set within limit.
// It advances to planes that face the capsule from the center of set, which suits a small one.
func (s *sweep) isSeparated(set *convex, limit float64) bool {
	axis, distance := s.b.minus(s.a), 0.0
	for range 4 {
		start := s.a.plus(s.direction.times(distance))
		offset := start.minus(set.center)
		if along := -offset.dot(axis); along > 0 {
			offset = offset.plus(axis.times(min(along/axis.dot(axis), 1)))
		}
		normal := offset.normalize()
		gap := start.minus(set.findSupport(normal)).dot(normal) + min(axis.dot(normal), 0) - set.margin - s.radius - s.tolerance
		if !(gap > 0) {
			break
		}
		approach := -normal.dot(s.direction)
		if distance += gap / approach; approach <= 0 || distance > limit {
			return true
		}
	}
	return false
}

// missesBox reports whether the query is a sweep that provably misses box, which matrix takes to world space.
func (c *Caster) missesBox(box *asset.Bounds, matrix *mgl32.Mat4) bool {
	if !c.isSweep() {
		return false
	}
	set := newConvexBox(toPoint(box.Size()).times(0.5), matrix)
	set.center = toPoint(box.Center()).transform(matrix)
	return c.sweep.isSeparated(&set, c.limit)
}

// torusSegmentCount capsules are within 0.03% of a torus's Radius.
const torusSegmentCount = 128

// sweepShape is sweepConvex for the current item's shape.
func (c *Caster) sweepShape() {
	shape := newSDFShape(c.item.ShapeCopy)
	set := newConvexBox(point{shape.core[0], shape.core[1], shape.core[2]}, &c.item.Matrix)
	set.isCylinder, set.rounding = shape.swept, shape.rounding
	x, y, z := set.vectors[0], set.vectors[1], set.vectors[2]
	if x.cross(y).dot(z) == 0 {
		return // As for a ray, and as it is not drawn.
	}
	scale := x.length()
	if shear := max(math.Abs(x.dot(y)), math.Abs(y.dot(z)), math.Abs(z.dot(x))); max(shear/scale, math.Abs(y.length()-scale), math.Abs(z.length()-scale)) < 1e-6*scale {
		set.rounding, set.margin = 0, shape.rounding*scale
	}
	if shape.sweepRadius == 0 {
		c.sweepConvex(&set, -1)
		return
	}
	const halfAngle = math.Pi / torusSegmentCount
	center := set.center
	set.isCylinder, set.core = false, point{0, 0, shape.sweepRadius * math.Sin(halfAngle)}
	for i := range torusSegmentCount {
		sin, cos := math.Sincos(2 * halfAngle * float64(i))
		set.vectors[0], set.vectors[2] = x.times(cos).plus(z.times(sin)), z.times(cos).minus(x.times(sin))
		set.center = center.plus(set.vectors[0].times(shape.sweepRadius * math.Cos(halfAngle)))
		if !c.sweep.isSeparated(&set, c.limit) {
			c.sweepConvex(&set, -1)
		}
	}
}
