package simplify

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// These weights convert a difference of 1 in an attribute, across an edge, to a fraction of the edge's length.
const (
	colorWeight  = 0.15
	normalWeight = 0.1
	skinWeight   = 0.15
)

// These weigh the planes that hold borders and seams in position against those of the faces.
const (
	borderWeight = 0.5
	seamWeight   = 0.005
	// contrastWeight is added to a seam's weight for each unit of squared colour difference across it.
	contrastWeight = 0.3
)

const (
	// The normals of a flat-shaded triangle differ by at most 0.01 rad, and those of a bevel by at least 0.2.
	maxFlatSpread, minBevelSpread = 0.01 * 0.01, 0.2 * 0.2
	// flatShadingWeight makes a flat face keep its normal when it merges with a bevel, since any gradient across the face is visible.
	flatShadingWeight = 64
)

// maxRingSize bounds the work for one edge. Edges at a vertex with more triangles wait until others reduce its ring.
const maxRingSize = 96

// addFaceQuadrics gives each cluster a third of each of its triangles.
func (s *simplifier) addFaceQuadrics() {
	colors, backwardCount := s.getWedgeColors(), 0
	for i := range s.triangles {
		timeslice.Yield()
		t := &s.triangles[i]
		areaNormal := t.getAreaNormal(s.positions)
		length := areaNormal.length()
		area := length / 6
		plane := newPlaneQuadric(areaNormal.scale(1/(length+tiny)), s.positions[t.vertices[0]], area)
		shadingArea := area
		if s.getNormalSpread(t) <= maxFlatSpread {
			shadingArea *= flatShadingWeight
		}
		for corner, vertex := range &t.vertices {
			c := &s.clusters[vertex]
			c.faces.addScaled(&plane, 1)
			c.area, c.shadingArea, c.areaNormal = c.area+area, c.shadingArea+shadingArea, c.areaNormal.add(areaNormal)
			color, normal, share := &colors[t.wedges[surfaceLayer][corner]], &s.layers[normalLayer][t.wedges[normalLayer][corner]].value, float32(area/(c.area+tiny))
			if normal.getNormal().dot(areaNormal) < 0 {
				backwardCount++
			}
			for k, value := range color {
				c.signal[k] += (value*colorWeight - c.signal[k]) * share
			}
			for k, value := range normal[:3] {
				c.signal[4+k] += (value*normalWeight - c.signal[4+k]) * share
			}
		}
	}
	s.hasConsistentWinding = backwardCount <= len(s.triangles)/8
	for i := range s.clusters {
		c := &s.clusters[i]
		deformation := s.mesh.getDeformation(c.source)
		*(*mgl32.Vec4)(c.signal[7:]) = deformation.Skin.Mul(skinWeight)
		c.morph = newVector(deformation.Morph).scale(1 / s.extent).toVec3()
	}
}

// getNormalSpread returns the largest squared distance from the first normal of t to another.
func (s *simplifier) getNormalSpread(t *triangle) float64 {
	normals, indices := s.layers[normalLayer], &t.wedges[normalLayer]
	first := normals[indices[0]].value[:3]
	return max(getDistanceSquared(first, normals[indices[1]].value[:]), getDistanceSquared(first, normals[indices[2]].value[:]))
}

func (s *simplifier) getWedgeColors() []mgl32.Vec4 {
	colors := make([]mgl32.Vec4, len(s.layers[surfaceLayer]))
	for i := range colors {
		colors[i] = s.mesh.getShadedColor(&s.layers[surfaceLayer][i].value)
	}
	return colors
}

// addEdgeQuadrics adds, for each border or seam edge of a triangle, the plane through it that is perpendicular to the triangle.
func (s *simplifier) addEdgeQuadrics() {
	// incoming holds, for each marked vertex, the triangle in which the current vertex follows it.
	incoming, borderCount := make([]uint32, len(s.positions)), 0
	for _, from := range s.liveVertices {
		timeslice.Yield()
		s.mark++
		ring := s.getRing(from)
		for _, index := range ring {
			t := &s.triangles[index]
			neighbor := t.vertices[previousCorner[t.findCorner(from)]]
			s.marks[neighbor], incoming[neighbor] = s.mark, index
		}
		for _, index := range ring {
			t := &s.triangles[index]
			corner := t.findCorner(from)
			to, weight := t.vertices[nextCorner[corner]], borderWeight
			if s.marks[to] != s.mark {
				borderCount++
			} else if weight = s.getSeamWeight(t, corner, &s.triangles[incoming[to]]); weight == 0 {
				continue
			}
			edge := s.positions[to].sub(s.positions[from])
			plane := newPlaneQuadric(edge.cross(t.getAreaNormal(s.positions)).normalize(), s.positions[from], weight*edge.length()/2)
			for _, vertex := range [...]uint32{from, to} {
				s.clusters[vertex].edges.addScaled(&plane, 1)
				s.clusters[vertex].hasEdges = true
			}
		}
	}
	s.isFragmented = borderCount > len(s.triangles)/2
}

// getSeamWeight returns the weight of the edge that starts at a corner of t. It is 0 unless the surface layer is discontinuous
// across the edge, or it is between a flat-shaded face and a bevel.
func (s *simplifier) getSeamWeight(t *triangle, corner int, opposite *triangle) float64 {
	oppositeCorner, wedges, oppositeWedges := opposite.findCorner(t.vertices[corner]), &t.wedges[surfaceLayer], &opposite.wedges[surfaceLayer]
	if wedges[corner] == oppositeWedges[oppositeCorner] && wedges[nextCorner[corner]] == oppositeWedges[previousCorner[oppositeCorner]] {
		// Otherwise the rim of a flat face collapses into the face at no cost, and stretches the bevel's normals across it.
		if a, b := s.getNormalSpread(t), s.getNormalSpread(opposite); min(a, b) <= maxFlatSpread && max(a, b) >= minBevelSpread {
			return seamWeight
		}
		return 0
	}
	const third = 1.0 / 3
	center, oppositeCenter := s.interpolateLayer(t, surfaceLayer, vector{third, third, third}), s.interpolateLayer(opposite, surfaceLayer, vector{third, third, third})
	color, oppositeColor := s.mesh.getShadedColor(&center), s.mesh.getShadedColor(&oppositeCenter)
	return seamWeight + contrastWeight*min(getDistanceSquared(color[:], oppositeColor[:]), 3)
}

func (s *simplifier) interpolateLayer(t *triangle, layer int, weights vector) (value wedgeValue) {
	wedges, indices := s.layers[layer], &t.wedges[layer]
	a, b, c := &wedges[indices[0]].value, &wedges[indices[1]].value, &wedges[indices[2]].value
	x, y, z := float32(weights.x), float32(weights.y), float32(weights.z)
	for i := range value {
		value[i] = a[i]*x + b[i]*y + c[i]*z
	}
	return value
}

// sumQuadrics sets q to the quadric of the union of two clusters. Scaling the edge planes by the union's width makes
// their share independent of the input's tessellation.
func sumQuadrics(q *quadric, a, b *cluster) {
	*q = a.faces
	q.addScaled(&b.faces, 1)
	if a.hasEdges || b.hasEdges {
		width := math.Sqrt(a.area + b.area)
		q.addScaled(&a.edges, width)
		q.addScaled(&b.edges, width)
	}
}

// getCost returns the rank of a collapse whose quadric has the value quadricError.
func (s *simplifier) getCost(from, to uint32, quadricError float64) float32 {
	// lengthBias makes the shortest edge of a flat region collapse first.
	const lengthBias = 1e-6
	a, b := &s.clusters[from], &s.clusters[to]
	area, lengthSquared := a.area+b.area+tiny, s.positions[from].sub(s.positions[to]).lengthSquared()
	// Ward's criterion: the variance that merging adds to the attributes.
	variance := lengthSquared*(getDistanceSquared(a.signal[:], b.signal[:])+lengthBias) + getDistanceSquared(a.morph[:], b.morph[:])
	cost := quadricError + variance*a.area*b.area/area
	if s.rings[from].count <= 2 && s.rings[to].count <= 2 && s.isComponentRemoved(from, to) {
		// Hashing spreads the removal of equal components evenly over the mesh.
		cost += area * area * (0.1 + 0.1*float64(mixBits(uint64(from))>>56)/256)
	}
	// The integral of the error would remove small features first, and its mean would spend triangles on them.
	// Dividing by the width is between the two.
	return float32(cost / math.Sqrt(area))
}

// isComponentRemoved reports whether every triangle at either vertex has both.
func (s *simplifier) isComponentRemoved(from, to uint32) bool {
	for _, index := range s.getRing(from) {
		if s.triangles[index].findCorner(to) < 0 {
			return false
		}
	}
	return s.rings[from].count == s.rings[to].count
}
