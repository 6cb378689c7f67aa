//go:build mockwgpu

package gpu_test

import (
	"errors"
	"testing"

	"github.com/sinew/sinew/gpu"
)

// These tests run against testdata/mock_wgpu.c: see .ci/test-abi.

func openMockDevice(t *testing.T) *gpu.Device {
	dev := must(gpu.Open(gpu.Options{}))
	t.Cleanup(dev.Close)
	return dev
}

func expectMessage(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || err.Error() != expected {
		t.Errorf("got %v, expected %s", err, expected)
	}
}

func TestMockStructsAndStrings(t *testing.T) {
	dev := openMockDevice(t)
	expectEqual(t, []gpu.Adapter{dev.Adapter()}, gpu.Adapter{Name: "Mock GPU", Driver: "none", Backend: "Metal", Timestamps: true, BC: true, ETC2: true, ASTC: true})
	dev.Destroy()
	expectMessage(t, dev.Poll(), "gpu: device lost: unplugged")

	_, err := gpu.Open(gpu.Options{Software: true})
	if expectError(t, err, "no fallback here"); !errors.Is(err, gpu.ErrNoAdapter) {
		t.Errorf("got %v, expected ErrNoAdapter", err)
	}
}

func TestMockNumbers(t *testing.T) {
	dev := openMockDevice(t)
	enc, buffer := dev.NewEncoder(""), must(dev.NewBuffer(gpu.BufferDesc{Size: 1 << 39}))
	enc.BeginRenderPass(gpu.RenderPassDesc{}).SetViewport(1.5, -2.25, 300, 4e6)
	expectMessage(t, enc.Submit(), "gpu: viewport 1.5 -2.25 300 4e+06 0 1")
	enc.BeginRenderPass(gpu.RenderPassDesc{}).DrawIndexed(4_000_000_000, 2, 3, -4, 5)
	expectMessage(t, enc.Submit(), "gpu: draw 4000000000 2 3 -4 5")
	enc.CopyBuffer(buffer, 0x2_0000_0008, buffer, 0x1_0000_0004, 0x3_0000_000c)
	expectMessage(t, enc.Submit(), "gpu: copy 100000004 200000008 30000000c")

	profiler := must(dev.NewProfiler())
	enc.Profile(profiler)
	enc.BeginComputePass("timed").End()
	requireNoError(t, errors.Join(enc.Submit(), dev.Poll()))
	expectEqual(t, profiler.Timings(nil), gpu.Timing{Label: "timed", Passes: 1, Duration: 400 * 2.5})
}

func TestMockMapping(t *testing.T) {
	dev := openMockDevice(t)
	buffer := must(dev.NewBuffer(gpu.BufferDesc{Size: 16, Usage: gpu.BufferMapRead}))
	requireNoError(t, buffer.Map())
	if must(buffer.Mapped()) != nil {
		t.Error("it was mapped before the callback")
	}
	requireNoError(t, dev.Poll())
	expectEqual(t, gpu.Slice[uint64](must(buffer.Mapped())), 1000, 1400)

	oversized := must(dev.NewBuffer(gpu.BufferDesc{Size: 1 << 20, Usage: gpu.BufferMapRead}))
	requireNoError(t, oversized.Map())
	expectError(t, getError(oversized.Mapped()), "could not be mapped")
}

// The mock's driver is reset by a wait.
func TestMockInterception(t *testing.T) {
	lost := openMockDevice(t)
	requireNoError(t, lost.Poll())
	expectError(t, lost.Wait(), "device lost: the driver reported this in vkGetSemaphoreCounterValue")
	requireNoError(t, openMockDevice(t).Poll()) // While a failed device exists, this takes the path through Go.
}

func TestMockLostDeviceWithoutInterceptionIsNotReleased(t *testing.T) {
	dev := must(gpu.Open(gpu.Options{LowPower: true}))
	dev.Destroy()
	expectMessage(t, dev.Err(), "gpu: device lost: unplugged")
	dev.Close()
	expectMessage(t, dev.Err(), "gpu: device is closed")
}

type foreignWindow gpu.WindowSystem

func (w foreignWindow) NativeWindow() gpu.NativeWindow {
	return gpu.NativeWindow{System: gpu.WindowSystem(w), Display: 0xd_0000_0001, Window: 0xe_0000_0002}
}
func (foreignWindow) FramebufferSize() (width, height int) { return 640, 480 }
func (foreignWindow) VSync() bool                          { return true }

func TestMockSurfaces(t *testing.T) {
	dev := openMockDevice(t)
	for system, expected := range map[gpu.WindowSystem]string{
		gpu.X11: "xlib d00000001", gpu.Wayland: "wayland d00000001", gpu.Win32: "win32 d00000001", gpu.Metal: "metal 0",
	} {
		expectMessage(t, getError(must(dev.NewSurface(foreignWindow(system))).Acquire()), "gpu: "+expected+" e00000002 640x480")
	}
}
