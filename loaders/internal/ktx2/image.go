package ktx2

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/core/transcode"
)

// A rowTranscoder converts the count blocks of a level from index first, which are one row. For RGBA, output is four rows of texels.
type rowTranscoder func(output []byte, level, first, count int)

// MeasureMemory returns the number of bytes that Decode allocates, apart from bounded scratch space.
func (f *File) MeasureMemory() (size int64) {
	blockSize := uastcBlockSize
	if f.model == modelETC1S {
		blockSize, size = etc1sBlockSize*f.sampleCount, measureCodebooks(f.globalData)
	}
	for level := range f.LevelCount {
		size += int64(blockSize) * int64(countBlocks(f.GetLevelSize(level)))
	}
	return size
}

// Decode reads the levels in parallel. The result does not refer to the file's data.
func (f *File) Decode() (*transcode.Image, error) {
	uastc := make(uastcImage, f.LevelCount)
	decodeLevel, newRowTranscoder := uastc.decodeLevel, uastc.newRowTranscoder
	if f.model == modelETC1S {
		decoder, err := newETC1SDecoder(f)
		if err != nil {
			return nil, err
		}
		decodeLevel, newRowTranscoder = decoder.decodeLevel, decoder.newRowTranscoder
	}
	errs := make([]error, f.LevelCount)
	var hasAlpha atomic.Bool
	runInParallel(f.LevelCount, func(level int) {
		if isOpaque, err := decodeLevel(f, level); err != nil {
			errs[level] = fmt.Errorf("level %d: %w", level, err)
		} else if !isOpaque {
			hasAlpha.Store(true)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	result, layout := f.Image, f.layout
	switch result.IsOpaque = !hasAlpha.Load() || layout != layoutRGBA; {
	case layout != layoutRGBA: // No compressed format has the third channel that shaders read.
	case f.model == modelUASTC:
		result.Formats = []transcode.Format{transcode.ASTC, transcode.BC7}
	case result.IsOpaque:
		result.Formats = []transcode.Format{transcode.ETC2RGB, transcode.BC7}
	default:
		result.Formats = []transcode.Format{transcode.ETC2RGBA, transcode.BC7}
	}
	result.Transcode = func(format transcode.Format, first, end int) [][]byte {
		return transcodeLevels(&result, newRowTranscoder(format), layout, format, first, end)
	}
	return &result, nil
}

// blockSizes contains the bytes in 4×4 texels of each format.
var blockSizes = [...]int{transcode.RGBA: 64, transcode.BC7: 16, transcode.ETC2RGB: 8, transcode.ETC2RGBA: 16, transcode.ASTC: 16}

func transcodeLevels(m *transcode.Image, transcodeRow rowTranscoder, layout channelLayout, format transcode.Format, first, end int) [][]byte {
	const blocksPerBand = 2048
	type band struct{ level, firstRow, endRow, columnCount int }
	var bands []band
	levels := make([][]byte, end)
	for level := first; level < end; level++ {
		blocks := measureBlocks(m.GetLevelSize(level))
		levels[level] = make([]byte, blocks.X*blocks.Y*blockSizes[format])
		for row, rowCount := 0, max(blocksPerBand/blocks.X, 1); row < blocks.Y; row += rowCount {
			bands = append(bands, band{level, row, min(row+rowCount, blocks.Y), blocks.X})
		}
	}
	runInParallel(len(bands), func(index int) {
		b := bands[index]
		rowBytes := b.columnCount * blockSizes[format]
		for row := b.firstRow; row < b.endRow; row++ {
			output := levels[b.level][row*rowBytes:][:rowBytes]
			if transcodeRow(output, b.level, row*b.columnCount, b.columnCount); layout != layoutRGBA {
				expandTwoChannels(output, layout)
			}
		}
	})
	for level := first; level < end && format == transcode.RGBA; level++ {
		// Remove the texels that pad the level to whole blocks.
		size := m.GetLevelSize(level)
		rowBytes, stride := 4*size.X, 16*measureBlocks(size).X
		for y := 1; y < size.Y && rowBytes != stride; y++ {
			copy(levels[level][y*rowBytes:], levels[level][y*stride:][:rowBytes])
		}
		levels[level] = levels[level][:rowBytes*size.Y]
	}
	return levels[first:]
}

// expandTwoChannels moves two channels to red and green. They are usually a normal's X and Y, so blue gets its Z.
func expandTwoChannels(texels []byte, layout channelLayout) {
	for i, texel := range slicecast.Cast[[4]byte](texels) {
		if layout == layoutRRRG {
			texel[1] = texel[3]
		}
		x, y := 2*int(texel[0])-255, 2*int(texel[1])-255
		z := math.Sqrt(float64(max(255*255-x*x-y*y, 0)))
		*(*[4]byte)(texels[4*i:]) = [4]byte{texel[0], texel[1], byte(z/2 + 128), 255}
	}
}

// runInParallel calls process with each index below count, on the caller's goroutine and one for each other processor.
func runInParallel(count int, process func(index int)) {
	var next atomic.Int64
	work := func() {
		for index := next.Add(1) - 1; index < int64(count); index = next.Add(1) - 1 {
			process(int(index))
		}
	}
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}
