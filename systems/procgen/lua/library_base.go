package lua

import (
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// baseFunctions replace those of gopher-lua that differ from Lua 5.1's.
var baseFunctions = map[string]glua.LGFunction{"tonumber": convertToNumber, "tostring": convertToString, "unpack": unpackList, "error": raiseValue}

func convertToNumber(state *glua.LState) int {
	number, isValid := coerceToNumber(state.CheckAny(1))
	if base := checkOptionalInteger(state, 2, 10); base != 10 {
		if base < 2 || base > 36 {
			state.ArgError(2, "base is "+strconv.Itoa(base)+", expected 2 to 36")
		}
		digits := strings.ToLower(strings.Trim(checkString(state, 1), whitespace))
		if base == 16 {
			digits = strings.TrimPrefix(digits, "0x")
		}
		integer, err := strconv.ParseInt(digits, base, 64)
		number, isValid = float64(integer), err == nil
	}
	if !isValid {
		return returnValues(state, glua.LNil)
	}
	return returnValues(state, glua.LNumber(number))
}

func convertToString(state *glua.LState) int {
	return returnValues(state, glua.LString(formatValue(state, state.CheckAny(1))))
}

func unpackList(state *glua.LState) int {
	list := state.CheckTable(1)
	first, last := checkOptionalInteger(state, 2, 1), checkOptionalInteger(state, 3, list.Len())
	for i := first; i <= last; i++ {
		state.Push(list.RawGet(glua.LNumber(i)))
	}
	return max(last-first+1, 0)
}

// raiseValue is Lua's error. It prefixes a message with the line of the Lua function at the given level, if there is one.
func raiseValue(state *glua.LState) int {
	value := state.Get(1)
	if message, isText := coerceToString(value); isText {
		if position := formatPosition(state, checkOptionalInteger(state, 2, 1)); position != "" {
			value = glua.LString(position + ": " + message)
		}
	}
	state.Error(value, 0)
	return 0
}

// formatPosition returns "file:line" for the function at level of the call stack, or "" if it is not a Lua function.
func formatPosition(state *glua.LState, level int) string {
	if frame, exists := state.GetStack(level); exists {
		if _, err := state.GetInfo("Sl", frame, glua.LNil); err == nil && frame.CurrentLine > 0 {
			return frame.Source + ":" + strconv.Itoa(frame.CurrentLine)
		}
	}
	return ""
}
