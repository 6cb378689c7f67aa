package procgen_test

import (
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/systems/procgen"
)

func ExampleInstance_Emit() {
	engine, err := sinew.New(sinew.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	world, hitPosition := ecs.NewWorld(), mgl32.Vec3{0, 1, 0}

	spawn := ecs.NewMap2[components.Domain, components.Sprite](world)
	flame := procgen.Op("sim.particles", procgen.Inputs{
		"rate": 250, "lifetime": []float32{0.4, 1}, "radius": 0.15, "velocity": mgl32.Vec3{0, 0.8, 0}, "gravity": mgl32.Vec3{0, 1.5, 0}, "turbulence": 1,
		"size": []float32{0.3, 0.4, 0.3, 0.1}, "color": []mgl32.Vec4{{2, 1, 0.3, 0}, {2, 0.6, 0.1, 0.12}, {1.5, 0.25, 0.02, 0.12}, {0.5, 0.03, 0, 0}},
	})
	spawn.NewEntity(&components.Domain{Graph: flame}, &components.Sprite{AlphaMode: components.AlphaAdditive})

	sparks := procgen.Op("sim.particles", procgen.Inputs{
		"lifetime": []float32{0.2, 0.6}, "spread": 6, "gravity": mgl32.Vec3{0, -9.8, 0}, "drag": 3, "worldSpace": true,
		"size": []float32{0.04, 0.01}, "color": []mgl32.Vec3{{8, 5, 2}, {4, 0.8, 0.1}},
	})
	hits := spawn.NewEntity(&components.Domain{Graph: sparks}, &components.Sprite{AlphaMode: components.AlphaAdditive, Stretch: 0.04})

	// At each hit:
	err = engine.Procgen().Instance(hits.ID()).Emit(80, hitPosition)

	if err != nil {
		log.Fatal(err)
	}
}
