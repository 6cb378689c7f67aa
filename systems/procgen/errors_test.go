package procgen_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

func TestCheckerErrorMessages(t *testing.T) {
	lift := newShader(t, "rw P:f32, weight:f32", "lift:float, steps:int, time:float", "")
	near := newShader(t, "P:f32, grid", "", "")
	weighted := setColumn(newRow(2), "weight", 1)
	tooManyColumns := newRow(1)
	for i := range 256 {
		tooManyColumns = setColumn(tooManyColumns, fmt.Sprint("c", i), 1)
	}
	cycle := setColumn(nil, "a", 1)
	cycle.Inputs["domain"] = setColumn(cycle, "b", 1)
	for _, c := range []struct {
		graph    *asset.Graph
		expected string // substrings, separated by |
	}{
		{op("points.gird", nil), `errors_test.go:|did you mean "points.grid"`},
		{op("points.grid", in{"countx": 1}), `points.grid|did you mean "countX"`},
		{op("points.grid", in{"countX": "4"}), `"countX"|a number, not the string "4"`},
		{op("points.grid", in{"countX": 2.5}), `non-negative integer`},
		{op("points.grid", in{"countX": 1e10, "countZ": 1e10}), `limit of 16777216`},
		{op("points.sphere", in{"count": procgen.MaxPoints + 1}), `limit of 16777216`},
		{op("points.data", in{"columns": in{"P": make([]float32, 6), "w": []int{1, 2, 3}}}), `"w"|3 entries|2 points`},
		{op("points.data", in{"columns": in{"P": [][]int{{1, 2, 3}, {4, 5}}}}), `entry 2`},
		{op("attribute.set", in{"name": "w", "value": 1}), `"domain" is required`},
		{setColumn(newRow(1), "a,b", 1), `"name"|letters`},
		{setColumn(newRow(1), "P", 1), `P must be a Vec3`},
		{setColumn(newRow(1), "w", make([]int, 5)), `1 to 4 numbers`},
		{setColumn(op("value.clock", nil), "w", 1), `yields a value, but a domain is needed`},
		{tooManyColumns, `"c255"|limit of 256`},
		{cycle, `graph cycle`},
		{op("points.neighbors", in{"domain": newRow(1), "radius": math.Inf(1)}), `"radius"|positive and finite`},
		{op("points.neighbors", in{"domain": weighted, "radius": 1, "attribute": "wieght"}), `did you mean "weight"`},
		{op("mesh.normals", in{"domain": newRow(1)}), `mesh.vertices`},
		{op("value.keyframes", in{"times": []int{1, 1}, "values": []int{1, 2}}), `must be strictly increasing`},
		{op("attribute.reduce", in{"name": "P", "mode": "maen"}), `did you mean "mean"`},
		{newSolverNode(weighted, "lift", nil), `asset.resolve("lift", "computeShader")`},
		{newSolverNode(weighted, lift, in{"dt": 0}), `"dt"|positive and finite`},
		{newSolverNode(weighted, lift, in{"cellOrder": true}), `"cellOrder"|grid`},
		{newSolverNode(weighted, near, in{"neighborRadius": math.NaN()}), `"neighborRadius"|positive and finite`},
		{op("attribute.random", in{"name": "w", "domain": newSolverNode(weighted, near, in{"neighborRadius": 1, "cellOrder": true})}), `before the solver`},
		{newComputeNode(weighted, near, nil), `"neighborRadius" is required`},
		{newComputeNode(weighted, newShader(t, "grid", "", "var walk = zero_grid_walk(vec3(0.0));"), nil), `if (walk.near)`},
		{newComputeNode(weighted, newShader(t, "gcfg:f32", "", ""), nil), `add grange, gorder`},
		{newComputeNode(setColumn(newRow(1), "weights", 1), lift, nil), `test.computeShader:3|no column "weight"|did you mean "weights"|P, weights`},
		{newComputeNode(setColumn(newRow(1), "weight", []int{1, 2}), lift, nil), `is a Vec2|element: vec2<f32>`},
		{newComputeNode(weighted, newShader(t, "P:f32:1", "", ""), nil), `is a Vec3|lanes: 3`},
		{newComputeNode(weighted, newShader(t, "weight:u32", "", ""), nil), `as a Uint|is a Float`},
		{newComputeNode(weighted, newShader(t, "rw prev_P:f32", "", ""), nil), `access: read`},
		{newComputeNode(weighted, lift, in{"bind": in{"wight": "P"}}), `did you mean "weight"`},
		{newComputeNode(weighted, lift, in{"bind": in{"P": []int{1}}}), `only a read binding`},
		{newComputeNode(weighted, lift, in{"uniforms": in{"lfit": 1}}), `unknown uniform|did you mean "lift"`},
		{newComputeNode(weighted, lift, in{"uniforms": in{"lift": []int{1, 2}}}), `"lift"|float|got 2`},
		{newComputeNode(weighted, lift, in{"uniforms": in{"steps": 1.5}}), `"steps"|expected an integer`},
		{newComputeNode(weighted, lift, in{"uniforms": in{"time": 1}}), `"time" is provided`},
		{newComputeNode(weighted, lift, in{"uniforms": in{"lift": op("attribute.reduce", in{"name": "P"})}}), `"lift"|got 3`},
		{newComputeNode(weighted, lift, in{"uniforms": in{"lift": weighted}}), `a value is needed|attribute.reduce`},
	} {
		t.Run(c.expected, func(t *testing.T) {
			expectError(t, new(procgen.Checker).Check(c.graph), strings.Split(c.expected, "|")...)
		})
	}
}

// buildCallChain returns a line for each of the functions g0, g1 and so on, whose results are an expression of the next.
func buildCallChain(count int, result string) (text string) {
	for i := range count {
		text += fmt.Sprintf("fn g%[1]d(a: i32) -> i32 { return "+result+"; }\n", i, i+1)
	}
	return text
}

func TestWGSLErrorsReportSourceLine(t *testing.T) {
	system, _ := newSystem(t)
	const (
		head  = "bindings:\n  - { name: out, access: read_write, element: f32 }\nparams:\n  - { name: lift, type: float }\n"
		entry = "@compute @workgroup_size(64)\nfn main(@builtin(global_invocation_id) id: vec3<u32>) {\n"
	)
	for _, c := range []struct{ text, expected string }{
		{head + "#include \"good.wgsl\"\n" + entry + "  out[id.x] = 1.0\n}", "a.computeShader:9|;"},
		{head + entry + "  out[id.x] = id.x;\n}", "a.computeShader:7"},
		{head + entry + "  out[id.x] = params.lfit;\n}", `a.computeShader:7|did you mean "lift"`},
		{head + entry + "  otu[id.x] = 1.0;\n}", `a.computeShader:7:3|did you mean "out"`},
		{head + "#include \"bad.wgsl\"\n" + entry + "}", "bad.wgsl:3:|missing"},
		{head + entry + "  if (true) {\n}", `a.computeShader:6|never closed`},
		{head + entry + "}\nconst a = 1", `a.computeShader:8|end of the WGSL`},
		{head + entry + "  let c = zero_grid_cell(vec3(0.0));\n}", `a.computeShader:7|#include`},
		{head + entry + "let\u00a0a = 1;}", "a.computeShader:7|U+00A0"},
		{head + entry + "let a = id.x" + strings.Repeat(" + id.x", 20_000) + ";}", "a.computeShader:7|split it"},
		{head + entry + "let a = id" + strings.Repeat(".xy", 40_000) + ";}", "a.computeShader:7|limit of 500"},
		{head + entry + "if (id.x == 0u) {}" + strings.Repeat(" else if (id.x == 1u) {}", 20_000) + "}", "a.computeShader:7|use switch"},
		{head + entry + strings.Repeat("if (true) {} else {}", 600) + "\nmissing();}", "a.computeShader:8|`missing`"},
		{head + entry + strings.Repeat("out[id.x] += 1.0;\n", 20_000) + "}", "a.computeShader:10006|limit of 10000 statements"},
		{head + entry + "g0(1); }\n" + buildCallChain(30, "g%[2]d(g%[2]d(a))"), "a.computeShader:|a function's at each call"},
		{head + entry + "g0(1); }\n" + buildCallChain(2000, "g%[2]d(a)"), "a.computeShader:71|limit of 64 functions"},
		{head + entry + "let a = id.x > 0u || f();\nmissing(); }\nfn f() -> bool { var out = vec2(0.0); out[0] = 1.0; return true; }", "a.computeShader:8|missing"},
		{head + entry + "let a = f() && g(); let b = select(a || a, f(), a); if (a && b) { f(); }\nmissing(); }\n" +
			"fn f() -> bool { out[0] = 1.0; return true; }\nfn g() -> bool { return out[0] > 0.0; }", "a.computeShader:8|`missing`"},
		{head + entry + "f(); }\nfn f() { f(); }", "a.computeShader:8|recursive"},
		{head + "const N = 200;\nstruct S { a: vec4f, m: mat4x4<f32>, n: u32 }\nvar<workgroup> s: array<S, N>;\n" + entry + "}", "a.computeShader:8|16800 bytes|allows 16384"},
		{buildHeader("rw target:f32", "") + entry + "target[0] = 1.0; }", `a.computeShader:2|bind = { other = "target" }`},
		{buildHeader("rw floor:f32, grid", "") + entry + "}", `a.computeShader:2|binding "floor"`},
		{buildHeader("P:f32", "") + entry + "P[0] = 1.0; }", "a.computeShader:6|access: read_write"},
		{head + entry + "let a = arrayLength(&out) + b; }", "a.computeShader:7:29|arrayLength(&out) + b"},
		{head + "fn main() {}", "a.computeShader|no entry point"},
		{head + entry + "}\n" + entry + "}", "a.computeShader:8|second @compute"},
		{head + "@compute @workgroup_size(8, 8) fn main() {}", "a.computeShader:5|one-dimensional"},
		{head + "@compute @workgroup_size(512) fn main() { workgroupBarrier(); }", "a.computeShader:5|allows 256"},
		{head + "@compute @workgroup_size(1) fn main(i: u32) {}", "a.computeShader:5|@builtin"},
		{head + "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) i: u32) {}", "a.computeShader:5|parameters"},
		{head + "@group(0) @binding(0) var<storage> a: array<f32>;\n" + entry + "}", "a.computeShader:5|header"},
		{strings.Replace(head, "lift", "target", 1) + entry + "}", "a.computeShader:4|reserved|another name"},
		{head + "fn out() {}\n" + entry + "}", "a.computeShader:|out"},
		{buildHeader("P:f32, rw a:f32, rw b:f32, rw c:f32, rw d:f32, rw e:f32, rw f:f32, rw g:f32, rw h:f32", "") + entry + "}", "9 storage buffers|binds 8"},
	} {
		t.Run(c.expected, func(t *testing.T) {
			s, err := loaders.ComputeShader(fstest.MapFS{
				"a.computeShader": {Data: []byte(c.text)}, "good.wgsl": {Data: []byte("\n\nfn one() {}\n")}, "bad.wgsl": {Data: []byte("\nfn f() {\n missing(); }")},
			}, "a.computeShader")
			requireNoError(t, err)
			_, err = system.Cook(newComputeNode(newRow(1), s, in{"neighborRadius": 1}))
			expectError(t, err, strings.Split(c.expected, "|")...)
		})
	}
}

func TestModuleIsSharedBetweenNodes(t *testing.T) {
	s := newShader(t, "P:f32, grid", "", "")
	allocations := func(nodes int) float64 {
		graph := newRow(1)
		for range nodes {
			graph = newComputeNode(graph, s, in{"neighborRadius": 1})
		}
		return testing.AllocsPerRun(1, func() { requireNoError(t, new(procgen.Checker).Check(graph)) })
	}
	if one, five := allocations(1), allocations(5); five > 2*one {
		t.Errorf("one node takes %v allocations, and five take %v", one, five)
	}
}

func TestAdapterLimitIsCheckedBeforeAllocation(t *testing.T) {
	system, device := newSystem(t)
	_, err := system.Cook(setColumn(newRow(9_000_000), "wide", []int{1, 2, 3, 4}))
	expectError(t, err, "column wide", "limit is 8388608 points")
	expectEqual(t, "buffers created", device.Stats().Created.Buffers, 0)
}

func TestSearchAndDescribe(t *testing.T) {
	ids := func(query, pack string) (ids []string) {
		found, err := procgen.SearchNodes(query, pack)
		requireNoError(t, err)
		for _, info := range found {
			ids = append(ids, info.ID)
		}
		return ids
	}
	expectEqual(t, "the shader pack", ids("", "shader"), []string{"op.shader.compute", "op.sim.shader"})
	expectEqual(t, "by words", ids("Fixed SOLVER", ""), []string{"op.sim.shader"})
	expectEqual(t, "as the manual spells it", ids("neighbour", ""), []string{"op.points.neighbors"})
	_, err := procgen.SearchNodes("", "shaders")
	expectError(t, err, `did you mean "shader"`)
	info, err := procgen.DescribeNode("op.points.sphere")
	requireNoError(t, err)
	expectEqual(t, "an input", info.Inputs[0], procgen.InputInfo{Name: "count", Type: "count", Default: 100, Doc: "The number of points."})
}

// Shader analysis must not panic or hang on any input.
func FuzzCheckShader(f *testing.F) {
	f.Add("struct I { @builtin(local_invocation_id) l: vec3<u32> }\nconst N = (1u << 2) * 3;\nalias A = array<atomic<u32>, N>;\nvar<workgroup> a: A;\n" +
		"@compute @workgroup_size(N, 1) fn main(@builtin(global_invocation_id) id: vec3<u32>, i: I) {}")
	f.Add("struct S { s: S }\nconst N = N + N;\nvar<workgroup> s: S;\n@compute @workgroup_size(N) fn f() {}")
	f.Fuzz(func(_ *testing.T, text string) {
		if s, err := loaders.ComputeShader(fstest.MapFS{"a": {Data: []byte(text)}}, "a"); err == nil {
			_ = new(procgen.Checker).Check(newComputeNode(newRow(1), s, in{"neighborRadius": 1}))
		}
	})
}
