package animation_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/systems/animation"
)

// newArmFixture returns a two-bone limb, straight or in a random pose, on an entity with a random, possibly mirrored transform.
func newArmFixture(t rapid.TB, r reference.Random) *systemFixture {
	source := newChain("body", "shoulder", "elbow", "hand")
	if r.IntN(4) > 0 {
		for i := range source.Nodes {
			source.Nodes[i].Rotation, source.Nodes[i].Translation = r.Rotation(), r.Vec(0.2, 1)
		}
	}
	f, size := newFixture(t, source), r.Between(0.5, 2)
	f.transform = components.Transform{Position: r.Vec(-3, 3), Rotation: r.Rotation(), Scale: components.Some(mgl32.Vec3{size * float32(2*r.IntN(2)-1), size, size})}
	f.runFrame(0)
	return f
}

func toVec32(v mgl64.Vec3) mgl32.Vec3 { return mgl32.Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

func TestTwoBoneIKAgreesWithLawOfCosines(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		f := newArmFixture(t, r)
		shoulder, elbow, hand := reference.Vec(f.getJointPosition("shoulder")), reference.Vec(f.getJointPosition("elbow")), reference.Vec(f.getJointPosition("hand"))
		a, b := elbow.Sub(shoulder).Len(), hand.Sub(elbow).Len()
		direction, pole, distance := reference.Vec(r.Vec(-1, 1)).Normalize(), r.Vec(-1, 1), float64(r.Between(0.05, 1.3))*(a+b)
		side := reference.Vec(pole).Sub(direction.Mul(direction.Dot(reference.Vec(pole))))
		if side.Len() < 0.1 {
			t.Skip()
		}
		f.IK = []components.IK{{Joint: "hand", Target: toVec32(shoulder.Add(direction.Mul(distance))), Pole: pole, Weight: 1}}
		f.runFrame(0)
		c := min(max(distance, math.Abs(a-b)), a+b)
		x := (a*a - b*b + c*c) / (2 * c)
		expectNear(t, "the hand", f.getJointPosition("hand"), toVec32(shoulder.Add(direction.Mul(c))), 1e-3)
		expectNear(t, "the elbow", f.getJointPosition("elbow"), toVec32(shoulder.Add(direction.Mul(x)).Add(side.Normalize().Mul(math.Sqrt(max(a*a-x*x, 0))))), 3e-3)
	})
}

func TestTwoBoneIKPreservesHingeAxis(t *testing.T) {
	source := newChain("shoulder", "elbow", "hand")
	source.Nodes[1].Rotation = mgl32.QuatRotate(0.5, mgl32.Vec3{1, 0, 0})
	f := newFixture(t, source)
	f.IK = []components.IK{{Joint: "hand", Target: mgl32.Vec3{1, 0.3, -0.5}, Pole: mgl32.Vec3{0.2, -1, 0.4}, Weight: 1}}
	f.runFrame(0)
	expectNear(t, "the forearm's hinge axis", f.getJointMatrix("elbow").Col(0).Vec3(), f.getJointMatrix("shoulder").Col(0).Vec3(), 1e-4)
}

func TestTwoBoneIKWeightScalesRotation(t *testing.T) {
	f := newFixture(t, newChain("shoulder", "elbow", "hand"))
	f.IK = []components.IK{{Joint: "hand", Target: mgl32.Vec3{5, 0, 0}, Weight: 0.5}}
	f.runFrame(0)
	expectNear(t, "the hand", f.getJointPosition("hand"), mgl32.Vec3{math.Sqrt2, math.Sqrt2, 0}, 1e-3)
}

func TestDegenerateIKStaysFinite(t *testing.T) {
	for _, target := range []mgl32.Vec3{{}, {0, 1, 0}, {0, 2, 0}, {0, -2, 0}, {0, 1e15, 0}, {0, 2, -1}} {
		for _, pole := range []mgl32.Vec3{{}, {0, 1, 0}, {1, 0, 0}} {
			for _, scale := range []mgl32.Vec3{{}, {1, 0, 1}} {
				f := newFixture(t, newChain("shoulder", "elbow", "hand"))
				f.transform.Scale = components.Some(scale)
				f.IK = []components.IK{
					{Joint: "hand", Target: target, Pole: pole, Weight: 1}, {Kind: components.Look, Joint: "hand", Target: target, Weight: 1},
				}
				f.runFrame(0)
				f.checkFinite()
			}
		}
	}
}

func TestLookAtIKUsesShortestArc(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		f := newArmFixture(t, r)
		// At rest the joint faces the model's front.
		before, target := f.getJointMatrix("hand"), r.Vec(-10, 10)
		front := f.frame.Items[0].Matrix.Col(2).Vec3().Normalize()
		limit, weight := float32(r.IntN(2))*r.Between(0.1, 2), min(r.Between(0.1, 2), 1)
		f.IK = []components.IK{{Kind: components.Look, Joint: "hand", Target: target, Limit: components.Optional[float32]{Value: limit, Valid: limit > 0}, Weight: weight}}
		f.runFrame(0)
		from, to := reference.Vec(front), reference.Vec(target.Sub(f.getJointPosition("hand"))).Normalize()
		angle := math.Acos(from.Dot(to))
		if limit > 0 {
			angle = min(angle, float64(limit))
		}
		rotation := mgl64.QuatRotate(angle*float64(weight), from.Cross(to).Normalize())
		for axis := range 3 {
			expectNear(t, "an axis", f.getJointMatrix("hand").Col(axis).Vec3(), toVec32(rotation.Rotate(reference.Vec(before.Col(axis).Vec3()))), 1e-3)
		}
	})
}

func TestOnPoseSetsJoints(t *testing.T) {
	f := newFixture(t, newChain("shoulder", "elbow", "hand"))
	f.transform.Position[2] = 7
	f.system.OnPose = func(pose *animation.Pose) {
		elbow := pose.Local(f.findNode("elbow"))
		elbow.Rotation = mgl32.QuatRotate(-math.Pi/2, mgl32.Vec3{0, 0, 1})
		pose.SetLocal(f.findNode("elbow"), elbow)
		expectNear(t, "the hand while editing", pose.World(f.findNode("hand")).Col(3).Vec3(), mgl32.Vec3{1, 1, 7}, 1e-5)
	}
	f.runFrame(0)
	expectNear(t, "the hand of an entity that is not Edited", f.getJointPosition("hand"), mgl32.Vec3{0, 2, 7}, 1e-5)
	key := f.frame.Items[0].Pose.Key
	f.Edited = true
	f.runFrame(0)
	if expectNear(t, "the hand", f.getJointPosition("hand"), mgl32.Vec3{1, 1, 7}, 1e-5); f.frame.Items[0].Pose.Key == key {
		t.Error("the pose key did not change after OnPose edited the pose")
	}
	f.system.OnPose = func(pose *animation.Pose) {
		pose.SetLocal(0, components.Transform{Position: mgl32.Vec3{float32(math.NaN())}})
	}
	f.expectError(`joint "shoulder"`, "NaN")
}
