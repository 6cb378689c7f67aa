package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/geometry/bvh"
)

// markSkyParts disables the shadow of the parts of a sky box or dome, which would put everything inside it in shadow.
// A sky is the rigid parts of one node, or all the self-lit ones, since a box may have a node for each face.
func markSkyParts(model *asset.Model, parts []part) {
	boxes := make([]asset.Bounds, len(parts))
	groups := map[int][]int{}
	const selfLitGroup = -1
	for i := range parts {
		p := &parts[i]
		boxes[i] = model.Primitives[p.primitive].Bounds.Transformed(model.Rest.PartMatrix(&model.Parts[i]))
		if p.deformed {
			continue
		}
		if groups[p.node] = append(groups[p.node], i); isSelfLit(model.Materials[p.material]) {
			groups[selfLitGroup] = append(groups[selfLitGroup], i)
		}
	}
	for _, group := range groups {
		box, selfLit, doubleSided := asset.EmptyBounds(), true, true
		for _, i := range group {
			material := model.Materials[parts[i].material]
			box.Merge(boxes[i])
			selfLit, doubleSided = selfLit && isSelfLit(material), doubleSided && (material.DoubleSided || !material.PBR)
		}
		// A shell that faces outward is a sky only if it is seen from inside, and is no mere container.
		isSky := coversSky(model, group, box.Center(), -1) || doubleSided && box == model.Bounds &&
			enclosesOthers(box, boxes, group, selfLit) && coversSky(model, group, box.Center(), 1)
		for _, i := range group {
			parts[i].disabledFlags |= castsShadow * materialFlags(toBit(isSky))
		}
	}
}

func isSelfLit(m *asset.Material) bool { return m.Unlit || m.Emissive != (mgl32.Vec3{}) }

// enclosesOthers reports whether there are parts outside group, and box is self-lit or ten times their size.
func enclosesOthers(box asset.Bounds, boxes []asset.Bounds, group []int, selfLit bool) bool {
	others := asset.EmptyBounds()
	for i := range boxes {
		if len(group) > 0 && group[0] == i {
			group = group[1:]
		} else {
			others.Merge(boxes[i])
		}
	}
	return !others.Empty() && (selfLit || box.Size().Len() > 10*others.Size().Len())
}

// coversSky reports whether some parts, seen from center, cover the whole upper hemisphere once, with every triangle
// facing away from center if facing is 1, or toward it if facing is -1. A room with a window does not.
func coversSky(model *asset.Model, group []int, center mgl32.Vec3, facing float32) bool {
	var solidAngle float64
	for _, i := range group {
		matrix := model.Rest.PartMatrix(&model.Parts[i])
		sign := facing * float32(math.Copysign(1, float64(matrix.Mat3().Det())))
		triangles := bvh.GetTriangles(model, &model.Primitives[model.Parts[i].Primitive])
		for triangle := range len(triangles) / 3 {
			v := bvh.Positions(model.Vertices, triangles.Corners(triangle))
			for k := range v {
				v[k] = mgl32.TransformCoordinate(v[k], *matrix).Sub(center).Normalize()
			}
			if !(sign*v[0].Dot(v[1].Cross(v[2])) > -1e-6) {
				return false
			}
			if max(v[0][1], v[1][1], v[2][1]) <= 0 {
				continue
			}
			for k := range v {
				v[k] = mgl32.Vec3{v[k][0] + 1e-12, max(v[k][1], 0), v[k][2]}.Normalize()
			}
			// Van Oosterom and Strackee's formula.
			solidAngle += 2 * math.Atan2(float64(sign*v[0].Dot(v[1].Cross(v[2]))), float64(1+v[0].Dot(v[1])+v[1].Dot(v[2])+v[2].Dot(v[0])))
		}
	}
	return math.Abs(solidAngle/(2*math.Pi)-1) < 1e-3
}
