package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// A trial is one call of a kernel on random data.
type trial struct {
	*testing.T
	*Set
	*rand.Rand
	count  int
	offset int // the offset of its slices from a cache line, in bytes
}

// runTrials runs a test for every set, on none, one and odd numbers of items, at several alignments.
func runTrials(t *testing.T, test func(trial)) {
	for _, set := range Sets {
		for _, count := range []int{0, 1, 2, 7, 33} {
			for _, offset := range []int{0, 4, 48} {
				t.Run(fmt.Sprintf("%s/count=%d/skew=%d", set.Name, count, offset), func(t *testing.T) {
					test(trial{t, set, rand.New(rand.NewPCG(uint64(count), uint64(offset))), count, offset})
				})
			}
		}
	}
}

// allocateGuarded returns n values of random floats between guard regions. The test fails if a guard is written, and since guards
// contain NaNs, so does any result that reads one.
func allocateGuarded[T any](t trial, n int) []T {
	const margin, poison = 256, 0x7fc0beef
	var zero T
	first := margin + t.offset/4
	end := first + n*int(unsafe.Sizeof(zero))/4
	words := AllocateAligned[uint32](end + margin)
	for i := range words {
		words[i] = poison
		if first <= i && i < end {
			words[i] = math.Float32bits(t.signed())
		}
	}
	t.Cleanup(func() {
		for i, word := range words {
			if (i < first || i >= end) && word != poison {
				t.Fatalf("byte %d of a %T of %d bytes was written", 4*(i-first), []T{}, 4*(end-first))
			}
		}
	})
	return unsafe.Slice((*T)(unsafe.Pointer(&words[first])), n)
}

// signed returns a number between -1 and 1.
func (t trial) signed() float32 { return 2*t.Float32() - 1 }

// affine returns random matrices whose last row is 0, 0, 0, 1.
func (t trial) affine(n int) []mgl32.Mat4 {
	matrices := allocateGuarded[mgl32.Mat4](t, n)
	for i := range matrices {
		matrices[i].SetRow(3, mgl32.Vec4{3: 1})
	}
	return matrices
}

// roundingTolerance is the error allowed in a result of about 1: some 16 roundings of a float32.
const roundingTolerance = 2e-6

// expectNear fails unless each of got is within tolerance of expected: absolute up to 1, and relative above.
func (t trial) expectNear(got []float32, expected []float64, tolerance float64, label string, item int) {
	t.Helper()
	for i := range expected {
		if !(math.Abs(float64(got[i])-expected[i]) <= tolerance*max(1, math.Abs(expected[i]))) {
			t.Fatalf("%s %d is %v, expected %v", label, item, got, expected)
		}
	}
}

func widenMatrix(m mgl32.Mat4) (w mgl64.Mat4) {
	for i, x := range m {
		w[i] = float64(x)
	}
	return w
}

func widenVector(v mgl32.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])}
}
