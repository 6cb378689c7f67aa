package ktx2

import (
	"fmt"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/core/transcode"
)

const uastcBlockSize = 16

// A uastcImage is the blocks of each level, which are all valid.
type uastcImage [][]block128

// getZstdDecoder returns a decoder that fails instead of growing its output.
var getZstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

func decompressZstd(output, data []byte) error {
	decoder, err := getZstdDecoder()
	if err != nil {
		return err
	}
	result, err := decoder.DecodeAll(data, output[:0])
	if err != nil {
		return fmt.Errorf("the Zstandard data is invalid: %w", err)
	}
	if len(result) != len(output) {
		return fmt.Errorf("the Zstandard data has %d bytes, expected %d", len(result), len(output))
	}
	copy(output, result) // This does nothing unless the decoder moved its output.
	return nil
}

func (m uastcImage) decodeLevel(f *File, level int) (isOpaque bool, err error) {
	m[level] = make([]block128, countBlocks(f.GetLevelSize(level)))
	if output := slicecast.Cast[byte](m[level]); f.scheme == schemeNone {
		copy(output, f.levels[level])
	} else if err := decompressZstd(output, f.levels[level]); err != nil {
		return false, err
	}
	modes, isOpaque := getUASTCModes(), true
	var b uastcBlock
	for i, data := range m[level] {
		mode := modes[data.low&127]
		switch {
		case mode == nil:
			return false, fmt.Errorf("block %d has the reserved mode 19", i)
		case mode.subsetCount > 1 && mode.getSelector(data) >= uint(len(mode.patterns)):
			return false, fmt.Errorf("block %d has pattern %d, expected less than %d", i, mode.getSelector(data), len(mode.patterns))
		case mode.isSolid():
			isOpaque = isOpaque && getSolidColor(data)>>24 == 255
		case isOpaque && mode.channelCount != 3:
			b.unpack(mode, data)
			for subset := range mode.subsetCount {
				low, high := b.getEndpoints(subset)
				isOpaque = isOpaque && low&high>>24 == 255
			}
		}
	}
	return isOpaque, nil
}

func (m uastcImage) newRowTranscoder(format transcode.Format) rowTranscoder {
	modes := getUASTCModes()
	return func(output []byte, level, first, count int) {
		switch row := m[level][first:][:count]; format {
		case transcode.ASTC:
			transcodeRowToASTC(slicecast.Cast[block128](output), row, modes)
		case transcode.BC7:
			transcodeRowToBC7(slicecast.Cast[block128](output), row, modes)
		default:
			decodeUASTCRow(slicecast.Cast[[4]uint32](output), row, modes)
		}
	}
}

// A uastcBlock is the fields of a block that is not a solid color.
type uastcBlock struct {
	mode    *uastcMode
	pattern *pattern
	// secondChannel is the channel that has the second plane of weights, if there is one.
	secondChannel uint
	// values has the quantized low and high endpoint of each channel of each subset.
	values [32]uint8
	// weights has those of each texel's planes, with the anchors' high bits.
	weights block128
}

func getSolidColor(data block128) uint32 { return uint32(data.low >> 5) }

func (m *uastcMode) getSelector(data block128) uint {
	return uint(data.low&(1<<(m.digitOffset&63)-1)) >> (m.selectorOffset & 63)
}

func (b *uastcBlock) unpack(m *uastcMode, data block128) {
	b.mode, b.pattern, b.secondChannel = m, &m.patterns[0], 3
	if m.subsetCount > 1 {
		b.pattern = &m.patterns[m.getSelector(data)]
	} else if m.digitOffset > m.selectorOffset {
		b.secondChannel = m.getSelector(data)
	}

	lowBits, width := data.getBits(m.endpointOffset), m.endpointBits&63
	if width == 8 {
		le.PutUint64(b.values[:], lowBits)
	} else {
		digits := uint64(0)
		if c := m.digitCode; c != nil {
			groups := data.low & (1<<(m.endpointOffset&63) - 1) >> (m.digitOffset & 63)
			for shift := uint(0); groups != 0; shift, groups = shift+3*c.groupSize, groups>>(c.groupBits&63) {
				digits |= uint64(c.digits[uint8(groups&(1<<(c.groupBits&63)-1))]) << (shift & 63)
			}
		}
		values, mask := b.values[:m.valueCount], uint64(1)<<width-1
		for i := range values {
			values[i], digits, lowBits = uint8(digits&7<<width|lowBits&mask), digits>>3, lowBits>>width
		}
	}

	weights, bitCount := data.getBits(m.weightOffset), 16*m.planeCount*m.weightBits
	for anchors := b.pattern.anchors; anchors != 0; anchors &= anchors - 1 {
		below := uint64(1)<<((uint(bits.TrailingZeros16(anchors)+1)*m.weightBits-1)&63) - 1
		weights = weights&below | weights&^below<<1
	}
	if b.weights = (block128{low: weights & makeMask(bitCount)}); bitCount > 64 {
		b.weights.high = data.high >> 48 // The only such mode fills the block.
	}
}

// getEndpoints returns a subset's colors as RGBA.
func (b *uastcBlock) getEndpoints(subset uint) (low, high uint32) {
	m := b.mode
	values, table := (*[8]uint8)(b.values[2*subset*m.channelCount:]), &m.endpointValues
	low, high = uint32(table[values[0]]), uint32(table[values[1]])
	if m.channelCount == 2 {
		return low*0x010101 | uint32(table[values[2]])<<24, high*0x010101 | uint32(table[values[3]])<<24
	}
	low |= uint32(table[values[2]])<<8 | uint32(table[values[4]])<<16
	high |= uint32(table[values[3]])<<8 | uint32(table[values[5]])<<16
	if m.channelCount == 3 {
		return low | 255<<24, high | 255<<24
	}
	return low | uint32(table[values[6]])<<24, high | uint32(table[values[7]])<<24
}

// spreadChannels gives each channel of a color 16 bits, in the order red, blue, green, alpha.
func spreadChannels(color uint32) uint64 {
	return (uint64(color) | uint64(color)<<24) & 0x00ff00ff00ff00ff
}

// roundChannels converts spread channels in 64ths to a color, as ASTC does with endpoints that are widened to 16 bits.
func roundChannels(sum uint64) uint32 {
	const lanes = 0x0001000100010001
	sum = (sum + (sum+32*lanes)>>8&(255*lanes)) >> 6 & (255 * lanes)
	return uint32(sum | sum>>24)
}

// decodeUASTCRow writes four rows of texels, in groups of one block's width.
func decodeUASTCRow(output [][4]uint32, row []block128, modes *[128]*uastcMode) {
	var b uastcBlock
	for x, data := range row {
		m := modes[data.low&127]
		if m.isSolid() {
			color := getSolidColor(data)
			for i := x; i < len(output); i += len(row) {
				texels := &output[i]
				texels[0], texels[1], texels[2], texels[3] = color, color, color, color
			}
			continue
		}
		b.unpack(m, data)
		// A lane of a difference may be negative. Its borrow is undone when it is added to the base.
		var bases, differences [4]uint64
		var secondDifference uint64
		for subset := range m.subsetCount {
			low, high := b.getEndpoints(subset)
			if bases[subset&3] = 64 * spreadChannels(low); m.planeCount == 2 {
				mask := uint32(255) << (8 * b.secondChannel)
				secondDifference, low, high = spreadChannels(high&mask)-spreadChannels(low&mask), low&^mask, high&^mask
			}
			differences[subset&3] = spreadChannels(high) - spreadChannels(low)
		}
		subsets, width, mask := b.pattern.subsets, m.weightBits&63, makeMask(m.weightBits)&31
		for y := range 4 {
			texels, weights := &output[y*len(row)+x], b.weights.getBits(uint(4*y)*m.planeCount*width)
			for column := range texels {
				sum := bases[subsets&3] + differences[subsets&3]*uint64(m.weightValues[weights&mask])
				if weights, subsets = weights>>width, subsets>>2; m.planeCount == 2 {
					sum, weights = sum+secondDifference*uint64(m.weightValues[weights&mask]), weights>>width
				}
				texels[column] = roundChannels(sum)
			}
		}
	}
}
