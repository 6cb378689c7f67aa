package procgen_test

import (
	"fmt"
	"testing"
)

// Each call of visit appends its digit to trace, so trace records which calls ran and in what order.
const traceFunctions = `
const TWO = 2;
var<private> trace: u32;
fn visit(digit: u32, result: bool) -> bool { trace = trace * 10u + digit; return result; }
fn number(digit: u32) -> u32 { trace = trace * 10u + digit; return digit; }
fn increment(p: ptr<function, u32>) -> bool { *p += 1u; return true; }
fn both(a: bool) -> bool { return a && visit(1u, true); }
fn consume(a: u32, b: bool, c: u32) {}
`

func TestLogicalOperatorsShortCircuit(t *testing.T) {
	system, _ := newSystem(t)
	cases := []struct {
		body     string
		expected uint32
	}{
		{"if (false && visit(1u, true)) { trace = 9u; }", 0},
		{"if (yes || visit(1u, true)) { number(2u); }", 2},
		{"if yes && visit(1u, false) && visit(2u, true) { number(3u); } else { number(4u); }", 14},
		{"if (yes) { number(1u); } else if (yes && visit(2u, true)) { number(3u); }", 1},
		{"if (no) {} else if (no && visit(1u, true)) {} else if (no) {} else if (no || visit(2u, false)) {} else { number(3u); }", 23},
		{"let a = (no && visit(1u, true)) || (visit(2u, true) &&\n!(yes || visit(3u, true))); number(4u + u32(a));", 24},
		{"var a: bool = no && visit(1u, true); a |= yes || visit(2u, true); number(u32(a));", 1},
		{"var k = 0u; while (k < 2u && visit(1u, true)) { k++; if (k == 1u) { continue; } number(2u); }", 112},
		{"for (var k = u32(no && visit(9u, true)); k < 2u && visit(1u, true); k += 1u + u32(no && visit(8u, true))) { let k = 2u; number(k); continue; }", 1212},
		{"var k = 0u; loop { k++; continuing { break if k == 2u || visit(1u, false); } }", 1},
		{"switch (u32(no && visit(1u, true))) { case 0u, 5u: { _ = no && visit(2u, true); number(3u); } default { number(4u); } }", 3},
		{"both(no); number(2u); both(yes);", 21},
		{"consume(number(1u), no || visit(2u, true), number(3u),);", 123},
		{"trace = 5u; trace = TWO * trace + u32(yes && visit(1u, true)) + u32(1.5e+1 * .2);", 14},
		{"var a = array<u32, 3>(); a[number(1u)] = u32(yes && visit(2u, true)); number(a[1]);", 121},
		{"var a = vec2<u32>(); let p = &a; (*p)[u32(yes || visit(1u, true))]++; number(a.y);", 1},
		{"let a = no && array<bool, 2>(true, visit(1u, true))[0]; number(2u);", 2},
		{"var k = 0u; let a = no && increment(&k); let b = yes && increment(&k); number(k);", 1},
		{"let a = no && atomicAdd(&counter[0], 1u) < arrayLength(&counter); trace = atomicLoad(&counter[0]);", 0},
	}
	source := buildHeader("rw out:u32, rw counter:atomic<u32>", "count:uint") + traceFunctions
	calls := ""
	for k, c := range cases {
		source += fmt.Sprintf("fn test%d(yes: bool, no: bool) { %s }\n", k, c.body)
		calls += fmt.Sprintf("case %du: { test%[1]d(params.count > 0u, params.count == 0u); }\n", k)
	}
	source += "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) { switch (id.x) {" + calls + "default: {} } out[id.x] = trace; }"
	traces := runGraph(t, system, newComputeNode(newRow(len(cases)), parseShader(t, source), nil), 0).Column("out").Uints
	for k, c := range cases {
		if traces[k] != c.expected {
			t.Errorf("the trace of %q is %d, expected %d", c.body, traces[k], c.expected)
		}
	}
}

func TestErrorAfterShortCircuitHasSourcePosition(t *testing.T) {
	system, _ := newSystem(t)
	source := buildHeader("rw out:u32", "") + "fn f() -> bool { return true; }\n@compute @workgroup_size(64) fn main() {\nwhile (out[0] > 0u &&\nf() && missing) {}\n}"
	_, err := system.Cook(newComputeNode(newRow(1), parseShader(t, source), nil))
	expectError(t, err, "test.computeShader:7:8", "missing")
}
