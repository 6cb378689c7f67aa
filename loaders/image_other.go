//go:build !js

package loaders

import (
	"image"
	"runtime"
)

// getDecoderCount returns how many images to decode at once.
func getDecoderCount() int { return runtime.GOMAXPROCS(0) }

// decodeWithPlatform returns nil, since only a browser has decoders of its own.
func decodeWithPlatform([]byte) *image.NRGBA { return nil }
