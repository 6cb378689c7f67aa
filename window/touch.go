package window

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

const (
	maxTouches = 10
	// pinchRatioPerNotch is the growth in the distance between two fingers that counts as one notch of the wheel.
	pinchRatioPerNotch = 1.1
)

// A Touch is one finger on the screen in one frame.
type Touch struct {
	// ID is the same for as long as the finger is down.
	ID int
	// Position is in framebuffer pixels from the top left, and Delta is its change since the last frame.
	Position, Delta mgl32.Vec2
	// Pressed is true in the touch's first frame, and Released in its last. A quick tap has both.
	Pressed, Released bool
}

// Touches returns the fingers on the screen, oldest first, valid until Next. Only browsers report any.
//
// A single finger also acts as the mouse with its left button down, and a pinch as the wheel.
func (w *Window) Touches() []Touch {
	return w.frame.touches.items[:w.frame.touches.count:w.frame.touches.count]
}

// touchState has an array so that copying an input copies it.
type touchState struct {
	items [maxTouches]Touch
	count int
	// isMouse is true from when a first finger is down until it is released or joined by another.
	isMouse bool
}

// find returns the touch with an ID that is still down, or nil.
func (s *touchState) find(id int) *Touch {
	if i := slices.IndexFunc(s.items[:s.count], func(t Touch) bool { return t.ID == id && !t.Released }); i >= 0 {
		return &s.items[i]
	}
	return nil
}

// measurePinch returns the number of fingers that are down and, if that is two, the distance between them.
func (s *touchState) measurePinch() (downCount int, distance float64) {
	var positions [2]mgl32.Vec2
	for _, t := range s.items[:s.count] {
		if !t.Released {
			positions[downCount%2] = t.Position
			downCount++
		}
	}
	if downCount != 2 {
		return downCount, 0
	}
	return downCount, float64(positions[0].Sub(positions[1]).Len())
}

func (s *touchState) endFrame() {
	s.count = len(slices.DeleteFunc(s.items[:s.count], func(t Touch) bool { return t.Released }))
	for i, t := range s.items[:s.count] {
		s.items[i] = Touch{ID: t.ID, Position: t.Position}
	}
}

func (in *input) startTouch(id int, x, y float64) {
	s := &in.touches
	if s.count == maxTouches {
		return
	}
	downCount, _ := s.measurePinch()
	s.items[s.count] = Touch{ID: id, Position: mgl32.Vec2{float32(x), float32(y)}, Pressed: true}
	s.count++
	if s.isMouse = downCount == 0; s.isMouse {
		in.warpTo(x, y)
	}
	in.setKey(MouseLeft, s.isMouse)
}

func (in *input) moveTouch(id int, x, y float64) {
	s := &in.touches
	t := s.find(id)
	if t == nil {
		return
	}
	_, before := s.measurePinch()
	position := mgl32.Vec2{float32(x), float32(y)}
	t.Position, t.Delta = position, t.Delta.Add(position.Sub(t.Position))
	if _, after := s.measurePinch(); before > 0 && after > 0 {
		in.wheel[1] += float32(math.Log(after/before) / math.Log(pinchRatioPerNotch))
	}
	if s.isMouse {
		in.moveTo(x, y)
	}
}

func (in *input) endTouch(id int) {
	if t := in.touches.find(id); t != nil {
		t.Released, in.touches.isMouse = true, false
		in.setKey(MouseLeft, false)
	}
}
