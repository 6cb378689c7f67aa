//go:build cgo && (linux || windows || darwin)

package window

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"runtime"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/sinew/sinew/gpu"
)

// Each window system has a file with what differs:
//
//   - preparePlatform, which runs before GLFW starts;
//   - getNativeWindow, which returns the handles for a surface;
//   - onResize, which is called at each change in size or scale;
//   - hasPosition, whether a window can query its position.

type glfwWindow struct {
	win            *glfw.Window
	in             *input
	handles        gpu.NativeWindow
	minimised      bool
	size           image.Point     // of the framebuffer; cached, since a query costs a round trip to the display
	pixelScale     [2]float64      // framebuffer pixels in one of GLFW's screen coordinates
	windowedBounds image.Rectangle // restored after fullscreen
}

// startGLFW connects to the display. The connection then lasts as long as the process, because a GPU surface that
// outlives its window still uses it.
func startGLFW() (err error) {
	if err := preparePlatform(); err != nil {
		return err
	}
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("%w: it cannot be opened", ErrNoDisplay)
		}
	}()
	if err := glfw.Init(); err != nil {
		return fmt.Errorf("%w: %w", ErrNoDisplay, err)
	}
	glfw.DefaultWindowHints() // Init only logs a failure to connect. The next call is what panics.
	glfw.GetTime()
	return nil
}

func setBoolHint(h glfw.Hint, on bool) {
	if on {
		glfw.WindowHint(h, glfw.True)
	} else {
		glfw.WindowHint(h, glfw.False)
	}
}

func openPlatformWindow(options Options, in *input) (_ platformWindow, err error) {
	runtime.LockOSThread()
	defer func() {
		if err != nil {
			runtime.UnlockOSThread()
		}
	}()
	if err := startGLFW(); err != nil {
		return nil, err
	}
	glfw.WindowHint(glfw.ClientAPI, glfw.NoAPI)
	setBoolHint(glfw.Resizable, !options.FixedSize)
	setBoolHint(glfw.ScaleToMonitor, true)
	setBoolHint(glfw.AutoIconify, false)
	win, err := glfw.CreateWindow(options.Width, options.Height, options.Title, nil, nil)
	if win == nil {
		return nil, fmt.Errorf("window: %w", cmp.Or(err, errors.New("the window system failed to create the window")))
	}
	w := &glfwWindow{win: win, in: in, handles: getNativeWindow(win)}
	w.updateSize()
	w.syncCursor()
	w.registerCallbacks()
	return w, nil
}

func (w *glfwWindow) registerCallbacks() {
	w.in.focused = w.win.GetAttrib(glfw.Focused) == glfw.True
	w.win.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, _ glfw.ModifierKey) {
		w.in.setKey(Key(key), action != glfw.Release)
	})
	w.win.SetMouseButtonCallback(func(_ *glfw.Window, button glfw.MouseButton, action glfw.Action, _ glfw.ModifierKey) {
		w.in.setKey(Key(button), action != glfw.Release)
	})
	w.win.SetCursorPosCallback(func(_ *glfw.Window, x, y float64) { w.in.moveTo(x*w.pixelScale[0], y*w.pixelScale[1]) })
	w.win.SetCursorEnterCallback(func(_ *glfw.Window, entered bool) {
		if entered && w.win.GetInputMode(glfw.CursorMode) != glfw.CursorDisabled {
			w.in.cursorKnown = false // Motion outside the window is not part of MouseDelta.
		}
	})
	w.win.SetScrollCallback(func(_ *glfw.Window, dx, dy float64) {
		w.in.wheel[0] += float32(dx)
		w.in.wheel[1] += float32(dy)
	})
	w.win.SetFocusCallback(func(_ *glfw.Window, focused bool) { w.in.focused = focused })
	w.win.SetIconifyCallback(func(_ *glfw.Window, minimised bool) { w.minimised = minimised })
	w.win.SetFramebufferSizeCallback(func(*glfw.Window, int, int) { w.updateSize() })
}

func (w *glfwWindow) updateSize() {
	width, height := w.win.GetSize()
	pixelWidth, pixelHeight := w.win.GetFramebufferSize()
	w.pixelScale = [2]float64{float64(max(pixelWidth, 1)) / float64(max(width, 1)), float64(max(pixelHeight, 1)) / float64(max(height, 1))}
	w.size = image.Pt(pixelWidth, pixelHeight)
	onResize(w)
}

func (w *glfwWindow) syncCursor() {
	x, y := w.win.GetCursorPos()
	w.in.warpTo(x*w.pixelScale[0], y*w.pixelScale[1])
}

func (w *glfwWindow) poll(timeout time.Duration) bool {
	if timeout > 0 {
		glfw.WaitEventsTimeout(timeout.Seconds())
	} else {
		glfw.PollEvents()
	}
	return !w.win.ShouldClose()
}

func (w *glfwWindow) gamepad(slot int) gamepadState {
	joystick := glfw.Joystick(slot)
	if !joystick.IsGamepad() {
		return gamepadState{}
	}
	state := joystick.GetGamepadState()
	if state == nil {
		return gamepadState{}
	}
	r := gamepadState{connected: true, axes: state.Axes}
	for i, action := range state.Buttons {
		r.buttons[i] = action == glfw.Press
	}
	return r
}

func (w *glfwWindow) native() gpu.NativeWindow { return w.handles }

func (w *glfwWindow) framebufferSize() (width, height int) {
	if w.minimised {
		return 0, 0
	}
	return w.size.X, w.size.Y
}

func (w *glfwWindow) scale() float32 {
	scale, _ := w.win.GetContentScale()
	return scale
}

func (w *glfwWindow) setTitle(title string) { w.win.SetTitle(title) }

// setVSync does nothing, since the surface is what waits for the display.
func (w *glfwWindow) setVSync(bool) {}

func (w *glfwWindow) setSize(width, height int) {
	scale := float64(w.scale()) / w.pixelScale[0]
	size := image.Pt(max(int(float64(width)*scale), 1), max(int(float64(height)*scale), 1))
	if w.win.GetMonitor() != nil {
		w.windowedBounds.Max = w.windowedBounds.Min.Add(size)
		return
	}
	w.win.SetSize(size.X, size.Y)
}

func (w *glfwWindow) setFullscreen(on bool) {
	if !on {
		if w.win.GetMonitor() != nil {
			w.win.SetMonitor(nil, w.windowedBounds.Min.X, w.windowedBounds.Min.Y, w.windowedBounds.Dx(), w.windowedBounds.Dy(), glfw.DontCare)
		}
		return
	}
	if hasPosition {
		w.windowedBounds.Min = image.Pt(w.win.GetPos())
	}
	w.windowedBounds.Max = w.windowedBounds.Min.Add(image.Pt(w.win.GetSize()))
	if monitor := findMonitorAt(w.windowedBounds.Min.Add(w.windowedBounds.Max).Div(2)); monitor != nil {
		mode := monitor.GetVideoMode()
		w.win.SetMonitor(monitor, 0, 0, mode.Width, mode.Height, glfw.DontCare)
	}
}

// findMonitorAt returns the monitor that shows a point, or else the primary one.
func findMonitorAt(point image.Point) *glfw.Monitor {
	for _, monitor := range glfw.GetMonitors() {
		mode := monitor.GetVideoMode()
		if mode != nil && point.Sub(image.Pt(monitor.GetPos())).In(image.Rect(0, 0, mode.Width, mode.Height)) {
			return monitor
		}
	}
	return glfw.GetPrimaryMonitor()
}

func (w *glfwWindow) setCaptured(on bool) {
	mode, raw := glfw.CursorNormal, glfw.False
	if on {
		mode, raw = glfw.CursorDisabled, glfw.True
	}
	if glfw.RawMouseMotionSupported() {
		w.win.SetInputMode(glfw.RawMouseMotion, raw)
	}
	w.win.SetInputMode(glfw.CursorMode, mode)
	w.syncCursor()
}

func (w *glfwWindow) close() {
	w.win.Destroy()
	runtime.UnlockOSThread()
}
