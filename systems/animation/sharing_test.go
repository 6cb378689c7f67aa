package animation_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/skinning"
)

// enableSharing sets a 1920×1080 view from a distance along Z toward the origin.
func (f *systemFixture) enableSharing(camera components.Camera, distance, maxPixelError float32) {
	view, err := systems.NewView(camera, mgl32.Translate3D(0, 0, distance), 1920, 1080)
	if err != nil {
		f.t.Fatal(err)
	}
	f.frame.PoseView, f.frame.MaxPoseError = view, maxPixelError
}

func (f *systemFixture) isApproximate(slot int) bool {
	return f.frame.Items[slot].Pose.Key != f.frame.GetExactPose(slot).Key
}

// computeWorldVertices skins the pose that the instance in slot is drawn with.
func (f *systemFixture) computeWorldVertices(slot int) (vertices []mgl32.Vec3) {
	skinner, err := skinning.New()
	if err != nil {
		f.t.Fatal(err)
	}
	item := &f.frame.Items[slot]
	for surface := range skinner.Surfaces(item.Model, item.Pose, nil) {
		for _, position := range surface.Positions {
			vertices = append(vertices, mgl32.TransformCoordinate(position, item.Matrix))
		}
	}
	return vertices
}

func arePosesEqual(a, b *asset.Pose) bool {
	return a.Key == b.Key && a.Bounds == b.Bounds && slices.Equal(a.Nodes, b.Nodes) && slices.Equal(a.Palette, b.Palette) &&
		slices.Equal(a.NormalPalette, b.NormalPalette) && slices.Equal(a.MorphWeights, b.MorphWeights)
}

// addRandomCrowd adds the same items, some at key times and at the clip's end, to both fixtures.
func addRandomCrowd(r reference.Random, fixtures [2]*systemFixture, extent float32) {
	clip, root := fixtures[0].mesh.Model.Clips[0], components.RootMotion{Mode: components.RootMode(r.IntN(3)), Vertical: r.IntN(2) == 0}
	for range 12 {
		animator := components.Animator{Time: 2 * r.Float64(), Mode: components.Mode(r.IntN(3)), Root: root, Events: []components.Event{{Time: 1}}}
		if r.IntN(3) == 0 && len(clip.Tracks) > 0 {
			times := clip.Tracks[r.IntN(len(clip.Tracks))].Times
			animator.Time = float64(times[r.IntN(len(times))] + float32(r.IntN(3)-1)*1e-4)
		}
		transform := components.Transform{Position: r.Vec(-extent, extent), Rotation: r.Rotation(), Scale: components.Some(r.Vec(-2, 2))}
		for _, f := range fixtures {
			f.addItem(systems.Item{Transform: new(transform), Mesh: &fixtures[0].mesh, Animator: new(animator)})
		}
	}
}

func TestSharedPosesStayWithinHalfOfMaxPoseError(t *testing.T) {
	var approximateCount int
	var maxRatio float32
	rapid.Check(t, func(t *rapid.T) {
		r := reference.Random{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
		source := r.Source()
		source.Clips = source.Clips[:1]
		shared, exact := newFixture(t, source), newFixture(t, source)
		exact.mesh = shared.mesh
		camera, distance, maxPixelError := components.Camera{FOV: r.Between(0.5, 2)}, r.Between(100, 1000), r.Between(0.2, 4)
		if r.IntN(3) == 0 {
			camera.Height, camera.Far = distance, 1e4
		}
		shared.enableSharing(camera, distance, 2*maxPixelError)
		addRandomCrowd(r, [2]*systemFixture{shared, exact}, distance/2)
		for _, seconds := range []float64{0, r.Float64(), 2} {
			shared.runFrame(seconds)
			if exact.runFrame(seconds); !slices.Equal(shared.frame.Events, exact.frame.Events) {
				t.Fatalf("the events are %v, expected %v", shared.frame.Events, exact.frame.Events)
			}
			for slot := range shared.frame.Items {
				item, expected := &shared.frame.Items[slot], &exact.frame.Items[slot]
				if !arePosesEqual(shared.frame.GetExactPose(slot), expected.Pose) || item.Matrix != expected.Matrix || !reflect.DeepEqual(item.Animator, expected.Animator) {
					t.Fatalf("the exact pose, matrix or Animator of item %d differs from the one without sharing", slot)
				}
				if !shared.isApproximate(slot) {
					continue
				}
				approximateCount++
				drawn := shared.computeWorldVertices(slot)
				for i, vertex := range exact.computeWorldVertices(slot) {
					for axis, x := range vertex {
						if epsilon := 1e-6 * distance; x < item.Bounds.Min[axis]-epsilon || x > item.Bounds.Max[axis]+epsilon {
							t.Fatalf("item %d has the exact vertex %v, expected it within %v", slot, vertex, item.Bounds)
						}
					}
					expectedPixel, _ := shared.frame.PoseView.Project(vertex)
					pixel, _ := shared.frame.PoseView.Project(drawn[i])
					if mgl32.Abs(expectedPixel[0]-960) > 960 || mgl32.Abs(expectedPixel[1]-540) > 540 {
						continue
					}
					if maxRatio = max(maxRatio, pixel.Sub(expectedPixel).Len()/maxPixelError); maxRatio > 1 {
						t.Fatalf("item %d has a vertex at the pixel %v, expected it within %v of %v", slot, pixel, maxPixelError, expectedPixel)
					}
				}
			}
		}
	})
	if approximateCount == 0 || maxRatio < 0.25 {
		t.Errorf("%d poses were approximate, with up to %v of the allowed error, expected some with over 0.25", approximateCount, maxRatio)
	}
}

// newSlidingTriangleFixture returns a triangle 1 m in size, whose node "a" plays clip. A pixel is 1/16 m, and MaxPoseError is just over 2.
func newSlidingTriangleFixture(t *testing.T, clip *asset.Clip) *systemFixture {
	source := newChain("a")
	source.Nodes[0].Mesh, source.Clips = []*asset.Geometry{{Positions: []mgl32.Vec3{{}, {1, 0, 0}, {0, 1, 0}}}}, []*asset.Clip{clip}
	f := newFixture(t, source)
	f.enableSharing(components.Camera{Height: 1080.0 / 16}, 10, 2.04)
	return f
}

func TestSharedPoseIsOnTheCoarsestGrid(t *testing.T) {
	f := newSlidingTriangleFixture(t, newSlideClip("slide", 1, 0, 1))
	// At 1 m/s, half an interval of 1/8 s moves the triangle by one pixel.
	for time, expected := range map[float64]float32{0.05: 0, 0.07: 0.125, 0.3: 0.25, 0.95: 1} {
		f.Time = time
		f.runFrame(0)
		f.expectX(expected)
	}
	f.Time = 0.26
	f.runFrame(0)
	coarse := f.frame.Items[0].Pose
	f.frame.MaxPoseError /= 2
	if f.runFrame(0); f.frame.Items[0].Pose != coarse {
		t.Error("a finer grid has another pose at 0.25 s, expected the same")
	}
	f.Time = 0.3
	f.runFrame(0)
	f.expectX(0.3125)
}

func TestSharedPoseDoesNotCrossAJump(t *testing.T) {
	f := newSlidingTriangleFixture(t, &asset.Clip{Tracks: []asset.Track{
		{Path: asset.Translation, Interpolation: asset.Step, Times: []float32{0, 0.3, 1}, Values: []float32{0, 0, 0, 5, 0, 0, 9, 0, 0}},
	}})
	f.Mode = components.Once
	for time, expected := range map[float64]float32{0.1: 0, 0.29999: 0, 0.30001: 5, 0.6: 5, 0.99999: 5, 1: 9} {
		f.Time = time
		f.runFrame(0)
		f.expectX(expected)
		if isFarFromJump := time == 0.1 || time == 0.6; isFarFromJump && !f.isApproximate(0) {
			t.Errorf("the pose at %v s is exact, expected a shared one", time)
		}
	}
}

func TestZeroDurationClipIsShared(t *testing.T) {
	f := newSlidingTriangleFixture(t, newSlideClip("pose", 0, 3, 3))
	f.addItem(systems.Item{Mesh: &f.mesh, Animator: &components.Animator{}})
	f.runFrame(0.1)
	if f.expectX(3); f.frame.Items[0].Pose != f.frame.Items[1].Pose {
		t.Error("two items have separate poses, expected one")
	}
}

func TestPoseIsExactWhereSharingDoesNotApply(t *testing.T) {
	for name, change := range map[string]func(*systemFixture){
		"no allowed error": func(f *systemFixture) { f.frame.MaxPoseError = 0 },
		"no view":          func(f *systemFixture) { f.frame.PoseView = systems.View{} },
		"large":            func(f *systemFixture) { f.transform.Scale = components.Some(mgl32.Vec3{7, 7, 7}) },
		"near":             func(f *systemFixture) { f.enableSharing(components.Camera{}, 5, 100) },
		"edited":           func(f *systemFixture) { f.Edited = true },
		"layer":            func(f *systemFixture) { f.Layers[2].Clip = "slide" },
		"IK":               func(f *systemFixture) { f.IK = []components.IK{{Kind: components.Look, Joint: "a"}} },
		"fade":             func(f *systemFixture) { f.Fades[0] = components.Fade{Clip: "slide", Weight: 0.5, Time: 0.3} },
		"attached child":   func(f *systemFixture) { f.addItem(systems.Item{Parent: &components.Parent{ID: 1, Joint: "a"}}) },
		"light": func(f *systemFixture) {
			f.source.Lights = []asset.Light{{Intensity: 1}}
			f.mesh = newFixture(t, f.source).mesh
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newSlidingTriangleFixture(t, newSlideClip("slide", 1, 0, 1))
			f.runFrame(0.3)
			f.expectX(0.25)
			change(f)
			f.runFrame(0)
			if x := f.frame.Items[0].Pose.Nodes[0][12]; math.Abs(float64(x)-0.3) > 1e-6 {
				t.Errorf("node a is at x = %v, expected 0.3", x)
			}
		})
	}
}

func TestThreadsFillOneCacheAndThenDoNotAllocate(t *testing.T) {
	f, r := newSlidingTriangleFixture(t, newSlideClip("slide", 1, 0, 1)), rand.New(rand.NewPCG(3, 3))
	var items []systems.Item
	for range 4000 {
		items = append(items, systems.Item{Mesh: &f.mesh, Animator: &components.Animator{Time: r.Float64()}})
	}
	f.frame.Add(items...)
	f.frame.Workers = parallel.New(4)
	defer f.frame.Workers.Close()
	poses := map[*asset.Pose]bool{}
	for range 3 {
		f.runFrame(0.01)
		for _, item := range f.frame.Items {
			poses[item.Pose] = true
		}
	}
	if len(poses) != 9 {
		t.Errorf("three frames had %d poses, expected the 9 of a grid of 8 intervals", len(poses))
	}
	if allocations := testing.AllocsPerRun(10, func() { f.runFrame(0.01); f.frame.GetExactPose(7) }); allocations != 0 {
		t.Errorf("%v allocations per frame, expected 0", allocations)
	}
}

func TestPoseCacheDoesNotKeepModelAlive(t *testing.T) {
	f := newSlidingTriangleFixture(t, newSlideClip("slide", 1, 0, 1))
	f.runFrame(0.3)
	f.frame.GetExactPose(0)
	model, pose := weak.Make(f.mesh.Model), weak.Make(&f.frame.Items[0].Pose.Nodes[0])
	f.mesh.Model = nil
	f.runFrame(0)
	if runtime.GC(); model.Value() != nil || pose.Value() != nil {
		t.Error("the model or its cached pose is reachable, expected both to be collected")
	}
	runtime.KeepAlive(f)
}
