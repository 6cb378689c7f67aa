package bench

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// BenchmarkMaterialLayers times each pass on the GPU at 1920×1080, for a PBR wall that fills the image under the sun and sky.
func BenchmarkMaterialLayers(b *testing.B) {
	addClearcoat := func(m *asset.Material) { m.Clearcoat = 1 }
	addSheen := func(m *asset.Material) { m.SheenColor, m.SheenRoughness = mgl32.Vec3{1, 1, 1}, 0.5 }
	addIridescence := func(m *asset.Material) { m.Iridescence = 1 }
	addAnisotropy := func(m *asset.Material) { m.Anisotropy = 1 }
	addDiffuseTransmission := func(m *asset.Material) { m.DiffuseTransmission = 0.5 }
	addTransmission := func(m *asset.Material) { m.Transmission, m.Roughness = 1, 0 }
	type changes = []func(*asset.Material)
	for _, scene := range []struct {
		name    string
		changes changes
	}{
		{"no layers", nil},
		{"clearcoat", changes{addClearcoat}},
		{"sheen", changes{addSheen}},
		{"iridescence", changes{addIridescence}},
		{"anisotropy", changes{addAnisotropy}},
		{"diffuse transmission", changes{addDiffuseTransmission}},
		{"all five", changes{addClearcoat, addSheen, addIridescence, addAnisotropy, addDiffuseTransmission}},
		{"thin transmission", changes{addTransmission}},
		{"thin glass shader", changes{addTransmission, func(m *asset.Material) { m.PBR = false }}},
	} {
		b.Run(scene.name, func(b *testing.B) {
			wall := asset.Box(10, 10, 1)
			wall.Materials[0].PBR, wall.Materials[0].Roughness = true, 0.4
			for _, change := range scene.changes {
				change(wall.Materials[0])
			}
			reportPassTimes(b, newEngine(b, sinew.Options{Width: 1920, Height: 1080, Profile: true}), []sinew.Item{
				{Transform: &components.Transform{Position: mgl32.Vec3{0, 0, 3}}, Camera: &components.Camera{}},
				{Mesh: &components.Mesh{Model: wall}},
			})
		})
	}
}
