package render

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// arraySamplerCount is the number of samplers of a material's map array.
const arraySamplerCount = 4

// A boundMap is a texture as a binding contains it.
type boundMap struct {
	texture *asset.Texture
	use     textureUse
	sampler asset.Sampler
}

// mapSlots assigns a material's maps to the six textures that WebGPU's limits leave for them, as layer_maps.wgsl reads
// them. Each core map has a binding. Any other map shares one that has its texture, or takes one that is unused, and only
// when there is none is it copied to a layer of an array.
type mapSlots struct {
	direct        [coreMapCount]boundMap
	arrayLayers   []boundMap
	arraySamplers []asset.Sampler
}

// isAlphaMap has a bit for each map of which only alpha is read, which is the same for every textureUse.
const isAlphaMap = 1<<5 | 1<<13 | 1<<17

// assignSlots returns the slots of the maps of m as bits of a layerSet, and stores their array layers in transforms.
func (s *mapSlots) assignSlots(m *asset.Material, transforms *uvTransforms) (slots layerSet, err error) {
	for i, each := range m.GetMaps() {
		bound := boundMap{each.Texture, mapUses[i], each.Sampler}
		if i == 0 && transforms.maps[0].alphaFlags != 0 {
			bound.use = alphaColorUse
		}
		if i < coreMapCount {
			s.direct[i] = bound
		}
		if i < coreMapCount || each.Texture == nil {
			continue
		}
		slot := s.assignDirectSlot(bound, isAlphaMap>>i&1 != 0)
		if slot < 0 {
			transforms.maps[i].arrayLayer = uint32(findOrAppend(&s.arrayLayers, bound))
			slot = coreMapCount + min(findOrAppend(&s.arraySamplers, bound.sampler), arraySamplerCount-1)
		}
		slots += layerSet(slot+1) * layerSet(math.Pow(slotCount, float64(i-coreMapCount))) << firstSlotBit
	}
	if len(s.arraySamplers) > arraySamplerCount {
		err = fmt.Errorf("material %q has %d distinct samplers among the maps after its first five textures, expected at most %d", m.Name, len(s.arraySamplers), arraySamplerCount)
	}
	return slots, err
}

// assignDirectSlot returns the index in direct that has or now gets bound, or -1.
func (s *mapSlots) assignDirectSlot(bound boundMap, acceptsAnyUse bool) int {
	slot := slices.IndexFunc(s.direct[:], func(other boundMap) bool {
		return other.texture == bound.texture && other.sampler == bound.sampler && (acceptsAnyUse || other.use == bound.use)
	})
	// The base colour's binding is sampled even without a map, so it stays white. The last are free most often, which
	// gives more materials the same slots, and so the same pipelines.
	for i := coreMapCount - 1; slot < 0 && i > 0; i-- {
		if s.direct[i].texture == nil {
			s.direct[i], slot = bound, i
		}
	}
	return slot
}

func findOrAppend[T comparable](list *[]T, value T) int {
	if !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
	return slices.Index(*list, value)
}

// A mapArray is a texture array with a copy of a map in each layer, resampled to the size of the largest.
type mapArray struct {
	// scope is that of the model which has it.
	scope  *resourceScope
	layers []boundMap
	view   *gpu.TextureView
}

// An arrayCopy is a layer of a mapArray, which is drawn again when its source changes.
type arrayCopy struct {
	array  *mapArray
	source *gpu.BindGroup
	mips   []*gpu.TextureView
}

// newMapArray creates the array of layers, which may be none, in scope.
func (c *textureCache) newMapArray(scope *resourceScope, layers []boundMap) *mapArray {
	array, size := &mapArray{scope: scope, layers: layers}, image.Pt(1, 1)
	for _, layer := range layers {
		source, limit := c.get(layer.texture, layer.use).size, scope.context.device.Limits().MaxTextureDimension2D
		size = image.Pt(min(max(size.X, source.X), limit), min(max(size.Y, source.Y), limit))
	}
	// Colours are stored as linear, since they share the array with data.
	desc := gpu.TextureDesc{
		Label: "map array", Width: size.X, Height: size.Y, Layers: len(layers), Mips: gpu.MipCount(size.X, size.Y),
		Format: gpu.RGBA8Unorm, Usage: gpu.TextureSampled | gpu.TextureAttachment,
	}
	created := scope.newTexture(desc)
	if created == nil {
		return array
	}
	newView := func(desc gpu.TextureViewDesc) *gpu.TextureView {
		view, err := created.NewView(desc)
		return track(scope, view, err)
	}
	array.view = newView(gpu.TextureViewDesc{Dimension: gpu.View2DArray})
	for i, layer := range layers {
		t := c.get(layer.texture, layer.use)
		copied := arrayCopy{array: array, source: c.pipelines.newImageGroup(scope, t.view, layer.sampler)}
		for level := range desc.Mips {
			copied.mips = append(copied.mips, newView(gpu.TextureViewDesc{Dimension: gpu.View2D, BaseMip: level, Mips: 1, BaseLayer: i, Layers: 1}))
		}
		t.arrayCopies = append(slices.DeleteFunc(t.arrayCopies, arrayCopy.isReleased), copied)
		copied.draw(c.pipelines)
	}
	return array
}

func (a arrayCopy) isReleased() bool { return a.array.scope.objects == nil }

// draw fills each level by sampling the source, which may be in a format that cannot be copied.
func (a arrayCopy) draw(pipelines *pipelineCache) {
	for i := 0; i < len(a.mips) && !a.isReleased(); i++ {
		pipelines.runFullscreenPass("map array", pipelineKey{program: resampleProgram}, a.mips[i], a.source)
	}
}

// isBoundBy reports whether entry binds t or a copy of it.
func (t *texture) isBoundBy(entry gpu.Entry) bool {
	return entry.View == t.view || slices.ContainsFunc(t.arrayCopies, func(a arrayCopy) bool { return entry.View == a.array.view })
}
