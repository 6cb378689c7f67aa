package draco

// The orders in which a mesh's attribute values may be stored.
const (
	depthFirstTraversal = iota
	predictionDegreeTraversal
)

// A traversal maps between a corner table's corners and the indices of an attribute's values, of which each vertex has one.
type traversal struct {
	*cornerTable
	valueCorners []uint32 // by value: the corner at which it was first visited
	cornerValues []uint32 // by corner
	pointValues  []uint32 // by point
}

// A traverser is the state of a traversal in progress.
type traverser struct {
	traversal
	vertexValues  []uint32 // by vertex: 1 + its value, or 0 until it is visited
	isFaceVisited []bool
}

// getTraversal returns the cached traversal of table by method.
func (d *Decoder) getTraversal(table *cornerTable, method int) *traversal {
	if table.traversals[method] != nil {
		return table.traversals[method]
	}
	vertexCount, faceCount := len(table.isInterior), len(table.vertices)/4
	t := &traverser{vertexValues: d.allocateZeroed(vertexCount, 1), isFaceVisited: d.allocateFlags(faceCount)}
	t.cornerTable, t.valueCorners, t.isFaceVisited[0] = table, d.allocateUninitialized(vertexCount, 1)[:0], true
	t.cornerValues = d.allocateUninitialized(faceCount, 4)
	if method == depthFirstTraversal {
		t.traverseDepthFirst(t.cornerValues[:0]) // The stack is done with before cornerValues is filled.
	} else {
		t.traverseByPredictionDegree(d)
	}
	for corner := firstCorner; corner < len(table.vertices); corner += 4 {
		values, vertices := (*[3]uint32)(t.cornerValues[corner:]), (*[3]uint32)(table.vertices[corner:])
		values[0], values[1], values[2] = t.vertexValues[vertices[0]]-1, t.vertexValues[vertices[1]]-1, t.vertexValues[vertices[2]]-1
	}
	t.pointValues = d.allocateUninitialized(d.geometry.PointCount, 1)
	for point, corner := range d.connectivity.pointCorners {
		t.pointValues[point] = t.cornerValues[corner]
	}
	table.traversals[method] = &t.traversal
	return &t.traversal
}

// visitVertex gives the vertex of corner the next value, unless it has one, and reports whether it did.
func (t *traverser) visitVertex(corner uint32) bool {
	value := &t.vertexValues[t.vertices[corner]]
	if *value != 0 {
		return false
	}
	t.valueCorners = append(t.valueCorners, corner)
	*value = uint32(len(t.valueCorners))
	return true
}

func (t *traverser) traverseDepthFirst(stack []uint32) {
	opposites, isVisited := t.opposites, t.isFaceVisited
	for start := uint32(firstCorner); int(start) < len(opposites); start += 4 {
		if isVisited[start/4] {
			continue
		}
		t.visitVertex(start + 1)
		t.visitVertex(start + 2)
		for stack = append(stack, start); len(stack) > 0; {
			corner := stack[len(stack)-1]
			for stack = stack[:len(stack)-1]; !isVisited[corner/4]; {
				isVisited[corner/4] = true
				right := opposites[getNextCorner(corner)]
				if t.visitVertex(corner) && t.isInterior[t.vertices[corner]] {
					corner = right
					continue
				}
				left := opposites[getPreviousCorner(corner)]
				if corner = left; !isVisited[right/4] {
					if corner = right; !isVisited[left/4] {
						stack = append(stack, left)
					}
				}
			}
		}
	}
}

// traverseByPredictionDegree prefers faces whose tip is visited, and then those whose tip several faces can predict.
func (t *traverser) traverseByPredictionDegree(d *Decoder) {
	const priorityCount = 3
	var stacks [priorityCount][]uint32
	for i := range stacks {
		stacks[i] = d.allocateUninitialized(len(t.isFaceVisited), 2)[:0]
	}
	isPredicted := d.allocateFlags(len(t.vertexValues))
	pushCorner := func(corner uint32) {
		if t.isFaceVisited[corner/4] {
			return
		}
		priority := 0
		if vertex := t.vertices[corner]; t.vertexValues[vertex] == 0 {
			if priority = 2; isPredicted[vertex] {
				priority = 1
			}
			isPredicted[vertex] = true
		}
		stacks[priority] = append(stacks[priority], corner)
	}
	for start := uint32(firstCorner); int(start) < len(t.opposites); start += 4 {
		if t.isFaceVisited[start/4] {
			continue
		}
		t.visitVertex(start + 1)
		t.visitVertex(start + 2)
		stacks[0] = append(stacks[0], start)
		for priority := 0; priority < priorityCount; {
			stack := stacks[priority]
			if len(stack) == 0 {
				priority++
				continue
			}
			corner := stack[len(stack)-1]
			if stacks[priority] = stack[:len(stack)-1]; !t.isFaceVisited[corner/4] {
				t.isFaceVisited[corner/4], priority = true, 0
				t.visitVertex(corner)
				pushCorner(t.opposites[getPreviousCorner(corner)])
				pushCorner(t.opposites[getNextCorner(corner)])
			}
		}
	}
}
