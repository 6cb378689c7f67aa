package website

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	moduleHeaderSize = 8
	dataSectionID    = 11
	// A segment starts with its memory's index and an expression for its address.
	segmentPrefix, endOpcode = "\x00\x41", 0x0b
	// maxGapSize is the longest run of zeros that is stored to join two segments.
	maxGapSize = 1024
)

var errModuleFormat = errors.New("it is not a WebAssembly module as Go's linker writes one")

type dataSegment struct {
	address int
	bytes   []byte
}

// mergeDataSegments returns an equivalent module that compresses better. Go's linker cuts the data into 100,000 segments
// to leave out runs of zeros, which compress to nothing, whereas the segments' addresses do not.
func mergeDataSegments(module []byte) ([]byte, error) {
	for r := (moduleReader{rest: module[min(moduleHeaderSize, len(module)):]}); len(r.rest) > 0; {
		sectionOffset := len(module) - len(r.rest)
		id, payload := r.readUnsigned(), r.readBytes(r.readUnsigned())
		if id != dataSectionID {
			continue
		}
		segments, err := readSegments(payload)
		if err != nil {
			return nil, err
		}
		payload = encodeSegments(joinSegments(segments))
		return slices.Concat(module[:sectionOffset], binary.AppendUvarint([]byte{dataSectionID}, uint64(len(payload))), payload, r.rest), nil
	}
	return nil, errModuleFormat
}

func readSegments(payload []byte) (segments []dataSegment, err error) {
	r := moduleReader{rest: payload}
	count := r.readUnsigned()
	for len(r.rest) > 0 {
		// An address is signed, but is encoded like an unsigned number since it is positive.
		prefix, address, end, bytes := r.readBytes(len(segmentPrefix)), r.readUnsigned(), r.readUnsigned(), r.readBytes(r.readUnsigned())
		if string(prefix) != segmentPrefix || end != endOpcode {
			return nil, errModuleFormat
		}
		segments = append(segments, dataSegment{address, slices.Clip(bytes)})
	}
	if r.isTruncated || len(segments) != count {
		return nil, errModuleFormat
	}
	return segments, nil
}

func joinSegments(segments []dataSegment) (joined []dataSegment) {
	slices.SortFunc(segments, func(a, b dataSegment) int { return cmp.Compare(a.address, b.address) })
	for _, segment := range segments {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if gapSize := segment.address - last.address - len(last.bytes); gapSize >= 0 && gapSize <= maxGapSize {
				last.bytes = append(append(last.bytes, make([]byte, gapSize)...), segment.bytes...)
				continue
			}
		}
		joined = append(joined, segment)
	}
	return joined
}

func encodeSegments(segments []dataSegment) []byte {
	payload := binary.AppendUvarint(nil, uint64(len(segments)))
	for _, segment := range segments {
		payload = binary.AppendUvarint(append(payload, segmentPrefix...), uint64(segment.address))
		// Bit 6 of the last byte is the sign, so if it is set another byte must follow.
		if last := &payload[len(payload)-1]; *last&0x40 != 0 {
			*last |= 0x80
			payload = append(payload, 0)
		}
		payload = append(binary.AppendUvarint(append(payload, endOpcode), uint64(len(segment.bytes))), segment.bytes...)
	}
	return payload
}

// A moduleReader consumes a slice. A read beyond its end consumes all of it, and returns zero.
type moduleReader struct {
	rest        []byte
	isTruncated bool
}

func (r *moduleReader) readBytes(count int) (bytes []byte) {
	if count < 0 || count > len(r.rest) {
		r.rest, r.isTruncated = nil, true
		return nil
	}
	bytes, r.rest = r.rest[:count], r.rest[count:]
	return bytes
}

// readUnsigned reads a number in LEB128.
func (r *moduleReader) readUnsigned() int {
	value, size := binary.Uvarint(r.rest)
	r.readBytes(cmp.Or(size, -1))
	return int(value)
}
