package visibility

import (
	"math"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/scene"
)

// DefaultError is the most error, in pixels, that a view is allowed by default.
const DefaultError = 1

// A viewLoad describes the camera's visible instances that have detail to lose.
type viewLoad struct {
	// outlineLength is the sum of their diagonals in pixels, and triangleCount is at full detail.
	outlineLength, triangleCount float32
}

// computeErrorBudget returns the default errors, in the camera's pixels and in shadow texels.
func computeErrorBudget(load viewLoad, pixelCount float32) (pixels, texels float32) {
	// Steps keep the selection cached while characters move.
	toOctaves := func(ratio float32) float64 { return math.Floor(8*math.Log2(float64(ratio))) / 8 }
	// A view with few triangles gains no time from an error.
	const fullErrorTriangleCount, minErrorFraction = 1 << 17, 1.0 / 8
	pixelOctaves := toOctaves(min(max(load.triangleCount/fullErrorTriangleCount, minErrorFraction), 1))
	texelOctaves := pixelOctaves
	// The mean difference from the image at full detail grows with the error, and with the outline for each pixel of the
	// image. These constants keep it under 2 levels of 255 in the whole-frame benchmarks.
	const maxFullErrorDensity, pixelExponent, texelExponent = 0.0125, 0.8, 0.55
	if density := load.outlineLength / pixelCount; density > maxFullErrorDensity {
		octaves := toOctaves(maxFullErrorDensity / min(density, 1))
		// In larger images than that, the same density measures a larger difference.
		const fittedPixelCount, resolutionExponent = 1920 * 1080, 0.15
		octaves += resolutionExponent * min(toOctaves(fittedPixelCount/pixelCount), 0)
		pixelOctaves, texelOctaves = min(pixelOctaves, pixelExponent*octaves), min(texelOctaves, texelExponent*octaves)
	}
	return DefaultError * float32(math.Exp2(pixelOctaves)), DefaultError * float32(math.Exp2(texelOctaves))
}

// measureLoad returns the sum of the chunks' loads, and measures those that have changed.
func (s *LODSelector) measureLoad(sameCamera bool) (total viewLoad) {
	s.activeChunks = s.activeChunks[:0]
	for c, chunk := range s.frame.Views[0].Chunks {
		if chunk.Visible == 0 {
			s.chunks[c].load = viewLoad{}
		} else if !sameCamera || chunk.Dirty || isDirty(&s.frame.Chunks[c]) {
			s.activeChunks = append(s.activeChunks, c)
		}
	}
	s.frame.Workers.RunShortJob((*loadJob)(s), len(s.activeChunks), chunksPerTask)
	for c := range s.chunks {
		total.outlineLength += s.chunks[c].load.outlineLength
		total.triangleCount += s.chunks[c].load.triangleCount
	}
	return total
}

type loadJob LODSelector

func (s *loadJob) Do(_, first, end int) {
	metric := &s.views[0]
	maxLength := float32(math.Sqrt(float64(metric.pixelCount)))
	for _, c := range s.activeChunks[first:end] {
		var load viewLoad
		for slot := range scene.Slots(c, s.frame.Views[0].Chunks[c].Visible) {
			instance := &s.frame.Instances[slot]
			if instance.Model == nil || len(instance.Model.Indices) <= 3*minTriangleCount {
				continue
			}
			if triangleCount := float32(len(instance.Model.Indices) / 3); s.frame.Chunks[c].Domains&scene.Bit(slot) != 0 {
				share := 1 / float32(max(instance.VariantCount, 1))
				load.outlineLength += share * s.estimateDomainOutline(instance)
				load.triangleCount += share * triangleCount * float32(instance.PointCount)
			} else {
				load.triangleCount += triangleCount
				// A model around the camera, such as a level, is drawn in full.
				if length := instance.Bounds.Size().Len() / metric.getPixelSize(&instance.Bounds); length < maxLength {
					load.outlineLength += length
				}
			}
		}
		s.chunks[c].load = load
	}
}

// estimateDomainOutline takes a domain's points to be unscaled, and evenly spread within its bounds.
func (s *loadJob) estimateDomainOutline(instance *scene.Instance) (length float32) {
	if !instance.HasCostlyPoints() || instance.BoundsUnknown {
		return 0
	}
	const sampleCount = 256
	frustum, size := scene.NewFrustum(s.frame.Camera().WorldToClip()), instance.Bounds.Size()
	diagonal := instance.Model.Bounds.Transformed(&instance.Matrix).Size().Len()
	for i := range sampleCount {
		point := instance.Bounds.Min
		// The steps of the R3 low-discrepancy sequence.
		for axis, step := range [...]float64{0.8191725134, 0.6710436067, 0.5497004779} {
			point[axis] += size[axis] * float32(math.Mod(0.5+step*float64(i), 1))
		}
		if box := (asset.Bounds{Min: point, Max: point}); frustum.IntersectsBox(&box) {
			length += diagonal / s.views[0].getPixelSize(&box)
		}
	}
	return length * float32(instance.PointCount) / sampleCount
}
