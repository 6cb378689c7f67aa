package render

import (
	"time"

	"github.com/sinew/sinew/gpu"
)

// The labels of the passes that draw the camera's opaque meshes.
const opaqueLabel, computeDepthLabel, computeShadingLabel = "opaque", "compute depth", "compute shading"

// A rasterSelector turns the compute rasterizer off where the GPU's own is quicker, which depends on the GPU and the
// scene. A trial times consecutive frames with each. The zero value starts one.
type rasterSelector struct {
	state rasterSelection
	// computeTime is that of the trial's last frame with the compute rasterizer.
	computeTime time.Duration
	// A frame slower than retrialTime starts another trial. It only doubles, so trials are few, and the heaviest load decides.
	retrialTime time.Duration
	timings     []gpu.Timing
}

type rasterSelection uint8

const (
	timingCompute rasterSelection = iota
	timingHardware
	selectedCompute
	selectedHardware
	// finalCompute has no more trials, since their frames would be a visible stall.
	finalCompute
)

func (s *rasterSelector) allowsCompute() bool {
	return s.state != timingHardware && s.state != selectedHardware
}

// observe takes the timings of the latest frame that the GPU has finished, which is a few behind.
func (s *rasterSelector) observe(timings []gpu.Timing) {
	var elapsed time.Duration
	usedCompute := false
	for _, t := range timings {
		if t.Label == opaqueLabel || t.Label == computeDepthLabel || t.Label == computeShadingLabel {
			elapsed, usedCompute = elapsed+t.Duration, usedCompute || t.Label == computeDepthLabel
		}
	}
	switch {
	case elapsed == 0 || s.state == finalCompute:
	case s.state == selectedCompute || s.state == selectedHardware:
		if usedCompute == s.allowsCompute() && elapsed > s.retrialTime {
			s.state = timingCompute
		}
	case usedCompute:
		s.state, s.computeTime = timingHardware, elapsed
	case s.state == timingHardware:
		s.state, s.retrialTime = selectedCompute, 2*max(s.retrialTime, min(elapsed, s.computeTime))
		if elapsed < s.computeTime {
			s.state = selectedHardware
		} else if elapsed > 2*s.computeTime {
			s.state = finalCompute
		}
	}
}

// selectRasterizer sets whether the next frame may use the compute rasterizer. Only a window has trials, since the two
// round differently, and an image must not depend on timing.
func (r *Renderer) selectRasterizer() {
	c := &r.context
	if r.selector == nil {
		return
	}
	if r.profiler == nil && c.hasRasterized {
		var err error
		r.profiler, err = c.device.NewProfiler()
		c.check(err)
		c.encoder.Profile(r.profiler)
	}
	if r.profiler != nil {
		r.selector.timings = r.profiler.Timings(r.selector.timings[:0])
		r.selector.observe(r.selector.timings)
		c.usesComputeRaster = r.selector.allowsCompute()
	}
}
