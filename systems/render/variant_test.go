package render_test

import (
	"strings"

	"github.com/sinew/sinew/internal/testutil/gltftest"
)

func testVariantIsChosenForEachEntity(f *renderFixture) {
	file := gltftest.New()
	primitive := addQuad(file, addUnlitMaterial(file, red))
	// The textured variant reads a UV set that the primitive's own material does not.
	primitive["attributes"].(object)["TEXCOORD_2"] = file.Floats("VEC2", 0.75, 0, 0.75, 0, 0.75, 0, 0.75, 0)
	delete(primitive["attributes"].(object), "TEXCOORD_0")
	textured := addUnlitMaterial(file, white)
	file.At("materials", textured)["pbrMetallicRoughness"] = object{"baseColorTexture": object{"index": addPalette(file, white, blue), "texCoord": 2}}
	primitive["extensions"] = object{"KHR_materials_variants": object{"mappings": []object{
		{"material": addUnlitMaterial(file, green), "variants": []int{0}}, {"material": textured, "variants": []int{2}},
	}}}
	file.Node(primitive)
	file.Doc["extensions"] = object{"KHR_materials_variants": object{"variants": []object{{"name": "Green"}, {"name": "Unmapped"}, {"name": "Blue"}}}}
	model := f.loadFile(file)

	row := newRow(model, 4)
	for _, expected := range []struct {
		names  [4]string
		colors []vec
	}{
		{[4]string{"", "Green", "Unmapped", "Blue"}, []vec{red, green, red, blue}},
		{[4]string{"2", "", "Green", "Green"}, []vec{blue, red, green, green}},
		{[4]string{"Green", "", "Blue", "Unmapped"}, []vec{green, red, blue, red}},
	} {
		for i, name := range expected.names {
			row[i].Mesh.Variant = name
		}
		f.expectCenters(strings.Join(expected.names[:], ","), row, expected.colors...)
	}
	row[0].Mesh.Variant = "Gren"
	if err := f.runFrame(0, row...); err == nil || !strings.Contains(err.Error(), `no variant "Gren" (did you mean "Green"?)`) {
		f.Errorf("the error is %v, expected one that names the unknown variant", err)
	}
}
