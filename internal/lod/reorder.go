package lod

import (
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/timeslice"
	"github.com/sinew/sinew/internal/geometry/simplify"
)

// reorderIndices writes the primitive's triangles to its range of modelIndices, in vertex cache order unless they blend.
func (c *primitiveChain) reorderIndices(modelIndices []uint32) {
	indices := c.getLocalIndices()
	// With few more vertices than triangles, the mesh is already indexed.
	if !c.primitive.Deformed && c.primitive.VertexCount > len(indices)/2 {
		c.shareEqualVertices(indices)
	}
	if c.material.AlphaMode != asset.AlphaBlend {
		indices = simplify.OptimizeVertexCache(indices, c.primitive.VertexCount)
	}
	for i, vertex := range indices {
		modelIndices[c.primitive.FirstIndex+i] = uint32(c.primitive.FirstVertex) + vertex
	}
}

// shareEqualVertices points each index at the first vertex with the same attributes, without which no order of an
// unwelded mesh hits the cache.
func (c *primitiveChain) shareEqualVertices(indices []uint32) {
	type attributes struct {
		position       mgl32.Vec3
		normal         uint32
		color, tangent mgl32.Vec4
		uv, uv1        mgl32.Vec2
	}
	// Floats hash one at a time, and their bits all at once.
	type key [unsafe.Sizeof(attributes{}) / 4]uint32
	firstIndices := make(map[key]uint32, c.primitive.VertexCount/2)
	for i, index := range indices {
		timeslice.Yield()
		vertex := c.primitive.FirstVertex + int(index)
		a := attributes{position: c.model.Vertices.Position(vertex), normal: c.model.Vertices[vertex/asset.BlockSize].Normals[vertex%asset.BlockSize]}
		if c.model.Colors != nil {
			a.color = c.model.Colors[vertex]
		}
		if c.model.Tangents != nil {
			a.tangent = c.model.Tangents[vertex]
		}
		if c.model.UVs != nil {
			a.uv = c.model.UVs[vertex]
		}
		if c.model.UVs1 != nil {
			a.uv1 = c.model.UVs1[vertex]
		}
		k := *(*key)(unsafe.Pointer(&a))
		if first, found := firstIndices[k]; found {
			indices[i] = first
		} else {
			firstIndices[k] = index
		}
	}
}
