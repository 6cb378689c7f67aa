package simplify

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// A triangle indexes the welded positions, and a wedge of each layer, for each of its corners.
type triangle struct {
	vertices [3]uint32
	wedges   [layerCount][3]uint32
	removed  bool
}

// findCorner returns the corner at vertex, or -1.
func (t *triangle) findCorner(vertex uint32) int {
	switch vertex {
	case t.vertices[0]:
		return 0
	case t.vertices[1]:
		return 1
	case t.vertices[2]:
		return 2
	}
	return -1
}

func (t *triangle) getAreaNormal(positions []vector) vector {
	return getAreaNormal(positions[t.vertices[0]], positions[t.vertices[1]], positions[t.vertices[2]])
}

func (t *triangle) interpolatePosition(positions []vector, weights vector) vector {
	return positions[t.vertices[0]].scale(weights.x).add(positions[t.vertices[1]].scale(weights.y)).add(positions[t.vertices[2]].scale(weights.z))
}

var nextCorner, previousCorner = [3]int{1, 2, 0}, [3]int{2, 0, 1}

// A cluster is the part of the input surface that has collapsed into one vertex.
type cluster struct {
	// faces holds the planes of the triangles, weighted by area.
	faces quadric
	area  float64
	// shadingArea weighs the cluster's normal in a collapse: it is area, except for flat-shaded triangles.
	shadingArea float64
	// signal is the mean colour, normal and skin projection, each scaled by its weight in the cost.
	signal   [11]float32
	morph    mgl32.Vec3
	hasEdges bool
	// source is the input vertex of the cluster that is closest to its position.
	source     uint32
	areaNormal vector
	// edges holds the planes that cross borders and seams, weighted by length.
	edges quadric
}

// A simplifier holds a mesh while it collapses, in coordinates that fit the unit cube.
type simplifier struct {
	mesh   *Mesh
	origin vector
	extent float64

	triangles []triangle
	layers    [layerCount][]wedge
	// positions, clusters and parents are indexed by welded vertex. A vertex that has not collapsed is its own parent.
	positions []vector
	clusters  []cluster
	parents   []uint32

	// liveVertices lists the vertices that have triangles, and rings the range of ringTriangles for each.
	liveVertices  []uint32
	rings         []struct{ first, count uint32 }
	ringTriangles []uint32

	// maxQuadricError is the largest mean squared distance of a collapse so far.
	maxQuadricError float64
	// isFragmented is true once a component has been pruned, or if most triangles are at a border, as in foliage.
	// Such a mesh loses coverage long before it is coarse.
	isFragmented bool
	// hasConsistentWinding is true if nearly all input normals point to the front of their triangles.
	hasConsistentWinding bool

	// A vertex is marked while its entry of marks equals mark, and locked while its entry of locks equals pass.
	marks, locks []uint32
	mark, pass   uint32

	// Scratch memory.
	candidates, sortedCandidates []candidate
	offsetPositions, directions  []vector
	projected                    [][2]float32
	fittedPositions              []vector
	levelTriangles               []triangle
}

// newSimplifier returns nil if the mesh has no triangle with three distinct positions, or a position that is NaN or huge.
func newSimplifier(mesh *Mesh) *simplifier {
	if len(mesh.Indices) < 3 {
		return nil
	}
	low, high := mesh.Positions[0], mesh.Positions[0]
	for i := range mesh.Positions {
		for axis, value := range &mesh.Positions[i] {
			low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
		}
	}
	size := newVector(high).sub(newVector(low))
	s := &simplifier{mesh: mesh, origin: newVector(low).add(size.scale(0.5)), extent: max(size.x, size.y, size.z)}
	// The limit leaves room in float32 for vertices that move outward.
	if !(s.extent > 0 && s.extent+s.origin.length() < 1e30) {
		return nil
	}
	if s.weld(); len(s.triangles) == 0 {
		return nil
	}
	count := len(s.positions)
	s.parents, s.marks, s.locks = make([]uint32, count), make([]uint32, count), make([]uint32, count)
	for i := range s.parents {
		s.parents[i] = uint32(i)
	}
	s.liveVertices = slices.Clone(s.parents)
	s.rings, s.ringTriangles = make([]struct{ first, count uint32 }, count), make([]uint32, 3*len(s.triangles))
	s.offsetPositions, s.directions, s.projected = make([]vector, count), make([]vector, count), make([][2]float32, count)
	s.fittedPositions = make([]vector, count)
	s.rebuildRings()
	s.addFaceQuadrics()
	s.addEdgeQuadrics()
	return s
}

func (s *simplifier) getSourcePosition(source uint32) vector {
	return newVector(s.mesh.Positions[source]).sub(s.origin).scale(1 / s.extent)
}

// getRing returns the triangles that were at vertex when the pass began.
func (s *simplifier) getRing(vertex uint32) []uint32 {
	ring := s.rings[vertex]
	return s.ringTriangles[ring.first : ring.first+ring.count]
}

// rebuildRings drops the removed triangles, and lists the triangles at each vertex.
func (s *simplifier) rebuildRings() {
	for _, vertex := range s.liveVertices {
		s.rings[vertex].count = 0
	}
	count := 0
	for i := range s.triangles {
		timeslice.Yield()
		if t := &s.triangles[i]; !t.removed {
			for _, vertex := range &t.vertices {
				s.rings[vertex].count++
			}
			s.triangles[count] = *t
			count++
		}
	}
	s.triangles = s.triangles[:count]
	live, end := s.liveVertices[:0], uint32(0)
	for _, vertex := range s.liveVertices {
		if ring := &s.rings[vertex]; ring.count > 0 {
			end += ring.count
			live, ring.first = append(live, vertex), end
		}
	}
	s.liveVertices = live
	for i := range s.triangles {
		for _, vertex := range &s.triangles[i].vertices {
			s.rings[vertex].first--
			s.ringTriangles[s.rings[vertex].first] = uint32(i)
		}
	}
}

// findRoot returns the vertex into which vertex has collapsed.
func (s *simplifier) findRoot(vertex uint32) uint32 {
	for s.parents[vertex] != vertex {
		s.parents[vertex] = s.parents[s.parents[vertex]]
		vertex = s.parents[vertex]
	}
	return vertex
}
