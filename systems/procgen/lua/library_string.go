package lua

import (
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// stringFunctions are Lua 5.1's string library. gopher-lua's treats bytes as UTF-8, formats as Go does, and differs in
// its patterns and at the ends of ranges.
var stringFunctions = map[string]glua.LGFunction{
	"byte": getBytes, "char": joinBytes, "sub": getSubstring, "rep": repeatString, "format": formatString,
	"find": findPattern, "match": matchPattern, "gmatch": iterateMatches, "gfind": iterateMatches, "gsub": replaceMatches,
	"lower": newCaseConverter('A', 'a'), "upper": newCaseConverter('a', 'A'),
	"len": func(state *glua.LState) int { return returnValues(state, glua.LNumber(len(checkString(state, 1)))) },
	"reverse": func(state *glua.LState) int {
		text := []byte(checkString(state, 1))
		slices.Reverse(text)
		return returnValues(state, glua.LString(text))
	},
}

// resolveIndex converts a negative index, which counts from the end of text, to one that counts from 1.
func resolveIndex(text string, index int) int {
	if index < 0 {
		return max(len(text)+index+1, 0)
	}
	return index
}

// sliceString returns the bytes of text from first to last, which are Lua's indices.
func sliceString(text string, first, last int) string {
	first, last = max(resolveIndex(text, first), 1), min(resolveIndex(text, last), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func getSubstring(state *glua.LState) int {
	return returnValues(state, glua.LString(sliceString(checkString(state, 1), checkInteger(state, 2), checkOptionalInteger(state, 3, -1))))
}

func getBytes(state *glua.LState) int {
	first := checkOptionalInteger(state, 2, 1)
	text := sliceString(checkString(state, 1), first, checkOptionalInteger(state, 3, first))
	for i := range len(text) {
		state.Push(glua.LNumber(text[i]))
	}
	return len(text)
}

func joinBytes(state *glua.LState) int {
	text := make([]byte, state.GetTop())
	for i := range text {
		code := checkInteger(state, i+1)
		if text[i] = byte(code); int(text[i]) != code {
			state.ArgError(i+1, "the code is "+formatNumber(float64(code))+", expected 0 to 255")
		}
	}
	return returnValues(state, glua.LString(text))
}

func repeatString(state *glua.LState) int {
	text, count := checkString(state, 1), max(checkInteger(state, 2), 0)
	checkLength(state, "string.rep", float64(len(text))*float64(count))
	return returnValues(state, glua.LString(strings.Repeat(text, count)))
}

// newCaseConverter returns a function that maps the 26 letters that start at source to those that start at target.
func newCaseConverter(source, target byte) glua.LGFunction {
	return func(state *glua.LState) int {
		text := []byte(checkString(state, 1))
		for i, c := range text {
			if c-source < 26 {
				text[i] = c - source + target
			}
		}
		return returnValues(state, glua.LString(text))
	}
}

func checkStartOffset(state *glua.LState, subject string) int {
	return min(max(resolveIndex(subject, checkOptionalInteger(state, 3, 1))-1, 0), len(subject))
}

func findPattern(state *glua.LState) int {
	m := newMatcher(state, true)
	offset := checkStartOffset(state, m.subject)
	if pattern := checkString(state, 2); state.ToBool(4) || !strings.ContainsAny(pattern, "^$*+?.([%-") {
		if index := strings.Index(m.subject[offset:], pattern); index >= 0 {
			return returnValues(state, glua.LNumber(offset+index+1), glua.LNumber(offset+index+len(pattern)))
		}
	} else if m.search(offset) {
		return returnValues(state, glua.LNumber(m.start+1), glua.LNumber(m.end)) + m.pushCaptures(0)
	}
	return returnValues(state, glua.LNil)
}

func matchPattern(state *glua.LState) int {
	if m := newMatcher(state, true); m.search(checkStartOffset(state, m.subject)) {
		return m.pushCaptures(1)
	}
	return returnValues(state, glua.LNil)
}

func iterateMatches(state *glua.LState) int {
	m, offset := newMatcher(state, false), 0
	return returnValues(state, state.NewFunction(func(state *glua.LState) int {
		if m.state = state; !m.search(offset) {
			return 0
		}
		offset = max(m.end, m.start+1)
		return m.pushCaptures(1)
	}))
}

func replaceMatches(state *glua.LState) int {
	m := newMatcher(state, true)
	state.CheckTypes(3, glua.LTString, glua.LTNumber, glua.LTTable, glua.LTFunction)
	maxCount := checkOptionalInteger(state, 4, len(m.subject)+1)
	var result strings.Builder
	count, copied := 0, 0
	for offset := 0; count < maxCount && (count == 0 || !m.isAnchored) && m.search(offset); count++ {
		result.WriteString(m.subject[copied:m.start])
		writeReplacement(&result, m, state.Get(3))
		copied, offset = m.end, max(m.end, m.start+1)
	}
	result.WriteString(m.subject[copied:])
	return returnValues(state, glua.LString(result.String()), glua.LNumber(count))
}

func writeReplacement(result *strings.Builder, m *matcher, replacement glua.LValue) {
	state, whole := m.state, m.subject[m.start:m.end]
	write := func(value glua.LValue) {
		text, isValid := coerceToString(value)
		if glua.LVIsFalse(value) {
			text = whole
		} else if !isValid {
			state.RaiseError("invalid replacement value (a %s)", value.Type())
		}
		checkLength(state, "string.gsub", float64(result.Len()+len(text)))
		result.WriteString(text)
	}
	switch replacement.Type() {
	case glua.LTTable:
		write(state.GetTable(replacement, m.getCapture(0)))
	case glua.LTFunction:
		state.Push(replacement)
		state.Call(m.pushCaptures(1), 1)
		write(state.Get(-1))
		state.Pop(1)
	default:
		for template, _ := coerceToString(replacement); template != ""; {
			literal, rest, _ := strings.Cut(template, "%")
			if write(glua.LString(literal)); rest == "" {
				break
			}
			switch escaped := rest[0]; {
			case escaped == '0':
				write(glua.LString(whole))
			case isDigit(escaped):
				write(m.getCapture(int(escaped - '1')))
			default:
				result.WriteByte(escaped)
			}
			template = rest[1:]
		}
	}
}
