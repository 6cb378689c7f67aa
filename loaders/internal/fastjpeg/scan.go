package fastjpeg

import (
	"image"
	"math/bits"
	"slices"
)

// A scan has the coefficients in [first, last] of some components, in zigzag order, from the bit at shift upwards.
type scan struct {
	*entropyReader
	components   []*component
	first, last  uint
	shift        uint8
	isRefinement bool   // it has only the bit at shift
	endRun       uint32 // how many more blocks have no new nonzero coefficient
}

func (d *decoder) readScanHeader(segment []byte) (s scan, isValid bool) {
	if len(segment) < 6 || len(segment) != 4+2*int(segment[0]) {
		return s, false
	}
	for segment = segment[1:]; len(segment) > 3; segment = segment[2:] {
		index := slices.IndexFunc(d.components, func(c component) bool { return c.id == segment[0] })
		if index < 0 || segment[1]&^0x33 != 0 || slices.Contains(s.components, &d.components[index]) {
			return s, false
		}
		c := &d.components[index]
		c.dcTable, c.acTable = &d.huffmanTables[0][segment[1]>>4], &d.huffmanTables[1][segment[1]&15]
		s.components = append(s.components, c)
	}
	if s.entropyReader, s.last = &d.entropy, 63; !d.isProgressive {
		return s, len(s.components) == len(d.components)
	}
	s.first, s.last, s.shift, s.isRefinement = uint(segment[0]), uint(segment[1]), segment[2]&15, segment[2]>>4 != 0
	return s, s.first == 0 && s.last == 0 || s.first > 0 && s.first <= s.last && s.last < 64 && len(s.components) == 1
}

func (d *decoder) decodeScan(header []byte) bool {
	s, isValid := d.readScanHeader(header)
	if !isValid {
		return false
	}
	// In a scan of one component, an MCU is one block, and none lies wholly outside the image.
	mcuCount, isInterleaved := d.mcuCount, len(s.components) > 1
	if size := d.image.Rect.Max; !isInterleaved && s.components[0] == &d.components[0] {
		mcuCount = image.Pt(divideRoundingUp(size.X, 8), divideRoundingUp(size.Y, 8))
	}
	intervalCount, remainingMCUs := 0, 0
	for row := range mcuCount.Y {
		storedRow := 0
		if d.isProgressive {
			storedRow = row
		}
		for column := range mcuCount.X {
			if remainingMCUs == 0 {
				if !d.startInterval(&s, intervalCount) {
					return false
				}
				intervalCount, remainingMCUs = intervalCount+1, d.restartInterval
			}
			if remainingMCUs--; isInterleaved {
				s.decodeMCU(column, storedRow)
			} else {
				s.decodeBlock(s.components[0], storedRow*s.components[0].blocksPerRow+column)
			}
			if !s.isValid() {
				return false
			}
		}
		if !d.isProgressive {
			d.outputMCURow(row, 0)
		}
	}
	return true
}

// startInterval starts the restart interval with this index in a scan.
func (d *decoder) startInterval(s *scan, index int) bool {
	if index > 0 {
		if len(d.data) < 2 || d.data[1] != firstRestartMarker+byte(index-1)%8 {
			return false
		}
		d.data = d.data[2:]
	}
	for _, c := range s.components {
		c.previousDC = 0
	}
	d.data, s.endRun = s.startInterval(d.data), 0
	return true
}

func (s *scan) decodeMCU(column, row int) {
	for _, c := range s.components {
		for y := range c.mcuHeight {
			for x := range c.mcuWidth {
				s.decodeBlock(c, (row*c.mcuHeight+y)*c.blocksPerRow+column*c.mcuWidth+x)
			}
		}
	}
}

func (s *scan) decodeBlock(c *component, index int) {
	coefficients, nonzeroMask := &c.blocks[index], &c.nonzeroMasks[index]
	switch {
	case s.first == 0 && s.isRefinement:
		coefficients[0] |= int16(s.readBits(1) << s.shift)
	case s.first == 0:
		_, difference := s.readValue(c.dcTable)
		c.previousDC += difference
		if coefficients[0] = int16(c.previousDC << s.shift); s.last > 0 {
			*nonzeroMask = s.decodeAC(coefficients, c.acTable, 1)
			s.isCorrupt = s.isCorrupt || s.endRun > 0 // Only a progressive scan has runs of blocks.
		}
	case s.isRefinement:
		*nonzeroMask = s.refineAC(coefficients, c.acTable, *nonzeroMask)
	case s.endRun > 0:
		s.endRun--
	default:
		*nonzeroMask |= s.decodeAC(coefficients, c.acTable, s.first)
	}
}

// decodeAC decodes a block's coefficients from index on, and returns the mask of those that it stored.
func (s *scan) decodeAC(coefficients *block, table *huffmanTable, index uint) (nonzeroMask uint64) {
	data, position := s.data, s.position
	for window := peekBits(data, position); index <= s.last; index++ {
		code := table.lookup[window>>(64-lookupBits)]
		if code.totalBits == 0 {
			code = s.findLongCode(table, window)
		}
		value := code.getValue(window)
		// Loading at the old position does not wait for the lookup, and leaves enough bits for any valid code and value.
		window, position = peekBits(data, position)<<(code.totalBits&63), position+uint(code.totalBits)
		if index += uint(code.run); code.size == 0 {
			if code.run == 15 {
				continue
			}
			s.position = position
			s.endRun = 1<<code.run - 1 + s.readBits(code.run)
			return nonzeroMask
		}
		coefficients[zigzag[index&63]&63] = int16(value << (s.shift & 15))
		nonzeroMask |= 1 << (index & 63)
	}
	s.position, s.isCorrupt = position, s.isCorrupt || index > s.last+1
	return nonzeroMask
}

// refineAC adds a bit to each of a block's coefficients, and returns the new nonzeroMask. Runs count only the zeros, and
// each is followed by a bit for every nonzero coefficient that it passed.
func (s *scan) refineAC(coefficients *block, table *huffmanTable, nonzeroMask uint64) uint64 {
	remaining, step := uint64(2)<<s.last-uint64(1)<<s.first, int16(1)<<s.shift
	for s.endRun == 0 && remaining != 0 {
		code, value := s.readValue(table)
		if code.size == 0 && code.run < 15 {
			s.endRun = 1<<code.run + s.readBits(code.run)
			break
		}
		zeros := remaining &^ nonzeroMask
		for range code.run {
			zeros &= zeros - 1
		}
		if zeros == 0 || code.size > 1 {
			s.isCorrupt = true
			break
		}
		target := zeros & -zeros
		s.refineNonzero(coefficients, remaining&nonzeroMask&(target-1), step)
		coefficients[zigzag[bits.TrailingZeros64(target)&63]&63] = int16(value) * step
		nonzeroMask, remaining = nonzeroMask|target*uint64(code.size), remaining&^(target|(target-1))
	}
	if s.endRun > 0 {
		s.refineNonzero(coefficients, remaining&nonzeroMask, step)
		s.endRun--
	}
	return nonzeroMask
}

// refineNonzero reads a bit for each coefficient in mask, which says whether its magnitude grows by step.
func (s *scan) refineNonzero(coefficients *block, mask uint64, step int16) {
	data, position := s.data, s.position
	for ; mask != 0; mask, position = mask&(mask-1), position+1 {
		coefficient := &coefficients[zigzag[bits.TrailingZeros64(mask)&63]&63]
		*coefficient += int16(data[position>>3]>>(^position&7)&1) * step * (*coefficient>>15 | 1)
	}
	s.position = position
}
