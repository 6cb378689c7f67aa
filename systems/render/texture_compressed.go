package render

import (
	"image"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/transcode"
)

// transcodedFormats contains the linear and the sRGB form of each format.
var transcodedFormats = [...][2]gpu.Format{
	transcode.RGBA:     {gpu.RGBA8Unorm, gpu.RGBA8UnormSrgb},
	transcode.BC7:      {gpu.BC7RGBAUnorm, gpu.BC7RGBAUnormSrgb},
	transcode.ETC2RGB:  {gpu.ETC2RGB8Unorm, gpu.ETC2RGB8UnormSrgb},
	transcode.ETC2RGBA: {gpu.ETC2RGBA8Unorm, gpu.ETC2RGBA8UnormSrgb},
	transcode.ASTC:     {gpu.ASTC4x4Unorm, gpu.ASTC4x4UnormSrgb},
}

// chooseFormat returns the first of formats that the adapter has, if WebGPU allows a compressed texture of this size.
func chooseFormat(formats []transcode.Format, size image.Point, adapter gpu.Adapter) transcode.Format {
	isSupported := [...]bool{transcode.BC7: adapter.BC, transcode.ETC2RGB: adapter.ETC2, transcode.ETC2RGBA: adapter.ETC2, transcode.ASTC: adapter.ASTC}
	if i := slices.IndexFunc(formats, func(f transcode.Format) bool { return isSupported[f] }); i >= 0 && size.X%4 == 0 && size.Y%4 == 0 {
		return formats[i]
	}
	return transcode.RGBA
}

// uploadCompressed creates t from those of the levels of source.Compressed that the device's limit allows. It returns
// false if there are none, or if t is for the overlay, which needs premultiplied alpha.
func (t *texture) uploadCompressed(source *asset.Texture) bool {
	levels, device := source.Compressed, t.context.device
	limit := device.Limits().MaxTextureDimension2D
	first := levels.FindLevel(limit)
	size := levels.GetLevelSize(first)
	if t.use == overlayUse || max(size.X, size.Y) > limit {
		return false
	}
	format := chooseFormat(levels.Formats, size, device.Adapter())
	t.image = t.newTexture(gpu.TextureDesc{
		Label: source.Name, Width: size.X, Height: size.Y, Mips: levels.LevelCount - first, Format: transcodedFormats[format][toBit(t.use != dataUse)],
	})
	if t.view, t.size = t.newView(t.image, 0, 0), levels.Size; t.image != nil {
		for mip, data := range levels.Transcode(format, first, levels.LevelCount) {
			t.context.check(t.image.Write(gpu.Region{Mip: mip}, data))
			t.context.stats.UploadedBytes += len(data)
		}
	}
	return true
}

// getFullPixels takes the arguments of a call by source.ReadPixels, and returns the pixels at the texture's full size.
func getFullPixels(source *asset.Texture, pixels *image.NRGBA, revision uint64) *image.NRGBA {
	if revision == 0 {
		return source.DecodeImage()
	}
	return pixels
}
