package animation

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
)

// Solve bends the pose toward a target. A joint that the model lacks is the frame's error.
func (p *Pose) Solve(ik components.IK) {
	joint, ok := p.evaluator.findJoint(ik.Joint)
	if !ok {
		return
	}
	toModel := kernel.Inverse(&p.evaluator.item.Matrix)
	target := toModel.Mul3x1(ik.Target.Sub(p.evaluator.item.Matrix.Col(3).Vec3()))
	if !isFinite(float64(target.Len() + ik.Pole.Len() + ik.Axis.Len() + ik.Weight + ik.Limit.Or(0))) {
		p.evaluator.fail(fmt.Errorf("its IK is NaN or infinite: %+v", ik))
		return
	}
	if ik.Weight <= 0 {
		return
	}
	if ik.Kind == components.Look {
		p.solveLookAt(joint, target, ik)
	} else {
		p.solveTwoBone(joint, target, toModel.Mul3x1(ik.Pole), min(ik.Weight, 1))
	}
}

func (p *Pose) solveLookAt(joint int, target mgl32.Vec3, ik components.IK) {
	if ik.Axis == (mgl32.Vec3{}) {
		ik.Axis = kernel.Inverse(&p.evaluator.model.Rest.Nodes[joint]).Col(2)
	}
	facing := p.matrix(joint).Mat3().Mul3x1(ik.Axis)
	axis, angle := p.computeRotationBetween(joint, facing, target.Sub(p.position(joint)), mgl32.Vec3{0, 1, 0})
	if ik.Limit.Valid {
		angle = min(angle, max(ik.Limit.Value, 0))
	}
	p.rotateJoint(joint, axis, angle*min(ik.Weight, 1))
}

// solveTwoBone bends the limb in its own plane until it spans the right distance, swings it onto the target, and twists it
// toward the pole. In that order the middle joint stays a hinge.
func (p *Pose) solveTwoBone(end int, target, pole mgl32.Vec3, weight float32) {
	nodes := p.evaluator.model.Skeleton.Nodes
	middle := nodes[end].Parent
	if middle < 0 || nodes[middle].Parent < 0 {
		p.evaluator.fail(fmt.Errorf("%s: joint %q cannot reach: it needs two joints above it", p.evaluator.model.Name, nodes[end].Name))
		return
	}
	top := nodes[middle].Parent
	before := [...]kernel.Local{kernel.Get(p.evaluator.locals, top), kernel.Get(p.evaluator.locals, middle)}
	root, elbow := p.position(top), p.position(middle)
	upper, lower, toTarget := elbow.Sub(root), p.position(end).Sub(elbow), target.Sub(root)
	a, b, c := upper.Len(), lower.Len(), toTarget.Len()
	if a*b == 0 {
		return
	}
	hinge := upper.Cross(lower)
	if hinge.Len() < 1e-4*a*b {
		// A straight limb has no plane yet: its elbow goes toward the pole, or else the model's front.
		if hinge = pole.Cross(upper); hinge.Len() <= 1e-4*a*pole.Len() {
			hinge = findPerpendicular(upper, mgl32.Vec3{0, 0, 1}).Cross(upper)
		}
	}
	bend := math.Acos(float64(mgl32.Clamp((c*c-a*a-b*b)/(2*a*b), -1, 1)))
	p.aimJoint(middle, lower, mgl32.QuatRotate(float32(bend), hinge.Normalize()).Rotate(upper), hinge)
	p.aimJoint(top, p.position(end).Sub(root), toTarget, hinge)
	if pole != (mgl32.Vec3{}) && c > 0 {
		// Taking the elbow's side from the hinge keeps it defined when the limb is stretched straight.
		along := toTarget.Mul(1 / c)
		swung := p.matrix(top).Mat3().Mul3x1(p.toJointSpace(top, before[0], hinge))
		p.aimJoint(top, reject(swung, along), pole.Cross(along), along)
	}
	if weight < 1 {
		for i, joint := range [...]int{top, middle} {
			solved := kernel.Get(p.evaluator.locals, joint).Rotation
			before[i].Rotation = mgl32.QuatSlerp(before[i].Rotation, solved.Scale(sign(solved.Dot(before[i].Rotation))), weight)
			p.evaluator.setLocal(joint, before[i])
		}
	}
}

// toJointSpace returns a model-space direction in the space that a joint had with an earlier local transform.
func (p *Pose) toJointSpace(joint int, earlier kernel.Local, direction mgl32.Vec3) mgl32.Vec3 {
	matrix := p.matrix(p.evaluator.model.Skeleton.Nodes[joint].Parent).Mul4(earlier.Matrix())
	return kernel.Inverse(&matrix).Mul3x1(direction)
}

func sign(x float32) float32 { return float32(math.Copysign(1, float64(x))) }

// reject returns the part of v that is perpendicular to a unit vector.
func reject(v, unit mgl32.Vec3) mgl32.Vec3 { return v.Sub(unit.Mul(v.Dot(unit))) }

// findPerpendicular returns a unit vector perpendicular to v, which is not zero, as near to preferred as it can be.
func findPerpendicular(v, preferred mgl32.Vec3) mgl32.Vec3 {
	v = v.Normalize()
	for _, candidate := range [...]mgl32.Vec3{preferred, {1, 0, 0}} {
		if rejection := reject(candidate, v); rejection.Len() > 1e-3*candidate.Len() {
			return rejection.Normalize()
		}
	}
	return mgl32.Vec3{0, 1, 0}
}

// aimJoint rotates a joint so that one model-space direction becomes another, about fallbackAxis if they are opposite.
func (p *Pose) aimJoint(joint int, from, to, fallbackAxis mgl32.Vec3) {
	axis, angle := p.computeRotationBetween(joint, from, to, fallbackAxis)
	p.rotateJoint(joint, axis, angle)
}

// computeRotationBetween returns that rotation in the space of the joint's parent, where it is correct under any scale or mirroring.
func (p *Pose) computeRotationBetween(joint int, from, to, fallbackAxis mgl32.Vec3) (axis mgl32.Vec3, angle float32) {
	toParent := kernel.Inverse(p.matrix(p.evaluator.model.Skeleton.Nodes[joint].Parent))
	from, to = toParent.Mul3x1(from).Normalize(), toParent.Mul3x1(to).Normalize()
	axis = from.Cross(to)
	sine := axis.Len()
	if !isFinite(float64(sine)) {
		return axis, 0
	}
	if sine < 1e-4 && from.Dot(to) < 0 || sine == 0 {
		axis = findPerpendicular(from, toParent.Mul3x1(fallbackAxis))
	}
	return axis.Normalize(), float32(math.Atan2(float64(sine), float64(from.Dot(to))))
}

func (p *Pose) rotateJoint(joint int, axis mgl32.Vec3, angle float32) {
	if angle < 1e-7 {
		return
	}
	local := kernel.Get(p.evaluator.locals, joint)
	local.Rotation = mgl32.QuatRotate(angle, axis).Mul(local.Rotation)
	p.evaluator.setLocal(joint, local)
}
