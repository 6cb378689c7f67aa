package sinew_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/fstest"
	"time"
	"weak"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/raycast"
)

func addComponent[T any](world *ecs.World, entity ecs.Entity, component T) {
	ecs.NewMap[T](world).Add(entity, &component)
}

func newTexture() *asset.Texture { return asset.NewTexture(image.NewGray(image.Rect(0, 0, 8, 8))) }

func newTexturedModel() *asset.Model {
	material := asset.NewMaterial()
	material.BaseColorMap.Texture = newTexture()
	return must(asset.FromGeometry(&asset.Geometry{Positions: []mgl32.Vec3{{-1, 0, 0}, {1, 0, 0}, {0, 1, 0}}, Material: material}))
}

// newRisingSolver returns a solver, with a newly loaded shader, whose points rise at speed.
func newRisingSolver(count int, speed float32) *asset.Graph {
	rise := must(loaders.ComputeShader(fstest.MapFS{"rise.computeShader": {Data: []byte(`
bindings:
  - { name: P, access: read_write, element: f32 }
params:
  - { name: speed, type: float }
  - { name: dt, type: float }

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) { P[id.x * 3u + 1u] += params.speed * params.dt; }
`)}}, "rise.computeShader"))
	points := procgen.Op("points.grid", procgen.Inputs{"countX": count, "countZ": 1, "spacing": 0.2})
	return procgen.Op("sim.shader", procgen.Inputs{"domain": points, "shader": rise, "uniforms": procgen.Inputs{"speed": speed}})
}

// newFullWorld returns a world that uses every system: walking characters, a glass sphere attached to the first one's
// hand, and a solver, whose ID it also returns.
func newFullWorld(characterCount int) (world *ecs.World, solver uint64) {
	world = newCrowdWorld(newWalkingCrowd(characterCount))
	for table := range world.Tables() {
		solver = table.Entities()[0].ID()
	}
	ecs.NewMap3[components.Parent, components.Shape, components.Material](world).NewEntity(
		&components.Parent{ID: solver, Joint: "Hand.R"}, &components.Shape{}, &components.Material{Shader: components.ShaderGlass})
	// The default camera follows a solver's bounds, which arrive some frames late.
	cameraTransform := components.LookAt(mgl32.Vec3{4, 3, 9}, mgl32.Vec3{})
	ecs.NewMap2[components.Transform, components.Camera](world).NewEntity(&cameraTransform, nil)
	return world, ecs.NewMap2[components.Domain, components.Mesh](world).
		NewEntity(&components.Domain{Graph: newRisingSolver(9, 3)}, &components.Mesh{Model: newTexturedModel()}).ID()
}

// collectAssets frees unreferenced assets: it runs a frame, a garbage collection and its cleanups, and another frame.
func collectAssets(t *testing.T, frame func() error) {
	t.Helper()
	requireNoError(t, frame())
	// Clean-ups are queued by one collection, so those of the first have started when one of the second has run.
	for range 2 {
		ran := make(chan bool)
		runtime.AddCleanup(new([64]byte), func(ran chan bool) { close(ran) }, ran)
		runtime.GC()
		<-ran
	}
	requireNoError(t, frame())
}

func TestUnreferencedAssetIsFreed(t *testing.T) {
	newMesh := func(model *asset.Model) *components.Mesh { return &components.Mesh{Model: model} }
	retained := loadCharacter()
	defer runtime.KeepAlive(retained)
	loadRetargeted := func() *asset.Model {
		model, _, err := retained.WithClips(loadCharacter())
		return must(model, err)
	}
	newRunningItem := func(m *asset.Model) sinew.Item {
		return sinew.Item{Mesh: newMesh(m), Animator: &components.Animator{Clip: "Run", Root: components.RootMotion{Mode: components.RootExtract}}}
	}
	for name, use := range map[string]struct {
		load func() *asset.Model
		item func(*asset.Model) sinew.Item
	}{
		"static model":                  {newTexturedModel, func(m *asset.Model) sinew.Item { return sinew.Item{Mesh: newMesh(m)} }},
		"character":                     {loadCharacter, newRunningItem},
		"new clips on a retained model": {loadRetargeted, newRunningItem},
		"glass attached to a joint": {newTexturedModel, func(m *asset.Model) sinew.Item {
			return sinew.Item{Mesh: newMesh(m), Parent: &components.Parent{ID: 1, Joint: "Hand.R"}, Material: &components.Material{Shader: components.ShaderGlass}}
		}},
		"part material in the same allocation as its mesh": {loadCharacter, func(m *asset.Model) sinew.Item {
			allocation := &struct {
				mesh  components.Mesh
				shirt components.Material
			}{}
			allocation.mesh = components.Mesh{Model: m, Parts: []components.Part{{Name: "Shirt", Material: &allocation.shirt}}}
			return sinew.Item{Mesh: &allocation.mesh}
		}},
		"instances on points": {newTexturedModel, func(m *asset.Model) sinew.Item {
			return sinew.Item{Mesh: newMesh(m), Domain: &components.Domain{Graph: newRisingSolver(4, 1)}}
		}},
		"domain vertices": {newTexturedModel, func(m *asset.Model) sinew.Item {
			return sinew.Item{Domain: &components.Domain{Graph: procgen.Op("mesh.vertices", procgen.Inputs{"model": m})}}
		}},
	} {
		t.Run(name, func(t *testing.T) { checkAssetIsFreed(t, use.load, use.item) })
	}
}

func checkAssetIsFreed(t *testing.T, load func() *asset.Model, newItem func(*asset.Model) sinew.Item) {
	engine, persistent := newEngine(t, sinew.Options{}), newWalkingCrowd(40)
	disableLOD(engine) // The levels of the other entities would share the tested model's buffer.
	// The other entities persist. Their count varies, so that the engine's lists shift and grow.
	frame := func(others int, items ...sinew.Item) error {
		for _, item := range items {
			engine.Add(item)
		}
		for i := range others {
			item := persistent.Item(i)
			item.ID = uint64(1 + i)
			engine.Add(item)
		}
		return engine.Frame(0.02)
	}
	// Small models share buffers. This one fills the first buffer's 4,096 vertices, so that the tested model gets its own.
	filler := must(asset.FromGeometry(&asset.Geometry{Positions: slices.Repeat([]mgl32.Vec3{{}, {1, 0, 0}, {0, 1, 0}}, (4096-persistent.Mesh.Model.Vertices.Len())/3)}))
	defer runtime.KeepAlive(filler)
	requireNoError(t, frame(2, sinew.Item{Mesh: &components.Mesh{Model: filler}}))
	loadAndUse := func() (weak.Pointer[asset.Model], weak.Pointer[asset.Texture]) {
		model, icon := load(), newTexture()
		item := newItem(model)
		item.ID = 99
		for _, others := range []int{4, 4, 2} {
			engine.Overlay().Image(0, 0, 8, 8, icon)
			requireNoError(t, frame(others, item))
			engine.Raycast(systems.Ray{Origin: mgl32.Vec3{0, 0.9, 9}, Direction: mgl32.Vec3{0, 0, -1}}, raycast.Filter{})
		}
		// While hidden, the other entities need no skinning slots as the list grows.
		persistent.Mesh.Hidden = true
		requireNoError(t, frame(len(persistent.Transforms), item))
		persistent.Mesh.Hidden = false
		return weak.Make(model), weak.Make(icon)
	}
	var live [3]gpu.Counts
	for i := range live {
		model, icon := loadAndUse()
		liveWithAsset := engine.Device().Stats().Live
		collectAssets(t, func() error { return frame(2) })
		if live[i] = engine.Device().Stats().Live; model.Value() != nil || icon.Value() != nil {
			t.Fatalf("the model is alive: %v; the icon: %v", model.Value() != nil, icon.Value() != nil)
		}
		if live[i].Buffers > liveWithAsset.Buffers-3 || live[i].Textures >= liveWithAsset.Textures {
			t.Errorf("live GPU objects were %+v with the asset and are %+v without it, expected at least 3 buffers and 1 texture fewer", liveWithAsset, live[i])
		}
	}
	if live[1] != live[2] {
		t.Errorf("live GPU objects grow with each load: %+v", live)
	}
}

// renderFullWorld runs a world from newFullWorld on engine, and returns the pixels of the last frame.
func renderFullWorld(engine *sinew.Engine, characterCount int) ([]byte, error) {
	world, _ := newFullWorld(characterCount)
	var errs []error
	for range 8 {
		engine.Overlay().Text(0, 0, 12, nil, "Sinew")
		errs = append(errs, engine.Update(world, 0.05))
	}
	pixels, err := engine.Image()
	if err != nil {
		return nil, err
	}
	return pixels.Pix, errors.Join(errs...)
}

func TestTwoEnginesDoNotInterfere(t *testing.T) {
	characterCounts := []int{2, 5}
	var expected [2][]byte
	for i, characterCount := range characterCounts {
		expected[i] = must(renderFullWorld(newEngine(t, sinew.Options{}), characterCount))
	}
	if bytes.Equal(expected[0], expected[1]) {
		t.Fatal("the two scenes should differ")
	}
	for name, device := range map[string]*gpu.Device{"separate devices": nil, "one device": gputest.Device(t)} {
		var group sync.WaitGroup
		for i, characterCount := range characterCounts {
			group.Go(func() {
				engine := must(sinew.New(sinew.Options{Device: device, Width: 96, Height: 64}))
				defer engine.Close() // The first to finish closes while the other draws.
				if pixels, err := renderFullWorld(engine, characterCount); err != nil || !bytes.Equal(pixels, expected[i]) {
					t.Errorf("on %s, engine %d renders differently than when it runs alone: %v", name, i, err)
				}
			})
		}
		if group.Wait(); device != nil && device.Stats().Live != (gpu.Counts{}) {
			t.Errorf("closed engines left %+v on the device", device.Stats().Live)
		}
	}
}

func TestEnginesShareModelOnFirstUse(t *testing.T) {
	model, device := loadCharacter(), gputest.Device(t)
	var heads [4]mgl32.Vec3
	var group sync.WaitGroup
	for i := range heads {
		group.Go(func() {
			engine := must(sinew.New(sinew.Options{Device: device, NoGPU: i%2 == 0, Width: 16, Height: 16}))
			defer engine.Close()
			engine.Add(sinew.Item{Mesh: &components.Mesh{Model: model}, Animator: &components.Animator{Clip: "Wave"}})
			err := engine.Frame(0.3)
			hit, ok := engine.Raycast(systems.Ray{Origin: mgl32.Vec3{0, 5, 0}, Direction: mgl32.Vec3{0, -1, 0}}, raycast.Filter{})
			if heads[i] = hit.Point; err != nil || !ok {
				t.Errorf("engine %d: hit %v, error %v", i, ok, err)
			}
		})
	}
	if group.Wait(); heads != [4]mgl32.Vec3{heads[0], heads[0], heads[0], heads[0]} {
		t.Errorf("the engines disagree: %v", heads)
	}
}

func TestCloseStopsWorkers(t *testing.T) {
	before := runtime.NumGoroutine()
	engine := newEngine(t, sinew.Options{NoGPU: true, Threads: 8})
	requireNoError(t, engine.Update(newCrowdWorld(newWalkingCrowd(500)), 0.1))
	engine.Close()
	for start := time.Now(); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Since(start) > 10*time.Second {
			t.Fatalf("%d goroutines remain, expected at most %d", runtime.NumGoroutine(), before)
		}
	}
}

func TestUseAfterClose(t *testing.T) {
	gputest.Device(t)
	for name, closeFunc := range map[string]func(*sinew.Engine){
		"the engine":       (*sinew.Engine).Close,
		"the device first": func(e *sinew.Engine) { e.Device().Close() },
	} {
		t.Run(name, func(t *testing.T) {
			engine := must(sinew.New(sinew.Options{Width: 16, Height: 16, Profile: true}))
			defer engine.Close()
			world, solver := newFullWorld(1)
			requireNoError(t, engine.Update(world, 0.1))
			must(engine.Joint(solver, ""))
			instance := engine.Procgen().Instance(solver)
			readback := must(instance.ReadAsync("P"))
			closeFunc(engine)
			closeFunc(engine)
			callInfallibleMethods(engine, instance)
			for call, err := range map[string]error{
				"Update": engine.Update(world, 0.1), "Frame": engine.Frame(0.1), "Image": getError(engine.Image()),
				"PollImage": getError(engine.Renderer().PollImage(new(image.RGBA))), "Cook": getError(engine.Procgen().Cook(newRisingSolver(2, 1))),
				"Step": instance.Step(1), "Reset": instance.Reset(), "Read": getError(instance.Read()), "Poll": getError(readback.Poll()),
				"NewBuffer": getError(engine.Device().NewBuffer(gpu.BufferDesc{Size: 4})),
			} {
				if err == nil {
					t.Errorf("%s succeeded, expected an error", call)
				}
			}
			engine.Close()
			callInfallibleMethods(engine, instance)
			if _, hit := engine.Raycast(systems.Ray{Direction: mgl32.Vec3{0, 1, 0}}, raycast.Filter{}); hit || getError(engine.Joint(solver, "")) == nil {
				t.Error("Raycast or Joint found an entity after Close")
			}
		})
	}
}

func TestCloseFromCallbackIsDeferred(t *testing.T) {
	engine, world := newEngine(t, sinew.Options{Threads: 4}), newCrowdWorld(newWalkingCrowd(200))
	var nested error
	engine.Renderer().OnDraw = func(*gpu.RenderPass, *systems.View) {
		nested = engine.Frame(0)
		engine.Close()
	}
	requireNoError(t, engine.Update(world, 0.1))
	if next, live := engine.Update(world, 0.1), engine.Device().Stats().Live; nested == nil || next == nil || live != (gpu.Counts{}) {
		t.Errorf("the nested frame returned %v and the next frame %v, with %+v live; expected two errors and no live objects", nested, next, live)
	}
}

func TestTypedNilWindowRendersOffscreen(t *testing.T) {
	var nilWindow *struct{ gpu.Window }
	engine := newEngine(t, sinew.Options{Window: nilWindow})
	requireNoError(t, engine.Frame(0))
	if size := must(engine.Image()).Rect.Size(); size != image.Pt(96, 64) {
		t.Errorf("the image size is %v, expected (96,64)", size)
	}
}

func getError[T any](_ T, err error) error { return err }

// callInfallibleMethods calls the methods that return no error.
func callInfallibleMethods(engine *sinew.Engine, instance *procgen.Instance) {
	engine.Add(sinew.Item{Shape: &components.Shape{}})
	engine.Overlay().Text(0, 0, 12, nil, "late")
	engine.View().Project(engine.View().Ray(mgl32.Vec2{1, 1}).At(1))
	engine.Events()
	engine.Stats()
	engine.Renderer().Resize(8, 8)
	engine.Renderer().Size()
	engine.Renderer().Stats()
	engine.Procgen().Instance(7).Status()
	engine.Device().Stats()
	instance.SetPaused(false)
	instance.Status()
}

func TestReusedShaderIsNotRecompiled(t *testing.T) {
	engine := newEngine(t, sinew.Options{Width: 8, Height: 8})
	// runSolver runs a solver for a frame, and then a frame without it.
	runSolver := func(number int) gpu.Stats {
		text := fmt.Sprintf("bindings:\n  - { name: P, access: read_write, element: f32 }\n\n"+
			"@compute @workgroup_size(1)\nfn main(@builtin(global_invocation_id) id: vec3<u32>) { P[id.x * 3u] += %d.0; }\n", number)
		shader := must(loaders.ComputeShader(fstest.MapFS{"a.computeShader": {Data: []byte(text)}}, "a.computeShader"))
		graph := procgen.Op("sim.shader", procgen.Inputs{"domain": procgen.Op("points.grid", nil), "shader": shader})
		engine.Add(sinew.Item{ID: 1, Domain: &components.Domain{Graph: graph}})
		requireNoError(t, errors.Join(engine.Frame(1.0/60), engine.Frame(1.0/60)))
		return engine.Device().Stats()
	}
	first := runSolver(0)
	if second := runSolver(0); second.Created.ComputePipelines != first.Created.ComputePipelines {
		t.Errorf("reusing the shader raised the created pipelines from %d to %d, expected no change", first.Created.ComputePipelines, second.Created.ComputePipelines)
	}
	var last gpu.Stats
	for number := range 40 {
		last = runSolver(1 + number)
	}
	if createdCount, cachedCount := last.Created.ComputePipelines-first.Created.ComputePipelines, last.Live.ComputePipelines-first.Live.ComputePipelines; createdCount != 40 || cachedCount >= 32 {
		t.Errorf("40 other shaders created %d pipelines and left %d more alive, expected 40 and under 32", createdCount, cachedCount)
	}
}
