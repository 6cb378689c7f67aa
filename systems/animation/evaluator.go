package animation

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// A poseEvaluator is one thread's scratch memory, and the instance that it is evaluating.
type poseEvaluator struct {
	*kernel.Set
	system    *System
	allocator allocator

	slot       int
	item       *scene.Instance
	model      *asset.Model
	distant    bool
	pose       *asset.Pose
	world      []mgl32.Mat4 // the identity, and then each node's model-space matrix
	interval   playbackInterval
	rootParent modelSpaceTransform // the parent of the root motion joint
	clips      []weightedClip
	points     []*clip // of the current blend
	editable   Pose
	key        uint64 // a hash of the pose's inputs

	locals, other, base       []kernel.Locals
	fullMask, mask            []kernel.Mask
	baseWeights, otherWeights []float32
	properties                []float32 // of the current instance, if its model has any
	single                    [1]kernel.Locals
	scratch                   kernel.Scratch
	recent                    [4]recentClip

	events []systems.Event
	// err is the first failure of the frame, and errOrder the submission index of its item.
	err         error
	errOrder    int32
	failedSlots []int
}

// reserve allocates scratch memory for a skeleton.
func (p *poseEvaluator) reserve(groups, weights int) {
	if cap(p.locals) < groups {
		p.locals, p.other, p.base = kernel.AllocateAligned[kernel.Locals](groups), kernel.AllocateAligned[kernel.Locals](groups), kernel.AllocateAligned[kernel.Locals](groups)
		p.fullMask, p.mask = kernel.AllocateAligned[kernel.Mask](groups), kernel.AllocateAligned[kernel.Mask](groups)
		for i := range p.fullMask {
			p.fullMask[i] = kernel.Mask{1, 1, 1, 1, 1, 1, 1, 1}
		}
	}
	if len(p.baseWeights) < weights {
		p.baseWeights, p.otherWeights = make([]float32, weights), make([]float32, weights)
	}
}

// markFailed records that the current instance has an error, and reports whether that is the frame's first.
func (p *poseEvaluator) markFailed() (isFirst bool) {
	p.failedSlots = append(p.failedSlots, p.slot)
	return p.err == nil || p.system.frame.Order[p.slot] < p.errOrder
}

func (p *poseEvaluator) fail(err error) {
	if frame := p.system.frame; p.markFailed() {
		p.err, p.errOrder = fmt.Errorf("%s: %w", frame.Describe(p.slot), err), frame.Order[p.slot]
	}
}

func (p *poseEvaluator) findJoint(name string) (int, bool) { return p.findJointIn(p.model, name) }

func (p *poseEvaluator) findJointIn(model *asset.Model, name string) (int, bool) {
	node, err := model.Skeleton.Find(name)
	if err != nil && p.markFailed() {
		p.fail(fmt.Errorf("%s: %w", model.Name, err))
	}
	return node, err == nil
}

// attach gives an instance its parts, and the model's rest pose unless it needs another. That is then nil until update.
func (p *poseEvaluator) attach(slot int) {
	item := &p.system.frame.Instances[slot]
	model := item.Model
	if item.Variant != nil {
		item.Variant = nil
	}
	if p.slot, p.item, item.Pose, item.Parts = slot, item, nil, nil; model == nil {
		return
	}
	mesh, rest := item.Mesh, &model.Rest
	if item.Animator == nil && len(mesh.MorphWeights) == 0 || len(rest.Nodes) == 0 {
		item.Pose = rest
	}
	if count := len(mesh.MorphWeights); count > len(rest.MorphWeights) {
		p.fail(fmt.Errorf("its Mesh has %d morph weights, but %s has %d", count, model.Name, len(rest.MorphWeights)))
	}
	if mesh.Variant != "" {
		if index, err := model.FindVariant(mesh.Variant); err != nil {
			p.fail(err)
		} else {
			item.Variant = &model.Variants[index]
		}
	}
	if len(mesh.Parts) > 0 {
		item.Parts = p.allocator.allocateParts(len(model.Parts))
	}
	for _, override := range mesh.Parts {
		parts, err := model.PartsNamed(override.Name)
		if err != nil {
			p.fail(err)
		}
		for _, part := range parts {
			item.Parts[part] = override
		}
	}
	if table := model.Rig.Properties; table != nil {
		p.attachProperties(table)
	}
}

// update advances, transforms and poses an instance. parentMatrix is what its transform is relative to, or nil for the world.
// Unless moved is true, it keeps its matrix.
func (p *poseEvaluator) update(slot int, parentMatrix *mgl32.Mat4, moved bool) (poseChanged bool) {
	item := &p.system.frame.Instances[slot]
	p.slot, p.item, p.model, p.clips = slot, item, item.Model, p.clips[:0]
	if p.model == nil && item.Mesh != nil && item.Mesh.Model != nil && item.Mesh.Model.Rig == nil {
		p.fail(errors.New("its model was not made by asset.NewModel or a loader"))
	}
	a, seconds := item.Animator, p.system.frame.Delta
	if a != nil && p.model != nil {
		if a.Paused {
			seconds = 0
		}
		p.distant = p.system.Distant.Rate > 0 && p.system.isDistant(item.Transform, parentMatrix)
		a.Root.Moved, a.Root.Turned = mgl32.Vec3{}, 0
		if p.advanceAnimator(a, seconds); a.Root.Mode == components.RootApply {
			if item.Transform == nil {
				p.fail(errors.New("its root motion has no Transform to move"))
			} else {
				applyRootMotion(item.Transform, &a.Root)
			}
		}
	}
	if moved {
		p.computeMatrix(parentMatrix)
	}
	var key uint64
	var margin float32
	if p.model != nil && item.Pose != &p.model.Rest {
		snapshot := &p.system.exact.snapshots[slot]
		previousMargin := snapshot.margin
		*snapshot = poseSnapshot{}
		table := p.model.Rig.Properties
		hasProperties := table != nil && a != nil
		if hasProperties {
			p.blendProperties(table)
		}
		if item.Pose = p.findSharedPose(a, snapshot); item.Pose == nil {
			p.evaluatePose(a, seconds)
		}
		key, margin, poseChanged = item.Pose.Key, snapshot.margin, snapshot.margin != previousMargin
		if hasProperties && p.finishProperties(table) {
			poseChanged = true
		}
	}
	poseChanged, item.PoseKey = poseChanged || key != item.PoseKey, key
	// Procgen changes a domain's bounds, and replaces those of one that it draws.
	if (moved || poseChanged || item.Domain != nil) && item.Points == nil {
		computeBounds(item, margin)
	}
	return poseChanged
}

// emptyBounds is copied whole. Building it in place would stall on store forwarding.
var emptyBounds = asset.EmptyBounds()

// computeBounds sets the bounds of an instance whose pose's bounds are expanded by margin.
func computeBounds(item *scene.Instance, margin float32) {
	if item.Model != nil && item.Pose.Bounds.Min[0] <= item.Pose.Bounds.Max[0] {
		kernel.TransformExpandedBox((*kernel.Box)(&item.Bounds), (*kernel.Box)(&item.Pose.Bounds), margin, &item.Matrix)
		if item.MaxDisplacement > 0 {
			item.Bounds = item.Bounds.Expanded(item.MaxDisplacement)
		}
	} else {
		item.Bounds = emptyBounds
	}
	if item.Sprite != nil && !item.Sprite.Hidden {
		item.Bounds.Merge(item.GetSpriteBox().Transformed(&item.Matrix))
	}
	if item.Shape != nil || item.CollisionOnly {
		item.CompleteBounds()
	}
}

func (p *poseEvaluator) computeMatrix(parentMatrix *mgl32.Mat4) {
	item := p.item
	if item.Hidden, item.InheritedHidden, item.InheritedFade = false, false, 0; item.Mesh != nil {
		item.Hidden, item.Layer = item.Mesh.Hidden, item.Mesh.Layer
	}
	if parentMatrix == nil {
		item.Transform.Store(&item.Matrix)
	} else {
		var local mgl32.Mat4
		item.Transform.Store(&local)
		kernel.Multiply(&item.Matrix, parentMatrix, &local)
	}
	if p.model != nil && item.Mesh.Centered {
		item.Matrix = translate(item.Matrix, p.model.Bounds.Center().Mul(-1))
	}
	if m := &item.Matrix; !isFinite(float64(m[0] + m[5] + m[10] + m[12] + m[13] + m[14])) {
		p.fail(errors.New("its Transform is NaN or infinite"))
		item.Matrix, item.Hidden, item.InheritedHidden = mgl32.Ident4(), true, true
	}
}

func translate(m mgl32.Mat4, offset mgl32.Vec3) mgl32.Mat4 {
	return m.Mul4(mgl32.Translate3D(offset[0], offset[1], offset[2]))
}

// evaluatePose gives the current instance a pose of its own. a may be nil.
func (p *poseEvaluator) evaluatePose(a *components.Animator, seconds float64) {
	p.item.Pose = p.allocator.allocatePose(p.model, a != nil && a.Edited)
	p.beginPose(p.item.Pose, p.item.Mesh.MorphWeights, p.clips)
	if a != nil {
		for i := range a.Layers {
			if a.Layers[i].Clip != "" {
				p.applyLayer(&a.Layers[i], seconds)
			}
		}
		for i := range a.IK {
			p.editable.Solve(a.IK[i])
		}
		if a.Edited && p.system.OnPose != nil {
			p.system.OnPose(&p.editable)
		}
	}
	if err := p.finishPose(); err != nil {
		p.fail(err)
	}
}

// getWorldMatrices returns the matrices of a pose in the layout of [kernel.Tree].
func getWorldMatrices(pose *asset.Pose) []mgl32.Mat4 {
	return pose.Palette[len(pose.Palette):cap(pose.Palette)]
}

// beginPose starts a pose of p.model from clips. morphWeights replaces the start of the model's.
func (p *poseEvaluator) beginPose(pose *asset.Pose, morphWeights []float32, clips []weightedClip) {
	groupCount := len(p.model.Rig.Locals)
	if cap(p.locals) < groupCount || len(p.baseWeights) < len(pose.MorphWeights) {
		p.reserve(groupCount, len(pose.MorphWeights))
	}
	p.pose, p.world, p.locals, p.other, p.key = pose, getWorldMatrices(pose), p.locals[:groupCount], p.other[:groupCount], 0
	if len(pose.MorphWeights) > 0 {
		copy(pose.MorphWeights, p.model.Skeleton.MorphWeights)
		copy(pose.MorphWeights, morphWeights)
	}
	p.blendClips(clips)
	p.editable.evaluator, p.editable.stale = p, true
}

// finishPose computes the pose's matrices, bounds and key. An error names a morph weight that it has reset to 0.
func (p *poseEvaluator) finishPose() (err error) {
	pose, rig := p.pose, p.model.Rig
	for i, weight := range pose.MorphWeights {
		if !isFinite(float64(weight)) {
			if pose.MorphWeights[i] = 0; err == nil {
				err = fmt.Errorf("its morph weight %d is %v", i, weight)
			}
		}
		p.hashPoseInput(uint32(i), math.Float32bits(pose.MorphWeights[i]))
	}
	rig.ComputePose(pose.Palette, p.world, (*kernel.Box)(&pose.Bounds), p.Set, p.locals, pose.MorphWeights, &p.scratch)
	if cap(pose.NormalPalette) > 0 {
		pose.NormalPalette = kernel.AppendNormalPalette(pose.NormalPalette[:0], pose.Palette)
	}
	pose.Key = p.key
	return err
}

// hashPoseInput mixes two inputs of the pose into its key. One pair of poses in 2^63 shares a key by chance.
func (p *poseEvaluator) hashPoseInput(a, b uint32) {
	high, low := bits.Mul64(p.key^0x9e3779b97f4a7c15^(uint64(a)<<32|uint64(b)), 0xd6e8feb86659fd93)
	high, low = bits.Mul64(high^0xa0761d6478bd642f, low^0xe7037ed1a0b428db)
	p.key = high ^ low | 1
}

func (p *poseEvaluator) hashClip(clip *weightedClip) {
	p.hashPoseInput(clip.id, math.Float32bits(clip.time))
	if clip.weight != 1 {
		p.hashPoseInput(0, math.Float32bits(clip.weight))
	}
}

// setLocal changes one joint of the pose.
func (p *poseEvaluator) setLocal(joint int, local kernel.Local) {
	kernel.Put(p.locals, joint, local)
	p.hashPoseInput(uint32(joint), 0)
	group, lane := &p.locals[joint/kernel.Lanes], joint%kernel.Lanes
	for row := 0; row < len(group); row += 2 {
		p.hashPoseInput(math.Float32bits(group[row][lane]), math.Float32bits(group[row+1][lane]))
	}
	p.editable.stale = true
}
