package affine

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Decompose returns the transform of an affine matrix, and whether the matrix has no shear. Mirroring becomes a negative X scale.
func Decompose(m *mgl32.Mat4) (translation mgl32.Vec3, rotation mgl32.Quat, scale mgl32.Vec3, exact bool) {
	var axes [3]mgl64.Vec3
	var lengths mgl64.Vec3
	for i := range axes {
		axes[i] = mgl64.Vec3{float64(m[4*i]), float64(m[4*i+1]), float64(m[4*i+2])}
		if lengths[i] = axes[i].Len(); lengths[i] > 0 {
			axes[i] = axes[i].Mul(1 / lengths[i])
		}
	}
	completeAxes(&axes)
	if axes[0].Cross(axes[1]).Dot(axes[2]) < 0 {
		axes[0], lengths[0] = axes[0].Mul(-1), -lengths[0]
	}
	q := mgl64.Mat4ToQuat(mgl64.Mat3FromCols(axes[0], axes[1], axes[2]).Mat4()).Normalize()
	rotation = mgl32.Quat{W: float32(q.W), V: mgl32.Vec3{float32(q.X()), float32(q.Y()), float32(q.Z())}}
	scale = mgl32.Vec3{float32(lengths[0]), float32(lengths[1]), float32(lengths[2])}
	const tolerance = 1e-3 // Exporters often print few digits.
	return m.Col(3).Vec3(), rotation, scale, mgl64.Vec3{axes[0].Dot(axes[1]), axes[1].Dot(axes[2]), axes[2].Dot(axes[0])}.Len() < tolerance
}

// completeAxes replaces each zero axis with a unit vector orthogonal to the others.
func completeAxes(axes *[3]mgl64.Vec3) {
	var zero mgl64.Vec3
	for i := range axes {
		if axes[i] != zero {
			continue
		}
		next, last := axes[(i+1)%3], axes[(i+2)%3]
		direction := next.Cross(last)
		if direction == zero {
			// At most one direction is non-zero, and it cannot be parallel to both X and Y.
			if next == zero {
				next = last
			}
			if direction = next.Cross(mgl64.Vec3{1, 0, 0}); direction == zero {
				direction = mgl64.Vec3{0, 1, 0}
			}
		}
		axes[i] = direction.Normalize()
	}
}
