//go:build !wasm

package native

import "github.com/sinew/sinew/gpu/internal/driver"

// The values and structures of webgpu.h and wgpu.h that are not part of the contract. Blank fields stay zero.

const (
	cSuccess               = 1
	cErrorOutOfMemory      = 3
	cAllowProcessEvents    = 2
	cFeatureLevelCore      = 2
	cLowPower              = 1
	cHighPerformance       = 2
	cAdapterDiscrete       = 1
	cAdapterCPU            = 3
	cFeatureTimestampQuery = 3
	cFeatureBC             = 4
	cFeatureETC2           = 6
	cFeatureASTC           = 7
	cInstanceExtrasType    = 0x30006
	cBackendsPrimary       = 0x2d
	cCompilerFXC           = 1
	cCompilerDXC           = 2
	cFlagDebug             = 1
	cFlagValidation        = 2
	cFlagDiscardHalLabels  = 4
)

var backendNames = map[uint32]string{4: "D3D12", 5: "Metal", 6: "Vulkan"}

// instanceBackends contains the flag that enables each back end in an instance.
var instanceBackends = map[string]uint64{"Vulkan": 1 << 0, "Metal": 1 << 2, "D3D12": 1 << 3}

type cCallbackInfo struct {
	_                   uintptr
	mode                uint32
	callback, userdata1 uintptr
	_                   uintptr
}

type cErrorCallbackInfo struct {
	_                   uintptr
	callback, userdata1 uintptr
	_                   uintptr
}

type cInstanceDescriptor struct {
	nextInChain *cInstanceExtras
	_           [3]uint64
}

type cInstanceExtras struct {
	chain              driver.ChainedStruct
	backends, flags    uint64
	dx12ShaderCompiler uint32
	_                  [3]uint32
	dxcPath            driver.String
	_                  [3]uint64
}

type cAdapterOptions struct {
	_                                                   uintptr
	featureLevel, powerPreference, forceFallbackAdapter uint32
	_                                                   uint32
	_                                                   uintptr
}

type cAdapterInfo struct {
	_                        uintptr
	_, _                     driver.String
	device, description      driver.String
	backendType, adapterType uint32
	_, _                     uint32
}

// cLimits has a field of the same name for each of driver.Limits.
type cLimits struct {
	_                                                                uintptr
	_, MaxTextureDimension2D, _, MaxTextureArrayLayers               uint32
	MaxBindGroups                                                    uint32
	_                                                                [4]uint32
	MaxSampledTexturesPerShaderStage, MaxSamplersPerShaderStage      uint32
	MaxStorageBuffersPerShaderStage, _                               uint32
	MaxUniformBuffersPerShaderStage                                  uint32
	MaxUniformBufferBindingSize, MaxStorageBufferBindingSize         uint64
	MinUniformBufferOffsetAlignment, MinStorageBufferOffsetAlignment uint32
	MaxVertexBuffers                                                 uint32
	MaxBufferSize                                                    uint64
	_                                                                [5]uint32
	MaxComputeWorkgroupStorageSize                                   uint32
	MaxComputeInvocationsPerWorkgroup, MaxComputeWorkgroupSizeX      uint32
	_, _, MaxComputeWorkgroupsPerDimension                           uint32
}

type cDeviceDescriptor struct {
	_                           driver.Header
	requiredFeatures            driver.Array[uint32]
	requiredLimits              *cLimits
	_                           driver.Header
	deviceLostCallbackInfo      cCallbackInfo
	uncapturedErrorCallbackInfo cErrorCallbackInfo
}

type cSurfaceCapabilities struct {
	_               uintptr
	_               uint64
	formats         driver.Array[uint32]
	presentModes, _ driver.Array[uint32]
}

type cSurfaceTexture struct {
	_       uintptr
	texture uintptr
	status  uint32
}
