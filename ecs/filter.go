package ecs

import "slices"

// Comp names a component type for a filter's With and Without.
type Comp struct {
	id func(*World) int
}

// C names the component type T.
func C[T any]() Comp { return Comp{func(w *World) int { return getStore[T](w).id }} }

// Batch represents all the entities that a filter matches at the moment when the batch is used.
type Batch struct {
	filter *filter
}

func (b Batch) getTables(w *World) []*Table {
	if b.filter == nil || b.filter.world != w {
		panic("ecs: the batch is not from this world: call Batch on a filter that was created for it")
	}
	w.checkUnlocked()
	return b.filter.tables()
}

// filter is the part of Filter1 to Filter5 that does not depend on the component types.
type filter struct {
	world              *World
	required, excluded []int
	matched            []*Table
	examined           int // tables are never removed, so each is examined once
}

// Batch returns the filter's entities for [World.RemoveEntities], [Map.AddBatch] and [Map.RemoveBatch].
func (f *filter) Batch() Batch { return Batch{f} }

// Count returns the number of entities that match, without visiting them or locking the world.
func (f *filter) Count() int { return countRows(f.tables()) }

func (f *filter) tables() []*Table {
	for _, t := range f.world.tables[f.examined:] {
		if t.hasAll(f.required) && !slices.ContainsFunc(f.excluded, t.has) {
			f.matched = append(f.matched, t)
		}
	}
	f.examined = len(f.world.tables)
	return f.matched
}

func (f *filter) open() cursor {
	f.world.lock()
	return cursor{world: f.world, tables: f.tables()}
}

// typedFilter adds the methods that return F, the one of Filter1 to Filter5 that embeds it.
type typedFilter[F any] struct {
	filter
	outer *F
}

// With narrows the filter to entities that also have all the given components, and returns it.
func (f *typedFilter[F]) With(comps ...Comp) *F { return f.addComponents(&f.required, comps) }

// Without narrows the filter to entities that have none of the given components, and returns it.
func (f *typedFilter[F]) Without(comps ...Comp) *F { return f.addComponents(&f.excluded, comps) }

func (f *typedFilter[F]) addComponents(ids *[]int, comps []Comp) *F {
	for _, c := range comps {
		*ids = append(*ids, c.id(f.world))
	}
	f.matched, f.examined = nil, 0
	return f.outer
}

// cursor is the part of Query1 to Query5 that does not depend on the component types.
type cursor struct {
	world    *World // nil once closed
	tables   []*Table
	next     int
	entities []Entity
	row      int
}

// Entity returns the entity that Next moved to.
func (c *cursor) Entity() Entity { return c.entities[c.row] }

// Entities returns the entities of the table that NextTable moved to, by row. Do not change the slice.
func (c *cursor) Entities() []Entity { return c.entities }

// Count returns the number of entities that the query visits in total. It neither advances nor closes the query.
func (c *cursor) Count() int { return countRows(c.tables) }

// Close unlocks the world. A query that has run to its end is closed already, and closing it again does nothing.
func (c *cursor) Close() {
	if c.world != nil {
		c.world.unlock()
		c.world, c.entities = nil, nil
	}
}

// advance moves to the next table that has entities, or closes the query and returns nil.
func (c *cursor) advance() *Table {
	if c.world == nil {
		panic("ecs: the query is closed, and each is used once: keep the filter and call Query again")
	}
	for c.next < len(c.tables) {
		t := c.tables[c.next]
		c.next++
		if len(t.entities) > 0 {
			c.entities, c.row = t.Entities(), 0
			return t
		}
	}
	c.Close()
	return nil
}
