package draco

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/sinew/sinew/internal/core/slicecast"
)

// An ansStream is the state of a range asymmetric numeral system (rANS), which consumes its bytes from last to first.
type ansStream struct {
	data          []byte // the whole input, so that a 32-bit load may begin before start
	start, offset int    // the unread bytes
	state, base   uint32 // bytes are shifted into state while it is below base
}

func (r *reader) readANSStream(base uint32) ansStream {
	data := r.readBytes(r.readVarint())
	if len(data) == 0 || int(data[len(data)-1]>>6) >= len(data) {
		failf("the entropy-coded stream before offset %d has %d bytes, which do not contain its state", r.offset, len(data))
	}
	stateSize := int(data[len(data)-1]>>6) + 1
	state := uint32(loadWord(data, len(data)-stateSize)) & (1<<(8*stateSize-2) - 1)
	return ansStream{r.data, r.offset - len(data), r.offset - stateSize, state + base, base}
}

// checkEnd verifies that the stream is back in the encoder's initial state, which corrupt data almost never is.
func (s *ansStream) checkEnd() {
	for ; s.state < s.base && s.offset > s.start; s.offset-- {
		s.state = s.state<<8 | uint32(s.data[s.offset-1])
	}
	if s.state != s.base || s.offset != s.start {
		failf("the entropy-coded stream at offset %d is corrupt: it does not end with its last symbol", s.start)
	}
}

// A bitStream is a sequence of bits that are entropy-coded with one probability.
type bitStream struct {
	ansStream
	oneFrequency uint32 // out of 256
}

const bitStreamBase = 4096

func (r *reader) readBitStream() bitStream {
	oneFrequency := 256 - uint32(r.readByte())
	return bitStream{r.readANSStream(bitStreamBase), oneFrequency}
}

func (s *bitStream) isEqual(other *bitStream) bool {
	return s.oneFrequency == other.oneFrequency && s.state == other.state && bytes.Equal(s.data[s.start:s.offset], other.data[other.start:other.offset])
}

func (s *bitStream) readBit() bool {
	var bit [1]bool
	s.readBits(bit[:])
	return bit[0]
}

func (s *bitStream) readBits(flags []bool) {
	state, offset, frequency := s.state, s.offset, s.oneFrequency
	for i := range flags {
		if state < bitStreamBase && offset > s.start {
			offset--
			state = state<<8 | uint32(s.data[offset])
		}
		scaled, slot := state>>8*frequency, state&255
		state -= scaled + frequency
		if slot < frequency {
			state = scaled + slot
		}
		flags[i] = slot < frequency
	}
	s.state, s.offset = state, offset
}

// decodeFlags reads a bit stream that has count bits.
func (d *Decoder) decodeFlags(count int) []bool {
	stream, flags := d.input.readBitStream(), d.allocateFlags(count)
	stream.readBits(flags)
	stream.checkEnd()
	return flags
}

// decodeSymbols fills symbols, which are in groups of width.
func (d *Decoder) decodeSymbols(symbols []uint32, width int) {
	if len(symbols) == 0 {
		return
	}
	const minPrecision, maxPrecision, maxSymbolBits = 12, 20, 18
	in := &d.input
	if isTagged := in.readEnum("the symbol encoding", 1) == 0; !isTagged {
		d.decodeANSSymbols(symbols, min(max(3*in.readEnum("the symbol length", maxSymbolBits)/2, minPrecision), maxPrecision))
		return
	}
	// Only each group's bit length is entropy-coded. The lengths are stored where they are read before being overwritten.
	lengths := symbols[len(symbols)-len(symbols)/width:]
	d.decodeANSSymbols(lengths, minPrecision)
	data, bitOffset := in.data[in.offset:], uint64(0)
	for i, length := range lengths {
		if length > 32 {
			failf("a bit length is %d, expected at most 32", length)
		}
		group, mask := symbols[i*width:][:width], uint64(1)<<length-1
		for j := range group {
			group[j] = uint32(loadBits(data, bitOffset) & mask)
			bitOffset += uint64(length)
		}
	}
	in.readBytes((bitOffset + 7) / 8)
}

// A symbolRange is the slots of the rANS state that decode to a symbol.
type symbolRange struct{ symbol, firstSlot, endSlot, frequency uint32 }

// decodeANSSymbols reads a table of frequencies that sum to 1<<precision, and then fills symbols.
func (d *Decoder) decodeANSSymbols(symbols []uint32, precision int) {
	ranges := d.readFrequencies(1 << precision)
	// An index of every slot would take up to 4 MiB, and longer to fill than most streams take to decode.
	indexShift := uint(max(precision-bits.Len(uint(min(len(symbols)/2, max(8*len(ranges), 1<<11)))), 0)) & 31
	index := d.allocateReusable(&d.rangeIndex, 1<<precision>>indexShift)
	for i, filled := 0, 0; i < len(ranges); i++ {
		for end := int(ranges[i].endSlot-1) >> indexShift; filled <= end; filled++ {
			index[filled] = uint32(i)
		}
	}
	stream := d.input.readANSStream(4 << precision)
	data, offset, state := stream.data, stream.offset, stream.state
	shift, mask, stateBits := uint(precision)&31, uint32(1)<<precision-1, precision+3
	for i := range symbols {
		slot := state & mask
		found := index[slot>>indexShift]
		for slot >= ranges[found].endSlot {
			found++
		}
		entry := &ranges[found]
		symbols[i], state = entry.symbol, state>>shift*entry.frequency+slot-entry.firstSlot
		// The refill has no branch, since its length of 0 to 3 bytes is unpredictable.
		refillBits := uint(max(stateBits+7-bits.Len32(state|1), 0)) & 24
		state = uint32((uint64(state)<<32 | uint64(binary.LittleEndian.Uint32(data[offset-4:offset]))) << refillBits >> 32)
		if offset -= int(refillBits >> 3); offset < stream.start {
			break
		}
	}
	stream.offset, stream.state = offset, state
	stream.checkEnd()
}

// readFrequencies returns the symbols that occur, whose frequencies sum to slotCount.
func (d *Decoder) readFrequencies(slotCount int) []symbolRange {
	in := &d.input
	symbolCount := uint32(in.readCount("the alphabet size", maxElementCount))
	in.requireBytes(uint64(symbolCount / 64))
	ranges := slicecast.Cast[symbolRange](d.allocateReusable(&d.symbolRanges, 4*min(int(symbolCount), slotCount)))[:0]
	var total uint32
	for symbol := uint32(0); symbol < symbolCount; symbol++ {
		first := in.readByte()
		frequency, extraBytes := uint32(first>>2), first&3
		if extraBytes == 3 { // a run of symbols that do not occur
			symbol += frequency
			continue
		}
		for i := range extraBytes {
			frequency |= uint32(in.readByte()) << (8*i + 6)
		}
		if total += frequency; total > uint32(slotCount) {
			break
		}
		if frequency > 0 {
			ranges = append(ranges, symbolRange{symbol, total - frequency, total, frequency})
		}
	}
	if total != uint32(slotCount) {
		failf("the symbol frequencies before offset %d sum to %d, expected %d", in.offset, total, slotCount)
	}
	return ranges
}
