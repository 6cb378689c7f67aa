package asset

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// Box returns a box centred on the origin, with the whole of a texture on each face. It panics if a size is not finite.
func Box(width, height, depth float32) *Model {
	var g Geometry
	x, y, z := mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, 1}
	for _, face := range [][2]mgl32.Vec3{{x, y}, {x.Mul(-1), y}, {z, y}, {z.Mul(-1), y}, {x, z}, {x, z.Mul(-1)}} {
		right, up := face[0], face[1]
		normal := right.Cross(up)
		g.addGrid(1, 1, func(u, v float32) (mgl32.Vec3, mgl32.Vec3) {
			p := normal.Mul(0.5).Add(right.Mul(u - 0.5)).Add(up.Mul(0.5 - v))
			return mgl32.Vec3{p[0] * width, p[1] * height, p[2] * depth}, normal
		})
	}
	return g.buildShape("box")
}

// Plane returns a rectangle on the ground, centred on the origin and facing +Y, with the top of a texture toward -Z.
// It panics if a size is not finite.
func Plane(width, depth float32) *Model {
	var g Geometry
	g.addGrid(1, 1, func(u, v float32) (mgl32.Vec3, mgl32.Vec3) {
		return mgl32.Vec3{(u - 0.5) * width, 0, (v - 0.5) * depth}, mgl32.Vec3{0, 1, 0}
	})
	return g.buildShape("plane")
}

// Sphere returns a sphere of 64 by 32 quads, centred on the origin, mapped by longitude and latitude with the middle
// of a texture toward +Z. It panics if the radius is not finite.
func Sphere(radius float32) *Model {
	var g Geometry
	g.addGrid(64, 32, func(u, v float32) (mgl32.Vec3, mgl32.Vec3) {
		// Reducing the angles makes the vertices of the seam and of each pole coincide exactly, so the mesh is watertight.
		sinLongitude, cosLongitude := math.Sincos(2 * math.Pi * math.Mod(float64(u), 1))
		ring := math.Sin(math.Pi * float64(min(v, 1-v)))
		normal := mgl32.Vec3{float32(-ring * sinLongitude), float32(math.Cos(math.Pi * float64(v))), float32(-ring * cosLongitude)}
		return normal.Mul(radius), normal
	})
	return g.buildShape("sphere")
}

// addGrid adds a surface over the UV square. Seen from its front, u runs right and v runs down.
func (g *Geometry) addGrid(columns, rows int, surface func(u, v float32) (position, normal mgl32.Vec3)) {
	for row := range rows + 1 {
		for column := range columns + 1 {
			if row > 0 && column > 0 {
				here := uint32(len(g.Positions))
				above := here - uint32(columns) - 1
				g.Indices = append(g.Indices, above-1, here-1, here, above-1, here, above)
			}
			u, v := float32(column)/float32(columns), float32(row)/float32(rows)
			position, normal := surface(u, v)
			g.Positions, g.Normals, g.UVs = append(g.Positions, position), append(g.Normals, normal), append(g.UVs, mgl32.Vec2{u, v})
		}
	}
}

func (g *Geometry) buildShape(name string) *Model {
	model, err := FromGeometry(g)
	if err != nil {
		panic(fmt.Sprintf("asset: a %s's size is NaN or infinite, expected a finite size", name))
	}
	model.Name = name
	return model
}
