package asset

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// UsesTangents reports whether the material, which may be nil, has a normal map or anisotropy.
func (m *Material) UsesTangents() bool {
	return m != nil && (m.NormalMap.Texture != nil || m.ClearcoatNormalMap.Texture != nil || m.AnisotropyMap.Texture != nil || m.Anisotropy > 0)
}

func (g *Geometry) findStreams() (streams rig.StreamSet) {
	add := func(stream rig.StreamSet, isPresent bool) {
		if isPresent {
			streams |= stream
		}
	}
	add(rig.TangentStream, len(g.Tangents) > 0 && len(g.Normals) > 0 && (g.Material.UsesTangents() || slices.ContainsFunc(g.VariantMaterials, (*Material).UsesTangents)))
	for _, target := range g.Targets {
		add(rig.ColorStream|rig.UVAlphaStream, len(target.Colors) > 0)
		add(rig.UVAlphaStream, len(target.UVs) > 0)
		add(rig.SecondUVStream, len(target.UVs1) > 0)
	}
	return streams
}

// countAllBlocks is blockCount with the blocks of the streams.
func (p *pendingPrimitive) countAllBlocks() int {
	if !p.isDeformed() {
		return p.blockCount()
	}
	return p.blockCount() * (1 + p.streams.Count())
}

// getOrZero returns an element of an optional attribute.
func getOrZero[T any](values []T, index uint32) (value T) {
	if len(values) > 0 {
		value = values[index]
	}
	return value
}

// getStreamOffset returns what the target adds to a vertex's value in a stream.
func (t *MorphTarget) getStreamOffset(stream rig.StreamSet, vertex uint32, tangentScale float32) mgl32.Vec3 {
	switch stream {
	case rig.TangentStream:
		return getOrZero(t.Positions, vertex).Add(getOrZero(t.Tangents, vertex).Mul(tangentScale))
	case rig.ColorStream:
		return getOrZero(t.Colors, vertex).Vec3()
	case rig.UVAlphaStream:
		return getOrZero(t.UVs, vertex).Vec3(getOrZero(t.Colors, vertex).W())
	default:
		return getOrZero(t.UVs1, vertex).Vec3(0)
	}
}

// addStreamSpans adds the spans of a deformed primitive's streams, after its own. vertices is the geometry's vertex for each lane.
func (b *builder) addStreamSpans(p *pendingPrimitive, firstBlock int, vertices []uint32, w *weightNormalizer) error {
	// A tangent as long as the largest coordinate loses the fewest bits in the sum.
	tangentScale := float32(1e-6)
	for _, vertex := range vertices {
		position := &p.Positions[vertex]
		tangentScale = max(tangentScale, kernel.Abs(position[0]), kernel.Abs(position[1]), kernel.Abs(position[2]))
	}
	lanes := b.getSequentialIndices(len(vertices))
	remap, values := &vertexRemap{vertices: lanes, normalIndices: lanes}, make([]mgl32.Vec3, len(vertices))
	for stream := rig.TangentStream; stream <= p.streams; stream <<= 1 {
		if p.streams&stream == 0 {
			continue
		}
		firstBlock += p.blockCount()
		blocks, getInfluences := kernel.AllocateAligned[kernel.Block](p.blockCount()), w.influences
		if stream == rig.TangentStream {
			for lane, vertex := range vertices {
				blocks[lane/BlockSize].Set(lane%BlockSize, p.Positions[vertex].Add(p.Tangents[vertex].Vec3().Mul(tangentScale)), mgl32.Vec3{})
			}
		} else {
			unmoved := []kernel.Influence{{Joint: b.getPaletteEntry(-1, identity), Weight: 1}}
			getInfluences = func(uint32) []kernel.Influence { return unmoved }
		}
		if !slicecast.Finite(blocks) {
			return errNotFinite
		}
		spans := b.appendSpans(firstBlock, blocks, vertices, getInfluences, w)
		for i := range p.Targets {
			for lane, vertex := range vertices {
				values[lane] = p.Targets[i].getStreamOffset(stream, vertex, tangentScale)
			}
			firstWeight, _ := b.Skeleton.MorphRange(p.morphNode)
			if !allFinite(b.addMorph(spans, remap, MorphTarget{Positions: values}, firstWeight+i)) {
				return fmt.Errorf("morph target %d: %w", i, errNotFinite)
			}
		}
	}
	return nil
}

// normalizeTangents gives each tangent unit length and a sign for W, and takes those of deformed primitives from the rest pose.
func (b *builder) normalizeTangents() {
	for _, primitive := range b.Primitives {
		count := (primitive.VertexCount + BlockSize - 1) / BlockSize * BlockSize
		for i := primitive.FirstVertex; primitive.Streams&rig.TangentStream != 0 && i < primitive.FirstVertex+count; i++ {
			direction, sign := b.Tangents[i].Vec3(), float32(1)
			if primitive.Deformed {
				direction = b.Vertices.Position(i + count).Sub(b.Vertices.Position(i))
			}
			if b.Tangents[i].W() < 0 {
				sign = -1
			}
			if length := direction.Len(); length > 0 && allFinite(length) {
				b.Tangents[i] = direction.Mul(1 / length).Vec4(sign)
			} else {
				b.Tangents[i] = mgl32.Vec4{3: sign}
			}
		}
	}
}
