package procgen

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	simd "github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
)

const (
	// A frame that cooks a graph waits for its bounds, unless maxBlockingCooks frames have done so with no interval of
	// cookIntervalFrames between them. A game that spawns or replaces graphs continuously thus keeps its frames pipelined.
	maxBlockingCooks   = 8
	cookIntervalFrames = 60

	// motionMargin multiplies the extrapolated motion of stale bounds, to allow for acceleration.
	motionMargin = 2
)

// An instancedModel is immutable, so that requests can share it.
type instancedModel struct {
	// modelBox is the box, in the rest pose, of the model that is drawn on each point.
	modelBox asset.Bounds
	// pivot is the origin of each instance's rotation and scale. The item's matrix has already translated it onto the point.
	pivot mgl32.Vec3
}

var noInstancedModel instancedModel

// A boundsRequest identifies the state of an instance that a reduction measures.
type boundsRequest struct {
	*instancedModel
	revision int // of the boundsState
	// frame is the system's frame, and steps is the instance's clock.
	frame, steps int
}

// A measurement is the result of a reduction, in the domain's own space.
type measurement struct {
	boundsRequest
	box asset.Bounds
	// maxScale is the largest scale of a point, and maxDisplacement is the largest motion of one along an axis in a step.
	maxScale, maxDisplacement float32
}

type boundsState struct {
	*instancedModel
	// revision counts the changes to the drawn columns, from 1.
	revision int
	// cooked is true from a change of graph until the next UpdateBounds.
	cooked bool
	// isMerged is true once the reachedBox of the drawState contains latest.
	isMerged bool
	// requested is the last request, and latest the last result. The revision of each is 0 until there is one.
	requested boundsRequest
	latest    measurement
	// growth is the distance per frame by which each face of the box moved outward between the last two results.
	growth asset.Bounds
}

func (b *boundsState) needsMeasurement() bool {
	return b.revision != b.requested.revision || b.instancedModel != b.requested.instancedModel
}

// store makes the words of a reduction the latest result, unless a blocking readback has already returned a newer one.
func (b *boundsState) store(request *boundsRequest, keys *[boundsResultWords]uint32) {
	m := &b.latest
	if request.revision < m.revision || request.frame < m.frame {
		return
	}
	hasMotion, frameCount := m.revision != 0 && m.box.Min[0] <= m.box.Max[0], float32(max(request.frame-m.frame, 1))
	if m.boundsRequest, b.growth, b.isMerged = *request, (asset.Bounds{}), false; keys[0] == 0 {
		m.box, m.maxScale, m.maxDisplacement = emptyBounds, 0, 0
		return
	}
	for axis := range 3 {
		low, high := request.pivot[axis]-decodeSortKey(keys[axis]), request.pivot[axis]+decodeSortKey(keys[4+axis])
		if hasMotion {
			b.growth.Min[axis], b.growth.Max[axis] = max(m.box.Min[axis]-low, 0)/frameCount, max(high-m.box.Max[axis], 0)/frameCount
		}
		m.box.Min[axis], m.box.Max[axis] = low, high
	}
	m.maxScale, m.maxDisplacement = decodeSortKey(keys[3]), decodeSortKey(keys[7])
}

// UpdateBounds cooks the graphs that are new, and sets the bounds and the PointCount of each item with a Domain.
// Call it once a frame, after animation and before [System.Update], which reports its errors.
//
// A frame that cooks a graph waits for that domain's bounds. Later changes are measured on the GPU and read back
// three frames later, regardless of timing; until then the bounds are stale, and expanded by the observed motion.
func (s *System) UpdateBounds(frame *scene.Frame) {
	if s.closed {
		return
	}
	s.boundsFrame++
	s.deferError(s.boundsReader.receive(s.boundsFrame))
	s.queue.defersSharedPools, s.lateSlots = true, s.lateSlots[:0]
	for slot, in := range s.iterateDomains(frame) {
		item := &frame.Instances[slot]
		if in != nil && s.prepareBounds(in, item) {
			s.lateSlots = append(s.lateSlots, slot)
		} else {
			in.setItemBounds(frame, item)
		}
	}
	if s.queue.defersSharedPools = false; slices.ContainsFunc(s.queue.sharedPools, (*particlePool).hasRounds) {
		for _, pool := range s.queue.sharedPools { // The new emitters start together.
			pool.recordRounds()
		}
		s.deferError(s.queue.submit())
	}
	s.measureCooked()
	lateSlots := s.lateSlots
	if s.hasSources { // An entity may have changed its source's simulation.
		lateSlots = frame.Domains
	}
	for _, slot := range lateSlots {
		item := &frame.Instances[slot]
		s.findInstance(item).setItemBounds(frame, item)
	}
	s.setVariantBounds(frame)
}

// prepareBounds prepares the instance of item, and reports whether it has a new graph to measure.
func (s *System) prepareBounds(in *Instance, item *scene.Instance) (isCooked bool) {
	if in.entity.boundsFrame == s.boundsFrame {
		return false // Update reports the duplicate ID.
	}
	in.entity.boundsFrame = s.boundsFrame
	err := s.prepareInstance(in, item)
	in.entity.isPrepared = err == nil
	if in.root == nil && in.entity.err != nil || in.hasDrawingError() {
		return false // The error is persistent, so Update finds it too.
	}
	s.deferError(err)
	if isCooked = in.isDrawn() && in.bounds.cooked; isCooked {
		in.bounds.cooked = false
		s.deferError(in.runSteps(0)) // applies the values that were set before the first frame
		s.boundsReader.enqueue(in)
	}
	return isCooked
}

func (s *System) deferError(err error) {
	if err != nil && len(s.deferredErrors) < maxDeferredErrors {
		s.deferredErrors = append(s.deferredErrors, err)
	}
}

// measureCooked reads the bounds of the enqueued instances now, or leaves them to Update if cooks are too frequent.
func (s *System) measureCooked() {
	if len(s.boundsReader.enqueued) == 0 {
		return
	}
	if s.boundsFrame-s.lastCookFrame > cookIntervalFrames {
		s.cookFrameCount = 0
	}
	s.lastCookFrame = s.boundsFrame
	if s.cookFrameCount++; s.cookFrameCount > maxBlockingCooks {
		s.boundsReader.clearQueue()
		return
	}
	s.deferError(s.boundsReader.measureNow(s.queue, s.boundsFrame))
}

var emptyBounds = asset.EmptyBounds()

// setItemBounds describes the points of in, which may be nil, as item draws them.
func (in *Instance) setItemBounds(frame *scene.Frame, item *scene.Instance) {
	item.Bounds, item.BoundsUnknown, item.BoundsStale, item.PointCount, item.VariantCount = emptyBounds, false, false, 0, 0
	if item.FramingBounds != nil || item.PoseTable != nil {
		item.FramingBounds, item.PoseTable = nil, nil
	}
	if in != nil && in.isDrawn() {
		if in.selectPoseTable(frame, item); in.drawing.hasGeometry(item) {
			in.setPointBounds(item, frame.Delta)
		}
	}
	if item.Shape != nil || item.CollisionOnly {
		item.CompleteBounds()
	}
}

func (d *drawState) hasGeometry(item *scene.Instance) bool {
	return d.boundsJob.count > 0 && (d.points.Model != nil || item.Sprite != nil || item.Model != nil && item.Pose.Bounds.Min[0] <= item.Pose.Bounds.Max[0])
}

// setPointBounds is the part of setItemBounds for an item that has geometry, in a frame of delta seconds. It runs for
// every emitter in every frame, so it changes the box in place: a copy after each change would stall on store forwarding.
func (in *Instance) setPointBounds(item *scene.Instance, delta float64) {
	d, latest, box, isMoving := in.drawing, &in.bounds.latest, &item.Bounds, in.isMoving()
	if d.points.Model == nil {
		item.PointCount, item.PointScale = d.boundsJob.count, latest.maxScale
	}
	item.BoundsUnknown, item.HasWorldSpacePoints = latest.revision == 0, d.isInWorldSpace
	item.BoundsStale = latest.revision != in.bounds.revision || in.edited || isMoving
	if item.BoundsUnknown || !(latest.box.Min[0] <= latest.box.Max[0]) {
		return
	}
	if *box = latest.box; d.hasParticles && item.Shape == nil {
		if item.FramingBounds = &d.reachedBox; replace(&in.bounds.isMerged, true) {
			d.reachedBox.Merge(latest.box)
		}
	}
	if item.BoundsStale {
		in.expandByMotion(box, isMoving, delta)
	}
	if d.points.Model == nil && item.Model != nil && !in.hasMeasuredPose(item) {
		*box = latest.expandToPose(*box, &item.Pose.Bounds, item.GetPivot())
	}
	if !d.isInWorldSpace {
		simd.TransformBox((*simd.Box)(box), (*simd.Box)(box), &item.Matrix)
	} else if item.Model != nil && item.Mesh.Centered {
		pivot := item.GetPivot()
		box.Min, box.Max = box.Min.Sub(pivot), box.Max.Sub(pivot)
	}
	if item.MaxDisplacement != 0 {
		*box = box.Expanded(item.MaxDisplacement)
	}
}

// hasMeasuredPose reports whether the latest measurement was of the model of item, in its present pose.
func (in *Instance) hasMeasuredPose(item *scene.Instance) bool {
	return in.bounds.latest.instancedModel == in.bounds.instancedModel && item.Model == in.entity.model && item.Pose == &item.Model.Rest && item.Mesh.Centered == in.entity.isCentered
}

// expandByMotion extrapolates box from the latest measurement to the end of a frame of delta seconds.
func (in *Instance) expandByMotion(box *asset.Bounds, isMoving bool, delta float64) {
	b := in.bounds
	stepCount := float32(max(in.stepCount-b.latest.steps, 0))
	if isMoving {
		stepCount += float32(min(delta, MaxCatchUp)/in.dt) + 1
	}
	displacement := stepCount * b.latest.maxDisplacement
	// A domain that was at rest has changed only in the frames whose results are outstanding.
	frameCount := float32(min(in.system.boundsFrame-b.latest.frame, boundsLatencyFrames))
	for axis := range 3 {
		box.Min[axis] -= motionMargin * getLargerDistance(displacement, frameCount*b.growth.Min[axis])
		box.Max[axis] += motionMargin * getLargerDistance(displacement, frameCount*b.growth.Max[axis])
	}
}

// getLargerDistance is max for a and b of at least 0, which are ordered as their bits are. Those are faster to compare.
func getLargerDistance(a, b float32) float32 {
	return math.Float32frombits(max(math.Float32bits(a), math.Float32bits(b)))
}

// expandToPose expands box by the distance by which poseBox exceeds the model's box that was measured. pivot is that of poseBox.
func (m *measurement) expandToPose(box asset.Bounds, poseBox *asset.Bounds, pivot mgl32.Vec3) asset.Bounds {
	var excess mgl32.Vec3
	shift := pivot.Sub(m.pivot)
	for axis := range 3 {
		excess[axis] = max(m.modelBox.Min[axis]+shift[axis]-poseBox.Min[axis], poseBox.Max[axis]-shift[axis]-m.modelBox.Max[axis], 0)
	}
	distance := m.maxScale * excess.Len()
	margin := mgl32.Vec3{distance, distance, distance}
	return asset.Bounds{Min: box.Min.Add(shift).Sub(margin), Max: box.Max.Add(shift).Add(margin)}
}
