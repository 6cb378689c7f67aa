package slicecast

import (
	"math"
	"unsafe"
)

// Cast views numbers, or arrays of them, as another such type. They must be aligned for it.
func Cast[To, From any](values []From) []To {
	var from From
	var to To
	count := uintptr(len(values)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if count == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&values[0])), count)
}

// Finite reports whether no value is NaN or infinite. T is float32 or an array made of it.
func Finite[T any](values []T) bool { return allFinite(Cast[float32](values)) }

func allFinite(values []float32) bool {
	// Adding 1 to an exponent of all ones carries into the sign bit. A word contains two floats.
	const exponents, ones, signs = 0x7f800000_7f800000, 0x00800000_00800000, 0x80000000_80000000
	var carries uint64
	for ; len(values) >= 8; values = values[8:] {
		w := (*[8]uint32)(unsafe.Pointer(&values[0]))
		carries |= (packPair(w[0], w[1])&exponents + ones) | (packPair(w[2], w[3])&exponents + ones) |
			(packPair(w[4], w[5])&exponents + ones) | (packPair(w[6], w[7])&exponents + ones)
	}
	for _, value := range values {
		carries |= uint64(math.Float32bits(value))&exponents + ones
	}
	return carries&signs == 0
}

// packPair compiles to a single load.
func packPair(low, high uint32) uint64 { return uint64(low) | uint64(high)<<32 }
