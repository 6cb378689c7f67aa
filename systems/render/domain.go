package render

import (
	"cmp"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// A domainCache contains the renderer's state for each domain that the frame has points of.
type domainCache struct {
	// The scope contains what the domains share.
	resourceScope
	byPoints map[*scene.Points]*domain
	// current contains the values of byPoints, in the order of their submission.
	current []*domain
	// placeholder is the lists of a domain that has none, and a column that it lacks.
	placeholder *gpu.Buffer
	// noPoses is the poseView of a domain whose points have no clips.
	noPoses *gpu.TextureView
	kernels *cullingKernels
	// pending lists the domains whose lists are out of date, and readback fetches the lists' lengths.
	pending  []*domain
	readback lengthReadback
}

// A domain is the bind group that draws a scene.Points, and its culled lists.
type domain struct {
	resourceScope
	points *scene.Points
	// index is in the frame's Domains.
	index   int
	uniform trackedBuffer[scene.PointUniforms]
	// columns contains the bindings of points.wgsl after the first.
	columns  [scene.PointBufferCount - 1]gpu.Entry
	group    *gpu.BindGroup
	poseView *gpu.TextureView
	// lists is nil until the domain is first culled.
	lists     *pointLists
	faceLists faceLists
	// job has a levelCount of 0 for the views that draw every point. revision is that of the points in the last frame.
	job      cullingJob
	revision int
	// lastFrame is the last that contained the domain.
	lastFrame uint64
}

// update prepares each domain for the frame, frees the others, and reports whether a shadow caster may have changed.
func (c *domainCache) update(r *resources, frame *scene.Frame) (castersChanged bool) {
	c.readback.receive(c.context)
	c.pending, c.current = resize.Zeroed(c.pending, 0), resize.Zeroed(c.current, 0)
	r.expansion.reset(r)
	for index, slot := range frame.Domains {
		points := frame.Instances[slot].Points
		if points == nil || frame.Instances[slot].HasOnlySprites() || r.expansion.add(r, frame, slot) {
			continue
		}
		d := c.get(points)
		d.index, c.current = index, append(c.current, d)
		changed := d.update(r, frame, slot)
		for v := range frame.Shadows.Count {
			castersChanged = castersChanged || changed && frame.Views[1+v].IsVisible(slot)
		}
		if d.getViewCount() > 0 && d.lists.dirty {
			c.pending = append(c.pending, d)
		}
	}
	for points, d := range c.byPoints {
		if d.lastFrame != c.context.frameNumber {
			d.close()
			delete(c.byPoints, points)
			castersChanged = true
		}
	}
	return castersChanged
}

func (c *domainCache) get(points *scene.Points) *domain {
	if c.byPoints == nil {
		c.byPoints = map[*scene.Points]*domain{}
		c.placeholder = c.newBuffer(gpu.BufferDesc{Label: "no point lists", Size: listAlignment, Usage: gpu.BufferStorage | gpu.BufferUniform})
		c.noPoses = c.newView(c.newTexture(gpu.TextureDesc{Label: "no poses", Width: 1, Height: 1, Format: gpu.RGBA32Uint, Usage: gpu.TextureSampled}), 0, 0)
	}
	if c.byPoints[points] == nil {
		c.byPoints[points] = &domain{
			resourceScope: resourceScope{context: c.context}, points: points, columns: listColumnEntries(points, c.placeholder),
			uniform: trackedBuffer[scene.PointUniforms]{label: "points", usage: gpu.BufferUniform},
		}
	}
	return c.byPoints[points]
}

func (c *domainCache) release() {
	for _, d := range c.byPoints {
		d.close()
	}
	c.readback.buffer.Release()
	c.resourceScope.release()
}

// listColumnEntries binds placeholder for a missing column.
func listColumnEntries(points *scene.Points, placeholder *gpu.Buffer) (entries [scene.PointBufferCount - 1]gpu.Entry) {
	columns := points.Columns
	for i, rowSize := range [...]uint32{4 * columns.ColorComponents, 4 * columns.ScaleComponents, 4, scene.InterpolationStateBytes} {
		buffer := columns.Buffers[i]
		if i == scene.StateColumn {
			buffer = cmp.Or(points.VariantStates, buffer)
		}
		if entries[i] = (gpu.Entry{Binding: 1 + i, Buffer: placeholder}); buffer != nil {
			entries[i].Buffer, entries[i].Offset = buffer.(*gpu.Buffer), points.First*int(rowSize)
		}
	}
	return entries
}

func (d *domain) close() {
	d.release()
	d.uniform.release()
}

// release frees what update creates again.
func (d *domain) release() {
	d.faceLists.release()
	d.resourceScope.release()
}

// update sets the domain's job and allocates what that needs. It reports whether the points or the job have changed.
func (d *domain) update(r *resources, frame *scene.Frame, slot int) (changed bool) {
	var job cullingJob
	instance := &frame.Instances[slot]
	var m *model
	sortsPoints := d.points.Count > 1 && r.instances.dependsOnOrder(slot)
	if (sortsPoints || instance.HasCostlyPoints()) && d.points.Model == nil && d.points.Count > 0 {
		m, _ = r.models.find(instance.Model)
	}
	if m != nil && m.buffer != nil {
		// They are built before they are needed, so that turning the camera compiles nothing.
		r.domains.kernels.build(r.pipelines)
		job = newCullingJob(frame, slot, m, r.instances.chunks[slot/scene.ChunkSize].sorted&scene.Bit(slot) != 0, sortsPoints, r.rasterizer.domains.add(r, frame, slot, m))
	}
	if d.revision != d.points.Revision {
		d.uniform.set(0, new(d.points.GetUniforms()))
		d.uniform.flush(d.context)
	}
	changed = job != d.job || d.revision != d.points.Revision
	d.job, d.revision, d.lastFrame = job, d.points.Revision, d.context.frameNumber
	if view := cmp.Or(r.models.getPoseView(frame, slot), r.domains.noPoses); view != d.poseView {
		d.release()
		d.poseView, d.group, d.lists, changed = view, nil, nil, true
	}
	viewCount := d.getViewCount()
	if viewCount > 0 && !d.lists.fits(m, viewCount) {
		d.release()
		d.lists, changed = newPointLists(d, m, viewCount, r.domains.kernels.layout), true
		d.group = d.bindLists(&r.pipelines.layouts, d.lists.indices, d.lists.directory)
	} else if d.group == nil {
		d.group = d.bindLists(&r.pipelines.layouts, r.domains.placeholder, r.domains.placeholder)
	}
	if job.sortsPoints() && d.lists.sort == nil {
		d.lists.sort = r.domains.kernels.newPointSort(d, r.pipelines)
	}
	if viewCount > 0 && changed {
		d.lists.dirty = true
		copy(d.context.upload(d.lists.job, 0, d.lists.job.Size()), gpu.BytesOf(&d.job))
	}
	return changed
}

// getViewCount returns the index after the last view that draws from lists.
func (d *domain) getViewCount() int {
	count := len(d.job.views)
	for count > 0 && d.job.views[count-1].levelCount == 0 {
		count--
	}
	return count
}

// describePointsLayout lays out group 2 of mesh_domain.wgsl.
func describePointsLayout() []gpu.LayoutEntry {
	entries := []gpu.LayoutEntry{{Type: gpu.BindUniform, Stages: gpu.StageVertex | gpu.StageFragment}} // Glass needs the world matrix.
	for range scene.PointBufferCount {
		entries = append(entries, gpu.LayoutEntry{Binding: len(entries), Type: gpu.BindReadOnlyStorage, Stages: gpu.StageVertex})
	}
	return append(entries, gpu.LayoutEntry{Binding: len(entries), Type: gpu.BindUniform, Stages: gpu.StageVertex, DynamicOffset: true},
		gpu.LayoutEntry{Binding: len(entries) + 1, Type: gpu.BindUintTexture, Stages: gpu.StageVertex})
}

func (d *domain) bindLists(layouts *layouts, indices, directory *gpu.Buffer) *gpu.BindGroup {
	return d.newGroup("points", layouts.points, d.getDrawEntries(indices, directory)...)
}

func (d *domain) getDrawEntries(indices, directory *gpu.Buffer) []gpu.Entry {
	return append(d.getEntries(), gpu.Entry{Buffer: indices}, gpu.Entry{Buffer: directory, Size: listAlignment}, gpu.Entry{View: d.poseView})
}

// getGroup returns bind group 2 for a draw.
func (d *domain) getGroup(state *drawState) *gpu.BindGroup {
	if state.faceList != 0 {
		return d.faceLists.drawGroup
	}
	return d.group
}

// getEntries returns the bindings of points.wgsl.
func (d *domain) getEntries() []gpu.Entry {
	return append([]gpu.Entry{{Buffer: d.uniform.buffer}}, d.columns[:]...)
}

// isListed reports whether a draw takes its points from a list. A domain's draws are always clipped, so their scissor
// is the index of their view.
func (d *domain) isListed(state *drawState) bool {
	return state.faceList != 0 || state.scissor != scene.LocalShadowView && d.job.views[state.scissor].levelCount > 0
}

// isSorted reports whether a draw takes its points from far to near. They are then in the first list, whatever its level.
func (d *domain) isSorted(state *drawState) bool {
	return state.faceList == 0 && state.scissor == 0 && d.job.sortsPoints()
}

func getListIndex(state *drawState) int { return state.scissor*levelsPerView + state.level }

// getListOffset returns the dynamic offset of the domain's group for a draw. That of all points selects zeros.
func (d *domain) getListOffset(state *drawState) int {
	switch {
	case state.faceList != 0:
		return (state.faceList - 1) * listAlignment
	case d.isSorted(state):
		return 0
	case d.isListed(state):
		return getListIndex(state) * listAlignment
	case d.lists != nil:
		return listCount * listAlignment
	}
	return 0
}

// drawList encodes a draw that isListed. For the camera, it returns the instance count that was last read back.
func (d *domain) drawList(pass *gpu.RenderPass, state *drawState) (instanceCount int) {
	if state.faceList != 0 {
		pass.DrawIndexedIndirect(d.faceLists.draws, ((state.faceList-1)*int(d.faceLists.job.partCount)+state.batch.part.index)*drawArgumentsSize)
		return 0
	}
	if d.isSorted(state) {
		d.lists.sort.draw(pass, state, int(d.job.partCount))
		return int(d.lists.cameraLengths[0])
	}
	pass.DrawIndexedIndirect(d.lists.draws, (getListIndex(state)*int(d.job.partCount)+state.batch.part.index)*drawArgumentsSize)
	return int(d.lists.cameraLengths[state.level])
}
