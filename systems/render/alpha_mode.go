package render

import (
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
)

const alphaModeCount = components.AlphaMultiply + 1

// A blendEquation is how the transparent phase combines a surface with the image, as in blend.wgsl.
type blendEquation uint8

const (
	straightEquation blendEquation = iota
	premultipliedEquation
	additiveEquation
	multiplyEquation
)

// isCommutative reports whether surfaces with this equation give the same image in any order.
func (e blendEquation) isCommutative() bool { return e >= additiveEquation }

// getBlend returns the blend state. An additive surface is a premultiplied one with an alpha of 0.
func (e blendEquation) getBlend() gpu.Blend {
	blend := gpu.PremultipliedBlend
	if e == multiplyEquation {
		blend.Color = gpu.BlendComponent{Src: gpu.BlendDst, Dst: gpu.BlendZero}
	}
	return blend
}

// selectAlphaMode returns override, or the mode of own if that is AlphaAuto or invalid.
func selectAlphaMode(own *asset.Material, override components.AlphaMode) components.AlphaMode {
	switch {
	case override != components.AlphaAuto && override < alphaModeCount:
		return override
	case own.AlphaMode == asset.AlphaMask:
		return components.AlphaMask
	case own.AlphaMode == asset.AlphaBlend:
		return components.AlphaBlend
	}
	return components.AlphaOpaque
}

// withAlphaMode returns the variant that draws with mode, which is not AlphaAuto.
func (v pipelineVariant) withAlphaMode(mode components.AlphaMode) pipelineVariant {
	v.alpha = asset.AlphaMode(min(mode, components.AlphaBlend) - components.AlphaOpaque)
	v.equation = blendEquation(max(mode, components.AlphaBlend) - components.AlphaBlend)
	return v
}

// setAlphaMode sets the cutoff for mode, and returns the passes that it needs.
func (m *materialData) setAlphaMode(own *asset.Material, mode components.AlphaMode) materialFlags {
	m.cutoff = blendShadowCutoff
	switch mode {
	case components.AlphaMask:
		if own.AlphaMode == asset.AlphaMask {
			m.cutoff = own.AlphaCutoff
		}
		return isOpaque | castsShadow
	case components.AlphaBlend, components.AlphaPremultiplied:
		return isBlended | castsShadow
	case components.AlphaAdditive, components.AlphaMultiply:
		return isBlended
	default:
		m.cutoff = -1 // It is drawn as masked while it fades.
		// Only the general shader divides a premultiplied color map by its alpha.
		return isOpaque | castsShadow | needsGeneralShader*materialFlags(toBit(own.AlphaMode != asset.AlphaOpaque))
	}
}
