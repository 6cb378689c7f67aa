package lua

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// directivePattern matches what follows "%": flags, width, precision with its point, and verb.
var directivePattern = regexp.MustCompile(`^([-+ #0]*)(\d{0,2})((?:\.\d{0,2})?)([cdiouxXeEfgGqs])`)

var quotedEscapes = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

// A directive is one conversion of C's printf.
type directive struct{ flags, width, precision, verb string }

// formatString implements string.format.
func formatString(state *glua.LState) int {
	var result strings.Builder
	for template, argument := checkString(state, 1), 1; ; {
		literal, rest, hasDirective := strings.Cut(template, "%")
		if result.WriteString(literal); !hasDirective {
			return returnValues(state, glua.LString(result.String()))
		}
		if strings.HasPrefix(rest, "%") {
			result.WriteByte('%')
			template = rest[1:]
			continue
		}
		parts := directivePattern.FindStringSubmatch(rest)
		if parts == nil {
			state.RaiseError("invalid option '%%%.6s' to 'format'", rest)
		}
		argument++
		text := directive{parts[1], parts[2], parts[3], parts[4]}.format(state, argument)
		checkLength(state, "string.format", float64(result.Len()+len(text)))
		result.WriteString(text)
		template = rest[len(parts[0]):]
	}
}

func (d directive) format(state *glua.LState, argument int) string {
	switch d.verb {
	case "q":
		return `"` + quotedEscapes.Replace(checkString(state, argument)) + `"`
	case "c":
		return d.pad(string([]byte{byte(checkInteger(state, argument))}))
	case "s":
		text := formatValue(state, state.CheckAny(argument)) // Any value, as from Lua 5.2 on.
		if d.precision != "" {
			maxLength, _ := strconv.Atoi(d.precision[1:]) // "." alone is 0.
			text = text[:min(len(text), maxLength)]
		}
		return d.pad(text)
	}
	number := checkNumber(state, argument)
	if math.IsInf(number, 0) || math.IsNaN(number) {
		return d.pad(formatNumber(number))
	}
	prefix := "%" + d.flags + d.width
	switch d.verb {
	case "d", "i":
		return fmt.Sprintf(prefix+d.precision+"d", int64(number))
	case "o", "u", "x", "X":
		unsigned := uint64(int64(number))
		if number > 0 {
			unsigned = uint64(number)
		}
		return fmt.Sprintf(prefix+d.precision+strings.Replace(d.verb, "u", "d", 1), unsigned)
	}
	return fmt.Sprintf(prefix+cmp.Or(d.precision, ".6")+d.verb, number)
}

// pad widens text with spaces. It counts bytes, where package fmt counts runes.
func (d directive) pad(text string) string {
	width, _ := strconv.Atoi(d.width) // No width is 0.
	padding := strings.Repeat(" ", max(width-len(text), 0))
	if strings.Contains(d.flags, "-") {
		return text + padding
	}
	return padding + text
}
