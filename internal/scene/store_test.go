package scene_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sinew/sinew/internal/scene"
)

func TestAppendInOrderFollowsSubmission(t *testing.T) {
	const chunkCount = 40
	random := rand.New(rand.NewPCG(1, 2))
	store := scene.Store{Chunks: make([]scene.Chunk, chunkCount), Order: make([]int32, chunkCount*scene.ChunkSize)}
	for index, slot := range random.Perm(len(store.Order))[:2000] {
		store.Order[slot], store.Slots = int32(index), append(store.Slots, int32(slot))
	}
	for _, count := range []int{0, 1, 4, 1000, 100} {
		masks, expected := make([]uint64, chunkCount), []int{-1}
		for _, index := range slices.Sorted(slices.Values(random.Perm(len(store.Slots))[:count])) {
			slot := int(store.Slots[index])
			masks[slot/scene.ChunkSize], expected = masks[slot/scene.ChunkSize]|scene.Bit(slot), append(expected, slot)
		}
		if actual := store.AppendInOrder([]int{-1}, func(c int) uint64 { return masks[c] }); !slices.Equal(actual, expected) {
			t.Errorf("the slots are %v, expected %v", actual, expected)
		}
	}
}
