package main

import (
	"image"
	"image/png"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/demo/cli"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

func requireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// measurePixelFraction returns the fraction of the pixels between two heights, from 0 at the top to 1, that pass a test.
func measurePixelFraction(img image.Image, top, bottom float64, test func(r, g, b float64) bool) float64 {
	size, passed, all := img.Bounds().Size(), 0.0, 0.0
	for y := int(top * float64(size.Y)); y < int(bottom*float64(size.Y)); y++ {
		for x := range size.X {
			r, g, b, _ := img.At(x, y).RGBA()
			if all++; test(float64(r)/0xffff, float64(g)/0xffff, float64(b)/0xffff) {
				passed++
			}
		}
	}
	return passed / all
}

func TestRunWithoutDisplayWritesImage(t *testing.T) {
	gputest.Device(t)
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Chdir(t.TempDir())
	var messages strings.Builder
	requireNoError(t, run(options{Frames: 2, Size: cli.Size{Width: 640, Height: 360}}, &messages))
	if text := messages.String(); !strings.Contains(text, "no display") || !strings.Contains(text, "sample.png") {
		t.Errorf("the output is %q, expected it to mention the display and sample.png", text)
	}
	file, err := os.Open("sample.png")
	requireNoError(t, err)
	defer file.Close()
	img, err := png.Decode(file)
	requireNoError(t, err)
	if size := img.Bounds().Size(); size != image.Pt(640, 360) {
		t.Errorf("the image size is %v, expected 640x360", size)
	}
	for _, c := range []struct {
		name                                  string
		top, bottom, minFraction, maxFraction float64
		test                                  func(r, g, b float64) bool
	}{
		{"sky", 0, 0.25, 0.7, 1, func(r, g, b float64) bool { return b > g && g > r && b > 0.75 }},
		{"birds", 0, 0.25, 0.005, 0.2, func(r, g, b float64) bool { return max(r, g, b) < 0.4 }},
		{"trees", 0.4, 0.6, 0.3, 1, func(r, g, b float64) bool { return g > r && g > 1.3*b }},
		{"paving", 0.75, 1, 0.3, 0.9, func(r, g, b float64) bool { return r > g && g > b && b > 0.45 }},
		{"blue clothes", 0.6, 1, 0.01, 0.3, func(r, _, b float64) bool { return b > r+0.15 }},
		{"red clothes", 0.6, 1, 0.003, 0.3, func(r, g, _ float64) bool { return r > g+0.4 }},
	} {
		if got := measurePixelFraction(img, c.top, c.bottom, c.test); got < c.minFraction || got > c.maxFraction {
			t.Errorf("%s: %.3f of the pixels, expected %v to %v", c.name, got, c.minFraction, c.maxFraction)
		}
	}
}

func TestCharactersNeverOverlap(t *testing.T) {
	s, err := newScene()
	requireNoError(t, err)
	for range 300 {
		s.update(0.2)
		var positions []mgl32.Vec3
		for query := s.crowd.allCharacters.Query(); query.Next(); {
			transform, _ := query.Get()
			for _, other := range positions {
				if gap := other.Sub(transform.Position).Len(); gap < 0.6 {
					t.Fatalf("two people at %v are %.2f m apart, expected at least 0.6", other, gap)
				}
			}
			positions = append(positions, transform.Position)
		}
		if len(positions) < 200 {
			t.Fatalf("the crowd size is %d, expected at least 200", len(positions))
		}
	}
}

// Whatever a walker's size, speed and direction, the joint of a planted foot is stationary in world space.
func TestWalkerFeetDoNotSlide(t *testing.T) {
	s, err := newScene()
	requireNoError(t, err)
	engine, err := sinew.New(sinew.Options{NoGPU: true})
	requireNoError(t, err)
	defer engine.Close()
	const seconds = 0.02
	walkers := ecs.NewFilter1[components.Animator](s.world).With(ecs.C[walker]())
	last, slowest := map[ecs.Entity]mgl32.Vec3{}, map[ecs.Entity]float32{}
	for range 70 {
		s.update(seconds)
		requireNoError(t, engine.Update(s.world, seconds))
		for query := walkers.Query(); query.Next(); {
			e := query.Entity()
			toes, err := engine.Joint(e.ID(), "Toes.L")
			requireNoError(t, err)
			if before, ok := last[e]; ok {
				slowest[e] = min(slowest[e], toes.Col(3).Vec3().Sub(before).Len()/seconds)
			} else {
				slowest[e] = math.MaxFloat32
			}
			last[e] = toes.Col(3).Vec3()
		}
	}
	for e, speed := range slowest {
		if speed > 0.07 {
			t.Errorf("the minimum speed of the left foot of %v is %.2f m/s, expected at most 0.07", e, speed)
		}
	}
}

func TestFlockStaysWithinBounds(t *testing.T) {
	engine, err := sinew.New(sinew.Options{Device: gputest.Device(t), Width: 16, Height: 16})
	requireNoError(t, err)
	defer engine.Close()
	world := ecs.NewWorld()
	requireNoError(t, addFlock(world))
	query := ecs.NewFilter1[components.Domain](world).Query()
	query.Next()
	flock, err := engine.Procgen().Cook(query.Get().Graph)
	requireNoError(t, err)
	for range 4 {
		requireNoError(t, flock.Step(150))
		snapshot, err := flock.Read("P")
		requireNoError(t, err)
		for p := snapshot.Column("P").Floats; len(p) > 0; p = p[3:] {
			if !(p[1] > 2.2 && mgl32.Vec3(p).Len() < 40) {
				t.Fatalf("after %d steps a bird is at %v", snapshot.Steps, p[:3])
			}
		}
	}
}
