package simplify

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// measureACMR returns the average cache misses for each triangle, in a FIFO of 16 vertices.
func measureACMR(indices []uint32) float64 {
	var missed []uint32
	for _, index := range indices {
		if !slices.Contains(missed[max(len(missed)-16, 0):], index) {
			missed = append(missed, index)
		}
	}
	return float64(len(missed)) / float64(len(indices)/3)
}

func TestOptimizeVertexCacheLowersACMR(t *testing.T) {
	mesh := newFlatGrid(48)
	triangles := slices.Collect(slices.Chunk(mesh.Indices, 3))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(triangles), reflect.Swapper(triangles))
	shuffled := slices.Concat(triangles...)
	ordered := OptimizeVertexCache(shuffled, len(mesh.Positions))
	// The limit for a large grid is 0.5, and rows in order give 1.
	if acmr := measureACMR(ordered); acmr > 0.75 {
		t.Errorf("ACMR is %v, from %v, expected at most 0.75", acmr, measureACMR(shuffled))
	}
	if !slices.EqualFunc(slices.SortedFunc(slices.Chunk(ordered, 3), slices.Compare), slices.SortedFunc(slices.Chunk(shuffled, 3), slices.Compare), slices.Equal) {
		t.Error("the reordered triangles differ from the input")
	}
}

func TestLevelsAreInVertexCacheOrder(t *testing.T) {
	if acmr := measureACMR(buildNonEmptyChain(t, newSphere(48))[1].Indices); acmr > 0.8 {
		t.Errorf("ACMR is %v, expected at most 0.8", acmr)
	}
}
