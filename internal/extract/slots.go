package extract

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"

	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/scene"
)

// A slotMap gives each submitted item the slot that it had in the last frame. An item is identified by its ID, or if
// that is 0 or repeated, by its position among such items.
type slotMap struct {
	// ids, previousIDs and previousSlots are indexed by submission order.
	ids, previousIDs         []uint64
	previousSlots, anonymous []int32
	// claimed is 1 for each of previousSlots that an item of this frame has.
	claimed []byte
	// firstFreeChunk is a lower bound.
	firstFreeChunk int
	// err is the error of the last frame whose IDs differed from the one before.
	err error
}

// update allocates and frees the store's slots for the IDs in segments.
func (m *slotMap) update(store *scene.Store, segments [][]uint64) error {
	count, unchanged := 0, true
	for _, ids := range segments {
		unchanged = unchanged && count+len(ids) <= len(m.ids) && bytes.Equal(slicecast.Cast[byte](ids), slicecast.Cast[byte](m.ids[count:count+len(ids)]))
		count += len(ids)
	}
	if unchanged && count == len(m.ids) {
		return m.err
	}
	m.previousIDs, m.ids = m.ids, resize.Uninitialized(m.previousIDs, count)[:0]
	for _, ids := range segments {
		m.ids = append(m.ids, ids...)
	}
	m.grow(store, (count+scene.ChunkSize-1)/scene.ChunkSize)
	m.assignSlots(store)
	m.freeUnclaimed(store)
	for index, slot := range store.Slots {
		// An element that is only read stays in every core's cache.
		if store.Order[slot] != int32(index) {
			store.Order[slot] = int32(index)
		}
	}
	store.Reordered = true
	return m.err
}

// assignSlots sets the store's Slots. Meanwhile its Order is that of the last frame, or -1 for a new slot.
func (m *slotMap) assignSlots(store *scene.Store) {
	hadRepeatedID := m.err != nil
	m.previousSlots, store.Slots, m.err = store.Slots, resize.Uninitialized(m.previousSlots, len(m.ids)), nil
	m.claimed = resize.Uninitialized(m.claimed, len(m.previousSlots))
	clear(m.claimed)
	anonymousCount := 0
	for index := 0; index < len(m.ids); index++ {
		id := m.ids[index]
		slot, found := store.FindSlot(id)
		if found && (store.Order[slot] < 0 || m.claimed[store.Order[slot]] != 0) {
			if m.err == nil {
				m.err = fmt.Errorf("sinew: two entities have the ID %d, expected a unique one, or 0 if nothing refers to it", id)
			}
			id = 0
		}
		switch {
		case id == 0:
			if anonymousCount++; anonymousCount > len(m.anonymous) {
				m.anonymous = append(m.anonymous, m.allocate(store))
			}
			slot = m.anonymous[anonymousCount-1]
		case !found:
			slot = m.allocate(store)
			store.SetID(slot, id)
		}
		if store.Slots[index] = slot; store.Order[slot] >= 0 {
			if m.claimed[store.Order[slot]] = 1; id != 0 && !hadRepeatedID {
				index += m.claimRun(store.Slots, index+1, int(store.Order[slot])+1)
			}
		}
	}
	m.anonymous = m.anonymous[:anonymousCount]
}

// claimRun assigns the slots of the items from index on that follow one another as they did from previousIndex on, which
// saves looking them up, and returns their number.
func (m *slotMap) claimRun(slots []int32, index, previousIndex int) (length int) {
	count := min(len(m.ids)-index, len(m.previousIDs)-previousIndex)
	ids, previousIDs, claimed := m.ids[index:][:count], m.previousIDs[previousIndex:][:count], m.claimed[previousIndex:][:count]
	for ; length < count && ids[length] == previousIDs[length] && ids[length] != 0 && claimed[length] == 0; length++ {
		claimed[length] = 1
	}
	return copy(slots[index:][:length], m.previousSlots[previousIndex:])
}

// allocate returns the lowest free slot, which keeps the chunks full.
func (m *slotMap) allocate(store *scene.Store) int32 {
	for m.firstFreeChunk < len(store.Chunks) && store.Chunks[m.firstFreeChunk].Occupied == math.MaxUint64 {
		m.firstFreeChunk++
	}
	m.grow(store, m.firstFreeChunk+1)
	chunk := &store.Chunks[m.firstFreeChunk]
	slot := m.firstFreeChunk*scene.ChunkSize + bits.TrailingZeros64(^chunk.Occupied)
	chunk.Occupied, store.Order[slot] = chunk.Occupied|scene.Bit(slot), -1
	return int32(slot)
}

func (m *slotMap) grow(store *scene.Store, chunkCount int) {
	if slotCount := chunkCount * scene.ChunkSize; chunkCount > len(store.Chunks) {
		store.Chunks = resize.Zeroed(store.Chunks, chunkCount)
		store.Instances, store.Order, store.IDs = resize.Zeroed(store.Instances, slotCount), resize.Zeroed(store.Order, slotCount), resize.Zeroed(store.IDs, slotCount)
	}
}

func (m *slotMap) freeUnclaimed(store *scene.Store) {
	for index := 0; ; index++ {
		offset := bytes.IndexByte(m.claimed[index:], 0)
		if index += offset; offset < 0 {
			return
		}
		slot := int(m.previousSlots[index])
		chunk, bit := store.Locate(slot)
		store.ClearID(slot)
		chunk.Occupied, chunk.Dirty.Mesh, chunk.Dirty.Hierarchy = chunk.Occupied&^bit, chunk.Dirty.Mesh|bit, chunk.Dirty.Hierarchy|bit
		m.firstFreeChunk = min(m.firstFreeChunk, slot/scene.ChunkSize)
	}
}
