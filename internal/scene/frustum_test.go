package scene_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

func TestFrustum(t *testing.T) {
	camera := components.LookAt(mgl32.Vec3{10, 0, 0}, mgl32.Vec3{})
	view, err := systems.NewView(components.Camera{FOV: math.Pi / 2, Far: 50}, camera.Matrix(), 200, 100)
	if err != nil {
		t.Fatal(err)
	}
	frustum := scene.NewFrustum(view.WorldToClip())
	// A cube of side 2 at the origin's distance leaves the view once its far edge does, 11 m from the camera.
	for center, expected := range map[mgl32.Vec3]bool{
		{}: true, {0, 11.9, 0}: true, {0, 12.1, 0}: false, {0, 0, -22.9}: true, {0, 0, 23.1}: false,
		{10.9, 0, 0}: true, {11.1, 0, 0}: false, {-40.9, 0, 0}: true, {-41.1, 0, 0}: false,
	} {
		if frustum.IntersectsBox(&asset.Bounds{Min: center.Sub(mgl32.Vec3{1, 1, 1}), Max: center.Add(mgl32.Vec3{1, 1, 1})}) != expected {
			t.Errorf("a cube at %v: expected %v", center, expected)
		}
	}
	if empty := asset.EmptyBounds(); frustum.IntersectsBox(&empty) {
		t.Error("an empty box is in view")
	}
}
