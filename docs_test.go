package sinew_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A page's Go snippets are cut from code that compiles, so that they cannot go stale.
func TestSnippetsComeFromCode(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for page, sources := range map[string][]string{
		"docs/scene.md":            {"scene_example_test.go"},
		"docs/animation.md":        {"example_test.go"},
		"docs/armies.md":           {"examples/army/main.go"},
		"docs/cameras.md":          {"cameras_example_test.go"},
		"docs/collision.md":        {"collision_example_test.go"},
		"docs/particles.md":        {"systems/procgen/particles_example_test.go"},
		"docs/procgen.md":          {"systems/procgen/example_test.go"},
		"docs/material-shaders.md": {"components/custom_shader_test.go"},
		"docs/embedding.md":        {"examples/*/*.go", "lifecycle_linux_test.go"},
	} {
		var code string
		for _, pattern := range sources {
			for _, file := range must(filepath.Glob(pattern)) {
				code += squeeze(string(must(os.ReadFile(file))))
			}
		}
		snippets := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile(page))), -1)
		for _, snippet := range snippets {
			if !strings.Contains(code, squeeze(snippet[1])) {
				t.Errorf("%s has a snippet that is not in %s:\n%s", page, sources, snippet[1])
			}
		}
		if len(snippets) == 0 {
			t.Errorf("%s has no snippets", page)
		}
	}
}

// An example is for copying into another module, which could not import an internal package.
func TestEmbeddingExamplesImportOnlyPublicPackages(t *testing.T) {
	fileCount := 0
	err := filepath.WalkDir("examples", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		fileCount++
		for _, spec := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)).Imports {
			if slices.Contains(strings.Split(strings.Trim(spec.Path.Value, `"`), "/"), "internal") {
				t.Errorf("%s imports %s, expected only public packages", path, spec.Path.Value)
			}
		}
		return nil
	})
	if err != nil || fileCount == 0 {
		t.Errorf("found %d example files with the error %v, expected at least 1", fileCount, err)
	}
	if !regexp.MustCompile(`\.\./examples/\w+/`).Match(must(os.ReadFile("docs/embedding.md"))) {
		t.Error("docs/embedding.md links to no example")
	}
}

func TestLinksResolve(t *testing.T) {
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\w -]`)
	for _, page := range append(must(filepath.Glob("docs/*.md")), "README.md") {
		for _, parts := range link.FindAllStringSubmatch(code.ReplaceAllString(string(must(os.ReadFile(page))), ""), -1) {
			target := page
			if parts[1] != "" {
				target = filepath.Join(filepath.Dir(page), parts[1])
			}
			_, err := os.Stat(target)
			found := err == nil
			if found && parts[2] != "" {
				found = slices.ContainsFunc(heading.FindAllStringSubmatch(string(must(os.ReadFile(target))), -1), func(title []string) bool {
					return parts[2] == "#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")
				})
			}
			if !found {
				t.Errorf("%s links to %s%s, which is not there", page, parts[1], parts[2])
			}
		}
	}
}
