package main

import (
	"image/color"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gltftest"
)

func TestBlenderSunIntensityMatchesStrength(t *testing.T) {
	// A white diffuse surface that faces a sun of 2 has a radiance of 2/π = 0.6366, which is 209 in sRGB.
	expected := color.RGBA{209, 209, 209, 255}
	blackSky := writeTempFile(t, "black.hdr", []byte("#?RADIANCE\n\n-Y 1 +X 1\n\x00\x00\x00\x00"))
	for mode, intensity := range map[string]float64{"standard": 1366, "unitless": 2} {
		file := gltftest.New()
		file.Doc["asset"] = gltftest.Object{"version": "2.0", "generator": "Khronos glTF Blender I/O v4.2.57"}
		file.Node(gltftest.Object{"attributes": gltftest.Object{"POSITION": file.Floats("VEC3", -1, -1, 0, 1, -1, 0, 0, 1, 0)}})
		file.Doc["extensions"] = gltftest.Object{"KHR_lights_punctual": gltftest.Object{
			"lights": []gltftest.Object{{"type": "directional", "intensity": intensity}},
		}}
		file.Add("nodes", gltftest.Object{"extensions": gltftest.Object{"KHR_lights_punctual": gltftest.Object{"light": 0}}})
		rendered := renderView(t, writeTempFile(t, "sun.glb", file.GLB()), "--shader", "lambert", "--environment", blackSky, "--no-tone-map", "--size", "32x32")
		if pixel := color.RGBAModel.Convert(rendered.At(16, 16)); pixel != expected {
			t.Errorf("in %s mode the center pixel is %v, expected %v", mode, pixel, expected)
		}
	}
}
