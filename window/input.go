package window

import "github.com/go-gl/mathgl/mgl32"

// buttonState is the state of one key or button over a frame.
type buttonState struct{ held, pressed, released bool }

func (e *buttonState) set(down bool) {
	if down != e.held {
		e.held, e.pressed, e.released = down, e.pressed || down, e.released || !down
	}
}

// input is the keyboard, mouse and touch screen over one frame. Events accumulate in one, which Next then publishes, so none
// is lost whatever its timing.
type input struct {
	keys                     [keyCount]buttonState
	mouse, mouseDelta, wheel [2]float32
	cursor                   [2]float64 // mouse, at the precision that a long capture needs
	cursorKnown, focused     bool
	touches                  touchState
	// leftFullscreen is set when the system, not the game, has ended or refused fullscreen.
	leftFullscreen bool
}

func (in *input) setKey(k Key, down bool) {
	if k >= 0 && k < keyCount {
		in.keys[k].set(down)
	}
}

func (in *input) moveTo(x, y float64) {
	if in.cursorKnown {
		in.mouseDelta[0] += float32(x - in.cursor[0])
		in.mouseDelta[1] += float32(y - in.cursor[1])
	}
	in.mouse, in.cursor, in.cursorKnown = [2]float32{float32(x), float32(y)}, [2]float64{x, y}, true
}

// warpTo moves the cursor without counting that as movement.
func (in *input) warpTo(x, y float64) {
	in.cursorKnown = false
	in.moveTo(x, y)
}

// endFrame clears the frame's events and keeps the held keys and the cursor position.
func (in *input) endFrame() {
	for i, k := range in.keys {
		in.keys[i] = buttonState{held: k.held}
	}
	in.mouseDelta, in.wheel = [2]float32{}, [2]float32{}
	in.leftFullscreen = false
	in.touches.endFrame()
}

func (w *Window) getKeyState(k Key) buttonState {
	if k < 0 || k >= keyCount {
		return buttonState{}
	}
	return w.frame.keys[k]
}

// Held reports whether k is down. A tap that began and ended between two frames counts as down for one frame.
func (w *Window) Held(k Key) bool { return w.getKeyState(k).held || w.getKeyState(k).pressed }

// Pressed reports whether k went down since the last frame. A key's auto-repeat does not count.
func (w *Window) Pressed(k Key) bool { return w.getKeyState(k).pressed }

// Released reports whether k came up since the last frame. Losing focus releases everything.
func (w *Window) Released(k Key) bool { return w.getKeyState(k).released }

// Mouse returns the cursor's position in framebuffer pixels, from the top left.
func (w *Window) Mouse() mgl32.Vec2 { return w.frame.mouse }

// MouseDelta returns the mouse's movement since the last frame, in framebuffer pixels, rightwards and downwards.
func (w *Window) MouseDelta() (dx, dy float32) { return w.frame.mouseDelta[0], w.frame.mouseDelta[1] }

// Wheel returns the notches scrolled since the last frame. dy is positive away from the user.
func (w *Window) Wheel() (dx, dy float32) { return w.frame.wheel[0], w.frame.wheel[1] }

// Focused reports whether the window has keyboard focus.
func (w *Window) Focused() bool { return w.frame.focused }
