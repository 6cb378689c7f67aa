package bench

import (
	"math"
	"testing"
	"time"

	"github.com/sinew/sinew/ecs"
)

const ecsEntities = 10_000

type (
	ecsPosition struct{ X, Y, Z float32 }
	ecsVelocity struct{ X, Y, Z float32 }
	ecsHealth   struct{ Points int }
)

func (p *ecsPosition) add(v *ecsVelocity) { p.X, p.Y, p.Z = p.X+v.X, p.Y+v.Y, p.Z+v.Z }

// timeQueryByColumns alternates a query by columns with the same loop over slices, and compares the best time
// of each. The goal for ×slices is at most 1.1.
func timeQueryByColumns(b *testing.B) {
	world := ecs.NewWorld()
	ecs.NewMap2[ecsPosition, ecsVelocity](world).NewBatch(ecsEntities, nil, nil)
	filter := ecs.NewFilter2[ecsPosition, ecsVelocity](world)
	positions, velocities := make([]ecsPosition, ecsEntities), make([]ecsVelocity, ecsEntities)
	loops := [2]func(){
		func() {
			for i := range positions {
				positions[i].add(&velocities[i])
			}
		},
		func() {
			query := filter.Query()
			for query.NextTable() {
				positions, velocities := query.GetColumns()
				for i := range positions {
					positions[i].add(&velocities[i])
				}
			}
		},
	}
	clear(velocities) // untouched pages would all be one page of zeros, always in cache
	best := [2]time.Duration{math.MaxInt64, math.MaxInt64}
	b.ReportAllocs()
	for b.Loop() {
		for i, loop := range loops {
			start := time.Now()
			loop()
			best[i] = min(best[i], time.Since(start))
		}
	}
	b.ReportMetric(float64(best[1])/ecsEntities, "ns/entity")
	b.ReportMetric(float64(best[1])/float64(best[0]), "×slices")
}

// BenchmarkECS times common operations, per entity.
func BenchmarkECS(b *testing.B) {
	world := ecs.NewWorld()
	movers, health := ecs.NewMap2[ecsPosition, ecsVelocity](world), ecs.NewMap[ecsHealth](world)
	moving, mortal := ecs.NewFilter2[ecsPosition, ecsVelocity](world), ecs.NewFilter1[ecsHealth](world)
	var entities []ecs.Entity
	movers.NewBatchFn(ecsEntities, func(e ecs.Entity, _ *ecsPosition, _ *ecsVelocity) { entities = append(entities, e) })
	run := func(name string, operation func()) {
		b.Run(name, func(b *testing.B) {
			operation()
			b.ReportAllocs()
			for b.Loop() {
				operation()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*ecsEntities), "ns/entity")
		})
	}
	b.Run("QueryByColumns", timeQueryByColumns)
	run("Query", func() {
		query := moving.Query()
		for query.Next() {
			position, velocity := query.Get()
			position.add(velocity)
		}
	})
	run("Get", func() {
		for _, e := range entities {
			position, velocity := movers.Get(e)
			position.add(velocity)
		}
	})
	run("AddAndRemove", func() {
		for _, e := range entities {
			health.Add(e, &ecsHealth{100})
			health.Remove(e)
		}
	})
	run("AddAndRemoveBatch", func() {
		health.AddBatch(moving.Batch(), &ecsHealth{100})
		health.RemoveBatch(moving.Batch())
	})
	run("CreateAndRemove", func() {
		for range ecsEntities {
			world.RemoveEntity(health.NewEntity(&ecsHealth{100}))
		}
	})
	run("CreateAndRemoveBatch", func() {
		health.NewBatch(ecsEntities, &ecsHealth{100})
		world.RemoveEntities(mortal.Batch())
	})
}
