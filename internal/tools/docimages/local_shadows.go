package main

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func newLightTile(label string, position mgl32.Vec3, light components.Light) tile {
	transform := components.LookAt(position, mgl32.Vec3{0, 0.5, 0})
	light.Color, light.Range = components.Some(mgl32.Vec3{1, 0.75, 0.45}), 8
	bulb := sinew.Item{Transform: &transform, Light: &light, Shape: &components.Shape{Radius: components.Float(0.04)}, Material: &lamp}
	return tile{label: label, subject: figure, extra: []sinew.Item{bulb}, environment: environment{NoSun: true, Ambient: night}}
}

var localShadowStrip = strip{"local-shadows", []tile{
	newLightTile("NoShadow", mgl32.Vec3{0.4, 1, 1}, components.Light{Kind: asset.PointLight, Intensity: 9, NoShadow: true}),
	newLightTile("point", mgl32.Vec3{0.4, 1, 1}, components.Light{Kind: asset.PointLight, Intensity: 9}),
	newLightTile("point, behind", mgl32.Vec3{0.3, 1.2, -0.9}, components.Light{Kind: asset.PointLight, Intensity: 5}),
	newLightTile("spot", mgl32.Vec3{-1.2, 2, 1.8}, components.Light{Kind: asset.SpotLight, Intensity: 30, InnerAngle: 0.3, OuterAngle: components.Float(0.4)}),
}}
