package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"strings"
	"testing/fstest"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
)

// These run in TestPostProcessing.

const invertShader = `params:
  - { name: level, type: float, default: 1 }

fn shade_pixel(input: PixelInput) -> vec4f { return vec4(params.level - input.color.rgb, 1.0); }
`

// newPixelShader returns a shader that draws an expression of type vec3f.
func newPixelShader(expression string) string {
	return fmt.Sprintf("fn shade_pixel(input: PixelInput) -> vec4f { return vec4(%s, 1.0); }\n", expression)
}

func (f *renderFixture) loadPostShader(text string) (*asset.PostShader, error) {
	var grey bytes.Buffer
	f.requireNoError(png.Encode(&grey, &image.Gray{Pix: []uint8{51}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}))
	return loaders.PostShader(fstest.MapFS{
		"fx/a.postShader": {Data: []byte(text)}, "fx/grey.png": {Data: grey.Bytes()},
		"fx/half.wgsl":   {Data: []byte("const frame = 0.5;\nfn compute_view_depth() -> f32 { return frame; }\n")},
		"fx/broken.wgsl": {Data: []byte("\nfn get_level() -> f32 { return missing; }\n")},
	}, "fx/a.postShader")
}

func (f *renderFixture) setPostShader(text string) {
	f.Helper()
	shader, err := f.loadPostShader(text)
	f.requireNoError(err)
	f.environment().PostEffect.Shader = shader
}

func testPostShaderInputs(f *renderFixture) {
	// The left half of the image is red at a depth of 2, and the right half is blue at 8.
	f.cameraTransform.Position = vec{0, 0, 1}
	scene := []item{f.newWall(7, blue), newMesh(f.createModel(newRectangle(-100, -100, 0, 100, red)), newTransform(0, 0, -1), nil)}
	expectColors := func(label string, left, right vec) {
		f.Helper()
		p := f.renderImage(scene...)
		f.expectPixel(label, p, imageSize/4, imageCenter, left)
		f.expectPixel(label, p, imageSize*3/4, imageCenter, right)
	}
	f.setPostShader(invertShader)
	expectColors("the default value", vec{0, 1, 1}, vec{1, 1, 0})
	f.requireNoError(f.environment().PostEffect.Set("level", 0.5))
	expectColors("a value that is set", vec{0, 0.5, 0.5}, vec{0.5, 0.5, 0})

	f.setPostShader(newPixelShader("input.depth / 10.0, sample_depth(1.0 - input.uv) / 10.0, sample_color(1.0 - input.uv).r"))
	for _, f.camera = range []components.Camera{{Far: 20, Near: 1}, {Height: 5}, {}} {
		expectColors(fmt.Sprintf("the depth for %+v", f.camera), vec{0.2, 0.8, 0}, vec{0.8, 0.2, 1})
	}
	f.setPostShader(newPixelShader("abs(input.position.xz) / 8.0, input.size.x / 960.0"))
	slope := float32(1 / getFocalLength(imageSize))
	expectColors("the position", vec{2 * 23.5 * slope, 1, 0.8}.Mul(0.125), vec{8 * 24.5 * slope, 7, 0.8}.Mul(0.125))

	// The include's names are also the renderer's.
	f.setPostShader("textures:\n  - { name: grey, file: grey.png, colorSpace: linear }\n#include \"half.wgsl\"\n" +
		newPixelShader("textureSample(grey, grey_sampler, input.uv).r, compute_view_depth(), 0.0"))
	expectColors("a texture and an include", vec{0.2, 0.5, 0}, vec{0.2, 0.5, 0})

	f.setPostShader(newPixelShader("vec3(fract(input.time))"))
	before := f.renderImage().getPixel(0, 0)[0]
	f.requireNoError(f.runFrame(0.25))
	f.expectPixel("the time", f.renderImage(), 0, 0, white.Mul(float32(math.Mod(float64(before)+0.25, 1))))
}

func testPostShaderOrder(f *renderFixture) {
	env := f.environment()
	env.Exposure, env.Bloom = components.Float(0.1), components.Bloom{Intensity: 0.5, Threshold: components.Float(0.1)}
	f.setPostShader(newPixelShader("5.0, 0.0, 0.0"))
	f.expectPixel("bloom and exposure", f.renderImage(), 0, 0, vec{0.1 * (5 + 0.5*(5-1)), 0, 0})

	// The identity also preserves the background's exemption from the tone map, and the antialiasing of refraction.
	*env = uniformEnvironment
	env.NoToneMap, env.ToneMap, env.Background = false, components.ToneMapAgX, components.Some(vec{0.9, 0.3, 0.02})
	scene := []item{newMesh(f.createStripes(0.04), newTransform(0, 0, -4), nil), meshFactory.newSphere(0.5, newTransform(0, 0, -2), newGlassMaterial(glass{}))}
	without := f.renderImage(scene...)
	f.setPostShader("fn shade_pixel(input: PixelInput) -> vec4f { return input.color; }")
	f.expectSimilar("the identity", f.renderImage(scene...), without, 0, 0)
}

func testPostShaderErrors(f *renderFixture) {
	for text, expected := range map[string]string{
		strings.Replace(invertShader, "params.level", "params.levels", 1): "fx/a.postShader:4:",
		strings.Replace(invertShader, "float", "real", 1):                 "fx/a.postShader:2:",
		"#include \"broken.wgsl\"\n" + newPixelShader("vec3(0.0)"):        "fx/broken.wgsl:2:",
		"\nfn shade_pixel(input: PixelInput) -> f32 { return 0.0; }":      "fx/a.postShader:2: expected fn shade_pixel(input: PixelInput) -> vec4f",
		"\nfn shade_pixel(input: PixelInput) -> vec4f { discard; }":       "fx/a.postShader:2: a post shader cannot discard",
		"fn sample_color() {}":              "fx/a.postShader:1: the engine declares sample_color",
		"@fragment fn main() {}":            "fx/a.postShader:1: a post shader has no @fragment entry point",
		"fn shade() -> f32 { return 0.0; }": "none of the functions shade_pixel",
	} {
		shader, err := f.loadPostShader(text)
		if err == nil {
			err = f.Renderer().CompilePostShader(shader)
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			f.Errorf("the error for %q is %v, expected one with %q", text, err, expected)
		}
	}
	effect := &f.environment().PostEffect
	if err := effect.Set("level", 1); err == nil {
		f.Error("Set without a Shader returned nil, expected an error")
	}
	f.setPostShader(invertShader)
	if err := effect.Set("levels", 1); err == nil || !strings.Contains(err.Error(), `"level"`) {
		f.Errorf("the error for an unknown param is %v, expected one that suggests level", err)
	}
}

func testPostShaderReload(f *renderFixture) {
	wall, effect := f.newWall(2, red), &f.environment().PostEffect
	expectFailure := func(label string, expected vec) {
		f.Helper()
		if err := f.runFrame(0, wall); err == nil || !strings.Contains(err.Error(), "fx/a.postShader:1:") {
			f.Errorf("%s: the error is %v, expected one with the file and line", label, err)
		}
		pixels, err := f.Image()
		f.requireNoError(err)
		f.expectPixel(label, testImage{pixels}, 0, 0, expected)
	}
	f.setPostShader(invertShader)
	f.requireNoError(effect.Set("level", 0.5))
	f.renderImage(wall)
	f.setPostShader(newPixelShader("missing"))
	expectFailure("a bad edit", vec{0, 0.5, 0.5})
	effect.Shader.Name = "b.postShader"
	expectFailure("no good version", red)
	f.setPostShader("params:\n  - { name: first, type: vec3 }\n  - { name: level, type: float }\n" + newPixelShader("vec3(params.level)"))
	f.expectPixel("a value after a reload", f.renderImage(wall), 0, 0, white.Mul(0.5))
}
