package render

import "github.com/sinew/sinew/asset"

// A convexity says whether the order of a primitive's triangles can matter once back faces precede front faces.
type convexity uint8

const (
	unknownConvexity convexity = iota
	convex                     // a plane is convex too, so layers within one keep their authored order
	possiblyConcave
)

// maxConvexityTests bounds the product of a primitive's triangles and vertices that findConvexity examines.
const maxConvexityTests = 1 << 22

// isConvex reports whether no front face of the part, which belongs to source, can hide another.
func (p *part) isConvex(source *asset.Model) bool {
	if p.convexity == unknownConvexity {
		p.convexity = findConvexity(source, &source.Primitives[p.primitive])
	}
	return p.convexity == convex
}

// findConvexity tests that no vertex is in front of a triangle's plane.
func findConvexity(source *asset.Model, p *asset.Primitive) convexity {
	if p.Deformed || int64(p.IndexCount/3)*int64(p.VertexCount) > maxConvexityTests {
		return possiblyConcave
	}
	tolerance := 1e-5 * p.Bounds.Size().Len()
	for i := p.FirstIndex; i < p.FirstIndex+p.IndexCount; i += 3 {
		origin := source.Vertices.Position(int(source.Indices[i]))
		u, v := source.Vertices.Position(int(source.Indices[i+1])).Sub(origin), source.Vertices.Position(int(source.Indices[i+2])).Sub(origin)
		normal := u.Cross(v)
		if normal.Len() <= tolerance*max(u.Len(), v.Len()) {
			continue // A triangle that is thinner than the tolerance has no reliable plane.
		}
		maxHeight := tolerance * normal.Len()
		for k := range p.VertexCount {
			if source.Vertices.Position(p.FirstVertex+k).Sub(origin).Dot(normal) > maxHeight {
				return possiblyConcave
			}
		}
	}
	return convex
}
