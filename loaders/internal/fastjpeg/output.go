package fastjpeg

import "encoding/binary"

// chromaPadding is how many bytes convertRow may read past a row of chroma.
const chromaPadding = 8

// outputMCURow converts a row of MCUs, which is at storedRow in the components' blocks, to pixels. It clears the blocks.
func (d *decoder) outputMCURow(row, storedRow int) {
	for i := range d.components {
		c := &d.components[i]
		scales, stride := &d.scales[c.quantizationIndex], 8*c.blocksPerRow
		for y := range c.mcuHeight {
			first := (storedRow*c.mcuHeight + y) * c.blocksPerRow
			for x, nonzeroMask := range c.nonzeroMasks[first:][:c.blocksPerRow] {
				coefficients, samples := &c.blocks[first+x], c.samples[8*(y*stride+x):][:7*stride+8]
				if nonzeroMask != 0 {
					transformBlock(samples, stride, coefficients, scales)
					continue
				}
				flat := uint64(convertToSample(float32(float32(coefficients[0])*scales[0]))) * 0x01010101_01010101
				for line := range 8 {
					binary.LittleEndian.PutUint64(samples[line*stride:], flat)
				}
			}
		}
	}
	luma, width := &d.components[0], d.image.Rect.Dx()
	top := 8 * luma.mcuHeight * row
	for y := range min(8*luma.mcuHeight, d.image.Rect.Dy()-top) {
		pixels, lumas := d.image.Pix[(top+y)*d.image.Stride:][:4*width], luma.samples[8*luma.blocksPerRow*y:][:width]
		if len(d.components) == 1 {
			for x, grey := range lumas {
				binary.LittleEndian.PutUint32(pixels[4*x:], 0xff000000|uint32(grey)*0x010101)
			}
			continue
		}
		offset := 8 * d.mcuCount.X * (y / luma.mcuHeight)
		convertRow(pixels, lumas, d.components[1].samples[offset:], d.components[2].samples[offset:], luma.mcuWidth-1)
	}
}

// transformScales are the factors, √2 cos(kπ/16) except for k = 0, that the Arai-Agui-Nakajima transform omits.
var transformScales = [8]float32{1, 1.387039845, 1.306562965, 1.175875602, 1, 0.785694958, 0.541196100, 0.275899379}

// transformBlockPortable writes the inverse DCT of coefficients × scales to 8 rows of samples, and clears coefficients.
// Its conversions to float32 prevent fused multiply-adds, so that every platform computes the same samples.
func transformBlockPortable(samples []byte, stride int, coefficients *block, scales *[64]float32) {
	var rows [8][8]float32
	for y := range 8 {
		c, s, row := (*[57]int16)(coefficients[y:]), (*[57]float32)(scales[y:]), &rows[y]
		if c[8]|c[16]|c[24]|c[32]|c[40]|c[48]|c[56] == 0 {
			flat := float32(c[0]) * s[0]
			*row = [8]float32{flat, flat, flat, flat, flat, flat, flat, flat}
			continue
		}
		load := func(i int) float32 { return float32(float32(c[i]) * s[i]) }
		row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7] = transformVector(load(0), load(8), load(16), load(24), load(32), load(40), load(48), load(56))
	}
	for x := range 8 {
		s0, s1, s2, s3, s4, s5, s6, s7 := transformVector(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x], rows[6][x], rows[7][x])
		column := samples[x:]
		column[0], column[stride], column[2*stride], column[3*stride] = convertToSample(s0), convertToSample(s1), convertToSample(s2), convertToSample(s3)
		column[4*stride], column[5*stride], column[6*stride], column[7*stride] = convertToSample(s4), convertToSample(s5), convertToSample(s6), convertToSample(s7)
	}
	*coefficients = block{}
}

// transformVector is the Arai-Agui-Nakajima inverse DCT of 8 scaled coefficients.
func transformVector(c0, c1, c2, c3, c4, c5, c6, c7 float32) (s0, s1, s2, s3, s4, s5, s6, s7 float32) {
	sum04, difference04, sum26 := c0+c4, c0-c4, c2+c6
	rotated26 := float32((c2-c6)*1.414213562) - sum26
	even0, even1, even2, even3 := sum04+sum26, difference04+rotated26, difference04-rotated26, sum04-sum26

	sum53, difference53, sum17, difference17 := c5+c3, c5-c3, c1+c7, c1-c7
	shared := float32((difference53 + difference17) * 1.847759065)
	odd0 := sum17 + sum53
	odd1 := shared - float32(difference53*2.613125930) - odd0
	odd2 := float32((sum17-sum53)*1.414213562) - odd1
	odd3 := shared - float32(difference17*1.082392200) - odd2
	return even0 + odd0, even1 + odd1, even2 + odd2, even3 + odd3, even3 - odd3, even2 - odd2, even1 - odd1, even0 - odd0
}

func convertToSample(value float32) byte { return byte(clampToByte(int32(value + 128.5))) }
func clampToByte(value int32) uint32     { return uint32(min(max(value, 0), 255)) }

// convertRowPortable converts YCbCr to RGBA by JFIF's matrix in 16-bit fixed point. Pixel x has the chroma at x>>chromaShift.
func convertRowPortable(pixels, lumas, blues, reds []byte, chromaShift int) {
	for x, luma := range lumas {
		y, cb, cr := int32(luma)<<16+1<<15, int32(blues[x>>(chromaShift&1)])-128, int32(reds[x>>(chromaShift&1)])-128
		red, green, blue := (y+91881*cr)>>16, (y-22554*cb-46802*cr)>>16, (y+116130*cb)>>16
		pixel := uint32(red | green<<8 | blue<<16)
		if uint32(red|green|blue) > 255 {
			pixel = clampToByte(red) | clampToByte(green)<<8 | clampToByte(blue)<<16
		}
		binary.LittleEndian.PutUint32(pixels[4*x:4*x+4], 0xff000000|pixel)
	}
}
