package asset

import (
	"fmt"
	"math"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// addSpans splits a skinned or morphed primitive into skinning spans.
func (b *builder) addSpans(p *pendingPrimitive, primitiveIndex int, l *vertexRemap) error {
	primitive := &b.Primitives[primitiveIndex]
	blocks := kernel.AllocateAligned[kernel.Block](p.blockCount())
	for i := range blocks {
		if l.fillBlock(&blocks[i], i*BlockSize, p.Positions, l.normals); p.skin == nil {
			primitive.Bounds.addRows(&blocks[i][0], &blocks[i][1], &blocks[i][2])
		}
	}
	if !slicecast.Finite(blocks) {
		return errNotFinite
	}
	w := b.newWeightNormalizer(p)
	spans := b.appendSpans(primitive.FirstVertex/BlockSize, blocks, l.vertices, w.influences, w)
	b.Rig.PaletteEntries[primitiveIndex] = w.entries
	if w.err == nil && p.morphNode >= 0 {
		w.err = b.addMorphs(p, spans, l, w.entries)
	}
	if w.err != nil || p.streams == 0 {
		return w.err
	}
	return b.addStreamSpans(p, primitive.FirstVertex/BlockSize, l.vertices, w)
}

// appendSpans splits blocks, which start at firstBlock of the model, into new spans of the rig. They are valid until the next call.
// vertices is the argument of getInfluences for each lane. It stops once w has an error.
func (b *builder) appendSpans(firstBlock int, blocks []kernel.Block, vertices []uint32, getInfluences func(uint32) []kernel.Influence, w *weightNormalizer) []kernel.Span {
	firstSpan := len(b.Rig.Spans)
	for first := 0; first < len(blocks) && w.err == nil; first += kernel.SpanSize {
		vertices := vertices[first*BlockSize:]
		b.Rig.Spans = append(b.Rig.Spans, kernel.NewSpan(firstBlock+first, blocks[first:min(first+kernel.SpanSize, len(blocks))],
			func(lane int) []kernel.Influence { return getInfluences(vertices[lane]) }))
	}
	return b.Rig.Spans[firstSpan:]
}

// addMorphs adds the offsets of a primitive's positions and normals to its spans. joints lists its palette entries.
func (b *builder) addMorphs(p *pendingPrimitive, spans []kernel.Span, l *vertexRemap, joints []uint32) error {
	morphed := rig.MorphedPart{Node: p.morphNode, Joints: joints, MaxDisplacements: make([]float32, len(p.Targets))}
	if morphed.FirstWeight, _ = b.Skeleton.MorphRange(p.morphNode); p.skin != nil {
		morphed.Node = -1
	}
	for i, target := range p.Targets {
		if p.isFlatShaded() {
			target.Normals = resizeScratch(&b.flatOffsets, len(l.normals))
			p.computeFaceNormals(target.Normals, target.Positions)
			for k, normal := range l.normals {
				target.Normals[k] = target.Normals[k].Sub(normal)
			}
		}
		if morphed.MaxDisplacements[i] = b.addMorph(spans, l, target, morphed.FirstWeight+i); !allFinite(morphed.MaxDisplacements[i]) {
			return fmt.Errorf("morph target %d: %w", i, errNotFinite)
		}
	}
	b.Rig.Morphed = append(b.Rig.Morphed, morphed)
	return nil
}

// addMorph appends to each of spans the blocks in which target has a non-zero delta. It returns the maximum displacement, or
// infinity if a value is not finite.
func (b *builder) addMorph(spans []kernel.Span, l *vertexRemap, target MorphTarget, weight int) (maxDisplacement float32) {
	var maxSquaredLength float64 // squared
	for i := range spans {
		span, morph := &spans[i], kernel.Morph{Weight: weight}
		deltas := resizeScratch(&b.deltas, span.Len())
		clear(deltas)
		for block := range deltas {
			delta := &deltas[len(morph.Blocks)]
			if l.fillBlock(delta, (i*kernel.SpanSize+block)*BlockSize, target.Positions, target.Normals); *delta == (kernel.Block{}) {
				continue
			}
			morph.Blocks = append(morph.Blocks, uint32(block))
			for lane := range BlockSize {
				x, y, z := float64(delta[0][lane]), float64(delta[1][lane]), float64(delta[2][lane])
				if squared := x*x + y*y + z*z; squared > maxSquaredLength {
					maxSquaredLength = squared
				}
			}
		}
		if len(morph.Blocks) == 0 {
			continue
		}
		morph.Deltas = kernel.AllocateAligned[kernel.Block](len(morph.Blocks))
		if copy(morph.Deltas, deltas); !slicecast.Finite(morph.Deltas) {
			return float32(math.Inf(1))
		}
		span.Morphs = append(span.Morphs, morph)
	}
	return float32(math.Sqrt(maxSquaredLength))
}
