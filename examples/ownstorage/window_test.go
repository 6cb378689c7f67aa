//go:build cgo && linux && !wayland

package main

import (
	"image"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestSpaceAddsRunner(t *testing.T) {
	driver := gputest.RunProgram(t, "Sinew: ownstorage", main)
	shirts := func(img *image.RGBA) image.Rectangle {
		return gputest.FindPixelBounds(img, func(r, g, b int) bool { return r > g+70 && r > b+110 })
	}
	// They start on the left, so the second is then far from the first.
	driver.WaitForImage("a runner on the right", func(img *image.RGBA) bool { return shirts(img).Min.X > img.Rect.Dx()/2 })
	driver.SendInput("key space")
	driver.WaitForImage("two runners", func(img *image.RGBA) bool { return shirts(img).Dx() > img.Rect.Dx()/10 })
	driver.WaitForImage("the statistics in black", func(img *image.RGBA) bool {
		return gputest.FindPixelBounds(img.SubImage(image.Rect(0, 0, 800, 40)), func(r, g, b int) bool { return r+g+b < 150 }).Dx() > 300
	})
}
