package simplify

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
)

// appendGrid adds a surface over the unit square, with that square as its UVs.
func appendGrid(mesh *Mesh, columnCount, rowCount int, getVertex func(u, v float64) (position, normal vector)) {
	for row := range rowCount + 1 {
		for column := range columnCount + 1 {
			if index := uint32(len(mesh.Positions)); row > 0 && column > 0 {
				below := index - uint32(columnCount) - 1
				mesh.Indices = append(mesh.Indices, below-1, below, index, below-1, index, index-1)
			}
			u, v := float64(column)/float64(columnCount), float64(row)/float64(rowCount)
			position, normal := getVertex(u, v)
			mesh.Positions, mesh.Normals = append(mesh.Positions, position.toVec3()), append(mesh.Normals, normal.toVec3())
			mesh.UVs = append(mesh.UVs, mgl32.Vec2{float32(u), float32(v)})
		}
	}
}

// newHeightField returns a grid over the unit square that faces +Z.
func newHeightField(size int, getHeight func(x, y float64) float64) *Mesh {
	var mesh Mesh
	appendGrid(&mesh, size, size, func(u, v float64) (vector, vector) {
		const h = 1e-6
		z := getHeight(u, v)
		return vector{u, v, z}, vector{(z - getHeight(u+h, v)) / h, (z - getHeight(u, v+h)) / h, 1}.normalize()
	})
	return &mesh
}

func newFlatGrid(size int) *Mesh {
	return newHeightField(size, func(_, _ float64) float64 { return 0 })
}

func newHills(size int) *Mesh {
	return newHeightField(size, func(x, y float64) float64 { return 0.05 * math.Sin(9*x) * math.Cos(7*y) })
}

// newSphere returns a closed unit sphere with a UV seam.
func newSphere(rowCount int) *Mesh {
	var mesh Mesh
	appendGrid(&mesh, 2*rowCount, rowCount, func(u, v float64) (vector, vector) {
		sin, cos := math.Sincos(2 * math.Pi * math.Mod(u, 1))
		radius := math.Sin(math.Pi * min(v, 1-v))
		point := vector{radius * cos, radius * sin, -math.Cos(math.Pi * v)}
		return point, point
	})
	return &mesh
}

func buildNonEmptyChain(t *testing.T, mesh *Mesh) []Level {
	t.Helper()
	levels := BuildChain(mesh)
	if len(levels) == 0 {
		t.Fatal("BuildChain returned no levels")
	}
	return levels
}

func getMeshTriangles(mesh *Mesh) (triangles [][3]vector) {
	for i := 0; i < len(mesh.Indices); i += 3 {
		triangles = append(triangles, [3]vector{newVector(mesh.Positions[mesh.Indices[i]]), newVector(mesh.Positions[mesh.Indices[i+1]]), newVector(mesh.Positions[mesh.Indices[i+2]])})
	}
	return triangles
}

func getLevelTriangles(level Level) [][3]vector {
	mesh := Mesh{Indices: level.Indices}
	for _, vertex := range level.Vertices {
		mesh.Positions = append(mesh.Positions, vertex.Position)
	}
	return getMeshTriangles(&mesh)
}

func sumAreas(triangles [][3]vector) (area float64) {
	for _, t := range triangles {
		area += getAreaNormal(t[0], t[1], t[2]).length() / 2
	}
	return area
}

// getReferenceDistance is the distance from p to a triangle by another method than findClosestPoint's.
func getReferenceDistance(p vector, t [3]vector) float64 {
	normal := getAreaNormal(t[0], t[1], t[2])
	distance, isInside := math.Inf(1), normal.length() > 0
	for i, a := range t {
		edge := t[(i+1)%3].sub(a)
		isInside = isInside && edge.cross(p.sub(a)).dot(normal) >= 0
		distance = min(distance, p.sub(a).sub(edge.scale(clamp01(p.sub(a).dot(edge)/edge.dot(edge)))).length())
	}
	if isInside {
		return math.Abs(p.sub(t[0]).dot(normal.normalize()))
	}
	return distance
}
