package ecs

import "fmt"

// Entity is a comparable handle. Its index is reused after removal, with a new generation, so a stale handle is never
// alive again. The zero value is no entity.
type Entity struct {
	index, generation uint32
}

// IsZero reports whether e is no entity.
func (e Entity) IsZero() bool { return e == Entity{} }

// ID packs e into one number, which no other entity of its world ever has. It is 0 only for the zero Entity.
func (e Entity) ID() uint64 { return uint64(e.generation)<<32 | uint64(e.index) }

// EntityFromID is the inverse of [Entity.ID].
func EntityFromID(id uint64) Entity { return Entity{index: uint32(id), generation: uint32(id >> 32)} }

// String returns the index and generation, as in "entity 7.2".
func (e Entity) String() string { return fmt.Sprintf("entity %d.%d", e.index, e.generation) }

// slot locates the entity with some index. It contains no pointer, so the garbage collector skips all slots.
type slot struct {
	generation uint32
	table      int32 // noTable when no entity has the index
	row        int32
}

const noTable = -1
