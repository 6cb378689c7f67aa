package gputest

import "image"

// FindPixelBounds returns the bounding box of the pixels that satisfy predicate, which takes channels from 0 to 255.
func FindPixelBounds(img image.Image, predicate func(r, g, b int) bool) (box image.Rectangle) {
	bounds := img.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if r, g, b, _ := img.At(x, y).RGBA(); predicate(int(r>>8), int(g>>8), int(b>>8)) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}
