package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// A System runs graphs on one device. It is not safe for concurrent use.
type System struct {
	queue     *queue
	instances map[*Instance]bool
	entities  map[uint64]*Instance
	// entityList contains the values of entities, and those that they have replaced in this frame.
	entityList []*Instance
	// bySlot caches entities by the slot of each item. hasSources is true if one of the frame's has a Domain.Source.
	bySlot     []*Instance
	hasSources bool
	frame      int
	closed     bool
	// updatedCount is the number of entities that the frame has contained so far, and hasPoses is true if one has pointPoses.
	updatedCount int
	hasPoses     bool

	boundsReader boundsReader
	// boundsFrame counts the calls of UpdateBounds. See maxBlockingCooks for the other two.
	boundsFrame, lastCookFrame, cookFrameCount int
	// modules contains those of the graphs that entities have planned. It is cleared cookIntervalFrames after lastPlanFrame.
	modules       map[moduleKey]*module
	lastPlanFrame int
	// lateSlots contains the items whose bounds UpdateBounds sets after it has prepared them all.
	lateSlots []int
	// deferredErrors contains the errors of UpdateBounds that Update has not yet returned.
	deferredErrors []error
}

// maxDeferredErrors limits deferredErrors, which accumulate while frames fail before Update.
const maxDeferredErrors = 1024

// An entityBinding contains an instance's copy of its entity's state. The fields that every frame reads come first.
type entityBinding struct {
	id    uint64
	frame int // the last that contained the entity
	// boundsFrame is the last in which UpdateBounds did, and submitted is true once a frame has.
	boundsFrame int
	submitted   bool
	// isPrepared is true from a successful prepareInstance in UpdateBounds until Update.
	isPrepared bool
	// isBound is true if the last bindEntity succeeded, for entityInputs.
	isBound bool
	entityInputs
	// crossFade is its Domain's in seconds, or the default if that is unset or invalid.
	crossFade           float32
	hasInvalidCrossFade bool

	graph *asset.Graph // its last Domain.Graph
	err   error        // the error from SetGraph for graph
	// outputErr is the text of the last error of its Domain.Source or Domain.Output, which is reported once.
	outputErr string
}

// entityInputs contains all that bindEntity reads of an item whose Domain has neither a Source nor an Output.
type entityInputs struct {
	domainGraph                     *asset.Graph
	model                           *asset.Model
	spriteExtent                    mgl32.Vec2
	domainCrossFade                 components.Optional[float32]
	hasMesh, hasVariants, hasSprite bool
	isCentered                      bool
}

// update sets l to the inputs of item, and reports whether they have changed.
func (l *entityInputs) update(item *scene.Instance) (changed bool) {
	domain := item.Domain
	changed = replace(&l.domainGraph, domain.Graph)
	changed = replace(&l.model, item.Model) || changed
	changed = replace(&l.domainCrossFade, domain.CrossFade) || changed
	changed = replace(&l.hasVariants, len(domain.Variants) > 0) || changed
	changed = replace(&l.hasMesh, item.Mesh != nil || l.hasVariants) || changed
	changed = replace(&l.isCentered, item.Mesh != nil && item.Mesh.Centered) || changed
	if changed = replace(&l.hasSprite, item.Sprite != nil) || changed; l.hasSprite {
		extent := item.Sprite.Extent()
		changed = replace(&l.spriteExtent[0], extent[0]) || changed
		changed = replace(&l.spriteExtent[1], extent[1]) || changed
	}
	return changed
}

func replace[T comparable](stored *T, value T) (changed bool) {
	if changed = *stored != value; changed {
		*stored = value
	}
	return changed
}

// draws reports whether the entity, if there is one, would draw result.
func (l *entityBinding) draws(result *node) bool {
	return l.hasMesh || l.hasSprite || l.submitted && result.surface != nil
}

// New returns a system, which creates no GPU resources until it is given a graph.
func New(device *gpu.Device) *System {
	return &System{
		queue:     &queue{device: device, encoder: device.NewEncoder("procgen"), batch: 1, kernels: map[string]*kernel{}, textures: map[textureKey]*sharedTexture{}},
		instances: map[*Instance]bool{}, entities: map[uint64]*Instance{}, modules: map[moduleKey]*module{},
	}
}

func (s *System) newInstance() *Instance {
	in := &Instance{system: s, queue: s.queue, closed: s.closed, bounds: &boundsState{instancedModel: &noInstancedModel}}
	in.simulation, s.instances[in] = newSimulation(in), true
	return in
}

// Cook runs a graph that belongs to no entity, up to its initial state. The caller must close the instance.
func (s *System) Cook(graph *asset.Graph) (*Instance, error) {
	in := s.newInstance()
	if err := in.SetGraph(graph); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

// Instance returns the running domain of the item or entity id. It may be called before that item's first frame. The first
// frame that does not contain the item closes the instance.
func (s *System) Instance(id uint64) *Instance {
	in := s.entities[id]
	if in == nil || in.closed {
		in = s.newInstance()
		in.entity.id, s.entities[id], s.entityList = id, in, append(s.entityList, in)
	}
	return in
}

// getSlotInstance is Instance for the item in slot.
func (s *System) getSlotInstance(frame *scene.Frame, slot int) *Instance {
	if in, id := s.bySlot[slot], frame.Instances[slot].ID; in == nil || in.entity.id != id || in.closed {
		s.bySlot[slot] = s.Instance(id)
	}
	return s.bySlot[slot]
}

// Update runs the steps that are due in a frame for each item with a Domain, and sets the item's Points. An invalid graph is
// reported once, and the Domain keeps its previous graph.
func (s *System) Update(frame *scene.Frame) error {
	if s.closed {
		return ErrClosed
	}
	s.frame, s.updatedCount, s.hasPoses = s.frame+1, 0, false
	var errs []error
	s.queue.defersSharedPools = true
	for slot, in := range s.iterateDomains(frame) {
		item := &frame.Instances[slot]
		if item.Points = nil; in == nil {
			continue
		}
		if err := s.update(in, item, frame.Delta); err != nil {
			errs = append(errs, err)
		}
	}
	variantErr := s.updateVariants(frame)
	s.queue.recordSharedPools() // in one submission with the bounds
	if err := errors.Join(variantErr, s.boundsReader.measureAsync(s.queue, s.boundsFrame), s.queue.submit()); err != nil {
		errs = append(errs, err)
	}
	if s.frame == s.lastPlanFrame+cookIntervalFrames {
		clear(s.modules)
	}
	if s.updatedCount < len(s.entityList) {
		s.closeAbsentEntities()
	}
	errs, s.deferredErrors = append(s.deferredErrors, errs...), nil
	return errors.Join(errs...)
}

func (s *System) closeAbsentEntities() {
	s.entityList = slices.DeleteFunc(s.entityList, func(in *Instance) bool {
		isAbsent := in.entity.frame != s.frame
		if isAbsent {
			if in.Close(); s.entities[in.entity.id] == in {
				delete(s.entities, in.entity.id)
			}
		}
		return isAbsent
	})
}

// iterateDomains yields the slots whose Domain has no Source, and then the others, whose source is thus up to date.
// The instance is nil for a Domain that has no points of its own.
func (s *System) iterateDomains(frame *scene.Frame) iter.Seq2[int, *Instance] {
	return func(yield func(int, *Instance) bool) {
		if s.hasSources = false; len(frame.Domains) > 0 {
			s.bySlot = resize.Zeroed(s.bySlot, len(frame.Instances))
		}
		for i, slot := range frame.Domains {
			s.prefetchInstances(frame.Domains[i:])
			var in *Instance
			if domain := frame.Instances[slot].Domain; domain.Source != 0 {
				s.hasSources = true
				continue
			} else if domain.Graph != nil {
				in = s.getSlotInstance(frame, slot)
			}
			if !yield(slot, in) {
				return
			}
		}
		for i := 0; s.hasSources && i < len(frame.Domains); i++ {
			if slot := frame.Domains[i]; frame.Instances[slot].Domain.Source != 0 && !yield(slot, s.getSlotInstance(frame, slot)) {
				return
			}
		}
	}
}

func (s *System) update(in *Instance, item *scene.Instance, delta float64) error {
	if in.entity.frame == s.frame {
		return fmt.Errorf("procgen: two items with a Domain have the ID %d, expected unique IDs", item.ID)
	}
	in.entity.frame, s.updatedCount = s.frame, s.updatedCount+1
	var prepareErr error
	if !in.entity.isPrepared || in.hasDrawingError() {
		prepareErr = s.prepareInstance(in, item)
	}
	in.entity.isPrepared = false
	if in.root == nil {
		return cmp.Or(prepareErr, in.entity.err)
	}
	drawn := in.isDrawn()
	if in.hasDrawingError() {
		return prepareErr
	}
	var err error
	if item.Domain.Source == 0 {
		err = in.advanceEntity(delta)
	}
	if drawn && err == nil {
		item.Points = &in.drawing.points
		in.drawing.updatePoints(in, item)
		if in.isMeasurementDue() {
			s.boundsReader.enqueue(in)
		}
		s.hasPoses = s.hasPoses || in.drawing.poses != nil
		err = in.drawing.checkIgnoredInputs(in.result, item)
	}
	return cmp.Or(prepareErr, err)
}

// prepareInstance applies the components of item to in.
func (s *System) prepareInstance(in *Instance, item *scene.Instance) error {
	hasOwnResult := item.Domain.Source == 0 && item.Domain.Output == ""
	if changed := in.entity.update(item); !changed && hasOwnResult && in.entity.isBound && in.drawing != nil {
		in.motion.setEnd(item)
		return nil
	}
	err := s.bindEntity(in, item)
	in.entity.isBound = hasOwnResult && err == nil
	return err
}

// bindEntity is prepareInstance for inputs that may have changed.
func (s *System) bindEntity(in *Instance, item *scene.Instance) error {
	wasCookedEarly := !in.entity.submitted && in.root != nil && in.stepCount == 0
	in.entity.submitted = true
	s.deferError(in.entity.readCrossFade(item))
	if item.Domain.Source == 0 && in.views[0] == in {
		if in.motion.setEnd(item); wasCookedEarly {
			in.restartWorldSpaceBursts()
		}
	}
	graphErr := s.syncDomain(in, item)
	if in.root != nil && in.earlyEmitCalls != nil {
		graphErr = cmp.Or(graphErr, in.replayEmitCalls())
	}
	if in.result == nil || !in.entity.draws(in.result) {
		return graphErr
	}
	if in.drawing != nil && (in.drawing.points.Model != nil) != in.entity.drawsSurface(in.result) {
		in.drawing.close()
		in.drawing = nil
	}
	if in.drawing == nil {
		var err error
		if in.drawing, err = newDrawState(in, nil); err != nil {
			return err
		}
	}
	var model instancedModel
	if in.drawing.points.Model == nil && item.Model != nil && !item.Model.Rest.Bounds.Empty() {
		model = instancedModel{item.Model.Rest.Bounds, item.GetPivot()}
	}
	if item.Sprite != nil && in.drawing.points.Model == nil {
		model.modelBox.Merge(item.GetSpriteBox())
	}
	if model != *in.bounds.instancedModel {
		in.bounds.instancedModel = new(model)
	}
	return graphErr
}

func (in *Instance) isDrawn() bool { return in.drawing != nil && in.entity.draws(in.result) }

// hasDrawingError reports whether the entity draws the result, but its drawState could not be created.
func (in *Instance) hasDrawingError() bool {
	return in.result != nil && in.drawing == nil && in.entity.draws(in.result)
}

// syncDomain applies the fields of the entity's Domain.
func (s *System) syncDomain(in *Instance, item *scene.Instance) (graphErr error) {
	outputErr := s.syncSource(in, item.ID, item.Domain)
	if item.Domain.Source == 0 {
		graphErr = in.syncGraph(item.Domain.Graph)
	}
	if outputErr == nil && in.root != nil {
		outputErr = in.checkReady()
	}
	previous := in.entity.outputErr
	if in.entity.outputErr = ""; outputErr != nil {
		in.entity.outputErr = outputErr.Error()
	}
	if in.entity.outputErr == previous {
		return graphErr
	}
	return cmp.Or(graphErr, outputErr)
}

// syncGraph calls SetGraph if the entity's graph has changed.
func (in *Instance) syncGraph(graph *asset.Graph) error {
	if graph == in.entity.graph {
		return nil
	}
	first := in.root == nil
	in.entity.graph, in.entity.err = graph, in.SetGraph(graph)
	if in.entity.err != nil || !first {
		return in.entity.err
	}
	for _, pending := range in.settings {
		if err := in.applySetting(pending); err != nil {
			return err
		}
	}
	return nil
}

// Close closes every instance and releases the system's GPU resources. It is idempotent.
func (s *System) Close() {
	for in := range s.instances {
		in.Close()
	}
	for _, k := range s.queue.kernels {
		k.release()
	}
	clear(s.queue.kernels)
	clear(s.modules)
	s.boundsReader.release()
	s.closed = true
}
