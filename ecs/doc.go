// Package ecs is a small archetype entity component system. Components are plain Go values, and the entities that have
// the same set of component types share a [Table], with one slice for each type.
//
//   - Start: [NewWorld].
//   - Create entities: [Map.NewEntity], [Map2.NewEntity] up to [Map5]; many at once with [Map.NewBatch] or [Map.NewBatchFn].
//   - Read and change one entity: [Map.Get], [Map.Set], [Map.Add], [Map.Remove], [Map.Has], [World.Alive].
//   - Visit entities: keep a [NewFilter2], and call [Filter2.Query] and [Query2.Next].
//   - Visit whole slices, the fastest way: [Query2.NextTable] and [Query2.GetColumns].
//   - Visit with optional components: [World.Tables] and [Column].
//   - Change all that a filter matches: [Map.AddBatch], [Map.RemoveBatch], [World.RemoveEntities].
//   - Remove an entity: [World.RemoveEntity].
//   - Keep one value for the world: [AddResource], [GetResource].
//
// Misuse is a bug in the caller, so it panics, and the message names the remedy. Pointers and slices into the world are
// good until entities or components are next created or removed. A World is not safe for concurrent use, though the
// slices of an open query may be split between goroutines.
package ecs

//go:generate go run ./internal/generate
