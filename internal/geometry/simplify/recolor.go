package simplify

import "github.com/go-gl/mathgl/mgl32"

// restoreColors fixes the triangles whose mean colour is far from that of the surface that they replace, which happens
// when a small chart has been stretched over its neighbours. Each gets the constant surface attributes of the sample
// whose colour is closest to the mean, in a wedge appended to the layer.
func (s *simplifier) restoreColors(samples []sample, triangles []triangle) {
	const minSampleCount, minGainSquared = 3, 0.02
	if len(triangles) > coarseTriangleCount || s.mesh.SampleTexture == nil && len(s.mesh.Colors) == 0 {
		return
	}
	var means [coarseTriangleCount]struct {
		expected, actual mgl32.Vec4
		count            float32
		best             *sample
		bestError        float64
	}
	for i := range samples {
		if p := &samples[i]; p.triangle >= 0 {
			mean, surface := &means[p.triangle], s.interpolateLayer(&triangles[p.triangle], surfaceLayer, p.weights)
			mean.expected, mean.actual, mean.count = mean.expected.Add(p.color), mean.actual.Add(s.mesh.getShadedColor(&surface)), mean.count+1
		}
	}
	for i := range samples {
		if p := &samples[i]; p.triangle >= 0 {
			mean := &means[p.triangle]
			expected := mean.expected.Mul(1 / mean.count)
			if distance := getDistanceSquared(p.color[:], expected[:]); mean.best == nil || distance < mean.bestError {
				mean.best, mean.bestError = p, distance
			}
		}
	}
	for i := range triangles {
		mean := &means[i]
		if mean.count >= minSampleCount && getDistanceSquared(mean.actual[:], mean.expected[:])/float64(mean.count*mean.count) > 2*mean.bestError+minGainSquared {
			index := uint32(len(s.layers[surfaceLayer]))
			s.layers[surfaceLayer] = append(s.layers[surfaceLayer], wedge{value: mean.best.surface})
			triangles[i].wedges[surfaceLayer] = [3]uint32{index, index, index}
		}
	}
}
