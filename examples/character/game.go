package main

import (
	"fmt"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/systems/raycast"
)

var up = mgl32.Vec3{0, 1, 0}

// The layers that ray casts filter by.
const staticLayer, characterLayer = 0, 1

type input struct {
	move, mouse       mgl32.Vec2
	run, swing, click bool
}

type game struct {
	engine *sinew.Engine
	world  *ecs.World
	rig    *rig
	orbit  components.Orbit

	characters *ecs.Map4[components.Transform, components.Mesh, components.Material, components.Animator]
	meshes     *ecs.Map3[components.Transform, components.Mesh, components.Material]
	transforms *ecs.Map[components.Transform]

	player, camera, selected ecs.Entity
	heading                  float32
	footprint                *asset.Model
	footprints               []ecs.Entity
	status                   string
}

func newGame(engine *sinew.Engine, hero *rig) *game {
	world, height := ecs.NewWorld(), hero.mesh.Model.Bounds.Size().Y()
	g := &game{
		engine: engine, world: world, rig: hero, footprint: asset.Box(0.07*height, 0.004, 0.14*height),
		orbit:      components.Orbit{Distance: 3.5 * height, Yaw: 0.4, Pitch: 0.35},
		characters: ecs.NewMap4[components.Transform, components.Mesh, components.Material, components.Animator](world),
		meshes:     ecs.NewMap3[components.Transform, components.Mesh, components.Material](world),
		transforms: ecs.NewMap[components.Transform](world),
	}
	g.camera = ecs.NewMap2[components.Transform, components.Camera](world).NewEntity(nil, nil)
	g.meshes.NewEntity(nil, &components.Mesh{Model: asset.Plane(400, 400), Layer: staticLayer}, &components.Material{Color: components.Some(mgl32.Vec4{0.3, 0.36, 0.2, 1})})

	mesh := hero.mesh
	mesh.Layer = characterLayer
	g.player = g.characters.NewEntity(nil, &mesh, nil, &components.Animator{
		Blend: &hero.gait, Events: hero.footsteps, IK: []components.IK{{Kind: components.Look, Joint: hero.head, Limit: components.Float(1)}},
	})
	for i := range 3 {
		position := mgl32.Vec3{float32(i-1) * 1.2 * height, 0, -1.5 * height}
		g.characters.NewEntity(&components.Transform{Position: position}, &mesh, nil, &components.Animator{Clip: hero.idle, Time: 0.7 * float64(i)})
	}
	g.addSword()
	return g
}

// addSword parents a grip to the player's hand socket, and the sword's parts to the grip.
func (g *game) addSword() {
	grip := ecs.NewMap2[components.Transform, components.Parent](g.world).NewEntity(&g.rig.grip, &components.Parent{ID: g.player.ID(), Joint: g.rig.hand})
	for _, part := range []struct {
		model *asset.Model
		y     float32
		color mgl32.Vec4
	}{
		{asset.Box(0.03, 0.16, 0.03), 0, mgl32.Vec4{0.15, 0.06, 0.02, 1}},
		{asset.Box(0.035, 0.025, 0.18), 0.09, mgl32.Vec4{0.8, 0.55, 0.1, 1}},
		{asset.Box(0.012, 0.65, 0.055), 0.42, mgl32.Vec4{0.75, 0.8, 0.85, 1}},
	} {
		entity := g.meshes.NewEntity(&components.Transform{Position: up.Mul(part.y)}, &components.Mesh{Model: part.model},
			&components.Material{Color: components.Some(part.color), Shader: components.ShaderPhong})
		ecs.NewMap[components.Parent](g.world).Add(entity, &components.Parent{ID: grip.ID()})
	}
}

func (g *game) frame(in input, seconds float64) error {
	if in.click {
		g.pick(in.mouse)
	}
	if err := g.steer(in, float32(seconds)); err != nil {
		return err
	}
	g.engine.Overlay().Text(12, 12, 18, color.Black, "WASD: walk   shift: run   space: swing   click: select   right drag: look\n"+g.status)
	if err := g.engine.Update(g.world, seconds); err != nil {
		return err
	}
	return g.leaveFootprints()
}

func moveToward(value, goal, step float32) float32 {
	return value + mgl32.Clamp(goal-value, -step, step)
}

func (g *game) steer(in input, seconds float32) error {
	transform, _, _, animator := g.characters.Get(g.player)
	walk, run := g.rig.gait.Points[1].At, g.rig.gait.Points[2].At
	speed := min(in.move.Len(), 1) * walk
	if in.run {
		speed *= run / walk
	}
	animator.BlendAt = moveToward(animator.BlendAt, speed, 3*run*seconds)
	if speed > 0 {
		goal := float64(g.orbit.Yaw) + math.Atan2(float64(in.move.X()), float64(-in.move.Y()))
		g.heading += moveToward(0, float32(math.Remainder(goal-float64(g.heading), 2*math.Pi)), 10*seconds)
	}
	transform.Rotation = mgl32.QuatRotate(g.heading, up)
	transform.Position = transform.Position.Add(transform.Rotation.Rotate(mgl32.Vec3{0, 0, animator.BlendAt * seconds}))

	if swing := &animator.Layers[0]; in.swing && !swing.Busy() {
		*swing = components.Layer{Clip: g.rig.swing, Joint: g.rig.spine, Weight: 1, Mode: components.Once, Ease: 0.15}
	}
	g.orbit.Target = transform.Position.Add(up.Mul(g.rig.mesh.Model.Bounds.Center().Y()))
	*g.transforms.Get(g.camera) = g.orbit.Transform()

	look := &animator.IK[0]
	if !g.world.Alive(g.selected) {
		look.Weight = moveToward(look.Weight, 0, 4*seconds)
		return nil
	}
	head, err := g.engine.Joint(g.selected.ID(), g.rig.head)
	look.Target, look.Weight = head.Col(3).Vec3(), moveToward(look.Weight, 1, 4*seconds)
	return err
}

// pick selects the character under pixel, or clears the selection.
func (g *game) pick(pixel mgl32.Vec2) {
	if g.world.Alive(g.selected) {
		_, _, material, _ := g.characters.Get(g.selected)
		material.Color.Valid = false
	}
	g.selected, g.status = ecs.Entity{}, ""
	hit, ok := g.engine.Raycast(g.engine.View().Ray(pixel), raycast.Filter{Layers: 1 << characterLayer, Ignore: g.player.ID()})
	if ok {
		g.selected, g.status = ecs.EntityFromID(hit.ID), fmt.Sprintf("selected: %s, at the joint %s", hit.PartName(), hit.JointName())
		_, _, material, _ := g.characters.Get(g.selected)
		material.Color = components.Some(mgl32.Vec4{1, 0.7, 0.15, 1})
	}
}

func (g *game) leaveFootprints() error {
	const maxFootprints = 40
	for _, event := range g.engine.Events() {
		foot, err := g.engine.Joint(event.ID, event.Name)
		if err != nil {
			return err
		}
		transform := components.Transform{Position: mgl32.Vec3{foot.Col(3).X(), 0, foot.Col(3).Z()}, Rotation: mgl32.QuatRotate(g.heading, up)}
		g.footprints = append(g.footprints, g.meshes.NewEntity(&transform, &components.Mesh{Model: g.footprint}, &components.Material{Color: components.Some(mgl32.Vec4{0.1, 0.08, 0.04, 1})}))
		if len(g.footprints) > maxFootprints {
			g.world.RemoveEntity(g.footprints[0])
			g.footprints = g.footprints[1:]
		}
	}
	return nil
}
