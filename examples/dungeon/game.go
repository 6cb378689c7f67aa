package main

import (
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

// The entities' IDs. The enemies' follow firstEnemyID, and the flames' firstFlameID.
const heroID, swordID, sparksID, firstEnemyID, firstFlameID = 1, 2, 3, 4, 1000

const heroSpeed, enemySpeed = 3.2, 1.2 // the ground speeds of the Run and Walk clips, in m/s

var (
	bodyCapsule = raycast.Capsule{A: up.Mul(0.35), B: up.Mul(1.35), Radius: 0.35}
	// heroFilter is for casts that start inside the hero, who holds the sword as a child.
	heroFilter  = raycast.Filter{Ignore: heroID, IgnoreChildren: true}
	heroOutline = components.Outline{Width: 1, Color: components.Some(mgl32.Vec4{1, 0.8, 0.45, 0.5}), ThroughWalls: true}
)

type input struct {
	// move is relative to the camera: x is rightward and y is forward.
	move                mgl32.Vec2
	attack, toggleDebug bool
}

// An actor is the hero or an enemy.
type actor struct {
	sinew.Item
	isDefeated       bool
	dissolveProgress float32
}

type game struct {
	engine  *sinew.Engine
	level   *level
	minimap *minimap
	orbit   components.Orbit
	hero    *actor
	enemies []*actor

	sword, fillLight, sparks sinew.Item

	time, health, damageFlash float32
	defeatedCount, enemyCount int
	hasSword, showDebug       bool
}

func newGame(options sinew.Options, rows []string) (*game, error) {
	r, err := loadResources()
	if err != nil {
		return nil, err
	}
	g := &game{health: 1, sparks: newSparks(), orbit: components.Orbit{Distance: 16, Yaw: 0.35, Pitch: 0.82}}
	if g.level, err = buildLevel(r, rows); err != nil {
		return nil, err
	}
	g.minimap = newMinimap(g.level, rows)
	g.hero = g.newActor(heroID, g.level.markers['@'][0], components.Material{Outline: heroOutline})
	// A fill light, so that the hero can be seen far from a torch.
	g.fillLight = sinew.Item{
		Parent: &components.Parent{ID: heroID}, Transform: &components.Transform{Position: up.Mul(3.2)},
		Light: &components.Light{Kind: asset.PointLight, Color: components.Some(mgl32.Vec3{0.7, 0.8, 1}), Intensity: 5, Range: 5, NoShadow: true},
	}
	g.hero.Animator.Events = []components.Event{{Clip: "Swing", Time: 0.45, Name: "strike"}}
	g.sword = sinew.Item{
		ID: swordID, Parent: &components.Parent{ID: heroID, Joint: "Hand.R"}, Mesh: &components.Mesh{Model: r.sword},
		Transform: &components.Transform{Position: up.Mul(-0.09), Rotation: mgl32.QuatBetweenVectors(up, mgl32.Vec3{0, 0, 1})},
		Material:  &components.Material{Outline: heroOutline, Emissive: swordEmissive},
	}
	for i, position := range g.level.markers['e'] {
		material := components.Material{
			Color: components.Some(mgl32.Vec4{0.2, 1, 0.7, 1}), Emissive: mgl32.Vec3{0.015, 0.07, 0.025}, Custom: components.CustomShader{Shader: r.dissolveShader},
		}
		if err := errors.Join(material.Custom.Set("frequency", 6), material.Custom.Set("glow", 20, 5, 0.5)); err != nil {
			return nil, err
		}
		g.enemies = append(g.enemies, g.newActor(firstEnemyID+uint64(i), position, material))
	}
	g.enemyCount = len(g.enemies)
	return g, g.replaceEngine(options)
}

// replaceEngine continues the game on a new engine. All of its state is in the components, so none is lost.
func (g *game) replaceEngine(options sinew.Options) error {
	options.OnOverlay = g.drawHUD
	engine, err := sinew.New(options)
	if err != nil {
		return err
	}
	if g.engine != nil {
		g.engine.Close()
	}
	if g.engine = engine; !options.NoGPU {
		g.configureEnvironment()
	}
	return nil
}

func (g *game) newActor(id uint64, position mgl32.Vec3, material components.Material) *actor {
	return &actor{Item: sinew.Item{
		ID: id, Transform: &components.Transform{Position: position}, Mesh: &components.Mesh{Model: g.level.figure},
		Material: &material, Animator: &components.Animator{Clip: "Idle", Time: float64(id)},
		// A shape is centred on its entity, so half of this one is below the floor.
		Shape: &components.Shape{Kind: components.Capsule, Radius: components.Float(bodyCapsule.Radius), Height: components.Float(3.4), CollisionOnly: true, Layer: colliderLayer},
	}}
}

func (g *game) configureEnvironment() {
	g.engine.Renderer().Environment = components.Environment{
		Sky:              components.Some(components.Sky{Zenith: mgl32.Vec3{0.08, 0.13, 0.3}, Horizon: mgl32.Vec3{0.04, 0.06, 0.14}}),
		NoSun:            true,
		ToneMap:          components.ToneMapACES,
		Bloom:            components.Bloom{Intensity: 0.6},
		AmbientOcclusion: components.AmbientOcclusion{Intensity: 1.2, Radius: components.Float(0.7)},
		Fog:              components.Fog{Density: 0.12, HeightFalloff: 1.2, Color: components.Some(mgl32.Vec3{0.02, 0.04, 0.08})},
		PostEffect:       components.PostEffect{Shader: g.level.vignetteShader},
	}
}

func (g *game) runFrame(in input, seconds float64) error {
	timestep := float32(seconds)
	g.time += timestep
	g.damageFlash = max(g.damageFlash-2*timestep, 0)
	g.level.flickerLights(float64(g.time))
	err := g.updateHero(in, timestep)
	for _, enemy := range g.enemies {
		err = errors.Join(err, g.updateEnemy(enemy, timestep))
	}
	g.enemies = slices.DeleteFunc(g.enemies, func(enemy *actor) bool { return enemy.dissolveProgress >= 1 })
	g.showDebug = g.showDebug != in.toggleDebug
	return errors.Join(err, g.submitFrame(seconds))
}

func (g *game) submitFrame(seconds float64) (err error) {
	if g.showDebug {
		g.drawDebugLines()
	}
	if renderer := g.engine.Renderer(); renderer != nil {
		err = renderer.Environment.PostEffect.Set("damage", g.damageFlash)
	}

	g.orbit.Target = g.hero.Transform.Position.Add(up)
	g.engine.Add(sinew.Item{Transform: new(g.orbit.Transform()), Camera: &components.Camera{FOV: 0.6, Layers: 1 << sceneLayer}})
	for _, item := range g.level.items {
		g.engine.Add(item)
	}
	g.minimap.submitItems(g.engine, g.hero, g.enemies)
	for _, enemy := range g.enemies {
		g.engine.Add(enemy.Item)
	}
	g.engine.Add(g.hero.Item)
	g.engine.Add(g.fillLight)
	g.engine.Add(g.sparks)
	if g.hasSword {
		g.engine.Add(g.sword)
	}
	return errors.Join(err, g.engine.Frame(seconds))
}

// moveActor turns an actor toward velocity, slides it along the colliders, and plays clip unless velocity is zero.
func (g *game) moveActor(a *actor, velocity mgl32.Vec3, clip string, timestep float32) {
	if velocity.Len() == 0 {
		a.Animator.CrossFade("Idle", 0.2)
		return
	}
	a.Animator.CrossFade(clip, 0.2)
	a.Transform.Rotation = mgl32.QuatSlerp(a.Transform.Rotation, components.Facing(velocity), min(12*timestep, 1))
	filter := raycast.Filter{Layers: 1 << colliderLayer, Ignore: a.ID}
	displacement := g.engine.MoveCapsule(bodyCapsule.Translate(a.Transform.Position), velocity.Mul(timestep), filter)
	a.Transform.Position = a.Transform.Position.Add(mgl32.Vec3{displacement.X(), 0, displacement.Z()})
}

func (g *game) updateHero(in input, timestep float32) error {
	transform := g.hero.Transform
	if g.health <= 0 {
		g.health, transform.Position = 1, g.level.markers['@'][0]
	}
	direction := mgl32.Rotate3DY(g.orbit.Yaw).Mul3x1(mgl32.Vec3{in.move.X(), 0, -in.move.Y()})
	g.moveActor(g.hero, direction.Mul(heroSpeed/max(direction.Len(), 1)), "Run", timestep)
	for _, altar := range g.level.markers['s'] {
		if !g.hasSword && altar.Sub(transform.Position).Len() < 1 {
			g.hasSword, g.level.altarMesh.Parts[0].Hidden = true, true
		}
	}
	if swing := &g.hero.Animator.Layers[0]; in.attack && g.hasSword && !swing.Busy() {
		*swing = components.Layer{Clip: "Swing", Joint: "Spine", Weight: 1, Mode: components.Once, Ease: 0.1, Speed: components.Float(1.6)}
	}
	if len(g.engine.Events()) == 0 { // "strike" is the only event
		return nil
	}
	// The swing reaches each enemy in front of the hero, unless the blade would hit something else first.
	filter, forward, previousCount := heroFilter, transform.Rotation.Rotate(mgl32.Vec3{0, 0, 1}), g.defeatedCount
	filter.MaxDistance = 1.7
	for _, enemy := range g.enemies {
		ray := g.getRayToward(enemy)
		if hit, _ := g.engine.CastSphere(ray, 0.2, filter); hit.ID == enemy.ID && !enemy.isDefeated && ray.Direction.Dot(forward) > 0 {
			enemy.isDefeated, enemy.Shape, enemy.Animator.Paused = true, nil, true
			g.defeatedCount++
			if err := g.emitSparks(hit.Point); err != nil {
				return err
			}
		}
	}
	if g.defeatedCount == previousCount {
		return nil
	}
	return g.level.sealTexture.Update(paintSeal(float64(g.defeatedCount) / float64(g.enemyCount)))
}

// getRayToward returns the horizontal ray from the hero's chest to an enemy.
func (g *game) getRayToward(enemy *actor) systems.Ray {
	position := g.hero.Transform.Position
	return systems.Ray{Origin: position.Add(up.Mul(1.3)), Direction: enemy.Transform.Position.Sub(position).Normalize()}
}

// updateEnemy chases the hero while nothing is between them. An enemy that is near and hidden is outlined instead.
func (g *game) updateEnemy(enemy *actor, timestep float32) error {
	const sightRange, attackRange = 8, 0.8
	enemy.Material.Outline = components.Outline{}
	var velocity mgl32.Vec3
	switch distance := enemy.Transform.Position.Sub(g.hero.Transform.Position).Len(); {
	case enemy.isDefeated:
		enemy.dissolveProgress += 0.7 * timestep
	case distance < attackRange:
		g.health, g.damageFlash = g.health-0.25*timestep, 1
	case distance < sightRange:
		ray := g.getRayToward(enemy)
		if hit, _ := g.engine.Raycast(ray, heroFilter); hit.ID == enemy.ID {
			velocity = ray.Direction.Mul(-enemySpeed)
		} else {
			enemy.Material.Outline = components.Outline{Width: 1, Color: components.Some(mgl32.Vec4{1, 0.08, 0.04, 1}), ThroughWalls: true}
		}
	}
	if !enemy.isDefeated {
		g.moveActor(enemy, velocity, "Walk", timestep)
	}
	return enemy.Material.Custom.Set("threshold", enemy.dissolveProgress)
}
