package main

import (
	"fmt"
	"time"

	"github.com/sinew/sinew"
)

type stageReport struct {
	frames int
	names  []string
	times  map[string][]time.Duration
}

func (r *stageReport) add(engine *sinew.Engine) {
	stats, drawn := engine.Stats(), engine.Renderer().Stats()
	r.frames++
	r.record("extraction", stats.Extraction)
	r.record("animation", stats.Animation)
	r.record("culling", stats.Culling)
	r.record("staging", stats.Staging)
	r.record("skinning", stats.Skinning)
	r.record("  procgen, meanwhile", stats.Procgen)
	r.record("  recording, meanwhile", stats.Recording)
	r.record("submitting", stats.Submitting)
	r.record("waiting for the GPU", stats.Waiting)
	r.record("whole frame, less the waiting", stats.Total-stats.Waiting)
	for _, pass := range drawn.Passes {
		r.record("GPU: "+pass.Label, pass.Duration)
	}
}

func (r *stageReport) record(name string, duration time.Duration) {
	if r.times == nil {
		r.times = map[string][]time.Duration{}
	}
	if r.times[name] == nil {
		r.names = append(r.names, name)
	}
	r.times[name] = append(r.times[name], duration)
}

func (r *stageReport) print(engine *sinew.Engine, path string) {
	stats := engine.Stats()
	fmt.Printf("wrote %s: %s, kernel %s, %d visible, %d vertices skinned, %d draw calls\n",
		path, engine.Device().Adapter(), stats.Kernel, stats.Visible, stats.SkinnedVertices, engine.Renderer().Stats().DrawCalls)
	// The first frame uploads models and builds pipelines, so it is not representative.
	if r.frames == 1 {
		return
	}
	fmt.Printf("median of %d frames, in ms:\n", r.frames)
	for _, name := range r.names {
		fmt.Printf("  %-34s %8.3f\n", name, float64(computeMedian(r.times[name]))/float64(time.Millisecond))
	}
}
