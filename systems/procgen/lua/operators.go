package lua

import (
	"math"
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// arithmeticOperators implement "%", and as the metamethods of strings every operator on them: gopher-lua's own
// conversion reads "010" as octal.
var arithmeticOperators = map[string]glua.LGFunction{
	"__add": newOperator("__add", func(a, b float64) float64 { return a + b }),
	"__sub": newOperator("__sub", func(a, b float64) float64 { return a - b }),
	"__mul": newOperator("__mul", func(a, b float64) float64 { return a * b }),
	"__div": newOperator("__div", func(a, b float64) float64 { return a / b }),
	"__pow": newOperator("__pow", math.Pow),
	"__unm": newOperator("__unm", func(a, _ float64) float64 { return -a }),
	// The conversion rounds the product, which prevents a fused multiply-add.
	"__mod": newOperator("__mod", func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }),
}

func newOperator(event string, apply func(a, b float64) float64) glua.LGFunction {
	return func(state *glua.LState) int {
		left, right := state.Get(1), state.Get(state.GetTop())
		a, isLeftValid := coerceToNumber(left)
		b, isRightValid := coerceToNumber(right)
		if isLeftValid && isRightValid {
			return returnValues(state, glua.LNumber(apply(a, b)))
		}
		invalid := left
		if isLeftValid {
			invalid = right
		}
		return returnValues(state, callMetamethod(state, event, left, right, "perform arithmetic on", invalid))
	}
}

// callMetamethod calls the handler of event in left or else right. Without one, it raises an error that names invalid's type.
func callMetamethod(state *glua.LState, event string, left, right glua.LValue, action string, invalid glua.LValue) glua.LValue {
	for _, operand := range [...]glua.LValue{left, right} {
		if handler := state.GetMetaField(operand, event); handler != glua.LNil && operand.Type() != glua.LTString {
			state.Call(returnValues(state, handler, left, right)-1, 1)
			defer state.Pop(1)
			return state.Get(-1)
		}
	}
	state.RaiseError("attempt to %s a %s value", action, invalid.Type())
	return glua.LNil
}

// concatenate applies ".." to its arguments, from right to left.
func concatenate(state *glua.LState) int {
	result := state.Get(-1)
	for next := state.GetTop() - 1; next >= 1; {
		left := state.Get(next)
		if !glua.LVCanConvToString(left) || !glua.LVCanConvToString(result) {
			invalid := left
			if glua.LVCanConvToString(left) {
				invalid = result
			}
			result = callMetamethod(state, "__concat", left, result, "concatenate", invalid)
			next--
			continue
		}
		last, _ := coerceToString(result)
		parts, length := append(make([]string, 0, 8), last), len(last)
		for ; next >= 1 && glua.LVCanConvToString(state.Get(next)); next-- {
			part := checkString(state, next)
			parts, length = append(parts, part), length+len(part)
		}
		checkLength(state, `".."`, float64(length))
		slices.Reverse(parts)
		result = glua.LString(strings.Join(parts, ""))
	}
	return returnValues(state, result)
}

// coerceLoopBound converts a numeric string, and leaves any other value for the loop to accept or reject.
func coerceLoopBound(state *glua.LState) int {
	if text, isString := state.Get(1).(glua.LString); isString {
		if number, isValid := parseNumber(string(text)); isValid {
			state.Push(glua.LNumber(number))
		}
	}
	return 1
}
