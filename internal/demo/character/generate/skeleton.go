package main

import "github.com/go-gl/mathgl/mgl64"

// The joints of the trunk.
const (
	root = iota
	hips
	spine
	chest
	neck
	head
	trunkJoints
)

// limbJoint is a joint that each side has.
type limbJoint int

const (
	shoulder limbJoint = iota
	upperArm
	lowerArm
	hand
	upperLeg
	lowerLeg
	foot
	toes
	limbJoints
)

const jointCount = trunkJoints + 2*int(limbJoints)

// side is the sign of X on one half of the body.
type side float64

const left, right side = 1, -1

var sides = []side{left, right}

func (s side) joint(j limbJoint) int {
	if s == right {
		j += limbJoints
	}
	return trunkJoints + int(j)
}

// point mirrors a point of the left side onto s.
func (s side) point(p vec) vec { return vec{p[0] * float64(s), p[1], p[2]} }

// eulerRotation mirrors a rotation of the left side onto s.
func (s side) eulerRotation(pitch, yaw, roll float64) quat {
	return eulerRotation(pitch, yaw*float64(s), roll*float64(s))
}

// eulerRotation rotates by degrees: roll about Z, then pitch about X, then yaw about Y. Positive pitch bows the trunk and swings
// a hanging limb back; positive yaw turns to the left; positive roll lifts a left limb outwards.
func eulerRotation(pitch, yaw, roll float64) quat {
	about := func(degrees float64, axis vec) quat { return mgl64.QuatRotate(mgl64.DegToRad(degrees), axis) }
	return about(yaw, axisY).Mul(about(pitch, axisX)).Mul(about(roll, axisZ))
}

// Bone lengths in metres, and the angles in degrees that keep the limbs apart in the rest pose.
const (
	upperArmLength, lowerArmLength = 0.25, 0.225
	thighLength, shinLength        = 0.38, 0.375
	armSpread, legSpread           = 42, 3.5
)

// transform is a rotation followed by a translation.
type transform struct {
	position vec
	rotation quat
}

func (t transform) apply(p vec) vec { return t.position.Add(t.rotation.Rotate(p)) }

func (t transform) inverse() transform {
	back := t.rotation.Conjugate()
	return transform{back.Rotate(t.position.Mul(-1)), back}
}

type joint struct {
	name   string
	parent int
	offset vec
	spread float64 // the roll at rest
}

var skeleton = newSkeleton()

func newSkeleton() []joint {
	joints := []joint{
		{"Root", -1, vec{}, 0},
		{"Hips", root, vec{0, 0.9, 0}, 0},
		{"Spine", hips, vec{0, 0.09, -0.01}, 0},
		{"Chest", spine, vec{0, 0.13, 0}, 0},
		{"Neck", chest, vec{0, 0.2, 0}, 0},
		{"Head", neck, vec{0, 0.08, 0.005}, 0},
	}
	for i, s := range sides {
		for _, j := range []joint{
			{"Shoulder", chest, vec{0.04, 0.14, 0}, 0},
			{"UpperArm", s.joint(shoulder), vec{0.125, -0.005, 0}, armSpread},
			{"LowerArm", s.joint(upperArm), vec{0, -upperArmLength, 0}, 0},
			{"Hand", s.joint(lowerArm), vec{0, -lowerArmLength, 0}, 0},
			{"UpperLeg", hips, vec{0.082, -0.05, 0}, legSpread},
			{"LowerLeg", s.joint(upperLeg), vec{0, -thighLength, 0}, 0},
			{"Foot", s.joint(lowerLeg), vec{0, -shinLength, 0}, -legSpread},
			{"Toes", s.joint(foot), vec{0, -0.08, 0.115}, 0},
		} {
			joints = append(joints, joint{j.name + []string{".L", ".R"}[i], j.parent, s.point(j.offset), j.spread * float64(s)})
		}
	}
	return joints
}

// pose contains each joint's transform relative to its parent.
type pose [jointCount]transform

func restPose() *pose {
	var p pose
	for i, j := range skeleton {
		p[i] = transform{j.offset, eulerRotation(0, 0, j.spread)}
	}
	return &p
}

// world returns a joint's transform in the model's space.
func (p *pose) world(joint int) transform {
	if joint == root {
		return p[root]
	}
	parent := p.world(skeleton[joint].parent)
	return transform{parent.apply(p[joint].position), parent.rotation.Mul(p[joint].rotation)}
}

// orient gives a joint a rotation in the model's space.
func (p *pose) orient(joint int, rotation quat) {
	p[joint].rotation = p.world(skeleton[joint].parent).rotation.Conjugate().Mul(rotation)
}

// newJointSpace returns a function that takes a point on either side into the space of a left limb's joint at rest.
func newJointSpace(j limbJoint) func(vec) vec {
	inverse := restPose().world(left.joint(j)).inverse()
	return func(p vec) vec { return inverse.apply(mirrored(p)) }
}

var inArm, inHand, inLeg, inFoot = newJointSpace(upperArm), newJointSpace(hand), newJointSpace(upperLeg), newJointSpace(foot)
