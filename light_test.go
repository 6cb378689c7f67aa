package sinew_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestOnlyDirectionalLightReplacesDefaultLight(t *testing.T) {
	engine, mesh := newEngine(t, sinew.Options{}), components.Mesh{Model: asset.Box(1, 1, 1)}
	render := func(light *components.Light) []byte {
		engine.Add(sinew.Item{Mesh: &mesh})
		engine.Add(sinew.Item{Light: light, Transform: &components.Transform{Position: mgl32.Vec3{0, 50, 0}}})
		requireNoError(t, engine.Frame(0))
		return bytes.Clone(must(engine.Image()).Pix)
	}
	defaultImage := render(nil)
	if !bytes.Equal(defaultImage, render(&components.Light{Kind: asset.PointLight, Intensity: 2, Range: 1})) {
		t.Error("a point light that is out of range changed the image")
	}
	if bytes.Equal(defaultImage, render(&components.Light{Intensity: 0})) {
		t.Error("a directional light of intensity 0 did not replace the default light")
	}
}

func TestSpotAngleInDegreesIsReportedAndFrameIsDrawn(t *testing.T) {
	engine := newEngine(t, sinew.Options{})
	engine.Add(sinew.Item{Shape: &components.Shape{}, Light: &components.Light{Kind: asset.SpotLight, OuterAngle: components.Float(30)}})
	if err := engine.Frame(0); err == nil || !strings.Contains(err.Error(), "radians") || engine.Stats().Visible != 1 {
		t.Errorf("%d drawn, with the error %v", engine.Stats().Visible, err)
	}
}
