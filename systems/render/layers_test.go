package render_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gltftest"
)

func TestMaterialLayers(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"punctual lights":        checkLayersUnderPunctualLights,
		"image-based lighting":   checkLayersUnderIBL,
		"anisotropic IBL":        checkAnisotropicIBL,
		"every map":              checkEveryLayerMap,
		"shared bindings":        checkSharedMapBindings,
		"too many samplers":      checkTooManyArraySamplers,
		"shadow from behind":     checkDiffuseTransmissionShadow,
		"animated from zero":     checkLayerAnimatedFromZero,
		"reused rows":            checkLayerRowsAreReused,
		"material shader":        checkLayersWithMaterialShader,
		"transmission":           checkTransmissionLayer,
		"transmission options":   checkTransmissionLayerOptions,
		"transmission alpha":     checkTransmissionLayerAlpha,
		"transmission maps":      checkTransmissionLayerMaps,
		"transmission thickness": checkThicknessMap,
		"baked thickness":        checkBakedThicknessRefraction,
	})
}

var layerCases = map[string]func(*asset.Material){
	"clearcoat": func(m *asset.Material) { m.Clearcoat, m.ClearcoatRoughness = 0.9, 0.35 },
	"sheen":     func(m *asset.Material) { m.SheenColor, m.SheenRoughness = vec{0.2, 0.6, 1}, 0.6 },
	"iridescence": func(m *asset.Material) {
		m.Iridescence, m.IridescenceIOR, m.IridescenceThicknessMax, m.Metallic = 0.9, 1.8, 350, 0.4
	},
	"retroreflection":      func(m *asset.Material) { m.Retroreflection, m.Metallic = 0.7, 0.8 },
	"anisotropy":           func(m *asset.Material) { m.Anisotropy, m.AnisotropyRotation, m.Metallic = 0.8, 0.5, 0.7 },
	"diffuse transmission": func(m *asset.Material) { m.DiffuseTransmission, m.DiffuseTransmissionColor = 0.6, vec{0.3, 1, 0.6} },
}

// newLayeredSurface returns an orange dielectric with the named layerCases.
func newLayeredSurface(names ...string) *referenceSurface {
	s := &referenceSurface{*asset.NewMaterial(), vec64{0, 0, 1}}
	s.BaseColor, s.Roughness = mgl32.Vec4{0.6, 0.3, 0.1, 1}, 0.5
	for _, name := range names {
		layerCases[name](&s.Material)
	}
	return s
}

var allLayers = []string{"clearcoat", "sheen", "iridescence", "anisotropy", "diffuse transmission", "retroreflection"}

// createTiltedQuad returns a square at z = -3 with a copy of m, rotated about Y, and the view vector in its tangent space.
// The camera becomes orthographic.
func (f *renderFixture) createTiltedQuad(m *asset.Material, degrees float32) (quad item, view vec64) {
	f.setOrthographic(2)
	quad = f.createPBRQuad(func(own *asset.Material, _ *asset.Geometry) { *own = *m })
	withRotation(quad.Transform, degrees, yAxis)
	return quad, toVec64(quad.Transform.Rotation.Inverse().Rotate(vec{0, 0, 1}))
}

// expectReferenceLighting compares a quad with material against expected, under each kind of light from several directions.
func (f *renderFixture) expectReferenceLighting(label string, material *asset.Material, expected *referenceSurface) {
	f.Helper()
	f.environment().Ambient = components.Float(0)
	quad, view := f.createTiltedQuad(material, 50)
	for _, light := range []vec64{{0.7, 0.1, 0.6}, {0.3, 0.4, 0.8}, {0.3, -0.4, 0.8}, {-0.9, 0.1, 0.4}, {0.4, 0.2, -0.9}} {
		radiance := expected.evaluate(view, light.Normalize())
		// The brightest channel is about half of white, whatever the direction.
		intensity := min(0.5/max(radiance[0], radiance[1], radiance[2]), 20)
		direction, label := quad.Transform.Rotation.Rotate(toVec32(light.Normalize())), fmt.Sprint(label, " lit from ", light)
		f.expectPixel(label, f.renderImage(quad, newDirectionalLight(direction.Mul(-1), float32(intensity))), center, center, toVec32(radiance.Mul(intensity)))
		point := newPointLight(vec{0, 0, -3}.Add(direction.Mul(100)), float32(intensity*1e4), 1e5)
		f.expectPixel(label+" by a point light", f.renderImage(quad, point), center, center, toVec32(radiance.Mul(intensity)))
	}
}

func checkLayersUnderPunctualLights(f *renderFixture) {
	for _, name := range allLayers {
		s := newLayeredSurface(name)
		f.expectReferenceLighting(name, &s.Material, s)
	}
}

func checkLayersUnderIBL(f *renderFixture) {
	for _, degrees := range []float32{0, 50, 75} {
		render := func(s *referenceSurface) (testImage, vec64) {
			quad, view := f.createTiltedQuad(&s.Material, degrees)
			return f.renderImage(quad), view
		}
		s := newLayeredSurface("clearcoat")
		s.BaseColor, s.Specular, s.Emissive = mgl32.Vec4{3: 1}, 0, vec{0.5, 0, 0}
		p, view := render(s)
		weight := float32(s.computeClearcoatWeight(view))
		f.expectPixel(fmt.Sprint("clearcoat over emission at ", degrees), p, center, center, white.Mul(weight).Add(s.Emissive.Mul(1-weight)))

		s = newLayeredSurface("sheen")
		s.Specular = 0
		p, view = render(s)
		albedo := float32(s.computeSheenAlbedo(view))
		f.expectPixel(fmt.Sprint("sheen at ", degrees), p, center, center, s.SheenColor.Mul(albedo).Add(s.BaseColor.Vec3().Mul(1-albedo)))

		s = newLayeredSurface("iridescence")
		s.Metallic, s.Roughness = 1, 0
		p, view = render(s)
		_, metal := s.computeReflectance(view[2], view[2])
		f.expectPixel(fmt.Sprint("iridescence at ", degrees), p, center, center, toVec32(metal))
	}

	// A horizontal leaf, seen from above, is lit only by the ground below it.
	s := newLayeredSurface("diffuse transmission")
	s.Specular = 0
	f.environment().Sky = components.Some(components.Sky{Ground: white})
	f.cameraTransform = components.LookAt(vec{0, 3, 0}, vec{0, 0, -3})
	quad, _ := f.createTiltedQuad(&s.Material, 0)
	withRotation(quad.Transform, -90, xAxis)
	leaf := f.renderImage(quad)
	quad.Material, f.cameraTransform = &components.Material{Shader: components.ShaderLambert}, components.LookAt(vec{0, -3, 0}, vec{0, 0, -3})
	irradiance := f.renderImage(quad).getPixel(center, center)[0] / s.BaseColor[0]
	f.expectPixel("diffuse transmission", leaf, center, center, s.DiffuseTransmissionColor.Mul(s.DiffuseTransmission*irradiance))
}

// checkAnisotropicIBL compares with an isotropic mirror that has the bent normal of the extension's implementation notes.
func checkAnisotropicIBL(f *renderFixture) {
	f.environment().Sky = components.Some(components.Sky{Zenith: red, Horizon: green, Ground: blue})
	s := newLayeredSurface("anisotropy")
	s.BaseColor, s.Metallic, s.Roughness, s.Anisotropy, s.AnisotropyRotation = white.Vec4(1), 1, 0, 0.3, math.Pi/2
	quad, _ := f.createTiltedQuad(&s.Material, 0)
	withRotation(quad.Transform, -20, xAxis)
	actual := f.renderImage(quad)
	normal, view := toVec64(quad.Transform.Rotation.Rotate(vec{0, 0, 1})), vec64{0, 0, 1}
	bent := view.Add(normal.Sub(view).Mul(math.Pow(1-0.3, 4)))
	s.Anisotropy, s.PBR = 0, true
	mirror, _ := f.createTiltedQuad(&s.Material, 0)
	withRotation(mirror.Transform, -float32(mgl64.RadToDeg(math.Atan2(bent[1], bent[2]))), xAxis)
	f.expectPixel("the bent reflection", actual, center, center, f.renderImage(mirror).getPixel(center, center))
}

func decodeSRGB(texel color.NRGBA) vec {
	p := testImage{&image.RGBA{Pix: []byte{texel.R, texel.G, texel.B, 255}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}}
	return p.getPixel(0, 0)
}

func multiplyColors(a, b vec) vec { return vec{a[0] * b[0], a[1] * b[1], a[2] * b[2]} }

// applyTexels multiplies the factors of s by a texel of each map but the core ones, in the order of GetMaps.
func (s *referenceSurface) applyTexels(getTexel func(index int) color.NRGBA) {
	read := func(index int) mgl32.Vec4 {
		texel := getTexel(index)
		return mgl32.Vec4{float32(texel.R), float32(texel.G), float32(texel.B), float32(texel.A)}.Mul(1. / 255)
	}
	s.Specular, s.SpecularColor = s.Specular*read(5)[3], multiplyColors(s.SpecularColor, decodeSRGB(getTexel(6)))
	s.Transmission *= read(7)[0]
	s.Clearcoat, s.ClearcoatRoughness = s.Clearcoat*read(9)[0], s.ClearcoatRoughness*read(10)[1]
	scale := s.ClearcoatNormalScale
	s.clearcoatNormal = toVec64(multiplyColors(read(11).Vec3().Mul(2).Sub(white), vec{scale, scale, 1})).Normalize()
	s.SheenColor, s.SheenRoughness = multiplyColors(s.SheenColor, decodeSRGB(getTexel(12))), s.SheenRoughness*read(13)[3]
	s.Iridescence *= read(14)[0]
	s.IridescenceThicknessMax = s.IridescenceThicknessMin + (s.IridescenceThicknessMax-s.IridescenceThicknessMin)*read(15)[1]
	s.Anisotropy *= read(16)[2]
	s.AnisotropyRotation += float32(math.Atan2(float64(2*read(16)[1]-1), float64(2*read(16)[0]-1)))
	s.DiffuseTransmission *= read(17)[3]
	s.Retroreflection *= read(19)[0]
	s.DiffuseTransmissionColor = multiplyColors(s.DiffuseTransmissionColor, decodeSRGB(getTexel(18)))
}

// getMapTexel returns a texel that differs for each map and channel.
func getMapTexel(index int) color.NRGBA {
	return color.NRGBA{uint8(110 + index*37%60), uint8(130 + index*53%70), uint8(205 + index*29%50), uint8(120 + index*71%120)}
}

// newMappedSurface returns a surface with all layers and 20 distinct textures. Those of the core maps have no effect. In each
// other one, a transform selects getMapTexel from between black texels.
func newMappedSurface() *referenceSurface {
	s := newLayeredSurface(allLayers...)
	s.Metallic, s.SpecularColor, s.ClearcoatRoughness, s.ClearcoatNormalScale = 0.3, vec{6, 3, 1}, 0.6, 0.7
	for i, binding := range s.GetMaps() {
		*binding = newRowTexture(color.NRGBA{255, 255, 255, 255})
		if i >= 5 {
			texels := make([]color.NRGBA, 4<<(i%2))
			texels[i%4] = getMapTexel(i)
			*binding = newRowTexture(texels...)
			binding.Transform = mgl32.Translate2D((float32(i%4)+0.4)/float32(len(texels)), 0).Mul3(mgl32.Scale2D(0.02, 1))
		}
	}
	s.NormalMap, s.NormalScale = newRowTexture(color.NRGBA{128, 128, 255, 255}), 0
	return s
}

func checkEveryLayerMap(f *renderFixture) {
	// The background is black, so transmission only takes from the diffuse terms.
	for _, transmission := range []float32{0, 0.8} {
		s := newMappedSurface()
		s.Transmission = transmission
		expected := *s
		expected.applyTexels(getMapTexel)
		f.environment().Sky = components.Some(newUniformSky(black))
		f.expectReferenceLighting(fmt.Sprint("transmission ", transmission), &s.Material, &expected)
	}

	s := newMappedSurface()
	quad, _ := f.createTiltedQuad(&s.Material, 0)
	behind := newDirectionalLight(vec{0, 0, 1}, 5)
	lit := f.renderImage(quad, behind)
	f.requireNoError(s.DiffuseTransmissionMap.Texture.Update(newRowTexture(make([]color.NRGBA, 8)...).Texture.Image))
	updated := f.renderImage(quad, behind)
	f.expectPixel("after an update of a texture in the array", updated, center, center, black)
	f.expectDifferent("before and after the update", lit, updated, 20, 0.9)
}

// checkSharedMapBindings gives all maps one texture, which needs a binding as colour and another as data.
func checkSharedMapBindings(f *renderFixture) {
	s, texel := newLayeredSurface(allLayers...), color.NRGBA{170, 150, 240, 200}
	s.ClearcoatRoughness = 0.7
	shared := newRowTexture(texel)
	for i, binding := range s.GetMaps() {
		if i >= 5 {
			*binding = shared
		}
	}
	s.MetallicRoughnessMap = shared
	expected := *s
	expected.applyTexels(func(int) color.NRGBA { return texel })
	expected.Roughness, expected.Metallic = s.Roughness*150/255, s.Metallic*240/255
	f.expectReferenceLighting("one texture", &s.Material, &expected)
	for _, m := range []*asset.Material{&s.Material, &expected.Material} {
		m.Clearcoat, m.SheenColor, m.Iridescence, m.Anisotropy, m.DiffuseTransmission, m.Retroreflection = 0, black, 0, 0, 0, 0
	}
	f.expectReferenceLighting("maps with factors of 0", &s.Material, &expected)
}

func checkTooManyArraySamplers(f *renderFixture) {
	s := newMappedSurface()
	s.Name = "patchwork"
	for i, binding := range s.GetMaps() {
		binding.Sampler.WrapU, binding.Sampler.WrapV = asset.Wrap(i%3), asset.Wrap(i/3%3)
	}
	quad, _ := f.createTiltedQuad(&s.Material, 0)
	if err := f.runFrame(0, quad); err == nil || !strings.Contains(err.Error(), `"patchwork" has 9 distinct samplers`) {
		f.Errorf("the error is %v, expected one that names the material and its sampler count", err)
	}
}

func checkDiffuseTransmissionShadow(f *renderFixture) {
	f.environment().Ambient, f.environment().NoShadows = components.Float(0), false
	s := newLayeredSurface("diffuse transmission")
	quad, view := f.createTiltedQuad(&s.Material, 0)
	blocker := newMesh(f.createModel(newRectangle(-1, -1, 0, 1, white)), newTransform(0, 0, -4), nil)
	p := f.renderImage(quad, blocker, newDirectionalLight(vec{0, 0, 1}, 3))
	f.expectPixel("in the shadow", p, 20, center, black)
	f.expectPixel("beside the shadow", p, imageSize-20, center, toVec32(s.evaluate(view, vec64{0, 0, -1}).Mul(3)))
}

func checkLayersWithMaterialShader(f *renderFixture) {
	s := newLayeredSurface("clearcoat")
	quad, view := f.createTiltedQuad(&s.Material, 75)
	quad.Material = &components.Material{Custom: components.CustomShader{Shader: f.loadShader(
		"fn shade_surface(in: SurfaceInput, surface: ptr<function, Surface>) { (*surface).color = vec4(0.0, 0.0, 0.0, 1.0); (*surface).metallic = 0.0; }")}}
	quad.Mesh.Model.Materials[0].Specular = 0
	f.expectPixel("a black base under the coat", f.renderImage(quad), center, center, white.Mul(float32(s.computeClearcoatWeight(view))))
}

func checkLayerAnimatedFromZero(f *renderFixture) {
	file := gltftest.New()
	file.Node(addQuad(file, file.Add("materials", object{
		"pbrMetallicRoughness": object{"baseColorFactor": []int{0, 0, 0, 1}, "metallicFactor": 0},
		"extensions":           object{"KHR_materials_specular": object{"specularFactor": 0}, "KHR_materials_clearcoat": object{}},
	})))
	addPointerClip(file, "Coat", map[string]int{"/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor": file.Floats("SCALAR", 0, 1)})
	f.environment().Sky = components.Some(newUniformSky(white.Mul(10)))
	row := newRow(f.loadFile(file), 3)
	row[1].Animator, row[2].Animator = newHeldAnimator("Coat", 0.5), newHeldAnimator("Coat", 1)
	f.expectCenters("clearcoat", row, black, white.Mul(0.2), white.Mul(0.4))
}

// checkLayerRowsAreReused makes the material table sweep its rows several times, while one material stays in use.
func checkLayerRowsAreReused(f *renderFixture) {
	s := newLayeredSurface("clearcoat")
	s.BaseColor, s.Specular = mgl32.Vec4{3: 1}, 0
	quad, view := f.createTiltedQuad(&s.Material, 75)
	other, _ := f.createTiltedQuad(&newLayeredSurface("sheen").Material, 0)
	var rowCount int
	for frame := range 12 {
		items := []item{quad}
		for i := range 100 {
			items = append(items, newMesh(other.Mesh.Model, withScale(newTransform(0.9, 0.9, -3), 0.01, 0.01, 0.01), &components.Material{Roughness: components.Float(float32(100*frame+i) / 1200)}))
		}
		f.expectPixel(fmt.Sprint("frame ", frame), f.renderImage(items...), center, center, white.Mul(float32(s.computeClearcoatWeight(view))))
		if frame == 7 {
			rowCount = f.Renderer().GetMaterialRowCount()
		}
	}
	if count := f.Renderer().GetMaterialRowCount(); count > rowCount {
		f.Errorf("the material table grew from %d to %d rows in a steady state, expected no growth", rowCount, count)
	}
}
