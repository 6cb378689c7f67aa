package render

import (
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// A targetSet has a bit for each group of textures that passes read and write.
type targetSet uint16

const (
	environmentTarget targetSet = 1 << iota
	shadowTarget
	// multisampledTarget is the scene's colour and depth, and resolvedTarget is its colour with one sample a pixel.
	multisampledTarget
	resolvedTarget
	// depthTarget is the depth of multisampledTarget, for a pass that does not need the colour.
	depthTarget
	// These are allocated when a pass first writes them.
	transmissionTarget
	occlusionTarget
	postColorTarget
	bloomTarget
	outlineTarget
	// pointListTarget is the buffers that list the visible points of domains, the sorted triangles and the sprites.
	pointListTarget
	screenTarget
)

// A pass is one step of a frame. It may encode several WebGPU render passes.
type pass interface {
	// declare returns what the pass reads and writes in this frame. With no outputs it is skipped.
	declare(*passContext) (inputs, outputs targetSet)
	encode(*passContext)
}

// framePasses lists the passes in their order.
var framePasses = []pass{
	environmentPass{}, pointCullingPass{}, rasterInstancePass{}, triangleSortPass{}, spriteExpansionPass{}, meshExpansionPass{}, shadowPass{}, localShadowPass{},
	opaquePass{}, occlusionPass{}, transparentPass{isBehindGlass: true}, transmissionPass{}, transparentPass{},
	postShaderPass{}, bloomPass{}, outlinePass{}, presentPass{},
}

// A passContext is what a pass draws with.
type passContext struct {
	*resources
	frame       *scene.Frame
	environment *components.Environment
	onDraw      func(*gpu.RenderPass, *systems.View)
	screen      *gpu.TextureView
	// isOffscreen is true if screen is a render target or a viewport, which has no overlay.
	isOffscreen bool
	// readLater contains the targets whose contents a later pass reads. A pass may discard the others.
	readLater targetSet
}

// runPasses encodes those of passes that contribute to the screen, and allocates their targets.
func runPasses(passes []pass, c *passContext) {
	const maxPassCount = 24
	var readLater [maxPassCount]targetSet
	needed, declared := screenTarget, targetSet(0)
	for i := len(passes) - 1; i >= 0; i-- {
		if inputs, outputs := passes[i].declare(c); outputs&needed != 0 {
			// A resolve replaces all that earlier passes have resolved.
			readLater[i], needed, declared = needed, needed&^(outputs&resolvedTarget)|inputs, declared|outputs
		}
	}
	if declared&transmissionTarget != 0 {
		c.targets.allocateTransmission(c.pipelines, c.bvhs.getBuffer())
	}
	if declared&occlusionTarget != 0 {
		c.targets.allocateOcclusion(c.pipelines)
	}
	if declared&postColorTarget != 0 {
		c.targets.allocatePostColor(c.pipelines)
	}
	if declared&bloomTarget != 0 {
		c.targets.allocateBloom(c.pipelines)
	}
	if declared&outlineTarget != 0 {
		c.targets.allocateOutline(&c.pipelines.layouts, c.outlines.styles.buffer)
	}
	for i, p := range passes {
		if c.readLater = readLater[i]; c.readLater != 0 {
			p.encode(c)
		}
	}
}

// drawsBackground reports whether a full-screen triangle draws the background, which is otherwise the clear colour.
func (c *passContext) drawsBackground() bool {
	return !c.environment.Transparent && (!c.environment.Background.Valid || hasFog(c.environment))
}

// beginScenePass starts a render pass on the multisampled targets. It clears them unless load is true. It keeps and
// resolves their samples if store is true or a later pass reads them.
func (c *passContext) beginScenePass(label string, load, store bool) *gpu.RenderPass {
	discard := !store && c.readLater&(multisampledTarget|depthTarget) == 0
	return c.beginPass(label, &gpu.DepthAttachment{View: c.targets.depth, Load: load, Discard: discard}, c.getSceneAttachment(load, store))
}

// getSceneAttachment returns the colour attachment of beginScenePass.
func (c *passContext) getSceneAttachment(load, store bool) gpu.ColorAttachment {
	// An alpha of 0 marks the background for the present pass.
	background := getClearColor(c.environment)
	// The background covers every sample that nothing else does. Samples that were discarded would be cleared by the next load.
	keepsColor := c.drawsBackground() && c.loadsForFree()
	attachment := gpu.ColorAttachment{
		View: c.targets.color, Load: load || keepsColor, Discard: !store && c.readLater&multisampledTarget == 0 && !keepsColor,
		Clear: [4]float64{float64(background[0]), float64(background[1]), float64(background[2])},
	}
	if store || c.readLater&resolvedTarget != 0 {
		attachment.Resolve = c.targets.resolved
	}
	return attachment
}
