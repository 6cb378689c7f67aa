package animation

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
)

// A Pose is an entity's joints between sampling and skinning, which the game may modify. It is valid only during [System.OnPose].
// Joints are indices in the model's Skeleton.Nodes, which Skeleton.Find looks up. Any other is the frame's error.
type Pose struct {
	evaluator *poseEvaluator
	// stale is true if a joint has changed since the matrices were computed.
	stale bool
}

// ID returns the entity's ID.
func (p *Pose) ID() uint64 { return p.evaluator.item.ID }

// Model returns the entity's model.
func (p *Pose) Model() *asset.Model { return p.evaluator.model }

// MorphWeights returns the weights of the model's morph targets, to read or write.
func (p *Pose) MorphWeights() []float32 { return p.evaluator.pose.MorphWeights }

// Local returns a joint's transform relative to its parent.
func (p *Pose) Local(joint int) components.Transform {
	if !p.checkJoint(joint) {
		return components.Transform{}
	}
	local := kernel.Get(p.evaluator.locals, joint)
	return components.Transform{Position: local.Translation, Rotation: local.Rotation, Scale: components.Some(local.Scale)}
}

// SetLocal sets a joint's transform relative to its parent. One that is NaN or infinite is rejected, as the frame's error.
func (p *Pose) SetLocal(joint int, t components.Transform) {
	if !p.checkJoint(joint) {
		return
	}
	name := p.evaluator.model.Skeleton.Nodes[joint].Name
	scale := t.Scale.Or(mgl32.Vec3{1, 1, 1})
	if !isFinite(float64(t.Position.Len() + t.Rotation.Len() + scale.Len())) {
		p.evaluator.fail(fmt.Errorf("joint %q was set to %v", name, t))
		return
	}
	p.evaluator.setLocal(joint, kernel.Local{Translation: t.Position, Rotation: t.Rotation, Scale: scale})
}

// World returns a joint's matrix in world space, with the changes so far.
func (p *Pose) World(joint int) mgl32.Mat4 {
	if !p.checkJoint(joint) {
		return p.evaluator.item.Matrix
	}
	return p.evaluator.item.Matrix.Mul4(*p.matrix(joint))
}

// checkJoint reports whether the model has a joint, and fails the frame if not.
func (p *Pose) checkJoint(joint int) bool {
	model := p.evaluator.model
	if model == nil {
		panic("animation: a Pose is valid only during OnPose; use the engine's Joint method afterwards")
	}
	ok := joint >= 0 && joint < len(model.Skeleton.Nodes)
	if !ok {
		p.evaluator.fail(fmt.Errorf("%s: OnPose asked for joint %d of %d", model.Name, joint, len(model.Skeleton.Nodes)))
	}
	return ok
}

// matrix returns a joint's matrix in model space. Joint -1 is that space itself.
func (p *Pose) matrix(joint int) *mgl32.Mat4 {
	if p.stale {
		e := p.evaluator
		e.World(e.world, e.model.Rig.Tree, e.locals, &e.scratch)
		p.stale = false
	}
	return &p.evaluator.world[joint+1]
}

func (p *Pose) position(joint int) mgl32.Vec3 { return p.matrix(joint).Col(3).Vec3() }
