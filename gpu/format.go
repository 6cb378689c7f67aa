package gpu

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// Format is the type of a texture's texels. The zero value is no format.
type Format uint8

// The formats, under WebGPU's names.
const (
	RGBA8Unorm Format = iota + 1
	RGBA8UnormSrgb
	BGRA8Unorm
	BGRA8UnormSrgb
	R8Unorm
	RG8Unorm
	R16Uint
	R16Float
	RG16Float
	RGBA16Float
	RGBA16Uint
	R32Float
	RG32Float
	RGBA32Float
	R32Uint
	RG32Uint
	RGBA32Uint
	RGB10A2Unorm
	RG11B10Ufloat
	RGB9E5Ufloat
	Depth16Unorm
	Depth24Plus
	Depth32Float

	// The compressed formats have blocks of 4×4 texels. Each needs its feature in Adapter, and a texture whose width and
	// height are multiples of 4. Their rows of data are rows of blocks.
	BC7RGBAUnorm
	BC7RGBAUnormSrgb
	ETC2RGB8Unorm
	ETC2RGB8UnormSrgb
	ETC2RGBA8Unorm
	ETC2RGBA8UnormSrgb
	ASTC4x4Unorm
	ASTC4x4UnormSrgb
)

type formatInfo struct {
	name  string
	value uint32 // in webgpu.h
	size  int
}

var formats = [...]formatInfo{
	RGBA8Unorm:     {"RGBA8Unorm", 0x12, 4},
	RGBA8UnormSrgb: {"RGBA8UnormSrgb", 0x13, 4},
	BGRA8Unorm:     {"BGRA8Unorm", 0x17, 4},
	BGRA8UnormSrgb: {"BGRA8UnormSrgb", 0x18, 4},
	R8Unorm:        {"R8Unorm", 0x1, 1},
	RG8Unorm:       {"RG8Unorm", 0x8, 2},
	R16Uint:        {"R16Uint", 0x5, 2},
	R16Float:       {"R16Float", 0x7, 2},
	RG16Float:      {"RG16Float", 0x11, 4},
	RGBA16Float:    {"RGBA16Float", 0x22, 8},
	RGBA16Uint:     {"RGBA16Uint", 0x20, 8},
	R32Float:       {"R32Float", 0xc, 4},
	RG32Float:      {"RG32Float", 0x1d, 8},
	RGBA32Float:    {"RGBA32Float", 0x23, 16},
	R32Uint:        {"R32Uint", 0xd, 4},
	RG32Uint:       {"RG32Uint", 0x1e, 8},
	RGBA32Uint:     {"RGBA32Uint", 0x24, 16},
	RGB10A2Unorm:   {"RGB10A2Unorm", 0x1a, 4},
	RG11B10Ufloat:  {"RG11B10Ufloat", 0x1b, 4},
	RGB9E5Ufloat:   {"RGB9E5Ufloat", 0x1c, 4},
	Depth16Unorm:   {"Depth16Unorm", 0x27, 2},
	Depth24Plus:    {"Depth24Plus", 0x28, 4},
	Depth32Float:   {"Depth32Float", 0x2a, 4},

	BC7RGBAUnorm:       {"BC7RGBAUnorm", 0x38, 16},
	BC7RGBAUnormSrgb:   {"BC7RGBAUnormSrgb", 0x39, 16},
	ETC2RGB8Unorm:      {"ETC2RGB8Unorm", 0x3a, 8},
	ETC2RGB8UnormSrgb:  {"ETC2RGB8UnormSrgb", 0x3b, 8},
	ETC2RGBA8Unorm:     {"ETC2RGBA8Unorm", 0x3e, 16},
	ETC2RGBA8UnormSrgb: {"ETC2RGBA8UnormSrgb", 0x3f, 16},
	ASTC4x4Unorm:       {"ASTC4x4Unorm", 0x44, 16},
	ASTC4x4UnormSrgb:   {"ASTC4x4UnormSrgb", 0x45, 16},
}

// getInfo returns the format's entry in formats, which is zero for an invalid format.
func (f Format) getInfo() formatInfo { return formats[driver.Select(int(f) < len(formats), f, 0)] }

func (f Format) String() string { return cmp.Or(f.getInfo().name, fmt.Sprintf("Format(%d)", uint8(f))) }

// Size returns the bytes in one texel, or in one block of a compressed format.
func (f Format) Size() int { return f.getInfo().size }

// getBlockSide returns the width and height of a block in texels.
func (f Format) getBlockSide() int { return driver.Select(f >= BC7RGBAUnorm, 4, 1) }

// measureRows returns the length in bytes and the number of the rows of data in one layer of a region.
func (f Format) measureRows(r Region) (rowBytes, rowCount int) {
	side := f.getBlockSide()
	return (r.Width + side - 1) / side * f.Size(), (r.Height + side - 1) / side
}

// IsSRGB reports whether the GPU encodes linear values to sRGB on writing, and decodes them on reading.
func (f Format) IsSRGB() bool { return strings.HasSuffix(f.getInfo().name, "Srgb") }

func (f Format) toDriver(err *error) uint32 {
	if f.getInfo().value == 0 {
		*err = cmp.Or(*err, errorf("Format is %v, expected one of the Format constants", f))
	}
	return f.getInfo().value
}
