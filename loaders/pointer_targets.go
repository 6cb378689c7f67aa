package loaders

import (
	"strings"

	"github.com/sinew/sinew/asset"
)

// A pointerTarget is the part of an asset.Property that a JSON pointer animates.
type pointerTarget struct {
	field      string
	elements   elementType
	firstValue int
}

// These are keyed by the rest of a pointer, after the index of its object.
var (
	lightTargets = map[string]pointerTarget{
		"color": {"Color", vec3Elements, 0}, "intensity": {"Intensity", scalarElements, 0}, "range": {"Range", scalarElements, 0},
		"spot/innerConeAngle": {"InnerAngle", scalarElements, 0}, "spot/outerConeAngle": {"OuterAngle", scalarElements, 0},
	}
	cameraTargets = map[string]pointerTarget{
		"perspective/yfov": {"FOV", scalarElements, 0}, "perspective/znear": {"Near", scalarElements, 0}, "perspective/zfar": {"Far", scalarElements, 0},
		"orthographic/ymag": {"Height", scalarElements, 0}, "orthographic/znear": {"Near", scalarElements, 0}, "orthographic/zfar": {"Far", scalarElements, 0},
	}
	// In these two, materialExtensionPrefix is left out.
	materialTargets = map[string]pointerTarget{
		"pbrMetallicRoughness/baseColorFactor":                {"BaseColor", vec4Elements, 0},
		"pbrMetallicRoughness/metallicFactor":                 {"Metallic", scalarElements, 0},
		"pbrMetallicRoughness/roughnessFactor":                {"Roughness", scalarElements, 0},
		"alphaCutoff":                                         {"AlphaCutoff", scalarElements, 0},
		"normalTexture/scale":                                 {"NormalScale", scalarElements, 0},
		"occlusionTexture/strength":                           {"OcclusionStrength", scalarElements, 0},
		"emissiveFactor":                                      {"Emissive", vec3Elements, 0},
		"emissive_strength/emissiveStrength":                  {"Emissive", scalarElements, 3},
		"anisotropy/anisotropyStrength":                       {"Anisotropy", scalarElements, 0},
		"anisotropy/anisotropyRotation":                       {"AnisotropyRotation", scalarElements, 0},
		"clearcoat/clearcoatFactor":                           {"Clearcoat", scalarElements, 0},
		"clearcoat/clearcoatRoughnessFactor":                  {"ClearcoatRoughness", scalarElements, 0},
		"clearcoat/clearcoatNormalTexture/scale":              {"ClearcoatNormalScale", scalarElements, 0},
		"diffuse_transmission/diffuseTransmissionFactor":      {"DiffuseTransmission", scalarElements, 0},
		"diffuse_transmission/diffuseTransmissionColorFactor": {"DiffuseTransmissionColor", vec3Elements, 0},
		"dispersion/dispersion":                               {"Dispersion", scalarElements, 0},
		"retroreflection/retroreflectionFactor":               {"Retroreflection", scalarElements, 0},
		"ior/ior":                                             {"IOR", scalarElements, 0},
		"iridescence/iridescenceFactor":                       {"Iridescence", scalarElements, 0},
		"iridescence/iridescenceIor":                          {"IridescenceIOR", scalarElements, 0},
		"iridescence/iridescenceThicknessMinimum":             {"IridescenceThicknessMin", scalarElements, 0},
		"iridescence/iridescenceThicknessMaximum":             {"IridescenceThicknessMax", scalarElements, 0},
		"sheen/sheenColorFactor":                              {"SheenColor", vec3Elements, 0},
		"sheen/sheenRoughnessFactor":                          {"SheenRoughness", scalarElements, 0},
		"specular/specularFactor":                             {"Specular", scalarElements, 0},
		"specular/specularColorFactor":                        {"SpecularColor", vec3Elements, 0},
		"transmission/transmissionFactor":                     {"Transmission", scalarElements, 0},
		"volume/thicknessFactor":                              {"Thickness", scalarElements, 0},
		"volume/attenuationColor":                             {"AttenuationColor", vec3Elements, 0},
		"volume/attenuationDistance":                          {"AttenuationDistance", scalarElements, 0},
	}
	// mapTargets is in the order of asset.Material.GetMaps.
	mapTargets = [asset.MapCount]struct{ path, field string }{
		{"pbrMetallicRoughness/baseColorTexture", "BaseColorMap"}, {"pbrMetallicRoughness/metallicRoughnessTexture", "MetallicRoughnessMap"},
		{"normalTexture", "NormalMap"}, {"occlusionTexture", "OcclusionMap"}, {"emissiveTexture", "EmissiveMap"},
		{"specular/specularTexture", "SpecularMap"}, {"specular/specularColorTexture", "SpecularColorMap"},
		{"transmission/transmissionTexture", "TransmissionMap"}, {"volume/thicknessTexture", "ThicknessMap"},
		{"clearcoat/clearcoatTexture", "ClearcoatMap"}, {"clearcoat/clearcoatRoughnessTexture", "ClearcoatRoughnessMap"},
		{"clearcoat/clearcoatNormalTexture", "ClearcoatNormalMap"},
		{"sheen/sheenColorTexture", "SheenColorMap"}, {"sheen/sheenRoughnessTexture", "SheenRoughnessMap"},
		{"iridescence/iridescenceTexture", "IridescenceMap"}, {"iridescence/iridescenceThicknessTexture", "IridescenceThicknessMap"},
		{"anisotropy/anisotropyTexture", "AnisotropyMap"}, {"diffuse_transmission/diffuseTransmissionTexture", "DiffuseTransmissionMap"},
		{"diffuse_transmission/diffuseTransmissionColorTexture", "DiffuseTransmissionColorMap"}, {"retroreflection/retroreflectionTexture", "RetroreflectionMap"},
	}
	transformTargets = map[string]pointerTarget{"offset": {"", vec2Elements, 0}, "rotation": {"", scalarElements, 2}, "scale": {"", vec2Elements, 3}}
)

const materialExtensionPrefix = "extensions/KHR_materials_"

// findTarget returns what a path within the material animates, with the property's Rest if that is not its field's value.
func (m *gltfMaterial) findTarget(path string) (target pointerTarget, rest []float32, found bool) {
	path = strings.TrimPrefix(path, materialExtensionPrefix)
	texturePath, member, isTransform := strings.Cut(path, "/extensions/KHR_texture_transform/")
	if !isTransform {
		if target, found = materialTargets[path]; target.field == "Emissive" {
			rest = []float32{m.EmissiveFactor[0], m.EmissiveFactor[1], m.EmissiveFactor[2], valueOr(m.Extensions.Emissive.Strength, 1)}
		}
		return target, rest, found
	}
	for i, info := range m.getTextureInfos() {
		if mapTargets[i].path == texturePath && info != nil {
			target, found = transformTargets[member]
			target.field = mapTargets[i].field + ".Transform"
			if t := info.Extensions.Transform; t != nil {
				scale := valueOr(t.Scale, [2]float32{1, 1})
				rest = []float32{t.Offset[0], t.Offset[1], t.Rotation, scale[0], scale[1]}
			}
		}
	}
	return target, rest, found
}
