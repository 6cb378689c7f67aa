package lod

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/geometry/simplify"
	"github.com/sinew/sinew/internal/kernel"
)

// A primitiveChain is the levels of one primitive.
type primitiveChain struct {
	model     *asset.Model
	primitive *asset.Primitive
	material  *asset.Material
	// spans is the primitive's part of the rig, and deformation what they hold for each vertex.
	spans       []kernel.Span
	deformation *deformation

	// partCount is the number of parts that draw the primitive, and scale the most that their matrices stretch it.
	partCount int
	scale     float32
	// area is in the primitive's space.
	area float64
	// levels have their Error in the primitive's space. The last may be empty.
	levels []simplify.Level
}

func newChains(model *asset.Model) []primitiveChain {
	chains := make([]primitiveChain, len(model.Primitives))
	findSpan := func(vertex int) int {
		index, _ := slices.BinarySearchFunc(model.Rig.Spans, vertex, func(span kernel.Span, vertex int) int { return span.First*asset.BlockSize - vertex })
		return index
	}
	for i := range chains {
		primitive := &model.Primitives[i]
		chains[i] = primitiveChain{model: model, primitive: primitive, material: mergeVariants(model, i)}
		if primitive.Deformed {
			chains[i].spans = model.Rig.Spans[findSpan(primitive.FirstVertex):findSpan(primitive.FirstVertex+primitive.VertexCount)]
		}
	}
	for i := range model.Parts {
		part := &model.Parts[i]
		c, matrix := &chains[part.Primitive], model.Rest.PartMatrix(part)
		c.partCount++
		c.scale = max(c.scale, matrix.Col(0).Vec3().Len(), matrix.Col(1).Vec3().Len(), matrix.Col(2).Vec3().Len())
	}
	return chains
}

// mergeVariants returns the material of a primitive, with whatever its variants add that constrains simplification.
func mergeVariants(model *asset.Model, primitive int) *asset.Material {
	merged := *model.Materials[model.Primitives[primitive].Material]
	for _, variant := range model.Variants {
		other := model.Materials[variant.Materials[primitive]]
		if merged.BaseColorMap.Texture == nil {
			merged.BaseColorMap = other.BaseColorMap
		}
		merged.DoubleSided, merged.AlphaMode = merged.DoubleSided || other.DoubleSided, max(merged.AlphaMode, other.AlphaMode)
	}
	return &merged
}

// getLocalIndices returns a copy of the primitive's indices that counts from its first vertex.
func (c *primitiveChain) getLocalIndices() []uint32 {
	indices := slices.Clone(c.model.Indices[c.primitive.FirstIndex:][:c.primitive.IndexCount])
	for i := range indices {
		indices[i] -= uint32(c.primitive.FirstVertex)
	}
	return indices
}

// getVertexRange returns the primitive's part of a stream, or nil if the model lacks the stream.
func getVertexRange[T any](stream []T, primitive *asset.Primitive) []T {
	if stream == nil {
		return nil
	}
	return stream[primitive.FirstVertex:][:primitive.VertexCount]
}

// simplify builds the levels. A deformed primitive is simplified before skinning, where its new vertices are needed.
func (c *primitiveChain) simplify() {
	primitive := c.primitive
	mesh := simplify.Mesh{
		Positions: make([]mgl32.Vec3, primitive.VertexCount), Normals: make([]mgl32.Vec3, primitive.VertexCount),
		Colors: getVertexRange(c.model.Colors, primitive),
		UVs:    getVertexRange(c.model.UVs, primitive), UVs1: getVertexRange(c.model.UVs1, primitive),
		Indices: c.getLocalIndices(), SampleTexture: newTextureSampler(c.material),
		// The lambert shader ignores DoubleSided.
		DoubleSided: c.material.DoubleSided && c.material.PBR, KeepOrder: c.material.AlphaMode == asset.AlphaBlend,
	}
	for i := range mesh.Positions {
		mesh.Positions[i], mesh.Normals[i] = c.model.Vertices.Position(primitive.FirstVertex+i), c.model.Vertices.Normal(primitive.FirstVertex+i)
	}
	c.area = measureArea(mesh.Positions, mesh.Indices)
	bindScale := 1.0
	if primitive.Deformed {
		c.deformation = readDeformation(c.spans, primitive, &mesh)
		if bindArea := measureArea(mesh.Positions, mesh.Indices); bindArea > 0 && c.area > 0 {
			bindScale = math.Sqrt(c.area / bindArea)
		}
	}
	c.levels = simplify.BuildChain(&mesh)
	for i := range c.levels {
		c.levels[i].Error *= float32(bindScale)
	}
}

func measureArea(positions []mgl32.Vec3, indices []uint32) (area float64) {
	for ; len(indices) >= 3; indices = indices[3:] {
		a, b, c := &positions[indices[0]], &positions[indices[1]], &positions[indices[2]]
		ux, uy, uz := float64(b[0]-a[0]), float64(b[1]-a[1]), float64(b[2]-a[2])
		vx, vy, vz := float64(c[0]-a[0]), float64(c[1]-a[1]), float64(c[2]-a[2])
		x, y, z := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
		area += math.Sqrt(x*x+y*y+z*z) / 2
	}
	return area
}
