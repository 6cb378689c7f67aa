package lua

import (
	"fmt"
	"regexp"

	glua "github.com/yuin/gopher-lua"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
)

// valueOperations maps a metamethod to its operation in value.math.
var valueOperations = map[string]string{
	"__add": "add", "__sub": "subtract", "__mul": "multiply", "__div": "divide", "__mod": "modulo", "__pow": "power",
}

var swizzlePattern = regexp.MustCompile(`^[xyzw]{1,4}$`)

// buildHandleMetamethods returns the metamethods of handles, with which operators and fields on value nodes create nodes.
func (s *script) buildHandleMetamethods() map[string]glua.LGFunction {
	metamethods := map[string]glua.LGFunction{
		"__index":    s.indexHandle,
		"__newindex": rejectFieldAccess,
		"__unm": func(state *glua.LState) int {
			return s.returnMathNode(state, "subtract", glua.LNumber(0), state.Get(1))
		},
	}
	for event, operation := range valueOperations {
		metamethods[event] = func(state *glua.LState) int { return s.returnMathNode(state, operation, state.Get(1), state.Get(2)) }
	}
	return metamethods
}

// extendMathLibrary makes the functions of library create a node if an argument is one.
func (s *script) extendMathLibrary(state *glua.LState, library *glua.LTable) {
	functions := map[string]glua.LGFunction{}
	library.ForEach(func(key, value glua.LValue) {
		if function, isFunction := value.(*glua.LFunction); isFunction {
			functions[key.String()] = func(state *glua.LState) int {
				for i := 1; i <= state.GetTop(); i++ {
					if _, isNode := getUserValue(state.Get(i)).(*asset.Graph); isNode {
						return s.applyMathFunction(state, key.String())
					}
				}
				return function.GFunction(state)
			}
		}
	})
	state.SetFuncs(library, functions)
}

func (s *script) applyMathFunction(state *glua.LState, name string) int {
	switch name {
	case "abs", "floor", "sqrt", "sin", "cos":
		return s.returnMathNode(state, name, state.Get(1))
	case "min", "max":
		result := state.Get(1)
		for i, count := 2, state.GetTop(); i <= count; i++ {
			s.returnMathNode(state, name, result, state.Get(i))
			result = state.Get(-1)
		}
		return returnValues(state, result)
	}
	raiseOnError(state, fmt.Errorf("math.%s takes numbers, not a node; use an operation of value.math, or compute it in the shader", name))
	return 0
}

func (s *script) returnMathNode(state *glua.LState, operation string, operands ...glua.LValue) int {
	inputs := procgen.Inputs{"operation": operation}
	for i, operand := range operands {
		if number, isNumber := coerceToNumber(operand); isNumber {
			operand = glua.LNumber(number)
		} else if operand == glua.LNil {
			state.RaiseError("attempt to perform arithmetic on a nil value")
		}
		value, err := fromLua(state.Context(), operand, 1)
		raiseOnError(state, err)
		inputs["ab"[i:i+1]] = value
	}
	return s.returnNode(state, "value.math", inputs)
}

func (s *script) indexHandle(state *glua.LState) int {
	graph, _ := getUserValue(state.Get(1)).(*asset.Graph)
	if graph == nil || getOutputKind(graph) != "value" {
		return rejectFieldAccess(state)
	}
	field := state.Get(2).String()
	if !swizzlePattern.MatchString(field) {
		raiseOnError(state, fmt.Errorf("a node of %s has no field %q, expected components such as x or xz", graph.Op, field))
	}
	return s.returnNode(state, "value.swizzle", procgen.Inputs{"value": graph, "components": field})
}
