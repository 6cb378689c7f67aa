package ktx2

import (
	"sync"
)

// A uastcMode is the layout of a block.
type uastcMode struct {
	modeSpecification
	valueCount uint // of endpoint values
	// These are in bits. Trits or quints start at digitOffset, and the rest of each endpoint value at endpointOffset.
	selectorOffset, digitOffset, endpointOffset, weightOffset uint

	patterns  []pattern
	digitCode *digitCode // nil if endpoints are only bits
	// endpointValues and weightValues unquantize, to [0, 255] and [0, 64].
	endpointValues [256]uint8
	weightValues   [32]uint8
	bc7Indices     [32]uint8 // by weight
}

// A modeSpecification is a row of the specification's tables.
type modeSpecification struct {
	code, codeBits                          uint
	hintBits                                uint // for BC1 and ETC, which are skipped
	channelCount, subsetCount, planeCount   uint // 2 channels are luminance and alpha
	endpointBits, endpointRadix, weightBits uint // the radix is 3 with trits, and 5 with quints
	astcBlockMode, bc7Mode                  uint
}

const solidMode = 8

var modeSpecifications = [...]modeSpecification{
	{0x01, 4, 15, 3, 1, 1, 6, 3, 4, 578, 6},
	{0x35, 6, 15, 3, 1, 1, 8, 1, 2, 66, 3},
	{0x1d, 5, 15, 3, 2, 1, 4, 1, 3, 83, 1},
	{0x03, 5, 15, 3, 3, 1, 2, 3, 2, 66, 2},
	{0x13, 5, 15, 3, 2, 1, 3, 5, 2, 66, 3},
	{0x0b, 5, 15, 3, 1, 1, 8, 1, 3, 83, 6},
	{0x1b, 5, 15, 3, 1, 2, 5, 5, 2, 1090, 5},
	{0x07, 5, 15, 3, 2, 1, 3, 5, 2, 66, 2},
	solidMode: {code: 0x17, codeBits: 5},
	{0x0f, 5, 23, 4, 2, 1, 4, 1, 2, 66, 7},
	{0x02, 3, 17, 4, 1, 1, 4, 3, 4, 578, 6},
	{0x00, 2, 17, 4, 1, 2, 4, 3, 2, 1090, 5},
	{0x06, 3, 17, 4, 1, 1, 6, 3, 3, 83, 6},
	{0x1f, 5, 23, 4, 1, 2, 8, 1, 1, 1089, 5},
	{0x0d, 5, 23, 4, 1, 1, 8, 1, 2, 66, 6},
	{0x05, 7, 23, 2, 1, 1, 8, 1, 4, 578, 6},
	{0x15, 6, 23, 2, 2, 1, 8, 1, 2, 66, 7},
	{0x25, 6, 23, 2, 1, 2, 8, 1, 2, 1090, 5},
	{0x09, 4, 15, 3, 1, 1, 5, 1, 5, 595, 6},
}

// A patternSpecification is a partition of a block that both ASTC and BC7 have.
type patternSpecification struct {
	subsets, bc7Subsets uint32 // 2 bits for each texel
	bc7Anchors          uint16 // a bit for each texel whose index has no high bit
	astcSeed            uint16
	bc7Partition        uint8
}

var twoSubsetPatterns = [...]patternSpecification{
	{0x50505050, 0x50505050, 0x8001, 28, 0}, {0x40404040, 0x40404040, 0x8001, 20, 1}, {0x01010101, 0x54545454, 0x8001, 16, 2},
	{0x54505040, 0x54505040, 0x8001, 29, 3}, {0x05151555, 0x50404000, 0x8001, 91, 4}, {0x55545450, 0x55545450, 0x8001, 9, 5},
	{0x00010515, 0x55545040, 0x8001, 107, 6}, {0x01051555, 0x54504000, 0x8001, 72, 7}, {0x50400000, 0x50400000, 0x8001, 149, 8},
	{0x00000105, 0x55555450, 0x8001, 204, 9}, {0x55544000, 0x55544000, 0x8001, 50, 10}, {0x01155555, 0x54400000, 0x8001, 114, 11},
	{0x00000115, 0x55555440, 0x8001, 496, 12}, {0x00005555, 0x55550000, 0x8001, 17, 13}, {0x55555500, 0x55555500, 0x8001, 78, 14},
	{0x00555555, 0x55000000, 0x8001, 39, 15}, {0x55551501, 0x00004054, 0x0005, 252, 17}, {0x40545555, 0x15010000, 0x0101, 828, 18},
	{0x00405054, 0x00405054, 0x0005, 43, 19}, {0x00004050, 0x00004050, 0x0005, 156, 20}, {0x15050100, 0x15050100, 0x0101, 116, 21},
	{0x50545555, 0x05010000, 0x0101, 210, 22}, {0x15050501, 0x40505054, 0x8001, 476, 23}, {0x00404050, 0x00404050, 0x0005, 273, 24},
	{0x50545455, 0x05010100, 0x0101, 684, 25}, {0x14141414, 0x14141414, 0x0005, 359, 26}, {0x55000055, 0x00555500, 0x0101, 246, 29},
	{0x11111111, 0x44444444, 0x8001, 195, 32}, {0x00550055, 0x55005500, 0x8001, 694, 33}, {0x05145041, 0x50410514, 0x8001, 524, 52},
}

var threeSubsetPatterns = [...]patternSpecification{
	{0xa5a50000, 0xa5a50000, 0x8101, 260, 4}, {0xaa005555, 0xaa550000, 0x8101, 74, 8}, {0xaa000055, 0xaa555500, 0x8101, 32, 9},
	{0x0000aa55, 0xaaaa5500, 0x8041, 156, 10}, {0x25252525, 0x90909090, 0x8041, 183, 11}, {0x94949494, 0x94949494, 0x8041, 15, 12},
	{0x58585858, 0xa4a4a4a4, 0x8021, 745, 13}, {0x56560202, 0xa8a85454, 0x8009, 0, 20}, {0x92929292, 0x24242424, 0x0421, 335, 35},
	{0x55aa0055, 0x00aa5500, 0x0441, 902, 36}, {0xa05050a0, 0xa05050a0, 0x8401, 254, 57},
}

// mergedPatterns have two subsets, and three in BC7.
var mergedPatterns = [...]patternSpecification{
	{0x00005500, 0xaaaa5500, 0x8041, 36, 10}, {0x10101010, 0x90909090, 0x8041, 48, 11}, {0x00010505, 0xaa685050, 0x8009, 61, 0},
	{0x50504000, 0x5a5a4200, 0x8101, 137, 2}, {0x55005555, 0xaa550000, 0x8101, 161, 8}, {0x04040404, 0xa4a4a4a4, 0x8021, 183, 13},
	{0x55555040, 0x6a5a5040, 0x8109, 226, 1}, {0x50505054, 0x5090a0a8, 0x8009, 281, 33}, {0x05500005, 0x500aa550, 0x8041, 302, 40},
	{0x00005454, 0xa8a85454, 0x8009, 307, 20}, {0x15150000, 0x6a6a4040, 0x0109, 479, 21}, {0x05000005, 0xa0a5a5a0, 0x8101, 495, 58},
	{0x00005054, 0x5450a0a8, 0x8009, 593, 3}, {0x55554000, 0xa9a58000, 0x8101, 594, 32}, {0x14555555, 0x96000000, 0xa001, 605, 59},
	{0x01050505, 0xa8a09050, 0x8009, 799, 34}, {0x01015555, 0xa8a85454, 0x8009, 812, 20}, {0x01051450, 0xa9a59450, 0x8009, 988, 14},
	{0x00005455, 0x6a5a0200, 0x8101, 993, 31},
}

// A pattern is a partition as one mode uses it.
type pattern struct {
	patternSpecification
	anchors uint16 // a bit for each weight that has no high bit
	// weightMasks has the bits of each subset's weights, and bc7IndexMasks those of each BC7 subset's indices.
	weightMasks, bc7IndexMasks [3]uint64
	// bc7Sources has the subset that each BC7 subset takes its endpoints from, and bc7AnchorBits its anchor's high bit.
	bc7Sources, bc7AnchorBits [3]uint8
}

// getUASTCModes returns the modes by a block's low 7 bits. The reserved mode is nil.
var getUASTCModes = sync.OnceValue(func() *[128]*uastcMode {
	modes := new([128]*uastcMode)
	digitCodes := map[uint]*digitCode{3: newDigitCode(3), 5: newDigitCode(5)}
	for _, specification := range modeSpecifications {
		m := &uastcMode{modeSpecification: specification, digitCode: digitCodes[specification.endpointRadix]}
		if !m.isSolid() {
			m.deriveLayout()
			m.deriveValues()
		}
		for code := m.code; code < 128; code += 1 << m.codeBits {
			modes[code] = m
		}
	}
	return modes
})

func (m *uastcMode) isSolid() bool { return m.subsetCount == 0 }

func (m *uastcMode) deriveLayout() {
	// The selector is the pattern's index, or the channel that has the second plane of weights.
	patterns, selectorBits := []patternSpecification{{bc7Anchors: 1}}, uint(0)
	switch {
	case m.subsetCount == 3:
		patterns, selectorBits = threeSubsetPatterns[:], 4
	case m.subsetCount == 2 && m.bc7Mode == 2:
		patterns, selectorBits = mergedPatterns[:], 5
	case m.subsetCount == 2:
		patterns, selectorBits = twoSubsetPatterns[:], 5
	case m.bc7Mode == 3: // Both of BC7's subsets get the same endpoints.
		patterns[0] = twoSubsetPatterns[0]
		patterns[0].subsets = 0
	case m.planeCount == 2 && m.channelCount > 2:
		selectorBits = 2
	}
	for _, specification := range patterns {
		m.patterns = append(m.patterns, m.newPattern(specification))
	}
	m.valueCount = 2 * m.channelCount * m.subsetCount
	m.selectorOffset = m.codeBits + m.hintBits
	m.digitOffset = m.selectorOffset + selectorBits
	if m.endpointOffset = m.digitOffset; m.digitCode != nil {
		m.endpointOffset += (m.valueCount*m.digitCode.groupBits + m.digitCode.groupSize - 1) / m.digitCode.groupSize
	}
	m.weightOffset = m.endpointOffset + m.valueCount*m.endpointBits
}

func (m *uastcMode) newPattern(specification patternSpecification) pattern {
	p, indexBits := pattern{patternSpecification: specification}, bc7Modes[m.bc7Mode].indexBits
	for texel := range uint(16) {
		subset, bc7Subset := p.subsets>>(2*texel)&3, p.bc7Subsets>>(2*texel)&3
		if p.weightMasks[subset] == 0 {
			p.anchors |= uint16(makeMask(m.planeCount)) << texel
		}
		p.weightMasks[subset] |= makeMask(m.planeCount*m.weightBits) << (texel * m.planeCount * m.weightBits)
		p.bc7IndexMasks[bc7Subset] |= makeMask(indexBits) << (texel * indexBits)
		if p.bc7Anchors>>texel&1 != 0 {
			p.bc7Sources[bc7Subset], p.bc7AnchorBits[bc7Subset] = uint8(subset), uint8((texel+1)*indexBits-1)
		}
	}
	return p
}

func (m *uastcMode) deriveValues() {
	for value := range m.endpointRadix << m.endpointBits {
		m.endpointValues[value] = unquantizeEndpoint(value, m.endpointBits, m.endpointRadix)
	}
	for weight := range uint(1) << m.weightBits {
		value := replicateBits(weight, m.weightBits, 6)
		if value > 32 {
			value++
		}
		// BC7's weights are evenly spaced.
		m.weightValues[weight], m.bc7Indices[weight] = uint8(value), uint8((value*uint(makeMask(bc7Modes[m.bc7Mode].indexBits))+32)/64)
	}
}

// replicateBits widens value from count bits to newCount.
func replicateBits(value, count, newCount uint) uint {
	for ; count < newCount; count *= 2 {
		value |= value << count
	}
	return value >> (count - newCount)
}

// unquantizeEndpoint is ASTC's endpoint unquantization, of a trit or quint above bitCount bits.
func unquantizeEndpoint(value, bitCount, radix uint) uint8 {
	if radix == 1 {
		return uint8(replicateBits(value, bitCount, 8))
	}
	// Trits have an even bitCount, and quints an odd one. In a layout, a is bit 0 of value, b is bit 1, and so on.
	parameters := [...]struct {
		scale  uint
		layout string
	}{2: {93, "b000b0bb0"}, 3: {26, "cb0000cbc"}, 4: {22, "dcb000dcb"}, 5: {6, "edcb0000e"}, 6: {5, "fedcb000f"}}[bitCount]
	bias := uint(0)
	for _, name := range parameters.layout {
		if bias <<= 1; name != '0' {
			bias |= value >> (name - 'a') & 1
		}
	}
	sign := value & 1 * 0x1ff
	return uint8(sign&0x80 | (value>>bitCount*parameters.scale+bias^sign)>>2)
}

// A digitCode packs groups of trits or quints. Unpacked, a group is 3 bits for each digit.
type digitCode struct {
	groupSize, groupBits uint
	// digits unpacks UASTC's code, which is the group as a number in its radix. astcCodes maps that number to ASTC's code.
	digits    [256]uint16
	astcCodes [256]uint8
	// astcBitCounts has the number of bits of ASTC's code that follow each value.
	astcBitCounts [5]uint
}

func newDigitCode(radix uint) *digitCode {
	c, decodeASTC := &digitCode{groupSize: 5, groupBits: 8, astcBitCounts: [5]uint{2, 2, 1, 2, 1}}, decodeASTCTrits
	if radix == 5 {
		c, decodeASTC = &digitCode{groupSize: 3, groupBits: 7, astcBitCounts: [5]uint{3, 2, 2}}, decodeASTCQuints
	}
	for code := range uint(1) << c.groupBits {
		// Of equivalent codes, take the reference transcoder's, so that tests can compare the bytes.
		if number := decodeASTC(code); radix == 5 || c.astcCodes[number] == 0 {
			c.astcCodes[number] = uint8(code)
		}
		for i, rest := uint(0), code; i < c.groupSize; i, rest = i+1, rest/radix {
			c.digits[code] |= uint16(rest%radix) << (3 * i)
		}
	}
	return c
}

// decodeASTCTrits returns the five trits of an 8-bit code as a number in base 3.
func decodeASTCTrits(code uint) uint {
	low, high := code&31, code>>7*3+code>>5&3
	if code>>2&7 == 7 {
		low, high = code>>5<<2|code&3, 2*3+2
	} else if code>>5&3 == 3 {
		high = 2*3 + code>>7
	}
	switch {
	case low&3 == 3:
		return high*27 + 2*9 + low>>4*3 + min(low>>2&3, 2)
	case low>>2&3 == 3:
		return high*27 + 2*9 + 2*3 + low&3
	}
	return high*27 + low>>4*9 + low>>2&3*3 + low&3
}

// decodeASTCQuints returns the three quints of a 7-bit code as a number in base 5.
func decodeASTCQuints(code uint) uint {
	low, high := code&31, code>>5
	if code>>1&3 == 3 {
		if high == 0 {
			return min(code&1<<2|code>>3, 4)*25 + 4*5 + 4
		}
		low, high = code&0b11001|^high&3<<1, 4
	}
	if low&7 == 5 {
		return high*25 + 4*5 + low>>3
	}
	return high*25 + low>>3*5 + low&7
}
