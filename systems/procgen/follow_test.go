package procgen_test

import (
	"strings"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
)

func TestSolverDownstreamOfAnimatedNode(t *testing.T) {
	system, _ := newSystem(t)
	add, integrate := newAddShader(t), newShader(t, "x:f32, rw sum:f32", "", "sum[i] += x[i];")
	animated := newComputeNode(newRow(1), newShader(t, "rw x:f32", "frame:int", "x[i] = 10.0 + f32(params.frame);"), nil)
	declared := newComputeNode(newRow(1), newShader(t, "rw x:f32", "time:float", "x[i] = 10.0;"), nil)
	simulated := newSolverNode(setColumn(newRow(1), "x", 10), add, withK(1))
	bound := in{"bind": in{"x": op("attribute.column", in{"domain": animated, "name": "x"})}}
	for label, c := range map[string]struct {
		domain   *asset.Graph
		inputs   in
		expected float32
	}{
		"follows the clock":          {animated, in{"follow": true}, 10 + 11 + 12},
		"follows a solver":           {simulated, in{"follow": true}, 11 + 12 + 13},
		"reads step 0 on request":    {animated, in{"follow": false}, 30},
		"time is only declared":      {declared, nil, 30},
		"binds the animated node":    {animated, bound, 10 + 11 + 12},
		"binds the node upstream":    {newComputeNode(animated, add, withK(100)), bound, 10 + 11 + 12},
		"the column is made static":  {setColumn(animated, "x", 1), nil, 3},
		"follows through a third op": {newComputeNode(animated, add, withK(100)), in{"follow": true}, 333},
	} {
		instance := cookGraph(t, system, newSolverNode(c.domain, integrate, c.inputs))
		for range 2 {
			requireNoError(t, instance.Step(3))
			expectEqual(t, label, readFloats(t, instance, "sum")[0], c.expected)
			requireNoError(t, instance.Reset())
		}
		expectEqual(t, label+": Warning", instance.Status().Warning, "")
	}

	seeded := cookGraph(t, system, newSolverNode(animated, add, withK(2)))
	requireNoError(t, seeded.Step(3))
	expectX(t, "an animated initial state", seeded, 16)
	if warning := seeded.Status().Warning; !strings.Contains(warning, "(x)") || !strings.Contains(warning, "follow = false") {
		t.Errorf("Warning is %q, expected the column and the remedy", warning)
	}

	filtered := op("points.filter", in{"domain": animated, "attribute": "x", "min": 0})
	unrelated := in{"bind": in{"x": op("attribute.column", in{"domain": simulated, "name": "x"})}}
	for expected, graph := range map[string]*asset.Graph{
		"(x)|a solver reads its domain once":          newSolverNode(animated, integrate, unrelated),
		"sim.shader|(x)|follow = true|follow = false": newSolverNode(animated, integrate, nil),
		"(x)|follow = true":                           newSolverNode(simulated, integrate, nil),
		"(x)|follow = false":                          newSolverNode(newComputeNode(newRow(1), add, withK(op("value.clock", nil))), integrate, nil),
		"age|to sim.particles|attribute.column":       newSolverNode(op("sim.particles", nil), add, nil),
		"can follow none|attribute.column":            newSolverNode(animated, add, in{"follow": true}),
		"(P, x)|attribute.column":                     newSolverNode(filtered, integrate, nil),
		`"follow"|filtered`:                           newSolverNode(filtered, integrate, in{"follow": true}),
	} {
		expectError(t, new(procgen.Checker).Check(graph), strings.Split(expected, "|")...)
	}
}

func TestFollowingSolverKeepsStateAndPointIdentity(t *testing.T) {
	system, _ := newSystem(t)
	start := op("points.data", in{"columns": in{"P": [][]int{{20, 0, 0}, {10, 0, 0}, {0, 0, 0}}, "x": []int{1, 2, 3}}})
	integrate := newShader(t, "x:f32, rw sum:f32, grid", "", "sum[i] += x[i];")
	instance := cookGraph(t, system, newSolverNode(newComputeNode(start, newAddShader(t), nil), integrate, in{"follow": true, "neighborRadius": 1, "cellOrder": true}))
	requireNoError(t, instance.Step(1))
	requireNoError(t, instance.Set("k", 100))
	requireNoError(t, instance.Step(1))
	snapshot := readSnapshot(t, instance)
	expectEqual(t, "pointId", snapshot.Column("pointId").Uints, []uint32{2, 1, 0})
	expectEqual(t, "P", snapshot.Column("P").Floats, []float32{0, 0, 0, 10, 0, 0, 20, 0, 0})
	expectEqual(t, "sum", snapshot.Column("sum").Floats, []float32{106, 104, 102})
}
