package procgen

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sinew/sinew/gpu"
)

// A nodeState contains a node's GPU resources. Its buffers are never replaced, so a downstream state binds them once.
type nodeState struct {
	// dirty is true if the node must be cooked, which resets a solver.
	dirty         bool
	timeDependent bool
	// updatesEveryStep is true if the result reads it at every step, and feedsSolver if a solver that updates every step does.
	// Otherwise it only supplies a solver's initial state.
	updatesEveryStep, feedsSolver bool
	// version counts the changes to its columns.
	version int
	// dt is that of its program, and so 0 unless it is a solver. timeAccumulator is the elapsed time in seconds that it has not simulated.
	dt, timeAccumulator float64
	stepCount           int
	// emitter is set for sim.particles.
	emitter  *emitter
	follower *follower
	executor *programExecutor

	*node
	resourceScope
	// buffers contains every column: the owned ones, and those forwarded from input.
	buffers map[string]*gpu.Buffer
	input   *nodeState
	// upstream contains the dependencies other than input.
	upstream map[nodeKey]*nodeState
	// record is the result of the node's prepare.
	record func()
	live   liveCount
	// firstRow is the row of its first point, which is 0 unless it is in a shared pool.
	firstRow int
	// segment is set if the state shares its buffers with adjacent nodes of a long chain.
	segment *segment
	// cookedVersion is upstreamVersion at the last cook.
	cookedVersion, cookedFrame int
	// timeSource is the only time-dependent state that it depends on: itself if there are several, and nil if none.
	timeSource *nodeState
}

// isSolver is that of its node, which a frame then need not read.
func (s *nodeState) isSolver() bool { return s.dt > 0 }

func getMaxBindingBytes(device *gpu.Device) int {
	limits := device.Limits()
	return min(limits.MaxStorageBufferBindingSize, limits.MaxBufferSize)
}

// checkPointBytes rejects a buffer of count points, of bytes each, if the adapter cannot bind it.
func checkPointBytes(device *gpu.Device, count, bytes int, usage string) error {
	if limit := getMaxBindingBytes(device); count*bytes > limit {
		return fmt.Errorf("the point count is %d, over this adapter's limit: %s takes %d bytes per point and a binding is at most %d MiB, so the limit is %d points",
			count, usage, bytes, limit>>20, limit/bytes)
	}
	return nil
}

func (n *node) checkLimits(device *gpu.Device) error {
	for _, c := range n.columns {
		if err := checkPointBytes(device, n.count, 4*c.componentCount, "column "+c.name); err != nil {
			return err
		}
	}
	if n.program == nil {
		return nil
	}
	if err := n.checkParticleLimits(device); err != nil {
		return err
	}
	if n.program.readsGridPoints() && computeIteratorBytes(n.count) > getMaxBindingBytes(device) {
		return fmt.Errorf("the point count is %d, over this adapter's limit of %d for zero_grid_walk", n.count, (getMaxBindingBytes(device)-iteratorPaddingBytes)/iteratorBytesPerPoint)
	}
	limits := device.Limits()
	for _, p := range n.program.passes {
		storageBufferCount := len(slices.DeleteFunc(p.buildBufferLayout(), func(e gpu.LayoutEntry) bool { return e.Type == gpu.BindUniform }))
		if limit := limits.MaxStorageBuffersPerShaderStage; storageBufferCount > limit {
			return fmt.Errorf("%s needs %d storage buffers, but this adapter binds %d; pack columns into a vec4<f32>, or split it into passes", p.shader.Name, storageBufferCount, limit)
		}
		if limit := min(limits.MaxComputeInvocationsPerWorkgroup, limits.MaxComputeWorkgroupSizeX); p.WorkgroupSize > limit {
			return fmt.Errorf("%v: the workgroup size is %d, but this adapter allows %d", p.EntryLine, p.WorkgroupSize, limit)
		}
		if err := p.CheckSoftwareLimit(p.EntryLine); err != nil && device.Adapter().Software {
			return err
		}
		if limit := limits.MaxComputeWorkgroupStorageSize; p.WorkgroupBytes > float64(limit) { // wgpu-native does not check this
			return fmt.Errorf("%v: its var<workgroup> memory is at least %.0f bytes, but this adapter allows %d", p.EntryLine, p.WorkgroupBytes, limit)
		}
	}
	return nil
}

// newNodeState allocates and compiles n. states must contain its dependencies.
func newNodeState(q *queue, n *node, states map[nodeKey]*nodeState, layout segmentLayout, host emitterHost) *nodeState {
	s := &nodeState{node: n, resourceScope: resourceScope{queue: q}, buffers: map[string]*gpu.Buffer{}, upstream: map[nodeKey]*nodeState{}}
	if n.program != nil {
		s.dt = n.program.dt
	}
	if n.domain != nil {
		s.input = states[n.domain.key]
		maps.Copy(s.buffers, s.input.buffers)
		if s.live = s.input.live; n.isSolver() && n.hasLiveCount {
			s.isolateLiveCount()
		}
	}
	for _, source := range n.getSources() {
		s.upstream[source.key] = states[source.key]
	}
	s.joinSegment(layout)
	for _, name := range n.ownedColumns {
		if s.sharesColumns() {
			s.buffers[name] = s.allocateShared(name, n.getColumnBytes(name))
		} else {
			s.buffers[name] = s.newStorageBuffer(name, n.getColumnBytes(name))
		}
	}
	if n.particles != nil {
		s.emitter = newEmitter(s, host)
	}
	if n.program != nil {
		s.executor, s.timeDependent = newProgramExecutor(s), n.program.isTimeDependent()
		if s.emitter != nil {
			s.emitter.prepareShader(host)
		}
	} else if n.prepare != nil {
		s.record = n.prepare(s)
	} else if !s.sharesColumns() {
		s.uploadColumns()
	}
	if len(n.followedColumns) > 0 {
		s.follower = newFollower(s)
	}
	return s
}

func (s *nodeState) uploadColumns() {
	if s.err != nil {
		return
	}
	for i, words := range s.generateColumns()[:len(s.ownedColumns)] {
		s.writeBuffer(s.buffers[s.ownedColumns[i]], 0, gpu.Bytes(words))
	}
}

func (s *nodeState) upstreamVersion() int {
	sum := 0
	if s.input != nil {
		sum = s.input.version
	}
	for _, source := range s.upstream {
		sum += source.version
	}
	return sum
}

// findTimeSource requires the timeSource of every dependency.
func (s *nodeState) findTimeSource() (timeSource *nodeState) {
	if s.timeDependent || s.isSolver() {
		return s
	}
	for _, source := range append(slices.Collect(maps.Values(s.upstream)), s.input) {
		switch {
		case source == nil || source.timeSource == nil:
		case timeSource == nil || timeSource == source.timeSource:
			timeSource = source.timeSource
		default:
			return s
		}
	}
	return timeSource
}

// hasStepped reports whether the points come from a solver that has run at least one step.
func (s *nodeState) hasStepped() bool {
	for s != nil && !s.isSolver() {
		s = s.input
	}
	return s != nil && s.stepCount > 0
}

func (s *nodeState) isDirty(now simulationTime) bool {
	return s.dirty || (!s.isSolver() && (s.cookedVersion != s.upstreamVersion() || (s.timeDependent && s.cookedFrame != now.frame)))
}

// cook computes the owned columns from the dependencies. For a solver it sets the initial state.
func (s *nodeState) cook(now simulationTime, validate bool) {
	s.restoreInput(now)
	if s.executor == nil && s.sharesColumns() {
		s.flush() // A write precedes its whole batch.
		s.uploadColumns()
	}
	if s.record != nil {
		s.record()
	}
	if s.executor != nil {
		s.copyColumnsFrom(s.input)
		if s.stepCount, s.timeAccumulator = 0, 0; !s.isSolver() {
			s.executor.runPasses(now, validate)
		}
	}
	s.dirty, s.cookedVersion, s.cookedFrame = false, s.upstreamVersion(), now.frame
	s.version++
}

// copyColumnsFrom copies the owned columns from other, and clears those that other lacks.
func (s *nodeState) copyColumnsFrom(other *nodeState) {
	if s.executor.invalidateCaches(); s.follower != nil {
		s.follower.version = 0
	}
	if s.emitter != nil {
		s.emitter.start(other)
		return
	}
	if s.isSolver() && s.hasLiveCount {
		s.copyLiveCountFrom(other)
	}
	if s.program.overwrites {
		return
	}
	for _, name := range s.ownedColumns {
		if other.getColumnType(name) != s.getColumnType(name) {
			s.clearBuffer(s.buffers[name])
		} else if s.buffers[name] != other.buffers[name] {
			s.copyBuffer(s.buffers[name], other.buffers[name])
		}
	}
}

// initialize cooks a new state. A solver inherits the state of predecessor, unless that is nil.
func (s *nodeState) initialize(now simulationTime, predecessor *nodeState) {
	start := func() {
		s.cook(now, true)
		if predecessor != nil {
			s.copyColumnsFrom(predecessor)
			s.stepCount, s.timeAccumulator = predecessor.stepCount, predecessor.timeAccumulator
		}
	}
	start()
	if s.isSolver() && slices.ContainsFunc(s.executor.passes, s.executor.needsValidation) {
		if s.emitter != nil {
			s.emitter.pool.recordRounds()
		}
		s.step(true)
		start()
	}
}

// canInheritState reports whether the solver s differs from old only in ways that preserve its state.
func (s *nodeState) canInheritState(old *nodeState) bool {
	if s.particles != nil || old.particles != nil {
		return s.particles != nil && old.particles != nil && s.particles.stateKey == old.particles.stateKey
	}
	return s.isSolver() && old.isSolver() && s.input.key == old.input.key && s.program.label == old.program.label && s.program.cellOrder == old.program.cellOrder
}

func (s *nodeState) step(validate bool) {
	s.followDomain()
	now := simulationTime{float64(s.stepCount) * s.dt, s.stepCount}
	if s.stepCount++; s.emitter == nil || validate {
		s.executor.runPasses(now, validate)
	} else if !s.emitter.runStep(now) {
		return
	}
	s.version++
}

// advance adds dt to a solver's time accumulator, and runs a step if one is due.
func (s *nodeState) advance(dt float64) {
	if s.timeAccumulator += dt; s.timeAccumulator >= s.dt*(1-1e-9) {
		s.timeAccumulator -= s.dt
		s.step(false)
	}
}
