//go:build cgo && linux && !wayland

package gpu_test

import (
	"cmp"
	"errors"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/gpu/internal/driver"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/window"
)

// sizedWindow reports sizes that X11 cannot give a real window.
type sizedWindow struct {
	*window.Window
	width, height int
}

func (w *sizedWindow) FramebufferSize() (width, height int) { return w.width, w.height }

func newSurface(t *testing.T) (*gpu.Device, *sizedWindow, *gpu.Surface) {
	gputest.UsePrivateDisplay(t)
	win := &sizedWindow{must(window.Open(window.Options{Width: 800, Height: 600})), 800, 600}
	t.Cleanup(win.Close)
	dev := gputest.Device(t)
	return dev, win, must(dev.NewSurface(win))
}

func clearFrame(dev *gpu.Device, view *gpu.TextureView) *gpu.Encoder {
	enc := dev.NewEncoder("frame")
	enc.BeginRenderPass(gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view}}}).End()
	return enc
}

// presentFrame runs a frame, and reports whether it was drawn rather than skipped.
func presentFrame(t *testing.T, dev *gpu.Device, surface *gpu.Surface) bool {
	t.Helper()
	view := must(surface.Acquire())
	if view != nil {
		requireNoError(t, clearFrame(dev, view).Submit())
	}
	requireNoError(t, surface.Present())
	return view != nil
}

func TestFramesWithNoAreaAreSkipped(t *testing.T) {
	dev, win, surface := newSurface(t)
	var drawn []bool
	for i, size := range [][2]int{{800, 600}, {0, 0}, {800, 0}, {800, 600}, {800, 600}, {640, 480}, {20000, 1}} {
		win.width, win.height = size[0], size[1]
		win.SetVSync(i%2 == 0)
		drawn = append(drawn, presentFrame(t, dev, surface))
	}
	expectEqual(t, drawn, true, false, false, true, true, true, true)
	if created := dev.Stats().Created; created != (gpu.Counts{Surfaces: 1}) || surface.Format() != gpu.BGRA8Unorm {
		t.Errorf("Format is %v and Created is %+v, expected BGRA8Unorm and only the surface", surface.Format(), created)
	}
}

// statusBackend returns nextStatus once. As with a driver, only a suboptimal status comes with a texture.
type statusBackend struct {
	driver.Device
	nextStatus uint32
}

func (b *statusBackend) AcquireTexture(surface driver.Handle) (texture driver.Handle, status uint32, err error) {
	if b.nextStatus == 0 || b.nextStatus == driver.SurfaceSuboptimal {
		texture, status, err = b.Device.AcquireTexture(surface)
	}
	status, b.nextStatus = cmp.Or(b.nextStatus, status), 0
	return texture, status, err
}

func TestSurfaceRecoversFromEachStatus(t *testing.T) {
	dev, _, surface := newSurface(t)
	backend := new(statusBackend)
	dev.WrapBackend(func(native driver.Device) driver.Device {
		backend.Device = native
		return backend
	})
	for _, status := range []uint32{driver.SurfaceTimeout, driver.SurfaceOutdated, driver.SurfaceLost, driver.SurfaceSuboptimal} {
		presentFrame(t, dev, surface)
		backend.nextStatus = status
		// Drawn this frame, still configured, drawn next frame, configured again.
		got := []bool{presentFrame(t, dev, surface), surface.IsConfigured(), presentFrame(t, dev, surface), surface.IsConfigured()}
		expectEqual(t, got, status == driver.SurfaceSuboptimal, false, true, true)
	}
	if live := dev.Stats().Live; live != (gpu.Counts{Surfaces: 1}) {
		t.Errorf("Live is %+v, expected only the surface", live)
	}
}

func TestFrameCallsInInvalidOrder(t *testing.T) {
	dev, win, surface := newSurface(t)
	view := must(surface.Acquire())
	if again := must(surface.Acquire()); again != view {
		t.Error("a second Acquire returned another view, expected the same")
	}
	stale := clearFrame(dev, view)
	requireNoError(t, surface.Present())
	expectError(t, stale.Submit(), "Submit before Present")

	// A frame that is released, with commands that still refer to it, and then a resize.
	view = must(surface.Acquire())
	stale = clearFrame(dev, view)
	view.Release()
	win.width = 700
	for range 8 {
		if !presentFrame(t, dev, surface) {
			t.Error("Acquire returned no view after a frame was released")
		}
	}
	expectError(t, stale.Submit(), "Submit before Present")

	// Frames whose commands fail are never presented, and must not exhaust the swap chain.
	for range 8 {
		clearFrame(dev, must(surface.Acquire())).Discard()
	}
	stale = clearFrame(dev, must(surface.Acquire()))
	surface.Release()
	surface.Release()
	expectError(t, stale.Submit(), "Submit before Present")
	if _, err := surface.Acquire(); !errors.Is(err, gpu.ErrReleased) {
		t.Errorf("Acquire on a released surface returned %v, expected ErrReleased", err)
	}
}

func TestWindowClosedBeforeItsSurface(t *testing.T) {
	dev, win, surface := newSurface(t)
	presentFrame(t, dev, surface)
	requireNoError(t, clearFrame(dev, must(surface.Acquire())).Submit())
	win.Close()
	expectError(t, surface.Present(), "window is closed")
	expectError(t, getError(surface.Acquire()), "window is closed")
	expectError(t, getError(dev.NewSurface(win)), "window is closed")
}

func TestWindowHasOneSurfaceAtATime(t *testing.T) {
	gputest.FaultyDriver(t) // Like most drivers it rejects a second swap chain.
	dev, win, first := newSurface(t)
	presentFrame(t, dev, first)
	other := gputest.Device(t)
	expectError(t, getError(other.NewSurface(win)), "already has a surface")
	first.Release()
	second := must(other.NewSurface(win))
	first.Release()
	expectError(t, getError(dev.NewSurface(win)), "already has a surface")
	if !presentFrame(t, other, second) {
		t.Error("the second surface drew nothing")
	}
}

func TestNewDeviceReusesTheWindowOfALostDevice(t *testing.T) {
	faulty := gputest.FaultyDriver(t) // It rejects a window whose last swap chain was never freed.
	next, win, first := newSurface(t)
	first.Release()
	for name, triggerLoss := range map[string]func(*gpu.Device, *gpu.Surface) error{
		"submitting": func(dev *gpu.Device, s *gpu.Surface) error {
			enc := clearFrame(dev, must(s.Acquire()))
			dev.Destroy()
			return enc.Submit()
		},
		"presenting": func(dev *gpu.Device, s *gpu.Surface) error {
			requireNoError(t, clearFrame(dev, must(s.Acquire())).Submit())
			dev.Destroy()
			return s.Present()
		},
		"presenting, where the driver reports it": func(dev *gpu.Device, s *gpu.Surface) error {
			requireNoError(t, clearFrame(dev, must(s.Acquire())).Submit())
			faulty.SimulateReset()
			return s.Present()
		},
		"running out of memory in a frame": func(dev *gpu.Device, s *gpu.Surface) error {
			enc := clearFrame(dev, must(s.Acquire()))
			faulty.LoseDevice(t, dev)
			return enc.Submit()
		},
		"acquiring": func(dev *gpu.Device, s *gpu.Surface) error {
			dev.Destroy()
			return getError(s.Acquire())
		},
		"resizing": func(dev *gpu.Device, s *gpu.Surface) error {
			dev.Destroy()
			win.width--
			return getError(s.Acquire())
		},
		"releasing": func(dev *gpu.Device, s *gpu.Surface) error {
			must(s.Acquire())
			dev.Destroy()
			s.Release()
			return dev.Err()
		},
	} {
		dev := must(gpu.Open(gpu.Options{}))
		surface := must(dev.NewSurface(win))
		presentFrame(t, dev, surface)
		if err := triggerLoss(dev, surface); !errors.Is(err, gpu.ErrDeviceLost) {
			t.Errorf("%s returned %v, expected ErrDeviceLost", name, err)
		}
		dev.Close()
		faulty.SetFault("vk", gputest.NoFault)
	}
	if !presentFrame(t, next, must(next.NewSurface(win))) {
		t.Error("the new device drew nothing")
	}
}
