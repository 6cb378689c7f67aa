package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

func vectorAt(b *Block, firstRow, lane int) mgl64.Vec3 {
	return widenVector(mgl32.Vec3{b[firstRow][lane], b[firstRow+1][lane], b[firstRow+2][lane]})
}

// influences returns weights that sum to about 1, for blocks that use from 1 to 11 of the palette's joints.
func (t trial) influences(palette int) [][]Influence {
	all := make([][]Influence, t.count*BlockSize)
	for block := range t.count {
		joints := t.Perm(palette)[:1+block%11]
		for lane := range BlockSize {
			n := 1 + t.IntN(len(joints))
			for _, i := range t.Perm(len(joints))[:n] {
				influence := Influence{uint32(joints[i]), (0.5 + t.Float32()) / float32(n)}
				all[block*BlockSize+lane] = append(all[block*BlockSize+lane], influence)
			}
		}
	}
	return all
}

func TestSkin(t *testing.T) { runTrials(t, func(t trial) { testSkin(t, (*Skinner).Skin) }) }

func TestStream(t *testing.T) { runTrials(t, func(t trial) { testSkin(t, (*Skinner).Stream) }) }

func testSkin(t trial, skin func(*Skinner, []Posed, *Span, []mgl32.Mat4, []mgl32.Mat4, []float32)) {
	// The guard block must be unchanged.
	dst, vertices, palette := allocateGuarded[Posed](t, t.count+1), allocateGuarded[Block](t, t.count), t.affine(20)
	guardBlock, influences := dst[t.count], t.influences(len(palette))
	for i := range vertices {
		for lane, normal := range []mgl32.Vec3{{}, {1e-9, 0, 2e-9}, {0, -3e9, 1e9}} {
			vertices[i].Set(lane, mgl32.Vec3{t.signed(), t.signed(), t.signed()}, normal)
		}
	}
	span := NewSpan(0, vertices, func(vertex int) []Influence { return influences[vertex] })
	skin(&Skinner{Set: t.Set}, dst, &span, palette, nil, nil)
	t.Fence()

	if dst[t.count] != guardBlock {
		t.Error("the block after the span was written")
	}
	for vertex := range influences {
		var m mgl64.Mat4
		for _, influence := range influences[vertex] {
			m = m.Add(widenMatrix(palette[influence.Joint]).Mul(float64(influence.Weight)))
		}
		in, out, lane := &vertices[vertex/BlockSize], &dst[vertex/BlockSize], vertex%BlockSize
		got, expected := out.Position(lane), m.Mul4x1(vectorAt(in, 0, lane).Vec4(1)).Vec3()
		t.expectNear(got[:], expected[:], roundingTolerance, "position", vertex)
		t.checkNormal(out, m.Mat3().Mul3x1(vectorAt(in, 3, lane)), vertex)
	}
}

func (t trial) checkNormal(out *Posed, expected mgl64.Vec3, vertex int) {
	t.Helper()
	// Half a step of the 10 bits, and the error that Intel allows the least precise rsqrt in use, which is AVX2's.
	tolerance := 0.5/normalScale + 1.5*math.Pow(2, -12)
	if expected == (mgl64.Vec3{}) {
		tolerance = 0
	} else {
		expected = expected.Normalize()
	}
	got := out.Normal(vertex % BlockSize)
	t.expectNear(got[:], expected[:], tolerance, "normal", vertex)
	if packed := out.Normals[vertex%BlockSize]; packed>>30 != 0 {
		t.Fatalf("normal %d is %#x, with bits above its fields", vertex, packed)
	}
}

// An rsqrt that is too large would carry from one field of a packed normal into the next.
func TestSkinPacksAxisAlignedNormals(t *testing.T) {
	runTrials(t, func(t trial) {
		dst, vertices := allocateGuarded[Posed](t, t.count), allocateGuarded[Block](t, t.count)
		for vertex := range t.count * BlockSize {
			var normal mgl32.Vec3
			normal[vertex%3] = 4 * t.signed()
			vertices[vertex/BlockSize].Set(vertex%BlockSize, mgl32.Vec3{}, normal)
		}
		span := NewSpan(0, vertices, func(int) []Influence { return []Influence{{0, 1}} })
		(&Skinner{Set: t.Set}).Skin(dst, &span, []mgl32.Mat4{identity}, nil, nil)
		for vertex := range t.count * BlockSize {
			got, expected := dst[vertex/BlockSize].Normal(vertex%BlockSize), vectorAt(&vertices[vertex/BlockSize], 3, vertex%BlockSize).Normalize()
			t.expectNear(got[:], expected[:], roundingTolerance, "normal", vertex)
		}
	})
}

func TestMorph(t *testing.T) {
	runTrials(t, func(t trial) {
		vertices, deltas, weight := allocateGuarded[Block](t, 2*t.count+1), allocateGuarded[Block](t, t.count), t.signed()
		var blocks []uint32
		for _, block := range t.Perm(len(vertices))[:t.count] {
			blocks = append(blocks, uint32(block))
		}
		before := slices.Clone(vertices)
		t.morph(vertices, deltas, blocks, weight)
		for block := range vertices {
			i := slices.Index(blocks, uint32(block))
			if i < 0 {
				if vertices[block] != before[block] {
					t.Fatalf("block %d was written, but is not listed", block)
				}
				continue
			}
			for r, row := range before[block] {
				var expected [BlockSize]float64
				for lane, x := range row {
					expected[lane] = float64(x) + float64(weight)*float64(deltas[i][r][lane])
				}
				t.expectNear(vertices[block][r][:], expected[:], roundingTolerance, "a row of block", block)
			}
		}
	})
}
