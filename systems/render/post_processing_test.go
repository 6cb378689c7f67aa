package render_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

const imageCenter = imageSize / 2

func TestPostProcessing(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"tone maps match their reference curves":      testToneMapCurves,
		"tone maps leave the background unchanged":    testToneMapBackground,
		"bloom adds the light above the threshold":    testBloomEnergy,
		"fog follows the Beer-Lambert law":            testDistanceFog,
		"height fog matches a numerical integral":     testHeightFog,
		"fog is applied to each sample and layer":     testFogLayers,
		"occlusion follows the form factor":           testOcclusionInCorner,
		"occlusion spares fog and blended surfaces":   testOcclusionLayers,
		"outline has its width and color":             testOutlineWidth,
		"outline shows through walls if asked":        testOutlineThroughWalls,
		"outline follows poses, parts and alpha":      testOutlineSilhouettes,
		"outline styles over the limit are an error":  testOutlineStyleLimit,
		"post shader reads color, depth and params":   testPostShaderInputs,
		"post shader precedes bloom and exposure":     testPostShaderOrder,
		"post shader errors name the file and line":   testPostShaderErrors,
		"post shader keeps the last good version":     testPostShaderReload,
		"effects accept any value and any size":       testExtremeEffectValues,
		"effects upload and allocate nothing further": testEffectCost,
	})
}

// newWall returns a large rectangle that faces the default camera.
func (f *renderFixture) newWall(distance float32, color vec) item {
	return newMesh(f.createModel(newRectangle(-100, -100, 100, 100, color)), newTransform(0, 0, -distance), nil)
}

// newBlendedWall returns a wall that is blended with the given alpha.
func (f *renderFixture) newBlendedWall(distance float32, color vec, alpha float32) item {
	rectangle := newRectangle(-100, -100, 100, 100, color)
	rectangle.Material.AlphaMode, rectangle.Material.BaseColor[3] = asset.AlphaBlend, alpha
	return newMesh(f.createModel(rectangle), newTransform(0, 0, -distance), nil)
}

func withEmission(it item, radiance vec) item {
	it.Material = &components.Material{Emissive: radiance}
	return it
}

func mixColors(a, b vec, weight float64) vec { return a.Add(b.Sub(a).Mul(float32(weight))) }

func testToneMapCurves(f *renderFixture) {
	// AgX's own sigmoid, which the shader approximates by a polynomial. It passes through 0.5 at middle grey with a slope of 2.
	agx := func(radiance float64) float64 {
		x, scale, power := math.Log2(radiance/0.18)/16.5, 59.507875, 3.0
		if x > 0 {
			scale, power = 69.862789, 3.25
		}
		return math.Pow(0.5+2*x*math.Pow(1+scale*math.Pow(math.Abs(x), power), -1/power), 2.2)
	}
	// The ACES matrices preserve grey.
	aces := func(radiance float64) float64 {
		x := radiance / 0.6
		return (x*x + 0.0245786*x - 0.000090537) / (0.983729*x*x + 0.432951*x + 0.238081)
	}
	wall, env := f.newWall(2, black), f.environment()
	for toneMap, curve := range map[components.ToneMap]func(float64) float64{components.ToneMapAgX: agx, components.ToneMapACES: aces} {
		env.ToneMap, env.NoToneMap = toneMap, false
		for _, radiance := range []float32{0.02, 0.18, 1, 4} {
			p := f.renderImage(withEmission(wall, white.Mul(radiance)))
			f.expectPixel(fmt.Sprint(toneMap, " of ", radiance), p, imageCenter, imageCenter, white.Mul(float32(curve(float64(radiance)))))
		}
		if c := f.renderImage(withEmission(wall, red.Mul(200))).getPixel(imageCenter, imageCenter); c[0] < 0.95 || c[1] < 0.5 || c[2] < 0.5 {
			f.Errorf("%v of a red of 200 is %.3f, expected it to approach white", toneMap, c)
		}
		env.NoToneMap = true
		f.expectPixel("NoToneMap", f.renderImage(withEmission(wall, vec{0.9, 0.5, 0.02})), imageCenter, imageCenter, vec{0.9, 0.5, 0.02})
	}
	env.ToneMap = 9
	if err := f.runFrame(0, wall); err == nil || !strings.Contains(err.Error(), "Environment.ToneMap is 9") {
		f.Errorf("the error is %v, expected one that names Environment.ToneMap", err)
	}
}

func testToneMapBackground(f *renderFixture) {
	env, background := f.environment(), vec{0.9, 0.3, 0.02}
	env.Background, env.NoToneMap = components.Some(background), false
	env.Bloom = components.Bloom{Intensity: 1, Threshold: components.Float(0)}
	for _, env.ToneMap = range []components.ToneMap{components.ToneMapNeutral, components.ToneMapAgX, components.ToneMapACES} {
		f.expectPixel(env.ToneMap.String(), f.renderImage(), imageCenter, imageCenter, background)
	}
}

func testBloomEnergy(f *renderFixture) {
	f.setOrthographic(imageSize)
	// The lamp covers 8 × 8 pixels.
	lamp, env := withEmission(newMesh(f.createModel(newRectangle(-4, -4, 4, 4, black)), newTransform(0, 0, -2), nil), vec{5, 0, 0}), f.environment()
	without := f.renderImage(lamp)
	env.Bloom = components.Bloom{Intensity: 0.5, Threshold: components.Float(5)}
	f.expectSimilar("light at the threshold", f.renderImage(lamp), without, 0, 0)

	// At this exposure nothing is clipped, and the threshold is at a radiance of 1.
	env.Exposure, env.Bloom.Threshold = components.Float(0.1), components.Float(0.1)
	p := f.renderImage(lamp)
	if sum, expected := p.sumPixels(), (vec{64 * 0.1 * (5 + 0.5*(5-1)), 0, 0}); maxDifference(sum, expected) > 0.02*expected[0] {
		f.Errorf("the sum of the pixels is %.2f, expected %.2f", sum, expected)
	}
	near, far, opposite := p.getPixel(imageCenter+6, imageCenter)[0], p.getPixel(imageCenter+16, imageCenter)[0], p.getPixel(imageCenter-1, imageCenter-7)[0]
	if !(near > far && far > 0) || math.Abs(float64(near-opposite)) > 0.001 {
		f.Errorf("the bloom is %.4f at 6 pixels right, %.4f at 6 up and %.4f at 16 right, expected a symmetric falloff", near, opposite, far)
	}

	// A uniform image keeps its blur, which gives each pixel a known value.
	f.expectPixel("a uniform image", f.renderImage(withEmission(f.newWall(2, black), vec{5, 2.5, 0})), 3, imageCenter, vec{0.7, 0.35, 0})
}

func testDistanceFog(f *renderFixture) {
	env, wall := f.environment(), f.newWall(10, red)
	env.Fog = components.Fog{Density: 0.1, Color: components.Some(blue)}
	p, offset := f.renderImage(wall), (imageCenter-0.5)/getFocalLength(imageSize)
	f.expectPixel("on the axis", p, imageCenter, imageCenter, mixColors(blue, red, math.Exp(-1)))
	f.expectPixel("in the corner", p, 0, 0, mixColors(blue, red, math.Exp(-math.Sqrt(1+2*offset*offset))))
	f.expectPixel("a shape", f.renderImage(shapeFactory.newBox(vec{4, 4, 2}, newTransform(0, 0, -11), newColorMaterial(red))), imageCenter, imageCenter, mixColors(blue, red, math.Exp(-1)))
	f.expectPixel("the background", f.renderImage(), imageCenter, imageCenter, blue)

	f.setOrthographic(20)
	env.Fog.Start, env.Fog.End = 4, components.Float(12)
	f.expectPixel("from Start", f.renderImage(wall), 0, 0, mixColors(blue, red, math.Exp(-0.6)))
	f.expectPixel("before Start", f.renderImage(f.newWall(3, red)), 0, 0, red)
	f.expectPixel("the background at End", f.renderImage(), 0, 0, mixColors(blue, black, math.Exp(-0.8)))
	env.Background.Valid = false
	f.expectPixel("the sky at End", f.renderImage(), 0, 0, mixColors(blue, white, math.Exp(-0.8)))
	env.Transparent = true
	if c := f.renderImage().RGBAAt(0, 0); c.A != 0 {
		f.Errorf("a transparent background is %v, expected an alpha of 0", c)
	}
}

func testHeightFog(f *renderFixture) {
	const cameraHeight, density, falloff, height, end = 3, 0.08, 0.5, 2, 30
	f.cameraTransform.Position[1] = cameraHeight
	f.environment().Background.Valid = false
	f.environment().Fog = components.Fog{Density: density, Color: components.Some(blue), HeightFalloff: falloff, Height: height, End: components.Float(end)}
	wall, sky := f.renderImage(f.newWall(10, red)), f.renderImage()
	for _, y := range []int{0, 30, imageCenter, 70, imageSize - 1} {
		pitch := math.Atan((imageCenter - 0.5 - float64(y)) / getFocalLength(imageSize))
		integrate := func(distance float64) float64 {
			opticalDepth, step := 0.0, distance/1000
			for t := step / 2; t < distance; t += step {
				opticalDepth += step * density * math.Exp(-falloff*(cameraHeight+t*math.Sin(pitch)-height))
			}
			return math.Exp(-opticalDepth)
		}
		f.expectPixel("the wall", wall, imageCenter, y, mixColors(blue, red, integrate(10/math.Cos(pitch))))
		f.expectPixel("the sky", sky, imageCenter, y, mixColors(blue, white, integrate(end)))
	}
}

func testFogLayers(f *renderFixture) {
	f.setOrthographic(imageSize)
	f.environment().Fog = components.Fog{Density: 0.1, Color: components.Some(blue)}
	wall, far, near := f.newWall(10, red), mixColors(blue, red, math.Exp(-1)), mixColors(blue, green, math.Exp(-0.2))
	// Its edge halves the pixels of column imageCenter.
	halfPlane := newMesh(f.createModel(newRectangle(-100, -100, 0.5, 100, green)), newTransform(0, 0, -2), nil)
	f.expectPixel("a multisampled edge", f.renderImage(wall, halfPlane), imageCenter, imageCenter, mixColors(far, near, 0.5))
	f.expectPixel("a blended surface", f.renderImage(wall, f.newBlendedWall(2, green, 0.25)), imageCenter, imageCenter, mixColors(far, near, 0.25))

	// Glass that transmits half dims the wall and the 6 m of fog behind it, but not the 4 m in front.
	pane := f.newWall(4, white)
	pane.Material = newGlassMaterial(glass{Walls: components.WallsThin, Reflection: components.Float(0), Highlight: components.Float(0)})
	pane.Material.Color = components.Some(white.Mul(0.5).Vec4(1))
	f.expectPixel("glass", f.renderImage(wall, pane), imageCenter, imageCenter, mixColors(blue, mixColors(blue, red, math.Exp(-0.6)).Mul(0.5), math.Exp(-0.4)))
}

// createCorner returns two white walls that meet at a right angle, in a vertical crease at the centre of the image.
func (f *renderFixture) createCorner() []item {
	model := f.createModel(newRectangle(-100, -100, 100, 100, white))
	return []item{newMesh(model, withRotation(newTransform(0, 0, -10), 45, yAxis), nil), newMesh(model, withRotation(newTransform(0, 0, -10), -45, yAxis), nil)}
}

func testOcclusionInCorner(f *renderFixture) {
	const size = 256
	f.Renderer().Resize(size, size)
	corner := f.createCorner()
	for _, height := range []float32{0, 8} {
		f.setOrthographic(height)
		f.environment().AmbientOcclusion = components.AmbientOcclusion{Intensity: 1, Radius: components.Float(2)}
		p := f.renderImage(corner...)
		for _, offset := range []int{2, 8, 16, 32} {
			// The form factor of a perpendicular wall within the radius. A pixel is about 1/32 m wide, and the walls are at 45°.
			cosine := (float64(offset) + 0.5) / 32 * math.Sqrt2 / 2
			expected := 1 - (math.Acos(cosine)-cosine*math.Sqrt(1-cosine*cosine))/math.Pi
			// Four taps find a horizon that is lower than the true one.
			if visibility := float64(p.getPixel(size/2+offset, size/2)[0]); visibility < expected-0.02 || visibility > expected+0.12 {
				f.Errorf("camera height %v: the visibility %d pixels from the crease is %.3f, expected %.3f", height, offset, visibility, expected)
			}
		}
		f.expectPixel("beyond the radius", p, size/2+80, size/2, white)
		flat := f.renderImage(corner[0])
		f.environment().AmbientOcclusion.Intensity = 0
		f.expectSimilar("a slanted plane", flat, f.renderImage(corner[0]), 0, 0)
	}
}

func testOcclusionLayers(f *renderFixture) {
	f.setOrthographic(8)
	corner, env := f.createCorner(), f.environment()
	env.AmbientOcclusion = components.AmbientOcclusion{Intensity: 1, Radius: components.Float(2)}
	occluded := f.renderImage(corner...).getPixel(imageCenter, imageCenter)
	f.expectPixel("behind a blended surface", f.renderImage(append(corner, f.newBlendedWall(2, green, 0.5))...), imageCenter, imageCenter, mixColors(occluded, green, 0.5))
	env.Fog = components.Fog{Density: 0.1, Color: components.Some(blue)}
	f.expectPixel("behind fog", f.renderImage(corner...), imageCenter, imageCenter, mixColors(blue, occluded, math.Exp(-1)))
}

func (f *renderFixture) setEffects(value float32) {
	env, optional := f.environment(), components.Float(value)
	env.Fog = components.Fog{Density: value, Start: value, End: optional, HeightFalloff: value, Height: value}
	env.Bloom = components.Bloom{Intensity: value, Threshold: optional}
	env.AmbientOcclusion = components.AmbientOcclusion{Intensity: value, Radius: optional}
}

func testExtremeEffectValues(f *renderFixture) {
	wall := f.newWall(2, green)
	for _, size := range [][2]int{{1, 1}, {37, 3}} {
		f.Renderer().Resize(size[0], size[1])
		for _, value := range []float64{-1, math.NaN(), math.Inf(1), 1} {
			f.setEffects(float32(value))
			wall.Material = &components.Material{Outline: components.Outline{Width: float32(value)}}
			f.expectPixel(fmt.Sprint(size, " with settings of ", value), f.renderImage(wall), 0, 0, green)
		}
	}
}

func testEffectCost(f *renderFixture) {
	corner := f.createCorner()
	measure := func() (passCount int, allocationCount float64) {
		f.renderImage(corner...)
		allocationCount = testing.AllocsPerRun(4, func() { f.requireNoError(f.runFrame(0, corner...)) })
		if uploaded := f.Renderer().Stats().UploadedBytes; uploaded != 0 {
			f.Errorf("a static frame uploads %d bytes, expected 0", uploaded)
		}
		return f.Renderer().Stats().RenderPasses, allocationCount
	}
	f.setEffects(1)
	corner[0].Material = &components.Material{Outline: components.Outline{Width: 2}}
	f.setPostShader(invertShader)
	_, withEffects := measure()
	f.environment().PostEffect.Shader = nil
	f.setEffects(0)
	corner[0].Material.Outline.Width = 0
	if passCount, without := measure(); passCount != 2 || withEffects > without {
		f.Errorf("a frame has %d passes without effects, and %v allocations with them; expected 2 and %v", passCount, withEffects, without)
	}
}
