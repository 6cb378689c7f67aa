package main

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// newTextureUpdateStrip shows one model and texture in successive frames, each of which adds a bar to a chart.
func newTextureUpdateStrip() (strip, error) {
	canvas := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	texture := asset.NewTexture(canvas)
	monitor, err := newMonitor(texture)
	s := strip{name: "texture-update"}
	for i := range 3 {
		s.tiles = append(s.tiles, tile{label: fmt.Sprintf("Update %d", i+1), subject: pane, mesh: &components.Mesh{Model: monitor}, update: func() error {
			bar := image.Rect(6+18*i, 40-16*i, 21+18*i, 58)
			draw.Draw(canvas, bar, image.NewUniform(color.NRGBA{R: 40, G: 230, B: 110, A: 255}), image.Point{}, draw.Src)
			return texture.Update(canvas)
		}})
	}
	return s, err
}
