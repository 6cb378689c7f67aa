package asset

import (
	"fmt"
	"image"
	"image/draw"
)

// NewRenderTarget creates an opaque black texture for a camera's Target. What the camera draws stays on the GPU, where
// materials and the overlay show it; Image does not change. It panics unless width and height are positive.
func NewRenderTarget(width, height int) *Texture {
	if width <= 0 || height <= 0 {
		panic(fmt.Sprintf("asset: NewRenderTarget: the size is %d×%d, expected a positive width and height", width, height))
	}
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(pixels, pixels.Rect, image.Black, image.Point{}, draw.Src)
	return &Texture{Name: "render target", Image: pixels}
}
