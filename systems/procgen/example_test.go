package procgen_test

import (
	"fmt"
	"log"
	"os"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

func Example() {
	assets, world, player := os.DirFS("../../examples/flock"), ecs.NewWorld(), mgl32.Vec3{0, 2, 0}
	engine, err := sinew.New(sinew.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	step, err := loaders.ComputeShader(assets, "flock.computeShader") // any fs.FS
	if err != nil {
		panic(err)
	}
	birds := procgen.Op("points.sphere", procgen.Inputs{"count": 5000, "radius": 8})
	birds = procgen.Op("attribute.random", procgen.Inputs{"domain": birds, "name": "v", "min": mgl32.Vec3{-1, -1, -1}, "max": 1})
	flock := procgen.Op("sim.shader", procgen.Inputs{
		"domain": birds, "shader": step, "neighborRadius": 1, "uniforms": procgen.Inputs{"speed": 3},
	})

	// One instance of the mesh is drawn on each point, its +Z along v.
	entity := ecs.NewMap2[components.Domain, components.Mesh](world).
		NewEntity(&components.Domain{Graph: flock}, &components.Mesh{Model: asset.Box(0.1, 0.02, 0.2)})

	// In any frame:
	err = engine.Procgen().Instance(entity.ID()).Set("goal", player)

	fmt.Println(err, engine.Update(world, 1.0/60))
}

func ExampleChecker() {
	graph := &asset.Graph{Op: "points.sphere", Inputs: procgen.Inputs{"raduis": 2}}
	fmt.Println(new(procgen.Checker).Check(graph))
	// Output: points.sphere: unknown input "raduis"; did you mean "radius"? (there are: count, radius)
}

func ExampleSearchNodes() {
	found, _ := procgen.SearchNodes("", "shader")
	for _, op := range found {
		fmt.Println(op.ID)
	}
	// Output:
	// op.shader.compute
	// op.sim.shader
}

func ExampleInstance_ReadValuesAsync() {
	var (
		engine *sinew.Engine
		world  *ecs.World
		graph  *asset.Graph // ends in graph.outputs
		bird   *asset.Model
		crown  *asset.Model
	)
	spawn := ecs.NewMap2[components.Domain, components.Mesh](world)
	flock := spawn.NewEntity(&components.Domain{Graph: graph}, &components.Mesh{Model: bird})
	spawn.NewEntity(&components.Domain{Source: flock.ID(), Output: "leaders"}, &components.Mesh{Model: crown})

	// After a frame:
	readback, err := engine.Procgen().Instance(flock.ID()).ReadValuesAsync("centre", "fastest")
	if err != nil {
		panic(err)
	}

	// In later frames, until it gives a snapshot:
	if snapshot, err := readback.Poll(); err != nil {
		panic(err)
	} else if snapshot != nil {
		fmt.Println(snapshot.Values["centre"], "at step", snapshot.Steps)
	}
}
