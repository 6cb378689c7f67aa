package sinew_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
)

func TestDuplicateIDIsReportedInEveryFrame(t *testing.T) {
	engine := newEngine(t, sinew.Options{NoGPU: true})
	var ids []uint64
	for id := range uint64(150) {
		ids = append(ids, id)
	}
	rapid.Check(t, func(t *rapid.T) {
		frameIDs := append([]uint64(nil), ids[:rapid.IntRange(1, len(ids)).Draw(t, "count")]...)
		for range 4 {
			if rapid.Bool().Draw(t, "change") {
				frameIDs[rapid.IntRange(0, len(frameIDs)-1).Draw(t, "which")] = rapid.Uint64Range(0, 200).Draw(t, "id")
			}
			isUsed, hasDuplicate := map[uint64]bool{}, false
			for _, id := range frameIDs {
				engine.Add(sinew.Item{ID: id})
				hasDuplicate, isUsed[id] = hasDuplicate || isUsed[id], id != 0
			}
			if err := engine.Frame(0); (err != nil) != hasDuplicate {
				t.Fatalf("IDs %v returned the error %v, expected an error: %v", frameIDs, err, hasDuplicate)
			}
		}
	})
}

func TestSharedAnimatorKeepsEntitiesInSync(t *testing.T) {
	engine, mesh := newEngine(t, sinew.Options{NoGPU: true}), components.Mesh{Model: loadCharacter()}
	shared := components.Animator{Clip: "Walk", Root: components.RootMotion{Mode: components.RootApply}}
	unshared, transforms := shared, make([]components.Transform, 500)
	for range 3 {
		engine.Add(sinew.Item{ID: 1, Transform: &transforms[0], Mesh: &mesh, Animator: &unshared})
		for i := 1; i < len(transforms); i++ {
			engine.Add(sinew.Item{ID: uint64(i + 1), Transform: &transforms[i], Mesh: &mesh, Animator: &shared})
		}
		requireNoError(t, engine.Frame(0.1))
		for i := range transforms {
			if shared.Time != unshared.Time || must(engine.Joint(uint64(i+1), "Hand.R")) != must(engine.Joint(1, "Hand.R")) {
				t.Fatalf("entity %d is out of sync: its animator is at %v s, and one that is not shared at %v s", i+1, shared.Time, unshared.Time)
			}
		}
	}
	for range 2 {
		engine.Add(sinew.Item{Transform: &transforms[0], Mesh: &mesh, Animator: &shared})
	}
	if err := engine.Frame(0.1); err == nil || !strings.Contains(err.Error(), "Parent") {
		t.Errorf("root motion on a shared Transform returned %v, expected an error that suggests Parent", err)
	}
}
