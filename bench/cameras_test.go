package bench

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// BenchmarkCameras times the passes of several cameras at 1920×1080. Passes of one label are summed.
func BenchmarkCameras(b *testing.B) {
	field := newFigureField(b)
	divide := func(columnCount, rowCount int) (cameras []sinew.Item) {
		width, height := 1/float32(columnCount), 1/float32(rowCount)
		for i := range columnCount * rowCount {
			viewport := components.Viewport{X: float32(i%columnCount) * width, Y: float32(i/columnCount) * height, Width: width, Height: height}
			eye := components.LookAt(mgl32.Vec3{float32(i), 1.5, 3.35}, mgl32.Vec3{0, 1.2, -8})
			cameras = append(cameras, sinew.Item{Transform: &eye, Camera: &components.Camera{Viewport: components.Some(viewport)}})
		}
		return cameras
	}
	material := asset.NewMaterial()
	material.BaseColorMap.Texture = asset.NewRenderTarget(512, 512)
	monitor, err := asset.FromGeometry(&asset.Geometry{
		Positions: []mgl32.Vec3{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, UVs: []mgl32.Vec2{{0, 1}, {1, 1}, {0, 0}}, Material: material,
	})
	requireNoError(b, err)
	above := components.LookAt(mgl32.Vec3{0, 20, -9}, mgl32.Vec3{0, 0, -10})
	for _, c := range []struct {
		name    string
		cameras []sinew.Item
	}{
		{"one", field[:1]},
		{"2 viewports", divide(2, 1)},
		{"4 viewports", divide(2, 2)},
		{"512×512 target", []sinew.Item{
			field[0], {Transform: &above, Camera: &components.Camera{Height: 20, Target: material.BaseColorMap.Texture}}, {Mesh: &components.Mesh{Model: monitor}},
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			reportPassTimes(b, newEngine(b, sinew.Options{Width: 1920, Height: 1080, Profile: true}), slices.Concat(c.cameras, field[1:]))
		})
	}
}
