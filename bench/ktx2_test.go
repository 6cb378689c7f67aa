package bench

import (
	"testing"

	"github.com/sinew/sinew/internal/core/transcode"
	"github.com/sinew/sinew/internal/testutil/ktx2test"
	"github.com/sinew/sinew/loaders"
)

// BenchmarkKTX2 loads a file and transcodes all its levels. Run it with -cpu 1,2,4 to see them transcode in parallel.
func BenchmarkKTX2(b *testing.B) {
	for _, c := range []struct {
		name, file string
		format     transcode.Format
	}{
		{"ETC1S/RGBA", "etc1s-large", transcode.RGBA}, {"ETC1S/BC7", "etc1s-large", transcode.BC7}, {"ETC1S/ETC2", "etc1s-large", transcode.ETC2RGB},
		{"UASTC/RGBA", "uastc-large", transcode.RGBA}, {"UASTC/BC7", "uastc-large", transcode.BC7}, {"UASTC/ASTC", "uastc-large", transcode.ASTC},
	} {
		b.Run(c.name, func(b *testing.B) {
			fsys, texelCount := newMemoryFS(ktx2test.ReadFile(c.file)), 0
			for b.Loop() {
				texture, err := loaders.Texture(fsys, "model")
				if err != nil {
					b.Fatal(err)
				}
				levels := texture.Compressed
				levels.Transcode(c.format, 0, levels.LevelCount)
				texelCount += levels.Size.X * levels.Size.Y
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(texelCount), "ns/texel")
		})
	}
}
