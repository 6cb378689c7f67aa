package wgsl_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/internal/wgsl"
	"github.com/sinew/sinew/shaders"
)

func TestAnalyze(t *testing.T) {
	source, err := shaders.Expand(fstest.MapFS{}, "a.wgsl", `var<workgroup> sums: array<vec2f, 8>;
fn isEven(i: u32) -> bool { return true; }
@compute @workgroup_size(4 * 8) fn step(@builtin(global_invocation_id) id: vec3<u32>) {
	var scratch: array<f32, 5>;
	let flag = arrayLength(&P) > 0u && isEven(0u);
	P[id.x * 3u] = 1.0;
}`)
	if err != nil {
		t.Fatal(err)
	}
	a, err := wgsl.Analyze("a.wgsl", source, []string{"P"}, map[string]string{"global_invocation_id": "index"})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ actual, expected any }{
		"EntryName":             {a.EntryName, "step"},
		"EntryArguments":        {a.EntryArguments, "index"},
		"EntryLine":             {a.EntryLine.Number, 3},
		"UsesWorkgroup":         {a.UsesWorkgroup, true},
		"WorkgroupSize":         {a.WorkgroupSize, 32},
		"WorkgroupBytes":        {a.WorkgroupBytes, 64.0},
		"VariableBytes":         {a.VariableBytes, 20.0},
		"MaxStride":             {a.Strides["P"].MaxStride, 3},
		"LengthFunctions":       {a.LengthFunctions["P"], "zero_len0"},
		"member token":          {a.Tokens[".x"], true},
		"@compute in Text":      {strings.Contains(a.Text, "@compute"), false},
		"&& in Text":            {strings.Contains(a.Text, "&&"), false},
		"&& in UnrewrittenText": {strings.Contains(a.UnrewrittenText, "&&"), true},
	} {
		if c.actual != c.expected {
			t.Errorf("%s is %v, expected %v", name, c.actual, c.expected)
		}
	}
}
