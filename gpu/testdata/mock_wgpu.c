// A mock of wgpu-native, to test calling conventions on platforms where the real one cannot be run. It is built
// against the real header, draws nothing, and reports the arguments that it was given as WebGPU errors.
// .ci/test-abi supplies the remaining functions, which only return a handle.
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wgpu.h"

#define HANDLE(type, n) ((type)(UINT64_C(0x7e5700000000) + (n)))
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s: not %s\n", __func__, #condition), exit(1)))

#include "mock_vulkan.h"

static WGPUUncapturedErrorCallbackInfo on_error;
static WGPUDeviceLostCallbackInfo on_lost;
static WGPUBufferMapCallbackInfo on_mapped;
static int uses_vulkan, is_lost; // The low-power adapter represents Direct3D 12, whose calls are not intercepted.
static uint64_t ticks[512] = {1000, 1400};
static WGPUDevice device = HANDLE(WGPUDevice, 2);

// Views are not terminated, so each text continues past its length.
static WGPUStringView view_until_bar(const char *text) { return (WGPUStringView){text, strcspn(text, "|")}; }

static void report(const char *format, ...) {
	char text[200];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof text - 2, format, args);
	va_end(args);
	on_error.callback(&device, WGPUErrorType_Validation, view_until_bar(strcat(text, "|")), on_error.userdata1, on_error.userdata2);
}

uint32_t wgpuGetVersion(void) { return 0x1b000400; }

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance, const WGPURequestAdapterOptions *options, WGPURequestAdapterCallbackInfo info) {
	REQUIRE(info.nextInChain == NULL && info.mode == WGPUCallbackMode_AllowProcessEvents && info.userdata2 == NULL);
	uses_vulkan = options->powerPreference != WGPUPowerPreference_LowPower;
	is_lost = 0;
	if (options->forceFallbackAdapter) {
		info.callback(WGPURequestAdapterStatus_Unavailable, NULL, view_until_bar("no fallback here|"), info.userdata1, info.userdata2);
	} else {
		info.callback(WGPURequestAdapterStatus_Success, HANDLE(WGPUAdapter, 1), (WGPUStringView){(char *)1, 0}, info.userdata1, info.userdata2);
	}
	return (WGPUFuture){0};
}

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo *info) {
	REQUIRE(adapter == HANDLE(WGPUAdapter, 1));
	*info = (WGPUAdapterInfo){.device = view_until_bar("Mock GPU|"), .description = view_until_bar("none|"), .backendType = WGPUBackendType_Metal, .deviceID = 77};
	return WGPUStatus_Success;
}

void wgpuAdapterInfoFreeMembers(WGPUAdapterInfo info) { REQUIRE(info.nextInChain == NULL && info.device.length == 8 && info.deviceID == 77); }

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *desc, WGPURequestDeviceCallbackInfo info) {
	if (uses_vulkan) open_vulkan();
	on_error = desc->uncapturedErrorCallbackInfo;
	on_lost = desc->deviceLostCallbackInfo;
	info.callback(WGPURequestDeviceStatus_Success, device, (WGPUStringView){0}, info.userdata1, info.userdata2);
	return (WGPUFuture){0};
}

WGPUStatus wgpuDeviceGetLimits(WGPUDevice d, WGPULimits *limits) {
	REQUIRE(d == device);
	*limits = (WGPULimits){.maxBufferSize = UINT64_C(1) << 40, .maxTextureDimension2D = 4096};
	return WGPUStatus_Success;
}

// Like wgpu-native, this ends the process if the driver reports a loss while the release waits for the device.
void wgpuDeviceRelease(WGPUDevice d) { REQUIRE(uses_vulkan || !is_lost); }

void wgpuDeviceDestroy(WGPUDevice d) {
	is_lost = 1;
	on_lost.callback(&device, WGPUDeviceLostReason_Destroyed, view_until_bar("unplugged|"), on_lost.userdata1, on_lost.userdata2);
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size, WGPUBufferMapCallbackInfo info) {
	REQUIRE(mode == WGPUMapMode_Read && offset == 0 && info.mode == WGPUCallbackMode_AllowProcessEvents);
	if (size > sizeof ticks) {
		info.callback(WGPUMapAsyncStatus_Error, view_until_bar("too large|"), info.userdata1, info.userdata2);
	} else {
		on_mapped = info;
	}
	return (WGPUFuture){0};
}

WGPUBool wgpuDevicePoll(WGPUDevice d, WGPUBool wait, const WGPUSubmissionIndex *index) {
	vk_is_reset |= wait; // So Close encounters a reset too.
	if (uses_vulkan) poll_vulkan();
	if (on_mapped.callback) on_mapped.callback(WGPUMapAsyncStatus_Success, view_until_bar("|"), on_mapped.userdata1, on_mapped.userdata2);
	on_mapped.callback = NULL;
	return 1;
}

const void *wgpuBufferGetConstMappedRange(WGPUBuffer buffer, size_t offset, size_t size) { return ticks; }

float wgpuQueueGetTimestampPeriod(WGPUQueue queue) { return 2.5f; }

void wgpuRenderPassEncoderSetViewport(WGPURenderPassEncoder pass, float x, float y, float width, float height, float min_depth, float max_depth) {
	REQUIRE(pass == HANDLE(WGPURenderPassEncoder, 3));
	report("viewport %g %g %g %g %g %g", x, y, width, height, min_depth, max_depth);
}

WGPURenderPassEncoder wgpuCommandEncoderBeginRenderPass(WGPUCommandEncoder encoder, const WGPURenderPassDescriptor *desc) {
	return HANDLE(WGPURenderPassEncoder, 3);
}

void wgpuRenderPassEncoderDrawIndexed(WGPURenderPassEncoder pass, uint32_t indices, uint32_t instances, uint32_t first, int32_t base, uint32_t instance) {
	report("draw %u %u %u %d %u", indices, instances, first, base, instance);
}

void wgpuCommandEncoderCopyBufferToBuffer(WGPUCommandEncoder encoder, WGPUBuffer src, uint64_t from, WGPUBuffer dst, uint64_t to, uint64_t size) {
	if (size > sizeof ticks) report("copy %" PRIx64 " %" PRIx64 " %" PRIx64, from, to, size);
}

static char surface_source[100];

WGPUSurface wgpuInstanceCreateSurface(WGPUInstance instance, const WGPUSurfaceDescriptor *desc) {
	const void *chain = desc->nextInChain;
	const WGPUSurfaceSourceXlibWindow *xlib = chain;
	const WGPUSurfaceSourceWaylandSurface *wayland = chain;
	const WGPUSurfaceSourceWindowsHWND *win32 = chain;
	const WGPUSurfaceSourceMetalLayer *metal = chain;
#define DESCRIBE(name, a, b) sprintf(surface_source, name " %" PRIx64 " %" PRIx64, (uint64_t)(a), (uint64_t)(b))
	switch (desc->nextInChain->sType) {
	case WGPUSType_SurfaceSourceXlibWindow: DESCRIBE("xlib", xlib->display, xlib->window); break;
	case WGPUSType_SurfaceSourceWaylandSurface: DESCRIBE("wayland", wayland->display, wayland->surface); break;
	case WGPUSType_SurfaceSourceWindowsHWND: DESCRIBE("win32", win32->hinstance, win32->hwnd); break;
	case WGPUSType_SurfaceSourceMetalLayer: DESCRIBE("metal", 0, metal->layer); break;
	default: REQUIRE(!"a known source");
	}
	return HANDLE(WGPUSurface, 4);
}

static const WGPUTextureFormat format = WGPUTextureFormat_BGRA8UnormSrgb;

WGPUStatus wgpuSurfaceGetCapabilities(WGPUSurface surface, WGPUAdapter adapter, WGPUSurfaceCapabilities *caps) {
	*caps = (WGPUSurfaceCapabilities){.formatCount = 1, .formats = &format, .alphaModes = (void *)&format};
	return WGPUStatus_Success;
}

void wgpuSurfaceCapabilitiesFreeMembers(WGPUSurfaceCapabilities caps) { REQUIRE(caps.formats == &format && caps.alphaModes == (void *)&format); }

void wgpuSurfaceConfigure(WGPUSurface surface, const WGPUSurfaceConfiguration *config) {
	report("%s %ux%u", surface_source, config->width, config->height);
}
