package wgsl_test

import (
	"testing"

	"github.com/sinew/sinew/internal/wgsl"
)

func TestMapIndices(t *testing.T) {
	for text, expected := range map[string]string{
		"v[n\n[a[0]]] = s.v[1];":     "v[zero_index_v(u32(n\n[zero_index_n(u32(a[0]))]))] = s.v[1];",
		"atomicAdd(&n[i + 1], vv);":  "atomicAdd(&n[zero_index_n(u32(i + 1))], vv);",
		"let v = vec3(1.0); v[0];":   "",
		"let pointer = &n; n[0] = 1": "",
	} {
		if actual, ok := wgsl.MapIndices(text, []string{"v", "n"}); actual != expected || ok != (expected != "") {
			t.Errorf("%q maps to %q and %v, expected %q", text, actual, ok, expected)
		}
	}
}
