package render

import (
	"fmt"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
)

const litTargets = environmentTarget | shadowTarget | pointListTarget

// An opaquePass draws the opaque meshes and shapes, the sky, the game's own draws, and the blended parts that glass refracts.
type opaquePass struct{}

func (opaquePass) declare(c *passContext) (inputs, outputs targetSet) {
	if len(c.cameraDraws.draws)+len(c.transparent.items)+len(c.sprites.emitters) > 0 {
		inputs = litTargets
	}
	return inputs, multisampledTarget | resolvedTarget
}

func (opaquePass) encode(c *passContext) {
	isRasterized, size, readLater := len(c.rasterizer.depthDispatches) > 0, c.rasterizer.target.size.camera, c.readLater
	if isRasterized {
		c.readLater = multisampledTarget // by the second render pass below
	}
	pass := c.beginScenePass(opaqueLabel, false, false)
	c.encodeDraws(pass, depthPhase, c.cameraDraws.occluders)
	for _, draws := range c.cameraDraws.splitOpaqueDraws() {
		c.encodeDraws(pass, opaquePhase, draws)
	}
	if c.readLater = readLater; isRasterized {
		pass.End()
		c.rasterizeCamera()
		pass = c.beginScenePass(opaqueLabel, true, false)
		c.drawTiles(pass, cameraTileProgram, size)
	}
	c.encodeWithSprites(pass, nil)
	if c.drawsBackground() {
		key := pipelineKey{program: skyboxProgram}
		if c.environment.Background.Valid {
			key.program = backgroundProgram
		}
		c.pipelines.drawFullscreenTriangle(pass, key, c.frameGroup, c.environmentMap.sourceGroup)
	}
	if c.onDraw != nil {
		c.onDraw(pass, c.frame.Camera())
	}
	if !c.hasAmbientOcclusion() && !c.sprites.hasRunIn(&c.transparent.behindGlass) {
		c.encodeDraws(pass, transparentPhase, c.transparent.behindGlass)
	}
	c.stats.Triangles += c.transparent.triangleCount
	if pass.End(); isRasterized {
		c.clearRasterTarget(clearCameraStage, size)
	}
}

// A transparentPass draws the blended parts that are in front of glass. Another draws those behind it if they include sprites,
// which read the depth that the opaque pass writes.
type transparentPass struct{ isBehindGlass bool }

func (p transparentPass) declare(c *passContext) (inputs, outputs targetSet) {
	isNeeded := c.transparent.hasItemsBeforeGlass
	if p.isBehindGlass {
		isNeeded = !c.hasAmbientOcclusion() && c.sprites.hasRunIn(&c.transparent.behindGlass)
	}
	if !isNeeded {
		return 0, 0
	}
	return litTargets | multisampledTarget, multisampledTarget | resolvedTarget
}

func (p transparentPass) encode(c *passContext) {
	draws := &c.transparent.beforeGlass
	if p.isBehindGlass {
		draws = &c.transparent.behindGlass
	}
	var pass *gpu.RenderPass
	if c.sprites.hasRunIn(draws) {
		pass = c.beginPass("blend", &gpu.DepthAttachment{View: c.targets.depth, ReadOnly: true}, c.getSceneAttachment(true, false))
	} else {
		pass = c.beginScenePass("blend", true, false)
	}
	c.encodeWithSprites(pass, draws)
	pass.End()
}

// A presentPass tone-maps the colour, and draws the outlines and the overlay on it.
type presentPass struct{}

func (presentPass) declare(c *passContext) (inputs, outputs targetSet) {
	color, _ := c.getFinalColor()
	if c.getPresentKey().program == resolveAndPresentProgram {
		color = multisampledTarget
	}
	return color | bloomTarget | outlineTarget | c.debugLines.inputs, screenTarget
}

// getPresentKey saves writing the resolved color where the samples are in memory anyway, unless another pass needs it.
func (c *passContext) getPresentKey() pipelineKey {
	key := pipelineKey{program: presentProgram, format: c.screen.Format(), toneMap: getToneMap(c.environment)}
	if hasBloom(c.environment) {
		key.program = presentWithBloomProgram
	} else if c.loadsForFree() && c.transmissive.layerCount == 0 && c.postShaders.current == nil {
		key.program = resolveAndPresentProgram
	}
	return key
}

func (presentPass) encode(c *passContext) {
	if toneMap := c.environment.ToneMap; toneMap > components.ToneMapACES {
		c.report(fmt.Errorf("render: Environment.ToneMap is %d, expected ToneMapNeutral, ToneMapAgX or ToneMapACES", toneMap))
	}
	pass := c.beginPass("present", nil, gpu.ColorAttachment{View: c.screen})
	key := c.getPresentKey()
	_, group := c.getFinalColor()
	if key.program == resolveAndPresentProgram {
		group = c.targets.samplesGroup
	}
	if key.program == presentWithBloomProgram {
		pass.SetBindGroup(2, c.targets.bloom[0].group)
	}
	c.pipelines.drawFullscreenTriangle(pass, key, c.frameGroup, group)
	c.drawOutlines(pass)
	c.drawDebugLines(pass)
	if !c.isOffscreen {
		c.overlay.encode(pass, c.pipelines, c.screen.Format(), c.targets.presentGroup)
	}
	pass.End()
}
