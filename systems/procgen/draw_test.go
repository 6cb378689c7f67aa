package procgen_test

import (
	"errors"
	"image"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/systems/procgen"
)

// A renderFixture looks along -Z at the square from -8 to 8, with four pixels to the metre.
type renderFixture struct {
	t      *testing.T
	engine *sinew.Engine
	item   sinew.Item
}

func newRenderFixture(t *testing.T) *renderFixture {
	engine, err := sinew.New(sinew.Options{Device: gputest.Device(t), Width: 64, Height: 64})
	requireNoError(t, err)
	t.Cleanup(engine.Close)
	engine.Renderer().Environment.Transparent = true
	return &renderFixture{t: t, engine: engine}
}

func (s *renderFixture) spawnDomain(graph *asset.Graph, model *asset.Model) *procgen.Instance {
	s.item = sinew.Item{ID: s.item.ID + 1, Domain: &components.Domain{Graph: graph}}
	if model != nil {
		s.item.Mesh = &components.Mesh{Model: model}
	}
	return s.engine.Procgen().Instance(s.item.ID)
}

func (s *renderFixture) runFrame(seconds float64) error {
	s.engine.Add(sinew.Item{Camera: &components.Camera{Height: 16}, Transform: &components.Transform{Position: mgl32.Vec3{0, 0, 50}}})
	s.engine.Add(s.item)
	return s.engine.Frame(seconds)
}

// expectCoverage runs a frame, checks the bounding box of its covered pixels, in metres, and returns the image.
func (s *renderFixture) expectCoverage(label string, seconds, left, bottom, right, top float64) *image.RGBA {
	s.t.Helper()
	requireNoError(s.t, s.runFrame(seconds))
	frameImage, err := s.engine.Image()
	requireNoError(s.t, err)
	var covered image.Rectangle
	for i := range 64 * 64 {
		if frameImage.Pix[4*i+3] > 128 {
			covered = covered.Union(image.Rect(i%64, i/64, i%64+1, i/64+1))
		}
	}
	if expected := image.Rect(int(32+4*left), int(32-4*top), int(32+4*right), int(32-4*bottom)); covered != expected {
		s.t.Errorf("%s: the pixels %v are covered, expected %v", label, covered, expected)
	}
	return frameImage
}

// buildPointerModel returns a box that extends 4 m along +Z from the origin, and is 1 m wide and 2 m tall.
func buildPointerModel(t *testing.T) *asset.Model {
	box := asset.Box(1, 2, 4)
	g := &asset.Geometry{Indices: box.Indices}
	for i := range box.Vertices.Len() {
		g.Positions = append(g.Positions, box.Vertices.Position(i).Add(mgl32.Vec3{0, 0, 2}))
	}
	model, err := asset.FromGeometry(g)
	requireNoError(t, err)
	return model
}

func TestInstancesUseDrawnColumns(t *testing.T) {
	s, model, origin := newRenderFixture(t), buildPointerModel(t), newRow(1)
	half := float32(math.Sqrt2 / 2)
	for _, c := range []struct {
		column string
		value  []float32
		box    [4]float64
	}{
		{"other", []float32{1}, [4]float64{-0.5, -1, 0.5, 1}},
		{"scale", []float32{2}, [4]float64{-1, -2, 1, 2}},
		{"scale", []float32{4, 1, 1}, [4]float64{-2, -1, 2, 1}},
		{"v", []float32{-3, 0, 0}, [4]float64{-4, -1, 0, 1}},
		{"v", []float32{0, 0.1, 0}, [4]float64{-0.5, 0, 0.5, 4}},
		{"v", []float32{0, 0, -1}, [4]float64{-0.5, -1, 0.5, 1}},
		{"N", []float32{1, 0, 0}, [4]float64{-1, -0.5, 1, 0.5}},
		{"orient", []float32{half, 0, 0, half}, [4]float64{-0.5, -4, 0.5, 0}},
	} {
		s.spawnDomain(setColumn(origin, c.column, c.value), model)
		s.expectCoverage(c.column, 0, c.box[0], c.box[1], c.box[2], c.box[3])
	}

	columns := in{"P": []mgl32.Vec3{{-2, 0, 0}, {2, 0, 0}}, "Cd": []mgl32.Vec3{{1, 0, 0}, {0, 0, 1}}}
	s.spawnDomain(op("points.data", in{"columns": columns}), model)
	s.item.Transform = &components.Transform{Position: mgl32.Vec3{0, 3, 0}}
	frameImage := s.expectCoverage("two points, moved", 0, -2.5, 2, 2.5, 4)
	if red, blue := frameImage.RGBAAt(24, 20), frameImage.RGBAAt(40, 20); red.R/2 < red.B || blue.B/2 < blue.R {
		t.Errorf("the points are %v and %v, expected red and blue", red, blue)
	}
}

func TestDrawingInterpolatesBetweenSteps(t *testing.T) {
	s := newRenderFixture(t)
	// Each step goes 2 m along X, but the third teleports, and from the fourth on the point is at rest.
	move := newShader(t, "rw P:f32, rw v:f32", "frame:int", `
		v[i * 3u] = select(0.0, 20.0, params.frame < 3);
		P[i * 3u] += 0.1 * v[i * 3u];
		if (params.frame == 2) { P[i * 3u] = -7.0; }`)
	instance := s.spawnDomain(newSolverNode(setColumn(newRow(1), "v", []int{20, 0, 0}), move, in{"dt": 0.1}), buildPointerModel(t))
	s.expectCoverage("before the first step", 0.05, 0, -1, 4, 1)
	s.expectCoverage("a quarter through the first", 0.075, 0.5, -1, 4.5, 1)
	s.expectCoverage("three quarters through", 0.05, 1.5, -1, 5.5, 1)
	s.expectCoverage("half through the second", 0.075, 3, -1, 7, 1)
	instance.SetPaused(true)
	s.expectCoverage("paused", 0.1, 4, -1, 8, 1)
	instance.SetPaused(false)
	s.expectCoverage("teleported", 0.1, -7, -1, -3, 1)
	s.expectCoverage("at rest", 0.1, -7, -1, -3, 1)
	requireNoError(t, instance.Reset())
	s.expectCoverage("reset", 0.05, 0, -1, 4, 1)
}

func TestEditPreservesInterpolationState(t *testing.T) {
	s := newRenderFixture(t)
	move := newShader(t, "rw P:f32, rw v:f32", "frame:int, k:float", "v[i * 3u] = select(0.0, 20.0, params.frame < 2); P[i * 3u] += 0.1 * v[i * 3u];")
	graph := func(speed, k int) *asset.Graph {
		return newSolverNode(setColumn(newRow(1), "v", []int{speed, 0, 0}), move, in{"dt": 0.1, "uniforms": in{"k": k}})
	}
	s.spawnDomain(graph(20, 0), buildPointerModel(t))
	requireNoError(t, s.runFrame(0.05))
	s.expectCoverage("half through the first step", 0.1, 1, -1, 5, 1)
	s.item.Domain.Graph = graph(20, 1)
	s.expectCoverage("edited there", 0, 1, -1, 5, 1)
	requireNoError(t, s.runFrame(0.1))
	s.expectCoverage("at rest", 0.1, 4, -1, 8, 1)
	s.item.Domain.Graph = graph(20, 2)
	s.expectCoverage("edited at rest", 0.1, 4, -1, 8, 1)
	s.item.Domain.Graph = graph(0, 2)
	s.expectCoverage("restarted, with no heading yet", 0, -0.5, -1, 0.5, 1)
}

func TestSolverIsInterpolatedOverItsOwnTimestep(t *testing.T) {
	s := newRenderFixture(t)
	fast := newSolverNode(newRow(1), newShader(t, "rw w:f32", "", "w[i] += 1.0;"), in{"dt": 0.02})
	move := newShader(t, "rw P:f32, v:f32, other:f32", "dt:float", "P[i * 3u] += params.dt * v[i * 3u];")
	slow := newSolverNode(setColumn(newRow(1), "v", []int{10, 0, 0}), move, in{"dt": 0.2, "bind": in{"other": op("attribute.column", in{"domain": fast, "name": "w"})}})
	s.spawnDomain(setColumn(slow, "scale", 1), buildPointerModel(t))
	requireNoError(t, s.runFrame(0.1))
	requireNoError(t, s.runFrame(0.1))
	for x := 0.5; x <= 3; x += 0.5 {
		s.expectCoverage("a step behind, at 10 m/s", 0.05, x, -1, x+4, 1)
	}
}

func TestInterpolationFollowsPointsInCellOrder(t *testing.T) {
	s := newRenderFixture(t)
	columns := in{"P": []mgl32.Vec3{{0, 1, 0}, {0, -1, 0}}, "v": []mgl32.Vec3{{0, -20, 0}, {0, 20, 0}}}
	move := newShader(t, "rw P:f32, v:f32, grid", "", "P[i * 3u + 1u] += 0.1 * v[i * 3u + 1u];")
	s.spawnDomain(newSolverNode(op("points.data", in{"columns": columns}), move, in{"dt": 0.1, "neighborRadius": 1, "cellOrder": true}), asset.Box(1, 1, 1))
	requireNoError(t, s.runFrame(0.05))
	s.expectCoverage("as they pass", 0.1, -0.5, -0.5, 0.5, 0.5)
	s.expectCoverage("after passing", 0.1, -0.5, -2.5, 0.5, 2.5)
}

func TestMeshDomainIsDrawnDeformed(t *testing.T) {
	s := newRenderFixture(t)
	stretch := newShader(t, "rw P:f32", "k:float", "P[i * 3u] *= params.k;")
	instance := s.spawnDomain(newComputeNode(op("mesh.vertices", in{"model": asset.Box(2, 2, 2)}), stretch, nil), nil)
	requireNoError(t, instance.Set("k", 3))
	s.expectCoverage("set before the first frame", 0, -3, -1, 3, 1)
	requireNoError(t, instance.Set("k", 5))
	s.expectCoverage("set later", 0.01, -5, -1, 5, 1)
}

func TestSteadyFrameCreatesNothingAndReadsOnlyBounds(t *testing.T) {
	s := newRenderFixture(t)
	pull := newShader(t, "rw P:f32, prev_P:f32, grid", "centre:vec3, k:float, time:float", "P[i * 3u] = prev_P[i * 3u] + params.k * params.centre.x;")
	inputs := in{"neighborRadius": 1, "cellOrder": true, "uniforms": in{"centre": op("attribute.reduce", in{"name": "P"})}}
	instance := s.spawnDomain(op("points.neighbors", in{"domain": newSolverNode(newRow(100), pull, inputs), "radius": 1}), asset.Box(1, 1, 1))
	device := s.engine.Device()
	before := device.Stats()
	for frame := range 30 {
		if frame == 10 {
			before = device.Stats()
		}
		requireNoError(t, instance.Set("k", frame))
		requireNoError(t, s.runFrame(0.02))
	}
	if after := device.Stats(); after.Created != before.Created || after.Maps != before.Maps+20 || after.Dispatches == before.Dispatches {
		t.Errorf("the device's counters changed from %+v to %+v, expected dispatches, 20 maps and no new object", before, after)
	}
	if allocations := testing.AllocsPerRun(10, func() { _ = instance.Advance(0.02) }); allocations > 0 && !testenv.Race {
		t.Errorf("a frame's steps allocate %v times, expected 0", allocations)
	}
	var k, centre any = 0.5, mgl32.Vec3{1, 2, 3}
	set := func() { requireNoError(t, errors.Join(instance.Set("k", k), instance.Set("centre", centre))) }
	if set(); testing.AllocsPerRun(10, set) > 0 {
		t.Error("Set allocates")
	}
}

func TestEntityLifecycle(t *testing.T) {
	s := newRenderFixture(t)
	instance := s.spawnDomain(newRow(1), asset.Box(1, 1, 1))
	if err := instance.Step(1); !errors.Is(err, procgen.ErrNotCooked) {
		t.Errorf("Step before the first frame returned %v, expected ErrNotCooked", err)
	}
	requireNoError(t, s.runFrame(0))
	s.item.Domain.Graph = op("points.gird", nil)
	expectError(t, s.runFrame(0), "points.gird")
	s.expectCoverage("the last valid graph", 0, -0.5, -0.5, 0.5, 0.5)
	buffers := s.engine.Device().Stats().Created.Buffers
	s.item.Domain.Graph = newRow(s.engine.Device().Limits().MaxStorageBufferBindingSize/48 + 1)
	expectError(t, s.runFrame(0), "the point count is")
	if s.engine.Device().Stats().Created.Buffers > buffers {
		t.Error("a rejected graph created buffers")
	}
	s.expectCoverage("after too many points to draw", 0, -0.5, -0.5, 0.5, 0.5)
	s.item.Domain.Graph = newRow(3)
	s.expectCoverage("another graph", 0, -1.5, -0.5, 1.5, 0.5)

	s.engine.Add(s.item)
	expectError(t, s.runFrame(0), "two items", "ID")

	buffers = s.engine.Device().Stats().Live.Buffers
	requireNoError(t, s.engine.Frame(0))
	if !errors.Is(instance.Step(1), procgen.ErrClosed) || s.engine.Device().Stats().Live.Buffers >= buffers {
		t.Error("a frame without the entity did not free its domain")
	}
}
