package shaders

import (
	"embed"
	"fmt"
	"strings"
)

// Files contains the built-in shaders, unexpanded.
//
//go:embed *.wgsl */*
var Files embed.FS

// Source returns the named built-in files as one module, with their includes expanded.
// It panics if one is missing, which is a bug in the caller.
func Source(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, "#include %q\n", name)
	}
	code, err := Expand(Files, "shaders.Source", text.String())
	if err != nil {
		panic("shaders: " + err.Error())
	}
	return code.Text
}
