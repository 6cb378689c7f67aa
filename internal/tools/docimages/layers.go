package main

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func newLayerStrip() strip {
	newTile := func(label string, configure func(*asset.Material)) tile {
		sphere := asset.Sphere(0.5)
		configure(sphere.Materials[0])
		return tile{label: label, mesh: &components.Mesh{Model: sphere}}
	}
	return strip{"material-layers", []tile{
		newTile("Clearcoat", func(m *asset.Material) {
			m.BaseColor, m.Metallic, m.Roughness, m.Clearcoat = mgl32.Vec4{0.6, 0.02, 0.02, 1}, 1, 0.5, 1
		}),
		newTile("SheenColor", func(m *asset.Material) {
			m.BaseColor, m.SheenColor, m.SheenRoughness = mgl32.Vec4{0.02, 0.01, 0.15, 1}, mgl32.Vec3{1, 0.5, 0.9}, 0.5
		}),
		newTile("Iridescence", func(m *asset.Material) {
			m.BaseColor, m.Metallic, m.Roughness, m.Iridescence, m.IridescenceIOR = mgl32.Vec4{0.5, 0.5, 0.5, 1}, 1, 0.25, 1, 1.8
		}),
		newTile("Anisotropy", func(m *asset.Material) { m.Metallic, m.Roughness, m.Anisotropy = 1, 0.2, 0.8 }),
	}}
}
