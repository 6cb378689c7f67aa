package main

import (
	"embed"
	"flag"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen/lua"
	"github.com/sinew/sinew/window"
)

//go:embed army.lua *.computeShader soldier.glb
var assets embed.FS

var count = flag.Int("count", 2500, "the number of soldiers")

func main() {
	flag.Parse()
	soldier, err := loaders.GLTF(assets, "soldier.glb")
	check(err)
	graph, err := lua.Load(assets, "army.lua", lua.Options{Args: map[string]any{"count": *count}})
	check(err)
	win, err := window.Open(window.Options{Title: "Sinew: army"})
	check(err)
	defer win.Close()
	engine, err := sinew.New(sinew.Options{Window: win})
	check(err)
	defer engine.Close()

	// A variant may be any model. This one is the same, with its orange shirt tinted blue.
	blueShirt := components.Part{Name: "Shirt", Material: &components.Material{Color: components.Some(mgl32.Vec4{0.05, 1, 12, 1})}}
	army := sinew.Item{
		ID:     1,
		Mesh:   &components.Mesh{Model: soldier},
		Domain: &components.Domain{Graph: graph, Variants: []components.Mesh{{Model: soldier, Parts: []components.Part{blueShirt}}}},
	}
	ground := sinew.Item{Mesh: &components.Mesh{Model: asset.Plane(4000, 4000)}, Material: &components.Material{Color: components.Some(mgl32.Vec4{0.2, 0.26, 0.1, 1})}}
	orbit := components.Orbit{Target: mgl32.Vec3{0, 1, 0}, Distance: 24, Yaw: 0.3, Pitch: 0.4}
	for win.Next() {
		if win.Held(window.MouseLeft) {
			orbit.Drag(win.MouseDelta())
		}
		_, notches := win.Wheel()
		orbit.Zoom(notches)
		engine.Add(sinew.Item{Transform: new(orbit.Transform()), Camera: &components.Camera{}})
		engine.Add(ground)
		engine.Add(army)
		check(engine.Frame(win.Delta()))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
