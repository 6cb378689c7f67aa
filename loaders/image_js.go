package loaders

import (
	"bytes"
	"encoding/binary"
	"image"
	"sync"
	"syscall/js"

	"github.com/sinew/sinew/internal/browser"
	"github.com/sinew/sinew/internal/core/slicecast"
)

// getDecoderCount returns how many images to decode at once. Go has one thread here, but the browser has more.
func getDecoderCount() int {
	if navigator := js.Global().Get("navigator"); navigator.Truthy() && navigator.Get("hardwareConcurrency").Truthy() {
		return navigator.Get("hardwareConcurrency").Int()
	}
	return 1
}

// decodeWithPlatform decodes an image on the browser's threads. It returns nil if Go's decoders must do it instead.
func decodeWithPlatform(data []byte) *image.NRGBA {
	const minFileSize = 2 << 10 // Below it, the round trip takes longer than decoding in Go.
	if len(data) < minFileSize || !isCompleteImage(data) || hasEXIFRotation(data) || !canReadCanvas() {
		return nil
	}
	blob := js.Global().Get("Blob").New([]any{copyToJS("Uint8Array", data)})
	bitmap, isDecoded := browser.Await(js.Global().Call("createImageBitmap", blob, map[string]any{"colorSpaceConversion": "none"}))
	if !isDecoded {
		return nil
	}
	defer bitmap.Call("close")
	pixels := readCanvas(bitmap.Get("width").Int(), bitmap.Get("height").Int(), "drawImage", bitmap)
	// A canvas multiplies colour by alpha, and so loses that of transparent pixels.
	if pixels == nil || !bytes.HasPrefix(data, []byte(jpegSignature)) && !isOpaque(pixels) {
		return nil
	}
	return pixels
}

// isCompleteImage reports whether data is a whole JPEG, PNG or WebP. A browser may show part of a truncated one.
func isCompleteImage(data []byte) bool {
	return bytes.HasPrefix(data, []byte(jpegSignature)) && bytes.HasSuffix(bytes.TrimRight(data, "\x00 "), []byte("\xff\xd9")) ||
		bytes.HasSuffix(bytes.TrimRight(data, "\x00 "), []byte("IEND\xae\x42\x60\x82")) ||
		bytes.HasPrefix(data, []byte("RIFF")) && int64(binary.LittleEndian.Uint32(data[4:]))+8 <= int64(len(data))
}

// hasEXIFRotation reports whether data has an orientation tag other than 1, which a browser applies and Go does not.
func hasEXIFRotation(data []byte) bool {
	const maxHeaderSize = 256 << 10
	for _, tag := range []string{"\x01\x12\x00\x03\x00\x00\x00\x01\x00", "\x12\x01\x03\x00\x01\x00\x00\x00"} {
		if _, value, _ := bytes.Cut(data[:min(len(data), maxHeaderSize)], []byte(tag)); len(value) > 0 && value[0] != 1 {
			return true
		}
	}
	return false
}

// canReadCanvas is false in Node, and in browsers that scramble a canvas's pixels against fingerprinting.
var canReadCanvas = sync.OnceValue(func() bool {
	if !js.Global().Get("OffscreenCanvas").Truthy() {
		return false
	}
	const side = 16
	pattern := bytes.Repeat([]byte{10, 100, 200, 255}, side*side)
	pixels := readCanvas(side, side, "putImageData", js.Global().Get("ImageData").New(copyToJS("Uint8ClampedArray", pattern), side))
	return pixels != nil && bytes.Equal(pixels.Pix, pattern)
})

func copyToJS(arrayType string, data []byte) js.Value {
	array := js.Global().Get(arrayType).New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// readCanvas draws source on a new canvas with a method of its 2D context. It returns nil if the canvas is too large.
func readCanvas(width, height int, method string, source js.Value) (pixels *image.NRGBA) {
	defer func() { _ = recover() }() // A JavaScript exception is a panic.
	canvas := js.Global().Get("OffscreenCanvas").New(width, height)
	defer canvas.Set("width", 0) // This frees its memory without waiting for the garbage collectors.
	context := canvas.Call("getContext", "2d", map[string]any{"willReadFrequently": true})
	context.Call(method, source, 0, 0)
	data := context.Call("getImageData", 0, 0, width, height).Get("data")
	pixels = image.NewNRGBA(image.Rect(0, 0, width, height))
	js.CopyBytesToGo(pixels.Pix, data)
	if data.Get("buffer").Get("transfer").Truthy() {
		data.Get("buffer").Call("transfer", 0)
	}
	return pixels
}

func isOpaque(pixels *image.NRGBA) bool {
	for _, pixel := range slicecast.Cast[uint32](pixels.Pix) {
		if pixel < 0xff000000 {
			return false
		}
	}
	return true
}
