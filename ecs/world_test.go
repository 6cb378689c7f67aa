package ecs

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"weak"
)

func TestMisusePanicsWithRemedyAndChangesNothing(t *testing.T) {
	w := NewWorld()
	numbers, texts, filter := NewMap[int](w), NewMap[string](w), NewFilter1[int](w)
	e, dead := numbers.NewEntity(new(7)), w.NewEntity()
	NewMap2[int, string](w).NewEntity(nil, nil)
	w.RemoveEntity(dead)
	AddResource(w, new(1))
	inQuery := func(change func()) func() {
		return func() {
			query := filter.Query()
			defer query.Close()
			change()
		}
	}
	for name, c := range map[string]struct {
		misuse func()
		remedy string
	}{
		"get dead":         {func() { numbers.Get(dead) }, "World.Alive"},
		"get zero":         {func() { numbers.Get(Entity{}) }, "World.Alive"},
		"remove twice":     {func() { w.RemoveEntity(dead) }, "World.Alive"},
		"add twice":        {func() { numbers.Add(e, nil) }, "use Set"},
		"set absent":       {func() { texts.Set(e, nil) }, "use Add"},
		"remove absent":    {func() { texts.Remove(e) }, "Has"},
		"add batch twice":  {func() { texts.AddBatch(filter.Batch(), nil) }, "use Set"},
		"type twice":       {func() { NewMap2[int, int](w) }, "second type"},
		"negative count":   {func() { numbers.NewBatch(-1, nil) }, "at least 0"},
		"foreign batch":    {func() { NewWorld().RemoveEntities(filter.Batch()) }, "call Batch"},
		"resource twice":   {func() { AddResource(w, new(2)) }, "RemoveResource"},
		"closed query":     {func() { q := filter.Query(); q.Close(); q.Next() }, "Query again"},
		"create in query":  {inQuery(func() { w.NewEntity() }), "after the loop"},
		"remove in query":  {inQuery(func() { w.RemoveEntity(e) }), "after the loop"},
		"add in query":     {inQuery(func() { texts.Add(e, nil) }), "after the loop"},
		"batch in query":   {inQuery(func() { w.RemoveEntities(filter.Batch()) }), "after the loop"},
		"create in Tables": {func() { w.Tables()(func(*Table) bool { return w.NewEntity().IsZero() }) }, "after the loop"},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message := fmt.Sprint(recover()); !strings.HasPrefix(message, "ecs: ") || !strings.Contains(message, c.remedy) {
					t.Errorf("the panic is %q, expected %q in it", message, c.remedy)
				}
				if w.IsLocked() || w.Len() != 2 || *numbers.Get(e) != 7 || texts.Has(e) {
					t.Error("the world has changed")
				}
			}()
			c.misuse()
		})
	}
}

func TestWorldUnlocksAfterLastNestedQuery(t *testing.T) {
	w := NewWorld()
	filter := NewFilter1[int](w)
	outer, inner := filter.Query(), filter.Query()
	inner.Close()
	inner.Close()
	if !w.IsLocked() || outer.Next() || w.IsLocked() {
		t.Error("the world must be locked just until the outer query ends")
	}
}

func TestIndexIsRetiredAtGenerationOverflow(t *testing.T) {
	w := NewWorld()
	first := w.NewEntity()
	w.RemoveEntity(first)
	w.slots[first.index].generation = math.MaxUint32
	w.RemoveEntity(w.NewEntity())
	if next := w.NewEntity(); next.index == first.index || w.Alive(Entity{}) {
		t.Errorf("%v reuses a retired index, or the zero entity is alive", next)
	}
}

func TestAddCopiesItsArgumentBeforeRowsMove(t *testing.T) {
	w := NewWorld()
	numbers, holders := NewMap[int](w), NewMap[struct{ n int }](w)
	first := holders.NewEntity(&struct{ n int }{1})
	holders.NewEntity(&struct{ n int }{2})
	numbers.Add(first, &holders.Get(first).n)
	if got := *numbers.Get(first); got != 1 {
		t.Errorf("got %d, expected 1", got)
	}
}

func TestComponentsKeepPointersAliveUntilRemoved(t *testing.T) {
	type holder struct{ data *[64]int }
	w := NewWorld()
	holders := NewMap[holder](w)
	e := holders.NewEntity(&holder{new([64]int)})
	data := weak.Make(holders.Get(e).data)
	NewMap[int](w).Add(e, nil)
	if runtime.GC(); data.Value() == nil {
		t.Fatal("a live component's pointer was collected")
	}
	w.RemoveEntity(e)
	if runtime.GC(); data.Value() != nil {
		t.Error("a removed component's pointer is still reachable")
	}
	runtime.KeepAlive(w)
}

func TestQuery5PreservesColumnOrder(t *testing.T) {
	w := NewWorld()
	NewMap5[int8, int16, int32, int64, int](w).NewEntity(new(int8(1)), new(int16(2)), new(int32(3)), new(int64(4)), new(5))
	query := NewFilter5[int, int64, int32, int16, int8](w).Query()
	query.NextTable()
	if got := fmt.Sprint(query.GetColumns()); got != "[5] [4] [3] [2] [1]" {
		t.Errorf("the columns are %s, expected [5] [4] [3] [2] [1]", got)
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	w := NewWorld()
	pairs, texts, filter := NewMap2[int, float32](w), NewMap[string](w), NewFilter2[int, float32](w)
	pairs.NewBatch(100, new(1), nil)
	sum := 0
	allocations := testing.AllocsPerRun(10, func() {
		query := filter.Query()
		for query.Next() {
			number, _ := query.Get()
			sum += *number
		}
		for table := range w.Tables() {
			sum += len(Column[int](table))
		}
		e := pairs.NewEntity(new(2), nil)
		texts.Add(e, new("text"))
		texts.Remove(e)
		w.RemoveEntity(e)
	})
	if allocations != 0 || sum != 11*200 {
		t.Errorf("%v allocations and a sum of %d, expected 0 and 2200", allocations, sum)
	}
}
