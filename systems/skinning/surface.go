package skinning

import (
	"iter"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
)

// vertices returns all of a model's vertices in a pose, in the layout of its own. Rigid parts are still in their nodes' space.
func (s *System) vertices(model *asset.Model, pose *asset.Pose) asset.Vertices {
	vertices, skinner := asset.Vertices(kernel.AllocateAligned[asset.VertexBlock](len(model.Vertices))), kernel.Skinner{Set: s.kernels}
	copy(vertices[model.DeformedBlocks:], model.Vertices[model.DeformedBlocks:])
	for i := range model.Rig.Spans {
		span := &model.Rig.Spans[i]
		skinner.Stream(vertices[span.First:], span, pose.Palette, pose.NormalPalette, pose.MorphWeights)
	}
	skinner.Fence()
	return vertices
}

// A Surface is one part of a model in a pose, in model space. Its slices are the caller's to keep or change.
type Surface struct {
	Name               string
	Positions, Normals []mgl32.Vec3
	// UVs is nil if the model has none.
	UVs []mgl32.Vec2
	// Indices lists triangles, counter-clockwise even where the part is mirrored.
	Indices []uint32
}

// Surfaces yields a model's parts in a copy of a pose. styles is nil, or says of each part whether it is hidden.
func (s *System) Surfaces(model *asset.Model, pose *asset.Pose, styles []components.Part) iter.Seq[Surface] {
	pose = &asset.Pose{
		Nodes: slices.Clone(pose.Nodes), Palette: slices.Clone(pose.Palette), NormalPalette: slices.Clone(pose.NormalPalette),
		MorphWeights: slices.Clone(pose.MorphWeights),
	}
	styles = slices.Clone(styles)
	return func(yield func(Surface) bool) {
		vertices := s.vertices(model, pose)
		for i := range model.Parts {
			if styles != nil && styles[i].Hidden || model.Primitives[model.Parts[i].Primitive].Topology != asset.Triangles {
				continue
			}
			part := &model.Parts[i]
			if !yield(surface(model, part.Name, &model.Primitives[part.Primitive], vertices, pose.PartMatrix(part))) {
				return
			}
		}
	}
}

func surface(model *asset.Model, name string, primitive *asset.Primitive, vertices asset.Vertices, matrix *mgl32.Mat4) Surface {
	first, count := primitive.FirstVertex, primitive.VertexCount
	out := Surface{Name: name, Positions: make([]mgl32.Vec3, count), Normals: make([]mgl32.Vec3, count)}
	normalMatrix, mirrored := kernel.NormalMatrix(matrix)
	for i := range count {
		out.Positions[i] = matrix.Mul4x1(vertices.Position(first + i).Vec4(1)).Vec3()
		if normal := normalMatrix.Mul3x1(vertices.Normal(first + i)); normal.Len() > 0 {
			out.Normals[i] = normal.Normalize()
		}
	}
	if model.UVs != nil {
		out.UVs = slices.Clone(model.UVs[first:][:count])
	}
	out.Indices = make([]uint32, primitive.IndexCount)
	indices := model.Indices[primitive.FirstIndex:][:primitive.IndexCount]
	for i, index := range indices {
		if mirrored != vertices.IsMirrored(int(indices[i-i%3])) {
			i += 2 - 2*(i%3)
		}
		out.Indices[i] = index - uint32(first)
	}
	return out
}
