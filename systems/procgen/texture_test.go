package procgen_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/transcode"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/procgen/lua"
)

// newImage returns an image of width columns, with texels in row order.
func newImage(width int, texels ...color.NRGBA) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, width, len(texels)/width))
	for i, texel := range texels {
		pixels.SetNRGBA(i%width, i/width, texel)
	}
	return pixels
}

func newRedTexture(red uint8) *asset.Texture {
	return asset.NewTexture(newImage(1, color.NRGBA{R: red, A: 255}))
}

func encodePNG(t *testing.T, pixels image.Image) *fstest.MapFile {
	var encoded bytes.Buffer
	requireNoError(t, png.Encode(&encoded, pixels))
	return &fstest.MapFile{Data: encoded.Bytes()}
}

// expectTexels allows one step of an 8-bit channel.
func expectTexels(t *testing.T, label string, actual, expected []float32) {
	t.Helper()
	if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(0, 1.0/255)); diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", label, diff)
	}
}

func TestSampleTexture(t *testing.T) {
	system, _ := newSystem(t)
	const gray = 0.2158605 // 128 in sRGB
	pixels := newImage(2, color.NRGBA{255, 0, 128, 255}, color.NRGBA{0, 128, 0, 51}, color.NRGBA{51, 0, 0, 0}, color.NRGBA{102, 255, 255, 255})
	texture, nan := asset.NewTexture(pixels), float32(math.NaN())
	sample := func(uvs []mgl32.Vec2, inputs in) []float32 {
		inputs["domain"], inputs["name"] = op("points.data", in{"columns": in{"P": make([]mgl32.Vec3, len(uvs)), "uv": uvs}}), "w"
		if inputs["texture"] == nil {
			inputs["texture"] = texture
		}
		return runGraph(t, system, op("attribute.sampleTexture", inputs), 0).Column("w").Floats
	}
	top := []mgl32.Vec2{{0.25, 0.25}, {0.75, 0.25}}
	expectTexels(t, "rgb", sample(top, in{}), []float32{1, 0, gray, 0, gray, 0})
	expectTexels(t, "rgba", sample(top, in{"channel": "rgba"}), []float32{1, 0, gray, 1, 0, gray, 0, 0.2})
	expectTexels(t, "g as data", sample(top, in{"channel": "g"}), []float32{0, 128.0 / 255})
	expectTexels(t, "a", sample(top, in{"channel": "a"}), []float32{1, 0.2})
	uvs := []mgl32.Vec2{{0.25, 0.75}, {0.375, 0.25}, {1.25, 0.25}, {1.75, 0.75}}
	expectTexels(t, "clamp", sample(append(uvs, mgl32.Vec2{nan, nan}), in{"channel": "r"}), []float32{0.2, 0.75, 0, 0.4, 1})
	expectTexels(t, "repeat", sample(uvs, in{"channel": "r", "wrap": "repeat"}), []float32{0.2, 0.75, 1, 0.4})
	expectTexels(t, "mirror and nearest", sample(uvs, in{"channel": "r", "wrap": "mirror", "filter": "nearest"}), []float32{0.2, 1, 0, 0.2})
	expectTexels(t, "a sub-image", sample(top, in{"channel": "r", "texture": &asset.Texture{Image: pixels.SubImage(image.Rect(1, 1, 2, 2)).(*image.NRGBA)}}), []float32{0.4, 0.4})
	compressed := &asset.Texture{Image: newRedTexture(0).Image, Compressed: &transcode.Image{
		Size: image.Pt(2, 2), LevelCount: 2, Transcode: func(transcode.Format, int, int) [][]byte { return [][]byte{pixels.Pix} },
	}}
	expectTexels(t, "a compressed texture at its full size", sample(top, in{"channel": "r", "texture": compressed}), []float32{1, 0})
	radiance := &asset.Texture{Image: newImage(2, color.NRGBA{200, 1, 0, 138}, color.NRGBA{128, 0, 0, 255}), RGBE: true}
	expectTexels(t, "HDR", sample(top, in{"texture": radiance, "filter": "nearest"}), []float32{800, 4, 0, 65408, 0, 0})
}

func TestShaderTexturesAndMatrices(t *testing.T) {
	system, device := newSystem(t)
	files := fstest.MapFS{
		"file.png": encodePNG(t, newImage(1, color.NRGBA{R: 51, A: 255})), "maps/other.png": encodePNG(t, newImage(1, color.NRGBA{R: 102, A: 255})),
		"a.computeShader": {Data: []byte(`version: 1
bindings: [{ name: texels, access: read_write, element: vec4<f32> }, { name: moved, access: read_write, element: vec4<f32> }]
params:
  - { name: k, type: float, default: 1 }
  - { name: identity, type: mat4 }
  - { name: world, type: mat4, default: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [10, 20, 30, 1]] }
textures:
  - { name: first, file: file.png, colorSpace: linear }
  - { name: second, file: file.png, colorSpace: linear }
  - { name: missing }
@compute @workgroup_size(64) fn main() {
	texels[0] += vec4(textureLoad(first, vec2(0), 0).r, textureSampleLevel(second, second_sampler, vec2(0.5), 0.0).r, textureLoad(missing, vec2(0), 0).g, f32(textureDimensions(first).x));
	moved[0] = params.world * params.identity * vec4(1.0, 2.0, 3.0, params.k);
}`)},
		"a.lua": {Data: []byte(`g[args.family][args.name]{ domain = g.points.grid{ countX = 1, countZ = 1 }, shader = asset.resolve("a", "computeShader"),
			textures = { second = asset.resolve("maps/other", "texture") } }`)},
	}
	load := func(family, name string) *procgen.Instance {
		graph, err := lua.Load(files, "a.lua", lua.Options{Args: in{"family": family, "name": name}})
		requireNoError(t, err)
		return cookGraph(t, system, graph)
	}
	instance, solver := load("shader", "compute"), load("sim", "shader")
	expectTexels(t, "the defaults", readFloats(t, instance, "texels"), []float32{0.2, 0.4, 1, 1})
	expectEqual(t, "the default matrices", readFloats(t, instance, "moved"), []float32{11, 22, 33, 1})

	texture := newRedTexture(153)
	requireNoError(t, instance.Set("world", mgl32.Translate3D(5, 0, 0).Mul4(mgl32.HomogRotate3DZ(math.Pi/2))))
	requireNoError(t, instance.Set("first", texture))
	requireNoError(t, solver.Set("first", texture))
	requireNoError(t, solver.Step(1))
	expectEqual(t, "a matrix that was set", readFloats(t, instance, "moved"), []float32{3, 1, 3, 1})
	expectTexels(t, "a texture that was set", readFloats(t, instance, "texels"), []float32{0.6, 0.4, 1, 1})

	created := device.Stats().Created.Textures
	requireNoError(t, texture.Update(newImage(1, color.NRGBA{R: 255})))
	expectTexels(t, "updated", readFloats(t, instance, "texels"), []float32{1, 0.4, 1, 1})
	expectEqual(t, "textures created by an update", device.Stats().Created.Textures-created, 0)
	requireNoError(t, texture.Update(newImage(2, color.NRGBA{R: 51}, color.NRGBA{})))
	expectTexels(t, "resized", readFloats(t, instance, "texels"), []float32{0.2, 0.4, 1, 2})
	requireNoError(t, solver.Step(1))
	expectTexels(t, "a solver keeps its state", readFloats(t, solver, "texels"), []float32{0.8, 0.8, 2, 3})

	expectError(t, instance.Set("first", 1), `"first" is a texture`)
	expectError(t, instance.Set("k", texture), `"k" takes numbers`)
	expectError(t, instance.Set("first", (*asset.Texture)(nil)), "not nil")
	expectError(t, instance.Set("world", mgl32.Ident3()), "expected 16")
	expectError(t, instance.Set("first", &asset.Texture{Name: "blank"}), `"blank"`, "0×0")
	expectTexels(t, "after the errors", readFloats(t, instance, "texels"), []float32{0.2, 0.4, 1, 2})
}

func TestMeshGridTexture(t *testing.T) {
	s := newRenderFixture(t)
	texels := []color.NRGBA{{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {0, 0, 0, 255}}
	s.spawnDomain(op("mesh.grid", in{"countX": 2, "countZ": 2, "spacing": 8, "texture": asset.NewTexture(newImage(2, texels...))}), nil)
	s.item.Transform = &components.Transform{Rotation: mgl32.QuatRotate(math.Pi/2, mgl32.Vec3{1, 0, 0})}
	s.item.Material = &components.Material{Shader: components.ShaderUnlit}
	frameImage := s.expectCoverage("the grid", 0, -4, -4, 4, 4)
	for i, expected := range texels {
		actual := frameImage.RGBAAt(18+27*(i%2), 18+27*(i/2))
		if (actual.R > 128) != (expected.R > 128) || (actual.G > 128) != (expected.G > 128) || (actual.B > 128) != (expected.B > 128) {
			t.Errorf("corner %d is %v, expected about %v", i, actual, expected)
		}
	}
}

func TestTextureErrorMessages(t *testing.T) {
	for script, expected := range map[string]string{
		`asset.resolve("bark", "texture")`:     `bark.png`,
		`asset.resolve("bark.jpg", "texture")`: `bark.jpg`,
		`asset.resolve("a.lua", "texture")`:    `a.lua:1: asset.resolve: a.lua`,
		`g.mesh.grid{ texture = "bark.png" }`:  `"texture"|asset.resolve(name, "texture")`,
	} {
		_, err := loadScript(script)
		expectError(t, err, strings.Split(expected, "|")...)
	}
	texture, checker := newRedTexture(0), new(procgen.Checker)
	expectError(t, checker.Check(op("attribute.sampleTexture", in{"domain": newRow(1), "texture": texture, "name": "w"})), `no column "uv"`)
	expectError(t, checker.Check(op("attribute.sampleTexture", in{"domain": setColumn(newRow(1), "uv", 1), "texture": texture, "name": "w"})), "expected a Vec2")
	expectError(t, checker.Check(newComputeNode(newRow(1), newAddShader(t), in{"textures": in{"bark": texture}})), `unknown texture "bark"`)
	files := fstest.MapFS{
		"a": {Data: []byte("params: [{ name: m, type: mat4 }]\ntextures: [{ name: m }]")},
	}
	_, err := loaders.ComputeShader(files, "a")
	expectError(t, err, "a:2", "a name of its own")
	files["a"].Data = append(files["a"].Data, "\nfn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) {}"...)
	_, err = loaders.MaterialShader(files, "a")
	expectError(t, err, "a:1", "only a compute shader")
}
