package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/loaders"
)

func TestPBR(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"direct lighting":            checkDirectLighting,
		"white furnace":              checkPBRFurnace,
		"metallic-roughness map":     checkMetallicRoughnessMap,
		"normal map":                 checkNormalMap,
		"occlusion, emissive":        checkOcclusionAndEmissive,
		"UV transforms":              checkUVTransforms,
		"unlit and tone map":         checkToneMap,
		"double-sided":               checkDoubleSided,
		"specular":                   checkSpecularExtension,
		"specular-glossiness":        checkSpecularGlossiness,
		"alpha mask":                 checkAlphaMask,
		"alpha mask has no cracks":   checkAlphaMaskHasNoCracks,
		"alpha blend":                checkAlphaBlend,
		"blended face order":         checkBlendedFaceOrder,
		"blend and glass":            checkBlendAndGlass,
		"point and spot":             checkPointAndSpotLights,
		"model lights":               checkModelLights,
		"model directional light":    checkModelDirectionalLight,
		"sun in the environment map": checkSunInEnvironmentMap,
		"many lights":                checkManyLights,
		"environment image":          checkEnvironmentMap,
	})
}

// newRowTexture returns a texture that is one texel high.
func newRowTexture(texels ...color.NRGBA) asset.TextureBinding {
	pixels := image.NewNRGBA(image.Rect(0, 0, len(texels), 1))
	for x, texel := range texels {
		pixels.SetNRGBA(x, 0, texel)
	}
	return asset.TextureBinding{Texture: asset.NewTexture(pixels), Sampler: asset.Sampler{NearestMag: true}}
}

// createPBRQuad returns a 2 m square at z = -3 with a white PBR material, which configure may change.
func (f *renderFixture) createPBRQuad(configure func(*asset.Material, *asset.Geometry)) item {
	g := newRectangle(-1, -1, 1, 1, white)
	g.Material.PBR = true
	configure(g.Material, g)
	return newMesh(f.createModel(g), newTransform(0, 0, -3), nil)
}

func newAngledLight(degrees float64, intensity float32) item {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return newDirectionalLight(vec{float32(sin), 0, float32(-cos)}, intensity)
}

// evaluateSpecularLobe returns D × V of glTF's appendix B, for a view along the normal and a light at angle radians from it.
func evaluateSpecularLobe(roughness, angle float64) float64 {
	a2, half, cos := math.Pow(roughness, 4), math.Cos(angle/2), math.Cos(angle)
	denominator := half*half*(a2-1) + 1
	d := a2 / (math.Pi * denominator * denominator)
	return d * 0.5 / (math.Sqrt(a2+(1-a2)*cos*cos) + cos)
}

// evaluateReferenceBRDF returns appendix B's BRDF times the cosine, for a view along the normal, with Filament's
// multiple-scattering compensation from a numerically integrated albedo.
func evaluateReferenceBRDF(base, metallic, roughness, degrees float64) float32 {
	var albedo float64
	const steps = 4000
	for i := range steps {
		angle := (float64(i) + 0.5) / steps * math.Pi / 2
		albedo += evaluateSpecularLobe(roughness, angle) * math.Cos(angle) * math.Sin(angle) * math.Pi * math.Pi / steps
	}
	angle := degrees * math.Pi / 180
	f0, fresnelWeight := 0.04*(1-metallic)+base*metallic, math.Pow(1-math.Cos(angle/2), 5)
	diffuse := (1 - metallic) * (0.96 - 0.96*fresnelWeight) * base / math.Pi
	return float32((diffuse + (f0+(1-f0)*fresnelWeight)*evaluateSpecularLobe(roughness, angle)*(1+f0*(1/albedo-1))) * math.Cos(angle))
}

func checkDirectLighting(f *renderFixture) {
	f.setOrthographic(2)
	f.environment().Ambient = components.Float(0)
	for _, c := range []struct{ metallic, roughness, degrees float64 }{{0, 1, 0}, {0, 0.3, 0}, {0, 0.3, 60}, {1, 0.5, 20}, {1, 1, 40}, {0.5, 0.7, 30}} {
		it := f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
			m.BaseColor, m.Metallic, m.Roughness = mgl32.Vec4{0.5, 0.5, 0.5, 1}, float32(c.metallic), float32(c.roughness)
		})
		expected := white.Mul(1.2 * evaluateReferenceBRDF(0.5, c.metallic, c.roughness, c.degrees))
		f.expectPixel(fmt.Sprint(c), f.renderImage(it, newAngledLight(c.degrees, 1.2)), center, center, expected)
		material := &components.Material{Color: components.Some(mgl32.Vec4{0.5, 0.5, 0.5, 1}), Metallic: components.Float(float32(c.metallic)), Roughness: components.Float(float32(c.roughness))}
		f.expectPixel(fmt.Sprint("shape ", c), f.renderImage(shapeFactory.newBox(white, newTransform(0, 0, -3), material), newAngledLight(c.degrees, 1.2)), center, center, expected)
	}
}

func checkPBRFurnace(f *renderFixture) {
	f.environment().Sky, f.environment().Background = components.Some(newUniformSky(white.Mul(0.5))), components.Optional[vec]{}
	for _, metallic := range []float32{0, 0.5, 1} {
		for _, roughness := range []float32{0, 0.15, 0.5, 1} {
			p := f.renderImage(meshFactory.newSphere(1, newTransform(0, 0, -3), &components.Material{Metallic: components.Float(metallic), Roughness: components.Float(roughness)}))
			for x := range imageSize {
				f.expectPixel(fmt.Sprint("metallic ", metallic, ", roughness ", roughness), p, x, center, white.Mul(0.5))
			}
		}
	}
	f.expectPixel("a black dielectric reflects 4%", f.renderImage(meshFactory.newSphere(1, newTransform(0, 0, -3), &components.Material{Color: components.Some(mgl32.Vec4{3: 1}), Roughness: components.Float(0.1)})), center, center, white.Mul(0.02))
}

func checkMetallicRoughnessMap(f *renderFixture) {
	f.setOrthographic(2)
	f.environment().Ambient = components.Float(0)
	p := f.renderImage(newAngledLight(20, 1), f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.Metallic, m.Roughness, m.MetallicRoughnessMap = 1, 0.8, newRowTexture(color.NRGBA{9, 153, 255, 255}, color.NRGBA{200, 255, 0, 255})
	}))
	f.expectPixel("metal", p, 10, center, white.Mul(evaluateReferenceBRDF(1, 1, 0.8*0.6, 20)))
	f.expectPixel("dielectric", p, imageSize-10, center, white.Mul(evaluateReferenceBRDF(1, 0, 0.8, 20)))
}

func checkNormalMap(f *renderFixture) {
	f.setOrthographic(2)
	f.environment().Ambient = components.Float(0)
	lightDirection := vec{1, 2, 2}.Mul(1. / 3)
	// The texel is (0.6, 0.2, 0.78), to within a 255th.
	for name, c := range map[string]struct {
		configure func(*asset.Material, *asset.Geometry)
		transform *components.Transform
		normal    vec
	}{
		"identity":  {func(*asset.Material, *asset.Geometry) {}, newTransform(0, 0, -3), vec{0.6, 0.2, 0.78}},
		"scaled":    {func(m *asset.Material, _ *asset.Geometry) { m.NormalScale = 0.5 }, newTransform(0, 0, -3), vec{0.3, 0.1, 0.78}},
		"rotated":   {func(*asset.Material, *asset.Geometry) {}, withRotation(newTransform(0, 0, -3), 90, vec{0, 0, 1}), vec{-0.2, 0.6, 0.78}},
		"mirrored":  {func(*asset.Material, *asset.Geometry) {}, withScale(newTransform(0, 0, -3), -1, 1, 1), vec{-0.6, 0.2, 0.78}},
		"back face": {func(*asset.Material, *asset.Geometry) {}, withRotation(newTransform(0, 0, -3), 180, yAxis), vec{0.6, -0.2, 0.78}},
		"mirrored UVs": {func(_ *asset.Material, g *asset.Geometry) {
			g.UVs = []mgl32.Vec2{{1, 1}, {0, 1}, {0, 0}, {1, 0}}
		}, newTransform(0, 0, -3), vec{-0.6, 0.2, 0.78}},
	} {
		it := f.createPBRQuad(func(m *asset.Material, g *asset.Geometry) {
			m.NormalMap = newRowTexture(color.NRGBA{204, 153, 227, 255})
			c.configure(m, g)
		})
		it.Transform, it.Material = c.transform, &components.Material{Shader: components.ShaderLambert}
		f.expectPixel(name, f.renderImage(it, newDirectionalLight(lightDirection.Mul(-1), math.Pi)), center, center, white.Mul(c.normal.Normalize().Dot(lightDirection)))
	}
}

func checkOcclusionAndEmissive(f *renderFixture) {
	it := f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.Roughness, m.OcclusionMap, m.OcclusionStrength = 1, newRowTexture(color.NRGBA{51, 255, 255, 255}), 0.5
	})
	f.expectPixel("occluded", f.renderImage(it), center, center, white.Mul(1-0.5*0.8))
	f.environment().Ambient = components.Float(0)
	f.expectPixel("direct light is not occluded", f.renderImage(it, newAngledLight(0, 2)), center, center, white.Mul(2*evaluateReferenceBRDF(1, 0, 1, 0)))
	it = f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.Emissive, m.EmissiveMap = vec{3, 0.5, 1}, newRowTexture(color.NRGBA{128, 255, 0, 255})
	})
	it.Material = &components.Material{Emissive: vec{0, 0, 0.25}}
	f.expectPixel("emissive", f.renderImage(it), center, center, vec{3 * halfGrey[0], 0.5, 0.25})
}

func checkUVTransforms(f *renderFixture) {
	f.setOrthographic(2)
	r, g, b := color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 255, 0, 255}, color.NRGBA{0, 0, 255, 255}
	doubleU := mgl32.Scale2D(2, 1)
	for name, c := range map[string]struct {
		transform mgl32.Mat3
		wrap      asset.Wrap
		set       int
		expected  [6]vec
	}{
		"repeat":     {doubleU, asset.Repeat, 0, [6]vec{red, green, blue, red, green, blue}},
		"clamp":      {doubleU, asset.ClampToEdge, 0, [6]vec{red, green, blue, blue, blue, blue}},
		"mirror":     {doubleU, asset.MirroredRepeat, 0, [6]vec{red, green, blue, blue, green, red}},
		"offset":     {mgl32.Translate2D(1./3, 0), asset.Repeat, 0, [6]vec{green, green, blue, blue, red, red}},
		"u from v":   {mgl32.Mat3{1: 1, 3: 1, 8: 1}, asset.Repeat, 0, [6]vec{green, green, green, green, green, green}},
		"second set": {mgl32.Mat3{}, asset.Repeat, 1, [6]vec{blue, blue, green, green, red, red}},
	} {
		p := f.renderImage(f.createPBRQuad(func(m *asset.Material, geometry *asset.Geometry) {
			geometry.UVs1, m.Unlit, m.BaseColorMap = []mgl32.Vec2{{1, 1}, {0, 1}, {0, 0}, {1, 0}}, true, newRowTexture(r, g, b)
			m.BaseColorMap.Transform, m.BaseColorMap.Sampler.WrapU, m.BaseColorMap.UVSet = c.transform, c.wrap, c.set
		}))
		for i, expected := range c.expected {
			f.expectPixel(name, p, 16*i+8, center, expected)
		}
	}
}

func checkToneMap(f *renderFixture) {
	f.setOrthographic(2)
	f.Renderer().Resize(256, 256)
	var texels []color.NRGBA
	for level := range byte(255) {
		texels = append(texels, color.NRGBA{level, 255 - level, level * 37, 255})
	}
	texels = append(texels, color.NRGBA{255, 0, 0, 255})
	it := f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) { m.Unlit, m.BaseColorMap = true, newRowTexture(texels...) })
	p := f.renderImage(it, newAngledLight(30, 9))
	for x, expected := range texels {
		if actual := p.RGBAAt(x, center); actual != color.RGBA(expected) {
			f.Errorf("an unlit texel is %v, expected %v", actual, expected)
		}
	}
	f.environment().NoToneMap = false
	it = f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) { m.Unlit = true })
	// By Khronos's equations. For the last, the peak of 2.96 becomes 0.9764, and g is 0.7707.
	for light, expected := range map[vec]vec{{0.5, 0.3, 0.1}: {0.46, 0.26, 0.06}, {0.04, 0.5, 0.5}: {0.01, 0.47, 0.47}, white: white.Mul(0.869), {3, 1, 0.5}: {0.976, 0.468, 0.341}} {
		it.Material = newColorMaterial(light)
		f.expectPixel(fmt.Sprint(light), f.renderImage(it), center, center, expected)
	}
	f.environment().Exposure, it.Material = components.Float(0.25), newColorMaterial(white)
	f.expectPixel("exposure", f.renderImage(it), center, center, white.Mul(0.21))
}

func checkDoubleSided(f *renderFixture) {
	f.setOrthographic(2)
	f.environment().Ambient = components.Float(0)
	lit := white.Mul(2 * evaluateReferenceBRDF(1, 0, 0.8, 30))
	for _, doubleSided := range []bool{false, true} {
		it := f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) { m.DoubleSided = doubleSided })
		for _, mirror := range []float32{1, -1} {
			it.Transform = withScale(newTransform(0, 0, -3), mirror, 1, 1)
			f.expectPixel("front", f.renderImage(it, newAngledLight(30, 2)), center, center, lit)
			withRotation(it.Transform, 180, yAxis)
			f.expectPixel("back", f.renderImage(it, newAngledLight(30, 2)), center, center, map[bool]vec{true: lit}[doubleSided])
		}
	}
}

// loadGLTFTriangle returns a triangle at z = -3, with a glTF material that may use a red texture.
func (f *renderFixture) loadGLTFTriangle(material func(texture gltftest.Object) gltftest.Object) item {
	var encoded bytes.Buffer
	f.requireNoError(png.Encode(&encoded, newRowTexture(color.NRGBA{255, 0, 0, 255}).Texture.Image))
	file := gltftest.New()
	file.Node(gltftest.Object{
		"attributes": gltftest.Object{"POSITION": file.Floats("VEC3", -1, -1, 0, 1, -1, 0, 0, 1, 0), "TEXCOORD_0": file.Floats("VEC2", 0, 0, 1, 0, 0, 1)},
		"material":   file.Add("materials", material(gltftest.Object{"index": file.Texture(encoded.Bytes())})),
	})
	model, err := loaders.GLTF(fstest.MapFS{"m.glb": {Data: file.GLB()}}, "m.glb")
	f.requireNoError(err)
	return newMesh(model, newTransform(0, 0, -3), nil)
}

// checkSpecularExtension views a smooth red dielectric at normal incidence in white light. It reflects F0, and the
// remainder is diffuse red.
func checkSpecularExtension(f *renderFixture) {
	type object = gltftest.Object
	for _, c := range []struct {
		ior      float32
		specular object
		f0       vec
	}{
		{1.5, object{}, white.Mul(0.04)},
		{1.5, object{"specularFactor": 0}, black},
		{2, object{"specularFactor": 0.5, "specularColorFactor": vec{0, 18, 4.5}}, vec{0, 0.5, 0.25}},
		{1000, object{"specularColorFactor": vec{0.1, 0.1, 0.2}}, vec{0.1, 0.1, 0.2}},
		{0, object{"specularColorFactor": vec{0.1, 0.1, 0.2}}, vec{0.1, 0.1, 0.2}},
		{1000, object{"specularColorTexture": object{"index": 0}, "specularFactor": 0.5}, red.Mul(0.5)},
	} {
		it := f.loadGLTFTriangle(func(texture object) object {
			return object{
				"pbrMetallicRoughness": object{"baseColorTexture": texture, "metallicFactor": 0, "roughnessFactor": 0},
				"extensions":           object{"KHR_materials_ior": object{"ior": c.ior}, "KHR_materials_specular": c.specular},
			}
		})
		f.expectPixel(fmt.Sprint(c.ior, c.specular), f.renderImage(it), center, center, c.f0.Add(red.Mul(1-slices.Max(c.f0[:]))))
	}
}

func checkSpecularGlossiness(f *renderFixture) {
	for name, factors := range map[string]gltftest.Object{"with no specular": {"specularFactor": black}, "with the defaults": {}} {
		it := f.loadGLTFTriangle(func(texture gltftest.Object) gltftest.Object {
			factors["diffuseTexture"] = texture
			return gltftest.Object{"extensions": gltftest.Object{"KHR_materials_pbrSpecularGlossiness": factors}}
		})
		if actual := f.renderImage(it).getPixel(center, center); actual[0] < 0.9 || max(actual[1], actual[2]) > 0.06 {
			f.Errorf("a red diffuse texture %s is %.3f, expected red", name, actual)
		}
	}
}

func (f *renderFixture) createAlphaRampQuad(mode asset.AlphaMode) item {
	return f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.Unlit, m.AlphaMode, m.AlphaCutoff = true, mode, 0.6
		m.BaseColorMap = newRowTexture(color.NRGBA{255, 0, 0, 0}, color.NRGBA{255, 0, 0, 102}, color.NRGBA{255, 0, 0, 204}, color.NRGBA{255, 0, 0, 255})
	})
}

func checkAlphaMask(f *renderFixture) {
	f.setOrthographic(2)
	behind := newMesh(f.createModel(newRectangle(-1, -1, 1, 1, blue)), newTransform(0, 0, -4), nil)
	for mode, expected := range map[asset.AlphaMode][4]vec{
		asset.AlphaOpaque: {red, red, red, red}, asset.AlphaMask: {blue, blue, red, red}, asset.AlphaBlend: {blue, {0.4, 0, 0.6}, {0.8, 0, 0.2}, red},
	} {
		p := f.renderImage(f.createAlphaRampQuad(mode), behind)
		for i := range expected {
			f.expectPixel(fmt.Sprint("mode ", mode), p, 24*i+12, center, expected[i])
		}
	}
}

// checkAlphaMaskHasNoCracks uses triangles of a few pixels, so that most pixels are adjacent to an edge.
func checkAlphaMaskHasNoCracks(f *renderFixture) {
	f.setOrthographic(2)
	material := asset.NewMaterial()
	material.AlphaMode, material.AlphaCutoff = asset.AlphaMask, 0.9
	var tiles []*asset.Geometry
	for i := range 400 {
		x, y := float32(i%20), float32(i/20)
		tiles = append(tiles, newRectangle(x/8-1.25, y/8-1.25, (x+1)/8-1.25, (y+1)/8-1.25, white))
		tiles[i].Material = material
	}
	p := f.renderImage(newMesh(f.createModel(tiles...), withRotation(newTransform(0, 0, -3), 10, vec{0, 0, 1}), nil))
	if missing := imageSize*imageSize - p.sumPixels()[0]; missing > 0.1 {
		f.Errorf("coverage is %.1f pixels short, expected at most 0.1", missing)
	}
}

func (f *renderFixture) createTranslucentQuad(c vec, z float32) item {
	it := f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.Unlit, m.AlphaMode, m.BaseColor = true, asset.AlphaBlend, c.Vec4(0.5)
	})
	it.Transform.Position[2] = z
	return it
}

func checkAlphaBlend(f *renderFixture) {
	items := []item{f.createTranslucentQuad(red, -3), f.createTranslucentQuad(green, -4), f.createTranslucentQuad(blue, -5)}
	items = append(items, newMesh(items[0].Mesh.Model, newTransform(0, 0, -6), nil))
	for range 2 {
		for range 3 { // The instances are static after the first frame.
			f.expectPixel("back-to-front order", f.renderImage(items...), center, center, vec{0.5 + 0.0625, 0.25, 0.125})
		}
		slices.Reverse(items)
	}
	f.environment().Transparent = true
	if actual := f.renderImage(items[0]).RGBAAt(center, center); actual.A < 127 || actual.A > 128 || actual.R != actual.A {
		f.Errorf("on a transparent background, red at alpha 0.5 is %v, expected premultiplied red", actual)
	}
}

// checkBlendedFaceOrder uses one mesh with a red front face and a blue back face behind it.
func checkBlendedFaceOrder(f *renderFixture) {
	for _, order := range [][]uint32{{0, 1, 2, 3, 4, 5}, {3, 4, 5, 0, 1, 2}} {
		it := f.createPBRQuad(func(m *asset.Material, g *asset.Geometry) {
			m.Unlit, m.DoubleSided, m.AlphaMode, m.BaseColor[3] = true, true, asset.AlphaBlend, 0.5
			*g = asset.Geometry{
				Positions: []vec{{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}, {1, -1, -1}, {-1, -1, -1}, {0, 1, -1}}, Indices: order, Material: m,
				Colors: slices.Concat(slices.Repeat([]mgl32.Vec4{red.Vec4(1)}, 3), slices.Repeat([]mgl32.Vec4{blue.Vec4(1)}, 3)),
			}
		})
		f.expectPixel(fmt.Sprint(order), f.renderImage(it), center, center, vec{0.5, 0, 0.25})
		if stats := f.Renderer().Stats(); stats.Triangles != 2 {
			f.Errorf("Stats.Triangles is %d, expected 2", stats.Triangles)
		}
		f.expectPixel("on a domain", f.renderImage(withRowDomain(it, 1)), center, center, vec{0.5, 0, 0.25})
		f.expectPixel("two instances", f.renderImage(it, newMesh(it.Mesh.Model, newTransform(0, 0, -5), nil)), center, center, vec{0.5, 0, 0.25}.Mul(1.25))
	}
}

func checkBlendAndGlass(f *renderFixture) {
	pane := meshFactory.newBox(vec{1, 1, 0.05}, newTransform(0, 0, -4), newGlassMaterial(glass{IOR: components.Float(1.001), Walls: components.WallsThin, Tint: components.Some(vec{1, 0.5, 1})}))
	f.expectPixel("behind the pane", f.renderImage(pane, f.createTranslucentQuad(white, -5)), center, center, vec{0.5, 0.25, 0.5})
	f.expectPixel("in front of the pane", f.renderImage(pane, f.createTranslucentQuad(white, -3)), center, center, white.Mul(0.5))
	f.expectPixel("both", f.renderImage(f.createTranslucentQuad(white, -3), pane, f.createTranslucentQuad(white, -5)), center, center, vec{0.75, 0.625, 0.75})
}

// computePointLightRadiance returns the radiance of a white Lambertian wall 2 m from a 6 cd light, x m from the nearest point.
func computePointLightRadiance(x float64) float64 { return 6 / math.Pi * 2 / math.Pow(4+x*x, 1.5) }

func checkPointAndSpotLights(f *renderFixture) {
	f.setOrthographic(4)
	f.environment().Ambient = components.Float(0)
	wall := newMesh(f.createModel(newRectangle(-2, -2, 2, 2, white)), newTransform(0, 0, -3), nil)
	for name, c := range map[string]struct {
		light       components.Light
		attenuation func(x float64) float64
	}{
		"point": {components.Light{Kind: asset.PointLight}, func(float64) float64 { return 1 }},
		"range": {components.Light{Kind: asset.PointLight, Range: 2.5}, func(x float64) float64 { return max(1-math.Pow(math.Hypot(2, x)/2.5, 4), 0) }},
		"spot": {components.Light{Kind: asset.SpotLight, InnerAngle: 0.2, OuterAngle: components.Float(0.6)}, func(x float64) float64 {
			return math.Pow(min(max((2/math.Hypot(2, x)-math.Cos(0.6))/(math.Cos(0.2)-math.Cos(0.6)), 0), 1), 2)
		}},
	} {
		c.light.Intensity, c.light.Color = 6, components.Some(vec{1, 0.5, 0})
		p := f.renderImage(wall, item{Transform: newTransform(0, 0, -1), Light: &c.light})
		for column := center; column < imageSize; column += 6 {
			x := (float64(column-center) + 0.5) / 24
			f.expectPixel(name, p, column, center, c.light.Color.Value.Mul(float32(computePointLightRadiance(x)*c.attenuation(x))))
		}
	}
}

func checkModelLights(f *renderFixture) {
	f.setOrthographic(4)
	f.environment().Ambient = components.Float(0)
	lightModel, err := asset.NewModel(&asset.Source{
		Nodes:  []asset.SourceNode{{Node: asset.NewNode("light", -1)}},
		Lights: []asset.Light{{Kind: asset.PointLight, Color: white, Intensity: 6}},
		Clips:  []*asset.Clip{{Tracks: []asset.Track{{Path: asset.Translation, Times: []float32{0, 8}, Values: []float32{0, 0, 0, 8, 0, 0}}}}},
	})
	f.requireNoError(err)
	wall := newMesh(f.createModel(newRectangle(-2, -2, 2, 2, white)), newTransform(0, 0, -3), nil)
	f.expectPixel("on its animated node", f.renderImage(wall, withAnimationTime(newMesh(lightModel, newTransform(0, 0, -1), nil), 1.5)), center, center, white.Mul(float32(computePointLightRadiance(1.5))))
	staticItems := append(slices.Repeat([]item{{}}, 70), wall, newMesh(lightModel, newTransform(0, 0, -1), nil))
	for range 3 {
		f.expectPixel("among static instances", f.renderImage(staticItems...), center, center, white.Mul(float32(computePointLightRadiance(0))))
	}
	staticItems[71].Mesh.Hidden = true
	f.expectPixel("hidden", f.renderImage(staticItems...), center, center, black)
}

func checkModelDirectionalLight(f *renderFixture) {
	f.environment().Ambient, f.environment().NoShadows = components.Float(0), false
	lightModel, err := asset.NewModel(&asset.Source{
		Nodes: []asset.SourceNode{{Node: asset.NewNode("sun", -1)}}, Lights: []asset.Light{{Color: white, Intensity: math.Pi / 4}},
	})
	f.requireNoError(err)
	wall, copies := f.createBackWall(), slices.Repeat([]item{newMesh(lightModel, nil, nil)}, 3)
	for scale, expected := range map[float32]float32{1: 0.25, 2: 0.5, 0: 0} {
		f.environment().ModelLights = components.Float(scale)
		f.expectPixel(fmt.Sprint("three copies, times ", scale), f.renderImage(append(copies, wall)...), center, center, white.Mul(expected))
	}
	f.environment().ModelLights = components.Optional[float32]{}
	f.expectPixel("the Light component casts the shadows", f.renderImage(copies[0], sideLight, wall, meshFactory.newBox(white, newTransform(-2, 0, -6), nil)), center, center, white.Mul(0.25))
}

// checkSunInEnvironmentMap lights a Lambertian sphere with a black environment map that has four very bright texels.
func checkSunInEnvironmentMap(f *renderFixture) {
	const width, height, x, y, radiance, texel = 1024, 512, 700, 170, 1 << 14, math.Pi / 512
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range 4 {
		pixels.SetNRGBA(x-i%2, y-i/2, color.NRGBA{128, 64, 0, 136 + 7})
	}
	longitude, polarAngle := (x/float64(width)-0.5)*2*math.Pi, y/float64(height)*math.Pi
	lightDirection := vec{float32(math.Cos(longitude) * math.Sin(polarAngle)), float32(math.Cos(polarAngle)), float32(math.Sin(longitude) * math.Sin(polarAngle))}
	peak := float32(radiance * 4 * texel * texel * math.Sin(polarAngle) / math.Pi)

	*f.environment() = components.Environment{Image: &asset.Texture{Image: pixels, RGBE: true}, NoToneMap: true}
	f.setOrthographic(2)
	p := f.renderImage(shapeFactory.newSphere(1, newTransform(0, 0, -3), nil))
	var maxError float32
	p.forEachPixel(func(column, row int) {
		u, v := (float32(column)+0.5)/center-1, 1-(float32(row)+0.5)/center
		if z := 1 - u*u - v*v; z > 0.1 {
			cosine := vec{u, v, float32(math.Sqrt(float64(z)))}.Dot(lightDirection)
			maxError = max(maxError, maxDifference(p.getPixel(column, row), vec{1, 0.5, 0}.Mul(peak*max(cosine, 0)))/peak)
		}
	})
	// The sun is prefiltered by about 0.1 rad, which smooths the terminator by 0.1/√(2π).
	if maxError > 0.045 {
		f.Errorf("the maximum error against Lambert's law is %.1f%% of the peak, expected at most 4.5%%", 100*maxError)
	}
}

func checkManyLights(f *renderFixture) {
	f.environment().Ambient = components.Float(0)
	items := []item{newMesh(f.createModel(newRectangle(-2, -2, 2, 2, white)), newTransform(0, 0, -3), nil)}
	for range 200 {
		items = append(items, item{Transform: newTransform(0, 0, -1e4), Light: &components.Light{Kind: asset.PointLight, Intensity: 2}})
	}
	for range 60 {
		items = append(items, newAngledLight(0, math.Pi/100))
	}
	items = append(items, item{Transform: newTransform(0, 0, -1), Light: &components.Light{Kind: asset.PointLight, Intensity: 3}})
	f.expectPixel("all are drawn", f.renderImage(items...), center, center, white.Mul(float32(0.6+computePointLightRadiance(0)/2)))
}

func checkEnvironmentMap(f *renderFixture) {
	// The +X hemisphere is red, and the other is blue.
	r, b := color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 0, 255, 255}
	row := slices.Concat(slices.Repeat([]color.NRGBA{b}, 64), slices.Repeat([]color.NRGBA{r}, 128), slices.Repeat([]color.NRGBA{b}, 64))
	f.environment().Image, f.environment().Background = newRowTexture(row...).Texture, components.Optional[vec]{}
	f.setOrthographic(2)
	sphere := meshFactory.newSphere(1, newTransform(0, 0, -3), nil)
	p := f.renderImage(sphere)
	f.expectPixel("behind, on the left", p, 1, 1, blue)
	f.expectPixel("behind, on the right", p, imageSize-2, 1, red)
	for column := 8; column < imageSize; column += 16 {
		// A hemisphere whose pole is θ from the normal contributes (1 + cos θ) / 2 of the irradiance.
		fraction := (float32(column) + 0.5) / imageSize
		f.expectPixel("diffuse", p, column, center, vec{fraction, 0, 1 - fraction})
	}
	sphere.Material = &components.Material{Metallic: components.Float(1), Roughness: components.Float(0.05)}
	p = f.renderImage(sphere)
	f.expectPixel("mirror", p, center-6, center, blue)
	f.expectPixel("mirror", p, center+6, center, red)
	sphere.Material.Roughness = components.Float(0.6)
	if actual := f.renderImage(sphere).getPixel(center+6, center); actual[0] < 0.55 || actual[0] > 0.8 || mgl32.Abs(actual[0]+actual[2]-1) > 0.02 {
		f.Errorf("a rough metal is %.3f, expected mostly red", actual)
	}
	f.environment().Background = components.Some(black)
	pane := newMesh(f.createModel(newRectangle(-1, -1, 1, 1, white)), withRotation(newTransform(0, 0, -3), 10, yAxis), newGlassMaterial(glass{Walls: components.WallsThin}))
	f.expectPixel("a pane's two sides reflect", f.renderImage(pane), center, center, red.Mul(2*0.04/1.04))
}
