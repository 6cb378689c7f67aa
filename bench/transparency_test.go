package bench

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

// BenchmarkTransparency times the passes at 1920×1080, with each alpha mode on 100 walking figures and on a domain of
// 100,000 small squares. The camera moves in every frame, so that nothing stays sorted.
func BenchmarkTransparency(b *testing.B) {
	field := newFigureField(b)
	background, figures := field[:2], field[2:]
	positions := make([]mgl32.Vec3, 100_000)
	for i := range positions {
		positions[i] = mgl32.Vec3{float32(i%100)*0.1 - 5, float32(i/100%10) * 0.3, -2 - float32(i/1000)*0.1}
	}
	points := []sinew.Item{{
		ID: 1, Mesh: &components.Mesh{Model: asset.Plane(0.03, 0.03)},
		Domain: &components.Domain{Graph: procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": positions}})},
	}}
	for mode := components.AlphaBlend; mode <= components.AlphaMultiply; mode++ {
		for i, subjects := range [][]sinew.Item{figures, points} {
			b.Run(mode.String()+[]string{"/figures", "/points"}[i], func(b *testing.B) {
				engine, items := newEngine(b, sinew.Options{Width: 1920, Height: 1080, Profile: true}), slices.Concat(background, subjects)
				material := components.Material{AlphaMode: mode, Color: components.Some(mgl32.Vec4{1, 0.5, 0.2, 0.5})}
				for k := len(background); k < len(items); k++ {
					items[k].Material = &material
				}
				offset := float32(0.01)
				reportChangingPassTimes(b, engine, items, func() { items[0].Transform.Position[2], offset = items[0].Transform.Position[2]+offset, -offset })
			})
		}
	}
}
