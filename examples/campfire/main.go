package main

import (
	"log"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/window"
)

func main() {
	win, err := window.Open(window.Options{Title: "Sinew: campfire"})
	check(err)
	defer win.Close()
	engine, err := sinew.New(sinew.Options{Window: win})
	check(err)
	defer engine.Close()

	c := newCampfire(engine)
	for win.Next() {
		if win.Held(window.MouseLeft) {
			c.orbit.Drag(win.MouseDelta())
		}
		if win.Pressed(window.KeySpace) {
			check(c.throwSparks())
		}
		check(c.runFrame(win.Delta()))
	}
}

type campfire struct {
	engine         *sinew.Engine
	items          []sinew.Item
	light, firefly sinew.Item
	orbit          components.Orbit
	time           float64
}

func newCampfire(engine *sinew.Engine) *campfire {
	engine.Renderer().Environment = components.Environment{
		Sky:   components.Some(components.Sky{Zenith: mgl32.Vec3{0.02, 0.04, 0.12}, Horizon: mgl32.Vec3{0.03, 0.035, 0.07}}),
		NoSun: true, ToneMap: components.ToneMapACES, Bloom: components.Bloom{Intensity: 0.5},
	}
	c := &campfire{engine: engine, firefly: newFirefly(), orbit: components.Orbit{Target: mgl32.Vec3{0, 1.1, 0}, Distance: 5, Pitch: 0.22}}
	c.light = sinew.Item{
		Transform: &components.Transform{Position: mgl32.Vec3{0, 0.65, 0}},
		Light:     &components.Light{Kind: asset.PointLight, Color: components.Some(mgl32.Vec3{1, 0.42, 0.12}), Range: 12},
	}
	// The ground casts no shadow: nothing is below it, and on SwiftShader such large triangles shadow themselves in stripes.
	ground := sinew.Item{
		Mesh: &components.Mesh{Model: asset.Plane(400, 400)}, Material: &components.Material{Color: components.Some(mgl32.Vec4{0.16, 0.17, 0.1, 1}), NoShadow: true},
	}
	c.items = []sinew.Item{newSmoke(), newFlame(), newEmbers(), c.firefly, c.light, ground}
	stone, wood := asset.Sphere(0.14), asset.Box(0.11, 0.11, 0.8)
	for i := range 13 {
		rotation := mgl32.QuatRotate(2*math.Pi*float32(i)/13, mgl32.Vec3{0, 1, 0})
		scale := mgl32.Vec3{1.2, 0.65 + 0.15*float32(i%3), 0.9}
		c.addProp(stone, mgl32.Vec3{0.2, 0.2, 0.2}, components.Transform{Position: rotation.Rotate(mgl32.Vec3{0, 0.04, 0.72}), Rotation: rotation, Scale: components.Some(scale)})
		if i%3 == 0 {
			tilted := rotation.Mul(mgl32.QuatRotate(0.35, mgl32.Vec3{1, 0, 0}))
			c.addProp(wood, mgl32.Vec3{0.03, 0.018, 0.01}, components.Transform{Position: rotation.Rotate(mgl32.Vec3{0.08, 0.15, 0.2}), Rotation: tilted})
		}
	}
	return c
}

func (c *campfire) addProp(model *asset.Model, albedo mgl32.Vec3, transform components.Transform) {
	c.items = append(c.items, sinew.Item{Transform: &transform, Mesh: &components.Mesh{Model: model}, Material: &components.Material{Color: components.Some(albedo.Vec4(1))}})
}

func (c *campfire) throwSparks() error {
	return c.engine.Procgen().Instance(embersID).Emit(200, mgl32.Vec3{0, 0.3, 0})
}

func (c *campfire) runFrame(seconds float64) error {
	c.time += seconds
	c.light.Light.Intensity = float32(9 + math.Sin(11*c.time) + 0.6*math.Sin(23*c.time))
	sin, cos := math.Sincos(c.time)
	c.firefly.Transform.Position = mgl32.Vec3{float32(1.7 * cos), float32(1 + 0.3*math.Sin(3.3*c.time)), float32(1.7 * sin)}
	c.engine.Add(sinew.Item{Transform: new(c.orbit.Transform()), Camera: &components.Camera{}})
	for _, item := range c.items {
		c.engine.Add(item)
	}
	return c.engine.Frame(seconds)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
