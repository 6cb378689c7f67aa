//go:build !amd64

package fastpng

func unfilterPaeth(pixels, previous, filtered []byte, pixelSize int, alpha uint32) {
	unfilterPaethPortable(pixels, previous, filtered, pixelSize, alpha)
}
