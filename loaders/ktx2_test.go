//go:build !sinew_no_ktx2

package loaders_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/internal/testutil/ktx2test"
	"github.com/sinew/sinew/loaders"
)

func TestTextureReadsKTX2(t *testing.T) {
	for name, c := range map[string]struct {
		size, imageSize image.Point
		isCompressed    bool
	}{
		"uastc.ktx2":           {image.Pt(64, 48), image.Pt(64, 48), true},
		"etc1s-odd.ktx2":       {image.Pt(37, 22), image.Pt(37, 22), true},
		"etc1s-gray.ktx2":      {image.Pt(320, 192), image.Pt(160, 96), true},
		"etc1s-one-level.ktx2": {image.Pt(64, 48), image.Pt(64, 48), false},
	} {
		texture, err := loaders.Texture(ktx2test.Files, name)
		if err != nil {
			t.Fatal(err)
		}
		expectNear(t, name, []any{texture.DecodeImage().Rect.Size(), texture.Image.Rect.Size(), texture.Compressed != nil}, []any{c.size, c.imageSize, c.isCompressed})
	}
	_, err := loaders.Texture(fstest.MapFS{"wall.ktx2": {Data: ktx2test.ReadFile("uastc")[:2000]}}, "wall.ktx2")
	expectError(t, err, "wall.ktx2: level 0 is truncated")
}

func TestKTX2ObeysTheLimits(t *testing.T) {
	// The file is small, and its blocks are counted before the bitstream turns out to be short.
	data := ktx2test.ReadFile("etc1s")
	setSide := func(side uint32) {
		binary.LittleEndian.PutUint32(data[20:], side)
		binary.LittleEndian.PutUint32(data[24:], side)
	}
	setSide(8192)
	f, material := newTexturedTriangle()
	material["normalTexture"] = object{"index": f.Texture(data)}
	_, modelErr := loadBytes(f.GLB(), loaders.MemoryLimit(16<<20))
	if _, err := readTexture(string(data), loaders.MemoryLimit(16<<20)); !errors.Is(err, loaders.ErrTooLarge) || !errors.Is(modelErr, loaders.ErrTooLarge) {
		t.Errorf("the errors are %v and %v, expected ErrTooLarge", err, modelErr)
	}
	setSide(16388)
	_, err := readTexture(string(data))
	expectError(t, err, "expected at most 16384 a side")
}

func TestBasisuExtension(t *testing.T) {
	whole := ktx2test.ReadFile("uastc")
	f, material := newTexturedTriangle()
	f.Doc["extensionsRequired"] = []string{"KHR_texture_basisu"}
	material["normalTexture"] = object{"index": f.Texture(encodePNG(red))}
	texture := f.At("textures", 0)
	setSource := func(data []byte) {
		texture["extensions"] = object{"KHR_texture_basisu": object{"source": f.Add("images", object{"name": "wall", "bufferView": f.View(data)})}}
	}
	setSource(whole)
	model := mustLoad(t, f)
	expectNear(t, "the KTX2 texel", model.Materials[0].NormalMap.Texture.Image.NRGBAAt(0, 0), color.NRGBA{200, 60, 30, 255})
	expectNear(t, "the warning count", len(model.Warnings), 0)

	setSource(whole[:len(whole)-8])
	model = mustLoad(t, f)
	expectNear(t, "the fallback's texel", model.Materials[0].NormalMap.Texture.Image.NRGBAAt(0, 0), red)
	expectWarning(t, model, `images[2]: it is skipped: "wall": level 0 is truncated`)

	delete(texture, "source")
	setSource(bytes.ReplaceAll(whole, []byte("\x28\xb5\x2f\xfd"), []byte("none")))
	model = mustLoad(t, f)
	expectNear(t, "the map is removed", model.Materials[0].NormalMap.Texture == nil, true)
	expectWarning(t, model, `images[3]: it is skipped: "wall": level 0: the Zstandard data is invalid`)
}

func TestSpecularGlossinessConvertsKTX2AtFullSize(t *testing.T) {
	f, material := newTexturedTriangle()
	texture := object{"index": f.Texture(ktx2test.ReadFile("etc1s-gray"))}
	material["extensions"] = object{"KHR_materials_pbrSpecularGlossiness": object{"specularGlossinessTexture": texture}}
	expectNear(t, "the size", mustLoad(t, f).Materials[0].MetallicRoughnessMap.Texture.Image.Rect.Size(), image.Pt(320, 192))
}
