package shaders

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sinew/sinew/internal/core/textfile"
)

// GridModule is the include that gives a compute shader the neighbour grid.
const GridModule = "@builtin::systems.procgen.grid"

// modules are the built-in files that a user shader may include.
var modules = map[string]string{
	GridModule:                         "procgen/grid.wgsl",
	"@builtin::systems.procgen.random": "procgen/random.wgsl",
}

// Line is a line of a source file, numbered from 1.
type Line struct {
	File   string
	Number int
}

// String returns "file:number".
func (l Line) String() string { return fmt.Sprintf("%s:%d", l.File, l.Number) }

// Code is WGSL with its includes expanded and its comments blanked.
type Code struct {
	Text  string
	Lines []Line // the source location of each line of Text
}

// Expand expands the includes in text, which is the content of the named file of fsys.
func Expand(fsys fs.FS, name, text string) (Code, error) {
	e := expander{included: map[string]bool{name: true}}
	if err := e.expand(fsys, name, text); err != nil {
		return Code{}, err
	}
	return Code{Text: e.text.String(), Lines: e.lines}, nil
}

type expander struct {
	text     strings.Builder
	lines    []Line
	included map[string]bool
	stack    []string // the files being expanded, outermost first
}

var includeLine = regexp.MustCompile(`^\s*#\s*include\s*"([^"]+)"\s*;?\s*$`)

func (e *expander) expand(fsys fs.FS, name, text string) error {
	e.stack = append(e.stack, name)
	defer func() { e.stack = e.stack[:len(e.stack)-1] }()
	stripped, unclosedOffset := blankComments(strings.TrimSuffix(text, "\n"))
	if unclosedOffset >= 0 {
		return fmt.Errorf("%v: this comment is never closed", Line{name, strings.Count(text[:unclosedOffset], "\n") + 1})
	}
	for i, line := range strings.Split(stripped, "\n") {
		location := Line{name, i + 1}
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			match := includeLine.FindStringSubmatch(line)
			if match == nil {
				return fmt.Errorf(`%v: the only directive is #include "file", on a line of its own`, location)
			}
			if err := e.include(fsys, location, match[1]); err != nil {
				return err
			}
			continue
		}
		e.text.WriteString(strings.TrimRight(line, " \r") + "\n")
		e.lines = append(e.lines, location)
	}
	return nil
}

func (e *expander) include(fsys fs.FS, location Line, target string) error {
	if strings.HasPrefix(location.File, "@") {
		fsys = Files
	}
	name, text, err := resolveInclude(fsys, location.File, target)
	if err != nil {
		return fmt.Errorf("%v: %w", location, err)
	}
	if first := slices.Index(e.stack, name); first >= 0 {
		chain := strings.Join(e.stack[first:], " includes ")
		return fmt.Errorf("%v: include cycle: %s includes %s; move what they share into a file of its own", location, chain, name)
	}
	if e.included[name] {
		return nil
	}
	e.included[name] = true
	return e.expand(fsys, name, text)
}

// resolveInclude returns the name and text of the file that the file named from includes as target.
func resolveInclude(fsys fs.FS, from, target string) (name, text string, err error) {
	if strings.HasPrefix(target, "@") {
		file, ok := modules[target]
		if !ok {
			return "", "", textfile.NewUnknownNameError("built-in module", target, textfile.GetSortedKeys(modules))
		}
		text, err = textfile.Read(Files, file)
		return target, text, err
	}
	name = ResolvePath(fsys, from, target)
	text, err = textfile.Read(fsys, name)
	return name, text, err
}

// ResolvePath returns the name of the file that the file named from refers to as target: beside it, or else at the root.
func ResolvePath(fsys fs.FS, from, target string) string {
	target = strings.ReplaceAll(target, `\`, "/")
	relativePath := path.Join(path.Dir(from), target)
	if _, err := fs.Stat(fsys, relativePath); errors.Is(err, fs.ErrNotExist) {
		if _, err := fs.Stat(fsys, path.Clean(target)); err == nil {
			return path.Clean(target)
		}
	}
	return relativePath
}

// blankComments returns WGSL with its comments replaced by spaces, which preserves offsets and line numbers.
// It also returns the offset of a comment that is never closed, or -1.
func blankComments(text string) (stripped string, unclosedOffset int) {
	out := []byte(text)
	depth, inLineComment := 0, false
	for i := 0; i < len(text); i++ {
		pair := text[i:min(i+2, len(text))]
		switch {
		case text[i] == '\n':
			inLineComment = false
		case inLineComment || (depth == 0 && pair == "//"):
			inLineComment, out[i] = true, ' '
		case pair == "/*" || (depth > 0 && pair == "*/"):
			if depth == 0 {
				unclosedOffset = i
			}
			if pair == "/*" {
				depth++
			} else {
				depth--
			}
			out[i], out[i+1] = ' ', ' '
			i++
		case depth > 0:
			out[i] = ' '
		}
	}
	if depth == 0 {
		unclosedOffset = -1
	}
	return string(out), unclosedOffset
}
