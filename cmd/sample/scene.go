package main

import (
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
)

var (
	haze        = mgl32.Vec3{0.8, 0.84, 0.86}
	environment = components.Environment{
		Sky:     components.Some(components.Sky{Zenith: mgl32.Vec3{0.16, 0.38, 0.85}, Horizon: haze, Ground: mgl32.Vec3{0.42, 0.4, 0.3}}),
		Ambient: components.Float(0.75),
	}
)

// scene is the game's state. The engine draws every entity that has its components.
type scene struct {
	world      *ecs.World
	transforms *ecs.Map[components.Transform]
	camera     ecs.Entity
	orbit      components.Orbit
	crowd      *crowd
	statue     *statue
}

func newScene() (*scene, error) {
	world := ecs.NewWorld()
	s := &scene{
		world:      world,
		transforms: ecs.NewMap[components.Transform](world),
		camera:     ecs.NewMap2[components.Transform, components.Camera](world).NewEntity(nil, nil),
		orbit:      components.Orbit{Target: mgl32.Vec3{0, 3, 0}, Distance: 14.5, Yaw: 0.3, Pitch: -0.02},
	}
	sun := components.LookAt(mgl32.Vec3{-3, 4, 4}, mgl32.Vec3{})
	ecs.NewMap2[components.Transform, components.Light](world).
		NewEntity(&sun, &components.Light{Color: components.Some(mgl32.Vec3{1, 0.9, 0.76}), Intensity: 2.4})

	random := randomSource{rand.New(rand.NewPCG(1, 2))} // the same scene on every run
	if err := addPark(world, random); err != nil {
		return nil, err
	}
	if err := addFlock(world); err != nil {
		return nil, err
	}
	var err error
	if s.crowd, err = addCrowd(world, random); err != nil {
		return nil, err
	}
	s.statue = addStatue(world, s.crowd.fine)
	return s, addArmy(world, s.crowd.coarse, random)
}

func (s *scene) update(seconds float64) {
	camera := s.transforms.Get(s.camera)
	*camera = s.orbit.Transform()
	camera.Position[1] = max(camera.Position[1], 0.3) // stay above the ground
	s.crowd.move(seconds)
	s.crowd.selectLOD(camera.Position)
}

// getCirclePoint returns a point on the ground, at an angle from +Z towards +X.
func getCirclePoint(angle, radius float64) mgl32.Vec3 {
	return mgl32.Vec3{float32(radius * math.Sin(angle)), 0, float32(radius * math.Cos(angle))}
}

type randomSource struct{ *rand.Rand }

func (d randomSource) inRange(low, high float64) float64 { return low + (high-low)*d.Float64() }
