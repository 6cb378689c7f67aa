package bvh

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// Triangles has three indices into some vertices for each triangle.
type Triangles []uint32

// GetTriangles returns those of a primitive.
func GetTriangles(model *asset.Model, primitive *asset.Primitive) Triangles {
	return model.Indices[primitive.FirstIndex:][:primitive.IndexCount]
}

// Corners returns the vertices of one triangle.
func (t Triangles) Corners(triangle int) *[3]uint32 { return (*[3]uint32)(t[3*triangle:]) }

// Positions returns the positions of those vertices.
func Positions(vertices asset.Vertices, corners *[3]uint32) [3]mgl32.Vec3 {
	return [3]mgl32.Vec3{vertices.Position(int(corners[0])), vertices.Position(int(corners[1])), vertices.Position(int(corners[2]))}
}

// Tree returns a tree whose primitives are the triangles.
func (t Triangles) Tree(vertices asset.Vertices) *Tree {
	boxes := make([]asset.Bounds, len(t)/3)
	for i := range boxes {
		p := Positions(vertices, t.Corners(i))
		boxes[i] = asset.Bounds{Min: p[0], Max: p[0]}
		boxes[i].Add(p[1])
		boxes[i].Add(p[2])
	}
	return New(boxes)
}
