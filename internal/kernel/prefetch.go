//go:build amd64 || arm64

package kernel

import "unsafe"

// Prefetch requests the cache lines at some byte offsets from base, without waiting for them.
func Prefetch(base unsafe.Pointer, offsets *[8]uint32) {
	prefetchVector((*byte)(base), dataPointer(offsets[:]))
}
