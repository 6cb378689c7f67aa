package render

import (
	"image"
	"math"

	"github.com/sinew/sinew/gpu"
)

const (
	// The scene colour's mips stop at about this height in texels, which is the widest blur.
	minMipHeight = 4
	// smoothedDepthSize is the length of the smoothed depth's shorter side, in texels.
	smoothedDepthSize   = 28
	smoothedDepthFormat = gpu.RG32Float
)

// transmissionTargets contains what glass reads: a copy of the scene behind it, and its own back faces.
type transmissionTargets struct {
	sceneColor, sceneDepth                *gpu.TextureView
	backPositions, backNormals, backDepth *gpu.TextureView
	mips                                  []sceneMip
	// The rays of a lens intersect a smoothed depth, which is downsampled and then filtered.
	downsampledDepth, smoothedDepth         *gpu.TextureView
	copyGroup, downsampleGroup, smoothGroup *gpu.BindGroup
	group                                   *gpu.BindGroup
	entries                                 []gpu.Entry
}

// A sceneMip is one level of the scene's mip chains, and the group that binds the level that it is made from.
type sceneMip struct {
	color, depth *gpu.TextureView
	sourceGroup  *gpu.BindGroup
}

func (t *targets) allocateTransmission(pipelines *pipelineCache, bvhs *gpu.Buffer) {
	if t.transmission != nil {
		return
	}
	layouts, linear, nearest := &pipelines.layouts, gpu.Entry{Sampler: pipelines.getSampler(clampedSampler)}, gpu.Entry{Sampler: pipelines.getSampler(nearestSampler)}
	x := &transmissionTargets{
		sceneDepth:    t.newFrameTarget("scene depth copy", gpu.R32Float, 1),
		backPositions: t.newFrameTarget("back positions", gpu.RGBA16Float, 1), backNormals: t.newFrameTarget("back normals", gpu.RG32Uint, 1),
		backDepth: t.newFrameTarget("back depth", DepthFormat, 1), copyGroup: t.newGroup("copy", layouts.copy, gpu.Entry{View: t.resolved}, gpu.Entry{View: t.depth}),
	}
	// The depth's mip chain starts at half size, since its level 0 needs only one channel.
	desc := gpu.TextureDesc{Label: "scene color copy", Width: t.width, Height: t.height, Format: ColorFormat, Usage: gpu.TextureAttachment | gpu.TextureSampled}
	mipCount := gpu.MipCount(1, t.height/2/minMipHeight)
	desc.Mips = min(mipCount+1, gpu.MipCount(t.width, t.height))
	colors := t.newTexture(desc)
	x.sceneColor = t.newView(colors, 0, 1)
	desc.Label, desc.Width, desc.Height, desc.Mips, desc.Format = "scene depth mips", max(t.width/2, 1), max(t.height/2, 1), mipCount, gpu.RG32Float
	depths, source := t.newTexture(desc), sceneMip{color: x.sceneColor, depth: x.sceneDepth}
	for level := range min(mipCount, gpu.MipCount(t.width, t.height)-1) {
		group := t.newGroup("scene mip", layouts.sceneMip, gpu.Entry{View: source.color}, gpu.Entry{View: source.depth}, linear)
		source = sceneMip{t.newView(colors, level+1, 1), t.newView(depths, level, 1), group}
		x.mips = append(x.mips, source)
	}

	scale := func(pixels int) int { return min(pixels, pixels*smoothedDepthSize/min(t.width, t.height)) }
	desc = gpu.TextureDesc{Label: "smoothed depth", Width: scale(t.width), Height: scale(t.height), Format: smoothedDepthFormat}
	x.downsampledDepth, x.smoothedDepth = t.newTarget(desc), t.newTarget(desc)
	x.downsampleGroup = t.newGroup("smoothed depth", layouts.unfiltered, gpu.Entry{View: x.sceneDepth}, nearest)
	x.smoothGroup = t.newGroup("smoothed depth", layouts.unfiltered, gpu.Entry{View: x.downsampledDepth}, nearest)

	x.entries = numberEntries(firstTransmissionBinding, []gpu.Entry{
		{View: t.newView(colors, 0, 0)}, {View: x.sceneDepth}, {View: t.newView(depths, 0, 0)}, linear,
		{View: x.backPositions}, {View: x.backNormals}, nearest, {View: x.smoothedDepth}, {Buffer: bvhs, Size: maxBVHSize},
	})
	x.group, t.transmission = t.newGroup("transmission", layouts.transmission, x.entries...), x
}

// numberEntries gives entries consecutive bindings from first.
func numberEntries(first int, entries []gpu.Entry) []gpu.Entry {
	for i := range entries {
		entries[i].Binding = first + i
	}
	return entries
}

// A transmissionPass draws the layers of glass from the farthest to the nearest, each over a copy of what is behind it.
type transmissionPass struct{}

func (transmissionPass) declare(c *passContext) (inputs, outputs targetSet) {
	if c.transmissive.layerCount == 0 {
		return 0, 0
	}
	return litTargets | multisampledTarget | resolvedTarget, multisampledTarget | resolvedTarget | transmissionTarget
}

func (p transmissionPass) encode(c *passContext) {
	list, t, changed := &c.transmissive, c.targets.transmission, c.targets.getBounds()
	c.stats.GlassLayers += list.layerCount
	for i := list.layerCount - 1; i >= 0; i-- {
		layer, isFarthest := &list.layers[i], i == list.layerCount-1
		if p.copyScene(c, changed, !isFarthest); isFarthest {
			// Computed before any glass is drawn, it does not change when an object changes layers.
			p.smoothDepth(c, list.computeExitDepth())
		}
		if layer.flags&blursBackground != 0 {
			p.generateMips(c)
		}
		if layer.flags&isSolid != 0 {
			// A position counts only beside an object's ID, so positions need no clearing.
			pass := c.beginPass("back faces", &gpu.DepthAttachment{View: t.backDepth, Discard: true},
				gpu.ColorAttachment{View: t.backPositions, Load: true}, gpu.ColorAttachment{View: t.backNormals})
			c.encodeDraws(pass, backFacePhase, layer.draws)
			pass.End()
		}
		pass := c.beginScenePass("glass", true, i > 0)
		c.encodeDraws(pass, transmissionDepthPhase, layer.draws)
		c.encodeDraws(pass, transmissionPhase, layer.draws)
		pass.End()
		changed = layer.rect
	}
}

// copyScene updates the copy that glass reads, within a rectangle.
func (transmissionPass) copyScene(c *passContext, changed image.Rectangle, load bool) {
	t := c.targets.transmission
	pass := c.beginPass("background copy", nil, gpu.ColorAttachment{View: t.sceneColor, Load: load}, gpu.ColorAttachment{View: t.sceneDepth, Load: load})
	setScissor(pass, changed)
	c.pipelines.drawFullscreenTriangle(pass, pipelineKey{program: copyProgram}, t.copyGroup)
	pass.End()
}

func (transmissionPass) generateMips(c *passContext) {
	program := firstMipProgram
	for _, level := range c.targets.transmission.mips {
		pass := c.beginPass("background mips", nil, gpu.ColorAttachment{View: level.color}, gpu.ColorAttachment{View: level.depth})
		c.pipelines.drawFullscreenTriangle(pass, pipelineKey{program: program}, level.sourceGroup)
		pass.End()
		program = nextMipProgram
	}
}

// smoothDepth smooths the copy of the scene's depth, in which what is nearer than exitDepth has little weight.
func (transmissionPass) smoothDepth(c *passContext, exitDepth float32) {
	draw := func(step program, source *gpu.BindGroup, target *gpu.TextureView) {
		pass := c.beginPass("smoothed depth", nil, gpu.ColorAttachment{View: target})
		pass.SetPipeline(c.pipelines.get(pipelineKey{program: step}))
		pass.SetBindGroup(0, source)
		pass.Draw(3, 1, 0, int(math.Float32bits(exitDepth)))
		c.stats.DrawCalls++
		pass.End()
	}
	t := c.targets.transmission
	draw(downsampleDepthProgram, t.downsampleGroup, t.downsampledDepth)
	draw(smoothDepthProgram, t.smoothGroup, t.smoothedDepth)
}
