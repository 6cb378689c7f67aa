package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/geometry/bvh"
)

// maxTestedTriangles is how many triangles a ray may test on average. In a deformed mesh, which has left its tree's boxes, it tests all.
const maxTestedTriangles = 96

type bvhRow [4]uint32

// buildTriangleBVH returns the rows that transmission_bvh.wgsl reads, or none if back faces suit the triangles better.
//
// The first has their number, and whether the mesh is deformed. Nodes follow in depth-first order, so that a search needs no
// stack. Each is its box's lower corner with the row after all that it contains, its upper corner with the row after its own
// triangles, and those.
func buildTriangleBVH(vertices asset.Vertices, triangles bvh.Triangles, firstVertex uint32, deformed bool) []bvhRow {
	if deformed && len(triangles) > 3*maxTestedTriangles || !hasFlatFaces(vertices, triangles) {
		return nil
	}
	tree, rows := triangles.Tree(vertices), []bvhRow{{}}
	if estimateTestedTriangles(tree) > maxTestedTriangles {
		return nil
	}
	margin := mgl32.Vec3{1, 1, 1}.Mul(1e-3 * tree.Nodes[0].Box.Size().Len())
	var add func(node *bvh.Node)
	add = func(node *bvh.Node) {
		at := len(rows)
		rows = append(rows, encodeRow(node.Box.Min.Sub(margin).Vec4(0)), encodeRow(node.Box.Max.Add(margin).Vec4(0)))
		for i := range node.Count {
			triangle := encodeTriangle(vertices, triangles.Corners(int(tree.Primitives[node.First+i])), firstVertex)
			rows = append(rows, triangle[:]...)
		}
		if rows[at+1][3] = uint32(len(rows)); node.Count == 0 {
			add(&tree.Nodes[node.First])
			add(&tree.Nodes[node.First+1])
		}
		rows[at][3] = uint32(len(rows))
	}
	add(&tree.Nodes[0])
	rows[0] = bvhRow{uint32(len(rows)), toBit(deformed)}
	return rows
}

// estimateTestedTriangles returns the triangles that a random ray tests, which intersects each box in proportion to its area. A fan of slivers has many.
func estimateTestedTriangles(tree *bvh.Tree) (count float32) {
	area := func(box asset.Bounds) float32 { s := box.Size(); return s[0]*s[1] + s[1]*s[2] + s[2]*s[0] }
	for _, node := range tree.Nodes {
		count += float32(node.Count) * area(node.Box)
	}
	return count / area(tree.Nodes[0].Box)
}

// hasFlatFaces reports whether over a tenth of the triangles' area is shaded flat. A curved mesh hides the gaps in its
// back faces, which are quicker to search.
func hasFlatFaces(vertices asset.Vertices, triangles bvh.Triangles) bool {
	var flat, all float32
	for triangle := range len(triangles) / 3 {
		corners := triangles.Corners(triangle)
		p := bvh.Positions(vertices, corners)
		area := p[1].Sub(p[0]).Cross(p[2].Sub(p[0])).Len()
		if all += area; computeNormalAngle(vertices, corners, 0)+computeNormalAngle(vertices, corners, 1) < 0.02 {
			flat += area
		}
	}
	return flat > all/10
}

// computeNormalAngle returns about how many radians the normal rotates along a triangle's edge from one corner to the next.
func computeNormalAngle(vertices asset.Vertices, corners *[3]uint32, corner int) float32 {
	return vertices.Normal(int(corners[corner])).Sub(vertices.Normal(int(corners[(corner+1)%3]))).Len()
}

// encodeTriangle returns a triangle's plane, two planes that give a point's barycentric weight for its second and third corners, and its
// corners with how fast their normals change. One with no area has planes of zeros, which no ray leaves through.
func encodeTriangle(vertices asset.Vertices, corners *[3]uint32, firstVertex uint32) (rows [4]bvhRow) {
	var p [3]mgl64.Vec3
	var curvature float32
	positions := bvh.Positions(vertices, corners)
	for i := range corners {
		p[i] = mgl64.Vec3{float64(positions[i][0]), float64(positions[i][1]), float64(positions[i][2])}
		curvature = max(curvature, computeNormalAngle(vertices, corners, i)/(positions[i].Sub(positions[(i+1)%3]).Len()+1e-20))
	}
	rows[3] = bvhRow{firstVertex + corners[0], firstVertex + corners[1], firstVertex + corners[2], math.Float32bits(curvature)}
	u, v := p[1].Sub(p[0]), p[2].Sub(p[0])
	if normal := u.Cross(v); normal.Len() > 1e-6*u.Len()*v.Len() {
		for i, n := range []mgl64.Vec3{normal.Normalize(), v.Cross(normal).Mul(1 / normal.LenSqr()), normal.Cross(u).Mul(1 / normal.LenSqr())} {
			rows[i] = encodeRow(mgl32.Vec4{float32(n[0]), float32(n[1]), float32(n[2]), float32(-n.Dot(p[0]))})
		}
	}
	return rows
}

func encodeRow(v mgl32.Vec4) (row bvhRow) {
	for i := range row {
		row[i] = math.Float32bits(v[i])
	}
	return row
}
