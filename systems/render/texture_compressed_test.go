package render_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/transcode"
	"github.com/sinew/sinew/internal/testutil/ktx2test"
	"github.com/sinew/sinew/loaders"
)

func TestCompressedTextures(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"color and alpha": checkCompressedColor, "data maps": checkCompressedDataMaps, "own mips": checkCompressedMips,
		"upload size": checkCompressedUploadSize, "overlay": checkCompressedOverlay, "update": checkCompressedUpdate,
	})
}

func (f *renderFixture) loadKTX2(name string) *asset.Texture {
	texture, err := loaders.Texture(ktx2test.Files, name+".ktx2")
	f.requireNoError(err)
	return texture
}

func (f *renderFixture) createUnlitQuad(texture *asset.Texture, mode asset.AlphaMode) item {
	return f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.Unlit, m.AlphaMode, m.BaseColorMap.Texture = true, mode, texture
	})
}

// ktx2FlatColor is that of the files' top quarter, sRGB (200, 60, 30).
var ktx2FlatColor = vec{0.578, 0.045, 0.013}

func checkCompressedColor(f *renderFixture) {
	// Each texel covers one pixel, since straight and premultiplied alpha filter differently.
	render := func(texture *asset.Texture, mode asset.AlphaMode) testImage {
		size, quad := texture.Image.Rect.Size(), f.createUnlitQuad(texture, mode)
		f.Renderer().Resize(size.X, size.Y)
		withScale(quad.Transform, float32(size.X)/float32(size.Y), 1, 1)
		return f.renderImage(quad)
	}
	f.setOrthographic(2)
	f.environment().Background = components.Some(blue)
	for name, mode := range map[string]asset.AlphaMode{
		"etc1s": asset.AlphaOpaque, "etc1s-one-level": asset.AlphaOpaque, "etc1s-alpha": asset.AlphaMask,
		"uastc": asset.AlphaOpaque, "uastc-alpha": asset.AlphaBlend, "uastc-odd": asset.AlphaBlend,
	} {
		texture := f.loadKTX2(name)
		pixels := render(texture, mode)
		f.expectSimilar(name, pixels, render(asset.NewTexture(texture.DecodeImage()), mode), 12, 0.02)
		if mode != asset.AlphaOpaque {
			f.expectPixel(name, pixels, 2, 2, blue)
		} else if name == "uastc" {
			f.expectPixel(name, pixels, 2, 2, ktx2FlatColor)
		}
	}
}

func checkCompressedDataMaps(f *renderFixture) {
	occluded := f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.PBR, m.OcclusionMap.Texture = false, f.loadKTX2("etc1s-gray")
	})
	f.expectPixel("occlusion", f.renderFullTarget(blue, occluded), 32, 8, white.Mul(0.5))

	f.environment().Ambient = components.Float(0)
	renderNormalMap := func(texture *asset.Texture) testImage {
		return f.renderFullTarget(blue, newAngledLight(40, 3), f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) { m.NormalMap.Texture = texture }))
	}
	expected := renderNormalMap(asset.NewTexture(f.loadKTX2("uastc-normal").DecodeImage()))
	f.expectDifferent("no normal map", renderNormalMap(nil), expected, 8, 0.5)
	for _, name := range []string{"uastc-normal", "uastc-xy"} {
		f.expectSimilar(name, renderNormalMap(f.loadKTX2(name)), expected, 8, 0.02)
	}
}

// newLevelTexture returns a texture whose level 0 is black and whose others are white, which generated mips would not be.
func newLevelTexture(size image.Point, levelCount int) *asset.Texture {
	levels := &transcode.Image{Size: size, LevelCount: levelCount, IsOpaque: true}
	levels.Transcode = func(_ transcode.Format, first, end int) (result [][]byte) {
		for level := first; level < end; level++ {
			size := levels.GetLevelSize(level)
			result = append(result, generatePattern(size.X, size.Y, opaqueBlack, opaqueWhite, func(int, int) bool { return level == 0 }).Pix)
		}
		return result
	}
	return &asset.Texture{Image: levels.DecodeLevel(levelCount - 1), Compressed: levels}
}

func checkCompressedMips(f *renderFixture) {
	tooWide := 2 * f.Device().Limits().MaxTextureDimension2D
	for size, expected := range map[image.Point]vec{{32, 32}: black, {256, 256}: white, {tooWide, 2}: white} {
		f.expectUniformColor(fmt.Sprint("size ", size), f.renderFullTarget(blue, f.createUnlitQuad(newLevelTexture(size, 3), asset.AlphaOpaque)), expected)
	}
}

func checkCompressedUploadSize(f *renderFixture) {
	measureUpload := func(texture *asset.Texture) int {
		f.renderFullTarget(blue, f.createUnlitQuad(texture, asset.AlphaOpaque))
		return f.Renderer().Stats().UploadedBytes
	}
	texture := f.loadKTX2("uastc")
	measureUpload(texture)
	// The levels of 64×48 have 192, 48, 12, 4 and three times 1 blocks. Every WebGPU adapter has BC or ASTC.
	if modelBytes, totalBytes := measureUpload(texture), measureUpload(f.loadKTX2("uastc")); totalBytes-modelBytes != 259*16 {
		f.Errorf("the texture uploads %d bytes, expected %d", totalBytes-modelBytes, 259*16)
	}
}

func checkCompressedOverlay(f *renderFixture) {
	renderOverlay := func(texture *asset.Texture) testImage {
		f.Overlay().Image(0, 0, 512, 512, texture)
		return f.renderImage()
	}
	for _, name := range []string{"etc1s-large", "uastc-alpha"} {
		texture := f.loadKTX2(name)
		f.expectSimilar(name, renderOverlay(texture), renderOverlay(asset.NewTexture(texture.DecodeImage())), 0, 0)
	}
}

func checkCompressedUpdate(f *renderFixture) {
	texture := f.loadKTX2("uastc")
	quad := f.createUnlitQuad(texture, asset.AlphaMask)
	f.expectPixel("before", f.renderFullTarget(blue, quad), 2, 2, ktx2FlatColor)
	f.requireNoError(texture.Update(generatePattern(64, 48, opaqueRed, opaqueRed, isEvenCell)))
	f.expectUniformColor("after", f.renderFullTarget(blue, quad), red)

	err := f.runFrame(0, item{Transform: newTransform(0, 0, 0), Camera: &components.Camera{Target: texture}})
	if err == nil || !strings.Contains(err.Error(), `"uastc.ktx2" is compressed`) {
		f.Errorf("the error for a compressed Camera.Target is %v", err)
	}
}
