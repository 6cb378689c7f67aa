package shaders_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/shaders"
)

var files = fstest.MapFS{
	"lib/a.wgsl":  {Data: []byte("#include \"b.wgsl\"\n#include \"top.wgsl\"\nfn a() {}\n")},
	"lib/b.wgsl":  {Data: []byte("\ufefffn b() {}\r\n")},
	"top.wgsl":    {Data: []byte("fn top() {}")},
	"loop/x.wgsl": {Data: []byte("#include \"y.wgsl\"")},
	"loop/y.wgsl": {Data: []byte("\n#include \"../loop/x.wgsl\"")},
}

func ExampleExpand() {
	code, _ := shaders.Expand(files, "main.wgsl", `#include "lib/a.wgsl" // relative to this file, then from the root
#include "lib/b.wgsl"
fn main() {} /* not this:
#include "absent.wgsl" */`)
	for i, line := range strings.Split(strings.TrimSpace(code.Text), "\n") {
		fmt.Println(code.Lines[i], line)
	}
	// Output:
	// lib/b.wgsl:1 fn b() {}
	// top.wgsl:1 fn top() {}
	// lib/a.wgsl:3 fn a() {}
	// main.wgsl:3 fn main() {}
}

func TestIncludeErrors(t *testing.T) {
	for text, expected := range map[string]string{
		`#include "loop/x.wgsl"`:                   "loop/y.wgsl:2: include cycle: loop/x.wgsl includes loop/y.wgsl includes loop/x.wgsl",
		"\n#include \"tpo.wgsl\"":                  `main.wgsl:2: tpo.wgsl: file does not exist; did you mean "top.wgsl"`,
		`#include "../top.wgsl"`:                   "main.wgsl:1: ../top.wgsl: a path must stay inside the asset root",
		`#include <top.wgsl>`:                      `main.wgsl:1: the only directive is #include "file"`,
		`#include "@builtin::system.procgen.grid"`: `did you mean "@builtin::systems.procgen.grid"`,
		"fn f() {}\n/* open\n":                     "main.wgsl:2: this comment is never closed",
	} {
		if _, err := shaders.Expand(files, "main.wgsl", text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %s", text, err, expected)
		}
	}
}
