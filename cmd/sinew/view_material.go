package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
)

// A materialSubject draws another subject with a material shader.
type materialSubject struct {
	subject
	shader  *asset.MaterialShader
	values  map[string]any
	seconds float64

	watcher *fileWatcher[*asset.MaterialShader] // nil with --out
	// reloadErr is the error of the last reload, if that failed.
	reloadErr error
}

// openMaterial reads --material, and then calls open for the subject to draw with it.
func (c *viewCmd) openMaterial(open func() (subject, error)) (_ subject, err error) {
	s := &materialSubject{seconds: max(c.Time, 0)}
	if s.values, err = c.parseArgs(); err != nil {
		return nil, err
	}
	if c.Out != "" {
		s.shader, err = c.loadMaterial(os.DirFS)
	} else {
		s.watcher, s.shader, err = watchFiles(c.loadMaterial)
	}
	if err != nil {
		return nil, err
	}
	if isGraph(c.File) { // The graph takes the values that are not for the shader.
		names := s.shader.GetParamNames()
		maps.DeleteFunc(s.values, func(name string, _ any) bool { return !slices.Contains(names, name) })
		c.Set = slices.DeleteFunc(c.Set, func(pair string) bool {
			name, _, _ := strings.Cut(pair, "=")
			return slices.Contains(names, strings.TrimSpace(name))
		})
	}
	s.subject, err = open()
	return s, err
}

// loadMaterial reads the shader from the directory that open returns: --assets if that contains it, or else its own.
func (c *viewCmd) loadMaterial(open func(dir string) fs.FS) (*asset.MaterialShader, error) {
	root, name := filepath.Dir(c.Material), filepath.Base(c.Material)
	if relative, err := filepath.Rel(c.Assets, c.Material); c.Assets != "" && err == nil && filepath.IsLocal(relative) {
		root, name = c.Assets, relative
	}
	return loaders.MaterialShader(open(root), name, c.getLoadOptions()...)
}

// parseNumbers converts a value of --set: a number, a boolean, or numbers that are separated by commas.
func parseNumbers(value any) (numbers []float64, err error) {
	if flag, ok := value.(bool); ok {
		return []float64{map[bool]float64{true: 1}[flag]}, nil
	}
	for text := range strings.SplitSeq(strings.Trim(fmt.Sprint(value), "[] "), ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil, fmt.Errorf("the value is %q, expected a number, true, false or a list such as 0,1,0", value)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// apply gives the subject shader with the values of --set, unless either has an error.
func (s *materialSubject) apply(v *viewer, shader *asset.MaterialShader) error {
	custom := components.CustomShader{Shader: shader}
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		numbers, err := parseNumbers(s.values[name])
		if err == nil {
			err = custom.Set(name, numbers...)
		}
		if err != nil {
			return fmt.Errorf("--set %s: %w", name, err)
		}
	}
	if err := v.engine.Renderer().CompileMaterialShader(shader); err != nil {
		return err
	}
	s.getMaterial().Custom = custom
	return nil
}

func (s *materialSubject) initCamera(v *viewer) error {
	if err := s.apply(v, s.shader); err != nil {
		return err
	}
	// An empty frame advances the shader's time to --time.
	if err := v.engine.Frame(s.seconds); err != nil {
		return err
	}
	return s.subject.initCamera(v)
}

func (s *materialSubject) add(v *viewer) error {
	if s.watcher != nil {
		s.watcher.reload(&s.reloadErr, func(shader *asset.MaterialShader) error { return s.apply(v, shader) })
	}
	return s.subject.add(v)
}

func (s *materialSubject) formatCaption() string {
	return s.subject.formatCaption() + formatReloadError(s.reloadErr)
}
