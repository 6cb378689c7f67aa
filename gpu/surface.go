package gpu

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// Window is what a Surface needs of a window. Package window provides one, and any other toolkit can.
type Window interface {
	// NativeWindow identifies the window to the system. Its zero value means that the window has been closed.
	NativeWindow() NativeWindow
	// FramebufferSize is in pixels, and is zero while the window is minimised.
	FramebufferSize() (width, height int)
	// VSync reports whether frames should wait for the display.
	VSync() bool
}

// WindowSystem is a kind of native window.
type WindowSystem uint8

// The window systems, with what each puts in a NativeWindow's Display and Window.
const (
	X11     WindowSystem = iota // Display*, Window
	Wayland                     // wl_display*, wl_surface*
	Win32                       // HINSTANCE, HWND
	Metal                       // nothing, CAMetalLayer*
	Canvas                      // nothing, 1: the canvas that a page runs the program on
)

func (s WindowSystem) toDriver(err *error) uint32 { return convertEnum(err, s, 6, 7, 5, 4) }

// NativeWindow contains the system's handles for a window.
type NativeWindow struct {
	System          WindowSystem
	Display, Window uintptr
}

// Surface presents frames in a window, and follows its size and vsync setting. Release it before closing the window.
type Surface struct {
	object
	window       Window
	nativeWindow NativeWindow
	format       Format
	noVSyncMode  uint32        // the present mode for a window without vsync
	config       surfaceConfig // as last applied; zero when it must be applied again
	texture      *Texture
	view         *TextureView
}

type surfaceConfig struct {
	width, height int
	vsync         bool
}

var errWindowClosed = errorf("the surface's window is closed")

// surfacesByWindow contains the Surface of each NativeWindow. Most drivers reject a second, which loses its device.
var surfacesByWindow sync.Map

// NewSurface creates the surface of a window. A window has at most one at a time.
func (d *Device) NewSurface(w Window) (*Surface, error) {
	if w == nil {
		return nil, errorf("w is nil, expected a Window")
	}
	s := &Surface{object: object{dev: d, kind: driver.KindSurface, label: "window"}, window: w, nativeWindow: w.NativeWindow()}
	defer d.lock().Unlock()
	if err := s.open(s.nativeWindow); err != nil {
		return nil, err
	}
	// The system may have reused a closed window's handles for this one.
	if other, exists := surfacesByWindow.LoadOrStore(s.nativeWindow, s); exists && other.(*Surface).window.NativeWindow() == s.nativeWindow {
		s.releaseLocked()
		return nil, errorf("the window already has a surface: close the engine, or release the surface, that draws to it")
	}
	surfacesByWindow.Store(s.nativeWindow, s)
	return s, nil
}

func (s *Surface) open(window NativeWindow) (err error) {
	source := &driver.SurfaceSource{Display: window.Display, Window: window.Window}
	if !isBrowser {
		source.Chain.SType = window.System.toDriver(&err)
	} else if window.System != Canvas && window.Window != 0 {
		return errorf("NativeWindow.System is %d, expected Canvas in a browser", window.System)
	}
	if window.System == Metal || window.System == Canvas {
		source.Display = window.Window
	}
	if window.Window == 0 || source.Display == 0 {
		return errWindowClosed
	}
	if err = s.create(err, 0, &driver.Header{NextInChain: &source.Chain}); err != nil {
		return err
	}
	if err = s.readCapabilities(); err != nil {
		s.releaseLocked()
	}
	return err
}

// readCapabilities selects a present mode and a format, s.format if possible. wgpu-native aborts on unsupported ones.
func (s *Surface) readCapabilities() error {
	supported, modes := s.dev.backend.GetSurfaceCapabilities(s.handle)
	s.noVSyncMode = driver.PresentFifo
	for _, mode := range []uint32{driver.PresentMailbox, driver.PresentImmediate} {
		s.noVSyncMode = driver.Select(slices.Contains(modes, mode), mode, s.noVSyncMode)
	}
	for _, f := range []Format{s.format, BGRA8Unorm, RGBA8Unorm, BGRA8UnormSrgb, RGBA8UnormSrgb} {
		if slices.Contains(supported, formats[f].value) {
			s.format = f
			return nil
		}
	}
	return errorf("%v cannot present to this window: it supports the formats %#x, expected 8-bit RGBA or BGRA", s.dev.adapter, supported)
}

// Format returns the format of the frames. The display interprets their bytes as sRGB, so unless Format().IsSRGB, which
// is rare, a shader must do the encoding. That way blending in a window matches blending in an image.
func (s *Surface) Format() Format { return s.format }

// checkOpen returns an error if the surface, its device or its window can no longer be used.
func (s *Surface) checkOpen(window NativeWindow) (err error) {
	if s.dev.resolveHandle(&err, s); window.Window == 0 {
		return cmp.Or(err, errWindowClosed)
	}
	return err
}

// Acquire returns the view to draw the next frame to, valid until Present. With vsync it waits for the display.
// The view is nil, with no error, when this frame should be skipped: the window has no area, or is changing.
// Until Present is called, Acquire returns the same view.
func (s *Surface) Acquire() (*TextureView, error) {
	d, window, vsync := s.dev, s.window.NativeWindow(), s.window.VSync()
	width, height := s.window.FramebufferSize()
	defer d.lock().Unlock()
	if err := s.checkOpen(window); err != nil || width <= 0 || height <= 0 {
		return nil, err
	}
	if s.view != nil && s.view.handle != 0 {
		return s.view, nil
	}
	s.releaseFrame()
	maxSize := d.limits.MaxTextureDimension2D
	if requested := (surfaceConfig{min(width, maxSize), min(height, maxSize), vsync}); requested != s.config {
		if err := s.configure(requested); err != nil {
			return nil, err
		}
	}
	err := s.acquireFrame(window)
	return s.view, err
}

func (s *Surface) configure(config surfaceConfig) error {
	if err := s.readCapabilities(); err != nil {
		return err
	}
	s.config = config
	return s.dev.checkError(s.dev.backend.ConfigureSurface(s.handle, driver.SurfaceConfiguration{
		Format: formats[s.format].value, Usage: uint64(TextureAttachment), Width: uint32(config.width), Height: uint32(config.height),
		PresentMode: driver.Select(config.vsync, driver.PresentFifo, s.noVSyncMode),
	}))
}

// acquireFrame sets s.view, unless the frame must be skipped.
func (s *Surface) acquireFrame(window NativeWindow) error {
	start := time.Now()
	handle, status, err := s.dev.backend.AcquireTexture(s.handle)
	s.dev.addWait(start)
	if handle != 0 {
		s.texture = &Texture{
			object: object{dev: s.dev, kind: driver.KindSurfaceTexture, label: "frame", transient: true},
			desc:   TextureDesc{Width: s.config.width, Height: s.config.height, Format: s.format},
		}
		s.texture.register(handle)
	}
	if status != driver.SurfaceOptimal {
		s.config = surfaceConfig{}
	}
	if err == nil && (status == driver.SurfaceOptimal || status == driver.SurfaceSuboptimal) {
		// A suboptimal frame is still presented: a driver may report nothing better during a resize.
		s.view, err = s.texture.newView(TextureViewDesc{})
		return err
	}
	s.releaseFrame()
	switch {
	case err != nil, status == driver.SurfaceTimeout, status == driver.SurfaceOutdated:
		return s.dev.checkError(err)
	case status == driver.SurfaceLost:
		s.releaseLocked()
		return s.open(window)
	}
	return errorf("acquiring a frame failed with status %d", status)
}

// Present presents the acquired frame, whose commands must have been submitted. With no frame it does nothing.
func (s *Surface) Present() error {
	d, window := s.dev, s.window.NativeWindow()
	defer d.lock().Unlock()
	if err := s.checkOpen(window); err != nil || s.view == nil {
		return err
	}
	defer s.releaseFrame()
	defer d.addWait(time.Now())
	return d.checkError(d.backend.Present(s.handle, s.texture.unregister()))
}

// releaseFrame releases the frame's view and texture. That discards a frame which was not presented.
func (s *Surface) releaseFrame() {
	if s.view != nil {
		s.view.releaseLocked()
	}
	if s.texture != nil {
		s.texture.releaseLocked()
	}
	s.view, s.texture = nil, nil
}

// Release releases the surface, after waiting for the GPU to finish with it.
func (s *Surface) Release() {
	if s == nil {
		return
	}
	defer s.dev.lock().Unlock()
	if s.handle != 0 {
		_ = s.dev.waitForSubmission(0) // A lost device has nothing to wait for.
		s.releaseFrame()
		s.releaseLocked()
	}
	surfacesByWindow.CompareAndDelete(s.nativeWindow, s)
}
