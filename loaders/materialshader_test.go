package loaders_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders"
)

const (
	surfaceFunction = "fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) { helper(input); }\n"
	vertexFunction  = "fn displace_vertex(input: SurfaceInput, vertex: ptr<function, Vertex>) { helper(input); }\n"
)

func readMaterialShader(text string) (*asset.MaterialShader, error) {
	return loaders.MaterialShader(fstest.MapFS{"a.materialShader": {Data: []byte(text)}, "bad.png": {Data: []byte("text")}}, "a.materialShader")
}

func TestMaterialShaderErrorsNameTheLine(t *testing.T) {
	listEntries := func(key, fields string, count int) string {
		text := key + ":\n"
		for i := range count {
			text += "  - { name: " + string(rune('a'+i)) + fields + " }\n"
		}
		return text + surfaceFunction
	}
	for text, expected := range map[string]string{
		"":                                       ": it defines none of the functions shade_surface",
		"bindings:\n  - { name: P }\n":           `:1: unknown header key "bindings"`,
		"\n" + vertexFunction:                    ":2: culling needs the longest offset",
		"maxDisplacement: -1\n" + vertexFunction: ":1: maxDisplacement is -1",
		"maxDisplacement: 1\n" + vertexFunction + "fn helper() { discard; }":                ":3: displace_vertex reaches this discard",
		"maxDisplacement: 1\n" + vertexFunction + "fn helper() { textureSample(a, b, c); }": ":3: displace_vertex reaches this textureSample",
		surfaceFunction + "struct Light { a: f32 }":                                         ":2: the engine declares Light",
		surfaceFunction + "var<workgroup> sum: f32;":                                        ":2: only a compute shader has workgroup memory",
		"params:\u00a0[]\ntextures: []\n" + surfaceFunction:                                 ":1: the header is not valid YAML: unexpected key name; replace its no-break spaces",
		surfaceFunction + "override gain: f32;":                                             ":2: a material shader cannot have an override",
		surfaceFunction + "@fragment fn main() {}":                                          ":2: a material shader has no @fragment",
		surfaceFunction + "@group(0) @binding(0) var s: sampler;":                           ":2: the engine declares the bindings",
		surfaceFunction + "fn helper() {":                                                   `:2: this "{" is never closed`,
		surfaceFunction + "var<private> a: array<f32, 100000>;":                             ":2: the shader's variables take",
		listEntries("params", ", type: vec4", 7):                                            `:8: the params up to "g" have 28 components, expected at most 24`,
		listEntries("textures", "", 5):                                                      `:6: texture "e" is over the limit of 4`,
		listEntries("textures", ", wrap: clamped", 1):                                       `:2: unknown wrap "clamped"; did you mean "clamp"?`,
		listEntries("textures", ", file: missing.png", 1):                                   `:2: texture "a": missing.png: file does not exist`,
		listEntries("textures", ", file: bad.png", 1):                                       `:2: texture "a": bad.png: `,
	} {
		if _, err := readMaterialShader(text); err == nil || !strings.HasPrefix(err.Error(), "a.materialShader"+expected) {
			t.Errorf("%q: the error is %v, expected %q", text, err, expected)
		}
	}
}

func TestMaterialShaderFindsUsesOfTime(t *testing.T) {
	for text, expected := range map[string][2]bool{
		surfaceFunction + "fn helper(input: SurfaceInput) { if (params.time > 0.0) { discard; } }":      {false, false},
		surfaceFunction + "fn helper(input: SurfaceInput) { if (input.time > 0.0) { discard; } }":       {true, true},
		surfaceFunction + "fn helper(input: SurfaceInput) { _ = input.time; } fn unused() { discard; }": {false, true},
		"maxDisplacement: 1\n" + vertexFunction + "fn helper(input: SurfaceInput) { _ = input.time; }":  {true, false},
	} {
		shader, err := readMaterialShader(text)
		if err != nil {
			t.Fatal(err)
		}
		if actual := [2]bool{shader.AnimatesCoverage, shader.AnimatesAlpha}; actual != expected {
			t.Errorf("%q: AnimatesCoverage and AnimatesAlpha are %v, expected %v", text, actual, expected)
		}
	}
}
