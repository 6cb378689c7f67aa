package fastpng

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"image/png"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

var compressionLevels = []int{zlib.NoCompression, zlib.HuffmanOnly, zlib.BestSpeed, zlib.BestCompression}

func compressBytes(data []byte, level int) []byte {
	var buffer bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&buffer, level)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return buffer.Bytes()
}

// generateBytes returns literals whose frequencies give long codes, and repetitions of every length and distance.
func generateBytes(random *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		if data = append(data, byte(random.ExpFloat64()*12)); random.IntN(40) == 0 {
			distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
			for range random.IntN(2 << random.IntN(9)) {
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:size]
}

func encodeChunk(kind string, body []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(body))), []byte(kind), body)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// generateFile returns a PNG whose rows have random filters and filtered bytes, in two IDAT chunks.
func generateFile(random *rand.Rand, width, height int, colorType byte, chunks ...[]byte) []byte {
	rowSize := 1 + width*map[byte]int{greyColor: 1, rgbColor: 3, paletteColor: 1, rgbaColor: 4}[colorType]
	rows := generateBytes(random, rowSize*height)
	for y := range height {
		rows[y*rowSize] = byte(random.IntN(paethFilter + 1))
	}
	compressed := compressBytes(rows, compressionLevels[random.IntN(len(compressionLevels))])
	header := []byte{0, 0, 0, byte(width), 0, 0, 0, byte(height), 8, colorType, 0, 0, 0}
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), encodeChunk("IHDR", header), slices.Concat(chunks...),
		encodeChunk("IDAT", compressed[:5]), encodeChunk("IDAT", compressed[5:]), encodeChunk("IEND", nil))
}

func TestDecodeMatchesStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 64 {
		colorType, width, height := []byte{greyColor, rgbColor, paletteColor, rgbaColor}[i%4], 1+i/4*7, 1+random.IntN(60)
		chunks := [][]byte{encodeChunk("tEXt", []byte("a\x00b"))}
		if colorType == paletteColor {
			chunks = append(chunks, encodeChunk("PLTE", generateBytes(random, 3*200)), encodeChunk("tRNS", generateBytes(random, 90)))
		}
		data := generateFile(random, width, height, colorType, chunks...)
		got := Decode(data)
		reference, err := png.Decode(bytes.NewReader(data))
		if err != nil || got == nil || got.Rect != reference.Bounds() {
			t.Fatalf("file %d is nil or has other bounds; image/png returned %v", i, err)
		}
		for j := range width * height {
			if pixel, expected := got.NRGBAAt(j%width, j/width), color.NRGBAModel.Convert(reference.At(j%width, j/width)); pixel != expected {
				t.Fatalf("pixel %d of file %d is %v, expected %v", j, i, pixel, expected)
			}
		}
	}
}

func TestDecodeReturnsNilForUnsupportedOrDamagedFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	if Decode(generateFile(random, 4, 4, rgbColor, encodeChunk("tRNS", make([]byte, 6)))) != nil {
		t.Error("a file with a colour key was decoded, expected nil")
	}
	data := generateFile(random, 9, 9, rgbColor)
	for i := range data {
		changed := slices.Clone(data)
		if changed[i] ^= 4; Decode(data[:i]) != nil || Decode(changed) != nil {
			t.Fatalf("a file that is truncated or changed at byte %d was decoded, expected nil", i)
		}
	}
}

func TestPaethMatchesPortableKernel(t *testing.T) {
	const width = 1000
	inputs := make([]byte, 8*width)
	_, _ = rand.NewChaCha8([32]byte{}).Read(inputs)
	for pixelSize, alpha := range map[int]uint32{3: opaqueAlpha, 4: 0} {
		got, expected := make([]byte, 4*width), make([]byte, 4*width)
		unfilterPaeth(got, inputs, inputs[4*width:], pixelSize, alpha)
		unfilterPaethPortable(expected, inputs, inputs[4*width:], pixelSize, alpha)
		if !bytes.Equal(got, expected) {
			t.Errorf("the kernels differ with pixelSize %d", pixelSize)
		}
	}
}

func TestInflateFillsItsOutputExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 30, 300_000} {
		expected := generateBytes(random, size)
		for _, level := range compressionLevels {
			compressed, output := compressBytes(expected, level), make([]byte, size+inflatePadding+1)
			if inflate(output, [][]byte{compressed}) || inflate(output[2:], [][]byte{compressed}) || inflate(output[1:], [][]byte{compressed[:len(compressed)-5]}) {
				t.Errorf("%d bytes at level %d were inflated to another size or from truncated data", size, level)
			}
			if !inflate(output[1:], [][]byte{compressed}) || !bytes.Equal(output[1:][:size], expected) {
				t.Errorf("%d bytes at level %d were not restored", size, level)
			}
		}
	}
}

// checkArbitraryStream expects inflate not to panic, and to agree with compress/flate where both succeed.
func checkArbitraryStream(t *testing.T, stream []byte) {
	const maxSize = 1 << 14
	expected, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(stream)), maxSize))
	output := make([]byte, len(expected)+inflatePadding)
	if inflate(output, [][]byte{[]byte("\x78\x01"), stream, make([]byte, 4)}) && err == nil && !bytes.Equal(output[:len(expected)], expected) {
		t.Errorf("the output for %x differs from that of compress/flate", stream)
	}
	inflate(make([]byte, maxSize), [][]byte{[]byte("\x78\x01"), stream})
}

func TestInflateSurvivesBitFlips(t *testing.T) {
	stream := compressBytes(generateBytes(rand.New(rand.NewPCG(1, 2)), 600), zlib.BestCompression)[2:]
	for bit := range 8 * len(stream) {
		stream[bit/8] ^= 1 << (bit % 8)
		checkArbitraryStream(t, stream)
		stream[bit/8] ^= 1 << (bit % 8)
	}
}

func FuzzInflate(f *testing.F) {
	for _, level := range compressionLevels {
		f.Add(compressBytes(generateBytes(rand.New(rand.NewPCG(1, 2)), 600), level)[2:])
	}
	f.Fuzz(checkArbitraryStream)
}
