package render

import (
	"testing"
	"time"

	"github.com/sinew/sinew/gpu"
)

// simulateFrames runs 50 frames on a GPU whose timings are three frames behind, and returns how many used the compute rasterizer.
// A computeTime of 0 is a scene with no small triangles.
func simulateFrames(s *rasterSelector, pending *[][]gpu.Timing, computeTime, hardwareTime time.Duration) (computeCount int) {
	for range 50 {
		if len(*pending) == 3 {
			s.observe((*pending)[0])
			*pending = (*pending)[1:]
		}
		timings := []gpu.Timing{{Label: "present", Duration: time.Second}, {Label: opaqueLabel, Duration: hardwareTime}}
		if s.allowsCompute() && computeTime > 0 {
			timings = []gpu.Timing{{Label: opaqueLabel, Duration: computeTime / 2}, {Label: computeDepthLabel, Duration: computeTime / 4}, {Label: computeShadingLabel, Duration: computeTime / 4}}
			computeCount++
		}
		*pending = append(*pending, timings)
	}
	return computeCount
}

func TestRasterSelectorKeepsTheQuickerRasterizer(t *testing.T) {
	type load struct {
		computeTime, hardwareTime time.Duration
		// minCount and maxCount bound the frames that use the compute rasterizer.
		minCount, maxCount int
	}
	for name, loads := range map[string][]load{
		"compute is quicker":                    {{80, 100, 46, 49}, {80, 100, 50, 50}, {120, 100, 50, 50}},
		"hardware is quicker":                   {{120, 100, 1, 4}, {120, 100, 0, 0}, {160, 180, 0, 0}},
		"a heavier load has another trial":      {{120, 100, 1, 4}, {400, 600, 40, 49}, {120, 100, 50, 50}, {1200, 1000, 1, 10}, {1200, 1000, 0, 0}},
		"a large gain is final":                 {{40, 100, 46, 49}, {4000, 9000, 50, 50}},
		"a trial waits for the small triangles": {{0, 100, 0, 0}, {400, 600, 46, 49}},
	} {
		var selector rasterSelector
		var pending [][]gpu.Timing
		for i, l := range loads {
			if count := simulateFrames(&selector, &pending, l.computeTime, l.hardwareTime); count < l.minCount || count > l.maxCount {
				t.Errorf("%s: at load %d, %d frames used the compute rasterizer, expected %d to %d", name, i, count, l.minCount, l.maxCount)
			}
		}
	}
}
