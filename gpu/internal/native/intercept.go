//go:build !wasm

package native

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// wgpu-native aborts the process if its driver fails within a submission, poll, wait, acquisition, resize or the
// device's release, and those are where Vulkan reports a reset. So those Vulkan calls are intercepted. The first failure
// marks the device as lost, and from then on they return what an idle GPU would, until the device is released.

// vkResult is what a Vulkan function returns. Failures are negative.
type vkResult int32

const (
	vkSuccess           vkResult = 0
	vkOutOfHostMemory   vkResult = -1
	vkOutOfDeviceMemory vkResult = -2
	vkDeviceLost        vkResult = -4
	vkSurfaceLost       vkResult = -1000000000
	vkOutOfDate         vkResult = -1000001004
	vkNotCalled         vkResult = math.MaxInt32
)

// vkArgs are the arguments of an intercepted function, padded with undefined words. The first is a device, or belongs to one.
type vkArgs [6]uintptr

// interceptedFunctions lists the functions whose failure is hidden from wgpu-native.
var interceptedFunctions = [...]struct {
	name string
	// simulateSuccess writes the function's outputs and returns its result. It is nil if vkSuccess is enough.
	simulateSuccess func(*vkArgs) vkResult
	// allowsSurfaceErrors is true if wgpu-native handles an outdated or lost surface.
	allowsSurfaceErrors bool
}{
	{name: "vkEndCommandBuffer"},
	{name: "vkQueueSubmit"},
	{name: "vkWaitSemaphores"},
	{name: "vkWaitSemaphoresKHR"},
	{name: "vkWaitForFences"},
	{name: "vkGetFenceStatus"},
	{name: "vkResetFences"},
	{name: "vkGetSemaphoreCounterValue", simulateSuccess: writeOutput[uint64](2, math.MaxUint64)},
	{name: "vkGetSemaphoreCounterValueKHR", simulateSuccess: writeOutput[uint64](2, math.MaxUint64)},
	{name: "vkCreateSwapchainKHR", simulateSuccess: writeOutput[uint64](3, 0)}, // A null handle is valid to destroy.
	{name: "vkGetSwapchainImagesKHR", simulateSuccess: writeOutput[uint32](2, 0)},
	{name: "vkAcquireNextImageKHR", allowsSurfaceErrors: true, simulateSuccess: func(*vkArgs) vkResult { return vkOutOfDate }},
	{name: "vkQueuePresentKHR", allowsSurfaceErrors: true},
}

const interceptedFunctionCount = len(interceptedFunctions)

// writeOutput returns a simulateSuccess that stores value through the pointer args[arg].
func writeOutput[T any](arg int, value T) func(*vkArgs) vkResult {
	return func(args *vkArgs) vkResult {
		*cPointer[T](args[arg]) = value
		return vkSuccess
	}
}

// trampolines are what wgpu-native calls instead of interceptedFunctions. They are assembly, since a Go callback
// would allocate in every frame. Unless a device has failed they call the real function, and return its success.
// In every other case they call onInterceptedCall.
var trampolines [interceptedFunctionCount]uintptr

// trampolineState is the data that trampolines read.
type trampolineState struct {
	failedDevices atomic.Int64
	callback      uintptr
	real          [interceptedFunctionCount]atomic.Uintptr
}

var interception trampolineState

// vulkanDevice is the VkDevice of a device.
type vulkanDevice struct {
	handle, key uintptr // zero for a device whose calls are not intercepted
	failed      atomic.Bool
}

var interceptedDevices sync.Map // dispatch key -> *device

// getDispatchKey returns the key that a device shares with its queues and command buffers, as Vulkan's layers use it.
func getDispatchKey(handle uintptr) uintptr { return *cPointer[uintptr](handle) }

func (d *device) stopInterception() {
	interceptedDevices.CompareAndDelete(d.vulkan.key, d) // A newer device may have the key by now.
	if d.vulkan.failed.Load() {
		interception.failedDevices.Add(-1)
	}
}

// onInterceptedCall returns the result for wgpu-native, given the real function's result or else vkNotCalled.
func onInterceptedCall(index uintptr, result vkResult, args *vkArgs) vkResult {
	function := &interceptedFunctions[index]
	value, _ := interceptedDevices.Load(getDispatchKey(args[0]))
	d, _ := value.(*device) // Another binding in this process may have devices too.
	if d == nil || !d.vulkan.failed.Load() {
		if result == vkNotCalled {
			result = vkResult(callC(interception.real[index].Load(), args[:]...))
		}
		if d == nil || result >= vkSuccess || function.allowsSurfaceErrors && (result == vkOutOfDate || result == vkSurfaceLost) {
			return result
		}
		d.markDeviceLost(function.name, result)
	}
	if function.simulateSuccess != nil {
		return function.simulateSuccess(args)
	}
	return vkSuccess
}

func (d *device) markDeviceLost(function string, result vkResult) {
	if d.vulkan.failed.Swap(true) {
		return
	}
	interception.failedDevices.Add(1)
	switch result {
	case vkOutOfHostMemory, vkOutOfDeviceMemory:
		d.lostError.put(fmt.Errorf("%w: %w in %s", driver.ErrDeviceLost, driver.ErrOutOfMemory, function))
	case vkDeviceLost:
		d.lostError.put(fmt.Errorf("%w: the driver reported this in %s, as it does once the GPU has hung, been reset or been removed", driver.ErrDeviceLost, function))
	default:
		d.lostError.put(fmt.Errorf("%w: %s failed with VkResult %d", driver.ErrDeviceLost, function, result))
	}
	// wgpu-native will free resources that appear idle, but a device that is only out of memory is still executing.
	callC(loader.waitIdle.Load(), d.vulkan.handle)
}

// wgpu-native resolves vkGetInstanceProcAddr through the system, and every other Vulkan function through that.
// Wrapping each resolver in turn gives it the trampolines. Nothing else in the process is affected.

// loader contains the real functions. They serve every instance, as they only dispatch on their first argument, but may
// change address after the last instance is destroyed.
var loader struct {
	getInstanceProcAddr, getDeviceProcAddr, createDevice, waitIdle atomic.Uintptr
}

// openingDevice is the device for which wgpu-native is creating a VkDevice, under openingMutex.
var (
	openingDevice atomic.Pointer[device]
	openingMutex  sync.Mutex
)

// installInterception takes a function of wgpu-native, by which it finds the library in memory.
func installInterception(function uintptr) error {
	interception.callback = purego.NewCallback(func(index, result uintptr, args *vkArgs) uintptr {
		return uintptr(onInterceptedCall(index, vkResult(result), args))
	})
	createDevice := purego.NewCallback(func(adapter, info, allocator, output uintptr) uintptr {
		result := callC(loader.createDevice.Load(), adapter, info, allocator, output)
		if d := openingDevice.Load(); d != nil && vkResult(result) == vkSuccess {
			d.vulkan.handle = *cPointer[uintptr](output)
			d.vulkan.key = getDispatchKey(d.vulkan.handle)
			interceptedDevices.Store(d.vulkan.key, d)
		}
		return result
	})
	getDeviceProcAddr := wrapResolver(&loader.getDeviceProcAddr, func(_, found uintptr, name string) uintptr {
		for i := range interceptedFunctions {
			if interceptedFunctions[i].name == name && interception.real[i].Load() != 0 {
				return trampolines[i]
			}
		}
		return found
	})
	getInstanceProcAddr := wrapResolver(&loader.getInstanceProcAddr, func(instance, found uintptr, name string) uintptr {
		switch name {
		case "vkCreateDevice":
			loader.createDevice.Store(found)
			return createDevice
		case "vkGetDeviceProcAddr":
			loader.getDeviceProcAddr.Store(found)
			storeLoaderFunction(&loader.waitIdle, instance, "vkDeviceWaitIdle")
			for i := range interceptedFunctions {
				storeLoaderFunction(&interception.real[i], instance, interceptedFunctions[i].name)
			}
			return getDeviceProcAddr
		}
		return found
	})
	getSymbol := new(atomic.Uintptr)
	return replaceSymbolResolver(function, getSymbol, wrapResolver(getSymbol, func(_, found uintptr, name string) uintptr {
		if name != "vkGetInstanceProcAddr" {
			return found
		}
		loader.getInstanceProcAddr.Store(found)
		return getInstanceProcAddr
	}))
}

// wrapResolver wraps a function that looks up another by name. replace returns the address to use instead.
func wrapResolver(resolver *atomic.Uintptr, replace func(owner, found uintptr, name string) uintptr) uintptr {
	return purego.NewCallback(func(owner, name uintptr) uintptr {
		found := callC(resolver.Load(), owner, name)
		if found == 0 {
			return 0
		}
		return replace(owner, found, readSymbolName(name))
	})
}

// storeLoaderFunction stores a function of the loader, unless this instance lacks it: another may be using it.
func storeLoaderFunction(destination *atomic.Uintptr, instance uintptr, name string) {
	if found := callC(loader.getInstanceProcAddr.Load(), instance, uintptr(unsafe.Pointer(unsafe.StringData(name+"\x00")))); found != 0 {
		destination.Store(found)
	}
}
