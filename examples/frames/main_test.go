package main

import (
	"image"
	"image/color"
	"image/gif"
	"os"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestGIFShowsWalkOverStripes(t *testing.T) {
	gputest.Device(t)
	t.Chdir(t.TempDir())
	main()
	file, err := os.Open("frames.gif")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	animation, err := gif.DecodeAll(file)
	if err != nil {
		t.Fatal(err)
	}
	strides := map[image.Rectangle]bool{}
	for i, frame := range animation.Image {
		legs := gputest.FindPixelBounds(frame, func(r, _, b int) bool { return b > r })
		if strides[legs] = true; legs.Dy() < size/4 || frame.At(0, 0) != (color.RGBA{255, 204, 0, 255}) {
			t.Errorf("image %d has legs at %v, and %v in its corner", i, legs, frame.At(0, 0))
		}
	}
	if len(animation.Image) != frameCount || len(strides) < 5 {
		t.Errorf("%d images show %d strides", len(animation.Image), len(strides))
	}
}
