//go:build linux

package sinew_test

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/raycast"
)

var enduranceFrames = flag.Int("frames", 700, "how many frames TestEndurance runs; its long form is 100000")

// A churnWorkload continuously spawns, despawns, loads and restyles entities.
type churnWorkload struct {
	t       *testing.T
	engine  *sinew.Engine
	world   *ecs.World
	pixels  image.RGBA
	shaders []components.Shader
	// scriptRandom is reseeded in every round, so that all rounds need the same capacity. uniqueRandom is not, so that caches never hit.
	scriptRandom, uniqueRandom *rand.Rand

	alive                       []ecs.Entity
	characterModel, staticModel *asset.Model
	icon                        *asset.Texture
}

func (c *churnWorkload) spawn() {
	transform := components.Transform{Position: mgl32.Vec3{c.scriptRandom.Float32()*4 - 2, 0, c.scriptRandom.Float32()*4 - 2}}
	entity := ecs.NewMap2[components.Transform, components.Material](c.world).NewEntity(&transform, nil)
	mesh := components.Mesh{Model: c.staticModel}
	switch kind := c.scriptRandom.IntN(6); {
	case kind < 2:
		mesh = components.Mesh{Model: c.characterModel, Parts: []components.Part{{Name: "Hair", Material: &components.Material{Bump: c.uniqueRandom.Float32()}}}}
		addComponent(c.world, entity, components.Animator{Clip: "Walk", Time: c.uniqueRandom.Float64(), Events: []components.Event{{Clip: "Walk", Name: "step"}}})
	case kind == 2:
		mesh = components.Mesh{}
		addComponent(c.world, entity, components.Shape{Kind: components.ShapeKind(c.scriptRandom.IntN(5))})
	case kind == 3:
		addComponent(c.world, entity, components.Domain{Graph: newRisingSolver(8+c.scriptRandom.IntN(24), 0.5+c.uniqueRandom.Float32())})
	case kind == 4 && len(c.alive) > 0:
		addComponent(c.world, entity, components.Parent{ID: c.alive[c.scriptRandom.IntN(len(c.alive))].ID()})
	case kind == 5:
		addComponent(c.world, entity, components.Light{Kind: asset.LightKind(c.scriptRandom.IntN(3))})
	}
	addComponent(c.world, entity, mesh)
	c.alive = append(c.alive, entity)
}

func (c *churnWorkload) despawn() {
	i, last := c.scriptRandom.IntN(len(c.alive)), len(c.alive)-1
	c.world.RemoveEntity(c.alive[i])
	c.alive[i], c.alive = c.alive[last], c.alive[:last]
}

func (c *churnWorkload) changeMaterial() {
	*ecs.NewMap[components.Material](c.world).Get(c.alive[c.scriptRandom.IntN(len(c.alive))]) = components.Material{
		Color: components.Some(mgl32.Vec4{c.uniqueRandom.Float32(), 1, 1, 1}), Shader: c.shaders[c.scriptRandom.IntN(len(c.shaders))], Shininess: components.Float(1 + 99*c.uniqueRandom.Float32()),
		Glass: components.Glass{IOR: components.Float(1.1 + c.uniqueRandom.Float32()), Roughness: components.Float(0.3 * float32(c.scriptRandom.IntN(2)))},
	}
}

func (c *churnWorkload) runFrame(number int) {
	if number%50 == 0 {
		c.characterModel = loadCharacter()
	}
	if number%10 == 0 {
		c.staticModel, c.icon = newTexturedModel(), newTexture()
		c.engine.Renderer().Resize(16+c.scriptRandom.IntN(24), 16+c.scriptRandom.IntN(16))
	}
	if c.spawn(); len(c.alive) > 6 {
		c.despawn()
	}
	c.changeMaterial()
	c.engine.Overlay().Image(0, 0, 4, 4, c.icon)
	c.engine.Overlay().Text(0, 0, 10, nil, fmt.Sprint(c.uniqueRandom.Int()))
	requireNoError(c.t, c.engine.Update(c.world, 1.0/60))
	c.engine.Raycast(c.engine.View().Ray(mgl32.Vec2{12, 12}), raycast.Filter{})
	must(c.engine.Joint(c.alive[0].ID(), ""))
	must(c.engine.Renderer().PollImage(&c.pixels))
}

const roundFrames = 100

// runRound runs roundFrames frames, starting and ending with an empty world.
func (c *churnWorkload) runRound() {
	c.scriptRandom = rand.New(rand.NewPCG(1, 2))
	for number := range roundFrames {
		c.runFrame(number)
	}
	for len(c.alive) > 0 {
		c.despawn()
	}
	c.characterModel, c.staticModel, c.icon = nil, nil, nil
}

// A footprint is the process's resource usage after everything that a round created is released.
type footprint struct {
	heap, resident, bufferBytes, goroutines int
	live                                    gpu.Counts
}

// measureResidentBytes first trims the C heap, whose free memory would otherwise hide a leak until it is exhausted.
func measureResidentBytes() int {
	if trim, err := purego.Dlsym(purego.RTLD_DEFAULT, "malloc_trim"); err == nil {
		_, _, _ = purego.SyscallN(trim, 0)
	}
	var size, pages int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &size, &pages))
	return pages * os.Getpagesize()
}

func (c *churnWorkload) measureFootprint() (f footprint) {
	c.engine.Renderer().Resize(8, 8) // frees the readback buffers, whose count depends on GPU latency
	collectAssets(c.t, func() error { return c.engine.Update(c.world, 0) })
	// The staging ring's size depends on which of its slots had the largest frames, so it is left idle until it is empty.
	const idleTimeoutSubmits = 1024
	for encoder, i := c.engine.Device().NewEncoder("idle"), 0; i <= idleTimeoutSubmits; i++ {
		requireNoError(c.t, errors.Join(encoder.Submit(), c.engine.Device().Wait()))
	}
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	stats := c.engine.Device().Stats()
	return footprint{int(memory.HeapAlloc), measureResidentBytes(), stats.BufferBytes, runtime.NumGoroutine(), stats.Live}
}

// fillPools grows two driver-level pools to their maximum size, which takes minutes of ordinary frames. wgpu-native
// retains command buffers for the peak number of submissions in flight, and NVIDIA's driver allocates 10 MiB of
// descriptors (160,000 views) before it reuses one.
func fillPools(t *testing.T, device *gpu.Device) {
	const submissions, passes, views = 32, 20, 300_000
	var encoders [submissions]*gpu.Encoder
	for i := range encoders {
		encoders[i] = device.NewEncoder("filler")
		for range passes {
			encoders[i].BeginComputePass("").End()
		}
		encoders[i].Finish()
	}
	for _, encoder := range encoders {
		requireNoError(t, encoder.Submit())
	}
	texture := must(device.NewTexture(gpu.TextureDesc{Width: 1, Height: 1}))
	defer texture.Release()
	for i := range views {
		if must(texture.NewView(gpu.TextureViewDesc{})).Release(); i%100 == 0 {
			requireNoError(t, errors.Join(encoders[0].Submit(), device.Wait()))
		}
	}
}

func TestEndurance(t *testing.T) {
	// These tolerances cover allocator overhead, and are independent of the frame count.
	const heapTolerance, residentTolerance = 128 << 10, 16 << 20
	c := &churnWorkload{t: t, engine: newEngine(t, sinew.Options{Profile: true}), world: ecs.NewWorld(), shaders: getAllShaders(), uniqueRandom: rand.New(rand.NewPCG(3, 4))}
	fillPools(t, c.engine.Device())
	const warmUp = 2 // rounds, to build every pipeline and grow every buffer
	rounds := max(*enduranceFrames/roundFrames, warmUp+1)
	var start footprint
	for round := 1; round <= rounds; round++ {
		if c.runRound(); round != warmUp && round != rounds && round%50 != 0 {
			continue
		}
		current := c.measureFootprint()
		if t.Logf("%6d frames: %+v", round*roundFrames, current); round == warmUp {
			start = current
		}
		if current.live != start.live || current.bufferBytes > start.bufferBytes || current.goroutines > start.goroutines ||
			current.heap > start.heap+heapTolerance || current.resident > start.resident+residentTolerance {
			t.Errorf("after %d frames the footprint has grown from\n%+v to\n%+v", round*roundFrames, start, current)
		}
	}
	stats := c.engine.Device().Stats()
	if t.Logf("created %+v", stats.Created); stats.Created.Textures < rounds*roundFrames/5 || stats.Dispatches == 0 {
		t.Errorf("the workload is too small to detect a leak: %+v", stats)
	}
}

// A driver may compile a shader again at every draw, and keep each copy: see prevent_folding in frame.wgsl.
func TestDrawsDoNotLeak(t *testing.T) {
	mesh := &components.Mesh{Model: loadCharacter()}
	vertexGraph := procgen.Op("mesh.vertices", procgen.Inputs{"model": newTexturedModel()})
	for kind, item := range map[string]sinew.Item{
		"mesh": {Mesh: mesh}, "shape": {Shape: &components.Shape{}},
		"mesh on points": {Mesh: mesh, Domain: &components.Domain{Graph: newRisingSolver(2, 0)}}, "deformed mesh": {Domain: &components.Domain{Graph: vertexGraph}},
	} {
		engine := newEngine(t, sinew.Options{}) // A pipeline's first draw determines the leak, so each kind needs a new engine.
		engine.Renderer().Resize(16, 16)
		for _, shader := range getAllShaders() {
			item.ID, item.Material = 1, &components.Material{Shader: shader}
			// A leak appears in every batch of frames, and a one-time allocation in few.
			const frames, tolerance = 6, 128 << 10
			growth := math.MaxInt
			for batch := 0; batch < 4 && growth > tolerance; batch++ {
				before := measureResidentBytes()
				for range frames {
					engine.Add(item)
					requireNoError(t, errors.Join(engine.Frame(1.0/60), engine.Device().Wait()))
				}
				growth = measureResidentBytes() - before
			}
			if growth > tolerance {
				t.Errorf("a %s drawn with %v leaks %d KiB per frame", kind, shader, growth/frames>>10)
			}
		}
	}
}
