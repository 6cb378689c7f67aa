package render

import "github.com/sinew/sinew/gpu"

// describePostPipeline describes the pipelines of the programs from firstPostProgram on.
func (l *layouts) describePostPipeline(key pipelineKey) (file string, desc gpu.RenderPipelineDesc) {
	bloomLayouts, occlusionLayouts := groupLayouts{l.frame, l.image}, groupLayouts{l.frame, l.depth, l.unfiltered, l.unfiltered}
	switch key.program {
	case bloomExtractProgram:
		return "bloom", describeTriangle("fs_bloom_extract", bloomLayouts, ColorFormat)
	case bloomDownsampleProgram:
		return "bloom", describeTriangle("fs_bloom_downsample", bloomLayouts, ColorFormat)
	case bloomUpsampleProgram:
		desc = describeTriangle("fs_bloom_upsample", bloomLayouts, ColorFormat)
		desc.Targets[0].Blend = gpu.AdditiveBlend
		return "bloom", desc
	case occlusionDepthProgram:
		return "ambient_occlusion", describeTriangle("fs_occlusion_depth", occlusionLayouts[:2], occlusionDepthFormat)
	case occlusionProgram:
		return "ambient_occlusion", describeTriangle("fs_occlusion", occlusionLayouts[:3], occlusionFormat)
	case occlusionBlurProgram:
		return "ambient_occlusion", describeTriangle("fs_occlusion_blur", occlusionLayouts, occlusionFormat)
	case occlusionSecondBlurProgram:
		return "ambient_occlusion", describeTriangle("fs_occlusion_second_blur", occlusionLayouts, occlusionFormat)
	case outlineResolveProgram:
		return "outline", describeTriangle("fs_outline_resolve", groupLayouts{l.frame, l.samples, l.outline.styles}, outlineSeedFormat)
	case outlineSearchProgram:
		return "outline", describeTriangle("fs_outline_search_row", groupLayouts{l.frame, l.outline.seeds, l.outline.styles}, outlineSeedFormat)
	case outlineCompositeProgram:
		desc = describeTriangle("fs_outline_composite", groupLayouts{l.frame, l.outline.seeds, l.outline.styles}, key.format)
		desc.Targets[0].Blend, desc.Constants = gpu.PremultipliedBlend, map[string]float64{"SRGB_TARGET": float64(toBit(key.format.IsSRGB()))}
		return "outline", desc
	default:
	}
	// The depth test spares the background's samples, and the blend leaves alpha unchanged.
	desc = describeTriangle("fs_occlusion_composite", occlusionLayouts, ColorFormat)
	desc.Targets[0].Blend = gpu.Blend{Color: gpu.PremultipliedBlend.Color, Alpha: gpu.BlendComponent{Dst: gpu.BlendOne}}
	desc.Depth, desc.Samples = gpu.DepthState{Format: DepthFormat, Compare: gpu.CompareLess, NoWrite: true}, Samples
	return "ambient_occlusion", desc
}

// overwriteTarget encodes a render pass in which a program writes every pixel of target, which then needs no clearing.
func (c *passContext) overwriteTarget(label string, p program, target *gpu.TextureView, groups ...*gpu.BindGroup) {
	pass := c.beginPass(label, nil, gpu.ColorAttachment{View: target, Load: c.loadsForFree()})
	c.pipelines.drawFullscreenTriangle(pass, pipelineKey{program: p}, groups...)
	pass.End()
}
