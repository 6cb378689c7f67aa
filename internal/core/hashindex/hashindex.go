package hashindex

import (
	"math/bits"

	"github.com/sinew/sinew/internal/core/resize"
)

// A Table is an open-addressing hash table from a non-zero key to the index with which it was first inserted.
type Table struct {
	entries []entry
	shift   int
}

type entry struct {
	key   uint64
	index int
}

// Reset empties the table, and reserves capacity for keyCount keys.
func (t *Table) Reset(keyCount int) {
	width := bits.Len(uint(2 * keyCount))
	t.entries, t.shift = resize.Uninitialized(t.entries, 1<<width), 64-width
	clear(t.entries)
}

// Capacity returns the number of keys that the table may contain.
func (t *Table) Capacity() int { return len(t.entries) / 2 }

// Insert inserts key unless it is present, and returns its index.
func (t *Table) Insert(key uint64, index int) int {
	e := t.findEntry(key)
	if e.key == 0 {
		*e = entry{key, index}
	}
	return e.index
}

// Find returns a key's index. It never finds 0.
func (t *Table) Find(key uint64) (index int, ok bool) {
	e := t.findEntry(key)
	return e.index, e.key != 0
}

// findEntry returns key's entry, or the empty one where it would be inserted, by linear probing.
func (t *Table) findEntry(key uint64) *entry {
	const goldenRatio = 0x9e3779b97f4a7c15
	slot := int(key * goldenRatio >> t.shift)
	for t.entries[slot].key != key && t.entries[slot].key != 0 {
		slot = (slot + 1) & (len(t.entries) - 1)
	}
	return &t.entries[slot]
}
