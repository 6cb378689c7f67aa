//go:build cgo && linux && !wayland

package main

import (
	"image"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestRingIsDepthTestedAgainstFigure(t *testing.T) {
	isRing := func(r, g, b int) bool { return r > 180 && b > 180 && g < 100 }
	gputest.RunProgram(t, "Sinew: ownpipeline", main).WaitForImage("the ring once in the middle, and twice beside the figure", func(img *image.RGBA) bool {
		crossings := func(x int) (count int) {
			was := false
			for y := range img.Rect.Dy() {
				pixel := img.RGBAAt(x, y)
				is := isRing(int(pixel.R), int(pixel.G), int(pixel.B))
				if is && !was {
					count++
				}
				was = is
			}
			return count
		}
		ring := gputest.FindPixelBounds(img, isRing)
		return !ring.Empty() && crossings(ring.Min.X+ring.Dx()/2) == 1 && crossings(ring.Min.X+ring.Dx()/5) == 2
	})
}
