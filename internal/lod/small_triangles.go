package lod

import (
	"math"

	"github.com/sinew/sinew/asset"
)

// A model's triangles are small if their mean area, in square pixels, and their longest edge, in pixels, are below these.
// The GPU's own rasterizer is quicker than the compute rasterizer for larger ones.
const smallTriangleArea, smallEdgeLength = 32, 128

// MaxSmallPixelAngle limits the width of a pixel at a distance of 1, for comparing with [FindSmallPixelSize]. A small
// triangle is then so short for its distance that it cannot be both partly behind the camera and within 75° of its axis.
const MaxSmallPixelAngle = 0.25 / smallEdgeLength

// FindSmallPixelSize returns the width of a pixel, in model space at rest, above which the triangles of model are small.
func FindSmallPixelSize(model *asset.Model) float32 {
	var area, longestEdge, triangleCount float32
	for i := range model.Parts {
		primitive, matrix := &model.Primitives[model.Parts[i].Primitive], model.Rest.PartMatrix(&model.Parts[i]).Mat3()
		for indices := model.Indices[primitive.FirstIndex:][:primitive.IndexCount]; len(indices) >= 3; indices = indices[3:] {
			origin := model.Vertices.Position(int(indices[0]))
			a, b := matrix.Mul3x1(model.Vertices.Position(int(indices[1])).Sub(origin)), matrix.Mul3x1(model.Vertices.Position(int(indices[2])).Sub(origin))
			area, longestEdge = area+a.Cross(b).Len()/2, max(longestEdge, a.Len(), b.Len(), a.Sub(b).Len())
		}
		triangleCount += float32(primitive.IndexCount / 3)
	}
	return max(float32(math.Sqrt(float64(area/max(triangleCount, 1)/smallTriangleArea))), longestEdge/smallEdgeLength)
}
