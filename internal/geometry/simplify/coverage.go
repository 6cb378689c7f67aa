package simplify

import (
	"math"
	"math/bits"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// coverageViews holds the image axes of six views along the diagonals of an icosahedron, which are evenly spread.
var coverageViews = func() (views [6][2]vector) {
	for i, direction := range [...]vector{{0, 1, math.Phi}, {0, -1, math.Phi}, {1, math.Phi, 0}, {-1, math.Phi, 0}, {math.Phi, 0, 1}, {math.Phi, 0, -1}} {
		// An oblique up vector keeps axis-aligned edges off the pixel rows.
		right := direction.cross(vector{0.48, 0.6, 0.64}).normalize()
		views[i] = [2]vector{right, direction.cross(right).normalize()}
	}
	return views
}()

// coverageResolution is the side of a view in pixels: a row is one uint64.
const coverageResolution = 64

// measureCoverage returns the pixels that the triangles cover, summed over coverageViews.
func (s *simplifier) measureCoverage(positions []vector) (pixelCount int) {
	const pixelsPerUnit = coverageResolution / 1.7
	for _, view := range coverageViews {
		right, up := view[0].scale(pixelsPerUnit), view[1].scale(pixelsPerUnit)
		for _, vertex := range s.liveVertices {
			s.projected[vertex] = [2]float32{float32(positions[vertex].dot(right) + coverageResolution/2), float32(positions[vertex].dot(up) + coverageResolution/2)}
		}
		// A triangle that is culled in this view is visible in the opposite one.
		var front, back [coverageResolution]uint64
		for i := range s.triangles {
			timeslice.Yield()
			vertices := &s.triangles[i].vertices
			a, b, c := &s.projected[vertices[0]], &s.projected[vertices[1]], &s.projected[vertices[2]]
			if row := toPixel(a[1]); row == toPixel(b[1]) && row == toPixel(c[1]) {
				continue
			}
			rows := &front
			if !s.mesh.DoubleSided && (b[0]-a[0])*(c[1]-a[1]) < (b[1]-a[1])*(c[0]-a[0]) {
				rows = &back
			}
			rasterizeTriangle(rows, a, b, c)
		}
		for row := range front {
			pixelCount += bits.OnesCount64(front[row]) + bits.OnesCount64(back[row])
		}
	}
	return pixelCount
}

// toPixel returns the first pixel whose centre is past a coordinate.
func toPixel(coordinate float32) int { return min(max(int(coordinate+0.5), 0), coverageResolution) }

func rasterizeTriangle(rows *[coverageResolution]uint64, a, b, c *[2]float32) {
	if a[1] > b[1] {
		a, b = b, a
	}
	if b[1] > c[1] {
		b, c = c, b
	}
	if a[1] > b[1] {
		a, b = b, a
	}
	longSlope := (c[0] - a[0]) / (c[1] - a[1])
	for _, edge := range [...][2]*[2]float32{{a, b}, {b, c}} {
		start, end := edge[0], edge[1]
		slope := (end[0] - start[0]) / (end[1] - start[1])
		for row, endRow := toPixel(start[1]), toPixel(end[1]); row < endRow; row++ {
			y := float32(row) + 0.5
			rows[row] |= (1<<uint(toPixel(a[0]+(y-a[1])*longSlope)) - 1) ^ (1<<uint(toPixel(start[0]+(y-start[1])*slope)) - 1)
		}
	}
}

// restoreCoverage offsets the vertices from base until the triangles cover about as many pixels as reference. It returns their
// positions, and the offset.
func (s *simplifier) restoreCoverage(base []vector, reference int) (positions []vector, offset float64) {
	const tolerance, iterationCount, minReference = 0.015, 4, 60
	if reference < minReference || len(s.triangles) > 2*coarseTriangleCount && !s.isFragmented {
		return base, 0
	}
	// The square root of the coverage is close to linear in the offset, so the secant method converges quickly.
	getResidual := func(positions []vector) float64 {
		return math.Sqrt(float64(s.measureCoverage(positions))/float64(reference)) - 1
	}
	residual := getResidual(base)
	if math.Abs(residual) < tolerance/2 {
		return base, 0
	}
	meanAltitude := s.findOffsetDirections(base)
	previous, previousResidual, trial := 0.0, residual, -residual*meanAltitude
	for range iterationCount {
		s.applyOffset(s.offsetPositions, base, trial)
		trialResidual := getResidual(s.offsetPositions)
		if math.Abs(trialResidual) < math.Abs(residual) {
			offset, residual = trial, trialResidual
		}
		if math.Abs(residual) < tolerance/2 || trialResidual == previousResidual {
			break
		}
		next := trial - trialResidual*(trial-previous)/(trialResidual-previousResidual)
		previous, previousResidual, trial = trial, trialResidual, min(max(next, -4*math.Abs(trial)), 4*math.Abs(trial))
	}
	s.applyOffset(s.offsetPositions, base, offset)
	return s.offsetPositions, math.Abs(offset)
}

// findOffsetDirections sets each vertex's direction to the gradient of the surface area, turned outward. That thickens
// limbs and widens sheets, and leaves flat regions where they are. It returns the mean altitude of the triangles.
func (s *simplifier) findOffsetDirections(base []vector) (meanAltitude float64) {
	var areaSum, edgeSum float64
	for _, vertex := range s.liveVertices {
		timeslice.Yield()
		var gradient, normal vector
		var perimeter, area float64
		for _, index := range s.getRing(vertex) {
			t := &s.triangles[index]
			corner, areaNormal := t.findCorner(vertex), t.getAreaNormal(base)
			edge := base[t.vertices[previousCorner[corner]]].sub(base[t.vertices[nextCorner[corner]]])
			gradient, normal = gradient.add(areaNormal.normalize().cross(edge)), normal.add(areaNormal)
			perimeter, area = perimeter+edge.length(), area+areaNormal.length()
		}
		if outward := normal.normalize(); normal.length() > 0.1*area && gradient.dot(outward) < 0 {
			gradient = gradient.sub(outward.scale(2 * gradient.dot(outward)))
		}
		s.directions[vertex], areaSum, edgeSum = gradient.scale(1/(perimeter+tiny)), areaSum+area, edgeSum+perimeter
	}
	return areaSum / (edgeSum + tiny)
}

// applyOffset sets result to base plus offset times the directions. A vertex whose offset would flip a triangle
// stays where it is.
func (s *simplifier) applyOffset(result, base []vector, offset float64) {
	for _, vertex := range s.liveVertices {
		result[vertex] = base[vertex]
	}
	for _, vertex := range s.liveVertices {
		result[vertex] = base[vertex].add(s.directions[vertex].scale(offset))
		for _, index := range s.getRing(vertex) {
			if t := &s.triangles[index]; t.getAreaNormal(result).normalize().dot(t.getAreaNormal(base).normalize()) < 0.5 {
				result[vertex] = base[vertex]
				break
			}
		}
	}
}
