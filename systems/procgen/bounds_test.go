package procgen_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/internal/testutil/scenetest"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/procgen"
)

// A boundsFixture runs the procgen system on a frame, as the engine does.
type boundsFixture struct {
	t      *testing.T
	system *procgen.System
	device *gpu.Device
	frame  scenetest.Frame
}

func newBoundsFixture(t *testing.T) *boundsFixture {
	system, device := newSystem(t)
	return &boundsFixture{t: t, system: system, device: device, frame: scenetest.Frame{Frame: scene.Frame{Delta: 1.0 / 60}}}
}

func (f *boundsFixture) addDomain(graph *asset.Graph, model *asset.Model) *scene.Instance {
	item := systems.Item{ID: uint64(len(f.frame.Items) + 1), Domain: &components.Domain{Graph: graph}}
	if model != nil {
		item.Mesh = &components.Mesh{Model: model}
	}
	f.frame.Add(item)
	instance := &f.frame.Items[len(f.frame.Items)-1]
	if instance.Matrix = mgl32.Ident4(); model != nil {
		instance.Pose = &model.Rest
	}
	return instance
}

func (f *boundsFixture) runFrames(frameCount int) {
	f.t.Helper()
	for range frameCount {
		f.system.UpdateBounds(&f.frame.Frame)
		requireNoError(f.t, f.system.Update(&f.frame.Frame))
	}
}

func expectBounds(t *testing.T, item *scene.Instance, low, high mgl32.Vec3) {
	t.Helper()
	const tolerance = 1e-3 // rotations are stored in 16 bits
	if !(item.Bounds.Min.Sub(low).Len() < tolerance && item.Bounds.Max.Sub(high).Len() < tolerance) || item.BoundsUnknown || item.BoundsStale {
		t.Errorf("bounds are %v (unknown %t, stale %t), expected exactly %v to %v", item.Bounds, item.BoundsUnknown, item.BoundsStale, low, high)
	}
}

func TestBoundsAreExactInFirstFrame(t *testing.T) {
	f := newBoundsFixture(t)
	half, box := float32(math.Sqrt2/2), asset.Box(2, 2, 2)
	invalidate := newShader(t, "rw P:f32", "", "if (i == 0u || i == 4u) { P[i * 3u] = bitcast<f32>(0x7f800000u + i); }")
	scaled := op("points.data", in{"columns": in{"P": []mgl32.Vec3{{-10, 0, 0}, {10, 0, 0}}, "scale": []float32{-3, 1}}})
	for name, c := range map[string]struct {
		graph     *asset.Graph
		model     *asset.Model
		low, high mgl32.Vec3
	}{
		"many points":       {op("points.grid", in{"countX": 201, "countZ": 101}), box, mgl32.Vec3{-101, -1, -51}, mgl32.Vec3{101, 1, 51}},
		"Float scale":       {scaled, box, mgl32.Vec3{-13, -3, -3}, mgl32.Vec3{11, 3, 3}},
		"Vec3 scale":        {setColumn(newRow(1), "scale", []int{1, 2, 3}), box, mgl32.Vec3{-1, -2, -3}, mgl32.Vec3{1, 2, 3}},
		"orient":            {setColumn(newRow(1), "orient", []float32{half, 0, 0, half}), buildPointerModel(t), mgl32.Vec3{-0.5, -4, -1}, mgl32.Vec3{0.5, 0, 1}},
		"v":                 {setColumn(newRow(1), "v", []int{-3, 0, 0}), buildPointerModel(t), mgl32.Vec3{-4, -1, -0.5}, mgl32.Vec3{0, 1, 0.5}},
		"non-finite points": {newComputeNode(newRow(5), invalidate, nil), box, mgl32.Vec3{-2, -1, -1}, mgl32.Vec3{2, 1, 1}},
		"deformed mesh":     {newComputeNode(op("mesh.vertices", in{"model": box}), newShader(t, "rw P:f32", "", "P[i * 3u] *= 7.0;"), nil), nil, mgl32.Vec3{-7, -1, -1}, mgl32.Vec3{7, 1, 1}},
	} {
		item := f.addDomain(c.graph, c.model)
		item.Matrix = mgl32.Translate3D(0, 5, 0)
		f.runFrames(1)
		t.Run(name, func(t *testing.T) {
			expectBounds(t, item, c.low.Add(mgl32.Vec3{0, 5, 0}), c.high.Add(mgl32.Vec3{0, 5, 0}))
		})
	}
}

func TestBoundsAreEmptyWithoutGeometry(t *testing.T) {
	f := newBoundsFixture(t)
	f.addDomain(newRow(0), asset.Box(1, 1, 1))
	f.addDomain(newRow(3), nil)
	f.addDomain(nil, asset.Box(1, 1, 1))
	f.addDomain(newComputeNode(newRow(3), newShader(t, "rw P:f32", "", "P[i * 3u] = bitcast<f32>(0x7fc00000u + i);"), nil), asset.Box(1, 1, 1))
	f.runFrames(1)
	for i, item := range f.frame.Items {
		if !item.Bounds.Empty() || item.BoundsUnknown || item.BoundsStale {
			t.Errorf("item %d has bounds %v (unknown %t, stale %t), expected empty", i, item.Bounds, item.BoundsUnknown, item.BoundsStale)
		}
	}
}

func TestBoundsFollowSetAfterFixedLatency(t *testing.T) {
	f := newBoundsFixture(t)
	item := f.addDomain(newComputeNode(newRow(1), newShader(t, "rw P:f32", "x:float", "P[i * 3u] = params.x;"), nil), asset.Box(2, 2, 2))
	requireNoError(t, f.system.Instance(item.ID).Set("x", 10))
	f.runFrames(1)
	expectBounds(t, item, mgl32.Vec3{9, -1, -1}, mgl32.Vec3{11, 1, 1})
	requireNoError(t, f.system.Instance(item.ID).Set("x", 50))
	for frame := range 3 {
		f.runFrames(1)
		requireNoError(t, f.device.Wait()) // a result that arrives early must not be used early
		if !item.BoundsStale || item.Bounds.Max[0] != 11 {
			t.Errorf("frame %d after Set has bounds %v (stale %t), expected the previous bounds, stale", frame, item.Bounds, item.BoundsStale)
		}
	}
	f.runFrames(1)
	expectBounds(t, item, mgl32.Vec3{49, -1, -1}, mgl32.Vec3{51, 1, 1})

	before := f.device.Stats()
	f.runFrames(5)
	if after := f.device.Stats(); after.Dispatches != before.Dispatches || after.Maps != before.Maps || after.Submits != before.Submits {
		t.Errorf("an unchanged domain changed the device's counters from %+v to %+v", before, after)
	}
	item.Domain.Graph = newRow(3)
	f.runFrames(1)
	expectBounds(t, item, mgl32.Vec3{-2, -1, -1}, mgl32.Vec3{2, 1, 1})
}

func TestStaleBoundsContainAcceleratingPoints(t *testing.T) {
	f := newBoundsFixture(t)
	move := newShader(t, "rw P:f32, rw v:f32", "dt:float", "v[i * 3u] += 20.0 * params.dt; P[i * 3u] += v[i * 3u] * params.dt;")
	graph := newSolverNode(setColumn(newRow(1), "v", []int{30, 0, 0}), move, nil)
	item := f.addDomain(graph, asset.Box(2, 2, 2))
	f.addDomain(graph, asset.Box(2, 2, 2))
	for frame := range 40 {
		before := f.device.Stats()
		f.runFrames(1)
		if after := f.device.Stats(); frame > 3 && (after.Maps != before.Maps+1 || after.Created != before.Created) {
			t.Fatalf("frame %d changed the device's counters from %+v to %+v, expected one readback and no new object", frame, before, after)
		}
		x := readFloats(t, f.system.Instance(item.ID), "P")[0]
		if !item.BoundsStale || item.Bounds.Min[0] > x-1 || item.Bounds.Max[0] < x+1 || item.Bounds.Size()[0] > 20 {
			t.Fatalf("frame %d has bounds %v (stale %t), expected stale bounds under 20 m long around x = %v", frame, item.Bounds, item.BoundsStale, x)
		}
	}
	f.system.Instance(item.ID).SetPaused(true)
	if f.runFrames(3); item.BoundsStale {
		t.Error("bounds are stale three frames after the solver was paused")
	}
}

func TestBoundsContainAnimatedModel(t *testing.T) {
	f := newBoundsFixture(t)
	item := f.addDomain(setColumn(newRow(1), "scale", 2), asset.Box(2, 2, 2))
	f.runFrames(1)
	item.Pose = &asset.Pose{Bounds: asset.Bounds{Min: mgl32.Vec3{-1, -1, -1}, Max: mgl32.Vec3{1, 6, 1}}}
	if f.runFrames(1); item.Bounds.Max[1] < 12 || item.BoundsStale {
		t.Errorf("bounds are %v (stale %t), expected them to extend to y = 12", item.Bounds, item.BoundsStale)
	}
}

func TestContinuousCookingDoesNotWaitForBounds(t *testing.T) {
	f := newBoundsFixture(t)
	var item *scene.Instance
	for frame := range 12 {
		item = f.addDomain(newRow(3), asset.Box(2, 2, 2))
		if f.runFrames(1); item.BoundsUnknown != (frame >= 8) {
			t.Errorf("BoundsUnknown of the domain spawned in frame %d is %t", frame, item.BoundsUnknown)
		}
	}
	f.runFrames(3)
	expectBounds(t, item, mgl32.Vec3{-2, -1, -1}, mgl32.Vec3{2, 1, 1})
	f.runFrames(60)
	item = f.addDomain(newRow(3), asset.Box(2, 2, 2))
	f.runFrames(1)
	expectBounds(t, item, mgl32.Vec3{-2, -1, -1}, mgl32.Vec3{2, 1, 1})
}

func TestBoundsOfCenteredMesh(t *testing.T) {
	f := newBoundsFixture(t)
	item := f.addDomain(setColumn(setColumn(newRow(1), "v", []int{-3, 0, 0}), "scale", 2), buildPointerModel(t))
	item.Mesh.Centered, item.Matrix = true, mgl32.Translate3D(0, 0, -2) // the matrix includes the centering
	f.runFrames(1)
	expectBounds(t, item, mgl32.Vec3{-4, -2, -1}, mgl32.Vec3{4, 2, 1})
}
