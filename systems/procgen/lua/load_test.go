package lua_test

import (
	"fmt"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/systems/procgen/lua"
)

func loadScript(script string, options lua.Options) (*asset.Graph, error) {
	return lua.Load(fstest.MapFS{
		"graphs/a.lua":              {Data: []byte(script)},
		"graphs/lift.computeShader": {Data: []byte("@compute @workgroup_size(1) fn main() {}")},
		"secret.computeShader":      {Data: []byte("@compute @workgroup_size(1) fn main() {}")},
	}, "graphs/a.lua", options)
}

func ExampleLoad() {
	files := fstest.MapFS{"ring.lua": {Data: []byte("return g.op.points.sphere({ count = 2 * args.pairs })")}}
	graph, err := lua.Load(files, "ring.lua", lua.Options{Args: map[string]any{"pairs": 21}})
	fmt.Println(graph.Op, graph.Inputs["count"], graph.Origin, err)
	// Output: points.sphere 42 ring.lua:1 <nil>
}

func TestLoadReturnsResultNode(t *testing.T) {
	for script, expected := range map[string]string{
		"local a = g.points.grid()\ng.op.points.sphere({})":                                                                     "points.sphere graphs/a.lua:2",
		"local a = g.points.grid()\ng.op.points.sphere({})\nreturn a":                                                           "points.grid graphs/a.lua:1",
		"\ufeff-- saved on Windows\r\ng.points.grid{}\r\ng.value.clock{}":                                                       "points.grid graphs/a.lua:2",
		"\nreturn g.shader.compute{ domain = g.points.grid{}, uniforms = {}, shader = asset.resolve('lift', 'computeShader') }": "shader.compute graphs/a.lua:2",
		"g.mesh.scatter{ model = asset.sphere(2) }":                                                                             "mesh.scatter graphs/a.lua:1",
	} {
		if graph, err := loadScript(script, lua.Options{}); err != nil || graph.Op+" "+graph.Origin != expected {
			t.Errorf("%q gave %+v, %v; expected %s", script, graph, err, expected)
		}
	}
}

func TestScriptGlobals(t *testing.T) {
	var printed strings.Builder
	_, err := loadScript(`
		print(os, io, require, dofile, loadfile, package, debug)
		for _, op in ipairs(procgen.searchNodes("", { pack = "shader" })) do print(op.id) end
		local input = procgen.describeNode("op.points.sphere").inputs[1]
		print(input.name, input.default, input.required, g.op.points.grid == g.points.grid)
		print(args.list[2], args.on, ("ab"):rep(2), table.concat({ math.floor(2.5), math.random(7, 7) }))
		math.randomseed(1) local a = math.random() math.randomseed(1) print(a == math.random())
		g.points.grid()`, lua.Options{Output: &printed, Args: map[string]any{"list": []float32{1, 2}, "on": true}})
	expected := "nil\tnil\tnil\tnil\tnil\tnil\tnil\nop.shader.compute\nop.sim.shader\ncount\t100\tfalse\ttrue\n2\ttrue\tabab\t27\ntrue\n"
	if err != nil || printed.String() != expected {
		t.Errorf("printed %q, %v; expected %q", printed.String(), err, expected)
	}
}

func TestErrorsReportLine(t *testing.T) {
	for script, expected := range map[string]string{
		"\ng.op.points.gird({})":                      `a.lua:2:|did you mean "grid"`,
		"\ng.op.pionts.grid({})":                      `a.lua:2:|did you mean "points"`,
		"\n\ng.points.grid({ contX = 1 })":            `a.lua:3:|did you mean "countX"`,
		"g.points.grid(4)":                            `a.lua:1:|one table`,
		"g.points.grid({ 4 })":                        `a.lua:1:|one table`,
		"g.points.grid({ countX = print })":           `a.lua:1:|"countX"|function`,
		"local t = {} t.countX = t\ng.points.grid(t)": `a.lua:2:|cycle`,
		"local a = g.points.grid()\na.domain = a":     `a.lua:2:|cycle`,
		"g.attribute.set{ value = { 1, nil, 3 } }":    `a.lua:1:|"value"|no nil`,
		"\nasset.resolve('lfit', 'computeShader')":    `a.lua:2:|did you mean "lift.computeShader"`,
		"asset.resolve('../secret', 'computeShader')": `a.lua:1:|inside the asset root`,
		"asset.resolve('lift', 'shader')":             `a.lua:1:|computeShader`,
		"asset.resolve('rock', 'model')":              `a.lua:1:|rock.glb`,
		"asset.box(0/0)":                              `a.lua:1:|positive`,
		"\nlocal x = = 1":                             `a.lua:2:|near "="`,
		"if true then\n\n x = 1\n":                    `a.lua:3:|missing`,
		"\nlocal x = nil + 1":                         `a.lua:2:`,
		"\nlocal f = io.open('x')":                    `a.lua:2:|has no "io"`,
		"require 'x'":                                 `a.lua:1:|has no "require"`,
		"loadstring('x = ' .. ('#'):rep(1e7) .. 'y')": `a.lua:1:|has no "loadstring"`,
		"local a, b, c = {}, {}, {} for i = 1, 3000 do a[i], b[i], c[i] = 1, a, b end\ng.points.data{ columns = c }": `a.lua:2:|infinite loop`,
		"local t, s = {}, ('x'):rep(1e7) for i = 1, 2e4 do t[i] = s end\ntable.concat(t)":                            `a.lua:2:|table.concat|limit`,
		"g.points:grid{}":                        `a.lua:1:|as in g.op.points.grid({`,
		"\nbreak":                                `a.lua:2:`,
		"error({})":                              `a.lua`,
		"x =\u00a01":                             `a.lua:1:|U+00A0`,
		"x = " + strings.Repeat("#", 5000) + "y": `a.lua|nested`,
		"return 4":                               `a.lua|returned a number`,
		"":                                       `a.lua|creates no points`,
		"\nwhile true do end":                    `a.lua:2:|infinite loop`,
		"local function f() return f() end f()":  `a.lua:1:|infinite loop`,
		"local function f() return 1 + f() end f()":                 `a.lua:1:|stack overflow`,
		"local s = string.rep('ab', 1e10)":                          `a.lua:1:|limit`,
		"while true do pcall(function() while true do end end) end": `a.lua:1:|infinite loop`,
		"g.sim.shader{ domain = g.points.grid(), shader = 'lift' }": `a.lua:1:|asset.resolve("lift", "computeShader")`,
	} {
		options := lua.Options{}
		if strings.Contains(expected, "infinite loop") {
			options.Timeout = 50 * time.Millisecond
		}
		_, err := loadScript(script, options)
		for part := range strings.SplitSeq(expected, "|") {
			if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "traceback") {
				t.Errorf("%q: the error lacks %q: %v", script, part, err)
			}
		}
	}
}

func TestFindClip(t *testing.T) {
	var printed strings.Builder
	options := lua.Options{Assets: character.FS, Output: &printed}
	const prefix = `local model = asset.resolve("coarse", "model") `
	_, err := loadScript(prefix+`local clip = asset.findClip(model, "Run") print(clip.index, ("%.2f"):format(clip.duration)) g.points.grid()`, options)
	if expected := "2\t0.70\n"; err != nil || printed.String() != expected {
		t.Errorf("printed %q, %v; expected %q", printed.String(), err, expected)
	}
	for call, expected := range map[string]string{`asset.findClip(model, "Rn")`: `"Run"`, `asset.findClip("coarse", "Run")`: "expected a model"} {
		if _, err := loadScript(prefix+call, options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("the error of %s is %v, expected one that contains %s", call, err, expected)
		}
	}
}

func TestResolveLoadsModel(t *testing.T) {
	assets := os.DirFS(path.Dir(testenv.Shared(t, "gltf/khronos/Fox.glb")))
	graph, err := loadScript(`g.mesh.vertices{ model = asset.resolve("Fox", "model") }`, lua.Options{Assets: assets})
	if err != nil || len(graph.Inputs["model"].(*asset.Model).Clips) != 3 {
		t.Errorf("got %+v, %v", graph, err)
	}
}
