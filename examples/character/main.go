package main

import (
	"log"
	"os"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/window"
)

func main() {
	log.SetFlags(0)
	if err := play(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func play(args []string) error {
	hero, err := loadRig(args)
	if err != nil {
		return err
	}
	win, err := window.Open(window.Options{Title: "Sinew: character"})
	if err != nil {
		return err
	}
	defer win.Close()
	engine, err := sinew.New(sinew.Options{Window: win})
	if err != nil {
		return err
	}
	defer engine.Close()

	g := newGame(engine, hero)
	for win.Next() && !win.Pressed(window.KeyEscape) {
		if win.Held(window.MouseRight) {
			g.orbit.Drag(win.MouseDelta())
		}
		if err := g.frame(readInput(win), win.Delta()); err != nil {
			return err
		}
	}
	return nil
}

func readInput(win *window.Window) input {
	pad := win.Gamepad(0)
	in := input{
		move:  pad.LeftStick,
		run:   win.Held(window.KeyLeftShift) || pad.Held(window.ButtonB),
		swing: win.Pressed(window.KeySpace) || pad.Pressed(window.ButtonA),
		click: win.Pressed(window.MouseLeft),
	}
	in.mouse = win.Mouse()
	for key, direction := range map[window.Key]mgl32.Vec2{window.KeyW: {0, 1}, window.KeyA: {-1, 0}, window.KeyS: {0, -1}, window.KeyD: {1, 0}} {
		if win.Held(key) {
			in.move = in.move.Add(direction)
		}
	}
	return in
}
