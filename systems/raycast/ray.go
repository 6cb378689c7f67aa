package raycast

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/kernel"
)

// A ray is the query's ray in some space. Its direction is not normalized there, so distances along it stay those of the world.
// For a sweep, extent is half of the box that moves along it.
type ray struct{ origin, direction, inverse, extent mgl64.Vec3 }

func vec64(v mgl32.Vec3) mgl64.Vec3 { return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

func newRay(origin, direction mgl32.Vec3) ray {
	r := ray{origin: vec64(origin), direction: vec64(direction)}
	for axis, d := range r.direction {
		r.inverse[axis] = 1 / d
	}
	return r
}

func (c *Caster) newWorldRay() ray {
	r := newRay(c.origin, c.direction)
	if c.isSweep() {
		identity := mgl32.Ident3()
		r.extent = c.sweep.computeExtent(&identity)
	}
	return r
}

// newLocalRay transforms the query's ray by the inverse of matrix. ok is false if matrix is singular.
func (c *Caster) newLocalRay(matrix *mgl32.Mat4) (r ray, ok bool) {
	inverse := kernel.Inverse(matrix)
	if r = newRay(inverse.Mul3x1(c.origin.Sub(matrix.Col(3).Vec3())), inverse.Mul3x1(c.direction)); c.isSweep() {
		r.extent = c.sweep.computeExtent(&inverse)
	}
	return r, inverse != mgl32.Mat3{}
}

// intersectBox returns the distance at which the ray enters a box, if that is within limit (the slab test).
func (r *ray) intersectBox(box *asset.Bounds, limit float64) (distance float64, ok bool) {
	// The tolerance covers rounding in a box that was transformed in float32.
	const tolerance = 1 + 1e-5
	for axis := range 3 {
		near := (float64(box.Min[axis]) - r.extent[axis] - r.origin[axis]) * r.inverse[axis]
		far := (float64(box.Max[axis]) + r.extent[axis] - r.origin[axis]) * r.inverse[axis]
		if r.inverse[axis] < 0 {
			near, far = far, near
		}
		// A ray that lies in a face gives NaN, which changes neither.
		if near > distance {
			distance = near
		}
		if far < limit {
			limit = far
		}
		if distance > limit*tolerance {
			return 0, false
		}
	}
	return distance, true
}

// intersectTriangle is the two-sided Möller–Trumbore test. u and v are the barycentric coordinates of b and c.
func (r *ray) intersectTriangle(a, b, c point) (distance, u, v float64, ok bool) {
	// The tolerance keeps a ray from passing between adjacent triangles.
	const tolerance = 1e-9
	direction := point{r.direction[0], r.direction[1], r.direction[2]}
	edge1, edge2, offset := b.minus(a), c.minus(a), point{r.origin[0], r.origin[1], r.origin[2]}.minus(a)
	p := direction.cross(edge2)
	scale := 1 / edge1.dot(p)
	if u = offset.dot(p) * scale; !(math.Abs(u-0.5) <= 0.5+tolerance) {
		return 0, 0, 0, false
	}
	q := offset.cross(edge1)
	v, distance = direction.dot(q)*scale, edge2.dot(q)*scale
	// For a triangle with no area, or one seen edge on, scale is the inverse of a rounding error and the results are noise.
	return distance, u, v, v >= -tolerance && u+v <= 1+tolerance && distance >= 0 &&
		scale*scale*edge1.dot(edge1)*edge2.dot(edge2)*direction.dot(direction) < 1e20
}

// A point is a struct because Go keeps those in registers, and arrays such as mgl64.Vec3 in memory.
type point struct{ x, y, z float64 }

func (a point) minus(b point) point { return point{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a point) dot(b point) float64 { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a point) cross(b point) point {
	return point{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func (a point) plus(b point) point    { return point{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a point) times(s float64) point { return point{a.x * s, a.y * s, a.z * s} }
func (a point) length() float64       { return math.Sqrt(a.dot(a)) }
func (a point) toVec3() mgl32.Vec3    { return mgl32.Vec3{float32(a.x), float32(a.y), float32(a.z)} }
func toPoint(v mgl32.Vec3) point      { return point{float64(v[0]), float64(v[1]), float64(v[2])} }

// normalize returns a with unit length, or zero if it is zero.
func (a point) normalize() point {
	if length := a.length(); length != 0 {
		return a.times(1 / length)
	}
	return point{}
}

func loadPoint(vertices asset.Vertices, vertex uint32) point {
	block, lane := &vertices[vertex/asset.BlockSize], vertex%asset.BlockSize
	return point{float64(block.X[lane]), float64(block.Y[lane]), float64(block.Z[lane])}
}

func (a point) transform(m *mgl32.Mat4) point {
	row := func(r int) float64 {
		return a.dot(point{float64(m[r]), float64(m[4+r]), float64(m[8+r])}) + float64(m[12+r])
	}
	return point{row(0), row(1), row(2)}
}
