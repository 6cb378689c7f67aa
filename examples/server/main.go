package main

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

const ticksPerSecond = 20

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	model, err := loaders.GLTF(assets.FS, "figure.glb", loaders.SkipImages())
	if err != nil {
		return err
	}
	engine, err := sinew.New(sinew.Options{NoGPU: true})
	if err != nil {
		return err
	}
	defer engine.Close()

	players := make([]sinew.Item, 2)
	for i, clip := range []string{"Idle", "Wave"} {
		players[i] = sinew.Item{
			ID: uint64(1 + i), Transform: &components.Transform{Position: mgl32.Vec3{2 * float32(i), 0, 0}},
			Mesh: &components.Mesh{Model: model}, Animator: &components.Animator{Clip: clip},
		}
	}
	for range ticksPerSecond {
		for _, player := range players {
			engine.Add(player)
		}
		if err := engine.Frame(1.0 / ticksPerSecond); err != nil {
			return err
		}
	}

	// Rays intersect the posed triangles, so only the player who waves has a hand up there.
	hand, err := engine.Joint(2, "Hand.R")
	if err != nil {
		return err
	}
	castRay(engine, "at player 1's head", mgl32.Vec3{0, 1.55, 0})
	castRay(engine, "at player 2's raised hand", mgl32.TransformCoordinate(mgl32.Vec3{0, -0.05, 0}, hand))
	castRay(engine, "at the same position by player 1", hand.Col(3).Vec3().Sub(mgl32.Vec3{2, 0, 0}))
	return nil
}

// castRay casts a ray at target from the front, and prints what it hits.
func castRay(engine *sinew.Engine, description string, target mgl32.Vec3) {
	ray := systems.Ray{Origin: target.Add(mgl32.Vec3{0, 0, 10}), Direction: mgl32.Vec3{0, 0, -1}}
	if hit, ok := engine.Raycast(ray, raycast.Filter{}); ok {
		fmt.Printf("a shot %s hits player %d in the %s\n", description, hit.ID, hit.JointName())
	} else {
		fmt.Printf("a shot %s misses\n", description)
	}
}
