package loaders_test

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders"
)

func readTexture(file string, options ...loaders.Option) (*asset.Texture, error) {
	return loaders.Texture(fstest.MapFS{"sky": {Data: []byte(file)}}, "sky", options...)
}

const (
	radianceHeader = "#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n"
	// Eight texels in runs: red repeats, green is literal, blue does both, and the exponent repeats.
	runs = "\x02\x02\x00\x08" + "\x88R" + "\x0801234567" + "\x85b\x03xyz" + "\x88E"
	// The same as whole texels, and another row.
	firstRow, secondRow = "R0bER1bER2bER3bER4bER5xER6yER7zE", "abcdefghijklmnopqrstuvwxyz012345"
)

func TestTextureReadsRadiance(t *testing.T) {
	for file, expected := range map[string]string{
		radianceHeader + "-Y 2 +X 8\n" + firstRow + secondRow: firstRow + secondRow,
		radianceHeader + "-Y 2 +X 8\n" + runs + secondRow:     firstRow + secondRow,
		"#?RGBE\r\n\r\n+Y 2 +X 8\r\n" + runs + secondRow:      secondRow + firstRow,
	} {
		texture, err := readTexture(file)
		if err != nil {
			t.Fatal(err)
		}
		if !texture.RGBE || texture.Image.Rect != image.Rect(0, 0, 8, 2) || string(texture.Image.Pix) != expected {
			t.Errorf("%q reads as %v %q, RGBE %v", file, texture.Image.Rect, texture.Image.Pix, texture.RGBE)
		}
	}
}

func TestTextureReadsPNG(t *testing.T) {
	var file bytes.Buffer
	pixels := &image.NRGBA{Pix: []byte{1, 2, 3, 4}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}
	if err := png.Encode(&file, pixels); err != nil {
		t.Fatal(err)
	}
	if texture, err := readTexture(file.String()); err != nil || texture.RGBE || !bytes.Equal(texture.Image.Pix, pixels.Pix) {
		t.Errorf("read %+v, %v", texture, err)
	}
}

func TestTextureErrors(t *testing.T) {
	oneRow := radianceHeader + "-Y 1 +X 8\n"
	for file, expected := range map[string]string{
		"":                                       "not PNG, JPEG, WebP or Radiance",
		"v/1\x01":                                "OpenEXR",
		"version https://git-lfs":                "Git LFS",
		"#?RADIANCE\n":                           "the image is truncated after 11 bytes",
		"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n": "expected 32-bit_rle_rgbe",
		radianceHeader + "+X 8 -Y 1\n":           "the resolution line",
		radianceHeader + "-Y -1 +X 8\n":          "at least 1 by 1",
		radianceHeader + "-Y 1 +X 99999\n":       "16384 a side",
		radianceHeader + "-Y 9000 +X 9000\n":     "cannot encode",
		oneRow + runs[:9]:                        "the image is truncated",
		oneRow + "\x02\x02\x00\x09":              "the width is 9 texels",
		oneRow + runs[:4] + "\x89R":              "run length is 9, expected 1 to 8",
		oneRow + runs[:4] + "\x00":               "run length is 0",
	} {
		if _, err := readTexture(file); err == nil || !strings.HasPrefix(err.Error(), "sky: ") || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q returned %v, expected %q", file, err, expected)
		}
	}
	if _, err := readTexture(radianceHeader+"-Y 1000 +X 1000\n", loaders.MemoryLimit(1<<20)); !errors.Is(err, loaders.ErrTooLarge) {
		t.Errorf("4 MB of pixels within 1 MiB returned %v, expected ErrTooLarge", err)
	}
	if _, err := loaders.Texture(fstest.MapFS{}, "sky"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file returned %v, expected fs.ErrNotExist", err)
	}
}

func FuzzTexture(f *testing.F) {
	f.Add(radianceHeader + "-Y 2 +X 8\n" + runs + secondRow)
	f.Fuzz(func(t *testing.T, file string) {
		texture, err := readTexture(file, loaders.MemoryLimit(1<<20))
		if err != nil && strings.Contains(err.Error(), "decoder failed") || err == nil && texture.Image.Rect.Empty() {
			t.Errorf("read %+v, %v", texture, err)
		}
	})
}
