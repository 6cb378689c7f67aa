//go:build !amd64

package fastjpeg

func transformBlock(samples []byte, stride int, coefficients *block, scales *[64]float32) {
	transformBlockPortable(samples, stride, coefficients, scales)
}

func convertRow(pixels, lumas, blues, reds []byte, chromaShift int) {
	convertRowPortable(pixels, lumas, blues, reds, chromaShift)
}
