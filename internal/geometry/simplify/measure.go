package simplify

import (
	"math"
	"slices"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// A wrong attribute displaces a feature by less than the size of its triangle. These are the fractions of that size
// which a difference of 1 counts as.
const (
	colorErrorScale  = 0.3
	normalErrorScale = 0.1
	skinErrorScale   = 0.14
)

// measureError returns the error of a level whose triangles have had samples projected on them: the 95th percentile of
// the distances, or of the attribute errors by area, or half the largest distance if that is more.
func (s *simplifier) measureError(samples []sample, triangles []triangle, positions []vector) float64 {
	const percentile, outlierScale = 0.95, 0.5
	s.refineOutliers(samples, positions)
	// Each starts with a 0, so that neither is empty.
	distances, attributeErrors := make([]float64, 1, len(samples)+1), make([]float64, 1, len(samples)+1)
	var areaWeight float64
	for i := range samples {
		timeslice.Yield()
		distanceSquared, skinError, shadingError := s.getSquaredErrors(&samples[i], triangles, positions)
		distances = append(distances, distanceSquared)
		if areaWeight += samples[i].areaWeight; areaWeight >= 1 {
			attributeErrors, areaWeight = append(attributeErrors, max(shadingError, distanceSquared+skinError)), areaWeight-1
		}
	}
	slices.Sort(distances)
	slices.Sort(attributeErrors)
	// The quadrics notice what samples of the input cannot, such as a hole that has shrunk.
	return math.Sqrt(max(
		distances[int(percentile*float64(len(distances)))],
		attributeErrors[int(percentile*float64(len(attributeErrors)))],
		outlierScale*outlierScale*max(distances[len(distances)-1], s.maxQuadricError),
	))
}

// refineOutliers searches all triangles for the furthest samples, whose walk may have ended at a local minimum.
func (s *simplifier) refineOutliers(samples []sample, positions []vector) {
	const maxSearches = 12
	for range maxSearches {
		var furthest *sample
		for i := range samples {
			if p := &samples[i]; p.triangle >= 0 && (furthest == nil || p.distanceSquared > furthest.distanceSquared) {
				furthest = p
			}
		}
		if furthest == nil || furthest.distanceSquared <= s.maxQuadricError {
			return
		}
		before := furthest.distanceSquared
		reach := math.Sqrt(before)
		low, high := furthest.position.sub(vector{reach, reach, reach}), furthest.position.add(vector{reach, reach, reach})
		for i := range s.triangles {
			timeslice.Yield()
			v := &s.triangles[i].vertices
			a, b, c := &positions[v[0]], &positions[v[1]], &positions[v[2]]
			if a.x < low.x && b.x < low.x && c.x < low.x || a.x > high.x && b.x > high.x && c.x > high.x ||
				a.y < low.y && b.y < low.y && c.y < low.y || a.y > high.y && b.y > high.y && c.y > high.y {
				continue
			}
			if distanceSquared, weights := findClosestPoint(furthest.position, *a, *b, *c); distanceSquared < furthest.distanceSquared {
				furthest.triangle, furthest.weights, furthest.distanceSquared = i, weights, distanceSquared
			}
		}
		if furthest.distanceSquared == before {
			return
		}
	}
}

// getSquaredErrors returns a sample's distance, which includes its morph targets, and its skinning and shading errors.
func (s *simplifier) getSquaredErrors(p *sample, triangles []triangle, positions []vector) (distanceSquared, skinError, shadingError float64) {
	if p.triangle < 0 {
		// The mean projected area of a convex surface is a quarter of its area.
		return s.clusters[p.vertex].area / 4, 0, 0
	}
	t := &triangles[p.triangle]
	area := t.getAreaNormal(positions).length() / 2
	surface, normal, deformation := s.interpolateLayer(t, surfaceLayer, p.weights), s.interpolateLayer(t, normalLayer, p.weights), s.interpolateDeformation(t, p.weights)

	color := s.mesh.getShadedColor(&surface)
	colorReach := colorErrorScale * colorErrorScale * area
	if getDistanceSquared(surface[:4], p.surface[:4]) < 1e-6 && len(s.mesh.UVs1) == 0 {
		// Within a chart, the texture has moved by a known distance.
		colorReach = min(colorReach, getDistanceSquared(surface[4:6], p.surface[4:6])/(p.uvDensity*p.uvDensity+tiny))
	}
	shadingError = colorReach*min(getDistanceSquared(color[:], p.color[:]), 1) +
		normalErrorScale*normalErrorScale*area*min(normal.getNormal().normalize().sub(p.normal).lengthSquared(), 1)
	// A wrong weight moves a point in proportion to its distance from the joint, so a thin triangle counts by its length.
	a, b, c := positions[t.vertices[0]], positions[t.vertices[1]], positions[t.vertices[2]]
	lengthSquared := max(a.sub(b).lengthSquared(), b.sub(c).lengthSquared(), c.sub(a).lengthSquared())
	skinError = skinErrorScale * skinErrorScale * lengthSquared * getDistanceSquared(deformation.Skin[:], p.deformation.Skin[:])
	morphError := getDistanceSquared(deformation.Morph[:], p.deformation.Morph[:]) / (s.extent * s.extent)
	if sum := shadingError + skinError + morphError; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return p.distanceSquared, 0, 0
	}
	return p.distanceSquared + morphError, skinError, shadingError
}
