package lua

import (
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

// openGraphs defines the globals g, asset, procgen and args.
func (s *script) openGraphs(state *glua.LState) error {
	ops, err := procgen.SearchNodes("", "")
	if err != nil {
		return err
	}
	g := newStrictTable(state, "family of ops", nil)
	for _, op := range ops {
		family, name, _ := strings.Cut(strings.TrimPrefix(op.ID, "op."), ".")
		if g.RawGetString(family) == glua.LNil {
			g.RawSetString(family, newStrictTable(state, family+" op", nil))
		}
		g.RawGetString(family).(*glua.LTable).RawSetString(name, state.NewFunction(s.newNodeConstructor(family+"."+name)))
	}
	g.RawSetString("op", g)
	state.SetGlobal("g", g)
	state.SetGlobal("asset", newStrictTable(state, "asset function", map[string]glua.LGFunction{
		"resolve":  s.resolveAsset,
		"findClip": findClip,
		"box":      newShapeConstructor(3, func(size []float32) *asset.Model { return asset.Box(size[0], size[1], size[2]) }),
		"plane":    newShapeConstructor(2, func(size []float32) *asset.Model { return asset.Plane(size[0], size[1]) }),
		"sphere":   newShapeConstructor(1, func(size []float32) *asset.Model { return asset.Sphere(size[0]) }),
	}))
	state.SetGlobal("procgen", newStrictTable(state, "procgen function", map[string]glua.LGFunction{"searchNodes": searchNodes, "describeNode": describeNode}))
	state.SetFuncs(state.NewTypeMetatable(handleType), s.buildHandleMetamethods())
	s.extendMathLibrary(state, state.GetGlobal("math").(*glua.LTable))
	args, err := toLua(state, s.Args, 0)
	if err != nil {
		return fmt.Errorf("args: %w", err)
	}
	state.SetGlobal("args", args)
	return nil
}

// newStrictTable returns a table that raises an error, with a suggestion, for a missing key.
func newStrictTable(state *glua.LState, kind string, functions map[string]glua.LGFunction) *glua.LTable {
	table := state.SetFuncs(state.NewTable(), functions)
	table.Metatable = state.SetFuncs(state.NewTable(), map[string]glua.LGFunction{"__index": func(state *glua.LState) int {
		known := map[string]bool{}
		table.ForEach(func(key, _ glua.LValue) { known[key.String()] = true })
		raiseOnError(state, textfile.NewUnknownNameError(kind, state.Get(2).String(), textfile.GetSortedKeys(known)))
		return 0
	}})
	return table
}

// raiseOnError raises err, unless it is nil, at the script's current line.
func raiseOnError(state *glua.LState, err error) {
	if err != nil {
		state.Error(glua.LString(getOrigin(state)+": "+err.Error()), 0)
	}
}

// getOrigin returns the file and line of the innermost Lua function that is running.
func getOrigin(state *glua.LState) string {
	for level := 0; ; level++ {
		if position := formatPosition(state, level); position != "" {
			return position
		}
		if _, exists := state.GetStack(level); !exists {
			break
		}
	}
	if caller, isProtected := state.Context().Value(callerKey{}).(*glua.LState); isProtected {
		return getOrigin(caller)
	}
	return ""
}

func rejectFieldAccess(state *glua.LState) int {
	raiseOnError(state, fmt.Errorf("a %s is immutable and has no fields, so a graph cannot have a cycle; pass a node's inputs to its constructor, and use sim.shader to feed a result back", describeKind(state.Get(1))))
	return 0
}

func (s *script) newNodeConstructor(id string) glua.LGFunction {
	return func(state *glua.LState) int {
		var inputs procgen.Inputs
		if state.GetTop() > 0 {
			value, err := fromLua(state.Context(), state.Get(1), 0)
			if inputs, _ = value.(procgen.Inputs); state.GetTop() > 1 || (err == nil && inputs == nil) {
				err = fmt.Errorf("expected one table of named inputs, as in g.op.%s({ name = value })", id)
			}
			if err != nil {
				raiseOnError(state, fmt.Errorf("%s: %w", id, err))
			}
		}
		return s.returnNode(state, id, inputs)
	}
}

// returnNode validates a node, and returns it to the script.
func (s *script) returnNode(state *glua.LState, id string, inputs procgen.Inputs) int {
	graph := &asset.Graph{Op: id, Inputs: inputs, Origin: getOrigin(state)}
	if err := s.checker.Check(graph); err != nil {
		state.Error(glua.LString(err.Error()), 0)
	}
	if yieldsDomain(graph) {
		s.result = graph
	}
	return returnValues(state, newHandle(state, graph))
}

func getOutputKind(graph *asset.Graph) string {
	info, _ := procgen.DescribeNode(graph.Op) // an unknown op has no output
	return info.Output
}

func yieldsDomain(graph *asset.Graph) bool {
	kind := getOutputKind(graph)
	return kind == "domain" || kind == "graph"
}

func (s *script) resolveAsset(state *glua.LState) int {
	name, kind := path.Clean(strings.ReplaceAll(state.CheckString(1), `\`, "/")), state.OptString(2, "")
	id := kind + " " + name
	if s.resolved[id] == nil {
		value, err := s.loadAsset(name, kind)
		if err != nil {
			raiseOnError(state, fmt.Errorf("asset.resolve: %w", err))
		}
		s.resolved[id] = newHandle(state, value)
	}
	return returnValues(state, s.resolved[id])
}

func (s *script) loadAsset(name, kind string) (any, error) {
	if runtime.GOOS == "js" { // A download may take any time.
		defer s.limit.pause()()
	}
	switch kind {
	case "computeShader":
		return loaders.ComputeShader(s.Assets, strings.TrimSuffix(name, ".computeShader")+".computeShader")
	case "model":
		return loadFile(s.Assets, name, loaders.GLTF, ".glb", ".gltf")
	case "texture":
		return loadFile(s.Assets, name, loaders.Texture, ".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".hdr")
	}
	return nil, textfile.NewUnknownNameError("kind of asset", kind, []string{"computeShader", "model", "texture"})
}

// loadFile loads name with the first of extensions for which it exists, or else as it is.
func loadFile[T any](fsys fs.FS, name string, load func(fs.FS, string, ...loaders.Option) (T, error), extensions ...string) (any, error) {
	for _, extension := range append(extensions, "") {
		if _, err := fs.Stat(fsys, name+extension); err == nil {
			return load(fsys, name+extension)
		}
	}
	if !slices.Contains(extensions, path.Ext(name)) {
		name += extensions[0]
	}
	return nil, textfile.NewNotExistError(fsys, name)
}

// findClip returns the index and the duration of a model's clip.
func findClip(state *glua.LState) int {
	model, isModel := getUserValue(state.Get(1)).(*asset.Model)
	if !isModel {
		state.ArgError(1, fmt.Sprintf("model is a %s, expected a model from asset.resolve", describeKind(state.Get(1))))
	}
	index, err := model.FindClipIndex(state.CheckString(2))
	raiseOnError(state, err)
	return returnResult(state, map[string]any{"index": index, "duration": model.Clips[index].Duration}, nil)
}

// newShapeConstructor returns a function that builds a model from dimensionCount sizes, which are 1 by default.
func newShapeConstructor(dimensionCount int, build func([]float32) *asset.Model) glua.LGFunction {
	return func(state *glua.LState) int {
		size := make([]float32, dimensionCount)
		for i := range size {
			if size[i] = float32(state.OptNumber(i+1, 1)); !(size[i] > 0 && size[i] < 1e18) {
				state.ArgError(i+1, fmt.Sprintf("size is %v, expected a positive value below 1e18", size[i]))
			}
		}
		return returnValues(state, newHandle(state, build(size)))
	}
}

func searchNodes(state *glua.LState) int {
	pack := ""
	state.OptTable(2, state.NewTable()).ForEach(func(key, value glua.LValue) {
		if pack = value.String(); key.String() != "pack" {
			raiseOnError(state, textfile.NewUnknownNameError("option", key.String(), []string{"pack"}))
		}
	})
	found, err := procgen.SearchNodes(state.OptString(1, ""), pack)
	return returnResult(state, found, err)
}

func describeNode(state *glua.LState) int {
	info, err := procgen.DescribeNode(state.CheckString(1))
	return returnResult(state, info, err)
}

func returnResult(state *glua.LState, result any, err error) int {
	raiseOnError(state, err)
	value, err := toLua(state, result, 0)
	raiseOnError(state, err)
	return returnValues(state, value)
}
