package main

import (
	"errors"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/loaders"
)

// A lane is a circle around the park's centre. Its walkers share one angular velocity, so they never collide.
type lane struct {
	radius      float64
	clip        string
	speed       float64 // the clip's ground speed
	speedScale  float64 // the speed multiplier; negative reverses the direction
	walkerCount int
}

var lanes = []lane{
	{5.2, "Walk", character.WalkSpeed, 0.9, 11},
	{6.4, "Walk", character.WalkSpeed, -1, 13},
	{10.6, "Walk", character.WalkSpeed, 1, 24},
	{11.8, "Walk", character.WalkSpeed, -1.1, 26},
	{13.6, "Run", character.RunSpeed, 1, 14},
	{14.8, "Run", character.RunSpeed, -0.9, 14},
	{20.4, "Walk", character.WalkSpeed, -1, 34},
	{21.6, "Walk", character.WalkSpeed, 1.05, 34},
}

// Groups stand and idle on circles between the lanes.
var groupRings = []struct {
	radius float64
	groups int
}{{8.5, 9}, {17.6, 14}}

// walker is the game's own component, stored beside Sinew's.
type walker struct {
	radius, angle float64
	rate          float64 // radians per second
}

type crowd struct {
	fine, coarse  *asset.Model
	lodDistance   float32 // the LOD distance in metres, up to which the fine model is used
	random        randomSource
	characters    *ecs.Map3[components.Transform, components.Mesh, components.Animator]
	walking       *ecs.Filter2[components.Transform, walker]
	allCharacters *ecs.Filter2[components.Transform, components.Mesh]
}

func addCrowd(world *ecs.World, random randomSource) (*crowd, error) {
	fine, fineErr := loaders.GLTF(character.FS, character.File)
	coarse, coarseErr := loaders.GLTF(character.FS, character.CoarseFile)
	if err := errors.Join(fineErr, coarseErr); err != nil {
		return nil, err
	}
	c := &crowd{
		fine: fine, coarse: coarse, lodDistance: 12, random: random,
		characters:    ecs.NewMap3[components.Transform, components.Mesh, components.Animator](world),
		walking:       ecs.NewFilter2[components.Transform, walker](world),
		allCharacters: ecs.NewFilter2[components.Transform, components.Mesh](world).With(ecs.C[components.Animator]()),
	}
	walkers := ecs.NewMap[walker](world)
	for _, l := range lanes {
		for i := range l.walkerCount {
			w := walker{radius: l.radius + random.inRange(-0.2, 0.2), angle: c.jitterAngle(i, l.walkerCount, 0.3), rate: l.speedScale * l.speed / l.radius}
			entity, transform, animator := c.add(l.clip)
			// Feet do not slide when the clip's ground speed matches the entity's. A smaller character plays it faster.
			animator.Speed = components.Float(float32(math.Abs(w.rate)*w.radius/l.speed) / transform.Scale.Value.Z())
			walkers.Add(entity, &w)
		}
	}
	for _, g := range groupRings {
		for i := range g.groups {
			c.addGroup(getCirclePoint(c.jitterAngle(i, g.groups, 0.25), g.radius), 2+random.IntN(3))
		}
	}
	return c, nil
}

// jitterAngle returns the angle of item i of count around a circle, offset randomly by up to jitter times their spacing.
func (c *crowd) jitterAngle(i, count int, jitter float64) float64 {
	return 2 * math.Pi * (float64(i) + c.random.inRange(-jitter, jitter)) / float64(count)
}

// add creates a character with a random height, colours and clip time.
func (c *crowd) add(clip string) (ecs.Entity, *components.Transform, *components.Animator) {
	size := float32(c.random.inRange(0.9, 1.08))
	entity := c.characters.NewEntity(
		&components.Transform{Scale: components.Some(mgl32.Vec3{size, size, size})},
		&components.Mesh{Model: c.fine, Parts: newRandomOutfit(c.fine, c.random)},
		&components.Animator{Clip: clip, Time: c.random.inRange(0, 5)},
	)
	transform, _, animator := c.characters.Get(entity)
	return entity, transform, animator
}

func (c *crowd) addGroup(center mgl32.Vec3, count int) {
	startAngle := c.random.inRange(0, 2*math.Pi)
	for i := range count {
		clip := "Idle"
		if i == 0 && c.random.IntN(2) == 0 {
			clip = "Wave"
		}
		outward := getCirclePoint(startAngle+c.jitterAngle(i, count, 0.1), 0.75)
		_, transform, _ := c.add(clip)
		transform.Position, transform.Rotation = center.Add(outward), components.Facing(outward.Mul(-1))
	}
}

func (c *crowd) move(seconds float64) {
	query := c.walking.Query()
	for query.Next() {
		transform, w := query.Get()
		w.angle += w.rate * seconds
		transform.Position = getCirclePoint(w.angle, w.radius)
		transform.Rotation = components.Facing(getCirclePoint(w.angle+math.Pi/2, w.rate))
	}
}

// selectLOD gives distant characters the coarse model. An Animator is plain data, so playback continues across the swap.
func (c *crowd) selectLOD(eye mgl32.Vec3) {
	query := c.allCharacters.Query()
	for query.Next() {
		transform, mesh := query.Get()
		mesh.Model = c.coarse
		if transform.Position.Sub(eye).Len() < c.lodDistance {
			mesh.Model = c.fine
		}
	}
}
