package systems

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// An Overlay is a 2D draw list for one frame, drawn in order. Positions and sizes are in pixels from the
// top left corner, as [View.Project] gives them. The zero value is empty and ready, and needs no GPU.
type Overlay struct {
	// Quads is the draw list, for the renderer.
	Quads  []Quad
	glyphs glyphCache
}

// A Quad is one rectangle of an overlay.
type Quad struct {
	// Rect and UV are left, top, right and bottom.
	Rect, UV mgl32.Vec4
	// Color is sRGB with premultiplied alpha. It multiplies Texture, if there is one.
	Color   color.RGBA
	Texture *asset.Texture
	// Revision is 0 for an image. For a glyph atlas page, it increases with each glyph added.
	Revision int
}

// Reset empties the list.
func (o *Overlay) Reset() {
	clear(o.Quads)
	o.Quads = o.Quads[:0]
}

// Rect fills a rectangle.
func (o *Overlay) Rect(x, y, width, height float32, fill color.Color) {
	o.add(x, y, width, height, Quad{Color: premultiply(fill)})
}

// Image stretches a texture over a rectangle. Create the texture once, with [asset.NewTexture], and keep it.
func (o *Overlay) Image(x, y, width, height float32, texture *asset.Texture) {
	if texture != nil {
		o.add(x, y, width, height, Quad{UV: mgl32.Vec4{0, 0, 1, 1}, Color: premultiply(nil), Texture: texture})
	}
}

func (o *Overlay) add(x, y, width, height float32, quad Quad) {
	if width > 0 && height > 0 {
		quad.Rect = mgl32.Vec4{x, y, x + width, y + height}
		o.Quads = append(o.Quads, quad)
	}
}

// premultiply converts a colour, treating nil as white.
func premultiply(c color.Color) color.RGBA {
	if c == nil {
		return color.RGBA{255, 255, 255, 255}
	}
	r, g, b, a := c.RGBA()
	return color.RGBA{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8), uint8(a >> 8)}
}
