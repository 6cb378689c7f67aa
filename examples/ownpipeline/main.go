package main

import (
	"errors"
	"log"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/window"
)

func main() {
	if err := play(); err != nil {
		log.Fatal(err)
	}
}

func play() error {
	model, err := loaders.GLTF(assets.FS, "figure.glb")
	if err != nil {
		return err
	}
	win, err := window.Open(window.Options{Title: "Sinew: ownpipeline", Width: 640, Height: 480})
	if err != nil {
		return err
	}
	defer win.Close()
	device, err := gpu.Open(gpu.Options{})
	if err != nil {
		return err
	}
	defer device.Close()
	ring, err := newRing(device)
	if err != nil {
		return err
	}
	engine, err := sinew.New(sinew.Options{Window: win, Device: device})
	if err != nil {
		return err
	}
	defer engine.Close()
	engine.Renderer().OnDraw = ring.draw

	figure := sinew.Item{Mesh: &components.Mesh{Model: model}, Animator: &components.Animator{Clip: "Idle"}}
	for err == nil && win.Next() {
		ring.uniform.time += float32(win.Delta())
		engine.Add(figure)
		err = errors.Join(engine.Frame(win.Delta()), ring.err)
	}
	return err
}
