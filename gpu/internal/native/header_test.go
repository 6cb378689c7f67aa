//go:build !wasm

package native

import (
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest/cheader"
)

func TestStructsMatchTheHeaders(t *testing.T) {
	cheader.CheckStructs(t, map[string]any{
		"BufferMapCallbackInfo": cCallbackInfo{}, "RequestAdapterCallbackInfo": cCallbackInfo{},
		"RequestDeviceCallbackInfo": cCallbackInfo{}, "DeviceLostCallbackInfo": cCallbackInfo{},
		"UncapturedErrorCallbackInfo": cErrorCallbackInfo{}, "InstanceDescriptor": cInstanceDescriptor{},
		"InstanceExtras": cInstanceExtras{}, "RequestAdapterOptions": cAdapterOptions{}, "AdapterInfo": cAdapterInfo{},
		"Limits": cLimits{}, "DeviceDescriptor": cDeviceDescriptor{}, "SurfaceCapabilities": cSurfaceCapabilities{},
		"SurfaceTexture": cSurfaceTexture{},
	}, map[string]string{
		"requiredFeatures": "requiredFeatureCount", "formats": "formatCount", "presentModes": "presentModeCount",
	})
}

func TestConstantsMatchTheHeaders(t *testing.T) {
	values := map[string]any{
		"Status_Success": cSuccess, "ErrorType_OutOfMemory": cErrorOutOfMemory,
		"CallbackMode_AllowProcessEvents": cAllowProcessEvents, "FeatureLevel_Core": cFeatureLevelCore,
		"PowerPreference_LowPower": cLowPower, "PowerPreference_HighPerformance": cHighPerformance, "AdapterType_CPU": cAdapterCPU,
		"FeatureName_TimestampQuery": cFeatureTimestampQuery, "SType_InstanceExtras": cInstanceExtrasType,
		"InstanceBackend_Primary": cBackendsPrimary, "InstanceFlag_Debug": cFlagDebug, "InstanceFlag_Validation": cFlagValidation,
		"InstanceFlag_DiscardHalLabels":    cFlagDiscardHalLabels,
		"FeatureName_TextureCompressionBC": cFeatureBC, "FeatureName_TextureCompressionETC2": cFeatureETC2, "FeatureName_TextureCompressionASTC": cFeatureASTC,
		"Dx12Compiler_Fxc": cCompilerFXC, "Dx12Compiler_Dxc": cCompilerDXC, "InstanceBackend_Vulkan": instanceBackends["Vulkan"],
		"InstanceBackend_Metal": instanceBackends["Metal"], "InstanceBackend_DX12": instanceBackends["D3D12"],
	}
	for value, name := range backendNames {
		values["BackendType_"+name] = value
	}
	cheader.CheckConstants(t, values)
}
