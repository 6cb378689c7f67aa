package skinning_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/internal/testutil/scenetest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/skinning"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A systemFixture runs the animation and skinning systems, with slices instead of GPU buffers.
type systemFixture struct {
	t               rapid.TB
	model           *asset.Model
	animationSystem *animation.System
	skinningSystem  *skinning.System
	frame           scenetest.Frame
	slots           []asset.Vertices
}

func newFixture(t rapid.TB, source *asset.Source, animators ...components.Animator) *systemFixture {
	f := &systemFixture{t: t, model: must(asset.NewModel(source)), animationSystem: must(animation.New()), skinningSystem: must(skinning.New())}
	for i := range animators {
		item := systems.Item{Mesh: &components.Mesh{Model: f.model}, Animator: &animators[i]}
		f.frame.Add(item)
	}
	return f
}

// runFrame checks that every visible item's slot contains its pose, and returns the number of poses skinned.
func (f *systemFixture) runFrame(seconds float64) (skinnedCount int) {
	f.t.Helper()
	f.frame.Delta = seconds
	if err := errors.Join(f.animationSystem.Update(f.frame.Extract()), f.skinningSystem.AllocateSlots(&f.frame.Frame)); err != nil {
		f.t.Fatal(err)
	}
	blocks := f.model.DeformedBlocks
	for i := range f.frame.Uploads {
		f.frame.Uploads[i].Vertices = make(asset.Vertices, len(f.frame.Uploads[i].Poses)*blocks)
	}
	f.skinningSystem.Start(&f.frame.Frame)
	f.skinningSystem.Wait()
	if len(f.frame.VertexPools) > 0 && len(f.slots) != f.frame.VertexPools[0].SlotCount {
		f.slots = make([]asset.Vertices, f.frame.VertexPools[0].SlotCount)
	}
	for _, upload := range f.frame.Uploads {
		if perBuffer := f.frame.VertexPools[0].SlotsPerBuffer; upload.FirstSlot/perBuffer != (upload.FirstSlot+len(upload.Poses)-1)/perBuffer {
			f.t.Fatalf("%d slots from %d cross a buffer of %d", len(upload.Poses), upload.FirstSlot, perBuffer)
		}
		skinnedCount += copy(f.slots[upload.FirstSlot:], slices.Collect(slices.Chunk(upload.Vertices, blocks)))
	}
	for i, item := range f.frame.Items {
		if vertexSlot := f.frame.Views[0].VertexSlots[i]; f.frame.IsVisible(i) && vertexSlot != 0 {
			f.checkSlot(i, f.slots[vertexSlot-1], item.Pose)
		}
	}
	return skinnedCount
}

func (f *systemFixture) checkSlot(item int, slot asset.Vertices, pose *asset.Pose) {
	part := 0
	for surface := range f.skinningSystem.Surfaces(f.model, pose, nil) {
		primitive, matrix := f.model.Primitives[f.model.Parts[part].Primitive], pose.PartMatrix(&f.model.Parts[part])
		for v, expected := range surface.Positions {
			if primitive.Deformed && matrix.Mul4x1(slot.Position(primitive.FirstVertex+v).Vec4(1)).Vec3() != expected {
				f.t.Fatalf("item %d: the vertices in its slot do not match its pose", item)
			}
		}
		part++
	}
}

func (f *systemFixture) expectSurfaces(pose *asset.Pose, expected [][]reference.Corner) {
	f.t.Helper()
	surfaces := slices.Collect(f.skinningSystem.Surfaces(f.model, pose, nil))
	if len(surfaces) != len(expected) {
		f.t.Fatalf("%d parts, expected %d", len(surfaces), len(expected))
	}
	for part, corners := range expected {
		for i, corner := range corners {
			vertex := surfaces[part].Indices[i]
			position, normal := surfaces[part].Positions[vertex], reference.Vec(surfaces[part].Normals[vertex])
			if !(reference.Vec(position).Sub(corner.Position).Len() < 1e-3) {
				f.t.Fatalf("part %d, corner %d is at %v, expected %v", part, i, position, corner.Position)
			}
			// Normals have 10 bits per component. A blended normal near zero length has no direction to check.
			if corner.Normal.Len() > 0.1 && !(normal.Sub(corner.Normal.Normalize()).Len() < 5e-3) {
				f.t.Fatalf("part %d, corner %d has the normal %v, expected %v", part, i, normal, corner.Normal.Normalize())
			}
			for axis, x := range position {
				if x < pose.Bounds.Min[axis]-1e-4 || x > pose.Bounds.Max[axis]+1e-4 {
					f.t.Fatalf("%v is outside the pose's bounds %v", position, pose.Bounds)
				}
			}
		}
	}
}

func TestVerticesAgreeWithReference(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		source, time := r.Source(), float64(r.Between(0, 1.9))
		f := newFixture(t, source, components.Animator{Time: time})
		f.runFrame(0)
		f.expectSurfaces(f.frame.Items[0].Pose, reference.Sample(source, 0, time).Triangles(source))
		rest := reference.Rest(source).Triangles(source)
		f.expectSurfaces(&f.model.Rest, rest)
		for part, corners := range rest {
			indices := f.model.Indices[f.model.Primitives[f.model.Parts[part].Primitive].FirstIndex:]
			for i, corner := range corners {
				if actual := f.model.BindPositions[indices[i]]; !(reference.Vec(actual).Sub(corner.Position).Len() < 1e-4) {
					t.Fatalf("a bind position is %v, expected the skinned rest pose's %v", actual, corner.Position)
				}
			}
		}
	})
}

// newSkinnedSource returns a model whose first clip translates all its vertices along X.
func newSkinnedSource(vertices, targets int) *asset.Source {
	geometry := reference.Random{Rand: rand.New(rand.NewPCG(1, 1))}.Geometry(vertices, 1, targets)
	node := asset.SourceNode{
		Node: asset.NewNode("joint", -1), Mesh: []*asset.Geometry{geometry}, MorphWeights: slices.Repeat([]float32{0.5}, targets),
		Skin: &asset.Skin{Joints: []int{0}, InverseBinds: []mgl32.Mat4{mgl32.Ident4()}},
	}
	slide := asset.Track{Times: []float32{0, 100}, Values: []float32{0, 0, 0, 100, 0, 0}}
	return &asset.Source{Name: "slider", Nodes: []asset.SourceNode{node}, Clips: []*asset.Clip{{Tracks: []asset.Track{slide}}}}
}

func newStaggeredAnimators(count int) []components.Animator {
	animators := make([]components.Animator, count)
	for i := range animators {
		animators[i].Time = math.Sqrt(float64(i) + 0.1)
	}
	return animators
}

func TestLargeMeshIsSkinnedInParallel(t *testing.T) {
	source := newSkinnedSource(20000, 2)
	f := newFixture(t, source, newStaggeredAnimators(5)...)
	f.frame.Workers = parallel.New(4)
	defer f.frame.Workers.Close()
	f.runFrame(0)
	f.expectSurfaces(f.frame.Items[4].Pose, reference.Sample(source, 0, f.frame.Items[4].Animator.Time).Triangles(source))
}

func TestOnlyNewVisiblePosesAreSkinned(t *testing.T) {
	f := newFixture(t, newSkinnedSource(20, 0), newStaggeredAnimators(100)...)
	expectSkinnedCount := func(label string, expected int) {
		t.Helper()
		if actual := f.runFrame(0.01); actual != expected {
			t.Errorf("%s: skinned %d poses, expected %d", label, actual, expected)
		}
	}
	expectSkinnedCount("in the first frame", 100)
	for i := 0; i < 100; i += 2 {
		f.frame.Items[i].Animator.Paused = true
	}
	for range 3 {
		if expectSkinnedCount("with every other one paused", 50); len(f.frame.Uploads) != 1 {
			t.Errorf("the animated half took %d uploads, expected 1", len(f.frame.Uploads))
		}
	}
	for i := 1; i < 100; i += 2 {
		f.frame.SetVisible(i, i < 20)
		f.frame.Items[i].Animator.Time = 50 + float64(i%3)
	}
	expectSkinnedCount("with ten in three poses, and the rest culled", 3)
	f.skinningSystem.InvalidateSlots()
	expectSkinnedCount("after a failed frame", 53)
}

func TestSlotsContainCurrentPoses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture(t, newSkinnedSource(3, 0), newStaggeredAnimators(30)...)
		f.skinningSystem.MaxBufferSize = rapid.IntRange(1, 50).Draw(t, "slots in a buffer") * int(unsafe.Sizeof(asset.VertexBlock{}))
		for range 12 {
			visibleCount := rapid.IntRange(0, 30).Draw(t, "visible count")
			for i := range f.frame.Items {
				item, state := &f.frame.Items[i], rapid.IntRange(0, 5).Draw(t, "state")
				f.frame.SetVisible(i, i < visibleCount && state > 0)
				if item.Animator.Paused = state > 3; state == 3 {
					item.Animator.Time = float64(i % 4)
				}
			}
			f.runFrame(0.5)
		}
	})
}

func TestVertexPoolIsReleasedAfterShrinkTimeout(t *testing.T) {
	f := newFixture(t, newSkinnedSource(3, 0), newStaggeredAnimators(1)...)
	f.runFrame(0)
	f.frame.SetVisible(0, false)
	if f.runFrame(0); len(f.frame.VertexPools) != 1 {
		t.Fatal("the vertex pool was released after 1 culled frame")
	}
	for range 300 {
		f.runFrame(0)
	}
	if len(f.frame.VertexPools) != 0 {
		t.Errorf("the pool count after the shrink timeout is %d, expected 0", len(f.frame.VertexPools))
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	f := newFixture(t, newSkinnedSource(3000, 1), newStaggeredAnimators(100)...)
	f.frame.Workers = parallel.New(2)
	defer f.frame.Workers.Close()
	f.runFrame(0.01)
	memory := make(asset.Vertices, 100*f.model.DeformedBlocks)
	allocations := testing.AllocsPerRun(20, func() {
		if err := errors.Join(f.animationSystem.Update(f.frame.Extract()), f.skinningSystem.AllocateSlots(&f.frame.Frame)); err != nil {
			t.Fatal(err)
		}
		f.frame.Uploads[0].Vertices = memory
		f.skinningSystem.Start(&f.frame.Frame)
		f.skinningSystem.Wait()
	})
	if allocations != 0 {
		t.Errorf("%v allocations per frame, expected 0", allocations)
	}
}

func TestInvalidConfigurationIsRejected(t *testing.T) {
	f := newFixture(t, newSkinnedSource(100, 0), newStaggeredAnimators(1)...)
	f.skinningSystem.MaxBufferSize = 256
	if err := errors.Join(f.animationSystem.Update(f.frame.Extract()), f.skinningSystem.AllocateSlots(&f.frame.Frame)); err == nil || !strings.Contains(err.Error(), "slider: one pose takes") {
		t.Errorf("a pose larger than a binding: %v", err)
	}
	t.Setenv("SINEW_KERNEL", "sse1")
	if _, err := skinning.New(); err == nil || !strings.Contains(err.Error(), `"sse1"`) {
		t.Errorf("an unknown kernel: %v", err)
	}
}

func TestSkinnedVertexPosition(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(ancestor, joint, mesh *asset.SourceNode)
		expected mgl32.Vec3
	}{
		"the skinned node's own translation is ignored": {func(_, _, mesh *asset.SourceNode) {
			mesh.Translation = mgl32.Vec3{5, 5, 5}
		}, mgl32.Vec3{0, 100, 0}},
		"a non-joint ancestor applies": {func(ancestor, _, _ *asset.SourceNode) {
			ancestor.Rotation, ancestor.Scale = mgl32.QuatRotate(math.Pi/2, mgl32.Vec3{1, 0, 0}), mgl32.Vec3{0.01, 0.01, 0.01}
		}, mgl32.Vec3{0, 0, 1}},
		"weights are normalized": {func(_, joint, mesh *asset.SourceNode) {
			joint.Translation[0], mesh.Mesh[0].Weights[0] = 3000, 0.98
		}, mgl32.Vec3{3000, 100, 0}},
		"weights that sum to zero follow the first joint": {func(_, joint, mesh *asset.SourceNode) {
			joint.Translation[0], mesh.Mesh[0].Weights[0] = 3, 0
		}, mgl32.Vec3{3, 100, 0}},
		"weights without a skin are rigid": {func(_, joint, mesh *asset.SourceNode) {
			joint.Translation[0], mesh.Translation[2], mesh.Skin = 3, 5, nil
		}, mgl32.Vec3{0, 100, 5}},
		"a joint with zero scale": {func(_, joint, _ *asset.SourceNode) { joint.Scale = mgl32.Vec3{} }, mgl32.Vec3{}},
	} {
		t.Run(name, func(t *testing.T) {
			triangle := &asset.Geometry{
				Positions: []mgl32.Vec3{{0, 100, 0}, {1, 0, 0}, {0, 0, 1}}, Joints: make([]uint16, 12), Weights: []float32{0: 1, 4: 1, 8: 1, 11: 0},
			}
			nodes := []asset.SourceNode{
				{Node: asset.NewNode("ancestor", -1)},
				{Node: asset.NewNode("joint", 0)},
				{Node: asset.NewNode("mesh", -1), Mesh: []*asset.Geometry{triangle}, Skin: &asset.Skin{Joints: []int{1}}},
			}
			c.change(&nodes[0], &nodes[1], &nodes[2])
			f := newFixture(t, &asset.Source{Nodes: nodes}, components.Animator{})
			f.runFrame(0)
			surface := slices.Collect(f.skinningSystem.Surfaces(f.model, f.frame.Items[0].Pose, nil))[0]
			if actual := surface.Positions[surface.Indices[0]]; !(actual.Sub(c.expected).Len() < 1e-4) || !(surface.Normals[0].Len() < 1.001) {
				t.Errorf("the vertex is at %v with the normal %v, expected %v", actual, surface.Normals[0], c.expected)
			}
		})
	}
}
