package bench

import (
	"slices"
	"testing"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/loaders"
)

// BenchmarkMaterialShaders times the passes at 1920×1080, with each example shader on the floor and on 100 walking figures.
func BenchmarkMaterialShaders(b *testing.B) {
	field := newFigureField(b)
	for _, name := range []string{"none", "dissolve", "ripple", "toon"} {
		b.Run(name, func(b *testing.B) {
			engine, items := newEngine(b, sinew.Options{Width: 1920, Height: 1080, Profile: true}), slices.Clone(field)
			var material components.Material
			if name != "none" {
				var err error
				material.Custom.Shader, err = loaders.MaterialShader(examples.Materials, "materials/"+name+".materialShader")
				requireNoError(b, err)
			}
			for i := range items {
				items[i].Material = &material
			}
			reportPassTimes(b, engine, items)
		})
	}
}
