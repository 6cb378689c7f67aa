package loaders_test

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// newNoiseImage returns an image whose file is large enough for the browser's decoders.
func newNoiseImage(alpha byte) *image.NRGBA {
	noise := image.NewNRGBA(image.Rect(0, 0, 64, 48))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for i := 3; i < len(noise.Pix); i += 4 {
		noise.Pix[i] = alpha
	}
	return noise
}

func TestBrowserKeepsThePixelsOfPNGs(t *testing.T) {
	for _, alpha := range []byte{255, 3, 0} {
		expected := newNoiseImage(alpha)
		if texture, err := readTexture(string(encodeImagePNG(expected))); err != nil || !bytes.Equal(texture.Image.Pix, expected.Pix) {
			t.Errorf("with alpha %d the pixels differ from the file's, or the error is %v", alpha, err)
		}
	}
}

func TestBrowserIgnoresEXIFAndRejectsTruncatedJPEG(t *testing.T) {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, newNoiseImage(255), &jpeg.Options{Quality: 100}); err != nil {
		t.Fatal(err)
	}
	const quarterTurn = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	texture, err := readTexture(string(slices.Insert(slices.Clone(file.Bytes()), 2, []byte(quarterTurn)...)))
	if err != nil || texture.Image.Rect.Size() != image.Pt(64, 48) {
		t.Errorf("the image is rotated, or the error is %v", err)
	}
	if _, err := readTexture(file.String()[:file.Len()-100]); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the error is %v, expected a truncated image", err)
	}
}
