package bench

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/demo/benchscene"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

// newCrowdWorld returns a world with a crowd, and a camera that frames it.
func newCrowdWorld(crowd *benchscene.Crowd) *ecs.World {
	world := ecs.NewWorld()
	characters := ecs.NewMap3[components.Transform, components.Mesh, components.Animator](world)
	for i := range crowd.Transforms {
		characters.NewEntity(&crowd.Transforms[i], &crowd.Mesh, &crowd.Animators[i])
	}
	eye := components.OrbitAround(crowd.Bounds(), 16.0/9).Transform()
	ecs.NewMap2[components.Transform, components.Camera](world).NewEntity(&eye, &components.Camera{})
	return world
}

// BenchmarkFrame compares a whole frame of an ecs world, staging and submitting included, with posing and skinning the
// same crowd into ordinary memory. The two alternate, and each starts after the GPU has gone idle, as under vsync.
func BenchmarkFrame(b *testing.B) {
	gputest.Device(b)
	for _, c := range []characterAsset{cesiumMan, fox, knight} {
		for _, threads := range slices.Compact([]int{1, min(4, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0)}) {
			b.Run(fmt.Sprintf("%v/threads=%d", c, threads), func(b *testing.B) {
				crowd := c.newCrowd(b, crowdSize)
				world, cpuOnly := newCrowdWorld(crowd), newCPUBenchmark(b, crowd, threads)
				engine, err := sinew.New(sinew.Options{Width: 1920, Height: 1080, Threads: threads})
				requireNoError(b, err)
				defer engine.Close()
				engine.Renderer().Environment.LODError = components.Float(0) // so that both skin every vertex
				for range 3 {
					requireNoError(b, errors.Join(engine.Update(world, 1.0/60), engine.Device().Wait()))
				}
				var frames, cpuOnlyTimes []time.Duration
				for b.Loop() {
					requireNoError(b, errors.Join(engine.Update(world, 1.0/60), engine.Device().Wait()))
					frames = append(frames, engine.Stats().Total)
					start := time.Now()
					requireNoError(b, cpuOnly.Pose())
					cpuOnly.Skin()
					cpuOnlyTimes = append(cpuOnlyTimes, time.Since(start))
					time.Sleep(time.Millisecond)
				}
				if skinned := engine.Stats().SkinnedVertices; skinned < cpuOnly.Vertices*99/100 {
					b.Fatalf("the frame skinned only %d of %d vertices", skinned, cpuOnly.Vertices)
				}
				b.ReportMetric(computeMedianNs(frames)/1e6, "ms")
				b.ReportMetric(computeMedianNs(frames)/computeMedianNs(cpuOnlyTimes), "×pose+skin")
			})
		}
	}
}

// BenchmarkStages times each stage of a crowd's frame at 1920×1080, on every core, and the GPU's passes together.
func BenchmarkStages(b *testing.B) {
	for _, c := range []struct {
		character characterAsset
		count     int
	}{{cesiumMan, 10}, {cesiumMan, crowdSize}, {knight, crowdSize}} {
		b.Run(fmt.Sprintf("%v×%d", c.character, c.count), func(b *testing.B) {
			timeFrames(b, newCrowdWorld(c.character.newCrowd(b, c.count)), sinew.Options{Width: 1920, Height: 1080, Profile: true}, func() {})
		})
	}
}

// timeFrames reports the median milliseconds of each stage of a world's frames, with update called before each.
func timeFrames(b *testing.B, world *ecs.World, options sinew.Options, update func()) {
	options.Width, options.Height = cmp.Or(options.Width, 320), cmp.Or(options.Height, 180)
	engine := newEngine(b, options)
	frame := func() {
		update()
		requireNoError(b, errors.Join(engine.Update(world, 1.0/60), engine.Device().Wait()))
	}
	for range 3 {
		frame()
	}
	stages := [...]string{"extract", "animate", "cull", "stage", "skin", "record", "submit", "total", "GPU"}
	var times [len(stages)][]time.Duration
	for b.Loop() {
		frame()
		s, gpuTime := engine.Stats(), time.Duration(0)
		for _, pass := range engine.Renderer().Stats().Passes {
			gpuTime += pass.Duration
		}
		for i, duration := range [...]time.Duration{s.Extraction, s.Animation, s.Culling, s.Staging, s.Skinning, s.Recording, s.Submitting, s.Total, gpuTime} {
			times[i] = append(times[i], duration)
		}
	}
	for i, stage := range stages {
		if stage != "GPU" || options.Profile {
			b.ReportMetric(computeMedianNs(times[i])/1e6, formatUnit(i, stage))
		}
	}
	b.ReportMetric(float64(engine.Renderer().Stats().DrawCalls), "draws")
	b.ReportMetric(float64(engine.Renderer().Stats().UploadedBytes)/(1<<20), "MiB-uploaded")
}
