package draco

import (
	"encoding/binary"
	"io"
	"math"
)

// A reader reads little-endian data, and fails at its end.
type reader struct {
	data   []byte
	offset int
}

func (r *reader) requireBytes(count uint64) {
	if count > uint64(len(r.data)-r.offset) {
		failf("the data is truncated: %d bytes at offset %d do not fit in its %d: %w", count, r.offset, len(r.data), io.ErrUnexpectedEOF)
	}
}

func (r *reader) readBytes(count uint64) []byte {
	r.requireBytes(count)
	r.offset += int(count)
	return r.data[r.offset-int(count) : r.offset]
}

func (r *reader) readByte() byte       { return r.readBytes(1)[0] }
func (r *reader) readUint32() uint32   { return binary.LittleEndian.Uint32(r.readBytes(4)) }
func (r *reader) readFloat32() float32 { return math.Float32frombits(r.readUint32()) }

func (r *reader) readVarint() uint64 {
	value, size := binary.Uvarint(r.data[r.offset:])
	if size < 0 {
		failf("the varint at offset %d exceeds 64 bits", r.offset)
	} else if size == 0 {
		r.requireBytes(uint64(len(r.data)-r.offset) + 1)
	}
	r.offset += size
	return value
}

// readIntegers fills values from unsigned integers of size bytes each, which is 1 to 4.
func (r *reader) readIntegers(values []uint32, size int) {
	data := r.readBytes(uint64(len(values)) * uint64(size))
	mask := uint32(1)<<(8*size) - 1
	for i := range values {
		values[i] = uint32(loadWord(data, i*size)) & mask
	}
}

// readCount reads a varint of at most limit.
func (r *reader) readCount(name string, limit int) int {
	return checkCount(name, r.readVarint(), limit)
}

// readEnum reads a byte of at most limit.
func (r *reader) readEnum(name string, limit int) int {
	return checkCount(name, uint64(r.readByte()), limit)
}

func checkCount(name string, value uint64, limit int) int {
	if limit < 0 || value > uint64(limit) {
		failf("%s is %d, expected at most %d", name, value, limit)
	}
	return int(value)
}

// loadWord returns the 8 bytes at offset, with zeros for those past the end of data.
func loadWord(data []byte, offset int) (word uint64) {
	if offset+8 <= len(data) {
		return binary.LittleEndian.Uint64(data[offset : offset+8])
	}
	for i := len(data) - 1; i >= offset; i-- {
		word = word<<8 | uint64(data[i])
	}
	return word
}

// loadBits returns at least 57 bits from bitOffset on, with the first as the least significant.
func loadBits(data []byte, bitOffset uint64) uint64 {
	return loadWord(data, int(bitOffset>>3)) >> (bitOffset & 7)
}

// decodeZigzag maps 0, 1, 2, 3 to 0, -1, 1, -2.
func decodeZigzag(symbol uint32) int32 { return int32(symbol>>1) ^ -int32(symbol&1) }
