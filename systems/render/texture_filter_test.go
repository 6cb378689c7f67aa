package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/loaders"
)

func TestTextureFiltering(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"minFilter":                  checkMinFilters,
		"magFilter":                  checkMagFilters,
		"blend keeps color":          checkBlendKeepsColor,
		"blend weights by alpha":     checkBlendWeightsByAlpha,
		"mask keeps coverage":        checkMaskKeepsCoverage,
		"mask follows entity alpha":  checkMaskFollowsEntityAlpha,
		"mask shadow keeps coverage": checkMaskShadowKeepsCoverage,
		"ignored alpha keeps color":  checkIgnoredAlphaKeepsColor,
		"odd sizes keep the mean":    checkOddSizesKeepMean,
		"data maps are linear":       checkDataMapsAreLinear,
		"overlay keeps color":        checkOverlayKeepsColor,
	})
}

// filterTargetSize is the width and height of the render target of these tests, in pixels.
const filterTargetSize = 64

var (
	opaqueWhite, opaqueBlack = color.NRGBA{255, 255, 255, 255}, color.NRGBA{A: 255}
	opaqueYellow, opaqueRed  = color.NRGBA{255, 255, 0, 255}, color.NRGBA{255, 0, 0, 255}
)

// generatePattern returns an image with foreground where isForeground is true and background elsewhere.
func generatePattern(width, height int, foreground, background color.NRGBA, isForeground func(x, y int) bool) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		if pixels.SetNRGBA(i%width, i/width, background); isForeground(i%width, i/width) {
			pixels.SetNRGBA(i%width, i/width, foreground)
		}
	}
	return pixels
}

func isEvenCell(x, y int) bool { return (x+y)%2 == 0 }

// createTexturedQuad returns an unlit quad that fills the target of renderFullTarget.
func (f *renderFixture) createTexturedQuad(pixels image.Image, mode asset.AlphaMode, configure func(*asset.Material)) item {
	return f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.Unlit, m.AlphaMode, m.BaseColorMap.Texture = true, mode, asset.NewTexture(pixels)
		if configure != nil {
			configure(m)
		}
	})
}

func (f *renderFixture) renderFullTarget(background vec, items ...item) testImage {
	f.Helper()
	f.Renderer().Resize(filterTargetSize, filterTargetSize)
	f.setOrthographic(2)
	backdrop := newRectangle(-2, -2, 2, 2, background)
	backdrop.Material.Unlit = true
	return f.renderImage(append(items, newMesh(f.createModel(backdrop), newTransform(0, 0, -5), nil))...)
}

// expectEveryPixel compares every pixel with the linear color that getExpected returns for it.
func (f *renderFixture) expectEveryPixel(label string, p testImage, getExpected func(x, y int) vec) {
	f.Helper()
	for i := range p.Rect.Dx() * p.Rect.Dy() {
		x, y := p.Rect.Min.X+i%p.Rect.Dx(), p.Rect.Min.Y+i/p.Rect.Dx()
		if expected := getExpected(x, y); maxDifference(p.getPixel(x, y), expected) > 0.012 {
			f.Errorf("%s: pixel (%d, %d) is %.3f, expected %.3f", label, x, y, p.getPixel(x, y), expected)
			return
		}
	}
}

func (f *renderFixture) expectUniformColor(label string, p testImage, expected vec) {
	f.Helper()
	f.expectEveryPixel(label, p, func(int, int) vec { return expected })
}

func (f *renderFixture) expectMeanColor(label string, p testImage, expected vec) {
	f.Helper()
	if mean := p.sumPixels().Mul(1 / float32(p.Rect.Dx()*p.Rect.Dy())); maxDifference(mean, expected) > 0.02 {
		f.Errorf("%s: the mean color is %.3f, expected %.3f", label, mean, expected)
	}
}

// loadSampler returns the sampler that the glTF loader creates for two filter codes.
func (f *renderFixture) loadSampler(minFilter, magFilter int) asset.Sampler {
	var encoded bytes.Buffer
	f.requireNoError(png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 1, 1))))
	file := gltftest.New()
	texture, triangle := file.Texture(encoded.Bytes()), file.Triangle()
	file.At("textures", texture)["sampler"] = file.Add("samplers", gltftest.Object{"minFilter": minFilter, "magFilter": magFilter})
	triangle["attributes"].(gltftest.Object)["TEXCOORD_0"] = file.Floats("VEC2", 0, 0, 1, 0, 0, 1)
	triangle["material"] = file.Add("materials", gltftest.Object{"pbrMetallicRoughness": gltftest.Object{"baseColorTexture": gltftest.Object{"index": texture}}})
	file.Node(triangle)
	model, err := loaders.GLTF(fstest.MapFS{"model.glb": {Data: file.GLB()}}, "model.glb")
	f.requireNoError(err)
	return model.Materials[0].BaseColorMap.Sampler
}

const glNearest, glLinear = 9728, 9729

// sampleStripes filters, at texel coordinate u, a level whose stripes are stripeWidth texels wide and start with white.
// Stripes narrower than a texel have averaged to 0.5.
func sampleStripes(u, stripeWidth float64, linear bool) float64 {
	if stripeWidth < 1 {
		return 0.5
	}
	getTexel := func(index float64) float64 { return float64(1 - int(math.Floor(index/stripeWidth))&1) }
	if !linear {
		return getTexel(math.Floor(u))
	}
	left := math.Floor(u - 0.5)
	return getTexel(left) + (getTexel(left+1)-getTexel(left))*(u-0.5-left)
}

func checkMinFilters(f *renderFixture) {
	render := func(pixels image.Image, minFilter int, offset float32) testImage {
		return f.renderFullTarget(blue, f.createTexturedQuad(pixels, asset.AlphaOpaque, func(m *asset.Material) {
			m.BaseColorMap.Sampler, m.BaseColorMap.Transform = f.loadSampler(minFilter, glLinear), mgl32.Translate2D(offset, 0)
		}))
	}
	for _, minFilter := range []int{glNearest, glLinear} {
		p := render(generatePattern(192, 192, opaqueWhite, opaqueBlack, isEvenCell), minFilter, 0)
		f.expectEveryPixel(fmt.Sprint("checkerboard, minFilter ", minFilter), p, func(x, y int) vec { return [2]vec{white, black}[(x+y)%2] })
	}

	// Stripes of 2 texels at 2.5 texels per pixel, which is level 1.32. The offset keeps samples off texel boundaries.
	const textureSize, offset = 160, 0.1
	stripes := generatePattern(textureSize, textureSize, opaqueWhite, opaqueBlack, func(x, _ int) bool { return x/2%2 == 0 })
	fraction := math.Log2(2.5) - 1
	for minFilter, c := range map[int]struct {
		linear       bool
		levelWeights []float64
	}{
		glNearest: {false, []float64{1}}, glLinear: {true, []float64{1}},
		9984: {false, []float64{0, 1}}, 9985: {true, []float64{0, 1}},
		9986: {false, []float64{0, 1 - fraction, fraction}}, 9987: {true, []float64{0, 1 - fraction, fraction}},
	} {
		p := render(stripes, minFilter, offset/textureSize)
		for x := range filterTargetSize {
			var expected float64
			for level, weight := range c.levelWeights {
				scale := math.Ldexp(1, -level)
				expected += weight * sampleStripes((2.5*(float64(x)+0.5)+offset)*scale, 2*scale, c.linear)
			}
			// A GPU approximates the logarithm that gives the level. The six filters differ by at least 0.14 at some pixel.
			if actual := float64(p.getPixel(x, 32)[0]); math.Abs(actual-expected) > 0.04 {
				f.Errorf("minFilter %d: pixel %d is %.3f, expected %.3f", minFilter, x, actual, expected)
				break
			}
		}
	}
}

func checkMagFilters(f *renderFixture) {
	for _, magFilter := range []int{glNearest, glLinear} {
		for _, minFilter := range []int{glNearest, glLinear, 9984, 9985, 9986, 9987} {
			quad := f.createTexturedQuad(generatePattern(4, 1, opaqueWhite, opaqueBlack, isEvenCell), asset.AlphaOpaque, func(m *asset.Material) {
				m.BaseColorMap.Sampler = f.loadSampler(minFilter, magFilter)
			})
			f.expectEveryPixel(fmt.Sprintf("magFilter %d, minFilter %d", magFilter, minFilter), f.renderFullTarget(blue, quad), func(x, _ int) vec {
				return white.Mul(float32(sampleStripes((float64(x)+0.5)/16, 1, magFilter == glLinear)))
			})
		}
	}
}

func checkBlendKeepsColor(f *renderFixture) {
	for _, mode := range []asset.AlphaMode{asset.AlphaBlend, asset.AlphaMask} {
		for _, textureSize := range []int{4, 50, 96, 192, 255, 1024} {
			quad := f.createTexturedQuad(generatePattern(textureSize, textureSize, opaqueYellow, color.NRGBA{}, isEvenCell), mode, nil)
			f.expectUniformColor(fmt.Sprintf("mode %d, size %d", mode, textureSize), f.renderFullTarget(vec{1, 1, 0}, quad), vec{1, 1, 0})
		}
	}
}

func checkBlendWeightsByAlpha(f *renderFixture) {
	// Half of the texels are red at alpha 0.8, and half are green at alpha 0.2.
	pixels := generatePattern(256, 256, color.NRGBA{255, 0, 0, 204}, color.NRGBA{0, 255, 0, 51}, isEvenCell)
	f.expectUniformColor("minified", f.renderFullTarget(blue, f.createTexturedQuad(pixels, asset.AlphaBlend, nil)), vec{0.4, 0.1, 0.5})

	magnified := f.createTexturedQuad(generatePattern(4, 1, opaqueRed, color.NRGBA{G: 255}, isEvenCell), asset.AlphaBlend, nil)
	f.expectEveryPixel("magnified", f.renderFullTarget(blue, magnified), func(x, _ int) vec {
		alpha := float32(sampleStripes((float64(x)+0.5)/16, 1, true))
		return vec{alpha, 0, 1 - alpha}
	})
}

func checkMaskKeepsCoverage(f *renderFixture) {
	for _, c := range []struct {
		period, textureSize      int
		passingAlpha, otherAlpha uint8
		cutoff                   float32
	}{
		{2, 192, 255, 0, 0.5}, {4, 256, 255, 0, 0.5}, {4, 1000, 255, 0, 0.5}, {10, 510, 255, 0, 0.5}, {1, 256, 140, 0, 0.5},
		{4, 256, 255, 0, 0.1}, {4, 256, 255, 0, 0.9}, {3, 381, 150, 110, 0.5}, {2, 256, 255, 254, 1},
	} {
		pixels := generatePattern(c.textureSize, c.textureSize, color.NRGBA{255, 0, 0, c.passingAlpha}, color.NRGBA{255, 0, 0, c.otherAlpha},
			func(x, y int) bool { return (x+y)%c.period == 0 })
		quad := f.createTexturedQuad(pixels, asset.AlphaMask, func(m *asset.Material) { m.AlphaCutoff = c.cutoff })
		coverage := 1 / float32(c.period)
		f.expectMeanColor(fmt.Sprintf("%+v", c), f.renderFullTarget(blue, quad), vec{coverage, 0, 1 - coverage})
	}
}

func checkMaskFollowsEntityAlpha(f *renderFixture) {
	quad := f.createTexturedQuad(generatePattern(256, 256, opaqueRed, color.NRGBA{}, isEvenCell), asset.AlphaMask, nil)
	for alpha, expected := range map[float32]vec{0.6: {0.5, 0, 0.5}, 0.4: blue} {
		quad.Material = newColorMaterial(white)
		quad.Material.Color.Value[3] = alpha
		f.expectMeanColor(fmt.Sprint("entity alpha ", alpha), f.renderFullTarget(blue, quad), expected)
	}
}

func checkMaskShadowKeepsCoverage(f *renderFixture) {
	f.environment().NoShadows, f.environment().Ambient = false, components.Float(0.2)
	f.setOrthographic(6)
	pixels := generatePattern(1024, 1024, opaqueRed, color.NRGBA{}, func(x, y int) bool { return (x+y)%4 == 0 })
	for _, mode := range []asset.AlphaMode{asset.AlphaMask, asset.AlphaBlend} {
		render := func(mode asset.AlphaMode, material *components.Material) vec {
			quad := f.createTexturedQuad(pixels, mode, nil)
			quad.Transform, quad.Material = newTransform(-5, 0, -3), material
			return f.renderImage(sideLight, f.createBackWall(), quad).crop(center-8, center-8, center+8, center+8).sumPixels()
		}
		lit, shadowed := render(mode, &components.Material{NoShadow: true})[0], render(asset.AlphaOpaque, nil)[0]
		if coverage := (lit - render(mode, nil)[0]) / (lit - shadowed); !(mgl32.Abs(coverage-0.25) < 0.05) {
			f.Errorf("mode %d: the shadow's coverage is %.3f, expected 0.25", mode, coverage)
		}
	}
}

func checkIgnoredAlphaKeepsColor(f *renderFixture) {
	for textureSize, expected := range map[int]vec{1: red, 256: {0.5, 0.5, 0}} {
		pixels := generatePattern(textureSize, textureSize, color.NRGBA{R: 255}, color.NRGBA{G: 255, A: 255}, isEvenCell)
		for label, quad := range map[string]item{
			"opaque":           f.createTexturedQuad(pixels, asset.AlphaOpaque, nil),
			"mask at cutoff 0": f.createTexturedQuad(pixels, asset.AlphaMask, func(m *asset.Material) { m.AlphaCutoff = 0 }),
			"emissive map": f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
				m.PBR, m.AlphaMode, m.BaseColor = false, asset.AlphaBlend, mgl32.Vec4{3: 1}
				m.Emissive, m.EmissiveMap.Texture = white, asset.NewTexture(pixels)
			}),
		} {
			f.expectUniformColor(fmt.Sprintf("%s, size %d", label, textureSize), f.renderFullTarget(blue, quad), expected)
		}
	}
}

func checkOddSizesKeepMean(f *renderFixture) {
	for _, textureSize := range []image.Point{{3, 1}, {1, 5}, {7, 7}, {11, 6}} {
		pixels := generatePattern(textureSize.X, textureSize.Y, opaqueWhite, opaqueBlack, func(x, y int) bool { return x == textureSize.X/2 && y == textureSize.Y/2 })
		quad := f.createTexturedQuad(pixels, asset.AlphaOpaque, func(m *asset.Material) { m.BaseColorMap.Transform = mgl32.Scale2D(1000, 1000) })
		f.expectUniformColor(fmt.Sprint("size ", textureSize), f.renderFullTarget(blue, quad), white.Mul(1/float32(textureSize.X*textureSize.Y)))
	}
}

func checkDataMapsAreLinear(f *renderFixture) {
	// The occlusion is the mean of 0.8 and 0.2, neither decoded as sRGB nor weighted by alpha.
	pixels := generatePattern(256, 256, color.NRGBA{R: 204}, color.NRGBA{R: 51, A: 255}, isEvenCell)
	quad := f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.PBR, m.AlphaMode, m.OcclusionMap.Texture = false, asset.AlphaBlend, asset.NewTexture(pixels)
	})
	f.expectUniformColor("occlusion", f.renderFullTarget(blue, quad), white.Mul(0.5))
}

func checkOverlayKeepsColor(f *renderFixture) {
	for _, textureSize := range []int{4, 192, 255} {
		pixels := generatePattern(textureSize, textureSize, opaqueYellow, color.NRGBA{B: 255}, isEvenCell)
		f.Overlay().Image(0, 0, filterTargetSize, filterTargetSize, asset.NewTexture(pixels))
		f.expectUniformColor(fmt.Sprint("size ", textureSize), f.renderFullTarget(vec{1, 1, 0}), vec{1, 1, 0})
	}
}
