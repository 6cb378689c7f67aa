package procgen

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sinew/sinew/asset"
)

// A frame runs the steps of at most MaxCatchUp seconds, and at most 1,000 of them. The rest of a longer
// frame is dropped, so that one slow frame does not make the next slower.
const (
	MaxCatchUp    = 0.1
	maxFrameSteps = 1000
)

var (
	// ErrNotCooked is returned by an entity's Instance before the entity's first frame.
	ErrNotCooked = errors.New("procgen: the domain is not cooked until its entity's first frame")
	// ErrClosed is returned by an Instance that has been closed, or whose entity has been removed.
	ErrClosed = errors.New("procgen: the instance is closed")
)

// An Instance is a running graph: its columns on the GPU, its solvers' state and its clock.
// The clock ticks in steps of the shortest dt among its solvers, or of 1/60 s if it has none.
//
// It belongs to the goroutine that runs its System.
type Instance struct {
	// The fields that every frame reads come first, here and in the other types that each emitter has.
	queue *queue
	*simulation
	// result is nil if the graph lacks the output.
	result      *node
	resultState *nodeState
	drawing     *drawState
	bounds      *boundsState
	system      *System
	closed      bool
	entity      entityBinding

	// output names the result, and is empty for the graph's main one. isNamedOutput is true if Output created the instance.
	output         string
	isNamedOutput  bool
	earlyEmitCalls []emitCall
	staging        stagingPool
}

// A simulation is the state that the instances of one graph's outputs share.
type simulation struct {
	// views contains those instances. The first owns the simulation.
	views  []*Instance
	root   *node        // the graph's last node
	states []*nodeState // in topological order
	// textureRevision is the count of all textures' updates at the last applyTextureUpdates.
	textureRevision uint64

	dt              float64
	stepCount       int
	stepAccumulator float64 // elapsed time that has not been simulated, in steps
	droppedSeconds  float64
	paused          bool
	timeDependent   bool
	// edited is true if states that do not update every step may be dirty.
	edited bool
	motion entityMotion
	// These are the memory of views and states, unless there are more.
	firstView   [1]*Instance
	firstStates [2]*nodeState

	graph        *asset.Graph
	valueOutputs valueOutputs
	settings     []setting
	// reusableArray is the array of the last replaced setting, which the next Set reuses.
	reusableArray *numericArray
}

func newSimulation(owner *Instance) *simulation {
	s := &simulation{firstView: [...]*Instance{owner}, motion: entityMotion{end: identityRows}}
	s.views = s.firstView[:]
	return s
}

// Status describes an Instance's clock and result.
type Status struct {
	// Count is the number of points. Capacity is 0 if that is fixed. Otherwise it is the maximum, and Count is read back
	// from the GPU without blocking, so it is a few frames old, except after [Instance.Read].
	Count, Capacity int
	// Overflow counts the particles that did not fit in a capacity since the start or the last Reset. It is as old as Count.
	Overflow int
	// Steps counts the clock's steps since the start or the last Reset, and Time is their length in seconds.
	Steps int
	Time  float64
	// StepLength is the timestep in seconds.
	StepLength float64
	// Dropped is the elapsed time in seconds that was not simulated: see [MaxCatchUp].
	Dropped float64
	Paused  bool
	// TimeIndependent is true if the result does not depend on the clock.
	TimeIndependent bool
	// Surface is true if the points are the vertices of a mesh, which is drawn deformed if the entity has no other model.
	Surface bool
	// Warning describes a probable mistake in a valid graph, with its remedy. It is usually empty.
	Warning string
}

// Status returns the instance's current status.
func (in *Instance) Status() Status {
	status := Status{Steps: in.stepCount, Time: in.getTime().time, StepLength: in.dt, Dropped: in.droppedSeconds, Paused: in.paused, TimeIndependent: !in.timeDependent}
	if status.Warning = in.getWarning(); in.result != nil {
		status.Surface = in.result.surface != nil
		in.fillCounts(&status)
	}
	return status
}

func (in *Instance) getTime() simulationTime {
	return simulationTime{float64(in.stepCount) * in.dt, in.stepCount}
}

func (in *Instance) getResultState() *nodeState { return in.resultState }

// checkReady returns an error unless the instance has a result.
func (in *Instance) checkReady() error {
	err := in.checkCooked()
	if err == nil && in.result == nil {
		_, err = in.root.findDomainOutput(in.output)
	}
	return err
}

func (in *Instance) checkCooked() error {
	switch {
	case in.closed:
		return ErrClosed
	case in.root == nil:
		return ErrNotCooked
	}
	return nil
}

// SetGraph changes the graph, and cooks only the nodes that differ or are downstream of one that does. A solver keeps its
// state unless its domain has changed. After an error the instance keeps its previous graph.
//
// Compiling a new shader waits for the GPU. To change a uniform at run time, use [Instance.Set].
func (in *Instance) SetGraph(graph *asset.Graph) error {
	if in.closed {
		return ErrClosed
	}
	if graph == in.graph && graph != nil {
		return nil
	}
	root, err := in.newChecker().plan(graph)
	if err != nil {
		return err
	}
	if root.op.output != outputDomain && root.op.output != outputGraph {
		return root.wrapNodeError(fmt.Errorf("a graph must end in a node that yields a domain, but this one yields a %s", root.op.output))
	}
	nodes := sortTopologically(root.getRoots())
	for _, n := range nodes {
		if err := n.checkLimits(in.queue.device); err != nil {
			return n.wrapNodeError(err)
		}
	}
	for _, view := range in.views {
		if result, _ := root.findDomainOutput(view.output); result != nil && view.entity.draws(result) {
			if err := result.checkDrawable(in.queue.device); err != nil {
				return err
			}
		}
	}
	states, err := in.buildStates(nodes, root)
	if err != nil {
		return err
	}
	values, err := newValueOutputs(in.queue, root, states)
	if err != nil {
		releaseExcept(states, in.states)
		return err
	}
	in.valueOutputs.release()
	releaseExcept(in.states, states)
	clear(in.firstStates[:])
	in.graph, in.root, in.states, in.valueOutputs = graph, root, append(in.firstStates[:0], states...), values
	in.updateSchedule()
	for _, view := range in.views {
		view.selectResult()
		old := view.drawing
		if view.drawing = nil; old != nil && view.result != nil && view.entity.draws(view.result) {
			view.drawing, _ = newDrawState(view, old) // The next frame retries, and reports the error.
		}
		old.close()
		view.entity.isBound = false
	}
	return nil
}

// newChecker gives an entity the system's modules, since a game may create one with the same shader in every frame.
func (in *Instance) newChecker() *Checker {
	s := in.system
	if !in.entity.submitted {
		return new(Checker)
	}
	if len(s.modules) > maxIdleKernels {
		clear(s.modules)
	}
	s.lastPlanFrame = s.frame
	return &Checker{modules: s.modules}
}

// buildStates returns a cooked state for each of nodes. It reuses existing states, and does not modify them.
func (in *Instance) buildStates(nodes []*node, root *node) ([]*nodeState, error) {
	in.evaluateDirtyNodes(true)
	if err := in.queue.submit(); err != nil {
		return nil, err
	}
	layouts, host := planSegments(nodes, root.getRoots()), in.getEmitterHost(root)
	byKey := findReusableStates(slices.DeleteFunc(slices.Clone(in.states), host.needsOwnPool), nodes, layouts)
	retired := slices.DeleteFunc(slices.Clone(in.states), func(s *nodeState) bool { return !s.isSolver() || byKey[s.key] != nil })
	var states []*nodeState
	for _, n := range nodes {
		if byKey[n.key] != nil {
			states = append(states, byKey[n.key])
			continue
		}
		s := newNodeState(in.queue, n, byKey, layouts[n.key], host)
		byKey[n.key], states = s, append(states, s)
		var predecessor *nodeState
		i := slices.IndexFunc(retired, func(old *nodeState) bool { return old.key == s.key })
		if i < 0 {
			i = slices.IndexFunc(retired, s.canInheritState)
		}
		if i >= 0 {
			predecessor = retired[i]
			retired = slices.Delete(retired, i, i+1)
		}
		if in.queue.err == nil {
			in.restoreSettings(s)
			s.initialize(in.getTime(), predecessor)
		}
		if err := in.queue.submit(); err != nil {
			releaseExcept(states, in.states)
			return nil, n.wrapNodeError(err)
		}
	}
	return states, nil
}

func releaseExcept(states, kept []*nodeState) {
	keep := map[*nodeState]bool{}
	for _, s := range kept {
		keep[s] = true
	}
	for _, s := range states {
		if !keep[s] {
			s.release()
		}
	}
}

// updateSchedule computes which states update every step, and the clock's timestep.
func (in *Instance) updateSchedule() {
	for _, s := range in.states {
		s.updatesEveryStep, s.feedsSolver, s.timeSource = false, false, s.findTimeSource()
	}
	for _, root := range in.root.getRoots() {
		findState(in.states, root).updatesEveryStep = true
	}
	dt, moving := math.Inf(1), false
	for _, s := range slices.Backward(in.states) {
		if !s.updatesEveryStep {
			continue
		}
		moving = moving || s.timeDependent || s.isSolver()
		if s.isSolver() {
			dt = min(dt, s.dt)
		}
		if s.input != nil && (!s.isSolver() || s.follower != nil) {
			s.input.updatesEveryStep, s.input.feedsSolver = true, s.input.feedsSolver || s.feedsSolver || s.isSolver()
		}
		for _, source := range s.upstream {
			source.updatesEveryStep, source.feedsSolver = true, source.feedsSolver || s.feedsSolver || s.isSolver()
		}
	}
	if math.IsInf(dt, 1) {
		dt = defaultStep
	}
	in.dt, in.timeDependent, in.edited = dt, moving, in.dt != dt
	for _, s := range in.states {
		s.dirty = s.dirty || (in.edited && in.stepCount > 0 && s.timeDependent && !s.isSolver())
	}
}

// invalidate marks changed and its dependents dirty. A solver is marked only if its domain is, and it does not follow that.
func (in *Instance) invalidate(changed *nodeState) {
	changed.dirty, in.edited = true, true
	for _, s := range in.states {
		s.dirty = s.dirty || (s.input != nil && s.input.dirty && s.follower == nil)
		for _, source := range s.upstream {
			s.dirty = s.dirty || (source.dirty && !s.isSolver())
		}
	}
}

// evaluateDirtyNodes cooks the dirty states: all of them, or only those that update every step.
func (in *Instance) evaluateDirtyNodes(all bool) {
	in.applyTextureUpdates()
	for _, s := range in.states {
		if (s.updatesEveryStep || all || in.edited) && s.isDirty(in.getTime()) {
			s.cook(in.getTime(), false)
		}
	}
	in.edited = false
}

// stepClock runs one step. A solver reads the solvers upstream of it after their step.
func (in *Instance) stepClock() {
	if in.edited {
		in.evaluateDirtyNodes(true)
	}
	for _, s := range in.states {
		if s.updatesEveryStep && s.isSolver() {
			s.advance(in.dt)
		} else if s.feedsSolver && s.isDirty(in.getTime()) {
			s.cook(in.getTime(), false)
		}
	}
	in.stepCount++
	in.updateDrawings(true)
}

// updateDrawings records a change of the results in each view that is drawn. stepped is false for an edit.
func (in *Instance) updateDrawings(stepped bool) {
	for _, view := range in.views {
		if view.drawing != nil {
			in.evaluateDirtyNodes(false)
			view.drawing.updateInterpolation(view, stepped)
		}
	}
}

// runSteps advances the clock by steps, updates the result and submits the commands.
func (in *Instance) runSteps(steps int) error {
	const stepsPerBatch, maxStepsInFlight = 8, 4096
	in.applyTextureUpdates()
	if !in.timeDependent {
		in.stepCount, steps = in.stepCount+steps, 0
	}
	for i := 1; i <= steps && in.queue.err == nil; i++ {
		in.stepClock()
		if i%stepsPerBatch == 0 {
			in.queue.flush()
		}
		if i%maxStepsInFlight == 0 { // more than any frame runs; bounds the memory of a long cook
			in.queue.fail(in.queue.device.Wait())
		}
	}
	in.evaluateDirtyNodes(false)
	in.updateDrawings(false)
	for _, view := range in.views {
		if view.result != nil {
			view.updateCounts()
		}
	}
	return in.queue.submit()
}

// Step advances the clock by steps, even if it is paused. It returns before the GPU has run them.
func (in *Instance) Step(steps int) error {
	if err := in.checkCooked(); err != nil {
		return err
	}
	if steps < 0 {
		return fmt.Errorf("procgen: steps is %d, expected at least 0; use Reset to rewind", steps)
	}
	return in.runSteps(steps)
}

// Advance adds seconds to the time accumulator, and runs the steps that are due. The System calls it for an entity's domain.
func (in *Instance) Advance(seconds float64) error {
	if err := in.checkCooked(); err != nil {
		return err
	}
	if !(seconds >= 0) || math.IsInf(seconds, 0) {
		return fmt.Errorf("procgen: seconds is %v, expected a finite, non-negative value", seconds)
	}
	if in.paused {
		return in.runSteps(0)
	}
	simulatedSeconds := seconds
	if in.timeDependent {
		simulatedSeconds = min(seconds, MaxCatchUp, maxFrameSteps*in.dt)
	}
	in.droppedSeconds += seconds - simulatedSeconds
	in.stepAccumulator += simulatedSeconds / in.dt
	// epsilon prevents rounding error in the accumulator from delaying a step.
	const epsilon = 1e-3
	stepCount := math.Floor(in.stepAccumulator + epsilon)
	in.stepAccumulator -= stepCount
	return in.runSteps(int(min(stepCount, math.MaxInt32)))
}

// SetPaused stops or starts the clock. [Instance.Step] still works while it is stopped.
func (in *Instance) SetPaused(paused bool) { in.paused = paused }

// Reset sets the clock to zero and every solver to its initial state. It preserves the values from [Instance.Set].
func (in *Instance) Reset() error {
	if in.closed {
		return ErrClosed
	}
	for _, s := range in.states {
		s.dirty = true
	}
	in.stepCount, in.stepAccumulator, in.droppedSeconds, in.edited = 0, 0, 0, true
	for _, view := range in.views {
		if view.drawing != nil {
			view.drawing.needsReset = true
		}
	}
	return in.runSteps(0)
}

// Close releases the instance's GPU memory, and is idempotent. An entity's instance is closed automatically.
func (in *Instance) Close() {
	in.leaveSimulation()
	in.staging.close()
	delete(in.system.instances, in)
	in.closed, in.entity.entityInputs = true, entityInputs{}
}
