package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

func expectInspectOutput(t *testing.T, model string, phrases ...string) {
	t.Helper()
	text := strings.Join(strings.Fields(string(captureStdout(t, "inspect", model))), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s: no %q in %s", filepath.Base(model), phrase, text)
		}
	}
}

func TestInspectListsModelContents(t *testing.T) {
	khronos := func(name string) string { return testenv.Shared(t, "gltf/khronos/"+name) }
	expectInspectOutput(t, khronos("Fox.glb"), "576 triangles", "skinned", "joints: 24", "clips: 3", "1 Walk 0.708 s", "colour map 1024x1024", "warnings: 0")
	expectInspectOutput(t, khronos("SimpleInstancing.glb"), "meshes: 1", "125 times", "extensions: 1 EXT_mesh_gpu_instancing")
	expectInspectOutput(t, khronos("MeshPrimitiveModes.gltf"), "7 points", "6 lines", "7 lines", "warnings: 0")
	expectCommandError(t, []string{"inspect", khronos("CesiumMan.glb"), "--memory-limit", "1"}, "CesiumMan.glb", "over the memory limit")
	expectCommandError(t, []string{"inspect", khronos("MultipleScenes.gltf"), "--scene", "7"}, `no scene "7"`)
}

func TestInspectQuotesControlCharacters(t *testing.T) {
	f, name := gltftest.New(), filepath.Join(t.TempDir(), "model.glb")
	f.Node(f.Triangle())["name"] = "\x1b[2J"
	if err := os.WriteFile(name, f.GLB(), 0o600); err != nil {
		t.Fatal(err)
	}
	expectInspectOutput(t, name, `"\x1b[2J"`)
}

func TestInspectListsExtrasAsPrintableJSON(t *testing.T) {
	f, name := gltftest.New(), filepath.Join(t.TempDir(), "model.glb")
	f.Add("nodes", gltftest.Object{"translation": []int{1, 0, 0}, "children": []int{1}})
	f.Add("nodes", gltftest.Object{"name": "Spawn", "translation": []int{0, 2, 0}, "extras": gltftest.Object{"text": "é\x1b[2J\u009b\u202e\U000e0001"}})
	if err := os.WriteFile(name, f.GLB(), 0o600); err != nil {
		t.Fatal(err)
	}
	expectInspectOutput(t, name, `extras: 1 node Spawn {"text":"é\u001b[2J\u009b\u202e\udb40\udc01"} at [1 2 0], rotation [0 0 0 1], scale [1 1 1]`)
}

func TestCommandsListVariants(t *testing.T) {
	f, name := gltftest.New(), filepath.Join(t.TempDir(), "model.glb")
	primitive := f.Triangle()
	mapping := gltftest.Object{"material": f.Add("materials", gltftest.Object{}), "variants": []int{1}}
	primitive["extensions"] = gltftest.Object{"KHR_materials_variants": gltftest.Object{"mappings": []gltftest.Object{mapping}}}
	f.Node(primitive)
	f.Doc["extensions"] = gltftest.Object{"KHR_materials_variants": gltftest.Object{"variants": []gltftest.Object{{"name": "Day"}, {"name": "Night"}}}}
	if err := os.WriteFile(name, f.GLB(), 0o600); err != nil {
		t.Fatal(err)
	}
	expectInspectOutput(t, name, "variants: 2 0 Day materials [0] 1 Night materials [1]")
	expectCommandError(t, []string{"view", name, "--variant", "Dusk"}, `no variant "Dusk"`, `"Day", "Night"`)

	mapping["variants"] = []int{2}
	if err := os.WriteFile(name, f.GLB(), 0o600); err != nil {
		t.Fatal(err)
	}
	expectCommandError(t, []string{"inspect", name}, "KHR_materials_variants: mappings[0]: variants[2] does not exist")
}

func TestInspectListsAnimatedProperties(t *testing.T) {
	expectInspectOutput(t, testenv.Shared(t, "gltf-features/AnimatedColorsCube.glb"), "animated properties: 1 material 0 BaseColor", "warnings: 0")
	expectInspectOutput(t, testenv.Shared(t, "gltf-features/CubeVisibility.glb"), "rigid, hidden", "animated properties: 1 node", "warnings: 0")
}
