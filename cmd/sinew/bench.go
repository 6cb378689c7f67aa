package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"
	"unsafe"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/demo/benchscene"
	"github.com/sinew/sinew/loaders"
)

type benchCmd struct {
	File    string `arg:"" help:"A .glb or .gltf model, or a .lua graph."`
	Clip    string `help:"The clip to play, by name or index (default: the first)." placeholder:"C"`
	Crowd   int    `default:"1000" help:"How many copies of a model to animate and skin." placeholder:"N"`
	Threads int    `default:"1" help:"How many threads to use, or 0 for every core." placeholder:"N"`
	Steps   int    `default:"60" help:"How many steps of a graph to time." placeholder:"N"`
	graphFlags
	JSON bool `help:"Print the results as JSON."`
}

// modelBenchResult contains medians of wall time over the timed frames.
type modelBenchResult struct {
	Kernel          string  `json:"kernel"`
	Crowd           int     `json:"crowd"`
	Threads         int     `json:"threads"`
	Joints          int     `json:"joints"`
	Vertices        int     `json:"vertices"`
	PoseNsPerJoint  float64 `json:"pose_ns_per_joint"`
	SkinNsPerVertex float64 `json:"skin_ns_per_vertex"`
}

func (c *benchCmd) Run() error {
	if isGraph(c.File) {
		return c.runGraph()
	}
	const maxThreads = 1024
	if c.Threads < 0 || c.Threads > maxThreads {
		return fmt.Errorf("--threads is %d, expected 0 to %d", c.Threads, maxThreads)
	}
	model, err := loadModel(c.File, loaders.SkipImages())
	if err != nil {
		return err
	}
	crowd, err := newCrowd(model, c.Crowd, c.Clip, 0)
	if err != nil {
		return err
	}
	benchmark, err := crowd.NewCPUBenchmark(c.Threads)
	if err != nil {
		return err
	}
	defer benchmark.Close()
	var poses, skins []time.Duration
	for start := time.Now(); len(poses) < 5 || time.Since(start) < time.Second && len(poses) < 10000; {
		began := time.Now()
		if err := benchmark.Pose(); err != nil {
			return err
		}
		posed := time.Now()
		benchmark.Skin()
		poses, skins = append(poses, posed.Sub(began)), append(skins, time.Since(posed))
	}
	result := modelBenchResult{
		Kernel: benchmark.Skinning.Kernel(), Crowd: c.Crowd, Threads: benchmark.Frame.Workers.Count(),
		Joints: benchmark.Joints / c.Crowd, Vertices: benchmark.Vertices / c.Crowd,
		PoseNsPerJoint: computeNsPerItem(computeMedian(poses), benchmark.Joints), SkinNsPerVertex: computeNsPerItem(computeMedian(skins), benchmark.Vertices),
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	fmt.Printf("%d × %s, kernel %s, threads %d\n", c.Crowd, c.File, result.Kernel, result.Threads)
	fmt.Printf("posing   %7.2f ns/joint  (%d joints each)\n", result.PoseNsPerJoint, result.Joints)
	fmt.Printf("skinning %7.2f ns/vertex (%d skinned vertices each)\n", result.SkinNsPerVertex, result.Vertices)
	return nil
}

func computeMedian(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func computeNsPerItem(total time.Duration, count int) float64 {
	if count == 0 {
		return 0
	}
	return float64(total) / float64(count)
}

// newCrowd rejects a count whose poses and vertices would exceed the memory limit.
func newCrowd(model *asset.Model, count int, clip string, seconds float64) (*benchscene.Crowd, error) {
	const maxBytes, componentBytes, matrixBytes = 8 << 30, 2048, 64
	bytesPerInstance := componentBytes + matrixBytes*(len(model.Rest.Nodes)+len(model.Rest.Palette)) + model.DeformedBlocks*int(unsafe.Sizeof(asset.VertexBlock{}))
	if maxCount := max(maxBytes/int64(bytesPerInstance), 1); count < 1 || int64(count) > maxCount {
		return nil, fmt.Errorf("--crowd is %d, expected for %s 1 to %d, which needs %d GiB", count, model.Name, maxCount, maxBytes>>30)
	}
	return benchscene.New(model, count, clip, seconds)
}
