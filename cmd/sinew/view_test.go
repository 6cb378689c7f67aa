package main

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

// renderView runs `sinew view`, and returns the image.
func renderView(t *testing.T, args ...string) image.Image {
	t.Helper()
	gputest.Device(t)
	out := filepath.Join(t.TempDir(), "view.png")
	captureStdout(t, append([]string{"view", "--out", out}, args...)...)
	file, err := os.ReadFile(out)
	img, decodeErr := png.Decode(bytes.NewReader(file))
	if err := errors.Join(err, decodeErr); err != nil {
		t.Fatal(err)
	}
	return img
}

func writeTempFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestViewFramesTheModelAndPlaysIt(t *testing.T) {
	fox := testenv.Shared(t, "gltf/khronos/Fox.glb")
	var images []image.Image
	for _, time := range []string{"0", "0.3"} {
		img := renderView(t, fox, "--clip", "Run", "--time", time, "--size", "120x80")
		var furBounds image.Rectangle
		for i := range 120 * 80 {
			if red, _, blue, _ := img.At(i%120, i/120).RGBA(); red > 2*blue {
				furBounds = furBounds.Union(image.Rect(i%120, i/120, i%120+1, i/120+1))
			}
		}
		if !furBounds.In(img.Bounds().Inset(1)) || furBounds.Dy() < 25 {
			t.Errorf("the fox covers %v of %v, expected it inside the image and 25 pixels high", furBounds, img.Bounds())
		}
		images = append(images, img)
	}
	if reflect.DeepEqual(images[0], images[1]) {
		t.Error("the two values of --time gave identical images")
	}
}

// These models show green ticks where they are drawn right, and red crosses where they are not.
func TestViewShowsPassMarks(t *testing.T) {
	countMarkPixels := func(model string, args ...string) (green, red int) {
		img := renderView(t, append(args, testenv.Shared(t, "gltf/khronos/"+model+".glb"), "--size", "480x360")...)
		for i := range 480 * 360 {
			switch r, g, b, _ := img.At(i%480, i/480).RGBA(); {
			case g > 2*max(r, b)+0x1000:
				green++
			case r > 2*max(g, b)+0x1000:
				red++
			}
		}
		return green, red
	}
	for _, model := range []string{"TextureSettingsTest", "NegativeScaleTest", "AlphaBlendModeTest"} {
		if green, red := countMarkPixels(model); green == 0 || red > 0 {
			t.Errorf("%s has %d green pixels and %d red", model, green, red)
		}
	}
	if _, red := countMarkPixels("TextureSettingsTest", "--shader", "lambert"); red == 0 {
		t.Error("found no red pixels with lambert, expected some since it ignores sidedness")
	}
}

func TestViewUsesTheFilesCamerasAndLights(t *testing.T) {
	// A white triangle, a red sun along -Z, a camera that is in front of it, and one that is animated.
	f := gltftest.New()
	f.Node(gltftest.Object{
		"attributes": gltftest.Object{"POSITION": f.Floats("VEC3", -1, -1, 0, 1, -1, 0, 0, 1, 0)},
		"material":   f.Add("materials", gltftest.Object{"pbrMetallicRoughness": gltftest.Object{"metallicFactor": 0}}),
	})
	f.Doc["extensions"] = gltftest.Object{"KHR_lights_punctual": gltftest.Object{
		"lights": []gltftest.Object{{"type": "directional", "color": []int{1, 0, 0}, "intensity": 3.14159}},
	}}
	f.Add("nodes", gltftest.Object{"extensions": gltftest.Object{"KHR_lights_punctual": gltftest.Object{"light": 0}}})
	camera := f.Add("cameras", gltftest.Object{"type": "perspective", "perspective": gltftest.Object{"yfov": 0.1, "znear": 0.1}})
	f.Add("nodes", gltftest.Object{"camera": camera, "translation": []int{0, 0, 3}, "scale": []int{-2, 2, 2}})
	dolly := f.Add("nodes", gltftest.Object{"camera": camera, "translation": []int{0, 0, 3}, "name": "dolly"})
	f.Add("animations", gltftest.Object{
		"samplers": []gltftest.Object{{"input": f.Floats("SCALAR", 0, 10), "output": f.Floats("VEC3", 0, 0, 3, 10, 0, 3)}},
		"channels": []gltftest.Object{{"sampler": 0, "target": gltftest.Object{"node": dolly, "path": "translation"}}},
	})
	model := writeTempFile(t, "lit.glb", f.GLB())
	// One texel, whose blue is 128 × 2^(130-136) = 2.
	blueSky := writeTempFile(t, "blue.hdr", []byte("#?RADIANCE\n\n-Y 1 +X 1\n\x00\x00\x80\x82"))
	const half = 188 // in sRGB
	for _, c := range []struct {
		args     []string
		expected color.RGBA
	}{
		{[]string{"--camera", "0", "--lights", "2"}, color.RGBA{half, 0, half, 255}},
		{[]string{"--camera", "0", "--lights", "0"}, color.RGBA{0, 0, half, 255}},
		{[]string{"--camera", "1", "--lights", "2"}, color.RGBA{half, 0, half, 255}},
		{[]string{"--camera", "1", "--lights", "2", "--time", "5"}, color.RGBA{0, 0, half, 255}},
	} {
		img := renderView(t, append(c.args, model, "--size", "16x16", "--environment", blueSky, "--exposure", "0.25", "--no-tone-map", "--shader", "lambert")...)
		if got := color.RGBAModel.Convert(img.At(0, 0)).(color.RGBA); max(got.R-c.expected.R+1, got.G-c.expected.G+1, got.B-c.expected.B+1) > 2 {
			t.Errorf("with %v a corner is %v, expected %v", c.args, got, c.expected)
		}
	}
}

func TestViewValidatesFlags(t *testing.T) {
	truck := testenv.Shared(t, "gltf/khronos/CesiumMilkTruck.glb")
	expectCommandError(t, []string{"view", truck, "--memory-limit", "1"}, "CesiumMilkTruck.glb", "MiB")
	expectCommandError(t, []string{"view", truck, "--scene", "attic"}, "attic")
	expectCommandError(t, []string{"view", truck, "--environment", "absent.hdr"}, "--environment", "absent.hdr")
	expectCommandError(t, []string{"view", truck, "--exposure", "0"}, "--exposure")
	expectCommandError(t, []string{"view", truck, "--lights", "NaN"}, "--lights")
}
