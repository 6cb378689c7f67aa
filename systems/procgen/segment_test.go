package procgen_test

import (
	"fmt"
	"testing"

	"github.com/sinew/sinew/asset"
)

const chainPointCount = 100_000

func TestLongChainHasBoundedMemory(t *testing.T) {
	system, device := newSystem(t)
	add := newShader(t, "rw v:f32", "", "v[i * 3u] += 1.0;")
	addPrevious := newShader(t, "rw v:f32, prev_v:f32", "", "v[i * 3u] = prev_v[0] + 1.0;")
	addFrame := newShader(t, "rw v:f32", "frame:int", "v[i * 3u] += f32(params.frame);")
	for name, c := range map[string]struct {
		appendNode func(*asset.Graph, int) *asset.Graph
		expected   float32
	}{
		"shader":         {func(g *asset.Graph, _ int) *asset.Graph { return newComputeNode(g, add, nil) }, 100},
		"prev_":          {func(g *asset.Graph, _ int) *asset.Graph { return newComputeNode(g, addPrevious, nil) }, 100},
		"time-dependent": {func(g *asset.Graph, _ int) *asset.Graph { return newComputeNode(g, addFrame, nil) }, 200},
		"attribute.set":  {func(g *asset.Graph, k int) *asset.Graph { return setColumn(g, "v", []int{k, 0, 0}) }, 99},
	} {
		graph := newRow(chainPointCount)
		for k := range 100 {
			graph = c.appendNode(graph, k)
		}
		instance := cookGraph(t, system, graph)
		requireNoError(t, instance.Step(2))
		bufferBytes := device.Stats().BufferBytes
		t.Log(name, bufferBytes)
		if limit := 12 << 20; bufferBytes > limit {
			t.Errorf("%s: buffers take %d bytes, expected at most %d", name, bufferBytes, limit)
		}
		expectEqual(t, name, readFloats(t, instance, "v")[3*chainPointCount-3], c.expected)
		instance.Close()
	}
}

func TestLongChainFollowsEdits(t *testing.T) {
	system, _ := newSystem(t)
	add := newShader(t, "rw v:f32", "k:float", "v[i * 3u] += params.k;")
	// Node 5 sets v to 1,000. Each other node adds 1, except that node 20 adds increment.
	buildChain := func(length, increment int) *asset.Graph {
		graph := newRow(chainPointCount)
		for k := range length {
			inputs := in{"label": fmt.Sprint("n", k), "uniforms": in{"k": 1}}
			if k == 20 {
				inputs["uniforms"] = in{"k": increment}
			}
			if k == 5 {
				graph = setColumn(graph, "v", []int{1000, 0, 0})
			} else {
				graph = newComputeNode(graph, add, inputs)
			}
		}
		return graph
	}
	instance := cookGraph(t, system, buildChain(40, 1))
	expectValue := func(action string, expected float32) {
		t.Helper()
		expectEqual(t, action, readFloats(t, instance, "v")[0], expected)
	}
	expectValue("first cook", 1034)
	requireNoError(t, instance.Set("n6.k", 11))
	expectValue("Set after attribute.set", 1044)
	requireNoError(t, instance.Set("n38.k", 101))
	expectValue("Set near the end", 1144)
	requireNoError(t, instance.SetGraph(buildChain(40, 3)))
	expectValue("changed uniform", 1146)
	expectError(t, instance.SetGraph(newComputeNode(buildChain(40, 3), newShader(t, "rw v:f32", "", "missing();"), nil)), "missing")
	expectValue("rejected graph", 1146)
	requireNoError(t, instance.SetGraph(buildChain(24, 3)))
	expectValue("truncated chain", 1030)

	// A branch from the middle of the chain changes its segments, which must not restart the solver.
	simulation := newSolverNode(buildChain(24, 3), add, in{"uniforms": in{"k": 1}})
	requireNoError(t, instance.SetGraph(simulation))
	requireNoError(t, instance.Step(5))
	branch := op("attribute.column", in{"domain": buildChain(10, 3), "name": "v"})
	requireNoError(t, instance.SetGraph(newComputeNode(simulation, newShader(t, "rw v:f32, other:f32", "", "v[i * 3u] += other[i * 3u];"), in{"bind": in{"other": branch}})))
	expectValue("solver and branch", 1035+1014)
}
