package wgsl

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sinew/sinew/shaders"
)

const neighborShader = `var<private> total: f32;
fn load(j: u32) -> vec3<f32> { let k = j * 3u; return vec3<f32>(position[k], position[k + 1u], position[k + 2u]); }
fn count() -> f32 { total += 1.0; return total; }
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var p = load(id.x);
    var limit = 1.0;
    var sum = vec2(0.0);
    let c = zero_grid_cell(p);
    for (var k = 0; k < 27; k++) {
        let cell = c + vec3(k % 3, k / 3 % 3, k / 9) - 1;
        let span = zero_grid_range(cell);
        for (var s = span.x; s < span.y; s++) {
            let j = gorder[s];
            let q = load(j);
            if (j == id.x || distance(p, q) > limit) { continue; }
            sum.x += mass[j];
        }
    }
    p.x = 0.0;
    output[id.x] = sum.x + other[id.x];
}
`

func analyzeNeighborShader(t *testing.T, replacements ...string) *Analysis {
	text := strings.NewReplacer(replacements...).Replace(neighborShader)
	code := shaders.Code{Text: text, Lines: make([]shaders.Line, strings.Count(text, "\n"))}
	a, err := Analyze("test", code, nil, map[string]string{"global_invocation_id": "id"})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestIteratorReplacesOnlyEquivalentLoops(t *testing.T) {
	const accumulate, test, guard = "sum.x += mass[j];", "distance(p, q) > limit", "if (j == id.x || distance(p, q) > limit) { continue; }"
	const stencil, header = "vec3(k % 3, k / 3 % 3, k / 9) - 1", "for (var k = 0; k < 27; k++) {"
	const nested = "for (var z = -1; z <= 1; z = z + 1) { for (var y: i32 = -1; y < 2; y += 1) { for (var x = -1; x <= 1; x++) {"
	const absolute = "for (var z = c.z - 1; z <= c.z + 1; z++) { for (var y = c.y - 1i; y < c.y + 2; y += 1i) { for (var x = c.x - 1; x <= c.x + 1; x++) {"
	for _, c := range []struct {
		isReplaced   bool
		replacements []string
	}{
		{true, nil},
		{true, []string{accumulate, "if (any(zero_grid_cell(q) != cell)) { continue; } output[s] = limit; atomicAdd(&counts[j], 1u);"}},
		{true, []string{guard, "if j != id.x { var gap = q - p; if (limit * limit > dot(gap, gap)) && true {", accumulate, accumulate + " } }"}},
		{true, []string{test, "length(load(gorder[s]) - p) >= params.radius"}},
		{true, []string{"load(j);", "vec3f(position[3u * j + 0u], position[3u * j + 1u], position[3u * j + 2u]);"}},
		{true, []string{header, nested, stencil, "vec3<i32>(x, y, z)", "p.x = 0.0;", "} }"}},
		{true, []string{header, nested, "c + " + stencil, "vec3(x, y, z) + c", "p.x = 0.0;", "} }"}},
		{true, []string{header, nested, "c + " + stencil, "vec3i(c.x + x, c.y + y, z + c.z)", "p.x = 0.0;", "} }"}},
		{true, []string{header, absolute, "c + " + stencil, "vec3(x, y, z)", "p.x = 0.0;", "} }"}},
		{true, []string{"k = 0; k < 27", "k = 0u; k < CELLS", stencil, "vec3<i32>(vec3(k % 3u, (k / 3u) % 3u, k / 9u)) - vec3(1)", "fn count", "const CELLS = 3 * 9; fn count"}},
		{true, []string{stencil, "vec3(k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1)"}},
		{true, []string{"for (var s = span.x; s < span.y;", "let start = span.x; let end = span.y; for (var s = start; s < end;"}},
		{true, []string{"j * 3u", "j * STRIDE", "fn count", "const STRIDE = 3u; fn count"}},
		{true, []string{test, "1.0 - length(p - q) / limit <= 0.0"}},
		{true, []string{test, "!(sqrt(dot(p - q, p - q)) < limit)"}},
		{true, []string{guard, "let d = q - p; let r = 2.0 * limit; if (d.x * d.x + d.y * d.y + d.z * d.z > r * r) { continue; }"}},
		{true, []string{guard, "let weight = max(limit - distance(p, q), 0.0); if (weight > 0.0) {", accumulate, accumulate + " }"}},
		{true, []string{guard, "let d = distance(p, q); if (d < 0.5) { sum.y += 1.0; } else if (d < 0.7) { sum.y -= 1.0; } if (d < limit) {", accumulate, accumulate + " }"}},
		{true, []string{"{ continue; }", "{ continue; } else { sum.y += 1.0; }"}},
		{true, []string{accumulate, "add(&sum);", "fn count", "fn add(v: ptr<function, vec2f>) { (*v).x += 1.0; } fn count"}},
		{false, []string{accumulate, "add(&limit);", "fn count", "fn add(v: ptr<function, f32>) { *v += 1.0; } fn count"}},
		{false, []string{"j == id.x", "add(&sum)", "fn count", "fn add(v: ptr<function, vec2f>) -> bool { (*v).x += 1.0; return false; } fn count"}},
		{false, []string{"let c =", "let pointer = &limit; let c =", accumulate, "*pointer = 2.0;"}},
		{false, []string{test, "1.0 + length(p - q) / limit <= 0.0"}},
		{false, []string{test, "limit / length(p - q) > 1.0"}},
		{false, []string{test, "length(p - q) % limit > 0.5"}},
		{false, []string{test, "length(p - q) - dot(p - q, p - q) > 0.1"}},
		{false, []string{test, "length(p - q) > dot(p - q, p - q)"}},
		{false, []string{test, "length(p - q) * mass[j] > limit"}},
		{false, []string{test, "!(" + test + ")"}},
		{false, []string{test, "(" + test + ") == (j > 1u)"}},
		{false, []string{guard, "let d = distance(p, q); if (d < 0.5) { sum.y += 1.0; } else { sum.y -= 1.0; } if (d < limit) {", accumulate, accumulate + " }"}},
		{false, []string{guard, "if (j > 9u) { " + guard + " }"}},
		{false, []string{guard, "if (j == 9u) { return; } " + guard}},
		{false, []string{guard, "if (j == 9u) { continue; } else { sum.y += 1.0; } " + guard}},
		{false, []string{stencil, "vec3i(vec3f(f32(k) % 3, f32(k) / 3 % 3, f32(k) / 9)) - 1"}},
		{false, []string{stencil, "vec3i(vec3(u32(k % 3 - 1), u32(k / 3 % 3 - 1), u32(k / 9 - 1)) / 1u)"}},
		{false, []string{guard, "if (j == 9u) {} else " + guard}},
		{true, []string{guard, "if (j == 9u) { continue; } else " + guard}},
		{false, []string{"var p = load(id.x);", "var a = load(id.x); let p = a; a.x = 0.0; let b = a;", test, "dot(p - q, b - q) > limit"}},
		{false, []string{"c + ", "c.yxz + "}},
		{false, []string{"k < 27", "k < CELLS", "fn count", "const CELLS = 27; fn count", "let c =", "let CELLS = i32(id.x); let c ="}},
		{false, []string{"k < 27", "k < A", "fn count", "const A = B; const B = A; fn count"}},
		{false, []string{"s < span.y", "s <= span.y"}},
		{true, []string{header, nested, stencil, "vec3<i32>(z, y, x)", "p.x = 0.0;", "} }"}},
		{false, []string{header, nested, stencil, "vec3<i32>(x, x, z)", "p.x = 0.0;", "} }"}},
		{false, []string{header, nested, stencil, "vec3<i32>(-x, y, z)", "p.x = 0.0;", "} }"}},
		{false, []string{stencil, "2 * " + stencil}},
		{false, []string{"k < 27", "k < 9"}},
		{false, []string{"zero_grid_cell(p);", "zero_grid_cell(p + 1.0);"}},
		{false, []string{header, "p.y = 3.0; " + header}},
		{false, []string{header, "loop { " + header, "p.x = 0.0;", "p.x = 0.0; }"}},
		{false, []string{header, "{ let p = load(0u); " + header, "p.x = 0.0;", "}"}},
		{false, []string{"s < span.y", "s < span.y - 1u"}},
		{false, []string{"zero_grid_range(cell)", "zero_grid_range(cell) / 2u"}},
		{false, []string{"load(j);", "load(j / 2u);"}},
		{false, []string{"load(j);", "load(j) * 0.5;"}},
		{false, []string{"position[k + 2u]", "mass[k + 2u]"}},
		{false, []string{"let q = load(j);", "var q = load(j); q.y = p.y;"}},
		{false, []string{test, "distance(p, q) < limit"}},
		{false, []string{test, "distance(p.xz, q.xz) > limit"}},
		{false, []string{test, "dot(p - q, q - p) > limit"}},
		{false, []string{test, "distance(p, q) > mass[j]"}},
		{false, []string{test, "distance(p, q) > sum.x"}},
		{false, []string{test, "distance(p, q) > output[0]"}},
		{false, []string{test, "(" + test + " && j > 9u)"}},
		{false, []string{"j == id.x", "count() > 9.0"}},
		{false, []string{"fn count()", "fn distance(a: vec3f, b: vec3f) -> f32 { return 0.0; } fn count()"}},
		{false, []string{accumulate, "(limit) *= 2.0;"}},
		{false, []string{accumulate, "for (; sum.x < limit; limit += 1.0) {}"}},
		{false, []string{accumulate, "s++;"}},
		{false, []string{accumulate, "sum.x += f32(k);"}},
		{false, []string{accumulate, "break;"}},
		{false, []string{accumulate, "let pointer = &limit; *pointer = 2.0;"}},
		{false, []string{"let j =", "sum.y += 1.0; let j ="}},
		{false, []string{"let span =", "sum.y += 1.0; let span ="}},
		{false, []string{"        }\n    }", "        }\n sum.y += 1.0; }"}},
	} {
		a := analyzeNeighborShader(t, c.replacements...)
		a.OptimizeNeighborLoops(nil, []string{"position"}, []string{"output"}, nil)
		if isReplaced := strings.Contains(a.Text, "zero_grid_walk"); isReplaced != c.isReplaced {
			t.Errorf("with %q, the loop is replaced: %v, expected %v", c.replacements, isReplaced, c.isReplaced)
		}
	}
}

func TestNeighborReadsExcludeShadowedBindings(t *testing.T) {
	bindings := []string{"position", "mass", "other"}
	for replacement, expected := range map[string][]string{"": {"position", "mass"}, "let mass = sum;": {"position"}, "let first = &(position[0]);": {"mass"}} {
		actual, hasLoop := analyzeNeighborShader(t, "output[id.x] =", replacement+"output[id.x] =").FindNeighborReads(bindings)
		if !hasLoop || !slices.Equal(actual, expected) {
			t.Errorf("with %q, the reads are %v, expected %v", replacement, actual, expected)
		}
	}
}

func TestFindDeclarationFollowsScopes(t *testing.T) {
	// The digit after each use of n is that in its declaration.
	const text = `fn f(n: u32_1) { g(n, 1); { g(n, 1); const n = 2; g(n, 2); } for (var n = 3; n < 3; ) { g(n, 3); } g(n, 1); }
		const n = 4;
		fn h() { g(n, 4); let n = 5 + g(n, 4); { var<function> n = 6; g(n, 6); } g(n, 5); }`
	c := tokenize(text, make([]shaders.Line, 3))
	for i := c.findSequence(0, "(", "n", ","); i >= 0; i = c.findSequence(i+1, "(", "n", ",") {
		if d := c.findDeclaration(i + 1); d == nil || !strings.HasSuffix(c.getToken(d.name+2), c.getToken(i+3)) {
			t.Errorf("the declaration of token %d is %+v, expected the one with %s", i+1, d, c.getToken(i+3))
		}
	}
}

// The optimizer runs before the compiler, so it sees text with syntax errors.
func TestOptimizerAcceptsMalformedLoops(t *testing.T) {
	tokens, random := tokenPattern.FindAllString(neighborShader, -1), rand.New(rand.NewPCG(1, 2))
	for attempt := range 2 * len(tokens) {
		mutated := slices.Clone(tokens)
		if mutated[attempt/2] = ""; attempt%2 == 1 {
			mutated[attempt/2] = tokens[random.IntN(len(tokens))]
		}
		text := strings.NewReplacer("+ +", "++", "+ =", "+=", "| |", "||", "= =", "==").Replace(strings.Join(mutated, " "))
		code := shaders.Code{Text: text, Lines: make([]shaders.Line, strings.Count(text, "\n")+1)}
		if a, err := Analyze("test", code, nil, map[string]string{"global_invocation_id": "id"}); err == nil {
			a.OptimizeNeighborLoops(nil, []string{"position"}, []string{"output"}, nil)
		}
	}
}
