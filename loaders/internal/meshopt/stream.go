package meshopt

import (
	"errors"
	"fmt"
)

// A Stream is a compressed buffer view. Mode and Filter are spelled as in glTF.
type Stream struct {
	Data          []byte
	Count, Stride int
	Mode, Filter  string
}

var (
	errTruncated     = errors.New("the compressed data is truncated")
	errTrailingBytes = errors.New("the compressed data has trailing bytes")
)

// Decode returns Count elements of Stride bytes. That is at most about a thousand times the size of the data.
func (s Stream) Decode() ([]byte, error) {
	filter, err := s.filter()
	if err != nil {
		return nil, err
	}
	var decode func(dst, src []byte, stride int) error
	var maxCount int64 // the most elements that the data can encode
	switch size, isIndex := int64(len(s.Data)), (s.Stride == 2 || s.Stride == 4) && filter == nil; {
	case s.Mode == "ATTRIBUTES" && s.Stride > 0 && s.Stride <= maxStride && s.Stride%4 == 0:
		decode, maxCount = decodeAttributes, size/int64(s.Stride/4)*maxBlock
	case s.Mode == "TRIANGLES" && isIndex && s.Count%3 == 0:
		decode, maxCount = decodeTriangles, 3*size
	case s.Mode == "INDICES" && isIndex:
		decode, maxCount = decodeIndices, size
	default:
		return nil, fmt.Errorf("mode is %.20q with byteStride %d, count %d and filter %q, expected a combination that KHR_meshopt_compression allows", s.Mode, s.Stride, s.Count, s.Filter)
	}
	if s.Count < 0 || int64(s.Count) > maxCount || len(s.Data) == 0 {
		return nil, fmt.Errorf("count is %d, expected a value in [0, %d] for %d bytes of non-empty data", s.Count, maxCount, len(s.Data))
	}
	decoded := make([]byte, s.Count*s.Stride)
	if err := decode(decoded, s.Data, s.Stride); err != nil {
		return nil, err
	}
	if filter != nil {
		filter(decoded)
	}
	return decoded, nil
}

func (s Stream) filter() (func([]byte), error) {
	switch narrow, wide := s.Stride == 4, s.Stride == 8; {
	case s.Filter == "" || s.Filter == "NONE":
		return nil, nil
	case s.Filter == "EXPONENTIAL":
		return decodeExponential, nil
	case s.Filter == "OCTAHEDRAL" && (narrow || wide):
		return newVectorFilter(s.Stride, decodeOctahedral), nil
	case s.Filter == "QUATERNION" && wide:
		return newVectorFilter(s.Stride, decodeQuaternion), nil
	case s.Filter == "COLOR" && (narrow || wide):
		return newVectorFilter(s.Stride, decodeColor), nil
	}
	return nil, fmt.Errorf("filter is %.20q with byteStride %d, expected a combination that KHR_meshopt_compression allows", s.Filter, s.Stride)
}

// getPayload returns what lies between a stream's header byte and its tail.
func getPayload(src []byte, header byte, tail int) ([]byte, error) {
	if src[0] != header {
		return nil, fmt.Errorf("the header byte is %#x, expected %#x", src[0], header)
	}
	if len(src) < 1+tail {
		return nil, errTruncated
	}
	return src[1 : len(src)-tail], nil
}

// unzigzag maps 0, 1, 2, 3, … to 0, -1, 1, -2, ….
func unzigzag(v uint32) uint32 { return v>>1 ^ -(v & 1) }
