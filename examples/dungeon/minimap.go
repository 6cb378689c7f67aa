package main

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// The size of the minimap's render target, in pixels.
const minimapWidth, minimapHeight = 336, 228

// A minimap is a second camera, which draws only the unlit symbols on minimapLayer into a texture.
type minimap struct {
	target *asset.Texture
	dot    *asset.Model
	items  []sinew.Item
}

func newMinimap(l *level, rows []string) *minimap {
	m := &minimap{target: asset.NewRenderTarget(minimapWidth, minimapHeight), dot: asset.Sphere(0.45)}
	center := mgl32.Vec3{float32(len(rows[0])-1) / 2, 10, float32(len(rows)-1) / 2}
	m.items = append(m.items, sinew.Item{
		Transform: &components.Transform{Position: center, Rotation: mgl32.QuatBetweenVectors(mgl32.Vec3{0, 0, 1}, up)},
		Camera:    &components.Camera{Height: float32(len(rows) + 1), Layers: 1 << minimapLayer, Target: m.target},
	})
	tile := asset.Plane(1, 1)
	for _, symbol := range []struct {
		cells string
		color mgl32.Vec3
	}{{"#O", mgl32.Vec3{0.3, 0.27, 0.22}}, {"|", mgl32.Vec3{0.1, 0.1, 0.11}}, {"~c", mgl32.Vec3{0.02, 0.15, 0.3}}} {
		for _, cell := range symbol.cells {
			for _, position := range l.markers[cell] {
				m.items = append(m.items, newMinimapSymbol(tile, position, symbol.color))
			}
		}
	}
	return m
}

// submitItems adds the camera, the level's symbols and a dot for each actor to the engine's next frame.
func (m *minimap) submitItems(engine *sinew.Engine, hero *actor, enemies []*actor) {
	for _, item := range m.items {
		engine.Add(item)
	}
	engine.Add(newMinimapSymbol(m.dot, hero.Transform.Position, mgl32.Vec3{1, 0.8, 0.3}))
	for _, enemy := range enemies {
		engine.Add(newMinimapSymbol(m.dot, enemy.Transform.Position, mgl32.Vec3{0.8, 0.03, 0.02}))
	}
}

// newMinimapSymbol returns an entity that only the minimap's camera draws. It is above the fog.
func newMinimapSymbol(model *asset.Model, position, color mgl32.Vec3) sinew.Item {
	return sinew.Item{
		Transform: &components.Transform{Position: position.Add(up.Mul(5))}, Mesh: &components.Mesh{Model: model, Layer: minimapLayer},
		Material: &components.Material{Shader: components.ShaderUnlit, Color: components.Some(color.Vec4(1)), NoShadow: true},
	}
}
