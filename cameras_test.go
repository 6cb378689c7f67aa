package sinew_test

import (
	"bytes"
	"image"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// Each viewport of a changing scene must equal the image of an engine that has only its camera. The reference engines
// draw the same frames, since cascades and levels of detail have hysteresis.
func TestViewportsMatchSingleCameras(t *testing.T) {
	s := randomScene{
		Rand: rand.New(rand.NewPCG(16, 4)), eye: components.LookAt(mgl32.Vec3{0, 6, 7}, mgl32.Vec3{}),
		models: []*asset.Model{loadCharacter(), asset.Box(0.5, 0.5, 0.5), asset.Sphere(0.3)},
	}
	for range 100 {
		s.addItem()
	}
	s.items = append(s.items, sinew.Item{Transform: &components.Transform{}, Mesh: &components.Mesh{Model: asset.Box(12, 0.1, 12)}})
	const width, height = 128, 64
	cameras := []struct {
		eye  *components.Transform
		rect image.Rectangle
	}{{&s.eye, image.Rect(0, 0, 80, height)}, {new(components.LookAt(mgl32.Vec3{3, 1.5, -5}, mgl32.Vec3{3, 0, 0})), image.Rect(80, 0, width, height)}}
	render := func(engine *sinew.Engine) *image.RGBA {
		disableLOD(engine) // A model gets its levels when any camera needs them.
		engine.Renderer().Environment.Bloom.Intensity = 0.3
		for _, item := range s.items {
			engine.Add(item)
		}
		requireNoError(t, engine.Frame(0))
		return must(engine.Image())
	}
	split, references := newEngine(t, sinew.Options{Threads: 4}), []*sinew.Engine{}
	split.Renderer().Resize(width, height)
	for i, c := range cameras {
		references = append(references, newEngine(t, sinew.Options{Threads: 1}))
		references[i].Renderer().Resize(c.rect.Dx(), height)
	}
	for frame := range 30 {
		names, expected := []string{s.mutate(), s.mutate(), s.mutate()}, image.NewRGBA(image.Rect(0, 0, width, height))
		for i, c := range cameras {
			viewport := components.Viewport{X: float32(c.rect.Min.X) / width, Width: float32(c.rect.Dx()) / width, Height: 1}
			split.Add(sinew.Item{ID: uint64(1000 + i), Transform: c.eye, Camera: &components.Camera{Viewport: components.Some(viewport)}})
			references[i].Add(sinew.Item{ID: 1000, Transform: c.eye, Camera: &components.Camera{}})
			draw.Draw(expected, c.rect, render(references[i]), image.Point{}, draw.Src)
		}
		if !bytes.Equal(render(split).Pix, expected.Pix) {
			t.Fatalf("frame %d differs from the single cameras' after the mutations %q", frame, names)
		}
	}
}

// Distant characters share poses, unless another camera sees them from close by.
func TestPosesArePreciseForEveryCamera(t *testing.T) {
	engine, walkers := newEngine(t, sinew.Options{}), createWalkers(loadCharacter(), 20)
	engine.Renderer().Environment.NoShadows = true
	for _, walker := range walkers {
		walker.Transform.Position = mgl32.Vec3{}
	}
	closeUp := sinew.Item{Transform: &components.Transform{Position: mgl32.Vec3{0, 0, 50}}, Camera: &components.Camera{Height: 0.5, Target: asset.NewRenderTarget(64, 64)}}
	runFrameFromAfar(t, engine, walkers, 2000, 0.1)
	runFrameFromAfar(t, engine, append(walkers, closeUp), 2000, 0.1)
	if count, expected := engine.Stats().SkinnedVertices, len(walkers)*16*walkers[0].Mesh.Model.DeformedBlocks; count < expected {
		t.Errorf("SkinnedVertices is %d, expected at least the %d of an exact pose for each character at full detail", count, expected)
	}
}
