package meshopt

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// A vector is an element's four components, read as signed. Unlike an array, it stays in registers.
type vector struct{ x, y, z, w int32 }

// newVectorFilter applies a filter to elements of four 8-bit or 16-bit components. It passes their largest signed value.
func newVectorFilter(stride int, filter func(v vector, largest int32) vector) func([]byte) {
	if stride == 4 {
		return func(data []byte) {
			for ; len(data) >= 4; data = data[4:] {
				v := filter(vector{int32(int8(data[0])), int32(int8(data[1])), int32(int8(data[2])), int32(int8(data[3]))}, math.MaxInt8)
				data[0], data[1], data[2], data[3] = byte(v.x), byte(v.y), byte(v.z), byte(v.w)
			}
		}
	}
	return func(data []byte) {
		for ; len(data) >= 8; data = data[8:] {
			in := binary.LittleEndian.Uint64(data)
			v := filter(vector{int32(int16(in)), int32(int16(in >> 16)), int32(int16(in >> 32)), int32(int16(in >> 48))}, math.MaxInt16)
			binary.LittleEndian.PutUint64(data, uint64(uint16(v.x))|uint64(uint16(v.y))<<16|uint64(uint16(v.z))<<32|uint64(uint16(v.w))<<48)
		}
	}
}

// round requires x > -65536. The bias makes it positive, so that truncation rounds it.
func round(x float64) int32 { return int32(x+65536.5) - 65536 }

// decodeOctahedral decodes an octahedron-encoded unit vector. The third component is the scale of the first two.
func decodeOctahedral(v vector, largest int32) vector {
	x, y := float64(v.x), float64(v.y)
	z := float64(v.z) - math.Abs(x) - math.Abs(y)
	if z < 0 {
		x, y = x-math.Copysign(z, x), y-math.Copysign(z, y)
	}
	scale := float64(largest) / math.Sqrt(x*x+y*y+z*z+1e-30)
	return vector{round(x * scale), round(y * scale), round(z * scale), v.w}
}

// decodeQuaternion reconstructs the largest component, whose index is in the two lowest bits of the scale in w.
func decodeQuaternion(v vector, largest int32) vector {
	one := float64(largest)
	scale := one / math.Sqrt2 / float64(v.w|3)
	x, y, z := float64(v.x)*scale, float64(v.y)*scale, float64(v.z)*scale
	q := vector{round(x), round(y), round(z), round(math.Sqrt(max(one*one-x*x-y*y-z*z, 0)))}
	for range (v.w + 1) & 3 {
		q = vector{q.w, q.x, q.y, q.z}
	}
	return q
}

// decodeColor converts YCoCg to RGB. The highest bit that is set in alpha marks the precision.
func decodeColor(v vector, largest int32) vector {
	white := 2*largest + 1
	luma, orange, green, alpha := v.x&white, v.y, v.z, v.w&white
	one := int32(1)<<bits.Len32(uint32(alpha|1)) - 1
	alpha &= one >> 1
	widen := func(channel int32) int32 { return round(float64(channel) * float64(white) / float64(one)) }
	return vector{widen(luma + orange - green), widen(luma + green), widen(luma - orange - green), widen(alpha<<1 | alpha&1)}
}

// decodeExponential converts a signed 8-bit exponent above a signed 24-bit mantissa to a float.
func decodeExponential(data []byte) {
	for word := range slices.Chunk(data, 4) {
		packed := int32(binary.LittleEndian.Uint32(word))
		power := math.Float64frombits(uint64(packed>>24+1023) << 52)
		binary.LittleEndian.PutUint32(word, math.Float32bits(float32(power*float64(packed<<8>>8))))
	}
}
