package loaders

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/shaders"
)

// A shaderFile is what every kind of shader file has: a YAML header with params, followed by WGSL.
type shaderFile struct {
	name string
	// fields contains the header's values by key, as syntax trees, which unlike decoded YAML have line numbers.
	fields map[string]ast.Node
	params []asset.ShaderParam
	code   shaders.Code
}

// readShaderFile reads a file and those that it includes. keys lists what its header may have besides params and metadata.
func readShaderFile(fsys fs.FS, name string, keys ...string) (*shaderFile, error) {
	name, err := textfile.Locate(fsys, name)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(fsys, name)
	if err != nil {
		return nil, err
	}
	header, body := splitShader(text)
	if err := checkHeaderSize(name, header); err != nil {
		return nil, err
	}
	if misplacedKey := headerKey.FindStringIndex(body); misplacedKey != nil && strings.TrimSpace(header) == "" {
		return nil, fmt.Errorf("%s:%d: the header must come first; move the WGSL and any #include below it", name, strings.Count(body[:misplacedKey[0]], "\n")+1)
	}
	f := &shaderFile{name: name}
	if err := f.parseHeader(header, keys); err != nil {
		return nil, err
	}
	f.code, err = shaders.Expand(fsys, name, body)
	return f, err
}

// checkHeaderSize bounds the YAML parser's time, which is quadratic in the nesting depth.
func checkHeaderSize(name, header string) error {
	const maxBytes, maxLineBytes, maxDepth = 32 << 10, 4 << 10, 100
	if len(header) > maxBytes {
		return fmt.Errorf("%s: the header has %d bytes, expected at most %d KiB", name, len(header), maxBytes>>10)
	}
	depth := 0
	for i, line := range strings.Split(header, "\n") {
		for _, c := range line {
			switch c {
			case '[', '{':
				depth++
			case ']', '}':
				depth = max(depth-1, 0)
			}
			if depth > maxDepth || len(line) > maxLineBytes {
				return fmt.Errorf("%s:%d: the header line has %d bytes and nesting depth %d, expected at most %d and %d; give each binding and param a line", name, i+1, len(line), depth, maxLineBytes, maxDepth)
			}
		}
	}
	return nil
}

var headerKey = regexp.MustCompile(`(?m)^(bindings|params|textures):\s*[-[]`)

var blockScalarStart = regexp.MustCompile(`^[\s-]*\w+:\s+[|>][-+]?\s*$`)

var leadingComment = regexp.MustCompile(`(?s)^\s*/\*.*?\*/`)

var wgslStart = regexp.MustCompile(`^\s*(@|/\*|#\s*include\s*["<]|(fn|const|const_assert|struct|var|let|alias|override|enable|requires|diagnostic)[\s<(])|^\w+\s+\w+\s*[({=]`)

// splitShader splits a file into its header and its WGSL. Each keeps the file's line numbers.
func splitShader(text string) (header, body string) {
	if title := leadingComment.FindString(text); title != "" {
		text = strings.Repeat("\n", strings.Count(title, "\n")) + text[len(title):]
	}
	var yaml strings.Builder
	lines, offset, started := 0, 0, false
	blockIndent := -1 // of the key whose block scalar is being read, in which a line may resemble WGSL
	for line := range strings.Lines(text) {
		if indent := len(line) - len(strings.TrimLeft(line, " ")); strings.TrimSpace(line) != "" && (blockIndent < 0 || indent <= blockIndent) {
			if wgslStart.MatchString(line) {
				break
			}
			if blockIndent = -1; blockScalarStart.MatchString(line) {
				blockIndent = indent
			}
		}
		lines, offset = lines+1, offset+len(line)
		content := strings.TrimSpace(line)
		if content == "---" && started {
			break
		}
		if content == "" || content == "---" || strings.HasPrefix(content, "//") || strings.HasPrefix(content, "#") {
			line = "\n"
		} else {
			started = true
		}
		yaml.WriteString(line)
	}
	return yaml.String(), strings.Repeat("\n", lines) + text[offset:]
}
