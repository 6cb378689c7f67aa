// Probe prints each change in its input, and clears its window to a colour. Some keys make it do more.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/window"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

var lastValues = map[string]string{}

func printChange(name string, values ...any) {
	if line := fmt.Sprintln(append([]any{name}, values...)...); line != lastValues[name] {
		lastValues[name] = line
		fmt.Print(line)
	}
}

func printInput(win *window.Window) {
	for key := range window.KeyMenu + 1 {
		if win.Pressed(key) {
			fmt.Println("pressed", key)
		}
		if win.Released(key) {
			fmt.Println("released", key)
		}
	}
	width, height := win.FramebufferSize()
	dx, dy := win.MouseDelta()
	_, notches := win.Wheel()
	pad := win.Gamepad(1)
	printChange("size", width, height, win.Scale())
	printChange("mouse", win.Mouse())
	printChange("delta", dx, dy)
	printChange("wheel", notches)
	printChange("focused", win.Focused())
	printChange("fullscreen", win.Fullscreen())
	printChange("gamepad", pad.Connected, pad.LeftStick, pad.RightTrigger, pad.Held(window.ButtonLeft), pad.Held(window.ButtonStart))
	for _, touch := range win.Touches() {
		printChange("touch", touch.Position, touch.Released)
	}
}

func runCommands(win *window.Window) {
	switch {
	case win.Pressed(window.KeyC):
		win.SetCaptured(!win.Captured())
	case win.Pressed(window.KeyF):
		win.SetFullscreen(!win.Fullscreen())
	case win.Pressed(window.KeyS):
		must(0, win.SetSize(50, 70))
	case win.Pressed(window.KeyV):
		win.SetVSync(!win.VSync())
	case win.Pressed(window.KeyP):
		panic("the P key")
	case win.Pressed(window.KeyE):
		log.Fatal("the E key")
	case win.Pressed(window.KeyR):
		assets := os.DirFS("testdata/assets")
		for _, name := range must(fs.Glob(assets, "*/*.txt")) {
			fmt.Printf("file %s: %s\n", name, must(fs.ReadFile(assets, name)))
		}
		_, err := fs.ReadFile(assets, "absent.txt")
		fmt.Println("absent", errors.Is(err, fs.ErrNotExist))
		fmt.Println(os.WriteFile("saved.txt", nil, 0o666))
	}
}

func drawFrame(surface *gpu.Surface, encoder *gpu.Encoder, color [4]float64) error {
	view, err := surface.Acquire()
	if view == nil {
		return err
	}
	// The frame must stay valid while Go blocks.
	if err := encoder.Device().Wait(); err != nil {
		return err
	}
	encoder.BeginRenderPass(gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view, Clear: color}}}).End()
	return errors.Join(encoder.Submit(), surface.Present())
}

func main() {
	log.SetFlags(0)
	win := must(window.Open(window.Options{Title: "Probe", Width: 60, Height: 40}))
	defer win.Close()
	// The second device replaces the first when that is lost.
	for _, color := range [][4]float64{{1, 0, 0, 1}, {0, 0, 1, 1}} {
		device := must(gpu.Open(gpu.Options{}))
		surface, encoder := must(device.NewSurface(win)), device.NewEncoder("frame")
		var err error
		for err == nil {
			if !win.Next() || win.Pressed(window.KeyQ) {
				return
			}
			printInput(win)
			runCommands(win)
			err = drawFrame(surface, encoder, color)
		}
		fmt.Println("lost", errors.Is(err, gpu.ErrDeviceLost))
		device.Close()
	}
}
