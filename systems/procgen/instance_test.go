package procgen_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
)

func newAddShader(t *testing.T) *asset.ComputeShader {
	return newShader(t, "rw x:f32", "k:float", "x[i] += params.k;")
}

func withK(value any) in { return in{"uniforms": in{"k": value}} }

func expectX(t *testing.T, label string, instance *procgen.Instance, expected float32) {
	t.Helper()
	expectEqual(t, label, readFloats(t, instance, "x")[0], expected)
}

func TestSetGraphPreservesOrResetsSolverState(t *testing.T) {
	system, _ := newSystem(t)
	add, double := newAddShader(t), newShader(t, "rw x:f32, rw y:f32", "", "x[i] *= 2.0; y[i] += 1.0;")
	start := func(x int) *asset.Graph { return setColumn(newRow(1), "x", x) }
	instance := cookGraph(t, system, newSolverNode(start(100), add, withK(1)))
	for _, c := range []struct {
		label    string
		graph    *asset.Graph
		expected float32
	}{
		{"the same graph, built again", newSolverNode(start(100), add, withK(1)), 102},
		{"another uniform", newSolverNode(start(100), add, withK(10)), 122},
		{"a radius", newSolverNode(start(100), add, in{"uniforms": in{"k": 10}, "neighborRadius": 2}), 142},
		{"another shader", newSolverNode(start(100), double, nil), 568},
		{"a node after it", newComputeNode(newSolverNode(start(100), double, nil), add, withK(0.5)), 2272.5},
		{"a change upstream", newSolverNode(start(1), double, nil), 4},
	} {
		requireNoError(t, instance.SetGraph(c.graph))
		requireNoError(t, instance.Step(2))
		expectX(t, c.label, instance, c.expected)
	}
	expectError(t, instance.SetGraph(newSolverNode(start(7), newShader(t, "rw x:f32", "", "x[i] = nothing;"), nil)), "nothing")
	expectError(t, instance.SetGraph(newSolverNode(start(1), newShader(t, "rw x:f32", "", "x[i + 1u] = 0.0;"), nil)), "past its end")
	requireNoError(t, instance.Step(1))
	expectX(t, "after broken edits", instance, 8)
	requireNoError(t, instance.Reset())
	expectX(t, "after Reset", instance, 1)
}

func TestOnlyDirtyNodesAreCooked(t *testing.T) {
	system, device := newSystem(t)
	add := newAddShader(t)
	chain := func(middle int) *asset.Graph {
		graph := newComputeNode(newComputeNode(newRow(1), add, withK(1)), add, withK(2))
		return newComputeNode(newComputeNode(graph, add, in{"uniforms": in{"k": middle}, "label": "middle"}), add, withK(4))
	}
	instance := cookGraph(t, system, chain(10))
	for _, c := range []struct {
		label      string
		change     func() error
		dispatches int
		expected   float32
	}{
		{"SetGraph", func() error { return instance.SetGraph(chain(20)) }, 2, 27},
		{"Set", func() error { return instance.Set("middle.k", 30) }, 2, 37},
		{"Set to the same value", func() error { return instance.Set("middle.k", 30) }, 0, 37},
		{"SetGraph after Set", func() error { return instance.SetGraph(chain(40)) }, 2, 37},
		{"steps", func() error { return instance.Step(1000) }, 0, 37},
	} {
		before := device.Stats().Dispatches
		requireNoError(t, c.change())
		expectX(t, c.label, instance, c.expected)
		expectEqual(t, c.label+": dispatches", device.Stats().Dispatches-before, c.dispatches)
	}
	expectError(t, instance.Set("k", 1), "label")
	expectError(t, instance.Set("midle.k", 1), `did you mean "middle.k"`)
	expectError(t, instance.Set("middle.k", []int{1, 2}), "float", "got 2")
	expectError(t, instance.Set("middle.k", math.NaN()), "finite")
	requireNoError(t, instance.Reset())
	expectX(t, "after rejected values", instance, 37)
}

func TestSetOnSolverAndUpstreamNode(t *testing.T) {
	system, _ := newSystem(t)
	add := newAddShader(t)
	start := newComputeNode(newRow(1), add, in{"label": "start", "uniforms": in{"k": op("value.clock", in{"offset": 100})}})
	instance := cookGraph(t, system, newSolverNode(start, add, in{"label": "sim", "uniforms": in{"k": op("attribute.reduce", in{"name": "x"})}}))
	requireNoError(t, instance.Step(2))
	expectX(t, "the clock restarts nothing", instance, 400)
	requireNoError(t, instance.Set("sim.k", 0))
	requireNoError(t, instance.Step(1))
	expectX(t, "a constant replacing a value node", instance, 400)
	requireNoError(t, instance.Set("sim.k", 3))
	requireNoError(t, instance.Set("start.k", 5))
	requireNoError(t, instance.Step(1))
	expectX(t, "a change upstream", instance, 8)
}

func TestSetNeighborRadius(t *testing.T) {
	system, _ := newSystem(t)
	instance := cookGraph(t, system, op("points.neighbors", in{"domain": newRow(3), "radius": 0.5}))
	requireNoError(t, instance.Set("neighborRadius", 2))
	expectEqual(t, "counts", readFloats(t, instance, "neighborCount"), []float32{2, 2, 2})
	expectError(t, instance.Set("neighborRadius", 0), "positive")
}

func TestChainedSolversWithDifferentTimesteps(t *testing.T) {
	system, _ := newSystem(t)
	add := newAddShader(t)
	fast := newSolverNode(newRow(1), add, in{"dt": 0.1, "uniforms": in{"k": 1}})
	tenfold := newComputeNode(fast, newShader(t, "rw x:f32", "", "x[i] *= 10.0;"), nil)
	slow := newSolverNode(fast, add, in{"dt": 0.3, "uniforms": in{"k": op("attribute.reduce", in{"domain": tenfold, "name": "x"})}})
	expectEqual(t, "x", runGraph(t, system, slow, 7).Column("x").Floats, []float32{30 + 60})
}

func TestPauseAndCatchUpLimit(t *testing.T) {
	system, _ := newSystem(t)
	instance := cookGraph(t, system, newSolverNode(newRow(1), newAddShader(t), withK(1)))
	requireNoError(t, instance.Advance(5))
	expectEqual(t, "after a long frame", instance.Status(), procgen.Status{Count: 1, Steps: 6, Time: 0.1, StepLength: 1.0 / 60, Dropped: 4.9})
	instance.SetPaused(true)
	requireNoError(t, instance.Advance(0.05))
	requireNoError(t, instance.Step(1))
	expectX(t, "paused", instance, 7)
	expectError(t, instance.Advance(math.NaN()), "finite")
	expectError(t, instance.Step(-1), "Reset")
	instance.Close()
	if instance.Close(); !errors.Is(instance.Step(1), procgen.ErrClosed) {
		t.Error("Step on a closed instance did not return ErrClosed")
	}
}

func TestReadAsync(t *testing.T) {
	system, device := newSystem(t)
	instance := cookGraph(t, system, newSolverNode(newRow(1), newAddShader(t), withK(1)))
	buffers := 0
	for iteration := range 3 {
		readback, err := instance.ReadAsync("x")
		requireNoError(t, err)
		requireNoError(t, instance.Step(5))
		var snapshot *procgen.Snapshot
		for ; snapshot == nil; time.Sleep(time.Millisecond) {
			snapshot, err = readback.Poll()
			requireNoError(t, err)
		}
		expectEqual(t, "x at the time of the request", snapshot.Column("x").Floats, []float32{float32(5 * iteration)})
		if createdCount := device.Stats().Created.Buffers; iteration > 0 && createdCount != buffers {
			t.Error("a later readback created a buffer")
		}
		buffers = device.Stats().Created.Buffers
	}
	_, err := instance.ReadAsync("X")
	expectError(t, err, `did you mean "x"`)
}
