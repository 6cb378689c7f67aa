package render

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/wgsl"
	"github.com/sinew/sinew/shaders"
)

// CompilePostShader compiles a shader now, and returns the error that a frame which ran it would. A game that reloads
// shaders calls it to keep a bad edit out of its Environment.
func (r *Renderer) CompilePostShader(shader *asset.PostShader) error {
	switch {
	case r.closed:
		return errClosed
	case shader == nil:
		return errors.New("render: the post shader is nil")
	case r.resources == nil:
		r.resources = newResources(&r.context)
	}
	return r.resources.postShaders.get(r.resources.pipelines, shader).err
}

// postValues is laid out as PostValues in post_shader.wgsl.
type postValues struct {
	words [asset.MaxShaderComponents]uint32
	time  float32
	_     [3]uint32
}

// A postProgram is a post shader that has compiled.
type postProgram struct {
	resourceScope
	source   *asset.PostShader
	usesTime bool
	pipeline *gpu.RenderPipeline
	// group binds the values and textures.
	layout   *gpu.BindGroupLayout
	group    *gpu.BindGroup
	textures []gpu.Entry
}

func newPostProgram(pipelines *pipelineCache, source *asset.PostShader) (*postProgram, error) {
	device, header := pipelines.context.device, (*asset.MaterialShader)(source)
	analysis, err := wgsl.AnalyzePost(source.Name, source.Code)
	if err == nil {
		appendTemplate(analysis, "post wrapper", header)
		err = validateShader(device, header, *analysis, "post check")
	}
	if err != nil {
		return nil, err
	}
	module, err := device.NewShader(source.Name, analysis.Link()+shaders.Source("render/post_shader.wgsl"))
	if err != nil {
		return nil, fmt.Errorf("%s: after it was joined to the renderer's WGSL: %w", source.Name, err)
	}
	defer module.Release()
	p, l := &postProgram{resourceScope: resourceScope{context: pipelines.context}, source: source, usesTime: analysis.UsesTime}, &pipelines.layouts
	p.layout = p.newLayout(source.Name, slices.Concat(listFragmentEntries(0, gpu.BindUniform), describeShaderTextures(len(source.Textures)))...)
	desc := describeTriangle("fs_post_shader", groupLayouts{l.frame, p.layout, l.image, l.depth}, ColorFormat)
	desc.Label, desc.Shader = source.Name, module
	if p.pipeline, err = device.NewRenderPipeline(desc); err != nil {
		p.release()
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	return p, nil
}

// release accepts a nil program.
func (p *postProgram) release() {
	if p != nil {
		p.group.Release()
		p.pipeline.Release()
		p.resourceScope.release()
	}
}

// A postShaderEntry is the state of the post shaders that have one name.
type postShaderEntry struct {
	// err says why latest does not compile. program is that of the last version that did, or nil.
	latest  *asset.PostShader
	err     error
	program *postProgram
}

type postShaderCache struct {
	byName map[string]*postShaderEntry
	values trackedBuffer[postValues]
	// current is the program that runs in this frame, or nil.
	current *postProgram
}

// get returns the entry of source's name, after compiling source unless it is the entry's latest.
func (c *postShaderCache) get(pipelines *pipelineCache, source *asset.PostShader) *postShaderEntry {
	entry := c.byName[source.Name]
	if entry == nil {
		entry = &postShaderEntry{}
		c.byName[source.Name] = entry
	}
	if entry.latest == source {
		return entry
	}
	if entry.latest, entry.err = source, nil; entry.program == nil || entry.program.source != source {
		var program *postProgram
		if program, entry.err = newPostProgram(pipelines, source); entry.err == nil {
			entry.program.release()
			entry.program = program
		}
	}
	return entry
}

// prepare selects the program for effect, and uploads its values and textures.
func (c *postShaderCache) prepare(r *resources, effect *components.PostEffect) {
	if c.current = nil; effect.Shader == nil {
		return
	}
	entry := c.get(r.pipelines, effect.Shader)
	if r.report(entry.err); entry.program == nil {
		return
	}
	p := entry.program
	values := postValues{words: effect.Encode(p.source.Params)}
	if p.usesTime {
		values.time = float32(math.Mod(r.time, shaderTimePeriod))
	}
	c.values.set(0, &values)
	c.values.flush(r.gpuContext)
	if r.bindShaderTextures(&p.textures, p.source.Textures) || p.group == nil {
		p.group.Release()
		group, err := r.device.NewBindGroup(p.source.Name, p.layout, append([]gpu.Entry{{Buffer: c.values.buffer}}, p.textures...)...)
		r.check(err)
		p.group = group
	}
	c.current = p
}

func (c *postShaderCache) release() {
	for _, entry := range c.byName {
		entry.program.release()
	}
	c.values.release()
}

func (t *targets) allocatePostColor(pipelines *pipelineCache) {
	if t.postColor.view == nil {
		view := t.newFrameTarget("post shader color", ColorFormat, 1)
		t.postColor = boundTarget{view, pipelines.newImageGroup(&t.resourceScope, view, clampedSampler)}
	}
}

// getFinalColor returns the target that bloom and the tone map read, and the group that binds it.
func (c *passContext) getFinalColor() (targetSet, *gpu.BindGroup) {
	if c.postShaders.current != nil {
		return postColorTarget, c.targets.postColor.group
	}
	return resolvedTarget, c.targets.presentGroup
}

// A postShaderPass runs the Environment's PostEffect.
type postShaderPass struct{}

func (postShaderPass) declare(c *passContext) (inputs, outputs targetSet) {
	if c.postShaders.current == nil {
		return 0, 0
	}
	return resolvedTarget | depthTarget, postColorTarget
}

func (postShaderPass) encode(c *passContext) {
	p, t := c.postShaders.current, &c.targets
	pass := c.beginPass("post shader", nil, gpu.ColorAttachment{View: t.postColor.view, Load: c.loadsForFree()})
	c.drawTriangle(pass, p.pipeline, c.frameGroup, p.group, t.presentGroup, t.getDepthGroup(c.pipelines))
	pass.End()
}
