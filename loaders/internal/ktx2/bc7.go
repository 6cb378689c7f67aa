package ktx2

// packBC7Mode5 assembles a block with separate 2-bit indices for color and alpha. colorEndpoints is a pair of 7-bit
// values for each channel, and alphaEndpoints a pair of bytes.
func packBC7Mode5(rotation, colorEndpoints, alphaEndpoints, colorIndices, alphaIndices uint64) block128 {
	// The high bit of the first index is not stored. If it is set, the endpoints are swapped and the indices inverted.
	const firstEndpoints, allIndices = 127 | 127<<14 | 127<<28, 1<<32 - 1
	if colorIndices&2 != 0 {
		colorEndpoints, colorIndices = colorEndpoints&firstEndpoints<<7|colorEndpoints>>7&firstEndpoints, colorIndices^allIndices
	}
	if alphaIndices&2 != 0 {
		alphaEndpoints, alphaIndices = alphaEndpoints&255<<8|alphaEndpoints>>8, alphaIndices^allIndices
	}
	return block128{
		low:  1<<5 | rotation<<6 | colorEndpoints<<8 | alphaEndpoints<<50,
		high: alphaEndpoints>>14 | removeBit(colorIndices, 1)<<2 | removeBit(alphaIndices, 1)<<33,
	}
}

// encodeBC7SolidColor returns the colorEndpoints for which index 1 is exactly the RGB of color.
func encodeBC7SolidColor(color uint32) (endpoints uint64) {
	for channel := range 3 {
		value := uint64(color >> (8 * channel) & 255)
		endpoints |= (value>>1 | (value>>1+value&1-value>>7)<<7) << (14 * channel)
	}
	return endpoints
}

// removeBit shifts the bits of value above position down by one.
func removeBit(value uint64, position uint) uint64 {
	below := uint64(1)<<(position&63) - 1
	return value&below | value>>1&^below
}
