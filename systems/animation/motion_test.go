package animation_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
)

// TestEventsFireExactlyOnce advances a reference clock in whole ticks, which are exact in binary, and expects an event
// each time that the clock leaves the event's tick.
func TestEventsFireExactlyOnce(t *testing.T) {
	const ticks, tick = 8, 0.125
	rapid.Check(t, func(t *rapid.T) {
		f := newSingleNodeFixture(t, newSlideClip("slide", ticks*tick, 0, 1))
		f.Mode = rapid.SampledFrom([]components.Mode{components.Loop, components.PingPong}).Draw(t, "mode")
		eventTicks := rapid.SliceOfNDistinct(rapid.IntRange(0, ticks-1), 1, 3, rapid.ID).Draw(t, "marks")
		period := ticks
		if f.Mode == components.PingPong {
			period, eventTicks = 2*ticks, append(eventTicks, ticks)
		}
		for _, eventTick := range eventTicks {
			f.Events = append(f.Events, components.Event{Clip: "slide", Time: float64(eventTick) * tick})
		}
		clock := 0
		for _, steps := range rapid.SliceOfN(rapid.IntRange(-40, 40), 1, 20).Draw(t, "frames") {
			var expected, actual [][2]float64
			direction := 1 - 2*min(max(-steps, 0), 1)
			for remaining := steps * direction; remaining > 0; remaining-- {
				clipTick := clock
				if clipTick > ticks {
					clipTick = period - clipTick
				}
				if slices.Contains(eventTicks, clipTick) {
					expected = append(expected, [2]float64{float64(clipTick) * tick, float64(remaining) * tick})
				}
				clock = (clock + direction + period) % period
			}
			f.Speed = components.Float(float32(direction))
			f.runFrame(float64(steps*direction) * tick)
			for _, event := range f.frame.Events {
				actual = append(actual, [2]float64{event.Time, event.Ago})
			}
			if !slices.Equal(actual, expected) {
				t.Fatalf("after %d ticks the events' times and ages are %v, expected %v", steps, actual, expected)
			}
		}
	})
}

func TestEventsAtClipBoundaries(t *testing.T) {
	for name, c := range map[string]struct {
		animator components.Animator
		expected string
	}{
		"loop":            {components.Animator{}, "start end start end start"},
		"once":            {components.Animator{Mode: components.Once}, "start end"},
		"once in reverse": {components.Animator{Mode: components.Once, Speed: components.Float(-1)}, "end start"},
		"paused":          {components.Animator{Paused: true}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newSingleNodeFixture(t, newSlideClip("slide", 1, 0, 1))
			f.Animator = c.animator
			f.Events = []components.Event{{Time: 1, Name: "end"}, {Name: "start"}}
			var actual []string
			for range 10 {
				f.runFrame(0.25)
				for _, event := range f.frame.Events {
					actual = append(actual, event.Name)
				}
			}
			if strings.Join(actual, " ") != c.expected {
				t.Errorf("fired %q, expected %q", actual, c.expected)
			}
		})
	}
}

func TestBlendAndFadeFireEventsOfOneClip(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("walk", 1, 0, 1), newSlideClip("run", 0.5, 0, 1))
	f.Events = []components.Event{{Clip: "walk", Time: 0.5}, {Clip: "run", Time: 0.25}}
	f.Play("walk")
	f.CrossFadeBlend(&components.Blend{Points: []components.BlendPoint{{Clip: "walk"}, {Clip: "run", At: 1}}}, 100)
	f.BlendAt = 0.8
	f.runFrame(0.6 * 3) // three cycles
	if len(f.frame.Events) != 3 || f.frame.Events[0].Clip != "run" {
		t.Errorf("fired %v, expected the run clip's event 3 times", f.frame.Events)
	}
	if f.runFrame(1e12); len(f.frame.Events) > 1025 {
		t.Errorf("a frame of 30,000 years fired %d events, expected at most 1025", len(f.frame.Events))
	}
}

// newRootMotionRig returns a Z-up rig in centimetres, whose hips follow a random path for 1 s and rotate by yaw.
func newRootMotionRig(r reference.Random, yaw float32) *asset.Source {
	source := newChain("rig", "hips", "head")
	source.Nodes[0].Rotation, source.Nodes[0].Scale = mgl32.QuatRotate(-math.Pi/2, mgl32.Vec3{1, 0, 0}), mgl32.Vec3{0.01, 0.01, 0.01}
	times := []float32{0, 0.3, 0.6, 1}
	translations, rotations := asset.Track{Node: 1, Times: times}, asset.Track{Node: 1, Path: asset.Rotation, Times: times}
	tilt := r.Rotation()
	for _, time := range times {
		position, q := r.Vec(-100, 100), mgl32.QuatRotate(yaw*time, mgl32.Vec3{0, 0, 1}).Mul(tilt)
		translations.Values, rotations.Values = append(translations.Values, position[:]...), append(rotations.Values, q.V[0], q.V[1], q.V[2], q.W)
	}
	source.Clips = []*asset.Clip{{Tracks: []asset.Track{translations, rotations}}}
	return source
}

// With root motion applied to the transform, a joint must match the clip with each loop starting where the previous one ended.
func TestRootMotionAgreesWithReference(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		yaw := float32(r.IntN(2)) * r.Between(0.1, 2.5)
		f := newFixture(t, newRootMotionRig(r, yaw))
		f.Root = components.RootMotion{Mode: components.RootApply, Vertical: r.IntN(2) == 0}
		f.transform = components.Transform{Position: r.Vec(-5, 5), Rotation: r.Rotation(), Scale: components.Some(mgl32.Vec3{2, 2, 2})}
		getHipsMatrix := func(time float64) mgl64.Mat4 { return reference.Sample(f.source, 0, time).World(f.source, 1) }
		start, yawMatrix := getHipsMatrix(0).Col(3).Vec3(), mgl64.HomogRotate3DY(float64(yaw))
		offset := getHipsMatrix(1).Col(3).Vec3().Sub(mgl64.TransformCoordinate(start, yawMatrix))
		if !f.Root.Vertical {
			offset[1] = 0
		}
		loopTransform, origin, clock := mgl64.Translate3D(offset.Elem()).Mul4(yawMatrix), reference.Matrix(f.transform.Matrix()), 0.0
		for range 8 {
			seconds := float64(r.Between(0, 2.5))
			f.Speed = components.Float(float32(2*r.IntN(2) - 1))
			f.runFrame(seconds)
			clock += seconds * float64(f.Speed.Value)
			expected := origin
			for range int(math.Abs(math.Floor(clock))) {
				expected = expected.Mul4([]mgl64.Mat4{loopTransform, loopTransform.Inv()}[min(max(-int(math.Floor(clock)), 0), 1)])
			}
			expected = expected.Mul4(reference.Sample(f.source, 0, clock-math.Floor(clock)).World(f.source, 2))
			actual := reference.Matrix(f.getJointMatrix("head"))
			if !(actual.Col(3).Sub(expected.Col(3)).Len() < 5e-3 && actual.Col(0).Sub(expected.Col(0)).Len() < 0.02*1e-3) {
				t.Fatalf("at %v s the head is at\n%vexpected\n%v", clock, actual, expected)
			}
			if modelPosition := f.frame.Items[0].Pose.Nodes[1].Col(3); math.Hypot(float64(modelPosition[0])-start[0], float64(modelPosition[2])-start[2]) > 1e-5 {
				t.Fatalf("the hips are at %v in model space, expected the X and Z of %v", modelPosition, start)
			}
		}
	})
}

func TestRootMotionBlendsThroughAFade(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("walk", 1, 0, 1), newSlideClip("run", 0.5, 0, 2))
	f.Root.Mode = components.RootExtract
	f.runFrame(0.4)
	f.CrossFade("run", 2)
	var totalTranslation mgl32.Vec3
	for range 3000 {
		f.runFrame(0.001)
		f.expectX(0) // also checks that the transform is unchanged
		totalTranslation = totalTranslation.Add(f.Root.Moved)
	}
	// Two seconds in which the speed rises linearly from 1 to 4, and one at 4.
	expectNear(t, "the total translation", totalTranslation, mgl32.Vec3{9, 0, 0}, 0.005)
}

func TestRootMotionIsRemovedFromSiblingJoints(t *testing.T) {
	source := newChain("rig", "foot", "body", "head")
	source.Nodes[2].Parent = 0
	newTrack := func(node int, from, to float32) asset.Track {
		return asset.Track{Node: node, Times: []float32{0, 1}, Values: []float32{from, 0, 0, to, 0, 0}}
	}
	source.Clips = []*asset.Clip{
		{Name: "walk", Tracks: []asset.Track{newTrack(1, 0, 6), newTrack(2, 0, 2)}}, {Name: "nod", Tracks: []asset.Track{newTrack(3, 0, 1)}},
	}
	f := newFixture(t, source)
	f.Root.Mode = components.RootApply
	f.runFrame(0.5)
	expectNear(t, "the entity", f.transform.Position, mgl32.Vec3{1, 0, 0}, 1e-5)
	expectNear(t, "the foot", f.getJointPosition("foot"), mgl32.Vec3{3, 0, 0}, 1e-5)
	f.Play("nod")
	f.runFrame(0.5)
	expectNear(t, "the entity after a clip without a body track", f.transform.Position, mgl32.Vec3{1, 0, 0}, 1e-5)
}

func TestEventsAlternateWhileBlendParameterOscillates(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("walk", 1, 0, 1), newSlideClip("run", 0.5, 0, 1))
	f.Blend = &components.Blend{Points: []components.BlendPoint{{Clip: "walk"}, {Clip: "run", At: 1}}}
	// The left step falls on either side of the loop's end.
	f.Events = []components.Event{
		{Clip: "walk", Time: 0.93, Name: "left"}, {Clip: "walk", Time: 0.4, Name: "right"},
		{Clip: "run", Time: 0.04, Name: "left"}, {Clip: "run", Time: 0.3, Name: "right"},
	}
	eventCounts, previous := map[string]int{}, ""
	for frame := range 5000 {
		f.BlendAt = 0.5 + 0.6*float32(math.Sin(float64(frame)*0.37))
		f.runFrame(1.0 / 60)
		for _, event := range f.frame.Events {
			if eventCounts[event.Clip]++; event.Name == previous {
				t.Fatalf("frame %d: two %s steps in a row", frame, previous)
			}
			previous = event.Name
		}
	}
	if eventCounts["walk"] < 50 || eventCounts["run"] < 50 {
		t.Errorf("the event counts are %v, expected at least 50 per clip", eventCounts)
	}
}

func TestIdlePointDoesNotAffectBlendRate(t *testing.T) {
	f := newSingleNodeFixture(t, newSlideClip("idle", 5, 0, 50), newSlideClip("walk", 1, 0, 1))
	f.Blend, f.BlendAt = &components.Blend{Points: []components.BlendPoint{{Clip: "idle", Idle: true}, {Clip: "walk", At: 1}}}, 0.25
	f.Events = []components.Event{{Clip: "walk", Time: 0.25}}
	f.runFrame(2.5)
	if f.expectX(0.75*25 + 0.25*0.5); len(f.frame.Events) != 3 {
		t.Errorf("%d events in 2.5 s, expected 3", len(f.frame.Events))
	}
}

// The first instance of a frame has no recently used clip, so only the second can take the fast path of a loop.
func TestIdenticalAnimatorsAdvanceIdentically(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := newSingleNodeFixture(t, newSlideClip("slide", 1, 0, 1))
		quarters := rapid.Map(rapid.IntRange(-5, 5), func(i int) float64 { return float64(i) / 4 })
		f.Time, f.Speed = quarters.Draw(t, "time"), components.Float(float32(quarters.Draw(t, "speed")))
		f.Finished, f.Events = rapid.Bool().Draw(t, "finished"), []components.Event{{Time: 0}, {Time: 0.25}, {Time: 0.3}, {Time: 1}}
		f.system.Distant = animation.Distant{Beyond: -1, Rate: float32(rapid.IntRange(0, 3).Draw(t, "rate"))}
		second := f.Animator
		f.addItem(systems.Item{Mesh: &f.mesh, Animator: &second})
		for range 8 {
			f.runFrame(math.Abs(quarters.Draw(t, "seconds")))
			var events [2][][2]float64
			for _, event := range f.frame.Events {
				events[event.Item] = append(events[event.Item], [2]float64{event.Time, event.Ago})
			}
			if !reflect.DeepEqual(second, f.Animator) || !slices.Equal(events[1], events[0]) || f.frame.Items[1].PoseKey != f.frame.Items[0].PoseKey {
				t.Fatalf("the second item has Time %v and the events %v, expected %v, %v and the first's pose", second.Time, events[1], f.Time, events[0])
			}
		}
	})
}
