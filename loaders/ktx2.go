//go:build !sinew_no_ktx2

package loaders

import (
	"fmt"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders/internal/ktx2"
)

// maxReducedImageSide bounds the level that a compressed texture has as its Image.
const maxReducedImageSide = 256

// prepareKTX2 checks a file's structure and reserves its memory. decode, which any goroutine may call, sets a texture's pixels.
func (l *loadContext) prepareKTX2(data []byte) (decode func(*asset.Texture) error, err error) {
	file, err := ktx2.Parse(data)
	if err != nil {
		return nil, err
	}
	if max(file.Size.X, file.Size.Y) > maxImageSide {
		return nil, fmt.Errorf("the size is %d by %d pixels, expected at most %d a side", file.Size.X, file.Size.Y, maxImageSide)
	}
	level := file.FindLevel(maxReducedImageSide)
	size := file.GetLevelSize(level)
	if err := l.reserveMemory(file.MeasureMemory()+4*int64(size.X+3)*int64(size.Y+3), 1); err != nil {
		return nil, err
	}
	return func(texture *asset.Texture) error {
		compressed, err := file.Decode()
		if err != nil {
			return err
		}
		// A GPU cannot generate compressed mips, and without any the texture would alias.
		if texture.Image = compressed.DecodeLevel(level); compressed.LevelCount > 1 {
			texture.Compressed = compressed
		}
		return nil
	}, nil
}
