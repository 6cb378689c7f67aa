package systems

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
)

// A View is a camera and its viewport. Pixel coordinates start at the top left corner.
type View struct {
	Width, Height int
	// Camera has its defaults filled in. Its Far is 0 when there is no far plane.
	Camera components.Camera
	// Position is the camera's position in world space, and Right, Up and Forward are its unit axes.
	Position, Right, Up, Forward mgl32.Vec3
	// Projection takes camera space to clip space. Depth is reversed-Z, 1 at the near plane and 0 at the far one, which
	// gives a float depth buffer the same relative precision at every distance.
	Projection mgl32.Mat4
}

// NewView returns the view of a camera whose world matrix is matrix. Any scale in matrix is ignored.
func NewView(camera components.Camera, matrix mgl32.Mat4, width, height int) (View, error) {
	camera.FOV, camera.Near = cmp.Or(camera.FOV, components.DefaultFOV), cmp.Or(camera.Near, 0.01)
	if camera.Height > 0 {
		camera.Far = cmp.Or(camera.Far, 1000)
	}
	v := View{Width: width, Height: height, Camera: camera, Position: matrix.Col(3).Vec3()}
	v.Forward = matrix.Col(2).Vec3().Normalize().Mul(-1)
	v.Right = v.Forward.Cross(matrix.Col(1).Vec3()).Normalize()
	v.Up = v.Right.Cross(v.Forward)
	near, far := camera.Near, camera.Far
	switch sum := float64(v.Position.Len() + v.Up.Len() + near + far + camera.Height); {
	case math.IsNaN(sum) || math.IsInf(sum, 0):
		return v, fmt.Errorf("camera: %+v or its transform is NaN, infinite or of zero scale, expected finite values and a non-zero scale", camera)
	case !(camera.FOV > 0 && camera.FOV < math.Pi):
		return v, fmt.Errorf("camera: FOV is %v, expected radians in (0, π)", camera.FOV)
	case near < 0 || far != 0 && far <= near:
		return v, fmt.Errorf("camera: Near is %v and Far is %v, expected 0 < Near < Far, or 0 for a default", near, far)
	}
	halfWidth, halfHeight := v.halfSize()
	v.Projection = mgl32.Mat4{0: 1 / halfWidth, 5: 1 / halfHeight}
	switch p := &v.Projection; {
	case v.Orthographic():
		p[10], p[14], p[15] = 1/(far-near), far/(far-near), 1
	case far == 0:
		p[11], p[14] = -1, near
	default:
		p[10], p[11], p[14] = near/(far-near), -1, near*far/(far-near)
	}
	return v, nil
}

// Orthographic reports whether all rays are parallel.
func (v *View) Orthographic() bool { return v.Camera.Height > 0 }

// halfSize returns the half extents of the view frustum, one metre from the camera.
func (v *View) halfSize() (width, height float32) {
	if height = v.Camera.Height / 2; !v.Orthographic() {
		height = float32(math.Tan(float64(v.Camera.FOV) / 2))
	}
	return height * float32(max(v.Width, 1)) / float32(max(v.Height, 1)), height
}

// RelativeToClip returns the matrix from world space minus Position to clip space.
// Subtracting the position first keeps the precision that is lost far from the origin.
func (v *View) RelativeToClip() mgl32.Mat4 {
	return v.Projection.Mul4(mgl32.Mat4FromRows(v.Right.Vec4(0), v.Up.Vec4(0), v.Forward.Mul(-1).Vec4(0), mgl32.Vec4{3: 1}))
}

// WorldToClip returns the matrix from world space to clip space.
func (v *View) WorldToClip() mgl32.Mat4 {
	return v.RelativeToClip().Mul4(mgl32.Translate3D(-v.Position[0], -v.Position[1], -v.Position[2]))
}

// Project returns the pixel at which a point is drawn, which may lie outside the image.
// ok is false if the point is behind the near plane or beyond the far one.
func (v *View) Project(point mgl32.Vec3) (pixel mgl32.Vec2, ok bool) {
	clip := v.RelativeToClip().Mul4x1(point.Sub(v.Position).Vec4(1))
	if !(clip[3] > 0 && clip[2] >= 0 && clip[2] <= clip[3]) {
		return pixel, false
	}
	return mgl32.Vec2{(1 + clip[0]/clip[3]) * float32(v.Width) / 2, (1 - clip[1]/clip[3]) * float32(v.Height) / 2}, true
}

// A Ray is a half-line in world space.
type Ray struct{ Origin, Direction mgl32.Vec3 }

// At returns the point a distance along a ray whose direction has unit length.
func (r Ray) At(distance float32) mgl32.Vec3 { return r.Origin.Add(r.Direction.Mul(distance)) }

// Ray returns the ray from the camera through a pixel. Its direction has unit length.
func (v *View) Ray(pixel mgl32.Vec2) Ray {
	halfWidth, halfHeight := v.halfSize()
	x, y := 2*pixel[0]/float32(max(v.Width, 1))-1, 1-2*pixel[1]/float32(max(v.Height, 1))
	offset := v.Right.Mul(x * halfWidth).Add(v.Up.Mul(y * halfHeight))
	if v.Orthographic() {
		return Ray{v.Position.Add(offset), v.Forward}
	}
	return Ray{v.Position, v.Forward.Add(offset).Normalize()}
}
