package loaders

import (
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/goccy/go-yaml/ast"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/internal/wgsl"
	"github.com/sinew/sinew/shaders"
)

// MaterialShader reads a .materialShader file, a YAML header followed by WGSL, and its includes and textures. The WGSL is
// compiled when it is first drawn. Of the options, only [MemoryLimit] applies, to each texture.
func MaterialShader(fsys fs.FS, name string, options ...Option) (*asset.MaterialShader, error) {
	f, err := readShaderFile(fsys, name, "textures", "maxDisplacement")
	if err != nil {
		return nil, err
	}
	analysis, err := wgsl.AnalyzeMaterial(f.name, f.code)
	if err != nil {
		return nil, err
	}
	shader, err := f.createRenderShader(fsys, options)
	if err != nil {
		return nil, err
	}
	shader.AnimatesCoverage, shader.AnimatesAlpha = analysis.AnimatesCoverage, analysis.AnimatesAlpha
	if shader.MaxDisplacement, err = f.readMaxDisplacement(analysis); err != nil {
		return nil, err
	}
	return shader, nil
}

// createRenderShader returns the fields that material shaders and post shaders share, and reads their textures.
func (f *shaderFile) createRenderShader(fsys fs.FS, options []Option) (*asset.MaterialShader, error) {
	componentCount := 0
	for i := range f.params {
		if f.params[i].Type == "mat4" {
			return nil, fmt.Errorf("%v: param %q is a mat4, which only a compute shader takes; declare a vec4 for each column", f.params[i].Line, f.params[i].Name)
		}
		if componentCount += f.params[i].Lanes(); componentCount > asset.MaxShaderComponents {
			return nil, fmt.Errorf("%v: the params up to %q have %d components, expected at most %d", f.params[i].Line, f.params[i].Name, componentCount, asset.MaxShaderComponents)
		}
	}
	shader := &asset.MaterialShader{Name: f.name, Params: f.params, Code: f.code}
	if err := f.forEachEntry(f.fields["textures"], func(node ast.Node) error { return f.readTexture(&shader.Textures, node, fsys, options) }); err != nil {
		return nil, err
	}
	return shader, nil
}

func (f *shaderFile) readMaxDisplacement(analysis *wgsl.Material) (float32, error) {
	node := f.fields["maxDisplacement"]
	line, displaces := analysis.Functions[wgsl.DisplaceVertex]
	switch {
	case node == nil && displaces:
		return 0, fmt.Errorf("%v: culling needs the longest offset of %s; add it to the header in metres, as in \"maxDisplacement: 0.5\"", line, wgsl.DisplaceVertex)
	case node == nil:
		return 0, nil
	}
	numbers, err := f.readNumbers("maxDisplacement", node)
	if err != nil || len(numbers) != 1 || !(numbers[0] >= 0 && numbers[0] <= math.MaxFloat32) {
		return 0, f.errorf(node, "maxDisplacement is %s, expected a finite number of metres, at least 0", node)
	}
	return float32(numbers[0]), nil
}

// textureOptions lists the values of each option of a texture, with the default first. Those of wrap follow asset.Wrap.
var textureOptions = map[string][]string{
	"colorSpace": {"srgb", "linear"},
	"filter":     {"linear", "nearest"},
	"wrap":       {"repeat", "clamp", "mirror"},
}

func (f *shaderFile) readTexture(textures *[]asset.ShaderTexture, node ast.Node, fsys fs.FS, options []Option) error {
	keys := textfile.GetSortedKeys(textureOptions)
	fields, name, err := f.readEntry(node, "texture", []string{"name"}, append([]string{"file"}, keys...))
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(*textures, func(other asset.ShaderTexture) bool { return other.Name == name }):
		return f.errorf(node, "texture %q is declared twice", name)
	case len(*textures) == asset.MaxShaderTextures:
		return f.errorf(node, "texture %q is over the limit of %d textures", name, asset.MaxShaderTextures)
	}
	selected := map[string]int{}
	for _, key := range keys {
		if given := fields[key]; given != nil {
			if selected[key] = slices.Index(textureOptions[key], scalarText(given)); selected[key] < 0 {
				return f.errorf(given, "%w", textfile.NewUnknownNameError(key, scalarText(given), textureOptions[key]))
			}
		}
	}
	wrap, nearest := asset.Wrap(selected["wrap"]), selected["filter"] == 1
	texture := asset.ShaderTexture{
		Name: name, Linear: selected["colorSpace"] == 1, Line: f.getLine(node),
		Sampler: asset.Sampler{WrapU: wrap, WrapV: wrap, NearestMag: nearest, NearestMin: nearest, NearestMip: nearest},
	}
	if file := fields["file"]; file != nil {
		if texture.Texture, err = Texture(fsys, shaders.ResolvePath(fsys, f.name, scalarText(file)), options...); err != nil {
			return f.errorf(file, "texture %q: %w", name, err)
		}
	}
	*textures = append(*textures, texture)
	return nil
}
