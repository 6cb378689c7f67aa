package loaders_test

import (
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/testutil/gltftest"
)

// newPointerFile returns a file with a material, a camera that is outside the scene, and one channel with two keys of elementType.
func newPointerFile(pointer, elementType string) (f *gltftest.File, material object) {
	f, primitive, _ := newTriangleFile()
	material = object{}
	primitive["material"] = f.Add("materials", material)
	primitive["targets"] = []object{{}}
	f.Add("cameras", object{})
	width := map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[elementType]
	channel, _ := addAnimation(f, 0, "pointer", f.Floats(elementType, make([]float32, 2*width)...))
	channel["target"] = object{"path": "pointer", "extensions": object{"KHR_animation_pointer": object{"pointer": pointer}}}
	return f, material
}

func TestPointerProblemsAreReported(t *testing.T) {
	for pointer, expected := range map[string]string{
		"/materials/1/alphaCutoff":                         `pointer "/materials/1/alphaCutoff": materials[1] does not exist`,
		"/nodes/-1/extensions/KHR_node_visibility/visible": "nodes[-1] does not exist",
		"/extensions/KHR_lights_punctual/lights/0/range":   "lights[0] does not exist",
		"/nodes/0/weights/1":                               "weights[1] does not exist: the node has 1 morph targets",
		"/materials/0/emissiveFactor":                      "VEC3",
	} {
		f, _ := newPointerFile(pointer, "SCALAR")
		_, err := loadBytes(f.GLB())
		expectError(t, err, expected)
	}
	for pointer, expected := range map[string]string{
		"/nodes/0/extras/health":      `its pointer is "/nodes/0/extras/health"`,
		"materials":                   `its pointer is "materials"`,
		"/cameras/0/perspective/yfov": "its target is not in the scene",
		"/materials/0/normalTexture/extensions/KHR_texture_transform/rotation": "its pointer is",
	} {
		f, _ := newPointerFile(pointer, "SCALAR")
		expectWarning(t, mustLoad(t, f), expected)
	}
}

// A property's rest value is read from the field that the pointer was mapped to, and so equals the file's only if that is right.
func TestMaterialPointersFindTheirFields(t *testing.T) {
	for extension, members := range map[string]map[string]int{
		"anisotropy":           {"anisotropyStrength": 1, "anisotropyRotation": 1},
		"clearcoat":            {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 1},
		"diffuse_transmission": {"diffuseTransmissionFactor": 1, "diffuseTransmissionColorFactor": 3},
		"dispersion":           {"dispersion": 1},
		"ior":                  {"ior": 1},
		"iridescence":          {"iridescenceFactor": 1, "iridescenceIor": 1, "iridescenceThicknessMinimum": 1, "iridescenceThicknessMaximum": 1},
		"sheen":                {"sheenColorFactor": 3, "sheenRoughnessFactor": 1},
		"specular":             {"specularFactor": 1, "specularColorFactor": 3},
		"transmission":         {"transmissionFactor": 1},
		"volume":               {"thicknessFactor": 1, "attenuationColor": 3, "attenuationDistance": 1},
	} {
		for member, width := range members {
			name, expected := "KHR_materials_"+extension, []float32{0.125, 0.25, 0.375}[:width]
			f, material := newPointerFile("/materials/0/extensions/"+name+"/"+member, map[int]string{1: "SCALAR", 3: "VEC3"}[width])
			material["extensions"] = object{name: object{member: map[int]any{1: expected[0], 3: expected}[width]}}
			if m := mustLoad(t, f); len(m.Properties) != 1 || m.Properties[0].Owner != asset.MaterialProperty {
				t.Errorf("%s: the properties are %+v, expected one of a material", member, m.Properties)
			} else {
				expectNear(t, member, m.Properties[0].Rest, expected)
			}
		}
	}
}
