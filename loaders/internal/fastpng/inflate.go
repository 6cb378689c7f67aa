package fastpng

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// inflatePadding is how many bytes past their ends the input may be read and the output written.
const inflatePadding = 32

// A huffmanCode is a decoded symbol: a literal, or the base of a length or a distance to which extra bits are added.
type huffmanCode uint32

// The fields of a huffmanCode. The lowest byte is the bits of the code and its extra bits, and the next those of the code.
const (
	literalFlag huffmanCode = 1 << 15
	endFlag     huffmanCode = 1 << 14
	invalidFlag huffmanCode = 1 << 13
	longFlag    huffmanCode = 1 << 12 // in a lookup, for a code of more than lookupBits
	valueShift              = 16
)

const lookupBits, maxCodeBits = 11, 15

// getValue returns the value of the code at the bottom of window.
func (c huffmanCode) getValue(window uint64) int {
	return int(c>>valueShift) + int(window&(1<<(c&63)-1)>>(c>>8&15))
}

type huffmanTable struct {
	lookup [1 << lookupBits]huffmanCode
	// By code length: the first 15-bit prefix of a longer code, and what to add to a code to get its index in sorted.
	limits, offsets [maxCodeBits + 1]int
	sorted          [288]huffmanCode
}

// build fills the table from each symbol's code length, and reports whether those form a prefix code.
func (t *huffmanTable) build(lengths []byte, describeSymbol func(symbol int) huffmanCode) bool {
	var counts, nextCodes [maxCodeBits + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	code, index := 0, 0
	for length := 1; length <= maxCodeBits; length++ {
		code *= 2
		nextCodes[length], t.offsets[length] = code, index-code
		code, index = code+counts[length], index+counts[length]
		t.limits[length] = code << (maxCodeBits - length)
	}
	if isComplete := code == 1<<maxCodeBits; !isComplete && (index > 1 || index != counts[1]) {
		return false
	}
	for symbol, length := range lengths {
		if length > 0 {
			t.sorted[nextCodes[length]+t.offsets[length]] = describeSymbol(symbol) + huffmanCode(length)*0x101
			nextCodes[length]++
		}
	}
	// The lookup for each length is two copies of that for the one before, with its own codes added.
	t.lookup[0] = longFlag
	for length := 1; length <= lookupBits; length++ {
		copy(t.lookup[1<<(length-1):], t.lookup[:1<<(length-1)])
		for code := nextCodes[length] - counts[length]; code < nextCodes[length]; code++ {
			t.lookup[bits.Reverse16(uint16(code))>>(16-length)] = t.sorted[code+t.offsets[length]]
		}
	}
	return true
}

func (t *huffmanTable) findLongCode(window uint64) huffmanCode {
	prefix := int(bits.Reverse16(uint16(window)) >> 1)
	for length := lookupBits + 1; length <= maxCodeBits; length++ {
		if prefix < t.limits[length] {
			return t.sorted[prefix>>(maxCodeBits-length)+t.offsets[length]]
		}
	}
	return invalidFlag
}

func describeLiteral(symbol int) huffmanCode { return literalFlag | huffmanCode(symbol)<<valueShift }

func describeLiteralOrLength(symbol int) huffmanCode {
	switch index := symbol - 257; {
	case symbol < 256:
		return describeLiteral(symbol)
	case symbol == 256:
		return endFlag
	case index < 4:
		return huffmanCode(3+index) << valueShift
	case index < 28:
		return huffmanCode((3+(4+index%4)<<(index/4-1))<<valueShift + index/4 - 1)
	case index == 28:
		return 258 << valueShift
	}
	return invalidFlag
}

func describeDistance(symbol int) huffmanCode {
	switch {
	case symbol < 2:
		return huffmanCode(1+symbol) << valueShift
	case symbol < 30:
		return huffmanCode((1+(2+symbol%2)<<(symbol/2-1))<<valueShift + symbol/2 - 1)
	}
	return invalidFlag
}

// An inflater decompresses DEFLATE (RFC 1951) from memory to memory, which needs no window and few checks.
type inflater struct {
	input               []byte // followed by inflatePadding
	position            uint   // in bits
	output              []byte // the same
	outputSize          int
	literals, distances huffmanTable
	hasFixedTables      bool
}

// inflate reports whether the zlib stream in chunks exactly fills output, except for its last inflatePadding bytes. It
// does not verify the Adler-32 checksum, since each chunk has a CRC.
func inflate(output []byte, chunks [][]byte) bool {
	f := &inflater{input: slices.Concat(append(chunks, make([]byte, inflatePadding))...), output: output}
	const deflateMethod, dictionaryFlag, checksumBits = 8, 0x20, 32
	method, flags := f.readBits(8), f.readBits(8)
	if method&15 != deflateMethod || flags&dictionaryFlag != 0 || (method<<8|flags)%31 != 0 {
		return false
	}
	for isLast := false; !isLast; {
		isLast = f.readBits(1) == 1
		isValid := false
		switch f.readBits(2) {
		case 0:
			isValid = f.copyStoredBlock()
		case 1:
			f.hasFixedTables = f.hasFixedTables || f.buildFixedTables()
			isValid = f.decodeBlock()
		case 2:
			f.hasFixedTables = false
			isValid = f.readTables() && f.decodeBlock()
		}
		if !isValid || f.position+checksumBits > f.getInputBits() {
			return false
		}
	}
	return f.outputSize == len(output)-inflatePadding
}

func (f *inflater) getInputBits() uint { return 8 * uint(len(f.input)-inflatePadding) }

// peekBits returns at least 57 bits from position on, with the first as the least significant.
func peekBits(data []byte, position uint) uint64 {
	return binary.LittleEndian.Uint64(data[position>>3:position>>3+8]) >> (position & 7)
}

func (f *inflater) readBits(count uint) int {
	f.position += count
	return int(peekBits(f.input, f.position-count) & (1<<count - 1))
}

func (f *inflater) copyStoredBlock() bool {
	f.position = (f.position + 7) &^ 7
	size, complement := f.readBits(16), f.readBits(16)
	start := f.position / 8
	if f.position += 8 * uint(size); size^complement != 0xffff || f.position > f.getInputBits() || f.outputSize+size > len(f.output)-inflatePadding {
		return false
	}
	f.outputSize += copy(f.output[f.outputSize:], f.input[start:][:size])
	return true
}

func (f *inflater) buildFixedTables() bool {
	repeat := func(length byte, count int) []byte { return slices.Repeat([]byte{length}, count) }
	return f.literals.build(slices.Concat(repeat(8, 144), repeat(9, 112), repeat(7, 24), repeat(8, 8)), describeLiteralOrLength) &&
		f.distances.build(repeat(5, 32), describeDistance)
}

func (f *inflater) readTables() bool {
	literalCount, distanceCount := 257+f.readBits(5), 1+f.readBits(5)
	var storage [288 + 32 + 138]byte
	for _, symbol := range []byte{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:4+f.readBits(4)] {
		storage[symbol] = byte(f.readBits(3))
	}
	if !f.literals.build(storage[:19], describeLiteral) {
		return false
	}
	lengths := storage[:0]
	for len(lengths) < literalCount+distanceCount && f.position <= f.getInputBits() {
		code := f.literals.lookup[peekBits(f.input, f.position)%(1<<lookupBits)]
		f.position += uint(code & 63)
		length, count := byte(code>>valueShift), 1
		switch {
		case code&literalFlag == 0 || length == 16 && len(lengths) == 0:
			return false
		case length == 16:
			length, count = lengths[len(lengths)-1], 3+f.readBits(2)
		case length == 17:
			length, count = 0, 3+f.readBits(3)
		case length == 18:
			length, count = 0, 11+f.readBits(7)
		}
		for range count {
			lengths = append(lengths, length)
		}
	}
	return len(lengths) == literalCount+distanceCount &&
		f.literals.build(lengths[:literalCount], describeLiteralOrLength) && f.distances.build(lengths[literalCount:], describeDistance)
}

func (f *inflater) decodeBlock() bool {
	const lookupMask = 1<<lookupBits - 1
	input, position, output, size := f.input, f.position, f.output, f.outputSize
	for position>>3+inflatePadding <= uint(len(input)) && size+inflatePadding <= len(output) {
		// One load has enough bits for four literals from the lookup, or for a length and a distance.
		window := peekBits(input, position)
		code := f.literals.lookup[window&lookupMask]
		if code&literalFlag != 0 {
			for range 4 {
				output[size] = byte(code >> valueShift)
				size, position, window = size+1, position+uint(code&63), window>>(code&63)
				if code = f.literals.lookup[window&lookupMask]; code&literalFlag == 0 {
					break
				}
			}
			if code&literalFlag != 0 {
				continue
			}
			window = peekBits(input, position)
		}
		if code&(longFlag|endFlag|invalidFlag) != 0 {
			if code&longFlag != 0 {
				code = f.literals.findLongCode(window)
			}
			if code&(endFlag|invalidFlag) != 0 {
				f.position, f.outputSize = position+uint(code&63), size
				return code&endFlag != 0
			}
			if code&literalFlag != 0 {
				output[size] = byte(code >> valueShift)
				size, position = size+1, position+uint(code&63)
				continue
			}
		}
		length := code.getValue(window)
		position, window = position+uint(code&63), window>>(code&63)
		if code = f.distances.lookup[window&lookupMask]; code&longFlag != 0 {
			code = f.distances.findLongCode(window)
		}
		distance, end := code.getValue(window), size+length
		if position += uint(code & 63); code&invalidFlag != 0 || distance > size || end+inflatePadding > len(output) {
			return false
		}
		if distance >= 16 || distance >= length {
			for source := size - distance; size < end; size, source = size+16, source+16 {
				*(*[16]byte)(output[size : size+16]) = [16]byte(output[source : source+16])
			}
		} else {
			for source := size - distance; size < end; {
				size += copy(output[size:end], output[source:size])
			}
		}
		size = end
	}
	return false
}
