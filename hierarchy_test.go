package sinew_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems/animation"
)

// Positions are integers, so a child's world position is exactly the sum over its ancestors, whichever updates the engine skips.
func TestHierarchyTransformsMatchReference(t *testing.T) {
	const count = 20 * scene.ChunkSize
	random := rand.New(rand.NewPCG(7, 8))
	randomPosition := func() mgl32.Vec3 { return mgl32.Vec3{float32(random.IntN(9)), 0, float32(random.IntN(9))} }
	// A parent has a lower ID. The lowest have the most children, and are changed the most.
	randomParentID := func(id uint64) uint64 { return random.Uint64N(1 + random.Uint64N(1+random.Uint64N(id))) }
	items, absent := make([]sinew.Item, 1+count), make([]bool, 1+count)
	for id := uint64(1); id <= count; id++ {
		items[id] = sinew.Item{ID: id, Transform: &components.Transform{Position: randomPosition()}, Parent: &components.Parent{ID: randomParentID(id)}}
	}
	order, characterMesh := random.Perm(1+count), &components.Mesh{Model: loadCharacter()}
	changes := []func(item *sinew.Item){
		func(*sinew.Item) {},
		func(item *sinew.Item) { item.Transform.Position = randomPosition() },
		func(item *sinew.Item) { item.Parent = nil },
		func(item *sinew.Item) { item.Parent = &components.Parent{ID: randomParentID(item.ID)} },
		func(item *sinew.Item) {
			if item.Parent != nil {
				*item.Parent = components.Parent{ID: randomParentID(item.ID), Lost: random.IntN(2) == 0}
			}
		},
		func(item *sinew.Item) { absent[item.ID] = true },
		func(*sinew.Item) { clear(absent) },
		func(item *sinew.Item) {
			item.Mesh, item.Animator = characterMesh, &components.Animator{Edited: random.IntN(2) == 0}
		},
		func(item *sinew.Item) { item.Mesh, item.Animator = nil, nil },
		func(item *sinew.Item) {
			a, b := slices.Index(order, int(item.ID)), random.IntN(len(order))
			order[a], order[b] = order[b], order[a]
		},
	}
	engine := newEngine(t, sinew.Options{NoGPU: true, Threads: 4, OnPose: func(*animation.Pose) {}})
	expected, orphaned := make([]mgl32.Vec3, len(items)), make([]bool, len(items))
	for frame := range 600 {
		changes[random.IntN(len(changes))](&items[1+randomParentID(count/8)])
		if frame%40 == 0 {
			for id := range items {
				items[id].Mesh, items[id].Animator = nil, nil
			}
		}
		for _, id := range order {
			if absent[id] {
				engine.Add(sinew.Item{}) // The other items keep their indices.
			} else {
				engine.Add(items[id])
			}
		}
		requireNoError(t, engine.Frame(0))
		for _, item := range items[1:] {
			expected[item.ID], orphaned[item.ID] = item.Transform.Position, absent[item.ID]
			if absent[item.ID] {
				continue
			}
			if parent := item.Parent; parent != nil {
				if expected[item.ID], orphaned[item.ID] = expected[item.ID].Add(expected[parent.ID]), orphaned[parent.ID]; parent.Lost != orphaned[item.ID] {
					t.Fatalf("in frame %d, item %d has Lost %v, expected %v", frame, item.ID, parent.Lost, orphaned[item.ID])
				}
			}
			if actual := must(engine.Joint(item.ID, "")).Col(3).Vec3(); !orphaned[item.ID] && actual != expected[item.ID] {
				t.Fatalf("in frame %d, item %d is at %v, expected %v", frame, item.ID, actual, expected[item.ID])
			}
		}
	}
}

func TestStaticChildCanChangeJoint(t *testing.T) {
	engine := newEngine(t, sinew.Options{NoGPU: true})
	staticMesh, parent := &components.Mesh{Model: loadCharacter()}, &components.Parent{ID: 1}
	for _, parent.Joint = range []string{"", "", "", "Hand.R", "Hand.R", "Hand.L", "Hand.L", ""} {
		engine.Add(sinew.Item{ID: 1, Mesh: staticMesh})
		engine.Add(sinew.Item{ID: 2, Parent: parent})
		requireNoError(t, engine.Frame(0))
		if actual, expected := must(engine.Joint(2, "")).Col(3), must(engine.Joint(1, parent.Joint)).Col(3); actual != expected {
			t.Errorf("on joint %q the child is at %v, expected %v", parent.Joint, actual, expected)
		}
	}
}

func TestHierarchyRecoversFromPanicInOnPose(t *testing.T) {
	engine := newEngine(t, sinew.Options{NoGPU: true, OnPose: func(*animation.Pose) { panic("a script failed") }})
	characterMesh, animator, parent := &components.Mesh{Model: loadCharacter()}, &components.Animator{}, &components.Parent{ID: 1}
	for _, animator.Edited = range []bool{true, false} {
		func() {
			defer func() { _ = recover() }()
			engine.Add(sinew.Item{ID: 1, Transform: &components.Transform{Position: mgl32.Vec3{3, 0, 0}}, Mesh: characterMesh, Animator: animator})
			engine.Add(sinew.Item{ID: 2, Parent: parent})
			requireNoError(t, engine.Frame(0))
		}()
	}
	for id := range uint64(2) {
		if actual := must(engine.Joint(1+id, "")).Col(3)[0]; actual != 3 {
			t.Errorf("item %d is at x = %v, expected 3", 1+id, actual)
		}
	}
}
