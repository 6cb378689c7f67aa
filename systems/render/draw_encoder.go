package render

import (
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// A drawEncoder encodes the draws of one phase, and skips the commands that would set what its pass already has.
type drawEncoder struct {
	*passContext
	pass  *gpu.RenderPass
	phase renderPhase
	list  *drawList

	pipeline                                                     *gpu.RenderPipeline
	groups                                                       [4]*gpu.BindGroup
	geometry                                                     *geometryBuffer
	streamWords                                                  *gpu.Buffer
	streamWordOffset                                             int
	attributeOffset, indexOffset, bvhOffset, listOffset, scissor int
}

// expandedIndexOffset is the indexOffset of the meshExpansion's streams. That of no streams is -1.
const expandedIndexOffset = -2

func (c *passContext) encodeDraws(pass *gpu.RenderPass, phase renderPhase, draws []draw) {
	e := drawEncoder{passContext: c, pass: pass, phase: phase, list: &c.cameraDraws, indexOffset: -1}
	if phase == shadowPhase {
		e.list = &c.shadowDraws
	}
	for i := range draws {
		if d := &draws[i]; d.rasterizedFrame != c.frameNumber && (d.batch.model != nil || phase.hasShapes()) {
			e.encode(d)
		}
	}
}

func (e *drawEncoder) encode(d *draw) {
	if d.scissor != e.scissor {
		setScissor(e.pass, e.frame.Views[d.scissor].Viewport)
		e.scissor = d.scissor
	}
	var onDomain *domain
	if d.points != nil {
		onDomain = e.domains.byPoints[d.points]
	}
	e.bindPipeline(d, onDomain)
	// The instances of a domain are its points, and all read one instance index.
	firstInstance, indexOffset := d.first, 0
	if d.points != nil {
		firstInstance, indexOffset = 0, 4*d.first
	}
	if d.isExpanded {
		indexOffset = expandedIndexOffset
	}
	if e.indexOffset != indexOffset && d.isExpanded {
		e.expansion.bindStreams(e.pass)
	} else if e.indexOffset != indexOffset {
		e.pass.SetVertexBuffer(0, e.list.rows.buffer, indexOffset)
		e.pass.SetVertexBuffer(1, e.list.firstBlocks.buffer, indexOffset)
	}
	e.indexOffset = indexOffset
	e.stats.DrawCalls++
	m, part := d.getGeometry()
	if m == nil {
		e.pass.Draw(shapeVertexCount, d.count, 0, firstInstance)
		return
	}
	baseVertex, count := e.bindGeometry(&m.meshAllocation, d.points != nil), d.count
	e.bindStreamWords(d, m.buffer.streamWords, m.getFirstVertex()-baseVertex)
	if onDomain != nil && onDomain.isListed(&d.drawState) {
		count = onDomain.drawList(e.pass, &d.drawState)
	} else if d.sortedIndexEnd > 0 {
		e.pass.SetIndexBuffer(e.transparent.triangles.indices, gpu.IndexUint32, 0)
		e.pass.DrawIndexed(part.indexCount, count, int(d.sortedIndexEnd)-part.indexCount, baseVertex, firstInstance)
		e.geometry = nil
	} else {
		e.pass.DrawIndexed(part.indexCount, count, m.indices.start+part.firstIndex, baseVertex, firstInstance)
	}
	if e.phase == opaquePhase && d.batch.variant.alpha != asset.AlphaBlend || e.phase == transmissionPhase {
		e.stats.Triangles += d.getTriangleCount() * count
	}
}

// bindGeometry sets a model's attributes and indices, and returns its base vertex. On a domain that is 0, since a
// vertex's index may select its point.
func (e *drawEncoder) bindGeometry(a *meshAllocation, onDomain bool) (baseVertex int) {
	baseVertex, offset := a.getFirstVertex(), 0
	if onDomain {
		baseVertex, offset = 0, baseVertex*attributeLayout.Stride
	}
	if e.geometry != a.buffer || e.attributeOffset != offset {
		e.pass.SetVertexBuffer(2, a.buffer.attributes, offset)
	}
	if e.geometry != a.buffer {
		e.pass.SetIndexBuffer(a.buffer.indices, gpu.IndexUint32, 0)
	}
	e.geometry, e.attributeOffset = a.buffer, offset
	return baseVertex
}

// bindPipeline sets a draw's pipeline and bind groups. onDomain is nil unless it has points.
func (e *drawEncoder) bindPipeline(d *draw, onDomain *domain) {
	layouts, variant, phase := &e.pipelines.layouts, e.getFrameVariant(d), e.phase
	groups := [4]*gpu.BindGroup{e.frameGroup, e.instances.getGroup(d, phase, layouts), layouts.emptyGroup}
	if phase == localShadowPhase {
		groups[0] = e.localCasters.bindings.frameGroup
	}
	transmissionGroup, bvhOffset := -1, 0
	if phase == transmissionPhase {
		transmissionGroup, groups[2] = 2, e.targets.transmission.group
		if d.bvh != nil {
			phase, bvhOffset = bvhTransmissionPhase, d.bvh.offset
		}
	}
	if phase == opaquePhase && d.flags&needsGeneralShader == 0 && variant.hasPhase(specializedPhase) {
		phase = specializedPhase
	}
	if d.points != nil {
		groups[2] = onDomain.getGroup(&d.drawState)
		if offset := onDomain.getListOffset(&d.drawState); e.groups[2] != groups[2] || e.listOffset != offset {
			e.pass.SetBindGroup(2, groups[2], offset)
			e.groups[2], e.listOffset = groups[2], offset
		}
		if phase == transmissionPhase {
			transmissionGroup = 3
		}
	}
	if !phase.isShadow() { // The group contains the shadow atlas.
		groups[3] = e.lighting.get(e.resources, transmissionGroup == 3)
	}
	pipelines := e.pipelines.variants[variant]
	if pipelines == nil {
		e.buildPipelines()
		pipelines = e.pipelines.variants[variant]
	}
	if phase.isOutline() || phase == localShadowPhase {
		groups[3] = nil // These passes bind it.
	}
	if culled := d.batch.culled; pipelines[phase][toBit(culled)] == nil {
		pipelines[phase][toBit(culled)] = e.pipelines.get(variant.getKey(phase, culled))
	}
	if pipeline := pipelines[phase][toBit(d.batch.culled)]; e.pipeline != pipeline || pipeline == nil {
		e.pass.SetPipeline(pipeline)
		e.pipeline = pipeline
	}
	for i, group := range groups {
		if i == transmissionGroup && (e.groups[i] != group || e.bvhOffset != bvhOffset) {
			e.pass.SetBindGroup(i, group, bvhOffset)
		} else if e.groups[i] != group {
			e.pass.SetBindGroup(i, group)
		}
	}
	e.groups, e.bvhOffset = groups, bvhOffset
}

// lightingGroups contains bind group 3: the environment map, the lights and the shadow atlas. Releasing it has it created again.
type lightingGroups struct {
	resourceScope
	// withTransmission also has the transmission bindings, since a domain's columns occupy their group.
	group, withTransmission *gpu.BindGroup
}

func (l *lightingGroups) get(r *resources, withTransmission bool) *gpu.BindGroup {
	if l.objects == nil {
		l.group, l.withTransmission = nil, nil
	}
	group, layout, extra := &l.group, r.pipelines.layouts.lighting, []gpu.Entry(nil)
	if withTransmission {
		group, layout, extra = &l.withTransmission, r.pipelines.layouts.lightingWithTransmission, r.targets.transmission.entries
	}
	if *group == nil {
		*group = l.newGroup("lighting", layout, append([]gpu.Entry{
			{View: r.environmentMap.view}, {Sampler: r.pipelines.getSampler(environmentSampler)}, {View: r.environmentMap.prefiltered},
			{Buffer: r.lights.directional.buffer}, {View: r.shadowAtlas.view}, {Sampler: r.shadowAtlas.sampler},
			{Buffer: r.lights.local.buffer}, {Buffer: r.lights.tiles.buffer}, {Buffer: r.lights.words.buffer},
		}, extra...)...)
	}
	return *group
}
