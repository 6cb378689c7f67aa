package render

import (
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
)

func hasBloom(env *components.Environment) bool { return env.Bloom.Intensity > 0 }

// describeBloomTexture describes a mip chain from a quarter of the image's size down to 4 to 7 texels, so that the widest
// blur covers about the same fraction of any image.
func describeBloomTexture(width, height int) gpu.TextureDesc {
	desc := gpu.TextureDesc{Label: "bloom", Width: (width + 3) / 4, Height: (height + 3) / 4, Format: ColorFormat, Usage: gpu.TextureAttachment | gpu.TextureSampled}
	desc.Mips = gpu.MipCount(1, max(min(desc.Width, desc.Height)/minMipHeight, 1))
	return desc
}

func (t *targets) allocateBloom(pipelines *pipelineCache) {
	if t.bloom != nil {
		return
	}
	desc := describeBloomTexture(t.width, t.height)
	texture := t.newTexture(desc)
	for level := range desc.Mips {
		view := t.newView(texture, level, 1)
		t.bloom = append(t.bloom, boundTarget{view, pipelines.newImageGroup(&t.resourceScope, view, clampedSampler)})
	}
}

// A bloomPass leaves the blurred light above the threshold in the first level of its mip chain. All levels have the same
// weight, which approximates the inverse-square falloff of glare.
type bloomPass struct{}

func (bloomPass) declare(c *passContext) (inputs, outputs targetSet) {
	if !hasBloom(c.environment) {
		return 0, 0
	}
	color, _ := c.getFinalColor()
	return color, bloomTarget
}

func (bloomPass) encode(c *passContext) {
	levels, step := c.targets.bloom, bloomExtractProgram
	_, source := c.getFinalColor()
	for _, level := range levels {
		c.overwriteTarget("bloom", step, level.view, c.frameGroup, source)
		source, step = level.group, bloomDownsampleProgram
	}
	for i := len(levels) - 1; i > 0; i-- {
		pass := c.beginPass("bloom", nil, gpu.ColorAttachment{View: levels[i-1].view, Load: true})
		c.pipelines.drawFullscreenTriangle(pass, pipelineKey{program: bloomUpsampleProgram}, c.frameGroup, levels[i].group)
		pass.End()
	}
}
