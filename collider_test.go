package sinew_test

import (
	"bytes"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

func runItems(t *testing.T, engine *sinew.Engine, items ...sinew.Item) {
	t.Helper()
	for _, item := range items {
		engine.Add(item)
	}
	requireNoError(t, engine.Frame(0))
}

func TestCollisionOnlyIsHitAndNotDrawn(t *testing.T) {
	engine := newEngine(t, sinew.Options{})
	floor, cube := sinew.Item{ID: 1, Mesh: &components.Mesh{Model: asset.Plane(8, 8)}}, sinew.Item{ID: 2, Mesh: &components.Mesh{Model: asset.Box(1, 1, 1)}}
	runItems(t, engine, floor, cube)
	expected, expectedStats := must(engine.Image()), engine.Renderer().Stats()

	// The roof would shadow the floor, and every collider would move the default camera.
	roof := sinew.Item{ID: 3, Transform: &components.Transform{Position: mgl32.Vec3{0, 3, 0}}, Mesh: &components.Mesh{Model: asset.Box(40, 1, 40), CollisionOnly: true}}
	walker := sinew.Item{
		ID: 4, Transform: &components.Transform{Position: mgl32.Vec3{30, 0, 0}}, Animator: &components.Animator{Clip: "Walk", Time: 0.3},
		Mesh: &components.Mesh{Model: loadCharacter(), CollisionOnly: true},
	}
	cube.Shape = &components.Shape{Radius: components.Float(2), CollisionOnly: true}
	cube.Parent, cube.Transform = &components.Parent{ID: roof.ID}, &components.Transform{Position: mgl32.Vec3{0, -3, 0}}
	runItems(t, engine, floor, cube, roof, walker)
	if !bytes.Equal(must(engine.Image()).Pix, expected.Pix) {
		t.Error("the colliders changed the image")
	}
	if stats := engine.Stats(); stats.Visible != 2 || stats.SkinnedVertices != 0 || engine.Renderer().Stats().Triangles != expectedStats.Triangles {
		t.Errorf("the stats are %+v and %+v, expected those of the floor and cube", stats, engine.Renderer().Stats())
	}
	castDown := func(x, y float32) raycast.Hit {
		hit, _ := engine.CastSphere(systems.Ray{Origin: mgl32.Vec3{x, y, 0}, Direction: mgl32.Vec3{0, -1, 0}}, 0.1, raycast.Filter{})
		return hit
	}
	if hit := castDown(30, 5); hit.ID != walker.ID || hit.JointName() != "Head" {
		t.Errorf("hit %+v in %q, expected the walker's head", hit, hit.JointName())
	}
	// From the second frame on, casts test the chunk's bounds first.
	for range 2 {
		runItems(t, engine, floor, cube, roof)
		if onRoof, onSphere := castDown(15, 5), castDown(0, 2.3); mgl32.Abs(onRoof.Distance-1.4) > 1e-5 || mgl32.Abs(onSphere.Distance-0.2) > 1e-5 {
			t.Errorf("hit %+v and %+v, expected the distances 1.4 and 0.2", onRoof, onSphere)
		}
	}
	roof.Transform.Position[1] = 2
	cube.Transform.Position[1] = -2
	if runItems(t, engine, floor, cube, roof); engine.Renderer().Stats().Triangles != expectedStats.Triangles || mgl32.Abs(castDown(15, 5).Distance-2.4) > 1e-5 {
		t.Errorf("after the roof has moved, it is hit at %v, expected 2.4", castDown(15, 5).Distance)
	}
	roof.Mesh.CollisionOnly = false
	if runItems(t, engine, floor, cube, roof); engine.Renderer().Stats().Triangles != expectedStats.Triangles+12 {
		t.Errorf("%d triangles are drawn, expected the roof's 12 more than %d", engine.Renderer().Stats().Triangles, expectedStats.Triangles)
	}
}

func TestFilterIgnoresChildren(t *testing.T) {
	engine := newEngine(t, sinew.Options{NoGPU: true})
	items := make([]sinew.Item, 4)
	for i := range items {
		items[i] = sinew.Item{ID: uint64(i + 1), Shape: &components.Shape{}, Transform: &components.Transform{Position: mgl32.Vec3{2, 0, 0}}}
	}
	// 3 is a child of 2, which is a child of 1. 4 is behind them.
	items[1].Parent, items[2].Parent, items[3].Transform.Position[0] = &components.Parent{ID: 1}, &components.Parent{ID: 2}, 9
	check := func(filter raycast.Filter, expected uint64) {
		t.Helper()
		ray := systems.Ray{Direction: mgl32.Vec3{1, 0, 0}}
		rayHit, _ := engine.Raycast(ray, filter)
		if sphereHit, _ := engine.CastSphere(ray, 0.2, filter); rayHit.ID != expected || sphereHit.ID != expected {
			t.Errorf("%+v: the ray hit %d and the sphere %d, expected %d", filter, rayHit.ID, sphereHit.ID, expected)
		}
	}
	runItems(t, engine, items...)
	check(raycast.Filter{Ignore: 1}, 2)
	check(raycast.Filter{Ignore: 2, IgnoreChildren: true}, 1)
	check(raycast.Filter{IgnoreChildren: true}, 1)
	// A cast reads the last frame's hierarchy, and not the component.
	items[2].Parent.ID = 0
	check(raycast.Filter{Ignore: 1, IgnoreChildren: true}, 4)
	runItems(t, engine, items...)
	check(raycast.Filter{Ignore: 1, IgnoreChildren: true}, 3)
	items[1].Parent.ID, items[2].Parent.ID = 3, 2
	for _, item := range items {
		engine.Add(item)
	}
	if engine.Frame(0) == nil {
		t.Error("a cycle of parents gave no error")
	}
	check(raycast.Filter{Ignore: 1, IgnoreChildren: true}, 4)
}
