//go:build cgo && linux && !wayland

package window

import (
	"errors"
	"image"
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
)

func TestImageHasTheViewportsAndOverlayOfAWindow(t *testing.T) {
	engine, err := sinew.New(sinew.Options{Window: openWindowFixture(t, Options{Width: 96, Height: 64}).Window})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	engine.Renderer().Environment.Background = components.Some(mgl32.Vec3{0, 0, 1})
	engine.Add(sinew.Item{Camera: &components.Camera{Viewport: components.Some(components.Viewport{X: 0.5, Width: 0.5, Height: 1})}})
	engine.Overlay().Rect(0, 0, 96, 8, color.White)
	frameErr := engine.Frame(0)
	pixels, err := engine.Image()
	if frameErr != nil || err != nil {
		t.Fatal(errors.Join(frameErr, err))
	}
	for point, expected := range map[image.Point]color.RGBA{{47, 32}: {A: 255}, {48, 32}: {B: 255, A: 255}, {48, 4}: {R: 255, G: 255, B: 255, A: 255}} {
		if actual := pixels.RGBAAt(point.X, point.Y); actual != expected {
			t.Errorf("pixel %v is %v, expected %v", point, actual, expected)
		}
	}
}
