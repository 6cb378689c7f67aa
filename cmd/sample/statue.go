package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/window"
)

// statue is the glass figure in the middle of the park.
type statue struct {
	entity    ecs.Entity
	materials *ecs.Map[components.Material]
}

func addStatue(world *ecs.World, figure *asset.Model) *statue {
	const plinth = 0.8 // its height
	glass := components.Material{
		Shader: components.ShaderGlass,
		Glass: components.Glass{
			IOR: components.Float(1.3), Roughness: components.Float(0), Dispersion: components.Float(0),
			Tint: components.Some(mgl32.Vec3{0.45, 0.85, 0.9}), AbsorptionDistance: components.Float(1.2),
		},
	}
	marble := components.Material{Color: components.Some(mgl32.Vec4{0.85, 0.8, 0.72, 1}), Bump: 0.1}
	gold := components.Material{Color: components.Some(mgl32.Vec4{0.9, 0.55, 0.1, 1}), Metallic: components.Float(1), Roughness: components.Float(0.3)}

	shapes := ecs.NewMap3[components.Transform, components.Shape, components.Material](world)
	at := func(position mgl32.Vec3, height float32) *components.Transform {
		return &components.Transform{Position: position.Add(mgl32.Vec3{0, height, 0})}
	}
	var center mgl32.Vec3
	shapes.NewEntity(at(center, plinth/2), &components.Shape{Kind: components.Cylinder, Radius: components.Float(1.3), Height: components.Float(plinth), Rounding: 0.08}, &marble)
	shapes.NewEntity(at(center, 0.1), &components.Shape{Kind: components.Torus, Radius: components.Float(1.36), Tube: components.Float(0.14)}, &gold)
	for i := range 4 {
		position := getCirclePoint(math.Pi*(float64(i)+0.7)/2, 3.3)
		shapes.NewEntity(at(position, 0.35), &components.Shape{Kind: components.Box, Size: components.Some(mgl32.Vec3{0.6, 0.7, 0.6}), Rounding: 0.06}, &marble)
		shapes.NewEntity(at(position, 1.12), &components.Shape{Radius: components.Float(0.42)}, &components.Material{Shader: components.ShaderGlass})
	}

	entity := ecs.NewMap4[components.Transform, components.Mesh, components.Animator, components.Material](world).NewEntity(
		&components.Transform{Position: mgl32.Vec3{0, plinth, 0}, Scale: components.Some(mgl32.Vec3{3.2, 3.2, 3.2})},
		&components.Mesh{Model: figure}, &components.Animator{Clip: "Wave", Time: 0.9, Speed: components.Float(0.5)}, &glass,
	)
	return &statue{entity, ecs.NewMap[components.Material](world)}
}

// handleInput changes the statue's material, which is plain data that the next frame reads.
func (s *statue) handleInput(input *window.Window) {
	material := s.materials.Get(s.entity)
	glass := &material.Glass
	cycleValue(input.Pressed(window.KeySpace), &material.Shader, components.ShaderGlass, components.ShaderLambert, components.ShaderPhong, components.ShaderPBR)
	cycleValue(input.Pressed(window.Key1), &glass.IOR.Value, 1.3, 1.5, 2.4, 1.05)
	cycleValue(input.Pressed(window.Key2), &glass.Roughness.Value, 0, 0.25, 0.6)
	cycleValue(input.Pressed(window.Key3), &glass.Dispersion.Value, 0, 1, 5)
	cycleValue(input.Pressed(window.Key4), &glass.Grain, 0, 0.3, 1)
	cycleValue(input.Pressed(window.Key5), &glass.AbsorptionDistance.Value, 1.2, 0.4, 20)
}

func (s *statue) formatCaption() string {
	material := s.materials.Get(s.entity)
	glass := &material.Glass
	return fmt.Sprintf("Statue: [Space] %v   [1] index %v   [2] frost %v   [3] dispersion %v   [4] grain %v   [5] tinted over %v m",
		material.Shader, glass.IOR.Value, glass.Roughness.Value, glass.Dispersion.Value, glass.Grain, glass.AbsorptionDistance.Value)
}

func cycleValue[T comparable](pressed bool, value *T, choices ...T) {
	if pressed {
		*value = choices[(slices.Index(choices, *value)+1)%len(choices)]
	}
}
