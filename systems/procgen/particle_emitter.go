package procgen

import (
	"bytes"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
)

// emitterConstants is the start of an emitter's constants in particles.wgsl.
type emitterConstants struct {
	sourceCount, sizeKeyCount, colorKeyCount, _ uint32
	sizeKeys                                    [maxCurveKeys]float32
	colorKeys                                   [maxCurveKeys]mgl32.Vec4
}

const emitterConstantWords = 4 + 5*maxCurveKeys

// An emitter is the state of a sim.particles node. It computes each step's births, which its pool then runs.
type emitter struct {
	*nodeState
	pool  *particlePool
	index int // in the pool
	// simulation supplies the clock and the entity's motion.
	simulation *simulation
	emitterProgress
	// source may be nil. sourceVersion is its version when the pool's copy was taken.
	source        *nodeState
	sourceVersion int
	// roundIndex is the pool's round for its next step, if the pool's count version is still roundVersion.
	roundIndex, roundVersion int
	// maxActiveSeconds is the activeSeconds that follows a birth.
	maxActiveSeconds float64
	// followsEntity is true if the entity's transform applies to new particles.
	followsEntity bool
	// shaderStep is its last ZeroStep, or is empty if the params may have changed since.
	shaderStep []uint32
	// step is the last, most of which the next repeats.
	step       particleStep
	parameters particleParameters
}

// emitterProgress is the part of the particles' state that is on the CPU.
type emitterProgress struct {
	// phase is the fraction of the next particle that the rate has accumulated.
	phase float64
	// activeSeconds bounds the time until every particle has died.
	activeSeconds float64
	// bursts and droppedCount are from the calls of Instance.Emit since the last step.
	bursts       []burst
	droppedCount float64
}

// An emitterHost is the simulation that an emitter is created for.
type emitterHost struct {
	simulation *simulation
	// sharingNode is the node that may be in a shared pool, or nil.
	sharingNode *node
	// shaderText is from its buildPoolShader, or empty if it has no shader.
	shaderText string
}

// getEmitterHost lets root share a pool if it is an entity's result, so that nothing is downstream of it.
func (in *Instance) getEmitterHost(root *node) emitterHost {
	host, canShare := emitterHost{simulation: in.simulation}, in.views[0].entity.submitted && root.canSharePool()
	if canShare && len(root.program.passes) > 0 {
		host.shaderText, canShare = root.buildPoolShader(in.queue.device.Limits())
	}
	if canShare {
		host.sharingNode = root
	}
	return host
}

// needsOwnPool reports whether s is in a shared pool that it must leave to stay in the graph.
func (h emitterHost) needsOwnPool(s *nodeState) bool {
	return s.getSharedPool() != nil && (h.sharingNode == nil || h.sharingNode.key != s.key)
}

// newEmitter gives s its buffers.
func newEmitter(s *nodeState, host emitterHost) *emitter {
	spec := s.particles
	e := &emitter{nodeState: s, simulation: host.simulation, parameters: spec.particleParameters, sourceVersion: -1}
	if s.node == host.sharingNode {
		e.pool = s.acquireSharedPool(s.node, host.shaderText)
	} else {
		e.pool = newParticlePool(s.queue, s.node, s.newExclusiveLayout())
	}
	if e.index = e.pool.acquireIndex(); spec.source != nil {
		e.source = s.upstream[spec.source.key]
	}
	s.releases = append(s.releases, func() { e.pool.releaseIndex(e.index) })
	maps.Copy(s.buffers, e.pool.buffers)
	s.firstRow, s.live = e.index*e.pool.rowCount, liveCount{e.pool.counts, e.index, e.pool.counts.version + 1}

	e.followsEntity = s.isInWorldSpace && (spec.source == nil || !spec.source.isInWorldSpace)
	if e.maxActiveSeconds = spec.getMaxAge(s.dt) + s.dt; spec.shaderEndsPoints {
		e.maxActiveSeconds = math.Inf(1) // It may extend a lifetime too.
	}
	e.step = particleStep{
		startMatrix: identityRows, endMatrix: identityRows,
		minLifetime: float32(spec.minLifetime), maxLifetime: float32(spec.maxLifetime), shaderMovesPoints: boolToUint(spec.shaderMovesPoints),
		firstRow: uint32(s.firstRow), capacity: uint32(s.count), countOffset: uint32(e.index * countRecordWords),
		blocksOffset: uint32(e.pool.blocksOffset + e.index*e.pool.blockCount*blockRecordWords), constantsOffset: uint32(e.getConstantsOffset()),
	}
	e.encodeParameters()
	e.uploadConstants()
	return e
}

func (e *emitter) uploadConstants() {
	spec, stored := e.particles, &e.pool.constants[e.index]
	constants := emitterConstants{sourceCount: uint32(spec.getSourceCapacity()), sizeKeyCount: uint32(len(spec.sizeKeys)), colorKeyCount: uint32(len(spec.colorKeys))}
	copy(constants.sizeKeys[:], spec.sizeKeys)
	copy(constants.colorKeys[:], spec.colorKeys)
	if *stored != nil && spec.source == nil && bytes.Equal(gpu.BytesOf(*stored), gpu.BytesOf(&constants)) {
		return
	}
	e.writeBuffer(e.pool.counts.buffer, 4*e.getConstantsOffset(), gpu.BytesOf(&constants))
	if *stored = nil; e.err == nil && spec.source == nil { // The GPU may overwrite the count of a source.
		*stored = &constants
	}
}

// getSharedPool returns nil unless s has particles in a pool that others may use too.
func (s *nodeState) getSharedPool() *particlePool {
	if s.emitter == nil || !s.emitter.pool.isShared {
		return nil
	}
	return s.emitter.pool
}

func (e *emitter) getConstantsOffset() int {
	return e.pool.constantsOffset + e.index*e.pool.constantWords
}

// copySource updates the pool's copy of the source if that has changed.
func (e *emitter) copySource() {
	source := e.source
	if source == nil || e.sourceVersion == source.version {
		return
	}
	e.sourceVersion = source.version
	work, offset := e.pool.counts.buffer, e.getConstantsOffset()
	source.copyLiveCount(work, 4*offset)
	for _, c := range e.particles.columns {
		if c.sourceName != "" {
			e.copyBufferRange(work, 4*(offset+e.pool.sourceOffsets[c.name]), source.buffers[c.sourceName], source.getColumnBytes(c.sourceName))
		}
	}
}

func (e *emitter) encodeParameters() {
	step, p := &e.step, &e.parameters
	step.radius, step.velocity, step.spread, step.gravity = p.radius, p.velocity, p.spread, p.gravity
	step.drag, step.turbulence, step.seed = float32(p.drag), float32(p.turbulence), uint32(uint64(p.seed)^uint64(p.seed)>>32)
}

// advanceMatrices makes the next step start where the last ended, and end at a time of the clock.
func (e *emitter) advanceMatrices(time float64) {
	if e.followsEntity {
		e.step.startMatrix = e.step.endMatrix
		e.simulation.motion.interpolate(&e.step.endMatrix, time)
	}
}

// addStep gives the pool a step that starts at now and asks for spawnCount particles. The GPU counts those that do not fit.
func (e *emitter) addStep(kind uint32, now simulationTime, spawnCount float64) {
	step, pool := &e.step, e.pool
	step.kind, step.dt, step.burstParticleCount = kind, 0, 0
	var bursts []burst
	if kind == stepAdvance {
		step.dt, step.burstParticleCount = float32(e.dt), uint32(e.getBurstParticleCount())
		spawnCount += float64(step.burstParticleCount)
		bursts, e.bursts = e.bursts, e.bursts[:0]
	}
	if step.spawnCount, step.droppedCount = uint32(spawnCount), 0; spawnCount > 0 {
		e.activeSeconds = e.maxActiveSeconds
	}
	if capacity := float64(step.capacity); spawnCount > capacity || e.droppedCount > 0 {
		step.spawnCount = uint32(min(spawnCount, capacity))
		step.droppedCount, e.droppedCount = uint32(min(spawnCount-float64(step.spawnCount)+e.droppedCount, math.MaxUint32)), 0
	}
	e.copySource()
	if e.roundVersion != pool.counts.version {
		e.roundIndex, e.roundVersion = 0, pool.counts.version
	}
	if round := pool.addStep(e.roundIndex, step, bursts); pool.shader != nil && kind == stepAdvance {
		e.addShaderStep(round, now)
	}
	if e.roundIndex++; !pool.isShared || !pool.defersSharedPools {
		pool.recordRounds()
	}
}

// start resumes from predecessor, or if that is nil leaves only the initial burst.
func (e *emitter) start(predecessor *nodeState) {
	if predecessor != nil {
		e.resume(predecessor.emitter)
		return
	}
	e.emitterProgress = emitterProgress{bursts: e.bursts[:0]}
	e.advanceMatrices(math.Inf(1))
	e.addStep(stepRestart, simulationTime{}, float64(e.particles.burst))
}

// resume continues with the particles of old, which has the same stateKey.
func (e *emitter) resume(old *emitter) {
	old.pool.recordRounds()
	e.pool.recordRounds()
	// A buffer cannot be copied to itself, and the two may be in one pool.
	o := resourceScope{queue: e.queue}
	defer o.release()
	const maxRowBytes = 16
	intermediate := o.newStorageBuffer("particle copy", max(maxRowBytes*e.count, countRecordBytes))
	move := func(dst *gpu.Buffer, dstOffset int, src *gpu.Buffer, srcOffset, size int) {
		e.copyBufferSection(intermediate, 0, src, srcOffset, size)
		e.copyBufferRange(dst, dstOffset, intermediate, size)
	}
	for _, c := range e.particles.columns {
		rowBytes := 4 * c.componentCount
		move(e.buffers[c.name], e.firstRow*rowBytes, old.buffers[c.name], old.firstRow*rowBytes, e.count*rowBytes)
	}
	move(e.pool.counts.buffer, e.index*countRecordBytes, old.pool.counts.buffer, old.index*countRecordBytes, countRecordBytes)
	e.flush()
	e.emitterProgress, e.step.endMatrix = old.emitterProgress, old.step.endMatrix
	if e.bursts = slices.Clone(old.bursts); e.activeSeconds > 0 {
		e.activeSeconds = e.maxActiveSeconds // dt may have changed.
	}
	e.addStep(stepResume, simulationTime{}, 0)
}

// isIdle reports whether it has no particles, and none is due.
func (e *emitter) isIdle() bool {
	return e.activeSeconds <= 0 && len(e.bursts) == 0 && e.parameters.rate == 0
}

// runStep runs the step that starts at now, and reports whether the particles may have changed.
func (e *emitter) runStep(now simulationTime) (changed bool) {
	dt, rate := e.dt, e.parameters.rate
	if e.advanceMatrices(float64(e.simulation.stepCount+1) * e.simulation.dt); e.isIdle() {
		return false
	}
	// epsilon prevents rounding error in phase from delaying a birth.
	const epsilon = 1e-6
	birthCount := math.Floor(e.phase + rate*dt + epsilon)
	if birthCount > 0 {
		e.step.firstAge, e.step.interval = float32(dt-(1-e.phase)/rate), float32(min(1/rate, dt))
	}
	e.phase += rate*dt - birthCount
	e.activeSeconds -= dt
	if e.addStep(stepAdvance, now, birthCount); !e.pool.isShared {
		e.executor.invalidateCaches()
		if e.executor.runPasses(now, false); e.particles.shaderEndsPoints {
			e.pool.recordRemoval(1)
		}
	}
	return true
}

func (e *emitter) getBurstParticleCount() int {
	if len(e.bursts) == 0 {
		return 0
	}
	return int(e.bursts[len(e.bursts)-1].endIndex)
}

// addBurst makes the next step spawn count particles at position.
func (e *emitter) addBurst(count int, position mgl32.Vec3) {
	start, fittingCount := e.getBurstParticleCount(), 0
	if len(e.bursts) < maxBursts {
		fittingCount = min(count, e.count-start)
	}
	if e.droppedCount += float64(count - fittingCount); fittingCount > 0 {
		e.bursts = append(e.bursts, burst{position, uint32(start + fittingCount)})
	}
}
