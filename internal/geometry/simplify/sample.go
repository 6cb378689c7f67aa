package simplify

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// A sample is a point of the input surface, and its projection on the current level.
type sample struct {
	position, normal vector
	surface          wedgeValue
	color            mgl32.Vec4
	deformation      Deformation
	// vertex is a welded vertex near position, and uvDensity the UV units in one unit of length there.
	vertex    uint32
	uvDensity float64
	// areaWeight, at most 1, is proportional to the area that the sample stands for.
	areaWeight float64

	// triangle is the closest one, or -1 if the sample's component has been pruned.
	triangle        int
	weights         vector
	distanceSquared float64
}

// takeSamples returns stratified samples. Three quarters are spread by area, and the rest by triangle, so that small
// detailed regions count too.
func (s *simplifier) takeSamples() []sample {
	const minCount, maxCount = 128, 2048
	count := min(minCount+len(s.triangles)/12, maxCount)
	var totalArea float64
	for i := range s.clusters {
		totalArea += s.clusters[i].area
	}
	samples, progress := make([]sample, 0, count+1), 0.5
	for i := range s.triangles {
		timeslice.Yield()
		t := &s.triangles[i]
		area := t.getAreaNormal(s.positions).length() / 2
		areaShare, triangleShare := 0.75*area/(totalArea+tiny), 0.25/float64(len(s.triangles))
		for progress += float64(count) * (areaShare + triangleShare); progress >= 1; progress-- {
			// The R2 low-discrepancy sequence, folded into the triangle.
			_, u := math.Modf(0.7548776662466927 * float64(len(samples)+1))
			_, v := math.Modf(0.5698402909980532 * float64(len(samples)+1))
			if u+v > 1 {
				u, v = 1-u, 1-v
			}
			samples = append(samples, s.newSample(t, vector{1 - u - v, u, v}, area))
			samples[len(samples)-1].areaWeight = areaShare / (areaShare + triangleShare)
		}
	}
	return samples
}

func (s *simplifier) newSample(t *triangle, weights vector, area float64) sample {
	normal := s.interpolateLayer(t, normalLayer, weights)
	result := sample{
		position: t.interpolatePosition(s.positions, weights),
		normal:   normal.getNormal().normalize(), surface: s.interpolateLayer(t, surfaceLayer, weights),
		deformation: s.interpolateDeformation(t, weights), vertex: t.vertices[0],
	}
	result.color = s.mesh.getShadedColor(&result.surface)
	var uvs [3]vector
	for corner, index := range &t.wedges[surfaceLayer] {
		uv, _ := s.layers[surfaceLayer][index].value.getUVs()
		uvs[corner] = newVector(uv.Vec3(0))
	}
	result.uvDensity = math.Sqrt(getAreaNormal(uvs[0], uvs[1], uvs[2]).length() / (2*area + tiny))
	return result
}

func (s *simplifier) interpolateDeformation(t *triangle, weights vector) (result Deformation) {
	if len(s.mesh.Deformations) == 0 {
		return result
	}
	for corner, weight := range [...]float32{float32(weights.x), float32(weights.y), float32(weights.z)} {
		deformation := &s.mesh.Deformations[s.clusters[t.vertices[corner]].source]
		for i, value := range &deformation.Skin {
			result.Skin[i] += value * weight
		}
		for i, value := range &deformation.Morph {
			result.Morph[i] += value * weight
		}
	}
	return result
}

// projectSamples finds each sample's closest triangle, by a walk that starts at the vertex into which it has collapsed.
func (s *simplifier) projectSamples(samples []sample, positions []vector) {
	const maxSteps = 4
	for i := range samples {
		timeslice.Yield()
		p := &samples[i]
		p.vertex, p.triangle, p.distanceSquared = s.findRoot(p.vertex), -1, math.Inf(1)
		s.mark++
		s.searchRing(p, p.vertex, positions)
		for step := 0; step < maxSteps && p.triangle >= 0; step++ {
			// A projection inside a triangle is a local minimum.
			closest := p.triangle
			if p.weights.x > 1e-9 && p.weights.y > 1e-9 && p.weights.z > 1e-9 {
				break
			}
			for corner, weight := range [...]float64{p.weights.x, p.weights.y, p.weights.z} {
				if weight > 1e-9 {
					s.searchRing(p, s.triangles[closest].vertices[corner], positions)
				}
			}
			if p.triangle == closest {
				break
			}
		}
	}
}

// searchRing tests the triangles at vertex that have no marked vertex, and marks it.
func (s *simplifier) searchRing(p *sample, vertex uint32, positions []vector) {
	if s.marks[vertex] == s.mark {
		return
	}
	ring := s.getRing(vertex)
	for _, index := range ring[:min(len(ring), 4*maxRingSize)] {
		v := &s.triangles[index].vertices
		if s.marks[v[0]] == s.mark || s.marks[v[1]] == s.mark || s.marks[v[2]] == s.mark {
			continue
		}
		if distanceSquared, weights := findClosestPoint(p.position, positions[v[0]], positions[v[1]], positions[v[2]]); distanceSquared < p.distanceSquared {
			p.triangle, p.weights, p.distanceSquared = int(index), weights, distanceSquared
		}
	}
	s.marks[vertex] = s.mark
}
