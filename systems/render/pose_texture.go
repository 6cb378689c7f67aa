package render

import (
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/posetable"
	"github.com/sinew/sinew/internal/scene"
)

// poseTextureWidth must match baked_pose.wgsl.
const poseTextureWidth = 4096

// A poseTexture is the GPU's copy of a model's baked clips, for levelCount of its levels.
type poseTexture struct {
	resourceScope
	view       *gpu.TextureView
	levelCount int
}

// getPoseView returns the texture that poses the points of the domain in slot, or nil if they have no clips or nothing draws them.
func (c *modelCache) getPoseView(frame *scene.Frame, slot int) *gpu.TextureView {
	instance := &frame.Instances[slot]
	if instance.Points.PoseTable == nil {
		return nil
	}
	m, _ := c.find(instance.Model)
	if m == nil || m.buffer == nil {
		return nil
	}
	levelCount := 1
	if chain := frame.LODs[slot]; chain != nil {
		levelCount = len(chain.Levels)
	}
	if t := &m.poses; t.levelCount < levelCount {
		sources := []*asset.Model{instance.Model}
		for i := 1; i < levelCount; i++ {
			sources = append(sources, frame.LODs[slot].Levels[i].Model)
		}
		t.release()
		t.context, t.levelCount = c.context, levelCount
		t.view = t.newTexelTexture("poses", instance.Points.PoseTable.Encode(sources))
	}
	return m.poses.view
}

func (s *resourceScope) newTexelTexture(label string, texels []posetable.Texel) *gpu.TextureView {
	width, height := min(len(texels), poseTextureWidth), divideRoundingUp(len(texels), poseTextureWidth)
	texture := s.newTexture(gpu.TextureDesc{Label: label, Width: width, Height: height, Format: gpu.RGBA32Uint, Usage: gpu.TextureSampled | gpu.TextureCopyDst})
	if texture == nil {
		return nil
	}
	lastRow := texels[(height-1)*width:]
	if height > 1 {
		s.context.check(texture.Write(gpu.Region{Height: height - 1}, gpu.Bytes(texels[:(height-1)*width])))
	}
	s.context.check(texture.Write(gpu.Region{Y: height - 1, Width: len(lastRow)}, gpu.Bytes(lastRow)))
	s.context.stats.UploadedBytes += len(gpu.Bytes(texels))
	return s.newView(texture, 0, 0)
}
