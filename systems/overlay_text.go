package systems

import (
	"image/color"
	"math"
	"sync"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/sinew/sinew/asset"
)

const (
	defaultLineHeight, defaultAscent = 1.25, 0.95 // in ems
	tabSpaces                        = 4
	// Glyphs are rasterised at each integer size up to maxExactSize, and then at powers of two up to maxRasterSize.
	maxExactSize, maxRasterSize = 256, 1024
)

// Text writes in the Go font, with the top left corner of its first line at x, y. size is the font's em in pixels, and
// each "\n" starts a line 1.25 times that lower. The font has Latin, Greek and Cyrillic; anything else is drawn as a box.
func (o *Overlay) Text(x, y, size float32, textColor color.Color, text string) {
	o.WithFont(nil).Text(x, y, size, textColor, text)
}

// TextSize returns the size in pixels of the box that [Overlay.Text] would write in.
func (o *Overlay) TextSize(size float32, text string) (width, height float32) {
	return o.WithFont(nil).TextSize(size, text)
}

// A TextWriter writes on an overlay in one font. It stays valid from frame to frame.
type TextWriter struct {
	overlay *Overlay
	font    *asset.Font
}

// WithFont returns a writer for a font, or for the Go font if that is nil. Characters that the font lacks are in the Go font.
func (o *Overlay) WithFont(textFont *asset.Font) TextWriter {
	if textFont != nil && textFont.UnitsPerEm() == 0 {
		textFont = nil // It was not parsed.
	}
	return TextWriter{o, textFont}
}

// Text is [Overlay.Text] with the writer's font, and that font's kerning, ascent and line height.
func (w TextWriter) Text(x, y, size float32, textColor color.Color, text string) {
	quad := Quad{Color: premultiply(textColor)}
	w.layOut(size, text, func(g *glyph, pen mgl32.Vec2, scale float32) {
		quad.UV, quad.Texture, quad.Revision = g.uv, g.page, g.revision
		// Pixel snapping keeps the glyph as sharp as it was rasterised.
		left, top := round(x+pen[0])+float32(g.box.Min.X)*scale, round(y+pen[1])+float32(g.box.Min.Y)*scale
		w.overlay.add(left, top, float32(g.box.Dx())*scale, float32(g.box.Dy())*scale, quad)
	})
}

// TextSize returns the size in pixels of the box that [TextWriter.Text] would write in.
func (w TextWriter) TextSize(size float32, text string) (width, height float32) {
	return w.layOut(size, text, func(*glyph, mgl32.Vec2, float32) {})
}

func round(x float32) float32 { return float32(math.Floor(float64(x) + 0.5)) }

// goFont is not a sync.OnceValue, whose initializer would link the font into a program that writes no text.
var goFont struct {
	once   sync.Once
	parsed *opentype.Font
}

func getGoFont() *opentype.Font {
	goFont.once.Do(func() {
		var err error
		if goFont.parsed, err = opentype.Parse(goregular.TTF); err != nil {
			panic("systems: the built-in font: " + err.Error())
		}
	})
	return goFont.parsed
}

// layOut calls emit with each glyph of text and its pen position, and returns the text's size.
func (w TextWriter) layOut(size float32, text string, emit func(g *glyph, pen mgl32.Vec2, scale float32)) (width, height float32) {
	if !(size > 0 && size <= math.MaxFloat32) || text == "" {
		return 0, 0
	}
	size = max(round(size), 1)
	rasterSize := int32(min(size, maxExactSize))
	for float32(rasterSize) < min(size, maxRasterSize) {
		rasterSize *= 2
	}
	ascent, lineHeight := w.getLineMetrics()
	cache, scale, pen := &w.overlay.glyphs, size/float32(rasterSize), mgl32.Vec2{0, ascent * size}
	var previous *glyph
	for _, char := range text {
		switch char {
		case '\r', '\uFEFF':
		case '\n':
			pen, previous = mgl32.Vec2{0, pen[1] + lineHeight*size}, nil
		case '\t':
			pen[0], previous = pen[0]+tabSpaces*cache.getGlyph(glyphKey{w.font, ' ', rasterSize}).advance*scale, nil
		default:
			g := cache.getGlyph(glyphKey{w.font, char, rasterSize})
			pen[0] += round(w.getKerning(previous, g) * size)
			emit(g, pen, scale)
			pen[0], previous = pen[0]+g.advance*scale, g
		}
		width = max(width, pen[0])
	}
	return width, pen[1] + (lineHeight-ascent)*size
}

// getLineMetrics returns the font's ascent and line height in ems.
func (w TextWriter) getLineMetrics() (ascent, lineHeight float32) {
	if w.font != nil {
		em := w.font.UnitsPerEm()
		if metrics, err := w.font.Metrics(&w.overlay.glyphs.buffer, fixed.Int26_6(em), font.HintingNone); err == nil && metrics.Height > 0 {
			return float32(metrics.Ascent) / float32(em), float32(metrics.Height) / float32(em)
		}
	}
	return defaultAscent, defaultLineHeight
}

// getKerning returns the adjustment between two glyphs in ems. left may be nil. It does not use opentype.Face.Kern, which
// ignores the face's size.
func (w TextWriter) getKerning(left, right *glyph) float32 {
	if left == nil || left.index == 0 || right.index == 0 {
		return 0
	}
	em := w.font.UnitsPerEm()
	kerning, _ := w.font.Kern(&w.overlay.glyphs.buffer, left.index, right.index, fixed.Int26_6(em), font.HintingNone) // An absent pair gives 0.
	return float32(kerning) / float32(em)
}
