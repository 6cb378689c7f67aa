package render_test

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/systems/procgen"
)

// addTangentQuad returns a matt white quad whose normal map is texel everywhere.
func addTangentQuad(file *gltftest.File, texel vec, tangent mgl32.Vec4) object {
	quad := addQuad(file, file.Add("materials", object{
		"pbrMetallicRoughness": object{"metallicFactor": 0}, "normalTexture": object{"index": addPalette(file, texel)},
		"extensions": object{"KHR_materials_specular": object{"specularFactor": 0}},
	}))
	quad["attributes"].(object)["TANGENT"] = file.Floats("VEC4", slices.Repeat(tangent[:], 4)...)
	return quad
}

// expectShadingNormal checks the normal at the image's centre, by its cosines with three lights of one primary color each.
func (f *renderFixture) expectShadingNormal(label string, entity item, expected vec) {
	f.Helper()
	f.environment().Ambient = components.Float(0)
	items, cosines := []item{entity}, vec{}
	for i, toLight := range []vec{{0.5, 0, 1}, {0, 0.5, 1}, {-0.4, -0.4, 1}} {
		light := newDirectionalLight(toLight.Mul(-1), math.Pi)
		light.Light.Color = components.Some([]vec{red, green, blue}[i])
		items, cosines[i] = append(items, light), expected.Normalize().Dot(toLight.Normalize())
	}
	f.setOrthographic(1)
	f.expectPixel(label, f.renderImage(items...), imageSize/2, imageSize/2, cosines)
}

// These tilt the normal by 45° toward the tangent, and toward the bitangent.
var alongTangent, alongBitangent = vec{218, 128, 218}.Mul(1.0 / 255), vec{128, 218, 218}.Mul(1.0 / 255)

func testTangentsOrientTheNormalMap(f *renderFixture) {
	for _, c := range []struct {
		label         string
		texel         vec
		tangent       mgl32.Vec4
		scale, normal vec
	}{
		{"against the UVs", alongTangent, mgl32.Vec4{-1, 0, 0, 1}, white, vec{-1, 0, 1}},
		{"right-handed", alongBitangent, mgl32.Vec4{0, 1, 0, 1}, white, vec{-1, 0, 1}},
		{"left-handed", alongBitangent, mgl32.Vec4{0, 1, 0, -1}, white, vec{1, 0, 1}},
		{"mirrored", alongBitangent, mgl32.Vec4{0, 1, 0, 1}, vec{-1, 1, 1}, vec{1, 0, 1}},
		{"stretched", alongTangent, mgl32.Vec4{0.6, 0.8, 0, 1}, vec{16.0 / 9, 1, 1}, vec{0.8, 0.6, 1}},
		{"zero, so from the UVs", alongTangent, mgl32.Vec4{0, 0, 0, 1}, white, vec{1, 0, 1}},
	} {
		for _, isSkinned := range []bool{false, true} {
			file := gltftest.New()
			quad := addTangentQuad(file, c.texel, c.tangent)
			node := file.Node(quad)
			if isSkinned {
				quad["attributes"].(object)["JOINTS_0"] = gltftest.Accessor(file, "VEC4", make([]uint8, 16)...)
				quad["attributes"].(object)["WEIGHTS_0"] = file.Floats("VEC4", slices.Repeat([]float32{1, 0, 0, 0}, 4)...)
				node["skin"] = file.Add("skins", object{"joints": []int{0}})
			}
			addPointerClip(file, "", map[string]int{"/nodes/0/scale": file.Floats("VEC3", 1, 1, 1, c.scale[0], c.scale[1], c.scale[2])})
			entity := newMesh(f.loadFile(file), newTransform(0, 0, -5), nil)
			entity.Animator = newHeldAnimator("", 1)
			f.expectShadingNormal(c.label+map[bool]string{true: ", skinned"}[isSkinned], entity, c.normal)
		}
	}
}

func testTangentsAreMorphed(f *renderFixture) {
	file := gltftest.New()
	quad := addTangentQuad(file, alongTangent, mgl32.Vec4{1, 0, 0, 1})
	quad["targets"] = []object{{
		"TANGENT": file.Floats("VEC3", slices.Repeat([]float32{-1, 1, 0}, 4)...), "POSITION": file.Floats("VEC3", slices.Repeat([]float32{0.25, 0, 0}, 4)...),
	}}
	file.Node(quad)["weights"] = []float32{1}
	entity := newMesh(f.loadFile(file), newTransform(0, 0, -5), nil)
	f.expectShadingNormal("at rest", entity, vec{0, 1, 1})
	entity.Mesh.MorphWeights = []float32{0.5}
	f.expectShadingNormal("half-way", entity, vec{math.Sqrt2 / 2, math.Sqrt2 / 2, 1})

	part, err := entity.Mesh.Model.ExtractPart("")
	f.requireNoError(err)
	f.expectShadingNormal("extracted", newMesh(part, newTransform(0, 0, -5), nil), vec{0, 1, 1})
}

// A flat grid is simplified to a few triangles at any distance, unless that would change its tangents.
func testLevelsOfDetailKeepTheShading(f *renderFixture) {
	const side = 41
	file := gltftest.New()
	file.Node(addTangentQuad(file, alongTangent, mgl32.Vec4{1, 0, 0, 1}))
	material := f.loadFile(file).Materials[0]
	for _, x := range []float32{1, -1} {
		g := &asset.Geometry{Material: material}
		for i := range uint32(side * side) {
			u, v := float32(i%side)/(side-1), float32(i/side)/(side-1)
			g.Positions, g.UVs = append(g.Positions, vec{u - 0.5, 0.5 - v, 0}), append(g.UVs, mgl32.Vec2{u, v})
			if g.Normals, g.Tangents = append(g.Normals, vec{0, 0, 1}), append(g.Tangents, mgl32.Vec4{x, 0, 0, 1}); u < 1 && v < 1 {
				g.Indices = append(g.Indices, i, i+side, i+1, i+1, i+side, i+side+1)
			}
		}
		f.expectShadingNormal("the grid", newMesh(f.createModel(g), withScale(newTransform(0, 0, -5), 0.25, 0.25, 0.25), nil), vec{x, 0, 1})
		if count := f.Renderer().Stats().Triangles; (count < len(g.Indices)/3) != (x == 1) {
			f.Errorf("with the tangent (%v, 0, 0), %d of %d triangles are drawn, expected fewer only if it is along +u", x, count, len(g.Indices)/3)
		}
	}
}

func testColorsAndUVsAreMorphed(f *renderFixture) {
	file := gltftest.New()
	repeat := func(elementType string, values ...float32) int {
		return file.Floats(elementType, slices.Repeat(values, 4)...)
	}
	quad := addQuad(file, file.Add("materials", object{
		"pbrMetallicRoughness": object{"baseColorTexture": object{"index": addPalette(file, white, green), "texCoord": 1}},
		"extensions":           object{"KHR_materials_unlit": object{}}, "alphaMode": "MASK",
	}))
	attributes := quad["attributes"].(object)
	attributes["COLOR_0"], attributes["TEXCOORD_1"] = repeat("VEC3", 1, 0.5, 0), repeat("VEC2", 0.25, 0)
	quad["targets"] = []object{{"COLOR_0": repeat("VEC3", -1, 0, 1)}, {"TEXCOORD_1": repeat("VEC2", 0.5, 0)}, {"COLOR_0": repeat("VEC4", 0, 0, 0, -1)}}
	// The joint's translation and scale must not reach the attributes.
	attributes["JOINTS_0"], attributes["WEIGHTS_0"] = gltftest.Accessor(file, "VEC4", make([]uint8, 16)...), repeat("VEC4", 1, 0, 0, 0)
	node := file.Node(quad)
	node["skin"], node["translation"], node["scale"] = file.Add("skins", object{"joints": []int{0}}), vec{0.125, 0.125, 0}, vec{0.5, 0.5, 0.5}
	addPointerClip(file, "", map[string]int{"/nodes/0/weights/0": file.Floats("SCALAR", 0, 1)})
	row := newRow(f.loadFile(file), 5)
	row[1].Animator = newHeldAnimator("", 0.3)
	row[2].Mesh.MorphWeights, row[3].Mesh.MorphWeights, row[4].Mesh.MorphWeights = []float32{-1}, []float32{0, 1}, []float32{0, 0, 0.75}
	f.expectCenters("morphs", row, vec{1, 0.5, 0}, vec{0.7, 0.5, 0.3}, vec{1, 0.5, 0}, vec{0, 0.5, 0}, black)
}

func testFirstUVSetIsMorphed(f *renderFixture) {
	file := gltftest.New()
	material := addUnlitMaterial(file, white)
	file.At("materials", material)["pbrMetallicRoughness"] = object{"baseColorTexture": object{"index": addPalette(file, blue, red, blue)}}
	quad := addQuad(file, material)
	quad["targets"] = []object{{"TEXCOORD_0": file.Floats("VEC2", slices.Repeat([]float32{0.3, 0}, 4)...)}}
	file.Node(quad)
	row := newRow(f.loadFile(file), 2)
	row[1].Mesh.MorphWeights = []float32{1}
	f.expectCenters("morphs", row, red, blue)
}

func testTangentsOnADomain(f *renderFixture) {
	file := gltftest.New()
	file.Node(addTangentQuad(file, alongBitangent, mgl32.Vec4{0, 1, 0, 1}))
	addPointerClip(file, "", map[string]int{"/nodes/0/translation": file.Floats("VEC3", 0, 0, 0, 0, 0, 0)})
	model := f.loadFile(file)
	quarterTurn := []mgl32.Vec4{{0, 0, math.Sqrt2 / 2, math.Sqrt2 / 2}}
	domain := newDomain(procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": []vec{{0, 0, -5}}, "orient": quarterTurn}}), model)
	f.expectShadingNormal("rotated", f.startDomain(domain), vec{0, -1, 1})
	domain.Transform = withScale(newTransform(0, 0, 0), 1, -1, 1)
	f.expectShadingNormal("rotated and mirrored", f.startDomain(domain), vec{0, 1, 1})
	f.expectShadingNormal("with a clip, so from the UVs", f.startDomain(newDomain(newPosedGraph(posedPoint{position: vec{0, 0, -5}}), model)), vec{0, 1, 1})

	// The coarsest levels are drawn from buffers of their own.
	ball := newBall(vec{}, 0.5, white)
	ball.Material = model.Materials[0]
	for i, normal := range ball.Normals {
		const columnCount, rowCount = 24, 12
		u := float32(i%(columnCount+1)) / columnCount
		ball.UVs = append(ball.UVs, mgl32.Vec2{u, float32(i/(columnCount+1)) / rowCount})
		ball.Tangents = append(ball.Tangents, yAxis.Cross(normal).Vec4(1))
	}
	ground := f.setSunlitView(vec{0, 120, 120})
	f.setOrthographic(0)
	f.expectSimplified("a field", defaultError, 0.2, ground, f.startDomain(newDomain(newField(12, 3), f.createModel(ball))))
}
