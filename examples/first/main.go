package main

import (
	"embed"
	"log"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/window"
)

//go:embed figure.glb
var assets embed.FS

func main() {
	model, err := loaders.GLTF(assets, "figure.glb")
	check(err)
	win, err := window.Open(window.Options{Title: "Sinew: first"})
	check(err)
	defer win.Close()
	engine, err := sinew.New(sinew.Options{Window: win})
	check(err)
	defer engine.Close()

	figure := sinew.Item{Mesh: &components.Mesh{Model: model}, Animator: &components.Animator{Clip: "Walk"}}
	for win.Next() {
		engine.Add(figure)
		check(engine.Frame(win.Delta()))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
