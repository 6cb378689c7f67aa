package render

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/shaders"
)

// The transmission bindings start here, after those of lighting, since on a domain the two share a group.
const firstTransmissionBinding = 16

type layouts struct {
	frame, mesh, shapes, transmission, lighting, lightingWithTransmission *gpu.BindGroupLayout
	image, samples, copy, sceneMip, unfiltered, depth, empty              *gpu.BindGroupLayout
	// emptyGroup fills group 2 when it is neither glass nor a domain.
	emptyGroup *gpu.BindGroup
	// meshEntries and shapeEntries are those of mesh and shapes, to which a material shader adds its textures.
	meshEntries, shapeEntries []gpu.LayoutEntry
	// points is group 2 of a domain.
	points *gpu.BindGroupLayout
	// shadowMaps is group 3 of localShadowPhase.
	shadowMaps *gpu.BindGroupLayout
	outline    outlineLayouts
	sprites    spriteLayouts
	// rasterComposite is group 1 of raster_composite.wgsl.
	rasterComposite *gpu.BindGroupLayout
}

// listFragmentEntries lays out bindings that only the fragment stage sees, numbered from first.
func listFragmentEntries(first int, types ...gpu.BindingType) []gpu.LayoutEntry {
	return listEntries(gpu.StageFragment, first, types...)
}

func listEntries(stages gpu.ShaderStage, first int, types ...gpu.BindingType) []gpu.LayoutEntry {
	entries := make([]gpu.LayoutEntry, len(types))
	for i, binding := range types {
		entries[i] = gpu.LayoutEntry{Binding: first + i, Type: binding, Stages: stages}
	}
	return entries
}

func describeStorage[T any](binding int, stages gpu.ShaderStage) gpu.LayoutEntry {
	return gpu.LayoutEntry{Binding: binding, Type: gpu.BindReadOnlyStorage, Stages: stages, MinSize: int(unsafe.Sizeof(*new(T)))}
}

func newLayouts(o *resourceScope) layouts {
	const verticesBinding = 2
	const both = gpu.StageVertex | gpu.StageFragment
	materials := describeStorage[materialData](0, both)
	mesh := []gpu.LayoutEntry{materials, describeStorage[instanceData](1, both), describeStorage[[blockSize]byte](verticesBinding, both)}
	mesh = append(mesh, listFragmentEntries(firstMapBinding, gpu.BindUniform)...)
	mesh[firstMapBinding].MinSize = int(unsafe.Sizeof(uvTransforms{}))
	mesh = append(mesh, listFragmentEntries(len(mesh), slices.Repeat([]gpu.BindingType{gpu.BindTexture, gpu.BindSampler}, coreMapCount)...)...)
	mesh = append(mesh, listFragmentEntries(len(mesh), gpu.BindTexture, gpu.BindTexture)...) // the coverage map and the map array
	mesh[len(mesh)-1].Dimension = gpu.View2DArray
	mesh = append(mesh, listFragmentEntries(len(mesh), slices.Repeat([]gpu.BindingType{gpu.BindSampler}, arraySamplerCount)...)...)
	lighting := listFragmentEntries(0, gpu.BindTexture, gpu.BindSampler, gpu.BindTexture, gpu.BindUniform, gpu.BindDepthTexture, gpu.BindComparisonSampler)
	lighting[4].Dimension = gpu.View2DArray
	lighting[3].MinSize = maxDirectionalLights * int(unsafe.Sizeof(directionalLightData{}))
	lighting = append(lighting, describeStorage[localLightData](6, gpu.StageFragment), describeStorage[[4]uint32](7, gpu.StageFragment), describeStorage[uint32](8, gpu.StageFragment))
	transmission := listFragmentEntries(firstTransmissionBinding,
		gpu.BindTexture, gpu.BindUnfilterableTexture, gpu.BindUnfilterableTexture, gpu.BindSampler, gpu.BindTexture, gpu.BindUintTexture,
		gpu.BindNonFilteringSampler, gpu.BindUnfilterableTexture, gpu.BindReadOnlyStorage)
	transmission[len(transmission)-1].DynamicOffset, transmission[len(transmission)-1].MinSize = true, maxBVHSize
	shapes := []gpu.LayoutEntry{materials, describeStorage[shapeData](1, both)}
	copied := listFragmentEntries(0, gpu.BindTexture, gpu.BindDepthTexture)
	copied[1].Multisampled = true
	depth := []gpu.LayoutEntry{{Type: gpu.BindDepthTexture, Stages: gpu.StageFragment, Multisampled: true}}
	// The compute rasterizer shades with the same groups. It has its own vertices.
	for _, entries := range [...][]gpu.LayoutEntry{mesh[:verticesBinding], mesh[verticesBinding+1:], lighting, depth} {
		for i := range entries {
			entries[i].Stages |= gpu.StageCompute
		}
	}
	l := layouts{
		frame:                    o.newLayout("frame", gpu.LayoutEntry{Type: gpu.BindUniform, Stages: both | gpu.StageCompute, MinSize: int(unsafe.Sizeof(frameUniform{}))}),
		mesh:                     o.newLayout("mesh", mesh...),
		shapes:                   o.newLayout("shapes", shapes...),
		transmission:             o.newLayout("transmission", transmission...),
		lighting:                 o.newLayout("lighting", lighting...),
		lightingWithTransmission: o.newLayout("lighting with transmission", slices.Concat(lighting, transmission)...),
		image:                    o.newLayout("image", listFragmentEntries(0, gpu.BindTexture, gpu.BindSampler)...),
		samples:                  o.newLayout("samples", gpu.LayoutEntry{Binding: samplesBinding, Type: gpu.BindUnfilterableTexture, Stages: gpu.StageFragment, Multisampled: true}),
		copy:                     o.newLayout("copy", copied...),
		sceneMip:                 o.newLayout("scene mip", listFragmentEntries(0, gpu.BindTexture, gpu.BindUnfilterableTexture, gpu.BindSampler)...),
		depth:                    o.newLayout("depth", depth...),
		unfiltered:               o.newLayout("unfiltered", listFragmentEntries(0, gpu.BindUnfilterableTexture, gpu.BindNonFilteringSampler)...),
		points:                   o.newLayout("points", describePointsLayout()...),
		outline:                  newOutlineLayouts(o),
		sprites:                  newSpriteLayouts(o),
		rasterComposite:          o.newLayout("raster composite", describeStorage[[4]uint32](0, both)),
		empty:                    o.newLayout("empty"),
	}
	l.shadowMaps = o.newLayout("shadow maps", gpu.LayoutEntry{Binding: shadowMapBinding, Type: gpu.BindUniform, Stages: both})
	l.meshEntries, l.shapeEntries = mesh, shapes
	l.emptyGroup = o.newGroup("empty", l.empty)
	return l
}

// A program is what a pipeline draws.
type program uint8

const (
	meshProgram program = iota
	domainProgram
	shapeProgram
	skyboxProgram
	backgroundProgram
	environmentProgram
	environmentMipProgram
	prefilterProgram
	copyProgram
	firstMipProgram
	nextMipProgram
	downsampleDepthProgram
	smoothDepthProgram
	textureMipProgram
	resampleProgram
	clearDepthProgram
	clearFaceProgram
	presentProgram
	resolveAndPresentProgram
	presentWithBloomProgram
	overlayProgram
	debugLineProgram
	spriteProgram
	cameraTileProgram
	shadowTileProgram
	bloomExtractProgram
	bloomDownsampleProgram
	bloomUpsampleProgram
	occlusionDepthProgram
	occlusionProgram
	occlusionBlurProgram
	occlusionSecondBlurProgram
	occlusionCompositeProgram
	outlineResolveProgram
	outlineSearchProgram
	outlineCompositeProgram
	programCount

	firstPostProgram = bloomExtractProgram
)

type pipelineKey struct {
	program program
	// format is set for programs that draw to more than one.
	format gpu.Format
	// toneMap is set for the programs that present.
	toneMap components.ToneMap
	sprite  spriteVariant

	// The rest is for meshes and shapes.
	phase            renderPhase
	mirrored, culled bool
	topology         asset.Topology
	hasPointPoses    bool
	features         shaderFeatures
	layers           layerSet
	alpha            asset.AlphaMode
	equation         blendEquation
	shader           *shaderProgram
}

// A pipelineCache builds layouts, shaders, pipelines and samplers when they are first needed.
type pipelineCache struct {
	resourceScope
	layouts   layouts
	shaders   map[string]*gpu.Shader
	pipelines map[pipelineKey]*gpu.RenderPipeline
	variants  map[pipelineVariant]*variantPipelines
	samplers  map[samplerKey]*gpu.Sampler
}

func newPipelineCache(context *gpuContext) *pipelineCache {
	c := &pipelineCache{
		resourceScope: resourceScope{context: context}, shaders: map[string]*gpu.Shader{}, pipelines: map[pipelineKey]*gpu.RenderPipeline{},
		variants: map[pipelineVariant]*variantPipelines{}, samplers: map[samplerKey]*gpu.Sampler{},
	}
	c.layouts = newLayouts(&c.resourceScope)
	return c
}

func (c *pipelineCache) get(key pipelineKey) *gpu.RenderPipeline {
	if _, built := c.pipelines[key]; !built {
		c.build(key)
	}
	return c.pipelines[key]
}

// build builds the pipelines that are missing, concurrently.
func (c *pipelineCache) build(keys ...pipelineKey) {
	var missing []pipelineKey
	var descs []gpu.RenderPipelineDesc
	for _, key := range keys {
		if _, built := c.pipelines[key]; built {
			continue
		}
		describe, includes := c.layouts.describeFullscreenPipeline, []string(nil)
		if key.program <= shapeProgram {
			describe, includes = c.layouts.describeScenePipeline, []string{"render/no_material_shader.wgsl", key.layers.getInclude()}
		} else if key.program >= firstPostProgram {
			describe = c.layouts.describePostPipeline
		}
		file, desc := describe(key)
		if key.shader != nil {
			key.shader.apply(file, key, &desc)
		} else {
			desc.Label, desc.Shader = file+" "+desc.Fragment, c.getShader(file, includes...)
		}
		c.pipelines[key], missing, descs = nil, append(missing, key), append(descs, desc)
	}
	pipelines, err := c.context.device.NewRenderPipelines(descs...)
	c.context.check(err)
	for i, pipeline := range pipelines {
		scope := &c.resourceScope
		if program := missing[i].shader; program != nil {
			scope = &program.resourceScope
		}
		c.pipelines[missing[i]] = track(scope, pipeline, nil)
	}
}

// getShader returns the module of a file and of includes.
func (c *pipelineCache) getShader(file string, includes ...string) *gpu.Shader {
	key := file + strings.Join(includes, "")
	if c.shaders[key] == nil {
		shader, err := c.context.device.NewShader(file, shaders.Source(append(includes, "render/"+file+".wgsl")...))
		c.shaders[key] = track(&c.resourceScope, shader, err)
	}
	return c.shaders[key]
}

func (c *pipelineCache) drawFullscreenTriangle(pass *gpu.RenderPass, key pipelineKey, groups ...*gpu.BindGroup) {
	c.context.drawTriangle(pass, c.get(key), groups...)
}

func (c *gpuContext) drawTriangle(pass *gpu.RenderPass, pipeline *gpu.RenderPipeline, groups ...*gpu.BindGroup) {
	pass.SetPipeline(pipeline)
	for i, group := range groups {
		pass.SetBindGroup(i, group)
	}
	pass.Draw(3, 1, 0, 0)
	c.stats.DrawCalls++
}

// runFullscreenPass encodes a render pass that only draws one triangle over target.
func (c *pipelineCache) runFullscreenPass(label string, key pipelineKey, target *gpu.TextureView, groups ...*gpu.BindGroup) {
	pass := c.context.beginPass(label, nil, gpu.ColorAttachment{View: target})
	c.drawFullscreenTriangle(pass, key, groups...)
	pass.End()
}

type groupLayouts = []*gpu.BindGroupLayout

// describeTriangle describes a pipeline that runs a fragment shader on a full-screen triangle.
func describeTriangle(fragment string, layouts groupLayouts, formats ...gpu.Format) gpu.RenderPipelineDesc {
	desc := gpu.RenderPipelineDesc{Layouts: layouts, Vertex: "vs_screen", Fragment: fragment}
	for _, format := range formats {
		desc.Targets = append(desc.Targets, gpu.Target{Format: format})
	}
	return desc
}

// describeFullscreenPipeline describes the pipelines that process whole images.
func (l *layouts) describeFullscreenPipeline(key pipelineKey) (file string, desc gpu.RenderPipelineDesc) {
	switch key.program {
	case skyboxProgram, backgroundProgram:
		desc = describeTriangle([]string{"fs_skybox", "fs_background"}[key.program-skyboxProgram], groupLayouts{l.frame, l.image}, ColorFormat)
		desc.Depth, desc.Samples = gpu.DepthState{Format: DepthFormat, Compare: gpu.CompareGreaterEqual, NoWrite: true}, Samples
		return "skybox", desc
	case environmentProgram:
		return "skybox", describeTriangle("fs_environment_map", groupLayouts{l.frame, l.image}, ColorFormat)
	case environmentMipProgram:
		return "skybox", describeTriangle("fs_environment_map_mip", groupLayouts{l.frame, l.image}, ColorFormat)
	case prefilterProgram:
		return "skybox", describeTriangle("fs_prefilter", groupLayouts{l.frame, l.image}, ColorFormat)
	case copyProgram:
		return "copy", describeTriangle("fs_copy", groupLayouts{l.copy}, ColorFormat, gpu.R32Float)
	case firstMipProgram:
		return "scene_mip", describeTriangle("fs_first", groupLayouts{l.sceneMip}, ColorFormat, gpu.RG32Float)
	case nextMipProgram:
		return "scene_mip", describeTriangle("fs_next", groupLayouts{l.sceneMip}, ColorFormat, gpu.RG32Float)
	case downsampleDepthProgram, smoothDepthProgram:
		desc = describeTriangle([]string{"fs_downsample", "fs_smooth"}[key.program-downsampleDepthProgram], groupLayouts{l.unfiltered}, smoothedDepthFormat)
		desc.Vertex = "vs_smoothed_depth"
		return "smoothed_depth", desc
	case clearDepthProgram:
		desc = describeTriangle("", nil)
		desc.Depth = gpu.DepthState{Format: DepthFormat, Compare: gpu.CompareAlways}
		return "fullscreen", desc
	case clearFaceProgram:
		return "local_casters", gpu.RenderPipelineDesc{
			Layouts: groupLayouts{l.frame, l.empty, l.empty, l.shadowMaps}, Vertex: "vs_clear_face", Buffers: []gpu.VertexLayout{describeInstanceStream(0)},
			Topology: gpu.TriangleStrip, Depth: gpu.DepthState{Format: DepthFormat, Compare: gpu.CompareAlways},
		}
	case debugLineProgram:
		return "debug_lines", l.describeLinePipeline(key.format)
	case spriteProgram:
		return "sprite", l.describeSpritePipeline(key)
	case cameraTileProgram, shadowTileProgram:
		return "raster_composite", l.describeTilePipeline(key.program)
	case resampleProgram:
		return "resample", describeTriangle("fs_resample", groupLayouts{l.image}, gpu.RGBA8Unorm)
	case textureMipProgram:
		return "texture_mip", describeTriangle("fs_mip", groupLayouts{l.image}, key.format)
	default:
	}
	desc = describeTriangle("fs_present", groupLayouts{l.frame, l.image}, key.format)
	desc.Constants = map[string]float64{"SRGB_TARGET": float64(toBit(key.format.IsSRGB())), "TONE_MAP": float64(key.toneMap)}
	if key.program == presentWithBloomProgram {
		desc.Fragment, desc.Layouts = "fs_present_with_bloom", append(desc.Layouts, l.image)
	}
	if key.program == resolveAndPresentProgram {
		desc.Fragment, desc.Layouts[1] = "fs_resolve_and_present", l.samples
	}
	if key.program == overlayProgram {
		desc.Vertex, desc.Fragment, desc.Buffers = "vs_overlay", "fs_overlay", []gpu.VertexLayout{quadLayout}
		desc.Topology, desc.Targets[0].Blend = gpu.TriangleStrip, gpu.PremultipliedBlend
	}
	return "present", desc
}
