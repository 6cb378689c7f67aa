package render_test

import (
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

const visiblePointer = "/extensions/KHR_node_visibility/visible"

// addPointerClip adds a clip of one second, with two linear keys for each pointer. outputs maps a pointer to their accessor.
func addPointerClip(file *gltftest.File, name string, outputs map[string]int) {
	var channels, samplers []object
	for pointer, output := range outputs {
		channels = append(channels, object{"sampler": len(samplers), "target": object{
			"path": "pointer", "extensions": object{"KHR_animation_pointer": object{"pointer": pointer}},
		}})
		samplers = append(samplers, object{"input": file.Floats("SCALAR", 0, 1), "output": output})
		if strings.HasSuffix(pointer, visiblePointer) {
			samplers[len(samplers)-1]["interpolation"] = "STEP"
		}
	}
	file.Add("animations", object{"name": name, "channels": channels, "samplers": samplers})
}

func newHeldAnimator(clip string, time float64) *components.Animator {
	return &components.Animator{Clip: clip, Time: time, Mode: components.Once, Speed: components.Float(0)}
}

func testMaterialIsAnimatedForEachEntity(f *renderFixture) {
	const pointer = "/materials/0/pbrMetallicRoughness/baseColorFactor"
	file := gltftest.New()
	file.Node(addQuad(file, addUnlitMaterial(file, white)))["name"] = "Quad"
	addPointerClip(file, "RedToGreen", map[string]int{pointer: file.Floats("VEC4", 1, 0, 0, 1, 0, 1, 0, 1)})
	addPointerClip(file, "BlackToBlue", map[string]int{pointer: file.Floats("VEC4", 0, 0, 0, 1, 0, 0, 1, 1)})
	addPointerClip(file, "Move", map[string]int{"/nodes/0/translation": file.Floats("VEC3", 0, 0, 0, 0, 9, 0)})
	row := newRow(f.loadFile(file), 4)

	row[1].Animator, row[2].Animator, row[3].Animator = newHeldAnimator("RedToGreen", 0.25), newHeldAnimator("RedToGreen", 1), newHeldAnimator("Move", 0)
	f.expectCenters("clips", row, white, vec{0.75, 0.25, 0}, green, white)
	row[1].Animator.Time, row[2].Animator, row[3].Animator.Time = 0.5, nil, 1
	f.expectCenters("changed clips", row, white, vec{0.5, 0.5, 0}, white, black)

	for i := range row {
		row[i].Animator = newHeldAnimator("RedToGreen", 0)
	}
	row[0].Animator.CrossFadeOnce("Move", 1)
	row[1].Animator.Blend, row[1].Animator.BlendAt = &components.Blend{Points: []components.BlendPoint{{Clip: "RedToGreen"}, {Clip: "BlackToBlue", At: 1}}}, 0.5
	row[1].Animator.Time = 0.5
	held := components.Layer{Clip: "BlackToBlue", Weight: 0.5, Time: 1, Mode: components.Once}
	row[2].Animator.Layers[0], row[3].Animator.Layers[0], row[3].Animator.Layers[1] = held, held, held
	row[3].Animator.Layers[0].Additive, row[3].Animator.Layers[1].Joint = true, "Quad"
	f.requireNoError(f.runFrame(0.25, row...))
	f.expectCenters("cross-fade, blend and layers", row, vec{1, 0.25, 0.25}, vec{0.25, 0.25, 0.25}, vec{0.5, 0, 0.5}, vec{1, 0, 0.5})

	f.requireNoError(f.runFrame(0, row...))
	if uploaded := f.Renderer().Stats().UploadedBytes; uploaded != 0 {
		f.Errorf("a frame with the same values uploaded %d bytes, expected 0", uploaded)
	}
}

func testEmissiveFactorAndStrengthMultiply(f *renderFixture) {
	file := gltftest.New()
	file.Node(addQuad(file, file.Add("materials", object{
		"pbrMetallicRoughness": object{"baseColorFactor": black.Vec4(1)}, "emissiveFactor": vec{0.1, 0.2, 0},
		"extensions": object{"KHR_materials_emissive_strength": object{"emissiveStrength": 2}},
	})))
	addPointerClip(file, "Factor", map[string]int{"/materials/0/emissiveFactor": file.Floats("VEC3", 0, 0, 0, 0, 0, 0.4)})
	addPointerClip(file, "Strength", map[string]int{"/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength": file.Floats("SCALAR", 0, 4)})
	row := newRow(f.loadFile(file), 3)
	row[1].Animator, row[2].Animator = newHeldAnimator("Factor", 1), newHeldAnimator("Strength", 1)
	f.environment().Ambient = components.Float(0)
	f.expectCenters("emission", row, vec{0.2, 0.4, 0}, vec{0, 0, 0.8}, vec{0.4, 0.8, 0})
}

// Entities that are small on screen share one pose, and a clip that moves nothing has only that one.
func testPropertiesAreExactWithSharedPoses(f *renderFixture) {
	file := gltftest.New()
	file.Node(addQuad(file, addUnlitMaterial(file, white)))
	addPointerClip(file, "", map[string]int{"/materials/0/pbrMetallicRoughness/baseColorFactor": file.Floats("VEC4", 0, 0, 0, 1, 1, 0, 0, 1)})
	row := newRow(f.loadFile(file), 8)
	expected := make([]vec, len(row))
	for frame := range 3 {
		for i := range row {
			expected[i][0] = float32(i+frame) / 10
			row[i].Animator = newHeldAnimator("", float64(expected[i][0]))
		}
		f.expectCenters("crowd", row, expected...)
	}
	countAllocations := func(step float64) float64 {
		return testing.AllocsPerRun(40, func() {
			for i := range row {
				row[i].Animator.Time += step
			}
			f.requireNoError(f.runFrame(0, row...))
		})
	}
	countAllocations(1e-4) // The material table grows to its steady size.
	if animated, still := countAllocations(1e-4), countAllocations(0); animated > still {
		f.Errorf("a frame allocates %v times, expected %v as when nothing changes", animated, still)
	}
}

func testHiddenNodeHidesItsSubtree(f *renderFixture) {
	file := gltftest.New()
	file.Add("nodes", object{"children": []int{1}, "extensions": object{"KHR_node_visibility": object{"visible": false}}})
	file.Node(addQuad(file, addUnlitMaterial(file, red)))["extensions"] = object{"KHR_node_visibility": object{"visible": true}}
	file.At("nodes", 1)["name"], file.Node(addQuad(file, addUnlitMaterial(file, blue)))["translation"] = "Front", vec{0, 0, -1}
	addPointerClip(file, "", map[string]int{"/nodes/0" + visiblePointer: gltftest.Accessor[uint8](file, "SCALAR", 0, 7)})
	row := newRow(f.loadFile(file), 4)
	row[1].Mesh.Parts = []components.Part{{Name: "Front", Material: newColorMaterial(white)}}
	for _, times := range [][2]float64{{0.9, 1}, {1, 0.9}} {
		row[2].Animator, row[3].Animator = newHeldAnimator("", times[0]), newHeldAnimator("", times[1])
		isShown := []bool{false, false, times[0] == 1, times[1] == 1}
		colors, distances := map[bool]vec{true: red, false: blue}, map[bool]float32{true: 5, false: 6}
		f.expectCenters("visibility", row, blue, blue, colors[isShown[2]], colors[isShown[3]])
		for i := range row {
			hit, _ := f.Raycast(systems.Ray{Origin: vec{row[i].Transform.Position[0], 0.1, 0}, Direction: vec{0, 0, -1}}, raycast.Filter{})
			if math.Abs(float64(hit.Distance-distances[isShown[i]])) > 1e-4 {
				f.Errorf("entity %d is hit at %v m, expected %v", i, hit.Distance, distances[isShown[i]])
			}
		}
	}
}

func testHiddenNodeCastsNoShadow(f *renderFixture) {
	file := gltftest.New()
	file.Node(addQuad(file, addUnlitMaterial(file, red)))
	addPointerClip(file, "", map[string]int{"/nodes/0" + visiblePointer: gltftest.Accessor[uint8](file, "SCALAR", 1, 0)})
	caster := newMesh(f.loadFile(file), newTransform(2, 0, -3), nil)
	wall := newMesh(f.createModel(newRectangle(-4, -4, 4, 4, white)), newTransform(0, 0, -5), nil)
	f.environment().NoShadows, f.environment().Ambient = false, components.Float(0)
	lamp := item{Transform: newTransform(4, 0, -1), Light: &components.Light{Kind: asset.PointLight, Intensity: 32 * math.Pi, Range: 1000}}
	for _, light := range []item{newDirectionalLight(vec{-1, 0, -1}, math.Pi), lamp} {
		for _, time := range []float64{0, 1, 0} {
			caster.Animator = newHeldAnimator("", time)
			f.expectCenters("the wall", []item{wall, caster, light}, white.Mul(float32(time*math.Sqrt2/2)))
		}
	}
}

func testLightIsAnimatedAndHidden(f *renderFixture) {
	const light = "/extensions/KHR_lights_punctual/lights/0/"
	file := gltftest.New()
	// Blender's exporter writes a sun of strength 2 as 1,366 lux.
	file.Doc["extensions"] = object{"KHR_lights_punctual": object{"lights": []object{{"type": "directional", "intensity": 1366}}}}
	file.Add("nodes", object{"children": []int{1}})
	file.Add("nodes", object{"extensions": object{"KHR_lights_punctual": object{"light": 0}}})
	addPointerClip(file, "Dim", map[string]int{light + "intensity": file.Floats("SCALAR", 1366, 0), light + "color": file.Floats("VEC3", 1, 0, 0, 0, 0, 1)})
	addPointerClip(file, "Hide", map[string]int{"/nodes/0" + visiblePointer: gltftest.Accessor[uint8](file, "SCALAR", 1, 0)})
	sun, wall := newMesh(f.loadFile(file), nil, nil), newMesh(f.createModel(newRectangle(-4, -4, 4, 4, white)), newTransform(0, 0, -5), nil)
	f.environment().NoSun, f.environment().Ambient = false, components.Float(0)
	for _, c := range []struct {
		clip     string
		time     float64
		expected vec
	}{{"Hide", 0, white.Mul(2 / math.Pi)}, {"Hide", 1, black}, {"Dim", 0.5, vec{0.5, 0, 0.5}.Mul(1 / math.Pi)}, {"Dim", 1, black}} {
		sun.Animator = newHeldAnimator(c.clip, c.time)
		f.expectCenters(c.clip, []item{wall, sun}, c.expected)
	}
}

func testModelCameraFollowsTheClip(f *renderFixture) {
	file := gltftest.New()
	file.Add("nodes", object{"camera": file.Add("cameras", object{"perspective": object{"yfov": 1, "znear": 0.5}})})
	file.Add("nodes", object{"camera": file.Add("cameras", object{"orthographic": object{"ymag": 1, "znear": 1, "zfar": 9}})})
	addPointerClip(file, "", map[string]int{
		"/cameras/0/perspective/yfov": file.Floats("SCALAR", 1, 0.5), "/cameras/1/orthographic/ymag": file.Floats("SCALAR", 1, 3),
		"/nodes/0/translation": file.Floats("VEC3", 0, 0, 0, 0, 4, 0),
	})
	rig := newMesh(f.loadFile(file), newTransform(1, 0, 0), nil)
	rig.ID, rig.Animator, rig.Camera = 1, newHeldAnimator("", 0.5), &components.Camera{ModelCamera: components.Some(0)}
	child := item{ID: 2, Parent: &components.Parent{ID: 1}, Camera: &components.Camera{
		ModelCamera: components.Some(1), Viewport: components.Some(components.Viewport{Width: 0.5, Height: 0.5}),
	}}
	f.camera.Inactive = true
	f.requireNoError(f.runFrame(0, rig, child))
	if v := f.FindView(1); v.Camera.FOV != 0.75 || v.Camera.Near != 0.5 || v.Position != (vec{1, 2, 0}) {
		f.Errorf("the view has %+v at %v, expected a FOV of 0.75 and a Near of 0.5 at (1, 2, 0)", v.Camera, v.Position)
	}
	if v := f.FindView(2); v.Camera.Height != 4 || v.Camera.Far != 9 {
		f.Errorf("the view has %+v, expected a Height of 4 and a Far of 9", v.Camera)
	}
	child.Camera.ModelCamera.Value = 2
	if err := f.runFrame(0, rig, child); err == nil || !strings.Contains(err.Error(), "entity 2: Camera.ModelCamera is 2, expected an index in [0, 2)") {
		f.Errorf("the error is %v, expected one about the camera's index", err)
	}
}

func testPointerSetsOneMorphWeight(f *renderFixture) {
	file := gltftest.New()
	quad := addQuad(file, addUnlitMaterial(file, red))
	quad["targets"] = []object{
		{"POSITION": file.Floats("VEC3", 0, 2, 0, 0, 2, 0, 0, 2, 0, 0, 2, 0)}, {"POSITION": file.Floats("VEC3", 0, -2, 0, 0, -2, 0, 0, -2, 0, 0, -2, 0)},
	}
	file.Node(quad)["weights"] = []float32{1, 0}
	addPointerClip(file, "One", map[string]int{"/nodes/0/weights/1": file.Floats("SCALAR", 0, 1)})
	addPointerClip(file, "All", map[string]int{"/nodes/0/weights": file.Floats("SCALAR", 1, 0, 0, 0)})
	row := newRow(f.loadFile(file), 3)
	row[0].Animator, row[1].Animator, row[2].Animator = newHeldAnimator("One", 0), newHeldAnimator("One", 1), newHeldAnimator("All", 1)
	f.expectCenters("weights", row, black, red, red)
}

func testTextureTransformIsAnimatedForEachEntity(f *renderFixture) {
	const transform = "/extensions/KHR_texture_transform/"
	file := gltftest.New()
	// Every map samples (0.125, 0.375) of its set, and all five are animated, which takes two rows of the material table.
	outputs, palette := map[string]int{}, addPalette(file, red, green, blue, black)
	newInfo := func(path string) object {
		outputs["/materials/0/"+path+transform+"offset"] = file.Floats("VEC2", 0, 0, 0.5, 0)
		return object{"index": palette, "extensions": object{"KHR_texture_transform": object{}}}
	}
	material := object{
		"pbrMetallicRoughness": object{
			"baseColorTexture": newInfo("pbrMetallicRoughness/baseColorTexture"), "metallicRoughnessTexture": newInfo("pbrMetallicRoughness/metallicRoughnessTexture"),
		},
		"normalTexture": newInfo("normalTexture"), "occlusionTexture": newInfo("occlusionTexture"), "emissiveTexture": newInfo("emissiveTexture"),
		"emissiveFactor": white,
	}
	material["emissiveTexture"].(object)["texCoord"] = 1
	quad := addQuad(file, file.Add("materials", material))
	quad["attributes"].(object)["TEXCOORD_1"] = file.Floats("VEC2", slices.Repeat([]float32{0.125, 0.375}, 4)...)
	file.Node(quad)
	addPointerClip(file, "Scroll", outputs)
	addPointerClip(file, "Rotate", map[string]int{"/materials/0/emissiveTexture" + transform + "rotation": file.Floats("SCALAR", 0, math.Pi/2)})
	addPointerClip(file, "Scale", map[string]int{"/materials/0/emissiveTexture" + transform + "scale": file.Floats("VEC2", 1, 1, 5, 1)})
	row := newRow(f.loadFile(file), 5)
	f.environment().Ambient = components.Float(0)
	row[1].Animator, row[2].Animator = newHeldAnimator("Scroll", 0.5), newHeldAnimator("Scroll", 1)
	row[3].Animator, row[4].Animator = newHeldAnimator("Rotate", 1), newHeldAnimator("Scale", 1)
	f.expectCenters("transforms", row, red, green, blue, green, blue)

	// The others keep their rows while enough are allocated for the table to be swept.
	crowd := newRow(row[0].Mesh.Model, 100)
	for frame := range 6 {
		for i := range crowd {
			crowd[i].ID, crowd[i].Transform, crowd[i].Animator = uint64(100+i), newTransform(0, 2, -5), newHeldAnimator("Scroll", float64(100*frame+i)/601)
		}
		f.expectCenters("with a crowd", slices.Concat(row, crowd), red, green, blue, green, blue)
	}
}

func testAnimatedTextureTransformMovesTheShadow(f *renderFixture) {
	file := gltftest.New()
	pixels := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	pixels.Pix[3] = 255
	info := object{"index": addUnfilteredTexture(file, pixels), "extensions": object{"KHR_texture_transform": object{"scale": []float32{0.25, 1}, "offset": []float32{0.125, 0}}}}
	file.Node(addQuad(file, file.Add("materials", object{"alphaMode": "MASK", "pbrMetallicRoughness": object{"baseColorTexture": info}})))
	addPointerClip(file, "", map[string]int{
		"/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset": file.Floats("VEC2", 0.125, 0, 0.625, 0),
	})
	caster := newMesh(f.loadFile(file), newTransform(2, 0, -3), nil)
	wall := newMesh(f.createModel(newRectangle(-4, -4, 4, 4, white)), newTransform(0, 0, -5), nil)
	f.environment().NoShadows, f.environment().Ambient = false, components.Float(0)
	for _, time := range []float64{0, 1} {
		caster.Animator = newHeldAnimator("", time)
		f.expectCenters("the wall", []item{wall, caster, newDirectionalLight(vec{-1, 0, -1}, math.Pi)}, white.Mul(float32(time*math.Sqrt2/2)))
	}
}

// A material whose clip raises a factor from 0 looks like one that has that factor in the file.
func testLayersAreAnimatedFromZero(f *renderFixture) {
	for extension, factor := range map[string]string{"KHR_materials_clearcoat": "clearcoatFactor", "KHR_materials_transmission": "transmissionFactor"} {
		file := gltftest.New()
		members := object{}
		file.Node(addQuad(file, file.Add("materials", object{
			"pbrMetallicRoughness": object{"baseColorFactor": red.Vec4(1), "metallicFactor": 0}, "extensions": object{extension: members},
		})))
		addPointerClip(file, "", map[string]int{"/materials/0/extensions/" + extension + "/" + factor: file.Floats("SCALAR", 0, 1)})
		transform := withRotation(newTransform(0, 0, -2), 70, yAxis)
		animated := newMesh(f.loadFile(file), transform, nil)
		animated.Animator, members[factor] = newHeldAnimator("", 0), 1
		expected := f.renderImage(newMesh(f.loadFile(file), transform, nil))
		f.expectDifferent(factor+" at 0", f.renderImage(animated), expected, 8, 0.05)
		animated.Animator.Time = 1
		f.expectSimilar(factor+" at 1", f.renderImage(animated), expected, 1, 0)
	}
}
