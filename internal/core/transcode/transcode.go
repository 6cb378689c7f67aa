// Package transcode describes an image that can be converted to the compressed formats of several GPUs. It is all that
// the renderer knows of KTX2, so a program that loads no such file need not link a decoder.
package transcode

import "image"

// A Format is a layout of texels. All but RGBA are rows of blocks of 4×4 texels.
type Format uint8

// The formats.
const (
	RGBA Format = iota
	BC7
	ETC2RGB
	ETC2RGBA
	ASTC
)

// An Image is an immutable mip chain with straight alpha. Any goroutine may use it.
type Image struct {
	Size image.Point
	// LevelCount may be less than that of a full chain.
	LevelCount int
	// IsOpaque is true if every texel's alpha is 255.
	IsOpaque bool
	// Formats lists the compressed formats that Transcode accepts, best first. It always accepts RGBA.
	Formats []Format
	// Transcode returns the levels in [first, end) as tightly packed rows. It uses every processor.
	Transcode func(format Format, first, end int) [][]byte
}

// GetLevelSize returns the size of a level in texels.
func (m *Image) GetLevelSize(level int) image.Point {
	return image.Pt(max(m.Size.X>>level, 1), max(m.Size.Y>>level, 1))
}

// FindLevel returns the first level whose sides are at most maxSide, or else the last level.
func (m *Image) FindLevel(maxSide int) (level int) {
	for level < m.LevelCount-1 && max(m.Size.X, m.Size.Y)>>level > maxSide {
		level++
	}
	return level
}

// DecodeLevel returns the texels of a level in a new image.
func (m *Image) DecodeLevel(level int) *image.NRGBA {
	size := m.GetLevelSize(level)
	return &image.NRGBA{Pix: m.Transcode(RGBA, level, level+1)[0], Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}
}
