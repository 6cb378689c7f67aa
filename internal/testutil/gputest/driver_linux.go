package gputest

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

// Fault is what a function of a Driver does instead of its normal behaviour. The negative ones are VkResults.
type Fault int32

// The faults.
const (
	NoFault     Fault = 0
	Stall       Fault = 1 // until another fault is set
	OutOfMemory Fault = -2
	DeviceLost  Fault = -4
	SurfaceLost Fault = -1000000000
	OutOfDate   Fault = -1000001004
)

// Driver is a Vulkan driver that fails on request, underneath the real wgpu-native.
type Driver struct {
	// SetFault injects a fault into the functions whose names start with prefix. testdata/faulty.c lists them.
	SetFault func(prefix string, fault Fault)
	// HasStalled reports whether any call has encountered a Stall.
	HasStalled func() bool
	// DelayFaults lets this many calls succeed despite their faults. Failures counts those that have failed since.
	DelayFaults  func(calls int32)
	FailureCount func() int32
	// DisableTimelineSemaphores makes later devices use fences, as older drivers do.
	DisableTimelineSemaphores func()
	// ReportVulkan11 makes later devices use Vulkan 1.1, in which timeline semaphores are an extension.
	ReportVulkan11 func()
	// DeviceCount counts those that have been created and not destroyed.
	DeviceCount func() int32
}

//go:embed testdata/faulty.c
var faultySource string

// FaultyDriver makes the devices that the test opens from now on use a Driver.
func FaultyDriver(tb testing.TB) *Driver {
	tb.Helper()
	if _, err := purego.Dlopen("libvulkan_lvp.so", purego.RTLD_NOW); err != nil {
		testenv.SkipOrFail(tb, "this test needs lavapipe: %v", err)
	}
	path := CompileSharedLibrary(tb, faultySource)
	manifest := fmt.Appendf(nil, `{"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": %q}}`, path)
	if err := os.WriteFile(path+".json", manifest, 0o600); err != nil {
		tb.Fatal(err)
	}
	SetDriverManifests(tb, path+".json")
	lib, err := purego.Dlopen(path, purego.RTLD_NOW)
	if err != nil {
		tb.Fatal(err)
	}
	driver := new(Driver)
	purego.RegisterLibFunc(&driver.SetFault, lib, "faulty_set")
	purego.RegisterLibFunc(&driver.HasStalled, lib, "faulty_has_stalled")
	purego.RegisterLibFunc(&driver.DelayFaults, lib, "faulty_delay_faults")
	purego.RegisterLibFunc(&driver.FailureCount, lib, "faulty_failure_count")
	purego.RegisterLibFunc(&driver.DisableTimelineSemaphores, lib, "faulty_disable_timeline_semaphores")
	purego.RegisterLibFunc(&driver.ReportVulkan11, lib, "faulty_report_vulkan_1_1")
	purego.RegisterLibFunc(&driver.DeviceCount, lib, "faulty_device_count")
	return driver
}

// LossReportingFunctions are the prefixes of the functions that Vulkan allows to report a lost device.
var LossReportingFunctions = []string{"vkQueue", "vkAcquire", "vkWait", "vkGetSemaphore", "vkGetFence", "vkDeviceWaitIdle", "vkCreateSwapchain"}

// SimulateReset makes each of LossReportingFunctions report a lost device from now on.
func (d *Driver) SimulateReset() {
	for _, prefix := range LossReportingFunctions {
		d.SetFault(prefix, DeviceLost)
	}
}

// LoseDevice makes wgpu-native lose a device, by failing the allocation of a write's staging buffer.
func (d *Driver) LoseDevice(tb testing.TB, dev *gpu.Device) {
	tb.Helper()
	buffer, err := dev.NewBuffer(gpu.BufferDesc{Size: 128 << 20}) // Too large to fit in memory that is already allocated.
	if err != nil {
		tb.Fatal(err)
	}
	defer buffer.Release()
	d.SetFault("vkAllocateMemory", OutOfMemory)
	defer d.SetFault("vkAllocateMemory", NoFault)
	if buffer.Write(0, make([]byte, buffer.Size())) == nil {
		tb.Fatal("Write succeeded, expected it to lose the device")
	}
}

// SetDriverManifests replaces the list of Vulkan drivers' manifests until the test ends.
func SetDriverManifests(tb testing.TB, manifests string) {
	tb.Setenv("VK_ICD_FILENAMES", manifests)
	tb.Setenv("VK_DRIVER_FILES", manifests) // Newer loaders prefer this name.
}

// CompileSharedLibrary compiles C source, and returns the library's path.
func CompileSharedLibrary(tb testing.TB, source string) string {
	tb.Helper()
	cc, err := exec.LookPath("cc")
	if err != nil {
		testenv.SkipOrFail(tb, "no C compiler: %v", err)
	}
	path := filepath.Join(tb.TempDir(), "library.so")
	cmd := exec.Command(cc, "-shared", "-fPIC", "-o", path, "-x", "c", "-", "-ldl")
	cmd.Stdin = strings.NewReader(source)
	if output, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return path
}
