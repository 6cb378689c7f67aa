package gpu_test

import (
	"testing"
	"time"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

// newFrameRecorder returns a function that records what a small frame does: a write, and three passes of some draws.
func newFrameRecorder(tb testing.TB, enc *gpu.Encoder, draws int) func() {
	dev := enc.Device()
	_, view := newTarget(dev, gpu.R8Unorm, 1)
	_, depth := newTarget(dev, gpu.Depth32Float, 1)
	uniform, vertices := newBuffer(dev, gpu.BufferUniform, make([]byte, 512)...), newBuffer(dev, gpu.BufferVertex, fullscreenInstance{})
	layout := must(dev.NewBindGroupLayout("frame", gpu.LayoutEntry{DynamicOffset: true}))
	group := must(dev.NewBindGroup("frame", layout, gpu.Entry{Buffer: uniform, Size: 256}))
	desc := newFullscreenDesc(dev)
	desc.Layouts, desc.Depth.Format = []*gpu.BindGroupLayout{layout}, gpu.Depth32Float
	pipeline, data := must(dev.NewRenderPipeline(desc)), make([]byte, 256)
	return func() {
		if err := uniform.Write(0, data); err != nil {
			tb.Fatal(err)
		}
		for _, label := range []string{"shadow", "main", "shadow"} {
			pass := enc.BeginRenderPass(gpu.RenderPassDesc{
				Label: label, Colors: []gpu.ColorAttachment{{View: view}}, Depth: &gpu.DepthAttachment{View: depth, Clear: 1},
			})
			pass.SetPipeline(pipeline)
			pass.SetViewport(0, 0, 1, 1)
			for i := range draws {
				pass.SetBindGroup(0, group, i%2*256)
				pass.SetVertexBuffer(0, vertices, 0)
				pass.Draw(3, 1, 0, 0)
			}
			pass.End()
		}
	}
}

func TestFrameDoesNotAllocate(t *testing.T) {
	dev := gputest.Device(t)
	enc, ring, dst := dev.NewEncoder("frame"), dev.NewStagingRing(1), newBuffer[uint32](dev, 0, 0)
	record := newFrameRecorder(t, enc, 4)
	allocations := testing.AllocsPerRun(20, func() {
		must(ring.Upload(enc, dst, 0, 4))
		record()
		enc.Finish()
		requireNoError(t, enc.Submit())
		requireNoError(t, dev.Poll())
	})
	if allocations != 0 && !testenv.Race {
		t.Errorf("the allocation count of a frame is %v, expected 0", allocations)
	}
	if s := dev.Stats(); s.Submits != 21 || s.RenderPasses != 21*3 || s.Draws != 21*12 {
		t.Errorf("Stats are %+v, expected 21 submits, 63 render passes and 252 draws", s)
	}
}

func TestProfilerTotalsPassesByLabel(t *testing.T) {
	dev := gputest.Device(t)
	if !dev.Adapter().Timestamps {
		testenv.SkipOrFail(t, "%v has no timestamps", dev.Adapter())
	}
	enc, profiler := dev.NewEncoder("frame"), must(dev.NewProfiler())
	enc.Profile(profiler)
	record := newFrameRecorder(t, enc, 4)
	record()
	enc.Discard()
	start := time.Now()
	for range 10 {
		record()
		requireNoError(t, enc.Submit())
	}
	requireNoError(t, dev.Wait())
	got, elapsed := profiler.Timings(nil), time.Since(start)
	if len(got) != 2 || got[0].Label != "shadow" || got[0].Passes != 2 || got[1].Label != "main" || got[1].Passes != 1 {
		t.Fatalf("timings are %v, expected 2 shadow passes and 1 main pass", got)
	}
	if total := got[0].Duration + got[1].Duration; total <= 0 || total > elapsed {
		t.Errorf("the passes took %v, expected a duration in (0, %v]", total, elapsed)
	}

	for range 300 {
		enc.BeginComputePass("many").End()
	}
	requireNoError(t, enc.Submit())
	requireNoError(t, dev.Wait())
	if got := profiler.Timings(nil); len(got) != 1 || got[0].Passes != 256 {
		t.Errorf("timings of 300 passes are %v, expected one of 256 passes", got)
	}
	record()
	profiler.Release()
	requireNoError(t, enc.Submit())
}

// BenchmarkFrame is the CPU's time for a staged upload, a write and three passes of four draws, without the GPU's.
func BenchmarkFrame(b *testing.B) {
	dev := gputest.Device(b)
	enc, ring, dst := dev.NewEncoder("frame"), dev.NewStagingRing(0), must(dev.NewBuffer(gpu.BufferDesc{Size: 1 << 16}))
	record := newFrameRecorder(b, enc, 4)
	var recording, submitting time.Duration
	b.ReportAllocs()
	for b.Loop() {
		start := time.Now()
		must(ring.Upload(enc, dst, 0, dst.Size()))
		record()
		recorded := time.Now()
		requireNoError(b, enc.Submit())
		recording, submitting = recording+recorded.Sub(start), submitting+time.Since(recorded)
		requireNoError(b, dev.Wait())
	}
	b.ReportMetric(float64(recording.Microseconds())/float64(b.N), "record-µs")
	b.ReportMetric(float64(submitting.Microseconds())/float64(b.N), "submit-µs")
}

// BenchmarkRecord is the CPU's time to record one command.
func BenchmarkRecord(b *testing.B) {
	dev := gputest.Device(b)
	_, view := newTarget(dev, gpu.R8Unorm, 1)
	layout := must(dev.NewBindGroupLayout("", gpu.LayoutEntry{DynamicOffset: true}))
	group := must(dev.NewBindGroup("", layout, gpu.Entry{Buffer: newBuffer(dev, gpu.BufferUniform, make([]byte, 512)...), Size: 256}))
	enc, desc := dev.NewEncoder("record"), gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view}}}
	run := func(name string, record func(*gpu.RenderPass)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			pass := enc.BeginRenderPass(desc)
			for i := 1; b.Loop(); i++ {
				if record(pass); i%4096 == 0 {
					enc.Discard()
					pass = enc.BeginRenderPass(desc)
				}
			}
			requireNoError(b, enc.Err())
			enc.Discard()
		})
	}
	run("DrawIndexed", func(pass *gpu.RenderPass) { pass.DrawIndexed(3, 1, 0, 0, 0) })
	run("SetBindGroup", func(pass *gpu.RenderPass) { pass.SetBindGroup(0, group, 256) })
}
