package procgen

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// A pool contains the particles of one or more emitters with the same columns, and steps them all in a few dispatches.
// An emitter whose columns another node binds has a pool of its own.

var (
	particlesKernel = builtinKernel{
		"particles", append([]gpu.BindingType{uniformBuffer, readBuffer}, slices.Repeat([]gpu.BindingType{writeBuffer}, 1+columnGroupSize)...),
		[]string{"find_survivors", "count_particles", "find_remaining", "count_remaining", "save_columns", "restore_columns", "move_particles", "apply_curves"},
	}
	particleInterpolationKernel = builtinKernel{"particle_interpolation", slices.Concat(interpolationKernel.bindings, []gpu.BindingType{readBuffer, readBuffer}), []string{"update_emitters"}}
)

const (
	// columnGroupSize is GROUP_SIZE in particles.wgsl: the storage bindings that are left for columns.
	columnGroupSize = 6
	// maxBursts is the most calls of Instance.Emit that an emitter takes in one step.
	maxBursts  = 1024
	burstWords = 4

	// An emitter of a shared pool has 256, 1,024, 4,096 or maxSharedRows rows, and as many choices for its source's.
	maxSharedRows = 1 << 14
	// A shared pool has poolGrowth times the rows of the earlier ones of its layout, within these limits.
	minPoolRows, maxPoolRows, poolGrowth = 1 << 14, 1 << 18, 8
	// maxSharedColumnWords keeps the largest shared pool within WebGPU's default binding size.
	maxSharedColumnWords = 48
)

// The values of ParticleStep.kind in particle_step.wgsl.
const (
	stepAdvance = iota
	stepRestart
	stepResume
)

// particleStep is ParticleStep in particle_step.wgsl.
type particleStep struct {
	startMatrix, endMatrix matrixRows
	radius                 mgl32.Vec3
	minLifetime            float32
	velocity               mgl32.Vec3
	maxLifetime            float32
	spread                 mgl32.Vec3
	turbulence             float32
	gravity                mgl32.Vec3
	drag                   float32

	kind                    uint32
	dt                      float32
	seed, shaderMovesPoints uint32

	firstRow, capacity, countOffset, blocksOffset                 uint32
	constantsOffset, burstsOffset, burstCount, burstParticleCount uint32

	spawnCount, droppedCount uint32
	firstAge, interval       float32
}

// A burst is an entry of a step's list in particles.wgsl.
type burst struct {
	position mgl32.Vec3
	// endIndex is the number of particles in it and in the bursts before it.
	endIndex uint32
}

// A particleRound contains at most one step of each emitter, all of which run together.
type particleRound struct {
	steps  []particleStep
	bursts []burst
	// shaderSteps contains a ZeroStep of pool_wrapper.wgsl.tmpl for each of steps that runs the pool's shader.
	shaderSteps []uint32
}

// A poolLayout divides the buffer work of particles.wgsl, after its count records. Offsets and sizes are in words.
type poolLayout struct {
	emitterCount int
	// rowCount and sourceRowCount are for one emitter. constantWords includes its source's columns.
	rowCount, sourceRowCount, blockCount, constantWords int
	blocksOffset, constantsOffset, burstsOffset         int
	scratchOffset, totalWords                           int
	// sourceOffsets contains each column's offset in an emitter's constants, or 0 if the source lacks it.
	sourceOffsets map[string]int
	// groups contains the columns that are compacted.
	groups [][]particleColumn
}

func newPoolLayout(columns []particleColumn, emitterCount, rowCount, sourceRowCount int) poolLayout {
	l := poolLayout{emitterCount: emitterCount, rowCount: rowCount, sourceRowCount: sourceRowCount, constantWords: emitterConstantWords, sourceOffsets: map[string]int{}}
	for _, c := range columns {
		if c.sourceName != "" {
			l.sourceOffsets[c.name] = l.constantWords
			l.constantWords += c.componentCount * sourceRowCount
		}
	}
	scratchWords := 0 // for a row of the widest group
	for group := range slices.Chunk(slices.DeleteFunc(slices.Clone(columns), func(c particleColumn) bool { return c.isDerived }), columnGroupSize) {
		l.groups, scratchWords = append(l.groups, group), max(scratchWords, countColumnWords(group))
	}
	l.blockCount, l.blocksOffset = divideRoundingUp(rowCount, workgroupSize), emitterCount*countRecordWords
	l.constantsOffset = l.blocksOffset + emitterCount*l.blockCount*blockRecordWords
	l.burstsOffset = l.constantsOffset + emitterCount*l.constantWords
	l.scratchOffset = l.burstsOffset + emitterCount*min(rowCount, maxBursts)*burstWords
	l.totalWords = l.scratchOffset + emitterCount*rowCount*scratchWords
	return l
}

func countColumnWords(columns []particleColumn) (wordCount int) {
	for _, c := range columns {
		wordCount += c.componentCount
	}
	return wordCount
}

func (p *particleSpec) getSourceCapacity() int {
	if p.source == nil {
		return 1
	}
	return p.source.count
}

func (n *node) newExclusiveLayout() poolLayout {
	return newPoolLayout(n.particles.columns, 1, n.count, n.particles.getSourceCapacity())
}

func (n *node) checkParticleLimits(device *gpu.Device) error {
	if n.particles == nil {
		return nil
	}
	if bytes, limit := 4*n.newExclusiveLayout().totalWords, getMaxBindingBytes(device); bytes > limit {
		return fmt.Errorf(`a capacity of %d with a source of %d points needs a buffer of %d MiB, over this adapter's limit of %d MiB; lower "capacity"`,
			n.count, n.particles.getSourceCapacity(), bytes>>20, limit>>20)
	}
	return nil
}

// canSharePool reports whether the particles of n, if no other node reads them, may be in a pool with others. A shared pool
// runs a frame's steps after all of the frame's other nodes, so their source must not change between steps.
func (n *node) canSharePool() bool {
	p := n.particles
	return p != nil && max(n.count, p.getSourceCapacity()) <= maxSharedRows && countColumnWords(p.columns) <= maxSharedColumnWords &&
		(p.source == nil || !p.source.dependsOnTime(map[*node]bool{})) && !slices.ContainsFunc([]string{clipColumn.name, clipTimeColumn.name, variantColumn.name}, n.hasColumn)
}

func roundUpRowCount(count int) int {
	rowCount := workgroupSize
	for rowCount < count {
		rowCount *= 4
	}
	return rowCount
}

type particlePool struct {
	resourceScope
	poolLayout
	// key identifies the layouts that fit a shared pool, and is zero for another.
	key      nodeKey
	isShared bool
	// serial is the number of shared pools when it was created.
	serial      int
	freeIndices []int
	// constants contains, by index, what work has of an emitter that had no source, so that the next of its kind uploads nothing.
	constants []*emitterConstants
	buffers   map[string]*gpu.Buffer
	counts    *countTable // whose buffer is work

	kernel        *kernel
	stepBuffer    *gpu.Buffer
	lastReadBatch int // of stepBuffer
	groupBindings []*gpu.BindGroup
	curveBindings *gpu.BindGroup // nil without curves
	// rounds contains the steps that have not been recorded, in its first roundCount elements.
	rounds     []particleRound
	roundCount int

	// A shared pool runs the shader of its emitters, updates their interpolation states, and measures their bounds together.
	shader                *poolShader
	interpolationStates   *gpu.Buffer
	interpolationKernel   *kernel
	interpolationBindings *gpu.BindGroup
	reduction             *boundsReduction
	// drawnColumns is nil until an emitter is drawn.
	drawnColumns *scene.PointColumns
}

// acquireSharedPool returns a pool that has a free index for an emitter of n.
func (q *queue) acquireSharedPool(n *node, shaderText string) *particlePool {
	rowCount, sourceRowCount := roundUpRowCount(n.count), roundUpRowCount(n.particles.getSourceCapacity())
	spec := n.particles
	parts := []any{appendInts(nil, rowCount, sourceRowCount, min(len(spec.sizeKeys), 1), min(len(spec.colorKeys), 1)), spec.columnKey, shaderText}
	for _, p := range n.program.passes {
		for i := range p.bindings {
			parts = append(parts, p.bindings[i].column)
		}
	}
	key, emitterCount := computeKey(parts...), 0
	for _, p := range q.sharedPools {
		if p.key == key {
			if emitterCount += p.emitterCount; len(p.freeIndices) > 0 {
				return p
			}
		}
	}
	widestRowCount := max(rowCount, sourceRowCount)
	emitterCount = min(max(poolGrowth*emitterCount, minPoolRows/widestRowCount), maxPoolRows/widestRowCount)
	p := newParticlePool(q, n, newPoolLayout(n.particles.columns, emitterCount, rowCount, sourceRowCount))
	p.key, p.isShared, p.serial = key, true, len(q.sharedPools)
	p.prepareInterpolation(n)
	if q.err == nil {
		q.sharedPools = append(q.sharedPools, p)
	}
	return p
}

func newParticlePool(q *queue, n *node, layout poolLayout) *particlePool {
	p := &particlePool{resourceScope: resourceScope{queue: q}, poolLayout: layout, buffers: map[string]*gpu.Buffer{}, kernel: q.getBuiltinKernel(&particlesKernel)}
	for index := range p.emitterCount {
		p.freeIndices = append(p.freeIndices, p.emitterCount-1-index)
	}
	p.constants = make([]*emitterConstants, p.emitterCount)
	p.counts = newCountTable(&p.resourceScope, p.emitterCount, p.totalWords-p.blocksOffset)
	p.stepBuffer = p.newStorageBuffer("particle steps", p.emitterCount*len(gpu.BytesOf(&particleStep{})))
	byName := map[string]particleColumn{}
	for _, c := range n.particles.columns {
		byName[c.name], p.buffers[c.name] = c, p.newStorageBuffer(c.name, 4*c.componentCount*p.emitterCount*p.rowCount)
	}
	for _, group := range p.groups {
		p.groupBindings = append(p.groupBindings, p.bindColumns(group))
	}
	if spec := n.particles; spec.sizeKeys != nil || spec.colorKeys != nil {
		if spec.sizeKeys == nil {
			delete(byName, scaleColumn.name)
		}
		if spec.colorKeys == nil {
			delete(byName, colorColumn.name)
		}
		p.curveBindings = p.bindColumns([]particleColumn{
			byName["age"], byName["lifetime"], byName[scaleColumn.name], byName[colorColumn.name], byName[sourceScaleColumn], byName[sourceColorColumn],
		})
	}
	return p
}

// bindColumns binds a placeholder for a zero column, and after the last.
func (p *particlePool) bindColumns(group []particleColumn) *gpu.BindGroup {
	var layouts []uint32 // ColumnLayout in particles.wgsl
	buffers, scratchOffset := []*gpu.Buffer{nil, p.stepBuffer, p.counts.buffer}, p.scratchOffset
	for _, c := range slices.Concat(group, make([]particleColumn, columnGroupSize-len(group))) {
		layouts = append(layouts, uint32(c.componentCount), uint32(scratchOffset), uint32(p.sourceOffsets[c.name]), boolToUint(c.name == stateIndexColumn))
		scratchOffset += c.componentCount * p.emitterCount * p.rowCount
		buffer := p.buffers[c.name]
		if buffer == nil {
			buffer = p.newStorageBuffer("no column", 16) // Writable bindings cannot alias.
		}
		buffers = append(buffers, buffer)
	}
	buffers[0] = p.newConstantBuffer("particle columns", layouts...)
	return p.bindBuffers(p.kernel.layout, buffers...)
}

func (p *particlePool) prepareInterpolation(n *node) {
	p.interpolationStates, p.interpolationKernel = p.newStorageBuffer("interpolation states", p.emitterCount*p.rowCount*interpolationStateBytes), p.getBuiltinKernel(&particleInterpolationKernel)
	orientMode, orientColumnName := n.selectOrientation(false)
	job := p.newConstantBuffer("interpolation", (&interpolationJob{orientMode: orientMode, hasID: 1, hasVelocity: 1, hasAge: 1}).getWords()...)
	p.interpolationBindings = p.bindBuffers(p.interpolationKernel.layout, job, p.buffers["P"], p.buffers["v"], p.buffers[orientColumnName], p.buffers[stateIndexColumn],
		p.interpolationStates, p.buffers["age"], p.stepBuffer, p.counts.buffer)
	p.reduction = p.newBoundsReduction(p.emitterCount, cmp.Or(p.buffers[scaleColumn.name], p.buffers["P"]), p.buffers["v"], p.buffers[stateIndexColumn], p.interpolationStates)
}

func (p *particlePool) acquireIndex() (index int) {
	index, p.freeIndices = p.freeIndices[len(p.freeIndices)-1], p.freeIndices[:len(p.freeIndices)-1]
	return index
}

// releaseIndex releases the pool with its last emitter.
func (p *particlePool) releaseIndex(index int) {
	if p.hasRounds() { // They must not reach the index's next owner.
		p.recordRounds()
		p.flush()
	}
	if p.freeIndices = append(p.freeIndices, index); len(p.freeIndices) == p.emitterCount {
		p.sharedPools = slices.DeleteFunc(p.sharedPools, func(other *particlePool) bool { return other == p })
		p.release()
	}
}

// addStep appends a step to the round at roundIndex, which is at most roundCount.
func (p *particlePool) addStep(roundIndex int, step *particleStep, bursts []burst) *particleRound {
	if roundIndex == len(p.rounds) {
		p.rounds = append(p.rounds, particleRound{})
	}
	round := &p.rounds[roundIndex]
	step.burstsOffset, step.burstCount = uint32(p.burstsOffset+burstWords*len(round.bursts)), uint32(len(bursts))
	round.steps, round.bursts, p.roundCount = append(round.steps, *step), append(round.bursts, bursts...), max(p.roundCount, roundIndex+1)
	return round
}

func (p *particlePool) hasRounds() bool { return p.roundCount > 0 }

// recordRounds records the steps that have been added.
func (p *particlePool) recordRounds() {
	for i := range p.rounds[:p.roundCount] {
		round := &p.rounds[i]
		if p.lastReadBatch == p.batch {
			p.flush() // A write precedes its whole batch.
		}
		p.lastReadBatch = p.batch
		p.writeBuffer(p.stepBuffer, 0, gpu.Bytes(round.steps))
		p.writeBuffer(p.counts.buffer, 4*p.burstsOffset, gpu.Bytes(round.bursts))
		stepCount := len(round.steps)
		p.recordCompaction("find_survivors", "count_particles", stepCount)
		p.recordGrid(p.kernel, p.groupBindings[0], "move_particles", p.blockCount, stepCount)
		if p.curveBindings != nil {
			p.recordGrid(p.kernel, p.curveBindings, "apply_curves", p.blockCount, stepCount)
		}
		if p.isShared {
			p.recordShader(round)
			p.recordGrid(p.interpolationKernel, p.interpolationBindings, "update_emitters", p.blockCount, stepCount)
		}
		round.steps, round.bursts = round.steps[:0], round.bursts[:0]
	}
	if p.hasRounds() {
		p.roundCount = 0
		p.counts.version++
	}
}

// recordRemoval removes the particles that a shader has ended, from the emitters in stepBuffer.
func (p *particlePool) recordRemoval(stepCount int) {
	p.lastReadBatch = p.batch
	p.recordCompaction("find_remaining", "count_remaining", stepCount)
}

func (p *particlePool) recordCompaction(classifyEntry, countEntry string, stepCount int) {
	p.recordGrid(p.kernel, p.groupBindings[0], classifyEntry, p.blockCount, stepCount)
	p.recordGrid(p.kernel, nil, countEntry, 1, stepCount)
	for _, bindings := range p.groupBindings {
		p.recordGrid(p.kernel, bindings, "save_columns", p.blockCount, stepCount)
		p.recordGrid(p.kernel, nil, "restore_columns", p.blockCount, stepCount)
	}
}

// recordSharedPools ends the deferral of steps, and records those of every shared pool.
func (q *queue) recordSharedPools() {
	q.defersSharedPools = false
	for _, p := range q.sharedPools {
		p.recordRounds()
	}
	for _, p := range q.sharedPools { // A copy would end the compute pass.
		p.counts.updateReadback(q)
	}
}
