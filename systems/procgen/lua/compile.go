package lua

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// compile returns the bytecode of a script, which only state may run.
func compile(state *glua.LState, name, text string) (*glua.FunctionProto, error) {
	if strings.HasPrefix(text, "#!") {
		text = "--" + text
	}
	tree, err := parse.Parse(strings.NewReader(text), name)
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		return nil, formatSyntaxError(name, text, syntax)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// The compiler recurses, and a stack overflow would end the process. A level of Lua is about three of its tree.
	const maxNestingDepth = 1000
	if exceedsDepth(reflect.ValueOf(tree), 3*maxNestingDepth) {
		return nil, fmt.Errorf("%s: blocks, tables or expressions are nested more than about %d deep", name, maxNestingDepth)
	}
	r := rewriter{constants: newConstantPool(state)}
	if r.rewriteBlock(tree); r.err != nil {
		return nil, fmt.Errorf("%s:%w", name, r.err)
	}
	chunk, err := glua.Compile(tree, name)
	if compileErr, ok := errors.AsType[*glua.CompileError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", name, compileErr.Line, compileErr.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r.constants.link(chunk)
	return chunk, nil
}

func formatSyntaxError(name, text string, syntax *parse.Error) error {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if syntax.Pos.Line < 1 || syntax.Pos.Line > len(lines) {
		return fmt.Errorf("%s:%d: %s at the end of the file; a bracket, quote or \"end\" is missing", name, len(lines), syntax.Message)
	}
	if token := syntax.Token; len(token) == 1 && token[0] > unicode.MaxASCII { // the first byte of a character
		for _, c := range lines[syntax.Pos.Line-1] {
			if string(c)[0] == token[0] {
				return fmt.Errorf("%s:%d: the character %#U is not valid in Lua; replace it with an ASCII character", name, syntax.Pos.Line, c)
			}
		}
	}
	return fmt.Errorf("%s:%d: %s near %q", name, syntax.Pos.Line, syntax.Message, syntax.Token)
}

func exceedsDepth(v reflect.Value, limit int) bool {
	children, child := 0, v.Field
	switch kind := v.Kind(); {
	case limit < 0:
		return true
	case kind == reflect.Interface || kind == reflect.Pointer:
		return exceedsDepth(v.Elem(), limit-1)
	case kind == reflect.Struct:
		children = v.NumField()
	case kind == reflect.Slice:
		children, child = v.Len(), v.Index
	}
	for i := range children {
		if exceedsDepth(child(i), limit-1) {
			return true
		}
	}
	return false
}
