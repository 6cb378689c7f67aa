package lod

import (
	"cmp"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/timeslice"
	"github.com/sinew/sinew/internal/geometry/simplify"
	"github.com/sinew/sinew/internal/kernel"
)

// sortByJoints sorts indices of vertices so that a block uses few joints. The original's vertices are already in such
// an order, so sorting by source is enough.
func sortByJoints(order []uint32, vertices []simplify.Vertex) {
	slices.SortFunc(order, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(vertices[a].Source, vertices[b].Source), cmp.Compare(a, b))
	})
}

// appendSpans lays out whole blocks of vertices for skinning, from block firstBlock of the model on.
func (d *deformation) appendSpans(spans []kernel.Span, firstBlock int, vertices []*simplify.Vertex) []kernel.Span {
	for lanes := range slices.Chunk(vertices, kernel.SpanSize*asset.BlockSize) {
		blocks := kernel.AllocateAligned[kernel.Block](countBlocks(len(lanes)))
		for i, vertex := range lanes {
			timeslice.Yield()
			blocks[i/asset.BlockSize].Set(i%asset.BlockSize, vertex.Position, vertex.Normal.Mul(d.normalLengths[vertex.NormalSource]))
		}
		span := kernel.NewSpan(firstBlock, blocks, func(lane int) []kernel.Influence { return d.getInfluences(lanes[lane].Source) })
		for i := range d.targets {
			if morph := d.targets[i].newMorph(lanes); len(morph.Blocks) > 0 {
				span.Morphs = append(span.Morphs, morph)
			}
		}
		spans, firstBlock = append(spans, span), firstBlock+len(blocks)
	}
	return spans
}

// newMorph returns the target's offsets for the blocks of one span in which it moves a vertex.
func (t *morphTarget) newMorph(lanes []*simplify.Vertex) kernel.Morph {
	morph := kernel.Morph{Weight: t.weightIndex}
	var deltas []kernel.Block
	for blockIndex := range countBlocks(len(lanes)) {
		var delta kernel.Block
		for lane, vertex := range lanes[blockIndex*asset.BlockSize:][:asset.BlockSize] {
			delta.Set(lane, t.getOffset(vertex.Source, 0), t.getOffset(vertex.NormalSource, 3))
		}
		if delta != (kernel.Block{}) {
			morph.Blocks, deltas = append(morph.Blocks, uint32(blockIndex)), append(deltas, delta)
		}
	}
	morph.Deltas = kernel.AllocateAligned[kernel.Block](len(deltas))
	copy(morph.Deltas, deltas)
	return morph
}
