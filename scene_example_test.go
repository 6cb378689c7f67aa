package sinew_test

import (
	"fmt"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
)

func ExampleEngine_Update() {
	engine, model := must(sinew.New(sinew.Options{NoGPU: true})), loadCharacter()
	defer engine.Close()
	velocity, seconds := mgl32.Vec3{2, 0, 0}, 0.5

	world := ecs.NewWorld()
	characters := ecs.NewMap3[components.Transform, components.Mesh, components.Animator](world)
	hero := characters.NewEntity(nil, &components.Mesh{Model: model}, &components.Animator{Clip: "Walk"})
	ecs.NewMap[components.Mesh](world).NewEntity(&components.Mesh{Model: asset.Plane(20, 20)})
	cameras := ecs.NewMap2[components.Transform, components.Camera](world)
	camera := cameras.NewEntity(nil, nil)

	// In each frame:
	transform, _, _ := characters.Get(hero)
	transform.Rotation, transform.Position = components.Facing(velocity), transform.Position.Add(velocity.Mul(float32(seconds)))
	eye, _ := cameras.Get(camera)
	*eye = components.LookAt(transform.Position.Add(mgl32.Vec3{0, 3, 6}), transform.Position)
	err := engine.Update(world, seconds)

	fmt.Println(engine.View().Position, err)
	// Output: [1 3 6] <nil>
}

func ExampleEngine_Overlay() {
	health := float32(0.5)
	options := sinew.Options{OnOverlay: func(engine *sinew.Engine) {
		head, err := engine.Joint(heroID, "Head")
		if pixel, ok := engine.View().Project(head.Col(3).Vec3()); ok && err == nil {
			engine.Overlay().Rect(pixel.X()-20, pixel.Y()-20, 40*health, 4, color.NRGBA{R: 255, A: 255})
		}
	}}
	engine := must(sinew.New(options))
	defer engine.Close()
	engine.Add(sinew.Item{ID: heroID, Mesh: &components.Mesh{Model: loadCharacter()}})
	fmt.Println(engine.Frame(0))
}
