package draco

import (
	"math"

	"github.com/sinew/sinew/internal/core/slicecast"
)

// The encodings of an attribute's values.
const (
	rawEncoding = iota
	integerEncoding
	quantizedEncoding
	normalEncoding
)

// A dataType is int8, uint8, int16, uint16, int32 or uint32, from 1 to 6, or float32Type.
type dataType byte

const float32Type dataType = 9

func (t dataType) getSize() int   { return min(1<<((t-1)/2), 4) }
func (t dataType) isSigned() bool { return t != float32Type && t%2 == 1 }

// An attribute is an Attribute that is being decoded.
type attribute struct {
	Attribute
	isPosition bool
	dataType   dataType
	encoding   int
	traversal  *traversal // nil if the values are in the order of the points
	values     []int32    // as stored: before dequantization, and with two components for a normal
}

// The limits are far above what glTF uses, and bound the work for a corrupt header.
const maxAttributeCount, maxAttributeWidth = 255, 16

func (d *Decoder) decodeAttributes(isKDTree bool) {
	in := &d.input
	groups := make([][]attribute, in.readByte())
	traversals := make([]*traversal, len(groups))
	if mesh := d.connectivity; mesh != nil {
		for i := range traversals {
			table, dataID := &mesh.cornerTable, int(int8(in.readByte()))
			if hasSeams := in.readEnum("an attribute's element type", 1) == 1; hasSeams {
				table = mesh.attributeTables[checkCount("an attribute's data ID", uint64(uint8(dataID)), len(mesh.attributeTables)-1)]
			}
			traversals[i] = d.getTraversal(table, in.readEnum("the traversal method", predictionDegreeTraversal))
		}
	}
	attributeCount := 0
	for i := range groups {
		groups[i] = make([]attribute, in.readCount("the attribute count", maxAttributeCount-attributeCount))
		attributeCount += len(groups[i])
		for j := range groups[i] {
			groups[i][j] = in.readAttributeHeader()
			groups[i][j].traversal = traversals[i]
		}
		for j := range groups[i] {
			if !isKDTree {
				groups[i][j].readEncoding(in)
			}
		}
	}
	for _, group := range groups {
		if isKDTree {
			d.decodeKDTreeAttributes(group)
		} else {
			for i := range group {
				d.decodeValues(&group[i])
			}
			for i := range group {
				d.convertValues(&group[i])
			}
		}
		for i := range group {
			d.geometry.Attributes = append(d.geometry.Attributes, group[i].Attribute)
		}
	}
}

func (r *reader) readAttributeHeader() attribute {
	header := r.readBytes(4) // the semantic, the data type, the width, and whether it is normalized
	a := attribute{isPosition: header[0] == 0, dataType: dataType(header[1])}
	a.ID, a.Width = r.readCount("an attribute's ID", math.MaxInt32), int(header[2])
	if a.dataType != float32Type && (a.dataType < 1 || a.dataType > 6) {
		failf("attribute %d has data type %d, expected 1 to 6 (integers of up to 32 bits) or 9 (float32)", a.ID, a.dataType)
	}
	if a.Width < 1 || a.Width > maxAttributeWidth {
		failf("attribute %d has %d components, expected 1 to %d", a.ID, a.Width, maxAttributeWidth)
	}
	return a
}

func (a *attribute) readEncoding(in *reader) {
	a.encoding = in.readEnum("an attribute's encoding", normalEncoding)
	isFloat := a.dataType == float32Type
	if a.encoding != rawEncoding && isFloat == (a.encoding == integerEncoding) || a.encoding == normalEncoding && a.Width != 3 {
		failf("attribute %d has encoding %d, which does not apply to %d components of data type %d", a.ID, a.encoding, a.Width, a.dataType)
	}
}

// decodeValues fills a.values.
func (d *Decoder) decodeValues(a *attribute) {
	in, count, width := &d.input, d.geometry.PointCount, a.Width
	if a.traversal != nil {
		count = len(a.traversal.valueCorners)
	}
	if a.encoding == normalEncoding {
		width = 2
	}
	symbols := d.allocateUninitialized(count, width)
	a.values = slicecast.Cast[int32](symbols)
	if a.encoding == rawEncoding {
		in.readIntegers(symbols, a.dataType.getSize())
		if shift := 32 - 8*a.dataType.getSize(); a.dataType.isSigned() {
			for i, value := range a.values {
				a.values[i] = value << shift >> shift
			}
		}
		return
	}
	method := a.readPredictionMethod(in)
	if isCompressed := in.readByte() != 0; isCompressed {
		d.decodeSymbols(symbols, width)
	} else {
		in.readIntegers(symbols, in.readEnum("an integer's size", 4))
	}
	if a.encoding != normalEncoding || method == noPrediction { // The corrections of normals are unsigned.
		for i, symbol := range symbols {
			a.values[i] = decodeZigzag(symbol)
		}
	}
	d.applyPrediction(a, method)
	if a.isPosition && width == 3 && a.traversal != nil && d.positions == nil {
		d.positions = a
	}
}

// convertValues reads the parameters of an attribute's encoding, and fills its Floats or Integers.
func (d *Decoder) convertValues(a *attribute) {
	count, width := d.geometry.PointCount, a.Width
	var pointValues []uint32
	if a.traversal != nil {
		pointValues = a.traversal.pointValues
	} else {
		if d.identityMap == nil {
			d.identityMap = d.allocateSequence(count)
		}
		pointValues = d.identityMap
	}
	switch a.encoding {
	case quantizedEncoding:
		a.Floats = allocateResult[float32](d, count, width)
		dequantizeValues(&d.input, a, pointValues)
	case normalEncoding:
		a.Floats = allocateResult[float32](d, count, width)
		octahedron := newOctahedron(int(d.input.readByte()))
		normals, values := slicecast.Cast[[3]float32](a.Floats), slicecast.Cast[[2]int32](a.values)
		octahedron.convertToVectors(normals, values, pointValues)
	default:
		integers := allocateResult[int32](d, count, width)
		for point, value := range pointValues {
			from, to := a.values[int(value)*width:][:width], integers[point*width:][:width]
			for i := range to {
				to[i] = from[i]
			}
		}
		if a.dataType == float32Type {
			a.Floats = slicecast.Cast[float32](integers)
		} else {
			a.Integers = integers
		}
	}
}

const maxQuantizationBits = 30

func dequantizeValues(in *reader, a *attribute, pointValues []uint32) {
	var origin [maxAttributeWidth]float32
	width := a.Width
	for i := range width {
		origin[i] = in.readFloat32()
	}
	extent, bitCount := in.readFloat32(), in.readByte()
	if bitCount < 1 || bitCount > maxQuantizationBits {
		failf("attribute %d is quantized to %d bits, expected 1 to %d", a.ID, bitCount, maxQuantizationBits)
	}
	step, values, floats := extent/float32(int32(1)<<bitCount-1), a.values, a.Floats
	for point, value := range pointValues {
		from, to := values[int(value)*width:][:width], floats[point*width:][:width]
		for i, origin := range origin[:width] {
			to[i] = float32(float32(from[i])*step) + origin // The conversion prevents a fused multiply-add.
		}
	}
}
