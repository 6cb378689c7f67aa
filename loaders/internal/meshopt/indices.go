package meshopt

import "encoding/binary"

// A byteReader reads the variable part of an index stream. Past its end it returns zeros and sets truncated.
type byteReader struct {
	data      []byte
	truncated bool
}

func (r *byteReader) next() byte {
	if len(r.data) == 0 {
		r.truncated = true
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// varint reads up to five bytes of LEB128.
func (r *byteReader) varint() (value uint32) {
	for shift := 0; shift < 32; shift += 7 {
		b := r.next()
		if value |= uint32(b&0x7f) << shift; b < 0x80 {
			break
		}
	}
	return value
}

func (r *byteReader) finish() error {
	switch {
	case r.truncated:
		return errTruncated
	case len(r.data) > 0:
		return errTrailingBytes
	}
	return nil
}

func putIndex(dst []byte, stride, i int, index uint32) {
	if stride == 2 {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(index))
	} else {
		binary.LittleEndian.PutUint32(dst[4*i:], index)
	}
}

func decodeIndices(dst, src []byte, stride int) error {
	const header, tail = 0xd1, 4
	data, err := getPayload(src, header, tail)
	if err != nil {
		return err
	}
	r := byteReader{data: data}
	var baselines [2]uint32
	for i := range len(dst) / stride {
		code := r.varint()
		baselines[code&1] += unzigzag(code >> 1)
		putIndex(dst, stride, i, baselines[code&1])
	}
	return r.finish()
}

// fifo contains the last 16 values pushed.
type fifo[T any] struct {
	values [16]T
	pushed uint
}

func (r *fifo[T]) push(value T) {
	r.values[r.pushed%16] = value
	r.pushed++
}

// at returns the value pushed age values before the latest.
func (r *fifo[T]) at(age byte) T { return r.values[(r.pushed-1-uint(age))%16] }

type triangleDecoder struct {
	byteReader
	edges    fifo[[2]uint32]
	vertices fifo[uint32]
	// nextNew is the lowest unused vertex index, and last the latest explicitly encoded one.
	nextNew, last uint32
}

func decodeTriangles(dst, src []byte, stride int) error {
	const header, tail = 0xe1, 16
	data, err := getPayload(src, header, tail)
	if err != nil {
		return err
	}
	triangles, table := len(dst)/stride/3, src[len(src)-tail:]
	if len(data) < triangles {
		return errTruncated
	}
	d := triangleDecoder{byteReader: byteReader{data: data[triangles:]}}
	for i, code := range data[:triangles] {
		var a, b, c uint32
		switch {
		case code < 0xf0:
			a, b, c = d.decodeEdgeTriangle(code>>4, code&15)
		case code < 0xfe:
			a, b, c = d.decodeIsolatedTriangle(false, table[code&15])
		default:
			codes := d.next()
			if codes == 0 {
				d.nextNew = 0
			}
			a, b, c = d.decodeIsolatedTriangle(code == 0xff, codes)
		}
		d.edges.push([2]uint32{c, b})
		d.edges.push([2]uint32{a, c})
		putIndex(dst, stride, 3*i, a)
		putIndex(dst, stride, 3*i+1, b)
		putIndex(dst, stride, 3*i+2, c)
	}
	return d.finish()
}

// A decodeVertex's four bits mean one of these, or else its age among the recent vertices.
const (
	newVertex      = 0
	beforeLast     = 13 // only on an edge
	afterLast      = 14 // only on an edge
	explicitVertex = 15
)

// decodeEdgeTriangle decodes a triangle that shares a recent edge.
func (d *triangleDecoder) decodeEdgeTriangle(age, code byte) (a, b, c uint32) {
	edge := d.edges.at(age)
	switch code {
	case newVertex, explicitVertex:
		c = d.decodeVertex(code)
	case beforeLast:
		d.last--
		c = d.last
	case afterLast:
		d.last++
		c = d.last
	default:
		return edge[0], edge[1], d.vertices.at(code)
	}
	d.vertices.push(c)
	return edge[0], edge[1], c
}

// decodeIsolatedTriangle decodes a triangle that shares no recent edge. codes has four bits each for b and c.
func (d *triangleDecoder) decodeIsolatedTriangle(explicit bool, codes byte) (a, b, c uint32) {
	codeA, codeB, codeC := byte(newVertex), codes>>4, codes&15
	if explicit {
		codeA = explicitVertex
	}
	a, b, c = d.decodeVertex(codeA), d.decodeVertex(codeB), d.decodeVertex(codeC)
	d.edges.push([2]uint32{b, a})
	d.vertices.push(a)
	if codeB == newVertex || codeB == explicitVertex {
		d.vertices.push(b)
	}
	if codeC == newVertex || codeC == explicitVertex {
		d.vertices.push(c)
	}
	return a, b, c
}

func (d *triangleDecoder) decodeVertex(code byte) uint32 {
	switch code {
	case newVertex:
		d.nextNew++
		return d.nextNew - 1
	case explicitVertex:
		d.last += unzigzag(d.varint())
		return d.last
	}
	return d.vertices.at(code - 1)
}
