package lua

import (
	"errors"
	"math"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// whitespace is the characters for which C's isspace is true.
const whitespace = " \t\n\v\f\r"

// parseNumber reads a decimal or hexadecimal number as Lua 5.1 does, through C's strtod.
func parseNumber(text string) (value float64, isValid bool) {
	text = strings.Trim(text, whitespace)
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0" // Go requires the exponent of a hexadecimal float.
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(text, "_")
}

// formatNumber writes value as Lua 5.1 does, with C's "%.14g".
func formatNumber(value float64) string {
	switch {
	case math.IsNaN(value):
		return "nan"
	case math.IsInf(value, 1):
		return "inf"
	case math.IsInf(value, -1):
		return "-inf"
	}
	return strconv.FormatFloat(value, 'g', 14, 64)
}

func coerceToNumber(value glua.LValue) (number float64, isValid bool) {
	switch v := value.(type) {
	case glua.LNumber:
		return float64(v), true
	case glua.LString:
		return parseNumber(string(v))
	}
	return 0, false
}

func coerceToString(value glua.LValue) (text string, isValid bool) {
	switch v := value.(type) {
	case glua.LNumber:
		return formatNumber(float64(v)), true
	case glua.LString:
		return string(v), true
	}
	return "", false
}

// formatValue implements tostring.
func formatValue(state *glua.LState, value glua.LValue) string {
	if text, isValid := coerceToString(value); isValid {
		return text
	}
	return state.ToStringMeta(value).String()
}

func checkString(state *glua.LState, argument int) string {
	text, isValid := coerceToString(state.Get(argument))
	if !isValid {
		state.TypeError(argument, glua.LTString)
	}
	return text
}

func checkNumber(state *glua.LState, argument int) float64 {
	number, isValid := coerceToNumber(state.Get(argument))
	if !isValid {
		state.TypeError(argument, glua.LTNumber)
	}
	return number
}

// checkInteger truncates an argument, and clamps it so that the conversion is the same on every processor.
func checkInteger(state *glua.LState, argument int) int {
	const limit = min(1<<53, math.MaxInt/2)
	if number := checkNumber(state, argument); !math.IsNaN(number) {
		return int(min(max(number, -limit), limit))
	}
	return 0
}

func checkOptionalInteger(state *glua.LState, argument, defaultValue int) int {
	if state.Get(argument) == glua.LNil {
		return defaultValue
	}
	return checkInteger(state, argument)
}

func returnValues(state *glua.LState, values ...glua.LValue) int {
	for _, value := range values {
		state.Push(value)
	}
	return len(values)
}
