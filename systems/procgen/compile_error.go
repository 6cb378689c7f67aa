package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/internal/wgsl"
	"github.com/sinew/sinew/shaders"
)

func (m *module) validateSource(device *gpu.Device, source string) error {
	shader, err := device.NewShader(m.shader.Name, source)
	shader.Release()
	return err
}

// checkArraySizes has the compiler evaluate the array lengths that wgsl.Analyze could not.
func (m *module) checkArraySizes(device *gpu.Device) error {
	if m.SizeCheckText == "" {
		return nil
	}
	shaderErr, ok := errors.AsType[*gpu.ShaderError](m.validateSource(device, m.SizeCheckText))
	if !ok || m.ExplainSizeCheckError(shaderErr.Line, shaderErr.Message) == nil {
		return nil // Compiling the source reports any other error.
	}
	if err := m.validateSource(device, m.UnrewrittenText); err != nil {
		return m.locateError(err)
	}
	return m.ExplainSizeCheckError(shaderErr.Line, shaderErr.Message)
}

// explainCompileError maps err, from compiling the module's Text, to the user's source.
func (m *module) explainCompileError(device *gpu.Device, err error) error {
	shaderErr, ok := errors.AsType[*gpu.ShaderError](err)
	if !ok || m.Text == m.UnrewrittenText {
		return m.locateError(err)
	}
	if err := m.validateSource(device, m.UnrewrittenText); err != nil {
		return m.locateError(err)
	}
	return fmt.Errorf("%s: after its neighbour loops and its && and || were rewritten: %s", m.shader.Name, shaderErr.Message)
}

var reservedName = regexp.MustCompile("[`'](\\w+)[`'] is a reserved keyword|expected function name, found \"(\\w+)\"|cannot use 'var (\\w+)' as call target")

// locateError rewrites a compiler error with the user's file and line.
func (m *module) locateError(err error) error {
	shaderErr, ok := errors.AsType[*gpu.ShaderError](err)
	if !ok {
		return fmt.Errorf("%s: %w", m.shader.Name, err)
	}
	if err := wgsl.CheckHalfPrecision(m.shader.Code); err != nil {
		return err
	}
	if match := reservedName.FindStringSubmatch(shaderErr.Message); match != nil {
		if k := slices.IndexFunc(m.Columns, func(s bindingSlot) bool { return s.Name == strings.Join(match[1:], "") }); k >= 0 {
			b := m.Columns[k]
			return fmt.Errorf("%v: binding %q is a reserved name in WGSL; rename it, and keep the column's name with bind = { other = %[2]q }", b.Line, b.Name)
		}
	}
	message := cmp.Or(m.describeCommonError(shaderErr), shaderErr.Message+m.formatSuggestion(shaderErr))
	if strings.HasSuffix(m.GetWrapperLine(shaderErr.Line), "// entry") {
		return fmt.Errorf("%v: the @compute function's parameters: %s", m.EntryLine, message)
	}
	return m.LocateError(shaderErr.Line, shaderErr.Column, message)
}

// formatSuggestion returns a hint that is based on the header, which the compiler does not see.
func (m *module) formatSuggestion(shaderErr *gpu.ShaderError) string {
	if strings.Contains(shaderErr.Message, "valid destination for a store") || strings.Contains(shaderErr.Message, "store into a read-only") {
		return "; a binding that is written needs \"access: read_write\", and params cannot be written"
	}
	name := wgsl.FindUnknownName(shaderErr.Message)
	switch hint := m.SuggestParam(shaderErr.Message, collectNames(m.Params, func(p asset.ShaderParam) string { return p.Name })); {
	case hint != "" || name == "":
		return hint
	case strings.HasPrefix(name, "zero_grid") && !m.UsesGrid:
		return fmt.Sprintf("; declare the read bindings gcfg, grange and gorder, and #include %q", shaders.GridModule)
	case strings.Contains(m.UnrewrittenText, name+"["):
		names := collectNames(m.Columns, func(c bindingSlot) string { return c.Name })
		return "; the header declares no such binding" + textfile.FormatSuggestion(name, names)
	}
	return ""
}

func (m *module) describeCommonError(shaderErr *gpu.ShaderError) string {
	lines := m.shader.Code.Lines
	if shaderErr.Line < 1 || shaderErr.Line > len(lines) {
		return ""
	}
	if name := wgsl.FindUnknownName(shaderErr.Message); name == "zero_random" || name == "zero_hash" {
		return fmt.Sprintf("%s is not declared; add the line #include \"@builtin::systems.procgen.random\"", name)
	}
	var f32Bindings []string
	for _, c := range m.Columns {
		if c.Element == "f32" {
			f32Bindings = append(f32Bindings, c.Name)
		}
	}
	return wgsl.ExplainScalarIndexing(m.shader.Code, lines[shaderErr.Line-1], shaderErr.Message, f32Bindings)
}
