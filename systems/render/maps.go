package render

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// coreMapCount is the number of a material's maps that have their own bindings. Maps are in the order of asset.Material.GetMaps.
const coreMapCount = 5

// firstMapBinding is that of the uvTransforms. Each core map's texture and sampler follow, and then the coverage map, the
// map array and its samplers.
const firstMapBinding = 3

// uvTransforms is laid out as in maps.wgsl, and padded to the alignment of a uniform.
type uvTransforms struct {
	maps [asset.MapCount]struct {
		u, v       mgl32.Vec4
		offset     mgl32.Vec2
		alphaFlags uint32
		arrayLayer uint32
	}
	_ [1024 - 48*asset.MapCount]byte
}

// The bits of alphaFlags, as in maps.wgsl.
const hasCoverageFlag, isPremultipliedFlag = 1, 2

// A modelMaterial is the GPU's copy of an asset.Material, but for the numbers that an entity may change.
type modelMaterial struct {
	materialSource
	// entries binds its maps, if it has any.
	entries  []gpu.Entry
	features shaderFeatures
	layers   layerSet
}

var mapUses = [asset.MapCount]textureUse{
	colorUse, dataUse, dataUse, dataUse, colorUse, // core
	dataUse, colorUse, dataUse, dataUse, // specular, transmission and thickness
	dataUse, dataUse, dataUse, colorUse, dataUse, // clearcoat and sheen
	dataUse, dataUse, dataUse, dataUse, colorUse, // iridescence, anisotropy and diffuse transmission
	dataUse, // retroreflection
}

var mapFeatures = [asset.MapCount]shaderFeatures{hasColorMap, hasExtraMaps, hasExtraMaps | hasNormalMap, hasExtraMaps, hasExtraMaps}

// getMapMask returns a bit for each map that a material has.
func getMapMask(m *asset.Material) (present uint32) {
	for i, each := range m.GetMaps() {
		present |= toBit(each.Texture != nil) << i
	}
	return present
}

// findFeatures returns those that one of a model's materials needs.
func findFeatures(model *asset.Model, m *asset.Material) (features shaderFeatures) {
	for i, each := range m.GetMaps() {
		if each.Texture != nil {
			features |= mapFeatures[i] | hasSecondUVSet*shaderFeatures(toBit(each.UVSet == 1))
		}
	}
	return features | hasVertexColors*shaderFeatures(toBit(model.Colors != nil)) | hasGloss*shaderFeatures(toBit(isGlossyMaterial(m)))
}

// blendShadowCutoff is the alpha from which a blended material casts a shadow.
const blendShadowCutoff = 0.5

// usesTextureAlpha reports whether the alpha of the base color map of m hides any texel. Where it does not, the color of
// transparent texels is visible and must not be premultiplied.
func usesTextureAlpha(m *asset.Material) (uses bool) {
	if source := m.BaseColorMap.Texture; readsTextureAlpha(m) {
		source.ReadPixels(func(pixels *image.NRGBA, revision uint64) {
			if revision == 0 && source.Compressed != nil {
				uses = !source.Compressed.IsOpaque
			} else {
				uses = !pixels.Opaque()
			}
		})
	}
	return uses
}

// readsTextureAlpha reports whether m has a base color map whose alpha could hide a texel.
func readsTextureAlpha(m *asset.Material) bool {
	source := m.BaseColorMap.Texture
	return (m.AlphaMode == asset.AlphaBlend || m.AlphaMode == asset.AlphaMask && m.AlphaCutoff > 0) &&
		source != nil && source.Image != nil && !source.RGBE
}

// computeAlphaThreshold returns the lowest 8-bit texel alpha that passes the alpha test of m, or 255 if none does.
func computeAlphaThreshold(m *asset.Material) uint8 {
	cutoff := m.AlphaCutoff
	if m.AlphaMode == asset.AlphaBlend {
		cutoff = blendShadowCutoff
	}
	const tolerance = 1e-5 // ALPHA_TOLERANCE in alpha_test.wgsl
	return uint8(math.Ceil(float64(255 * clamp((cutoff-tolerance)/clamp(m.BaseColor[3], 0, 1), 0, 1))))
}

func (c *modelCache) convertMaterials(m *model, source *asset.Model) (materials []modelMaterial) {
	if c.noMaps == nil {
		c.noMaps = c.textures.bindMaps(&c.textures.pipelines.resourceScope, "no maps", []*asset.Material{{}})[0].entries
	}
	textured := slices.DeleteFunc(slices.Clone(source.Materials), func(own *asset.Material) bool { return getMapMask(own) == 0 })
	bound := c.textures.bindMaps(&m.resourceScope, source.Name+" maps", textured)
	for i, own := range source.Materials {
		material := modelMaterial{materialSource: materialSource(c.nextSerial()), features: findFeatures(source, getFeatureMaterial(source, i))}
		material.features, material.layers = material.features|findAnimatedFeatures(source, i), findLayers(getFeatureMaterial(source, i))
		if getMapMask(own) != 0 {
			material.entries, material.layers, bound = bound[0].entries, material.layers|bound[0].slots, bound[1:]
		}
		materials = append(materials, material)
	}
	return materials
}

// boundMaps contains the entries that bind a material's maps, and the slots that they have there.
type boundMaps struct {
	entries []gpu.Entry
	slots   layerSet
}

// bindMaps binds each material's maps.
func (c *textureCache) bindMaps(scope *resourceScope, label string, materials []*asset.Material) (bound []boundMaps) {
	if len(materials) == 0 {
		return nil
	}
	all, slots, bound := make([]uvTransforms, len(materials)), make([]mapSlots, len(materials)), make([]boundMaps, len(materials))
	for i, own := range materials {
		for k, each := range own.GetMaps() {
			// Each coordinate is a dot product with both UV sets, so the shader need not choose.
			t, to, set := cmp.Or(each.Transform, mgl32.Ident3()), &all[i].maps[k], 2*toBit(each.UVSet == 1)
			to.u[set], to.u[set+1], to.v[set], to.v[set+1], to.offset = t[0], t[3], t[1], t[4], mgl32.Vec2{t[6], t[7]}
		}
		if usesTextureAlpha(own) {
			all[i].maps[0].alphaFlags = hasCoverageFlag | isPremultipliedFlag*toBit(!c.get(own.BaseColorMap.Texture, alphaColorUse).isTranscoded)
		}
		var err error
		if bound[i].slots, err = slots[i].assignSlots(own, &all[i]); err != nil {
			scope.context.report(fmt.Errorf("render: %s: %w", label, err))
		}
	}
	data := gpu.Bytes(all)
	buffer, stride := scope.newBuffer(gpu.BufferDesc{Label: label, Usage: gpu.BufferUniform, Data: data}), len(data)/len(all)
	scope.context.stats.UploadedBytes += len(data)
	if c.emptyArray == nil {
		c.emptyArray = c.newMapArray(&c.pipelines.resourceScope, nil)
	}
	arrays := []*mapArray{c.emptyArray}
	for i, own := range materials {
		entries := []gpu.Entry{{Buffer: buffer, Offset: i * stride, Size: stride}}
		coverage := c.get(white, dataUse).view
		if all[i].maps[0].alphaFlags != 0 {
			coverage = c.getCoverageMap(own.BaseColorMap.Texture, computeAlphaThreshold(own))
		} else if readsTextureAlpha(own) {
			c.get(own.BaseColorMap.Texture, colorUse).assumedOpaque = true
		}
		for _, each := range slots[i].direct {
			entries = append(entries, gpu.Entry{View: c.get(each.texture, each.use).view}, gpu.Entry{Sampler: c.pipelines.getMapSampler(each.sampler)})
		}
		array := slices.IndexFunc(arrays, func(a *mapArray) bool { return slices.Equal(a.layers, slots[i].arrayLayers) })
		if array < 0 {
			array, arrays = len(arrays), append(arrays, c.newMapArray(scope, slots[i].arrayLayers))
		}
		entries = append(entries, gpu.Entry{View: coverage}, gpu.Entry{View: arrays[array].view})
		for _, sampler := range append(slots[i].arraySamplers, make([]asset.Sampler, arraySamplerCount)...)[:arraySamplerCount] {
			entries = append(entries, gpu.Entry{Sampler: c.pipelines.getMapSampler(sampler)})
		}
		bound[i].entries = numberEntries(firstMapBinding, entries)
	}
	return bound
}
