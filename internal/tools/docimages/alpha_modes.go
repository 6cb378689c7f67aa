package main

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
)

func newAlphaModeStrip() strip {
	s := strip{name: "alpha-modes"}
	for mode := components.AlphaBlend; mode <= components.AlphaMultiply; mode++ {
		material := components.Material{Shader: components.ShaderUnlit, AlphaMode: mode, Color: components.Some(mgl32.Vec4{0.7, 0.2, 0.02, 0.6})}
		s.tiles = append(s.tiles, tile{label: mode.String(), subject: ball, material: material})
	}
	sorted := phong(components.Material{AlphaMode: components.AlphaBlend, Fade: 0.3})
	s.tiles = append(s.tiles, tile{label: "blend, sorted triangles", subject: figure, material: sorted})
	return s
}
