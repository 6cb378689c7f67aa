package window_test

import (
	"fmt"
	"log"

	"github.com/sinew/sinew/window"
)

// Walk with the keyboard or a gamepad, and look around while the mouse is captured.
func Example() {
	win, err := window.Open(window.Options{Title: "Walk"})
	if err != nil {
		log.Print(err)
		return
	}
	defer win.Close()

	var distance, heading float32
	for win.Next() && !win.Pressed(window.KeyEscape) {
		speed := win.Gamepad(0).LeftStick[1]
		if win.Held(window.KeyW) {
			speed = 1
		}
		distance += speed * float32(win.Delta())

		win.SetCaptured(win.Held(window.MouseRight))
		if dx, _ := win.MouseDelta(); win.Captured() {
			heading += dx / 500
		}
	}
	fmt.Println(distance, heading)
}
