package ktx2

import "math/bits"

// transcodeRowToASTC repacks blocks without loss.
func transcodeRowToASTC(output, row []block128, modes *[128]*uastcMode) {
	var b uastcBlock
	for x, data := range row {
		if m := modes[data.low&127]; m.isSolid() {
			const voidExtent = 0xffffffff_fffffdfc
			color := uint64(getSolidColor(data))
			output[x] = block128{voidExtent, (color&0xff | color&0xff00<<8 | color&0xff0000<<16 | color>>24<<48) * 257}
		} else {
			b.unpack(m, data)
			b.avoidBlueContraction()
			output[x] = b.packASTC()
		}
	}
}

// avoidBlueContraction puts each subset's darker endpoint first, since ASTC gives the other order another meaning.
func (b *uastcBlock) avoidBlueContraction() {
	m, table := b.mode, &b.mode.endpointValues
	for subset := uint(0); subset < m.subsetCount && m.channelCount > 2; subset++ {
		v := (*[8]uint8)(b.values[2*subset*m.channelCount:])
		if int(table[v[0]])+int(table[v[2]])+int(table[v[4]]) <= int(table[v[1]])+int(table[v[3]])+int(table[v[5]]) {
			continue
		}
		if v[0], v[1], v[2], v[3], v[4], v[5] = v[1], v[0], v[3], v[2], v[5], v[4]; m.channelCount == 4 {
			v[6], v[7] = v[7], v[6]
		}
		if b.weights.low ^= b.pattern.weightMasks[subset]; m.weightBits == 5 {
			b.weights.high ^= 0xffff
		}
	}
}

func (b *uastcBlock) packASTC() block128 {
	m := b.mode
	// Weights are stored backwards from the last bit.
	result := block128{uint64(m.astcBlockMode|(m.subsetCount-1)<<11) | bits.Reverse64(b.weights.high), bits.Reverse64(b.weights.low)}
	endpointMode, offset := uint64(4*m.channelCount-4), uint(17)
	if m.subsetCount == 1 {
		result.low |= endpointMode << 13
	} else {
		result.low, offset = result.low|uint64(b.pattern.astcSeed)<<13|endpointMode<<25, 29
	}
	if m.planeCount == 2 {
		result = result.addBits(126-32*m.weightBits, uint64(b.secondChannel))
	}
	values, width, c := b.values[:m.valueCount], m.endpointBits&63, m.digitCode
	if c == nil {
		packed := uint64(0)
		for i, value := range values {
			packed |= uint64(value) << (uint(i) * width & 63)
		}
		return result.addBits(offset, packed)
	}
	for len(values) > 0 {
		group := values[:min(int(c.groupSize), len(values))]
		number := uint(0)
		for i := len(group) - 1; i >= 0; i-- {
			number = number*m.endpointRadix + uint(group[i])>>width
		}
		code, packed, bitCount := uint64(c.astcCodes[uint8(number)]), uint64(0), uint(0)
		for i, value := range group {
			codeBits := c.astcBitCounts[i] & 63
			packed |= (uint64(value)&(1<<width-1) | code&(1<<codeBits-1)<<width) << (bitCount & 63)
			code, bitCount = code>>codeBits, bitCount+width+codeBits
		}
		result, offset, values = result.addBits(offset, packed), offset+bitCount, values[len(group):]
	}
	return result
}
