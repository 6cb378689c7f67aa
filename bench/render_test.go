package bench

import (
	"errors"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/loaders"
)

func newEngine(b *testing.B, options sinew.Options) *sinew.Engine {
	options.Device = gputest.OpenDevice(b, gpu.Options{})
	engine, err := sinew.New(options)
	requireNoError(b, err)
	b.Cleanup(engine.Close)
	return engine
}

// drawItems draws one frame, and waits for the GPU as vsync would.
func drawItems(b *testing.B, engine *sinew.Engine, items []sinew.Item) {
	for _, item := range items {
		engine.Add(item)
	}
	requireNoError(b, errors.Join(engine.Frame(1.0/60), engine.Device().Wait()))
}

// newFigureField returns a camera, a floor and 100 walking figures.
func newFigureField(b *testing.B) []sinew.Item {
	figure, err := loaders.GLTF(character.FS, character.File)
	requireNoError(b, err)
	eye := components.LookAt(mgl32.Vec3{0, 1.5, 3.35}, mgl32.Vec3{0, 1.2, 0})
	background := []sinew.Item{{Transform: &eye, Camera: &components.Camera{}}, {Mesh: &components.Mesh{Model: asset.Plane(200, 200)}}}
	for i := range 100 {
		background = append(background, sinew.Item{
			Transform: &components.Transform{Position: mgl32.Vec3{float32(i%10)*1.5 - 7, 0, -4 - float32(i/10)*1.5}}, Mesh: &components.Mesh{Model: figure},
			Animator: &components.Animator{Clip: "Walk", Time: float64(i) * 0.13},
		})
	}
	return background
}

// reportPassTimes draws items, and reports the median GPU time of each pass.
func reportPassTimes(b *testing.B, engine *sinew.Engine, items []sinew.Item) {
	reportChangingPassTimes(b, engine, items, func() {})
}

// reportChangingPassTimes is reportPassTimes with a call of update before each timed frame.
func reportChangingPassTimes(b *testing.B, engine *sinew.Engine, items []sinew.Item, update func()) {
	for range 3 {
		drawItems(b, engine, items)
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		update()
		drawItems(b, engine, items)
		for _, pass := range engine.Renderer().Stats().Passes {
			times[pass.Label] = append(times[pass.Label], pass.Duration)
		}
	}
	for i, pass := range engine.Renderer().Stats().Passes {
		b.ReportMetric(computeMedianNs(times[pass.Label])/1e6, formatUnit(i, pass.Label))
	}
}

// BenchmarkRenderPasses times each pass on the GPU at 1920×1080. Behind the glass are a floor and 100 walking figures.
func BenchmarkRenderPasses(b *testing.B) {
	figure, err := loaders.GLTF(character.FS, character.File)
	requireNoError(b, err)
	newTransform := func(x, y, z float32) *components.Transform {
		return &components.Transform{Position: mgl32.Vec3{x, y, z}}
	}
	glass := func(g components.Glass) *components.Material {
		return &components.Material{Shader: components.ShaderGlass, Glass: g}
	}
	sphere := &components.Mesh{Model: asset.Sphere(1)}
	// A ball covers a quarter of the image.
	ball := func(g components.Glass) []sinew.Item {
		return []sinew.Item{{Transform: newTransform(0, 1.2, 0), Mesh: sphere, Material: glass(g)}}
	}
	slab := newTransform(0, 1.2, 0)
	slab.Rotation = mgl32.QuatRotate(0.5, mgl32.Vec3{0, 1, 0})
	var marbles, shapeMarbles []sinew.Item
	for i := range 100 {
		transform := newTransform(float32(i%10)*0.45-2, 0.3+float32(i/10)*0.2, -float32(i%3))
		transform.Scale = components.Some(mgl32.Vec3{0.15, 0.15, 0.15})
		marbles = append(marbles, sinew.Item{Transform: transform, Mesh: sphere, Material: glass(components.Glass{})})
		shapeMarbles = append(shapeMarbles, sinew.Item{Transform: transform, Shape: &components.Shape{Radius: components.Float(1)}, Material: glass(components.Glass{})})
	}
	background := newFigureField(b)
	for _, scene := range []struct {
		name  string
		items []sinew.Item
	}{
		{"nothing in front", nil},
		{"an opaque ball, as a shape", []sinew.Item{{Transform: newTransform(0, 1.2, 0), Shape: &components.Shape{Radius: components.Float(1)}}}},
		{"a glass figure", []sinew.Item{{Transform: newTransform(0, 0.2, 0.8), Mesh: &components.Mesh{Model: figure}, Material: glass(components.Glass{})}}},
		{"a tilted glass slab", []sinew.Item{{Transform: slab, Mesh: &components.Mesh{Model: asset.Box(2.2, 1.8, 0.3)}, Material: glass(components.Glass{})}}},
		{"a thin-walled glass ball", ball(components.Glass{Walls: components.WallsThin})},
		{"a solid glass ball", ball(components.Glass{})},
		{"solid and rough", ball(components.Glass{Roughness: components.Float(0.3)})},
		{"solid, with dispersion", ball(components.Glass{Dispersion: components.Float(3)})},
		{"solid, as a shape", []sinew.Item{{Transform: newTransform(0, 1.2, 0), Shape: &components.Shape{Radius: components.Float(1)}, Material: glass(components.Glass{})}}},
		{"100 overlapping marbles of 4096 triangles", marbles},
		{"100 marbles, as shapes", shapeMarbles},
	} {
		b.Run(scene.name, func(b *testing.B) {
			engine, items := newEngine(b, sinew.Options{Width: 1920, Height: 1080, Profile: true}), append(scene.items, background...)
			reportPassTimes(b, engine, items)
		})
	}
}
