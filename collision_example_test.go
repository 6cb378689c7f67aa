package sinew_test

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/raycast"
)

func ExampleEngine_MoveCapsule() {
	engine := must(sinew.New(sinew.Options{NoGPU: true}))
	defer engine.Close()
	engine.Add(sinew.Item{Mesh: &components.Mesh{Model: asset.Plane(20, 20)}})
	engine.Add(sinew.Item{Transform: &components.Transform{Position: mgl32.Vec3{1.5, 0, 0}}, Mesh: &components.Mesh{Model: asset.Box(1, 6, 20), CollisionOnly: true}})
	err := engine.Frame(0)
	transform, velocity, seconds := components.Transform{Position: mgl32.Vec3{0, 0.5, 0}}, mgl32.Vec3{2, -2, 2}, float32(0.5)

	filter := raycast.Filter{Ignore: heroID, IgnoreChildren: true}
	body := raycast.Capsule{A: mgl32.Vec3{0, 0.4, 0}, B: mgl32.Vec3{0, 1.4, 0}, Radius: 0.4}
	displacement := engine.MoveCapsule(body.Translate(transform.Position), velocity.Mul(seconds), filter)
	transform.Position = transform.Position.Add(displacement)

	filter.MaxDistance = 0.05
	ground, ok := engine.CastCapsule(body.Translate(transform.Position), mgl32.Vec3{0, -1, 0}, filter)
	isGrounded := ok && ground.Normal.Y() > 0.7

	fmt.Printf("%.2f %v %v\n", displacement, isGrounded, err)
	// Output: [0.60 -0.50 1.00] true <nil>
}
