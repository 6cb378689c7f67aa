package simplify

import (
	"math"
	"slices"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// A candidate is an edge with the cost of collapsing it.
type candidate struct {
	from, to uint32
	cost     float32
}

// reduceTo collapses edges until at most target triangles remain, or hardly any edge can collapse.
func (s *simplifier) reduceTo(target int) {
	// A pass takes the cheapest fraction of the edges. Small meshes can afford an order that is closer to greedy.
	for widening := 1; len(s.triangles) > target; {
		count := len(s.triangles)
		s.findCandidates()
		fraction := 0.4
		if count <= 2*coarseTriangleCount {
			fraction = 0.12
		}
		costLimit, rank := float32(math.Inf(1)), int(fraction*float64(widening*len(s.candidates)))+widening-1
		if rank < len(s.candidates) {
			costLimit = s.candidates[rank].cost
		}
		s.runPass(target, costLimit)
		// Every pass either removes a fixed fraction of the triangles or widens the next, so the total time is linear.
		switch removedCount := count - len(s.triangles); {
		case removedCount > count/64:
			widening = max(widening/2, 1)
		case rank >= len(s.candidates):
			return
		default:
			widening *= 2
		}
	}
}

// findCandidates lists each edge once, in order of cost.
func (s *simplifier) findCandidates() {
	s.candidates = slices.Grow(s.candidates[:0], len(s.triangles)*3/2)
	var q quadric
	for _, from := range s.liveVertices {
		timeslice.Yield()
		if s.rings[from].count > maxRingSize {
			continue
		}
		s.mark++
		for _, index := range s.getRing(from) {
			for _, to := range &s.triangles[index].vertices {
				if to <= from || s.marks[to] == s.mark || s.rings[to].count > maxRingSize {
					continue
				}
				s.marks[to] = s.mark
				sumQuadrics(&q, &s.clusters[from], &s.clusters[to])
				quadricError := q.evaluate(q.minimizeNearEdge(s.positions[from], s.positions[to]))
				s.candidates = append(s.candidates, candidate{from, to, s.getCost(from, to, quadricError)})
			}
		}
	}
	s.sortCandidates()
}

// sortCandidates is a stable radix sort on the exponent and the first 8 mantissa bits of the cost.
func (s *simplifier) sortCandidates() {
	s.sortedCandidates = slices.Grow(s.sortedCandidates[:0], len(s.candidates))[:len(s.candidates)]
	for _, shift := range [...]int{15, 23} {
		var offsets [256]uint32
		for i := range s.candidates {
			offsets[uint8(math.Float32bits(s.candidates[i].cost)>>shift)]++
		}
		var sum uint32
		for digit, count := range &offsets {
			offsets[digit], sum = sum, sum+count
		}
		for _, c := range s.candidates {
			offset := &offsets[uint8(math.Float32bits(c.cost)>>shift)]
			s.sortedCandidates[*offset] = c
			*offset++
		}
		s.candidates, s.sortedCandidates = s.sortedCandidates, s.candidates
	}
}

// runPass collapses candidates up to costLimit. A vertex takes part in one collapse, so costs and rings stay valid.
func (s *simplifier) runPass(target int, costLimit float32) {
	s.pass++
	count := len(s.triangles)
	for _, c := range s.candidates {
		timeslice.Yield()
		if count <= target || c.cost > costLimit*1.01 {
			break
		}
		if s.locks[c.from] != s.pass && s.locks[c.to] != s.pass {
			count -= s.tryCollapse(c, costLimit, count)
		}
	}
	s.rebuildRings()
}
