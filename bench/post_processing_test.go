package bench

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
)

// BenchmarkPostProcessing times the passes with each effect at 1920×1080. Fog adds to the opaque pass, and a tone map to the present pass.
func BenchmarkPostProcessing(b *testing.B) {
	type environment = components.Environment
	field := newFigureField(b)
	shader, err := loaders.PostShader(fstest.MapFS{"depth.postShader": {Data: []byte(
		"fn shade_pixel(input: PixelInput) -> vec4f { return vec4(input.color.rgb * fract(input.depth), 1.0); }",
	)}}, "depth.postShader")
	requireNoError(b, err)
	for _, effect := range []struct {
		name          string
		environment   environment
		outlinedCount int
	}{
		{name: "none"},
		{name: "AgX", environment: environment{ToneMap: components.ToneMapAgX}},
		{name: "ACES", environment: environment{ToneMap: components.ToneMapACES}},
		{name: "bloom", environment: environment{Bloom: components.Bloom{Intensity: 0.5}}},
		{name: "height fog", environment: environment{Fog: components.Fog{Density: 0.1, HeightFalloff: 0.5}}},
		{name: "ambient occlusion", environment: environment{AmbientOcclusion: components.AmbientOcclusion{Intensity: 1}}},
		{name: "post shader", environment: environment{PostEffect: components.PostEffect{Shader: shader}}},
		{name: "1 outline", outlinedCount: 1},
		{name: "100 outlines", outlinedCount: 100},
	} {
		b.Run(effect.name, func(b *testing.B) {
			engine, items := newEngine(b, sinew.Options{Width: 1920, Height: 1080, Profile: true}), slices.Clone(field)
			engine.Renderer().Environment = effect.environment
			for i := range effect.outlinedCount {
				items[len(items)-1-i].Material = &components.Material{Outline: components.Outline{Width: 3}}
			}
			reportPassTimes(b, engine, items)
		})
	}
}
