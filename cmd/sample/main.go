package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/internal/demo/cli"
	"github.com/sinew/sinew/window"
)

type options struct {
	Out    cli.PNGName `help:"Save the last frame as a PNG, with no window." placeholder:"F.png"`
	Frames int         `default:"1" help:"With --out, how many frames of 1/60 s to run." placeholder:"N"`
	Size   cli.Size    `help:"The size of the image or window (default: 1280x720, but 800x450 for a window with no GPU)." placeholder:"WxH"`
}

func main() {
	var o options
	parser := kong.Must(&o, kong.Name("sample"), kong.Description("Sinew's sample scene."))
	_, err := parser.Parse(os.Args[1:])
	if err == nil {
		err = run(o, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sample:", err)
		os.Exit(1)
	}
}

func run(o options, messages io.Writer) error {
	if o.Frames < 1 {
		return fmt.Errorf("--frames is %d, expected at least 1", o.Frames)
	}
	s, err := newScene()
	if err != nil {
		return err
	}
	if o.Out == "" {
		if err := runWindowed(s, o.Size); !errors.Is(err, window.ErrNoDisplay) {
			return err
		}
		fmt.Fprintln(messages, "There is no display, so the sample renders an image instead.")
		o.Out = "sample.png"
	}
	if err := renderOffscreen(s, o); err != nil {
		return err
	}
	fmt.Fprintln(messages, "Wrote", o.Out)
	return nil
}

// runWindowed is the game loop: input, the game's own update, the overlay, and then the engine's frame.
func runWindowed(s *scene, size cli.Size) error {
	win, err := window.Open(window.Options{Title: "Sinew", Width: size.Width, Height: size.Height})
	if err != nil {
		return err
	}
	defer win.Close()
	engine, err := sinew.New(sinew.Options{Window: win})
	if err != nil {
		return err
	}
	defer engine.Close()
	engine.Renderer().Environment = environment
	if engine.Device().Adapter().Software { // every pixel and triangle then costs CPU time
		s.crowd.lodDistance = 5
		if size == (cli.Size{}) {
			if err := win.SetSize(800, 450); err != nil {
				return err
			}
		}
	}

	var display hud
	for win.Next() && !win.Pressed(window.KeyEscape) {
		if win.Pressed(window.KeyF11) {
			win.SetFullscreen(!win.Fullscreen())
		}
		cli.ControlOrbit(&s.orbit, win)
		s.statue.handleInput(win)
		s.update(win.Delta())
		display.draw(engine, win, s.statue.formatCaption())
		if err := engine.Update(s.world, win.Delta()); err != nil {
			return err
		}
	}
	return nil
}

// renderOffscreen runs the same scene offscreen, and saves the last frame.
func renderOffscreen(s *scene, o options) error {
	engine, err := sinew.New(sinew.Options{Width: o.Size.Width, Height: o.Size.Height})
	if err != nil {
		return err
	}
	defer engine.Close()
	engine.Renderer().Environment = environment

	const seconds = 1.0 / 60
	for range o.Frames {
		s.update(seconds)
		if err := engine.Update(s.world, seconds); err != nil {
			return err
		}
	}
	img, err := engine.Image()
	if err != nil {
		return err
	}
	return cli.SavePNG(string(o.Out), img)
}
