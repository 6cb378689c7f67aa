package procgen_test

import (
	"cmp"
	"image"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// expectBoxes runs a frame of seconds, and checks that the row y = 0 is covered by boxes 1 m wide at centers alone.
func (s *renderFixture) expectBoxes(label string, seconds float64, centers ...float64) {
	s.t.Helper()
	requireNoError(s.t, s.runFrame(seconds))
	frameImage, err := s.engine.Image()
	requireNoError(s.t, err)
	actual, expected := make([]byte, 64), make([]byte, 64)
	for x := range actual {
		actual[x], expected[x] = ".#"[frameImage.RGBAAt(x, 32).A/128], '.'
		for _, center := range centers {
			if math.Abs((float64(x)-31.5)/4-center) < 0.5 {
				expected[x] = '#'
			}
		}
	}
	if string(actual) != string(expected) {
		s.t.Errorf("%s: the row is\n%s, expected\n%s", label, actual, expected)
	}
}

// addNeighbor adds an undrawn emitter to the next frame, which takes the first rows of the pool that graph uses.
func (s *renderFixture) addNeighbor(graph *asset.Graph) {
	s.engine.Add(sinew.Item{ID: 1000, Domain: &components.Domain{Graph: graph}})
}

func TestParticlesAreInterpolatedFromBirthToDeath(t *testing.T) {
	s := newRenderFixture(t)
	square := asset.NewTexture(image.NewGray(image.Rect(0, 0, 1, 1)))
	// A step is 1/16 s and 4 m. Particle k is born at the origin after (k+1)/2 steps, and the third step removes the first two.
	particles := newParticles(in{"source": newPoints([]mgl32.Vec3{{-6, 0, 0}}), "rate": 32, "lifetime": 0.125, "velocity": []float32{64, 0, 0}, "dt": 0.0625, "capacity": 4})
	for _, graph := range []*asset.Graph{particles, setColumn(particles, "w", 1), mergePoints(filterPoints(newRow(1), "P", 1, nil), filterPoints(particles, "age", 0, nil))} {
		for _, model := range []*asset.Model{asset.Box(1, 1, 1), nil} {
			if s.spawnDomain(graph, model); model == nil {
				s.item.Sprite = &components.Sprite{Texture: square, AlphaMode: components.AlphaMask}
			}
			for _, frame := range []struct {
				steps   float64
				centers []float64
			}{{0, nil}, {1.25, nil}, {0.5, []float64{-5}}, {0.625, []float64{-2.5, -4.5}}, {0.875, []float64{-3, -5}}, {0.5, []float64{-1, -3, -5}}} {
				s.addNeighbor(particles)
				s.expectBoxes(graph.Op, frame.steps/16, frame.centers...)
			}
		}
	}
}

func TestWorldSpaceParticlesStayBehind(t *testing.T) {
	s := newRenderFixture(t)
	instance := s.spawnDomain(newParticles(in{"rate": 32, "dt": 0.0625, "worldSpace": true, "capacity": 9}), buildPointerModel(t))
	s.item.Mesh.Centered = true
	s.item.Transform = &components.Transform{Position: mgl32.Vec3{-6, 0, 0}}
	requireNoError(t, instance.Emit(1, mgl32.Vec3{7, 0, 0}))
	s.expectBoxes("before the first step", 0)
	for range 2 {
		s.item.Transform.Position[0] += 4
		requireNoError(t, s.runFrame(0.0625))
	}
	instance.SetPaused(true)
	s.item.Transform.Position[1] = 100
	for range 5 { // The bounds are exact by the last.
		s.expectBoxes("along the emitter's path", 0, 7, -4, -2, 0, 2)
	}
	expectNear(t, "z", float64(readFloats(t, instance, "P")[5]), 0, 1e-6)
	if status := instance.Status(); status.Count != 5 {
		t.Errorf("Count is %d, expected 5", status.Count)
	}
}

func TestWorldSpaceBurstStartsAtEntityAfterEarlySetGraph(t *testing.T) {
	s := newRenderFixture(t)
	graph := newParticles(in{"burst": 1, "worldSpace": true, "capacity": 2})
	instance := s.spawnDomain(graph, asset.Box(1, 1, 1))
	s.item.Transform = &components.Transform{Position: mgl32.Vec3{-6, 0, 0}}
	requireNoError(t, instance.SetGraph(graph))
	requireNoError(t, instance.Emit(1, mgl32.Vec3{3, 0, 0}))
	s.expectBoxes("after two steps", 2.0/60, -6, 3)
}

func TestDefaultCameraIsSteadyOnParticles(t *testing.T) {
	engine := newRenderFixture(t).engine
	graph := newParticles(in{"rate": 60, "lifetime": 0.1, "velocity": []float32{0, 20, 0}})
	var settled mgl32.Vec3
	for frame := range 28 {
		engine.Add(sinew.Item{ID: 1, Domain: &components.Domain{Graph: graph}, Sprite: &components.Sprite{AlphaMode: components.AlphaMask}})
		requireNoError(t, engine.Frame(1.0/60))
		if origin := engine.View().Ray(mgl32.Vec2{}).Origin; frame <= 20 {
			settled = origin
		} else if !origin.ApproxEqualThreshold(settled, 1e-3) {
			t.Fatalf("in frame %d the camera is at %v, expected %v", frame, origin, settled)
		}
	}
}

// Emitters that share buffers must give the results that they give alone, while others come and go.
func TestSharedEmittersAreIndependent(t *testing.T) {
	s := newRenderFixture(t)
	t.Run("built-in", func(t *testing.T) { testSharedEmitters(t, s.engine, nil) })
	requireNoError(t, s.engine.Frame(0))
	t.Run("shader", func(t *testing.T) {
		testSharedEmitters(t, s.engine, newShader(t, "P:f32, rw lifetime:f32, rw seen:vec4<f32>", "gain:vec2, count:float, time:float", `
			if (P[i32(i) * 3] > 0.5) { lifetime[i] = 0.0; }
			seen[i] += vec4(params.gain.y + f32(i), params.count, f32(arrayLength(&P)), params.time);`))
	})
}

func testSharedEmitters(t *testing.T, engine *sinew.Engine, shader *asset.ComputeShader) {
	system, device := engine.Procgen(), engine.Device()
	source := op("attribute.random", in{"domain": newRow(5), "name": "Cd", "max": mgl32.Vec3{1, 1, 1}})
	inputs := in{"source": source, "rate": 900, "burst": 20, "lifetime": []float32{0.05, 0.3}, "spread": 1, "color": mgl32.Vec3{1, 0.5, 1}, "capacity": 300}
	newEmitter := func(seed uint64, drag float64) *asset.Graph {
		if shader == nil {
			return newParticles(inputs, in{"seed": seed, "drag": drag})
		}
		return newParticles(inputs, in{"seed": seed, "drag": drag, "shader": shader, "uniforms": in{"gain": []uint64{0, seed}}})
	}
	const emitterCount = 20 // more than the first pool's
	graphs := map[uint64]*asset.Graph{}
	for id := range uint64(emitterCount) {
		graphs[id+1] = newEmitter(id, 0)
	}
	runFrames := func(frameCount int, seconds float64) {
		for range frameCount {
			for id := range uint64(2 * emitterCount) {
				if graphs[id] != nil {
					engine.Add(sinew.Item{ID: id, Domain: &components.Domain{Graph: graphs[id]}, Sprite: &components.Sprite{AlphaMode: components.AlphaMask}})
				}
			}
			requireNoError(t, engine.Frame(seconds))
		}
	}
	runFrames(3, 0.05)
	delete(graphs, 2)
	runFrames(1, 0.05)
	graphs[30] = newEmitter(30, 0)
	graphs[3] = newEmitter(2, 1e-30)         // continues in other rows
	graphs[4] = setColumn(graphs[4], "w", 1) // continues in a pool of its own
	runFrames(2, 0.05)
	for id, stepCount := range map[uint64]int{1: 18, 3: 18, 4: 18, emitterCount: 18, 30: 6} {
		expectEqual(t, "the snapshot", readSnapshot(t, system.Instance(id)), runGraph(t, system, graphs[id], stepCount))
	}

	delete(graphs, 4)
	runFrames(5, 1.0/60)
	before := device.Stats()
	requireNoError(t, system.Instance(1).Emit(1000, mgl32.Vec3{}))
	runFrames(1, 1.0/60)
	if after := device.Stats(); after.Created != before.Created || after.Dispatches-before.Dispatches > 45 {
		t.Errorf("a frame created %+v after %+v in %d dispatches, expected no objects and at most 45", after.Created, before.Created, after.Dispatches-before.Dispatches)
	}
	for range 3 {
		requireNoError(t, device.Wait())
		runFrames(1, 0)
	}
	if first, other := system.Instance(1).Status(), system.Instance(5).Status(); first.Capacity != 300 || first.Count < 100 || first.Overflow < 700 || other.Overflow != 0 {
		t.Errorf("the statuses are %+v and %+v, expected only the first to overflow", first, other)
	}
}

func TestNewEmittersShareSubmissionsAndCreateNoObjects(t *testing.T) {
	engine := newRenderFixture(t).engine
	shader := newShader(t, "rw P:f32", "height:float", "P[i * 3u + 1u] = params.height;")
	runFrame := func(firstID uint64) {
		for id := firstID; id < firstID+20; id++ {
			graph := newParticles(in{"burst": 2, "seed": id, "size": []float32{float32(id % 2)}, "shader": shader, "uniforms": in{"height": id}})
			engine.Add(sinew.Item{ID: id, Domain: &components.Domain{Graph: graph}, Sprite: &components.Sprite{AlphaMode: components.AlphaMask}})
		}
		requireNoError(t, engine.Frame(1.0/60))
	}
	const lastFirstID = 61
	for firstID := uint64(1); firstID < lastFirstID; firstID += 5 {
		runFrame(firstID)
	}
	before := engine.Device().Stats()
	runFrame(lastFirstID)
	if after := engine.Device().Stats(); after.Created != before.Created || after.Submits-before.Submits > 3 {
		t.Errorf("5 new emitters created %+v after %+v in %d submissions, expected no objects and at most 3", after.Created, before.Created, after.Submits-before.Submits)
	}
	for id := uint64(lastFirstID); id < lastFirstID+20; id++ {
		instance := engine.Procgen().Instance(id)
		expectEqual(t, "P", readFloats(t, instance, "P"), []float32{0, float32(id), 0, 0, float32(id), 0})
		expectEqual(t, "scale", readFloats(t, instance, "scale"), []float32{float32(id % 2), float32(id % 2)})
	}
	requireNoError(t, engine.Procgen().Instance(lastFirstID).Set("height", -1))
	runFrame(lastFirstID)
	expectEqual(t, "y after Set", readFloats(t, engine.Procgen().Instance(lastFirstID), "P")[1], -1)
}

func TestIdleEmitterRunsNothing(t *testing.T) {
	s := newRenderFixture(t)
	instance := s.spawnDomain(newParticles(in{"burst": 1, "lifetime": 0.1}), asset.Box(1, 1, 1))
	s.expectBoxes("the burst", 0, 0)
	for range 8 {
		s.expectBoxes("after its lifetime", 0.1)
	}
	before := s.engine.Device().Stats()
	requireNoError(t, s.runFrame(0.1))
	expectEqual(t, "dispatches", s.engine.Device().Stats().Dispatches, before.Dispatches)
	requireNoError(t, instance.Emit(1, mgl32.Vec3{5, 0, 0}))
	s.expectBoxes("outside the previous bounds", 1.0/60, 5)
}

func TestEmitterFrameAllocatesNothing(t *testing.T) {
	s := newRenderFixture(t)
	instance := s.spawnDomain(newParticles(in{"rate": 60, "capacity": 200, "lifetime": 0.1, "worldSpace": true}), nil)
	s.item.Sprite = &components.Sprite{AlphaMode: components.AlphaMask}
	runFrame := func() {
		s.engine.Add(s.item)
		requireNoError(t, cmp.Or(instance.Emit(2, mgl32.Vec3{}), s.engine.Frame(1.0/60), s.engine.Device().Wait()))
	}
	for range 10 {
		runFrame()
	}
	if count := testing.AllocsPerRun(10, runFrame); count != 0 {
		t.Errorf("a frame allocates %v times, expected 0", count)
	}
}
