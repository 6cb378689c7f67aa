package procgen_test

import (
	"errors"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

func getOutput(t *testing.T, instance *procgen.Instance, name string) *procgen.Instance {
	t.Helper()
	output, err := instance.Output(name)
	requireNoError(t, err)
	return output
}

func TestOutputsShareOneSolver(t *testing.T) {
	system, _ := newSystem(t)
	add := newAddShader(t)
	solver := newSolverNode(newRow(2), add, in{"label": "sim"})
	shifted := newComputeNode(solver, add, withK(100))
	instance := cookGraph(t, system, newOutputs(solver, in{"shifted": shifted, "total": newReduction("x", "sum")}))
	output := getOutput(t, instance, "shifted")
	requireNoError(t, output.Set("sim.k", 2))
	requireNoError(t, instance.Step(2))
	requireNoError(t, output.Step(1))
	expectX(t, "the main result", instance, 6)
	expectX(t, "the output", output, 106)
	expectEqual(t, "the value", readValues(t, output)["total"], []float64{12})
	expectEqual(t, "the same instance at each call", getOutput(t, instance, "shifted") == output, true)

	_, err := instance.Output("shiftde")
	expectError(t, err, `did you mean "shifted"`)
	_, err = instance.Output("total")
	expectError(t, err, "ReadValuesAsync")
	_, err = instance.ReadValuesAsync("shifted")
	expectError(t, err, "Instance.Output")

	requireNoError(t, instance.SetGraph(solver))
	_, err = output.Read()
	expectError(t, err, `no domain output "shifted"`)
	requireNoError(t, instance.SetGraph(newOutputs(shifted, in{"shifted": solver})))
	expectX(t, "the output of another graph", output, 6)
	instance.Close()
	if _, err := output.Read(); !errors.Is(err, procgen.ErrClosed) {
		t.Errorf("the error after Close is %v, expected ErrClosed", err)
	}
}

func TestOutputInLongChainKeepsItsResult(t *testing.T) {
	system, _ := newSystem(t)
	add, chain := newAddShader(t), []*asset.Graph{newRow(100_000)}
	for i := range 30 {
		chain = append(chain, newComputeNode(chain[i], add, withK(1)))
	}
	instance := cookGraph(t, system, newOutputs(chain[30], in{"third": chain[3]}))
	expectX(t, "the end", instance, 30)
	expectX(t, "the third node", getOutput(t, instance, "third"), 3)
}

func TestEntitiesDrawOutputsOfOneSolver(t *testing.T) {
	s := newRenderFixture(t)
	solver := newSolverNode(setColumn(newRow(1), "v", []int{0, 0, 100}), newShader(t, "rw P:f32", "k:float", "P[i * 3u] += params.k;"), in{"dt": 0.1})
	graph := newOutputs(solver, in{"mirrored": newComputeNode(solver, newShader(t, "rw P:f32", "", "P[i * 3u] *= -1.0;"), nil)})
	mesh := &components.Mesh{Model: asset.Box(1, 1, 1)}
	source := s.spawnDomain(graph, mesh.Model)
	follower := sinew.Item{ID: 7, Domain: &components.Domain{Source: s.item.ID, Output: "mirrored"}, Mesh: mesh}
	independent := sinew.Item{ID: 8, Domain: &components.Domain{Graph: graph, Output: "mirrored"}}
	addOthers := func() {
		s.engine.Add(follower) // before its source
		s.engine.Add(independent)
	}
	requireNoError(t, s.engine.Procgen().Instance(follower.ID).Set("k", 2))
	requireNoError(t, s.engine.Procgen().Instance(independent.ID).Set("k", 5))
	addOthers()
	s.expectCoverage("the first step", 0.1, -0.5, -0.5, 0.5, 0.5)
	addOthers()
	s.expectCoverage("both interpolated", 0.05, -1.5, -0.5, 1.5, 0.5)
	addOthers()
	s.expectCoverage("one step in each frame", 0.1, -3.5, -0.5, 3.5, 0.5)
	expectEqual(t, "the follower", readFloats(t, s.engine.Procgen().Instance(follower.ID), "P")[0], -4)
	expectEqual(t, "an entity with its own graph", readFloats(t, s.engine.Procgen().Instance(independent.ID), "P")[0], -10)

	source.SetPaused(true)
	for _, c := range []struct {
		domain   components.Domain
		expected string
	}{
		{components.Domain{Source: s.item.ID, Output: "mirored"}, `did you mean "mirrored"`},
		{components.Domain{Source: 99}, "Domain.Source of entity 7 is 99"},
		{components.Domain{Source: follower.ID}, "another entity"},
		{components.Domain{Source: s.item.ID, Graph: graph}, "only one of the two"},
	} {
		*follower.Domain = c.domain
		addOthers()
		expectError(t, s.runFrame(0), c.expected)
		addOthers()
		s.expectCoverage("the source alone, after one report", 0, 3.5, -0.5, 4.5, 0.5)
	}
	*follower.Domain = components.Domain{Source: s.item.ID, Output: "mirrored"}
	addOthers()
	s.expectCoverage("corrected", 0, -4.5, -0.5, 4.5, 0.5)

	s.item = follower
	expectError(t, s.runFrame(0), "Domain.Source of entity 7 is 1")
	*follower.Domain = components.Domain{Graph: graph}
	s.expectCoverage("a graph of its own", 0, -0.5, -0.5, 0.5, 0.5)
}

func TestReadRange(t *testing.T) {
	system, device := newSystem(t)
	positions, indices := make([]mgl32.Vec3, 100), make([]int32, 100)
	for i := range positions {
		positions[i], indices[i] = mgl32.Vec3{float32(i), 1, 2}, int32(i)
	}
	instance := cookGraph(t, system, op("points.data", in{"columns": in{"P": positions, "index": indices}}))
	expectRange := func(first, count, start, end int) {
		t.Helper()
		readback, err := instance.ReadRangeAsync(first, count)
		requireNoError(t, err)
		snapshot, err := readback.Wait()
		requireNoError(t, err)
		expectEqual(t, "Count", snapshot.Count, end-start)
		expectEqual(t, "P", castToVectors(snapshot.Column("P").Floats), positions[start:end])
		expectEqual(t, "index", snapshot.Column("index").Ints, indices[start:end])
	}
	expectRange(98, math.MaxInt, 98, 100)
	expectRange(math.MaxInt, 1, 0, 0)
	bufferCount := device.Stats().Created.Buffers
	for count := range 60 {
		expectRange(7, count, 7, 7+count)
	}
	if created := device.Stats().Created.Buffers - bufferCount; created > 14 {
		t.Errorf("60 counts created %d staging buffers, expected at most 7 for each column", created)
	}
	_, err := instance.ReadRangeAsync(-1, 2)
	expectError(t, err, "first is -1")
}

func TestReadbacksCoverOnlyLivePoints(t *testing.T) {
	system, _ := newSystem(t)
	columns := in{"P": make([]mgl32.Vec3, 5), "w": []int{9, 1, 8, 3, 2}}
	instance := cookGraph(t, system, newOutputs(op("points.filter", in{"domain": op("points.data", in{"columns": columns}), "attribute": "w", "max": 5}),
		in{"count": op("attribute.reduce", in{"mode": "count"}), "sum": newReduction("w", "sum"), "argmax": newReduction("w", "argmax")}))
	expectEqual(t, "values", readValues(t, instance), map[string][]float64{"count": {3}, "sum": {6}, "argmax": {1}})
	for first, expected := range map[int][]float32{1: {3, 2}, 4: {}} {
		readback, err := instance.ReadRangeAsync(first, 3, "w")
		requireNoError(t, err)
		snapshot, err := readback.Wait()
		requireNoError(t, err)
		expectEqual(t, "a range", snapshot.Columns[0].Floats, expected)
	}
}

func TestValuesOfParticlesFromScatteredSource(t *testing.T) {
	system, _ := newSystem(t)
	source := op("mesh.scatter", in{"domain": op("mesh.grid", nil), "minDistance": 1})
	particles := op("sim.particles", in{"source": source, "rate": 8, "lifetime": 100, "dt": 0.25})
	instance := cookGraph(t, system, newOutputs(particles, in{
		"count": op("attribute.reduce", in{"mode": "count"}), "oldest": op("attribute.reduce", in{"name": "age", "mode": "argmax", "select": "pointId"}),
	}))
	requireNoError(t, instance.Step(4))
	expectEqual(t, "values", readValues(t, instance), map[string][]float64{"count": {8}, "oldest": {0}})
}
