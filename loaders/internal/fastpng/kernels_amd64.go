package fastpng

import "golang.org/x/sys/cpu"

func unfilterPaeth(pixels, previous, filtered []byte, pixelSize int, alpha uint32) {
	if cpu.X86.HasAVX {
		unfilterPaethAVX(&pixels[0], &previous[0], &filtered[0], len(pixels)/4, pixelSize, alpha)
	} else {
		unfilterPaethPortable(pixels, previous, filtered, pixelSize, alpha)
	}
}

// unfilterPaethAVX is unfilterPaethPortable for count pixels, which is at least 1.
//
//go:noescape
func unfilterPaethAVX(pixels, previous, filtered *byte, count, pixelSize int, alpha uint32)
