package render

import "github.com/sinew/sinew/gpu"

const (
	occlusionDepthFormat = gpu.R32Float
	// The occlusion of one slice may exceed 1.
	occlusionFormat = gpu.R16Float
)

// occlusionTargets contains the textures of ambient occlusion, which have half the size of the frame.
type occlusionTargets struct{ viewDepth, occlusion, intermediate boundTarget }

func (t *targets) allocateOcclusion(pipelines *pipelineCache) {
	if t.occlusion != nil {
		return
	}
	newTarget := func(label string, format gpu.Format) boundTarget {
		return t.newUnfilteredTarget(pipelines, gpu.TextureDesc{Label: label, Width: (t.width + 1) / 2, Height: (t.height + 1) / 2, Format: format})
	}
	t.occlusion = &occlusionTargets{newTarget("occlusion depth", occlusionDepthFormat), newTarget("occlusion", occlusionFormat), newTarget("intermediate occlusion", occlusionFormat)}
}

func (c *passContext) hasAmbientOcclusion() bool {
	return newOcclusionUniform(&c.environment.AmbientOcclusion).intensity > 0
}

// An occlusionPass computes ambient occlusion from the depth of the opaque surfaces and darkens them by it. It then
// draws the blended parts that the opaque pass would have, so that they are not darkened.
type occlusionPass struct{}

func (occlusionPass) declare(c *passContext) (inputs, outputs targetSet) {
	if !c.hasAmbientOcclusion() {
		return 0, 0
	}
	return multisampledTarget, multisampledTarget | resolvedTarget | occlusionTarget
}

func (occlusionPass) encode(c *passContext) {
	const label = "ambient occlusion"
	t, depth := c.targets.occlusion, c.targets.getDepthGroup(c.pipelines)
	c.overwriteTarget(label, occlusionDepthProgram, t.viewDepth.view, c.frameGroup, depth)
	c.overwriteTarget(label, occlusionProgram, t.occlusion.view, c.frameGroup, depth, t.viewDepth.group)
	c.overwriteTarget(label, occlusionBlurProgram, t.intermediate.view, c.frameGroup, depth, t.viewDepth.group, t.occlusion.group)
	c.overwriteTarget(label, occlusionSecondBlurProgram, t.occlusion.view, c.frameGroup, depth, t.viewDepth.group, t.intermediate.group)

	pass := c.beginPass("occlusion composite", &gpu.DepthAttachment{View: c.targets.depth, ReadOnly: true}, c.getSceneAttachment(true, false))
	c.pipelines.drawFullscreenTriangle(pass, pipelineKey{program: occlusionCompositeProgram}, c.frameGroup, depth, t.viewDepth.group, t.occlusion.group)
	c.encodeWithSprites(pass, &c.transparent.behindGlass)
	pass.End()
}
