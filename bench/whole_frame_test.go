package bench

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/cli"
)

const (
	// warmUpFrameCount frames precede the timed ones, to compile pipelines and fill caches.
	warmUpFrameCount = 10
	// cameraPeriod is the length of the moving camera's path, in frames. Time a multiple of it.
	cameraPeriod = 60
)

// BenchmarkWholeFrame reports the mean wall time of a frame with default options, GPU work included, then the mean CPU time,
// triangle count and GPU time of each pass. Frames are pipelined, as in a game without vsync.
//
// SINEW_BENCH_SIZE replaces the size, 1920x1080. If SINEW_BENCH_IMAGES names a directory, the last warm-up frame is written
// there as SCENE-CAMERA.png, so the image does not depend on the iteration count. SINEW_BENCH_LOD_ERROR sets Environment.LODError;
// 0 gives the full-detail reference image. SINEW_BENCH_NO_COMPUTE_RASTER=1 sets Options.NoComputeRaster.
func BenchmarkWholeFrame(b *testing.B) {
	for _, scene := range getFrameScenes() {
		b.Run(scene.name, func(b *testing.B) {
			b.Run("static", func(b *testing.B) { timeWholeFrames(b, scene, "static") })
			b.Run("moving", func(b *testing.B) { timeWholeFrames(b, scene, "moving") })
		})
	}
}

// computeCameraTransform follows a closed path from eye. It orbits target by up to 0.25 rad each way, and dollies in by up to a fifth.
func (s frameScene) computeCameraTransform(frameIndex int) components.Transform {
	sin, cos := math.Sincos(2 * math.Pi * float64(frameIndex) / cameraPeriod)
	offset := mgl32.QuatRotate(float32(0.25*sin), mgl32.Vec3{0, 1, 0}).Rotate(s.eye.Sub(s.target))
	return components.LookAt(s.target.Add(offset.Mul(float32(0.9+0.1*cos))), s.target)
}

func timeWholeFrames(b *testing.B, scene frameScene, cameraMode string) {
	var size cli.Size
	requireNoError(b, size.UnmarshalText([]byte(cmp.Or(os.Getenv("SINEW_BENCH_SIZE"), "1920x1080"))))
	engine := newEngine(b, sinew.Options{Width: size.Width, Height: size.Height, Profile: true, NoComputeRaster: os.Getenv("SINEW_BENCH_NO_COMPUTE_RASTER") != ""})
	if text := os.Getenv("SINEW_BENCH_LOD_ERROR"); text != "" {
		lodError, err := strconv.ParseFloat(text, 32)
		requireNoError(b, err)
		engine.Renderer().Environment.LODError = components.Float(float32(lodError))
	}
	world, camera := scene.buildWorld(b)
	frameIndex := 0
	runFrame := func() {
		if frameIndex++; cameraMode == "moving" {
			*camera = scene.computeCameraTransform(frameIndex)
		}
		requireNoError(b, engine.Update(world, 1.0/60))
	}
	for range warmUpFrameCount {
		runFrame()
	}
	requireNoError(b, engine.Device().Wait())
	if outputDirectory := os.Getenv("SINEW_BENCH_IMAGES"); outputDirectory != "" {
		img, err := engine.Image()
		requireNoError(b, err)
		requireNoError(b, os.MkdirAll(outputDirectory, 0o755))
		requireNoError(b, cli.SavePNG(filepath.Join(outputDirectory, scene.name+"-"+cameraMode+".png"), img))
	}

	var totals frameTotals
	start := time.Now()
	for b.Loop() {
		runFrame()
		totals.addFrame(engine)
	}
	requireNoError(b, engine.Device().Wait())
	totals.reportMeans(b, time.Since(start))
}

// frameTotals sums the statistics of the timed frames.
type frameTotals struct {
	cpuTime                  time.Duration
	triangleCount, drawCount int
	// passLabels is in order of first use, and passTimes is parallel to it.
	passLabels []string
	passTimes  []time.Duration
}

func (t *frameTotals) addFrame(engine *sinew.Engine) {
	stats := engine.Renderer().Stats()
	t.cpuTime += engine.Stats().Total - stats.Waited
	t.triangleCount += stats.Triangles
	t.drawCount += stats.DrawCalls
	for _, pass := range stats.Passes {
		if !slices.Contains(t.passLabels, pass.Label) {
			t.passLabels, t.passTimes = append(t.passLabels, pass.Label), append(t.passTimes, 0)
		}
		t.passTimes[slices.Index(t.passLabels, pass.Label)] += pass.Duration
	}
}

func (t *frameTotals) reportMeans(b *testing.B, wallTime time.Duration) {
	columnIndex := 0
	reportMean := func(total float64, unit string) {
		b.ReportMetric(total/float64(b.N), formatUnit(columnIndex, unit))
		columnIndex++
	}
	b.ReportMetric(0, "ns/op") // The testing package's timer stops before the GPU has finished.
	reportMean(1e3*wallTime.Seconds(), "wall-ms")
	reportMean(1e3*t.cpuTime.Seconds(), "CPU-ms")
	reportMean(float64(t.triangleCount)/1e6, "M-triangles")
	reportMean(float64(t.drawCount), "draws")
	for i, label := range t.passLabels {
		reportMean(1e3*t.passTimes[i].Seconds(), label)
	}
}
