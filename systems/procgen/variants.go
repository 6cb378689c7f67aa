package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/posetable"
	"github.com/sinew/sinew/internal/scene"
)

var poseResolveKernel = builtinKernel{"pose_resolve", []gpu.BindingType{uniformBuffer, readBuffer, readBuffer, readBuffer, writeBuffer}, []string{"main"}}

// defaultCrossFade is that of components.Domain, in seconds.
const defaultCrossFade = 0.2

// poseResolveJob is PoseResolveJob in pose_resolve.wgsl.
type poseResolveJob struct {
	count, variant, hiddenBits uint32
	blend, dt, fadeDuration    float32
}

// A variantState contains the GPU objects that draw one model on the points that select it.
type variantState struct {
	resourceScope
	points scene.Points
	states *gpu.Buffer

	kernel     *kernel
	bindings   *gpu.BindGroup
	jobUniform uniformBlock
	job        poseResolveJob
	// revision is that of the pointPoses that states was resolved from.
	revision int
	// isReported is true once the problems of its entity have been returned.
	isReported bool
}

// findInstance returns nil for an item whose Domain has no points of its own, such as a variant.
func (s *System) findInstance(item *scene.Instance) *Instance {
	if item.Domain.Graph == nil && item.Domain.Source == 0 {
		return nil
	}
	return s.entities[item.ID]
}

// getPoses returns nil unless the instance is drawn as a model on each point, with a column for its pose or variant.
func (in *Instance) getPoses() *pointPoses {
	if in == nil || !in.isDrawn() {
		return nil
	}
	return in.drawing.poses
}

// selectPoseTable gives item, which is a domain or one of its variants, the table of its model if the points have clips.
// Its pose then has the bounds of them all.
func (in *Instance) selectPoseTable(frame *scene.Frame, item *scene.Instance) {
	if in.drawing.poses.playsClips() && item.Model != nil && len(item.Model.Clips) > 0 {
		item.PoseTable = posetable.Get(item.Model, frame.ClipSampler)
		item.Pose, item.PoseKey = &item.PoseTable.Envelope, 0
	}
}

// setVariantBounds follows the bounds of the domains themselves.
func (s *System) setVariantBounds(frame *scene.Frame) {
	for _, v := range frame.Variants {
		item, owner := &frame.Instances[v.Slot], &frame.Instances[v.OwnerSlot]
		in := s.findInstance(owner)
		if poses := in.getPoses(); poses != nil && poses.job.variantType != 0 {
			item.Hidden = item.Mesh.Hidden || owner.InheritedHidden // The owner's Mesh is only variant 0.
			in.setItemBounds(frame, item)
			item.VariantCount = uint32(1 + len(owner.Domain.Variants))
			owner.VariantCount = item.VariantCount
		}
	}
}

// updateVariants replaces the Points of each domain that has poses or variants, and sets those of its variants.
func (s *System) updateVariants(frame *scene.Frame) (err error) {
	if !s.hasPoses {
		return nil
	}
	for _, v := range frame.Variants {
		if item, owner := &frame.Instances[v.Slot], &frame.Instances[v.OwnerSlot]; item.PointCount > 0 && owner.Points != nil {
			err = cmp.Or(err, s.entities[owner.ID].drawing.drawVariant(item, v.Index, true))
		}
	}
	for _, slot := range frame.Domains {
		item := &frame.Instances[slot]
		if item.Points == nil || s.findInstance(item).getPoses() == nil {
			continue
		}
		d := s.entities[item.ID].drawing
		variantCount := 0
		if hasVariants := item.VariantCount > 0; hasVariants || item.PoseTable != nil {
			variantCount, err = 1+len(item.Domain.Variants), cmp.Or(err, d.drawVariant(item, 0, hasVariants))
		}
		d.poses.trimVariants(variantCount)
	}
	if s.queue.pending {
		err = cmp.Or(s.queue.submit(), err)
	}
	return err
}

// drawVariant sets the Points of item to those whose column variant is index, or to all unless isFiltered is true.
func (d *drawState) drawVariant(item *scene.Instance, index int, isFiltered bool) error {
	p := d.poses
	for len(p.variants) <= index {
		p.variants = append(p.variants, &variantState{resourceScope: resourceScope{queue: p.queue}})
	}
	v := p.variants[index]
	if v.bindings == nil || v.points.PoseTable != item.PoseTable {
		v.release()
		v = d.newVariantState(item.PoseTable)
		p.variants[index] = v
	}
	job := poseResolveJob{p.job.count, uint32(index), math.Float32bits(float32(math.NaN())), d.points.Blend, p.job.dt, p.job.fadeDuration}
	if !isFiltered {
		job.variant = math.MaxUint32
	}
	points := d.points
	points.Revision = v.points.Revision
	setTransform(&points, item, d.isInWorldSpace)
	points.VariantStates, points.PoseTable, points.HasDeadPoints = v.states, item.PoseTable, points.HasDeadPoints || isFiltered
	isStale := job != v.job || v.revision != p.revision
	if isStale || points != v.points {
		points.Revision = d.nextRevision()
	}
	if v.points = points; isStale {
		v.job, v.revision = job, p.revision
		v.updateUniforms(&v.jobUniform, gpu.Slice[uint32](gpu.BytesOf(&v.job)))
		v.recordDispatches(v.kernel, v.bindings, dispatch{"main", divideRoundingUp(int(job.count), workgroupSize)})
	}
	if item.Points = &v.points; v.err != nil {
		item.Points = nil
	}
	return v.checkPoseInputs(item)
}

// newVariantState takes a nil table for a model that the points do not pose.
func (d *drawState) newVariantState(table *posetable.Table) *variantState {
	v := &variantState{resourceScope: resourceScope{queue: d.queue}}
	clips := []posetable.Clip{{IntervalCount: 1}}
	if table != nil {
		clips = table.Clips
	}
	clipBuffer := v.newStorageBuffer("baked clips", len(gpu.Bytes(clips)))
	v.writeBuffer(clipBuffer, 0, gpu.Bytes(clips))
	v.states = v.newStorageBuffer("resolved states", max(int(d.poses.job.count), 1)*interpolationStateBytes)
	v.kernel, v.jobUniform = v.getBuiltinKernel(&poseResolveKernel), v.newUniformBlock("pose resolve", len(gpu.BytesOf(&v.job))/4)
	v.bindings = v.bindBuffers(v.kernel.layout, v.jobUniform.buffer, clipBuffer, d.poses.states, d.interpolationStates, v.states)
	return v
}

// checkPoseInputs reports, once, what keeps item from being posed as its components and clips say.
func (v *variantState) checkPoseInputs(item *scene.Instance) (err error) {
	if item.PoseTable == nil {
		return nil
	}
	if err = item.PoseTable.Err; item.Animator != nil || len(item.Mesh.MorphWeights) > 0 {
		err = errIgnoredAnimator
	}
	if wasReported := v.isReported; err == nil || wasReported {
		v.isReported = err != nil
		return nil
	}
	v.isReported = true
	return fmt.Errorf("procgen: %s: %w", item.Model.Name, err)
}

var errIgnoredAnimator = errors.New("the columns clip and clipTime pose each instance, so the entity's Animator and Mesh.MorphWeights have no effect; remove either those or the columns")

// readCrossFade stores the Domain.CrossFade of item, and reports an invalid one once.
func (l *entityBinding) readCrossFade(item *scene.Instance) error {
	seconds, wasInvalid := item.Domain.CrossFade.Or(defaultCrossFade), l.hasInvalidCrossFade
	if l.crossFade, l.hasInvalidCrossFade = seconds, !(seconds >= 0 && seconds <= math.MaxFloat32); l.hasInvalidCrossFade {
		if l.crossFade = defaultCrossFade; !wasInvalid {
			return fmt.Errorf("procgen: Domain.CrossFade is %v, expected a finite number of seconds of at least 0", seconds)
		}
	}
	return nil
}
