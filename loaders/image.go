package loaders

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"strings"

	"golang.org/x/image/webp"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/loaders/internal/fastjpeg"
	"github.com/sinew/sinew/loaders/internal/fastpng"
)

// maxImageSide is the maximum image width and height, which is the GPUs' texture size limit.
const maxImageSide = 16384

// An imageFormat is a supported format. Other formats registered with package image are not tried.
type imageFormat struct {
	name, signature string
	config          func(io.Reader) (image.Config, error)
	decode          func(io.Reader) (image.Image, error)
	// pixelsPerByte is an upper bound on the format's compression ratio.
	pixelsPerByte int64
}

const jpegSignature = "\xff\xd8"

// imageFormats are those that glTF allows.
var imageFormats = []imageFormat{
	{"PNG", "\x89PNG", png.DecodeConfig, png.Decode, 8 * 1033},
	{"JPEG", jpegSignature, jpeg.DecodeConfig, jpeg.Decode, 8 * 64 * 16},
	{"WebP", "RIFF", webp.DecodeConfig, decodeWebP, maxImageSide * maxImageSide},
}

var textureFormats = append(imageFormats, imageFormat{"Radiance", radianceSignature, radianceConfig, decodeRadiance, 16})

// inspectImage reads an image's header.
func inspectImage(data []byte, formats []imageFormat) (*imageFormat, image.Config, error) {
	// Each scan of a progressive JPEG visits the whole image, however few its bytes. Encoders write about ten.
	const maxScans = 256
	if bytes.HasPrefix(data, []byte(jpegSignature)) && bytes.Count(data, []byte("\xff\xda")) > maxScans {
		return nil, image.Config{}, fmt.Errorf("the JPEG has more than %d scans", maxScans)
	}
	var names []string
	for i := range formats {
		names = append(names, formats[i].name)
		if format := &formats[i]; bytes.HasPrefix(data, []byte(format.signature)) {
			config, err := decodeImageData(data, format.config)
			if err == nil && min(config.Width, config.Height) <= 0 {
				err = fmt.Errorf("the size is %d by %d pixels, expected at least 1 by 1", config.Width, config.Height)
			}
			return format, config, err
		}
	}
	last := len(names) - 1
	return nil, image.Config{}, fmt.Errorf("the format is not %s or %s, nor KTX2", strings.Join(names[:last], ", "), names[last])
}

// decodeImageData runs decode on data. A decoder that fails after reading past the end of data has a truncated image,
// which each decoder and each release of Go words differently.
func decodeImageData[T any](data []byte, decode func(io.Reader) (T, error)) (T, error) {
	reader := &eofDetector{source: bytes.NewReader(data)}
	result, err := decode(reader)
	if err != nil && reader.reachedEOF {
		err = fmt.Errorf("the image is truncated after %d bytes: %w", len(data), io.ErrUnexpectedEOF)
	}
	return result, err
}

type eofDetector struct {
	source     io.Reader
	reachedEOF bool
}

func (d *eofDetector) Read(buffer []byte) (int, error) {
	count, err := d.source.Read(buffer)
	d.reachedEOF = d.reachedEOF || errors.Is(err, io.EOF)
	return count, err
}

// checkImageLimits checks the size in an image's header against the limits, and reserves its memory.
func (l *loadContext) checkImageLimits(config image.Config, format *imageFormat, size int) error {
	pixels := int64(config.Width) * int64(config.Height)
	switch {
	case max(config.Width, config.Height) > maxImageSide:
		return fmt.Errorf("the size is %d by %d pixels, expected at most %d a side", config.Width, config.Height, maxImageSide)
	case pixels > 4096*4096 && pixels/format.pixelsPerByte > int64(size):
		return fmt.Errorf("the size is %d by %d pixels, which %d bytes cannot encode", config.Width, config.Height, size)
	}
	return l.reserveMemory(pixels, 4)
}

func (f *imageFormat) decodePixels(data []byte) (pixels *image.NRGBA, err error) {
	// This runs on its own goroutine, where the caller could not recover from a decoder's panic.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the decoder failed: %v", cause)
		}
	}()
	// Each of these returns nil for what it does not decode, and the format's own decoder then reads or diagnoses that.
	for _, decode := range []func([]byte) *image.NRGBA{decodeWithPlatform, fastjpeg.Decode, fastpng.Decode} {
		if pixels := decode(data); pixels != nil {
			return pixels, nil
		}
	}
	img, err := decodeImageData(data, f.decode)
	if err != nil {
		return nil, err
	}
	return toNRGBA(img), nil
}

// toNRGBA converts a decoder's image quickly, and keeps the colour of transparent pixels, which an opaque material shows.
func toNRGBA(img image.Image) *image.NRGBA {
	switch img := img.(type) {
	case *image.NRGBA:
		return img
	case *image.RGBA: // Decoders use it for opaque images alone.
		return (*image.NRGBA)(img)
	}
	pixels := image.NewNRGBA(img.Bounds())
	switch img := img.(type) {
	case *image.Paletted:
		var palette [256]color.NRGBA
		for i, c := range img.Palette {
			palette[i], _ = color.NRGBAModel.Convert(c).(color.NRGBA)
		}
		texels := slicecast.Cast[color.NRGBA](pixels.Pix)
		for i, entry := range img.Pix {
			texels[i] = palette[entry]
		}
	case *image.NRGBA64:
		for i := range pixels.Pix {
			pixels.Pix[i] = img.Pix[2*i]
		}
	default: // The rest are opaque, and package draw has fast paths into RGBA.
		draw.Draw((*image.RGBA)(pixels), pixels.Rect, img, pixels.Rect.Min, draw.Src)
	}
	return pixels
}

// decodeWebP converts lossy images itself. Their samples span video's range of 16 to 235, but image.YCbCr assumes
// JPEG's 0 to 255, which would turn black into grey.
func decodeWebP(from io.Reader) (image.Image, error) {
	img, err := webp.Decode(from)
	switch img := img.(type) {
	case *image.YCbCr:
		return fromVideoRange(&image.NYCbCrA{YCbCr: *img}), err
	case *image.NYCbCrA:
		return fromVideoRange(img), err
	}
	return img, err
}

// fromVideoRange applies BT.601 in 16-bit fixed point to an image with half-size chroma and perhaps no alpha.
func fromVideoRange(img *image.NYCbCrA) *image.NRGBA {
	pixels := image.NewNRGBA(img.Rect)
	clamp := func(x int32) byte { return byte(min(max(x>>16, 0), 255)) }
	for y := range img.Rect.Dy() {
		row := slicecast.Cast[color.NRGBA](pixels.Pix[y*pixels.Stride:][:pixels.Stride])
		for x := range row {
			luma, chroma := 76309*(int32(img.Y[y*img.YStride+x])-16)+1<<15, y/2*img.CStride+x/2
			cb, cr := int32(img.Cb[chroma])-128, int32(img.Cr[chroma])-128
			row[x] = color.NRGBA{clamp(luma + 104597*cr), clamp(luma - 25675*cb - 53279*cr), clamp(luma + 132201*cb), 255}
			if img.A != nil {
				row[x].A = img.A[y*img.AStride+x]
			}
		}
	}
	return pixels
}
