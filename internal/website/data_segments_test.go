package website

import (
	"errors"
	"testing"
)

func TestMergeDataSegments(t *testing.T) {
	// A memory section precedes the data, whose size is padded as Go's linker does it, and a custom section follows.
	const before, after = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01", "\x00\x02\x01a"
	const module = before + "\x0b\x99\x80\x80\x80\x00\x03" +
		"\x00\x41\xc5\x00\x0b\x01c" + // at 69
		"\x00\x41\x80\xc0\x00\x0b\x02de" + // at 8,192
		"\x00\x41\xc0\x00\x0b\x02ab" + // at 64
		after
	const expected = before + "\x0b\x16\x02" + "\x00\x41\xc0\x00\x0b\x06ab\x00\x00\x00c" + "\x00\x41\x80\xc0\x00\x0b\x02de" + after
	for _, input := range []string{module, expected} {
		if actual, err := mergeDataSegments([]byte(input)); string(actual) != expected || err != nil {
			t.Errorf("%q gives %q and %v, expected %q", input, actual, err, expected)
		}
	}
	for size := range len(module) - len(after) {
		if _, err := mergeDataSegments([]byte(module[:size])); !errors.Is(err, errModuleFormat) {
			t.Errorf("the first %d bytes give the error %v, expected %v", size, err, errModuleFormat)
		}
	}
}
