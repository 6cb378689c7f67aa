package lua_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sinew/sinew/systems/procgen/lua"
)

// runScript returns what script prints.
func runScript(script string) (string, error) {
	var output strings.Builder
	_, err := loadScript(script+"\ng.points.grid()", lua.Options{Output: &output, Timeout: 5 * time.Minute})
	return output.String(), err
}

func TestSemanticsMatchLua51(t *testing.T) {
	text, err := os.ReadFile("testdata/semantics.txt")
	if err != nil {
		t.Fatal(err)
	}
	type testCase struct {
		lineNumber       int
		script, expected string
	}
	var cases []testCase
	for i, line := range strings.Split(string(text), "\n") {
		if output, isOutput := strings.CutPrefix(line, "--> "); isOutput {
			cases[len(cases)-1].expected += output + "\n"
		} else if line != "" && !strings.HasPrefix(line, "--") {
			cases = append(cases, testCase{lineNumber: i + 1, script: line})
		}
	}
	if len(cases) == 0 {
		t.Fatal("semantics.txt has no cases")
	}
	// After this prefix, a case's own numbers and strings come from the constant pool.
	var manyConstants strings.Builder
	for i := range 300 {
		fmt.Fprintf(&manyConstants, "_ = %d.125 ", i)
	}
	for _, c := range cases {
		for variant, prefix := range map[string]string{"inline": "", "pooled": manyConstants.String()} {
			if output, err := runScript(prefix + c.script); err != nil || output != c.expected {
				t.Errorf("semantics.txt:%d (%s constants): %s\nprinted %q with error %v, expected %q", c.lineNumber, variant, c.script, output, err, c.expected)
			}
		}
	}
}

func TestNodeCreatedInProtectedCallHasOrigin(t *testing.T) {
	graph, err := loadScript("\npcall(g.points.grid, {})", lua.Options{})
	if err != nil || graph.Origin != "graphs/a.lua:2" {
		t.Errorf("the graph is %+v with error %v, expected the origin graphs/a.lua:2", graph, err)
	}
}

func TestRewrittenFormsReportTheirLine(t *testing.T) {
	for script, expected := range map[string]string{
		"\nlocal x = 'a' .. nil":                              "a.lua:2: attempt to concatenate a nil value",
		"\nreturn {} % 2":                                     "a.lua:2: attempt to perform arithmetic on a table value",
		"local a, b\na.x, b = 1, 2":                           "a.lua:2: attempt to index",
		"\nlocal x = 1e+ ":                                    "a.lua:2: malformed number",
		"\nerror('stop')":                                     "a.lua:2: stop",
		"\nfor i = 1, nil do end":                             "a.lua:2: for statement limit must be a number",
		"\nstring.format('%d', {})":                           "a.lua:2: bad argument #2 to format",
		"local function check() error('bad', 2) end\ncheck()": "a.lua:2: bad",
		"local s = ('x'):rep(3e7)\ns = s .. s .. s .. s .. s .. s .. s .. s .. s .. s": `a.lua:2: "..": the result would be longer than the limit`,
	} {
		if _, err := loadScript(script, lua.Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: the error is %v, expected %q in it", script, err, expected)
		}
	}
}

func TestTimeoutStopsBacktracking(t *testing.T) {
	_, err := loadScript("\nstring.find(('a'):rep(100), ('a*'):rep(30) .. 'b')", lua.Options{Timeout: 200 * time.Millisecond})
	if expected := "a.lua:2: the script was stopped"; err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("the error is %v, expected %q in it", err, expected)
	}
}
