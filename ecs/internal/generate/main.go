package main

import (
	"bytes"
	"embed"
	"fmt"
	"go/format"
	"log"
	"os"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var templates embed.FS

// variant contains the type parameters of one numbered type, a letter each.
type variant string

// Each writes pattern once for each type parameter, with @ for its name and # for that in lower case.
func (v variant) Each(pattern, separator string) string {
	var parts []string
	for name := range strings.SplitSeq(string(v), "") {
		parts = append(parts, strings.NewReplacer("@", name, "#", strings.ToLower(name)).Replace(pattern))
	}
	return strings.Join(parts, separator)
}

// List is Each with commas.
func (v variant) List(pattern string) string { return v.Each(pattern, ", ") }

// Lines is Each with line breaks.
func (v variant) Lines(pattern string) string { return v.Each(pattern, "\n") }

func main() {
	for _, name := range []string{"maps", "queries"} {
		if err := generate(name); err != nil {
			log.Fatal(err)
		}
	}
}

func generate(name string) error {
	parsed, err := template.ParseFS(templates, name+".tmpl")
	if err != nil {
		return err
	}
	var source bytes.Buffer
	if err := parsed.Execute(&source, []variant{"A", "AB", "ABC", "ABCD", "ABCDE"}); err != nil {
		return err
	}
	formatted, err := format.Source(source.Bytes())
	if err != nil {
		return fmt.Errorf("%s.tmpl: %w", name, err)
	}
	return os.WriteFile(name+"_gen.go", formatted, 0o644)
}
