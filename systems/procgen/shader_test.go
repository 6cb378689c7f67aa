package procgen_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sinew/sinew/asset"
)

func expectEqual[T any](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(1e-6, 1e-6), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", label, diff)
	}
}

func newComputeNode(domain *asset.Graph, s *asset.ComputeShader, extraInputs in) *asset.Graph {
	return newShaderNode("shader.compute", domain, s, extraInputs)
}

func newSolverNode(domain *asset.Graph, s any, extraInputs in) *asset.Graph {
	return newShaderNode("sim.shader", domain, s, extraInputs)
}

func newShaderNode(id string, domain *asset.Graph, s any, extraInputs in) *asset.Graph {
	inputs := in{"domain": domain, "shader": s}
	for name, value := range extraInputs {
		inputs[name] = value
	}
	return op(id, inputs)
}

func TestParamsLayout(t *testing.T) {
	system, _ := newSystem(t)
	s := newShader(t, "rw out:f32", "a:float, b:vec3, c:float, d:vec2, e:bool, f:color, g:int, h:uint, k:vec4", `let p = params;
		var all = array(p.a, p.b.x, p.b.y, p.b.z, p.c, p.d.x, p.d.y, f32(p.e), p.f.r, p.f.g, p.f.b, p.f.a, f32(p.g), f32(p.h - 4294967200u), p.k.x, p.k.w);
		out[i] = all[i];`)
	uniforms := in{
		"a": 1, "b": mgl32.Vec3{2, 3, 4}, "c": 5.5, "d": []float64{6, 7}, "e": true,
		"f": []any{0.25, 0.5, 0.75}, "g": -9, "h": uint32(4294967295), "k": [4]int{10, 11, 12, 13},
	}
	actual := runGraph(t, system, newComputeNode(newRow(16), s, in{"uniforms": uniforms}), 0)
	expectEqual(t, "params", actual.Column("out").Floats, []float32{1, 2, 3, 4, 5.5, 6, 7, 1, 0.25, 0.5, 0.75, 1, -9, 95, 10, 13})
}

func TestEveryPointRunsExactlyOnce(t *testing.T) {
	system, _ := newSystem(t)
	independent := newShader(t, "rw runs:atomic<u32>", "", "atomicAdd(&runs[min(i, arrayLength(&runs) - 1u)], 1u);")
	grouped := parseShader(t, buildHeader("rw runs:atomic<u32>", "count:uint")+`@compute @workgroup_size(64)
		fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local_index: u32, @builtin(num_workgroups) groups: vec3<u32>) {
			let i = group.x * 64u + local_index;
			if (i < params.count && groups.x == (params.count + 63u) / 64u) { atomicAdd(&runs[i], 1u); }
		}`)
	for _, count := range []int{0, 1, 63, 65, 4_194_241, 8_388_481} {
		actual := runGraph(t, system, newComputeNode(newComputeNode(newRow(count), independent, nil), grouped, nil), 0)
		if runs := actual.Column("runs").Uints; len(runs) != count || slices.ContainsFunc(runs, func(n uint32) bool { return n != 2 }) {
			t.Errorf("%d points: some did not run once in each shader", count)
		}
	}
}

func TestWorkgroupMemoryIsZeroInitialized(t *testing.T) {
	system, _ := newSystem(t)
	s := parseShader(t, buildHeader("rw sum:u32, grid", "count:uint")+`
		const HALF = 1u << 3u;
		override SIZE: u32 = (HALF + 4) * 2;
		alias Bins = array<atomic<u32>, 2 * HALF>;
		struct Tally { bins: Bins, @align(16) rows: array<array<vec2<u32>, 2>, 3>, }
		struct Ids { @builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_id) local_index: vec3<u32> }
		var<workgroup> tally: Tally;
		var<workgroup> first: u32;
		@workgroup_size(SIZE, 1) @compute
		fn total(ids: Ids) {
			atomicAdd(&tally.bins[15], ids.id.x);
			if (ids.local_index.x == 0u) { tally.rows[2][1].y += 1000u; first += 10000u; }
			workgroupBarrier();
			if (ids.id.x < params.count) { sum[ids.id.x] = atomicLoad(&tally.bins[15]) + tally.rows[2][1].y + first; }
		}`)
	actual := runGraph(t, system, newComputeNode(op("points.sphere", in{"count": 50}), s, in{"neighborRadius": 0.5}), 0)
	var expected []uint32
	for i := range uint32(50) {
		expected = append(expected, 11000+24*(i/24*24)+23*24/2) // every invocation of the last workgroup runs
	}
	expectEqual(t, "sums", actual.Column("sum").Uints, expected)
}

func TestCreatedColumns(t *testing.T) {
	system, _ := newSystem(t)
	s := newShader(t, "rw v:f32, rw N:f32:1, rw w:f32, rw a:f32:3, rw b:vec2<f32>, rw c:vec4<f32>, rw d:i32, rw e:u32", "", `
		v[i * 3u + 2u] += 1.0; N[i] += 2.0; w[i] += 3.0; a[i * 3u] += 4.0; b[i].y += 5.0; c[i].w += 6.0; d[i] -= 7; e[i] += 8u;`)
	var actual []string
	for _, c := range runGraph(t, system, newComputeNode(newRow(2), s, nil), 0).Columns[1:] {
		actual = append(actual, fmt.Sprint(c))
	}
	expectEqual(t, "columns", actual, []string{
		"{v 3 [0 0 1 0 0 1] [] []}", "{N 1 [2 2] [] []}", "{w 1 [3 3] [] []}", "{a 3 [4 0 0 4 0 0] [] []}",
		"{b 2 [0 5 0 5] [] []}", "{c 4 [0 0 0 6 0 0 0 6] [] []}", "{d 1 [] [] [-7 -7]}", "{e 1 [] [8 8] []}",
	})
}

func TestValidationDispatchRejectsWrongComponentCount(t *testing.T) {
	system, _ := newSystem(t)
	for _, c := range []struct{ binding, body, expected string }{
		{"rw force:f32", "force[i * 3u + 1u] = 0.0;", "lanes: 3"},
		{"rw force:f32", "force[i + 1u] = 1.0;", "past its end"},
		{"rw Cd:f32", "Cd[i] = 0.0;", "lanes: 1"},
		{"rw force:f32:3", "if (i % 2u == 0u) { force[i] += 1.0; }", "writes it as a Float"},
		{"rw force:f32", "workgroupBarrier(); force[i] = 1.0;", "params.count"},
		{"rw Cd:f32", "workgroupBarrier(); if (i < 30u) { Cd[i] = 1.0; }", "writes it as a Float"},
		{"rw Cd:f32", "if (i < 10u) { Cd[i * 3u + 2u] = 1.0; }", ""},
		{"rw force:f32", "if (i < arrayLength(&force)) { force[i * 3u] = 1.0; }", "lanes: 3"},
		{"rw Cd:f32", "Cd[0] = 1.0;", ""},
		{"rw w:f32", "let p = &w; w[arrayLength(p) - 1u] = 1.0;", ""},
		{"rw w:f32", "workgroupBarrier(); if (i < arrayLength(&w)) { w[i] = 1.0; }", ""},
	} {
		for _, id := range []string{"shader.compute", "sim.shader"} {
			instance, err := system.Cook(newShaderNode(id, newRow(30), newShader(t, c.binding, "", c.body), nil))
			if c.expected != "" {
				expectError(t, err, "test.computeShader:2", "binding", c.expected)
			} else if requireNoError(t, err); instance.Status().Steps != 0 {
				t.Error("the validation dispatch counted as a step")
			}
		}
	}
}

func TestBranchesAndTwoNodesOfOneShader(t *testing.T) {
	system, device := newSystem(t)
	add := newShader(t, "rw x:f32, y:f32", "k:float", "x[i] += params.k * y[i];")
	root := setColumn(setColumn(newRow(2), "a", 1), "b", 10)
	left := newComputeNode(root, add, in{"bind": in{"x": "a", "y": "b"}, "uniforms": in{"k": 2}})
	right := newComputeNode(root, add, in{"bind": in{"x": "b", "y": "a"}, "uniforms": in{"k": 3}})
	joined := newComputeNode(right, add, in{"bind": in{"y": op("attribute.column", in{"domain": left, "name": "a"})}, "uniforms": in{"k": 1}})
	actual := runGraph(t, system, joined, 0)
	expectEqual(t, "a, b and x", [][]float32{actual.Column("a").Floats, actual.Column("b").Floats, actual.Column("x").Floats}, [][]float32{{1, 1}, {13, 13}, {21, 21}})
	if createdCount := device.Stats().Created.Shaders; createdCount != 2 {
		t.Errorf("%d modules were compiled, expected 2: the shader and write_range", createdCount)
	}
}

func TestPrevIsTheColumnBeforeTheDispatch(t *testing.T) {
	system, _ := newSystem(t)
	start := op("points.data", in{"columns": in{"P": make([]float32, 9), "mass": []float32{1, 2, 3}}})
	rotate := newShader(t, "rw x:f32, prev_x:f32, prev_mass:f32, same:f32", "", "let j = (i + 1u) % 3u; x[i] = 0.0; x[i] = (prev_x[j] + prev_mass[j] + same[j]) / 3.0;")
	bind := in{"bind": in{"x": "mass", "same": "mass"}}
	expectEqual(t, "compute", runGraph(t, system, newComputeNode(start, rotate, bind), 0).Column("mass").Floats, []float32{2, 3, 1})
	twice := newSolverNode(start, []*asset.ComputeShader{rotate, rotate}, bind)
	expectEqual(t, "two steps of two passes", runGraph(t, system, twice, 2).Column("mass").Floats, []float32{2, 3, 1})
	expectEqual(t, "no steps", runGraph(t, system, twice, 0).Column("mass").Floats, []float32{1, 2, 3})
}

func TestPrevResolvesExternalBinding(t *testing.T) {
	system, _ := newSystem(t)
	s := newShader(t, "rw out:f32, x:f32, prev_x:f32", "", "out[i] = x[i] + prev_x[i];")
	for _, other := range []any{[]int{5}, op("attribute.column", in{"domain": setColumn(newRow(1), "y", 5), "name": "y"})} {
		actual := runGraph(t, system, newComputeNode(setColumn(newRow(1), "x", 1), s, in{"bind": in{"x": other}}), 0)
		expectEqual(t, "out", actual.Column("out").Floats, []float32{10})
	}
}

func TestGridIsRebuiltBetweenPasses(t *testing.T) {
	system, _ := newSystem(t)
	count := newShader(t, "P:f32, rw found:u32, rw sum:u32, grid", "neighborRadius:float", iterateCells)
	gather := newShader(t, "rw P:f32", "", "P[i * 3u] *= 0.1;")
	graph := newSolverNode(newRow(3), []*asset.ComputeShader{count, gather, count}, in{"neighborRadius": 0.15})
	expectEqual(t, "neighbours", runGraph(t, system, graph, 1).Column("found").Uints, []uint32{1, 2, 1})
}

func TestListsBindAtTheirOwnLength(t *testing.T) {
	system, device := newSystem(t)
	s := newShader(t, "rw out:f32, road:vec2<f32>, picks:u32", "", "out[i] = road[picks[i]].y + f32(arrayLength(&road));")
	instance := cookGraph(t, system, newComputeNode(newRow(2), s, in{"bind": in{"road": []mgl32.Vec2{{0, 10}, {0, 20}, {0, 30}}, "picks": []int{2, 0}}}))
	expectEqual(t, "first", readFloats(t, instance, "out"), []float32{33, 13})
	before := device.Stats().Created
	requireNoError(t, instance.Set("picks", []uint32{1, 1}))
	if device.Stats().Created != before {
		t.Error("a list of the same length created objects")
	}
	requireNoError(t, instance.Set("road", []float32{0, 5, 0, 6}))
	expectEqual(t, "after Set", readFloats(t, instance, "out"), []float32{8, 8})
	expectError(t, instance.Set("road", []float32{1, 2, 3}), `"road"`, "2 numbers per element")
	expectError(t, instance.Set("picks", []float64{-1}), "entry 1 is -1")
}

func TestEmptyBindings(t *testing.T) {
	system, _ := newSystem(t)
	s := newShader(t, "rw out:f32, balls:vec4<f32>", "", "for (var k = 0u; k < arrayLength( & balls ); k++) { out[i] += 1.0 + balls[k].w; }")
	emptyColumn := op("attribute.column", in{"domain": setColumn(newRow(0), "b", mgl32.Vec4{}), "name": "b"})
	for _, empty := range []any{[]mgl32.Vec4(nil), []any{}, emptyColumn} {
		expectEqual(t, "empty", runGraph(t, system, newComputeNode(newRow(2), s, in{"bind": in{"balls": empty}}), 0).Column("out").Floats, []float32{0, 0})
	}
	instance := cookGraph(t, system, newComputeNode(newRow(1), s, in{"bind": in{"balls": []float32{}}}))
	for _, balls := range [][]mgl32.Vec4{{{3: 1}}, nil, {{3: 1}, {3: 1}}, {}} {
		requireNoError(t, instance.Set("balls", balls))
		expectEqual(t, "after Set", readFloats(t, instance, "out"), []float32{2 * float32(len(balls))})
	}
	indirect := newShader(t, "rw out:f32, balls:vec4<f32>", "", "let p = &balls; out[i] = f32(arrayLength(p));")
	_, err := system.Cook(newComputeNode(newRow(1), indirect, in{"bind": in{"balls": []any{}}}))
	expectError(t, err, `"balls"`, "arrayLength(&binding)")
}

func TestTimeAndAnimatedUniforms(t *testing.T) {
	system, _ := newSystem(t)
	s := newShader(t, "rw a:vec4<f32>, rw b:vec4<f32>", "time:float, frame:int, dt:float, count:float, line:float, stairs:int, eased:float, clock:vec2",
		"let p = params; a[i] = vec4(p.time, f32(p.frame), p.dt, p.count); b[i] = vec4(p.line, f32(p.stairs), p.eased, p.clock.y);")
	keys := func(extraInputs in) *asset.Graph {
		extraInputs["times"], extraInputs["values"] = []float64{0.5, 1.5, 2.5}, []int{0, 8, 4}
		return op("value.keyframes", extraInputs)
	}
	uniforms := in{
		"line": keys(in{}), "stairs": keys(in{"interpolation": "step", "loop": true}), "eased": keys(in{"interpolation": "smooth"}),
		"clock": op("value.clock", in{"scale": []int{0, 2}, "offset": 1}),
	}
	simulation := newSolverNode(newRow(1), s, in{"dt": 0.25, "uniforms": uniforms})
	instance := cookGraph(t, system, newComputeNode(simulation, s, in{"uniforms": uniforms, "bind": in{"a": "c", "b": "d"}}))
	for _, c := range []struct {
		steps    int
		expected map[string][]float32
	}{
		{0, map[string][]float32{"a": {0, 0, 0, 0}, "c": {0, 0, 0, 1}, "d": {0, 0, 0, 1}}},
		{4, map[string][]float32{"a": {0.75, 3, 0.25, 1}, "b": {2, 0, 1.25, 2.5}, "c": {1, 4, 0, 1}, "d": {4, 0, 4, 3}}},
		{3, map[string][]float32{"b": {8, 8, 8, 4}}},
		{5, map[string][]float32{"b": {4, 0, 4, 6.5}}},
	} {
		requireNoError(t, instance.Step(c.steps))
		for name, expected := range c.expected {
			expectEqual(t, fmt.Sprintf("%s after %d steps", name, instance.Status().Steps), readFloats(t, instance, name), expected)
		}
	}
}

func TestReductions(t *testing.T) {
	system, _ := newSystem(t)
	const count = 70_001 // more than one value for each invocation of the reduction
	other := newComputeNode(newRow(count), newShader(t, "rw w:vec2<f32>, rw n:i32", "", `
		w[i] = vec2(f32(i), -2.0); n[i] = 5 - i32(i);
		if (i == 0u) { w[i].x = bitcast<f32>(0x7fc00000u + i); }`), nil)
	reduce := func(name, mode string) *asset.Graph {
		return op("attribute.reduce", in{"domain": other, "name": name, "mode": mode})
	}
	s := newShader(t, "rw a:vec4<f32>, rw b:vec4<f32>", "low:vec2, high:vec2, mean:vec2, least:float, none:vec3", `
		a[i] = vec4(params.low, params.high); b[i] = vec4(params.mean, params.least, params.none.x);`)
	actual := runGraph(t, system, newComputeNode(newRow(1), s, in{"uniforms": in{
		"low": reduce("w", "min"), "high": reduce("w", "max"), "mean": reduce("w", "mean"), "least": reduce("n", "min"),
		"none": op("attribute.reduce", in{"domain": newRow(0), "name": "P"}),
	}}), 0)
	expectEqual(t, "min and max", actual.Column("a").Floats, []float32{1, -2, 70_000, -2})
	expectEqual(t, "mean, an Int's min and nothing", actual.Column("b").Floats, []float32{35_000.5, -2, -69_995, 0})

	chase := newShader(t, "rw P:f32", "top:vec3", "P[i * 3u] += params.top.x;")
	own := newSolverNode(newRow(3), chase, in{"uniforms": in{"top": op("attribute.reduce", in{"name": "P", "mode": "max"})}})
	expectEqual(t, "a solver's own", runGraph(t, system, own, 3).Column("P").Floats, []float32{6, 0, 0, 7, 0, 0, 8, 0, 0})
}

func TestUserFunctionNamesDoNotImplyWorkgroupSync(t *testing.T) {
	system, _ := newSystem(t)
	s := parseShader(t, buildHeader("rw runs:atomic<u32>", "")+`
		fn hitBarrier() -> u32 { return 1u; }
		fn subgroupOf(workgroup: u32) -> u32 { return u32(0u < workgroup); }
		@compute @workgroup_size(64) fn main() { atomicAdd(&runs[0], hitBarrier() * subgroupOf(1u)); }`)
	expectEqual(t, "runs", runGraph(t, system, newComputeNode(newRow(3), s, nil), 0).Column("runs").Uints, []uint32{3, 0, 0})
}
