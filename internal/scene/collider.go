package scene

import "github.com/sinew/sinew/asset"

// CompleteBounds adds the Shape to Bounds, which must be that of the mesh or domain alone, and sets HitBounds.
// What is CollisionOnly is left out of Bounds, so that every view culls it as it does an entity with no geometry.
func (i *Instance) CompleteBounds() {
	i.HitBounds = i.Bounds
	i.HitBounds.Merge(i.Shape.Bounds().Transformed(&i.Matrix))
	if i.CollisionOnly {
		i.Bounds, i.BoundsUnknown, i.BoundsStale = asset.EmptyBounds(), false, false
	} else if !i.Shape.CollisionOnly {
		i.Bounds = i.HitBounds
	}
}

// UpdateHitBounds sets the HitBounds of the chunk with this index, after its Bounds.
func (s *Store) UpdateHitBounds(index int) {
	chunk := &s.Chunks[index]
	chunk.HitBounds = chunk.Bounds
	for slot := range Slots(index, chunk.Colliders&chunk.Occupied) {
		chunk.HitBounds.Merge(s.Instances[slot].HitBounds)
	}
}

// HasAncestor reports whether the entity with this ID is an ancestor of instance, which must be neither Hidden nor Pending.
// Those exclude an absent parent and a cycle.
func (s *Store) HasAncestor(instance *Instance, id uint64) bool {
	for instance.Parent != nil && instance.ParentID != 0 {
		if instance.ParentID == id {
			return true
		}
		parent, _ := s.FindSlot(instance.ParentID)
		instance = &s.Instances[parent]
	}
	return false
}
