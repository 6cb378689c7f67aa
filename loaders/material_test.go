package loaders_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/loaders"
)

var red = color.NRGBA{255, 0, 0, 255}

// encodePNG returns a row of pixels.
func encodePNG(pixels ...color.NRGBA) []byte {
	img := image.NewNRGBA(image.Rect(0, 0, len(pixels), 1))
	for x, pixel := range pixels {
		img.SetNRGBA(x, 0, pixel)
	}
	return encodeImagePNG(img)
}

func encodeImagePNG(img image.Image) []byte {
	var data bytes.Buffer
	if err := png.Encode(&data, img); err != nil {
		panic(err)
	}
	return data.Bytes()
}

// newTexturedTriangle returns a triangle with UVs, and its material to modify.
func newTexturedTriangle() (f *gltftest.File, material object) {
	f, primitive, attributes := newTriangleFile()
	attributes["TEXCOORD_0"], material = f.Floats("VEC2", 0, 0, 1, 0, 0, 1), object{}
	primitive["material"] = f.Add("materials", material)
	return f, material
}

func TestMaterialFactors(t *testing.T) {
	expected := asset.NewMaterial()
	expected.PBR, expected.Metallic, expected.Roughness = true, 1, 1
	defaultFile, _, _ := newTriangleFile()
	expectNear(t, "glTF's default", mustLoad(t, defaultFile).Materials[0], expected)

	f, _ := newTexturedTriangle()
	f.Doc["materials"] = []object{{
		"name": "all", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true, "emissiveFactor": []float32{1, 0.5, 0},
		"pbrMetallicRoughness": object{"baseColorFactor": []float32{0.1, 0.2, 0.3, 0.4}, "metallicFactor": 0, "roughnessFactor": 0.6},
		"extensions": object{
			"KHR_materials_unlit":             object{},
			"KHR_materials_emissive_strength": object{"emissiveStrength": 4},
			"KHR_materials_transmission":      object{"transmissionFactor": 0.9},
			"KHR_materials_volume":            object{"thicknessFactor": 2, "attenuationColor": []float32{0, 1, 0}, "attenuationDistance": 3},
			"KHR_materials_specular":          object{"specularFactor": 0.7, "specularColorFactor": []float32{2, 1, 0}},
			"KHR_materials_ior":               object{"ior": 1.33},
			"KHR_materials_dispersion":        object{"dispersion": 0.5},

			"KHR_materials_clearcoat":            object{"clearcoatFactor": 0.8, "clearcoatRoughnessFactor": 0.15},
			"KHR_materials_sheen":                object{"sheenColorFactor": []float32{0.5, 0, 1}, "sheenRoughnessFactor": 0.35},
			"KHR_materials_iridescence":          object{"iridescenceFactor": 0.45, "iridescenceIor": 1.8, "iridescenceThicknessMinimum": 0, "iridescenceThicknessMaximum": 900},
			"KHR_materials_anisotropy":           object{"anisotropyStrength": 0.55, "anisotropyRotation": -2},
			"KHR_materials_diffuse_transmission": object{"diffuseTransmissionFactor": 0.65, "diffuseTransmissionColorFactor": []float32{1, 0, 0.5}},
		},
	}}
	expectNear(t, "every factor", mustLoad(t, f).Materials[0], &asset.Material{
		Name: "all", PBR: true, BaseColor: mgl32.Vec4{0.1, 0.2, 0.3, 0.4}, Roughness: 0.6, NormalScale: 1, OcclusionStrength: 1, Emissive: mgl32.Vec3{4, 2, 0},
		AlphaMode: asset.AlphaMask, AlphaCutoff: 0.25, DoubleSided: true, Unlit: true, Specular: 0.7, SpecularColor: mgl32.Vec3{2, 1, 0},
		Transmission: 0.9, Thickness: 2, IOR: 1.33, Dispersion: 0.5, AttenuationColor: mgl32.Vec3{0, 1, 0}, AttenuationDistance: 3,
		Clearcoat: 0.8, ClearcoatRoughness: 0.15, ClearcoatNormalScale: 1, SheenColor: mgl32.Vec3{0.5, 0, 1}, SheenRoughness: 0.35,
		Iridescence: 0.45, IridescenceIOR: 1.8, IridescenceThicknessMax: 900, Anisotropy: 0.55, AnisotropyRotation: -2,
		DiffuseTransmission: 0.65, DiffuseTransmissionColor: mgl32.Vec3{1, 0, 0.5},
	})
}

func TestEachMapGetsItsTexture(t *testing.T) {
	f, material := newTexturedTriangle()
	texture := func(shade uint8) int { return f.Texture(encodePNG(color.NRGBA{shade, 0, 0, 255})) }
	material["pbrMetallicRoughness"] = object{"baseColorTexture": object{"index": texture(1)}, "metallicRoughnessTexture": object{"index": texture(2)}}
	material["normalTexture"] = object{"index": texture(3), "scale": 2}
	material["occlusionTexture"] = object{"index": 1, "strength": 0.5}
	material["emissiveTexture"] = object{"index": texture(4)}
	m := mustLoad(t, f).Materials[0]
	var shades []uint8
	for _, slot := range []asset.TextureBinding{m.BaseColorMap, m.MetallicRoughnessMap, m.NormalMap, m.OcclusionMap, m.EmissiveMap} {
		shades = append(shades, slot.Texture.Image.Pix[0])
	}
	expectNear(t, "textures", shades, []uint8{1, 2, 3, 2, 4})
	expectNear(t, "factors", []float32{m.NormalScale, m.OcclusionStrength}, []float32{2, 0.5})
	expectNear(t, "an image is decoded once", m.OcclusionMap.Texture == m.MetallicRoughnessMap.Texture, true)

	skipped := mustLoad(t, f, loaders.SkipImages())
	expectNear(t, "skipped", skipped.Materials[0].BaseColorMap, asset.TextureBinding{})
	expectNear(t, "warnings", skipped.Warnings, nil)
}

func TestEachExtensionMapGetsItsTexture(t *testing.T) {
	f, material := newTexturedTriangle()
	extensions, count := object{}, 0
	for _, names := range [][]string{
		{"specular", "specular", "specularColor"}, {"transmission", "transmission"}, {"volume", "thickness"},
		{"clearcoat", "clearcoat", "clearcoatRoughness", "clearcoatNormal"}, {"sheen", "sheenColor", "sheenRoughness"},
		{"iridescence", "iridescence", "iridescenceThickness"}, {"anisotropy", "anisotropy"},
		{"diffuse_transmission", "diffuseTransmission", "diffuseTransmissionColor"},
	} {
		extension := object{}
		for _, name := range names[1:] {
			transform := object{"KHR_texture_transform": object{"offset": []int{count, 0}}}
			extension[name+"Texture"] = object{"index": f.Texture(encodePNG(color.NRGBA{uint8(count), 0, 0, 255})), "scale": 3, "extensions": transform}
			count++
		}
		extensions["KHR_materials_"+names[0]] = extension
	}
	material["extensions"] = extensions
	model := mustLoad(t, f)
	m := model.Materials[0]
	for i, binding := range []asset.TextureBinding{
		m.SpecularMap, m.SpecularColorMap, m.TransmissionMap, m.ThicknessMap, m.ClearcoatMap, m.ClearcoatRoughnessMap, m.ClearcoatNormalMap,
		m.SheenColorMap, m.SheenRoughnessMap, m.IridescenceMap, m.IridescenceThicknessMap, m.AnisotropyMap, m.DiffuseTransmissionMap, m.DiffuseTransmissionColorMap,
	} {
		expectNear(t, "texel and offset", []int{int(binding.Texture.Image.Pix[0]), int(binding.Transform[6])}, []int{i, i})
	}
	expectNear(t, "ClearcoatNormalScale", m.ClearcoatNormalScale, 3)
	expectNear(t, "warnings", model.Warnings, nil)
}

func TestSamplers(t *testing.T) {
	f, material := newTexturedTriangle()
	material["normalTexture"] = object{"index": f.Texture(encodePNG(red))}
	for expected, sampler := range map[asset.Sampler]object{
		{}: {"wrapS": 10497, "magFilter": 9729, "minFilter": 9987},
		{WrapU: asset.ClampToEdge, WrapV: asset.MirroredRepeat}: {"wrapS": 33071, "wrapT": 33648},
		{NearestMag: true, NearestMin: true, NoMipmaps: true}:   {"magFilter": 9728, "minFilter": 9728},
		{NoMipmaps: true}:                    {"minFilter": 9729},
		{NearestMin: true, NearestMip: true}: {"minFilter": 9984},
		{NearestMip: true}:                   {"minFilter": 9985},
		{NearestMin: true}:                   {"minFilter": 9986},
	} {
		f.At("textures", 0)["sampler"] = f.Add("samplers", sampler)
		expectNear(t, "sampler", mustLoad(t, f).Materials[0].NormalMap.Sampler, expected)
	}
}

// The extension's own example rotates the lower left quarter of an image by 90°.
func TestTextureTransform(t *testing.T) {
	f, material := newTexturedTriangle()
	transform := object{"offset": []int{0, 1}, "rotation": math.Pi / 2, "scale": []float32{0.5, 0.5}, "texCoord": 1}
	material["normalTexture"] = object{"index": f.Texture(encodePNG(red)), "extensions": object{"KHR_texture_transform": transform}}
	model := mustLoad(t, f)
	m := model.Materials[0].NormalMap
	expectNear(t, "UVs", points{m.Transform.Mul3x1(mgl32.Vec3{1, 0, 1}), m.Transform.Mul3x1(mgl32.Vec3{0, 1, 1})}, points{{0, 0.5, 1}, {0.5, 1, 1}})
	expectNear(t, "UV set", m.UVSet, 1)
	expectWarning(t, model, "TEXCOORD_1 is missing, and the material samples it")
}

func TestHigherUVSetUsesFreeSlot(t *testing.T) {
	f, material := newTexturedTriangle()
	attributes := f.At("meshes", 0)["primitives"].([]object)[0]["attributes"].(object)
	attributes["TEXCOORD_2"] = f.Floats("VEC2", 2, 2, 2, 2, 2, 2)
	texture := f.Texture(encodePNG(red))
	material["normalTexture"] = object{"index": texture, "texCoord": 2}
	material["occlusionTexture"] = object{"index": texture}
	material["emissiveTexture"] = object{"index": texture, "texCoord": 3}
	model := mustLoad(t, f)
	m := model.Materials[0]
	expectNear(t, "sets", []int{m.NormalMap.UVSet, m.OcclusionMap.UVSet}, []int{1, 0})
	expectNear(t, "second UVs", model.UVs1[0], mgl32.Vec2{2, 2})
	expectNear(t, "the third set's map", m.EmissiveMap, asset.TextureBinding{})
	expectWarning(t, model, "at most two UV sets")
}

func TestSpecularGlossiness(t *testing.T) {
	f, material := newTexturedTriangle()
	convert := func(extension object) *asset.Material {
		material["extensions"] = object{"KHR_materials_pbrSpecularGlossiness": extension}
		return mustLoad(t, f).Materials[0]
	}
	factors := func(m *asset.Material) []float32 { return append(m.BaseColor[:], m.Metallic, m.Roughness) }

	m := convert(object{"diffuseTexture": object{"index": f.Texture(encodePNG(red))}})
	expectNear(t, "a red diffuse texture", m.BaseColorMap.Texture.Image.NRGBAAt(0, 0), red)
	expectNear(t, "its factors", factors(m), []float32{1, 1, 1, 1, 0, 0})
	expectNear(t, "red paint", factors(convert(object{"diffuseFactor": []float32{1, 0, 0, 0.5}, "glossinessFactor": 0.25})), []float32{1, 0, 0, 0.5, 0, 0.75})
	expectNear(t, "gold", factors(convert(object{"diffuseFactor": []int{0, 0, 0, 1}, "specularFactor": []float32{1, 0.77, 0.34}})), []float32{1, 0.77, 0.34, 1, 1, 0})

	// The left texel is rough paint, and the right one polished gold.
	paint, gold := color.NRGBA{200, 90, 3, 255}, color.NRGBA{255, 226, 155, 255}
	m = convert(object{
		"diffuseTexture":            object{"index": f.Texture(encodePNG(paint, color.NRGBA{A: 255}))},
		"specularGlossinessTexture": object{"index": f.Texture(encodePNG(color.NRGBA{56, 56, 56, 55}, gold))},
	})
	expectNear(t, "factors", factors(m), []float32{1, 1, 1, 1, 1, 1})
	expectNear(t, "colours", m.BaseColorMap.Texture.Image.Pix, []byte{200, 90, 3, 255, 255, 226, 155, 255})
	expectNear(t, "roughness and metal", m.MetallicRoughnessMap.Texture.Image.Pix, []byte{255, 200, 0, 255, 255, 0, 255, 255})
}

func TestImageFormats(t *testing.T) {
	one := image.Rect(0, 0, 1, 1)
	hidden := color.NRGBA{10, 20, 30, 0} // An opaque material shows it.
	var grey bytes.Buffer
	if err := jpeg.Encode(&grey, &image.Gray{Pix: []byte{128}, Stride: 1, Rect: one}, nil); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		data     []byte
		expected color.NRGBA
	}{
		"RGB":         {encodePNG(red), red},
		"transparent": {encodePNG(hidden), hidden},
		"palette":     {encodeImagePNG(&image.Paletted{Pix: []byte{1}, Stride: 1, Rect: one, Palette: color.Palette{red, hidden}}), hidden},
		"16 bits":     {encodeImagePNG(&image.NRGBA64{Pix: []byte{10, 1, 20, 2, 30, 3, 0, 0}, Stride: 8, Rect: one}), hidden},
		"16-bit grey": {encodeImagePNG(&image.Gray16{Pix: []byte{70, 70}, Stride: 2, Rect: one}), color.NRGBA{70, 70, 70, 255}},
		"JPEG":        {grey.Bytes(), color.NRGBA{128, 128, 128, 255}},
	} {
		f, material := newTexturedTriangle()
		uri := "data:image/png;base64," + base64.StdEncoding.EncodeToString(c.data)
		material["normalTexture"] = object{"index": f.Add("textures", object{"source": f.Add("images", object{"uri": uri})})}
		expectNear(t, name, mustLoad(t, f).Materials[0].NormalMap.Texture.Image.NRGBAAt(0, 0), c.expected)
	}
}

func TestInvalidTextureLeavesMaterialUntextured(t *testing.T) {
	whole := encodePNG(slices.Repeat([]color.NRGBA{red}, 64)...)
	for expected, data := range map[string][]byte{
		"file does not exist": nil, "not PNG, JPEG or WebP": []byte("GIF89a"), "the image is truncated": whole[:len(whole)-30],
		"more than 256 scans": []byte("\xff\xd8" + strings.Repeat("\xff\xda", 300)),
		"Git LFS pointer":     []byte("version https://git-lfs.github.com/spec/v1\n"),
	} {
		f, material := newTexturedTriangle()
		texture := object{"index": f.Add("textures", object{"source": f.Add("images", object{"uri": "skin.png"})})}
		material["pbrMetallicRoughness"] = object{"baseColorTexture": texture, "baseColorFactor": []int{0, 1, 0, 1}}
		material["emissiveTexture"], material["emissiveFactor"] = texture, []int{1, 1, 1}
		fsys := fstest.MapFS{"m.glb": {Data: f.GLB()}}
		if data != nil {
			fsys["skin.png"] = &fstest.MapFile{Data: data}
		}
		model, err := loaders.GLTF(fsys, "m.glb")
		if err != nil {
			t.Fatal(err)
		}
		expectWarning(t, model, `images[0]: it is skipped: "skin.png": `)
		expectWarning(t, model, expected)
		m := model.Materials[0]
		expectNear(t, expected, []any{m.BaseColorMap, m.BaseColor, m.Emissive}, []any{asset.TextureBinding{}, mgl32.Vec4{0, 1, 0, 1}, mgl32.Vec3{}})
	}
}

func TestMissingWebPUsesFallback(t *testing.T) {
	f, material := newTexturedTriangle()
	material["normalTexture"] = object{"index": f.Texture(encodePNG(red))}
	f.At("textures", 0)["extensions"] = object{"EXT_texture_webp": object{"source": f.Add("images", object{"uri": "gone.webp"})}}
	expectNear(t, "texel", mustLoad(t, f).Materials[0].NormalMap.Texture.Image.NRGBAAt(0, 0), red)
}
