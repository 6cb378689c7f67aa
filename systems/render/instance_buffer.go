package render

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// An instanceBuffer is the GPU's copy of the instances. A slot keeps its rows for as long as it keeps its model, and
// they are written when it is dirty and some view draws it.
type instanceBuffer struct {
	context *gpuContext
	models  *modelCache
	frame   *scene.Frame

	materials materialTable
	shaders   shaderCache
	// animated is scratch memory for a material with its animated values.
	animated asset.Material
	// meshes has a row for each part of each instance, and entries is parallel to it. Shapes have a buffer of their own.
	meshes                trackedBuffer[instanceData]
	shapes                trackedBuffer[shapeData]
	entries, shapeEntries []drawEntry
	meshRows, shapeRows   rowAllocator
	shapeBatch            *batch
	blendedShapeBatches   [alphaModeCount]*batch
	shapeSource           materialSource
	shapeGroup            instanceGroup

	allocations []allocation // by slot
	chunks      []instanceChunk
	// indexCount is the sum over the allocations' models.
	indexCount int
	// pendingChunks lists the chunks that have slots to write in this frame.
	pendingChunks []int
}

// An allocation is a slot's rows.
type allocation struct {
	model        *asset.Model
	first, count int32
	shapeEnd     int32 // its shape's row plus one, or 0
}

// shapeRow returns -1 for a slot without a shape.
func (a *allocation) shapeRow() int32 { return a.shapeEnd - 1 }

// A drawEntry says how a row is drawn. It is zero for a part that is hidden.
type drawEntry struct {
	batch    *batch
	material uint32
	flags    materialFlags
}

// An instanceChunk is parallel to a scene.Chunk. Each mask has a bit for each slot.
type instanceChunk struct {
	// stale slots have changed since their rows were written, and unallocated ones have rows for another model, or none.
	stale, unallocated uint64
	// posed slots have rows that depend on the pose, and sorted ones have glass or blended parts.
	posed, sorted uint64
	// shaded slots have a material shader.
	shaded uint64
	// mirrored slots have a domain whose matrix mirrors its points.
	mirrored uint64
	rowCount int
	// These are set by the thread that writes the chunk.
	dirtyRows      dirtyRanges
	entriesChanged bool
}

// A rowAllocator hands out ranges of rows, and reuses a freed range for the next of its size.
type rowAllocator struct {
	end       int32
	freeLists map[int32][]int32
}

func (a *rowAllocator) allocate(count int32, limit int) (first int32, ok bool) {
	if list := a.freeLists[count]; len(list) > 0 {
		a.freeLists[count] = list[:len(list)-1]
		return list[len(list)-1], true
	}
	if int(a.end)+int(count) > limit {
		return 0, false
	}
	a.end += count
	return a.end - count, true
}

func (a *rowAllocator) free(first, count int32) {
	if a.freeLists == nil {
		a.freeLists = map[int32][]int32{}
	}
	a.freeLists[count] = append(a.freeLists[count], first)
}

func (b *instanceBuffer) initialize(context *gpuContext, models *modelCache) {
	b.context, b.models, b.shaders.pipelines = context, models, models.textures.pipelines
	b.materials = newMaterialTable(b.yieldMaterials)
	b.meshes = trackedBuffer[instanceData]{label: "instances", usage: gpu.BufferStorage}
	b.shapes = trackedBuffer[shapeData]{label: "shapes", usage: gpu.BufferStorage}
	b.shapeBatch = &batch{serial: models.nextSerial(), variant: pipelineVariant{program: shapeProgram}}
	b.shapeSource = materialSource(models.nextSerial())
}

// yieldMaterials yields the rows of the material table that instances refer to.
func (b *instanceBuffer) yieldMaterials(yield func(uint32) bool) {
	for _, entries := range [...][]drawEntry{b.entries, b.shapeEntries} {
		for i := range entries {
			if entries[i].batch != nil && !yield(entries[i].material) {
				return
			}
		}
	}
}

// isDirty reports whether any row has been written since the last upload.
func (b *instanceBuffer) isDirty() bool { return len(b.meshes.dirty)+len(b.shapes.dirty) > 0 }

// update consumes the frame's dirty bits, and writes the rows of all but domains.
func (b *instanceBuffer) update(frame *scene.Frame) {
	b.frame, b.pendingChunks, b.allocations = frame, b.pendingChunks[:0], resize.Zeroed(b.allocations, len(frame.Instances))
	for c := len(b.chunks); c < len(frame.Chunks); c++ {
		b.chunks = append(b.chunks, instanceChunk{stale: math.MaxUint64, unallocated: math.MaxUint64})
		b.invalidateDraws(c)
	}
	rowCount := 0
	for c := range b.chunks {
		chunk, dirty := &b.chunks[c], &frame.Chunks[c].Dirty
		if *dirty != (scene.DirtyMasks{}) {
			// Of a domain's matrix, its rows depend only on what updateDomains tests. A child inherits its fade too.
			chunk.stale |= dirty.Transform&^(frame.Chunks[c].Domains&^frame.Chunks[c].Children) | dirty.Mesh | dirty.Material | dirty.Pose&chunk.posed
			chunk.unallocated |= dirty.Mesh
		}
		for slot := range scene.Slots(c, chunk.unallocated) {
			b.reallocate(slot)
		}
		if pending := b.getPending(c); pending != 0 {
			b.pendingChunks, rowCount = append(b.pendingChunks, c), rowCount+chunk.rowCount*bits.OnesCount64(pending)/scene.ChunkSize
		}
	}
	b.growRows()
	const rowsPerTask = 100
	frame.Workers.RunShortJob((*writeJob)(b), len(b.pendingChunks), parallel.Grain(len(b.pendingChunks), rowCount, rowsPerTask))
	writer := instanceWriter{instanceBuffer: b}
	for _, c := range b.pendingChunks {
		writer.writeChunk(c, b.getPending(c))
		b.commitChunk(c)
	}
}

// getPending returns the slots of a chunk that update has yet to write.
func (b *instanceBuffer) getPending(c int) uint64 {
	if b.chunks[c].stale == 0 {
		return 0
	}
	return b.chunks[c].stale & b.frame.GetVisibleToAnyCamera(c) &^ b.frame.Chunks[c].Domains
}

// A writeJob writes the pending slots, except those that need a new model, material or batch.
type writeJob instanceBuffer

func (b *writeJob) Do(_, first, end int) {
	writer := instanceWriter{instanceBuffer: (*instanceBuffer)(b), concurrent: true}
	for _, c := range b.pendingChunks[first:end] {
		writer.writeChunk(c, writer.getPending(c))
	}
}

// updateDomains writes the rows of domains, after procgen.
func (b *instanceBuffer) updateDomains(frame *scene.Frame) {
	writer := instanceWriter{instanceBuffer: b}
	for c := 0; c < len(frame.Chunks) && len(frame.Domains) > 0; c++ {
		chunk, domains := &b.chunks[c], frame.Chunks[c].Domains
		if domains == 0 {
			continue
		}
		for slot := range scene.Slots(c, domains) {
			instance, a, bit := &frame.Instances[slot], &b.allocations[slot], scene.Bit(slot)
			if getDrawnModel(instance) != a.model {
				b.reallocate(slot)
				b.growRows()
			}
			if a.shapeEnd > 0 {
				chunk.stale |= frame.Chunks[c].Dirty.Transform & bit
			}
			if a.count > 0 && mirrorsPoints(instance) != (chunk.mirrored&bit != 0) {
				chunk.mirrored, chunk.stale = chunk.mirrored^bit, chunk.stale|bit
			}
		}
		writer.writeChunk(c, chunk.stale&domains&frame.GetVisibleToAnyCamera(c))
		b.commitChunk(c)
	}
}

// mirrorsPoints reports whether the matrix of an instance applies to the points of its domain, and mirrors them.
func mirrorsPoints(instance *scene.Instance) bool {
	m := &instance.Matrix
	return !instance.HasWorldSpacePoints && m[0]*(m[5]*m[10]-m[6]*m[9])+m[1]*(m[6]*m[8]-m[4]*m[10])+m[2]*(m[4]*m[9]-m[5]*m[8]) < 0
}

// getDrawnModel returns an instance's own model, or the mesh whose vertices its domain's points are.
func getDrawnModel(instance *scene.Instance) *asset.Model {
	if instance.CollisionOnly {
		return nil
	}
	if instance.Points != nil {
		return cmp.Or(instance.Points.Model, instance.Model)
	}
	return instance.Model
}

func (b *instanceBuffer) commitChunk(c int) {
	chunk := &b.chunks[c]
	for _, rows := range chunk.dirtyRows {
		b.meshes.markDirty(rows.start, rows.end)
	}
	if chunk.dirtyRows = chunk.dirtyRows[:0]; chunk.entriesChanged {
		b.invalidateDraws(c)
		chunk.entriesChanged = false
	}
}

func (b *instanceBuffer) invalidateDraws(c int) {
	for camera := range b.frame.GetCameraCount() {
		for v := range scene.ViewCount {
			if chunk := &b.frame.GetViewSet(camera).Views[v].Chunks[c]; chunk.Visible != 0 {
				chunk.Dirty = true
			}
		}
	}
}

// reallocate gives a slot the rows that its model and shape need. One that does not fit is tried again in every frame.
func (b *instanceBuffer) reallocate(slot int) {
	instance, a, chunk := &b.frame.Instances[slot], &b.allocations[slot], &b.chunks[slot/scene.ChunkSize]
	previous, count, fits := *a, int32(0), true
	if a.model = getDrawnModel(instance); a.model != nil {
		count, b.indexCount = int32(len(a.model.Parts)), b.indexCount+len(a.model.Indices)
	}
	if previous.model != nil {
		b.indexCount -= len(previous.model.Indices)
	}
	if a.count > 0 && (count != a.count || a.model != previous.model) {
		clear(b.entries[a.first:][:a.count])
		b.meshRows.free(a.first, a.count)
		a.count = 0
	}
	if limit := b.context.getBindingLimit() / b.meshes.getRowSize(); count != a.count {
		if a.first, fits = b.meshRows.allocate(count, limit); fits {
			a.count = count
		} else {
			b.context.report(fmt.Errorf("render: the scene's meshes have more than %d parts in all, which is this GPU's limit", limit))
		}
	}
	if instance.Shape == nil && a.shapeEnd > 0 {
		b.shapeRows.free(a.shapeRow(), 1)
		b.shapeEntries[a.shapeRow()], a.shapeEnd = drawEntry{}, 0
	} else if instance.Shape != nil && a.shapeEnd == 0 {
		limit := b.context.getBindingLimit() / b.shapes.getRowSize()
		if row, ok := b.shapeRows.allocate(1, limit); ok {
			a.shapeEnd = row + 1
		} else {
			fits = false
			b.context.report(fmt.Errorf("render: the scene has more than %d shapes, which is this GPU's limit", limit))
		}
	}
	chunk.rowCount += int(a.count - previous.count + min(a.shapeEnd, 1) - min(previous.shapeEnd, 1))
	chunk.stale, chunk.entriesChanged = chunk.stale|scene.Bit(slot), true
	if fits {
		chunk.unallocated &^= scene.Bit(slot)
	}
}

func (b *instanceBuffer) growRows() {
	b.meshes.rows, b.entries = resize.Zeroed(b.meshes.rows, int(b.meshRows.end)), resize.Zeroed(b.entries, int(b.meshRows.end))
	b.shapes.rows, b.shapeEntries = resize.Zeroed(b.shapes.rows, int(b.shapeRows.end)), resize.Zeroed(b.shapeEntries, int(b.shapeRows.end))
}

// invalidateModel has the instances of a model written again.
func (b *instanceBuffer) invalidateModel(model *asset.Model) {
	for slot := range b.allocations {
		if b.allocations[slot].model == model {
			b.chunks[slot/scene.ChunkSize].stale |= scene.Bit(slot)
		}
	}
}

// An instanceGroup is bind group 1, and the growing buffers that it binds.
type instanceGroup struct {
	group                *gpu.BindGroup
	materials, instances *gpu.Buffer
	// byShader contains the groups that add a material shader's textures to it, each at a revision of that shader's.
	byShader map[*materialShader]*instanceGroup
	revision int
}

func (g *instanceGroup) release() {
	g.group.Release()
	for _, extended := range g.byShader {
		extended.release()
	}
	g.byShader = nil
}

// getGroup returns bind group 1 for a draw. It is created again only when a buffer has grown.
func (b *instanceBuffer) getGroup(d *draw, phase renderPhase, layouts *layouts) *gpu.BindGroup {
	g, layout, instances, vertices, maps := &b.shapeGroup, layouts.shapes, b.shapes.buffer, (*gpu.Buffer)(nil), []gpu.Entry(nil)
	if m, _ := d.getGeometry(); m != nil {
		source := m.sources[d.source]
		g, layout, instances, vertices, maps = source.untextured, layouts.mesh, b.meshes.buffer, source.vertices, b.models.noMaps
		// Only the shadow of an alpha-tested material depends on its maps.
		if own := m.materials[d.batch.part.material].entries; own != nil && (!phase.isShadow() || d.batch.variant.alpha != asset.AlphaOpaque) {
			source.textured = resize.Zeroed(source.textured, len(m.materials))
			g, maps = &source.textured[d.batch.part.material], own
		}
	}
	var textures []gpu.Entry
	if shader := d.batch.shader; shader != nil && len(shader.textures) > 0 {
		g, layout, textures = g.getShaderGroup(shader), shader.program.layouts[toBit(d.batch.model == nil)], shader.textures
	}
	if g.materials != b.materials.buffer || g.instances != instances {
		g.release()
		entries := []gpu.Entry{{Buffer: b.materials.buffer}, {Binding: 1, Buffer: instances}}
		if d.batch.model != nil {
			entries = append(append(entries, gpu.Entry{Binding: 2, Buffer: vertices}), maps...)
		}
		group, err := b.context.device.NewBindGroup("instances", layout, append(entries, textures...)...)
		b.context.check(err)
		g.group, g.materials, g.instances = group, b.materials.buffer, instances
	}
	return g.group
}
