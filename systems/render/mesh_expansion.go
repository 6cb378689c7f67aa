package render

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/shaders"
)

const (
	// maxSortedPointCount is MAX_SORTED_COUNT in mesh_expansion.wgsl.
	maxSortedPointCount = 1024
	// streamElementSize is that of a row and a first block.
	streamElementSize = 8
)

// meshEmitterData is MeshEmitter in mesh_expansion.wgsl.
type meshEmitterData struct {
	world                                       [3]mgl32.Vec4
	pivot                                       mgl32.Vec3
	blend                                       float32
	center                                      mgl32.Vec3
	isSorted                                    uint32
	firstPoint, pointCount, sourceRow, firstRow uint32
	partCount, colorComponents, scaleComponents uint32
	_                                           uint32
}

// An expandedEmitter is an emitter whose particles have instance rows: those of its first part, then those of its second, and so on.
type expandedEmitter struct {
	slot                 int
	firstRow, pointCount uint32
	revision             int
}

// A meshExpansion draws the meshes of pooled emitters as if each particle were an entity, so that the emitters share draws.
// A compute pass writes the particles' instance rows, after those that the CPU writes, and instance streams that select them.
type meshExpansion struct {
	emitters []expandedEmitter
	// emitterEnds contains, by slot, the index in emitters plus one, or 0.
	emitterEnds []int32
	table       emitterTable[meshEmitterData]
	// rowEnd is the row after the last particle's. maxLength bounds the length that the emitters may give the streams.
	rowEnd, maxLength int
	bindingLimit      int

	// ranges describes the first length elements of the streams.
	ranges      []streamRange
	length      int
	rangeBuffer trackedBuffer[streamRange]
	// streams contains the rows in its first half and the first blocks in its second.
	streams *gpu.Buffer

	// storage owns streams, and bindings owns the groups, which bind the buffers in bound.
	storage, bindings     resourceScope
	bound                 [5]*gpu.Buffer
	rowGroup, streamGroup *gpu.BindGroup

	// sorter and draws are the scratch memory of appendDraws.
	sorter batchSorter
	draws  []draw
}

func newMeshExpansion(c *gpuContext) meshExpansion {
	return meshExpansion{
		table:       newEmitterTable[meshEmitterData](columnBindings{scene.StateColumn, scene.ScaleColumn, scene.IDColumn, scene.ColorColumn, noColumn}),
		rangeBuffer: trackedBuffer[streamRange]{label: "stream ranges", usage: gpu.BufferStorage},
		storage:     resourceScope{context: c}, bindings: resourceScope{context: c},
	}
}

// reset starts a frame, once the CPU has allocated its instance rows.
func (x *meshExpansion) reset(r *resources) {
	for i := range x.emitters {
		x.emitterEnds[x.emitters[i].slot] = 0
	}
	x.table.reset()
	x.emitters, x.ranges, x.rowEnd, x.maxLength, x.length = x.emitters[:0], x.ranges[:0], len(r.instances.meshes.rows), 0, 0
	x.bindingLimit = r.getBindingLimit()
}

// add takes the domain in slot if that can be expanded, and reports whether it can. It expands only one that a view draws.
func (x *meshExpansion) add(r *resources, frame *scene.Frame, slot int) bool {
	instance, a, c := &frame.Instances[slot], &r.instances.allocations[slot], slot/scene.ChunkSize
	points := instance.Points
	if !points.Columns.IsShared || instance.HasCostlyPoints() || r.outlines.masks[c]&scene.Bit(slot) != 0 {
		return false
	}
	if r.expansionKernels.buildMeshKernels(r.pipelines); a.count == 0 || !frame.Views[0].IsVisible(slot) && frame.GetVisibleInAnyView(c)&scene.Bit(slot) == 0 {
		return true
	}
	isSorted := false
	for i := range a.count {
		entry := &r.instances.entries[a.first+i]
		// These shaders need the entity's transform apart from the particle's.
		if entry.flags&isTransmissive != 0 || entry.batch != nil && entry.batch.variant.layers&(hasTransmission|hasDiffuseTransmission) != 0 {
			return false
		}
		isSorted = isSorted || entry.dependsOnOrder()
	}
	// The camera may draw a row's opaque texels and then each of its sides.
	rowCount, drawsPerRow := int(a.count)*points.Count, 3+scene.MaxCascades
	if maps := frame.LocalShadows.Maps; len(maps) > 0 && frame.Views[scene.LocalShadowView].IsVisible(slot) {
		if drawsPerRow += scene.CubeFaceCount * len(maps); points.Count*len(a.model.Indices)/3 >= minFaceCulledTriangleCount {
			return false
		}
	}
	if isSorted && points.Count > maxSortedPointCount ||
		x.rowEnd+rowCount > min(x.bindingLimit/r.instances.meshes.getRowSize(), 1<<faceShift) || streamElementSize*(x.maxLength+rowCount*drawsPerRow) > x.bindingLimit/2 {
		return false
	}

	source := x.table.add(r, points.Columns, points.Count)
	e := &source.rows[len(source.rows)-1]
	setRows(&e.world, &points.World)
	e.pivot, e.blend, e.colorComponents, e.scaleComponents = points.Pivot, points.Blend, points.ColorComponents, points.Columns.ScaleComponents
	e.firstPoint, e.pointCount, e.sourceRow, e.firstRow, e.partCount = uint32(points.First), uint32(points.Count), uint32(a.first), uint32(x.rowEnd), uint32(a.count)
	if isSorted {
		box := &instance.Pose.Bounds
		e.center[0], e.center[1], e.center[2], e.isSorted = (box.Min[0]+box.Max[0])/2, (box.Min[1]+box.Max[1])/2, (box.Min[2]+box.Max[2])/2, 1
	}
	x.emitters = append(x.emitters, expandedEmitter{slot, e.firstRow, e.pointCount, points.Revision})
	if slot >= len(x.emitterEnds) {
		x.emitterEnds = resize.Zeroed(x.emitterEnds, len(frame.Instances))
	}
	x.emitterEnds[slot], x.rowEnd, x.maxLength = int32(len(x.emitters)), x.rowEnd+rowCount, x.maxLength+rowCount*drawsPerRow
	return true
}

// upload follows the last addRange of the frame.
func (x *meshExpansion) upload(r *resources) {
	if x.table.upload(r.gpuContext, &expansionJob{uint32(len(x.ranges))}); len(x.ranges) == 0 {
		return
	}
	x.rangeBuffer.write(0, x.ranges)
	x.rangeBuffer.flush(r.gpuContext)
	r.instances.meshes.reservedRowCount = max(r.instances.meshes.reservedRowCount, x.rowEnd)
	if size := streamElementSize * x.length; x.streams == nil || x.streams.Size() < size {
		x.storage.release()
		x.streams = x.storage.newBuffer(gpu.BufferDesc{Label: "particle streams", Size: min(2*size, x.bindingLimit) &^ 7, Usage: gpu.BufferStorage | gpu.BufferVertex})
	}
}

// bindStreams takes the place of a drawList's rows and firstBlocks.
func (x *meshExpansion) bindStreams(pass *gpu.RenderPass) {
	pass.SetVertexBuffer(0, x.streams, 0)
	pass.SetVertexBuffer(1, x.streams, x.streams.Size()/2)
}

func (x *meshExpansion) release() {
	x.table.release()
	x.rangeBuffer.release()
	x.bindings.release()
	x.storage.release()
}

func (k *expansionKernels) buildMeshKernels(cache *pipelineCache) {
	if k.instanceRows == nil {
		k.buildLayouts(cache)
		k.instanceRows = cache.newComputePipeline("mesh_expansion", "write_rows", cache.layouts.frame, k.jobLayout, k.columnLayout)
		k.instanceStreams = cache.newComputePipeline("mesh_expansion", "write_streams", cache.layouts.frame, k.jobLayout, k.columnLayout)
	}
}

// A meshExpansionPass writes the rows and streams of a meshExpansion. The cameras use the same rows in turn.
type meshExpansionPass struct{}

func (meshExpansionPass) declare(c *passContext) (inputs, outputs targetSet) {
	if len(c.expansion.ranges) == 0 {
		return 0, 0
	}
	return 0, pointListTarget
}

func (meshExpansionPass) encode(c *passContext) {
	x, kernels := &c.expansion, &c.expansionKernels
	jobs, emitters, ranges := x.table.jobs.buffer, x.table.rows.buffer, x.rangeBuffer.buffer
	if bound := [...]*gpu.Buffer{jobs, emitters, ranges, x.streams, c.instances.meshes.buffer}; bound != x.bound {
		x.bindings.release()
		x.bound, x.rowGroup = bound, kernels.newJobGroup(&x.bindings, jobs, emitters, c.instances.meshes.buffer, ranges)
		x.streamGroup = kernels.newJobGroup(&x.bindings, jobs, emitters, x.streams, ranges)
	}
	pass := c.encoder.BeginComputePass("particle meshes")
	pass.SetBindGroup(0, c.frameGroup)
	pass.SetPipeline(kernels.instanceRows)
	x.table.encodeDispatches(pass, x.rowGroup, 0)
	pass.SetPipeline(kernels.instanceStreams)
	pass.SetBindGroup(1, x.streamGroup, 0)
	width, height := shaders.SplitDispatch(len(x.ranges))
	pass.Dispatch(width, height, 1)
	pass.End()
}
