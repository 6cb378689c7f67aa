//go:build cgo && linux && !wayland

package gpu_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

// runFrames uploads, draws, presents, resizes and reads back, until something fails.
func runFrames(dev *gpu.Device, win *sizedWindow) error {
	surface, buffer, ring := must(dev.NewSurface(win)), must(dev.NewBuffer(gpu.BufferDesc{Size: 4})), dev.NewStagingRing(1)
	for _, win.width = range []int{64, 64, 65} {
		view, err := surface.Acquire()
		if err != nil {
			return err
		}
		enc := clearFrame(dev, view)
		upload, err := ring.Upload(enc, buffer, 0, 4)
		copy(upload, "data")
		if err := errors.Join(err, enc.Submit(), surface.Present(), dev.Wait()); err != nil {
			return err
		}
	}
	got := make([]byte, 4)
	if err := buffer.Read(0, got); err != nil || string(got) == "data" {
		return err
	}
	return fmt.Errorf("read %q with no error", got)
}

// The driver begins to fail at its first call, then at its second, and so on to the last that Close makes. Each device
// reuses the previous one's window.
func TestDriverFailureAtEachCall(t *testing.T) {
	_, win, first := newSurface(t)
	first.Release()
	driver := gputest.FaultyDriver(t)
	failAtEachCall := func(fail func(), expected ...error) {
		calls := int32(0)
		for failed := true; failed; calls++ {
			dev := must(gpu.Open(gpu.Options{}))
			driver.DelayFaults(calls)
			fail()
			if err := runFrames(dev, win); err != nil || driver.FailureCount() > 0 {
				expectErrorIs(t, fmt.Sprint("failing after ", calls, " calls"), err, expected...)
			}
			dev.Close()
			driver.SetFault("vk", gputest.NoFault)
			if failed = driver.FailureCount() > 0; driver.DeviceCount() != 0 {
				t.Fatalf("failing after %d calls left the device open", calls)
			}
		}
		if calls < 20 {
			t.Errorf("%d calls returned %v, expected at least 20", calls, expected)
		}
	}
	failAtEachCall(driver.SimulateReset, gpu.ErrDeviceLost)
	injectOutOfMemory := func() {
		for _, prefix := range append(gputest.LossReportingFunctions, "vkEnd", "vkResetFences", "vkGetSwapchain") {
			driver.SetFault(prefix, gputest.OutOfMemory)
		}
	}
	failAtEachCall(injectOutOfMemory, gpu.ErrDeviceLost, gpu.ErrOutOfMemory)
	driver.ReportVulkan11()
	failAtEachCall(driver.SimulateReset, gpu.ErrDeviceLost)
	driver.DisableTimelineSemaphores()
	failAtEachCall(driver.SimulateReset, gpu.ErrDeviceLost)
}

// Only the submission fails here, so a wait for it that reached the driver would never end.
func TestFailedSubmissionLosesOnlyItsDevice(t *testing.T) {
	gputest.UsePrivateDisplay(t)
	driver := gputest.FaultyDriver(t)
	working, win, surface := newSurface(t)
	failing := must(gpu.Open(gpu.Options{}))
	buffer := newBuffer[uint32](failing, 0, 5)
	driver.SetFault("vkQueueSubmit", gputest.OutOfMemory)
	expectError(t, buffer.Read(0, make([]byte, 4)), "out of memory in vkQueueSubmit")
	driver.SetFault("vk", gputest.NoFault)

	for _, win.width = range []int{64, 65} {
		if !presentFrame(t, working, surface) {
			t.Error("the other device drew nothing")
		}
		expectEqual(t, readWords(t, newBuffer[uint32](working, 0, 7)), 7)
		failing.Close()
	}
	expectEqual(t, []int32{driver.DeviceCount()}, 1)
}

func TestOutdatedOrLostSurfaceSkipsOneFrame(t *testing.T) {
	driver := gputest.FaultyDriver(t)
	dev, _, surface := newSurface(t)
	for _, fault := range []gputest.Fault{gputest.OutOfDate, gputest.SurfaceLost} {
		for _, function := range []string{"vkAcquire", "vkQueuePresent"} {
			driver.SetFault(function, fault)
			drawn := presentFrame(t, dev, surface)
			driver.SetFault(function, gputest.NoFault)
			expectEqual(t, []bool{drawn, presentFrame(t, dev, surface)}, function != "vkAcquire", true)
		}
	}
}

func TestSwapchainCreationFailureLosesTheDevice(t *testing.T) {
	_, win, first := newSurface(t)
	first.Release()
	driver := gputest.FaultyDriver(t)
	dev := must(gpu.Open(gpu.Options{}))
	defer dev.Close()
	driver.SetFault("vkCreateSwapchain", gputest.SurfaceLost)
	_, err := must(dev.NewSurface(win)).Acquire()
	expectErrorIs(t, "Acquire", err, gpu.ErrDeviceLost)
	expectError(t, err, "vkCreateSwapchainKHR failed with VkResult -1000000000")
}

func TestSurfaceWithoutFormatsReturnsAnError(t *testing.T) {
	driver := gputest.FaultyDriver(t)
	dev, win, surface := newSurface(t)
	driver.SetFault("vkGetPhysicalDeviceSurface", gputest.SurfaceLost)
	expectError(t, getError(surface.Acquire()), "cannot present to this window")
	surface.Release()
	expectError(t, getError(dev.NewSurface(win)), "cannot present to this window")
	expectEqual(t, []int{dev.Stats().Live.Surfaces}, 0)
}
