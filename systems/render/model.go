package render

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/lod"
	"github.com/sinew/sinew/internal/scene"
)

const blockSize = int(unsafe.Sizeof(asset.VertexBlock{}))

// A modelCache contains the GPU's copies of models.
type modelCache struct {
	assetCache[asset.Model, *model]
	context  *gpuContext
	textures *textureCache
	geometry geometryPool
	// noMaps binds the maps of every material that has none.
	noMaps []gpu.Entry
	// pooled lists the models that have a vertex pool, in the order of the frame's.
	pooled []*model
	serial int
}

// A model is the GPU's copy of an asset.Model.
type model struct {
	resourceScope
	// err says why it cannot be drawn.
	err error
	meshAllocation
	parts     []part
	materials []modelMaterial
	// batches has four for each primitive and alpha mode: mirrored and culled, or not.
	batches [][alphaModeCount][4]*batch
	// variantParts contains the variants that have been drawn, and variantBatches their batchSet by primitive and material.
	variantParts   map[*asset.Variant][]part
	variantBatches map[[2]int]int
	// sources contains the model's own vertices, and then each buffer of its vertex pool.
	sources       []*vertexSource
	bvhs          map[string]*triangleBVH
	hasRigidParts bool
	// hasStreams is true if the pipelines of some part read stream words, which each level must then have.
	hasStreams bool
	// levels contains the model itself, and then its simplified levels once those of chain have been uploaded. They share its materials.
	levels   []*model
	chain    *lod.Chain
	poses    poseTexture
	clusters clusterBuffer

	deformedBlocks            int
	slotCount, slotsPerBuffer int
	poolFrame                 uint64
}

// A part contains what each frame needs of an asset.Part and its primitive.
type part struct {
	index, primitive, material int
	firstIndex, indexCount     int
	batchSet                   int // index in model.batches
	// object is the first part of those that enclose one volume with it: all skinned parts, or all on one node.
	object                     int
	node                       int // -1 if it is skinned
	deformed, isIdentityAtRest bool
	topology                   asset.Topology
	// features contains those that its vertices need.
	features shaderFeatures
	// disabledFlags is castsShadow for a part of a sky box or dome.
	disabledFlags materialFlags
	// convexity is found when it is first blended.
	convexity convexity
	// bvh is found when it is first solid glass.
	bvh *triangleBVH
}

// A vertexSource is one buffer of positions and normals, and the bind groups that contain it.
type vertexSource struct {
	vertices *gpu.Buffer
	// textured has a group for each material that has maps. The others share untextured, as do all of a geometry buffer's models.
	textured   []instanceGroup
	untextured *instanceGroup
}

func (s *vertexSource) releaseTextured() {
	for i := range s.textured {
		s.textured[i].release()
	}
}

// vertexAttributes contains the streams that animation leaves unchanged, which exist once for a model.
type vertexAttributes struct {
	// bindPosition is the position at rest, from the model's centre and in units of its longest side.
	bindPosition mgl32.Vec3
	color        [4]uint16
	uvs          [2]mgl32.Vec2
}

var attributeLayout = gpu.VertexLayout{Stride: int(unsafe.Sizeof(vertexAttributes{})), Attributes: []gpu.VertexAttribute{
	{Location: 1, Format: gpu.VertexFloat32x3},
	{Location: 2, Format: gpu.VertexUnorm16x4, Offset: int(unsafe.Offsetof(vertexAttributes{}.color))},
	{Location: 3, Format: gpu.VertexFloat32x4, Offset: int(unsafe.Offsetof(vertexAttributes{}.uvs))},
}}

// nextSerial returns a number that is unique and not 0.
func (c *modelCache) nextSerial() int {
	c.serial++
	return c.serial
}

// get returns the copy of source, which it uploads if there is none.
func (c *modelCache) get(source *asset.Model) *model {
	if m, ok := c.find(source); ok {
		return m
	}
	m := c.newModel(source)
	m.levels, m.bvhs = []*model{m}, map[string]*triangleBVH{}
	c.add(source, m)
	maxSize := c.context.device.Limits().MaxBufferSize
	if limit := min(c.context.getBindingLimit()/blockSize*asset.BlockSize, maxSize/attributeLayout.Stride); source.Vertices.Len() > limit || len(source.Indices)*indexSize > maxSize {
		m.err = fmt.Errorf("render: %s has %d vertices and %d triangles, but this GPU takes at most %d and %d in one model",
			source.Name, source.Vertices.Len(), len(source.Indices)/3, limit, maxSize/(3*indexSize))
	}
	if m.err != nil || len(source.Parts) == 0 {
		return m
	}
	m.hasStreams = slices.ContainsFunc(source.Primitives, func(p asset.Primitive) bool { return p.Streams != 0 })
	c.uploadGeometry(m, source)
	m.batches, m.materials = make([][alphaModeCount][4]*batch, len(source.Primitives)), c.convertMaterials(m, source)
	m.hasRigidParts = slices.ContainsFunc(m.parts, func(p part) bool { return p.node >= 0 })
	markSkyParts(source, m.parts)
	return m
}

func (c *modelCache) newModel(source *asset.Model) *model {
	return &model{resourceScope: resourceScope{context: c.context}, deformedBlocks: source.DeformedBlocks, sources: []*vertexSource{{}}}
}

func (c *modelCache) uploadGeometry(m *model, source *asset.Model) {
	m.meshAllocation, m.parts = c.geometry.allocate(c.context, source), convertParts(source)
	m.sources[0] = &vertexSource{vertices: m.buffer.vertices, untextured: &m.buffer.untextured}
	if m.hasStreams {
		m.uploadStreamWords(source)
	}
}

// lacksLevels reports whether chain, which may be nil, has yet to be uploaded.
func (m *model) lacksLevels(chain *lod.Chain) bool {
	return chain != nil && m.chain == nil
}

// uploadLevels uploads the simplified levels of a model, and replaces its indices with those in vertex cache order.
func (c *modelCache) uploadLevels(m *model, chain *lod.Chain) {
	if !m.lacksLevels(chain) {
		return
	}
	m.chain = chain
	if indices := gpu.Bytes(chain.Levels[0].Model.Indices); m.buffer != nil {
		copy(c.context.upload(m.buffer.indices, m.indices.start*indexSize, len(indices)), indices)
	}
	for _, level := range chain.Levels[1:] {
		simplified := c.newModel(level.Model)
		simplified.hasStreams = m.hasStreams
		if simplified.materials, m.levels = m.materials, append(m.levels, simplified); m.buffer != nil {
			c.uploadGeometry(simplified, level.Model)
		}
	}
}

// getBindPoseTransform returns the translation and scale from a bindPosition to model space.
func getBindPoseTransform(source *asset.Model) mgl32.Vec4 {
	size := source.Bounds.Size()
	return source.Bounds.Center().Vec4(max(size[0], size[1], size[2], 1e-30))
}

func interleaveAttributes(source *asset.Model) []vertexAttributes {
	transform := getBindPoseTransform(source)
	center, scale := transform.Vec3(), 1/transform[3]
	attributes := make([]vertexAttributes, source.Vertices.Len())
	for i := range attributes {
		a := &attributes[i]
		a.bindPosition, a.color = source.BindPositions[i].Sub(center).Mul(scale), [4]uint16{0xffff, 0xffff, 0xffff, 0xffff}
		if source.Colors != nil {
			for channel, value := range source.Colors[i] {
				a.color[channel] = uint16(clamp(value, 0, 1)*0xffff + 0.5)
			}
		}
		if source.UVs != nil {
			a.uvs[0] = source.UVs[i]
		}
		if source.UVs1 != nil {
			a.uvs[1] = source.UVs1[i]
		}
	}
	return attributes
}

func convertParts(source *asset.Model) []part {
	parts, objects := make([]part, len(source.Parts)), map[int]int{}
	for i := range parts {
		p := &source.Parts[i]
		primitive, node := &source.Primitives[p.Primitive], p.Node
		if p.Skinned {
			node = -1
		}
		if _, known := objects[node]; !known {
			objects[node] = i
		}
		parts[i] = part{
			index: i, primitive: p.Primitive, batchSet: p.Primitive, material: primitive.Material, firstIndex: primitive.FirstIndex, indexCount: primitive.IndexCount,
			features: findStreamFeatures(primitive.Streams),
			object:   objects[node], node: node, deformed: primitive.Deformed, isIdentityAtRest: *source.Rest.PartMatrix(p) == mgl32.Ident4(),
		}
	}
	convertPointsAndLines(source, parts)
	return parts
}

// allocateVertexPools keeps the buffers of the frame's pools, frees those of the others, and maps memory for its uploads.
func (c *modelCache) allocateVertexPools(frame *scene.Frame) {
	previousCount := len(c.pooled)
	for _, pool := range frame.VertexPools {
		m := c.get(pool.Source)
		c.uploadLevels(m, pool.LOD)
		m = m.levels[pool.Level]
		m.resizeVertexPool(pool.SlotCount, pool.SlotsPerBuffer)
		m.poolFrame, c.pooled = c.context.frameNumber, append(c.pooled, m)
	}
	for _, m := range c.pooled[:previousCount] {
		if m.poolFrame != c.context.frameNumber {
			m.resizeVertexPool(0, 0)
		}
	}
	c.pooled = slices.Delete(c.pooled, 0, previousCount)
	for i := range frame.Uploads {
		upload := &frame.Uploads[i]
		m := c.pooled[upload.Pool]
		source, slotSize := m.sources[1+upload.FirstSlot/m.slotsPerBuffer], m.deformedBlocks*blockSize
		upload.Vertices = gpu.Slice[asset.VertexBlock](c.context.upload(source.vertices, upload.FirstSlot%m.slotsPerBuffer*slotSize, len(upload.Poses)*slotSize))
	}
}

// resizeVertexPool creates the buffers that skinning writes to, unless they have this size already.
func (m *model) resizeVertexPool(slotCount, slotsPerBuffer int) {
	if slotCount == m.slotCount && slotsPerBuffer == m.slotsPerBuffer {
		return
	}
	for _, s := range m.sources[1:] {
		s.releaseTextured()
		s.untextured.release()
		s.vertices.Release()
	}
	m.sources, m.slotCount, m.slotsPerBuffer = m.sources[:1:1], slotCount, slotsPerBuffer
	for ; slotCount > 0; slotCount -= slotsPerBuffer {
		buffer, err := m.context.device.NewBuffer(gpu.BufferDesc{Label: "vertex pool", Usage: gpu.BufferStorage, Size: min(slotCount, slotsPerBuffer) * m.deformedBlocks * blockSize})
		m.context.check(err)
		m.sources = append(m.sources, &vertexSource{vertices: buffer, untextured: new(instanceGroup)})
	}
}

// locateVertices returns the source of a vertex slot that is not 0, and its first block there. That leaves out what the
// draw's base vertex adds, and may wrap around.
func (m *model) locateVertices(slot scene.VertexSlot) (source int, firstBlock uint32) {
	index, perBuffer := uint32(slot-1), uint32(m.slotsPerBuffer)
	return int(1 + index/perBuffer), index%perBuffer*uint32(m.deformedBlocks) - uint32(m.blocks.start)
}

func (m *model) release() {
	for _, level := range m.levels[min(1, len(m.levels)):] {
		level.release()
	}
	m.resizeVertexPool(0, 0)
	m.poses.release()
	m.clusters.release()
	m.sources[0].releaseTextured()
	if m.resourceScope.release(); m.buffer != nil {
		m.free()
	}
}
