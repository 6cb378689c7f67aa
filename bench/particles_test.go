package bench

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

// floorShader ends the particles that fall below a floor.
const floorShader = `bindings:
  - { name: P, access: read, element: f32 }
  - { name: lifetime, access: read_write, element: f32 }
params:
  - { name: floor, type: float, default: -0.5 }
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if (P[id.x * 3u + 1u] < params.floor) { lifetime[id.x] = 0.0; }
}`

var loadFloorShader = sync.OnceValues(func() (*asset.ComputeShader, error) {
	return loaders.ComputeShader(fstest.MapFS{"floor.computeShader": {Data: []byte(floorShader)}}, "floor.computeShader")
})

// newFountain returns an emitter that has about count particles after 1.5 s.
func newFountain(b *testing.B, count int, hasShader bool, extraInputs procgen.Inputs) *asset.Graph {
	inputs := procgen.Inputs{
		"rate": count, "lifetime": []float32{0.5, 1.5}, "radius": 0.2, "velocity": mgl32.Vec3{0, 7, 0}, "spread": 1, "gravity": mgl32.Vec3{0, -9.8, 0}, "drag": 0.2,
		"size": []float32{0.1, 0.2, 0}, "color": []mgl32.Vec4{{4, 2, 0.5, 1}, {1, 0.1, 0, 0}},
	}
	if hasShader {
		shader, err := loadFloorShader()
		requireNoError(b, err)
		inputs["shader"] = shader
	}
	maps.Copy(inputs, extraInputs)
	maps.DeleteFunc(inputs, func(_ string, value any) bool { return value == nil })
	return procgen.Op("sim.particles", inputs)
}

const fountainWarmUpSteps = 100

// BenchmarkParticles times a step in the steady state, in which a 60th of the particles die and as many are born.
func BenchmarkParticles(b *testing.B) {
	g := newGraphBench(b)
	for _, name := range []string{"built-in", "shader"} {
		g.runEachCount(b, name, func(b *testing.B, count int) {
			instance, err := g.system.Cook(newFountain(b, count, name == "shader", nil))
			requireNoError(b, err)
			b.Cleanup(instance.Close)
			requireNoError(b, errors.Join(instance.Step(fountainWarmUpSteps), g.device.Wait()))
			for b.Loop() {
				for range flockSteps {
					requireNoError(b, instance.Step(1))
				}
				requireNoError(b, g.device.Wait())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*flockSteps), formatUnit(0, "ms"))
			snapshot, err := instance.Read("age")
			if requireNoError(b, err); snapshot.Count < count*95/100 || instance.Status().Overflow != 0 {
				b.Errorf("the status is %+v, expected about %d particles and no overflow", instance.Status(), count)
			}
		})
	}
}

// An emitterScene describes a row of BenchmarkEmitters.
type emitterScene struct {
	name         string
	emitterCount int
	// The emitters take sprites or materials in turn. With materials they draw a Mesh.
	sprites   []components.Sprite
	materials []components.Material
	// effects contains further inputs of their graphs, which they take in turn too.
	effects             []procgen.Inputs
	hasShader, isStatic bool
	// distance moves the emitters along the X axis, out of the view.
	distance float32
	// replacedCount is the number of the oldest emitters that each frame removes and creates again.
	replacedCount int
	// lightCount is the number of point lights among them, which cast shadows.
	lightCount int
}

func listEmitterScenes() []emitterScene {
	additive, opaque := []components.Sprite{{AlphaMode: components.AlphaAdditive}}, []components.Material{{}}
	var textured []components.Sprite
	for _, mode := range []components.AlphaMode{components.AlphaAdditive, components.AlphaBlend, components.AlphaAdditive, components.AlphaBlend} {
		textured = append(textured, components.Sprite{AlphaMode: mode, Texture: asset.NewTexture(image.NewGray(image.Rect(0, 0, 4, 4)))})
	}
	effects := []procgen.Inputs{{}, {"rate": 200}, {"size": nil}, {"color": nil, "turbulence": 1}, {"worldSpace": false, "rate": 20}}
	sparks := []procgen.Inputs{{"rate": 0, "burst": 50}}
	return []emitterScene{
		{name: "additive", emitterCount: 1, sprites: additive},
		{name: "additive", emitterCount: 500, sprites: additive},
		{name: "additive", emitterCount: 2000, sprites: additive},
		{name: "sorted", emitterCount: 500, sprites: []components.Sprite{{}}},
		{name: "shader", emitterCount: 500, sprites: additive, hasShader: true},
		{name: "mixed", emitterCount: 500, sprites: textured, effects: effects},
		{name: "static", emitterCount: 500, sprites: additive, isStatic: true},
		{name: "outside", emitterCount: 500, sprites: additive, distance: 1000},
		{name: "replaced", emitterCount: 500, sprites: additive, effects: sparks, replacedCount: 8},
		{name: "replaced-shader", emitterCount: 500, sprites: additive, effects: sparks, hasShader: true, replacedCount: 8},
		{name: "replaced-source", emitterCount: 500, sprites: additive, effects: []procgen.Inputs{{"rate": 0, "burst": 50, "source": procgen.Op("points.grid", procgen.Inputs{"countX": 4, "countZ": 4})}}, replacedCount: 8},
		{name: "lit-meshes", emitterCount: 500, materials: opaque, lightCount: 4},
		{name: "meshes", emitterCount: 500, materials: opaque},
		{name: "additive-meshes", emitterCount: 500, materials: []components.Material{{AlphaMode: components.AlphaAdditive}}},
		{name: "blended-meshes", emitterCount: 500, materials: []components.Material{{AlphaMode: components.AlphaBlend}}},
		{name: "replaced-meshes", emitterCount: 500, materials: opaque, effects: sparks, replacedCount: 8},
	}
}

// BenchmarkEmitters times the CPU's part of a frame with many emitters of about 50 particles, which are visible and move unless
// the row says otherwise. The row with one emitter is the cost of the frame itself.
func BenchmarkEmitters(b *testing.B) {
	for _, s := range listEmitterScenes() {
		b.Run(fmt.Sprintf("%s/emitters=%d", s.name, s.emitterCount), s.runBenchmark)
	}
}

func (s emitterScene) runBenchmark(b *testing.B) {
	const rowCount, columnCount = 20, 25
	engine, world, mesh := newEngine(b, sinew.Options{Width: 320, Height: 180}), ecs.NewWorld(), components.Mesh{Model: asset.Box(1, 1, 1)}
	eye := components.OrbitAround(asset.Bounds{Max: mgl32.Vec3{columnCount, 3, rowCount}}, 16.0/9).Transform()
	ecs.NewMap2[components.Transform, components.Camera](world).NewEntity(&eye, &components.Camera{})
	for i := range s.lightCount {
		position, light := mgl32.Vec3{float32(6*i + 3), 3, rowCount / 2}, components.Light{Kind: asset.PointLight, Intensity: 10, Range: 6}
		ecs.NewMap2[components.Transform, components.Light](world).NewEntity(&components.Transform{Position: position}, &light)
	}
	spriteMap := ecs.NewMap3[components.Transform, components.Domain, components.Sprite](world)
	meshMap := ecs.NewMap4[components.Transform, components.Domain, components.Mesh, components.Material](world)
	entities, createdCount := make([]ecs.Entity, s.emitterCount), 0
	createEmitter := func() {
		i, inputs := createdCount%s.emitterCount, procgen.Inputs{"seed": createdCount, "worldSpace": true}
		if createdCount++; s.effects != nil {
			maps.Copy(inputs, s.effects[i%len(s.effects)])
		}
		transform := components.Transform{Position: mgl32.Vec3{s.distance + float32(i%columnCount), 0, float32(i/columnCount) * rowCount * columnCount / float32(max(s.emitterCount, 500))}}
		if domain := (components.Domain{Graph: newFountain(b, 50, s.hasShader, inputs)}); s.sprites != nil {
			entities[i] = spriteMap.NewEntity(&transform, &domain, &s.sprites[i%len(s.sprites)])
		} else {
			entities[i] = meshMap.NewEntity(&transform, &domain, &mesh, &s.materials[i%len(s.materials)])
		}
	}
	for range s.emitterCount {
		createEmitter()
	}
	emitters := ecs.NewFilter2[components.Transform, components.Domain](world)
	runFrame := func(seconds float64) {
		for range s.replacedCount {
			world.RemoveEntity(entities[createdCount%s.emitterCount])
			createEmitter()
		}
		for query := emitters.Query(); query.Next(); {
			if transform, _ := query.Get(); !s.isStatic {
				transform.Position[1] += 0.001
			}
		}
		requireNoError(b, errors.Join(engine.Update(world, seconds), engine.Device().Wait()))
	}
	for range fountainWarmUpSteps / 6 {
		runFrame(0.1)
	}
	var totals, procgenTimes []time.Duration
	for b.Loop() {
		runFrame(1.0 / 60)
		stats := engine.Stats()
		totals, procgenTimes = append(totals, stats.Total-stats.Waiting), append(procgenTimes, stats.Procgen)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(computeMedianNs(totals)/1e6, formatUnit(0, "frame"))
	b.ReportMetric(computeMedianNs(procgenTimes)/1e6, formatUnit(1, "procgen"))
	b.ReportMetric(float64(engine.Renderer().Stats().DrawCalls), "draws")
}
