package simplify

import "github.com/sinew/sinew/internal/core/timeslice"

// vertexCacheSize is the FIFO size that the order is tuned for. The order also suits larger caches.
const vertexCacheSize = 16

// OptimizeVertexCache returns the triangles of indices in an order that reuses transformed vertices, by the Tipsify
// algorithm of Sander, Nehab and Barczak. Each triangle keeps its first corner. Indices must be below vertexCount.
func OptimizeVertexCache(indices []uint32, vertexCount int) []uint32 {
	indices = indices[:len(indices)/3*3]
	// The triangles at vertex v are adjacency[offsets[v]:offsets[v+1]], and liveCounts[v] of them are not yet emitted.
	liveCounts, offsets, adjacency := make([]int32, vertexCount), make([]int32, vertexCount+1), make([]uint32, len(indices))
	for _, vertex := range indices {
		liveCounts[vertex]++
	}
	var end int32
	for vertex, count := range liveCounts {
		end += count
		offsets[vertex] = end
	}
	offsets[vertexCount] = end
	for i := len(indices) - 1; i >= 0; i-- {
		offsets[indices[i]]--
		adjacency[offsets[indices[i]]] = uint32(i / 3)
	}

	ordered, deadEnds := make([]uint32, 0, len(indices)), make([]uint32, 0, len(indices))
	emitted, timestamps := make([]bool, len(indices)/3), make([]int32, vertexCount)
	now, cursor, center := int32(vertexCacheSize+1), 0, -1
	for len(ordered) < len(indices) {
		timeslice.Yield()
		for ; center < 0 && len(deadEnds) > 0; deadEnds = deadEnds[:len(deadEnds)-1] {
			if vertex := deadEnds[len(deadEnds)-1]; liveCounts[vertex] > 0 {
				center = int(vertex)
			}
		}
		for ; center < 0; cursor++ {
			if liveCounts[indices[cursor]] > 0 {
				center = int(indices[cursor])
			}
		}
		fanStart := len(ordered)
		for _, triangle := range adjacency[offsets[center]:offsets[center+1]] {
			if emitted[triangle] {
				continue
			}
			emitted[triangle] = true
			for _, vertex := range indices[3*triangle:][:3] {
				ordered, deadEnds = append(ordered, vertex), append(deadEnds, vertex)
				if liveCounts[vertex]--; now-timestamps[vertex] > vertexCacheSize {
					timestamps[vertex] = now
					now++
				}
			}
		}
		// The next centre is the oldest vertex of this fan that will still be cached when its own fan is complete.
		center = -1
		bestPriority := int32(-1)
		for _, vertex := range ordered[fanStart:] {
			priority := now - timestamps[vertex]
			if priority+2*liveCounts[vertex] > vertexCacheSize {
				priority = 0
			}
			if liveCounts[vertex] > 0 && priority > bestPriority {
				center, bestPriority = int(vertex), priority
			}
		}
	}
	return ordered
}
