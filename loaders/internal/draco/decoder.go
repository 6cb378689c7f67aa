package draco

import "fmt"

// Geometry is a decoded mesh or point cloud.
type Geometry struct {
	PointCount int
	Indices    []uint32 // three for each triangle; nil for a point cloud
	Attributes []Attribute
}

// An Attribute has Width components for each point, in either Floats or Integers.
type Attribute struct {
	ID, Width int
	Floats    []float32
	Integers  []int32 // unsigned 32-bit components keep their bits
}

// A Decoder reuses its scratch memory from one call to the next. It is not safe for concurrent use.
type Decoder struct {
	// Reserve is called before each allocation of count × size bytes. An error from it ends the decoding.
	Reserve func(count, size int64) error

	scratch      []scratchBlock
	scratchBytes int64

	input                    reader
	symbolRanges, rangeIndex []uint32 // scratch memory that successive symbol streams share
	identityMap              []uint32 // by point, for attributes without a traversal
	geometry                 Geometry
	connectivity             *connectivity // nil unless the method is Edgebreaker
	positions                *attribute    // the integer positions that normals and UVs are predicted from, once decoded
}

// ScratchBytes returns how many of the reserved bytes belong to the decoder instead of its results.
func (d *Decoder) ScratchBytes() int64 { return d.scratchBytes }

// A decodeError is the panic value with which any depth of the decoder returns an error from Decode.
type decodeError struct{ error }

func failf(format string, args ...any) { panic(decodeError{fmt.Errorf(format, args...)}) }

// Decode decodes data. The result refers to neither data nor the decoder.
func (d *Decoder) Decode(data []byte) (geometry Geometry, err error) {
	defer func() {
		cause := recover()
		if failure, ok := cause.(decodeError); ok {
			err = failure.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	*d = Decoder{Reserve: d.Reserve, scratch: d.scratch, scratchBytes: d.scratchBytes, input: reader{data: data}}
	for i := range d.scratch {
		d.scratch[i].usedWords = 0
	}
	isMesh, isSequential := d.readHeader()
	switch {
	case !isMesh:
		d.geometry.PointCount = checkCount("the point count", uint64(d.input.readUint32()), maxElementCount)
	case isSequential:
		d.decodeSequentialIndices()
	default:
		d.decodeEdgebreaker()
	}
	d.decodeAttributes(!isMesh && !isSequential)
	return d.geometry, nil
}

// maxElementCount bounds the faces and the points, so that a corner's index fits in an int32.
const maxElementCount = 1 << 28

func (d *Decoder) readHeader() (isMesh, isSequential bool) {
	in := &d.input
	if signature := in.readBytes(5); string(signature) != "DRACO" {
		failf("the signature is %q, expected \"DRACO\"", signature)
	}
	major, minor := in.readByte(), in.readByte()
	isMesh, isSequential = in.readEnum("the geometry type", 1) == 1, in.readEnum("the encoding method", 1) == 0
	// Version 2.3 changed only the k-d tree encoding of point clouds.
	if isKDTree := !isMesh && !isSequential; major != 2 || minor != 3 && (minor != 2 || isKDTree) {
		failf("the bitstream version is %d.%d, expected 2.3, or 2.2 except for a k-d tree", major, minor)
	}
	if hasMetadata := in.readBytes(2)[1]&0x80 != 0; hasMetadata {
		for range in.readCount("the metadata count", len(in.data)) {
			in.readVarint()
			skipMetadata(in)
		}
		skipMetadata(in)
	}
	return isMesh, isSequential
}

// skipMetadata skips a tree of metadata, whose nodes are stored in preorder. All but the root have a name.
func skipMetadata(in *reader) {
	for pendingCount := uint64(1); ; in.readBytes(uint64(in.readByte())) {
		for range in.readCount("the metadata entry count", len(in.data)) {
			in.readBytes(uint64(in.readByte()))
			in.readBytes(in.readVarint())
		}
		if pendingCount += uint64(in.readCount("the nested metadata count", len(in.data))) - 1; pendingCount == 0 {
			return
		}
	}
}

func (d *Decoder) decodeSequentialIndices() {
	in := &d.input
	faceCount, pointCount := in.readCount("the face count", maxElementCount), in.readCount("the point count", maxElementCount)
	isCompressed := in.readEnum("the index encoding", 1) == 0
	if !isCompressed {
		in.requireBytes(3 * uint64(faceCount))
	}
	indices := allocateResult[uint32](d, faceCount, 3)
	switch {
	case isCompressed:
		d.decodeSymbols(indices, 1)
		var index uint32
		for i, symbol := range indices {
			sign := -(symbol & 1)
			index += (symbol>>1 ^ sign) - sign
			indices[i] = index
		}
	case pointCount < 1<<8:
		in.readIntegers(indices, 1)
	case pointCount < 1<<16:
		in.readIntegers(indices, 2)
	case pointCount < 1<<21:
		for i := range indices {
			indices[i] = uint32(in.readCount("an index", pointCount-1))
		}
	default:
		in.readIntegers(indices, 4)
	}
	for _, index := range indices {
		if index >= uint32(pointCount) {
			failf("an index is %d, expected one in [0, %d)", index, pointCount)
		}
	}
	d.geometry.PointCount, d.geometry.Indices = pointCount, indices
}
