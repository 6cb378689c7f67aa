package lua

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
)

// handleType names the metatable of nodes, shaders, models and textures.
const handleType = "handle"

// maxDepth is the depth of the deepest input: a list of lists, in a table, in the table of inputs.
const maxDepth = 4

var errNestingTooDeep = errors.New("tables are nested too deeply, or in a cycle")

func newHandle(state *glua.LState, value any) glua.LValue {
	return &glua.LUserData{Value: value, Metatable: state.GetTypeMetatable(handleType)}
}

func getUserValue(value glua.LValue) any {
	if data, ok := value.(*glua.LUserData); ok {
		return data.Value
	}
	return nil
}

func describeKind(value glua.LValue) string {
	switch v := getUserValue(value).(type) {
	case *asset.Graph:
		return v.Op + " node"
	case *asset.ComputeShader:
		return "shader"
	case *asset.Model:
		return "model"
	case *asset.Texture:
		return "texture"
	}
	return value.Type().String()
}

// fromLua converts value to a procgen input. An empty table is a map at depth 0, and a list below it.
func fromLua(ctx context.Context, value glua.LValue, depth int) (any, error) {
	switch v := value.(type) {
	case glua.LNumber:
		return float64(v), nil
	case glua.LString:
		return string(v), nil
	case glua.LBool:
		return bool(v), nil
	case *glua.LUserData:
		return v.Value, nil
	case *glua.LTable:
		if depth >= maxDepth {
			return nil, errNestingTooDeep
		}
		if err := ctx.Err(); err != nil { // a few tables with repeated references can expand to billions of numbers
			return nil, err
		}
		if first, _ := v.Next(glua.LNil); first.Type() == glua.LTString || (first == glua.LNil && depth == 0) {
			return namedFromLua(ctx, v, depth)
		}
		return listFromLua(ctx, v, depth)
	}
	return nil, fmt.Errorf("a %s cannot be an input; to animate a uniform, use g.op.value.keyframes or g.op.value.clock", value.Type())
}

func namedFromLua(ctx context.Context, table *glua.LTable, depth int) (any, error) {
	named := procgen.Inputs{}
	for key, entry := table.Next(glua.LNil); key != glua.LNil; key, entry = table.Next(key) {
		var err error
		if named[key.String()], err = fromLua(ctx, entry, depth+1); err != nil {
			return nil, fmt.Errorf("%q: %w", key.String(), err)
		}
	}
	return named, nil
}

func listFromLua(ctx context.Context, table *glua.LTable, depth int) (any, error) {
	list := make([]any, 0, table.Len())
	for key, entry := table.Next(glua.LNil); key != glua.LNil; key, entry = table.Next(key) {
		if key != glua.LNumber(len(list)+1) {
			return nil, fmt.Errorf("the table has the key %s, expected either string keys or a list from 1 with no nil", key)
		}
		item, err := fromLua(ctx, entry, depth+1)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

// toLua converts a Go value to Lua. A struct's field names are converted to lower case.
func toLua(state *glua.LState, value any, depth int) (glua.LValue, error) {
	switch value.(type) {
	case nil:
		return glua.LNil, nil
	case *asset.Graph, *asset.ComputeShader, *asset.Model, *asset.Texture:
		return newHandle(state, value), nil
	}
	switch v := reflect.ValueOf(value); {
	case v.CanFloat() || v.CanInt() || v.CanUint():
		return glua.LNumber(v.Convert(reflect.TypeFor[float64]()).Float()), nil
	case v.Kind() == reflect.Bool:
		return glua.LBool(v.Bool()), nil
	case v.Kind() == reflect.String:
		return glua.LString(v.String()), nil
	case depth > 2*maxDepth:
		return nil, errNestingTooDeep
	default:
		return tableToLua(state, v, depth)
	}
}

func tableToLua(state *glua.LState, v reflect.Value, depth int) (_ glua.LValue, err error) {
	table := state.NewTable()
	put := func(key glua.LValue, entry reflect.Value) {
		if err == nil && entry.CanInterface() {
			var value glua.LValue
			if value, err = toLua(state, entry.Interface(), depth+1); err == nil {
				table.RawSet(key, value)
			}
		}
	}
	switch kind := v.Kind(); {
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			put(glua.LNumber(i+1), v.Index(i))
		}
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		// Sorted, so that a script which iterates over the table is deterministic.
		for _, key := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			put(glua.LString(key.String()), v.MapIndex(key))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			put(glua.LString(strings.ToLower(v.Type().Field(i).Name)), v.Field(i))
		}
	default:
		err = fmt.Errorf("a %v cannot be converted to Lua", v.Type())
	}
	return table, err
}
