package main

import (
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/loaders"
)

// newMaterialShaderStrip shows the example shaders.
func newMaterialShaderStrip() (s strip, err error) {
	ring := &components.Shape{Kind: components.Torus, Radius: components.Float(0.45)}
	s = strip{"material-shaders", []tile{
		{label: "dissolve", subject: figure}, {label: "dissolve", shape: ring, material: phong(components.Material{})},
		{label: "ripple", material: phong(components.Material{})}, {label: "toon", material: phong(components.Material{})},
	}}
	for i := 0; i < len(s.tiles) && err == nil; i++ {
		s.tiles[i].material.Custom.Shader, err = loaders.MaterialShader(examples.Materials, "materials/"+s.tiles[i].label+".materialShader")
	}
	return s, err
}
