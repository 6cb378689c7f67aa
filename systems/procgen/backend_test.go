package procgen

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/loaders"
)

func TestD3D12GetsNeighborBatchesOfOne(t *testing.T) {
	const source = `bindings:
  - { name: gcfg, access: read, element: f32 }
  - { name: grange, access: read, element: u32 }
  - { name: gorder, access: read, element: u32 }

#include "@builtin::systems.procgen.grid"
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {}`
	shader, err := loaders.ComputeShader(fstest.MapFS{"a.computeShader": {Data: []byte(source)}}, "a.computeShader")
	if err != nil {
		t.Fatal(err)
	}
	m, err := newModule(shader, true, nil)
	if err != nil {
		t.Fatal(err)
	}
	for backend, expected := range map[string]string{"Vulkan": "const ZERO_GRID_RUNS = 12u;", "D3D12": "const ZERO_GRID_RUNS = 1u;"} {
		if !strings.Contains(adaptToBackend(m.Text, backend), expected) {
			t.Errorf("the module for %s lacks %q", backend, expected)
		}
	}
}
