package ktx2

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/sinew/sinew/internal/core/transcode"
	"github.com/sinew/sinew/internal/testutil/ktx2test"
)

// These are the offsets of fields in a file.
const (
	vkFormatOffset, widthOffset, heightOffset, faceCountOffset, levelCountOffset, schemeOffset = 12, 20, 24, 36, 40, 44
	descriptorOffset, metadataOffset, globalDataOffset, levelIndexOffset                       = 48, 56, 64, 80
)

func TestInconsistentFilesAreRefused(t *testing.T) {
	setField := func(offset int, value uint32) func([]byte) {
		return func(data []byte) { le.PutUint32(data[offset:], value) }
	}
	// overwrite writes text at an offset within the section whose own offset is in a field.
	overwrite := func(field, offset int, text string) func([]byte) {
		return func(data []byte) { copy(data[int(le.Uint32(data[field:]))+offset:], text) }
	}
	for _, c := range []struct {
		file     string
		edit     func([]byte)
		expected string
	}{
		{"uastc", setField(4, 0x31312058), "expected that of KTX 2.0"},
		{"uastc", setField(vkFormatOffset, 37), "vkFormat is 37"},
		{"uastc", setField(faceCountOffset, 6), "faceCount 6, expected one 2D image"},
		{"uastc", setField(heightOffset, 0), "the size is 64 by 0"},
		{"uastc", setField(widthOffset, 1<<31), "expected sides in"},
		{"uastc", setField(levelCountOffset, 8), "levelCount is 8, expected at most 7"},
		{"uastc", setField(schemeOffset, 3), "supercompressionScheme is 3"},
		{"etc1s", setField(schemeOffset, 2), "supercompressionScheme is 2"},
		{"uastc", setField(widthOffset, 68), "level 0: the uncompressed length is 3072 bytes, expected 3264"},
		{"uastc", setField(descriptorOffset+4, 8), "dfdByteLength is 8"},
		{"uastc", overwrite(descriptorOffset, 12, "\xa7"), "colorModel is 167"},
		{"etc1s", overwrite(descriptorOffset, 10, "\x38"), "has 2 samples in 44 bytes"},
		{"uastc-alpha", overwrite(descriptorOffset, 15, "\x01"), "alpha is premultiplied"},
		{"uastc", overwrite(metadataOffset, 0, "\x12\x00\x00\x00KTXorientation\x00ru\x00"), `KTXorientation is "ru"`},
		{"uastc", overwrite(metadataOffset, 0, "\x10\x00\x00\x00KTXswizzle\x00bgra\x00"), `KTXswizzle is "bgra"`},
		{"uastc", overwrite(levelIndexOffset+24, 0, "\x00"), "level 1: the Zstandard data is invalid"},
		{"uastc", func(data []byte) { copy(data[levelIndexOffset:][:16], data[levelIndexOffset+24:]) }, "level 0: the Zstandard data has 768 bytes, expected 3072"},
		{"uastc", func(data []byte) { copy(data[levelIndexOffset+24:][:16], data[levelIndexOffset:]) }, "level 1: the Zstandard data is invalid"},
		{"uastc-odd", overwrite(levelIndexOffset, 16, "\x45"), "level 0: block 1 has the reserved mode"},
		{"uastc-odd", overwrite(levelIndexOffset, 0, "\x03\x00\xb0"), "block 0 has pattern 11, expected less than 11"},
		{"etc1s", overwrite(globalDataOffset, 0, "\x00\x00"), "endpointCount is 0"},
		{"etc1s", overwrite(globalDataOffset, 0, "\xff\x0f"), "endpointsData: the bitstream is truncated"},
		{"etc1s", overwrite(globalDataOffset, 0, "\x02\x00"), "expected less than 2"},
		{"etc1s", overwrite(globalDataOffset, 12, "\xff\xff"), "tablesData is truncated"},
		{"etc1s", overwrite(globalDataOffset, 20, "\x02"), "P-frame"},
		{"etc1s", overwrite(globalDataOffset, 28, "\x08\x00"), "level 0: the RGB slice: the bitstream is truncated"},
		{"etc1s-alpha", overwrite(globalDataOffset, 36, "\xff\xff"), "level 0: the alpha slice is truncated"},
		// Three code length codes of 1 bit each.
		{"etc1s", overwrite(globalDataOffset, 20+7*20, "\x01\xc0\x48\x02"), "more codes than its code lengths allow"},
	} {
		data := ktx2test.ReadFile(c.file)
		c.edit(data)
		if _, err := decodeFile(data); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: the error is %v, expected one with %q", c.file, err, c.expected)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, name := range []string{"etc1s-alpha", "uastc", "uastc-odd"} {
		data := ktx2test.ReadFile(name)
		for length := range data {
			if _, err := decodeFile(data[:length]); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%s: the error for %d bytes is %v, expected io.ErrUnexpectedEOF", name, length, err)
			}
		}
	}
}

// FuzzTranscode checks that whatever decodes also transcodes to each format, and no longer depends on the file's bytes.
func FuzzTranscode(f *testing.F) {
	for _, name := range must(fs.Glob(ktx2test.Files, "*.ktx2")) {
		if data := must(fs.ReadFile(ktx2test.Files, name)); len(data) < 10_000 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		data := slices.Clone(input)
		file, err := Parse(data)
		if err != nil || file.MeasureMemory() > 1<<16 {
			return
		}
		m, err := file.Decode()
		if err != nil {
			return
		}
		texels := transcodeAll(m, transcode.RGBA)
		clear(data)
		for _, format := range m.Formats {
			transcodeAll(m, format)
		}
		if !bytes.Equal(texels, transcodeAll(m, transcode.RGBA)) {
			t.Error("the texels changed when the file's bytes were cleared")
		}
	})
}
