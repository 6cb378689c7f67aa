//go:build !amd64 && !arm64

package kernel

import "unsafe"

// Prefetch does nothing on this architecture.
func Prefetch(unsafe.Pointer, *[8]uint32) {}
