//go:build cgo && linux && !wayland

package main

import (
	"image"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestArmiesApproachEachOther(t *testing.T) {
	*count = 16
	driver := gputest.RunProgram(t, "Sinew: army", main)
	widestGap := 0
	driver.WaitForImage("an orange army and a blue one, which close the gap between them", func(img *image.RGBA) bool {
		orange := gputest.FindPixelBounds(img, func(r, g, b int) bool { return r > g+70 && r > b+110 })
		blue := gputest.FindPixelBounds(img, func(r, g, b int) bool { return b > g+60 && b > r+110 })
		gap := blue.Min.X - orange.Max.X
		if orange.Empty() || blue.Empty() {
			return false
		}
		widestGap = max(widestGap, gap)
		return gap < widestGap*9/10
	})
}
