package render

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"syscall/js"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/shaders"
)

func requireResult[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recordEntryPoints returns a JavaScript Set of the entry points of the render pipelines that are created from now on.
func recordEntryPoints() js.Value {
	return js.Global().Call("eval", `{
		const names = new Set(), {createRenderPipelineAsync} = GPUDevice.prototype;
		GPUDevice.prototype.createRenderPipelineAsync = function (descriptor) {
			names.add(descriptor.vertex.entryPoint).add(descriptor.fragment?.entryPoint);
			return createRenderPipelineAsync.call(this, descriptor);
		};
		names;
	}`)
}

// listSceneVariants returns variants that between them reach every module, entry point and override. Tint checks a whole
// module whatever the overrides are, so their other combinations add nothing.
func listSceneVariants(shader *shaderProgram) (variants []pipelineVariant) {
	const allFeatures, allLayers = shaderFeatures(1<<len(featureOverrides) - 1), layerSet(1<<len(layerOverrides) - 1)
	for _, p := range []program{meshProgram, domainProgram, shapeProgram} {
		full := pipelineVariant{program: p, features: allFeatures &^ hasNoNormals, hasPointPoses: p == domainProgram, alpha: asset.AlphaBlend}
		if full.hasPointPoses {
			full.features &^= streamFeatures
		}
		shaded, layered := full, full
		shaded.shader, layered.layers = shader, allLayers
		variants = append(variants, pipelineVariant{program: p}, full, shaded)
		if p != shapeProgram {
			shaded.layers = allLayers
			variants = append(variants, layered, shaded, pipelineVariant{program: p, alpha: asset.AlphaMask})
		}
		for equation := premultipliedEquation; equation <= multiplyEquation; equation++ {
			variants = append(variants, pipelineVariant{program: p, alpha: asset.AlphaBlend, equation: equation})
		}
	}
	return append(variants, pipelineVariant{topology: asset.Lines, alpha: asset.AlphaBlend}, pipelineVariant{topology: asset.Points, features: hasNoNormals})
}

func listPipelineKeys(shader *shaderProgram) (keys []pipelineKey) {
	for p := shapeProgram + 1; p < programCount; p++ {
		keys = append(keys, pipelineKey{program: p, format: gpu.RGBA8Unorm})
	}
	for _, v := range []spriteVariant{{isOpaque: true, isLit: true, hasTexture: true}, {multiplies: true, isLit: true, hasTexture: true, selectsTexture: true}} {
		keys = append(keys, v.getKey(hasLocalShadows))
	}
	for _, v := range listSceneVariants(shader) {
		for phase := range phaseCount {
			isOnDemand := phase.isOutline() || phase == localShadowPhase && v.program != domainProgram
			if v.hasPhase(phase) || isOnDemand && v.equation == straightEquation && v.topology == asset.Triangles {
				keys = append(keys, v.getKey(phase, true))
			}
		}
	}
	return keys
}

func TestTintCompilesEveryRenderPipeline(t *testing.T) {
	entryPoints := recordEntryPoints()
	context := &gpuContext{device: gputest.Device(t)}
	cache := newPipelineCache(context)
	var shader *shaderProgram
	for _, name := range requireResult(fs.Glob(examples.Materials, "materials/*.materialShader")) {
		source := requireResult(loaders.MaterialShader(examples.Materials, name))
		program := requireResult(newShaderProgram(cache, source, requireResult(wrapShader(source))))
		if shader == nil && program.Discards {
			shader = program
		}
	}
	postFiles := fstest.MapFS{"a.postShader": {Data: []byte("fn shade_pixel(input: PixelInput) -> vec4f { return input.color * sample_depth(input.uv); }")}}
	requireResult(newPostProgram(cache, requireResult(loaders.PostShader(postFiles, "a.postShader"))))

	// A batch compiles on several cores, and reports its first error.
	for keys := range slices.Chunk(listPipelineKeys(shader), 16) {
		if cache.build(keys...); context.err != nil {
			t.Error(context.err)
		}
		context.err = nil
	}
	t.Logf("%d pipelines in %d built-in modules", len(cache.pipelines), len(cache.shaders))

	declaration := regexp.MustCompile(`@(?:vertex|fragment)\s+fn (\w+)`)
	for _, name := range requireResult(fs.Glob(shaders.Files, "render/*.wgsl")) {
		for _, match := range declaration.FindAllSubmatch(requireResult(shaders.Files.ReadFile(name)), -1) {
			if !entryPoints.Call("has", string(match[1])).Bool() {
				t.Errorf("%s: no pipeline has the entry point %s, expected listPipelineKeys to reach it", name, match[1])
			}
		}
	}
}

func TestTintErrorsHaveTheAuthorsFileAndLine(t *testing.T) {
	cache := newPipelineCache(&gpuContext{device: gputest.Device(t)})
	const header = "params:\n  - { name: level, type: float, default: 1 }\n\n"
	const surface = header + "fn shade_surface(input: SurfaceInput, surface: Surface) -> Surface {\n  let a = BODY;\n  return surface;\n}\n"
	for _, c := range []struct{ name, text, expected string }{
		{"a.materialShader", strings.Replace(surface, "BODY", "params.levle", 1), `^a.materialShader:5:\d+: .*did you mean "level"`},
		{"a.materialShader", strings.Replace(surface, "BODY", "input.colour", 1), `^a.materialShader:5:\d+: .*did you mean "color"`},
		{"a.materialShader", strings.Replace(surface, "BODY", "1u >> 2u & 3u", 1), `^a.materialShader:5:\d+: mixing`},
		{"a.materialShader", strings.Replace(surface, "BODY", "1", 1) + `#include "broken.wgsl"`, `^broken.wgsl:2:32: unresolved value 'missing'`},
		{"a.postShader", "fn shade_pixel(input: PixelInput) -> vec4f { return missing; }", `^a.postShader:1:53: unresolved value 'missing'`},
	} {
		files := fstest.MapFS{c.name: {Data: []byte(c.text)}, "broken.wgsl": {Data: []byte("\nfn get_level() -> f32 { return missing; }\n")}}
		var err error
		if c.name == "a.postShader" {
			_, err = newPostProgram(cache, requireResult(loaders.PostShader(files, c.name)))
		} else {
			source := requireResult(loaders.MaterialShader(files, c.name))
			_, err = newShaderProgram(cache, source, requireResult(wrapShader(source)))
		}
		if err == nil || !regexp.MustCompile(c.expected).MatchString(err.Error()) {
			t.Errorf("the error is %v, expected %s", err, c.expected)
		}
	}
}
