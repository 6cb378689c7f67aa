package render_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/components"
)

func TestGlass(t *testing.T) {
	tests := map[string]func(*renderFixture){
		"shapes and meshes refract each other":   checkShapeAndMeshRefraction,
		"glTF material":                          checkGLTFTransmission,
		"skinned":                                checkSkinnedGlass,
		"temporal stability of a character":      checkCharacterTemporalStability,
		"on a domain":                            checkGlassOnDomain,
		"layers in one model":                    checkLayersInOneModel,
		"BVH matches shape":                      checkBVHMatchesShape,
		"open surface":                           checkOpenSurface,
		"BVH eviction":                           checkBVHEviction,
		"BVH matches rendered triangles":         checkBVHMatchesRenderedTriangles,
		"grazing Fresnel":                        checkGrazingFresnel,
		"pass count":                             checkTransmissionPassCount,
		"material change creates no GPU objects": checkMaterialChangeCreatesNoObjects,
	}
	for name, test := range map[string]func(*renderFixture, solidFactory){
		"IOR 1":                         checkUnitIOR,
		"white furnace":                 checkGlassFurnace,
		"Snell":                         checkSnell,
		"total internal reflection":     checkTotalInternalReflection,
		"lens inverts the image":        checkLensInversion,
		"Beer-Lambert":                  checkBeerLambert,
		"Fresnel":                       checkFresnel,
		"dispersion":                    checkDispersion,
		"roughness":                     checkRoughTransmission,
		"anisotropy":                    checkAnisotropy,
		"normal noise":                  checkNormalNoise,
		"reflection roughness":          checkReflectionRoughness,
		"opaque object inside":          checkOpaqueInsideVolume,
		"foreground is rejected":        checkForegroundIsRejected,
		"glass behind glass":            checkGlassBehindGlass,
		"transparent background":        checkTransparentBackground,
		"offscreen fallback":            checkOffscreenFallback,
		"five layers":                   checkFiveLayers,
		"internal reflection in a pane": checkPaneInternalReflection,
		"aliasing at a pane's side":     checkPaneSideAliasing,
		"lens refraction":               checkLensRefraction,
		"silhouette through a lens":     checkLensSilhouette,
		"no edge ghosting":              checkNoEdgeGhosting,
		"object inside a lens":          checkObjectInsideLens,
		"orthographic lens":             checkOrthographicLens,
		"aliasing at a pane's top":      checkPaneTopAliasing,
		"no halo in rough glass":        checkRoughGlassHasNoHalo,
		"disocclusion":                  checkDisocclusion,
		"temporal stability":            checkTemporalStability,
		"no fireflies on a box":         checkBoxHasNoFireflies,
		"out-of-range parameters":       checkOutOfRangeParameters,
	} {
		tests[name+" (mesh)"] = func(f *renderFixture) { test(f, meshFactory) }
		tests[name+" (shape)"] = func(f *renderFixture) { test(f, shapeFactory) }
	}
	for name, test := range map[string]func(*renderFixture, solidFactory){
		"Snell": checkSnell, "total internal reflection": checkTotalInternalReflection, "Beer-Lambert": checkBeerLambert, "internal reflection in a pane": checkPaneInternalReflection, "aliasing at a pane's side": checkPaneSideAliasing, "aliasing at a pane's top": checkPaneTopAliasing,
		"no fireflies on a box": checkBoxHasNoFireflies,
	} {
		tests[name+" (back faces)"] = func(f *renderFixture) { test(f, solidFactory{meshFactory.newSphere, newPaddedBox}) }
	}
	runRenderTests(t, tests)
}

// disabled sets a parameter whose default is nonzero to 0.
var disabled = components.Float(0)

func checkUnitIOR(f *renderFixture, factory solidFactory) {
	scene := []item{newMesh(f.createStripes(0.3), withRotation(newTransform(0, 0, -7), 20, vec{0, 0, 1}), newColorMaterial(green)), meshFactory.newSphere(0.4, newTransform(0.3, 0, -5), newColorMaterial(red)), newDirectionalLight(vec{1, -1, -1}, 1)}
	expected := f.renderImage(scene...)
	for _, g := range []glass{{IOR: components.Float(1)}, {IOR: components.Float(1), Walls: components.WallsThin}, {IOR: components.Float(1), Roughness: components.Float(0.5), Dispersion: components.Float(5), Grain: 1}} {
		// At the silhouette, the samples that glass covers take the resolved color of the whole pixel.
		p := f.renderImage(append(scene, factory.newSphere(1, newTransform(0, 0, -3), newGlassMaterial(g)))...)
		p.forEachPixel(func(x, y int) {
			onSilhouette := math.Abs(math.Hypot(float64(x-center)+0.5, float64(y-center)+0.5)-getFocalLength(imageSize)/math.Sqrt(8)) < 0.7
			if difference := maxDifference(p.getPixel(x, y), expected.getPixel(x, y)); difference > 0.01 && !onSilhouette || difference > 0.26 {
				f.Fatalf("sphere of %+v: pixel (%d, %d) is %.3f, expected %.3f", g, x, y, p.getPixel(x, y), expected.getPixel(x, y))
			}
		})
		f.expectSimilar(fmt.Sprintf("box of %+v", g), expected, f.renderImage(append(scene, factory.newBox(vec{9, 9, 1}, withRotation(newTransform(0, 0, -3), 10, yAxis), newGlassMaterial(g)))...), 1, 0)
	}
}

func checkGlassFurnace(f *renderFixture, factory solidFactory) {
	// A radiance of 0.5 keeps an energy gain from being clipped.
	*f.environment() = components.Environment{Sky: components.Some(newUniformSky(white.Mul(0.5))), NoSun: true, NoToneMap: true}
	for _, g := range []glass{{}, {IOR: components.Float(2.42), Dispersion: components.Float(4)}, {Walls: components.WallsThin}, {Roughness: components.Float(0.5), ReflectionRoughness: components.Float(0.5), Grain: 0.5}} {
		for _, it := range []item{factory.newSphere(1, newTransform(0, 0, -3), newGlassMaterial(g)), factory.newBox(vec{1.2, 1.2, 1.2}, withRotation(newTransform(0, 0, -3), 50, vec{0.6, 0.8, 0}), newGlassMaterial(g))} {
			p := f.renderImage(it)
			p.forEachPixel(func(x, y int) {
				if maxDifference(p.getPixel(x, y), white.Mul(0.5)) > 0.02*0.5 {
					f.Fatalf("%+v: pixel (%d, %d) is %.3f, expected 0.5 within 2%%", g, x, y, p.getPixel(x, y))
				}
			})
		}
	}
}

// findEdges returns the subpixel positions at which channel crosses 0.5 in row y.
func (p testImage) findEdges(y, channel int) (positions []float64) {
	for x := p.Rect.Min.X; x < p.Rect.Max.X-1; x++ {
		if a, b := float64(p.getPixel(x, y)[channel])-0.5, float64(p.getPixel(x+1, y)[channel])-0.5; a < 0 != (b < 0) {
			positions = append(positions, float64(x)+0.5+a/(a-b))
		}
	}
	return positions
}

// A slab is a glass box 3 m from the camera, rotated about Y.
type slab struct{ thickness, degrees, ior float64 }

func (b slab) createItem(factory solidFactory, origin vec, g glass) item {
	g.IOR = components.Float(float32(b.ior))
	return factory.newBox(vec{5, 5, float32(b.thickness)}, withRotation(newTransform(origin.Add(vec{0, 0, -3}).Elem()), float32(b.degrees), yAxis), newGlassMaterial(g))
}

// traceRay returns the x at which a horizontal ray, at angle to the right of -Z, hits a wall. A slab displaces a ray
// laterally by thickness·sin(i-r)/cos(r), and preserves its direction.
func (b slab) traceRay(angle, wall float64) float64 {
	incidence := angle + mgl64.DegToRad(b.degrees)
	refracted := math.Asin(math.Sin(incidence) / b.ior)
	return wall*math.Tan(angle) - b.thickness*math.Sin(incidence-refracted)/math.Cos(refracted)/math.Cos(angle)
}

// projectToPixel returns the pixel column at which the point x of a wall appears through the slab.
func (b slab) projectToPixel(x, wall float64, width, height int) float64 {
	low, high := -0.7, 0.7
	for range 50 {
		if middle := (low + high) / 2; b.traceRay(middle, wall) < x {
			low = middle
		} else {
			high = middle
		}
	}
	return float64(width)/2 + getFocalLength(height)*math.Tan(low)
}

func checkSnell(f *renderFixture, factory solidFactory) {
	const width, height = 240, 200
	f.Renderer().Resize(width, height)
	b := slab{0.9, 35, 1.5}
	for _, origin := range []vec{{}, {1000, 0, 0}, {-577, 577, 577}} {
		for _, wall := range []float64{6, 12, 200} {
			f.cameraTransform.Position = origin
			stripe := 40 * wall / getFocalLength(height)
			p := f.renderImage(b.createItem(factory, origin, glass{}), newMesh(f.createStripes(float32(stripe)), newTransform(origin.Add(vec{0, 0, float32(-wall)}).Elem()), nil))
			actual := p.crop(70, 0, 190, height).findEdges(height/2, 1)
			if len(actual) != 3 {
				f.Fatalf("from %v, with the wall %v m away, the edges are at %.1f, expected 3", origin, wall, actual)
			}
			for i, edge := range actual {
				if expected := b.projectToPixel(float64(i-1)*stripe, wall, width, height); math.Abs(edge-expected) > 0.5 {
					f.Errorf("from %v, with the wall %v m away, edge %d is at %.2f, expected %.2f (%d without glass)", origin, wall, i, edge, expected, 80+40*i)
				}
			}
		}
	}
}

// checkTotalInternalReflection views a long bar from its end. A ray hits the bar's side beyond the critical angle, so it
// exits the far end with its X direction reversed.
func checkTotalInternalReflection(f *renderFixture, factory solidFactory) {
	f.Renderer().Resize(160, 160)
	wall := newMesh(f.createModel(newRectangle(-50, -50, 0, 50, red), newRectangle(0, -50, 50, 50, blue)), newTransform(0, 0, -40), nil)
	p := f.renderImage(wall, factory.newBox(vec{0.8, 2, 2.4}, newTransform(0, 0, -3.2), newGlassMaterial(glass{Reflection: disabled})))
	// A ray that enters at x = 0.3 would reach 0.54 at the far end, but the side is at 0.4.
	f.expectPixel("reflected", p, 80+int(0.3/2*getFocalLength(160)), 80, red)
	f.expectPixel("straight through", p, 80+int(0.1/2*getFocalLength(160)), 80, blue)
}

func checkLensInversion(f *renderFixture, factory solidFactory) {
	wall := f.createModel(newRectangle(-99, 0, 0, 99, red), newRectangle(0, 0, 99, 99, green), newRectangle(-99, -99, 0, 0, blue), newRectangle(0, -99, 99, 0, white))
	for _, mirror := range []float32{1, -1} {
		p := f.renderImage(newMesh(wall, newTransform(0, 0, -80), nil), factory.newSphere(1, withScale(newTransform(0, 0, -5), mirror, 1, 1), newGlassMaterial(glass{Reflection: disabled})))
		f.expectPixel("top left", p, center-6, center-6, white)
		f.expectPixel("top right", p, center+5, center-6, blue)
		f.expectPixel("bottom left", p, center-6, center+5, green)
		f.expectPixel("bottom right", p, center+5, center+5, red)
	}
}

func checkBeerLambert(f *renderFixture, factory solidFactory) {
	f.environment().Background = components.Some(white)
	tint := vec{0.8, 0.6, 0.4}
	material := newGlassMaterial(glass{Tint: components.Some(tint), AbsorptionDistance: components.Float(1.5), Reflection: disabled})
	check := func(label string, actual vec, path float64) {
		for i := range actual {
			if expected := math.Pow(float64(tint[i]), path/1.5); math.Abs(float64(actual[i])/expected-1) > 0.03 {
				f.Errorf("%s: channel %d is %.3f after %.3f m, expected %.3f", label, i, actual[i], path, expected)
			}
		}
	}
	p := f.renderImage(factory.newSphere(1, newTransform(0, 0, -4), material))
	for x := center; x < center+26; x += 5 {
		// The ray passes the centre at 4·sin(angle), which in a unit ball is the sine of its incidence.
		incidence := 4 * math.Sin(math.Atan(math.Hypot(float64(x-center)+0.5, 0.5)/getFocalLength(imageSize)))
		check("sphere", p.getPixel(x, center), 2*math.Cos(math.Asin(incidence/1.5)))
	}
	p = f.renderImage(factory.newBox(vec{6, 6, 1}, withRotation(newTransform(0, 0, -4), 50, yAxis), material))
	check("slab", p.getPixel(center, center), 1/math.Cos(math.Asin(math.Sin(50*math.Pi/180)/1.5)))
	material.Glass.Walls = components.WallsThin
	check("thin wall", f.renderImage(factory.newSphere(1, newTransform(0, 0, -4), material)).getPixel(center, center), 1.5)
}

// checkFresnel uses glass that absorbs all transmitted light, so that only its front face reflects.
func checkFresnel(f *renderFixture, factory solidFactory) {
	f.setOrthographic(1)
	for degrees, expected := range map[float32]float32{0: 0.04, 60: 0.0892, 80: 0.3877} {
		g := glass{Tint: components.Some(vec{1e-6, 1e-6, 1e-6}), AbsorptionDistance: components.Float(0.01)}
		f.expectPixel("reflectance", f.renderImage(factory.newBox(vec{9, 9, 0.1}, withRotation(newTransform(0, 0, -9), degrees, yAxis), newGlassMaterial(g))), center, center, white.Mul(expected))
		g.Reflection = components.Float(0.5)
		f.expectPixel("reflectance at strength 0.5", f.renderImage(factory.newBox(vec{9, 9, 0.1}, withRotation(newTransform(0, 0, -9), degrees, yAxis), newGlassMaterial(g))), center, center, white.Mul(expected/2))
	}
}

func checkDispersion(f *renderFixture, factory solidFactory) {
	const width, height, wall = 240, 200, 6
	f.Renderer().Resize(width, height)
	b := slab{1.2, 40, 1.5}
	p := f.renderImage(b.createItem(factory, vec{}, glass{Dispersion: components.Float(10), Reflection: disabled}), newMesh(f.createStripes(9), newTransform(0, 0, -wall), nil)).crop(110, 0, 160, height)
	// An Abbe number of 2 puts red and blue 0.25 apart.
	var previous float64
	for channel, ior := range []float64{1.375, 1.5, 1.625} {
		b.ior = ior
		actual, expected := p.findEdges(height/2, channel), b.projectToPixel(0, wall, width, height)
		if len(actual) != 1 || math.Abs(actual[0]-expected) > 1 || actual[0] < previous+1 {
			f.Fatalf("channel %d has edges at %.2f, expected one at %.2f", channel, actual, expected)
		}
		previous = actual[0]
	}
}

// measureBlur returns the widths, in pixels, of a vertical and a horizontal edge viewed through a pane.
func measureBlur(f *renderFixture, factory solidFactory, g glass, roll float32) (blurX, blurY float64) {
	g.Reflection = disabled
	pane := factory.newBox(vec{9, 9, 0.02}, withRotation(newTransform(0, 0, -2), roll, vec{0, 0, 1}), newGlassMaterial(g))
	verticalEdge := f.renderImage(pane, newMesh(f.createStripes(20), newTransform(0, 0, -8), nil))
	horizontalEdge := f.renderImage(pane, newMesh(f.createStripes(20), withRotation(newTransform(0, 0, -8), 90, vec{0, 0, 1}), nil))
	for i := 10; i < imageSize-10; i++ {
		a, b := float64(verticalEdge.getPixel(i, center)[0]), float64(horizontalEdge.getPixel(center, i)[0])
		blurX, blurY = blurX+4*a*(1-a), blurY+4*b*(1-b)
	}
	return blurX, blurY
}

func checkRoughTransmission(f *renderFixture, factory solidFactory) {
	previous := -0.5
	for _, roughness := range []float32{0, 0.15, 0.25, 0.35, 0.45, 0.55} {
		blurX, blurY := measureBlur(f, factory, glass{Roughness: components.Float(roughness)}, 0)
		if blurX < previous+0.5 || roughness == 0 && blurX > 0.2 || math.Abs(blurX-blurY) > 0.15*blurX+0.2 {
			f.Errorf("roughness %v blurs over %.2f by %.2f pixels, after %.2f", roughness, blurX, blurY, previous)
		}
		previous = blurX
	}
}

func checkAnisotropy(f *renderFixture, factory solidFactory) {
	check := func(label string, parallel, perpendicular float64) {
		if parallel < 10 || perpendicular > 0.5 {
			f.Errorf("%s: it blurs over %.2f pixels along its direction and %.2f across", label, parallel, perpendicular)
		}
	}
	blurX, blurY := measureBlur(f, factory, glass{Anisotropy: 0.4}, 0)
	check("along X", blurX, blurY)
	blurX, blurY = measureBlur(f, factory, glass{Anisotropy: 0.4, AnisotropyDirection: yAxis}, 0)
	check("along Y", blurY, blurX)
	blurX, blurY = measureBlur(f, factory, glass{Anisotropy: 0.4}, 90)
	check("along X, rotated with the pane", blurY, blurX)
}

func checkNormalNoise(f *renderFixture, factory solidFactory) {
	f.camera.Near = 0.001
	render := func(scale float32, g glass) testImage {
		return f.renderImage(factory.newBox(vec{2, 2, 0.3}.Mul(scale), newTransform(0, 0, -3*scale), newGlassMaterial(g)), newMesh(f.createStripes(0.8*scale), newTransform(0, 0, -8*scale), nil))
	}
	g := glass{Grain: 0.6, GrainScale: components.Float(6)}
	f.expectDifferent("with and without noise", render(1, g), render(1, glass{}), 30, 0.1)
	f.expectSimilar("0.05 and 5 units", render(0.025, g), render(2.5, g), 2, 0.002)
}

func checkReflectionRoughness(f *renderFixture, factory solidFactory) {
	f.environment().Sky = components.Some(components.Sky{Zenith: white.Mul(9), Horizon: white.Mul(9), Ground: black})
	previous := float32(1)
	for _, roughness := range []float32{0, 0.4, 0.8} {
		p := f.renderImage(factory.newSphere(1, newTransform(0, 0, -3), newGlassMaterial(glass{Tint: components.Some(vec{1e-6, 1e-6, 1e-6}), ReflectionRoughness: components.Float(roughness)})))
		contrast := p.getPixel(center, center-5)[0] - p.getPixel(center, center+5)[0]
		if contrast > previous-0.03 || contrast < 0 {
			f.Errorf("at roughness %v the horizon's contrast is %.3f, after %.3f", roughness, contrast, previous)
		}
		previous = contrast
	}
}

// checkOpaqueInsideVolume checks that absorption ends at an opaque object inside the volume.
func checkOpaqueInsideVolume(f *renderFixture, factory solidFactory) {
	p := f.renderImage(factory.newBox(vec{9, 9, 3}, newTransform(0, 0, -3.5), newGlassMaterial(glass{Tint: components.Some(vec{0.5, 0.8, 1}), Reflection: disabled})), meshFactory.newBox(vec{2, 2, 0.2}, newTransform(0, 0, -3.1), nil))
	f.expectPixel("at a depth of 1 m", p, center, center, vec{0.5, 0.8, 1})
}

func checkShapeAndMeshRefraction(f *renderFixture) {
	const width, height = 240, 200
	f.Renderer().Resize(width, height)
	b := slab{0.9, 35, 1.5}
	for name, factories := range map[string][2]solidFactory{"a shape and a glass mesh": {shapeFactory, meshFactory}, "a mesh and a glass shape": {meshFactory, shapeFactory}} {
		for z, expected := range map[float64]float64{6: b.projectToPixel(0, 6, width, height), 0.5: width / 2} {
			p := f.renderImage(factories[0].newBox(vec{float32(z) / 4, 0.2, 0.001}, newTransform(float32(z)/8, 0, float32(-z)), nil), b.createItem(factories[1], vec{}, glass{}))
			if actual := p.crop(100, 0, 160, height).findEdges(height/2, 0); len(actual) != 1 || math.Abs(actual[0]-expected) > 0.75 {
				f.Errorf("%s: %v m away its edge is at %.2f, expected %.2f", name, z, actual, expected)
			}
		}
	}
}
