package kernel

import (
	"iter"

	"github.com/go-gl/mathgl/mgl32"
)

// A BoundBlock is one block of a span, with its weights.
type BoundBlock struct {
	vertices *Block
	offsets  []uint32
	weights  []Row
}

// Blocks yields a span's blocks, each with its index in the model.
func (s *Span) Blocks() iter.Seq2[int, BoundBlock] {
	return func(yield func(int, BoundBlock) bool) {
		joints, weights := s.joints, s.weights
		for i := range s.vertices {
			count := joints[0]
			if !yield(s.First+i, BoundBlock{&s.vertices[i], joints[1 : 1+count], weights[:count]}) {
				return
			}
			joints, weights = joints[1+count:], weights[count:]
		}
	}
}

// Position returns a vertex's position before skinning.
func (b *BoundBlock) Position(lane int) mgl32.Vec3 {
	return mgl32.Vec3{b.vertices[0][lane], b.vertices[1][lane], b.vertices[2][lane]}
}

// Influences yields the joints that move a vertex.
func (b *BoundBlock) Influences(lane int) iter.Seq[Influence] {
	return func(yield func(Influence) bool) {
		for i, offset := range b.offsets {
			if weight := b.weights[i][lane]; weight != 0 && !yield(Influence{offset / matrixBytes, weight}) {
				return
			}
		}
	}
}

// InverseBind returns the inverse bind matrix of an entry of the palette.
func (t *Tree) InverseBind(entry uint32) *mgl32.Mat4 { return &t.inverseBinds[entry] }

// JointNode returns the node behind an entry of the palette.
func (t *Tree) JointNode(entry uint32) int { return int(t.joints[entry]/matrixBytes) - 1 }
