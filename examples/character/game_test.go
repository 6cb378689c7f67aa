package main

import (
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

func startGame(t *testing.T, args ...string) (g *game, play func(in input, frames int)) {
	t.Helper()
	hero, err := loadRig(args)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := sinew.New(sinew.Options{NoGPU: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	g = newGame(engine, hero)
	return g, func(in input, frames int) {
		t.Helper()
		for range frames {
			if err := g.frame(in, 1.0/60); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestGaitSpeedIsMeasuredFromClips(t *testing.T) {
	g, _ := startGame(t)
	for i, expected := range []float64{character.WalkSpeed, character.RunSpeed} {
		if got := float64(g.rig.gait.Points[i+1].At); math.Abs(got-expected) > expected/10 {
			t.Errorf("%s has the speed %v, expected %v", g.rig.gait.Points[i+1].Clip, got, expected)
		}
	}
}

func TestSelectionAndFootprints(t *testing.T) {
	t.Run("own", func(t *testing.T) { runScenario(t) })
	t.Run("KayKit", func(t *testing.T) { runScenario(t, testenv.Shared(t, "gltf/games/KayKit_Knight.glb")) })
}

func runScenario(t *testing.T, args ...string) {
	g, play := startGame(t, args...)
	if play(input{}, 60); len(g.footprints) != 0 {
		t.Errorf("idling left %d footprints, expected 0", len(g.footprints))
	}
	// The bystanders were created directly after the player.
	bystander := ecs.EntityFromID(g.player.ID() + 1)
	head, err := g.engine.Joint(bystander.ID(), g.rig.head)
	if err != nil {
		t.Fatal(err)
	}
	pixel, _ := g.engine.View().Project(head.Col(3).Vec3().Add(up.Mul(0.1)))
	if play(input{click: true, mouse: pixel}, 1); g.selected != bystander || !strings.HasSuffix(g.status, g.rig.head) {
		t.Errorf("a click on a head gave %v: %q", g.selected, g.status)
	}
	forward := input{move: mgl32.Vec2{0, 1}, run: true}
	play(forward, 60)
	forward.swing, g.footprints = true, nil
	run, _ := g.rig.mesh.Model.Clip(g.rig.run)
	if play(forward, int(math.Round(4*60*float64(run.Duration)))); len(g.footprints) != 8 {
		t.Errorf("four cycles of running and swinging left %d footprints, expected 8", len(g.footprints))
	}
}
