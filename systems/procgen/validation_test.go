package procgen_test

import (
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// buildShader returns a shader with declarations before its entry point, whose body runs for the point i.
func buildShader(t *testing.T, bindings, params, declarations, body string) *asset.ComputeShader {
	t.Helper()
	return parseShader(t, buildHeader(bindings, params)+declarations+"\n@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) { let i = id.x;\n"+body+"\n}\n")
}

func TestLargeArraysAreRejectedBeforePipelineCreation(t *testing.T) {
	system, device := newSystem(t)
	for _, c := range []struct{ declarations, body, line string }{
		{"", "var a: array<f32, 100000000>; a[i] = 1.0; w[i] = a[i / 2u];", "6"},
		{"", "var a = array<f32, 100000000>();", "6"},
		{"", "w[i] = array<f32, 100000000>()[i];", "6"},
		{"var<private> a: array<vec4<f32>, 20000>;", "", "4"},
		{"var<workgroup> a: array<f32, 100000000>;", "", "4"},
		{"", "var a: array<array<f32, 10000>, 10000>;", "6"},
		{"const N = 10000;", "var a: array<f32, N * N>;", "6"},
		{"const N = 1;", "const N = 100000000; var a: array<f32, N>;", "6"},
		{"alias Row = array<f32, 40000>; struct Pair { a: Row, b: Row }", "var a: Pair;", "6"},
		{"", "var a: array<f32, 40000>; var b: array<f32, 40000>;", "6"},
		{"const N = u32(1e8);", "var a: array<f32, max(N, 1u)>;", "6"},
		{"const SIDE = vec2(10000, 10000); alias Row = array<f32, SIDE.x>;", "var a: array<Row, SIDE.y>;", "6"},
	} {
		_, err := system.Cook(newComputeNode(newRow(1), buildShader(t, "rw w:f32", "", c.declarations, c.body), nil))
		expectError(t, err, "test.computeShader:"+c.line, "limit of 262144 bytes")
	}
	if device.Adapter().Software {
		_, err := system.Cook(newComputeNode(newRow(1), buildShader(t, "rw w:f32", "", "", "var a: array<f32, 4096>;"), nil))
		expectError(t, err, "16384 bytes", "limit of 8192 bytes on a software adapter")
	}
	if dispatchCount := device.Stats().Dispatches; dispatchCount != 0 {
		t.Errorf("%d dispatches ran, expected 0", dispatchCount)
	}
	valid := buildShader(t, "rw w:f32", "", "const N = 100000000; const M = vec2(3, 4);", "const N = 4; var a: array<array<f32, M.y>, N>; a[i][1] = 7.0; w[i] = a[0][1];")
	expectEqual(t, "w", runGraph(t, system, newComputeNode(newRow(2), valid, nil), 0).Column("w").Floats, []float32{7, 0})
}

func TestWrongStrideIsRejected(t *testing.T) {
	system, _ := newSystem(t)
	domain := op("attribute.random", in{"domain": newRow(300), "name": "v", "min": 1, "max": 2})
	for _, c := range []struct{ bindings, declarations, body, expected string }{
		{"rw P:f32, v:f32", "", "for (var k = 0u; k < 3u; k++) { P[i*3u+k] += v[i*3u+k]; }", `"v" is a Float|stride of 3|Vec3 upstream`},
		{"rw P:f32, prev_v:f32", "", "if (i >= params.count) { return; } let base = 3u * i; P[base] += prev_v[base + 1u];", `"prev_v"|stride of 3`},
		{"rw P:f32, v:f32", "fn load(j: u32) -> f32 { return v[j * 3u]; }", "if (load(id.x) > 0.0) { P[0] = 1.0; }", `"v"|stride of 3`},
		{"rw force:f32", "", "if (params.frame > 0) { force[i*3u+1u] = 1.0; }", `"force"|lanes: 3`},
		{"rw n:u32", "", "if (params.frame > 0) { n[i * 2u] = 1u; }", `"n" is a Uint|stride of 2`},
		{"rw P:f32", "", "if (params.frame > 0) { P[i * 4u] = 1.0; }", `"P" is a Vec3|stride of 4`},
		{"rw Cd:f32", "", "if (params.frame > 0) { Cd[i] = 1.0; }", `"Cd"|lanes: 1`},
		// These indices are in range.
		{"rw w:f32", "", "if (i < params.count / 3u) { w[i * 3u + 2u] = 1.0; }", ""},
		{"rw w:f32", "", "let base = i * 3u; if (base >= params.count) { return; } w[base] = 1.0;", ""},
		{"rw w:f32, v:f32", "", "let triangle = i / 3u; w[i] = v[triangle * 3u + 1u] + v[(i * 3u) % params.count];", ""},
		{"rw w:f32, v:f32", "fn load(i: u32) -> f32 { return v[i * 3u]; }", "w[i] = load(i / 3u);", ""},
		{"rw w:f32, v:f32", "", "let valid = i < 100u; w[i] = select(0.0, v[i * 3u], valid);", ""},
		{"rw w:f32", "fn isValid(j: u32) -> bool { return j < 100u; }", "if (isValid(i)) { w[i * 3u] = 1.0; }", ""},
	} {
		_, err := system.Cook(newSolverNode(domain, buildShader(t, c.bindings, "frame:int, count:uint", c.declarations, c.body), nil))
		if c.expected != "" {
			expectError(t, err, strings.Split(c.expected, "|")...)
		} else if err != nil {
			t.Errorf("%q was rejected: %v", c.body, err)
		}
	}
}

func TestCommonErrorsNameTheReplacement(t *testing.T) {
	system, _ := newSystem(t)
	for _, c := range []struct{ declarations, body, expected string }{
		{"", "P[i] = vec3(1.0);", ":6|P[i * 3u] = value.x; P[i * 3u + 1u] = value.y"},
		{"", "let p = vec3f(f32(i));\nP[id.x] += p;", ":7|P[id.x * 3u + 2u] = value.z"},
		{"", "let p = vec3f(f32(i));\nP[i] = p;", ":7|P[i * 3u + 2u] = value.z"},
		{"", "P[i].y += 1.0;", ":6|write P[i * 3u + 1u]"},
		{"", "let z = P[i].z;", ":6|write P[i * 3u + 2u]"},
		{"", "let p: vec3f = P[i];", ":6|vec3(P[i * 3u], P[i * 3u + 1u], P[i * 3u + 2u])"},
		{"", "P[i * 3u] = zero_random(i, 1u);", `:6|#include "@builtin::systems.procgen.random"`},
		{"", "let h = zero_hash(i);", `:6|#include "@builtin::systems.procgen.random"`},
		{"", "var h: f16;", ":6|use f32"},
		{"", "let h = 1.0h;", ":6|use f32"},
		{"", "let h = vec3h();", ":6|use f32"},
		{"enable f16;", "let h = f16(i);", ":4|use f32"},
		// These errors are not about a column's component count.
		{"", "P[i * 3u] = vec3u(i).x;", ":6|u32"},
		{"", "P[i * 3u] = vec3(missing).x;", ":6|missing"},
	} {
		_, err := system.Cook(newComputeNode(newRow(1), buildShader(t, "rw P:f32", "", c.declarations, c.body), nil))
		t.Log(err)
		expectError(t, err, strings.Split("test.computeShader"+c.expected, "|")...)
	}
}

func TestBindAcceptsPreviousColumn(t *testing.T) {
	system, _ := newSystem(t)
	start := op("points.data", in{"columns": in{"P": make([]float32, 9), "w": []float32{1, 2, 3}}})
	rotate := newShader(t, "rw dst:f32, src:f32", "", "dst[i] = 0.0; dst[i] = src[(i + 1u) % 3u];")
	for _, name := range []string{"prev_w", "prev_dst"} {
		graph := newSolverNode(start, rotate, in{"bind": in{"dst": "w", "src": name}})
		expectEqual(t, name, runGraph(t, system, graph, 2).Column("w").Floats, []float32{3, 1, 2})
	}
}

func TestQuaternionIsVec4(t *testing.T) {
	system, _ := newSystem(t)
	quaternion := mgl32.Quat{W: 4, V: mgl32.Vec3{1, 2, 3}}
	domain := op("points.data", in{"columns": in{"P": []mgl32.Vec3{{}}, "orient": []mgl32.Quat{quaternion}}})
	instance := cookGraph(t, system, newComputeNode(domain, newShader(t, "rw out:vec4<f32>", "q:vec4", "out[i] = params.q;"), nil))
	requireNoError(t, instance.Set("q", quaternion))
	expectEqual(t, "uniform", readFloats(t, instance, "out"), []float32{1, 2, 3, 4})
	expectEqual(t, "column", readFloats(t, instance, "orient"), []float32{1, 2, 3, 4})
}
