package meshopt

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

const (
	maxStride = 256
	maxBlock  = 256 // elements
	groupSize = 16

	attributesV0, attributesV1 = 0xa0, 0xa1
)

// What the two control bits of each byte position mean. Version 0 stores none.
const (
	narrowGroups = iota
	wideGroups
	allZero
	literal
	version0Groups
)

// groupBits gives the bits in a delta, by control mode and then by a group's two header bits.
var groupBits = [...][4]int{narrowGroups: {0, 1, 2, 4}, wideGroups: {1, 2, 4, 8}, version0Groups: {0, 2, 4, 8}}

// A channel is four bytes of each element. Its planes contain one block's deltas for each of those bytes.
type planes [4][maxBlock]byte

func decodeAttributes(dst, src []byte, stride int) error {
	channels := stride / 4
	header, tail, padded, controls := byte(attributesV0), stride, 32, 0
	if src[0] == attributesV1 {
		header, tail, padded, controls = attributesV1, stride+channels, 24, channels
	}
	data, err := getPayload(src, header, max(tail, padded))
	if err != nil {
		return err
	}
	previous, modes := src[len(src)-tail:][:stride], make([]byte, channels)
	copy(modes, src[len(src)-controls:])
	var deltas planes
	for len(dst) > 0 {
		count := min(len(dst)/stride, 8192/stride&^(groupSize-1), maxBlock)
		if len(data) < controls {
			return errTruncated
		}
		control := data[:controls]
		data = data[controls:]
		for channel, mode := range modes {
			for i := range deltas {
				packing := byte(version0Groups)
				if controls > 0 {
					packing = control[channel] >> (2 * i) & 3
				}
				if data, err = readPlane(&deltas[i], data, count, packing); err != nil {
					return err
				}
			}
			if err := deltas.accumulate(dst[4*channel:], stride, count, binary.LittleEndian.Uint32(previous[4*channel:]), mode); err != nil {
				return err
			}
		}
		previous, dst = dst[(count-1)*stride:], dst[count*stride:]
	}
	if len(data) > 0 {
		return errTrailingBytes
	}
	return nil
}

// readPlane reads count deltas, and returns the rest of the data.
func readPlane(plane *[maxBlock]byte, data []byte, count int, packing byte) ([]byte, error) {
	groups := (count + groupSize - 1) / groupSize
	size := (groups + 3) / 4
	switch packing {
	case allZero:
		clear(plane[:])
		return data, nil
	case literal:
		size = count
	}
	if len(data) < size {
		return nil, errTruncated
	}
	start, data := data[:size], data[size:]
	if packing == literal {
		copy(plane[:], start)
		return data, nil
	}
	for i := range groups {
		used, ok := readGroup((*[groupSize]byte)(plane[i*groupSize:]), data, groupBits[packing][start[i/4]>>(i%4*2)&3])
		if !ok {
			return nil, errTruncated
		}
		data = data[used:]
	}
	return data, nil
}

// readGroup unpacks deltas of width bits. A delta with all bits set is an escape for a byte after the packed ones.
func readGroup(group *[groupSize]byte, data []byte, width int) (used int, ok bool) {
	if used = width * groupSize / 8; len(data) < used {
		return 0, false
	}
	if width == 0 || width == 8 {
		clear(group[copy(group[:], data[:used]):])
		return used, true
	}
	var packed uint64 // with the first delta highest
	for i, b := range data[:used] {
		if width == 1 {
			b = bits.Reverse8(b)
		}
		packed |= uint64(b) << (56 - 8*i)
	}
	escape := byte(1<<width - 1)
	for i := range group {
		packed = bits.RotateLeft64(packed, width)
		if group[i] = byte(packed) & escape; group[i] == escape {
			if used == len(data) {
				return 0, false
			}
			group[i] = data[used]
			used++
		}
	}
	return used, true
}

// accumulate computes the prefix sum of a channel's deltas, starting from value.
func (p *planes) accumulate(dst []byte, stride, count int, value uint32, mode byte) error {
	const byteDeltas, shortDeltas, xorDeltas = 0, 1, 2
	// Bytes or shorts are summed in parallel in one word (SWAR). low and high mask each one's lowest and highest bit.
	low, high, ones := uint32(0x01010101), uint32(0x80808080), uint32(0xff)
	switch {
	case mode == shortDeltas:
		low, high, ones = 0x00010001, 0x80008000, 0xffff
	case mode != byteDeltas && mode&15 != xorDeltas:
		return fmt.Errorf("the channel mode is %#x, expected 0, 1, or 2 in its low four bits", mode)
	}
	for i := range min(count, maxBlock) {
		delta := uint32(p[0][i]) | uint32(p[1][i])<<8 | uint32(p[2][i])<<16 | uint32(p[3][i])<<24
		if mode >= xorDeltas {
			value ^= bits.RotateLeft32(delta, -int(mode>>4))
		} else {
			delta = delta>>1&^high ^ delta&low*ones
			value = (value&^high + delta&^high) ^ (value^delta)&high
		}
		binary.LittleEndian.PutUint32(dst[i*stride:], value)
	}
	return nil
}
