package render_test

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/sinew/sinew/asset"
)

func TestOverlay(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){"rectangles and images": checkOverlayRectanglesAndImages, "text": checkOverlayText})
}

func newBlackImage() testImage {
	p := testImage{image.NewRGBA(image.Rect(0, 0, imageSize, imageSize))}
	draw.Draw(p, p.Rect, image.Black, image.Point{}, draw.Src)
	return p
}

func checkOverlayRectanglesAndImages(f *renderFixture) {
	expected, icon := newBlackImage(), newFourColorImage()
	icon.Pix[15] = 100
	for i, fill := range []color.Color{color.White, color.NRGBA{200, 40, 0, 128}, color.RGBA{0, 0, 60, 60}} {
		f.Overlay().Rect(float32(10*i), 5, 30, 20, fill)
		draw.Draw(expected, image.Rect(10*i, 5, 10*i+30, 25), image.NewUniform(fill), image.Point{}, draw.Over)
		f.Overlay().Image(float32(10*i+9), 10, 2, 2, asset.NewTexture(icon))
		draw.Draw(expected, icon.Rect.Add(image.Pt(10*i+9, 10)), icon, image.Point{}, draw.Over)
	}
	f.expectSimilar("against image/draw", expected, f.renderImage(), 2, 0)
	f.expectSimilar("cleared in the next frame", newBlackImage(), f.renderImage(), 0, 0)
}

func checkOverlayText(f *renderFixture) {
	parsed, err := opentype.Parse(goregular.TTF)
	f.requireNoError(err)
	// Each later line adds glyphs to an atlas page that is already on the GPU.
	for _, line := range []string{"Sinew 60", "fps Ωж", "Sinew 60"} {
		for _, em := range []int{20, 40} {
			face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(em), DPI: 72, Hinting: font.HintingFull})
			f.requireNoError(err)
			expected := newBlackImage()
			(&font.Drawer{Dst: expected.RGBA, Src: image.White, Face: face, Dot: fixed.P(3, 10+em*95/100)}).DrawString(line)
			f.Overlay().Text(3.2, 10, float32(em), color.White, line)
			f.expectSimilar(line, expected, f.renderImage(), 2, 0)
			if width, _ := f.Overlay().TextSize(float32(em), line); int(width) != font.MeasureString(face, line).Round() {
				f.Errorf("%q measures %v at size %d, expected %v", line, width, em, font.MeasureString(face, line))
			}
		}
	}
}
