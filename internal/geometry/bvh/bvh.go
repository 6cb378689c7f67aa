package bvh

import "github.com/sinew/sinew/asset"

// A Tree is a bounding volume hierarchy over indexed primitives: a primitive's triangles, or a model's parts.
type Tree struct {
	Nodes      []Node
	Primitives []uint32
}

// A Node is a leaf with Count primitives from First on or, if Count is 0, has two children from node First on.
type Node struct {
	Box          asset.Bounds
	First, Count uint32
}

const leafSize = 6

// New reorders boxes, which has one for each primitive.
func New(boxes []asset.Bounds) *Tree {
	t := &Tree{Nodes: make([]Node, 1, len(boxes)/2+1), Primitives: make([]uint32, len(boxes))}
	for i := range t.Primitives {
		t.Primitives[i] = uint32(i)
	}
	t.split(0, boxes, 0)
	return t
}

// split builds node from the primitives at first onward, with a midpoint split on their longest axis.
func (t *Tree) split(node int, boxes []asset.Bounds, first int) {
	bounds := asset.EmptyBounds()
	if len(boxes) <= leafSize {
		for i := range boxes {
			bounds.Merge(boxes[i])
		}
		t.Nodes[node] = Node{bounds, uint32(first), uint32(len(boxes))}
		return
	}
	// A sample of the centroids is enough to choose the split plane.
	for i := 0; i < len(boxes); i += len(boxes)/64 + 1 {
		bounds.Add(boxes[i].Center())
	}
	axis, size := 0, bounds.Size()
	for other, length := range size {
		if length > size[axis] {
			axis = other
		}
	}
	primitives, splitPlane, leftCount := t.Primitives[first:], bounds.Min[axis]+bounds.Max[axis], 0
	for i := range boxes {
		if boxes[i].Min[axis]+boxes[i].Max[axis] < splitPlane {
			boxes[i], boxes[leftCount], primitives[i], primitives[leftCount] = boxes[leftCount], boxes[i], primitives[leftCount], primitives[i]
			leftCount++
		}
	}
	if leftCount == 0 || leftCount == len(boxes) {
		leftCount = len(boxes) / 2
	}
	left := len(t.Nodes)
	t.Nodes = append(t.Nodes, Node{}, Node{})
	t.split(left, boxes[:leftCount], first)
	t.split(left+1, boxes[leftCount:], first+leftCount)
	bounds = t.Nodes[left].Box
	bounds.Merge(t.Nodes[left+1].Box)
	t.Nodes[node] = Node{Box: bounds, First: uint32(left)}
}
