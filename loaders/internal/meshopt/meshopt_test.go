package meshopt

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// A sample is synthetic data encoded by meshoptimizer 1.3, and the output of that library's decoder.
type sample struct {
	Name string
	Stream
	Expected []byte
}

func loadSamples(tb testing.TB) (all []sample) {
	text, err := os.ReadFile("testdata/streams.json")
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return all
}

func TestAgreesWithTheReferenceDecoder(t *testing.T) {
	for _, s := range loadSamples(t) {
		got, err := s.Decode()
		if err != nil || len(got) != len(s.Expected) {
			t.Errorf("%s: got %d bytes and %v, expected %d bytes", s.Name, len(got), err, len(s.Expected))
			continue
		}
		if s.Filter == "NONE" || s.Filter == "EXPONENTIAL" {
			if !bytes.Equal(got, s.Expected) {
				t.Errorf("%s: got %x, expected %x", s.Name, got, s.Expected)
			}
			continue
		}
		// The specification lets the other filters be off by 1 in each component.
		size := s.Stride / 4
		for at := 0; at < len(got); at += size {
			difference := int(int8(got[at] - s.Expected[at]))
			if size == 2 {
				difference = int(int16(got[at]) - int16(s.Expected[at]) + (int16(got[at+1])-int16(s.Expected[at+1]))<<8)
			}
			if difference < -1 || difference > 1 {
				t.Errorf("%s: component %d is off by %d", s.Name, at/size, difference)
			}
		}
	}
}

// The group is the worked example in the specification.
func TestSentinelDeltas(t *testing.T) {
	group := []byte{0x17, 0x5f, 0xf0, 0xbc, 0x77, 0xa9, 0x21, 0x00, 0x34, 0xb5}
	data := slices.Concat([]byte{attributesV0, 2}, group, []byte{0, 0, 0}, make([]byte, 32))
	got, err := Stream{Data: data, Count: 16, Stride: 4, Mode: "ATTRIBUTES"}.Decode()
	if err != nil {
		t.Fatal(err)
	}
	var sum int8
	for i, delta := range []int8{-1, -4, -3, 26, -91, 0, -6, 6, -4, -4, 5, -5, 1, -1, 0, 0} {
		if sum += delta; int8(got[4*i]) != sum {
			t.Errorf("element %d is %d, expected %d", i, int8(got[4*i]), sum)
		}
	}
}

// Elements of 256 bytes come in blocks of 32, so 33 of them need a second set of control bits.
func TestWideElementsTakeShorterBlocks(t *testing.T) {
	const allZeroControls = 0b10101010
	baseline := bytes.Repeat([]byte{1, 2, 3, 4}, 64)
	data := slices.Concat([]byte{attributesV1}, bytes.Repeat([]byte{allZeroControls}, 2*64), baseline, make([]byte, 64))
	got, err := Stream{Data: data, Count: 33, Stride: 256, Mode: "ATTRIBUTES"}.Decode()
	if err != nil || !bytes.Equal(got, bytes.Repeat(baseline, 33)) {
		t.Errorf("got %d bytes and %v, expected the baseline 33 times", len(got), err)
	}
}

func TestWrongLengthsAreRejected(t *testing.T) {
	for _, s := range loadSamples(t) {
		whole := s.Data
		for _, data := range [][]byte{nil, whole[:1], whole[:len(whole)/2], whole[:len(whole)-1], append(slices.Clone(whole), 0)} {
			s.Data = data
			if _, err := s.Decode(); err == nil {
				t.Errorf("%s: %d of its %d bytes were accepted", s.Name, len(data), len(whole))
			}
		}
	}
}

func TestInvalidStreamsAreRejected(t *testing.T) {
	data := append([]byte{attributesV1, 0b10101010}, make([]byte, 24)...)
	badChannel := append(slices.Clone(data[:25]), 3)
	for _, c := range []struct {
		Stream
		expected string
	}{
		{Stream{data, 1, 4, "POINTS", ""}, `mode is "POINTS"`},
		{Stream{data, 1, 6, "ATTRIBUTES", ""}, "byteStride 6"},
		{Stream{data, 1, 260, "ATTRIBUTES", ""}, "byteStride 260"},
		{Stream{data, 4, 4, "TRIANGLES", ""}, "count 4"},
		{Stream{data, 3, 4, "INDICES", "COLOR"}, `filter "COLOR"`},
		{Stream{data, 1, 4, "ATTRIBUTES", "QUATERNION"}, `filter is "QUATERNION"`},
		{Stream{data, 1, 4, "ATTRIBUTES", "BLUR"}, `filter is "BLUR"`},
		{Stream{data, 1 << 30, 4, "ATTRIBUTES", ""}, "for 26 bytes"},
		{Stream{data, -1, 4, "INDICES", ""}, "count is -1"},
		{Stream{data, 3, 4, "TRIANGLES", ""}, "the header byte is 0xa1"},
		{Stream{badChannel, 1, 4, "ATTRIBUTES", ""}, "channel mode is 0x3"},
	} {
		if _, err := c.Decode(); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("the error is %v, expected one with %q", err, c.expected)
		}
	}
}

func FuzzDecode(f *testing.F) {
	modes, filters := []string{"ATTRIBUTES", "TRIANGLES", "INDICES"}, []string{"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"}
	for _, s := range loadSamples(f) {
		f.Add(s.Data, s.Count, s.Stride, uint8(slices.Index(modes, s.Mode)), uint8(slices.Index(filters, s.Filter)))
	}
	f.Fuzz(func(t *testing.T, data []byte, count, stride int, mode, filter uint8) {
		got, err := Stream{data, count, stride, modes[int(mode)%len(modes)], filters[int(filter)%len(filters)]}.Decode()
		if err == nil && (len(got) != count*stride || len(got) > 1024*len(data)) {
			t.Errorf("%d bytes became %d, for %d elements of %d", len(data), len(got), count, stride)
		}
	})
}
