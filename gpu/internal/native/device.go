//go:build !wasm

package native

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// device implements driver.Device, which documents its methods.
type device struct {
	caller
	id                               uintptr
	instance, adapter, handle, queue uintptr
	requestedHandle                  uintptr // the last adapter or device that a callback delivered
	info                             driver.Adapter
	limits                           driver.Limits
	usesFXC                          bool
	pendingMaps                      []*driver.Mapping // keeps alive the states that a callback may still write

	// Calls are serialized, so pendingError belongs to the last one. lostError is never cleared.
	pendingError, pendingCompileError, lostError errorSlot
	// nativeLost is true once wgpu-native itself regards the device as lost, which the interception prevents.
	nativeLost atomic.Bool
	vulkan     vulkanDevice
}

var lastDeviceID atomic.Uintptr

// Open loads wgpu-native and opens a device.
func Open(options driver.Options) (driver.Device, error) {
	if err := loadLibrary(); err != nil {
		return nil, err
	}
	d := &device{id: lastDeviceID.Add(1)}
	devicesByID.Store(d.id, d)
	err := d.openAdapter(options)
	if err == nil {
		err = d.openDevice(options)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

var driverAdvice = map[string]string{
	"linux":   "install a Vulkan driver (on Debian, mesa-vulkan-drivers has one that needs no GPU)",
	"windows": "install a graphics driver with Direct3D 12 or Vulkan",
	"darwin":  "this needs a Mac with Metal",
}

func (d *device) openAdapter(options driver.Options) (err error) {
	// Flags of zero would select the library's defaults, which in some builds include validation layers.
	flags := driver.Select[uint64](options.Debug, cFlagDebug|cFlagValidation, cFlagDiscardHalLabels)
	extras := &cInstanceExtras{chain: driver.ChainedStruct{SType: cInstanceExtrasType}, flags: flags}
	// wgpu sorts adapters by type alone, stably, and lists Vulkan's first.
	extras.backends = cmp.Or(instanceBackends[options.Backend], cBackendsPrimary)
	dxcPath := findDXC()
	extras.dxcPath, extras.dx12ShaderCompiler = driver.NewString(dxcPath), driver.Select[uint32](dxcPath != "", cCompilerDXC, cCompilerFXC)
	d.instance = d.call(wgpu.CreateInstance, d.pin(&cInstanceDescriptor{nextInChain: extras}))

	requested := &cAdapterOptions{featureLevel: cFeatureLevelCore, forceFallbackAdapter: driver.NewBool(options.Software)}
	requested.powerPreference = driver.Select[uint32](options.LowPower, cLowPower, cHighPerformance)
	if d.adapter, err = d.requestHandle(wgpu.InstanceRequestAdapter, d.instance, d.pin(requested)); err != nil {
		return fmt.Errorf("%w: %s: %w", driver.ErrNoAdapter, driverAdvice[runtime.GOOS], err)
	}

	info := new(cAdapterInfo)
	d.call(wgpu.AdapterGetInfo, d.adapter, d.pin(info))
	d.info = driver.Adapter{
		Name: copyStringView(&info.device), Driver: copyStringView(&info.description),
		Backend: backendNames[info.backendType], Software: info.adapterType == cAdapterCPU, Discrete: info.adapterType == cAdapterDiscrete,
	}
	d.usesFXC = d.info.Backend == "D3D12" && dxcPath == ""
	for feature, isPresent := range d.getOptionalFeatures() {
		*isPresent = uint32(d.call(wgpu.AdapterHasFeature, d.adapter, uintptr(feature))) != 0
	}
	d.callByValue(wgpu.AdapterInfoFreeMembers, info)
	return nil
}

// getOptionalFeatures returns the features that the device gets if the adapter has them, with the flag of each.
func (d *device) getOptionalFeatures() map[uint32]*bool {
	return map[uint32]*bool{
		cFeatureTimestampQuery: &d.info.Timestamps, cFeatureBC: &d.info.BC, cFeatureETC2: &d.info.ETC2, cFeatureASTC: &d.info.ASTC,
	}
}

func (d *device) openDevice(options driver.Options) (err error) {
	limits := new(cLimits)
	if options.DefaultLimits {
		// All ones is "undefined", for which WebGPU uses its default. The first word is nextInChain.
		words := unsafe.Slice((*uint64)(unsafe.Pointer(limits)), unsafe.Sizeof(*limits)/8)
		for i := 1; i < len(words); i++ {
			words[i] = ^uint64(0)
		}
	} else {
		d.call(wgpu.AdapterGetLimits, d.adapter, d.pin(limits))
	}
	desc := &cDeviceDescriptor{
		requiredLimits:              limits,
		deviceLostCallbackInfo:      cCallbackInfo{mode: cAllowProcessEvents, callback: lossCallback, userdata1: d.id},
		uncapturedErrorCallbackInfo: cErrorCallbackInfo{callback: errorCallback, userdata1: d.id},
	}
	var features []uint32
	for feature, isPresent := range d.getOptionalFeatures() {
		if *isPresent {
			features = append(features, feature)
		}
	}
	desc.requiredFeatures = driver.NewArray(features)
	openingMutex.Lock()
	defer openingMutex.Unlock()
	openingDevice.Store(d)
	defer openingDevice.Store(nil)
	if d.handle, err = d.requestHandle(wgpu.AdapterRequestDevice, d.adapter, d.pin(desc)); err != nil {
		return fmt.Errorf("opening %v: %w", d.info, err)
	}
	d.queue = d.call(wgpu.DeviceGetQueue, d.handle)
	d.call(wgpu.DeviceGetLimits, d.handle, d.pin(limits))
	for field, value := range reflect.ValueOf(&d.limits).Elem().Fields() {
		limit := reflect.ValueOf(*limits).FieldByName(field.Name).Uint()
		value.SetInt(int64(min(limit, 1<<48))) // Some drivers report more than an int can represent.
	}
	return nil
}

// requestHandle requests an adapter or a device. wgpu-native calls back before it returns.
func (d *device) requestHandle(function, parent, desc uintptr) (uintptr, error) {
	d.callByValue(function, &cCallbackInfo{mode: cAllowProcessEvents, callback: requestCallback, userdata1: d.id}, parent, desc)
	return d.requestedHandle, cmp.Or(d.pendingError.take(), d.LostError())
}

func (d *device) Adapter() driver.Adapter  { return d.info }
func (d *device) Limits() driver.Limits    { return d.limits }
func (d *device) TimestampPeriod() float32 { return getTimestampPeriod(d.queue) }

// hasRetainedInstance is set by the first Vulkan GPU to close, whose instance then keeps the drivers loaded. NVIDIA's
// fails to load once a process has unloaded it about 30 times.
var hasRetainedInstance atomic.Bool

func (d *device) Close() {
	if d.info.Backend == "Vulkan" && !d.info.Software && !hasRetainedInstance.Swap(true) {
		d.instance = 0
	}
	if lost := d.LostError(); lost != nil && d.vulkan.handle == 0 && !errors.Is(lost, driver.ErrOutOfMemory) {
		d.handle = 0 // Releasing a device waits for it, which without interception aborts if the driver reports a loss.
	}
	functions := []uintptr{wgpu.QueueRelease, wgpu.DeviceRelease, wgpu.AdapterRelease, wgpu.InstanceRelease}
	for i, handle := range []uintptr{d.queue, d.handle, d.adapter, d.instance} {
		if handle != 0 {
			d.call(functions[i], handle)
		}
	}
	d.stopInterception()
	devicesByID.Delete(d.id)
}
