package gpu_test

import (
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestCompressedTexturesCopyWholeBlocks(t *testing.T) {
	dev := gputest.Device(t)
	adapter := dev.Adapter()
	for format, isSupported := range map[gpu.Format]bool{
		gpu.BC7RGBAUnormSrgb: adapter.BC, gpu.ETC2RGB8Unorm: adapter.ETC2, gpu.ETC2RGBA8Unorm: adapter.ETC2, gpu.ASTC4x4Unorm: adapter.ASTC,
	} {
		desc := gpu.TextureDesc{Width: 12, Height: 20, Mips: 5, Format: format, Usage: gpu.TextureCopyDst | gpu.TextureCopySrc}
		texture, err := dev.NewTexture(desc)
		if (err == nil) != isSupported {
			t.Fatalf("%v: the error is %v, and the adapter's flag is %t", format, err, isSupported)
		} else if !isSupported {
			continue
		}
		for mip, blockCount := range []int{3 * 5, 2 * 3, 1 * 2, 1, 1} {
			blocks := make([]byte, blockCount*format.Size())
			for i := range blocks {
				blocks[i] = byte(7*i + mip)
			}
			requireNoError(t, texture.Write(gpu.Region{Mip: mip}, blocks))
			expectEqual(t, must(texture.Read(gpu.Region{Mip: mip})), blocks...)
		}
		expectError(t, texture.Write(gpu.Region{Width: 3, Height: 4}, make([]byte, format.Size())), "expected whole blocks of 4×4 texels")
		desc.Width = 10
		expectError(t, getError(dev.NewTexture(desc)), "multiple")
	}
}
