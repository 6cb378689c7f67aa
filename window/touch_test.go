package window

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
)

func TestOneFingerActsAsTheMouse(t *testing.T) {
	w := &Window{platform: &fakeGamepadPlatform{}}
	w.pending.startTouch(7, 10, 20)
	w.pending.moveTouch(7, 13, 24)
	w.Next()
	expected := []Touch{{ID: 7, Position: mgl32.Vec2{13, 24}, Delta: mgl32.Vec2{3, 4}, Pressed: true}}
	if dx, dy := w.MouseDelta(); !slices.Equal(w.Touches(), expected) || !w.Pressed(MouseLeft) || dx != 3 || dy != 4 {
		t.Errorf("Touches is %v and MouseDelta is %v, %v, expected %v and 3, 4 with MouseLeft pressed", w.Touches(), dx, dy, expected)
	}
	w.pending.endTouch(7)
	w.Next()
	if expected := []Touch{{ID: 7, Position: mgl32.Vec2{13, 24}, Released: true}}; !slices.Equal(w.Touches(), expected) || !w.Released(MouseLeft) {
		t.Errorf("Touches is %v, expected %v with MouseLeft released", w.Touches(), expected)
	}
	if w.Next(); len(w.Touches()) != 0 {
		t.Errorf("Touches is %v after the release, expected none", w.Touches())
	}
}

func TestPinchActsAsTheWheel(t *testing.T) {
	w := &Window{platform: &fakeGamepadPlatform{}}
	w.pending.startTouch(1, 0, 0)
	w.pending.startTouch(2, 100, 0)
	w.Next()
	w.pending.moveTouch(2, 121, 0)
	w.Next()
	dx, _ := w.MouseDelta()
	if _, notches := w.Wheel(); math.Abs(float64(notches)-2) > 1e-5 || dx != 0 || w.Held(MouseLeft) {
		t.Errorf("Wheel is %v, MouseDelta is %v and Held(MouseLeft) is %v, expected 2, 0 and false", notches, dx, w.Held(MouseLeft))
	}
}

func TestTouchesBeyondTheLimitAreIgnored(t *testing.T) {
	w := &Window{platform: &fakeGamepadPlatform{}}
	for id := range maxTouches + 1 {
		w.pending.startTouch(id, 0, 0)
	}
	w.pending.moveTouch(maxTouches, 1, 1)
	w.pending.endTouch(maxTouches)
	if w.Next(); len(w.Touches()) != maxTouches {
		t.Errorf("len(Touches) is %d, expected %d", len(w.Touches()), maxTouches)
	}
}
