package main

import (
	"fmt"
	"image/color"
	"log"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/raycast"
	"github.com/sinew/sinew/window"
)

// A runner is the game's own type, with Sinew's components among its fields.
type runner struct {
	id        uint64
	transform components.Transform
	animator  components.Animator
}

type game struct {
	engine  *sinew.Engine
	mesh    components.Mesh
	runners []runner
	lastID  uint64
}

func (g *game) spawn() {
	g.lastID++
	g.runners = append(g.runners, runner{id: g.lastID, animator: components.Animator{Clip: "Run"}})
}

func (g *game) removeAt(pixel mgl32.Vec2) {
	if hit, ok := g.engine.Raycast(g.engine.View().Ray(pixel), raycast.Filter{}); ok {
		g.runners = slices.DeleteFunc(g.runners, func(r runner) bool { return r.id == hit.ID })
	}
}

// move advances each runner around a circle.
func (g *game) move(seconds float32) {
	const speed, radius = 3.2, 3
	for i := range g.runners {
		t := &g.runners[i].transform
		t.Rotation = mgl32.QuatRotate(seconds*speed/radius, mgl32.Vec3{0, 1, 0}).Mul(t.Rotation.Normalize())
		t.Position = t.Rotation.Rotate(mgl32.Vec3{-radius, 0, 0})
	}
}

var eye = components.LookAt(mgl32.Vec3{0, 4, 9}, mgl32.Vec3{0, 0.5, 0})

func (g *game) draw(seconds float64) error {
	engine := g.engine
	engine.Add(sinew.Item{Transform: &eye, Camera: &components.Camera{}})
	for i := range g.runners {
		r := &g.runners[i]
		engine.Add(sinew.Item{ID: r.id, Transform: &r.transform, Mesh: &g.mesh, Animator: &r.animator})
	}
	return engine.Frame(seconds)
}

func (g *game) showStats() {
	engine := g.engine
	times, drawn := engine.Stats(), engine.Renderer().Stats()
	engine.Overlay().Text(10, 10, 18, color.Black, fmt.Sprintf("%d visible, %d draws, animation %v, skinning %v",
		times.Visible, drawn.DrawCalls, times.Animation, times.Skinning))
}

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
	win, err := window.Open(window.Options{Title: "Sinew: ownstorage", Width: 800, Height: 450})
	if err != nil {
		return err
	}
	defer win.Close()
	engine, err := sinew.New(sinew.Options{Window: win})
	if err != nil {
		return err
	}
	defer engine.Close()

	g := game{engine: engine, mesh: components.Mesh{Model: model}}
	for g.spawn(); err == nil && win.Next(); {
		if win.Pressed(window.KeySpace) {
			g.spawn()
		}
		if win.Pressed(window.MouseLeft) {
			g.removeAt(win.Mouse())
		}
		g.move(float32(win.Delta()))
		g.showStats()
		err = g.draw(win.Delta())
	}
	return err
}
