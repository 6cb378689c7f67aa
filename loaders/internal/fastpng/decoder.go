package fastpng

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
)

// The colour types.
const (
	greyColor    = 0
	rgbColor     = 2
	paletteColor = 3
	rgbaColor    = 6
)

// A file is the chunks that determine the pixels.
type file struct {
	width, height int
	colorType     byte
	palette       [256]uint32 // little-endian RGBA; also for grey
	paletteSize   int
	compressed    [][]byte
}

// Decode decodes a PNG of 8-bit grey, RGB, RGBA or palette indices that is not interlaced and has no colour key. Otherwise,
// or if data is corrupt, it returns nil. The caller must first check that the image's size is acceptable.
func Decode(data []byte) *image.NRGBA {
	var f file
	if !f.readChunks(data) {
		return nil
	}
	pixelSize := 1
	switch f.colorType {
	case rgbColor:
		pixelSize = 3
	case rgbaColor:
		pixelSize = 4
	}
	// The rows are inflated into the end of the pixels' memory, and expanded towards its start. An RGBA row is one
	// byte longer than its pixels, and loads and stores overrun by less than inflatePadding.
	stride, rowSize := 4*f.width, 1+pixelSize*f.width
	memory := make([]byte, (stride+1)*f.height+2*inflatePadding)
	rows := memory[len(memory)-inflatePadding-rowSize*f.height:]
	if !inflate(rows, f.compressed) {
		return nil
	}
	previous, indices := make([]byte, stride), make([]byte, f.width)
	for y := range f.height {
		filter, filtered, pixels := rows[y*rowSize], rows[y*rowSize+1:], memory[y*stride:][:stride]
		if filter > paethFilter {
			return nil
		}
		if pixelSize > 1 {
			unfilterPixels(filter, pixels, previous, filtered, pixelSize)
			previous = pixels
			continue
		}
		unfilterBytes(filter, indices, filtered)
		for x, index := range indices {
			binary.LittleEndian.PutUint32(pixels[4*x:4*x+4], f.palette[index])
		}
	}
	return &image.NRGBA{Pix: memory[: stride*f.height : stride*f.height], Stride: stride, Rect: image.Rect(0, 0, f.width, f.height)}
}

func (f *file) readChunks(data []byte) bool {
	data, isValid := bytes.CutPrefix(data, []byte("\x89PNG\r\n\x1a\n"))
	for isValid && len(data) >= 12 && uint64(binary.BigEndian.Uint32(data)) <= uint64(len(data)-12) {
		end := 8 + int(binary.BigEndian.Uint32(data))
		kind, body := string(data[4:8]), data[8:end]
		if crc32.ChecksumIEEE(data[4:end]) != binary.BigEndian.Uint32(data[end:]) || (kind == "IHDR") != (f.width == 0) {
			return false
		}
		switch data = data[end+4:]; kind {
		case "IHDR":
			isValid = f.readHeader(body)
		case "PLTE":
			if isValid = len(body)%3 == 0 && len(body) <= 3*len(f.palette) && f.colorType != greyColor && f.paletteSize == 0; isValid {
				for ; len(body) > 0; body, f.paletteSize = body[3:], f.paletteSize+1 {
					f.palette[f.paletteSize] = binary.LittleEndian.Uint32([]byte{body[0], body[1], body[2], 0xff})
				}
			}
		case "tRNS":
			if isValid = f.colorType == paletteColor && len(body) <= f.paletteSize; isValid {
				for i, alpha := range body {
					f.palette[i] = f.palette[i]&^opaqueAlpha | uint32(alpha)<<24
				}
			}
		case "IDAT":
			f.compressed = append(f.compressed, body)
		case "IEND":
			return f.colorType != paletteColor || f.paletteSize > 0
		}
	}
	return false
}

func (f *file) readHeader(body []byte) bool {
	const maxSide = 1 << 14
	if len(body) != 13 || body[8] != 8 || string(body[10:]) != "\x00\x00\x00" {
		return false
	}
	f.width, f.height, f.colorType = int(binary.BigEndian.Uint32(body)), int(binary.BigEndian.Uint32(body[4:])), body[9]
	for i := range f.palette {
		if f.palette[i] = opaqueAlpha; f.colorType == greyColor {
			f.palette[i] |= uint32(i) * 0x010101
		}
	}
	return min(f.width, f.height) > 0 && max(f.width, f.height) <= maxSide &&
		(f.colorType == greyColor || f.colorType == rgbColor || f.colorType == paletteColor || f.colorType == rgbaColor)
}
