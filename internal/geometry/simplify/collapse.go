package simplify

// pinchPenalty multiplies the cost of a collapse that changes the topology, such as one that flattens a limb.
// Closing a hole, which happens on an edge with one triangle, is exempt.
const pinchPenalty = 4

// tryCollapse collapses an edge unless that flips a triangle, passes costLimit or removes all triangleCount triangles.
// It returns the number of triangles that it removed.
func (s *simplifier) tryCollapse(c candidate, costLimit float32, triangleCount int) int {
	sharedCount, isPinch := s.inspectEdge(c.from, c.to)
	if sharedCount == 0 || sharedCount >= triangleCount || isPinch && sharedCount > 1 && c.cost*pinchPenalty > costLimit {
		return 0
	}
	var q quadric
	a, b := &s.clusters[c.from], &s.clusters[c.to]
	sumQuadrics(&q, a, b)
	from, to := s.positions[c.from], s.positions[c.to]
	for attempt, position := range [...]vector{q.minimizeNearEdge(from, to), from, to} {
		quadricError := q.evaluate(position)
		if attempt > 0 && s.getCost(c.from, c.to, quadricError) > costLimit || s.causesFlip(c.from, c.to, position) || s.causesFlip(c.to, c.from, position) {
			continue
		}
		s.maxQuadricError = max(s.maxQuadricError, quadricError/(a.area+b.area+tiny))
		s.isFragmented = s.isFragmented || s.isComponentRemoved(c.from, c.to)
		s.collapse(c.from, c.to, position)
		if isPinch {
			return sharedCount + s.removeDuplicates(c.from, c.to)
		}
		return sharedCount
	}
	return 0
}

// inspectEdge returns the number of triangles on an edge, and whether its ends have other common neighbours than the
// third vertices of those (the link condition fails) or it belongs to a tetrahedron.
func (s *simplifier) inspectEdge(from, to uint32) (sharedCount int, isPinch bool) {
	s.mark++
	for _, index := range s.getRing(from) {
		if t := &s.triangles[index]; !t.removed {
			s.marks[t.vertices[0]], s.marks[t.vertices[1]], s.marks[t.vertices[2]] = s.mark, s.mark, s.mark
			if t.findCorner(to) >= 0 {
				sharedCount++
			}
		}
	}
	commonCount := 0
	s.marks[from], s.marks[to] = 0, 0
	for _, index := range s.getRing(to) {
		if t := &s.triangles[index]; !t.removed {
			for _, vertex := range &t.vertices {
				if s.marks[vertex] == s.mark {
					s.marks[vertex] = 0
					commonCount++
				}
			}
		}
	}
	return sharedCount, commonCount > sharedCount || sharedCount == 2 && s.rings[from].count == 3 && s.rings[to].count == 3
}

// causesFlip reports whether moving vertex to position turns over a triangle that survives its collapse with other.
func (s *simplifier) causesFlip(vertex, other uint32, position vector) bool {
	const minCosine = 0.2
	oldPosition, mergedNormal := s.positions[vertex], s.clusters[vertex].areaNormal.add(s.clusters[other].areaNormal)
	for _, index := range s.getRing(vertex) {
		t := &s.triangles[index]
		if t.removed || t.findCorner(other) >= 0 {
			continue
		}
		corner := t.findCorner(vertex)
		next, previous := t.vertices[nextCorner[corner]], t.vertices[previousCorner[corner]]
		b, edge := s.positions[next], s.positions[previous].sub(s.positions[next])
		before, after := edge.cross(oldPosition.sub(b)), edge.cross(position.sub(b))
		beforeSquared, afterSquared, product := before.lengthSquared(), after.lengthSquared(), before.dot(after)
		if beforeSquared == 0 {
			continue
		}
		if product <= 0 || product*product < minCosine*minCosine*beforeSquared*afterSquared || afterSquared < 1e-8*beforeSquared {
			return true
		}
		// Several small rotations can add up to a flip, so also compare with the input surface.
		surfaceNormal := mergedNormal.add(s.clusters[next].areaNormal).add(s.clusters[previous].areaNormal)
		if len(s.triangles) > 8 && after.dot(surfaceNormal) <= 0 && before.dot(surfaceNormal) > 0 {
			return true
		}
	}
	return false
}

// collapse merges vertex from into vertex to, at position.
func (s *simplifier) collapse(from, to uint32, position vector) {
	edge := s.positions[to].sub(s.positions[from])
	t := float32(clamp01(position.sub(s.positions[from]).dot(edge) / (edge.lengthSquared() + tiny)))
	a, b := &s.clusters[from], &s.clusters[to]
	share := float32(a.area / (a.area + b.area + tiny))
	s.mergeWedges(from, to, surfaceLayer, t)
	// The mean normal of a cluster shades its large triangles better than the normal at its position.
	s.mergeWedges(from, to, normalLayer, float32(b.shadingArea/(a.shadingArea+b.shadingArea+tiny)))
	for _, index := range s.getRing(from) {
		if triangle := &s.triangles[index]; triangle.findCorner(to) >= 0 {
			triangle.removed = true
		} else if !triangle.removed {
			triangle.vertices[triangle.findCorner(from)] = to
		}
	}
	b.faces.addScaled(&a.faces, 1)
	if a.hasEdges {
		b.edges.addScaled(&a.edges, 1)
		b.hasEdges = true
	}
	for i, value := range &a.signal {
		b.signal[i] += (value - b.signal[i]) * share
	}
	if s.getSourcePosition(a.source).sub(position).lengthSquared() < s.getSourcePosition(b.source).sub(position).lengthSquared() {
		b.source, b.morph = a.source, a.morph
	}
	b.area, b.shadingArea, b.areaNormal = b.area+a.area, b.shadingArea+a.shadingArea, b.areaNormal.add(a.areaNormal)
	s.positions[to], s.parents[from] = position, to
	s.locks[from], s.locks[to] = s.pass, s.pass
}

// mergeWedges interpolates, at parameter t of the edge, each pair of wedges that a triangle on the edge joins.
// The other wedges at its ends keep their values, and so stay inside their charts.
func (s *simplifier) mergeWedges(from, to uint32, layer int, t float32) {
	type pair struct {
		from, to uint32
		value    wedgeValue
	}
	var pairs [2]pair
	pairCount, wedges, ring := 0, s.layers[layer], s.getRing(from)
	for _, index := range ring {
		triangle := &s.triangles[index]
		if corner := triangle.findCorner(to); corner >= 0 && !triangle.removed && pairCount < len(pairs) {
			p := &pairs[pairCount]
			p.from, p.to = triangle.wedges[layer][triangle.findCorner(from)], triangle.wedges[layer][corner]
			if pairCount == 0 || p.from != pairs[0].from || p.to != pairs[0].to {
				p.value = wedges[p.from].value
				p.value.interpolate(&wedges[p.to].value, t)
				pairCount++
			}
		}
	}
	// Where a seam ends on the edge, the second pair shares one wedge with the first, and only its other one changes.
	switch second := &pairs[1]; {
	case pairCount < 2:
	case second.from == pairs[0].from:
		wedges[second.to].value, pairCount = second.value, 1
	case second.to == pairs[0].to:
		wedges[second.from].value, pairCount = second.value, 1
	}
	for i := range pairCount {
		p := &pairs[i]
		if wedges[p.to].value = p.value; t < 0.5 {
			wedges[p.to].source = wedges[p.from].source
		}
		for _, index := range ring {
			for corner, wedge := range &s.triangles[index].wedges[layer] {
				if wedge == p.from {
					s.triangles[index].wedges[layer][corner] = p.to
				}
			}
		}
	}
}

// removeDuplicates removes each triangle that the collapse of from into to made equal to another, and returns their number.
func (s *simplifier) removeDuplicates(from, to uint32) (removedCount int) {
	for _, index := range s.getRing(from) {
		t := &s.triangles[index]
		for _, otherIndex := range s.getRing(to) {
			other := &s.triangles[otherIndex]
			if t.removed || other.removed {
				continue
			}
			corner := t.findCorner(to)
			next, previous := other.findCorner(t.vertices[nextCorner[corner]]), other.findCorner(t.vertices[previousCorner[corner]])
			if next >= 0 && previous >= 0 && (s.mesh.DoubleSided || nextCorner[next] == previous) {
				t.removed = true
				removedCount++
			}
		}
	}
	return removedCount
}
