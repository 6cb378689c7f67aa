package loaders

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

type pendingMaterial struct {
	*asset.Material
	part string
	// uvSets maps a geometry's two UV slots to the file's TEXCOORD sets, and uvUsed is true where a map samples the slot.
	uvSets [2]int
	uvUsed [2]bool
	// glossy is set if it is a specular-glossiness material.
	glossy *specularGlossiness
}

// getMaterial reads a material, or creates glTF's default one if index is nil.
func (r *gltfReader) getMaterial(index *int) (*pendingMaterial, error) {
	key, from := -1, &gltfMaterial{}
	if index != nil {
		var err error
		if from, err = getElement(r.doc.Materials, "materials", *index); err != nil {
			return nil, err
		}
		key = *index
	}
	if s, read := r.materials[key]; read {
		return s, nil
	}
	s := &pendingMaterial{Material: from.convertFactors(), part: formatElementName("materials", key), uvSets: [2]int{0, 1}}
	r.materials[key], s.Extras = s, asset.Extras(from.Extras)
	return s, wrapElementError("materials", key, r.readMaterial(s, from))
}

// convertFactors returns the material without its textures.
func (m *gltfMaterial) convertFactors() *asset.Material {
	material, x := asset.NewMaterial(), &m.Extensions
	material.Name, material.PBR, material.DoubleSided, material.Unlit = m.Name, true, m.DoubleSided, x.Unlit != nil
	material.BaseColor = valueOr(m.PBR.BaseColorFactor, material.BaseColor)
	material.Metallic, material.Roughness = saturate(valueOr(m.PBR.MetallicFactor, 1)), saturate(valueOr(m.PBR.RoughnessFactor, 1))
	material.AlphaCutoff = valueOr(m.AlphaCutoff, material.AlphaCutoff)
	for i, channel := range m.EmissiveFactor {
		material.Emissive[i] = mgl32.Clamp(channel*valueOr(x.Emissive.Strength, 1), 0, math.MaxFloat32)
	}
	if m.NormalTexture != nil {
		material.NormalScale = valueOr(m.NormalTexture.Scale, 1)
	}
	if m.OcclusionTexture != nil {
		material.OcclusionStrength = saturate(valueOr(m.OcclusionTexture.Strength, 1))
	}
	material.Transmission, material.Thickness = saturate(x.Transmission.Factor), max(x.Volume.Thickness, 0)
	material.IOR, material.Dispersion = valueOr(x.IOR.Value, material.IOR), max(x.Dispersion.Value, 0)
	m.setSpecular(material)
	m.setLayerFactors(material)
	material.AttenuationColor = valueOr(x.Volume.AttenuationColor, material.AttenuationColor)
	// Exporters write "no limit" as the largest float that they have.
	if distance := x.Volume.AttenuationDistance; distance > 0 && distance < 1e38 {
		material.AttenuationDistance = float32(distance)
	}
	return material
}

// setSpecular handles materials converted from specular-glossiness. They have an infinite IOR, written as 0 or as a
// large number, and store their reflectance (F0) in the specular colour.
func (m *gltfMaterial) setSpecular(material *asset.Material) {
	const infinite = 1000
	from := &m.Extensions.Specular
	material.Specular, material.SpecularColor = saturate(valueOr(from.Factor, 1)), valueOr(from.Color, material.SpecularColor)
	if material.IOR == 0 {
		material.IOR = infinite
	}
}

// resetInfiniteIOR keeps a material that has lost a specular map from being a mirror.
func (m *gltfMaterial) resetInfiniteIOR(material *asset.Material) {
	const maxPhysicalIOR = 4
	from := &m.Extensions.Specular
	isLost := from.Texture != nil && material.SpecularMap.Texture == nil || from.ColorTexture != nil && material.SpecularColorMap.Texture == nil
	if material.IOR > maxPhysicalIOR && isLost {
		material.IOR = 1.5
	}
}

func saturate(x float32) float32 { return mgl32.Clamp(x, 0, 1) }

var alphaModes = map[string]asset.AlphaMode{"": asset.AlphaOpaque, "OPAQUE": asset.AlphaOpaque, "MASK": asset.AlphaMask, "BLEND": asset.AlphaBlend}

func (r *gltfReader) readMaterial(s *pendingMaterial, from *gltfMaterial) error {
	var known bool
	if s.AlphaMode, known = alphaModes[from.AlphaMode]; !known {
		r.warnings.add(s.part, "the alphaMode %.20q is ignored", from.AlphaMode)
	}
	x := &from.Extensions
	infos := from.getTextureInfos()
	// Where the exporter wrote a textured metallic-roughness material too, that is better than any conversion.
	if glossy := x.SpecularGlossiness; glossy != nil && from.PBR.BaseColorTexture == nil {
		infos[0], infos[1] = glossy.DiffuseTexture, glossy.Texture
		s.setSpecularGlossiness(glossy)
	}
	s.assignUVSlots(infos[:])
	for i, m := range s.GetMaps() {
		if infos[i] != nil {
			if err := r.readMap(m, infos[i], s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *gltfTextureInfo) uvSet() int {
	if transform := t.Extensions.Transform; transform != nil {
		return valueOr(transform.TexCoord, t.TexCoord)
	}
	return t.TexCoord
}

// assignUVSlots keeps sets 0 and 1 in their own slots, and assigns unused slots to higher sets.
func (s *pendingMaterial) assignUVSlots(infos []*gltfTextureInfo) {
	for _, info := range infos {
		if info != nil && uint(info.uvSet()) < 2 {
			s.uvUsed[info.uvSet()] = true
		}
	}
	for _, info := range infos {
		if free := slices.Index(s.uvUsed[:], false); info != nil && free >= 0 && !slices.Contains(s.uvSets[:], info.uvSet()) {
			s.uvSets[free], s.uvUsed[free] = info.uvSet(), true
		}
	}
}

func (r *gltfReader) readMap(m *asset.TextureBinding, info *gltfTextureInfo, s *pendingMaterial) error {
	texture, err := getElement(r.doc.Textures, "textures", info.Index)
	if err != nil {
		return err
	}
	if m.UVSet = slices.Index(s.uvSets[:], info.uvSet()); m.UVSet < 0 {
		r.warnings.add(s.part, "a texture is skipped, since a material reads at most two UV sets")
		m.UVSet = 0
		return nil
	}
	if t := info.Extensions.Transform; t != nil {
		m.Transform = asset.ComposeUVTransform(t.Offset, t.Rotation, valueOr(t.Scale, mgl32.Vec2{1, 1}))
	}
	if texture.Sampler != nil {
		sampler, err := getElement(r.doc.Samplers, "samplers", *texture.Sampler)
		if err != nil {
			return wrapElementError("textures", info.Index, err)
		}
		m.Sampler = sampler.toSampler()
	}
	if m.Texture, err = r.readTextureSource(texture, info.Index); err != nil {
		return fmt.Errorf("textures[%d]: %w", info.Index, err)
	}
	return nil
}

// OpenGL's codes for filters and wrap modes.
const (
	glNearest              = 9728
	glLinear               = 9729
	glNearestMipmapNearest = 9984
	glLinearMipmapNearest  = 9985
	glNearestMipmapLinear  = 9986
	glClampToEdge          = 33071
	glMirroredRepeat       = 33648
)

var wrapModes = map[int]asset.Wrap{glClampToEdge: asset.ClampToEdge, glMirroredRepeat: asset.MirroredRepeat}

func (s *gltfSampler) toSampler() asset.Sampler {
	hasMinFilter := func(filters ...int) bool { return slices.Contains(filters, s.MinFilter) }
	return asset.Sampler{
		WrapU: wrapModes[s.WrapS], WrapV: wrapModes[s.WrapT],
		NearestMag: s.MagFilter == glNearest,
		NearestMin: hasMinFilter(glNearest, glNearestMipmapNearest, glNearestMipmapLinear),
		NearestMip: hasMinFilter(glNearestMipmapNearest, glLinearMipmapNearest),
		NoMipmaps:  hasMinFilter(glNearest, glLinear),
	}
}
