package draco

import (
	"math/bits"

	"github.com/sinew/sinew/internal/core/slicecast"
)

// A kdTree decodes a point cloud whose attributes together are the coordinates of one space. Each node halves its cell
// along an axis, and stores how its points divide.
type kdTree struct {
	compressionLevel         int
	counts, lowBits          wordStream
	axes, largerHalves       wordStream
	countBits                []bitStream // in place of counts: one for all bits, or one for each bit position
	origin, unknownBitCounts []uint32    // the current cell, by axis
	coordinates              []uint32    // the points so far
}

// A wordStream is bits in little-endian 32-bit words, with the most significant first.
type wordStream struct {
	data      []byte
	bitOffset uint64
}

func (r *reader) readWordStream() wordStream {
	return wordStream{data: r.readBytes(uint64(r.readUint32()))}
}

func (s *wordStream) readBits(count uint32) uint32 {
	if s.bitOffset+uint64(count) > uint64(len(s.data)/4)*32 {
		failf("a k-d tree's bit stream ends after %d bytes, before its last point", len(s.data))
	}
	words := bits.RotateLeft64(loadWord(s.data, int(s.bitOffset/32*4)), 32) << (s.bitOffset % 32)
	s.bitOffset += uint64(count)
	return uint32(words >> (64 - count))
}

func (d *Decoder) decodeKDTreeAttributes(group []attribute) {
	in, pointCount, axisCount := &d.input, d.geometry.PointCount, 0
	for i := range group {
		axisCount += group[i].Width
	}
	tree := kdTree{compressionLevel: in.readEnum("the k-d tree's compression level", 6)}
	bitCount := checkCount("the k-d tree's bit length", uint64(in.readUint32()), 32)
	if count := in.readUint32(); count != uint32(pointCount) || axisCount == 0 {
		failf("the k-d tree has %d points of %d components, expected %d points of at least 1", count, axisCount, pointCount)
	}
	if pointCount > 0 {
		tree.readStreams(in)
		tree.origin, tree.unknownBitCounts = d.allocateZeroed(axisCount, 1), d.allocateUninitialized(axisCount, 1)
		for axis := range axisCount {
			tree.unknownBitCounts[axis] = uint32(bitCount)
		}
		tree.coordinates = d.allocateUninitialized(pointCount, axisCount)[:0]
		tree.decodeNode(uint32(pointCount), 0)
		for i := range tree.countBits {
			tree.countBits[i].checkEnd()
		}
	}
	firstAxis := 0
	for i := range group {
		a := &group[i]
		values := d.allocateUninitialized(pointCount, a.Width)
		for point := range pointCount {
			copy(values[point*a.Width:][:a.Width], tree.coordinates[point*axisCount+firstAxis:])
		}
		a.values, a.encoding, firstAxis = slicecast.Cast[int32](values), integerEncoding, firstAxis+a.Width
		if a.dataType == float32Type {
			a.encoding = quantizedEncoding
		}
		d.convertValues(a)
	}
	// Signed integers are relative to their minima, which follow the parameters of all the floats.
	for i := range group {
		if a := &group[i]; a.dataType.isSigned() {
			for component := range a.Width {
				minimum := decodeZigzag(uint32(in.readVarint()))
				for j := component; j < len(a.Integers); j += a.Width {
					a.Integers[j] += minimum
				}
			}
		}
	}
}

func (t *kdTree) readStreams(in *reader) {
	switch {
	case t.compressionLevel < 2:
		t.counts = in.readWordStream()
	case t.compressionLevel < 4:
		t.countBits = make([]bitStream, 1)
	default:
		t.countBits = make([]bitStream, 33) // The last is empty.
	}
	for i := range t.countBits {
		t.countBits[i] = in.readBitStream()
	}
	t.lowBits, t.axes, t.largerHalves = in.readWordStream(), in.readWordStream(), in.readWordStream()
}

func (t *kdTree) readAxis(pointCount uint32, parentAxis int) (axis int) {
	const adaptiveLevel, minExplicitPointCount = 6, 64
	switch {
	case t.compressionLevel < adaptiveLevel:
		return (parentAxis + 1) % len(t.origin)
	case pointCount >= minExplicitPointCount:
		return checkCount("a k-d tree's axis", uint64(t.axes.readBits(4)), len(t.origin)-1)
	}
	for i, count := range t.unknownBitCounts {
		if count > t.unknownBitCounts[axis] {
			axis = i
		}
	}
	return axis
}

// readImbalance returns by how much a node's smaller half falls short of pointCount/2.
func (t *kdTree) readImbalance(pointCount uint32) (imbalance uint32) {
	bitCount := bits.Len32(pointCount) - 1
	if t.countBits == nil {
		return t.counts.readBits(uint32(bitCount))
	}
	for i := range bitCount {
		if imbalance *= 2; t.countBits[min(i, len(t.countBits)-1)].readBit() {
			imbalance++
		}
	}
	return imbalance
}

func (t *kdTree) decodeNode(pointCount uint32, parentAxis int) {
	if pointCount == 0 {
		return
	}
	axis := t.readAxis(pointCount, parentAxis)
	if isFull := t.unknownBitCounts[axis] == 0; isFull || pointCount <= 2 {
		for range pointCount {
			t.coordinates = append(t.coordinates, t.origin...)
			point := t.coordinates[len(t.coordinates)-len(t.origin):]
			for i := 0; i < len(point) && !isFull; i++ {
				point[axis] |= t.lowBits.readBits(t.unknownBitCounts[axis])
				if axis++; axis == len(point) {
					axis = 0
				}
			}
		}
		return
	}
	lowerCount := pointCount/2 - uint32(checkCount("a k-d tree's imbalance", uint64(t.readImbalance(pointCount)), int(pointCount/2)))
	if 2*lowerCount != pointCount && t.largerHalves.readBits(1) == 0 {
		lowerCount = pointCount - lowerCount
	}
	t.unknownBitCounts[axis]--
	t.origin[axis] ^= 1 << t.unknownBitCounts[axis]
	t.decodeNode(pointCount-lowerCount, axis)
	t.origin[axis] ^= 1 << t.unknownBitCounts[axis]
	t.decodeNode(lowerCount, axis)
	t.unknownBitCounts[axis]++
}
