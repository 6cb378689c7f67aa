package animation_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
)

// isNearlyOpposite reports whether a node's rotations in two poses are 180° apart, which makes the shortest arc ambiguous.
func isNearlyOpposite(a, b reference.Pose) bool {
	for i := range a {
		if math.Abs(a[i].Rotation.Dot(b[i].Rotation)) < 1e-3 {
			return true
		}
	}
	return false
}

func TestInterruptedFadeAgreesWithReference(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		f := newFixture(t, r.Source())
		first, second, third := float64(r.Between(0, 1)), float64(r.Between(0.05, 0.3)), float64(r.Between(0.05, 0.15))
		f.Play("c0")
		f.runFrame(first)
		f.CrossFade("c1", 0.5)
		f.runFrame(second)
		poses := []reference.Pose{reference.Sample(f.source, 0, first+second), reference.Sample(f.source, 1, second)}
		if isNearlyOpposite(poses[0], poses[1]) {
			t.Skip()
		}
		f.expectPose(reference.Blend(poses, []float64{1 - second/0.5, second / 0.5}), tolerance)

		f.CrossFade("c2", 0.5)
		f.runFrame(third)
		poses = []reference.Pose{
			reference.Sample(f.source, 0, first+second+third), reference.Sample(f.source, 1, second+third), reference.Sample(f.source, 2, third),
		}
		if isNearlyOpposite(poses[0], poses[1]) || isNearlyOpposite(poses[0], poses[2]) {
			t.Skip()
		}
		// The first clip fades out at its original rate, and the second loses its current weight over the new fade's duration.
		weights := []float64{1 - (second+third)/0.5, second / 0.5 * (1 - third/0.5)}
		f.expectPose(reference.Blend(poses, append(weights, 1-weights[0]-weights[1])), tolerance)
	})
}

func TestCrossFadesAreContinuous(t *testing.T) {
	var clips []*asset.Clip
	for i := range 10 {
		clips = append(clips, newSlideClip(fmt.Sprint("at", i), 1, float32(i), float32(i)))
	}
	f, random := newSingleNodeFixture(t, clips...), rand.New(rand.NewPCG(1, 2))
	f.runFrame(0.01)
	for frame := range 2000 {
		// CrossFade alone must not change the pose, unless all six fade slots are in use.
		before, full := f.getJointPosition("a")[0], f.Fades[5].Weight > 0
		if frame%(1+frame/200) == 0 {
			f.CrossFade(clips[random.IntN(len(clips))].Name, 0.25)
		}
		if f.runFrame(0); !full {
			f.expectX(before)
		} else if math.Abs(float64(f.getJointPosition("a")[0]-before)) > 9.0/7 {
			t.Fatalf("frame %d changed by more than the lowest of seven weights allows", frame)
		}
		before = f.getJointPosition("a")[0]
		// A complete fade across all 9 m takes 15 frames.
		if f.runFrame(1.0 / 60); math.Abs(float64(f.getJointPosition("a")[0]-before)) > 2*9.0/15 {
			t.Fatalf("frame %d jumped from %v to %v", frame, before, f.getJointPosition("a")[0])
		}
	}
	f.CrossFade("at3", 0.25)
	f.runFrame(0.251)
	if f.expectX(3); f.Fades != [6]components.Fade{} {
		t.Errorf("fades remain: %v", f.Fades)
	}
}

func TestCrossFadeEveryFrameIsOneFade(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("idle", 1, 0, 0), newSlideClip("run", 10, 10, 20))
	f.CrossFade("idle", 1)
	f.runFrame(0.1)
	for range 5 {
		f.CrossFade("run", 1)
		f.runFrame(0.1)
	}
	f.expectX(0.5 * 10.5)
	// Fading back to a clip that is fading out resumes it at its current time.
	f.CrossFade("idle", 1)
	f.CrossFade("run", 1)
	f.runFrame(1)
	f.expectX(11.5)
}

func TestOnceAndRestart(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("idle", 1, 0, 0), newSlideClip("jump", 1, 2, 4))
	f.CrossFadeOnce("jump", 0)
	f.runFrame(3)
	if f.expectX(4); !f.Finished {
		t.Error("Finished is false, expected true")
	}
	f.Restart(1)
	f.runFrame(0.5)
	f.expectX(0.5*4 + 0.5*3)
	if f.CrossFade("idle", 0); f.Finished || f.Mode != components.Loop {
		t.Errorf("the next clip starts as %+v", f.Animator)
	}
}

func TestBlendKeepsCyclesInPhase(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		source := r.Source()
		lengths := []float64{2, 3, 5}
		blend := &components.Blend{}
		for i, clip := range source.Clips {
			clip.Duration = float32(lengths[i])
			blend.Points = append(blend.Points, components.BlendPoint{Clip: clip.Name, At: float32(2 * i)})
		}
		f, phase := newFixture(t, source), 0.0
		for range 4 {
			f.CrossFadeBlend(blend, 0.2)
			f.BlendAt = r.Between(-1, 5)
			seconds := float64(r.Between(0, 2))
			f.runFrame(seconds)
			coordinate := min(max(float64(f.BlendAt)/2, 0), 2)
			low := min(int(coordinate), 1)
			fraction := coordinate - float64(low)
			phase = math.Mod(phase+seconds/(lengths[low]*(1-fraction)+lengths[low+1]*fraction), 1)
			poses := []reference.Pose{reference.Sample(source, low, phase*lengths[low]), reference.Sample(source, low+1, phase*lengths[low+1])}
			if !isNearlyOpposite(poses[0], poses[1]) {
				f.expectPose(reference.Blend(poses, []float64{1 - fraction, fraction}), tolerance)
			}
		}
	})
}

func isInSubtree(source *asset.Source, node int, name string) bool {
	return node >= 0 && (source.Nodes[node].Name == name || isInSubtree(source, source.Nodes[node].Parent, name))
}

// applyLayer changes a reference pose as a layer should. It reports false if the result is ambiguous.
func applyLayer(source *asset.Source, pose reference.Pose, clip int, l components.Layer) bool {
	sampled, start, w := reference.Sample(source, clip, l.Time), reference.Sample(source, clip, 0), float64(l.Weight)
	if isNearlyOpposite(sampled, pose) || isNearlyOpposite(sampled, start) {
		return false
	}
	for node, n := range pose {
		if l.Joint != "" && !isInSubtree(source, node, l.Joint) || isInSubtree(source, node, l.Except) {
			continue
		}
		mixed := reference.Mean([]reference.Node{n, sampled[node]}, []float64{1 - w, w})
		if l.Additive {
			deltaRotation := []reference.Node{{Rotation: mgl64.QuatIdent()}, {Rotation: start[node].Rotation.Inverse().Mul(sampled[node].Rotation)}}
			mixed.Rotation = n.Rotation.Mul(reference.Mean(deltaRotation, []float64{1 - w, w}).Rotation)
			mixed.Translation = n.Translation.Add(sampled[node].Translation.Sub(start[node].Translation).Mul(w))
			mixed.Scale = n.Scale.Add(sampled[node].Scale.Sub(start[node].Scale).Mul(w))
			for k := range mixed.Weights {
				mixed.Weights[k] = n.Weights[k] + w*(sampled[node].Weights[k]-start[node].Weights[k])
			}
		}
		hasTrack := func(morph bool) bool {
			return slices.ContainsFunc(source.Clips[clip].Tracks, func(t asset.Track) bool { return t.Node == node && t.Path == asset.Weights == morph })
		}
		if hasTrack(false) {
			pose[node].Translation, pose[node].Rotation, pose[node].Scale = mixed.Translation, mixed.Rotation, mixed.Scale
		}
		if hasTrack(true) {
			pose[node].Weights = mixed.Weights
		}
	}
	return true
}

func TestLayersAgreeWithReference(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		f := newFixture(t, r.Source())
		randomJoint := func() string { return []string{"", f.source.Nodes[r.IntN(len(f.source.Nodes))].Name}[r.IntN(2)] }
		f.Time = float64(r.Between(0, 1.9))
		expected := reference.Sample(f.source, 0, f.Time)
		for clip := 1; clip <= 2; clip++ {
			f.Layers[clip] = components.Layer{
				Clip: fmt.Sprint("c", clip), Time: float64(r.Between(0, 1.9)), Weight: min(r.Between(0, 1.3), 1),
				Additive: r.IntN(2) == 0, Joint: randomJoint(), Except: randomJoint(),
			}
			if !applyLayer(f.source, expected, clip, f.Layers[clip]) {
				t.Skip()
			}
		}
		f.runFrame(0)
		f.expectPose(expected, tolerance)
	})
}

func TestLayerEasesInAndOut(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("idle", 1, 0, 0), newSlideClip("swing", 1, 8, 8))
	f.Layers[0] = components.Layer{Clip: "swing", Weight: 1, Mode: components.Once, Ease: 0.25}
	for _, x := range []float32{4, 8, 8, 8, 8, 8, 4, 0} {
		if !f.Layers[0].Busy() {
			t.Fatal("the layer finished early")
		}
		f.runFrame(0.125)
		f.expectX(x)
	}
	if f.Layers[0].Busy() {
		t.Error("Busy is true after the clip's end, expected false")
	}
}

func TestAnimationLODAppliesOnlyBeyondItsDistance(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("slide", 1, 0, 1))
	f.system.Distant = animation.Distant{Beyond: 50, Rate: 10}
	f.runFrame(0.26)
	f.expectX(0.26)
	f.frame.Camera().Position[2] = 60
	f.runFrame(0.01)
	key := f.frame.Items[0].Pose.Key
	f.runFrame(0.01)
	if f.expectX(0.2); f.frame.Items[0].Pose.Key != key || math.Abs(f.Time-0.28) > 1e-9 {
		t.Errorf("the pose key changed, or Time is %v, expected 0.28", f.Time)
	}
}

// The reference has a single item, so it cannot reuse a cached pose.
func TestCachedPosesMatchIndividualEvaluation(t *testing.T) {
	r := reference.Random{Rand: rand.New(rand.NewPCG(2, 2))}
	crowd, single := newFixture(t, r.Source()), newFixture(t, r.Source())
	models := []*asset.Model{crowd.mesh.Model, single.mesh.Model}
	variations := []func(*components.Animator, *components.Mesh){
		func(a *components.Animator, _ *components.Mesh) {
			a.Layers[3] = components.Layer{Clip: "c2", Weight: 1}
		},
		func(a *components.Animator, _ *components.Mesh) {
			a.Fades[0] = components.Fade{Clip: "c2", Weight: 0.5}
		},
		func(a *components.Animator, _ *components.Mesh) {
			a.IK = []components.IK{{Kind: components.Look, Joint: "n0", Weight: 1}}
		},
		func(a *components.Animator, _ *components.Mesh) { a.Edited = true },
		func(_ *components.Animator, m *components.Mesh) {
			m.MorphWeights = slices.Repeat([]float32{0.9}, len(m.Model.Rest.MorphWeights))
		},
	}
	for range 500 {
		a, mesh := &components.Animator{Clip: fmt.Sprint("c", r.IntN(2))}, &components.Mesh{Model: models[r.IntN(2)]}
		if variation := r.IntN(4 * len(variations)); variation < len(variations) {
			variations[variation](a, mesh)
		}
		crowd.addItem(systems.Item{Mesh: mesh, Animator: a})
	}
	for _, f := range []*systemFixture{crowd, single} {
		f.system.Distant, f.frame.Camera().Position[2] = animation.Distant{Beyond: 50, Rate: 4}, 60
		f.system.OnPose = func(pose *animation.Pose) { pose.SetLocal(0, components.LookAt(mgl32.Vec3{1, 2, 3}, mgl32.Vec3{})) }
	}
	crowd.frame.Workers = parallel.New(3)
	defer crowd.frame.Workers.Close()
	for range 3 {
		for _, item := range crowd.frame.Items {
			item.Animator.Time = r.Float64()
		}
		crowd.runFrame(0)
		poses := map[*asset.Pose]bool{}
		for i, item := range crowd.frame.Items {
			single.Animator, single.mesh, poses[item.Pose] = *item.Animator, *item.Mesh, true
			if single.runFrame(0); !reflect.DeepEqual(item.Pose, single.frame.Items[0].Pose) {
				t.Fatalf("item %d has a different pose than when it is evaluated alone", i)
			}
		}
		if len(poses) > len(crowd.frame.Items)/2 {
			t.Errorf("%d poses were evaluated, expected at most half the item count", len(poses))
		}
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	source := newChain("a", "b", "c")
	source.Clips = []*asset.Clip{newSlideClip("walk", 1, 0, 1), newSlideClip("run", 0.5, 0, 2)}
	source.Nodes[0].Mesh = []*asset.Geometry{reference.Random{Rand: rand.New(rand.NewPCG(1, 1))}.Geometry(9, 1, 2)}
	f := newFixture(t, source)
	f.CrossFadeBlend(&components.Blend{Points: []components.BlendPoint{{Clip: "walk"}, {Clip: "run", At: 1}}}, 0)
	f.BlendAt, f.Root.Mode, f.Edited, f.Events = 0.4, components.RootApply, true, []components.Event{{Clip: "run", Time: 0.2}}
	f.Layers[0], f.Layers[1] = components.Layer{Clip: "run", Weight: 0.5, Joint: "b"}, components.Layer{Clip: "run", Weight: 1, Additive: true}
	f.IK = []components.IK{{Joint: "c", Weight: 0.7, Pole: mgl32.Vec3{1, 0, 0}}, {Kind: components.Look, Joint: "c", Weight: 1}}
	f.mesh.Parts = []components.Part{{Name: "a", Hidden: true}}
	f.system.OnPose = func(pose *animation.Pose) { pose.SetLocal(1, pose.Local(1)) }
	f.addItem(systems.Item{Mesh: &f.mesh, Parent: &components.Parent{ID: 1, Joint: "c"}})
	f.runFrame(0.1)
	f.CrossFade("run", 1000)
	f.runFrame(1)
	if allocations := testing.AllocsPerRun(50, func() { f.runFrame(0.1) }); allocations != 0 {
		t.Errorf("%v allocations per frame, expected 0", allocations)
	}
}

func TestFadingBlendKeepsItsParameter(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("a", 1, 0, 0), newSlideClip("b", 1, 10, 10), newSlideClip("c", 1, 20, 20))
	newBlendTo := func(clip string) *components.Blend {
		return &components.Blend{Points: []components.BlendPoint{{Clip: "a"}, {Clip: clip, At: 1}}}
	}
	f.Blend, f.BlendAt = newBlendTo("b"), 1
	f.runFrame(0.1)
	f.BlendAt = 0
	for _, x := range []float32{7.5, 5, 2.5, 0} {
		f.CrossFadeBlend(newBlendTo("c"), 1) // a new Blend in each frame
		f.runFrame(0.25)
		f.expectX(x)
	}
}

func TestCrossFadeToSameClipChangesMode(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("wave", 1, 0, 1))
	f.Play("wave")
	f.runFrame(1.5)
	f.CrossFadeOnce("wave", 0.1)
	if f.runFrame(1); !f.Finished {
		t.Error("Finished is false after CrossFadeOnce on a looping clip, expected true")
	}
	f.CrossFade("wave", 0.1)
	f.runFrame(1.25)
	f.expectX(0.25)
}
