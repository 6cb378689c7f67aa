package ktx2

import (
	"math/bits"
	"sync"
)

// A bc7Mode is the layout of a block. Its P-bits extend the endpoints by a low bit that their channels share.
type bc7Mode struct{ subsetCount, channelCount, endpointBits, pBitsPerSubset, indexBits uint }

var bc7Modes = [8]bc7Mode{
	1: {2, 3, 6, 1, 3}, 2: {3, 3, 5, 0, 2}, 3: {2, 3, 7, 2, 2}, 5: {1, 3, 7, 0, 2}, 6: {1, 4, 7, 2, 4}, 7: {2, 4, 5, 2, 2},
}

// A quantizedValue is the nearest endpoint value to a byte, with a P-bit of 0 and of 1.
type quantizedValue struct {
	codes [2]uint8
	// gain is the decrease in squared error with a P-bit of 1.
	gain int16
}

// getBC7Quantizers returns a table for each mode.
var getBC7Quantizers = sync.OnceValue(func() *[8][256]quantizedValue {
	tables := new([8][256]quantizedValue)
	for index, mode := range bc7Modes {
		extraBits, limit := min(mode.pBitsPerSubset, 1), int(makeMask(mode.endpointBits))
		for value := 0; value < 256 && limit > 0; value++ {
			q := &tables[index][value]
			for p := range extraBits + 1 {
				nearest, estimate := 1<<30, value>>(8-mode.endpointBits)
				for code := max(estimate-1, 0); code <= min(estimate+1, limit); code++ {
					difference := int(replicateBits(uint(code)<<extraBits|p, mode.endpointBits+extraBits, 8)) - value
					nearest = min(nearest, difference*difference<<8|code)
				}
				q.codes[p], q.gain = uint8(nearest), q.gain+int16(nearest>>8)*(1-2*int16(p))
			}
		}
	}
	return tables
})

// transcodeRowToBC7 keeps each block's partition, and requantizes its endpoints and weights.
func transcodeRowToBC7(output, row []block128, modes *[128]*uastcMode) {
	quantizers := getBC7Quantizers()
	var b uastcBlock
	for x, data := range row {
		m := modes[data.low&127]
		if x > 0 && data == row[x-1] {
			output[x] = output[x-1]
		} else if m.isSolid() {
			color := getSolidColor(data)
			output[x] = packBC7Mode5(0, encodeBC7SolidColor(color), uint64(color>>24)*257, lowFieldBits, 0)
		} else if b.unpack(m, data); m.planeCount == 2 {
			output[x] = b.packDualPlaneBC7(&quantizers[5])
		} else {
			output[x] = b.packSinglePlaneBC7(&quantizers[m.bc7Mode&7])
		}
	}
}

// convertWeights returns the BC7 indices, of indexBits each, of a plane.
func (b *uastcBlock) convertWeights(plane, indexBits uint) (indices uint64) {
	m := b.mode
	if m.planeCount == 1 && m.weightBits == indexBits {
		return b.weights.low
	}
	stride, mask := m.planeCount*m.weightBits&63, makeMask(m.weightBits)&31
	top, bottom := b.weights.low>>(plane*m.weightBits&63), b.weights.getBits(8*stride+plane*m.weightBits)
	for shift := uint(0); shift < 8*indexBits; shift, top, bottom = shift+indexBits, top>>stride, bottom>>stride {
		indices |= (uint64(m.bc7Indices[top&mask]) | uint64(m.bc7Indices[bottom&mask])<<(8*indexBits&63)) << (shift & 63)
	}
	return indices
}

func (b *uastcBlock) packDualPlaneBC7(quantizer *[256]quantizedValue) block128 {
	// BC7's second plane is alpha, which its rotation exchanges with another channel.
	var colorEndpoints, alphaEndpoints uint64
	low, high := b.getEndpoints(0)
	for end, color := range [2]uint32{low, high} {
		shift := 8 * b.secondChannel & 31
		alphaEndpoints |= uint64(color>>shift&255) << (8 * end)
		color = color&^(255<<shift) | color>>24<<shift
		red, green, blue := quantizer[uint8(color)].codes[0], quantizer[uint8(color>>8)].codes[0], quantizer[uint8(color>>16)].codes[0]
		colorEndpoints |= (uint64(red) | uint64(green)<<14 | uint64(blue)<<28) << (7 * end)
	}
	return packBC7Mode5(uint64(b.secondChannel+1)&3, colorEndpoints, alphaEndpoints, b.convertWeights(0, 2), b.convertWeights(1, 2))
}

func (b *uastcBlock) packSinglePlaneBC7(quantizer *[256]quantizedValue) block128 {
	p, mode := b.pattern, &bc7Modes[b.mode.bc7Mode&7]
	indices := b.convertWeights(0, mode.indexBits)
	var red, green, blue, alpha, pBits uint64
	for subset := range mode.subsetCount {
		low, high := b.getEndpoints(uint(p.bc7Sources[subset]))
		if indices>>(p.bc7AnchorBits[subset]&63)&1 != 0 {
			low, high, indices = high, low, indices^p.bc7IndexMasks[subset]
		}
		lowP, highP := choosePBits(mode, quantizer, low, high)
		pBits |= (lowP | highP<<1) & makeMask(mode.pBitsPerSubset) << (subset * mode.pBitsPerSubset & 63)
		shift := 2 * subset * mode.endpointBits & 63
		packPair := func(low, high uint32) uint64 {
			return (uint64(quantizer[uint8(low)].codes[lowP&1]) | uint64(quantizer[uint8(high)].codes[highP&1])<<(mode.endpointBits&63)) << shift
		}
		red, green, blue, alpha = red|packPair(low, high), green|packPair(low>>8, high>>8), blue|packPair(low>>16, high>>16), alpha|packPair(low>>24, high>>24)
	}
	for anchors := p.bc7Anchors; anchors != 0; {
		texel := uint(bits.Len16(anchors) - 1)
		indices, anchors = removeBit(indices, (texel+1)*mode.indexBits-1), anchors&^(1<<(texel&15))
	}

	header, offset := uint64(1)<<(b.mode.bc7Mode&7), b.mode.bc7Mode+1
	if mode.subsetCount > 1 {
		header, offset = header|uint64(p.bc7Partition)<<(offset&63), offset+6
	}
	channelBits := 2 * mode.subsetCount * mode.endpointBits & 63
	if mode.channelCount == 4 {
		blue |= alpha << channelBits
	}
	result := block128{low: header}.addBits(offset, red|green<<channelBits).addBits(offset+2*channelBits, blue)
	offset += mode.channelCount * channelBits
	result = result.addBits(offset, pBits)
	result.high |= indices << ((offset + mode.subsetCount*mode.pBitsPerSubset) & 63)
	return result
}

// choosePBits returns the P-bits with the least error, except that an alpha of 0 or 255 stays exact.
func choosePBits(mode *bc7Mode, quantizer *[256]quantizedValue, low, high uint32) (lowP, highP uint64) {
	sumGains := func(color uint32) int64 {
		gain := int64(quantizer[uint8(color)].gain + quantizer[uint8(color>>8)].gain + quantizer[uint8(color>>16)].gain)
		if alpha := uint8(color >> 24); mode.channelCount == 3 {
			return gain
		} else if alpha != 0 && alpha != 255 {
			return gain + int64(quantizer[alpha].gain)
		}
		return int64(color >> 24)
	}
	lowGain, highGain := sumGains(low), sumGains(high)
	if mode.pBitsPerSubset == 1 {
		lowGain, highGain = lowGain+highGain, lowGain+highGain
	}
	if mode.pBitsPerSubset == 0 {
		return 0, 0
	}
	return uint64(-lowGain) >> 63, uint64(-highGain) >> 63
}
