package sinew_test

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/go-cmp/cmp"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/skinning"
)

func TestSurfacesAreASnapshot(t *testing.T) {
	engine := newEngine(t, sinew.Options{NoGPU: true})
	walker := sinew.Item{ID: 1, Mesh: &components.Mesh{Model: loadCharacter(), Parts: []components.Part{{Name: "Hair", Hidden: true}}}, Animator: &components.Animator{Clip: "Walk"}}
	engine.Add(walker)
	requireNoError(t, engine.Frame(0.1))
	retained := must(engine.Surfaces(1))
	expected := slices.Collect(retained)
	if len(expected) == 0 || slices.ContainsFunc(expected, func(s skinning.Surface) bool { return s.Name == "Hair" }) {
		t.Errorf("the entity has %d surfaces, expected all but the hidden hair", len(expected))
	}
	walker.Mesh.Parts[0].Hidden = false
	engine.Add(walker)
	requireNoError(t, engine.Frame(0.3))
	engine.Close()
	if !cmp.Equal(slices.Collect(retained), expected) {
		t.Error("a later frame changed the retained surfaces")
	}
}

func TestEditingSurfaceDoesNotChangeModel(t *testing.T) {
	engine, box := newEngine(t, sinew.Options{NoGPU: true}), asset.Box(1, 1, 1)
	engine.Add(sinew.Item{ID: 1, Mesh: &components.Mesh{Model: box}})
	requireNoError(t, engine.Frame(0))
	for surface := range must(engine.Surfaces(1)) {
		surface.UVs[0] = mgl32.Vec2{7, 7}
	}
	if box.UVs[0][0] == 7 {
		t.Error("the model's UVs have changed")
	}
}
