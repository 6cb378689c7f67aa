package loaders_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders"
)

const (
	shaderHeader = `bindings:
  - { name: P, access: read_write, element: f32, lanes: 3 }
  - name: uv # in block style
    access: read
    element: vec2<f32>
params:
  - { name: tint, type: color, default: [1, 0.5, 1e-2] }
  - { name: on, type: bool, default: true }
  - { name: n, type: int }
`
	shaderBody = "fn f() {}\n"
)

func readShader(text string) (*asset.ComputeShader, error) {
	return loaders.ComputeShader(fstest.MapFS{"a.computeShader": {Data: []byte(text)}}, "a.computeShader")
}

func TestComputeShaderAcceptsTextVariants(t *testing.T) {
	expected := []string{"P true f32 3", "uv false vec2<f32> 0", "tint color [1 0.5 0.01 1]", "on bool [1]", "n int [0]", "fn f() {}"}
	clean := shaderHeader + shaderBody
	for name, text := range map[string]string{
		"clean":         clean,
		"BOM and CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(clean, "\n", "\r"),
		"fenced":        "---\n" + shaderHeader + "---\n" + shaderBody,
		"closed":        shaderHeader + "\n--- \n\n" + shaderBody,
		"commented":     "// Title: a shader\n# more\n\n" + shaderHeader + "// It's the code: f\n/* really */\n" + shaderBody,
		"block comment": "/* Title:\n   a shader */\n" + clean,
		"indented WGSL": shaderHeader + "    " + shaderBody,
		"no last break": strings.TrimSpace(clean),
	} {
		shader, err := readShader(text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var got []string
		for _, b := range shader.Bindings {
			got = append(got, fmt.Sprintf("%s %v %s %d", b.Name, b.Writes, b.Element, b.Lanes))
		}
		for _, p := range shader.Params {
			got = append(got, fmt.Sprintf("%s %s %v", p.Name, p.Type, p.Default))
		}
		if diff := cmp.Diff(expected, append(got, strings.TrimSpace(shader.Code.Text))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestComputeShaderErrorsIncludeLineNumber(t *testing.T) {
	for _, c := range []struct{ from, to, expected string }{
		{"params:", "parms:", `:6: unknown header key "parms"; did you mean "params"`},
		{"lanes", "lane", `:2: unknown binding key "lane"; did you mean "lanes"`},
		{"lanes: 3", "lanes: 2", `:2: "lanes" is 2 with element f32, expected 1 or 3`},
		{"read_write", "readwrite", `:2: unknown access "readwrite"; did you mean "read_write"`},
		{"vec2<f32>", "vec3<f32>", `:5: a Vec3 column binds as packed floats`},
		{"vec2<f32>", "atomic<u32>", `:3: atomic binding "uv" needs`},
		{"    access: read\n", "", `:3: the binding has no "access"`},
		{"name: uv", "name: P", `:3: binding "P" is declared twice`},
		{"name: uv", `name: "a: f32>; b"`, `:3: "a: f32>; b" cannot name a binding`},
		{"type: int", "type: itn", `:9: unknown type "itn"; did you mean "int"`},
		{"type: int", "type: int, default: 0.5", `:9: "n" is of type int`},
		{"1, 0.5, 1e-2", "1, 0.5", `:7: "tint" is of type color, expected 4`},
		{"true", "maybe", `:8: the default "maybe" is not a number`},
		{"lanes: 3 }", "lanes: 3", `the header is not valid YAML`},
		{"true", strings.Repeat("[", 200), `:8: the header line has`},
		{"bindings", "\x00b", `not UTF-8`},
	} {
		_, err := readShader(strings.Replace(shaderHeader, c.from, c.to, 1) + shaderBody)
		if err == nil || !strings.HasPrefix(err.Error(), "a.computeShader") || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("with %q: got %v, expected %s", c.to, err, c.expected)
		}
	}
}

func TestComputeShaderHeaderMustComeFirst(t *testing.T) {
	_, err := readShader("#include \"@builtin::systems.procgen.grid\"\n" + shaderHeader + shaderBody)
	if err == nil || !strings.HasPrefix(err.Error(), "a.computeShader:2: the header must come first") {
		t.Errorf("the error is %v, expected one about the header's position", err)
	}
}

func FuzzComputeShader(f *testing.F) {
	f.Add(shaderHeader + shaderBody)
	f.Add("---\nparams: [{name: &a b, type: !!str vec2, default: *a}]\n---\n#include \"a.computeShader\"\n/* /* */")
	f.Fuzz(func(t *testing.T, text string) {
		shader, err := readShader(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.computeShader") {
				t.Errorf("the error does not name the file: %v", err)
			}
		} else if lines := strings.Count(shader.Code.Text, "\n"); lines != len(shader.Code.Lines) {
			t.Errorf("%d lines have %d origins", lines, len(shader.Code.Lines))
		}
	})
}
