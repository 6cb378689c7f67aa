package render

import (
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/rig"
)

// The fields of a stream word, as in streams.wgsl. A model with tangents or morphed attributes has one for each vertex, in a
// vertex buffer that other pipelines do not read.
const (
	deformedWordBit, leftHandedWordBit = 1 << 31, 1 << 30
	streamSetShift                     = 26
	streamWordSize                     = 4
	streamWordSlot, streamWordLocation = 3, 5
)

const streamFeatures = hasTangents | hasMorphedAttributes

func findStreamFeatures(streams rig.StreamSet) (features shaderFeatures) {
	features = hasTangents * shaderFeatures(toBit(streams&rig.TangentStream != 0))
	features |= hasMorphedAttributes * shaderFeatures(toBit(streams&rig.MorphedAttributeStreams != 0))
	return features | hasVertexColors*shaderFeatures(toBit(streams&rig.ColorStream != 0))
}

// encodeStreamWords returns a word for each vertex: a rigid one's tangent, packed like a normal, or the location of a
// deformed one's streams, or 0 if it has neither.
func encodeStreamWords(source *asset.Model) []uint32 {
	words := make([]uint32, source.Vertices.Len())
	var packer asset.VertexBlock
	for _, primitive := range source.Primitives {
		blockCount := uint32(primitive.VertexCount+asset.BlockSize-1) / asset.BlockSize
		for i := primitive.FirstVertex; primitive.Streams != 0 && i < primitive.FirstVertex+primitive.VertexCount; i++ {
			if primitive.Deformed {
				words[i] = deformedWordBit | uint32(primitive.Streams)<<streamSetShift | blockCount
			} else {
				packer.Set(0, source.Tangents[i].Vec3(), source.Tangents[i].Vec3())
				words[i] = packer.Normals[0]
			}
			words[i] |= leftHandedWordBit * toBit(primitive.Streams&rig.TangentStream != 0 && source.Tangents[i].W() < 0)
		}
	}
	return words
}

// uploadStreamWords uploads those of the model that has this allocation.
func (a *meshAllocation) uploadStreamWords(source *asset.Model) {
	b, words := a.buffer, gpu.Bytes(encodeStreamWords(source))
	if b.streamWords == nil {
		b.streamWords = b.newBuffer(gpu.BufferDesc{Label: "stream words", Usage: gpu.BufferVertex, Size: b.blockCount * asset.BlockSize * streamWordSize})
	}
	copy(b.context.upload(b.streamWords, a.getFirstVertex()*streamWordSize, len(words)), words)
}

// bindStreamWords binds buffer from firstVertex on, if the pipelines of d read stream words.
func (e *drawEncoder) bindStreamWords(d *draw, buffer *gpu.Buffer, firstVertex int) {
	if offset := firstVertex * streamWordSize; d.batch.variant.features&streamFeatures != 0 && (e.streamWords != buffer || e.streamWordOffset != offset) {
		e.pass.SetVertexBuffer(streamWordSlot, buffer, offset)
		e.streamWords, e.streamWordOffset = buffer, offset
	}
}

// describeStreamWords adds their attribute to a mesh's pipeline. One that never reads it takes it from an instance stream.
func describeStreamWords(features shaderFeatures, desc *gpu.RenderPipelineDesc) {
	attribute := gpu.VertexAttribute{Location: streamWordLocation, Format: gpu.VertexUint32}
	if features&streamFeatures == 0 {
		desc.Buffers[1].Attributes = append(desc.Buffers[1].Attributes, attribute)
	} else {
		desc.Buffers = append(desc.Buffers, gpu.VertexLayout{Stride: streamWordSize, Attributes: []gpu.VertexAttribute{attribute}})
	}
}
