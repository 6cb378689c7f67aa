package main

import (
	"errors"
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

// drawParticles draws the flame, smoke and sparks of docs/particles.md. The picture is four tiles wide and two high.
func drawParticles(engine *sinew.Engine, tileSize int) (*image.RGBA, error) {
	engine.Renderer().Environment = environment{Background: components.Some(mgl32.Vec3{0.01, 0.012, 0.02})}
	engine.Renderer().Resize(4*tileSize, 2*tileSize)
	for i, effect := range []struct {
		inputs    procgen.Inputs
		sprite    components.Sprite
		stepCount int
	}{
		{procgen.Inputs{
			"rate": 250, "lifetime": []float32{0.4, 1}, "radius": 0.15, "velocity": mgl32.Vec3{0, 0.8, 0}, "gravity": mgl32.Vec3{0, 1.5, 0}, "turbulence": 1,
			"size": []float32{0.3, 0.4, 0.3, 0.1}, "color": []mgl32.Vec4{{2, 1, 0.3, 0}, {2, 0.6, 0.1, 0.12}, {1.5, 0.25, 0.02, 0.12}, {0.5, 0.03, 0, 0}},
		}, components.Sprite{AlphaMode: components.AlphaAdditive}, 120},
		{procgen.Inputs{
			"rate": 20, "lifetime": []float32{2, 3}, "velocity": mgl32.Vec3{0, 0.8, 0}, "spread": 0.15, "turbulence": 0.6,
			"size": []float32{0.2, 1}, "color": []mgl32.Vec4{{0.2, 0.2, 0.2, 0.6}, {0.4, 0.4, 0.4, 0}},
		}, components.Sprite{Lit: true}, 240},
		{procgen.Inputs{
			"lifetime": []float32{0.2, 0.6}, "spread": 6, "gravity": mgl32.Vec3{0, -9.8, 0}, "drag": 3,
			"size": []float32{0.04, 0.01}, "color": []mgl32.Vec3{{8, 5, 2}, {4, 0.8, 0.1}},
		}, components.Sprite{AlphaMode: components.AlphaAdditive, Stretch: 0.04}, 10},
	} {
		id, graph := uint64(subjectID+100+i), procgen.Op("sim.particles", effect.inputs)
		instance := engine.Procgen().Instance(id)
		err := instance.SetGraph(graph)
		if effect.inputs["rate"] == nil {
			err = errors.Join(err, instance.Emit(80, mgl32.Vec3{0, 1, 0}))
		}
		if err := errors.Join(err, instance.Step(effect.stepCount)); err != nil {
			return nil, err
		}
		transform := components.Transform{Position: mgl32.Vec3{1.6 * float32(i-1), 0.1, 0}}
		engine.Add(sinew.Item{ID: id, Transform: &transform, Domain: &components.Domain{Graph: graph}, Sprite: &effect.sprite})
	}
	engine.Add(sinew.Item{Mesh: &components.Mesh{Model: asset.Plane(400, 400)}, Material: &components.Material{Color: components.Some(mgl32.Vec4{0.02, 0.02, 0.025, 1})}})
	engine.Add(sinew.Item{Transform: new(components.LookAt(mgl32.Vec3{0, 1.2, 3.4}, mgl32.Vec3{0, 1, 0})), Camera: &components.Camera{}})
	if err := engine.Frame(0); err != nil {
		return nil, err
	}
	return engine.Image()
}
