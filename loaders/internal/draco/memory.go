package draco

import "github.com/sinew/sinew/internal/core/slicecast"

// A scratchBlock is a bump allocator. Decode resets it.
type scratchBlock struct {
	words     []uint64
	usedWords int
}

func (d *Decoder) reserveMemory(count, size int64) {
	if err := d.Reserve(count, size); err != nil {
		panic(decodeError{err})
	}
}

// allocateResult returns count × width zeros that outlive the call to Decode.
func allocateResult[T uint32 | int32 | float32](d *Decoder, count, width int) []T {
	d.reserveMemory(int64(count), 4*int64(width))
	return make([]T, count*width)
}

// allocateWords returns scratch memory with unspecified contents.
func (d *Decoder) allocateWords(count int64) []uint64 {
	for i := range d.scratch {
		if block := &d.scratch[i]; count <= int64(len(block.words)-block.usedWords) {
			block.usedWords += int(count)
			return block.words[block.usedWords-int(count) : block.usedWords]
		}
	}
	// Growing with the total keeps the blocks few.
	const minBlockWords = 4 << 10
	size := max(count, minBlockWords, d.scratchBytes/8/8)
	d.reserveMemory(size, 8)
	d.scratchBytes += 8 * size
	words := make([]uint64, size)
	d.scratch = append(d.scratch, scratchBlock{words, int(count)})
	return words[:count]
}

// allocateUninitialized returns count × width integers of scratch memory.
func (d *Decoder) allocateUninitialized(count, width int) []uint32 {
	return slicecast.Cast[uint32](d.allocateWords((int64(count)*int64(width) + 1) / 2))[: count*width : count*width]
}

func (d *Decoder) allocateZeroed(count, width int) []uint32 {
	values := d.allocateUninitialized(count, width)
	clear(values)
	return values
}

func (d *Decoder) allocateCopy(values []uint32) []uint32 {
	return append(d.allocateUninitialized(len(values), 1)[:0], values...)
}

// allocateFlags returns count false values of scratch memory.
func (d *Decoder) allocateFlags(count int) []bool {
	return slicecast.Cast[bool](d.allocateZeroed(count/4+1, 1))[:count]
}

// allocateSequence returns the integers in [0, count), in scratch memory.
func (d *Decoder) allocateSequence(count int) []uint32 {
	values := d.allocateUninitialized(count, 1)
	for i := range values {
		values[i] = uint32(i)
	}
	return values
}

// allocateReusable returns the first count integers of *buffer, which it first replaces with scratch memory if that is too short.
func (d *Decoder) allocateReusable(buffer *[]uint32, count int) []uint32 {
	if count > len(*buffer) {
		*buffer = d.allocateUninitialized(count, 1)
	}
	return (*buffer)[:count]
}
