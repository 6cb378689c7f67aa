package window

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sinew/sinew/gpu"
)

// ErrNoDisplay means that no display is available, as on a server or in a build without cgo. Draw to an image instead.
var ErrNoDisplay = errors.New("window: no display")

// maxSize is the maximum width and height of a window. It is WebGPU's default limit for a texture.
const maxSize = 8192

// Options describe a window. The zero value is a resizable one of 1280×720 with vsync.
type Options struct {
	Title string
	// Width and Height are in points. On a high-DPI display the framebuffer is Scale times larger.
	Width, Height int
	Fullscreen    bool
	FixedSize     bool
	// NoVSync shows frames as fast as they are drawn.
	NoVSync bool
}

// platformWindow is the window system's side of a Window.
type platformWindow interface {
	// poll delivers events to the input given at opening. If there are none, it waits up to timeout for one.
	poll(timeout time.Duration) (open bool)
	gamepad(slot int) gamepadState
	native() gpu.NativeWindow
	framebufferSize() (width, height int)
	scale() float32
	setTitle(title string)
	setSize(width, height int)
	setVSync(on bool)
	setFullscreen(on bool)
	setCaptured(on bool)
	close()
}

// Window is a window and its input. Input and size change only in Next, so they are constant during a frame.
type Window struct {
	platform                    platformWindow // nil once closed
	pending, frame              input
	gamepads                    [MaxGamepads]Gamepad
	width, height               int
	vsync, fullscreen, captured bool
	lastFrameTime               time.Time
	delta                       float64
}

var _ gpu.Window = (*Window)(nil)

func checkSize(width, height int) error {
	if min(width, height) < 1 || max(width, height) > maxSize {
		return fmt.Errorf("window: width is %d and height is %d, expected values in [1, %d]", width, height, maxSize)
	}
	return nil
}

// Open shows a window, and locks the calling goroutine to its thread until Close.
func Open(options Options) (*Window, error) {
	options.Title = cmp.Or(options.Title, "Sinew")
	options.Width, options.Height = cmp.Or(options.Width, 1280), cmp.Or(options.Height, 720)
	if err := checkSize(options.Width, options.Height); err != nil {
		return nil, err
	}
	w := &Window{vsync: !options.NoVSync}
	var err error
	if w.platform, err = openPlatformWindow(options, &w.pending); err != nil {
		return nil, err
	}
	w.SetFullscreen(options.Fullscreen)
	w.width, w.height = w.platform.framebufferSize()
	return w, nil
}

// Next starts a frame: it processes the events since the last, and returns false once the window is closed or the
// user has requested that. While the window is minimised it limits the loop to about 60 iterations a second.
func (w *Window) Next() bool {
	if w.platform == nil {
		return false
	}
	var timeout time.Duration
	if w.width == 0 || w.height == 0 {
		timeout = time.Second / 60
	}
	open := w.platform.poll(timeout)
	w.frame = w.pending
	w.pending.endFrame()
	w.fullscreen = w.fullscreen && !w.frame.leftFullscreen
	w.width, w.height = w.platform.framebufferSize()
	for slot := range w.gamepads {
		w.gamepads[slot].update(w.platform.gamepad(slot))
	}
	now := time.Now()
	if !w.lastFrameTime.IsZero() {
		w.delta = now.Sub(w.lastFrameTime).Seconds()
	}
	w.lastFrameTime = now
	return open
}

// Delta returns the seconds between the last two calls of Next. It is zero in the first frame.
func (w *Window) Delta() float64 { return w.delta }

// Close removes the window. Closing twice does nothing, and so do the setters afterwards.
func (w *Window) Close() {
	if w != nil && w.platform != nil {
		w.platform.close()
		*w = Window{}
	}
}

// FramebufferSize returns the size in pixels, or zeros while the window is minimised.
func (w *Window) FramebufferSize() (width, height int) { return w.width, w.height }

// Scale returns the pixels in a point: 1 on an ordinary display, and often 2 on a high-DPI one.
func (w *Window) Scale() float32 {
	if w.platform == nil {
		return 1
	}
	return w.platform.scale()
}

// SetSize requests a size in points. It takes effect in a later frame, if the window manager accepts it.
// In fullscreen it sets the size to return to.
func (w *Window) SetSize(width, height int) error {
	err := checkSize(width, height)
	if err == nil && w.platform != nil {
		w.platform.setSize(width, height)
	}
	return err
}

// SetTitle changes the title.
func (w *Window) SetTitle(title string) {
	if w.platform != nil {
		w.platform.setTitle(title)
	}
}

// VSync reports whether frames wait for the display.
func (w *Window) VSync() bool { return w.vsync }

// SetVSync chooses whether frames wait for the display, from the next one on.
func (w *Window) SetVSync(on bool) {
	if w.vsync = on; w.platform != nil {
		w.platform.setVSync(on)
	}
}

// Fullscreen reports whether the window fills its monitor.
func (w *Window) Fullscreen() bool { return w.fullscreen }

// SetFullscreen fills the monitor that the window is on, at its current resolution, or restores the window.
func (w *Window) SetFullscreen(on bool) {
	if w.platform != nil && on != w.fullscreen {
		w.fullscreen = on
		w.platform.setFullscreen(on)
	}
}

// Captured reports whether the mouse is captured.
func (w *Window) Captured() bool { return w.captured }

// SetCaptured hides the cursor and lets the mouse move without limit, for mouse look with MouseDelta.
func (w *Window) SetCaptured(on bool) {
	if w.platform != nil && on != w.captured {
		w.captured = on
		w.platform.setCaptured(on)
	}
}

// NativeWindow identifies the window to the GPU. It is zero once the window is closed.
func (w *Window) NativeWindow() gpu.NativeWindow {
	if w == nil || w.platform == nil {
		return gpu.NativeWindow{}
	}
	return w.platform.native()
}
