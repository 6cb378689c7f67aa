//go:build cgo && linux && !wayland

package main

import (
	"image"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestFigureIsAnimated(t *testing.T) {
	driver := gputest.RunProgram(t, "Sinew: first", main)
	narrowest, widest := 1<<30, 0
	driver.WaitForImage("a shirt above legs that open and close", func(img *image.RGBA) bool {
		shirt := gputest.FindPixelBounds(img, func(r, g, b int) bool { return r > g+70 && r > b+110 })
		legs := gputest.FindPixelBounds(img, func(r, _, b int) bool { return b > r+40 && b < 150 })
		if !shirt.Empty() && legs.Max.Y > shirt.Max.Y {
			narrowest, widest = min(narrowest, legs.Dx()), max(widest, legs.Dx())
		}
		return widest > narrowest*5/4
	})
}
