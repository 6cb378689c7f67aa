package bench

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

const busyShader = `bindings: [{ name: w, access: read_write, element: f32 }]
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
	var x = w[id.x] + f32(id.x);
	for (var k = 0; k < 20000; k++) { x = sin(x) + 1.0; }
	w[id.x] = x;
}`

// BenchmarkReadbackWhileBusy reports the longest call that starts a readback and the longest Poll, with steps queued on the
// GPU before each readback. A call that blocked would take about as long as the latency, which is the time to run those steps.
// The Poll that completes a readback also copies its bytes, so it is reported apart. The baseline is a submission with no
// readback, which shows whether the driver blocks every one.
func BenchmarkReadbackWhileBusy(b *testing.B) {
	const queuedSteps = 4
	g := newGraphBench(b)
	count := 1_000_000
	if g.device.Adapter().Software {
		count = 256
	}
	shader, err := loaders.ComputeShader(fstest.MapFS{"busy": {Data: []byte(busyShader)}}, "busy")
	requireNoError(b, err)
	solver := procgen.Op("sim.shader", procgen.Inputs{"domain": procgen.Op("points.sphere", procgen.Inputs{"count": count}), "shader": shader})
	largest := procgen.Op("attribute.reduce", procgen.Inputs{"name": "w", "mode": "argmax", "select": "P"})
	instance, err := g.system.Cook(procgen.Op("graph.outputs", procgen.Inputs{"domain": solver, "outputs": procgen.Inputs{"largest": largest}}))
	requireNoError(b, err)
	b.Run("baseline", func(b *testing.B) {
		buffer, err := g.device.NewBuffer(gpu.BufferDesc{Size: 4, Usage: gpu.BufferStorage})
		requireNoError(b, err)
		encoder, longestSubmit := g.device.NewEncoder("baseline"), time.Duration(0)
		for b.Loop() {
			requireNoError(b, instance.Step(queuedSteps))
			start := time.Now()
			encoder.ClearBuffer(buffer, 0, 4)
			requireNoError(b, encoder.Submit())
			longestSubmit = max(longestSubmit, time.Since(start))
			requireNoError(b, g.device.Wait())
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(longestSubmit.Seconds()*1000, formatUnit(0, "ms longest Submit"))
	})
	for _, c := range []struct {
		name  string
		start func() (*procgen.Readback, error)
	}{
		{"column", func() (*procgen.Readback, error) { return instance.ReadAsync("P") }},
		{"range", func() (*procgen.Readback, error) { return instance.ReadRangeAsync(100, 100, "P") }},
		{"value", func() (*procgen.Readback, error) { return instance.ReadValuesAsync() }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var longestStart, longestPendingPoll, longestLastPoll, latency time.Duration
			for b.Loop() {
				requireNoError(b, instance.Step(queuedSteps))
				start := time.Now()
				readback, err := c.start()
				longestStart = max(longestStart, time.Since(start))
				requireNoError(b, err)
				for snapshot := (*procgen.Snapshot)(nil); snapshot == nil; time.Sleep(100 * time.Microsecond) {
					pollStart := time.Now()
					if snapshot, err = readback.Poll(); snapshot == nil {
						longestPendingPoll = max(longestPendingPoll, time.Since(pollStart))
					} else {
						longestLastPoll = max(longestLastPoll, time.Since(pollStart))
					}
					requireNoError(b, err)
				}
				latency += time.Since(start)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(longestStart.Seconds()*1000, formatUnit(0, "ms longest read call"))
			b.ReportMetric(longestPendingPoll.Seconds()*1000, formatUnit(1, "ms longest pending Poll"))
			b.ReportMetric(longestLastPoll.Seconds()*1000, formatUnit(2, "ms longest last Poll"))
			b.ReportMetric(latency.Seconds()*1000/float64(b.N), formatUnit(3, "ms latency"))
		})
	}
}

// BenchmarkScatter times a step of examples/terrain, which deforms a mesh and scatters on it with a minimum distance.
func BenchmarkScatter(b *testing.B) {
	g := newGraphBench(b)
	g.runEachCount(b, "terrain", func(b *testing.B, count int) {
		g.timeSteps(b, loadGraph(b, examples.Graphs, "terrain/terrain.lua", map[string]any{"side": min(count/32, 512), "trees": count}), stepOnce)
	})
}
