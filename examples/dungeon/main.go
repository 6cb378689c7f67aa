package main

import (
	"errors"
	"flag"
	"fmt"
	"image/png"
	"log"
	"os"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/window"
)

func main() {
	log.SetFlags(0)
	outputPath := flag.String("out", "", "play a script with no window, and write its last frame to this PNG file")
	frameCount := flag.Int("frames", defaultFrameCount, "the number of frames that --out plays")
	flag.Parse()
	var err error
	if *outputPath == "" {
		err = playInWindow()
	} else {
		err = writeScreenshot(*outputPath, *frameCount)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func playInWindow() error {
	win, err := window.Open(window.Options{Title: "Sinew: dungeon"})
	if err != nil {
		return err
	}
	defer win.Close()
	g, err := newGame(sinew.Options{Window: win}, levelRows)
	if err != nil {
		return err
	}
	defer g.engine.Close()
	for win.Next() && !win.Pressed(window.KeyEscape) {
		if err := g.runFrame(readInput(win), min(win.Delta(), 0.1)); err != nil {
			return err
		}
	}
	return nil
}

func readInput(win *window.Window) input {
	pad := win.Gamepad(0)
	in := input{move: pad.LeftStick, attack: win.Held(window.KeySpace) || pad.Held(window.ButtonA), toggleDebug: win.Pressed(window.KeyTab)}
	for key, direction := range map[window.Key]mgl32.Vec2{window.KeyW: {0, 1}, window.KeyA: {-1, 0}, window.KeyS: {0, -1}, window.KeyD: {1, 0}} {
		if win.Held(key) {
			in.move = in.move.Add(direction)
		}
	}
	return in
}

const (
	scriptTimestep    = 1.0 / 15 // in seconds
	defaultFrameCount = 30
	drawnFrameCount   = 12
)

// getScriptedInput runs past the sword to the seal, and then attacks.
func getScriptedInput(frameIndex int) input {
	in := input{attack: frameIndex >= 18}
	if frameIndex < 21 {
		in.move = mgl32.Vec2{0.31, 0.95}
	}
	return in
}

func writeScreenshot(path string, frameCount int) error {
	if frameCount < 1 {
		return fmt.Errorf("--frames is %d, expected at least 1", frameCount)
	}
	g, err := newGame(sinew.Options{NoGPU: true}, levelRows)
	if err != nil {
		return err
	}
	defer func() { g.engine.Close() }()
	// Animation and collision need no GPU. Particles do, so the last frames are drawn, and all but one at a small size.
	for i := range frameCount {
		if i == max(frameCount-drawnFrameCount, 0) {
			if err := g.replaceEngine(sinew.Options{Width: 64, Height: 36}); err != nil {
				return err
			}
		}
		if i == frameCount-1 {
			g.engine.Renderer().Resize(960, 540)
		}
		if err := g.runFrame(getScriptedInput(i), scriptTimestep); err != nil {
			return err
		}
	}
	screenshot, err := g.engine.Image()
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, screenshot), file.Close())
}
