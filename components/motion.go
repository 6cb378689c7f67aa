package components

import "github.com/go-gl/mathgl/mgl32"

// RootMotion extracts a character's root translation from its clips, so that the pose stays over the entity and the entity
// moves. If a clip ends facing another direction, its rotation about Y is extracted too.
type RootMotion struct {
	Mode RootMode
	// Vertical extracts vertical translation too, as a climb needs.
	Vertical bool
	// Joint is the root motion joint. The empty name is the highest joint that any of the model's clips translates.
	Joint string

	// Moved is the last frame's translation delta in the entity's space, and Turned the yaw delta after it, in radians.
	Moved  mgl32.Vec3
	Turned float32
}

// RootMode specifies how root motion is handled.
type RootMode uint8

// The root motion modes.
const (
	RootInPose  RootMode = iota // left in the pose
	RootExtract                 // reported in Moved and Turned, for the game's own physics
	RootApply                   // reported, and applied to the entity's Transform
)

// An IK is an inverse kinematics constraint with a target in world space.
type IK struct {
	Kind IKKind
	// Joint is the end effector: the joint that looks, or the hand or foot that reaches.
	Joint  string
	Target mgl32.Vec3
	// Weight runs from 0, no effect, to 1.
	Weight float32

	// Pole, for [Reach], is the direction in world space in which the elbow or knee points.
	// The zero value keeps the bend that the clip gave it.
	Pole mgl32.Vec3

	// Axis, for [Look], is the direction in the joint's own space that ends up facing the target.
	// The zero value is whichever faces the model's front, +Z, at rest.
	Axis mgl32.Vec3
	// Limit, for [Look], is the joint's maximum rotation, in radians. The default is no limit.
	Limit Optional[float32]
}

// IKKind selects the solver of an [IK].
type IKKind uint8

// The kinds of IK.
const (
	// Reach is two-bone IK: it rotates the two joints above Joint until Joint touches the target, or points at it.
	Reach IKKind = iota
	// Look is look-at IK: it rotates Joint to face the target.
	Look
)

// A Parent makes the entity's [Transform] relative to another entity, or to one of its joints, in the same frame.
type Parent struct {
	// ID is the other entity's: ecs.Entity.ID, or whatever a game with its own storage puts in the item. 0 is no parent.
	ID uint64
	// Joint names a socket: a node of the parent's model. The joint's rest scale is removed, so that an attached object keeps
	// its size on a rig that was authored in centimetres.
	Joint string
	// Lost is true while the entity is orphaned: its parent or another ancestor is not in the frame. It is then not drawn.
	Lost bool
}
