package loaders

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/shaders"
)

var wgslName = regexp.MustCompile(`^(\pL|_[\pL\d])[\pL\d_]*$`)

// Metadata keys describe a shader to people and editors, and do not affect how it runs. They are enumerated, so that a
// misspelt or wrong key, such as "value" for "default", remains an error.
var (
	entryMetadataKeys  = []string{"label", "description", "tooltip"}
	headerMetadataKeys = []string{"name", "label", "description", "version", "author", "category", "tags"}
	paramRangeKeys     = []string{"min", "max", "step"}
)

func (f *shaderFile) parseHeader(text string, keys []string) error {
	file, err := parser.ParseBytes([]byte(text), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		hint := ""
		if strings.Contains(text, "\t") {
			hint = "; indent it with spaces, not tabs"
		} else if strings.ContainsRune(text, '\u00a0') {
			hint = "; replace its no-break spaces (U+00A0) with spaces"
		}
		return fmt.Errorf("%s:%d: the header is not valid YAML: %s%s", f.name, syntax.GetToken().Position.Line, syntax.GetMessage(), hint)
	} else if err != nil {
		return fmt.Errorf("%s: the header is not valid YAML: %w", f.name, err)
	}
	if len(file.Docs) > 1 {
		return fmt.Errorf("%s: the header must be one YAML document", f.name)
	}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil
	}
	if f.fields, err = f.readFields(file.Docs[0].Body, "header", slices.Concat(keys, []string{"params"}, headerMetadataKeys)...); err != nil {
		return err
	}
	return f.forEachEntry(f.fields["params"], f.readParam)
}

func (f *shaderFile) getLine(node ast.Node) shaders.Line {
	return shaders.Line{File: f.name, Number: node.GetToken().Position.Line}
}

func (f *shaderFile) errorf(node ast.Node, format string, args ...any) error {
	return fmt.Errorf("%v: %w", f.getLine(node), fmt.Errorf(format, args...))
}

// readFields returns the values of a mapping whose keys must be among the known ones.
func (f *shaderFile) readFields(node ast.Node, kind string, known ...string) (map[string]ast.Node, error) {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return nil, f.errorf(node, "expected the %s's \"key: value\" pairs (%s)", kind, strings.Join(known, ", "))
	}
	fields := map[string]ast.Node{}
	for _, pair := range mapping.Values {
		key := scalarText(pair.Key)
		if !slices.Contains(known, key) {
			return nil, f.errorf(pair.Key, "%w", textfile.NewUnknownNameError(kind+" key", key, known))
		}
		if _, empty := pair.Value.(*ast.NullNode); !empty {
			fields[key] = pair.Value
		}
	}
	return fields, nil
}

func (f *shaderFile) forEachEntry(node ast.Node, read func(ast.Node) error) error {
	if node == nil {
		return nil
	}
	list, ok := node.(*ast.SequenceNode)
	if !ok && strings.ContainsRune(node.String(), '\u00a0') {
		return f.errorf(node, "expected a list; replace its no-break spaces (U+00A0) with spaces")
	} else if !ok {
		return f.errorf(node, "expected a list, with an entry such as \"- { name: ... }\" on each line")
	}
	for _, entry := range list.Values {
		if err := read(entry); err != nil {
			return err
		}
	}
	return nil
}

// readEntry returns the fields of a binding or param, and its name.
func (f *shaderFile) readEntry(node ast.Node, kind string, required, optional []string) (map[string]ast.Node, string, error) {
	fields, err := f.readFields(node, kind, slices.Concat(required, optional, entryMetadataKeys)...)
	if err != nil {
		return nil, "", err
	}
	for _, key := range required {
		if fields[key] == nil {
			return nil, "", f.errorf(node, "the %s has no %q", kind, key)
		}
	}
	name := scalarText(fields["name"])
	if !wgslName.MatchString(name) {
		return nil, "", f.errorf(node, "%q cannot name a %s: use letters, digits and underscores, a letter first", name, kind)
	}
	return fields, name, nil
}

func (f *shaderFile) readParam(node ast.Node) error {
	fields, name, err := f.readEntry(node, "param", []string{"name", "type"}, append([]string{"default"}, paramRangeKeys...))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(f.params, func(other asset.ShaderParam) bool { return other.Name == name }) {
		return f.errorf(node, "param %q is declared twice", name)
	}
	p := asset.ShaderParam{Name: name, Type: scalarText(fields["type"]), Line: f.getLine(node)}
	value := make([]float64, p.Lanes())
	if p.Type == "mat4" {
		value[0], value[5], value[10], value[15] = 1, 1, 1, 1
	}
	if given := fields["default"]; given != nil {
		if value, err = f.readNumbers("default", given); err != nil {
			return err
		}
	}
	if p.Default, err = p.ConvertValue(value); err != nil {
		return f.errorf(node, "%w", err)
	}
	for _, key := range paramRangeKeys {
		if given := fields[key]; given != nil {
			if _, err := f.readNumbers(key, given); err != nil {
				return err
			}
		}
	}
	f.params = append(f.params, p)
	return nil
}

// readNumbers reads the value of key: a number, a boolean or a list of numbers.
func (f *shaderFile) readNumbers(key string, node ast.Node) ([]float64, error) {
	entries := []ast.Node{node}
	if list, ok := node.(*ast.SequenceNode); ok {
		entries = flattenColumns(list.Values)
	}
	numbers := make([]float64, len(entries))
	for i, entry := range entries {
		if flag, ok := entry.(*ast.BoolNode); ok {
			if flag.Value {
				numbers[i] = 1
			}
			continue
		}
		if infinity, ok := entry.(*ast.InfinityNode); ok { // YAML's .inf, for a range with an open end
			numbers[i] = infinity.Value
			continue
		}
		text := scalarText(entry)
		if hex, err := strconv.ParseUint(text, 0, 32); err == nil && strings.HasPrefix(text, "0x") {
			numbers[i] = float64(hex)
		} else if numbers[i], err = strconv.ParseFloat(text, 64); err != nil {
			return nil, f.errorf(entry, "the %s %q is not a number, true, false or a list such as [0, 1, 0]", key, text)
		}
	}
	return numbers, nil
}

// flattenColumns returns the numbers of a matrix that is written as four lists of four, and any other entries unchanged.
func flattenColumns(entries []ast.Node) (numbers []ast.Node) {
	for _, entry := range entries {
		column, ok := entry.(*ast.SequenceNode)
		if !ok || len(entries) != 4 || len(column.Values) != 4 {
			return entries
		}
		numbers = append(numbers, column.Values...)
	}
	return numbers
}

// scalarText returns a scalar's source text. For any other node it returns the first token, which matches no name.
func scalarText(node ast.Node) string { return node.GetToken().Value }
