package asset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// A Node is a named transform in a hierarchy. A zero Scale really is zero, so start from [NewNode].
type Node struct {
	Name string
	// Parent is the index of another node, or -1.
	Parent      int
	Translation mgl32.Vec3
	Rotation    mgl32.Quat
	Scale       mgl32.Vec3
	// Hidden excludes the meshes and lights of the node and its descendants from drawing and casts. A clip may change it.
	Hidden bool
	// Extras is the node's, and MeshExtras that of its mesh.
	Extras, MeshExtras Extras
}

// NewNode returns a node with the identity transform. parent is -1 for a root.
func NewNode(name string, parent int) Node {
	return Node{Name: name, Parent: parent, Rotation: mgl32.QuatIdent(), Scale: mgl32.Vec3{1, 1, 1}}
}

// A Skeleton is all of a model's nodes at rest, in depth-first order: a node's descendants follow it directly.
type Skeleton struct {
	Nodes []Node
	// Joints lists the nodes that skins use.
	Joints []int
	// MorphWeights contains the rest weights of all nodes' morph targets.
	MorphWeights []float32

	firstWeight      []int // for each node, and one past the last
	ends             []int
	byName           map[string]int
	byUnprefixedName map[string]int
}

// Find returns the index of the first node with this name, or else of the only one that has it after a prefix such as
// "mixamorig:". The error lists the available names.
func (s *Skeleton) Find(name string) (int, error) {
	if node, ok := s.byName[name]; ok {
		return node, nil
	}
	if node, ok := s.byUnprefixedName[name]; ok {
		return node, nil
	}
	return -1, s.newUnknownJointError(name)
}

func (s *Skeleton) newUnknownJointError(name string) error {
	return &unknownNameError{kind: "joint", name: name, known: s.names}
}

func (s *Skeleton) names() []string {
	names := make([]string, len(s.Nodes))
	for i := range s.Nodes {
		names[i] = s.Nodes[i].Name
	}
	return names
}

// SubtreeEnd returns the index just past a node's last descendant.
func (s *Skeleton) SubtreeEnd(node int) int { return s.ends[node] }

// MorphRange returns which of MorphWeights belong to a node.
func (s *Skeleton) MorphRange(node int) (first, end int) {
	return s.firstWeight[node], s.firstWeight[node+1]
}

// newSkeleton also returns the skeleton index of each source node.
func newSkeleton(nodes []SourceNode) (*Skeleton, []int, error) {
	order, err := sortDepthFirst(nodes)
	if err != nil {
		return nil, nil, err
	}
	s := &Skeleton{
		Nodes: make([]Node, len(nodes)), ends: make([]int, len(nodes)),
		firstWeight: make([]int, len(nodes)+1), byName: make(map[string]int, len(nodes)),
	}
	nodeRemap := make([]int, len(nodes))
	for i, from := range order {
		source := &nodes[from]
		if err := source.validate(); err != nil {
			return nil, nil, fmt.Errorf("node %d %q: %w", from, source.Name, err)
		}
		node := source.Node
		if node.Rotation = node.Rotation.Normalize(); node.Parent >= 0 {
			node.Parent = nodeRemap[node.Parent]
		}
		s.Nodes[i], nodeRemap[from] = node, i
		if _, exists := s.byName[node.Name]; !exists && node.Name != "" {
			s.byName[node.Name] = i
		}
		weights := make([]float32, source.morphTargetCount())
		copy(weights, source.MorphWeights)
		s.MorphWeights = append(s.MorphWeights, weights...)
		s.firstWeight[i+1] = len(s.MorphWeights)
	}
	for i, node := range slices.Backward(s.Nodes) {
		if s.ends[i] = max(s.ends[i], i+1); node.Parent >= 0 {
			s.ends[node.Parent] = max(s.ends[node.Parent], s.ends[i])
		}
	}
	s.byUnprefixedName = indexUnprefixedNames(s.byName)
	return s, nodeRemap, nil
}

func (n *SourceNode) validate() error {
	if !allFinite(n.Translation[:]...) || !allFinite(n.Rotation.Len()) || !allFinite(n.Scale[:]...) || !allFinite(n.MorphWeights...) {
		return errors.New("the transform or MorphWeights contains NaN or infinity, expected finite values")
	}
	if slices.Contains(n.Mesh, nil) {
		return errors.New("SourceNode.Mesh contains a nil geometry")
	}
	return nil
}

func (n *SourceNode) morphTargetCount() (count int) {
	for _, geometry := range n.Mesh {
		count = max(count, len(geometry.Targets))
	}
	return count
}

// sortDepthFirst orders the nodes so that each is followed by its descendants, keeping siblings in order.
func sortDepthFirst(nodes []SourceNode) ([]int, error) {
	// Both are indexed by node + 1, so that the roots are the children of element 0.
	firstChild, nextSibling := make([]int, len(nodes)+1), make([]int, len(nodes)+1)
	for i := len(nodes); i > 0; i-- {
		parent := nodes[i-1].Parent + 1
		if parent < 0 || parent > len(nodes) {
			return nil, fmt.Errorf("node %d %q: Parent is %d, expected -1 or an index in [0, %d)", i-1, nodes[i-1].Name, parent-1, len(nodes))
		}
		nextSibling[i], firstChild[parent] = firstChild[parent], i
	}
	order, visited := make([]int, 0, len(nodes)), make([]bool, len(nodes))
	for stack := []int{firstChild[0]}; len(stack) > 0; {
		at := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; at != 0 {
			order, visited[at-1] = append(order, at-1), true
			stack = append(stack, nextSibling[at], firstChild[at])
		}
	}
	if i := slices.Index(visited, false); i >= 0 {
		return nil, fmt.Errorf("node %d %q: the Parent indices form a cycle, expected a root with Parent -1", i, nodes[i].Name)
	}
	return order, nil
}

func (s *Skeleton) newRig() *rig.Rig {
	parents, locals := make([]int, len(s.Nodes)), kernel.AllocateAligned[kernel.Locals](kernel.GroupCount(len(s.Nodes)))
	for i := range len(locals) * kernel.Lanes {
		node := NewNode("", -1)
		if i < len(s.Nodes) {
			node, parents[i] = s.Nodes[i], s.Nodes[i].Parent
		}
		kernel.Put(locals, i, kernel.Local{Translation: node.Translation, Rotation: node.Rotation, Scale: node.Scale})
	}
	return &rig.Rig{Tree: kernel.NewTree(parents), Locals: locals, PaletteEntries: map[int][]uint32{}}
}
