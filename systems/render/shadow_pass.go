package render

import (
	"image"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// A shadowAtlas is an array texture, so that it takes one binding. Its first layer contains the cascades of the shadow
// map, in the quarters of its top left corner, and is cached until they or their casters change. Its last layer contains
// the maps of point and spot lights. A layer that no frame has needed is left out.
type shadowAtlas struct {
	resourceScope
	view, cascadeLayer, localLayer *gpu.TextureView
	sampler                        *gpu.Sampler
	// size is that of a cascade, and localSize is the frame's AtlasSize. They are 0 without that layer.
	size, localSize int
	// shadows is what the cascades contain, unless dirty is set.
	shadows scene.Shadows
	dirty   bool
}

// allocate creates the atlas that a frame needs, and reports whether it did. A frame without shadows keeps the one that
// there is, or gets a placeholder.
func (a *shadowAtlas) allocate(frame *scene.Frame) bool {
	size, localSize := frame.Shadows.Size, frame.LocalShadows.AtlasSize
	if a.view != nil && (size == 0 || size == a.size) && (localSize == 0 || localSize == a.localSize) {
		return false
	}
	a.release()
	a.size, a.localSize, a.dirty = size, localSize, true
	for _, m := range frame.LocalShadows.Maps {
		m.DirtyFaces.Store(m.GetFaceMask())
	}
	texture := a.newTexture(gpu.TextureDesc{
		Label: "shadows", Width: a.getSide(), Height: a.getSide(), Layers: 1 + a.getLocalLayer(), Format: DepthFormat, Usage: gpu.TextureAttachment | gpu.TextureSampled,
	})
	if texture == nil {
		return true
	}
	newView := func(desc gpu.TextureViewDesc) *gpu.TextureView {
		view, err := texture.NewView(desc)
		return track(&a.resourceScope, view, err)
	}
	a.view, a.cascadeLayer = newView(gpu.TextureViewDesc{Dimension: gpu.View2DArray}), newView(gpu.TextureViewDesc{})
	a.localLayer = newView(gpu.TextureViewDesc{BaseLayer: a.getLocalLayer()})
	sampler, err := a.context.device.NewSampler(gpu.SamplerDesc{Label: "shadows", Compare: gpu.CompareGreaterEqual})
	a.sampler = track(&a.resourceScope, sampler, err)
	return true
}

func (a *shadowAtlas) getSide() int { return max(2*a.size, a.localSize, 1) }

func (a *shadowAtlas) getLocalLayer() int { return min(a.size, a.localSize, 1) }

// describe sets the fields of u that depend on the texture.
func (a *shadowAtlas) describe(u *frameUniform) {
	u.shadowTexel, u.localShadowLayer = 1/float32(a.getSide()), uint32(a.getLocalLayer())
}

func (a *shadowAtlas) invalidate(shadows *scene.Shadows, castersChanged bool) {
	a.dirty, a.shadows = a.dirty || castersChanged || *shadows != a.shadows, *shadows
}

// A shadowPass renders the views of the cascades, in one render pass.
type shadowPass struct{}

func (shadowPass) declare(c *passContext) (inputs, outputs targetSet) {
	if !c.shadowAtlas.dirty || c.frame.Shadows.Count == 0 {
		return 0, 0
	}
	return pointListTarget, shadowTarget
}

func (shadowPass) encode(c *passContext) {
	isRasterized, size := len(c.rasterizer.shadowDispatches) > 0, c.rasterizer.target.size.atlas
	if isRasterized {
		c.rasterizeShadows()
	}
	load := c.loadsForFree()
	pass := c.beginPass("shadows", &gpu.DepthAttachment{View: c.shadowAtlas.cascadeLayer, Load: load})
	pass.SetViewport(0, 0, float32(2*c.shadowAtlas.size), float32(2*c.shadowAtlas.size))
	if load {
		for i, cascade := range c.frame.Shadows.Cascades[:c.frame.Shadows.Count] {
			setScissor(pass, cascade.CasterRect.Add(c.frame.Views[1+i].Viewport.Min))
			c.pipelines.drawFullscreenTriangle(pass, pipelineKey{program: clearDepthProgram})
		}
		setScissor(pass, image.Rect(0, 0, 2*c.shadowAtlas.size, 2*c.shadowAtlas.size))
	}
	if isRasterized {
		c.drawTiles(pass, shadowTileProgram, size)
	}
	c.encodeDraws(pass, shadowPhase, c.shadowDraws.draws)
	if pass.End(); isRasterized {
		c.clearRasterTarget(clearShadowsStage, size)
	}
	c.shadowAtlas.dirty = false
}
