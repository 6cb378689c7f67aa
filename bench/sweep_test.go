package bench

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

// BenchmarkSweep drops a sphere on three scenes that are 64 m across, and moves a capsule that stands in them by one frame's step.
func BenchmarkSweep(b *testing.B) {
	terrain, err := asset.FromGeometry(buildTerrain())
	requireNoError(b, err)
	raycast.Prepare(terrain)
	figure, err := loaders.GLTF(character.FS, character.File)
	requireNoError(b, err)
	var boxes, crowd []sinew.Item
	for i := range 1024 {
		position := mgl32.Vec3{float32(i%32)*2 + 1, 0, float32(i/32)*2 + 1}
		crowd = append(crowd, sinew.Item{
			Transform: &components.Transform{Position: position}, Mesh: &components.Mesh{Model: figure}, Animator: &components.Animator{Clip: "Walk", Time: float64(i) * 0.13},
		})
		size := mgl32.Vec3{2, 1 + 2*float32(i%5/4), 2}
		boxes = append(boxes, sinew.Item{Transform: &components.Transform{Position: position}, Shape: &components.Shape{Kind: components.Box, Size: components.Some(size), CollisionOnly: true}})
	}
	for _, scene := range []struct {
		name  string
		items []sinew.Item
	}{{"a mesh of a million triangles", []sinew.Item{{Mesh: &components.Mesh{Model: terrain}}}}, {"1024 boxes", boxes}, {"1024 posed characters", crowd}} {
		engine, err := sinew.New(sinew.Options{NoGPU: true})
		requireNoError(b, err)
		for range 2 {
			for _, item := range scene.items {
				engine.Add(item)
			}
			requireNoError(b, engine.Frame(0))
		}
		const radius = 0.4
		var rays []systems.Ray
		var capsules []raycast.Capsule
		for random := rand.New(rand.NewPCG(1, 2)); len(rays) < 256; {
			ray := systems.Ray{Origin: mgl32.Vec3{64 * random.Float32(), 12, 64 * random.Float32()}, Direction: mgl32.Vec3{0, -1, 0}}
			if hit, ok := engine.CastSphere(ray, radius, raycast.Filter{}); ok {
				rays, capsules = append(rays, ray), append(capsules, raycast.Capsule{A: ray.At(hit.Distance), B: ray.At(hit.Distance - 1), Radius: radius})
			}
		}
		b.Run("CastSphere on "+scene.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				engine.CastSphere(rays[i%len(rays)], radius, raycast.Filter{})
			}
		})
		b.Run("MoveCapsule on "+scene.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				engine.MoveCapsule(capsules[i%len(capsules)], mgl32.Vec3{0.08, -0.03, 0.02}, raycast.Filter{})
			}
		})
		engine.Close()
	}
}
