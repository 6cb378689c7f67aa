package lod

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/timeslice"
	"github.com/sinew/sinew/internal/geometry/simplify"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// copyModel returns a shallow copy with a rig of its own, since the tables that systems keep with a rig may point to its model.
func copyModel(model *asset.Model) *asset.Model {
	derived, source := *model, model.Rig
	derived.Rig = &rig.Rig{
		Tree: source.Tree, Locals: source.Locals, Spans: source.Spans, Morphed: source.Morphed,
		PaletteEntries: source.PaletteEntries, MayNeedNormalPalette: source.MayNeedNormalPalette,
	}
	return &derived
}

// assembleLevel lays out the selected level of each chain as a model. base is the model of level 0.
func assembleLevel(base *asset.Model, chains []primitiveChain, selected selection) Level {
	model := copyModel(base)
	level := Level{Model: model, PrimitiveErrors: make([]float32, len(chains))}
	meshes := make([]simplify.Level, len(chains))
	for i := range chains {
		if c := &chains[i]; selected[i] == 0 {
			meshes[i] = c.copyOriginal(base)
		} else {
			meshes[i] = c.levels[selected[i]-1]
			level.PrimitiveErrors[i], level.Error = meshes[i].Error, max(level.Error, meshes[i].Error*c.scale)
		}
	}
	allocateStreams(model, meshes)
	for i := range chains {
		chains[i].storeMesh(model, &model.Primitives[i], &meshes[i])
	}
	skinner := kernel.Skinner{Set: kernel.Sets[0]}
	for i := range model.Rig.Spans {
		span := &model.Rig.Spans[i]
		skinner.Skin(model.Vertices[span.First:], span, model.Rest.Palette, model.Rest.NormalPalette, model.Rest.MorphWeights)
	}
	measurePrimitives(model)
	return level
}

// copyOriginal returns the primitive as level 0 draws it, without the vertices that it does not use.
func (c *primitiveChain) copyOriginal(base *asset.Model) simplify.Level {
	mesh := simplify.Level{Indices: make([]uint32, c.primitive.IndexCount)}
	// newIndices holds 1 more than each vertex's new index, or 0.
	newIndices := make([]uint32, c.primitive.VertexCount)
	for i, index := range base.Indices[c.primitive.FirstIndex:][:c.primitive.IndexCount] {
		source := index - uint32(c.primitive.FirstVertex)
		if newIndices[source] == 0 {
			vertex := simplify.Vertex{Position: base.Vertices.Position(int(index)), Normal: base.Vertices.Normal(int(index)), Source: source, NormalSource: source}
			if c.deformation != nil {
				vertex.Position, vertex.Normal = c.deformation.positions[source], c.deformation.normals[source]
			}
			if base.Colors != nil {
				vertex.Color = base.Colors[index]
			}
			if base.UVs != nil {
				vertex.UV = base.UVs[index]
			}
			if base.UVs1 != nil {
				vertex.UV1 = base.UVs1[index]
			}
			mesh.Vertices = append(mesh.Vertices, vertex)
			newIndices[source] = uint32(len(mesh.Vertices))
		}
		mesh.Indices[i] = newIndices[source] - 1
	}
	return mesh
}

// allocateStreams gives each primitive its range, the deformed ones first, and replaces the model's streams.
func allocateStreams(model *asset.Model, meshes []simplify.Level) {
	model.Primitives, model.Rig.Spans, model.Tangents = slices.Clone(model.Primitives), nil, nil
	var blockCount, indexCount int
	for _, deformed := range [...]bool{true, false} {
		model.DeformedBlocks = blockCount
		for i := range meshes {
			if primitive := &model.Primitives[i]; primitive.Deformed == deformed {
				primitive.FirstVertex, primitive.VertexCount = blockCount*asset.BlockSize, len(meshes[i].Vertices)
				primitive.FirstIndex, primitive.IndexCount, primitive.Streams = indexCount, len(meshes[i].Indices), 0
				blockCount, indexCount = blockCount+countBlocks(primitive.VertexCount), indexCount+primitive.IndexCount
			}
		}
	}
	model.Vertices, model.Indices = kernel.AllocateAligned[asset.VertexBlock](blockCount), make([]uint32, indexCount)
	model.BindPositions = make([]mgl32.Vec3, model.Vertices.Len())
	if model.Colors != nil {
		model.Colors = make([]mgl32.Vec4, model.Vertices.Len())
	}
	if model.UVs != nil {
		model.UVs = make([]mgl32.Vec2, model.Vertices.Len())
	}
	if model.UVs1 != nil {
		model.UVs1 = make([]mgl32.Vec2, model.Vertices.Len())
	}
}

// storeMesh fills a primitive's range of the streams, and pads its last block with copies of a vertex.
func (c *primitiveChain) storeMesh(model *asset.Model, primitive *asset.Primitive, mesh *simplify.Level) {
	order := make([]uint32, len(mesh.Vertices))
	for i := range order {
		order[i] = uint32(i)
	}
	if primitive.Deformed {
		sortByJoints(order, mesh.Vertices)
	}
	newIndices, lanes := make([]uint32, len(order)), make([]*simplify.Vertex, countBlocks(len(order))*asset.BlockSize)
	for lane, index := range order {
		newIndices[index] = uint32(primitive.FirstVertex + lane)
	}
	for i, index := range mesh.Indices {
		model.Indices[primitive.FirstIndex+i] = newIndices[index]
	}
	for lane := range lanes {
		timeslice.Yield()
		vertex, index := &mesh.Vertices[order[min(lane, len(order)-1)]], primitive.FirstVertex+lane
		if lanes[lane] = vertex; !primitive.Deformed {
			model.Vertices[index/asset.BlockSize].Set(index%asset.BlockSize, vertex.Position, vertex.Normal)
		}
		if model.Colors != nil {
			model.Colors[index] = vertex.Color
		}
		if model.UVs != nil {
			model.UVs[index] = vertex.UV
		}
		if model.UVs1 != nil {
			model.UVs1[index] = vertex.UV1
		}
	}
	if primitive.Deformed {
		model.Rig.Spans = c.deformation.appendSpans(model.Rig.Spans, primitive.FirstVertex/asset.BlockSize, lanes)
	}
}

// measurePrimitives sets the primitives' bounds and the bind positions, which follow a primitive's first part.
// An empty primitive keeps the original's bounds.
func measurePrimitives(model *asset.Model) {
	measured := make([]bool, len(model.Primitives))
	for i := range model.Parts {
		part := &model.Parts[i]
		primitive, matrix := &model.Primitives[part.Primitive], model.Rest.PartMatrix(part)
		if measured[part.Primitive] || primitive.VertexCount == 0 {
			continue
		}
		measured[part.Primitive], primitive.Bounds = true, asset.EmptyBounds()
		for lane := range countBlocks(primitive.VertexCount) * asset.BlockSize {
			position := model.Vertices.Position(primitive.FirstVertex + lane)
			primitive.Bounds.Add(position)
			model.BindPositions[primitive.FirstVertex+lane] = matrix.Mul4x1(position.Vec4(1)).Vec3()
		}
	}
}
