package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

func TestSkinWithNormalPalette(t *testing.T) {
	runTrials(t, func(t trial) { checkNormalPass(t, (*Skinner).Skin) })
}

func TestStreamWithNormalPalette(t *testing.T) {
	runTrials(t, func(t trial) { checkNormalPass(t, (*Skinner).Stream) })
}

func checkNormalPass(t trial, skin func(*Skinner, []Posed, *Span, []mgl32.Mat4, []mgl32.Mat4, []float32)) {
	dst, vertices, palette, normalPalette := allocateGuarded[Posed](t, t.count+1), allocateGuarded[Block](t, t.count), t.affine(20), t.affine(20)
	influences, firstPass := t.influences(len(palette)), slices.Clone(dst)
	span := NewSpan(0, vertices, func(vertex int) []Influence { return influences[vertex] })
	skin(&Skinner{Set: t.Set}, firstPass, &span, palette, nil, nil)
	skin(&Skinner{Set: t.Set}, dst, &span, palette, normalPalette, nil)
	t.Fence()

	if dst[t.count] != firstPass[t.count] {
		t.Error("the block after the span was written")
	}
	for vertex := range influences {
		var blended mgl64.Mat4
		for _, influence := range influences[vertex] {
			blended = blended.Add(widenMatrix(normalPalette[influence.Joint]).Mul(float64(influence.Weight)))
		}
		block, lane := vertex/BlockSize, vertex%BlockSize
		out := dst[block]
		if actual, expected := out.Position(lane), firstPass[block].Position(lane); actual != expected {
			t.Fatalf("position %d is %v, expected %v as without a normal palette", vertex, actual, expected)
		}
		if handedness := blended[handednessElement]; math.Abs(handedness) > roundingTolerance && out.IsMirrored(lane) != (handedness < 0) {
			t.Fatalf("IsMirrored of vertex %d is %v for a handedness of %v", vertex, out.IsMirrored(lane), handedness)
		}
		out.Normals[lane] &^= mirroredBit
		t.checkNormal(&out, blended.Mat3().Mul3x1(vectorAt(&vertices[block], 3, lane)), vertex)
	}
}

func TestAppendNormalPalette(t *testing.T) {
	rotation := mgl32.HomogRotate3D(1, mgl32.Vec3{1, 2, 3}.Normalize())
	similarity := mgl32.Translate3D(1, 2, 3).Mul4(rotation).Mul4(mgl32.Scale3D(0.01, 0.01, 0.01))
	if result := AppendNormalPalette(nil, []mgl32.Mat4{identity, similarity, mgl32.Scale3D(0, 0, 0), mgl32.Scale3D(1, 1.00001, 1)}); len(result) != 0 {
		t.Errorf("a palette of similarities has %d normal matrices, expected none", len(result))
	}
	normal := mgl32.Vec3{1, 2, 2}
	for name, c := range map[string]struct {
		matrix         mgl32.Mat4
		expectedNormal mgl32.Vec3
		handedness     float32
	}{
		"stretched":                {mgl32.Scale3D(4, 1, 1), mgl32.Vec3{0.25, 2, 2}, 1},
		"mirrored":                 {mgl32.Scale3D(-1, 1, 1), mgl32.Vec3{-1, 2, 2}, -1},
		"negative uniform scale":   {mgl32.Scale3D(-2, -2, -2), mgl32.Vec3{-1, -2, -2}, -1},
		"flattened":                {mgl32.Scale3D(1, 0, 1), mgl32.Vec3{0, 1, 0}, 0},
		"sheared, columns of unit": {mgl32.Mat3{1, 0, 0, 0.6, 0.8, 0, 0, 0, 1}.Mat4(), mgl32.Vec3{1, 1.75, 2}, 1},
	} {
		result := AppendNormalPalette(nil, []mgl32.Mat4{similarity, c.matrix})
		if len(result) != 2 {
			t.Fatalf("%s: there are %d normal matrices, expected 2", name, len(result))
		}
		if actual, expected := result[0].Mat3(), similarity.Mat3(); !actual.ApproxEqualThreshold(expected, 1e-4) {
			t.Errorf("%s: the normal matrix of a similarity is %v, expected %v", name, actual, expected)
		}
		actual, expected := result[1].Mat3().Mul3x1(normal).Normalize(), c.expectedNormal.Normalize()
		if !(actual.Sub(expected).Len() < 1e-6) || result[1][handednessElement] != c.handedness {
			t.Errorf("%s: the normal is %v and the handedness %v, expected %v and %v", name, actual, result[1][handednessElement], expected, c.handedness)
		}
	}
}
