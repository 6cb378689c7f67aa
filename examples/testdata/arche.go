// This program needs Arche v0.15.3, which Sinew does not depend on. To run it, copy it into a module that requires both.
package main

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

func main() {
	model, err := loaders.GLTF(assets.FS, "figure.glb")
	check(err)
	engine, err := sinew.New(sinew.Options{})
	check(err)
	defer engine.Close()

	world := ecs.NewWorld()
	people := generic.NewMap3[components.Transform, components.Mesh, components.Animator](&world)
	// The first person reuses this entity's index, with another generation.
	world.RemoveEntity(world.NewEntity())
	for i := range 3 {
		people.NewWith(&components.Transform{Position: mgl32.Vec3{float32(i), 0, 0}}, &components.Mesh{Model: model}, &components.Animator{Clip: "Walk"})
	}
	const seconds = 1.0 / 60

	actors := generic.NewFilter3[components.Transform, components.Mesh, components.Animator]()

	for range 30 {
		// In each frame:
		for query := actors.Query(&world); query.Next(); {
			transform, mesh, animator := query.Get()
			id := uint64(query.Entity().Generation())<<32 | uint64(query.Entity().ID())
			engine.Add(sinew.Item{ID: id, Transform: transform, Mesh: mesh, Animator: animator})
		}
		err = engine.Frame(seconds)

		check(err)
	}
	for query := actors.Query(&world); query.Next(); {
		_, _, animator := query.Get()
		head, err := engine.Joint(uint64(query.Entity().Generation())<<32|uint64(query.Entity().ID()), "Head")
		check(err)
		fmt.Printf("after %.2f s, a head is at %.1f\n", animator.Time, head.Col(3).Vec3())
	}
	fmt.Println(engine.Stats().Visible, "were drawn")

	ray := systems.Ray{Origin: mgl32.Vec3{0, 1.2, 5}, Direction: mgl32.Vec3{0, 0, -1}}
	// The second ray hits the same item, whose entity is no longer alive.
	for range 2 {
		if hit, ok := engine.Raycast(ray, raycast.Filter{}); ok && world.Alive(toEntity(hit.ID)) {
			transform, _, _ := people.Get(toEntity(hit.ID))
			fmt.Println("hit the person at", transform.Position)
			world.RemoveEntity(toEntity(hit.ID))
		}
	}
}

func toEntity(id uint64) (entity ecs.Entity) {
	// The encoding is the index and then the generation. Two numbers cannot give an error.
	_ = entity.UnmarshalJSON(fmt.Appendf(nil, "[%d,%d]", uint32(id), id>>32))
	return entity
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
