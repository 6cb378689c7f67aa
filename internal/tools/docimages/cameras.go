package main

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func newCameraStrip() (strip, error) {
	newCamera := func(eye mgl32.Vec3, camera components.Camera) sinew.Item {
		return sinew.Item{Transform: new(components.LookAt(eye, mgl32.Vec3{0, 0.8, 0.2})), Camera: &camera}
	}
	inset, target := components.Some(components.Viewport{X: 0.58, Y: 0.58, Width: 0.4, Height: 0.4}), asset.NewRenderTarget(256, 256)
	monitor, err := newMonitor(target)
	ring := sinew.Item{
		Transform: newTransform(0, 0.6, 0.2), Material: &components.Material{Color: components.Some(mgl32.Vec4{0.1, 0.8, 0.2, 1})},
		Shape: &components.Shape{Kind: components.Torus, Radius: components.Float(0.4), Tube: components.Float(0.05), Layer: 1},
	}
	return strip{"cameras", []tile{
		{label: "Viewport", subject: figure, extra: []sinew.Item{newCamera(mgl32.Vec3{2, 1.6, 0.8}, components.Camera{Viewport: inset})}},
		{label: "Target", subject: figure, extra: []sinew.Item{
			newCamera(mgl32.Vec3{-0.9, 1.2, 1.4}, components.Camera{Target: target}),
			{Transform: withRotation(newTransform(0.62, 0.95, -0.4), -0.4, mgl32.Vec3{0, 1, 0}), Mesh: &components.Mesh{Model: monitor}},
		}},
		{label: "Layers", subject: figure, extra: []sinew.Item{ring, newCamera(mgl32.Vec3{0, 1.8, 1.8}, components.Camera{Viewport: inset, Layers: 1 << 1})}},
	}}, err
}

// newMonitor returns a square that emits texture.
func newMonitor(texture *asset.Texture) (*asset.Model, error) {
	material := asset.NewMaterial()
	material.BaseColor, material.Emissive, material.EmissiveMap.Texture = mgl32.Vec4{3: 1}, mgl32.Vec3{1, 1, 1}, texture
	return asset.FromGeometry(&asset.Geometry{
		Positions: []mgl32.Vec3{{-0.4, 0.4, 0}, {-0.4, -0.4, 0}, {0.4, -0.4, 0}, {0.4, 0.4, 0}},
		UVs:       []mgl32.Vec2{{0, 0}, {0, 1}, {1, 1}, {1, 0}},
		Indices:   []uint32{0, 1, 2, 0, 2, 3},
		Material:  material,
	})
}
