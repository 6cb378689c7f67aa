package render

import (
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// newImageGroup binds one texture and its sampler.
func (c *pipelineCache) newImageGroup(scope *resourceScope, view *gpu.TextureView, sampler asset.Sampler) *gpu.BindGroup {
	return scope.newGroup("image", c.layouts.image, gpu.Entry{View: view}, gpu.Entry{Sampler: c.getSampler(sampler)})
}

var (
	clampedSampler = asset.Sampler{WrapU: asset.ClampToEdge, WrapV: asset.ClampToEdge}
	nearestSampler = asset.Sampler{WrapU: asset.ClampToEdge, WrapV: asset.ClampToEdge, NearestMag: true, NearestMin: true, NearestMip: true}
)

func (c *pipelineCache) getSampler(s asset.Sampler) *gpu.Sampler {
	return c.getAnisotropicSampler(samplerKey{s, 1})
}

type samplerKey struct {
	asset.Sampler
	anisotropy int
}

func (c *pipelineCache) getAnisotropicSampler(s samplerKey) *gpu.Sampler {
	if sampler := c.samplers[s]; sampler != nil {
		return sampler
	}
	wraps := map[asset.Wrap]gpu.AddressMode{asset.Repeat: gpu.WrapRepeat, asset.ClampToEdge: gpu.WrapClamp, asset.MirroredRepeat: gpu.WrapMirror}
	filters := map[bool]gpu.Filter{false: gpu.FilterLinear, true: gpu.FilterNearest}
	sampler, err := c.context.device.NewSampler(gpu.SamplerDesc{
		WrapU: wraps[s.WrapU], WrapV: wraps[s.WrapV], NoMips: s.NoMipmaps, Anisotropy: s.anisotropy,
		Mag: filters[s.NearestMag], Min: filters[s.NearestMin], Mip: filters[s.NearestMip],
	})
	c.samplers[s] = track(&c.resourceScope, sampler, err)
	return sampler
}

// getMapSampler returns the sampler for a material's texture, which stays sharp on a slanted surface.
func (c *pipelineCache) getMapSampler(s asset.Sampler) *gpu.Sampler {
	if c.context.device.Adapter().Software {
		return c.getSampler(s) // There each further tap costs as much as the first.
	}
	return c.getAnisotropicSampler(samplerKey{s, 8})
}
