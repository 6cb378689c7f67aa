package window

import (
	"math"
	"testing"
	"time"
)

// fakeGamepadPlatform simulates the gamepad that a test machine lacks.
type fakeGamepadPlatform struct {
	platformWindow
	state gamepadState
}

func (*fakeGamepadPlatform) poll(time.Duration) bool              { return true }
func (*fakeGamepadPlatform) framebufferSize() (width, height int) { return 1, 1 }
func (s *fakeGamepadPlatform) gamepad(slot int) gamepadState {
	if slot != 1 {
		return gamepadState{}
	}
	return s.state
}

func TestGamepad(t *testing.T) {
	platform := &fakeGamepadPlatform{state: gamepadState{connected: true, axes: [6]float32{0.1, 0.1, 1, -1, -1, 1}}}
	platform.state.buttons[ButtonA] = true
	w := &Window{platform: platform}
	expectButton := func(expected [3]bool) {
		t.Helper()
		w.Next()
		if pad := w.Gamepad(1); [3]bool{pad.Held(ButtonA), pad.Pressed(ButtonA), pad.Released(ButtonA)} != expected {
			t.Errorf("got %+v, expected held, pressed and released to be %v", pad.buttons[ButtonA], expected)
		}
	}
	expectButton([3]bool{true, true, false})
	expectButton([3]bool{true, false, false})
	pad := w.Gamepad(1)
	if pad.LeftStick != [2]float32{} || pad.LeftTrigger != 0 || pad.RightTrigger != 1 || !pad.Connected {
		t.Errorf("got %+v, expected a connected gamepad with a centred left stick and triggers at 0 and 1", pad)
	}
	if x, y := pad.RightStick[0], pad.RightStick[1]; x != y || math.Abs(float64(x)-math.Sqrt2/2) > 1e-6 {
		t.Errorf("a stick in its forward right corner is %v, expected length 1", pad.RightStick)
	}
	if w.Gamepad(0).Connected || w.Gamepad(9).Held(ButtonA) || pad.Held(-1) || w.Held(-1) || w.Pressed(1000) {
		t.Error("a disconnected gamepad or invalid key is active, expected inactive")
	}

	platform.state = gamepadState{}
	expectButton([3]bool{false, false, true})
	if w.Next(); w.Gamepad(1) != (Gamepad{}) {
		t.Errorf("an unplugged gamepad is %+v, expected the zero value", w.Gamepad(1))
	}
}

func TestInvalidSizesAreRejected(t *testing.T) {
	for _, width := range []int{-1, maxSize + 1} {
		if _, err := Open(Options{Width: width}); err == nil || err.Error() != checkSize(width, 720).Error() {
			t.Errorf("a width of %d returned %v, expected a size error", width, err)
		}
	}
}
