package fastjpeg

import (
	"bytes"
	"encoding/binary"
	"image"
)

// The markers, which follow a byte of 0xff.
const (
	baselineMarker     = 0xc0
	extendedMarker     = 0xc1
	progressiveMarker  = 0xc2
	huffmanMarker      = 0xc4
	firstRestartMarker = 0xd0
	endMarker          = 0xd9
	scanMarker         = 0xda
	quantizationMarker = 0xdb
	intervalMarker     = 0xdd
	firstAppMarker     = 0xe0
	adobeMarker        = 0xee
	commentMarker      = 0xfe
)

// A block is 8 × 8 coefficients, by column and then row.
type block [64]int16

// A component is luma or one of the chromas.
type component struct {
	id, quantizationIndex byte
	// An MCU (minimum coded unit) has mcuWidth × mcuHeight blocks of it.
	mcuWidth, mcuHeight int
	blocksPerRow        int
	// blocks covers the image if that is progressive, and otherwise one row of MCUs.
	blocks []block
	// nonzeroMasks has, for each block, a bit for each nonzero AC coefficient in zigzag order.
	nonzeroMasks []uint64
	samples      []byte // one row of MCUs

	// The state in the current scan.
	dcTable, acTable *huffmanTable
	previousDC       int32
}

type decoder struct {
	data          []byte // what is not yet read
	image         *image.NRGBA
	components    []component
	mcuCount      image.Point
	isProgressive bool

	restartInterval int
	scales          [4][64]float32 // the quantization tables, as transformBlock takes them
	huffmanTables   [2][4]huffmanTable
	entropy         entropyReader
}

// Decode decodes a baseline or progressive JPEG that is grey, or YCbCr with its chroma subsampled by at most 2. Otherwise,
// or if data is corrupt, it returns nil. The caller must first check that the image's size is acceptable.
func Decode(data []byte) *image.NRGBA {
	data, isValid := bytes.CutPrefix(data, []byte("\xff\xd8"))
	if !isValid {
		return nil
	}
	for d, hasScan := (&decoder{data: data}), false; isValid && len(d.data) >= 2 && d.data[0] == 0xff; {
		marker := d.data[1]
		if marker == endMarker && hasScan {
			for row := 0; row < d.mcuCount.Y && d.isProgressive; row++ {
				d.outputMCURow(row, row)
			}
			return d.image
		}
		if len(d.data) < 4 {
			break
		}
		end := 2 + int(binary.BigEndian.Uint16(d.data[2:]))
		if end < 4 || end > len(d.data) {
			break
		}
		segment := d.data[4:end]
		switch d.data = d.data[end:]; marker {
		case baselineMarker, extendedMarker, progressiveMarker:
			isValid = d.readFrameHeader(segment, marker == progressiveMarker)
		case huffmanMarker:
			isValid = d.readHuffmanTables(segment)
		case quantizationMarker:
			isValid = d.readQuantizationTables(segment)
		case intervalMarker:
			if isValid = len(segment) == 2; isValid {
				d.restartInterval = int(binary.BigEndian.Uint16(segment))
			}
		case scanMarker:
			isValid, hasScan = (d.isProgressive || !hasScan) && d.decodeScan(segment), true
		case adobeMarker:
			isRGB := len(segment) >= 12 && bytes.HasPrefix(segment, []byte("Adobe")) && segment[11] == 0
			isValid = !isRGB
		default:
			isValid = marker&0xf0 == firstAppMarker || marker == commentMarker
		}
	}
	return nil
}

func (d *decoder) readFrameHeader(segment []byte, isProgressive bool) bool {
	if d.image != nil || len(segment) < 6 || segment[0] != 8 {
		return false
	}
	height, width, count := int(binary.BigEndian.Uint16(segment[1:])), int(binary.BigEndian.Uint16(segment[3:])), int(segment[5])
	if width == 0 || height == 0 || count != 1 && count != 3 || len(segment) != 6+3*count || segment[6] == 'R' {
		return false
	}
	d.components, d.isProgressive = make([]component, count), isProgressive
	for i := range d.components {
		c, fields := &d.components[i], segment[6+3*i:]
		*c = component{id: fields[0], quantizationIndex: fields[2], mcuWidth: 1, mcuHeight: 1}
		if i == 0 && count == 3 {
			c.mcuWidth, c.mcuHeight = int(fields[1]>>4), int(fields[1]&15)
		}
		if min(c.mcuWidth, c.mcuHeight) < 1 || max(c.mcuWidth, c.mcuHeight) > 2 || i > 0 && fields[1] != 0x11 || c.quantizationIndex > 3 {
			return false
		}
	}
	luma := &d.components[0]
	d.mcuCount = image.Pt(divideRoundingUp(width, 8*luma.mcuWidth), divideRoundingUp(height, 8*luma.mcuHeight))
	for i := range d.components {
		c := &d.components[i]
		c.blocksPerRow = d.mcuCount.X * c.mcuWidth
		blockCount := c.blocksPerRow * c.mcuHeight
		if c.samples = make([]byte, 64*blockCount+chromaPadding); isProgressive {
			blockCount *= d.mcuCount.Y
		}
		c.blocks, c.nonzeroMasks = make([]block, blockCount), make([]uint64, blockCount)
	}
	d.image = image.NewNRGBA(image.Rect(0, 0, width, height))
	return true
}

func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }

func (d *decoder) readQuantizationTables(segment []byte) bool {
	for len(segment) > 0 {
		size, index := 1+int(segment[0]>>4), segment[0]&15
		if size > 2 || index > 3 || len(segment) < 1+64*size {
			return false
		}
		for i, position := range zigzag {
			step := uint16(segment[1+i*size])
			if size == 2 {
				step = binary.BigEndian.Uint16(segment[1+2*i:])
			}
			d.scales[index][position] = float32(step) * transformScales[position/8] * transformScales[position%8] / 8
		}
		segment = segment[1+64*size:]
	}
	return true
}

// zigzag gives the index in a block of each coefficient in the order of the file.
var zigzag = [64]uint8{
	0, 8, 1, 2, 9, 16, 24, 17, 10, 3, 4, 11, 18, 25, 32, 40, 33, 26, 19, 12, 5, 6, 13, 20, 27, 34, 41, 48, 56, 49, 42, 35,
	28, 21, 14, 7, 15, 22, 29, 36, 43, 50, 57, 58, 51, 44, 37, 30, 23, 31, 38, 45, 52, 59, 60, 53, 46, 39, 47, 54, 61, 62, 55, 63,
}
