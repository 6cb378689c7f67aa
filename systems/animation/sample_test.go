package animation_test

import (
	"math"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
)

// tolerance allows an error of 0.0001 rad per joint in a chain of about ten joints, 1 m apart.
const tolerance = 1e-3

func TestSamplingAgreesWithReference(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		f := newFixture(t, r.Source())
		times := []float32{0, 2, r.Between(0, 2), r.Between(0, 2), r.Between(0, 2)}
		for _, track := range f.source.Clips[1].Tracks[:min(3, len(f.source.Clips[1].Tracks))] {
			times = append(times, track.Times...)
		}
		for _, time := range times {
			f.Animator = components.Animator{Clip: "c1", Mode: components.Once, Time: float64(time)}
			f.runFrame(0)
			f.expectPose(reference.Sample(f.source, 1, float64(time)), tolerance)
		}
	})
}

func measureRotationAboutZ(f *systemFixture) (degrees, length float64) {
	x := f.getJointMatrix("a").Col(0)
	return math.Atan2(float64(x[1]), float64(x[0])) * 180 / math.Pi, float64(x.Len())
}

func TestRotationKeys(t *testing.T) {
	sin, cos := math.Sincos(10 * math.Pi / 180)
	for name, c := range map[string]struct {
		track    asset.Track
		midpoint float64
	}{
		"a negated key takes the shortest arc": {asset.Track{Values: []float32{0, 0, 0, 1, 0, 0, -float32(sin), -float32(cos)}}, 10},
		"a spline stays at unit length": {asset.Track{
			Interpolation: asset.CubicSpline, Values: []float32{7: 1, 18: 1, 23: 0},
		}, 90},
	} {
		t.Run(name, func(t *testing.T) {
			c.track.Path, c.track.Times = asset.Rotation, []float32{0, 1}
			f := newSingleNodeFixture(t, &asset.Clip{Tracks: []asset.Track{c.track}})
			for step := 1; step < 10; step++ {
				f.runFrame(0.1)
				degrees, length := measureRotationAboutZ(f)
				if math.Abs(length-1) > 1e-5 || step == 5 && math.Abs(degrees-c.midpoint) > 1e-3 {
					t.Errorf("at step %d: %v° at length %v", step, degrees, length)
				}
			}
		})
	}
}

func TestLargeKeyAngleMatchesSlerp(t *testing.T) {
	end := mgl32.QuatRotate(3.1, mgl32.Vec3{0, 0, 1})
	f := newSingleNodeFixture(t, &asset.Clip{Tracks: []asset.Track{
		{Path: asset.Rotation, Times: []float32{0, 1}, Values: []float32{0, 0, 0, 1, 0, 0, end.V[2], end.W}},
	}})
	for range 99 {
		f.runFrame(0.01)
		if degrees, _ := measureRotationAboutZ(f); math.Abs(degrees*math.Pi/180-3.1*f.Time) > 1e-4 {
			t.Fatalf("%v° at %v s", degrees, f.Time)
		}
	}
}

func TestTracksClampOutsideTheirKeys(t *testing.T) {
	clip := newSlideClip("", 1, 0, 4)
	clip.Tracks = append(clip.Tracks, asset.Track{Path: asset.Scale, Times: []float32{2}, Values: []float32{3, 3, 3}})
	f := newSingleNodeFixture(t, clip)
	f.runFrame(1.5)
	if f.expectX(4); f.getJointMatrix("a")[0] != 3 {
		t.Errorf("the scale before its only key is %v, expected 3", f.getJointMatrix("a")[0])
	}
}

func TestPlayback(t *testing.T) {
	type animator = components.Animator
	for name, c := range map[string]struct {
		animator animator
		x        [3]float32 // after each 0.75 s of a 2 s slide from 0 to 2
		finished bool
	}{
		"loop":               {animator{}, [3]float32{0.75, 1.5, 0.25}, false},
		"by index":           {animator{Clip: "0"}, [3]float32{0.75, 1.5, 0.25}, false},
		"double speed":       {animator{Speed: components.Float(2)}, [3]float32{1.5, 1, 0.5}, false},
		"reverse":            {animator{Speed: components.Float(-1)}, [3]float32{1.25, 0.5, 1.75}, false},
		"seek past a loop":   {animator{Time: 4.5}, [3]float32{1.25, 0, 0.75}, false},
		"paused":             {animator{Time: 1, Paused: true}, [3]float32{1, 1, 1}, false},
		"once":               {animator{Mode: components.Once}, [3]float32{0.75, 1.5, 2}, true},
		"once in reverse":    {animator{Mode: components.Once, Speed: components.Float(-2)}, [3]float32{0.5, 0, 0}, true},
		"ping-pong":          {animator{Mode: components.PingPong, Speed: components.Float(2)}, [3]float32{1.5, 1, 0.5}, false},
		"ping-pong reverses": {animator{Mode: components.PingPong, Time: 1}, [3]float32{1.75, 1.5, 0.75}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newSingleNodeFixture(t, newSlideClip("slide", 2, 0, 2))
			f.Animator = c.animator
			for _, x := range c.x {
				f.runFrame(0.75)
				f.expectX(x)
			}
			if f.Finished != c.finished {
				t.Errorf("Finished is %v, expected %v", f.Finished, c.finished)
			}
		})
	}
}

func TestErrorsNameTheCauseAndLeaveFinitePose(t *testing.T) {
	nan := float32(math.NaN())
	for name, c := range map[string]struct {
		invalidate func(*systemFixture)
		substrings []string
	}{
		"clip":         {func(f *systemFixture) { f.Clip = "Run" }, []string{"entity 1", "chain", `no clip "Run"`, `"walk", "static"`}},
		"time":         {func(f *systemFixture) { f.Time = math.NaN() }, []string{"time NaN"}},
		"speed":        {func(f *systemFixture) { f.Speed = components.Float(float32(math.Inf(1))) }, []string{"speed +Inf"}},
		"transform":    {func(f *systemFixture) { f.transform.Rotation.W = nan }, []string{"Transform"}},
		"layer joint":  {func(f *systemFixture) { f.Layers[0] = components.Layer{Clip: "walk", Joint: "b"} }, []string{`no joint "b"`, `"a"`}},
		"layer weight": {func(f *systemFixture) { f.Layers[1] = components.Layer{Clip: "walk", Weight: nan} }, []string{"weight NaN"}},
		"empty blend":  {func(f *systemFixture) { f.Blend = &components.Blend{} }, []string{"no points"}},
		"blend value": {func(f *systemFixture) {
			f.Blend, f.BlendAt = &components.Blend{Points: []components.BlendPoint{{Clip: "walk"}, {Clip: "static", At: 1}}}, nan
		}, []string{"BlendAt"}},
		"blend order": {func(f *systemFixture) {
			f.Blend = &components.Blend{Points: []components.BlendPoint{{Clip: "walk"}, {Clip: "static"}}}
		}, []string{"must rise"}},
		"event":      {func(f *systemFixture) { f.Events = []components.Event{{Clip: "Walk", Name: "step"}} }, []string{`event "step"`, `no clip "Walk"`}},
		"event time": {func(f *systemFixture) { f.Events = []components.Event{{Time: 15}} }, []string{"at 15 s", "lasts 1 s"}},
		"root joint": {func(f *systemFixture) { f.Root = components.RootMotion{Mode: components.RootApply, Joint: "b"} }, []string{`no joint "b"`}},
		"IK target":  {func(f *systemFixture) { f.IK = []components.IK{{Joint: "a", Target: mgl32.Vec3{nan}}} }, []string{"IK is NaN"}},
		"IK chain":   {func(f *systemFixture) { f.IK = []components.IK{{Joint: "a", Weight: 1}} }, []string{"two joints above"}},
		"part":       {func(f *systemFixture) { f.mesh.Parts = []components.Part{{Name: "Hat"}} }, []string{`no part "Hat"`}},
		"morphs":     {func(f *systemFixture) { f.mesh.MorphWeights = []float32{1} }, []string{"1 morph weights"}},
		"edited joint": {func(f *systemFixture) {
			f.Edited, f.system.OnPose = true, func(p *animation.Pose) { p.SetLocal(-1, p.Local(-1)); p.World(99) }
		}, []string{"joint -1 of 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newSingleNodeFixture(t, newSlideClip("walk", 1, 0, 1), newSlideClip("static", 0, 5, 5))
			c.invalidate(f)
			f.expectError(c.substrings...)
		})
	}
}

func TestModelSwapDropsFadesOfMissingClips(t *testing.T) {
	for _, blend := range []*components.Blend{nil, {Points: []components.BlendPoint{{Clip: "walk"}}}} {
		f := newSingleNodeFixture(t, newSlideClip("walk", 1, 0, 1))
		f.Clip, f.Blend = "walk", blend
		f.runFrame(0.5)
		f.mesh.Model = newSingleNodeFixture(t, newSlideClip("prowl", 1, 10, 20)).mesh.Model
		f.CrossFade("prowl", 1)
		f.runFrame(0.1)
		f.expectX(11)
	}
}

func TestZeroDurationClip(t *testing.T) {
	for _, mode := range []components.Mode{components.Loop, components.Once, components.PingPong} {
		f := newSingleNodeFixture(t, newSlideClip("static", 0, 5, 5))
		f.Mode, f.Root.Mode, f.Events = mode, components.RootExtract, []components.Event{{Name: "x"}}
		f.runFrame(1)
		f.expectX(5)
		f.Blend = &components.Blend{Points: []components.BlendPoint{{Clip: "static"}, {Clip: "static", At: 1}}}
		f.runFrame(1)
		f.expectX(5)
	}
}

func TestTracksWithTheirOwnTimesBakeInLinearMemory(t *testing.T) {
	const nodes, keys = 800, 50
	source := &asset.Source{Clips: []*asset.Clip{{}}}
	for node := range nodes {
		source.Nodes = append(source.Nodes, asset.SourceNode{Node: asset.NewNode(strconv.Itoa(node), -1)})
		track := asset.Track{Node: node}
		for key := range keys {
			track.Times = append(track.Times, float32(key)+float32(node)/nodes)
			track.Values = append(track.Values, float32(key%3), 0, 0)
		}
		source.Clips[0].Tracks = append(source.Clips[0].Tracks, track)
	}
	f := newFixture(t, source)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f.runFrame(7.25)
	runtime.ReadMemStats(&after)
	f.expectPose(reference.Sample(source, 0, 7.25), 1e-5)
	// A single shared timeline would take 32,000 bytes per key.
	if perKey := (after.TotalAlloc - before.TotalAlloc) / (nodes * keys); perKey > 1000 {
		t.Errorf("baking took %d bytes per key, expected at most 1000", perKey)
	}
}

func TestResultsAreIndependentOfThreadCount(t *testing.T) {
	var events [2][]systems.Event
	var positions [2][]uint64
	for i, threads := range []int{1, 4} {
		f := newSingleNodeFixture(t, newSlideClip("slide", 1, 0, 1))
		f.frame.Workers = parallel.New(threads)
		for n := range 5000 {
			f.addItem(systems.Item{Mesh: &f.mesh, Animator: &components.Animator{Time: float64(n) / 5000, Events: []components.Event{{Time: 0.5}}}})
		}
		f.runFrame(0.7)
		f.frame.Workers.Close()
		for _, item := range f.frame.Items {
			positions[i] = append(positions[i], uint64(math.Float32bits(item.Pose.Nodes[0][12])))
		}
		events[i] = f.frame.Events
	}
	if !slices.Equal(events[0], events[1]) || !slices.Equal(positions[0], positions[1]) || len(events[0]) == 0 {
		t.Errorf("one thread and four disagree, with %d and %d events", len(events[0]), len(events[1]))
	}
}
