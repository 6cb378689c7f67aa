package asset_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/sinew/sinew/asset"
)

func TestNewTextureKeepsColorUnderZeroAlpha(t *testing.T) {
	bounds, expected := image.Rect(2, 3, 3, 4), color.NRGBA{R: 255, G: 17}
	direct, deep := image.NewNRGBA(bounds), image.NewNRGBA64(bounds)
	direct.SetNRGBA(2, 3, expected)
	deep.SetNRGBA64(2, 3, color.NRGBA64{R: 0xffff, G: 0x1111})
	for _, source := range []image.Image{direct, deep, image.NewPaletted(bounds, color.Palette{expected})} {
		if actual := asset.NewTexture(source).Image.NRGBAAt(0, 0); actual != expected {
			t.Errorf("the texel of a %T is %v, expected %v", source, actual, expected)
		}
	}
}
