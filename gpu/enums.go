package gpu

import "cmp"

// convertEnum maps a value of a Go enumeration, whose zero is the default, to webgpu.h's. wgpu-native aborts on an
// unknown value, so one outside the table sets *err.
func convertEnum[T ~uint8](err *error, v T, table ...uint32) uint32 {
	if int(v) >= len(table) {
		*err = cmp.Or(*err, errorf("%T is %d, expected a value in [0, %d]", v, v, len(table)-1))
		return 0
	}
	return table[v]
}

// Compare is a test of a new value against a stored one.
type Compare uint8

// The comparisons. CompareDefault is Less in a depth test, and no comparison in a sampler.
const (
	CompareDefault Compare = iota
	CompareNever
	CompareLess
	CompareEqual
	CompareLessEqual
	CompareGreater
	CompareNotEqual
	CompareGreaterEqual
	CompareAlways
)

func (c Compare) toDriver(err *error) uint32 { return convertEnum(err, c, 0, 1, 2, 3, 4, 5, 6, 7, 8) }

// Filter is how a sampler blends texels or mip levels.
type Filter uint8

// The filters.
const (
	FilterLinear Filter = iota
	FilterNearest
)

func (f Filter) toDriver(err *error) uint32 { return convertEnum(err, f, 2, 1) }

// AddressMode is a sampler's address mode, for coordinates outside 0..1.
type AddressMode uint8

// The wrap modes.
const (
	WrapClamp AddressMode = iota
	WrapRepeat
	WrapMirror
)

func (w AddressMode) toDriver(err *error) uint32 { return convertEnum(err, w, 1, 2, 3) }

// ViewDimension is how a shader sees a texture's layers.
type ViewDimension uint8

// The view dimensions.
const (
	View2D ViewDimension = iota
	View2DArray
	ViewCube
	ViewCubeArray
)

func (v ViewDimension) toDriver(err *error) uint32 { return convertEnum(err, v, 2, 3, 4, 5) }

// Topology is how vertices form primitives.
type Topology uint8

// The topologies. Strips cannot be drawn with an index buffer.
const (
	TriangleList Topology = iota
	TriangleStrip
	LineList
	LineStrip
	PointList
)

func (t Topology) toDriver(err *error) uint32 { return convertEnum(err, t, 4, 5, 2, 3, 1) }

// Cull is the side of triangles that is not drawn.
type Cull uint8

// The cull modes.
const (
	CullNone Cull = iota
	CullFront
	CullBack
)

func (c Cull) toDriver(err *error) uint32 { return convertEnum(err, c, 1, 2, 3) }

// IndexFormat is the width of an index buffer's entries.
type IndexFormat uint8

// The index formats.
const (
	IndexUint32 IndexFormat = iota
	IndexUint16
)

func (f IndexFormat) toDriver(err *error) uint32 { return convertEnum(err, f, 2, 1) }

// BlendFactor scales one term of a blend.
type BlendFactor uint8

// The blend factors.
const (
	BlendZero BlendFactor = iota
	BlendOne
	BlendSrc
	BlendOneMinusSrc
	BlendSrcAlpha
	BlendOneMinusSrcAlpha
	BlendDst
	BlendOneMinusDst
	BlendDstAlpha
	BlendOneMinusDstAlpha
)

func (f BlendFactor) toDriver(err *error) uint32 {
	return convertEnum(err, f, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
}

// BlendOp combines the two terms of a blend.
type BlendOp uint8

// The blend operations.
const (
	BlendAdd BlendOp = iota
	BlendSubtract
	BlendReverseSubtract
	BlendMin
	BlendMax
)

func (o BlendOp) toDriver(err *error) uint32 { return convertEnum(err, o, 1, 2, 3, 4, 5) }

// VertexFormat is the type of a vertex attribute in its buffer.
type VertexFormat uint8

// The vertex formats.
const (
	VertexFloat32 VertexFormat = iota
	VertexFloat32x2
	VertexFloat32x3
	VertexFloat32x4
	VertexUint32
	VertexUint32x2
	VertexUint32x3
	VertexUint32x4
	VertexSint32
	VertexUint8x4
	VertexUnorm8x4
	VertexSnorm8x4
	VertexUint16x2
	VertexUint16x4
	VertexUnorm16x2
	VertexUnorm16x4
	VertexSnorm16x2
	VertexSnorm16x4
	VertexFloat16x2
	VertexFloat16x4
)

func (f VertexFormat) toDriver(err *error) uint32 {
	return convertEnum(err, f, 0x1c, 0x1d, 0x1e, 0x1f, 0x20, 0x21, 0x22, 0x23, 0x24, 3, 9, 0xc, 0xe, 0xf, 0x14, 0x15, 0x17, 0x18, 0x1a, 0x1b)
}
