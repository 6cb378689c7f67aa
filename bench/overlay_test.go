package bench

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems"
)

// BenchmarkOverlay times the passes at 1920×1080 with debug lines and text, which add to the present pass, and with a
// texture that is updated in every frame.
func BenchmarkOverlay(b *testing.B) {
	field, pixels := newFigureField(b), image.NewNRGBA(image.Rect(0, 0, 1024, 1024))
	draw.Draw(pixels, pixels.Rect, image.White, image.Point{}, draw.Src)
	texture := asset.NewTexture(pixels)
	var figureIDs []uint64
	for i := range field {
		if field[i].Animator != nil {
			field[i].ID, figureIDs = uint64(i+1), append(figureIDs, uint64(i+1))
		}
	}
	for _, scene := range []struct {
		name string
		draw func(*sinew.Engine)
	}{
		{"none", nil},
		{"100 skeletons", func(engine *sinew.Engine) {
			for _, id := range figureIDs {
				engine.DebugLines().DrawSkeleton(id, systems.LineStyle{})
			}
		}},
		{"50 lines of text", func(engine *sinew.Engine) {
			for line := range 50 {
				engine.Overlay().Text(8, float32(20*line), 16, color.White, "The quick brown fox jumps over the lazy dog, 0123456789.")
			}
		}},
		{"an updated texture of 1024×1024", func(engine *sinew.Engine) {
			requireNoError(b, texture.Update(pixels))
			engine.Overlay().Image(0, 0, 256, 256, texture)
		}},
	} {
		b.Run(scene.name, func(b *testing.B) {
			reportPassTimes(b, newEngine(b, sinew.Options{Width: 1920, Height: 1080, Profile: true, OnOverlay: scene.draw}), field)
		})
	}
}
