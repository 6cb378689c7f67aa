package lod

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// hasUVAlignedTangents reports whether most of a primitive's tangents are about those that the renderer derives from its UVs.
// A simplified level has only the derived ones: it spares a crowd the skinning of tangents, and one vertex of it may replace
// two on a mirror seam, whose tangents are opposite.
func hasUVAlignedTangents(model *asset.Model, primitive *asset.Primitive) bool {
	const minCosine, maxMisalignedFraction = 0.7, 0.25
	material := model.Materials[primitive.Material]
	binding, uvs := &material.NormalMap, model.UVs
	for _, other := range []*asset.TextureBinding{&material.AnisotropyMap, &material.ClearcoatNormalMap} {
		if binding.Texture == nil {
			binding = other
		}
	}
	if binding.UVSet == 1 {
		uvs = model.UVs1
	}
	if uvs == nil {
		return false
	}
	getUV := func(vertex uint32) mgl32.Vec2 {
		if binding.Transform == (mgl32.Mat3{}) {
			return uvs[vertex]
		}
		return binding.Transform.Mul3x1(uvs[vertex].Vec3(1)).Vec2()
	}
	var area, misalignedArea float64
	for corners := range slices.Chunk(model.Indices[primitive.FirstIndex:][:primitive.IndexCount], 3) {
		first := int(corners[0])
		origin, normal, tangent := model.Vertices.Position(first), model.Vertices.Normal(first), model.Tangents[first]
		a, b := model.Vertices.Position(int(corners[1])).Sub(origin), model.Vertices.Position(int(corners[2])).Sub(origin)
		s, t := getUV(corners[1]).Sub(getUV(corners[0])), getUV(corners[2]).Sub(getUV(corners[0]))
		determinant := s[0]*t[1] - s[1]*t[0]
		alongU, alongV := a.Mul(t[1]).Sub(b.Mul(s[1])).Mul(1/determinant), b.Mul(s[0]).Sub(a.Mul(t[0])).Mul(1/determinant)
		alongU = alongU.Sub(normal.Mul(normal.Dot(alongU)))
		// The bitangent points along -v.
		isAligned := alongU.Normalize().Dot(tangent.Vec3()) > minCosine && (normal.Cross(tangent.Vec3()).Dot(alongV)*tangent[3] < 0) != model.Vertices.IsMirrored(first)
		weight := float64(a.Cross(b).Len())
		if area += weight; !isAligned {
			misalignedArea += weight
		}
	}
	return misalignedArea <= maxMisalignedFraction*area
}
