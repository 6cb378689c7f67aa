package posetable

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/kernel"
)

// A Texel is an element of the texture of poses.
type Texel = [4]uint32

const (
	// maxBakedTexelCount limits the vertices that are stored already posed, to 32 MiB.
	maxBakedTexelCount = 2 << 20

	texelsPerMatrix, influencesPerTexel = 3, 4
	// fullWeight is 1 in the low half of an influence. The high half is the index of its matrix.
	fullWeight = 1<<16 - 1
)

// An encoder appends to texels, which start with a PartLayout, as in baked_pose.wgsl, for each part of each level.
type encoder struct {
	*Table
	texels      []Texel
	firstMatrix int
}

// Encode returns the texels that pose levels, which are the table's model and then its simplified levels.
// The coarsest, which most instances of a crowd use, are stored posed at every frame. The vertex shader skins the others.
func (t *Table) Encode(levels []*asset.Model) []Texel {
	partCount := len(levels[0].Parts)
	firstBaked, bakedCount := len(levels), 0
	for ; firstBaked > 0; firstBaked-- {
		count := t.frameCount * countPartVertices(levels[firstBaked-1])
		if bakedCount+count > maxBakedTexelCount {
			break
		}
		bakedCount += count
	}
	e := encoder{Table: t, firstMatrix: len(levels) * partCount}
	e.texels = make([]Texel, e.firstMatrix, e.firstMatrix+texelsPerMatrix*len(t.matrices)+bakedCount)
	for i := range t.matrices {
		for row := range texelsPerMatrix {
			values := t.matrices[i].Row(row)
			e.texels = append(e.texels, newTexel(values.Vec3(), math.Float32bits(values[3])))
		}
	}
	for index, level := range levels {
		if index < firstBaked {
			e.appendBindVertices(level, index*partCount)
		} else {
			e.appendBakedVertices(level, index*partCount)
		}
	}
	return e.texels
}

func countPartVertices(model *asset.Model) (count int) {
	for _, part := range model.Parts {
		count += model.Primitives[part.Primitive].VertexCount
	}
	return count
}

func newTexel(v mgl32.Vec3, w uint32) Texel {
	return Texel{math.Float32bits(v[0]), math.Float32bits(v[1]), math.Float32bits(v[2]), w}
}

func encodeVertex(vertices asset.Vertices, index int) Texel {
	return newTexel(vertices.Position(index), vertices[index/asset.BlockSize].Normals[index%asset.BlockSize])
}

// skinVertices writes the deformed primitives of model to vertices, with its default morph weights.
func skinVertices(skinner *kernel.Skinner, vertices asset.Vertices, model *asset.Model, palette, normalPalette []mgl32.Mat4) {
	for i := range model.Rig.Spans {
		span := &model.Rig.Spans[i]
		skinner.Skin(vertices[span.First:], span, palette, normalPalette, model.Rest.MorphWeights)
	}
}

// appendBakedVertices appends the vertices of every part of model at every frame. Their layouts start at firstLayout.
func (e *encoder) appendBakedVertices(model *asset.Model, firstLayout int) {
	skinner, vertices, paletteSize := kernel.Skinner{Set: kernel.Sets[0]}, slices.Clone(model.Vertices), len(model.Rest.Palette)
	var normalPalette []mgl32.Mat4
	for frame := range e.frameCount {
		matrices := e.matrices[frame*e.matrixCount:][:e.matrixCount]
		if model.Rig.MayNeedNormalPalette {
			normalPalette = kernel.AppendNormalPalette(normalPalette[:0], matrices[:paletteSize])
		}
		skinVertices(&skinner, vertices, model, matrices[:paletteSize], normalPalette)
		nodes := matrices[paletteSize:]
		for i, part := range model.Parts {
			primitive := &model.Primitives[part.Primitive]
			if frame == 0 {
				e.texels[firstLayout+i] = Texel{uint32(len(e.texels) - primitive.FirstVertex), uint32(countPartVertices(model))}
			}
			if part.Skinned {
				for v := range primitive.VertexCount {
					e.texels = append(e.texels, encodeVertex(vertices, primitive.FirstVertex+v))
				}
			} else {
				e.appendTransformed(vertices, primitive, &nodes[0])
				nodes = nodes[1:]
			}
		}
	}
}

func (e *encoder) appendTransformed(vertices asset.Vertices, primitive *asset.Primitive, matrix *mgl32.Mat4) {
	var packed [1]asset.VertexBlock
	normalMatrix := kernel.Inverse(matrix).Transpose()
	for v := primitive.FirstVertex; v < primitive.FirstVertex+primitive.VertexCount; v++ {
		packed[0].Set(0, matrix.Mul4x1(vertices.Position(v).Vec4(1)).Vec3(), normalMatrix.Mul3x1(vertices.Normal(v)))
		e.texels = append(e.texels, encodeVertex(packed[:], 0))
	}
}

// appendBindVertices appends each vertex of model before skinning, and then its influences. Their layouts start at firstLayout.
func (e *encoder) appendBindVertices(model *asset.Model, firstLayout int) {
	vertices, influences, maxInfluenceCount := slices.Clone(model.Vertices), make([][]uint32, model.DeformedBlocks*asset.BlockSize), 1
	skinVertices(&kernel.Skinner{Set: kernel.Sets[0]}, vertices, model, slices.Repeat([]mgl32.Mat4{mgl32.Ident4()}, len(model.Rest.Palette)), nil)
	for i := range model.Rig.Spans {
		for index, block := range model.Rig.Spans[i].Blocks() {
			for lane := range asset.BlockSize {
				packed := packInfluences(slices.Collect(block.Influences(lane)))
				influences[index*asset.BlockSize+lane], maxInfluenceCount = packed, max(maxInfluenceCount, len(packed))
			}
		}
	}
	firstVertex, stride := len(e.texels), 1+(maxInfluenceCount+influencesPerTexel-1)/influencesPerTexel
	e.texels = append(e.texels, make([]Texel, stride*vertices.Len())...)
	nextNode := len(model.Rest.Palette)
	for i, part := range model.Parts {
		firstMatrix := e.firstMatrix
		if !part.Skinned {
			firstMatrix, nextNode = firstMatrix+texelsPerMatrix*nextNode, nextNode+1
		}
		e.texels[firstLayout+i] = Texel{uint32(firstVertex), uint32(texelsPerMatrix * e.matrixCount), uint32(stride), uint32(firstMatrix)}
		primitive := &model.Primitives[part.Primitive]
		for v := primitive.FirstVertex; v < primitive.FirstVertex+primitive.VertexCount; v++ {
			texels := e.texels[firstVertex+v*stride:]
			texels[0], texels[1] = encodeVertex(vertices, v), Texel{fullWeight}
			for k := 0; part.Skinned && k < len(influences[v]); k++ {
				texels[1+k/influencesPerTexel][k%influencesPerTexel] = influences[v][k]
			}
		}
	}
}

// packInfluences quantizes weights so that they keep their sum. It drops those that round to 0, which ends the shader's loop.
func packInfluences(influences []kernel.Influence) (packed []uint32) {
	slices.SortStableFunc(influences, func(a, b kernel.Influence) int { return cmp.Compare(b.Weight, a.Weight) })
	var sum float32
	var quantizedSum uint32
	for _, influence := range influences {
		sum = min(sum+max(influence.Weight, 0), 1)
		if weight := uint32(sum*fullWeight+0.5) - quantizedSum; weight > 0 {
			packed, quantizedSum = append(packed, influence.Joint<<16|weight), quantizedSum+weight
		}
	}
	return packed
}
