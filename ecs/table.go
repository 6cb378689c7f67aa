package ecs

import (
	"fmt"
	"reflect"
	"slices"
)

// Table is an archetype: it stores the entities that have exactly one set of component types, a row each.
type Table struct {
	index    int32
	ids      []int // sorted
	entities []Entity
	columns  []anyColumn
}

// Entities returns the table's entities by row. Do not change the slice.
func (t *Table) Entities() []Entity { return slices.Clip(t.entities) }

// Column returns the table's components of type T by row, or nil if it has none. It costs a comparison for each of the
// table's component types.
func Column[T any](t *Table) []T {
	for _, c := range t.columns {
		if typed, ok := c.(*column[T]); ok {
			return slices.Clip(typed.rows)
		}
	}
	return nil
}

func (t *Table) has(id int) bool { return slices.Contains(t.ids, id) }

func (t *Table) hasAll(ids []int) bool {
	return !slices.ContainsFunc(ids, func(id int) bool { return !t.has(id) })
}

func (t *Table) truncate() {
	t.entities = t.entities[:0]
	for _, c := range t.columns {
		c.truncate()
	}
}

func countRows(tables []*Table) int {
	count := 0
	for _, t := range tables {
		count += len(t.entities)
	}
	return count
}

// getTable finds or creates the table for a set of component ids.
func (w *World) getTable(ids []int) *Table {
	ids = slices.Sorted(slices.Values(ids))
	key := fmt.Sprint(ids)
	if t := w.tableByKey[key]; t != nil {
		return t
	}
	t := &Table{index: int32(len(w.tables)), ids: ids}
	for _, id := range ids {
		t.columns = append(t.columns, w.stores[id].newColumn(t))
	}
	w.tables = append(w.tables, t)
	w.tableByKey[key] = t
	return t
}

// anyStore is a store whose component type is not known statically.
type anyStore interface {
	newColumn(t *Table) anyColumn
	componentType() reflect.Type
}

// store is every component of one type in a world.
type store[T any] struct {
	id      int
	columns []*column[T] // by table index; nil, or past the end, for a table without T
}

// getStore returns w's store for T, registering the type on first use.
func getStore[T any](w *World) *store[T] {
	w.checkInitialized()
	key := reflect.TypeFor[T]()
	if s, ok := w.storeByType[key].(*store[T]); ok {
		return s
	}
	s := &store[T]{id: len(w.stores)}
	w.stores = append(w.stores, s)
	w.storeByType[key] = s
	return s
}

func (s *store[T]) componentType() reflect.Type { return reflect.TypeFor[T]() }

func (s *store[T]) newColumn(t *Table) anyColumn {
	c := &column[T]{store: s}
	s.columns = append(s.columns, make([]*column[T], int(t.index)-len(s.columns))...)
	s.columns = append(s.columns, c)
	return c
}

// rows returns the components in a table, or nil.
func (s *store[T]) rows(table int32) []T {
	if int(table) >= len(s.columns) || s.columns[table] == nil {
		return nil
	}
	return s.columns[table].rows
}

// get returns the component in a slot, or nil.
func (s *store[T]) get(at slot) *T {
	if rows := s.rows(at.table); rows != nil {
		return &rows[at.row]
	}
	return nil
}

// fill sets every component from a row to the end of the table.
func (s *store[T]) fill(t *Table, first int, value *T) {
	rows := s.rows(t.index)[first:]
	for i := range rows {
		rows[i] = *value
	}
}

// anyColumn is a column whose component type is not known statically.
type anyColumn interface {
	grow(count int)
	appendFrom(t *Table, first, end int)
	removeRow(row int)
	truncate()
}

// column is an ordinary typed slice, so the garbage collector sees pointers in components. Its unused capacity is kept
// zero, so that a removed component keeps nothing alive and a new row needs no clearing.
type column[T any] struct {
	store *store[T]
	rows  []T
}

func (c *column[T]) grow(count int) { c.rows = slices.Grow(c.rows, count)[:len(c.rows)+count] }

func (c *column[T]) appendFrom(t *Table, first, end int) {
	if from := c.store.rows(t.index); from != nil {
		c.rows = append(c.rows, from[first:end]...)
	} else {
		c.grow(end - first)
	}
}

func (c *column[T]) removeRow(row int) {
	var zero T
	last := len(c.rows) - 1
	c.rows[row] = c.rows[last]
	c.rows[last] = zero
	c.rows = c.rows[:last]
}

func (c *column[T]) truncate() {
	clear(c.rows)
	c.rows = c.rows[:0]
}
