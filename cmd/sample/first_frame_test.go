package main

import (
	"errors"
	"testing"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

// BenchmarkFirstFrame times the sample at 1920×1080 from building its scene until the GPU has finished its first frame. The cold
// run is the first in the process, and so also loads wgpu-native and the driver. The warm time is the mean of the later runs.
func BenchmarkFirstFrame(b *testing.B) {
	b.Run("sample", func(b *testing.B) {
		cold := measureStartup(b)
		var warmTotal time.Duration
		for b.Loop() {
			warmTotal += measureStartup(b).total
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(1e3*cold.total.Seconds(), "0:cold-ms")
		b.ReportMetric(1e3*cold.scene.Seconds(), "1:cold-scene-ms")
		b.ReportMetric(1e3*cold.engine.Seconds(), "2:cold-engine-ms")
		b.ReportMetric(1e3*(cold.total-cold.scene-cold.engine).Seconds(), "3:cold-frame-ms")
		b.ReportMetric(1e3*warmTotal.Seconds()/float64(b.N), "4:warm-ms")
	})
}

// startupTimes contains the time to build the scene, the time to create the engine, and the total with the first frame.
type startupTimes struct{ scene, engine, total time.Duration }

func measureStartup(b *testing.B) (times startupTimes) {
	start := time.Now()
	s, err := newScene()
	requireNoError(b, err)
	times.scene = time.Since(start)

	engine, err := sinew.New(sinew.Options{Width: 1920, Height: 1080})
	if errors.Is(err, gpu.ErrNoLibrary) || errors.Is(err, gpu.ErrNoAdapter) {
		testenv.SkipOrFail(b, "%v", err)
	}
	requireNoError(b, err)
	defer engine.Close()
	times.engine = time.Since(start) - times.scene

	engine.Renderer().Environment = environment
	s.update(1.0 / 60)
	requireNoError(b, errors.Join(engine.Update(s.world, 1.0/60), engine.Device().Wait()))
	times.total = time.Since(start)
	return times
}
