package render

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortItemsIsStableFromFarToNear(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{0, 1, 63, 64, 1000} {
		var list transparentList
		var expected []int32
		for i := range count {
			depths := [...]float64{0, math.Copysign(0, -1), float64(random.IntN(5) - 2), random.NormFloat64(), 1e9 * random.NormFloat64()}
			list.items, expected = append(list.items, transparentItem{depth: float32(depths[random.IntN(len(depths))])}), append(expected, int32(i))
		}
		slices.SortStableFunc(expected, func(a, b int32) int { return cmp.Compare(list.items[b].depth, list.items[a].depth) })
		list.sortItems()
		if !slices.EqualFunc(list.keys, expected, func(key depthKey, index int32) bool { return key.index == index }) {
			t.Errorf("the keys of %d items are %v, expected the indices %v", count, list.keys, expected)
		}
	}
}
