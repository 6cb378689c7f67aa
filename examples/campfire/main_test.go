package main

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestFlameGlowsAndSparksAreThrown(t *testing.T) {
	engine, err := sinew.New(sinew.Options{Device: gputest.Device(t), Width: 96, Height: 54})
	check(err)
	defer engine.Close()
	c := newCampfire(engine)
	for range 12 {
		check(c.runFrame(0.1))
	}
	screenshot, err := engine.Image()
	check(err)

	for x, isFlame := range map[float32]bool{0: true, -2: false} {
		pixel, _ := engine.View().Project(mgl32.Vec3{x, 0.6 - 0.9*x, 0})
		if color := screenshot.RGBAAt(int(pixel.X()), int(pixel.Y())); (color.R > 200 && color.R > color.B) != isFlame {
			t.Errorf("the pixel at x = %v is %v, expected it to have the colour of a flame: %v", x, color, isFlame)
		}
	}
	check(c.throwSparks())
	check(c.runFrame(0.1))
	snapshot, err := engine.Procgen().Instance(embersID).Read("age")
	check(err)
	// At most 18 a second have been born besides.
	if count := len(snapshot.Columns[0].Floats); count < 200 || count > 224 {
		t.Errorf("there are %d embers, expected 200 to 224", count)
	}
}
