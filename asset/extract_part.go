package asset

import (
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/rig"
)

// ExtractPart returns a static model of the part with this name, at rest and at the size that it has in m. It shares m's
// materials and textures. Of several nodes with that name, the first is used. The error lists the available names.
//
// A rigid part below a joint is relative to the nearest one, so attached to that joint it is where it was in m. Any other
// rigid part has its node's origin, and a skinned one has m's.
func (m *Model) ExtractPart(name string) (*Model, error) {
	if m == nil || m.Rig == nil {
		return nil, errors.New("asset: ExtractPart: m or its Rig is nil, expected a model created by NewModel or a loader")
	}
	parts, err := m.PartsNamed(name)
	if err != nil {
		return nil, err
	}
	node := m.Parts[parts[0]].Node
	source := Source{Name: m.Name + " " + name, Nodes: m.copyAncestry(node)}
	skinned := SourceNode{Node: NewNode(name, -1)}
	for _, index := range parts {
		if part := &m.Parts[index]; part.Node == node {
			owner := &source.Nodes[0]
			if part.Skinned {
				owner = &skinned
			}
			owner.Mesh = append(owner.Mesh, m.copyGeometry(&m.Primitives[part.Primitive]))
		}
	}
	if source.Nodes[0].Mesh == nil {
		source.Nodes = nil
	}
	if skinned.Mesh != nil {
		source.Nodes = append(source.Nodes, skinned)
	}
	return NewModel(&source)
}

// copyAncestry returns node and then its ancestors, as far as the nearest joint, whose scale alone it keeps. Without a joint
// it removes their translations.
func (m *Model) copyAncestry(node int) (nodes []SourceNode) {
	for ; node >= 0; node = m.Skeleton.Nodes[node].Parent {
		own := m.Skeleton.Nodes[node]
		if _, isJoint := slices.BinarySearch(m.Skeleton.Joints, node); isJoint {
			root := NewNode(own.Name, -1)
			root.Scale[0], root.Scale[1], root.Scale[2] = mgl32.Extract3DScale(m.Rest.Nodes[node])
			return append(nodes, SourceNode{Node: root})
		}
		own.Parent, own.Hidden = len(nodes)+1, false
		nodes = append(nodes, SourceNode{Node: own})
	}
	for i := range nodes {
		nodes[i].Translation = mgl32.Vec3{}
	}
	nodes[len(nodes)-1].Parent = -1
	return nodes
}

// copyGeometry returns a primitive's vertices at rest.
func (m *Model) copyGeometry(primitive *Primitive) *Geometry {
	first, end := primitive.FirstVertex, primitive.FirstVertex+primitive.VertexCount
	g := &Geometry{
		Material: m.Materials[primitive.Material], Indices: slices.Clone(m.Indices[primitive.FirstIndex:][:primitive.IndexCount]),
		Colors: sliceStream(m.Colors, first, end), UVs: sliceStream(m.UVs, first, end), UVs1: sliceStream(m.UVs1, first, end),
	}
	for vertex := first; vertex < end; vertex++ {
		g.Positions, g.Normals = append(g.Positions, m.Vertices.Position(vertex)), append(g.Normals, m.Vertices.Normal(vertex))
	}
	for vertex := first; vertex < end && primitive.Streams&rig.TangentStream != 0; vertex++ {
		tangent := m.Tangents[vertex]
		if m.Vertices.IsMirrored(vertex) {
			tangent[3] = -tangent[3]
		}
		g.Tangents = append(g.Tangents, tangent)
	}
	if g.Topology = primitive.Topology; g.Topology != Triangles {
		g.Indices = nil
	}
	if primitive.Unlit {
		g.Normals = nil
	}
	for triangle := range slices.Chunk(g.Indices, 3) {
		if m.Vertices.IsMirrored(int(triangle[0])) {
			slices.Reverse(triangle)
		}
		for i := range triangle {
			triangle[i] -= uint32(first)
		}
	}
	return g
}

// sliceStream returns a range of an optional vertex stream.
func sliceStream[T any](stream []T, first, end int) []T {
	if stream == nil {
		return nil
	}
	return stream[first:end]
}
