package ecs

import (
	"fmt"
	"slices"
)

// mapper is the part of Map to Map5 that does not depend on the component types.
type mapper struct {
	world          *World
	ids            []int
	archetype      *Table   // has exactly the mapper's components
	added, removed []*Table // archetype graph edges by table index, computed on first use
}

func newMapper(w *World, ids ...int) mapper {
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			panic(fmt.Sprintf("ecs: a mapper lists %v twice: an entity has one component of a type, so define a second type",
				w.stores[id].componentType()))
		}
	}
	return mapper{world: w, ids: ids, archetype: w.getTable(ids)}
}

// Remove removes the mapper's components from e, which stays alive. It panics if e lacks one.
func (m *mapper) Remove(e Entity) { m.move(e, m.getRemoveTarget) }

// RemoveBatch removes the mapper's components from every entity in the batch. It panics, changing nothing, if one is missing.
func (m *mapper) RemoveBatch(batch Batch) {
	m.moveBatch(batch, m.getRemoveTarget, func(*Table, int) {})
}

// move moves e to the table that destination returns for its current one, and returns that table and e's row.
func (m *mapper) move(e Entity, destination func(*Table) *Table) (*Table, int) {
	w := m.world
	w.checkUnlocked()
	at := w.slot(e)
	from, oldRow := w.tables[at.table], int(at.row)
	to := destination(from)
	row := w.copyRows(from, oldRow, oldRow+1, to)
	w.removeRow(from, oldRow)
	return to, row
}

// moveBatch is move for whole tables. It calls onMoved with each destination table and its first new row.
func (m *mapper) moveBatch(batch Batch, destination func(*Table) *Table, onMoved func(t *Table, first int)) {
	sources := slices.DeleteFunc(slices.Clone(batch.getTables(m.world)), func(t *Table) bool { return len(t.entities) == 0 })
	for _, from := range sources {
		destination(from) // any panic comes before the first change
	}
	for _, from := range sources {
		to := destination(from)
		onMoved(to, m.world.copyRows(from, 0, len(from.entities), to))
		from.truncate()
	}
}

func (m *mapper) getAddTarget(t *Table) *Table {
	to := getEdge(&m.added, t)
	if *to == nil {
		if i := slices.IndexFunc(m.ids, t.has); i >= 0 {
			panic(fmt.Sprintf("ecs: cannot add %v to an entity that has one: use Set, or check with Has first",
				m.world.stores[m.ids[i]].componentType()))
		}
		*to = m.world.getTable(slices.Concat(t.ids, m.ids))
	}
	return *to
}

func (m *mapper) getRemoveTarget(t *Table) *Table {
	to := getEdge(&m.removed, t)
	if *to == nil {
		m.require(t, "remove", "check with Has first")
		*to = m.world.getTable(slices.DeleteFunc(slices.Clone(t.ids), m.archetype.has))
	}
	return *to
}

// getEdge returns t's entry in edges, which is indexed by table and grown as needed.
func getEdge(edges *[]*Table, t *Table) **Table {
	if missingCount := int(t.index) + 1 - len(*edges); missingCount > 0 {
		*edges = append(*edges, make([]*Table, missingCount)...)
	}
	return &(*edges)[t.index]
}

func (m *mapper) require(t *Table, verb, remedy string) {
	for _, id := range m.ids {
		if !t.has(id) {
			panic(fmt.Sprintf("ecs: cannot %s %v, which the entity lacks: %s", verb, m.world.stores[id].componentType(), remedy))
		}
	}
}

// getSettableSlot returns e's slot, and panics unless e has all the components.
func (m *mapper) getSettableSlot(e Entity) slot {
	at := m.world.slot(e)
	m.require(m.world.tables[at.table], "set", "use Add")
	return at
}

func (m *mapper) hasAll(e Entity) bool { return m.world.tables[m.world.slot(e).table].hasAll(m.ids) }

// derefOrZero copies an argument, which may point into storage that is about to move. Nil represents the zero value.
func derefOrZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
