package render

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sinew/sinew/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The reference model is one allocation flag per unit.
func TestFreeListMatchesReference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var used [40]bool
		var allocations []span
		free := freeList{{0, len(used)}}
		mark := func(s span, allocated bool) {
			for i := s.start; i < s.end; i++ {
				if used[i] == allocated {
					t.Fatalf("unit %d of %v is allocated or freed twice", i, s)
				}
				used[i] = allocated
			}
		}
		for range 50 {
			if size := rapid.IntRange(-9, 9).Draw(t, "size"); size > 0 && free.find(size) >= 0 {
				allocations = append(allocations, free.take(free.find(size), size))
				mark(allocations[len(allocations)-1], true)
			} else if i := -size; i >= 0 && i < len(allocations) {
				mark(allocations[i], false)
				free.add(allocations[i])
				allocations = slices.Delete(allocations, i, i+1)
			}
			var expected freeList
			for i := range used {
				if !used[i] && (i == 0 || used[i-1]) {
					expected = append(expected, span{start: i})
				}
				if !used[i] {
					expected[len(expected)-1].end = i + 1
				}
			}
			if !slices.Equal(free, expected) {
				t.Fatalf("the free list is %v, expected %v", free, expected)
			}
		}
	})
}
