package bench

import (
	"io/fs"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen/lua"
)

// armyScenes are examples/army with 100,000 soldiers. The first camera is above an edge of the field, like that of
// crowd-100k, and sees most of them. The second is at head height among them. The others change the model, or add torches.
var armyScenes = []frameScene{
	{"army-100k", mgl32.Vec3{0, 30, 270}, mgl32.Vec3{0, 0, 125}, addArmy},
	{"army-100k-ground", mgl32.Vec3{0, 3, 0}, mgl32.Vec3{-30, 0, -30}, addArmy},
	{"army-100k-knights", mgl32.Vec3{0, 30, 270}, mgl32.Vec3{0, 0, 125}, func(b *sceneBuilder) { addArmyOf(b, b.loadModel("games/KayKit_Knight.glb")) }},
	{"army-100k-torches", mgl32.Vec3{0, 12, 30}, mgl32.Vec3{0, 0, -10}, func(b *sceneBuilder) {
		for i := range 8 {
			position := mgl32.Vec3{float32(i%2*20 - 10), 4, float32(i / 2 * -15)}
			b.lights.NewEntity(&components.Transform{Position: position}, &components.Light{Kind: asset.PointLight, Intensity: 60, Range: 10})
		}
		addArmy(b)
	}},
}

func addArmy(b *sceneBuilder) { addArmyOf(b, nil) }

// addArmyOf draws model, with its own first clips, in place of both variants, unless it is nil.
func addArmyOf(b *sceneBuilder, model *asset.Model) {
	files, err := fs.Sub(examples.Graphs, "army")
	requireNoError(b.tb, err)
	graph, err := lua.Load(files, "army.lua", lua.Options{Args: map[string]any{"count": 100_000}})
	requireNoError(b.tb, err)
	soldier, err := loaders.GLTF(files, "soldier.glb")
	requireNoError(b.tb, err)
	blueShirt := components.Part{Name: "Shirt", Material: &components.Material{Color: components.Some(mgl32.Vec4{0.05, 1, 12, 1})}}
	domain := components.Domain{Graph: graph, Variants: []components.Mesh{{Model: soldier, Parts: []components.Part{blueShirt}}}}
	if b.addFloor(600); model != nil {
		soldier, domain.Variants = model, nil
	}
	ecs.NewMap2[components.Domain, components.Mesh](b.world).NewEntity(&domain, &components.Mesh{Model: soldier})
}
