package driver

// Options select a device. The zero value requests the fastest adapter with its own limits.
type Options struct {
	// Backend requires "Vulkan", "D3D12", "Metal" or "WebGPU", in any letter case. If it is empty, Vulkan is preferred
	// where a GPU also has D3D12. The environment variable SINEW_BACKEND overrides it.
	Backend string
	// DefaultLimits restricts the device to WebGPU's default limits, which every adapter meets.
	DefaultLimits bool
	// LowPower prefers an integrated GPU to a discrete one.
	LowPower bool
	// Software requires an adapter that runs on the CPU.
	Software bool
	// Debug enables the driver's validation layers and passes labels to graphics debuggers. It is slow.
	// WebGPU's own validation is always on.
	Debug bool
}

// Adapter describes the hardware behind a device.
type Adapter struct {
	Name, Driver string
	// Backend is "Vulkan", "Metal", "D3D12", or in a browser "WebGPU".
	Backend string
	// Software is true if the adapter runs on the CPU.
	Software bool
	// Discrete is true if it is a card with memory of its own.
	Discrete bool
	// Timestamps is true if a Profiler can time passes.
	Timestamps bool
	// BC, ETC2 and ASTC are true if textures may have the compressed formats of that family.
	BC, ETC2, ASTC bool
}

func (a Adapter) String() string { return a.Name + " (" + a.Backend + ")" }

// Limits are a device's limits, under WebGPU's names. Sizes are in bytes.
type Limits struct {
	MaxBufferSize, MaxStorageBufferBindingSize, MaxUniformBufferBindingSize int
	MinStorageBufferOffsetAlignment, MinUniformBufferOffsetAlignment        int
	MaxBindGroups, MaxVertexBuffers                                         int
	MaxStorageBuffersPerShaderStage, MaxUniformBuffersPerShaderStage        int
	MaxSampledTexturesPerShaderStage, MaxSamplersPerShaderStage             int
	MaxTextureDimension2D, MaxTextureArrayLayers                            int
	MaxComputeWorkgroupsPerDimension, MaxComputeInvocationsPerWorkgroup     int
	MaxComputeWorkgroupSizeX, MaxComputeWorkgroupStorageSize                int
}
