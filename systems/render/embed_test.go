package render_test

import (
	"errors"
	"image"
	"math"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/render"
)

func TestEmbedding(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){"custom pipeline": checkCustomPipeline, "asynchronous readback": checkPollImage})
}

// checkCustomPipeline draws a white wall 6 m away, from x = 0 to the right.
func checkCustomPipeline(f *renderFixture) {
	shader, err := f.Device().NewShader("wall", `
		@group(0) @binding(0) var<uniform> to_clip: mat4x4f;
		@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
			return to_clip * vec4(f32(i & 1u) * 99.0, f32(i >> 1u) * 99.0 - 20.0, -6.0, 1.0);
		}
		@fragment fn fs() -> @location(0) vec4f { return vec4(1.0); }`)
	f.requireNoError(err)
	layout, err := f.Device().NewBindGroupLayout("wall", gpu.LayoutEntry{Type: gpu.BindUniform})
	f.requireNoError(err)
	camera, err := f.Device().NewBuffer(gpu.BufferDesc{Size: 64, Usage: gpu.BufferUniform})
	f.requireNoError(err)
	group, err := f.Device().NewBindGroup("wall", layout, gpu.Entry{Buffer: camera})
	f.requireNoError(err)
	pipeline, err := f.Device().NewRenderPipeline(gpu.RenderPipelineDesc{
		Layouts: []*gpu.BindGroupLayout{layout}, Shader: shader, Targets: []gpu.Target{{Format: render.ColorFormat}},
		Depth: gpu.DepthState{Format: render.DepthFormat, Compare: render.DepthCompare}, Samples: render.Samples,
	})
	f.requireNoError(err)
	f.Renderer().OnDraw = func(pass *gpu.RenderPass, view *systems.View) {
		toClip := view.WorldToClip()
		f.requireNoError(camera.Write(0, gpu.BytesOf(&toClip)))
		pass.SetPipeline(pipeline)
		pass.SetBindGroup(0, group)
		pass.Draw(3, 1, 0, 0)
	}
	defer func() { f.Renderer().OnDraw = nil }()

	p := f.renderImage(meshFactory.newSphere(0.5, newTransform(1, 1, -5), newColorMaterial(red)), meshFactory.newSphere(1, newTransform(0, -1.5, -8), newColorMaterial(blue)))
	f.expectPixel("mesh in front of the wall", p, center+23, center-23, red)
	f.expectPixel("mesh behind the wall", p, center+5, center+22, white)
	f.expectPixel("unoccluded part of that mesh", p, center-5, center+22, blue)

	b := slab{0.9, 35, 1.5}
	f.Renderer().Resize(200, 200)
	actual, expected := f.renderImage(b.createItem(meshFactory, vec{}, glass{})).crop(70, 0, 140, 200).findEdges(100, 0), b.projectToPixel(0, 6, 200, 200)
	// A silhouette, unlike an edge within a surface, is displaced by the surface's assumed thickness.
	if len(actual) != 1 || math.Abs(actual[0]-expected) > 1.5 {
		f.Errorf("through glass the wall's edge is at %.2f, expected %.2f", actual, expected)
	}
}

func checkPollImage(f *renderFixture) {
	f.Renderer().Resize(50, 30) // The row pitch needs padding.
	wall := newMesh(asset.Box(2, 99, 1), newTransform(1, 0, -3), &components.Material{})
	var actual image.RGBA
	poll := func() bool {
		updated, err := f.Renderer().PollImage(&actual)
		f.requireNoError(err)
		return updated
	}
	var previous uint8
	for frame := range 12 {
		wall.Material.Color = components.Some(vec{float32(frame+1) / 12, 0, 0}.Vec4(1))
		if f.requireNoError(f.runFrame(0, wall)); poll() {
			if current := actual.RGBAAt(40, 20).R; current <= previous {
				f.Fatalf("at frame %d red changed from %d to %d, expected an increase", frame, previous, current)
			}
			previous = actual.RGBAAt(40, 20).R
		}
	}
	for range 2 {
		f.requireNoError(f.Device().Wait())
		poll()
	}
	expected, err := f.Image()
	f.requireNoError(err)
	if actual.Rect != expected.Rect || poll() {
		f.Fatalf("the image bounds are %v, expected %v and no further image", actual.Rect, expected.Rect)
	}
	f.expectSimilar("the last frame", testImage{expected}, testImage{&actual}, 0, 0)

	frame := func() { f.requireNoError(errors.Join(f.runFrame(0, wall), f.Device().Wait())) }
	if baseline, polled := testing.AllocsPerRun(10, frame), testing.AllocsPerRun(10, func() { frame(); poll() }); polled > baseline && !testenv.Race {
		f.Errorf("a frame takes %v allocations, and %v with PollImage, expected no more", baseline, polled)
	}
}
