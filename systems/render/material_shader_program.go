package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/template"
	"github.com/sinew/sinew/internal/wgsl"
	"github.com/sinew/sinew/shaders"
)

// A shaderProgram is the valid WGSL of a material shader. Its scope contains its modules and pipelines.
type shaderProgram struct {
	resourceScope
	*wgsl.Material
	name string
	// linked is the text that is joined to the renderer's, in modules, by the renderer's file and that of its layers.
	linked  string
	modules map[[2]string]*gpu.Shader
	// layouts contains that of bind group 1 with the textures, for meshes and for shapes. Both are nil without textures.
	layouts [2]*gpu.BindGroupLayout
}

// wrapperData is what material_shader.wgsl.tmpl reads.
type wrapperData struct {
	*asset.MaterialShader
	*wgsl.Material
}

// getTextureBinding returns the binding of a material shader's texture in group 1, which its sampler follows.
func getTextureBinding(index int) int { return 32 + 2*index }

// decodeParam returns the WGSL expression for a param in the words of a row of the material table.
func decodeParam(data wrapperData, name string) string {
	param, offset := data.FindParam(name)
	words := make([]string, param.Lanes())
	for i := range words {
		words[i] = fmt.Sprintf("words[%d][%d]", (offset+i)/4, (offset+i)%4)
	}
	if len(words) == 1 {
		return fmt.Sprintf("bitcast<%s>(%s)", param.WGSL(), words[0])
	}
	return fmt.Sprintf("bitcast<%s>(vec%du(%s))", param.WGSL(), len(words), strings.Join(words, ", "))
}

var wrapperTemplates = sync.OnceValue(func() *template.Set {
	return template.Parse(shaders.Files, template.Functions{
		"decodeParam": decodeParam, "getTextureBinding": getTextureBinding,
		"formatType": func(p asset.ShaderParam) string { return p.WGSL() },
		"defines":    func(data wrapperData, function string) bool { return data.Defines(function) },
	}, "render/material_shader.wgsl.tmpl", "render/post_shader.wgsl.tmpl")
})

// wrapShader returns the analysis of source, with the declarations of its header appended.
func wrapShader(source *asset.MaterialShader) (*wgsl.Material, error) {
	analysis, err := wgsl.AnalyzeMaterial(source.Name, source.Code)
	if err != nil {
		return nil, err
	}
	appendTemplate(analysis, "wrapper", source)
	return analysis, nil
}

// appendTemplate appends a template of wrapperTemplates to the analysis of source.
func appendTemplate(analysis *wgsl.Material, name string, source *asset.MaterialShader) {
	analysis.AppendWrapper(wrapperTemplates().Execute(name, wrapperData{source, analysis}))
}

// newShaderProgram compiles the result of wrapShader alone, so that an error is in the author's terms and lines.
func newShaderProgram(pipelines *pipelineCache, source *asset.MaterialShader, analysis *wgsl.Material) (*shaderProgram, error) {
	c := pipelines.context
	if err := validateShader(c.device, source, *analysis, "check"); err != nil {
		return nil, err
	}
	p := &shaderProgram{resourceScope: resourceScope{context: c}, Material: analysis, name: source.Name, linked: analysis.Link(), modules: map[[2]string]*gpu.Shader{}}
	// Every module has the same text from the author, so if one compiles the others do.
	files := [2]string{"mesh_entity", layerSet(0).getInclude()}
	module, err := p.compileModule(files)
	if err != nil {
		return nil, fmt.Errorf("%s: after it was joined to the renderer's WGSL: %w", source.Name, err)
	}
	p.modules[files] = track(&p.resourceScope, module, nil)
	if textures := describeShaderTextures(len(source.Textures)); textures != nil {
		p.layouts = [...]*gpu.BindGroupLayout{
			p.newLayout(source.Name, slices.Concat(pipelines.layouts.meshEntries, textures)...), p.newLayout(source.Name, slices.Concat(pipelines.layouts.shapeEntries, textures)...),
		}
	}
	return p, nil
}

func describeShaderTextures(count int) (textures []gpu.LayoutEntry) {
	for i := range count {
		const both = gpu.StageVertex | gpu.StageFragment
		binding := getTextureBinding(i)
		textures = append(textures, gpu.LayoutEntry{Binding: binding, Type: gpu.BindTexture, Stages: both}, gpu.LayoutEntry{Binding: binding + 1, Type: gpu.BindSampler, Stages: both})
	}
	return textures
}

// validateShader compiles m with the entry points of the template checkName.
func validateShader(device *gpu.Device, source *asset.MaterialShader, m wgsl.Material, checkName string) error {
	appendTemplate(&m, checkName, source)
	compile := func(text string) (*gpu.ShaderError, error) {
		module, err := device.NewShader(source.Name, text)
		module.Release()
		shaderErr, _ := errors.AsType[*gpu.ShaderError](err)
		return shaderErr, err
	}
	if e, err := compile(m.UnrewrittenText); e != nil {
		return cmp.Or(wgsl.CheckHalfPrecision(source.Code), m.ExplainSignatureError(e.Line, e.Message),
			m.LocateError(e.Line, e.Column, e.Message+cmp.Or(m.SuggestParam(e.Message, source.GetParamNames()), m.SuggestMember(e.Message))))
	} else if err != nil {
		return fmt.Errorf("%s: %w", source.Name, err)
	}
	if m.SizeCheckText != "" {
		if e, err := compile(m.SizeCheckText); e != nil {
			return cmp.Or(m.ExplainSizeCheckError(e.Line, e.Message), err)
		}
	}
	if device.Adapter().Software {
		return m.CheckSoftwareLimit(source.Code.Lines[0])
	}
	return nil
}

func (p *shaderProgram) compileModule(files [2]string) (*gpu.Shader, error) {
	return p.context.device.NewShader(p.name, p.linked+shaders.Source("render/"+files[0]+".wgsl", files[1], "render/material_shader.wgsl"))
}

// apply makes desc, which describes the built-in pipeline of key in the renderer's file, use the program.
func (p *shaderProgram) apply(file string, key pipelineKey, desc *gpu.RenderPipelineDesc) {
	files := [2]string{file, key.layers.getInclude()}
	if p.modules[files] == nil {
		module, err := p.compileModule(files)
		p.modules[files] = track(&p.resourceScope, module, err)
	}
	desc.Label, desc.Shader, desc.Layouts[1] = p.name+" "+desc.Fragment, p.modules[files], cmp.Or(p.layouts[toBit(key.program == shapeProgram)], desc.Layouts[1])
}

// releaseProgram releases a program and its pipelines.
func (c *pipelineCache) releaseProgram(p *shaderProgram) {
	maps.DeleteFunc(c.pipelines, func(key pipelineKey, _ *gpu.RenderPipeline) bool { return key.shader == p })
	maps.DeleteFunc(c.variants, func(v pipelineVariant, _ *variantPipelines) bool { return v.shader == p })
	p.release()
}
