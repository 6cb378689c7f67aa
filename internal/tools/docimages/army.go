package main

import (
	"errors"
	"image"
	"io/fs"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen/lua"
)

// drawArmy draws examples/army after its front ranks have met. The picture is four tiles wide and two high.
func drawArmy(engine *sinew.Engine, tileSize int) (*image.RGBA, error) {
	files, subErr := fs.Sub(examples.Graphs, "army")
	soldier, modelErr := loaders.GLTF(files, "soldier.glb")
	graph, graphErr := lua.Load(files, "army.lua", lua.Options{Args: map[string]any{"count": 900}})
	if err := errors.Join(subErr, modelErr, graphErr); err != nil {
		return nil, err
	}
	instance := engine.Procgen().Instance(subjectID)
	if err := errors.Join(instance.SetGraph(graph), instance.Step(200)); err != nil {
		return nil, err
	}
	engine.Renderer().Environment = environment{}
	engine.Renderer().Resize(4*tileSize, 2*tileSize)
	blueShirt := components.Part{Name: "Shirt", Material: &components.Material{Color: components.Some(mgl32.Vec4{0.05, 1, 12, 1})}}
	engine.Add(sinew.Item{
		ID: subjectID, Mesh: &components.Mesh{Model: soldier},
		Domain: &components.Domain{Graph: graph, Variants: []components.Mesh{{Model: soldier, Parts: []components.Part{blueShirt}}}},
	})
	engine.Add(sinew.Item{Mesh: &components.Mesh{Model: asset.Plane(400, 400)}, Material: &components.Material{Color: components.Some(mgl32.Vec4{0.2, 0.26, 0.1, 1})}})
	engine.Add(sinew.Item{Transform: new(components.LookAt(mgl32.Vec3{2, 4.5, 30}, mgl32.Vec3{0, 0.5, 17})), Camera: &components.Camera{}})
	if err := engine.Frame(0); err != nil {
		return nil, err
	}
	return engine.Image()
}
