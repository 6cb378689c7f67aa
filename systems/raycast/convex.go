package raycast

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// A convex is a convex set in world space: a triangle, or an affine image of a shape's core and rounding.
type convex struct {
	isTriangle bool
	// vectors contains a triangle's corners, or the columns of the matrix that takes the core to center.
	vectors [3]point
	center  point
	// core is half of a box or, if isCylinder, of a cylinder's bounds.
	core       point
	isCylinder bool
	// rounding expands the core in its own space, and margin in world space. GJK is exact on a polytope with a margin.
	rounding, margin float64
}

// newConvexBox returns the box with these half extents, transformed by m.
func newConvexBox(half point, m *mgl32.Mat4) convex {
	column := func(i int) point { return point{float64(m[4*i]), float64(m[4*i+1]), float64(m[4*i+2])} }
	return convex{vectors: [3]point{column(0), column(1), column(2)}, center: column(3), core: half}
}

// findSupport returns the point of the set, without its margin, that is farthest along direction.
func (c *convex) findSupport(direction point) point {
	local := point{c.vectors[0].dot(direction), c.vectors[1].dot(direction), c.vectors[2].dot(direction)}
	if c.isTriangle {
		switch {
		case local.x >= local.y && local.x >= local.z:
			return c.vectors[0]
		case local.y >= local.z:
			return c.vectors[1]
		}
		return c.vectors[2]
	}
	p := point{math.Copysign(c.core.x, local.x), math.Copysign(c.core.y, local.y), math.Copysign(c.core.z, local.z)}
	if c.isCylinder {
		radial := point{local.x, 0, local.z}.normalize().times(c.core.x)
		p.x, p.z = radial.x, radial.z
	}
	if c.rounding > 0 {
		p = p.plus(local.normalize().times(c.rounding))
	}
	return c.center.plus(combine(&c.vectors, p))
}

func combine(vectors *[3]point, weights point) point {
	return vectors[0].times(weights.x).plus(vectors[1].times(weights.y)).plus(vectors[2].times(weights.z))
}

// A contact is the point of a convex set that is nearest to a segment.
type contact struct {
	point point
	// normal has unit length, and points from the set to the segment.
	normal point
	// distance is negative if the segment enters the set. Moving the segment by -distance along normal then separates them.
	distance float64
}

// findContact returns the contact of the set with the segment from a to b, by the Gilbert–Johnson–Keerthi (GJK) algorithm.
func (c *convex) findContact(a, b point) contact {
	const maxIterations, relativeTolerance, minSquaredDistance = 64, 1e-12, 1e-18
	s := simplex{count: 1, weights: [4]float64{1}}
	s.onSet[0] = c.findSupport(a.minus(c.center))
	s.vertices[0] = a.minus(s.onSet[0])
	nearest := s.vertices[0]
	for range maxIterations {
		squaredDistance, end := nearest.dot(nearest), a
		if squaredDistance < minSquaredDistance {
			return c.findPenetration(a, b)
		}
		if b.dot(nearest) < a.dot(nearest) {
			end = b
		}
		onSet := c.findSupport(nearest)
		vertex := end.minus(onSet)
		if squaredDistance-nearest.dot(vertex) <= relativeTolerance*squaredDistance {
			break
		}
		s.vertices[s.count], s.onSet[s.count] = vertex, onSet
		if s.count == 3 && nearest.dot(vertex) <= 0 && s.containsOrigin() {
			return c.findPenetration(a, b)
		}
		if !s.reduce(&nearest) {
			break
		}
	}
	result := contact{normal: nearest.normalize(), distance: nearest.length() - c.margin}
	for i := range s.count {
		result.point = result.point.plus(s.onSet[i].times(s.weights[i]))
	}
	result.point = result.point.plus(result.normal.times(c.margin))
	return result
}

// findPenetration returns the contact of a segment that intersects the set. Its normal is that of the face, or of the
// cylinder's side, through which the segment leaves soonest.
func (c *convex) findPenetration(a, b point) contact {
	v, middle := &c.vectors, a.plus(b).times(0.5)
	normals := [...]point{v[2].cross(v[0]), v[0].cross(v[1]), v[1].cross(v[2]), middle.minus(c.center), {}}
	if c.isTriangle {
		normals = [...]point{v[1].minus(v[0]).cross(v[2].minus(v[0])), 4: {}}
	} else {
		normals[4] = v[1].cross(normals[3]).cross(v[1])
	}
	best := contact{point: middle, normal: point{0, 1, 0}, distance: -c.margin}
	minDepth := math.Inf(1)
	for _, axis := range normals {
		for _, sign := range [...]float64{1, -1} {
			normal, end := axis.normalize().times(sign), a
			if b.dot(normal) < a.dot(normal) {
				end = b
			}
			if depth := c.findSupport(normal).minus(end).dot(normal) + c.margin; normal != (point{}) && depth < minDepth {
				minDepth, best = depth, contact{end.plus(normal.times(depth)), normal, -depth}
			}
		}
	}
	return best
}

// A simplex has count vertices of the Minkowski difference of a segment and a set, and room for a new one after them.
type simplex struct {
	vertices, onSet [4]point
	// weights contains the barycentric coordinates of its point that is nearest to the origin.
	weights [4]float64
	count   int
}

// containsOrigin reports whether the tetrahedron of all four vertices does.
func (s *simplex) containsOrigin() bool {
	v := &s.vertices
	first, second := v[0].cross(v[1]), v[2].cross(v[3])
	a, b, c, d := v[1].dot(second), -v[0].dot(second), v[3].dot(first), -v[2].dot(first)
	return (min(a, b, c, d) >= 0 || max(a, b, c, d) <= 0) && a+b+c+d != 0
}

// reduce replaces the simplex with the vertex, edge or triangle of the new vertex that is nearest to the origin, and updates
// nearest. It changes nothing and reports false if none is nearer than that, which only rounding causes.
func (s *simplex) reduce(nearest *point) bool {
	last := s.count
	added, minSquaredDistance := s.vertices[last], nearest.dot(*nearest)
	var kept [2]int
	var weights [2]float64
	keptCount := -1
	consider := func(p point, count, i, j int, u, v float64) {
		if squaredDistance := p.dot(p); squaredDistance < minSquaredDistance {
			*nearest, minSquaredDistance, keptCount, kept, weights = p, squaredDistance, count, [2]int{i, j}, [2]float64{u, v}
		}
	}
	consider(added, 0, 0, 0, 0, 0)
	for i := range last {
		first := s.vertices[i].minus(added)
		if u := -added.dot(first) / first.dot(first); u > 0 && u < 1 {
			consider(added.plus(first.times(u)), 1, i, 0, u, 0)
		}
		for j := i + 1; j < last; j++ {
			second := s.vertices[j].minus(added)
			if u, v, normal := projectOnTriangle(added.times(-1), first, second); u > 0 && v > 0 && u+v < 1 {
				consider(normal.times(normal.dot(added)/normal.dot(normal)), 2, i, j, u, v)
			}
		}
	}
	if keptCount < 0 {
		return false
	}
	for k, i := range kept[:keptCount] {
		s.vertices[k], s.onSet[k], s.weights[k] = s.vertices[i], s.onSet[i], weights[k]
	}
	s.vertices[keptCount], s.onSet[keptCount], s.weights[keptCount], s.count = added, s.onSet[last], 1-weights[0]-weights[1], keptCount+1
	return true
}

// projectOnTriangle returns the coordinates of offset along two edges, and their cross product. The coordinates are 0 if
// the edges are parallel.
func projectOnTriangle(offset, first, second point) (u, v float64, normal point) {
	normal = first.cross(second)
	squaredArea := normal.dot(normal)
	if !(squaredArea > 1e-20*first.dot(first)*second.dot(second)) {
		return 0, 0, normal
	}
	return offset.cross(second).dot(normal) / squaredArea, first.cross(offset).dot(normal) / squaredArea, normal
}
