package render

import (
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// A geometryPool suballocates the vertices and indices of models. Binding another buffer costs wgpu-native more than a draw does.
type geometryPool struct {
	buffers      []*geometryBuffer
	createdCount int
}

// A geometryBuffer contains the geometry of several models.
type geometryBuffer struct {
	resourceScope
	pool                          *geometryPool
	serial                        int
	vertices, attributes, indices *gpu.Buffer
	// streamWords is nil until a model needs it.
	streamWords                 *gpu.Buffer
	untextured                  instanceGroup
	blockCount, allocationCount int
	freeBlocks, freeIndices     freeList
}

// A meshAllocation is one model's part of a geometry buffer. Its draws add its first vertex to each index, and the shaders see that sum.
type meshAllocation struct {
	buffer          *geometryBuffer
	blocks, indices span
}

func (a *meshAllocation) getFirstVertex() int { return a.blocks.start * asset.BlockSize }

// Each new buffer is as large as all the others together, within these sizes, unless its first model needs more.
const (
	minBufferBlocks, maxBufferBlocks = 256, 8192
	// A closed mesh with no seams has six indices for each vertex.
	indicesPerBlock = 6 * asset.BlockSize
	indexSize       = 4
)

// allocate copies a model's geometry to the first buffer that has free space, or else to a new one.
func (p *geometryPool) allocate(c *gpuContext, source *asset.Model) meshAllocation {
	allIndices := getAllIndices(source)
	vertices, attributes, indices := gpu.Bytes(source.Vertices), gpu.Bytes(interleaveAttributes(source)), gpu.Bytes(allIndices)
	totalBlocks := 0
	for _, b := range p.buffers {
		if a, ok := b.allocate(len(source.Vertices), len(allIndices)); ok {
			copy(c.upload(b.vertices, a.blocks.start*blockSize, len(vertices)), vertices)
			copy(c.upload(b.attributes, a.getFirstVertex()*attributeLayout.Stride, len(attributes)), attributes)
			copy(c.upload(b.indices, a.indices.start*indexSize, len(indices)), indices)
			return a
		}
		totalBlocks += b.blockCount
	}
	blockCount := min(max(totalBlocks, minBufferBlocks), maxBufferBlocks)
	blockCount, indexCount := max(blockCount, len(source.Vertices)), max(blockCount*indicesPerBlock, len(allIndices))
	p.createdCount++
	b := &geometryBuffer{
		resourceScope: resourceScope{context: c}, pool: p, serial: p.createdCount, blockCount: blockCount,
		freeBlocks: freeList{{0, blockCount}}, freeIndices: freeList{{0, indexCount}},
	}
	b.vertices = b.newBuffer(gpu.BufferDesc{Label: "vertices", Usage: gpu.BufferStorage, Data: vertices, Size: blockCount * blockSize})
	b.attributes = b.newBuffer(gpu.BufferDesc{Label: "attributes", Usage: gpu.BufferVertex, Data: attributes, Size: blockCount * asset.BlockSize * attributeLayout.Stride})
	b.indices = b.newBuffer(gpu.BufferDesc{Label: "indices", Usage: gpu.BufferIndex | gpu.BufferStorage, Data: indices, Size: indexCount * indexSize})
	c.stats.UploadedBytes += len(vertices) + len(attributes) + len(indices)
	p.buffers = append(p.buffers, b)
	a, _ := b.allocate(len(source.Vertices), len(allIndices))
	return a
}

func (b *geometryBuffer) allocate(blockCount, indexCount int) (a meshAllocation, ok bool) {
	blocks, indices := b.freeBlocks.find(blockCount), b.freeIndices.find(indexCount)
	if blocks < 0 || indices < 0 {
		return a, false
	}
	b.allocationCount++
	return meshAllocation{b, b.freeBlocks.take(blocks, blockCount), b.freeIndices.take(indices, indexCount)}, true
}

// free returns the allocation to its buffer, and releases that if it was the last there.
func (a *meshAllocation) free() {
	b := a.buffer
	b.freeBlocks.add(a.blocks)
	b.freeIndices.add(a.indices)
	if b.allocationCount--; b.allocationCount == 0 {
		b.untextured.release()
		b.release()
		b.pool.buffers = slices.DeleteFunc(b.pool.buffers, func(other *geometryBuffer) bool { return other == b })
	}
}

// A freeList contains ranges that are in order and not adjacent.
type freeList []span

// find returns the index of the first range of at least size, or -1.
func (l freeList) find(size int) int {
	return slices.IndexFunc(l, func(s span) bool { return s.end-s.start >= size })
}

func (l *freeList) take(index, size int) span {
	from := &(*l)[index]
	taken := span{from.start, from.start + size}
	if from.start = taken.end; from.start == from.end {
		*l = slices.Delete(*l, index, index+1)
	}
	return taken
}

func (l *freeList) add(s span) {
	first, _ := slices.BinarySearchFunc(*l, s.start, func(other span, start int) int { return other.end - start })
	end := first
	for ; end < len(*l) && (*l)[end].start <= s.end; end++ {
		s = span{min(s.start, (*l)[end].start), max(s.end, (*l)[end].end)}
	}
	*l = slices.Replace(*l, first, end, s)
}
