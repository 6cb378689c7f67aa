package main

import (
	"image/color"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

const tintShader = `params:
  - { name: tint, type: vec3 }
  - { name: on, type: bool }
#include "gain.wgsl"
fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) {
    (*surface).color = vec4(0.0);
    (*surface).emissive = params.tint * f32(params.on) * GAIN + vec3(0.0, 0.0, input.time);
}
fn shade_ambient(input: SurfaceInput, surface: Surface, irradiance: vec3f) -> vec3f { return vec3(0.0); }
`

func TestViewMaterialTakesValuesAndReloads(t *testing.T) {
	engine, err := sinew.New(sinew.Options{Device: gputest.Device(t), Width: 32, Height: 32})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	engine.Renderer().Environment.NoToneMap, engine.Renderer().Environment.NoShadows = true, true
	dir := t.TempDir()
	writeFile(t, dir, "tint.materialShader", tintShader)
	writeFile(t, dir, "gain.wgsl", "const GAIN = 1.0;")
	command := &viewCmd{File: "../../examples/assets/figure.glb", Crowd: 1, Time: 1, Material: filepath.Join(dir, "tint.materialShader")}
	command.Set = []string{"tint=1, 0, 0", "on=true"}
	content, err := command.openMaterial(command.openModel)
	if err != nil {
		t.Fatal(err)
	}
	s, v := content.(*materialSubject), &viewer{engine: engine, aspect: 1}
	defer func() { _ = s.watcher.Close() }()
	if err := s.initCamera(v); err != nil {
		t.Fatal(err)
	}
	for _, edit := range []struct {
		file, text, caption string
		red                 uint8
	}{
		{"gain.wgsl", "\nconst GAIN = ;", "gain.wgsl:2", 255},
		{"gain.wgsl", "const GAIN = 0.0;", "", 0},
		{"tint.materialShader", strings.ReplaceAll(tintShader, "tint", "tone"), `--set tint: tint.materialShader: unknown param "tint"`, 0},
	} {
		writeFile(t, dir, edit.file, edit.text)
		for start := time.Now(); len(s.watcher.loads) == 0; time.Sleep(5 * time.Millisecond) {
			if time.Since(start) > 10*time.Second {
				t.Fatalf("saving %s did not trigger a reload", edit.file)
			}
		}
		if err := v.draw(s, 0); err != nil {
			t.Fatal(err)
		}
		img, err := engine.Image()
		if err != nil {
			t.Fatal(err)
		}
		expected := color.RGBA{edit.red, 0, 255, 255}
		if pixel := img.RGBAAt(16, 13); pixel != expected || (s.reloadErr != nil) != (edit.caption != "") || !strings.Contains(s.formatCaption(), edit.caption) {
			t.Errorf("after saving %q the torso is %v and the caption %q, expected %v and %q", edit.text, pixel, s.formatCaption(), expected, edit.caption)
		}
	}
}
