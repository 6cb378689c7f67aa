package bench

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/procgen/lua"
)

const flockSteps = 60

//go:embed testdata
var testdata embed.FS

// A graphBench times graphs on the machine's best adapter.
type graphBench struct {
	device *gpu.Device
	system *procgen.System
	counts []int
}

func newGraphBench(b *testing.B) graphBench {
	device := gputest.OpenDevice(b, gpu.Options{})
	g := graphBench{device, procgen.New(device), []int{100_000, 1_000_000, 4_000_000}}
	b.Cleanup(g.system.Close)
	if device.Adapter().Software {
		g.counts = []int{2_000, 20_000}
	}
	return g
}

// timeSteps reports the time for each of flockSteps calls of step, from the starting state until the GPU has finished.
func (g graphBench) timeSteps(b *testing.B, graph *asset.Graph, step func(in *procgen.Instance, k int) error) *procgen.Instance {
	instance, err := g.system.Cook(graph)
	requireNoError(b, err)
	b.Cleanup(instance.Close)
	for b.Loop() {
		b.StopTimer()
		requireNoError(b, instance.Reset())
		requireNoError(b, g.device.Wait())
		b.StartTimer()
		for k := range flockSteps {
			requireNoError(b, step(instance, k))
		}
		requireNoError(b, g.device.Wait())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*flockSteps), formatUnit(0, "ms"))
	return instance
}

// runEachCount runs a row of a table, and ends it with the memory that the largest count takes.
func (g graphBench) runEachCount(b *testing.B, row string, run func(b *testing.B, count int)) {
	for _, count := range g.counts {
		b.Run(fmt.Sprintf("%s/points=%d", row, count), func(b *testing.B) {
			before := g.device.Stats().BufferBytes
			if run(b, count); count == slices.Max(g.counts) {
				b.ReportMetric(float64(g.device.Stats().BufferBytes-before)/float64(count), "B/point")
			}
		})
	}
}

func stepOnce(in *procgen.Instance, _ int) error { return in.Step(1) }

func loadGraph(b *testing.B, files fs.FS, name string, args map[string]any) *asset.Graph {
	graph, err := lua.Load(files, name, lua.Options{Args: args})
	requireNoError(b, err)
	return graph
}

func loadFlockGraph(b *testing.B, count int) *asset.Graph {
	return loadGraph(b, os.DirFS(testenv.Shared(b, "workloads")), "flock.lua", map[string]any{"count": count})
}

func newPointsGraph(positions []mgl32.Vec3) *asset.Graph {
	return procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": positions}})
}

func withInputs(graph *asset.Graph, inputs procgen.Inputs) *asset.Graph {
	changed := maps.Clone(graph.Inputs)
	maps.Copy(changed, inputs)
	return procgen.Op(graph.Op, changed)
}

// A flockVariant is a way to write the workload's rule.
type flockVariant struct {
	name   string
	inputs procgen.Inputs
}

func loadFlockVariants(b *testing.B) []flockVariant {
	walk, err := loaders.ComputeShader(testdata, "testdata/flock_fastest.computeShader")
	requireNoError(b, err)
	return []flockVariant{{"unchanged", nil}, {"walk", procgen.Inputs{"shader": walk}}, {"fastest", procgen.Inputs{"shader": walk, "cellOrder": true}}}
}

func BenchmarkFlock(b *testing.B) {
	g := newGraphBench(b)
	for _, variant := range loadFlockVariants(b) {
		g.runEachCount(b, variant.name, func(b *testing.B, count int) {
			snapshot, err := g.timeSteps(b, withInputs(loadFlockGraph(b, count), variant.inputs), stepOnce).Read("v")
			requireNoError(b, err)
			speed := 0.0
			for _, x := range snapshot.Columns[0].Floats {
				speed += float64(x*x) / float64(count)
			}
			if expected, known := map[int]float64{2_000: 0.534, 100_000: 0.265, 1_000_000: 0.211}[count]; known && math.Abs(speed/expected-1) > 0.01 {
				b.Errorf("mean squared speed is %v, expected %v", speed, expected)
			}
		})
	}
}

func BenchmarkNeighbors(b *testing.B) {
	g := newGraphBench(b)
	for _, attribute := range []any{nil, "v"} {
		name := map[any]string{nil: "count only", "v": "averaging a Vec3"}[attribute]
		g.runEachCount(b, name, func(b *testing.B, count int) {
			inputs := procgen.Inputs{"domain": loadFlockGraph(b, count).Inputs["domain"], "radius": 1, "attribute": attribute}
			g.timeSteps(b, procgen.Op("points.neighbors", inputs), func(in *procgen.Instance, k int) error {
				if err := in.Set("neighborRadius", 1+1e-6*float64(k+1)); err != nil { // which has the node cooked again
					return err
				}
				return in.Step(0)
			})
		})
	}
}

// pointShapes compute a point's position from three random numbers in [0, 1), so that there are about 8 to a cell in all of them.
var pointShapes = []struct {
	name        string
	getPosition func(i int, cells float64, r mgl32.Vec3) mgl32.Vec3
}{
	{"sheet", func(_ int, cells float64, r mgl32.Vec3) mgl32.Vec3 {
		return mgl32.Vec3{r[0], 0, r[2]}.Mul(float32(math.Sqrt(cells)))
	}},
	{"line", func(_ int, cells float64, r mgl32.Vec3) mgl32.Vec3 {
		return mgl32.Vec3{r[0] * float32(cells), r[1], r[2]}
	}},
	{"diagonal", func(_ int, cells float64, r mgl32.Vec3) mgl32.Vec3 {
		return mgl32.Vec3{0.48, 0.6, 0.64}.Mul(r[0] * float32(cells)).Add(r)
	}},
	{"clusters", func(i int, cells float64, r mgl32.Vec3) mgl32.Vec3 {
		return mgl32.Vec3{float32(i % 4), float32(i / 4 % 4), float32(i / 16 % 4)}.Mul(8192).Add(r.Mul(float32(math.Cbrt(cells / 64))))
	}},
}

func BenchmarkFlockShapes(b *testing.B) {
	g := newGraphBench(b)
	for _, shape := range pointShapes {
		g.runEachCount(b, shape.name, func(b *testing.B, count int) {
			random, positions := rand.New(rand.NewPCG(1, 1)), make([]mgl32.Vec3, count)
			for i := range positions {
				positions[i] = shape.getPosition(i, float64(count)/8, mgl32.Vec3{random.Float32(), random.Float32(), random.Float32()})
			}
			g.timeSteps(b, withInputs(loadFlockGraph(b, count), procgen.Inputs{"domain": newPointsGraph(positions)}), stepOnce)
		})
	}
}

// chainGraph has 50 nodes on 10,000 points. Each but the first three is one of four shaders, and args.at tells which differs.
const chainGraph = `
local points = g.attribute.random{ domain = g.points.grid{ countX = 100, countZ = 100 }, name = "w" }
points = g.points.neighbors{ domain = points, radius = 1.5 }
for node = 4, 50 do
	points = g.shader.compute{ domain = points, shader = asset.resolve("wave" .. node % 4, "computeShader"),
		uniforms = { gain = node == args.at and args.gain or node } }
end`

const wavesGraph = `
local points = g.attribute.random{ domain = g.points.sphere{ count = args.count }, name = "w" }
for node = 1, 50 do
	points = g.shader.compute{ domain = points, shader = asset.resolve("wave" .. node % 4, "computeShader"), uniforms = { gain = node } }
end`

const millionGraph = `
local points = g.attribute.random{ domain = g.points.sphere{ count = 1e6 }, name = "w" }
points = g.attribute.random{ domain = points, name = "v", max = { 1, 1, 1 } }
g.shader.compute{ domain = points, shader = asset.resolve("wave0", "computeShader"), uniforms = { gain = 1 } }`

const waveShader = `bindings:
  - { name: P, access: read_write, element: f32 }
  - { name: w, access: read, element: f32 }
params:
  - { name: gain, type: float }
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) { P[id.x * 3u + 1u] += sin(w[id.x] * params.gain + %d.0); }`

// newWaveFiles returns those three graphs and their shaders.
func newWaveFiles() fs.FS {
	files := fstest.MapFS{"chain.lua": {Data: []byte(chainGraph)}, "waves.lua": {Data: []byte(wavesGraph)}, "million.lua": {Data: []byte(millionGraph)}}
	for k := range 4 {
		files[fmt.Sprintf("wave%d.computeShader", k)] = &fstest.MapFile{Data: fmt.Appendf(nil, waveShader, k)}
	}
	return files
}

// BenchmarkGraph times a script from its text until the GPU has finished, as the viewer does on a start and on a save.
func BenchmarkGraph(b *testing.B) {
	g, files, gain := newGraphBench(b), newWaveFiles(), 0.5
	load := func(b *testing.B, changed int) *asset.Graph {
		gain++
		return loadGraph(b, files, "chain.lua", map[string]any{"at": changed, "gain": gain})
	}
	b.Run("first", func(b *testing.B) {
		reportMs(b, func() {
			system := procgen.New(g.device)
			defer system.Close()
			_, err := system.Cook(load(b, 0))
			requireNoError(b, err)
			requireNoError(b, g.device.Wait())
		})
	})
	for _, changed := range []int{4, 50} {
		b.Run(fmt.Sprint("changeNode", changed), func(b *testing.B) {
			instance, err := g.system.Cook(load(b, changed))
			requireNoError(b, err)
			defer instance.Close()
			reportMs(b, func() {
				requireNoError(b, instance.SetGraph(load(b, changed)))
				requireNoError(b, g.device.Wait())
			})
		})
	}
	b.Run("cookMillionToCSV", timeCookToCSV)
}

func reportMs(b *testing.B, step func()) {
	b.ReportMetric(timeMedian(b, step)/1e6, "ms")
	b.ReportMetric(0, "ns/op")
}
