package template

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	standard "text/template"
)

type column struct {
	Name    string
	Writes  bool
	Lengths []int
}

type header struct{ Size float32 }

type module struct {
	*header
	Columns, Empty []column
	Cache, Missing *column
	Count, Zero    int
}

func (module) GetName() string { return "module" }

func execute(text string, functions Functions, data any) string {
	return Parse(fstest.MapFS{"a/b.tmpl": {Data: []byte(text)}}, functions, "a/b.tmpl").Execute("b.tmpl", data)
}

func TestExecuteMatchesTextTemplate(t *testing.T) {
	columns := []column{{"P", true, []int{3, 4}}, {"age", false, nil}}
	data := &module{header: &header{0.25}, Columns: columns, Empty: columns[:0], Cache: &columns[0], Count: 3}
	functions := Functions{"getName": func(c column, suffix string) string { return c.Name + suffix }}
	for _, text := range []string{
		`a {{.Count}} {{- " b" -}} {{.Size}} {{printf "%e" .Size}} {{.Cache.Name}}{{/* comment */}}`,
		`{{if .Empty}}1{{else if .Missing}}2{{else if .Zero}}3{{else if .Columns}}4{{end}}{{if not .Cache.Writes}}5{{end}}`,
		`{{with .Cache}}{{.Name}}{{$.Count}}{{end}}{{with .Missing}}1{{else}}{{.Count}}{{end}}`,
		`{{range .Columns}}{{range $i, $n := .Lengths}}{{$i}}:{{$n}}:{{.}} {{else}}{{.Name}}{{end}}{{end}}`,
		`{{range $k := .Count}}{{$k}}{{.}}{{end}}{{range .Zero}}1{{else}}2{{end}}{{range 2}}{{index $.Cache.Lengths .}}{{end}}`,
		`{{$x := "a"}}{{range .Columns}}{{$y := 1}}{{if .Writes}}{{$x = print $x .Name 2}}{{$y := 2}}{{end}}{{$y}}{{end}}{{$x}}`,
		`{{or (eq .Count 2) (ge .Count 3)}} {{or (eq .Cache.Name "Q") (ge .Zero 1)}} {{slice "xyzw" 0 .Count}}`,
		`{{define "c"}}{{getName $ "!"}}{{end}}{{range .Columns}}{{template "c" .}}{{$.Count}}{{end}}`,
	} {
		var expected strings.Builder
		if err := standard.Must(standard.New("").Funcs(functions).Parse(text)).Execute(&expected, data); err != nil {
			t.Fatal(err)
		}
		if actual := execute(text, functions, data); actual != expected.String() {
			t.Errorf("%s gives %q, expected %q", text, actual, expected.String())
		}
	}
}

func TestUnsupportedSyntaxPanics(t *testing.T) {
	for text, expected := range map[string]string{
		`{{.GetName}}`:                "no field GetName",
		`{{.Count | print}}`:          "not supported",
		`{{.Count 1}}`:                "not supported",
		`{{range 2}}{{break}}{{end}}`: "not supported",
		`{{len .Columns}}`:            `"len" not defined`,
		`{{template "c" .}}`:          `"c" is not defined`,
	} {
		func() {
			defer func() {
				if message := fmt.Sprint(recover()); !strings.Contains(message, expected) {
					t.Errorf("%s panics with %q, expected it to contain %q", text, message, expected)
				}
			}()
			execute(text, nil, module{})
		}()
	}
}
