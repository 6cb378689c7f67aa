package kernel

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// computeCofactors sets c to the inverse transpose of a matrix's rotation and scale, times the determinant.
func computeCofactors(c *mgl32.Mat3, m *mgl32.Mat4) (determinant float32) {
	c[0], c[1], c[2] = m[5]*m[10]-m[6]*m[9], m[6]*m[8]-m[4]*m[10], m[4]*m[9]-m[5]*m[8]
	c[3], c[4], c[5] = m[9]*m[2]-m[10]*m[1], m[10]*m[0]-m[8]*m[2], m[8]*m[1]-m[9]*m[0]
	c[6], c[7], c[8] = m[1]*m[6]-m[2]*m[5], m[2]*m[4]-m[0]*m[6], m[0]*m[5]-m[1]*m[4]
	return m[0]*c[0] + m[1]*c[1] + m[2]*c[2]
}

// Inverse inverts a matrix's rotation and scale. It is zero if the scale is.
func Inverse(m *mgl32.Mat4) mgl32.Mat3 {
	var c mgl32.Mat3
	if k := 1 / computeCofactors(&c, m); k-k == 0 {
		return mgl32.Mat3{c[0] * k, c[3] * k, c[6] * k, c[1] * k, c[4] * k, c[7] * k, c[2] * k, c[5] * k, c[8] * k}
	}
	return mgl32.Mat3{}
}

// NormalMatrix returns the matrix that transforms normals as m transforms a surface, up to their length, and whether m mirrors.
func NormalMatrix(m *mgl32.Mat4) (normals mgl32.Mat3, mirrored bool) {
	if computeCofactors(&normals, m) < 0 {
		return normals.Mul(-1), true
	}
	return normals, false
}

// Compose and TransformBox run once or twice for every entity of a frame. They go element by element through pointers because
// Go copies an array with wide loads, which stall until the narrow stores that built it have reached the cache.

// Compose sets m to translation × rotation × scale. A zero rotation is none.
func Compose(m *mgl32.Mat4, t *mgl32.Vec3, r *mgl32.Quat, s *mgl32.Vec3) {
	x, y, z, w := r.V[0], r.V[1], r.V[2], r.W
	// Dividing by the squared length here is what normalises the rotation.
	k := 2 / (x*x + y*y + z*z + w*w + 1e-36)
	xk, yk, zk := x*k, y*k, z*k
	m[0], m[1], m[2], m[3] = (1-y*yk-z*zk)*s[0], (x*yk+w*zk)*s[0], (x*zk-w*yk)*s[0], 0
	m[4], m[5], m[6], m[7] = (x*yk-w*zk)*s[1], (1-x*xk-z*zk)*s[1], (y*zk+w*xk)*s[1], 0
	m[8], m[9], m[10], m[11] = (x*zk+w*yk)*s[2], (y*zk-w*xk)*s[2], (1-x*xk-y*yk)*s[2], 0
	m[12], m[13], m[14], m[15] = t[0], t[1], t[2], 1
}

// A Box is axis-aligned. It has the layout of asset.Bounds.
type Box struct{ Min, Max mgl32.Vec3 }

// TransformBox sets dst, which may be src, to the bounding box of a transformed one that is not empty.
func TransformBox(dst, src *Box, m *mgl32.Mat4) { TransformExpandedBox(dst, src, 0, m) }

// TransformExpandedBox is [TransformBox] for src expanded by margin on every side.
func TransformExpandedBox(dst, src *Box, margin float32, m *mgl32.Mat4) {
	cx, cy, cz := (src.Max[0]+src.Min[0])/2, (src.Max[1]+src.Min[1])/2, (src.Max[2]+src.Min[2])/2
	ex, ey, ez := src.Max[0]-cx+margin, src.Max[1]-cy+margin, src.Max[2]-cz+margin
	for r := range 3 {
		center := m[r]*cx + m[4+r]*cy + m[8+r]*cz + m[12+r]
		extent := Abs(m[r])*ex + Abs(m[4+r])*ey + Abs(m[8+r])*ez
		dst.Min[r], dst.Max[r] = center-extent, center+extent
	}
}

// ComputeMaxScale returns an upper bound on the factor by which m scales any length. It is exact unless m shears.
func ComputeMaxScale(m *mgl32.Mat4) float32 {
	xx, yy, zz := m[0]*m[0]+m[1]*m[1]+m[2]*m[2], m[4]*m[4]+m[5]*m[5]+m[6]*m[6], m[8]*m[8]+m[9]*m[9]+m[10]*m[10]
	shear := Abs(m[0]*m[4]+m[1]*m[5]+m[2]*m[6]) + Abs(m[0]*m[8]+m[1]*m[9]+m[2]*m[10]) + Abs(m[4]*m[8]+m[5]*m[9]+m[6]*m[10])
	// This is at least Gershgorin's bound on the eigenvalues of mᵀm. Squares are ordered as their bits are, which is faster to compare.
	return float32(math.Sqrt(float64(math.Float32frombits(max(math.Float32bits(xx), math.Float32bits(yy), math.Float32bits(zz))) + shear)))
}

// Abs is the absolute value, without the branch that mgl32.Abs takes.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
