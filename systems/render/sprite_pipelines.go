package render

import (
	"slices"

	"github.com/sinew/sinew/gpu"
)

// A spriteVariant selects a pipeline of sprite.wgsl. The equations other than multiplication share a blend state.
type spriteVariant struct {
	isOpaque, multiplies, isLit, hasTexture bool
	// selectsTexture is true if a sprite may have another texture than the first of the group.
	selectsTexture bool
}

func (v spriteVariant) getKey(lightFeatures shaderFeatures) pipelineKey {
	key := pipelineKey{program: spriteProgram, sprite: v}
	if v.isLit {
		key.features = lightFeatures & hasLocalShadows
	}
	return key
}

// spriteLayouts contains groups 1 and 2 of sprite.wgsl. An opaque sprite writes the depth, so it cannot bind it.
type spriteLayouts struct{ opaque, blended, textures *gpu.BindGroupLayout }

func newSpriteLayouts(o *resourceScope) spriteLayouts {
	sprites := describeStorage[[spriteDataSize]byte](1, gpu.StageVertex)
	depth := gpu.LayoutEntry{Binding: 2, Type: gpu.BindDepthTexture, Stages: gpu.StageFragment, Multisampled: true}
	textures := listFragmentEntries(0, append([]gpu.BindingType{gpu.BindSampler}, slices.Repeat([]gpu.BindingType{gpu.BindTexture}, texturesPerGroup)...)...)
	return spriteLayouts{o.newLayout("opaque sprites", sprites), o.newLayout("blended sprites", sprites, depth), o.newLayout("sprite textures", textures...)}
}

func (l *layouts) describeSpritePipeline(key pipelineKey) gpu.RenderPipelineDesc {
	desc := gpu.RenderPipelineDesc{
		Layouts: groupLayouts{l.frame, l.sprites.blended, l.sprites.textures, l.lighting}, Vertex: "vs_sprite", Fragment: "fs_blended_sprite", Samples: Samples,
		Targets: []gpu.Target{{Format: ColorFormat, Blend: straightEquation.getBlend()}}, Depth: gpu.DepthState{Format: DepthFormat, Compare: DepthCompare, NoWrite: true},
		Constants: map[string]float64{
			"HAS_LIT_SPRITES": float64(toBit(key.sprite.isLit)), "HAS_SPRITE_TEXTURE": float64(toBit(key.sprite.hasTexture)),
			"SELECTS_SPRITE_TEXTURE": float64(toBit(key.sprite.selectsTexture)), "HAS_LOCAL_SHADOWS": float64(toBit(key.features&hasLocalShadows != 0)),
		},
	}
	if key.sprite.isOpaque {
		desc.Layouts[1], desc.Fragment, desc.Targets[0].Blend, desc.Depth.NoWrite = l.sprites.opaque, "fs_opaque_sprite", gpu.Blend{}, false
	} else if key.sprite.multiplies {
		desc.Targets[0].Blend = multiplyEquation.getBlend()
	}
	return desc
}

func (k *expansionKernels) buildSpriteKernels(cache *pipelineCache) {
	if k.spriteGeometry == nil {
		k.buildLayouts(cache)
		k.spriteGeometry = cache.newComputePipeline("sprite_expansion", "write_geometry", cache.layouts.frame, k.jobLayout, k.columnLayout)
		k.spriteAppearance = cache.newComputePipeline("sprite_expansion", "write_appearance", cache.layouts.frame, k.jobLayout, k.columnLayout)
	}
}

func (k *expansionKernels) buildSpriteSort(cache *pipelineCache, sortLayout *gpu.BindGroupLayout) {
	if k.spriteKeys == nil {
		k.spriteKeys = cache.newComputePipeline("sprite_sort", "write_sprite_keys", cache.layouts.frame, k.jobLayout, sortLayout)
		k.sortedSprites = cache.newComputePipeline("sprite_sort", "write_sorted_sprites", cache.layouts.frame, k.jobLayout, sortLayout)
	}
}
