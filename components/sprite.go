package components

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// A Sprite draws a quad that faces the camera: on each point of the entity's [Domain], or without one at its [Transform].
// The zero value is a soft white disc one metre across. Sprites cast no shadow, and rays do not hit them.
type Sprite struct {
	// Texture is the image, or the sheet of a flipbook. Without one the sprite is a disc that fades toward its edge.
	Texture *asset.Texture
	// Color multiplies the texture and the column Cd. Unless Lit is set their product is emitted light, and may exceed 1.
	Color Optional[mgl32.Vec4]
	// Size is the height in metres, which the column scale multiplies. The width follows the texture. The default is 1.
	Size Optional[float32]
	// AlphaMode is AlphaBlend by default.
	AlphaMode AlphaMode
	// Lit makes the sprite scatter the scene's light, as smoke does, instead of emitting its own.
	Lit bool
	// RandomAngle rotates each point's sprite by an angle of its own, in addition to the column angle.
	RandomAngle bool
	Hidden      bool
	// Layer, from 0 to 31, is the bit of a [Camera]'s mask that selects this sprite.
	Layer uint8
	// Stretch points the top of the sprite along the column v, and lengthens it by the distance that v covers in this many seconds.
	Stretch float32
	// SoftDistance is the distance in metres over which a blended sprite fades out in front of geometry. The default is
	// half of its size, and 0 gives a hard edge.
	SoftDistance Optional[float32]
	Flipbook     Flipbook
}

// A Flipbook divides a sprite's texture into frames, which are read in rows from the top left, and cross-faded.
// The zero value is one frame.
type Flipbook struct {
	// Columns and Rows are at most [MaxFlipbookSide].
	Columns, Rows int
	// Rate is the number of frames per second, in a loop. At 0 a particle shows each frame once in its lifetime.
	// The column frame replaces either.
	Rate float32
}

// MaxFlipbookSide is the largest number of columns or rows in a [Flipbook].
const MaxFlipbookSide = 1023

// Extent returns the width and height of the sprite, before any scale or stretch. A Size that is not finite counts as 1.
func (s *Sprite) Extent() mgl32.Vec2 {
	height := mgl32.Abs(s.Size.Or(1))
	if !(height <= math.MaxFloat32) {
		height = 1
	}
	if s.Texture == nil || s.Texture.Image == nil || s.Texture.Image.Rect.Empty() {
		return mgl32.Vec2{height, height}
	}
	size := s.Texture.Image.Rect.Size()
	return mgl32.Vec2{height * float32(size.X*max(s.Flipbook.Rows, 1)) / float32(size.Y*max(s.Flipbook.Columns, 1)), height}
}
