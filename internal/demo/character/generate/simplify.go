package main

import (
	"container/heap"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// The cost of moving a point is its squared distance from the planes of the triangles that it represents (Garland and
// Heckbert's quadric error), with these two additions.
const (
	// evenness weighs the distance from the points themselves. It leaves straight limbs enough points to bend.
	evenness = 0.002
	// outlineWidth is the width of surface, in metres, that the edge of a style region counts as.
	outlineWidth = 0.02
)

// quadric is the cost pᵀAp - 2bᵀp + c of a point p.
type quadric struct {
	a mgl64.Mat3
	b vec
	c float64
}

// around returns the quadric (p-origin)ᵀA(p-origin).
func around(origin vec, a mgl64.Mat3) quadric {
	b := a.Mul3x1(origin)
	return quadric{a, b, b.Dot(origin)}
}

func (q quadric) add(r quadric) quadric { return quadric{q.a.Add(r.a), q.b.Add(r.b), q.c + r.c} }

func (q quadric) minimum() (p vec, cost float64) {
	scale := 1 / q.a.Trace() // Inv takes a small determinant for zero
	p = q.a.Mul(scale).Inv().Mul3x1(q.b.Mul(scale))
	return p, q.c - q.b.Dot(p)
}

// importance weights the error, so that the head and face keep more triangles.
func importance(p vec) float64 { return 1 + 2*smoothstep(1.34, 1.4, p[1]) + 9*faceMask(p) }

// simplifier repeatedly collapses the cheapest edge, keeping the surface closed.
type simplifier struct {
	*mesh
	quadrics      []quadric
	normals       []vec
	fans          [][]int // the remaining triangles around each point
	versions      []int   // each point's version, which invalidates stale collapses
	removed       []bool  // by triangle
	triangleCount int
	queue         collapses
}

func newSimplifier(m *mesh) *simplifier {
	n := len(m.points)
	s := &simplifier{
		mesh: m, quadrics: make([]quadric, n), normals: make([]vec, n), fans: make([][]int, n), versions: make([]int, n),
		removed: make([]bool, len(m.triangles)), triangleCount: len(m.triangles),
	}
	for i, t := range m.triangles {
		area := m.areaNormal(t)
		form := normalizeOrZero(area).OuterProd3(normalizeOrZero(area)).Add(mgl64.Ident3().Mul(evenness))
		for _, corner := range t.corners {
			s.fans[corner] = append(s.fans[corner], i)
			s.normals[corner] = s.normals[corner].Add(area)
			s.addQuadric(corner, form, area.Len()/3)
		}
	}
	s.eachEdge(func(e edge) {
		if pair := s.getEdgeTriangles(e); m.triangles[pair[0]].style != m.triangles[pair[1]].style {
			along := m.points[e[1]].Sub(m.points[e[0]])
			for _, end := range e {
				s.addQuadric(end, mgl64.Ident3().Sub(normalizeOrZero(along).OuterProd3(normalizeOrZero(along))), along.Len()*outlineWidth*(1+3*faceMask(m.points[end]))/2)
			}
		}
	})
	s.eachEdge(s.enqueue)
	return s
}

func (s *simplifier) addQuadric(point int, form mgl64.Mat3, area float64) {
	p := s.points[point]
	s.quadrics[point] = s.quadrics[point].add(around(p, form.Mul(area*importance(p))))
}

func (s *simplifier) eachEdge(visit func(edge)) {
	for _, t := range s.triangles {
		for i, corner := range t.corners {
			if e := t.edge(i); e[0] == corner {
				visit(e)
			}
		}
	}
}

func (s *simplifier) getEdgeTriangles(e edge) []int {
	return slices.DeleteFunc(slices.Clone(s.fans[e[0]]), func(t int) bool { return !slices.Contains(s.fans[e[1]], t) })
}

func (s *simplifier) neighbours(point int) []int {
	found := make([]int, 0, len(s.fans[point]))
	for _, t := range s.fans[point] {
		corners := s.triangles[t].corners[:]
		found = append(found, corners[(slices.Index(corners, point)+1)%3])
	}
	return found
}

func (s *simplifier) version(e edge) int { return s.versions[e[0]] + s.versions[e[1]] }

func (s *simplifier) enqueue(e edge) {
	_, cost := s.quadrics[e[0]].add(s.quadrics[e[1]]).minimum()
	heap.Push(&s.queue, collapse{e, cost, s.version(e)})
}

// reduceTo collapses edges until at most the given number of triangles remain. The result is valid until the next call.
func (s *simplifier) reduceTo(triangles int) *mesh {
	for s.triangleCount > triangles {
		if c := heap.Pop(&s.queue).(collapse); c.version == s.version(c.edge) {
			s.collapse(c.edge)
		}
	}
	reduced := &mesh{points: s.points}
	for i, t := range s.triangles {
		if !s.removed[i] {
			reduced.triangles = append(reduced.triangles, t)
		}
	}
	return reduced
}

// collapse merges an edge's second point into its first, unless that would pinch or fold the surface.
func (s *simplifier) collapse(e edge) {
	kept, removedPoint := e[0], e[1]
	sum := s.quadrics[kept].add(s.quadrics[removedPoint])
	target, _ := sum.minimum()
	if s.pinches(e) || s.folds(kept, removedPoint, target) || s.folds(removedPoint, kept, target) {
		return
	}
	for _, t := range s.getEdgeTriangles(e) {
		s.removed[t] = true
		s.triangleCount--
		for _, corner := range s.triangles[t].corners {
			s.fans[corner] = slices.DeleteFunc(s.fans[corner], func(other int) bool { return other == t })
		}
	}
	for _, t := range s.fans[removedPoint] {
		corners := s.triangles[t].corners[:]
		corners[slices.Index(corners, removedPoint)] = kept
	}
	s.fans[kept], s.fans[removedPoint] = append(s.fans[kept], s.fans[removedPoint]...), nil
	s.points[kept], s.quadrics[kept], s.normals[kept] = target, sum, s.normals[kept].Add(s.normals[removedPoint])
	s.versions[kept]++
	s.versions[removedPoint]++
	for _, other := range s.neighbours(kept) {
		s.enqueue(newEdge(kept, other))
	}
}

func (s *simplifier) pinches(e edge) bool {
	others := s.neighbours(e[1])
	return len(slices.DeleteFunc(s.neighbours(e[0]), func(p int) bool { return !slices.Contains(others, p) })) != 2
}

// folds reports whether moving a point to target flips a remaining triangle away from the surface that it represents.
func (s *simplifier) folds(point, partner int, target vec) bool {
	for _, index := range s.fans[point] {
		t := s.triangles[index]
		if slices.Contains(t.corners[:], partner) {
			continue
		}
		var moved [3]vec
		var outward vec
		for i, corner := range t.corners {
			moved[i], outward = s.points[corner], outward.Add(normalizeOrZero(s.normals[corner]))
		}
		moved[slices.Index(t.corners[:], point)] = target
		before, after := normalizeOrZero(s.areaNormal(t)).Dot(normalizeOrZero(outward)), normalizeOrZero(areaNormal(moved[0], moved[1], moved[2])).Dot(normalizeOrZero(outward))
		if after < min(0.4, before) {
			return true
		}
	}
	return false
}

type collapse struct {
	edge    edge
	cost    float64
	version int
}

// collapses is a heap with the cheapest first.
type collapses []collapse

func (c collapses) Len() int           { return len(c) }
func (c collapses) Less(i, j int) bool { return c[i].cost < c[j].cost }
func (c collapses) Swap(i, j int)      { c[i], c[j] = c[j], c[i] }
func (c *collapses) Push(x any)        { *c = append(*c, x.(collapse)) }

func (c *collapses) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
