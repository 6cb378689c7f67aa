package shaders_test

import (
	"io/fs"
	"regexp"
	"syscall/js"
	"testing"

	"github.com/sinew/sinew/internal/browser"
	"github.com/sinew/sinew/shaders"
)

// The test calls WebGPU directly, since package gpu has no automatic layouts.
func TestTintCompilesEveryComputeEntryPoint(t *testing.T) {
	await := func(promise js.Value) js.Value {
		result, ok := browser.Await(promise)
		if !ok {
			t.Fatal(result.Get("message"))
		}
		return result
	}
	// The compute rasterizer runs only on a device with this limit.
	descriptor := map[string]any{"requiredLimits": map[string]any{"maxStorageBuffersPerShaderStage": 10}}
	device := await(await(js.Global().Get("navigator").Get("gpu").Call("requestAdapter")).Call("requestDevice", descriptor))
	defer device.Call("destroy")
	declaration := regexp.MustCompile(`@compute\s+@workgroup_size\([^)]*\)\s+fn (\w+)`)
	names, err := fs.Glob(shaders.Files, "*/*.wgsl")
	if err != nil {
		t.Fatal(err)
	}
	includes := map[string][]string{"render/raster.wgsl": {"render/raster_entity.wgsl"}, "render/raster_shading.wgsl": {"render/raster_domain.wgsl"}}
	entryPointCount := 0
	for _, name := range names {
		if name == "procgen/neighbors.wgsl" {
			continue // It is part of a .computeShader, which procgen's tests compile.
		}
		text, err := shaders.Files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		var module js.Value
		for _, match := range declaration.FindAllSubmatch(text, -1) {
			if module.IsUndefined() {
				module = device.Call("createShaderModule", map[string]any{"label": name, "code": shaders.Source(append(includes[name], name)...)})
			}
			entryPointCount++
			stage := map[string]any{"module": module, "entryPoint": string(match[1])}
			if result, ok := browser.Await(device.Call("createComputePipelineAsync", map[string]any{"layout": "auto", "compute": stage})); !ok {
				t.Errorf("%s: %s: %v", name, match[1], result.Get("message"))
			}
		}
	}
	if t.Logf("%d entry points", entryPointCount); entryPointCount == 0 {
		t.Error("no entry point was found")
	}
}
