package render

import (
	"image"
	"math"
	"sync"

	imagedraw "golang.org/x/image/draw"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
)

// convertTexels converts source to the format and size of desc, as tightly packed rows. They may be in scratch.
func convertTexels(source *image.NRGBA, desc *gpu.TextureDesc, use textureUse, scratch *image.RGBA) []byte {
	size := image.Pt(desc.Width, desc.Height)
	if desc.Format == gpu.RGBA16Float {
		return gpu.Bytes(convertRGBEToHalves(source, size))
	}
	channels := viewChannels(source)
	switch use {
	case alphaColorUse:
		channels = premultiplyLinear(resizeImage(scratch, source.Rect), source)
	case overlayUse, glyphUse:
		channels = resizeImage(scratch, source.Rect)
		imagedraw.Draw(channels, source.Rect, source, source.Rect.Min, imagedraw.Src)
	default:
	}
	return packRows(channels, size)
}

// resizeImage gives scratch these bounds and undefined pixels, and returns it.
func resizeImage(scratch *image.RGBA, bounds image.Rectangle) *image.RGBA {
	*scratch = image.RGBA{Pix: resize.Uninitialized(scratch.Pix, 4*bounds.Dx()*bounds.Dy()), Stride: 4 * bounds.Dx(), Rect: bounds}
	return scratch
}

// viewChannels returns the bytes of source as an image whose four channels are resampled independently.
func viewChannels(source *image.NRGBA) *image.RGBA { return (*image.RGBA)(source) }

// packRows returns the texels of source without row padding, resampled if its size is not size.
func packRows(source *image.RGBA, size image.Point) []byte {
	if source.Rect.Size() != size {
		resampled := image.NewRGBA(image.Rectangle{Max: size})
		imagedraw.ApproxBiLinear.Scale(resampled, resampled.Rect, source, source.Rect, imagedraw.Src, nil)
		return resampled.Pix
	}
	rowBytes := 4 * size.X
	if source.Stride == rowBytes {
		return source.Pix[:rowBytes*size.Y]
	}
	texels := make([]byte, 0, rowBytes*size.Y)
	for y := range size.Y {
		texels = append(texels, source.Pix[y*source.Stride:][:rowBytes]...)
	}
	return texels
}

// getPremultiplyTable returns, by alpha and sRGB value, the sRGB encoding of their product in linear light.
var getPremultiplyTable = sync.OnceValue(func() *[256][256]uint8 {
	table := new([256][256]uint8)
	for value := range 256 {
		linear := float64(value) / 255 / 12.92
		if linear > 0.0031308 {
			linear = math.Pow((float64(value)/255+0.055)/1.055, 2.4)
		}
		for alpha := range table {
			product := linear * float64(alpha) / 255
			encoded := 12.92 * product
			if product > 0.0031308 {
				encoded = 1.055*math.Pow(product, 1/2.4) - 0.055
			}
			table[alpha][value] = uint8(255*encoded + 0.5)
		}
	}
	return table
})

// premultiplyLinear fills and returns result, an sRGB copy of source whose colors are multiplied by alpha in linear light.
func premultiplyLinear(result *image.RGBA, source *image.NRGBA) *image.RGBA {
	table := getPremultiplyTable()
	for y := range source.Rect.Dy() {
		in, out := source.Pix[y*source.Stride:], result.Pix[y*result.Stride:][:result.Stride]
		for i := 0; i < len(out); i += 4 {
			products := &table[in[i+3]]
			out[i], out[i+1], out[i+2], out[i+3] = products[in[i]], products[in[i+1]], products[in[i+2]], in[i+3]
		}
	}
	return result
}

// computeCoverage returns one byte for each texel of source, resampled to size: 255 if its alpha is at least threshold, else 0.
func computeCoverage(source *image.NRGBA, size image.Point, threshold uint8, scratch *image.RGBA) []byte {
	scratch.Pix = resize.Uninitialized(scratch.Pix, size.X*size.Y)
	texels, coverage := packRows(viewChannels(source), size), scratch.Pix
	for i := range coverage {
		coverage[i] = uint8(255 * toBit(texels[4*i+3] >= threshold))
	}
	return coverage
}
