package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/internal/demo/cli"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/systems/procgen"
)

const (
	countingGraph = `g.sim.shader{ domain = g.points.grid{ countX = args.n or 2, countZ = 1, spacing = 0.2 },
		shader = asset.resolve("count", "computeShader") }`
	countingShader = `bindings:
  - { name: x, access: read_write, element: f32 }
  - { name: n, access: read_write, element: i32 }
#include "gain.wgsl"
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) { x[id.x] += GAIN; n[id.x] -= 1; }`
)

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func saveCountingGraph(t *testing.T) (dir, graph string) {
	dir = t.TempDir()
	writeFile(t, dir, "count.computeShader", countingShader)
	writeFile(t, dir, "gain.wgsl", "const GAIN = 1000000.0;")
	return dir, writeFile(t, dir, "count.lua", countingGraph)
}

func TestCookWritesTheColumns(t *testing.T) {
	gputest.Device(t)
	dir, graph := saveCountingGraph(t)
	out := filepath.Join(dir, "out.csv")
	captureStdout(t, "cook", graph, "--steps", "3", "--set", "n=3", "-o", out)
	if got, _ := os.ReadFile(out); string(got) != "P.x,P.y,P.z,x,n\n-0.2,0,0,3000000,-3\n0,0,0,3000000,-3\n0.2,0,0,3000000,-3\n" {
		t.Errorf("wrote %q", got)
	}
	out = filepath.Join(dir, "out.ply")
	expectCommandError(t, []string{"cook", graph, "--steps", "1000000000", "-o", out}, `property "x"`)
	captureStdout(t, "cook", writeFile(t, dir, "one.lua", `g.attribute.set{ domain = g.points.grid{ countX = 1, countZ = 1 }, name = "uv", value = { 1e-9, 2 } }`), "-o", out)
	expected := "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n" +
		"property float uv_x\nproperty float uv_y\nend_header\n0 0 0 1e-09 2\n"
	if got, _ := os.ReadFile(out); string(got) != expected {
		t.Errorf("wrote %q", got)
	}

	var result graphBenchResult
	if err := json.Unmarshal(captureStdout(t, "bench", graph, "--steps", "2", "--json"), &result); err != nil || result.Adapter == "" || !(result.MsPerStep > 0) {
		t.Errorf("bench printed %+v, %v", result, err)
	}
}

func TestCookPreservesRowOrderAcrossBlocks(t *testing.T) {
	count := (runtime.GOMAXPROCS(0)+1)*blockRows + 1
	column, expected := procgen.Column{Name: "n", Lanes: 1}, []byte("n\n")
	for i := range uint32(count) {
		column.Uints, expected = append(column.Uints, i), fmt.Appendln(expected, i)
	}
	out := filepath.Join(t.TempDir(), "out.csv")
	err := tableFormats[".csv"].write(out, "n\n", &procgen.Snapshot{Count: count, Columns: []procgen.Column{column}}, nil)
	if got, _ := os.ReadFile(out); err != nil || !bytes.Equal(got, expected) {
		t.Errorf("wrote %d bytes that differ from the %d expected: %v", len(got), len(expected), err)
	}
}

func TestGraphCommandErrors(t *testing.T) {
	dir, graph := saveCountingGraph(t)
	out := filepath.Join(dir, "out.csv")
	expectCommandError(t, []string{"cook", graph, "-o", out + ".txt"}, ".csv or .ply")
	expectCommandError(t, []string{"cook", graph, "-o", out, "--steps", "-1"}, "--steps")
	expectCommandError(t, []string{"cook", graph, "-o", out, "--set", "n"}, "--set count=1000")
	expectCommandError(t, []string{"cook", graph, "-o", out, "--set", "n=1,000"}, "count.lua:1", `"1,000"`)
	expectCommandError(t, []string{"cook", filepath.Join(dir, "absent.lua"), "-o", out}, "absent.lua")
	expectCommandError(t, []string{"view", graph, "--crowd", "3"}, "--crowd")
	expectCommandError(t, []string{"nodes", "sim.shadr"}, `did you mean "sim.shader"`)
}

func TestNodes(t *testing.T) {
	if got := string(captureStdout(t, "nodes", "--pack", "shader")); strings.Count(got, "\n") != 2 || !strings.Contains(got, "op.shader.compute") {
		t.Errorf("the pack is %q", got)
	}
	if got := string(captureStdout(t, "nodes", "op.sim.shader")); !strings.Contains(got, "neighborRadius") || !strings.Contains(got, "1/60") {
		t.Errorf("the description is %q", got)
	}
}

func TestExampleGraphsRunAndDraw(t *testing.T) {
	gputest.Device(t)
	for name, setting := range map[string]string{"flock": "count=200", "fluid": "side=5", "traffic": "lanes=2", "terrain": "side=16"} {
		graph, dir := filepath.Join("..", "..", "examples", name, name+".lua"), t.TempDir()
		captureStdout(t, "view", graph, "--set", setting, "--frames", "2", "--size", "32x32", "--out", filepath.Join(dir, "a.png"))
		var states []string
		for _, steps := range []string{"0", "200"} {
			captureStdout(t, "cook", graph, "--set", setting, "--steps", steps, "-o", filepath.Join(dir, "a.csv"))
			state, _ := os.ReadFile(filepath.Join(dir, "a.csv"))
			states = append(states, string(state))
		}
		if states[0] == states[1] || strings.Contains(states[1], "NaN") || strings.Contains(states[1], "Inf") {
			t.Errorf("%s did not change or diverged", name)
		}
		rows := strings.Split(states[0], "\n")
		if red := slices.Index(strings.Split(rows[0], ","), "Cd.x"); red < 0 || strings.Split(rows[1], ",")[red] == "0" {
			t.Errorf("%s starts with no colour:\n%s\n%s", name, rows[0], rows[1])
		}
	}
}

func TestViewDrawsMeshesOnGraph(t *testing.T) {
	gputest.Device(t)
	directory, output := filepath.Join("..", "..", "examples", "army"), filepath.Join(t.TempDir(), "a.png")
	soldier := filepath.Join(directory, "soldier.glb")
	text := captureStdout(t, "view", filepath.Join(directory, "army.lua"), "--set", "count=4", "--mesh", soldier, "--mesh", soldier, "--size", "32x32", "--out", output)
	if !strings.Contains(string(text), "2 visible") {
		t.Errorf("the output is %q, expected both variants to be visible", text)
	}
}

func TestCookWritesNamedOutput(t *testing.T) {
	gputest.Device(t)
	dir := t.TempDir()
	graph, out := filepath.Join(dir, "a.lua"), filepath.Join(dir, "a.csv")
	script := "g.graph.outputs{ domain = g.points.grid(), outputs = { pair = g.points.grid{ countX = 2, countZ = 1 } } }"
	if err := os.WriteFile(graph, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	captureStdout(t, "cook", graph, "--output", "pair", "--steps", "1", "-o", out)
	const expected = "P.x,P.y,P.z\n-0.5,0,0\n0.5,0,0\n"
	if actual, err := os.ReadFile(out); string(actual) != expected {
		t.Errorf("the file is %q with the error %v, expected %q", actual, err, expected)
	}
}

func TestCommandsReportLiveParticles(t *testing.T) {
	gputest.Device(t)
	dir := t.TempDir()
	graph, out := writeFile(t, dir, "a.lua", `g.graph.outputs{ domain = g.sim.particles{ rate = 600, capacity = args.capacity },
		outputs = { count = g.attribute.reduce{ mode = "count" }, time = { g.value.clock(), 0.1 } } }`), filepath.Join(dir, "a.ply")
	if actual, expected := string(captureStdout(t, "cook", graph, "--steps", "30", "-o", out)), "count = 300\ntime = 0.5 0.1\n"; actual != expected {
		t.Errorf("the output is %q, expected %q", actual, expected)
	}
	text, _ := os.ReadFile(out)
	if header, rows, _ := strings.Cut(string(text), "end_header\n"); !strings.Contains(header, "element vertex 300\n") || strings.Count(rows, "\n") != 300 {
		t.Errorf("the file has %d rows after the header %q, expected 300 in both", strings.Count(rows, "\n"), header)
	}
	if actual := string(captureStdout(t, "bench", graph, "--steps", "30")); !strings.Contains(actual, "300 points") {
		t.Errorf("the output is %q, expected 300 points", actual)
	}
	if actual := string(captureStream(t, &os.Stderr, "cook", graph, "--steps", "30", "--set", "capacity=100", "-o", out)); !strings.Contains(actual, "200 particles") {
		t.Errorf("the warning is %q, expected 200 particles", actual)
	}
}

func TestViewDrawsParticlesAsSprites(t *testing.T) {
	dir := t.TempDir()
	graph := writeFile(t, dir, "a.lua", `g.sim.particles{ burst = 1, size = 3, color = { 1, 0, 0 } }`)
	sheet := image.NewNRGBA(image.Rect(0, 0, 8, 4)) // The first frame is white, and the second transparent.
	draw.Draw(sheet, image.Rect(0, 0, 4, 4), image.White, image.Point{}, draw.Src)
	texture := filepath.Join(dir, "sheet.png")
	if err := cli.SavePNG(texture, sheet); err != nil {
		t.Fatal(err)
	}
	render := func(args ...string) (corner, center color.NRGBA) {
		img := renderView(t, append(args, graph, "--size", "33x33", "--no-tone-map")...)
		return color.NRGBAModel.Convert(img.At(0, 0)).(color.NRGBA), color.NRGBAModel.Convert(img.At(16, 16)).(color.NRGBA)
	}
	if corner, center := render("--sprite", texture, "--flipbook", "2x1"); center != (color.NRGBA{255, 0, 0, 255}) || corner.G == 0 {
		t.Errorf("the centre is %v and the corner %v, expected unlit red and the sky", center, corner)
	}
	if _, center := render("--sprite", texture, "--flipbook", "2x1", "--alpha-mode", "additive"); center.R != 255 || center.G == 0 {
		t.Errorf("the centre is %v, expected red added to the background", center)
	}
	if _, center := render(); center.R < 250 || center.G > 40 {
		t.Errorf("the centre is %v, expected unlit red", center)
	}
	empty := writeFile(t, dir, "b.lua", "g.sim.particles{ rate = 10 }")
	if actual := string(captureStream(t, &os.Stderr, "view", empty, "--size", "8x8", "--out", filepath.Join(dir, "b.png"))); !strings.Contains(actual, "--time") {
		t.Errorf("the warning is %q, expected it to suggest --time", actual)
	}
	expectCommandError(t, []string{"view", graph, "--sprite", "absent.png"}, "--sprite", "absent.png")
	expectCommandError(t, []string{"view", graph, "--flipbook", "2x2"}, "--flipbook", "--sprite")
	expectCommandError(t, []string{"view", graph, "--stretch", "NaN"}, "--stretch")
	expectCommandError(t, []string{"view", "a.glb", "--alpha-mode", "additive"}, "--alpha-mode", "for graphs")
}

func TestViewSizesSpritesByTheirLaterSpacing(t *testing.T) {
	engine, err := sinew.New(sinew.Options{Device: gputest.Device(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	graph := writeFile(t, t.TempDir(), "a.lua", `g.graph.outputs{ domain = g.points.grid{ countX = 1, countZ = 1 },
		outputs = { stream = g.sim.particles{ rate = 100, velocity = { 1, 0, 0 } } } }`)
	content, err := (&viewCmd{File: graph, Crowd: 1, Out: "unused.png"}).openGraph()
	if err != nil {
		t.Fatal(err)
	}
	s, v := content.(*graphSubject), &viewer{engine: engine, aspect: 1}
	// The second fit, as after a reload, finds no particles.
	for _, fit := range []func() error{func() error { return s.initCamera(v) }, func() error { return s.fitToPoints(v, false) }} {
		if err := fit(); err != nil {
			t.Fatal(err)
		}
		if size := s.items[1].Sprite.Size.Value; size > 0.01 {
			t.Errorf("the sprite's size is %v, expected at most the spacing of 0.01", size)
		}
	}
}

func TestViewReloadKeepsLastValidGraph(t *testing.T) {
	engine, err := sinew.New(sinew.Options{Device: gputest.Device(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	dir, graph := saveCountingGraph(t)
	content, err := (&viewCmd{File: graph, Crowd: 1}).openGraph()
	if err != nil {
		t.Fatal(err)
	}
	s, v := content.(*graphSubject), &viewer{engine: engine, aspect: 1}
	defer func() { _ = s.watcher.Close() }()
	if err := s.initCamera(v); err != nil {
		t.Fatal(err)
	}
	for _, edit := range []struct {
		file, text, caption string
		x                   float32
	}{
		{"gain.wgsl", "const GAIN = 2.0;", "", 2},
		{"gain.wgsl", "\nconst GAIN = ;", "gain.wgsl:2", 4},
		{"gain.wgsl", `#include "new.wgsl"`, "new.wgsl", 6},
		{"new.wgsl", "const GAIN = 10.0;", "", 16},
		{"count.lua", strings.Replace(countingGraph, "0.2", "0.3", 1), "", 10},
	} {
		writeFile(t, dir, edit.file, edit.text)
		for start := time.Now(); len(s.watcher.loads) == 0; time.Sleep(5 * time.Millisecond) {
			if time.Since(start) > 10*time.Second {
				t.Fatalf("saving %s did not trigger a reload", edit.file)
			}
		}
		if err := s.reload(v); err != nil || s.instance.Step(1) != nil {
			t.Fatal(err)
		}
		snapshot, err := s.instance.Read("x")
		if err != nil || snapshot.Columns[0].Floats[0] != edit.x || (s.reloadErr != nil) != (edit.caption != "") || !strings.Contains(s.formatCaption(), edit.caption) {
			t.Errorf("after saving %q: %+v, %v, caption %q", edit.text, snapshot, err, s.formatCaption())
		}
	}
}
