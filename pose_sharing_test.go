package sinew_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

// createWalkers returns characters in a row along X, at random times of their clip. Their IDs start at 1.
func createWalkers(model *asset.Model, count int) (items []sinew.Item) {
	r := rand.New(rand.NewPCG(5, 5))
	for i := range count {
		items = append(items, sinew.Item{
			ID: uint64(i + 1), Transform: &components.Transform{Position: mgl32.Vec3{float32(i%20 - 10), 0, 0}}, Mesh: &components.Mesh{Model: model},
			Animator: &components.Animator{Clip: "Walk", Time: r.Float64(), Events: []components.Event{{Clip: "Walk", Time: 0.5}}},
		})
	}
	return items
}

// runFrameFromAfar runs a frame with an orthographic camera whose view is height metres tall.
func runFrameFromAfar(t *testing.T, engine *sinew.Engine, items []sinew.Item, height float32, seconds float64) {
	t.Helper()
	engine.Add(sinew.Item{Transform: &components.Transform{Position: mgl32.Vec3{0, 0, 50}}, Camera: &components.Camera{Height: height}})
	for _, item := range items {
		engine.Add(item)
	}
	requireNoError(t, engine.Frame(seconds))
}

func TestQueriesAreIndependentOfPoseSharing(t *testing.T) {
	model := loadCharacter()
	query := func(height float32) (results []any) {
		engine, items, r := newEngine(t, sinew.Options{NoGPU: true}), createWalkers(model, 30), rand.New(rand.NewPCG(6, 6))
		for i, item := range items {
			item.Animator.Root.Mode = components.RootMode(i % 3)
		}
		hitCount := 0
		for range 3 {
			runFrameFromAfar(t, engine, items, height, 0.1)
			results = append(results, slices.Clone(engine.Events()))
			for _, item := range items {
				item.Animator.Time += 0.3 // Queries must use the frame's time.
				results = append(results, *item.Transform, must(engine.Joint(item.ID, "Hand.R")), slices.Collect(must(engine.Surfaces(item.ID))))
			}
			for range 300 {
				ray := systems.Ray{Origin: mgl32.Vec3{20*r.Float32() - 10, 2 * r.Float32(), 5}, Direction: mgl32.Vec3{0, 0, -1}}
				hit, ok := engine.Raycast(ray, raycast.Filter{})
				if results = append(results, hit); ok {
					hitCount++
				}
			}
		}
		if hitCount < 100 {
			t.Errorf("%d rays hit, expected at least 100", hitCount)
		}
		return results
	}
	// In the first view every character fills the screen, and in the second it is 3 pixels tall.
	expected := query(1)
	for i, actual := range query(400) {
		if !reflect.DeepEqual(actual, expected[i]) {
			t.Fatalf("result %d, a %T, differs from the one without sharing", i, actual)
		}
	}
}

func TestDistantCrowdIsSkinnedOnce(t *testing.T) {
	const count = 300
	engine, items := newEngine(t, sinew.Options{Width: 64, Height: 48}), createWalkers(loadCharacter(), count)
	engine.Renderer().Environment.LODError = components.Float(4) // Poses may then be off by half a pixel.
	runFrameFromAfar(t, engine, items[:1], 1000, 0)
	verticesPerPose := engine.Stats().SkinnedVertices
	// The cut to another view must take effect in the same frame.
	runFrameFromAfar(t, engine, items, 40, 0)
	if poseCount := engine.Stats().SkinnedVertices / verticesPerPose; poseCount < 4 || poseCount > count/8 {
		t.Errorf("%d poses were skinned, expected from 4 to %d", poseCount, count/8)
	}
	if runFrameFromAfar(t, engine, items, 40, 0.1); engine.Stats().SkinnedVertices != 0 {
		t.Errorf("the next frame skinned %d vertices, expected 0", engine.Stats().SkinnedVertices)
	}
}
