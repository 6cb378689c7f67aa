package render

import (
	"math/bits"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// spriteBuffers contains the GPU's side of a spriteList.
type spriteBuffers struct {
	// table has a group of columns for each entry point of sprite_expansion.wgsl. Its first job is the sort's.
	table    emitterTable[emitterData]
	runEnds  trackedBuffer[uint32]
	textures spriteTextures

	// storage owns sprites and sort, and bindings owns the groups, which bind the buffers in bound.
	storage, bindings                   resourceScope
	sprites                             *gpu.Buffer
	sort                                sortBuffer
	sortCapacity, sortedCount, sortBits int
	bound                               [5]releaser
	jobGroup, opaqueGroup, blendedGroup *gpu.BindGroup
	underusedFrameCount                 int
}

func newSpriteBuffers(c *gpuContext) spriteBuffers {
	return spriteBuffers{
		table: newEmitterTable[emitterData](
			columnBindings{scene.StateColumn, scene.ScaleColumn, scene.VelocityColumn, scene.IDColumn, scene.AngleColumn},
			columnBindings{scene.ColorColumn, scene.AgeColumn, scene.LifetimeColumn, scene.FrameColumn, noColumn}),
		runEnds:  trackedBuffer[uint32]{label: "sprite runs", usage: gpu.BufferStorage},
		textures: spriteTextures{indices: map[*texture]int{}},
		storage:  resourceScope{context: c}, bindings: resourceScope{context: c},
	}
}

// upload gives each run its range of sprites, once all the emitters are in runs, and writes the buffers.
func (l *spriteList) upload(r *resources) {
	l.releaseUnderusedStorage()
	l.textures.setGroupCount(min(len(l.emitters), 1))
	sortJob := l.assignRanges()
	for i := range l.emitters {
		e := &l.emitters[i]
		e.source.rows[e.row].firstSprite = uint32(l.runs[e.run].first + e.offset)
	}
	if l.table.upload(r.gpuContext, &sortJob); len(l.emitters) == 0 {
		return
	}
	for i := range l.runs {
		if run := &l.runs[i]; run.isSorted {
			run.first += l.spriteCount
		}
	}
	l.runEnds.flush(r.gpuContext)
	l.allocate(r)
}

// releaseUnderusedStorage frees a large buffer of which less than a quarter has been needed for shrinkTimeoutFrames.
// The timeout keeps a turning camera from reallocating it.
func (l *spriteList) releaseUnderusedStorage() {
	const shrinkTimeoutFrames, retainedBytes = 300, 1 << 20
	if l.sprites == nil || l.sprites.Size() <= max(4*2*spriteDataSize*l.spriteCount, retainedBytes) { // A sorted sprite is stored twice.
		l.underusedFrameCount = 0
	} else if l.underusedFrameCount++; l.underusedFrameCount == shrinkTimeoutFrames {
		l.bindings.release()
		l.storage.release()
		l.sprites, l.sortCapacity = nil, 0
	}
}

// assignRanges puts the sorted runs first, so that one sort covers them all.
func (l *spriteList) assignRanges() (sortJob expansionJob) {
	end, sortedRunCount := 0, 0
	for _, isSorted := range [...]bool{true, false} {
		for i := range l.runs {
			if run := &l.runs[i]; run.isSorted == isSorted {
				if run.first, end = end, end+run.count; isSorted {
					l.runEnds.set(sortedRunCount, new(uint32(end)))
					sortedRunCount++
				}
			}
		}
		if isSorted {
			l.sortedCount = end
		}
	}
	runBits := bits.Len(uint(max(sortedRunCount-1, 0)))
	l.sortBits = min(depthBits+runBits, 32)
	return expansionJob{uint32(l.sortedCount), uint32(l.spriteCount), uint32(sortedRunCount), uint32(l.sortBits - runBits)}
}

// allocate grows the buffers that the GPU writes, and binds any that are new.
func (l *spriteList) allocate(r *resources) {
	size := spriteDataSize * (l.spriteCount + l.sortedCount)
	if l.sprites == nil || l.sprites.Size() < size || l.sortCapacity < l.sortedCount {
		l.storage.release()
		l.sprites = l.storage.newBuffer(gpu.BufferDesc{Label: "sprites", Size: min(size+size/4, r.getBindingLimit()) &^ 3, Usage: gpu.BufferStorage})
		if l.sortCapacity = l.sortedCount + l.sortedCount/4; l.sortCapacity > 0 {
			l.sort = r.cullingKernels.depthSort.newBuffer(r.pipelines, &l.storage, l.sortCapacity)
			r.expansionKernels.buildSpriteSort(r.pipelines, r.cullingKernels.depthSort.layout)
		}
	}
	if bound := [...]releaser{l.table.jobs.buffer, l.table.rows.buffer, l.sprites, l.runEnds.buffer, r.targets.depth}; bound != l.bound {
		l.bindings.release()
		layouts, sprites := &r.pipelines.layouts.sprites, gpu.Entry{Binding: 1, Buffer: l.sprites}
		l.bound, l.opaqueGroup = bound, l.bindings.newGroup("sprites", layouts.opaque, sprites)
		l.blendedGroup = l.bindings.newGroup("sprites", layouts.blended, sprites, gpu.Entry{Binding: 2, View: r.targets.depth})
		l.jobGroup = r.expansionKernels.newJobGroup(&l.bindings, l.table.jobs.buffer, l.table.rows.buffer, l.sprites, l.runEnds.buffer)
	}
}

func (b *spriteBuffers) release() {
	b.table.release()
	b.textures.release()
	b.bindings.release()
	b.storage.release()
	b.runEnds.release()
}

// A spriteExpansionPass writes a quad for each point of the emitters, and sorts those whose order matters.
type spriteExpansionPass struct{}

func (spriteExpansionPass) declare(c *passContext) (inputs, outputs targetSet) {
	if len(c.sprites.emitters) == 0 {
		return 0, 0
	}
	return 0, pointListTarget
}

func (spriteExpansionPass) encode(c *passContext) {
	l, kernels := &c.sprites, &c.expansionKernels
	pass := c.encoder.BeginComputePass("sprites")
	pass.SetBindGroup(0, c.frameGroup)
	for stage, pipeline := range [...]*gpu.ComputePipeline{kernels.spriteGeometry, kernels.spriteAppearance} {
		pass.SetPipeline(pipeline)
		l.table.encodeDispatches(pass, l.jobGroup, stage)
	}
	if l.sortedCount > 0 {
		dispatchSprites := func(pipeline *gpu.ComputePipeline) {
			pass.SetPipeline(pipeline)
			pass.SetBindGroup(0, c.frameGroup)
			pass.SetBindGroup(1, l.jobGroup, 0)
			pass.SetBindGroup(2, l.sort.group)
			pass.Dispatch(divideRoundingUp(l.sortedCount, pointsPerWorkgroup), 1, 1)
		}
		dispatchSprites(kernels.spriteKeys)
		pass.SetBindGroup(0, c.pipelines.layouts.emptyGroup)
		pass.SetBindGroup(1, c.pipelines.layouts.emptyGroup)
		c.cullingKernels.depthSort.encode(pass, l.sort, l.sortedCount, l.sortBits)
		dispatchSprites(kernels.sortedSprites)
	}
	pass.End()
}
