package loaders_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"strings"
	"testing"
)

func TestTruncatedImageIsReportedAtEveryLength(t *testing.T) {
	gradient := image.NewGray(image.Rect(0, 0, 16, 16))
	for i := range gradient.Pix {
		gradient.Pix[i] = byte(i)
	}
	var jpegFile bytes.Buffer
	if err := jpeg.Encode(&jpegFile, gradient, nil); err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{"PNG": encodeImagePNG(gradient), "JPEG": jpegFile.Bytes()}
	// 8 × 8 gradients, encoded by libwebp.
	for format, encoded := range map[string]string{
		"lossy WebP":    "UklGRkwAAABXRUJQVlA4IEAAAAAQAgCdASoIAAgAAgA0JagCdLoB+AADIAZUAP753hJHmKGisrj/2FzfhW+cVeRBGV6z9oj86Qh/qH5FffZAAAAA",
		"lossless WebP": "UklGRjIAAABXRUJQVlA4TCYAAAAvB8ABAJmM6H9sovjR/wCRts3G5l/z2Q0QCFCmCkPMf0wAdHZ3Aw==",
	} {
		var err error
		if files[format], err = base64.StdEncoding.DecodeString(encoded); err != nil {
			t.Fatal(err)
		}
	}
	const signatureLength = 4
	for format, file := range files {
		if _, err := readTexture(string(file)); err != nil {
			t.Errorf("the whole %s returned %v", format, err)
		}
		// The last byte of a WebP may be padding.
		for length := signatureLength; length < len(file)-1; length++ {
			_, err := readTexture(string(file[:length]))
			if !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), "the image is truncated") {
				t.Errorf("%d of the %s's %d bytes returned %v, expected a truncated image", length, format, len(file), err)
			}
		}
	}
}

func TestCorruptImageIsNotReportedAsTruncated(t *testing.T) {
	file := encodePNG(red)
	file[len(file)-1]++ // the last chunk's checksum
	if _, err := readTexture(string(file)); err == nil || strings.Contains(err.Error(), "truncated") {
		t.Errorf("the error is %v, expected one about the checksum", err)
	}
}
