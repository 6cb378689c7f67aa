package scene_test

import (
	"math/rand/v2"
	"testing"

	"github.com/sinew/sinew/internal/scene"
)

func TestIDIndexMatchesMap(t *testing.T) {
	const maxID = 300
	var store scene.Store
	random, expected := rand.New(rand.NewPCG(1, 2)), map[uint64]int32{}
	for step := range 5000 {
		if step%40 == 0 {
			store.IDs = append(store.IDs, 0)
		}
		slot, id := random.IntN(len(store.IDs)), 1+random.Uint64N(maxID)
		delete(expected, store.IDs[slot])
		store.ClearID(slot)
		if _, taken := expected[id]; !taken {
			store.SetID(int32(slot), id)
			expected[id] = int32(slot)
		}
		for id := range uint64(maxID + 1) {
			expectedSlot, expectedFound := expected[id]
			if slot, found := store.FindSlot(id); slot != expectedSlot || found != expectedFound {
				t.Fatalf("step %d: ID %d has slot %d (%v), expected %d (%v)", step, id, slot, found, expectedSlot, expectedFound)
			}
		}
	}
}
