package window

import "math"

// MaxGamepads is how many gamepads a window reads.
const MaxGamepads = 4

// deadZone is the fraction of a stick's range that is treated as zero. Worn sticks rest about a tenth off centre.
const deadZone = 0.15

// Button is a gamepad's button, named for its position on an Xbox controller.
type Button int

// The buttons, in GLFW's order.
const (
	ButtonA Button = iota
	ButtonB
	ButtonX
	ButtonY
	ButtonLeftBumper
	ButtonRightBumper
	ButtonBack
	ButtonStart
	ButtonGuide
	ButtonLeftStick
	ButtonRightStick
	ButtonUp
	ButtonRight
	ButtonDown
	ButtonLeft

	buttonCount
)

// Gamepad is one controller in one frame. A disconnected one has zero values.
type Gamepad struct {
	Connected bool
	// LeftStick and RightStick are x rightwards and y forwards: at most 1 long, and exactly zero near the centre.
	LeftStick, RightStick [2]float32
	// LeftTrigger and RightTrigger run from 0 at rest to 1.
	LeftTrigger, RightTrigger float32

	buttons [buttonCount]buttonState
}

// gamepadState is a gamepad as GLFW gives it: two sticks with y downwards, then two triggers that rest at -1.
type gamepadState struct {
	connected bool
	axes      [6]float32
	buttons   [buttonCount]bool
}

// Gamepad returns a controller by its slot, from 0. It keeps that slot for as long as it stays connected.
func (w *Window) Gamepad(slot int) Gamepad {
	if slot < 0 || slot >= MaxGamepads {
		return Gamepad{}
	}
	return w.gamepads[slot]
}

func (g Gamepad) getButtonState(b Button) buttonState {
	if b < 0 || b >= buttonCount {
		return buttonState{}
	}
	return g.buttons[b]
}

// Held reports whether b is down.
func (g Gamepad) Held(b Button) bool { return g.getButtonState(b).held }

// Pressed reports whether b is down and was not in the last frame.
func (g Gamepad) Pressed(b Button) bool { return g.getButtonState(b).pressed }

// Released reports whether b was down in the last frame and is not now.
func (g Gamepad) Released(b Button) bool { return g.getButtonState(b).released }

func (g *Gamepad) update(r gamepadState) {
	*g = Gamepad{Connected: r.connected, buttons: g.buttons}
	for i, down := range r.buttons {
		g.buttons[i] = buttonState{held: g.buttons[i].held}
		g.buttons[i].set(down)
	}
	if r.connected {
		g.LeftStick, g.RightStick = applyDeadZone(r.axes[0], -r.axes[1]), applyDeadZone(r.axes[2], -r.axes[3])
		g.LeftTrigger, g.RightTrigger = (r.axes[4]+1)/2, (r.axes[5]+1)/2
	}
}

// applyDeadZone removes a radial dead zone, which preserves the direction, and rescales the length to 0..1.
func applyDeadZone(x, y float32) [2]float32 {
	length := float32(math.Hypot(float64(x), float64(y)))
	if length <= deadZone {
		return [2]float32{}
	}
	scale := min((length-deadZone)/(1-deadZone), 1) / length
	return [2]float32{x * scale, y * scale}
}
