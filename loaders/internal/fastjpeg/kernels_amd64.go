package fastjpeg

import "golang.org/x/sys/cpu"

func transformBlock(samples []byte, stride int, coefficients *block, scales *[64]float32) {
	if cpu.X86.HasAVX2 {
		transformBlockAVX2(&samples[0], stride, coefficients, scales)
	} else {
		transformBlockPortable(samples, stride, coefficients, scales)
	}
}

func convertRow(pixels, lumas, blues, reds []byte, chromaShift int) {
	count := 0
	if cpu.X86.HasAVX2 && len(lumas) >= 8 {
		count = len(lumas) &^ 7
		convertRowAVX2(&pixels[0], &lumas[0], &blues[0], &reds[0], count, chromaShift)
	}
	convertRowPortable(pixels[4*count:], lumas[count:], blues[count>>chromaShift:], reds[count>>chromaShift:], chromaShift)
}

//go:noescape
func transformBlockAVX2(samples *byte, stride int, coefficients *block, scales *[64]float32)

// convertRowAVX2 converts count pixels, which is a positive multiple of 8.
//
//go:noescape
func convertRowAVX2(pixels, lumas, blues, reds *byte, count, chromaShift int)
