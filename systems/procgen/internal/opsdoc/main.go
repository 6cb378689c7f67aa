package main

import (
	"bytes"
	_ "embed"
	"log"
	"os"
	"text/template"

	"github.com/sinew/sinew/systems/procgen"
)

//go:embed ops.md.tmpl
var page string

func main() {
	ops, err := procgen.SearchNodes("", "")
	if err != nil {
		log.Fatal(err)
	}
	var text bytes.Buffer
	if err := template.Must(template.New("ops").Parse(page)).Execute(&text, ops); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], text.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
