package simplify

import (
	"slices"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// A residualSum is a weighted sum of the differences between samples and their projections.
type residualSum struct {
	residual vector
	weight   float64
}

func (r *residualSum) add(residual vector, weight float64) {
	r.residual, r.weight = r.residual.add(residual.scale(weight)), r.weight+weight
}

// getMean is damped, so that a value with few samples changes little.
func (r *residualSum) getMean() vector { return r.residual.scale(1 / (r.weight + 1)) }

// fitPositions returns the positions of a coarse level after one least-squares step toward the samples. The quadrics
// measure distances to infinite planes, and so let the tip of a limb retract; the samples pull it back.
func (s *simplifier) fitPositions(samples []sample) []vector {
	// A vertex moves the points of its triangles by half of its own motion, on a weighted average.
	const stepSize = 2
	if len(s.triangles) > coarseTriangleCount {
		return s.positions
	}
	s.projectSamples(samples, s.positions)
	var sums [coarseTriangleCount][3]residualSum
	for i := range samples {
		if p := &samples[i]; p.triangle >= 0 {
			residual := p.position.sub(s.triangles[p.triangle].interpolatePosition(s.positions, p.weights))
			for corner, weight := range [...]float64{p.weights.x, p.weights.y, p.weights.z} {
				sums[p.triangle][corner].add(residual, weight)
			}
		}
	}
	for _, vertex := range s.liveVertices {
		timeslice.Yield()
		var total residualSum
		for _, index := range s.getRing(vertex) {
			sum := &sums[index][s.triangles[index].findCorner(vertex)]
			total.residual, total.weight = total.residual.add(sum.residual), total.weight+sum.weight
		}
		s.directions[vertex] = total.getMean()
	}
	s.applyOffset(s.fittedPositions, s.positions, stepSize)
	return s.fittedPositions
}

// fitNormals moves the normals of a coarse level toward those of the samples, in wedges appended to the layer.
func (s *simplifier) fitNormals(samples []sample, triangles []triangle) {
	// A sample that faces further away than minCosine is on the other side of a thin part.
	const minCosine, stepSize = -0.2, 1.5
	if len(triangles) > coarseTriangleCount || len(s.mesh.Normals) == 0 {
		return
	}
	var copied []uint32
	first := len(s.layers[normalLayer])
	for i := range triangles {
		for corner, index := range triangles[i].wedges[normalLayer] {
			copyIndex := slices.Index(copied, index)
			if copyIndex < 0 {
				copyIndex, copied, s.layers[normalLayer] = len(copied), append(copied, index), append(s.layers[normalLayer], s.layers[normalLayer][index])
			}
			triangles[i].wedges[normalLayer][corner] = uint32(first + copyIndex)
		}
	}
	sums := make([]residualSum, len(copied))
	for i := range samples {
		p := &samples[i]
		if p.triangle < 0 {
			continue
		}
		t := &triangles[p.triangle]
		value := s.interpolateLayer(t, normalLayer, p.weights)
		if normal := value.getNormal().normalize(); normal.dot(p.normal) >= minCosine {
			for corner, weight := range [...]float64{p.weights.x, p.weights.y, p.weights.z} {
				sums[int(t.wedges[normalLayer][corner])-first].add(p.normal.sub(normal), weight)
			}
		}
	}
	for i := range sums {
		value := &s.layers[normalLayer][first+i].value
		*(*[3]float32)(value[:]) = value.getNormal().normalize().add(sums[i].getMean().scale(stepSize)).normalize().toVec3()
	}
}
