package animation

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/hierarchy"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// A System poses instances. The poses that it returns are valid until its next Update.
type System struct {
	// OnPose is called for each item whose Animator is Edited, on Update's goroutine, after its clips, layers and IK.
	OnPose  func(*Pose)
	Distant Distant

	kernels    *kernel.Set
	evaluators []*poseEvaluator
	frame      *scene.Frame
	hierarchy  hierarchy.Hierarchy
	arena      arena
	exact      exactPoses
	sampler    clipSampler
	metric     errorMetric
	// otherMetrics are those of the cameras after the first.
	otherMetrics []errorMetric
	// activeChunks lists the chunks that have a dynamic or dirty instance.
	activeChunks []int
}

// New returns a system on the fastest kernels, or on those that SINEW_KERNEL names.
func New() (*System, error) {
	kernels, err := kernel.Choose()
	if err != nil {
		return nil, err
	}
	s := &System{kernels: kernels}
	s.exact.evaluator.Set, s.sampler.evaluator.Set = kernels, kernels
	return s, nil
}

// Update advances each Animator by the frame's Delta, sets the Pose, Matrix, Bounds and Parts of each instance that is
// dynamic or dirty, and sets the frame's Events. An invalid instance, such as one that names an unknown clip, is evaluated
// without the invalid part; the others are unaffected, and the error describes the first.
func (s *System) Update(frame *scene.Frame) error {
	if !(frame.Delta >= 0) || !isFinite(frame.Delta) {
		return fmt.Errorf("the frame's Delta is %v seconds, expected a finite value of at least 0", frame.Delta)
	}
	s.frame, s.metric, frame.ExactPoses = frame, newErrorMetric(&frame.PoseView, frame.MaxPoseError), &s.exact
	s.otherMetrics, frame.ClipSampler = s.otherMetrics[:0], &s.sampler
	for i := range frame.OtherPoseViews {
		s.otherMetrics = append(s.otherMetrics, newErrorMetric(&frame.OtherPoseViews[i], frame.MaxPoseError))
	}
	s.exact.snapshots, s.exact.last = resize.Zeroed(s.exact.snapshots, len(frame.Instances)), poseSnapshot{}
	s.arena.reset()
	for len(s.evaluators) < frame.Workers.Count() {
		s.evaluators = append(s.evaluators, &poseEvaluator{Set: s.kernels, system: s})
	}
	// work is in nodes. The poses of the last frame predict those of this one.
	const nodesPerInstance, nodesPerNewPose = 3, 25
	work := 0
	for _, p := range s.evaluators {
		work, p.allocator = work+p.allocator.matrixCount/2, allocator{arena: &s.arena}
		// Evaluating them again reports their errors again.
		for _, slot := range p.failedSlots {
			if chunk, bit := frame.Locate(slot); chunk.Occupied&bit != 0 {
				chunk.Dirty.Transform |= bit
			}
		}
		p.failedSlots = p.failedSlots[:0]
	}
	cycleErr := s.hierarchy.Sort(frame)
	s.activeChunks = s.activeChunks[:0]
	for c := range frame.Chunks {
		chunk := &frame.Chunks[c]
		if chunk.IsStatic() {
			continue
		}
		s.activeChunks = append(s.activeChunks, c)
		work += nodesPerInstance*bits.OnesCount64(chunk.Dynamic|chunk.Dirty.Geometry()) + nodesPerNewPose*bits.OnesCount64(chunk.Dynamic&chunk.Dirty.Mesh)
		// The slot may have lost its Animator, or been freed.
		for slot := range scene.Slots(c, chunk.Dirty.Mesh) {
			s.exact.snapshots[slot] = poseSnapshot{}
		}
	}
	// About 20 µs of work at a time.
	const nodesPerTask = 2500
	size := len(s.activeChunks) * scene.ChunkSize
	frame.Workers.Run((*updateJob)(s), size, parallel.Grain(size, work, nodesPerTask))
	s.hierarchy.Evaluate((*hierarchyEvaluator)(s))
	return cmp.Or(s.collectResults(), cycleErr)
}

// An updateJob evaluates the instances of the active chunks that are outside the hierarchy. It is divided by slot, since
// a few large skeletons may be most of the work.
type updateJob System

func (s *updateJob) Do(worker, first, end int) {
	p := s.evaluators[worker]
	for ; first < end; first = first | (scene.ChunkSize - 1) + 1 {
		c := s.activeChunks[first/scene.ChunkSize]
		chunk := &s.frame.Chunks[c]
		moved := chunk.Dirty.Transform | chunk.Dirty.Mesh
		mask := (chunk.Dynamic | moved) & chunk.Occupied &^ (scene.Bit(first) - 1)
		if end/scene.ChunkSize == first/scene.ChunkSize {
			mask &= scene.Bit(end) - 1
		}
		var posed uint64
		for slot := range scene.Slots(c, mask) {
			if chunk.Dynamic&scene.Bit(slot) != 0 {
				prefetchAnimator(s.frame.Instances, slot)
			}
			// This does not wait for the hierarchy, since OnPose may look at the instance, or change its Mesh, before that.
			if (chunk.Dynamic|chunk.Dirty.Mesh)&scene.Bit(slot) != 0 {
				p.attach(slot)
			}
			if (chunk.Children|chunk.Edited)&scene.Bit(slot) == 0 && p.update(slot, nil, moved&scene.Bit(slot) != 0) {
				posed |= scene.Bit(slot)
			}
		}
		if posed != 0 {
			atomic.OrUint64(&chunk.Dirty.Pose, posed)
		}
	}
}

type hierarchyEvaluator System

// Evaluate implements [hierarchy.Evaluator].
func (s *hierarchyEvaluator) Evaluate(worker, slot int, parent *scene.Instance) (poseChanged bool) {
	p := s.evaluators[worker]
	if parent == nil {
		return p.update(slot, nil, true)
	}
	p.slot, p.item = slot, &s.frame.Instances[slot]
	matrix, hidden := p.computeParentMatrix(parent)
	poseChanged = p.update(slot, &matrix, true)
	p.item.Hidden, p.item.InheritedHidden, p.item.InheritedFade = p.item.Hidden || hidden, p.item.InheritedHidden || hidden, parent.Fade()
	return poseChanged
}

// collectResults gathers the threads' events and first error, in an order that is independent of scheduling.
func (s *System) collectResults() (err error) {
	events, errOrder := s.frame.Events[:0], int32(len(s.frame.Slots))
	for _, p := range s.evaluators {
		if events = append(events, p.events...); p.err != nil && p.errOrder < errOrder {
			err, errOrder = p.err, p.errOrder
		}
		// Nothing here may keep a model alive.
		clear(p.clips[:cap(p.clips)])
		clear(p.points[:cap(p.points)])
		p.events, p.err, p.model, p.item, p.pose, p.world, p.recent = p.events[:0], nil, nil, nil, nil, nil, [len(p.recent)]recentClip{}
	}
	slices.SortStableFunc(events, func(a, b systems.Event) int { return cmp.Or(cmp.Compare(a.Item, b.Item), cmp.Compare(b.Ago, a.Ago)) })
	s.frame.Events, s.frame = events, nil
	return err
}
