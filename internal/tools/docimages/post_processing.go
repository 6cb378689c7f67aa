package main

import (
	"embed"
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
)

type environment = components.Environment

var (
	lamp  = components.Material{Color: components.Some(mgl32.Vec4{3: 1}), Emissive: mgl32.Vec3{6, 1.2, 0.2}}
	cyan  = components.Some(mgl32.Vec4{0, 1, 1, 1})
	night = components.Float(0.06)
)

func newBloomTile(label string, intensity float32) tile {
	ring := &components.Shape{Kind: components.Torus, Radius: components.Float(0.4), Tube: components.Float(0.03)}
	return tile{label: label, shape: ring, material: lamp, environment: environment{NoSun: true, Ambient: night, Bloom: components.Bloom{Intensity: intensity}}}
}

func newOcclusionTile(label string, intensity, radius float32) tile {
	occlusion := components.AmbientOcclusion{Intensity: intensity, Radius: components.Float(radius)}
	return tile{label: label, subject: figure, environment: environment{NoSun: true, Ambient: components.Float(1.4), AmbientOcclusion: occlusion}}
}

//go:embed ink.postShader
var postShaders embed.FS

// newInkTile panics if the embedded shader is invalid.
func newInkTile(saturation, ink float32) tile {
	shader, err := loaders.PostShader(postShaders, "ink.postShader")
	effect := components.PostEffect{Shader: shader}
	if err = errors.Join(err, effect.Set("saturation", saturation), effect.Set("ink", ink)); err != nil {
		panic(err)
	}
	return tile{label: fmt.Sprintf("saturation %g, ink %g", saturation, ink), subject: figure, environment: environment{PostEffect: effect}}
}

var postProcessingStrips = []strip{
	{"post-tone-map", []tile{
		{label: "neutral", subject: figure, material: lamp},
		{label: "agx", subject: figure, material: lamp, environment: environment{ToneMap: components.ToneMapAgX}},
		{label: "aces", subject: figure, material: lamp, environment: environment{ToneMap: components.ToneMapACES}},
		{label: "NoToneMap", subject: figure, material: lamp, environment: environment{NoToneMap: true}},
	}},
	{"post-bloom", []tile{newBloomTile("Intensity 0", 0), newBloomTile("0.2", 0.2), newBloomTile("0.5", 0.5), newBloomTile("1", 1)}},
	{"post-fog", []tile{
		{label: "Density 0.2", subject: figure, environment: environment{Fog: components.Fog{Density: 0.2}}},
		{label: "Density 1, Start 2.5", subject: figure, environment: environment{Fog: components.Fog{Density: 1, Start: 2.5}}},
		{label: "Density 3, HeightFalloff 6", subject: figure, environment: environment{Fog: components.Fog{Density: 3, HeightFalloff: 6}}},
		{label: "the same, with glass", material: glass(options{}), environment: environment{Fog: components.Fog{Density: 3, HeightFalloff: 6}}},
	}},
	{"post-outline", []tile{
		{label: "Width 1", subject: figure, material: components.Material{Outline: components.Outline{Width: 1, Color: cyan}}},
		{label: "Width 4", subject: figure, material: components.Material{Outline: components.Outline{Width: 4, Color: cyan}}},
		{label: "in the floor", subject: sunkenFigure, material: components.Material{Outline: components.Outline{Width: 2, Color: cyan}}},
		{label: "ThroughWalls", subject: sunkenFigure, material: components.Material{Outline: components.Outline{Width: 2, Color: cyan, ThroughWalls: true}}},
	}},
	{"post-shader", []tile{newInkTile(1, 0), newInkTile(0, 0), newInkTile(1, 1), newInkTile(0.3, 1)}},
	{"post-occlusion", []tile{
		newOcclusionTile("Intensity 0", 0, 0.5), newOcclusionTile("1", 1, 0.5), newOcclusionTile("2", 2, 0.5), newOcclusionTile("2, Radius 0.15", 2, 0.15),
	}},
}
