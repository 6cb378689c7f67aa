package rig

import "math/bits"

// A StreamSet lists the attributes of a primitive, besides positions and normals, that follow its pose.
//
// The kernels deform only positions and normals. So a deformed primitive's blocks are followed by as many again for each
// stream, in the order of the bits, and the stream's values are the positions there. shaders/render/streams.wgsl reads them.
type StreamSet uint8

// The streams.
const (
	// TangentStream contains each position plus a multiple of its tangent, so that the difference of the two is the
	// deformed tangent under any affine matrix. A rigid primitive with tangents has this bit, but no further blocks.
	TangentStream StreamSet = 1 << iota
	// The others contain sums of morph offsets, which no joint transforms.
	ColorStream   // red, green and blue
	UVAlphaStream // the first UV set, and alpha
	SecondUVStream

	MorphedAttributeStreams = ColorStream | UVAlphaStream | SecondUVStream
)

// Count returns the number of streams.
func (s StreamSet) Count() int { return bits.OnesCount8(uint8(s)) }
