package posetable

import (
	"math"
	"sort"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

const (
	// A clip has the lowest of minFrameRate, twice that and so on at which interpolation is within maxError.
	minFrameRate, maxFrameRate = 15, 240
	// maxError, and limbLength at which the error of a rotation is measured, are fractions of the model's diagonal.
	maxError, limbLength = 1.0 / 512, 1.0 / 8
)

// chooseIntervalCount returns the number of intervals that the clip with this index needs, up to limit.
func chooseIntervalCount(model *asset.Model, sampler Sampler, clipIndex, limit int) int {
	for rate := minFrameRate; ; rate *= 2 {
		// The epsilon keeps the frames on the keys of a clip whose duration was rounded up.
		count := int(min(max(math.Ceil(float64(model.Clips[clipIndex].Duration)*float64(rate)-1e-3), 1), float64(limit)))
		if rate == maxFrameRate || count == limit || isInterpolationAccurate(model, sampler, clipIndex, count) {
			return count
		}
	}
}

// isInterpolationAccurate compares the clip with its linear interpolation, within each of intervalCount intervals.
func isInterpolationAccurate(model *asset.Model, sampler Sampler, clipIndex, intervalCount int) bool {
	sampleNodes := func(frame float32) []mgl32.Mat4 {
		if pose, _ := sampler.SampleClip(model, clipIndex, model.Clips[clipIndex].Duration*frame/float32(intervalCount)); pose != nil {
			return pose.Nodes
		}
		return model.Rest.Nodes
	}
	diagonal := model.Bounds.Size().Len()
	var start, end []mgl32.Mat4
	end = append(end, sampleNodes(0)...)
	for frame := range intervalCount {
		start, end = end, append(start[:0], sampleNodes(float32(frame+1))...)
		// The middle alone would miss a motion that is symmetric about it, such as a vibration.
		for _, fraction := range [...]float32{0.25, 0.5} {
			for i, exact := range sampleNodes(float32(frame) + fraction) {
				for column := range 4 {
					limit := maxError * diagonal
					if column < 3 {
						limit = maxError / limbLength * max(exact.Col(column).Len(), model.Rest.Nodes[i].Col(column).Len())
					}
					if start[i].Col(column).Mul(1-fraction).Add(end[i].Col(column).Mul(fraction)).Sub(exact.Col(column)).Len() > limit {
						return false
					}
				}
			}
		}
	}
	return true
}

// planClips divides at most frameLimit frames among the clips of model and its rest pose, but gives each at least two. Only
// the clips that need most lose frames, so that one long clip does not coarsen the short ones.
func planClips(model *asset.Model, sampler Sampler, frameLimit int) []Clip {
	clips, intervalCounts := make([]Clip, len(model.Clips)+1), make([]int, len(model.Clips)+1)
	for i, clip := range model.Clips {
		clips[i].Duration, intervalCounts[i] = clip.Duration, chooseIntervalCount(model, sampler, i, max(frameLimit, 1))
	}
	assignFrames := func(maxIntervalCount int) (frameCount int) {
		for i := range clips {
			intervalCount := max(min(intervalCounts[i], maxIntervalCount), 1)
			clips[i].FirstFrame, clips[i].IntervalCount = uint32(frameCount), uint32(intervalCount)
			frameCount += intervalCount + 1
		}
		return frameCount
	}
	assignFrames(sort.Search(frameLimit, func(i int) bool { return assignFrames(i+1) > frameLimit }))
	return clips
}
