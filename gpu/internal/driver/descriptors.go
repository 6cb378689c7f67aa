//nolint:revive // webgpu.h documents the structure of each name.
package driver

import (
	"strings"
	"unicode/utf8"
	"unsafe"
)

// The structures of webgpu.h, which a test compares with the header field by field. Blank fields are members that
// stay zero, most often nextInChain.

// String is a WGPUStringView.
type String struct {
	Data   *byte
	Length uintptr
}

// NewString views s without copying, unless it must replace invalid UTF-8 or NUL, on which wgpu-native aborts.
// The empty string becomes the null string.
func NewString(s string) String {
	if s == "" {
		return String{Length: WholeSize}
	}
	if !utf8.ValidString(s) || strings.IndexByte(s, 0) >= 0 {
		s = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
	}
	return String{Data: unsafe.StringData(s), Length: uintptr(len(s))}
}

// Select returns the value for a condition.
func Select[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func NewBool(b bool) uint32 { return Select[uint32](b, 1, 0) }

// Array is a count followed by a pointer, which is how webgpu.h passes every array.
type Array[T any] struct {
	Count uintptr
	Items *T
}

func NewArray[T any](s []T) Array[T] { return Array[T]{uintptr(len(s)), unsafe.SliceData(s)} }
func (a Array[T]) Slice() []T        { return unsafe.Slice(a.Items, a.Count) }

// Descriptor is a pointer to a Header, or to a structure that begins with one.
type Descriptor interface{ GetHeader() *Header }

type Header struct {
	NextInChain *ChainedStruct
	Label       String
}

func (h *Header) GetHeader() *Header { return h }

type ChainedStruct struct {
	_     uintptr
	SType uint32
}

type BufferDescriptor struct {
	Header
	Usage, Size      uint64
	MappedAtCreation uint32
}

type Extent3D struct{ Width, Height, DepthOrArrayLayers uint32 }

type TextureDescriptor struct {
	Header
	Usage                              uint64
	Dimension                          uint32
	Size                               Extent3D
	Format, MipLevelCount, SampleCount uint32
	_                                  Array[uint32]
}

type TextureViewDescriptor struct {
	Header
	Format, Dimension, BaseMipLevel, MipLevelCount uint32
	BaseArrayLayer, ArrayLayerCount, Aspect        uint32
	_                                              uint64
}

type SamplerDescriptor struct {
	Header
	AddressModeU, AddressModeV, AddressModeW uint32
	MagFilter, MinFilter, MipmapFilter       uint32
	_, LodMaxClamp                           float32
	Compare                                  uint32
	MaxAnisotropy                            uint16
}

type ShaderSourceWGSL struct {
	Chain ChainedStruct
	Code  String
}

type BindGroupLayoutEntry struct {
	_          uintptr
	Binding    uint32
	Visibility uint64
	Buffer     struct {
		_                      uintptr
		Type, HasDynamicOffset uint32
		MinBindingSize         uint64
	}
	Sampler struct {
		_    uintptr
		Type uint32
	}
	Texture struct {
		_                                       uintptr
		SampleType, ViewDimension, Multisampled uint32
	}
	StorageTexture struct {
		_                             uintptr
		Access, Format, ViewDimension uint32
	}
}

// LayoutDescriptor describes a bind group layout by its entries, or a pipeline layout by its bind group layouts.
type LayoutDescriptor[T BindGroupLayoutEntry | Handle] struct {
	Header
	Entries Array[T]
}

type BindGroupEntry struct {
	_                    uintptr
	Binding              uint32
	Buffer               Handle
	Offset, Size         uint64
	Sampler, TextureView Handle
}

type BindGroupDescriptor struct {
	Header
	Layout  Handle
	Entries Array[BindGroupEntry]
}

type ConstantEntry struct {
	_     uintptr
	Key   String
	Value float64
}

// ProgrammableStage also begins the vertex and fragment states.
type ProgrammableStage struct {
	_          uintptr
	Module     Handle
	EntryPoint String
	Constants  Array[ConstantEntry]
}

type ComputePipelineDescriptor struct {
	Header
	Layout  Handle
	Compute ProgrammableStage
}

type VertexAttribute struct {
	Format         uint32
	Offset         uint64
	ShaderLocation uint32
}

type VertexBufferLayout struct {
	StepMode    uint32
	ArrayStride uint64
	Attributes  Array[VertexAttribute]
}

type BlendComponent struct{ Operation, SrcFactor, DstFactor uint32 }

type BlendState struct{ Color, Alpha BlendComponent }

type ColorTargetState struct {
	_         uintptr
	Format    uint32
	Blend     *BlendState
	WriteMask uint64
}

type FragmentState struct {
	ProgrammableStage
	Targets Array[ColorTargetState]
}

type StencilFaceState struct{ Compare, FailOp, DepthFailOp, PassOp uint32 }

type DepthStencilState struct {
	_                                       uintptr
	Format, DepthWriteEnabled, DepthCompare uint32
	StencilFront, StencilBack               StencilFaceState
	_, _                                    uint32
	DepthBias                               int32
	DepthBiasSlopeScale, DepthBiasClamp     float32
}

type RenderPipelineDescriptor struct {
	Header
	Layout Handle
	Vertex struct {
		ProgrammableStage
		Buffers Array[VertexBufferLayout]
	}
	Primitive struct {
		_                                   uintptr
		Topology, _, FrontFace, CullMode, _ uint32
	}
	DepthStencil *DepthStencilState
	Multisample  struct {
		_                                   uintptr
		Count, Mask, AlphaToCoverageEnabled uint32
	}
	Fragment *FragmentState
}

type RenderPassColorAttachment struct {
	_               uintptr
	View            Handle
	DepthSlice      uint32
	ResolveTarget   Handle
	LoadOp, StoreOp uint32
	ClearValue      [4]float64
}

type RenderPassDepthStencilAttachment struct {
	View                      Handle
	DepthLoadOp, DepthStoreOp uint32
	DepthClearValue           float32
	DepthReadOnly             uint32
	_                         [4]uint32
}

type PassTimestampWrites struct {
	QuerySet                                       Handle
	BeginningOfPassWriteIndex, EndOfPassWriteIndex uint32
}

type RenderPassDescriptor struct {
	Header
	ColorAttachments       Array[RenderPassColorAttachment]
	DepthStencilAttachment *RenderPassDepthStencilAttachment
	_                      uintptr
	TimestampWrites        *PassTimestampWrites
}

type ComputePassDescriptor struct {
	Header
	TimestampWrites *PassTimestampWrites
}

type QuerySetDescriptor struct {
	Header
	Type, Count uint32
}

// TexelCopyBufferInfo is a WGPUTexelCopyBufferLayout followed by a buffer.
type TexelCopyBufferInfo struct {
	Offset                    uint64
	BytesPerRow, RowsPerImage uint32
	Buffer                    Handle
}

type TexelCopyTextureInfo struct {
	Texture  Handle
	MipLevel uint32
	Origin   [3]uint32
	Aspect   uint32
}

// SurfaceSource is the source of an Xlib, Wayland or Win32 surface. A Metal layer's ends before Window.
type SurfaceSource struct {
	Chain           ChainedStruct
	Display, Window uintptr
}

type SurfaceConfiguration struct {
	_              uintptr
	Device         uintptr // set by the back end
	Format         uint32
	Usage          uint64
	Width, Height  uint32
	_              Array[uint32]
	_, PresentMode uint32
}
