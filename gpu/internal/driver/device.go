package driver

import "unsafe"

// Handle identifies a back end's object. Zero is none. Only the back end that returned it can interpret it.
type Handle = uintptr

// Device is a back end's device and queue. The caller serializes all calls except Compile, passes only live handles
// and valid enumeration values, and may reuse the memory of an argument, other than a Mapping, once the call returns.
//
// Errors may be asynchronous. A method returns an error that the back end detects during the call. One that it
// detects later is returned once, by a later Submit, Poll or Wait, and the handle of an object that failed in this
// way stays safe to use and release. A failed call returns no handle. After a loss, errors wrap ErrDeviceLost.
type Device interface {
	Adapter() Adapter
	Limits() Limits
	// TimestampPeriod returns the nanoseconds per timestamp tick.
	TimestampPeriod() float32

	// Create creates an object. parent is the texture of a view, the encoder of a pass or command buffer, or zero.
	Create(kind Kind, parent Handle, desc Descriptor) (Handle, error)
	// Compile is Create for shader modules and pipelines, and creates all or none. It blocks until its errors are
	// known, and reports invalid WGSL as a *ShaderError. One Compile may run concurrently with the other methods.
	Compile(kind Kind, descs []Descriptor) ([]Handle, error)
	// Release releases the caller's reference. Objects and commands that use the object keep it alive.
	Release(kind Kind, handle Handle) error

	// Record records a command on target, which is an encoder or a pass.
	Record(command Command, target Handle, args Args) error
	// RecordCopy records a copy. src and dst each point to a TexelCopyTextureInfo or a TexelCopyBufferInfo.
	RecordCopy(command Command, encoder Handle, src, dst unsafe.Pointer, size *Extent3D) error
	SetBindGroup(command Command, pass Handle, index uint32, group Handle, offsets []uint32) error
	// SetViewport takes x, y, width, height, minimum depth and maximum depth.
	SetViewport(pass Handle, viewport [6]float32) error

	WriteBuffer(buffer Handle, offset int, data []byte) error
	WriteTexture(dst *TexelCopyTextureInfo, data []byte, layout *TexelCopyBufferInfo, size *Extent3D) error
	// Submit returns the submission's index, which increases from 1, or zero if nothing was submitted.
	Submit(commandBuffer Handle) (submission uint64, err error)
	// Poll delivers the mappings and errors that are ready. It does not block, so a loop around it may never end.
	Poll() error
	// Wait blocks until a submission has finished and the mappings of buffers that no later one uses have
	// completed. Zero means the latest submission.
	Wait(submission uint64) error

	// Map starts to map a buffer whose state the caller has set to MapPending. The back end changes m.State when the
	// mapping completes, during this call or any later one.
	Map(m *Mapping) error
	// GetMappedRange lends the contents of a buffer whose state is Mapped, until Unmap or Release. The slice may be a
	// copy, so what is written to it is guaranteed to reach the buffer only in Unmap. Any goroutine may access it.
	GetMappedRange(m *Mapping) []byte
	// Unmap ends or cancels a mapping. The caller has written at most the first writtenBytes.
	Unmap(m *Mapping, writtenBytes int) error

	// GetSurfaceCapabilities returns the values that ConfigureSurface accepts now.
	GetSurfaceCapabilities(surface Handle) (formats, presentModes []uint32)
	ConfigureSurface(surface Handle, config SurfaceConfiguration) error
	// AcquireTexture returns a KindSurfaceTexture or zero. It stays valid, across blocking calls too, until Present or
	// Release. The status is a WGPUSurfaceGetCurrentTextureStatus.
	AcquireTexture(surface Handle) (texture Handle, status uint32, err error)
	// Present presents and releases texture.
	Present(surface, texture Handle) error

	// LostError returns why the device is lost, or nil. It may be called after Close.
	LostError() error
	// Close releases the device, after the caller has released every object.
	Close()
}

// Kind is a WebGPU object type: an index into Kinds.
type Kind uint8

// Kinds and Commands contain the names in webgpu.h, without their prefix, by which a back end binds its functions.
var (
	Kinds    [][2]string // a type and its constructor
	Commands []string
)

func newKind(typeName, constructor string) Kind {
	Kinds = append(Kinds, [2]string{typeName, constructor})
	return Kind(len(Kinds) - 1)
}

func newCommand(function string) Command {
	Commands = append(Commands, function)
	return Command(len(Commands) - 1)
}

// The kinds, each before those that it refers to. Layouts take a LayoutDescriptor, and others the descriptor of
// their name or else a Header.
var (
	KindRenderPass      = newKind("RenderPassEncoder", "CommandEncoderBeginRenderPass")
	KindComputePass     = newKind("ComputePassEncoder", "CommandEncoderBeginComputePass")
	KindEncoder         = newKind("CommandEncoder", "DeviceCreateCommandEncoder")
	KindCommandBuffer   = newKind("CommandBuffer", "CommandEncoderFinish")
	KindBindGroup       = newKind("BindGroup", "DeviceCreateBindGroup")
	KindRenderPipeline  = newKind("RenderPipeline", "DeviceCreateRenderPipeline")
	KindComputePipeline = newKind("ComputePipeline", "DeviceCreateComputePipeline")
	KindPipelineLayout  = newKind("PipelineLayout", "DeviceCreatePipelineLayout")
	KindBindGroupLayout = newKind("BindGroupLayout", "DeviceCreateBindGroupLayout")
	KindShaderModule    = newKind("ShaderModule", "DeviceCreateShaderModule") // chains a ShaderSourceWGSL
	KindSampler         = newKind("Sampler", "DeviceCreateSampler")
	KindTextureView     = newKind("TextureView", "TextureCreateView")
	KindTexture         = newKind("Texture", "DeviceCreateTexture")
	KindSurfaceTexture  = newKind("Texture", "SurfaceGetCurrentTexture") // only through AcquireTexture
	KindBuffer          = newKind("Buffer", "DeviceCreateBuffer")
	KindQuerySet        = newKind("QuerySet", "DeviceCreateQuerySet")
	KindSurface         = newKind("Surface", "InstanceCreateSurface") // chains a SurfaceSource
)

// Command is a method of an encoder or pass: an index into Commands.
type Command uint8

// Args are a Command's integers and handles, in webgpu.h's order.
type Args [5]uintptr

// The commands. Device.Record takes those that name no other method.
var (
	ClearBuffer          = newCommand("CommandEncoderClearBuffer")
	CopyBufferToBuffer   = newCommand("CommandEncoderCopyBufferToBuffer")
	CopyBufferToTexture  = newCommand("CommandEncoderCopyBufferToTexture")  // RecordCopy
	CopyTextureToBuffer  = newCommand("CommandEncoderCopyTextureToBuffer")  // RecordCopy
	CopyTextureToTexture = newCommand("CommandEncoderCopyTextureToTexture") // RecordCopy
	ResolveQuerySet      = newCommand("CommandEncoderResolveQuerySet")
	SetRenderPipeline    = newCommand("RenderPassEncoderSetPipeline")
	SetRenderBindGroup   = newCommand("RenderPassEncoderSetBindGroup") // SetBindGroup
	SetVertexBuffer      = newCommand("RenderPassEncoderSetVertexBuffer")
	SetIndexBuffer       = newCommand("RenderPassEncoderSetIndexBuffer")
	SetScissorRect       = newCommand("RenderPassEncoderSetScissorRect")
	Draw                 = newCommand("RenderPassEncoderDraw")
	DrawIndexed          = newCommand("RenderPassEncoderDrawIndexed")
	DrawIndirect         = newCommand("RenderPassEncoderDrawIndirect")
	DrawIndexedIndirect  = newCommand("RenderPassEncoderDrawIndexedIndirect")
	EndRenderPass        = newCommand("RenderPassEncoderEnd")
	SetComputePipeline   = newCommand("ComputePassEncoderSetPipeline")
	SetComputeBindGroup  = newCommand("ComputePassEncoderSetBindGroup") // SetBindGroup
	Dispatch             = newCommand("ComputePassEncoderDispatchWorkgroups")
	DispatchIndirect     = newCommand("ComputePassEncoderDispatchWorkgroupsIndirect")
	EndComputePass       = newCommand("ComputePassEncoderEnd")
)

// Mapping is the map state of a whole buffer. Its address does not change.
type Mapping struct {
	Buffer Handle
	Size   int
	Mode   uint32 // MapModeRead, MapModeWrite, or zero if the buffer can be mapped only at creation
	State  uint32 // Unmapped, MapPending, Mapped, or the WGPUMapAsyncStatus of a failure
}
