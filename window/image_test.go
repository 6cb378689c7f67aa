//go:build cgo && linux && !wayland

package window

import (
	"bytes"
	"errors"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
)

func TestImageHasTheEnvironmentAndLinesOfItsFrame(t *testing.T) {
	var images [2][]byte
	for i, options := range []sinew.Options{{Width: 96, Height: 64}, {Window: openWindowFixture(t, Options{Width: 96, Height: 64}).Window}} {
		engine, err := sinew.New(options)
		if err != nil {
			t.Fatal(err)
		}
		engine.Renderer().Environment.ToneMap = components.ToneMapAgX
		engine.DebugLines().DrawLine(mgl32.Vec3{-1, 0, -1}, mgl32.Vec3{1, 0, -1}, systems.LineStyle{})
		engine.Add(sinew.Item{Camera: &components.Camera{}})
		frameErr := engine.Frame(0)
		engine.Renderer().Environment = components.Environment{Bloom: components.Bloom{Intensity: 1}}
		pixels, err := engine.Image()
		if engine.Close(); frameErr != nil || err != nil {
			t.Fatal(errors.Join(frameErr, err))
		}
		images[i] = pixels.Pix
	}
	if !bytes.Equal(images[0], images[1]) {
		t.Error("the window's image differs from the offscreen one")
	}
}
