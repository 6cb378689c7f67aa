package render

import (
	"math"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/scene"
)

// A batch is the state that the instances of one draw call share: a primitive and its pipeline, or that of all shapes.
type batch struct {
	// serial is unique.
	serial  int
	model   *model // nil for shapes
	part    *part
	variant pipelineVariant
	// culled is true if its back faces are not drawn.
	culled bool
	// shader is its material shader. If that is nil, byShader contains the batches that differ only in having one.
	shader   *materialShader
	byShader map[*materialShader]*batch
}

// A drawState is all that two draws must share to be merged.
type drawState struct {
	batch *batch
	// source indexes the level's vertex sources. scissor is the index of the view to clip to, or 0 for none.
	level, source, scissor int
	points                 *scene.Points
	// faceList is the index, plus one, of the list of points that it draws in a local shadow map, or 0 for all.
	faceList int
	// bvh is set for glass that is traced against its own triangles.
	bvh *triangleBVH
	// sortedIndexEnd is the end of its range of the triangleSorter's indices, or 0 if it draws the model's own.
	sortedIndexEnd int32
	// interleavesSides is true if it draws each of its sorted points twice: the back faces, and then the front faces.
	interleavesSides bool
	// isExpanded is true if its instances are a range of the meshExpansion's streams. It then has no points.
	isExpanded bool
	// isSmall is that of its instances' scene.Detail, unless they have outlines, or other parts that are glass or blended.
	// Such a part may be a coplanar decal, which needs the depth of each sample.
	isSmall bool
}

// getGeometry returns the level that is drawn and its part, which are nil for shapes.
func (s *drawState) getGeometry() (*model, *part) {
	if s.level == 0 {
		return s.batch.model, s.batch.part
	}
	m := s.batch.model.levels[s.level]
	return m, &m.parts[s.batch.part.index]
}

func (s *drawState) getVariant() pipelineVariant {
	variant := s.batch.variant
	if s.points != nil {
		variant.program, variant.hasPointPoses = domainProgram, s.points.PoseTable != nil
	}
	if variant.hasPointPoses {
		variant.features &^= streamFeatures // A pose table has only positions and normals.
	}
	return variant
}

func (s *drawState) getTriangleCount() int {
	if _, p := s.getGeometry(); p != nil && p.topology == asset.Triangles {
		return p.indexCount / 3
	}
	return 0
}

// hasIndices reports whether it draws any triangle, line or point of a mesh.
func (s *drawState) hasIndices() bool {
	_, p := s.getGeometry()
	return p != nil && p.indexCount > 0
}

func (s *drawState) getBufferSerial() int {
	if m, _ := s.getGeometry(); m != nil {
		return m.buffer.serial
	}
	return math.MaxInt32
}

// A draw is a range of a list's instance indices, or one of them repeated on each of a domain's points.
type draw struct {
	drawState
	first, count int
	// order is the Order of its instances' scene.Detail.
	order uint8
	// flags is the union of its instances', so that one which needs the general shader does not split the draw.
	flags materialFlags
	// rasterizedFrame is the last frame in which the compute rasterizer took it.
	rasterizedFrame uint64
}

// getKey identifies the state and order of a draw that has neither points nor a BVH.
func (d *draw) getKey() uint64 {
	return uint64(d.batch.serial)<<32 | uint64(d.source)<<16 | uint64(d.order)<<8 | uint64(d.level)<<4 | uint64(toBit(d.isSmall))<<3 | uint64(d.scissor)
}

func (d *draw) isOccluder() bool { return d.order == scene.OccluderOrder }

// A sortedDraw orders opaque draws roughly from front to back, with the occluders last, and with those of one geometry
// buffer together. At level 0, where surfaces may be coplanar, it keeps the order of submission within a buffer.
type sortedDraw struct {
	*draw
	majorKey, minorKey uint64
}

func newSortedDraw(d *draw, index int) sortedDraw {
	sorted := sortedDraw{d, uint64(d.scissor)<<41 | uint64(toBit(d.isOccluder()))<<40 | uint64(d.level)<<32 | uint64(d.getBufferSerial()), uint64(index)}
	if d.level > 0 {
		sorted.minorKey = d.getKey()
	}
	return sorted
}

// A drawItem is one part of one instance.
type drawItem struct {
	drawState
	// row is that of its instance data, with flags in the highest bits. firstBlock locates its vertices.
	row, firstBlock uint32
	// rowOffset is the distance from row to that of its first point, if the meshExpansion has its points, and otherwise 0.
	rowOffset uint32
}

// cascadeShift is the position of the cascade in the instance index of a shadow caster.
const cascadeShift = 30

// set makes the item the part of an instance that has this row and batch, as view draws it.
func (item *drawItem) set(b *batch, row int32, frame *scene.Frame, view *scene.View, slot int) {
	item.batch, item.row, item.level, item.source, item.firstBlock = b, uint32(row), int(view.Details[slot].Level), 0, 0
	chunk, bit := frame.Locate(slot)
	if chunk.Domains&bit != 0 {
		if item.points = frame.Instances[slot].Points; item.points.Model != nil {
			item.setPointLevel(0)
			return
		}
		item.setPointLevel(item.level)
	}
	if chunk.Dynamic&bit != 0 {
		item.setVertexSlot(view.VertexSlots[slot])
	}
}

// setPointLevel makes an item on a domain draw a level's own vertices. A domain's draws have no base vertex.
func (item *drawItem) setPointLevel(level int) {
	item.level, item.source, item.firstBlock = level, 0, uint32(item.batch.model.levels[level].blocks.start)
	if item.points.PoseTable != nil {
		item.firstBlock = uint32(level*len(item.batch.model.parts) + item.batch.part.index) // see baked_pose.wgsl
	}
}

// setVertexSlot moves an item from its level's own vertices to skinned ones, if it has any.
func (item *drawItem) setVertexSlot(vertexSlot scene.VertexSlot) {
	if item.batch.part.deformed && vertexSlot != 0 {
		source, firstBlock := item.batch.model.levels[item.level].locateVertices(vertexSlot)
		item.source, item.firstBlock = source, item.firstBlock+firstBlock
	}
}
