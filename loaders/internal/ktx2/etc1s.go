package ktx2

import (
	"math/bits"
	"sync/atomic"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/core/transcode"
)

// An etc1sImage is blocks that index two codebooks.
type etc1sImage struct {
	endpoints    []etc1sEndpoint
	selectorBook []etc1sSelectors
	levels       []etc1sLevel
}

// An etc1sLevel stores alpha as the green of a second image, which is nil if the level is opaque.
type etc1sLevel struct{ color, alpha []etc1sBlock }

type etc1sBlock struct{ endpoint, selectors uint16 }

// An etc1sEndpoint is a block's four colors: a base color plus each modifier of an intensity table.
type etc1sEndpoint struct {
	palette   [4]uint32 // opaque RGBA, from dark to light
	color     [3]uint8  // of 5 bits each
	intensity uint8
}

// etc1sSelectors are a block's indices into its palette.
type etc1sSelectors struct {
	fields   uint32 // 2 bits for each texel, in raster order
	usedMask uint8  // a bit for each index that occurs
}

// The sizes of those types, in bytes.
const etc1sBlockSize, etc1sEndpointSize, etc1sSelectorsSize = 4, 20, 8

// lowFieldBits has the low bit of each of 16 fields of 2 bits.
const lowFieldBits = 0x55555555

func newETC1SEndpoint(color [3]uint8, intensity uint8) etc1sEndpoint {
	e := etc1sEndpoint{color: color, intensity: intensity}
	small, large := [8]int{2, 5, 9, 13, 18, 24, 33, 47}[intensity], [8]int{8, 17, 29, 42, 60, 80, 106, 183}[intensity]
	for i, modifier := range [4]int{-large, -small, small, large} {
		e.palette[i] = 255 << 24
		for channel, value := range color {
			e.palette[i] |= uint32(clampByte(int(value<<3|value>>2)+modifier)) << (8 * channel)
		}
	}
	return e
}

func clampByte(value int) int { return min(max(value, 0), 255) }

// getChannel returns one channel of each color in the palette.
func (e *etc1sEndpoint) getChannel(channel int) (values [4]int) {
	for i, color := range e.palette {
		values[i] = int(color >> (8 * channel) & 255)
	}
	return values
}

const alphaChannel = 1 // in an alpha slice

// getAlphaKey returns a number that determines the palette of an endpoint in an alpha slice.
func (e *etc1sEndpoint) getAlphaKey() uint8 { return e.color[alphaChannel]<<3 | e.intensity }

func newETC1SSelectors(fields uint32) etc1sSelectors {
	s := etc1sSelectors{fields: fields}
	for texel := range 16 {
		s.usedMask |= 1 << (fields >> (2 * texel) & 3)
	}
	return s
}

// findUsedRange returns the lowest and highest index in a usedMask.
func findUsedRange(usedMask uint8) (first, last int) {
	return bits.TrailingZeros8(usedMask), bits.Len8(usedMask) - 1
}

// remapFields replaces each selector with one of the four 3-bit values in mapping. lowBits has the low bit of each field.
func remapFields(fields, lowBits, mapping uint64) uint64 {
	low, high := fields&lowBits, fields>>1&lowBits
	return (lowBits&^(low|high))*(mapping&7) | (low&^high)*(mapping>>3&7) | (high&^low)*(mapping>>6&7) | (low&high)*(mapping>>9&7)
}

func (m *etc1sImage) isOpaque(alpha []etc1sBlock) bool {
	for _, block := range alpha {
		if first, _ := findUsedRange(m.selectorBook[block.selectors].usedMask); m.endpoints[block.endpoint].getChannel(alphaChannel)[first] != 255 {
			return false
		}
	}
	return true
}

// A fitCache contains, by usedMask, the best approximation of a palette in another format, or 0 until that is needed.
type fitCache [16]atomic.Uint64

func (c *fitCache) getFit(e *etc1sEndpoint, usedMask uint8, computeFit func(*etc1sEndpoint, uint8) uint64) uint64 {
	fit := c[usedMask&15].Load()
	if fit == 0 {
		fit = computeFit(e, usedMask) | 1<<63
		c[usedMask&15].Store(fit)
	}
	return fit
}

func (m *etc1sImage) newRowTranscoder(format transcode.Format) rowTranscoder {
	var transcodeRow func(output []byte, color, alpha []etc1sBlock)
	switch format {
	case transcode.BC7:
		transcodeRow = m.newBC7Transcoder()
	case transcode.ETC2RGB, transcode.ETC2RGBA:
		transcodeRow = m.newETC2Transcoder(format == transcode.ETC2RGBA)
	default:
		transcodeRow = m.decodeRow
	}
	return func(output []byte, level, first, count int) {
		alpha := m.levels[level].alpha
		if alpha != nil {
			alpha = alpha[first:][:count]
		}
		transcodeRow(output, m.levels[level].color[first:][:count], alpha)
	}
}

func (m *etc1sImage) decodeRow(output []byte, color, alpha []etc1sBlock) {
	rows := slicecast.Cast[[4]uint32](output)
	for x, block := range color {
		palette, fields := &m.endpoints[block.endpoint].palette, m.selectorBook[block.selectors].fields
		for i := x; i < len(rows); i, fields = i+len(color), fields>>8 {
			row := &rows[i]
			row[0], row[1], row[2], row[3] = palette[fields&3], palette[fields>>2&3], palette[fields>>4&3], palette[fields>>6&3]
		}
	}
	for x, block := range alpha {
		palette, fields := &m.endpoints[block.endpoint].palette, m.selectorBook[block.selectors].fields
		for i := x; i < len(rows); i += len(alpha) {
			for column := range 4 {
				output[16*i+4*column+3], fields = byte(palette[fields&3]>>(8*alphaChannel)), fields>>2
			}
		}
	}
}
