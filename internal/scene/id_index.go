package scene

import "math/bits"

// An idIndex is the inverse of a store's IDs: an open-addressing hash table of slots. It is far quicker to fill than a map,
// since it has no keys of its own.
type idIndex struct {
	// entries contains a slot plus one, or 0. Its length is a power of two, and over twice the number of slots.
	entries []int32
}

func (x *idIndex) getHome(id uint64) int {
	const goldenRatio = 0x9e3779b97f4a7c15
	return int(id * goldenRatio >> (65 - bits.Len(uint(len(x.entries)))))
}

// findEntry returns the index of id's entry, or of the empty one where it would be inserted.
func (s *Store) findEntry(id uint64) int {
	entries, index := s.index.entries, s.index.getHome(id)
	for entries[index] != 0 && s.IDs[entries[index]-1] != id {
		index = (index + 1) & (len(entries) - 1)
	}
	return index
}

// FindSlot returns the slot of the instance with an ID. It never finds 0.
func (s *Store) FindSlot(id uint64) (slot int32, found bool) {
	if len(s.index.entries) == 0 {
		return 0, false
	}
	entry := s.index.entries[s.findEntry(id)]
	return max(entry-1, 0), entry != 0
}

// SetID gives a slot that has no ID one that is not 0, and that no other has.
func (s *Store) SetID(slot int32, id uint64) {
	if len(s.index.entries) <= 2*len(s.IDs) {
		s.index.entries = make([]int32, 1<<bits.Len(uint(2*len(s.IDs))))
		for other, otherID := range s.IDs {
			if otherID != 0 {
				s.index.entries[s.findEntry(otherID)] = int32(other + 1)
			}
		}
	}
	s.index.entries[s.findEntry(id)], s.IDs[slot] = slot+1, id
}

// ClearID removes a slot's ID, if it has one.
func (s *Store) ClearID(slot int) {
	if s.IDs[slot] == 0 {
		return
	}
	entries, mask, hole := s.index.entries, len(s.index.entries)-1, s.findEntry(s.IDs[slot])
	// Each later entry of the run moves into the hole, unless that would put it before its home.
	for next := (hole + 1) & mask; entries[next] != 0; next = (next + 1) & mask {
		if home := s.index.getHome(s.IDs[entries[next]-1]); (next-home)&mask >= (next-hole)&mask {
			entries[hole], hole = entries[next], next
		}
	}
	entries[hole], s.IDs[slot] = 0, 0
}
