package render

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// shadowBlockData is laid out as ShadowBlock in local_shadows.wgsl.
type shadowBlockData struct {
	firstCenter, faceSize, halfExtent mgl32.Vec2
	normalOffset, strength            float32
}

func encodeShadowBlock(m *scene.ShadowMap, atlasSize int) shadowBlockData {
	// The texels that the filter compares are up to 1.42 away, and a level of detail adds its error.
	const normalOffsetTexels = 1.75
	toUV := func(p image.Point) mgl32.Vec2 {
		return mgl32.Vec2{float32(p.X), float32(p.Y)}.Mul(1 / float32(atlasSize))
	}
	size := m.GetFaceSize()
	data := shadowBlockData{
		firstCenter: toUV(m.Block.Min).Add(toUV(size).Mul(0.5)), faceSize: toUV(size), halfExtent: toUV(size.Sub(image.Pt(2, 2))).Mul(0.5),
		normalOffset: normalOffsetTexels * m.GetTexelSize(), strength: m.Strength,
	}
	if m.IsPlanar {
		data.firstCenter[0] -= scene.PlanarFace / 2 * data.faceSize[0]
	}
	return data
}

// shadowMapData is laid out as ShadowMap in local_casters.wgsl.
type shadowMapData struct {
	position mgl32.Vec4
	axes     [3]mgl32.Vec4
	block    shadowBlockData
}

// padColumns lays out m as a mat3x3f.
func padColumns(m mgl32.Mat3) [3]mgl32.Vec4 {
	return [...]mgl32.Vec4{m.Col(0).Vec4(0), m.Col(1).Vec4(0), m.Col(2).Vec4(0)}
}

// shadowMapBinding is that of shadow_maps in local_casters.wgsl.
const shadowMapBinding = 15

// localShadowBindings contains bind groups 0 and 3 of the pass.
type localShadowBindings struct {
	uniform              trackedBuffer[frameUniform]
	maps                 trackedBuffer[shadowMapData]
	frameGroup, mapGroup *gpu.BindGroup
}

// update uploads the frame's uniform and the maps that have dirty faces.
func (b *localShadowBindings) update(r *resources, shadows *scene.LocalShadows) {
	if b.mapGroup == nil {
		b.uniform = trackedBuffer[frameUniform]{label: "local shadow frame", usage: gpu.BufferUniform}
		b.maps = trackedBuffer[shadowMapData]{label: "local shadow maps", usage: gpu.BufferUniform, rows: make([]shadowMapData, scene.MaxLocalShadows)}
	}
	uniform := r.uniform.rows[0]
	uniform.position = mgl32.Vec3{}
	b.uniform.set(0, &uniform)
	for i, m := range shadows.Maps {
		if m.DirtyFaces.Load() != 0 {
			b.maps.set(i, &shadowMapData{m.Position.Vec4(1), padColumns(m.Axes), encodeShadowBlock(m, shadows.AtlasSize)})
		}
	}
	b.uniform.flush(r.gpuContext)
	if b.maps.flush(r.gpuContext); b.mapGroup == nil {
		b.frameGroup = r.frameScope.newGroup("local shadow frame", r.pipelines.layouts.frame, gpu.Entry{Buffer: b.uniform.buffer})
		b.mapGroup = r.frameScope.newGroup("shadow maps", r.pipelines.layouts.shadowMaps, gpu.Entry{Binding: shadowMapBinding, Buffer: b.maps.buffer})
	}
}

// A localShadowPass renders the dirty faces of the point and spot lights' shadow maps, in one render pass.
type localShadowPass struct{}

func (localShadowPass) declare(c *passContext) (inputs, outputs targetSet) {
	if c.localCasters.faceCount == 0 {
		return 0, 0
	}
	return pointListTarget, shadowTarget
}

func (localShadowPass) encode(c *passContext) {
	list, shadows := &c.localCasters, &c.frame.LocalShadows
	if len(list.culledDomains) > 0 {
		c.encodeFaceCulling(list.culledDomains)
	}
	pass := c.beginPass("local shadows", &gpu.DepthAttachment{View: c.shadowAtlas.localLayer, Load: true})
	pass.SetPipeline(c.pipelines.get(pipelineKey{program: clearFaceProgram}))
	for i, group := range [...]*gpu.BindGroup{list.bindings.frameGroup, c.pipelines.layouts.emptyGroup, c.pipelines.layouts.emptyGroup, list.bindings.mapGroup} {
		pass.SetBindGroup(i, group)
	}
	pass.SetVertexBuffer(0, list.rows.buffer, 0)
	pass.Draw(4, list.faceCount, 0, 0)
	c.stats.DrawCalls++

	e := drawEncoder{passContext: c, pass: pass, phase: localShadowPhase, list: &list.drawList, indexOffset: -1, scissor: scene.LocalShadowView}
	wholeAtlas := image.Rect(0, 0, shadows.AtlasSize, shadows.AtlasSize)
	scissor := wholeAtlas
	for i := range list.draws {
		rect := wholeAtlas
		if face := list.clippedFaces[i]; face != noFace {
			rect = shadows.Maps[face>>faceBits].GetFaceRect(int(face & (1<<faceBits - 1)))
		}
		if rect != scissor {
			scissor = rect
			setScissor(pass, rect)
		}
		e.encode(&list.draws[i])
	}
	pass.End()
	for _, m := range shadows.Maps {
		m.DirtyFaces.Store(0)
	}
	c.stats.ShadowFaces += list.faceCount
}
