package wgsl

import (
	"slices"
	"strings"
)

// IndexFunctionPrefix and a binding's name are the function that [MapIndices] calls.
const IndexFunctionPrefix = "zero_index_"

// MapIndices returns text, which has balanced brackets, with each index into one of bindings passed as a u32 through a
// function for the caller to define. It reports false if a binding's name has any other use, such as for a local variable.
func MapIndices(text string, bindings []string) (mapped string, ok bool) {
	var out strings.Builder
	var isMapped []bool // for each open square bracket
	copied, previous, followsBinding := 0, "", false
	insert := func(offset int, insertion string) {
		out.WriteString(text[copied:offset] + insertion)
		copied = offset
	}
	for _, span := range tokenPattern.FindAllStringIndex(text, -1) {
		token := text[span[0]:span[1]]
		switch {
		case token == "\n":
			continue
		case token == "[":
			if isMapped = append(isMapped, followsBinding); followsBinding {
				insert(span[1], IndexFunctionPrefix+previous+"(u32(")
			}
		case followsBinding:
			return "", false
		case token == "]":
			if isMapped[len(isMapped)-1] {
				insert(span[0], "))")
			}
			isMapped = isMapped[:len(isMapped)-1]
		}
		previous, followsBinding = token, previous != "." && slices.Contains(bindings, token)
	}
	return out.String() + text[copied:], true
}
