package template

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"text/template/parse"
)

// Functions contains Go functions of one result, by their names in a template.
type Functions = map[string]any

var builtins = Functions{
	"eq":     func(a, b any) bool { return a == b },
	"ge":     func(a, b int) bool { return a >= b },
	"not":    func(a bool) bool { return !a },
	"or":     func(operands ...bool) bool { return slices.Contains(operands, true) },
	"index":  func(list any, index int) any { return reflect.ValueOf(list).Index(index).Interface() },
	"slice":  func(text string, start, end int) string { return text[start:end] },
	"print":  fmt.Sprint,
	"printf": fmt.Sprintf,
}

// A Set contains templates by name: each file's base name, and those that the files define.
type Set struct {
	trees     map[string]*parse.Tree
	functions Functions
}

// Parse reads the templates at these paths in files.
func Parse(files fs.FS, functions Functions, paths ...string) *Set {
	s := &Set{trees: map[string]*parse.Tree{}, functions: maps.Clone(builtins)}
	maps.Copy(s.functions, functions)
	for _, filePath := range paths {
		text, err := fs.ReadFile(files, filePath)
		if err == nil {
			_, err = parse.New(path.Base(filePath)).Parse(string(text), "", "", s.trees, s.functions)
		}
		if err != nil {
			panic(err)
		}
	}
	return s
}

// Execute returns the text of the named template for data. It is safe for concurrent use.
func (s *Set) Execute(name string, data any) string {
	e := executor{Set: s}
	e.executeTemplate(name, reflect.ValueOf(data))
	return e.output.String()
}
