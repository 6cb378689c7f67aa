package window

import (
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/browser"
)

// The functions of window.js in internal/browser.

//go:wasmimport sinew.window requestFrame
func requestFrame(vsync bool, timeoutMilliseconds float64)

//go:wasmimport sinew.window takeEvents
func takeEvents(address float64, capacity int32) (count int32)

//go:wasmimport sinew.window readGamepad
func readGamepad(slot int32, address float64) (connected bool)

// The types of event, in window.js's order, each with its arguments.
const (
	keyEvent            = iota // Key, whether it is down
	moveEvent                  // x, y
	warpEvent                  // x, y
	moveByEvent                // dx, dy
	wheelEvent                 // dx, dy
	focusEvent                 // whether the canvas has focus; it also releases the keys
	touchStartEvent            // x, y, ID
	touchMoveEvent             // x, y, ID
	touchEndEvent              // x, y, ID
	fullscreenExitEvent        // none
	resizeEvent                // width, height, scale
	closeEvent                 // none
)

type canvasEvent struct{ eventType, a, b, c float64 }

// standardButtons contains the index of each Button in the W3C standard gamepad, where 6 and 7 are the triggers.
var standardButtons = [buttonCount]int{0, 1, 2, 3, 4, 5, 8, 9, 16, 10, 11, 12, 15, 13, 14}

type canvasWindow struct {
	canvas           js.Value // a CanvasWindow
	in               *input
	frameSignal      *browser.Signal
	width, height    int
	pixelRatio       float32
	vsync, isClosing bool
	// These are what JavaScript writes to.
	events        [64]canvasEvent
	gamepadValues struct {
		axes    [4]float32
		buttons [17]float32
	}
}

var isCanvasOpen bool

func openPlatformWindow(options Options, in *input) (platformWindow, error) {
	if isCanvasOpen {
		return nil, errors.New("window: a page has one window, and it is open: Close it first")
	}
	w := &canvasWindow{in: in, frameSignal: browser.NewSignal(), vsync: !options.NoVSync}
	w.canvas = browser.GetHost().Get("window").Call("open", map[string]any{
		"width": options.Width, "height": options.Height, "fixedSize": options.FixedSize, "keys": listKeyCodes(), "onFrame": w.frameSignal.Func,
	})
	if w.canvas.IsNull() {
		w.frameSignal.Func.Release()
		return nil, fmt.Errorf("%w: the page passed no canvas to run", ErrNoDisplay)
	}
	isCanvasOpen = true
	w.setTitle(options.Title)
	w.processEvents()
	return w, nil
}

// poll always blocks, since the browser shows a frame and delivers events only while Go does.
func (w *canvasWindow) poll(timeout time.Duration) bool {
	requestFrame(w.vsync, timeout.Seconds()*1000)
	w.frameSignal.Wait()
	w.processEvents()
	return !w.isClosing
}

func (w *canvasWindow) processEvents() {
	for count := len(w.events); count == len(w.events); {
		count = int(takeEvents(browser.GetAddress(&w.events), int32(len(w.events))))
		for _, event := range w.events[:count] {
			w.processEvent(event)
		}
	}
}

func (w *canvasWindow) processEvent(e canvasEvent) {
	switch in := w.in; e.eventType {
	case keyEvent:
		in.setKey(Key(e.a), e.b != 0)
	case moveEvent:
		in.moveTo(e.a, e.b)
	case warpEvent:
		in.warpTo(e.a, e.b)
	case moveByEvent:
		in.cursorKnown = true
		in.moveTo(in.cursor[0]+e.a, in.cursor[1]+e.b)
	case wheelEvent:
		in.wheel[0] += float32(e.a)
		in.wheel[1] += float32(e.b)
	case focusEvent:
		in.focused = e.a != 0
		for key := range keyCount {
			if key > MouseForward || !in.focused {
				in.setKey(key, false)
			}
		}
	case touchStartEvent:
		in.startTouch(int(e.c), e.a, e.b)
	case touchMoveEvent:
		in.moveTouch(int(e.c), e.a, e.b)
	case touchEndEvent:
		in.endTouch(int(e.c))
	case fullscreenExitEvent:
		in.leftFullscreen = true
	case resizeEvent:
		w.width, w.height, w.pixelRatio = int(e.a), int(e.b), float32(e.c)
	case closeEvent:
		w.isClosing = true
	}
}

func (w *canvasWindow) gamepad(slot int) gamepadState {
	values := &w.gamepadValues
	if !readGamepad(int32(slot), browser.GetAddress(values)) {
		return gamepadState{}
	}
	state := gamepadState{connected: true, axes: [6]float32{4: 2*values.buttons[6] - 1, 5: 2*values.buttons[7] - 1}}
	copy(state.axes[:], values.axes[:])
	for button, index := range standardButtons {
		state.buttons[button] = values.buttons[index] > 0.5
	}
	return state
}

func (w *canvasWindow) native() gpu.NativeWindow {
	return gpu.NativeWindow{System: gpu.Canvas, Window: 1}
}

func (w *canvasWindow) framebufferSize() (width, height int) { return w.width, w.height }
func (w *canvasWindow) scale() float32                       { return w.pixelRatio }
func (w *canvasWindow) setTitle(title string)                { w.canvas.Call("setTitle", title) }
func (w *canvasWindow) setSize(width, height int)            { w.canvas.Call("setSize", width, height) }
func (w *canvasWindow) setVSync(on bool)                     { w.vsync = on }
func (w *canvasWindow) setFullscreen(on bool)                { w.canvas.Call("setFullscreen", on) }
func (w *canvasWindow) setCaptured(on bool)                  { w.canvas.Call("setCaptured", on) }

func (w *canvasWindow) close() {
	w.canvas.Call("close")
	w.frameSignal.Func.Release()
	isCanvasOpen = false
}
