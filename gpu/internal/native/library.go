//go:build !wasm

package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/sinew/sinew/gpu/internal/driver"
	"github.com/sinew/sinew/internal/wgpulib"
)

// wgpu contains the address of the function of each name, with the prefix wgpu.
var wgpu struct {
	CreateInstance, InstanceRequestAdapter, InstanceRelease, AdapterRequestDevice, AdapterRelease   uintptr
	AdapterGetInfo, AdapterInfoFreeMembers, AdapterGetLimits, AdapterHasFeature                     uintptr
	DeviceGetLimits, DeviceGetQueue, DevicePoll, DeviceRelease                                      uintptr
	QueueWriteBuffer, QueueWriteTexture, QueueSubmitForIndex, QueueGetTimestampPeriod, QueueRelease uintptr
	BufferMapAsync, BufferGetMappedRange, BufferGetConstMappedRange, BufferUnmap                    uintptr
	SurfaceGetCapabilities, SurfaceCapabilitiesFreeMembers, SurfaceConfigure, SurfacePresent        uintptr
	RenderPassEncoderSetViewport, TextureDestroy                                                    uintptr
}

var (
	libraryMutex sync.Mutex
	// These contain the function addresses of each driver.Kind and driver.Command.
	createFunctions, releaseFunctions, commandFunctions [256]uintptr
	// getTimestampPeriod is set once the library is loaded. SyscallN cannot return a float, so it uses reflection.
	getTimestampPeriod func(queue uintptr) float32
)

// loadLibrary loads wgpu-native once, and never unloads it. A failure is not cached, so Open works after an install.
func loadLibrary() error {
	libraryMutex.Lock()
	defer libraryMutex.Unlock()
	if getTimestampPeriod != nil {
		return nil
	}
	if storeMapStatus == 0 {
		return fmt.Errorf("%w: GOARCH is %s, expected amd64 or arm64", driver.ErrNoLibrary, runtime.GOARCH)
	}
	if err := findLibrary(wgpulib.Candidates()); err != nil {
		return err
	}
	_ = installInterception(wgpu.QueueSubmitForIndex) // If the system forbids it, rendering works until the driver fails.
	requestCallback = newDeviceCallback((*device).onRequest)
	errorCallback, lossCallback = newDeviceCallback((*device).onError), newDeviceCallback((*device).onLoss)
	purego.RegisterFunc(&getTimestampPeriod, wgpu.QueueGetTimestampPeriod)
	return nil
}

// findLibrary binds the first of paths that is the expected version of wgpu-native.
func findLibrary(paths []string) error {
	var failures strings.Builder
	for _, path := range paths {
		err := bindLibrary(path)
		if err == nil {
			return nil
		}
		fmt.Fprintf(&failures, "\n  %s: %v", path, err)
	}
	remedy := "run `sinew setup`"
	if os.Getenv(wgpulib.EnvVar) != "" {
		remedy = "correct " + wgpulib.EnvVar + ", or unset it and " + remedy
	}
	return fmt.Errorf("%w: %s to get version %s; tried:%s", driver.ErrNoLibrary, remedy, wgpulib.Version, &failures)
}

func bindLibrary(path string) error {
	if _, err := os.Stat(path); filepath.IsAbs(path) && errors.Is(err, os.ErrNotExist) {
		return os.ErrNotExist
	}
	library, err := openLibrary(path)
	if err != nil {
		return err
	}
	getVersion, err := findSymbol(library, "wgpuGetVersion")
	if err != nil {
		return errors.New("this library is not wgpu-native")
	}
	if v := callC(getVersion); uint32(v) != wgpulib.VersionCode {
		return fmt.Errorf("version is %d.%d.%d.%d, expected %s", byte(v>>24), byte(v>>16), byte(v>>8), byte(v), wgpulib.Version)
	}
	find := func(name string) uintptr {
		address, findErr := findSymbol(library, "wgpu"+name)
		if findErr != nil {
			err = fmt.Errorf("missing symbol wgpu%s", name)
		}
		return address
	}
	for field, value := range reflect.ValueOf(&wgpu).Elem().Fields() {
		value.SetUint(uint64(find(field.Name)))
	}
	for kind, names := range driver.Kinds {
		releaseFunctions[kind], createFunctions[kind] = find(names[0]+"Release"), find(names[1])
	}
	for command, name := range driver.Commands {
		commandFunctions[command] = find(name)
	}
	return err
}
