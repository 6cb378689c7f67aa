package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

// BenchmarkJobs times the largest graphs and the worst case of the grid. A software adapter gets far fewer points.
func BenchmarkJobs(b *testing.B) {
	g := newGraphBench(b)
	maxCount, side := 1<<24, 100
	if g.device.Adapter().Software {
		maxCount, side = 1<<15, 20
	}
	largeCount := side * side * side
	runJob := func(name string, count int, step func(*procgen.Instance, int) error, graph func(*testing.B) *asset.Graph) {
		b.Run(fmt.Sprintf(name, count), func(b *testing.B) { g.timeSteps(b, graph(b), step) })
	}
	runJob("a step of the unchanged flock at %d points", maxCount, stepOnce, func(b *testing.B) *asset.Graph { return loadFlockGraph(b, maxCount) })
	for _, count := range []int{largeCount, 4 * largeCount} {
		runJob("building the grid when all of %d points coincide", count, stepOnce, func(b *testing.B) *asset.Graph {
			shader, err := loaders.ComputeShader(testdata, "testdata/cell_size.computeShader")
			requireNoError(b, err)
			return procgen.Op("sim.shader", procgen.Inputs{"domain": newPointsGraph(make([]mgl32.Vec3, count)), "shader": shader, "neighborRadius": 1})
		})
	}
	recook := func(in *procgen.Instance, _ int) error { return in.Reset() }
	runJob("cooking 50 small shader nodes over %d points", largeCount, recook, func(b *testing.B) *asset.Graph {
		return loadGraph(b, newWaveFiles(), "waves.lua", map[string]any{"count": largeCount})
	})
	runJob("a step of `fluid.lua` at %d particles", largeCount, stepOnce, func(b *testing.B) *asset.Graph {
		fluid, err := fs.Sub(examples.Graphs, "fluid")
		requireNoError(b, err)
		return loadGraph(b, fluid, "fluid.lua", map[string]any{"side": side})
	})
	b.Run(fmt.Sprintf("all of `sinew cook` for %d steps of a flock of %d, to CSV", flockSteps, largeCount), func(b *testing.B) {
		timeCook(b, testenv.Shared(b, "workloads/flock.lua"), "--set", fmt.Sprint("count=", largeCount), "--steps", strconv.Itoa(flockSteps))
	})
}

// timeCookToCSV times the command on a million points of seven floats.
func timeCookToCSV(b *testing.B) {
	dir := b.TempDir()
	requireNoError(b, os.CopyFS(dir, newWaveFiles()))
	timeCook(b, filepath.Join(dir, "million.lua"))
}

// timeCook times sinew cook from its start to its exit.
func timeCook(b *testing.B, args ...string) {
	dir := b.TempDir()
	tool := filepath.Join(dir, "sinew.exe")
	run := func(command ...string) {
		if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
	}
	run("go", "build", "-o", tool, "../cmd/sinew")
	reportMs(b, func() { run(append([]string{tool, "cook", "-o", filepath.Join(dir, "out.csv")}, args...)...) })
}
