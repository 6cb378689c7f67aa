package render_test

import (
	"math"
	"slices"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/raycast"
)

// addPixelPrimitive returns a primitive whose vertices are at the centres of pixels (x, y), for renderInPixels.
func addPixelPrimitive(file *gltftest.File, mode, material int, pixels ...[2]float32) object {
	var positions []float32
	for _, pixel := range pixels {
		positions = append(positions, pixel[0]+0.5-imageSize/2, imageSize/2-0.5-pixel[1], -5)
	}
	return object{"mode": mode, "material": material, "attributes": object{"POSITION": file.Floats("VEC3", positions...)}}
}

// renderInPixels renders with one pixel to a metre.
func (f *renderFixture) renderInPixels(items ...item) testImage {
	f.setOrthographic(imageSize)
	return f.renderImage(items...)
}

func testPointAndLineModes(f *renderFixture) {
	// The midpoints of a square's top, right, bottom and left sides, and its centre.
	probes := [][2]int{{30, 10}, {50, 30}, {30, 50}, {10, 30}, {30, 30}}
	for mode, expected := range [][]vec{
		{black, black, black, black, black}, {red, black, red, black, black}, {red, red, red, red, black}, {red, red, red, black, black},
	} {
		for _, isIndexed := range []bool{false, true} {
			file, corners := gltftest.New(), [][2]float32{{10, 10}, {50, 10}, {50, 50}, {10, 50}}
			if isIndexed {
				slices.Reverse(corners)
			}
			primitive := addPixelPrimitive(file, mode, addUnlitMaterial(file, red), corners...)
			if isIndexed {
				primitive["indices"] = gltftest.Accessor[uint8](file, "SCALAR", 3, 2, 1, 0)
			}
			// The triangles' indices precede those of the points and lines.
			file.Node(primitive, addPixelPrimitive(file, 4, addUnlitMaterial(file, blue), [2]float32{60, 60}, [2]float32{60, 90}, [2]float32{90, 60}))
			pixels := f.renderInPixels(newMesh(f.loadFile(file), nil, nil))
			for i, probe := range probes {
				f.expectPixel("a side", pixels, probe[0], probe[1], expected[i])
			}
			f.expectPixel("the triangle", pixels, 65, 65, blue)
			if f.expectPixel("beside a side", pixels, 30, 11, black); mode == 0 {
				f.expectPixel("a point", pixels, 50, 10, red)
				f.expectPixel("beside a point", pixels, 51, 10, black)
			}
			if hit, isHit := f.Raycast(systems.Ray{Origin: vec{30.5 - imageSize/2, imageSize/2 - 10.5, 0}, Direction: vec{0, 0, -1}}, raycast.Filter{}); isHit {
				f.Errorf("mode %d: a ray hit %+v, expected nothing", mode, hit)
			}
		}
	}
}

func testLinesAreLitOnlyWithNormals(f *renderFixture) {
	file := gltftest.New()
	newMaterial := func(alphaMode string) int {
		return file.Add("materials", object{
			"pbrMetallicRoughness": object{"baseColorFactor": []float32{0.5, 0.5, 0, 0.5}, "metallicFactor": 0}, "emissiveFactor": vec{0, 0, 0.25},
			"normalTexture": object{"index": addPalette(file, vec{1, 0.5, 0.5})}, "alphaMode": alphaMode,
			"extensions": object{"KHR_materials_specular": object{"specularFactor": 0}},
		})
	}
	var lines []object
	for i, alphaMode := range []string{"OPAQUE", "OPAQUE", "BLEND"} {
		line := addPixelPrimitive(file, 1, newMaterial(alphaMode), [2]float32{10, float32(10 + 10*i)}, [2]float32{50, float32(10 + 10*i)})
		line["attributes"].(object)["COLOR_0"], line["attributes"].(object)["TEXCOORD_0"] = file.Floats("VEC3", 1, 0, 0, 1, 1, 0), file.Floats("VEC2", 0, 0, 1, 1)
		lines = append(lines, line)
	}
	lines[1]["attributes"].(object)["NORMAL"] = file.Floats("VEC3", 0, 0, 1, 0, 0, 1)
	file.Node(lines...)
	f.environment().Ambient = components.Float(0)
	pixels := f.renderInPixels(newMesh(f.loadFile(file), nil, nil), newDirectionalLight(vec{0, 0, -1}, math.Pi/2))
	f.expectPixel("without normals", pixels, 30, 10, vec{0.5, 0.25, 0.25})
	f.expectPixel("with normals", pixels, 30, 20, vec{0.25, 0.125, 0.25})
	f.expectPixel("blended", pixels, 30, 30, vec{0.25, 0.125, 0.125})
}

func testLinesAreSkinnedAndMorphed(f *renderFixture) {
	file := gltftest.New()
	// The joints alternate, so sorting the vertices by joint would pair other ends.
	lines := addPixelPrimitive(file, 1, addUnlitMaterial(file, red), [2]float32{10, 10}, [2]float32{50, 20}, [2]float32{10, 40}, [2]float32{50, 50})
	lines["attributes"].(object)["JOINTS_0"] = gltftest.Accessor[uint8](file, "VEC4", slices.Repeat([]uint8{0, 0, 0, 0, 1, 0, 0, 0}, 2)...)
	lines["attributes"].(object)["WEIGHTS_0"] = file.Floats("VEC4", slices.Repeat([]float32{1, 0, 0, 0}, 4)...)
	lines["targets"] = []object{{"POSITION": file.Floats("VEC3", 0, 0, 0, 0, 0, 0, 0, -30, 0, 0, -30, 0)}}
	file.Node(lines)["skin"] = file.Add("skins", object{"joints": []int{1, 2}})
	file.Add("nodes", object{})
	file.Add("nodes", object{})
	addPointerClip(file, "", map[string]int{"/nodes/2/translation": file.Floats("VEC3", 0, 0, 0, 0, 10, 0), "/nodes/0/weights": file.Floats("SCALAR", 0, 1)})
	entity := newMesh(f.loadFile(file), nil, nil)
	entity.Animator = newHeldAnimator("", 1)
	pixels := f.renderInPixels(entity)
	f.expectPixel("skinned", pixels, 40, 10, red)
	f.expectPixel("morphed", pixels, 40, 70, red)
	f.expectPixel("at rest", pixels, 30, 45, black)
}

func testLinesOnADomainAndAsGlass(f *renderFixture) {
	file := gltftest.New()
	file.Node(addPixelPrimitive(file, 1, addUnlitMaterial(file, red), [2]float32{10, 10}, [2]float32{50, 10}))
	model := f.loadFile(file)
	f.environment().NoShadows, f.environment().NoSun = false, false
	domain := newDomain(procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": []vec{{0, -10, 0}, {0, -20, 0}}}}), model)
	pixels := f.renderInPixels(f.startDomain(domain), newMesh(model, nil, newGlassMaterial(glass{})))
	f.expectPixel("as glass", pixels, 30, 10, white)
	f.expectPixel("on the first point", pixels, 30, 20, red)
	f.expectPixel("on the second point", pixels, 30, 30, red)
}
