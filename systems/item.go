package systems

import "github.com/sinew/sinew/components"

// An Item is one entity's components, any of which may be nil. The pointers are not kept past the frame.
type Item struct {
	// ID identifies the entity across frames. A Domain needs one, as do a parent and
	// an entity whose joints, events or ray hits the game needs to identify.
	ID        uint64
	Transform *components.Transform
	Mesh      *components.Mesh
	Shape     *components.Shape
	Material  *components.Material
	Animator  *components.Animator
	Parent    *components.Parent
	Domain    *components.Domain
	Camera    *components.Camera
	Light     *components.Light
	Sprite    *components.Sprite
}

// An Event is an animation event that an entity's Animator fired in this frame.
type Event struct {
	components.Event
	// ID is the item's, and Item its index in the frame.
	ID   uint64
	Item int
	// Ago is the time in seconds from the event to the end of the frame.
	Ago float64
}
