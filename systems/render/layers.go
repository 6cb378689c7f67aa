package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// A layerSet selects the code of layers.wgsl that a pipeline contains. It has a bit for each of layerOverrides, and from
// firstSlotBit on, a decimal digit for the mapSlot of each map that is not a core one. A pipeline without layers does not include that file.
type layerSet uint64

const (
	hasSpecularMaps layerSet = 1 << iota
	hasTransmission
	hasClearcoat
	hasSheen
	hasIridescence
	hasAnisotropy
	hasDiffuseTransmission
	hasRetroreflection
	// hasNormalMapTangents is true if the direction of anisotropy is relative to the normal map's coordinates.
	hasNormalMapTangents

	firstSlotBit, slotCount = 9, 10
)

var layerOverrides = [...]string{
	"HAS_SPECULAR_MAPS", "HAS_TRANSMISSION", "HAS_CLEARCOAT", "HAS_SHEEN", "HAS_IRIDESCENCE", "HAS_ANISOTROPY", "HAS_DIFFUSE_TRANSMISSION",
	"HAS_RETROREFLECTION", "HAS_NORMAL_MAP_TANGENTS",
}

// findLayers returns the layers of m, without slots. A layer with a map is included at a factor of 0, which a clip may raise.
func findLayers(m *asset.Material) (layers layerSet) {
	add := func(layer layerSet, factor float32, maps ...*asset.TextureBinding) {
		for _, each := range maps {
			factor = max(factor, float32(toBit(each.Texture != nil)))
		}
		layers |= layer * layerSet(toBit(factor > 0))
	}
	add(hasSpecularMaps, 0, &m.SpecularMap, &m.SpecularColorMap)
	add(hasClearcoat, m.Clearcoat, &m.ClearcoatMap, &m.ClearcoatRoughnessMap, &m.ClearcoatNormalMap)
	add(hasSheen, max(m.SheenColor[0], m.SheenColor[1], m.SheenColor[2]), &m.SheenColorMap, &m.SheenRoughnessMap)
	add(hasIridescence, m.Iridescence, &m.IridescenceMap, &m.IridescenceThicknessMap)
	add(hasAnisotropy, m.Anisotropy, &m.AnisotropyMap)
	add(hasDiffuseTransmission, m.DiffuseTransmission, &m.DiffuseTransmissionMap, &m.DiffuseTransmissionColorMap)
	add(hasRetroreflection, m.Retroreflection, &m.RetroreflectionMap)
	if layers&hasAnisotropy != 0 {
		add(hasNormalMapTangents, 0, &m.NormalMap)
	}
	// The glass shader draws a transmissive material only if it would ignore nothing that the material has.
	const colorMapBit = 1
	if m.PBR || layers != 0 || getMapMask(m)&^colorMapBit != 0 || m.AlphaMode != asset.AlphaOpaque || m.Emissive != (mgl32.Vec3{}) {
		add(hasTransmission, m.Transmission, &m.TransmissionMap)
	}
	return layers
}

// selectFor returns the layers that make a difference in a phase.
func (l layerSet) selectFor(phase renderPhase) layerSet {
	switch {
	case phase == opaquePhase || phase == transparentPhase:
		if l &^= hasTransmission; l&(1<<firstSlotBit-1) != 0 {
			return l
		}
	case phase == transmissionDepthPhase:
		return l & hasTransmission
	case phase.isLit() && l&hasTransmission != 0:
		return l
	}
	return 0
}

// getInclude returns the file that a mesh's or shape's module needs for the layers.
func (l layerSet) getInclude() string {
	if l == 0 {
		return "render/no_layers.wgsl"
	}
	return "render/layers.wgsl"
}

// describeLayers adds the layers of key, which has some, to the description of its pipeline.
func describeLayers(key pipelineKey, desc *gpu.RenderPipelineDesc) {
	for bit, name := range layerOverrides {
		desc.Constants[name] = float64(key.layers >> bit & 1)
	}
	var nibbles uint64
	for digits, shift := uint64(key.layers>>firstSlotBit), 0; digits > 0; digits, shift = digits/slotCount, shift+4 {
		nibbles |= digits % slotCount << shift
	}
	desc.Constants["LOW_MAP_SLOTS"], desc.Constants["HIGH_MAP_SLOTS"] = float64(uint32(nibbles)), float64(nibbles>>32)
	if key.layers&hasTransmission == 0 {
		return
	}
	if desc.Fragment = "fs_layered_glass"; key.phase == transmissionDepthPhase {
		desc.Fragment = "fs_layered_glass_depth"
	}
	if key.alpha == asset.AlphaBlend {
		desc.Constants["IS_BLENDED"], desc.Targets[0].Blend = 1, gpu.PremultipliedBlend
	}
}

// layerData contains the factors of a material's layers, as load_layer_data reads them.
type layerData struct {
	specularColor mgl32.Vec3
	thickness     float32

	sheenColor     mgl32.Vec3
	sheenRoughness float32

	diffuseTransmissionColor mgl32.Vec3
	diffuseTransmission      float32

	filmThickness        mgl32.Vec2
	filmIOR, iridescence float32

	clearcoat, clearcoatRoughness, clearcoatNormalScale float32
	anisotropy                                          float32

	anisotropyRotation mgl32.Vec2
	retroreflection    float32
}

// addLayers stores the factors of own's layers in a row of their own, so that other materials' rows are no larger, and
// returns its index plus one, or 0 if own has no layers. The row is not swept until the one that refers to it is freed.
func (t *materialTable) addLayers(own *asset.Material, frame uint64) uint32 {
	if findLayers(own) == 0 {
		return 0
	}
	index, data := t.allocate(frame), materialData{}
	copy(gpu.Bytes(data.shaderValues[:]), gpu.Bytes([]layerData{encodeLayers(own)}))
	t.set(int(index), &data)
	t.entries[index] = materialRow{lastFrame: math.MaxInt64}
	return index + 1
}

func encodeLayers(own *asset.Material) layerData {
	const maxFilmThickness, maxIOR = 1e5, 1000
	saturateColor := func(c mgl32.Vec3) mgl32.Vec3 {
		return mgl32.Vec3{clamp(c[0], 0, 1), clamp(c[1], 0, 1), clamp(c[2], 0, 1)}
	}
	sin, cos := math.Sincos(float64(clamp(own.AnisotropyRotation, -math.MaxFloat32, math.MaxFloat32)))
	return layerData{
		specularColor: clampColor(own.SpecularColor), thickness: clamp(own.Thickness, 0, 1e12),
		sheenColor: saturateColor(own.SheenColor), sheenRoughness: clamp(own.SheenRoughness, 0, 1),
		diffuseTransmissionColor: saturateColor(own.DiffuseTransmissionColor), diffuseTransmission: clamp(own.DiffuseTransmission, 0, 1),
		filmThickness: mgl32.Vec2{clamp(own.IridescenceThicknessMin, 0, maxFilmThickness), clamp(own.IridescenceThicknessMax, 0, maxFilmThickness)},
		filmIOR:       clamp(own.IridescenceIOR, 1, maxIOR), iridescence: clamp(own.Iridescence, 0, 1),
		clearcoat: clamp(own.Clearcoat, 0, 1), clearcoatRoughness: clamp(own.ClearcoatRoughness, 0, 1), clearcoatNormalScale: clampNormalScale(own.ClearcoatNormalScale),
		anisotropy: clamp(own.Anisotropy, 0, 1), anisotropyRotation: mgl32.Vec2{float32(cos), float32(sin)}, retroreflection: clamp(own.Retroreflection, 0, 1),
	}
}
