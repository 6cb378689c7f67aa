package draco

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A summary describes geometry by the SHA-256 prefixes of its little-endian 32-bit arrays.
type summary struct {
	Points, Faces int
	Indices       string
	Attributes    map[int]string
}

type testStream struct {
	Name string
	Data []byte
	summary
}

// readStreams returns tori with holes, seams and non-manifold edges, which Google's encoder 1.5.9 compressed, with the
// summaries of what its decoder returns. Those named "assembled" were written byte by byte, in forms that it rarely chooses.
// SINEW_DRACO_STREAMS names another file of that form.
func readStreams(tb testing.TB) (streams []testStream) {
	name := os.Getenv("SINEW_DRACO_STREAMS")
	if name == "" {
		name = "testdata/streams.json"
	}
	text, err := os.ReadFile(name)
	if err := errors.Join(err, json.Unmarshal(text, &streams)); err != nil || len(streams) == 0 {
		tb.Fatalf("read %d streams: %v", len(streams), err)
	}
	return streams
}

func findStream(t *testing.T, name string) []byte {
	streams := readStreams(t)
	return streams[slices.IndexFunc(streams, func(stream testStream) bool { return stream.Name == name })].Data
}

func summarizeGeometry(geometry Geometry) summary {
	hashArrays := func(arrays ...any) string {
		hash := sha256.New()
		for _, array := range arrays {
			_ = binary.Write(hash, binary.LittleEndian, array)
		}
		return fmt.Sprintf("%x", hash.Sum(nil)[:8])
	}
	result := summary{geometry.PointCount, len(geometry.Indices) / 3, hashArrays(geometry.Indices), map[int]string{}}
	for _, a := range geometry.Attributes {
		result.Attributes[a.ID] = hashArrays(a.Floats, a.Integers)
	}
	return result
}

var errMemoryLimit = errors.New("memory limit")

// newDecoder returns a decoder that subtracts its allocations from *remainingBytes.
func newDecoder(remainingBytes *int64) *Decoder {
	return &Decoder{Reserve: func(count, size int64) error {
		if count*size > *remainingBytes {
			return errMemoryLimit
		}
		*remainingBytes -= count * size
		return nil
	}}
}

func TestDecodeMatchesReferenceDecoderExactly(t *testing.T) {
	decoder := newDecoder(new(int64(1 << 40))) // Sharing it shows that stale scratch memory has no effect.
	for _, stream := range readStreams(t) {
		geometry, err := decoder.Decode(stream.Data)
		if err != nil {
			t.Errorf("%s: %v", stream.Name, err)
		} else if difference := cmp.Diff(stream.summary, summarizeGeometry(geometry)); difference != "" {
			t.Errorf("%s: (-expected +got)\n%s", stream.Name, difference)
		}
	}
}

func TestDecodeRejectsTruncatedData(t *testing.T) {
	decoder := newDecoder(new(int64(1 << 40)))
	for _, stream := range readStreams(t) {
		for length := 0; length < len(stream.Data); length += 1 + length/128 {
			if _, err := decoder.Decode(stream.Data[:length]); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%s: the error for %d of %d bytes is %v, expected a truncation", stream.Name, length, len(stream.Data), err)
			}
		}
	}
}

func TestDecodeNamesTheCause(t *testing.T) {
	for _, test := range []struct {
		stream   string
		offset   int
		value    byte
		expected string
	}{
		{"valence", 0, 'X', `the signature is "XRACO"`},
		{"valence", 6, 1, "the bitstream version is 2.1, expected 2.3, or 2.2"},
		{"valence", 8, 2, "the encoding method is 2, expected at most 1"},
		{"valence", 11, 1, "the Edgebreaker encoding is 1"},
		{"valence", 13, 1, "exceeds the vertex count"},
		{"valence", 250, 0x55, "is corrupt"},
		{"sequential, 8-bit indices", 14, 200, "an index is 200, expected one in [0, 20)"},
	} {
		data := findStream(t, test.stream)
		data[test.offset] = test.value
		if _, err := newDecoder(new(int64(1 << 30))).Decode(data); err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%s with %d at offset %d: the error is %v, expected %q", test.stream, test.value, test.offset, err, test.expected)
		}
	}
}

func TestDecodeReservesWhatItAllocates(t *testing.T) {
	const limit, headerBytes = 1 << 30, 24 << 10 // The attributes' descriptions and the allocator's rounding are not counted.
	data, remainingBytes := findStream(t, "valence"), int64(limit)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := newDecoder(&remainingBytes).Decode(data)
	runtime.ReadMemStats(&after)
	reserved := limit - remainingBytes
	if allocated := int64(after.TotalAlloc - before.TotalAlloc); err != nil || allocated > reserved+headerBytes {
		t.Errorf("allocated %d bytes and reserved %d, with error %v", allocated, reserved, err)
	}
	if _, err := newDecoder(new(reserved - 1)).Decode(data); !errors.Is(err, errMemoryLimit) {
		t.Errorf("the error is %v, expected that of Reserve", err)
	}
}

// checkArbitraryData expects an error, or geometry whose arrays agree.
func checkArbitraryData(t *testing.T, decoder *Decoder, data []byte) {
	geometry, err := decoder.Decode(data)
	if err != nil {
		return
	}
	if len(geometry.Indices) > 0 && int(slices.Max(geometry.Indices)) >= geometry.PointCount {
		t.Fatalf("an index is %d, with %d points", slices.Max(geometry.Indices), geometry.PointCount)
	}
	for _, a := range geometry.Attributes {
		if count := len(a.Floats) + len(a.Integers); count != a.Width*geometry.PointCount {
			t.Fatalf("attribute %d has %d components, expected %d × %d", a.ID, count, a.Width, geometry.PointCount)
		}
	}
}

func TestDecodeSurvivesBitFlips(t *testing.T) {
	var remainingBytes int64
	decoder := newDecoder(&remainingBytes)
	for _, stream := range readStreams(t) {
		for bit := 0; bit < 8*len(stream.Data); bit += 1 + bit/512*2 { // densest in the connectivity
			data := slices.Clone(stream.Data)
			data[bit/8] ^= 1 << (bit % 8)
			remainingBytes = 1 << 20
			checkArbitraryData(t, decoder, data)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, stream := range readStreams(f) {
		f.Add(stream.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { checkArbitraryData(t, newDecoder(new(int64(4<<20))), data) })
}

func BenchmarkDecode(b *testing.B) {
	streams := readStreams(b)
	for b.Loop() {
		decoder := newDecoder(new(int64(1 << 40)))
		for _, stream := range streams {
			if _, err := decoder.Decode(stream.Data); err != nil {
				b.Fatal(err)
			}
		}
	}
}
