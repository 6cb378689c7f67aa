package fastjpeg

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

// variants name the files in testdata: one 53 × 37 test pattern, which libjpeg-turbo's cjpeg encoded with the same
// coefficients sequentially and progressively. 440 has 16-bit quantization tables.
var variants = []string{"444", "420", "422", "440", "grey", "restarts"}

func readFile(tb testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name + ".jpg")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestDecodeMatchesStandardLibrary(t *testing.T) {
	for _, variant := range variants {
		data := readFile(t, variant+"_sequential")
		reference, err := jpeg.Decode(bytes.NewReader(data))
		sequential, progressive := Decode(data), Decode(readFile(t, variant+"_progressive"))
		if err != nil || sequential == nil || progressive == nil || sequential.Rect != reference.Bounds() {
			t.Fatalf("%s: an image is nil or has other bounds; image/jpeg returned %v", variant, err)
		}
		if !bytes.Equal(sequential.Pix, progressive.Pix) {
			t.Errorf("%s: the progressive image differs from the sequential one", variant)
		}
		expected := image.NewRGBA(reference.Bounds())
		draw.Draw(expected, expected.Rect, reference, image.Point{}, draw.Src)
		// Conforming transforms differ by 1 in each component. Blue has luma + 1.77 × chroma, and is rounded again.
		const tolerance = 4
		for i, value := range sequential.Pix {
			if difference := int(value) - int(expected.Pix[i]); max(difference, -difference) > tolerance {
				t.Fatalf("%s: byte %d is %d, expected %d", variant, i, value, expected.Pix[i])
			}
		}
	}
}

func TestDecodeReturnsNilForUnsupportedOrTruncatedFile(t *testing.T) {
	for _, name := range []string{"unsupported_rgb", "unsupported_411"} {
		if Decode(readFile(t, name)) != nil {
			t.Errorf("%s was decoded, expected nil", name)
		}
	}
	for _, name := range []string{"420_sequential", "restarts_progressive"} {
		data := readFile(t, name)
		for length := range data {
			if Decode(data[:length]) != nil {
				t.Fatalf("%d of the %d bytes of %s were decoded, expected nil", length, len(data), name)
			}
		}
		if Decode(slices.Delete(data, len(data)-12, len(data)-2)) != nil {
			t.Errorf("%s was decoded without the end of its last scan, expected nil", name)
		}
	}
}

func TestTransformMatchesDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var d decoder
	d.readQuantizationTables(append([]byte{0}, bytes.Repeat([]byte{1}, 64)...))
	evaluateBasis := func(frequency, position int) float64 {
		return math.Cos(float64((2*position+1)*frequency)*math.Pi/16) / math.Sqrt(float64(8-4*min(frequency, 1)))
	}
	for count := range 200 {
		var coefficients block
		for range count / 2 {
			coefficients[random.IntN(64)] = int16(random.IntN(401) - 200)
		}
		first, second, samples, portable := coefficients, coefficients, make([]byte, 64), make([]byte, 64)
		transformBlock(samples, 8, &first, &d.scales[0])
		transformBlockPortable(portable, 8, &second, &d.scales[0])
		if !bytes.Equal(samples, portable) || first != (block{}) || second != (block{}) {
			t.Fatalf("the kernels give %v and %v, or leave coefficients", samples, portable)
		}
		for i, sample := range samples {
			expected := 128.0
			for j, coefficient := range coefficients {
				expected += float64(coefficient) * evaluateBasis(j/8, i%8) * evaluateBasis(j%8, i/8)
			}
			if math.Abs(float64(sample)-min(max(expected, 0), 255)) > 0.501 {
				t.Fatalf("sample %d of %v is %d, expected %.3f", i, coefficients, sample, expected)
			}
		}
	}
}

func TestConvertRowMatchesPortableKernel(t *testing.T) {
	const width = 1003
	planes := make([]byte, 3*width+chromaPadding)
	_, _ = rand.NewChaCha8([32]byte{}).Read(planes)
	for chromaShift := range 2 {
		got, expected := make([]byte, 4*width), make([]byte, 4*width)
		convertRow(got, planes[:width], planes[width:], planes[2*width:], chromaShift)
		convertRowPortable(expected, planes[:width], planes[width:], planes[2*width:], chromaShift)
		if !bytes.Equal(got, expected) {
			t.Errorf("the kernels differ with chromaShift %d", chromaShift)
		}
	}
}

// checkArbitraryData expects nil, or the size that the loader checks against its limits.
func checkArbitraryData(t *testing.T, data []byte) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil || config.Width*config.Height > 1<<16 {
		return
	}
	if decoded := Decode(data); decoded != nil && decoded.Rect.Size() != image.Pt(config.Width, config.Height) {
		t.Errorf("the size is %v, expected %d by %d", decoded.Rect.Size(), config.Width, config.Height)
	}
}

func TestDecodeSurvivesBitFlips(t *testing.T) {
	for _, name := range []string{"422_sequential", "restarts_progressive"} {
		data := readFile(t, name)
		for bit := 0; bit < 8*len(data); bit += 3 {
			data[bit/8] ^= 1 << (bit % 8)
			checkArbitraryData(t, data)
			data[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, variant := range variants {
		f.Add(readFile(f, variant+"_sequential"))
		f.Add(readFile(f, variant+"_progressive"))
	}
	f.Fuzz(checkArbitraryData)
}
