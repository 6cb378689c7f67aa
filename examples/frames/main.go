package main

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"log"
	"os"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/loaders"
)

const (
	size       = 160
	frameCount = 25
	tick       = 40 * time.Millisecond
)

// A sprite is a 3D figure that a 2D game can show.
type sprite struct {
	engine *sinew.Engine
	figure sinew.Item
	frame  image.RGBA // the newest frame that the GPU has finished
}

// update runs a frame, and reports whether s.frame has changed.
func (s *sprite) update(seconds float64) (updated bool, err error) {
	s.engine.Add(s.figure)
	if err := s.engine.Frame(seconds); err != nil {
		return false, err
	}
	return s.engine.Renderer().PollImage(&s.frame)
}

// composite draws the 2D game: stripes, and the sprite over them.
func composite(s *sprite) *image.Paletted {
	screen := image.NewPaletted(image.Rect(0, 0, size, size), palette.WebSafe)
	for y := 0; y < size; y += 20 {
		stripe := color.RGBA{255, 204 - 51*uint8(y/20%2), 0, 255}
		draw.Draw(screen, image.Rect(0, y, size, y+20), image.NewUniform(stripe), image.Point{}, draw.Src)
	}
	draw.Draw(screen, screen.Rect, &s.frame, image.Point{}, draw.Over)
	return screen
}

func main() {
	if err := record("frames.gif"); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote frames.gif")
}

func record(path string) error {
	model, err := loaders.GLTF(assets.FS, "figure.glb")
	if err != nil {
		return err
	}
	engine, err := sinew.New(sinew.Options{Width: size, Height: size})
	if err != nil {
		return err
	}
	defer engine.Close()
	engine.Renderer().Environment.Transparent = true

	s := sprite{engine: engine, figure: sinew.Item{Mesh: &components.Mesh{Model: model}, Animator: &components.Animator{Clip: "Walk"}}}
	var animation gif.GIF
	for ticks := time.Tick(tick); len(animation.Image) < frameCount; <-ticks {
		updated, err := s.update(tick.Seconds())
		if err != nil {
			return err
		}
		if updated {
			animation.Image, animation.Delay = append(animation.Image, composite(&s)), append(animation.Delay, int(tick.Milliseconds()/10))
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(gif.EncodeAll(file, &animation), file.Close())
}
