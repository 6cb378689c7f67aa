package render

import (
	"unsafe"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

const (
	outlineMaskFormat = gpu.R8Unorm
	outlineSeedFormat = gpu.R16Uint
	// outlineStyleBinding is that of outline_style in outline_style.wgsl.
	outlineStyleBinding = 32
	outlineStyleSize    = int(unsafe.Sizeof(outlineStyle{}))
)

// outlineLayouts contains the layouts of one style, of all styles, and of a texture of seeds.
type outlineLayouts struct{ style, styles, seeds *gpu.BindGroupLayout }

func newOutlineLayouts(o *resourceScope) outlineLayouts {
	return outlineLayouts{
		o.newLayout("outline style", gpu.LayoutEntry{Binding: outlineStyleBinding, Type: gpu.BindUniform, Stages: gpu.StageFragment, DynamicOffset: true, MinSize: outlineStyleSize}),
		o.newLayout("outline styles", describeStorage[outlineStyle](0, gpu.StageFragment)),
		o.newLayout("outline seeds", listFragmentEntries(0, gpu.BindUintTexture)...),
	}
}

// outlineTargets contains the multisampled mask of style indices, and the seeds that outline.wgsl makes from it.
type outlineTargets struct {
	mask, resolved, rowSeeds boundTarget
	styleGroup, stylesGroup  *gpu.BindGroup
}

// allocateOutline binds styles, whose initial capacity holds maxOutlineStyles, so that it is never replaced.
func (t *targets) allocateOutline(layouts *layouts, styles *gpu.Buffer) {
	if t.outline != nil {
		return
	}
	newSeeds := func() boundTarget {
		view := t.newFrameTarget("outline seeds", outlineSeedFormat, 1)
		return boundTarget{view, t.newGroup("outline seeds", layouts.outline.seeds, gpu.Entry{View: view})}
	}
	mask := t.newFrameTarget("outline mask", outlineMaskFormat, Samples)
	t.outline = &outlineTargets{
		mask: boundTarget{mask, t.newGroup("outline mask", layouts.samples, gpu.Entry{Binding: samplesBinding, View: mask})}, resolved: newSeeds(), rowSeeds: newSeeds(),
		styleGroup:  t.newGroup("outline style", layouts.outline.style, gpu.Entry{Binding: outlineStyleBinding, Buffer: styles, Size: outlineStyleSize}),
		stylesGroup: t.newGroup("outline styles", layouts.outline.styles, gpu.Entry{Buffer: styles}),
	}
}

func (p renderPhase) isOutline() bool { return p == outlinePhase || p == throughWallsOutlinePhase }

// describeOutlinePhase makes desc draw a mesh or shape into the outline mask, against the scene's depth.
func (l *layouts) describeOutlinePhase(key pipelineKey, desc *gpu.RenderPipelineDesc) {
	desc.Fragment = map[asset.AlphaMode]string{asset.AlphaOpaque: "fs_outline", asset.AlphaMask: "fs_outline_masked", asset.AlphaBlend: "fs_outline_blended"}[key.alpha]
	desc.Layouts[3], desc.Targets[0].Format, desc.Depth.NoWrite = l.outline.style, outlineMaskFormat, true
	// It passes against the surface's own depth, in any phase's layer.
	applyDepthBias(desc, 4)
	if key.phase == throughWallsOutlinePhase {
		desc.Depth.Compare = gpu.CompareAlways
	}
}

// An outlinePass draws the outlined parts into a mask, and finds each pixel's nearest masked one in its row.
// The present pass completes the search, in drawOutlines.
type outlinePass struct{}

func (outlinePass) declare(c *passContext) (inputs, outputs targetSet) {
	if len(c.outlines.runs) == 0 || c.outlines.rect.Empty() {
		return 0, 0
	}
	return depthTarget | pointListTarget, outlineTarget
}

func (outlinePass) encode(c *passContext) {
	list, t := &c.outlines, c.targets.outline
	pass := c.beginPass("outline mask", &gpu.DepthAttachment{View: c.targets.depth, ReadOnly: true}, gpu.ColorAttachment{View: t.mask.view})
	for _, run := range list.runs {
		pass.SetBindGroup(3, t.styleGroup, run.style*outlineStyleSize)
		c.encodeDraws(pass, run.phase, list.draws[run.first:run.end])
	}
	pass.End()

	// Each step reads the last one's result one radius beyond its own rectangle.
	drawStep := func(step program, margin int, source, target boundTarget) {
		pass := c.beginPass("outline", nil, gpu.ColorAttachment{View: target.view, Load: c.loadsForFree()})
		setScissor(pass, list.rect.Inset(-margin).Intersect(c.targets.getBounds()))
		c.pipelines.drawFullscreenTriangle(pass, pipelineKey{program: step}, c.frameGroup, source.group, t.stylesGroup)
		pass.End()
	}
	drawStep(outlineResolveProgram, 3*list.radius, t.mask, t.resolved)
	drawStep(outlineSearchProgram, 2*list.radius, t.resolved, t.rowSeeds)
}

// drawOutlines blends the result of the outline pass, if it ran, over the screen.
func (c *passContext) drawOutlines(pass *gpu.RenderPass) {
	if _, outputs := (outlinePass{}).declare(c); outputs == 0 {
		return
	}
	t, bounds := c.targets.outline, c.targets.getBounds()
	setScissor(pass, c.outlines.rect.Inset(-c.outlines.radius).Intersect(bounds))
	c.pipelines.drawFullscreenTriangle(pass, pipelineKey{program: outlineCompositeProgram, format: c.screen.Format()}, c.frameGroup, t.rowSeeds.group, t.stylesGroup)
	setScissor(pass, bounds)
}
