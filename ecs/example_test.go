package ecs_test

import (
	"fmt"

	"github.com/sinew/sinew/ecs"
)

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Frozen   struct{}
)

func Example() {
	world := ecs.NewWorld()
	movers := ecs.NewMap2[Position, Velocity](world)
	ball := movers.NewEntity(&Position{X: 1}, &Velocity{X: 2})

	moving := ecs.NewFilter2[Position, Velocity](world).Without(ecs.C[Frozen]())
	query := moving.Query()
	for query.Next() {
		position, velocity := query.Get()
		position.X += velocity.X
	}

	position, _ := movers.Get(ball)
	fmt.Println(position.X)
	// Output: 3
}

func ExampleQuery2_NextTable() {
	world := ecs.NewWorld()
	ecs.NewMap2[Position, Velocity](world).NewBatch(3, nil, &Velocity{Y: 1})

	query := ecs.NewFilter2[Position, Velocity](world).Query()
	for query.NextTable() {
		positions, velocities := query.GetColumns()
		for i := range positions {
			positions[i].Y += velocities[i].Y
		}
		fmt.Println(positions)
	}
	// Output: [{0 1} {0 1} {0 1}]
}

func ExampleWorld_Tables() {
	world := ecs.NewWorld()
	ecs.NewMap[Position](world).NewBatch(2, nil)
	ecs.NewMap2[Position, Velocity](world).NewBatch(3, nil, nil)

	for table := range world.Tables() {
		velocities := ecs.Column[Velocity](table)
		fmt.Println(len(table.Entities()), "entities, moving:", velocities != nil)
	}
	// Output:
	// 2 entities, moving: false
	// 3 entities, moving: true
}

// An open query locks the world, so collect entities first and remove them afterwards.
func ExampleWorld_RemoveEntity() {
	world := ecs.NewWorld()
	ecs.NewMap[Position](world).NewEntity(&Position{Y: -5})

	var fallen []ecs.Entity
	query := ecs.NewFilter1[Position](world).Query()
	for query.Next() {
		if query.Get().Y < 0 {
			fallen = append(fallen, query.Entity())
		}
	}
	for _, entity := range fallen {
		world.RemoveEntity(entity)
	}
	fmt.Println(world.Len())
	// Output: 0
}

func ExampleAddResource() {
	type Score struct{ Points int }
	world := ecs.NewWorld()
	ecs.AddResource(world, &Score{})
	ecs.GetResource[Score](world).Points += 10
	fmt.Println(*ecs.GetResource[Score](world))
	// Output: {10}
}
