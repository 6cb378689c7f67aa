package scene

// A Variant is an instance that extraction has added for one of a Domain's Variants. It is a child of that entity, and has a
// Domain without a graph. Procgen gives it those of the entity's points that select it.
type Variant struct {
	Slot, OwnerSlot int
	// Index is the value of the column variant that selects it. It is never 0, which selects the entity's own Mesh.
	Index int
}
