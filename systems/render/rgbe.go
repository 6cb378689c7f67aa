package render

import (
	"image"
	"math"
	"sync"
)

// getRGBETable returns the half float for each exponent and mantissa. Light beyond a half's range is clipped.
var getRGBETable = sync.OnceValue(func() *[256][256]uint16 {
	const maxHalf, minNormal = 65504, 1.0 / (1 << 14)
	var table [256][256]uint16
	for exponent := range table {
		for mantissa := range table[exponent] {
			value := float32(min(math.Ldexp(float64(mantissa), exponent-136), maxHalf))
			if value < minNormal {
				table[exponent][mantissa] = uint16(value * (1 << 24))
			} else {
				table[exponent][mantissa] = uint16(math.Float32bits(value)>>13 - (127-15)<<10)
			}
		}
	}
	return &table
})

// convertRGBEToHalves converts an RGBE image to opaque half floats of a size, taking the nearest texels if that is not its own.
func convertRGBEToHalves(source *image.NRGBA, size image.Point) [][4]uint16 {
	const one = 0x3c00
	table, from, texels := getRGBETable(), source.Rect.Size(), make([][4]uint16, 0, size.X*size.Y)
	for y := range size.Y {
		row := source.Pix[y*from.Y/size.Y*source.Stride:]
		for x := range size.X {
			texel := row[x*from.X/size.X*4:][:4]
			halves := &table[texel[3]]
			texels = append(texels, [4]uint16{halves[texel[0]], halves[texel[1]], halves[texel[2]], one})
		}
	}
	return texels
}
