package components

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/affine"
	"github.com/sinew/sinew/internal/kernel"
)

// A Transform positions an entity: it scales, then rotates, then translates. The zero value is the identity.
type Transform struct {
	Position mgl32.Vec3
	// Rotation need not have unit length. The zero value is no rotation.
	Rotation mgl32.Quat
	// Scale defaults to 1 on every axis. A negative scale mirrors, and at 0 nothing is drawn.
	Scale Optional[mgl32.Vec3]
}

// Matrix returns the transform as a matrix. A nil transform is the identity.
func (t *Transform) Matrix() (m mgl32.Mat4) {
	t.Store(&m)
	return m
}

var (
	identityTransform Transform
	unitScale         = mgl32.Vec3{1, 1, 1}
)

// Store is [Transform.Matrix] without the copy, for loops over many entities.
func (t *Transform) Store(m *mgl32.Mat4) {
	if t == nil {
		t = &identityTransform
	}
	scale := &t.Scale.Value
	if !t.Scale.Valid {
		scale = &unitScale
	}
	kernel.Compose(m, &t.Position, &t.Rotation, scale)
}

// TransformFromMatrix returns the transform of an affine matrix, such as a node's in Model.Rest.Nodes. Shear is lost.
func TransformFromMatrix(m mgl32.Mat4) Transform {
	position, rotation, scale, _ := affine.Decompose(&m)
	return Transform{Position: position, Rotation: rotation, Scale: Some(scale)}
}

// LookAt returns the transform of a camera or light at eye that points its -Z at target and keeps +Y up.
// Models face +Z, so orient one with [Facing].
func LookAt(eye, target mgl32.Vec3) Transform {
	return Transform{Position: eye, Rotation: Facing(eye.Sub(target))}
}

// Facing returns the rotation that aligns +Z, the front of a glTF model, with direction without rolling it.
func Facing(direction mgl32.Vec3) mgl32.Quat {
	x, y, z := float64(direction[0]), float64(direction[1]), float64(direction[2])
	yaw, pitch := math.Atan2(x, z), math.Atan2(-y, math.Hypot(x, z))
	return mgl32.QuatRotate(float32(yaw), mgl32.Vec3{0, 1, 0}).Mul(mgl32.QuatRotate(float32(pitch), mgl32.Vec3{1, 0, 0}))
}
