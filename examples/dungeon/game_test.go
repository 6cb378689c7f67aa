package main

import (
	"image"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

func startGame(t *testing.T, options sinew.Options, rows ...string) *game {
	t.Helper()
	g, err := newGame(options, rows)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.engine.Close)
	return g
}

func playFrames(t *testing.T, g *game, in input, frameCount int) {
	t.Helper()
	for range frameCount {
		if err := g.runFrame(in, scriptTimestep); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWallStopsHero(t *testing.T) {
	g := startGame(t, sinew.Options{NoGPU: true}, "@..#.")
	g.orbit.Yaw = 0
	playFrames(t, g, input{move: mgl32.Vec2{1, 0}}, 30)
	// The wall's cell starts at x = 2.5.
	if actual, expected := g.hero.Transform.Position.X(), 2.5-bodyCapsule.Radius; math.Abs(float64(actual-expected)) > 1e-3 {
		t.Errorf("the hero's x is %v, expected %v", actual, expected)
	}
}

func TestEnemyBehindWallIsOutlinedAndDoesNotChase(t *testing.T) {
	g := startGame(t, sinew.Options{NoGPU: true}, "e.#.@....e")
	playFrames(t, g, input{}, 15)
	if hidden := g.enemies[0]; hidden.Transform.Position.X() != 0 || !hidden.Material.Outline.ThroughWalls {
		t.Errorf("the hidden enemy is at %v with the outline %v, expected x = 0 and ThroughWalls", hidden.Transform.Position, hidden.Material.Outline)
	}
	if visible := g.enemies[1]; visible.Transform.Position.X() > 8 || visible.Material.Outline.ThroughWalls {
		t.Errorf("the visible enemy is at %v with the outline %v, expected x < 8 and none", visible.Transform.Position, visible.Material.Outline)
	}
}

func TestScriptDefeatsEnemyAndUpdatesSeal(t *testing.T) {
	g := startGame(t, sinew.Options{NoGPU: true}, levelRows...)
	for i := range defaultFrameCount {
		playFrames(t, g, getScriptedInput(i), 1)
	}
	if !g.hasSword || g.defeatedCount != 1 {
		t.Fatalf("hasSword is %v and defeatedCount is %d, expected true and 1", g.hasSword, g.defeatedCount)
	}
	g.level.sealTexture.ReadPixels(func(_ *image.NRGBA, revision uint64) {
		if revision == 0 {
			t.Error("the seal texture's revision is 0, expected an update")
		}
	})
	if playFrames(t, g, input{}, 30); len(g.enemies) != g.enemyCount-1 {
		t.Errorf("%d enemies remain after the dissolve, expected %d", len(g.enemies), g.enemyCount-1)
	}
}

func TestImageShowsTorchShadowAndMinimap(t *testing.T) {
	g := startGame(t, sinew.Options{Device: gputest.Device(t), Width: 160, Height: 120},
		".....#...",
		"#t...#...",
		".....#...",
		"....@#...",
	)
	g.orbit = components.Orbit{Distance: 14, Pitch: 1.5}
	g.fillLight.Light.Intensity = 0
	var screenshot *image.RGBA
	renderRedChannel := func() (nearTorch, behindWall uint8) {
		playFrames(t, g, input{}, 1)
		var err error
		if screenshot, err = g.engine.Image(); err != nil {
			t.Fatal(err)
		}
		readRed := func(point mgl32.Vec3) uint8 {
			pixel, _ := g.engine.View().Project(point)
			return screenshot.RGBAAt(int(pixel.X()), int(pixel.Y())).R
		}
		return readRed(mgl32.Vec3{3, 0, 1}), readRed(mgl32.Vec3{7, 0, 1})
	}
	if nearTorch, behindWall := renderRedChannel(); nearTorch < 128 || behindWall > 20 {
		t.Errorf("red is %d near the torch and %d behind the wall, expected at least 128 and at most 20", nearTorch, behindWall)
	}
	// In an image 540 pixels high, the minimap shows 5 m in 114 pixels around (95, 472). The hero is 1.5 m below its centre.
	const scale = 120.0 / 540
	x, y := int(math.Floor(95*scale)), int(math.Floor((472+1.5*114/5)*scale))
	if pixel := screenshot.RGBAAt(x, y); pixel.R < 180 || pixel.G < 160 {
		t.Errorf("pixel (%d, %d) is %v, expected the hero's yellow dot on the minimap", x, y, pixel)
	}
	g.level.flameLights[0].NoShadow = true
	if _, behindWall := renderRedChannel(); behindWall <= 20 {
		t.Errorf("with NoShadow, red is %d behind the wall, expected more than 20", behindWall)
	}
}
