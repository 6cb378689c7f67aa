package kernel

import "github.com/go-gl/mathgl/mgl32"

// Lanes is the number of nodes that are sampled together.
const Lanes = 8

// The first row of each property in [Locals].
const (
	TranslationRow = 0
	RotationRow    = 3 // x, y, z, w
	ScaleRow       = 7
)

// Locals is the transforms of [Lanes] nodes relative to their parents. Rotations need not have unit length.
type Locals [10][Lanes]float32

// GroupCount returns how many [Locals] hold n nodes.
func GroupCount(n int) int { return (n + Lanes - 1) / Lanes }

// FlushDenormals zeroes the tiny values that exporters write instead of 0 in rotations. Their products are denormal numbers, on which
// processors are many times slower.
func FlushDenormals(pose []Locals) {
	for i := range pose {
		for r := RotationRow; r < ScaleRow; r++ {
			for lane, x := range &pose[i][r] {
				if Abs(x) < 1e-9 {
					pose[i][r][lane] = 0
				}
			}
		}
	}
}

// A Local is one node's transform relative to its parent.
type Local struct {
	Translation mgl32.Vec3
	Rotation    mgl32.Quat
	Scale       mgl32.Vec3
}

// Get returns one node's transform, with a unit rotation.
func Get(pose []Locals, node int) Local {
	local := get(pose, node)
	local.Rotation = local.Rotation.Normalize()
	return local
}

func get(pose []Locals, node int) Local {
	l, i := &pose[node/Lanes], node%Lanes
	return Local{
		Translation: mgl32.Vec3{l[0][i], l[1][i], l[2][i]},
		Rotation:    mgl32.Quat{V: mgl32.Vec3{l[3][i], l[4][i], l[5][i]}, W: l[6][i]},
		Scale:       mgl32.Vec3{l[7][i], l[8][i], l[9][i]},
	}
}

// Put stores one node's transform.
func Put(pose []Locals, node int, local Local) {
	l, i := &pose[node/Lanes], node%Lanes
	for axis := range 3 {
		l[TranslationRow+axis][i] = local.Translation[axis]
		l[RotationRow+axis][i] = local.Rotation.V[axis]
		l[ScaleRow+axis][i] = local.Scale[axis]
	}
	l[RotationRow+3][i] = local.Rotation.W
}

// Matrix returns the transform as a matrix.
func (l *Local) Matrix() (m mgl32.Mat4) {
	Compose(&m, &l.Translation, &l.Rotation, &l.Scale)
	return m
}

// Lerp interpolates every value on its own, so rotations must already lie in one hemisphere. dst may be from or to.
func (s *Set) Lerp(dst, from, to []Locals, t float32) {
	s.lerp(dst, from[:len(dst)], to[:len(dst)], t)
}

func lerpGo(dst, from, to []Locals, t float32) {
	for i := range dst {
		for r := range dst[i] {
			d, a, b := &dst[i][r], &from[i][r], &to[i][r]
			for lane := range d {
				d[lane] = a[lane] + t*(b[lane]-a[lane])
			}
		}
	}
}

func composeGo(dst []mgl32.Mat4, locals []Locals) {
	for node := range len(locals) * Lanes {
		local := get(locals, node)
		Compose(&dst[node], &local.Translation, &local.Rotation, &local.Scale)
	}
}
