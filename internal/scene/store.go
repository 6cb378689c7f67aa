package scene

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/resize"
)

// ChunkSize is the number of slots in a [Chunk].
const ChunkSize = 64

// A Store contains the instances. Its slices are indexed by slot, except for Chunks and Slots.
type Store struct {
	Instances []Instance
	Chunks    []Chunk
	// Order contains each instance's index among the items that were submitted for the frame. Slots is its
	// inverse, and Reordered is a dirty bit for both.
	Order, Slots []int32
	Reordered    bool
	// IDs contains each instance's ID, or 0 if it has none or repeats an earlier one's. [Store.FindSlot] is its inverse.
	IDs   []uint64
	index idIndex
	// orderMasks is the memory of AppendInOrder, which sorts many slots by setting a bit for the Order of each.
	orderMasks []uint64
}

// A Chunk describes ChunkSize consecutive slots. Each mask has a bit for each.
type Chunk struct {
	Dirty DirtyMasks
	// Dynamic instances are evaluated in every frame: they have an Animator, a Domain, or a Mesh with Parts, MorphWeights or a Variant.
	Dynamic  uint64
	Occupied uint64
	// Children have a Parent, and Attached ones follow a joint of it. Edited ones have an Animator that is Edited.
	Children, Attached, Edited uint64
	// Orphans is set by the hierarchy: they, or an ancestor, have a parent that is absent or in a cycle.
	Orphans uint64
	// Lights have a Light, or a model with lights.
	Cameras, Domains, Lights, Sprites uint64
	// AnimatedShadows have a material shader that changes their shadow with time. Their Pose is dirty whenever that passes.
	AnimatedShadows uint64
	// Bounds is the box around the instances that are not hidden, as of the last visibility update.
	Bounds asset.Bounds
	// Colliders have a Mesh or Shape that is CollisionOnly, and HitBounds is Bounds with those.
	Colliders uint64
	HitBounds asset.Bounds
}

// DirtyMasks mark the slots that have changed since the last frame that was completed.
// A slot that is allocated or freed has all of its bits set.
type DirtyMasks struct {
	// Transform covers the matrix, and what else a child inherits.
	Transform uint64
	// Mesh covers the Mesh, the Shape, and which components there are.
	Mesh     uint64
	Material uint64
	Pose     uint64
	// Hierarchy covers the Parent, and whether the Animator is Edited.
	Hierarchy uint64
}

// Geometry returns the slots whose bounds may have changed.
func (d *DirtyMasks) Geometry() uint64 { return d.Transform | d.Mesh | d.Pose }

// IsStatic reports whether the chunk's instances have the bounds that they had in the last frame, and will keep them in this one.
func (c *Chunk) IsStatic() bool { return c.Dirty.Geometry()|c.Dynamic == 0 }

// Locate returns a slot's chunk, and its bit in that chunk's masks.
func (s *Store) Locate(slot int) (*Chunk, uint64) {
	return &s.Chunks[uint(slot)/ChunkSize], 1 << (uint(slot) % ChunkSize)
}

// ClearDirty ends a frame whose changes every system has seen.
func (s *Store) ClearDirty() {
	s.Reordered = false
	for i := range s.Chunks {
		// A chunk that is only read stays in every core's cache.
		if dirty := &s.Chunks[i].Dirty; *dirty != (DirtyMasks{}) {
			*dirty = DirtyMasks{}
		}
	}
}

// Describe names the instance in a slot, for an error.
func (s *Store) Describe(slot int) string {
	if id := s.Instances[slot].ID; id != 0 {
		return fmt.Sprintf("entity %d", id)
	}
	return fmt.Sprintf("item %d", s.Order[slot])
}

// AppendInOrder appends the slots that getMask selects, in the order of their submission.
func (s *Store) AppendInOrder(slots []int, getMask func(chunk int) uint64) []int {
	first, lastOrder, isSorted := len(slots), int32(-1), true
	for i := range s.Chunks {
		for slot := range Slots(i, getMask(i)) {
			slots, lastOrder, isSorted = append(slots, slot), s.Order[slot], isSorted && lastOrder < s.Order[slot]
		}
	}
	if added := slots[first:]; !isSorted && len(added) < len(s.Chunks)/8 {
		slices.SortFunc(added, func(a, b int) int { return cmp.Compare(s.Order[a], s.Order[b]) })
	} else if !isSorted {
		s.orderMasks = resize.Zeroed(s.orderMasks, len(s.Chunks))
		for _, slot := range added {
			s.orderMasks[s.Order[slot]/ChunkSize] |= Bit(int(s.Order[slot]))
		}
		slots = slots[:first]
		for i, mask := range s.orderMasks {
			for index := range Slots(i, mask) {
				slots = append(slots, int(s.Slots[index]))
			}
		}
		clear(s.orderMasks)
	}
	return slots
}

// Slots yields the slots of the chunk with this index whose bit is set in mask.
func Slots(chunk int, mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; mask != 0 && yield(chunk*ChunkSize+bits.TrailingZeros64(mask)); mask &= mask - 1 {
		}
	}
}

// Bit returns a slot's bit in the masks of its chunk.
func Bit(slot int) uint64 { return 1 << (uint(slot) % ChunkSize) }
