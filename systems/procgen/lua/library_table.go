package lua

import (
	"sort"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// tableFunctions replace those of gopher-lua that differ from Lua 5.1's.
var tableFunctions = map[string]glua.LGFunction{"concat": joinList, "remove": removeItem, "sort": sortList, "maxn": findMaxIndex}

func joinList(state *glua.LState) int {
	list, separator := state.CheckTable(1), ""
	if state.Get(2) != glua.LNil {
		separator = checkString(state, 2)
	}
	var parts []string
	length := 0.0
	for i, last := checkOptionalInteger(state, 3, 1), checkOptionalInteger(state, 4, list.Len()); i <= last; i++ {
		item := list.RawGet(glua.LNumber(i))
		part, isValid := coerceToString(item)
		if !isValid {
			state.RaiseError("invalid value (%s) at index %d in table for 'concat'", item.Type(), i)
		}
		parts, length = append(parts, part), length+float64(len(part)+len(separator))
	}
	checkLength(state, "table.concat", length)
	return returnValues(state, glua.LString(strings.Join(parts, separator)))
}

func removeItem(state *glua.LState) int {
	list := state.CheckTable(1)
	length := list.Len()
	if index := checkOptionalInteger(state, 2, length); index >= 1 && index <= length {
		return returnValues(state, list.Remove(index))
	}
	return 0
}

// sortList sorts the items up to the list's length. gopher-lua includes the slots of items that were set to nil.
func sortList(state *glua.LState) int {
	list, isLess := state.CheckTable(1), state.LessThan
	if comparator := state.OptFunction(2, nil); comparator != nil {
		isLess = func(a, b glua.LValue) bool {
			state.Call(returnValues(state, comparator, a, b)-1, 1)
			defer state.Pop(1)
			return state.ToBool(-1)
		}
	}
	items := make([]glua.LValue, list.Len())
	for i := range items {
		items[i] = list.RawGetInt(i + 1)
	}
	sort.Slice(items, func(i, j int) bool { return isLess(items[i], items[j]) })
	for i, item := range items {
		list.RawSetInt(i+1, item)
	}
	return 0
}

func findMaxIndex(state *glua.LState) int {
	var maxIndex glua.LNumber
	state.CheckTable(1).ForEach(func(key, _ glua.LValue) {
		if index, isNumber := key.(glua.LNumber); isNumber {
			maxIndex = max(maxIndex, index)
		}
	})
	return returnValues(state, maxIndex)
}
