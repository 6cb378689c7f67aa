package loaders

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

type gltfClearcoat struct {
	Factor           float32          `json:"clearcoatFactor"`
	Texture          *gltfTextureInfo `json:"clearcoatTexture"`
	Roughness        float32          `json:"clearcoatRoughnessFactor"`
	RoughnessTexture *gltfTextureInfo `json:"clearcoatRoughnessTexture"`
	NormalTexture    *gltfTextureInfo `json:"clearcoatNormalTexture"`
}

type gltfSheen struct {
	Color            mgl32.Vec3       `json:"sheenColorFactor"`
	ColorTexture     *gltfTextureInfo `json:"sheenColorTexture"`
	Roughness        float32          `json:"sheenRoughnessFactor"`
	RoughnessTexture *gltfTextureInfo `json:"sheenRoughnessTexture"`
}

type gltfIridescence struct {
	Factor           float32          `json:"iridescenceFactor"`
	Texture          *gltfTextureInfo `json:"iridescenceTexture"`
	IOR              *float32         `json:"iridescenceIor"`
	ThicknessMin     *float32         `json:"iridescenceThicknessMinimum"`
	ThicknessMax     *float32         `json:"iridescenceThicknessMaximum"`
	ThicknessTexture *gltfTextureInfo `json:"iridescenceThicknessTexture"`
}

type gltfAnisotropy struct {
	Strength float32          `json:"anisotropyStrength"`
	Rotation float32          `json:"anisotropyRotation"`
	Texture  *gltfTextureInfo `json:"anisotropyTexture"`
}

type gltfDiffuseTransmission struct {
	Factor       float32          `json:"diffuseTransmissionFactor"`
	Texture      *gltfTextureInfo `json:"diffuseTransmissionTexture"`
	Color        *mgl32.Vec3      `json:"diffuseTransmissionColorFactor"`
	ColorTexture *gltfTextureInfo `json:"diffuseTransmissionColorTexture"`
}

type gltfRetroreflection struct {
	Factor  float32          `json:"retroreflectionFactor"`
	Texture *gltfTextureInfo `json:"retroreflectionTexture"`
}

// setLayerFactors sets the factors of the extensions above in material, which has their defaults.
func (m *gltfMaterial) setLayerFactors(material *asset.Material) {
	x := &m.Extensions
	material.Clearcoat, material.ClearcoatRoughness = saturate(x.Clearcoat.Factor), saturate(x.Clearcoat.Roughness)
	if normal := x.Clearcoat.NormalTexture; normal != nil {
		material.ClearcoatNormalScale = valueOr(normal.Scale, 1)
	}
	material.SheenColor, material.SheenRoughness = x.Sheen.Color, saturate(x.Sheen.Roughness)
	material.Iridescence, material.IridescenceIOR = saturate(x.Iridescence.Factor), valueOr(x.Iridescence.IOR, material.IridescenceIOR)
	material.IridescenceThicknessMin = valueOr(x.Iridescence.ThicknessMin, material.IridescenceThicknessMin)
	material.IridescenceThicknessMax = valueOr(x.Iridescence.ThicknessMax, material.IridescenceThicknessMax)
	material.Anisotropy, material.AnisotropyRotation = saturate(x.Anisotropy.Strength), x.Anisotropy.Rotation
	material.Retroreflection = saturate(x.Retroreflection.Factor)
	material.DiffuseTransmission = saturate(x.DiffuseTransmission.Factor)
	material.DiffuseTransmissionColor = valueOr(x.DiffuseTransmission.Color, material.DiffuseTransmissionColor)
}

// getTextureInfos returns the material's textures in the order of asset.Material.GetMaps.
func (m *gltfMaterial) getTextureInfos() [asset.MapCount]*gltfTextureInfo {
	x := &m.Extensions
	return [...]*gltfTextureInfo{
		m.PBR.BaseColorTexture, m.PBR.MetallicRoughnessTexture, m.NormalTexture, m.OcclusionTexture, m.EmissiveTexture,
		x.Specular.Texture, x.Specular.ColorTexture, x.Transmission.Texture, x.Volume.Texture,
		x.Clearcoat.Texture, x.Clearcoat.RoughnessTexture, x.Clearcoat.NormalTexture, x.Sheen.ColorTexture, x.Sheen.RoughnessTexture,
		x.Iridescence.Texture, x.Iridescence.ThicknessTexture, x.Anisotropy.Texture, x.DiffuseTransmission.Texture, x.DiffuseTransmission.ColorTexture,
		x.Retroreflection.Texture,
	}
}
