package sinew_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// createSlidingModel returns a model whose clip moves the node "joint" along X at 1 m/s.
func createSlidingModel(clipName string, duration float32) *asset.Model {
	return must(asset.NewModel(&asset.Source{
		Nodes: []asset.SourceNode{{Node: asset.NewNode("joint", -1)}},
		Clips: []*asset.Clip{{Name: clipName, Tracks: []asset.Track{{Path: asset.Translation, Times: []float32{0, duration}, Values: []float32{0, 0, 0, duration, 0, 0}}}}},
	}))
}

func getJointX(engine *sinew.Engine, id uint64) float32 { return must(engine.Joint(id, "joint"))[12] }

func TestZeroSpeedFreezesPose(t *testing.T) {
	engine, mesh, zero := newEngine(t, sinew.Options{NoGPU: true}), components.Mesh{Model: createSlidingModel("slide", 2)}, components.Float(0)
	for name, c := range map[string]struct {
		animator components.Animator
		expected float32
	}{
		"clip":     {components.Animator{Time: 0.5, Speed: zero}, 0.5},
		"finished": {components.Animator{Time: 2, Speed: zero, Mode: components.Once, Finished: true}, 2},
		"blend":    {components.Animator{Time: 0.5, Speed: zero, Blend: &components.Blend{Points: []components.BlendPoint{{Clip: "slide"}}}}, 1},
		"layer":    {components.Animator{Layers: [4]components.Layer{{Clip: "slide", Weight: 1, Time: 1.5, Speed: zero}}}, 1.5},
	} {
		wasFinished := c.animator.Finished
		engine.Add(sinew.Item{ID: 1, Mesh: &mesh, Animator: &c.animator})
		requireNoError(t, engine.Frame(0.25))
		if x := getJointX(engine, 1); x != c.expected || c.animator.Finished != wasFinished {
			t.Errorf("%s: x is %v and Finished %v, expected %v and %v", name, x, c.animator.Finished, c.expected, wasFinished)
		}
	}
}

func TestSharedAnimatorIsAdvancedByAnEntityWithItsClip(t *testing.T) {
	engine := newEngine(t, sinew.Options{NoGPU: true})
	for name, c := range map[string]struct {
		first       *components.Mesh
		expectError bool
	}{"no mesh": {}, "nil model": {first: &components.Mesh{}}, "other clip": {&components.Mesh{Model: createSlidingModel("other", 2)}, true}} {
		animator, second := components.Animator{Clip: "slide"}, components.Mesh{Model: createSlidingModel("slide", 2)}
		for range 2 {
			engine.Add(sinew.Item{ID: 1, Mesh: c.first, Animator: &animator})
			engine.Add(sinew.Item{ID: 2, Mesh: &second, Animator: &animator})
			if err := engine.Frame(0.25); (err != nil) != c.expectError {
				t.Errorf("%s: the error is %v", name, err)
			}
		}
		if x := getJointX(engine, 2); animator.Time != 0.5 || x != 0.5 {
			t.Errorf("%s: Time is %v and x %v, expected 0.5", name, animator.Time, x)
		}
	}
}

// The durations are those of Khronos's BoxAnimated and CesiumMan.
func TestSharedAnimatorWithClipsOfDifferentDurations(t *testing.T) {
	engine := newEngine(t, sinew.Options{NoGPU: true})
	long, short := components.Mesh{Model: createSlidingModel("slide", 3.70833)}, components.Mesh{Model: createSlidingModel("slide", 2)}
	for name, animator := range map[string]components.Animator{
		"clip":  {Time: 3.6},
		"layer": {Layers: [4]components.Layer{{Clip: "slide", Weight: 1, Time: 3.6}}},
		"blend": {Time: 0.9, Blend: &components.Blend{Points: []components.BlendPoint{{Clip: "slide"}}}},
	} {
		var positions []float32
		for _, seconds := range []float64{0.1, 0.1, 0} {
			engine.Add(sinew.Item{ID: 1, Mesh: &long, Animator: &animator})
			engine.Add(sinew.Item{ID: 2, Mesh: &short, Animator: &animator})
			requireNoError(t, engine.Frame(seconds))
			positions = append(positions, getJointX(engine, 2))
		}
		expected := float32(math.Mod(3.8, 3.70833))
		if name == "blend" {
			expected = 2 * (0.9 + 0.2/3.70833)
		}
		if positions[1] != positions[2] || mgl32.Abs(positions[2]-expected) > 1e-5 {
			t.Errorf("%s: x is %v over three frames, expected the last two to be %v", name, positions, expected)
		}
	}
}
