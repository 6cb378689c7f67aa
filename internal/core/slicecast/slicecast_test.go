package slicecast

import (
	"math"
	"slices"
	"testing"
)

func TestFiniteChecksEveryIndex(t *testing.T) {
	for length := range 20 {
		values := slices.Repeat([]float32{-math.MaxFloat32}, length)
		if !Finite(values) {
			t.Errorf("Finite(%v) is false, expected true", values)
		}
		for i := range values {
			for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
				if values[i] = float32(bad); Finite(values) {
					t.Errorf("Finite(%v) is true, expected false", values)
				}
			}
			values[i] = math.SmallestNonzeroFloat32
		}
	}
}

func TestCastDropsPartialElement(t *testing.T) {
	if got, expected := Cast[[2]float32]([]float32{1, 2, 3, 4, 5}), [][2]float32{{1, 2}, {3, 4}}; !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}
