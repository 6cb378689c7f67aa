package gpu

import "unsafe"

// Bytes views a slice of pointer-free values as its bytes, without copying.
func Bytes[T any](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(zero)))
}

// BytesOf views one pointer-free value as its bytes, without copying.
func BytesOf[T any](p *T) []byte { return Bytes(unsafe.Slice(p, 1)) }

// Slice views bytes as pointer-free values, without copying. b must be aligned for T, as all that this package returns is.
func Slice[T any](b []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(zero)))
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// clampUint32 narrows n. A value out of range becomes one that WebGPU rejects, instead of wrapping to one it accepts.
func clampUint32(n int) uint32 { return uint32(min(uint64(n), 1<<31-1)) }
