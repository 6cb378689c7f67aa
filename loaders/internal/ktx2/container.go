package ktx2

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"math/bits"

	"github.com/sinew/sinew/internal/core/transcode"
)

const identifier = "\xabKTX 20\xbb\r\n\x1a\n"

// The values of supercompressionScheme.
const (
	schemeNone = iota
	schemeBasisLZ
	schemeZstandard
)

// The values of colorModel.
const (
	modelETC1S = 163
	modelUASTC = 166
)

// A channelLayout says where an image's blocks store its channels.
type channelLayout uint8

const (
	layoutRGBA channelLayout = iota
	layoutRG                 // two channels, in red and green
	layoutRRRG               // two channels, in color and alpha
)

// A File is a KTX2 file whose structure is valid. It refers to the data that it was parsed from.
type File struct {
	// Image has its Size and LevelCount.
	transcode.Image

	model, scheme int
	layout        channelLayout
	sampleCount   int
	levels        [][]byte
	globalData    []byte
}

var le = binary.LittleEndian

// Parse reads everything in a file but its images.
func Parse(data []byte) (*File, error) {
	const headerSize, levelEntrySize = 80, 24
	if _, err := getSection(data, "the header", 0, headerSize); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(data, []byte(identifier)) {
		return nil, fmt.Errorf("the identifier is %q, expected that of KTX 2.0", data[:len(identifier)])
	}
	getField := func(index int) uint64 { return uint64(le.Uint32(data[len(identifier)+4*index:])) }
	vkFormat, width, height, depth := getField(0), getField(2), getField(3), getField(4)
	layerCount, faceCount, levelCount := getField(5), getField(6), max(getField(7), 1)
	switch fullCount := uint64(bits.Len64(max(width, height))); {
	case vkFormat != 0:
		return nil, fmt.Errorf("vkFormat is %d, expected 0, for ETC1S or UASTC", vkFormat)
	case depth != 0 || layerCount > 1 || faceCount != 1:
		return nil, fmt.Errorf("pixelDepth is %d, layerCount %d and faceCount %d, expected one 2D image", depth, layerCount, faceCount)
	case min(width, height) == 0 || max(width, height) > math.MaxUint16:
		return nil, fmt.Errorf("the size is %d by %d pixels, expected sides in [1, %d]", width, height, math.MaxUint16)
	case levelCount > fullCount:
		return nil, fmt.Errorf("levelCount is %d, expected at most %d for %d by %d pixels", levelCount, fullCount, width, height)
	}
	f := &File{scheme: int(getField(8))}
	f.Size, f.LevelCount = image.Pt(int(width), int(height)), int(levelCount)

	descriptor, descriptorErr := getSection(data, "the data format descriptor", getField(9), getField(10))
	metadata, metadataErr := getSection(data, "the key/value data", getField(11), getField(12))
	globalData, globalErr := getSection(data, "the global data", le.Uint64(data[64:]), le.Uint64(data[72:]))
	index, indexErr := getSection(data, "the level index", headerSize, levelCount*levelEntrySize)
	if err := cmp.Or(indexErr, descriptorErr, metadataErr, globalErr); err != nil {
		return nil, err
	}
	if err := cmp.Or(f.parseDescriptor(descriptor), checkMetadata(metadata)); err != nil {
		return nil, err
	}
	f.globalData = globalData
	for level := range f.LevelCount {
		entry := index[level*levelEntrySize:]
		section, err := getSection(data, fmt.Sprint("level ", level), le.Uint64(entry), le.Uint64(entry[8:]))
		if err != nil {
			return nil, err
		}
		length := le.Uint64(entry[16:])
		if f.scheme == schemeNone {
			length = uint64(len(section))
		}
		if expected := uastcBlockSize * uint64(countBlocks(f.GetLevelSize(level))); f.model == modelUASTC && length != expected {
			return nil, fmt.Errorf("level %d: the uncompressed length is %d bytes, expected %d", level, length, expected)
		}
		f.levels = append(f.levels, section)
	}
	return f, nil
}

// getSection returns length bytes of data from offset.
func getSection(data []byte, name string, offset, length uint64) ([]byte, error) {
	if size := uint64(len(data)); offset > size || length > size-offset {
		return nil, fmt.Errorf("%s is truncated: it has %d bytes at offset %d of %d: %w", name, length, offset, size, io.ErrUnexpectedEOF)
	}
	return data[offset : offset+length], nil
}

// parseDescriptor reads the data format descriptor. Its transfer function is ignored, since a texture's use decides that.
func (f *File) parseDescriptor(descriptor []byte) error {
	const firstSample, sampleSize, channelOffset, premultipliedFlag = 28, 16, 3, 1
	if len(descriptor) < firstSample+sampleSize {
		return fmt.Errorf("dfdByteLength is %d, expected at least %d", len(descriptor), firstSample+sampleSize)
	}
	f.model, f.sampleCount = int(descriptor[12]), (4+int(le.Uint16(descriptor[10:]))-firstSample)/sampleSize
	isETC1S := f.model == modelETC1S
	switch {
	case !isETC1S && f.model != modelUASTC:
		return fmt.Errorf("colorModel is %d, expected %d (ETC1S) or %d (UASTC)", f.model, modelETC1S, modelUASTC)
	case isETC1S != (f.scheme == schemeBasisLZ) || uint(f.scheme) > schemeZstandard:
		return fmt.Errorf("supercompressionScheme is %d, expected 1 (BasisLZ) for ETC1S, and 0 or 2 (Zstandard) for UASTC", f.scheme)
	case f.sampleCount != 1 && (!isETC1S || f.sampleCount != 2) || len(descriptor) < firstSample+f.sampleCount*sampleSize:
		return fmt.Errorf("the data format descriptor has %d samples in %d bytes, expected 1 sample, or 2 for ETC1S", f.sampleCount, len(descriptor))
	case descriptor[15]&premultipliedFlag != 0:
		return errors.New("alpha is premultiplied, expected straight alpha")
	}
	const etc1sGGG, uastcRRRG, uastcRG = 4, 5, 6
	switch channel := descriptor[firstSample+(f.sampleCount-1)*sampleSize+channelOffset] & 15; {
	case f.sampleCount == 2 && channel == etc1sGGG, !isETC1S && channel == uastcRRRG:
		f.layout = layoutRRRG
	case !isETC1S && channel == uastcRG:
		f.layout = layoutRG
	}
	return nil
}

// checkMetadata rejects the keys that would change how the image looks, as KHR_texture_basisu does.
func checkMetadata(metadata []byte) error {
	for len(metadata) >= 4 {
		entry, err := getSection(metadata, "a key/value pair", 4, uint64(le.Uint32(metadata)))
		if err != nil {
			return err
		}
		key, value, _ := bytes.Cut(bytes.TrimRight(entry, "\x00"), []byte{0})
		if expected := map[string]string{"KTXorientation": "rd", "KTXswizzle": "rgba"}[string(key)]; expected != "" && string(value) != expected {
			return fmt.Errorf("%s is %.20q, expected %q", key, value, expected)
		}
		metadata = metadata[min(4+(len(entry)+3)&^3, len(metadata)):]
	}
	return nil
}

// measureBlocks returns the number of columns and rows of blocks that cover size texels.
func measureBlocks(size image.Point) image.Point { return size.Add(image.Pt(3, 3)).Div(4) }

func countBlocks(size image.Point) int {
	blocks := measureBlocks(size)
	return blocks.X * blocks.Y
}
