package render_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/loaders"
)

type object = gltftest.Object

func TestGLTFFeatures(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"VariantIsChosenForEachEntity":            testVariantIsChosenForEachEntity,
		"MaterialIsAnimatedForEachEntity":         testMaterialIsAnimatedForEachEntity,
		"EmissiveFactorAndStrengthMultiply":       testEmissiveFactorAndStrengthMultiply,
		"PropertiesAreExactWithSharedPoses":       testPropertiesAreExactWithSharedPoses,
		"HiddenNodeHidesItsSubtree":               testHiddenNodeHidesItsSubtree,
		"HiddenNodeCastsNoShadow":                 testHiddenNodeCastsNoShadow,
		"LightIsAnimatedAndHidden":                testLightIsAnimatedAndHidden,
		"ModelCameraFollowsTheClip":               testModelCameraFollowsTheClip,
		"PointerSetsOneMorphWeight":               testPointerSetsOneMorphWeight,
		"TextureTransformIsAnimatedForEachEntity": testTextureTransformIsAnimatedForEachEntity,
		"AnimatedTextureTransformMovesTheShadow":  testAnimatedTextureTransformMovesTheShadow,
		"PointAndLineModes":                       testPointAndLineModes,
		"LinesAreLitOnlyWithNormals":              testLinesAreLitOnlyWithNormals,
		"LinesAreSkinnedAndMorphed":               testLinesAreSkinnedAndMorphed,
		"TangentsOrientTheNormalMap":              testTangentsOrientTheNormalMap,
		"TangentsAreMorphed":                      testTangentsAreMorphed,
		"LevelsOfDetailKeepTheShading":            testLevelsOfDetailKeepTheShading,
		"ColorsAndUVsAreMorphed":                  testColorsAndUVsAreMorphed,
		"FirstUVSetIsMorphed":                     testFirstUVSetIsMorphed,
		"TangentsOnADomain":                       testTangentsOnADomain,
		"LinesOnADomainAndAsGlass":                testLinesOnADomainAndAsGlass,
		"LayersAreAnimatedFromZero":               testLayersAreAnimatedFromZero,
	})
}

func (f *renderFixture) loadFile(file *gltftest.File) *asset.Model {
	f.Helper()
	model, err := loaders.GLTF(fstest.MapFS{"m.glb": {Data: file.GLB()}}, "m.glb")
	f.requireNoError(err)
	if len(model.Warnings) > 0 {
		f.Errorf("the warnings are %q, expected none", model.Warnings)
	}
	return model
}

// addQuad returns a primitive: a unit square around the origin that faces +Z.
func addQuad(file *gltftest.File, material int) object {
	return object{"mode": 6, "material": material, "attributes": object{
		"POSITION":   file.Floats("VEC3", -0.5, -0.5, 0, 0.5, -0.5, 0, 0.5, 0.5, 0, -0.5, 0.5, 0),
		"NORMAL":     file.Floats("VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1),
		"TEXCOORD_0": file.Floats("VEC2", 0, 1, 1, 1, 1, 0, 0, 0),
	}}
}

func addUnlitMaterial(file *gltftest.File, c vec) int {
	return file.Add("materials", object{"pbrMetallicRoughness": object{"baseColorFactor": c.Vec4(1)}, "extensions": object{"KHR_materials_unlit": object{}}})
}

// addPalette adds an unfiltered texture of one row, whose bytes are the colors times 255.
func addPalette(file *gltftest.File, colors ...vec) int {
	pixels := image.NewNRGBA(image.Rect(0, 0, len(colors), 1))
	for x, c := range colors {
		pixels.SetNRGBA(x, 0, color.NRGBA{uint8(255*c[0] + 0.5), uint8(255*c[1] + 0.5), uint8(255*c[2] + 0.5), 255})
	}
	return addUnfilteredTexture(file, pixels)
}

func addUnfilteredTexture(file *gltftest.File, pixels image.Image) int {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, pixels); err != nil {
		panic(err)
	}
	texture := file.Texture(encoded.Bytes())
	file.At("textures", texture)["sampler"] = file.Add("samplers", object{"magFilter": 9728, "minFilter": 9728})
	return texture
}

// newRow returns count entities, 1 m apart along X, for expectCenters.
func newRow(model *asset.Model, count int) (row []item) {
	for i := range count {
		row = append(row, newMesh(model, newTransform(float32(i)-float32(count-1)/2, 0, -5), nil))
		row[i].ID = uint64(i + 1)
	}
	return row
}

// expectCenters checks the color at the centre of each of the first len(expected) entities of a row.
func (f *renderFixture) expectCenters(label string, row []item, expected ...vec) {
	f.Helper()
	f.setOrthographic(float32(len(expected)))
	pixels := f.renderImage(row...)
	for i, c := range expected {
		f.expectPixel(label, pixels, imageSize*(2*i+1)/(2*len(expected)), imageSize/2, c)
	}
}
