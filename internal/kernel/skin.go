package kernel

import (
	"math"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
)

const (
	// BlockSize is the number of vertices that are stored and skinned together.
	BlockSize = 16
	// SpanSize is the most blocks in a span: few enough that a morphed copy stays in cache.
	SpanSize = 256

	matrixBytes = uint32(unsafe.Sizeof(mgl32.Mat4{}))

	// A packed normal is three 10-bit fields, x lowest, each holding normalBias + normalScale·component.
	normalScale, normalBias = 511, 512
	// mirroredBit is set in the packed normal of a vertex whose joints mirror it.
	mirroredBit = 1 << 31
)

// A Row is one value for each vertex of a block.
type Row [BlockSize]float32

// A Block is vertices before skinning: position x, y, z, then normal x, y, z.
type Block [6]Row

// Set stores one vertex.
func (b *Block) Set(lane int, position, normal mgl32.Vec3) {
	b[0][lane], b[1][lane], b[2][lane] = position[0], position[1], position[2]
	b[3][lane], b[4][lane], b[5][lane] = normal[0], normal[1], normal[2]
}

// Posed is a block of vertices as the vertex shader reads them, 16 bytes each.
type Posed struct {
	X, Y, Z Row
	// Normals contains three 10-bit fields, x lowest, each 512 + 511·component. Bit 31 is [Posed.IsMirrored].
	Normals [BlockSize]uint32
}

// Set stores one vertex. The normal may have any length.
func (p *Posed) Set(lane int, position, normal mgl32.Vec3) {
	p.put(lane, position[0], position[1], position[2], normal[0], normal[1], normal[2])
}

// Pack stores a whole block untransformed.
func (p *Posed) Pack(b *Block) {
	for lane := range BlockSize {
		p.put(lane, b[0][lane], b[1][lane], b[2][lane], b[3][lane], b[4][lane], b[5][lane])
	}
}

func (p *Posed) put(lane int, x, y, z, nx, ny, nz float32) {
	// The tiny term keeps a zero normal at zero.
	scale := normalScale / float32(math.Sqrt(float64(nx*nx+ny*ny+nz*nz+1e-36)))
	p.X[lane], p.Y[lane], p.Z[lane] = x, y, z
	p.Normals[lane] = uint32(nx*scale+(normalBias+0.5)) | uint32(ny*scale+(normalBias+0.5))<<10 | uint32(nz*scale+(normalBias+0.5))<<20
}

// Position returns one vertex's position.
func (p *Posed) Position(lane int) mgl32.Vec3 { return mgl32.Vec3{p.X[lane], p.Y[lane], p.Z[lane]} }

// Normal returns one vertex's normal, which is within 0.002 of unit length.
func (p *Posed) Normal(lane int) (normal mgl32.Vec3) {
	for axis := range normal {
		normal[axis] = (float32(p.Normals[lane]>>(10*axis)&1023) - normalBias) / normalScale
	}
	return normal
}

// IsMirrored reports whether joints that mirror have most of a vertex's weight. The triangles that start at such a
// vertex are clockwise.
func (p *Posed) IsMirrored(lane int) bool { return p.Normals[lane]&mirroredBit != 0 }

// An Influence is one joint's weight on a vertex.
type Influence struct {
	Joint  uint32 // index in the palette
	Weight float32
}

// A Morph is the part of one morph target that falls in a span.
type Morph struct {
	Weight int      // index in the pose's morph weights
	Blocks []uint32 // the blocks of the span that it moves
	Deltas []Block  // one for each of Blocks
}

// A Span is a run of blocks with their weights: the unit of skinning work.
type Span struct {
	First  int // index of its first block in the model
	Morphs []Morph

	vertices []Block
	joints   []uint32 // for each block, a count and then that many byte offsets into the palette
	weights  []Row    // one for each of those offsets
	palette  int      // the minimum palette length
}

// NewSpan lays out the weights of at most [SpanSize] blocks. Every vertex needs at least one influence.
// A block costs as much as the joints that its vertices use between them, so sort the vertices by those first.
func NewSpan(first int, vertices []Block, influences func(vertex int) []Influence) Span {
	s := Span{First: first, vertices: vertices}
	s.joints = make([]uint32, 0, 4*len(vertices))
	s.weights = AllocateAligned[Row](3 * len(vertices))[:0]
	for block := range vertices {
		count, firstRow := len(s.joints), len(s.weights)
		s.joints = append(s.joints, 0)
		for lane := range BlockSize {
			for _, influence := range influences(block*BlockSize + lane) {
				row := slices.Index(s.joints[count+1:], influence.Joint*matrixBytes)
				if row < 0 {
					row = int(s.joints[count])
					s.joints[count]++
					s.joints = append(s.joints, influence.Joint*matrixBytes)
					s.weights = append(s.weights, Row{})
					s.palette = max(s.palette, int(influence.Joint)+1)
				}
				s.weights[firstRow+row][lane] += influence.Weight
			}
		}
	}
	return s
}

// Len returns the number of blocks.
func (s *Span) Len() int { return len(s.vertices) }

// AllocateAligned returns n zero values, free of pointers, that start on a cache line.
func AllocateAligned[T any](n int) []T {
	if n == 0 {
		return nil // A pointer to no values would point past its allocation.
	}
	var zero T
	bytes := make([]byte, n*int(unsafe.Sizeof(zero))+64)
	skip := -uintptr(unsafe.Pointer(&bytes[0])) % 64
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[skip])), n)
}

// A Skinner skins spans on one goroutine.
type Skinner struct {
	*Set
	morphed []Block
}

// Skin poses a span's vertices into dst, which starts at the span's first block. normalPalette is the result of
// [AppendNormalPalette] for palette. If it is not empty, a second pass over the span replaces the normals.
func (k *Skinner) Skin(dst []Posed, span *Span, palette, normalPalette []mgl32.Mat4, morphWeights []float32) {
	span.runPasses(k.skin, k.skinNormals, dst, k.morphedVertices(span, morphWeights), palette, normalPalette)
}

// Stream is [Skinner.Skin] for memory that this processor will not read back. It uses non-temporal stores, which are
// twice as fast, if dst starts on a cache line. Call [Set.Fence] before another thread or the GPU reads it.
func (k *Skinner) Stream(dst []Posed, span *Span, palette, normalPalette []mgl32.Mat4, morphWeights []float32) {
	if uintptr(unsafe.Pointer(&dst[0]))%64 != 0 {
		k.Skin(dst, span, palette, normalPalette, morphWeights)
		return
	}
	span.runPasses(k.stream, k.streamNormals, dst, k.morphedVertices(span, morphWeights), palette, normalPalette)
}

func (s *Span) runPasses(vertexPass, normalPass skinFunc, dst []Posed, vertices []Block, palette, normalPalette []mgl32.Mat4) {
	vertexPass(dst[:s.Len()], vertices, s.weights, s.joints, palette[:s.palette])
	if len(normalPalette) > 0 {
		normalPass(dst[:s.Len()], vertices, s.weights, s.joints, normalPalette[:s.palette])
	}
}

// Fence completes this thread's streamed writes.
func (s *Set) Fence() { s.fence() }

// morphedVertices returns the span's own vertices unless a target is active, and then a copy with the targets added.
func (k *Skinner) morphedVertices(span *Span, weights []float32) []Block {
	vertices, copied := span.vertices, false
	for i := range span.Morphs {
		morph := &span.Morphs[i]
		if weights[morph.Weight] == 0 {
			continue
		}
		if !copied {
			if k.morphed == nil {
				k.morphed = AllocateAligned[Block](SpanSize)
			}
			vertices, copied = k.morphed[:copy(k.morphed, vertices)], true
		}
		k.morph(vertices, morph.Deltas, morph.Blocks, weights[morph.Weight])
	}
	return vertices
}

func morphGo(vertices, deltas []Block, blocks []uint32, weight float32) {
	for i, block := range blocks {
		for r := range deltas[i] {
			row, delta := &vertices[block][r], &deltas[i][r]
			for lane := range row {
				row[lane] += weight * delta[lane]
			}
		}
	}
}
