package draco

// A corner's index is 4 × its face + 0, 1 or 2, so that no division is needed. Faces are numbered from 1: the corners of
// face 0 mean "none", and stay in that face under every function below.
const firstCorner = 4

func getNextCorner(corner uint32) uint32     { return corner ^ 0b10_11_01>>(corner&3*2)&3 }
func getPreviousCorner(corner uint32) uint32 { return corner ^ 0b11_01_10>>(corner&3*2)&3 }

// A cornerTable is a manifold triangle mesh: that of the positions, or that mesh cut along an attribute's seams.
type cornerTable struct {
	vertices   []uint32 // by corner
	opposites  []uint32 // by corner: the corner across the opposite edge
	isInterior []bool   // by vertex: whether its faces form a closed fan

	traversals [2]*traversal // by method, once computed
}

// swingLeft returns the same vertex's corner in the face to the left.
func (t *cornerTable) swingLeft(corner uint32) uint32 {
	return getNextCorner(t.opposites[getNextCorner(corner)])
}

func (t *cornerTable) swingRight(corner uint32) uint32 {
	return getPreviousCorner(t.opposites[getPreviousCorner(corner)])
}

// connectivity is the result of Edgebreaker decoding.
type connectivity struct {
	cornerTable
	leftmostCorners []uint32       // by vertex; 0 for one that was merged into another
	attributeTables []*cornerTable // by the stream's attribute data ID
	pointCorners    []uint32       // by point: one of its corners
}
