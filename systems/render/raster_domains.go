package render

import (
	"slices"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// rasterInstanceSize is that of RasterInstance in raster_work.wgsl.
const rasterInstanceSize = 80

// A rasterDomainList contains the domains whose small instances the rasterizer may draw. Each view of one is a batch,
// whose work point_culling.wgsl writes.
type rasterDomainList struct {
	// slots lists the domains that add has accepted since the last update.
	slots   []int
	domains []rasterDomain
}

// A rasterDomain contains what the rasterizer has on the GPU for one domain.
type rasterDomain struct {
	resourceScope
	// lists is what the rest was created for.
	lists         *pointLists
	instanceGroup *gpu.BindGroup
	instances     *gpu.Buffer
	// vertices contains those of every level in the domain's pose. It is nil if the points have poses of their own.
	vertices *gpu.Buffer
	// pointCount is 0 if no view draws it in this frame.
	slot, pointCount int
}

// add returns a bit for each part that the rasterizer can draw of the domain in slot, which instances m.
func (l *rasterDomainList) add(r *resources, frame *scene.Frame, slot int, m *model) (parts uint32) {
	instance, a := &frame.Instances[slot], &r.instances.allocations[slot]
	count := instance.Points.Count
	if count*len(instance.Model.Indices) < 3*minRasterTriangleCount || count*rasterInstanceSize > r.getBindingLimit() ||
		int(a.count) != len(m.parts) || !m.canCluster() || !r.canRasterize(frame) {
		return 0
	}
	for part, entry := range r.instances.entries[a.first:][:a.count] {
		if entry.flags&(isBlended|isTransmissive) != 0 {
			return 0 // All of its parts are then drawn from one list, in the order of the points.
		}
		parts |= toBit(entry.batch != nil && canRasterizePart(entry.batch, entry.flags)) << part
	}
	if parts == 0 || !m.buildClusters(instance.Model) {
		return 0
	}
	l.slots = append(l.slots, slot)
	return parts
}

// update allocates what the added domains need, frees the rest, and lists their dispatches.
func (l *rasterDomainList) update(r *resources, frame *scene.Frame) {
	for i := len(l.slots); i < len(l.domains); i++ {
		l.domains[i].release()
	}
	l.domains = resize.Zeroed(l.domains, len(l.slots))
	for i, slot := range l.slots {
		own, points := &l.domains[i], frame.Instances[slot].Points
		d, source := r.domains.byPoints[points], domainSource+rasterSource(toBit(points.PoseTable != nil))
		if r.rasterKernels.build(r, source); d.getViewCount() == 0 {
			own.pointCount = 0
			continue
		}
		if own.lists != d.lists {
			own.allocate(r, d)
		}
		own.slot, own.pointCount = slot, points.Count
		own.addBatches(r, d, source)
	}
	l.slots = l.slots[:0]
}

func (l *rasterDomainList) release() {
	for i := range l.domains {
		l.domains[i].release()
	}
}

func (own *rasterDomain) allocate(r *resources, d *domain) {
	own.release()
	r.rasterizer.groups.release()
	*own = rasterDomain{resourceScope: resourceScope{context: r.gpuContext}, lists: d.lists}
	own.instances = own.newBuffer(gpu.BufferDesc{Label: "raster instances", Size: d.points.Count * rasterInstanceSize, Usage: gpu.BufferStorage})
	own.instanceGroup = own.newGroup("raster instances", r.rasterKernels.getLayouts(r.pipelines).instances,
		append(d.getEntries(), gpu.Entry{Buffer: d.lists.job}, gpu.Entry{Buffer: d.lists.selections}, gpu.Entry{Buffer: own.instances})...)
	if m := d.lists.model; d.points.PoseTable == nil {
		own.vertices = own.newBuffer(gpu.BufferDesc{Label: "raster vertices", Size: m.countBlocks(len(m.levels)) * blockSize, Usage: gpu.BufferStorage})
	}
}

// countBlocks returns the number of vertex blocks in the model's first levelCount levels.
func (m *model) countBlocks(levelCount int) (count int) {
	for _, level := range m.levels[:levelCount] {
		count += level.blocks.end - level.blocks.start
	}
	return count
}

func (own *rasterDomain) addBatches(r *resources, d *domain, source rasterSource) {
	a, clusters := &r.instances.allocations[own.slot], d.lists.model.clusters.buffer
	entries := r.instances.entries[a.first:][:a.count]
	dispatch := rasterDispatch{work: d.lists.directory, clusters: clusters, vertices: own.vertices, entries: d.lists.indices, instances: own.instances, poses: d.poseView, source: source}
	if own.vertices == nil {
		dispatch.vertices = clusters // which it does not read there
	}
	for view := range d.job.views {
		required, params := castsShadow, rasterParams{view: uint32(view), firstRow: uint32(a.first)}
		if view == 0 {
			required = isOpaque
		}
		for part, entry := range entries {
			if entry.flags&required != 0 && d.job.rasterParts>>part&1 != 0 {
				dispatch.batch, params.drawnParts = entry.batch, params.drawnParts|1<<part
				params.culledParts |= toBit(entry.batch.culled) << part
				params.mirroredParts |= toBit(entry.batch.variant.mirrored) << part
			}
		}
		if d.job.views[view].levelCount > 0 && params.drawnParts != 0 {
			dispatch.workOffset = worksOffset + view*rasterWorkSize
			if params = r.rasterizer.addBatch(dispatch, params); view == 0 {
				r.rasterizer.addPartShadings(dispatch, params, entries)
			}
		}
	}
}

// addPartShadings calls addShading for each set of params.drawnParts that have the same maps.
func (z *rasterizer) addPartShadings(dispatch rasterDispatch, params rasterParams, entries []drawEntry) {
	for remaining := params.drawnParts; remaining != 0; remaining &^= params.drawnParts {
		params.drawnParts = 0
		for part, entry := range entries {
			if remaining>>part&1 != 0 && (params.drawnParts == 0 || getMapsKey(entry.batch) == getMapsKey(dispatch.batch)) {
				dispatch.batch, params.drawnParts = entry.batch, params.drawnParts|1<<part
			}
		}
		z.addShading(dispatch, params)
	}
}

// copyVertices gathers the levels' vertices, which are in several buffers, so that one batch can draw them all.
func (own *rasterDomain) copyVertices(c *passContext) {
	m, vertexSlots := own.lists.model, c.frame.DomainVertexSlots[slices.Index(c.frame.Domains, own.slot)]
	for v := range c.frame.Views[:1+c.frame.Shadows.Count] {
		if view := &c.frame.Views[v]; view.IsVisible(own.slot) {
			vertexSlots[0] = view.VertexSlots[own.slot]
		}
	}
	for i, level := range m.levels {
		offset := m.countBlocks(i) * blockSize
		c.encoder.CopyBuffer(own.vertices, offset, level.buffer.vertices, level.blocks.start*blockSize, (level.blocks.end-level.blocks.start)*blockSize)
		// The vertex slot of an instance without deformed vertices may be that of an earlier one.
		if level.deformedBlocks > 0 && vertexSlots[i] != 0 {
			source, firstBlock := level.locateVertices(vertexSlots[i])
			c.encoder.CopyBuffer(own.vertices, offset, level.sources[source].vertices, int(firstBlock+uint32(level.blocks.start))*blockSize, level.deformedBlocks*blockSize)
		}
	}
}
