package systems

import (
	"image"
	"image/draw"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/sinew/sinew/asset"
)

const (
	// A page is minPageSize texels a side, or the power of two that a large glyph needs. A glyph beyond maxPageSize is not drawn.
	minPageSize, maxPageSize = 512, 4096
	// When the atlas pages exceed this many texels the cache is reset, which bounds the memory of text that keeps changing size.
	maxTexelCount = 16 << 20
)

// A glyphKey's font is nil for the Go font.
type glyphKey struct {
	font *asset.Font
	char rune
	size int32
}

// A glyph is a character at one size, rasterised onto an atlas page.
type glyph struct {
	// index is in the key's font, and is 0 if that is nil or lacks the character.
	index    sfnt.GlyphIndex
	box      image.Rectangle // relative to the pen
	advance  float32
	page     *asset.Texture
	uv       mgl32.Vec4
	revision int
}

// A glyphCache shelf-packs glyphs into its current atlas page.
type glyphCache struct {
	byKey                map[glyphKey]*glyph
	page                 *asset.Texture
	texelCount, revision int
	next                 image.Point
	rowHeight            int
	buffer               sfnt.Buffer
}

func (c *glyphCache) getGlyph(key glyphKey) *glyph {
	g := c.byKey[key]
	if g == nil {
		if c.byKey == nil || c.texelCount > maxTexelCount {
			c.byKey, c.texelCount = map[glyphKey]*glyph{}, 0
		}
		g = c.rasterise(key)
		c.byKey[key] = g
	}
	return g
}

func (c *glyphCache) rasterise(key glyphKey) *glyph {
	g, source := &glyph{}, key.font
	if source != nil {
		g.index, _ = source.GlyphIndex(&c.buffer, key.char) // An error gives 0.
	}
	if g.index == 0 {
		source = getGoFont()
	}
	face, err := opentype.NewFace(source, &opentype.FaceOptions{Size: float64(key.size), DPI: 72, Hinting: font.HintingFull})
	if err != nil {
		return g
	}
	bounds, advance, _ := face.GlyphBounds(key.char)
	if g.advance = float32(advance) / 64; max(bounds.Max.X.Ceil()-bounds.Min.X.Floor(), bounds.Max.Y.Ceil()-bounds.Min.Y.Floor())+2 > maxPageSize {
		return g
	}
	box, mask, corner, _, _ := face.Glyph(fixed.Point26_6{}, key.char)
	if box.Empty() {
		return g
	}
	at := c.reserve(box.Size())
	draw.DrawMask(c.page.Image, at, image.White, image.Point{}, mask, corner, draw.Src)
	c.revision++
	g.box, g.page, g.revision = box, c.page, c.revision
	g.uv = mgl32.Vec4{float32(at.Min.X), float32(at.Min.Y), float32(at.Max.X), float32(at.Max.Y)}.Mul(1 / float32(c.page.Image.Rect.Dx()))
	return g
}

// reserve allocates a glyph's rectangle, with one pixel of padding, on the current page or a new one.
func (c *glyphCache) reserve(size image.Point) image.Rectangle {
	pageSize := 0
	if c.page != nil {
		pageSize = c.page.Image.Rect.Dx()
	}
	if c.next.X+size.X >= pageSize {
		c.next, c.rowHeight = image.Pt(1, c.next.Y+c.rowHeight+1), 0
	}
	if end := c.next.Add(size); max(end.X, end.Y) >= pageSize {
		for pageSize = minPageSize; pageSize < max(size.X, size.Y)+2; {
			pageSize *= 2
		}
		c.page = &asset.Texture{Name: "glyphs", Image: image.NewNRGBA(image.Rect(0, 0, pageSize, pageSize))}
		c.next, c.rowHeight, c.texelCount = image.Pt(1, 1), 0, c.texelCount+pageSize*pageSize
	}
	at := image.Rectangle{c.next, c.next.Add(size)}
	c.next.X, c.rowHeight = at.Max.X+1, max(c.rowHeight, size.Y)
	return at
}
