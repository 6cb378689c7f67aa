package loaders

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
)

// ComputeShader reads a .computeShader file, a YAML header followed by WGSL, and its includes and textures.
// The WGSL itself is checked when a graph first runs it.
func ComputeShader(fsys fs.FS, name string) (*asset.ComputeShader, error) {
	f, err := readShaderFile(fsys, name, "bindings", "textures")
	if err != nil {
		return nil, err
	}
	shader := &asset.ComputeShader{Name: f.name, Params: f.params, Code: f.code}
	if err := f.forEachEntry(f.fields["bindings"], func(node ast.Node) error { return f.readBinding(shader, node) }); err != nil {
		return nil, err
	}
	if err := f.forEachEntry(f.fields["textures"], func(node ast.Node) error { return f.readTexture(&shader.Textures, node, fsys, nil) }); err != nil {
		return nil, err
	}
	for _, t := range shader.Textures {
		if slices.ContainsFunc(shader.Bindings, func(b asset.ShaderBinding) bool { return b.Name == t.Name }) ||
			slices.ContainsFunc(shader.Params, func(p asset.ShaderParam) bool { return p.Name == t.Name }) {
			return nil, fmt.Errorf("%v: texture %q has the name of a binding or a param, expected a name of its own", t.Line, t.Name)
		}
	}
	return shader, nil
}

var (
	shaderElements = []string{"f32", "vec2<f32>", "vec4<f32>", "u32", "i32", "atomic<u32>", "atomic<i32>"}
	elementAliases = map[string]string{"vec2f": "vec2<f32>", "vec4f": "vec4<f32>"}
)

func (f *shaderFile) readBinding(shader *asset.ComputeShader, node ast.Node) error {
	fields, name, err := f.readEntry(node, "binding", []string{"name", "access", "element"}, []string{"lanes"})
	if err != nil {
		return err
	}
	access, element := scalarText(fields["access"]), strings.ReplaceAll(scalarText(fields["element"]), " ", "")
	if full, ok := elementAliases[element]; ok {
		element = full
	}
	b := asset.ShaderBinding{Name: name, Writes: access == "read_write", Element: element, Line: f.getLine(node)}
	switch {
	case slices.ContainsFunc(shader.Bindings, func(other asset.ShaderBinding) bool { return other.Name == name }):
		return f.errorf(node, "binding %q is declared twice", name)
	case name == "params":
		return f.errorf(node, "a binding cannot be named \"params\", which is the shader's uniforms")
	case access != "read" && access != "read_write":
		return f.errorf(fields["access"], "%w", textfile.NewUnknownNameError("access", access, []string{"read", "read_write"}))
	case strings.HasPrefix(element, "vec3"):
		return f.errorf(fields["element"], "a Vec3 column binds as packed floats: write \"element: f32, lanes: 3\" and read %s[i * 3u + k]", name)
	case !slices.Contains(shaderElements, element):
		return f.errorf(fields["element"], "%w", textfile.NewUnknownNameError("element", element, shaderElements))
	case strings.HasPrefix(element, "atomic") && !b.Writes:
		return f.errorf(node, "atomic binding %q needs \"access: read_write\"", name)
	}
	if lanes := fields["lanes"]; lanes != nil {
		if b.Lanes, _ = strconv.Atoi(scalarText(lanes)); element != "f32" || (b.Lanes != 1 && b.Lanes != 3) {
			return f.errorf(lanes, "\"lanes\" is %s with element %s, expected 1 or 3 with f32; for 2 or 4 use vec2<f32> or vec4<f32>", scalarText(lanes), element)
		}
	}
	shader.Bindings = append(shader.Bindings, b)
	return nil
}
