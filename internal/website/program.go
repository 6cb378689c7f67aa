package website

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const modulePath = "github.com/sinew/sinew"

// A program is a main package to build.
type program struct {
	Name, Doc string
	// arguments name the package to go build.
	arguments []string
}

// runGo runs the go command for GOOS=js, and returns its standard output.
func runGo(ctx context.Context, arguments ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "go", arguments...)
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", arguments[0], err, strings.TrimSpace(stderr.String()))
	}
	return output, nil
}

// listPrograms returns the one main package that patterns match, or if they match several, those that use package window.
func listPrograms(ctx context.Context, patterns []string) ([]program, error) {
	output, err := runGo(ctx, append([]string{"list", "-json=Name,ImportPath,Dir,Doc,Deps"}, patterns...)...)
	if err != nil {
		return nil, err
	}
	var programs, windowed []program
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var listed struct {
			Name, ImportPath, Dir, Doc string
			Deps                       []string
		}
		if err := decoder.Decode(&listed); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		if listed.Name != "main" {
			continue
		}
		p := program{Name: filepath.Base(listed.Dir), Doc: listed.Doc, arguments: []string{listed.ImportPath}}
		if listed.ImportPath == "command-line-arguments" {
			p.arguments = patterns // They are .go files.
		}
		if programs = append(programs, p); !slices.Contains(listed.Deps, modulePath+"/window") {
			continue
		}
		if slices.ContainsFunc(windowed, func(other program) bool { return other.Name == p.Name }) {
			return nil, fmt.Errorf("two programs are in directories named %s, expected a different name for each page of a gallery", p.Name)
		}
		windowed = append(windowed, p)
	}
	if len(programs) > 1 {
		programs = windowed
	}
	if len(programs) == 0 {
		return nil, fmt.Errorf("%s matches no main package that opens a window", strings.Join(patterns, " "))
	}
	return programs, nil
}
