package kernel

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

// A Tree converts a skeleton's local transforms to matrices, a palette and bounds.
//
// Its methods take a slice of matrices that is one longer than the skeleton: element 0 is model space, which serves
// as the parent of every root and as node -1, and node n is at n+1.
type Tree struct {
	// Boxes are transformed by the matrices that [Set.World] fills.
	Boxes Boxes

	nodes        int
	links        []link
	joints       []uint32 // byte offsets, like those below
	inverseBinds []mgl32.Mat4
}

// A link contains byte offsets, ready for the assembly.
type link struct{ world, parent uint32 }

func worldOffset(node int) uint32 { return uint32(node+1) * matrixBytes }

// NewTree takes each node's parent, which is an earlier node or -1.
func NewTree(parents []int) *Tree {
	depths := make([]int, len(parents)+1)
	t := &Tree{nodes: len(parents), links: make([]link, len(parents))}
	for node, parent := range parents {
		depths[node+1] = depths[parent+1] + 1
		t.links[node] = link{worldOffset(node), worldOffset(parent)}
	}
	// Level by level, so that consecutive products do not wait for each other.
	slices.SortStableFunc(t.links, func(a, b link) int {
		return cmp.Compare(depths[a.world/matrixBytes], depths[b.world/matrixBytes])
	})
	return t
}

// AddJoint appends an entry to the palette and returns its index.
func (t *Tree) AddJoint(node int, inverseBind mgl32.Mat4) uint32 {
	t.joints, t.inverseBinds = append(t.joints, worldOffset(node)), append(t.inverseBinds, inverseBind)
	return uint32(len(t.joints) - 1)
}

// AddBox adds a box in node's space to the bounds.
func (t *Tree) AddBox(node int, low, high mgl32.Vec3) { t.Boxes.Add(node+1, low, high) }

// PaletteSize returns the number of entries that [Tree.AddJoint] has added.
func (t *Tree) PaletteSize() int { return len(t.joints) }

// Scratch is one goroutine's memory for posing. The zero value is ready.
type Scratch struct {
	affines []mgl32.Mat4 // one for each lane of the locals
	corners [2]mgl32.Vec4
}

func (s *Scratch) reserve(groupCount int) {
	if len(s.affines) < groupCount*Lanes {
		s.affines = AllocateAligned[mgl32.Mat4](groupCount * Lanes)
	}
}

// World fills in every node's model-space matrix.
func (s *Set) World(world []mgl32.Mat4, t *Tree, locals []Locals, scratch *Scratch) {
	locals = locals[:GroupCount(t.nodes)]
	scratch.reserve(len(locals))
	s.compose(scratch.affines, locals)
	world[0] = identity
	s.chain(world[:t.nodes+1], scratch.affines, t.links)
}

// Pose is [Set.World], and then fills in palette, which takes a vertex from its bind pose to model space, and the bounds of the tree's boxes.
func (s *Set) Pose(palette, world []mgl32.Mat4, bounds *Box, t *Tree, locals []Locals, scratch *Scratch) {
	locals = locals[:GroupCount(t.nodes)]
	scratch.reserve(len(locals))
	world[0], scratch.corners = identity, emptyCorners
	s.pose(palette[:len(t.joints)], world[:max(t.nodes+1, t.Boxes.matrices)], t, locals, scratch)
	storeCorners(bounds, &scratch.corners)
}

var identity = mgl32.Ident4()

// Multiply sets dst to a × b, where both are affine and dst is neither.
func Multiply(dst, a, b *mgl32.Mat4) {
	for c := 0; c < 16; c += 4 {
		x, y, z := b[c], b[c+1], b[c+2]
		dst[c], dst[c+1], dst[c+2], dst[c+3] = a[0]*x+a[4]*y+a[8]*z, a[1]*x+a[5]*y+a[9]*z, a[2]*x+a[6]*y+a[10]*z, 0
	}
	dst[12], dst[13], dst[14], dst[15] = dst[12]+a[12], dst[13]+a[13], dst[14]+a[14], 1
}

func chainGo(world, locals []mgl32.Mat4, links []link) {
	for _, l := range links {
		Multiply(&world[l.world/matrixBytes], &world[l.parent/matrixBytes], &locals[l.world/matrixBytes-1])
	}
}

func poseGo(palette, world []mgl32.Mat4, t *Tree, locals []Locals, scratch *Scratch) {
	composeGo(scratch.affines, locals)
	chainGo(world, scratch.affines, t.links)
	for i, joint := range t.joints {
		Multiply(&palette[i], &world[joint/matrixBytes], &t.inverseBinds[i])
	}
	encloseGo(&scratch.corners, world, t.Boxes.boxes)
}
