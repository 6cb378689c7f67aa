package ecs

import (
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"
)

// World owns entities, their components and resources. Worlds with equal histories iterate in equal order.
type World struct {
	slots       []slot
	free        []uint32
	tables      []*Table // the first has no columns
	tableByKey  map[string]*Table
	stores      []anyStore // by component id
	storeByType map[reflect.Type]anyStore
	resources   map[reflect.Type]any
	locks       int
}

// NewWorld returns an empty world.
func NewWorld() *World {
	w := &World{
		tableByKey:  map[string]*Table{},
		storeByType: map[reflect.Type]anyStore{},
		resources:   map[reflect.Type]any{},
	}
	w.getTable(nil)
	return w
}

// NewEntity creates an entity with no components.
func (w *World) NewEntity() Entity {
	w.checkInitialized()
	t := w.tables[0]
	row := w.create(t, 1)
	return t.entities[row]
}

// Alive reports whether e exists.
func (w *World) Alive(e Entity) bool {
	if int(e.index) >= len(w.slots) {
		return false
	}
	s := w.slots[e.index]
	return s.generation == e.generation && s.table != noTable
}

// Len returns the number of live entities.
func (w *World) Len() int { return countRows(w.tables) }

// RemoveEntity removes e and its components. It panics if e is not alive.
func (w *World) RemoveEntity(e Entity) {
	w.checkUnlocked()
	s := w.slot(e)
	w.removeRow(w.tables[s.table], int(s.row))
	w.release(e)
}

// RemoveEntities removes every entity in the batch.
func (w *World) RemoveEntities(batch Batch) {
	for _, t := range batch.getTables(w) {
		for _, e := range slices.Backward(t.entities) {
			w.release(e)
		}
		t.truncate()
	}
}

// Tables yields every table that has entities, without allocating. The world is locked until the loop ends.
func (w *World) Tables() iter.Seq[*Table] {
	return func(yield func(*Table) bool) { w.eachTable(yield) }
}

func (w *World) eachTable(yield func(*Table) bool) {
	w.lock()
	defer w.unlock()
	for _, t := range w.tables {
		if len(t.entities) > 0 && !yield(t) {
			return
		}
	}
}

// IsLocked reports whether a query or another iteration is open. Values may change in a locked world, but creating or
// removing entities or components panics.
func (w *World) IsLocked() bool { return w.locks > 0 }

func (w *World) lock()   { w.locks++ }
func (w *World) unlock() { w.locks-- }

func (w *World) checkInitialized() {
	if w == nil || w.storeByType == nil {
		panic("ecs: the world is nil or a zero value: create it with NewWorld")
	}
}

func (w *World) checkUnlocked() {
	if w.IsLocked() {
		panic("ecs: cannot create or remove entities or components during an iteration or a frame: " +
			"collect the entities and change them after the loop or the frame, and call Close on a query that you leave early")
	}
}

// slot returns a live entity's slot.
func (w *World) slot(e Entity) slot {
	if !w.Alive(e) {
		panic(deadEntityError(e))
	}
	return w.slots[e.index]
}

// deadEntityError is a panic value that formats its message lazily, which lets World.slot be inlined.
type deadEntityError Entity

func (e deadEntityError) Error() string {
	return fmt.Sprintf("ecs: %v is not alive: check World.Alive before using a handle that you have kept", Entity(e))
}

// create appends count entities with zero components to t, and returns the row of the first.
func (w *World) create(t *Table, count int) int {
	w.checkUnlocked()
	if count < 0 || count > math.MaxInt32-len(w.slots) {
		panic(fmt.Sprintf("ecs: count is %d, expected at least 0 and under 2^31 entities in total", count))
	}
	first := len(t.entities)
	t.entities = slices.Grow(t.entities, count)
	w.slots = slices.Grow(w.slots, max(0, count-len(w.free)))
	for range count {
		w.assignRow(w.allocateHandle(), t)
	}
	for _, c := range t.columns {
		c.grow(count)
	}
	return first
}

func (w *World) allocateHandle() Entity {
	if last := len(w.free) - 1; last >= 0 {
		index := w.free[last]
		w.free = w.free[:last]
		return Entity{index, w.slots[index].generation}
	}
	w.slots = append(w.slots, slot{})
	return Entity{uint32(len(w.slots) - 1), 1}
}

// release invalidates e. An index whose generation would overflow is retired, since its old handles would become valid.
func (w *World) release(e Entity) {
	w.slots[e.index] = slot{generation: e.generation + 1, table: noTable}
	if e.generation < math.MaxUint32 {
		w.free = append(w.free, e.index)
	}
}

// assignRow assigns e to t's next row. The caller extends the columns.
func (w *World) assignRow(e Entity, t *Table) {
	w.slots[e.index] = slot{generation: e.generation, table: t.index, row: int32(len(t.entities))}
	t.entities = append(t.entities, e)
}

// removeRow swap-removes a row: the table's last row replaces it.
func (w *World) removeRow(t *Table, row int) {
	last := len(t.entities) - 1
	if row != last {
		moved := t.entities[last]
		t.entities[row] = moved
		w.slots[moved.index].row = int32(row)
	}
	t.entities = t.entities[:last]
	for _, c := range t.columns {
		c.removeRow(row)
	}
}

// copyRows appends rows [first, end) of from to the table to, and returns the first new row. Components that only the new
// table has are zero. The caller removes the old rows.
func (w *World) copyRows(from *Table, first, end int, to *Table) int {
	row := len(to.entities)
	for _, e := range from.entities[first:end] {
		w.assignRow(e, to)
	}
	for _, c := range to.columns {
		c.appendFrom(from, first, end)
	}
	return row
}
