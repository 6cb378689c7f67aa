package components

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// DefaultFOV is a camera's vertical field of view unless it sets one: 45°.
const DefaultFOV = math.Pi / 4

// A Camera views the scene along the -Z of the entity's [Transform]. Each one that has a Viewport or a Target is drawn,
// unless it is Inactive. Of the others, the first that is not Inactive fills the image, behind the viewports. If no camera
// draws to the image, the engine frames the scene's bounds.
type Camera struct {
	// FOV is the vertical field of view in radians, below π. 0 means [DefaultFOV].
	FOV float32
	// Height, if positive, makes the camera orthographic, showing this many metres from bottom to top.
	Height float32
	// Near is the distance to the near plane. 0 means 0.01; depth is reversed-Z, so a small one costs no precision.
	Near float32
	// Far is the distance to the far plane. 0 means infinite, or 1,000 m for an orthographic camera.
	Far      float32
	Inactive bool
	// Layers has a bit for each Layer of a [Mesh] or [Shape] that the camera draws, with its shadows. 0 means all.
	Layers uint32
	// Viewport is the part of the image that the camera fills, for split screen. Later ones cover earlier ones.
	Viewport Optional[Viewport]
	// Target is a texture, from [asset.NewRenderTarget], that the camera draws into in place of the image.
	Target *asset.Texture
	// ModelCamera is an index in the Cameras of the entity's model or, if it has no Mesh, of its [Parent]'s. The view and the
	// projection are then that camera's, as the model is posed and animated in this frame.
	ModelCamera Optional[int]
}

// A Viewport is a rectangle in fractions of the image's width and height, from its top left corner.
type Viewport struct{ X, Y, Width, Height float32 }

// ToPixels returns the viewport's pixels in an image of this size. Viewports that share an edge leave no gap.
func (v Viewport) ToPixels(width, height int) image.Rectangle {
	// Rounding first to 2^-20 gives two float32 sums for one edge the same pixel.
	round := func(fraction float32, size int) int {
		return int(math.Round(math.Round(float64(fraction)*(1<<20)) / (1 << 20) * float64(size)))
	}
	return image.Rect(round(v.X, width), round(v.Y, height), round(v.X+v.Width, width), round(v.Y+v.Height, height))
}

// An Orbit rotates a camera around a point. Copy its Transform to the camera's entity after each change.
type Orbit struct {
	Target   mgl32.Vec3
	Distance float32
	// Yaw rotates the camera from the target's +Z side toward +X, and Pitch raises it. Both are in radians.
	Yaw, Pitch float32
}

// OrbitAround returns a three-quarter view from slightly above, in which a camera with [DefaultFOV] sees all of box. aspect is
// the viewport's width divided by its height.
func OrbitAround(box asset.Bounds, aspect float32) Orbit {
	orbit := Orbit{Distance: 5, Yaw: 0.5, Pitch: 0.3}
	if box.Empty() {
		return orbit
	}
	orbit.Target = box.Center()
	// Find the distance at which every corner, in view space, is inside the frustum.
	toCamera := orbit.Transform().Rotation.Inverse()
	const margin = 1.15
	slope, half := float32(math.Tan(DefaultFOV/2))/margin, box.Size().Mul(0.5)
	var distance float32
	for corner := range 8 {
		p := half
		for axis := range p {
			p[axis] *= float32(corner>>axis&1*2 - 1)
		}
		p = toCamera.Rotate(p)
		distance = max(distance, p[2]+mgl32.Abs(p[1])/slope, p[2]+mgl32.Abs(p[0])/(slope*aspect))
	}
	if distance > 0 {
		orbit.Distance = distance
	}
	return orbit
}

// Drag rotates the camera for a mouse movement of dx pixels right and dy pixels down.
func (o *Orbit) Drag(dx, dy float32) {
	const radiansPerPixel, maxPitch = 0.005, math.Pi/2 - 0.01
	o.Yaw -= dx * radiansPerPixel
	o.Pitch = mgl32.Clamp(o.Pitch+dy*radiansPerPixel, -maxPitch, maxPitch)
}

// Pan translates the target for a mouse movement of dx pixels right and dy pixels down.
func (o *Orbit) Pan(dx, dy float32) {
	const distancesPerPixel = 0.001
	o.Target = o.Target.Add(o.Transform().Rotation.Rotate(mgl32.Vec3{-dx, dy, 0}.Mul(o.Distance * distancesPerPixel)))
}

// Zoom reduces Distance by 10% for each notch of a mouse wheel.
func (o *Orbit) Zoom(notches float32) { o.Distance *= float32(math.Pow(0.9, float64(notches))) }

// Transform returns the camera's transform.
func (o Orbit) Transform() Transform {
	rotation := mgl32.QuatRotate(o.Yaw, mgl32.Vec3{0, 1, 0}).Mul(mgl32.QuatRotate(-o.Pitch, mgl32.Vec3{1, 0, 0}))
	return Transform{Position: o.Target.Add(rotation.Rotate(mgl32.Vec3{0, 0, o.Distance})), Rotation: rotation}
}
