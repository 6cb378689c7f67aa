package fastpng

import "encoding/binary"

// The filters predict each byte from the same channel of the pixels to its left, above it, and above left.
const (
	noFilter = iota
	subFilter
	upFilter
	averageFilter
	paethFilter
)

const opaqueAlpha = 0xff000000

// addBytes adds each of four bytes without a carry between them.
func addBytes(a, b uint32) uint32 { return (a&0x7f7f7f7f + b&0x7f7f7f7f) ^ (a^b)&0x80808080 }

// unfilterPixels writes a row of RGBA pixels from filtered, whose pixels have 3 or 4 bytes. It has a byte to spare.
func unfilterPixels(filter byte, pixels, previous, filtered []byte, pixelSize int) {
	var alpha, left uint32
	if pixelSize == 3 {
		alpha = opaqueAlpha
	}
	if filter == paethFilter {
		unfilterPaeth(pixels, previous, filtered, pixelSize, alpha)
		return
	}
	previous = previous[:len(pixels)]
	for x, offset := 0, 0; x+4 <= len(pixels); x, offset = x+4, offset+pixelSize {
		switch above := binary.LittleEndian.Uint32(previous[x : x+4]); filter {
		case noFilter:
			left = 0
		case upFilter:
			left = above
		case averageFilter:
			left = left&above + (left^above)&0xfefefefe>>1
		}
		left = addBytes(left, binary.LittleEndian.Uint32(filtered[offset:offset+4]))
		binary.LittleEndian.PutUint32(pixels[x:x+4], left|alpha)
	}
}

// predictPaeth returns whichever argument is nearest to left + above - corner, with ties in that order. It compares the
// midpoints between corner and the other two, which takes no absolute values.
func predictPaeth(left, above, corner int32) int32 {
	threshold, low, high := 3*corner-left-above, min(left, above), max(left, above)
	if high <= threshold {
		corner = low
	}
	if threshold <= low {
		corner = high
	}
	return corner
}

// unfilterPaethPortable is unfilterPixels for paethFilter. It sets the bits of alpha in each pixel.
func unfilterPaethPortable(pixels, previous, filtered []byte, pixelSize int, alpha uint32) {
	var left, corner [4]int32
	for x := 0; x+4 <= len(pixels); x, filtered = x+4, filtered[pixelSize:] {
		above, differences := (*[4]byte)(previous[x:]), (*[4]byte)(filtered)
		unfilterChannel := func(i int) uint32 {
			left[i], corner[i] = (predictPaeth(left[i], int32(above[i]), corner[i])+int32(differences[i]))&255, int32(above[i])
			return uint32(left[i]) << (8 * i)
		}
		pixel := unfilterChannel(0) | unfilterChannel(1) | unfilterChannel(2) | alpha
		if alpha == 0 {
			pixel |= unfilterChannel(3)
		}
		binary.LittleEndian.PutUint32(pixels[x:x+4], pixel)
	}
}

// unfilterBytes replaces row, which contains the previous row, for pixels of one byte.
func unfilterBytes(filter byte, row, filtered []byte) {
	var left, corner int32
	for x, difference := range filtered[:len(row)] {
		above := int32(row[x])
		switch filter {
		case noFilter:
			left = 0
		case upFilter:
			left = above
		case averageFilter:
			left = (left + above) >> 1
		case paethFilter:
			left = predictPaeth(left, above, corner)
		}
		left, corner = (left+int32(difference))&255, above
		row[x] = byte(left)
	}
}
