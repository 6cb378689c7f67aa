package ktx2

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// A bitReader reads from the least significant bit of each byte. Reading past the end gives zeros, and getError reports it.
type bitReader struct {
	data     []byte
	position uint64 // in bits
	err      error
}

var errInvalidCode = errors.New("a Huffman code is not in its table")

func (r *bitReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// getError returns the first problem with what has been read.
func (r *bitReader) getError() error {
	if r.position > 8*uint64(len(r.data)) {
		return fmt.Errorf("the bitstream is truncated after %d bytes: %w", len(r.data), io.ErrUnexpectedEOF)
	}
	return r.err
}

// peekBits returns at least the next 25 bits.
func (r *bitReader) peekBits() uint32 {
	if offset := r.position / 8; offset+4 <= uint64(len(r.data)) {
		return le.Uint32(r.data[offset:]) >> (r.position % 8)
	}
	var tail [4]byte
	copy(tail[:], r.data[min(r.position/8, uint64(len(r.data))):])
	return le.Uint32(tail[:]) >> (r.position % 8)
}

func (r *bitReader) readBits(count uint) int {
	value := r.peekBits() & (1<<count - 1)
	r.position += uint64(count)
	return int(value)
}

// readVariableLength reads a number in chunks of chunkBits bits, each followed by a bit that is set if there is another.
func (r *bitReader) readVariableLength(chunkBits uint) (value int) {
	// The largest level has 2^28 blocks, so no run needs more bits.
	for shift := uint(0); shift < 28; shift += chunkBits {
		if value |= r.readBits(chunkBits) << shift; r.readBits(1) == 0 {
			return value
		}
	}
	r.fail("a run length has more than 28 bits")
	return 0
}

const maxCodeLength, shortCodeLength = 16, 10

// A huffmanTable maps the next bits of a stream to symbol<<8 | length, or to 0 if they begin with no code.
type huffmanTable struct {
	// short has the codes of up to shortCodeLength bits, which are the frequent ones, and fits in the processor's cache.
	short [1 << shortCodeLength]uint32
	long  []uint32
}

func (r *bitReader) readSymbol(table *huffmanTable) int {
	next := r.peekBits()
	entry := table.short[next%(1<<shortCodeLength)]
	if entry == 0 {
		if entry = table.long[next&uint32(len(table.long)-1)]; entry == 0 {
			r.err = cmp.Or(r.err, errInvalidCode)
		}
	}
	r.position += uint64(entry & 255)
	return int(entry >> 8)
}

// buildTable assigns canonical codes, as Deflate does, to symbols with these code lengths.
func (r *bitReader) buildTable(lengths []uint8) *huffmanTable {
	var counts, nextCodes [maxCodeLength + 1]int
	longest := uint8(0)
	for _, length := range lengths {
		counts[length]++
		longest = max(longest, length)
	}
	for length := 1; length < maxCodeLength; length++ {
		nextCodes[length+1] = (nextCodes[length] + counts[length]) << 1
	}
	table := &huffmanTable{long: make([]uint32, 1<<longest)}
	if nextCodes[maxCodeLength]+counts[maxCodeLength] > 1<<maxCodeLength {
		r.fail("a Huffman table has more codes than its code lengths allow")
		return table
	}
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		entries := table.long
		if length <= shortCodeLength {
			entries = table.short[:]
		}
		for i := int(bits.Reverse16(uint16(nextCodes[length])) >> (16 - length)); i < len(entries); i += 1 << length {
			entries[i] = uint32(symbol)<<8 | uint32(length)
		}
		nextCodes[length]++
	}
	return table
}

// readTable reads a table's code lengths, which are run-length coded and then Huffman coded themselves.
func (r *bitReader) readTable() *huffmanTable {
	symbolCount := r.readBits(14)
	if symbolCount == 0 { // Encoders write nothing more for a table that they do not use.
		return r.buildTable(nil)
	}
	order := [...]uint8{17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16}
	var lengthCodeLengths [len(order)]uint8
	count := r.readBits(5)
	if count > len(order) {
		r.fail("a Huffman table has %d code length codes, expected at most %d", count, len(order))
	}
	for _, symbol := range order[:min(count, len(order))] {
		lengthCodeLengths[symbol] = uint8(r.readBits(3))
	}
	lengthTable, lengths := r.buildTable(lengthCodeLengths[:]), make([]uint8, 0, symbolCount)
	for len(lengths) < symbolCount && r.err == nil {
		symbol := r.readSymbol(lengthTable)
		if symbol <= maxCodeLength {
			lengths = append(lengths, uint8(symbol))
			continue
		}
		run := [...]struct {
			extraBits       uint
			minimum         int
			repeatsPrevious bool
		}{{3, 3, false}, {7, 11, false}, {2, 3, true}, {7, 7, true}}[symbol-maxCodeLength-1]
		length := uint8(0)
		if run.repeatsPrevious && len(lengths) > 0 {
			length = lengths[len(lengths)-1]
		}
		for range run.minimum + r.readBits(run.extraBits) {
			lengths = append(lengths, length)
		}
		if run.repeatsPrevious && length == 0 || len(lengths) > symbolCount {
			r.fail("a Huffman table of %d symbols has an invalid run of code lengths that ends at %d", symbolCount, len(lengths))
		}
	}
	return r.buildTable(lengths)
}
