package ecs_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// record is the reference model's state for an entity.
type record struct {
	number                    int
	text                      string
	hasNumber, hasText, isTag bool
}

// stateMachine applies each operation to a world and to a reference map.
type stateMachine struct {
	world    *ecs.World
	numbers  *ecs.Map[int]
	texts    *ecs.Map[string]
	tags     *ecs.Map[Frozen]
	pairs    *ecs.Map2[string, int]
	untagged *ecs.Filter1[int]
	tagged   *ecs.Filter1[Frozen]
	model    map[ecs.Entity]record
	issued   []ecs.Entity
}

func TestWorldMatchesReferenceMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := ecs.NewWorld()
		t.Repeat(rapid.StateMachineActions(&stateMachine{
			world: w, numbers: ecs.NewMap[int](w), texts: ecs.NewMap[string](w), tags: ecs.NewMap[Frozen](w),
			pairs:    ecs.NewMap2[string, int](w),
			untagged: ecs.NewFilter1[int](w).With(ecs.C[string]()).Without(ecs.C[Frozen]()),
			tagged:   ecs.NewFilter1[Frozen](w),
			model:    map[ecs.Entity]record{},
		}))
	})
}

func (r record) matchesUntagged() bool { return r.hasNumber && r.hasText && !r.isTag }

func (m *stateMachine) recordCreated(t *rapid.T, e ecs.Entity, r record) {
	if e.IsZero() || e.ID() == 0 || ecs.EntityFromID(e.ID()) != e || slices.Contains(m.issued, e) {
		t.Fatalf("%v is zero, was issued before, or does not survive packing", e)
	}
	m.issued = append(m.issued, e)
	m.model[e] = r
}

// drawEntity draws a live entity, or creates one.
func (m *stateMachine) drawEntity(t *rapid.T) (ecs.Entity, record) {
	if len(m.model) == 0 {
		m.NewBare(t)
	}
	alive := slices.DeleteFunc(slices.Clone(m.issued), func(e ecs.Entity) bool { _, ok := m.model[e]; return !ok })
	e := rapid.SampledFrom(alive).Draw(t, "entity")
	return e, m.model[e]
}

func (m *stateMachine) NewBare(t *rapid.T) { m.recordCreated(t, m.world.NewEntity(), record{}) }

func (m *stateMachine) NewNumber(t *rapid.T) {
	number := rapid.Int().Draw(t, "number")
	m.recordCreated(t, m.numbers.NewEntity(&number), record{number: number, hasNumber: true})
}

func (m *stateMachine) NewPairs(t *rapid.T) {
	m.pairs.NewBatchFn(rapid.IntRange(0, 5).Draw(t, "count"), func(e ecs.Entity, text *string, number *int) {
		*text += e.String() // exposes stale data in a reused row
		*number += len(m.issued)
		m.recordCreated(t, e, record{number: len(m.issued), text: e.String(), hasNumber: true, hasText: true})
	})
}

func (m *stateMachine) RemoveEntity(t *rapid.T) {
	e, _ := m.drawEntity(t)
	m.world.RemoveEntity(e)
	delete(m.model, e)
}

func (m *stateMachine) PutNumber(t *rapid.T) {
	e, r := m.drawEntity(t)
	r.number = rapid.Int().Draw(t, "number")
	if r.hasNumber {
		m.numbers.Set(e, &r.number)
	} else {
		m.numbers.Add(e, &r.number)
	}
	r.hasNumber = true
	m.model[e] = r
}

func (m *stateMachine) ToggleText(t *rapid.T) {
	e, r := m.drawEntity(t)
	if r.hasText = !r.hasText; r.hasText {
		r.text = rapid.StringN(0, 3, -1).Draw(t, "text")
		m.texts.Add(e, &r.text)
	} else {
		r.text = ""
		m.texts.Remove(e)
	}
	m.model[e] = r
}

func (m *stateMachine) RemovePair(t *rapid.T) {
	if e, r := m.drawEntity(t); r.hasNumber && r.hasText {
		m.pairs.Remove(e)
		m.model[e] = record{isTag: r.isTag}
	}
}

func (m *stateMachine) TagAll(*rapid.T) {
	m.tags.AddBatch(m.untagged.Batch(), nil)
	for e, r := range m.model {
		r.isTag = r.isTag || r.matchesUntagged()
		m.model[e] = r
	}
}

func (m *stateMachine) UntagAll(*rapid.T) {
	m.tags.RemoveBatch(m.tagged.Batch())
	for e, r := range m.model {
		r.isTag = false
		m.model[e] = r
	}
}

func (m *stateMachine) RemoveTagged(*rapid.T) {
	m.world.RemoveEntities(m.tagged.Batch())
	maps.DeleteFunc(m.model, func(_ ecs.Entity, r record) bool { return r.isTag })
}

func (m *stateMachine) Check(t *rapid.T) {
	for name, got := range map[string]map[ecs.Entity]record{"mappers": m.readThroughMappers(t), "tables": m.readThroughTables()} {
		if !maps.Equal(got, m.model) || m.world.Len() != len(m.model) {
			t.Fatalf("%s give %v (Len %d), expected %v", name, got, m.world.Len(), m.model)
		}
	}
	expected := maps.Clone(m.model)
	maps.DeleteFunc(expected, func(_ ecs.Entity, r record) bool { return !r.matchesUntagged() })
	query := m.untagged.Query()
	if query.Count() != len(expected) || m.untagged.Count() != len(expected) {
		t.Fatalf("the query counts %d, expected %d", query.Count(), len(expected))
	}
	for query.Next() {
		if r, ok := expected[query.Entity()]; !ok || r.number != *query.Get() {
			t.Fatalf("the query gives %v with %d, expected one of %v", query.Entity(), *query.Get(), expected)
		}
		delete(expected, query.Entity())
	}
	if len(expected) > 0 {
		t.Fatalf("the query missed %v", expected)
	}
}

func (m *stateMachine) readThroughMappers(t *rapid.T) map[ecs.Entity]record {
	found := map[ecs.Entity]record{}
	for _, e := range m.issued {
		if !m.world.Alive(e) {
			continue
		}
		r := record{isTag: m.tags.Has(e)}
		text, number := m.pairs.Get(e)
		if r.hasText = text != nil; r.hasText {
			r.text = *text
		}
		if r.hasNumber = number != nil; r.hasNumber {
			r.number = *number
		}
		if m.pairs.HasAll(e) != (r.hasText && r.hasNumber) {
			t.Fatalf("HasAll disagrees with Get on %v", e)
		}
		found[e] = r
	}
	return found
}

func (m *stateMachine) readThroughTables() map[ecs.Entity]record {
	found := map[ecs.Entity]record{}
	for table := range m.world.Tables() {
		numbers, texts := ecs.Column[int](table), ecs.Column[string](table)
		for row, e := range table.Entities() {
			r := record{hasNumber: numbers != nil, hasText: texts != nil, isTag: ecs.Column[Frozen](table) != nil}
			if r.hasNumber {
				r.number = numbers[row]
			}
			if r.hasText {
				r.text = texts[row]
			}
			found[e] = r
		}
	}
	return found
}
