package main

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// partColors contains linear colours for the character's parts, by name.
var partColors = map[string][]mgl32.Vec3{
	"Skin": {{0.86, 0.56, 0.4}, {0.78, 0.44, 0.27}, {0.56, 0.28, 0.14}, {0.34, 0.15, 0.07}, {0.2, 0.085, 0.042}},
	"Hair": {{0.13, 0.05, 0.022}, {0.02, 0.016, 0.016}, {0.05, 0.025, 0.015}, {0.62, 0.38, 0.1}, {0.42, 0.1, 0.02}, {0.5, 0.5, 0.52}},
	"Shirt": {
		{0.86, 0.2, 0.06}, {0.9, 0.55, 0.04}, {0.03, 0.42, 0.4}, {0.05, 0.24, 0.7}, {0.66, 0.04, 0.06},
		{0.85, 0.3, 0.42}, {0.22, 0.46, 0.08}, {0.28, 0.12, 0.55}, {0.25, 0.55, 0.85}, {0.04, 0.05, 0.09},
	},
	"Trousers": {{0.04, 0.085, 0.19}, {0.1, 0.2, 0.38}, {0.03, 0.03, 0.04}, {0.36, 0.25, 0.13}, {0.1, 0.13, 0.06}},
	"Shoes":    {{0.03, 0.3, 0.32}, {0.6, 0.04, 0.03}, {0.03, 0.03, 0.04}, {0.8, 0.5, 0.05}},
}

// newRandomOutfit recolours one character. All characters still share the model, and are drawn as instances.
func newRandomOutfit(model *asset.Model, random randomSource) (parts []components.Part) {
	for _, part := range model.Parts {
		if choices := partColors[part.Name]; choices != nil {
			// A Material's colour multiplies the model's own, so divide that out.
			target, baseColor := choices[random.IntN(len(choices))], model.Materials[model.Primitives[part.Primitive].Material].BaseColor
			tint := mgl32.Vec4{target[0] / baseColor[0], target[1] / baseColor[1], target[2] / baseColor[2], 1}
			parts = append(parts, components.Part{Name: part.Name, Material: &components.Material{Color: components.Some(tint)}})
		}
	}
	return parts
}
