package fastjpeg

import (
	"bytes"
	"encoding/binary"
)

// A huffmanCode is a decoded symbol: a run of zeros, and the size of the value whose bits follow the code.
type huffmanCode struct {
	totalBits uint8 // of the code and the value; 0 in a table's lookup if the code is longer than lookupBits
	codeBits  uint8
	run, size uint8
}

const lookupBits = 10

type huffmanTable struct {
	lookup [1 << lookupBits]huffmanCode
	// By code length: the first 16-bit prefix of a longer code, and what to add to a code to get its index in symbols.
	limits, offsets [17]int32
	symbols         [256]byte
}

func newHuffmanCode(length int, symbol byte) huffmanCode {
	return huffmanCode{uint8(length) + symbol&15, uint8(length), symbol >> 4, symbol & 15}
}

func (d *decoder) readHuffmanTables(segment []byte) bool {
	for len(segment) > 0 {
		class, index := segment[0]>>4, segment[0]&15
		if class > 1 || index > 3 || len(segment) < 17 {
			return false
		}
		table, counts, symbols := &d.huffmanTables[class][index], segment[:17], segment[17:]
		*table = huffmanTable{}
		code, symbolCount := 0, 0
		for length := 1; length <= 16; length++ {
			count := int(counts[length])
			if code *= 2; code+count > 1<<length || symbolCount+count > min(len(symbols), len(table.symbols)) {
				return false
			}
			table.limits[length], table.offsets[length] = int32(code+count)<<(16-length), int32(symbolCount-code)
			if shift := lookupBits - length; shift >= 0 {
				for i := range count << shift {
					table.lookup[code<<shift+i] = newHuffmanCode(length, symbols[symbolCount+i>>shift])
				}
			}
			code, symbolCount = code+count, symbolCount+count
		}
		copy(table.symbols[:], symbols[:symbolCount])
		segment = symbols[symbolCount:]
	}
	return true
}

// findLongCode decodes a code that is not in the lookup. For bits that are no code, it marks the reader as corrupt.
func (r *entropyReader) findLongCode(table *huffmanTable, window uint64) huffmanCode {
	prefix := int32(window >> 48)
	for length := lookupBits + 1; length <= 16; length++ {
		if prefix < table.limits[length] {
			return newHuffmanCode(length, table.symbols[uint8(prefix>>(16-length)+table.offsets[length])])
		}
	}
	r.isCorrupt = true
	return huffmanCode{}
}

// getValue returns the signed value that follows the code at the top of window.
func (c huffmanCode) getValue(window uint64) int32 {
	rest := window << (c.codeBits & 63)
	// A value whose first bit is 0 is negative, and stored in ones' complement.
	sign := int64(^rest) >> 63
	return int32(int64((rest^uint64(sign))>>1>>((63-c.size)&63)) ^ sign - sign)
}

// An entropyReader reads the bits between two markers.
type entropyReader struct {
	data      []byte // without stuffed bytes, and followed by entropyPadding
	position  uint   // in bits
	isCorrupt bool
}

// entropyPadding exceeds the bytes that an MCU can take, so that the end is checked once for each.
const entropyPadding = 6*64*4 + 16

// startInterval loads the data up to the next marker, and returns what follows.
func (r *entropyReader) startInterval(data []byte) (rest []byte) {
	if r.position = 0; cap(r.data) == 0 {
		r.data = make([]byte, len(data)+entropyPadding)
	}
	for r.data = r.data[:0]; ; data = data[2:] {
		length := bytes.IndexByte(data, 0xff)
		if length < 0 || length+1 == len(data) {
			length = len(data)
		}
		if r.data, data = append(r.data, data[:length]...), data[length:]; len(data) == 0 || data[1] != 0 {
			r.data = r.data[:len(r.data)+entropyPadding]
			return data
		}
		r.data = append(r.data, 0xff)
	}
}

func (r *entropyReader) isValid() bool {
	return !r.isCorrupt && r.position <= 8*uint(len(r.data)-entropyPadding)
}

// peekBits returns at least 57 bits from position on, with the first as the most significant.
func peekBits(data []byte, position uint) uint64 {
	return binary.BigEndian.Uint64(data[position>>3:position>>3+8]) << (position & 7)
}

// readBits reads at most 32 bits.
func (r *entropyReader) readBits(count uint8) uint32 {
	window := peekBits(r.data, r.position)
	r.position += uint(count)
	return uint32(window >> 1 >> ((63 - count) & 63))
}

// readValue reads a code and its value.
func (r *entropyReader) readValue(table *huffmanTable) (huffmanCode, int32) {
	window := peekBits(r.data, r.position)
	code := table.lookup[window>>(64-lookupBits)]
	if code.totalBits == 0 {
		code = r.findLongCode(table, window)
	}
	r.position += uint(code.totalBits)
	return code, code.getValue(window)
}
