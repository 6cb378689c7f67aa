package ktx2

// A block128 is 128 bits, from the least significant bit of its first byte. Its methods rely on a shift by 64 or more
// giving zero, which includes a difference that wraps.
type block128 struct{ low, high uint64 }

// getBits returns the 64 bits from offset.
func (b block128) getBits(offset uint) uint64 {
	return b.low>>offset | b.high<<(64-offset) | b.high>>(offset-64)
}

// addBits returns b with the bits of value set from offset.
func (b block128) addBits(offset uint, value uint64) block128 {
	return block128{b.low | value<<offset, b.high | value>>(64-offset) | value<<(offset-64)}
}

// makeMask returns count ones.
func makeMask(count uint) uint64 { return 1<<count - 1 }
