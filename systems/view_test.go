package systems_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
)

// newViewFromPositiveX looks along -X from (10, 0, 0), so that -Z is to its right.
func newViewFromPositiveX(t *testing.T, camera components.Camera) systems.View {
	t.Helper()
	transform := components.LookAt(mgl32.Vec3{10, 0, 0}, mgl32.Vec3{})
	view, err := systems.NewView(camera, transform.Matrix(), 200, 100)
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func TestProjectIsInverseOfRay(t *testing.T) {
	// Both cameras show 20 m from bottom to top at the origin, at 5 pixels a metre.
	for _, camera := range []components.Camera{{FOV: math.Pi / 2}, {FOV: math.Pi / 2, Far: 50}, {Height: 20}} {
		view, point := newViewFromPositiveX(t, camera), mgl32.Vec3{0, 2, -4}
		pixel, ok := view.Project(point)
		if !ok || pixel.Sub(mgl32.Vec2{120, 40}).Len() > 1e-3 {
			t.Errorf("%+v: projected to %v, %v", camera, pixel, ok)
		}
		if ray := view.Ray(pixel); ray.At(point.Sub(ray.Origin).Len()).Sub(point).Len() > 1e-4 {
			t.Errorf("%+v: the ray %v misses the point", camera, ray)
		}
		if _, ok := view.Project(mgl32.Vec3{11, 0, 0}); ok {
			t.Errorf("%+v: a point behind the camera was projected", camera)
		}
	}
}

func TestInvalidCamerasAreRejected(t *testing.T) {
	for _, camera := range []components.Camera{{FOV: 60}, {Near: -1}, {Near: 5, Far: 2}, {Far: float32(math.NaN())}} {
		if _, err := systems.NewView(camera, mgl32.Ident4(), 1, 1); err == nil {
			t.Errorf("%+v was accepted, expected an error", camera)
		}
	}
}
