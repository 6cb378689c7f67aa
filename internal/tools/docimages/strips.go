package main

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
)

type strip struct {
	name  string
	tiles []tile
}

type tile struct {
	label       string
	subject     subject
	shape       *components.Shape // instead of the subject
	mesh        *components.Mesh  // instead of the subject's
	material    components.Material
	environment components.Environment
	extra       []sinew.Item
	annotate    func(*sinew.Engine) // called before the frame
	update      func() error        // likewise, to change an asset
}

type options = components.Glass

func glass(g options) components.Material {
	return components.Material{Shader: components.ShaderGlass, Glass: g}
}

// sweep is a strip of one subject at each of some values.
func sweep(name, label string, subject subject, material func(float32) components.Material, values ...float32) strip {
	s := strip{name: name}
	for _, value := range values {
		s.tiles = append(s.tiles, tile{label: fmt.Sprintf("%s %g", label, value), subject: subject, material: material(value)})
	}
	return s
}

// glassSweep is sweep for glass that differs from base in the field that setOption sets.
func glassSweep(name, label string, subject subject, base options, setOption func(*options, float32), values ...float32) strip {
	return sweep(name, label, subject, func(value float32) components.Material {
		setOption(&base, value)
		return glass(base)
	}, values...)
}

func shapes(name string, material components.Material) strip {
	return strip{name, []tile{
		{label: "Box", shape: &components.Shape{Kind: components.Box, Size: components.Some(mgl32.Vec3{0.8, 0.8, 0.8}), Rounding: 0.1}, material: material},
		{label: "Torus", shape: &components.Shape{Kind: components.Torus, Radius: components.Float(0.45)}, material: material},
		{label: "Capsule", shape: &components.Shape{Kind: components.Capsule, Radius: components.Float(0.3)}, material: material},
		{label: "Cylinder", shape: &components.Shape{Kind: components.Cylinder, Radius: components.Float(0.38), Height: components.Float(0.9), Rounding: 0.03}, material: material},
	}}
}

var (
	jade  = mgl32.Vec4{0.1, 0.55, 0.35, 1}
	green = mgl32.Vec3{0.3, 0.8, 0.55}
	// Reflections show best on glass that transmits little.
	smoked = options{IOR: components.Float(2), Tint: components.Some(mgl32.Vec3{0.03, 0.03, 0.04})}
)

func phong(m components.Material) components.Material {
	m.Shader, m.Color = components.ShaderPhong, components.Some(jade)
	return m
}

var strips = []strip{
	{"material-shader", []tile{
		{label: "pbr", subject: figure},
		{label: "lambert", subject: figure, material: components.Material{Shader: components.ShaderLambert}},
		{label: "phong", subject: figure, material: components.Material{Shader: components.ShaderPhong}},
		{label: "glass", subject: figure, material: glass(options{})},
	}},
	sweep("material-metal", "Metallic 1, Roughness", ball, func(v float32) components.Material {
		return components.Material{Color: components.Some(mgl32.Vec4{1, 0.77, 0.34, 1}), Metallic: components.Float(1), Roughness: components.Float(v)}
	}, 0.05, 0.25, 0.5, 1),
	sweep("material-roughness", "Roughness", ball, func(v float32) components.Material {
		return components.Material{Color: components.Some(mgl32.Vec4{0.1, 0.55, 0.35, 1}), Roughness: components.Float(v)}
	}, 0.05, 0.25, 0.5, 1),
	sweep("material-shininess", "Shininess", ball, func(v float32) components.Material { return phong(components.Material{Shininess: components.Float(v)}) }, 4, 16, 48, 400),
	sweep("material-bump", "Bump", ball, func(v float32) components.Material {
		return phong(components.Material{Bump: v, BumpScale: components.Float(20)})
	}, 0, 0.15, 0.4, 1),
	shapes("shapes", phong(components.Material{})),
	shapes("glass-shapes", glass(options{})),
	glassSweep("glass-ior", "IOR", ball, options{}, func(g *options, v float32) { g.IOR = components.Float(v) }, 1.05, 1.33, 1.5, 2.42),
	glassSweep("glass-dispersion", "Dispersion", block, options{}, func(g *options, v float32) { g.Dispersion = components.Float(v) }, 0, 1, 4, 12),
	glassSweep("glass-roughness", "Roughness", pane, options{}, func(g *options, v float32) { g.Roughness = components.Float(v) }, 0, 0.2, 0.35, 0.6),
	{"glass-anisotropy", []tile{
		{label: "Anisotropy 0.3", subject: pane, material: glass(options{Anisotropy: 0.3})},
		{label: "0.5", subject: pane, material: glass(options{Anisotropy: 0.5})},
		{label: "0.5 along Y", subject: pane, material: glass(options{Anisotropy: 0.5, AnisotropyDirection: mgl32.Vec3{0, 1, 0}})},
		{label: "0.5 along X+Y", subject: pane, material: glass(options{Anisotropy: 0.5, AnisotropyDirection: mgl32.Vec3{1, 1, 0}})},
	}},
	glassSweep("glass-tint", "AbsorptionDistance", block, options{Tint: components.Some(green)}, func(g *options, v float32) { g.AbsorptionDistance = components.Float(v) }, 4, 1, 0.4, 0.15),
	{"glass-walls", []tile{
		{label: "WallsSolid", material: glass(options{Tint: components.Some(green)})},
		{label: "WallsThin", material: glass(options{Tint: components.Some(green), Walls: components.WallsThin})},
		{label: "WallsSolid", subject: block, material: glass(options{Tint: components.Some(green)})},
		{label: "WallsThin", subject: block, material: glass(options{Tint: components.Some(green), Walls: components.WallsThin})},
	}},
	glassSweep("glass-reflection", "Reflection", ball, smoked, func(g *options, v float32) { g.Reflection = components.Float(v) }, 0, 0.3, 0.6, 1),
	glassSweep("glass-reflection-roughness", "ReflectionRoughness", ball, smoked, func(g *options, v float32) { g.ReflectionRoughness = components.Float(v) }, 0, 0.25, 0.45, 0.8),
	glassSweep("glass-highlight", "Highlight", ball, options{Tint: components.Some(green), ReflectionRoughness: components.Float(0.3)}, func(g *options, v float32) { g.Highlight = components.Float(v) }, 0, 1, 3, 10),
	glassSweep("glass-grain", "Grain", pane, options{}, func(g *options, v float32) { g.Grain = v }, 0, 0.15, 0.4, 1),
	glassSweep("glass-grain-scale", "GrainScale", pane, options{Grain: 0.4}, func(g *options, v float32) { g.GrainScale = components.Float(v) }, 3, 8, 20, 50),
}
