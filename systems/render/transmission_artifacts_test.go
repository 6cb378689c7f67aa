package render_test

import (
	"math"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/loaders"
)

// checkPaneInternalReflection puts a thin pane in front of a green wall. Its sides internally reflect the red half of
// the wall in a subpixel sliver, which must not alias into dashes.
func checkPaneInternalReflection(f *renderFixture, factory solidFactory) {
	wall := newMesh(f.createModel(newRectangle(-99, -99, 99, 0, green), newRectangle(-99, 0, 99, 99, red)), newTransform(0, 0, -20), nil)
	for _, roughness := range []float32{0, 0.2} {
		p := f.renderImage(wall, factory.newBox(vec{1.6, 1.6, 0.08}, withRotation(newTransform(0, 0, -3), 7, vec{0, 0, 1}), newGlassMaterial(glass{Roughness: components.Float(roughness), Reflection: disabled})))
		p.crop(0, center+16, imageSize, imageSize).forEachPixel(func(x, y int) {
			if maxDifference(p.getPixel(x, y), green) > 0.05 {
				f.Fatalf("at roughness %v pixel (%d, %d) is %.3f, expected green", roughness, x, y, p.getPixel(x, y))
			}
		})
	}
}

// checkDisocclusion views a post through a slab, which displaces it more than the wall. The disoccluded strip of wall is
// not in the scene color, and must be inpainted from the wall, not from the post.
func checkDisocclusion(f *renderFixture, factory solidFactory) {
	const width, height, distance = 240, 200, 6
	f.Renderer().Resize(width, height)
	b := slab{0.9, 35, 1.5}
	p := f.renderImage(b.createItem(factory, vec{}, glass{Reflection: disabled}), newMesh(f.createModel(newRectangle(0, -9, 0.6, 9, red)), newTransform(0, 0, -distance), nil),
		newMesh(f.createModel(newRectangle(-99, -99, 99, 99, blue)), newTransform(0, 0, -60), nil))
	left, right := b.projectToPixel(0, distance, width, height), b.projectToPixel(0.6, distance, width, height)
	for x := 90; x < 190; x++ {
		switch centre := float64(x) + 0.5; {
		case centre < left-1.5 || centre > right+1.5:
			f.expectPixel("beside the post", p, x, height/2, blue)
		case centre > left+1.5 && centre < right-1.5:
			f.expectPixel("the post", p, x, height/2, red)
		}
	}
}

// checkPaneSideAliasing rotates a pane until its side has subpixel width. The side reflects a bright sky, and must not alias into dots.
func checkPaneSideAliasing(f *renderFixture, factory solidFactory) {
	wall := newMesh(f.createModel(newRectangle(-99, -99, 99, 99, black)), newTransform(0, 0, -20), nil)
	for degrees := float32(14); degrees < 24; degrees += 2 {
		p := f.renderImage(wall, factory.newBox(vec{1.6, 1.6, 0.05}, withRotation(newTransform(0, 0, -3), degrees, vec{0, 1, 0.1}.Normalize()), newGlassMaterial(glass{})))
		// Two faces reflect 8%, and a little more at an angle.
		p.crop(0, 26, center, imageSize-26).forEachPixel(func(x, y int) {
			if p.getPixel(x, y)[1] > 0.11 {
				f.Fatalf("rotated by %v°, pixel (%d, %d) is %.3f, expected at most 0.11", degrees, x, y, p.getPixel(x, y))
			}
		})
	}
}

// checkPaneTopAliasing has the top of a pane just back-facing, so that it covers only some pixels of the silhouette.
func checkPaneTopAliasing(f *renderFixture, factory solidFactory) {
	const side = 240
	f.Renderer().Resize(side, side)
	wall := newMesh(f.createModel(newRectangle(-99, -99, 99, 99, black)), newTransform(0, 0, -20), nil)
	for _, top := range []float32{0.15, 0.25, 0.4} {
		p := f.renderImage(wall, factory.newBox(vec{2, 1, 0.06}, withRotation(newTransform(0, top-0.5, -3), 14, yAxis), newGlassMaterial(glass{})))
		p.crop(60, 0, side-60, side/2).forEachPixel(func(x, y int) {
			if p.getPixel(x, y)[1] > 0.11 {
				f.Fatalf("with its top at %v, pixel (%d, %d) is %.3f, expected at most 0.11", top, x, y, p.getPixel(x, y))
			}
		})
	}
}

// checkRoughGlassHasNoHalo uses stripes that rough glass blurs to grey. A cube in front of the pane must not cause a sharp halo.
func checkRoughGlassHasNoHalo(f *renderFixture, factory solidFactory) {
	const side = 160
	f.Renderer().Resize(side, side)
	wall, cube := newMesh(f.createStripes(0.3), newTransform(0, 0, -8), nil), meshFactory.newBox(vec{0.4, 0.4, 0.1}, newTransform(0, 0, -2.3), newColorMaterial(red))
	p := f.renderImage(wall, cube, factory.newBox(vec{9, 9, 0.04}, newTransform(0, 0, -3), newGlassMaterial(glass{Roughness: components.Float(0.55), Reflection: disabled})))
	p.crop(50, 50, side-50, side-50).forEachPixel(func(x, y int) {
		if c := p.getPixel(x, y); c[0] == c[1] && maxDifference(c, white.Mul(0.5)) > 0.06 {
			f.Fatalf("pixel (%d, %d) is %.3f, expected grey", x, y, c)
		}
	})
}

// traceThroughSphere returns the x at which the horizontal ray of pixel hits a wall, behind a unit sphere of IOR 1.5
// that is 4 m away. The sphere deflects the ray by 2(i-r), and preserves its distance from the centre.
func traceThroughSphere(pixel, focalLength, wall float64) float64 {
	angle := math.Atan(pixel / focalLength)
	axisDistance := 4 * math.Sin(angle)
	angle -= 2 * (math.Asin(axisDistance) - math.Asin(axisDistance/1.5))
	return axisDistance/math.Cos(angle) + (wall-4)*math.Tan(angle)
}

func checkLensRefraction(f *renderFixture, factory solidFactory) {
	const side = 200
	f.Renderer().Resize(side, side)
	for _, wall := range []float64{5.1, 8, 40} {
		expected := 25.0
		edge := float32(traceThroughSphere(expected, getFocalLength(side), wall))
		p := f.renderImage(factory.newSphere(1, newTransform(0, 0, -4), newGlassMaterial(glass{Reflection: disabled})),
			newMesh(f.createModel(newRectangle(-99, -99, edge, 99, black), newRectangle(edge, -99, 99, 99, white)), newTransform(0, 0, float32(-wall)), nil))
		if actual := p.crop(side/2, 0, side/2+32, side).findEdges(side/2, 1); len(actual) != 1 || math.Abs(actual[0]-side/2-expected) > 1 {
			f.Errorf("with the wall %v m away the edge is at %.2f, expected %.2f", wall, actual, side/2+expected)
		}
	}
}

// checkLensSilhouette views a tilted post, far in front of a wall, through a sphere. Refracted rays reach regions that
// the post occludes from the camera. The post must appear once, with a smooth silhouette.
func checkLensSilhouette(f *renderFixture, factory solidFactory) {
	const side = 200
	f.Renderer().Resize(side, side)
	p := f.renderImage(factory.newSphere(1, newTransform(0, 0, -3), newGlassMaterial(glass{Reflection: disabled})), newMesh(f.createModel(newRectangle(-99, -99, 99, 99, blue)), newTransform(0, 0, -9), nil),
		meshFactory.newBox(vec{0.4, 9, 0.4}, withRotation(newTransform(0.6, 0, -6.5), 10, vec{0, 0, 1}), newColorMaterial(red))).crop(30, 0, 170, side)
	var rows [][]float64
	for y := side/2 - 15; y < side/2+15; y++ {
		edges := p.findEdges(y, 0)
		if len(edges) != 2 {
			f.Fatalf("row %d has edges at %.1f, expected the post's 2", y, edges)
		}
		rows = append(rows, edges)
	}
	for y := 1; y < len(rows)-1; y++ {
		for i := range 2 {
			if deviation := rows[y][i] - (rows[y-1][i]+rows[y+1][i])/2; math.Abs(deviation) > 0.25 {
				f.Fatalf("an edge deviates by %.2f pixels from the adjacent rows, expected at most 0.25", deviation)
			}
		}
	}
}

// checkObjectInsideLens puts a rod right of a sphere's centre. Rays that miss it cross it in screen space again after they exit.
func checkObjectInsideLens(f *renderFixture, factory solidFactory) {
	p := f.renderImage(factory.newSphere(1, newTransform(0, 0, -3), newGlassMaterial(glass{Reflection: disabled})), newMesh(f.createModel(newRectangle(-99, -99, 99, 99, blue)), newTransform(0, 0, -9), nil),
		meshFactory.newBox(vec{0.1, 1, 0.1}, newTransform(0.2, 0, -3), newColorMaterial(red)))
	if edges := p.crop(center-30, 0, center+30, imageSize).findEdges(center, 0); len(edges) != 2 || edges[0] < center {
		f.Errorf("red has edges at %.1f, expected one rod right of %d", edges, center)
	}
}

// checkOrthographicLens views a quad against the empty background, through a sphere, with an orthographic camera.
func checkOrthographicLens(f *renderFixture, factory solidFactory) {
	const side, distance, axisDistance = 200, 3, 0.4
	f.Renderer().Resize(side, side)
	f.setOrthographic(4)
	deflection := 2 * (math.Asin(axisDistance) - math.Asin(axisDistance/1.5))
	edge := float32(axisDistance/math.Cos(deflection) - distance*math.Tan(deflection))
	p := f.renderImage(factory.newSphere(1, newTransform(0, 0, -4), newGlassMaterial(glass{Reflection: disabled})), newMesh(f.createModel(newRectangle(edge, -1, 1, 1, white)), newTransform(0, 0, -4-distance), nil))
	if actual, expected := p.crop(side/2, 0, side/2+24, side).findEdges(side/2, 1), side/2+axisDistance*side/4; len(actual) != 1 || math.Abs(actual[0]-expected) > 1.5 {
		f.Errorf("the quad's edge is at %.2f, expected %.2f", actual, expected)
	}
}

// checkNoEdgeGhosting scans from a box's dark centre to the bright sky that its side reflects. Brightness must be monotonic.
func checkNoEdgeGhosting(f *renderFixture, factory solidFactory) {
	const side = 160
	f.Renderer().Resize(side, side)
	// The centre has a faint vertical gradient, perpendicular to the transition at the strip's edge.
	f.environment().Sky = components.Some(components.Sky{Zenith: white.Mul(2), Horizon: white, Ground: white.Mul(0.7)})
	p := f.renderImage(newMesh(f.createModel(newRectangle(-99, -99, 99, 99, black)), newTransform(0, 0, -6), nil),
		factory.newBox(vec{1.4, 1.4, 0.9}, withRotation(newTransform(0, 0, -3), 30, vec{0.1, 1, 0.1}.Normalize()), newGlassMaterial(glass{})))
	for y := side/2 - 20; y < side/2+20; y++ {
		x := side / 2
		for ; p.getPixel(x, y)[1] < 0.5; x++ {
			if x == side-1 || p.getPixel(x+1, y)[1] < p.getPixel(x, y)[1]-0.01 {
				f.Fatalf("row %d darkens after pixel %d, before the bright strip", y, x)
			}
		}
	}
}

// forEachFlicker calls visit with the second temporal difference of each pixel, in every frame but the first and last.
// That difference is near 0 under smooth motion, so it measures flicker.
func forEachFlicker(frames []testImage, visit func(x, y int, flicker float64)) {
	for i := 1; i < len(frames)-1; i++ {
		frames[i].forEachPixel(func(x, y int) {
			visit(x, y, float64(maxDifference(frames[i-1].getPixel(x, y).Add(frames[i+1].getPixel(x, y)), frames[i].getPixel(x, y).Mul(2))))
		})
	}
}

// checkTemporalStability moves the camera by 0.1 pixel per frame. No pixel of the sphere may flicker by more than 0.25,
// the change when an edge crosses one of four MSAA samples.
func checkTemporalStability(f *renderFixture, factory solidFactory) {
	wall := newMesh(f.createStripes(0.4), withRotation(newTransform(0, 0, -9), 20, vec{0, 0, 1}), nil)
	frames := make([]testImage, 6)
	for i := range frames {
		f.cameraTransform.Position[0] = float32(i) * 0.1 * 4 / float32(getFocalLength(imageSize))
		frames[i] = f.renderImage(wall, factory.newSphere(0.8, newTransform(0, 0, -4), newGlassMaterial(glass{})))
	}
	forEachFlicker(frames, func(x, y int, flicker float64) {
		if math.Hypot(float64(x-center)+0.5, float64(y-center)+0.5) < getFocalLength(imageSize)*0.19 && flicker > 0.25 {
			f.Fatalf("pixel (%d, %d) flickers by %.2f, expected at most 0.25", x, y, flicker)
		}
	})
}

// checkCharacterTemporalStability animates a character slowly in front of stripes. As glass it must have no more
// flickering pixels than when it is opaque.
func checkCharacterTemporalStability(f *renderFixture) {
	model, err := loaders.GLTF(character.FS, character.File)
	f.requireNoError(err)
	f.Renderer().Resize(96, 192)
	wall, post := newMesh(f.createStripes(0.4), withRotation(newTransform(0, 0, -6), 20, vec{0, 0, 1}), nil), meshFactory.newBox(vec{0.3, 9, 0.3}, newTransform(0.4, 0, -4), newColorMaterial(red))
	countFlickeringPixels := func(material *components.Material) (count int) {
		frames := make([]testImage, 6)
		for i := range frames {
			it := newMesh(model, withRotation(newTransform(0, -0.9, -2.4), 30, yAxis), material)
			it.Animator = &components.Animator{Clip: "Walk", Time: 0.1 + 0.0005*float64(i)}
			frames[i] = f.renderImage(wall, post, it)
		}
		forEachFlicker(frames, func(_, _ int, flicker float64) {
			if flicker > 0.15 {
				count++
			}
		})
		return count
	}
	if glassCount, opaqueCount := countFlickeringPixels(newGlassMaterial(glass{})), countFlickeringPixels(nil); glassCount > opaqueCount {
		f.Errorf("%d pixels flicker in the glass character, expected at most the %d of the opaque one", glassCount, opaqueCount)
	}
}
