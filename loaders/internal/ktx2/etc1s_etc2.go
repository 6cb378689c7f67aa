package ktx2

import (
	"math"
	"math/bits"

	"github.com/sinew/sinew/internal/core/slicecast"
)

// newETC2Transcoder returns a function that converts a row. ETC1S is a subset of ETC2, so only alpha is approximated.
func (m *etc1sImage) newETC2Transcoder(hasAlpha bool) func(output []byte, color, alpha []etc1sBlock) {
	// Both halves of a block are big-endian, and order their texels by column.
	colorIndices, alphaFields := make([]uint32, len(m.selectorBook)), make([]uint64, len(m.selectorBook))
	for i, selectors := range m.selectorBook {
		for texel := range 16 {
			selector, position := selectors.fields>>(2*texel)&3, texel%4*4+texel/4
			colorIndices[i] |= [4]uint32{0x10001, 0x10000, 0, 1}[selector] << position
			alphaFields[i] |= uint64(selector) << (45 - 3*position)
		}
	}
	encodeColor := func(block etc1sBlock) uint64 {
		const differentialBit = 2
		e := &m.endpoints[block.endpoint]
		header := (uint64(e.color[0])|uint64(e.color[1])<<8|uint64(e.color[2])<<16)<<3 | uint64(e.intensity<<5|e.intensity<<2|differentialBit)<<24
		return header | uint64(bits.ReverseBytes32(colorIndices[block.selectors]))<<32
	}
	return func(output []byte, color, alpha []etc1sBlock) {
		words := slicecast.Cast[uint64](output)
		for x, block := range color {
			if !hasAlpha {
				words[x] = encodeColor(block)
				continue
			}
			const lowBits, opaqueBlock = 0o1111111111111111, 0xff1d_924924924924
			word := uint64(opaqueBlock)
			if alpha != nil {
				e := &m.endpoints[alpha[x].endpoint]
				fit := eacFits[e.getAlphaKey()].getFit(e, m.selectorBook[alpha[x].selectors].usedMask, fitEAC)
				word = fit>>12<<48 | remapFields(alphaFields[alpha[x].selectors], lowBits, fit)
			}
			words[2*x], words[2*x+1] = bits.ReverseBytes64(word), encodeColor(block)
		}
	}
}

// eacModifiers has the magnitudes of each table's negative modifiers. Each of the other four is 1 less than a magnitude.
var eacModifiers = [16][4]uint8{
	{3, 6, 9, 15}, {3, 7, 10, 13}, {2, 5, 8, 13}, {2, 4, 6, 13}, {3, 6, 8, 12}, {3, 7, 9, 11}, {4, 7, 8, 11}, {3, 5, 8, 11},
	{2, 6, 8, 10}, {2, 5, 8, 10}, {2, 4, 8, 10}, {2, 5, 7, 10}, {3, 4, 7, 10}, {1, 2, 3, 10}, {4, 6, 8, 9}, {3, 5, 7, 9},
}

// eacFits is indexed by getAlphaKey.
var eacFits [256]fitCache

// fitEAC searches for the EAC block that is nearest to the used alphas of a palette. It returns the block's 16-bit
// header above a mapping for remapFields.
func fitEAC(e *etc1sEndpoint, usedMask uint8) (best uint64) {
	values := e.getChannel(alphaChannel)
	first, last := findUsedRange(usedMask)
	bestError := math.MaxInt
	for table, magnitudes := range eacModifiers {
		var modifiers [8]int
		for i, magnitude := range magnitudes {
			modifiers[i], modifiers[4+i] = -int(magnitude), int(magnitude)-1
		}
		estimate := (values[last] - values[first]) / (modifiers[7] - modifiers[3])
		for multiplier := max(estimate, 1); multiplier <= min(estimate+3, 15); multiplier++ {
			// Each candidate for the base makes the lowest or the highest value exact.
			for candidate := range 2 * len(modifiers) {
				base := clampByte(values[[2]int{first, last}[candidate%2]] - multiplier*modifiers[candidate/2])
				fit, totalError := uint64(base<<8|multiplier<<4|table)<<12, 0
				for i := first; i <= last && totalError < bestError; i++ {
					if usedMask>>i&1 == 0 {
						continue
					}
					nearest := math.MaxInt
					for index, modifier := range modifiers {
						difference := clampByte(base+multiplier*modifier) - values[i]
						nearest = min(nearest, difference*difference<<3|index)
					}
					fit |= uint64(nearest&7) << (3 * i)
					if totalError += nearest >> 3; nearest>>3 != 0 && (values[i] == 0 || values[i] == 255) {
						totalError += 1 << 20 // Transparent and opaque texels must stay so.
					}
				}
				if totalError < bestError {
					best, bestError = fit, totalError
				}
			}
		}
	}
	return best
}
