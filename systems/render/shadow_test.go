package render_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestShadows(t *testing.T) {
	tests := map[string]func(*renderFixture){
		"every kind casts and receives": checkCasterAndReceiverKinds,
		"at any scale":                  checkShadowsAtAnyScale,
		"caster outside the frustum":    checkOffscreenCaster,
		"alpha":                         checkAlphaTestedShadows,
		"disabled":                      checkDisabledShadows,
		"across cascades":               checkShadowsAcrossCascades,
		"no acne":                       checkNoShadowAcne,
		"stable under camera rotation":  checkShadowsUnderRotation,
		"stable under translation, with a penumbra": checkShadowsUnderTranslation,
		"cached until a change":                     checkShadowCaching,
		"cost is independent of instance count":     checkCostIndependentOfCount,
	}
	for name, test := range tests {
		tests[name] = func(f *renderFixture) {
			f.environment().NoShadows, f.environment().Ambient = false, components.Float(0.2)
			f.environment().NoSun = false
			test(f)
		}
	}
	runRenderTests(t, tests)
}

// sideLight comes from the left at 45°, so an object 2 m in front of a wall casts its shadow 2 m to the right.
var (
	sideLight             = newAngledLight(45, 0.5*math.Pi*math.Sqrt2)
	litColor, shadowColor = white.Mul(0.7), white.Mul(0.2)
)

// expectPixelAtPoint checks the pixel to which a world-space point projects.
func (f *renderFixture) expectPixelAtPoint(label string, p testImage, point, expected vec) {
	f.Helper()
	view := f.View()
	pixel, _ := view.Project(point)
	f.expectPixel(label, p, int(pixel[0]), int(pixel[1]), expected)
}

func (f *renderFixture) createBackWall() item {
	return newMesh(f.createModel(newRectangle(-4, -4, 4, 4, white)), newTransform(0, 0, -8), nil)
}

func checkCasterAndReceiverKinds(f *renderFixture) {
	square := newRectangle(-0.5, -0.5, 0.5, 0.5, white)
	casters := map[string]item{
		"mesh": newMesh(f.createModel(square), newTransform(-1, 0, -6), nil), "shape": shapeFactory.newSphere(0.4, newTransform(-1, 0, -6), nil),
		"skinned": withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-0.5, -0.5, 0.5, 0.5, white)), newTransform(-4, 0, -6), nil), 3),
		"domain":  withRowDomain(newMesh(f.createModel(square), newTransform(-1, 0, -6), nil), 1),
	}
	receivers := map[string]item{
		"mesh": f.createBackWall(), "shape": shapeFactory.newBox(vec{8, 8, 1}, newTransform(0, 0, -8.5), nil),
		"skinned": withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-5, -4, 3, 4, white)), newTransform(0, 0, -8), nil), 1), "domain": withRowDomain(f.createBackWall(), 1),
	}
	for _, height := range []float32{0, 6} {
		f.setOrthographic(height)
		for casterName, caster := range casters {
			for receiverName, receiver := range receivers {
				caster.ID, receiver.ID = 1, 2
				p, label := f.renderImage(sideLight, caster, receiver), fmt.Sprint(casterName, " onto ", receiverName, ", camera height ", height)
				f.expectPixelAtPoint(label, p, vec{1, 0, -8}, shadowColor)
				f.expectPixelAtPoint(label, p, vec{1, 1.2, -8}, litColor)
				f.expectPixelAtPoint(label, p, vec{2.4, 0, -8}, litColor)
			}
		}
	}
}

func checkShadowsAtAnyScale(f *renderFixture) {
	for _, c := range []struct{ scale, offset float32 }{{0.05, 0}, {1, 0}, {500, 0}, {0.05, 1000}, {1, 1000}} {
		scale, origin := c.scale, vec{c.offset, 0, -c.offset}
		f.cameraTransform, f.camera.Near = components.LookAt(vec{0, 3, 3}.Mul(scale).Add(origin), origin), scale/100
		light := newDirectionalLight(vec{1, -1, 0}, 0.5*math.Pi*math.Sqrt2)
		p := f.renderImage(light, newMesh(asset.Box(scale, scale, scale), newTransform(c.offset, scale/2, -c.offset), nil), newMesh(asset.Plane(1e3*scale, 1e3*scale), newTransform(origin.Elem()), nil))
		label := fmt.Sprintf("a box of %+v", c)
		for point, expected := range map[vec]vec{{0.65, 0, 0.3}: shadowColor, {1.4, 0, 0}: shadowColor, {1.6, 0, 0}: litColor, {1, 0, 0.62}: litColor, {-0.8, 0, 0}: litColor, {0, 1, 0}: litColor} {
			f.expectPixelAtPoint(label, p, point.Mul(scale).Add(origin), expected)
		}
	}
}

func checkOffscreenCaster(f *renderFixture) {
	it := withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-1, -1, 1, 1, white)), newTransform(-21, 0, 12), nil), 1)
	f.expectPixel("behind the camera", f.renderImage(sideLight, f.createBackWall(), it), center, center, shadowColor)
	if stats := f.Stats(); stats.Visible != 1 || stats.SkinnedVertices != asset.BlockSize {
		f.Errorf("%d are visible and %d vertices skinned, expected 1 and one block", stats.Visible, stats.SkinnedVertices)
	}
	it.Transform.Position[1], it.Animator.Time = 40, 2
	if f.renderImage(sideLight, f.createBackWall(), it); f.Stats().SkinnedVertices != 0 {
		f.Error("a mesh that is culled from the camera and all cascades was skinned")
	}
}

func checkAlphaTestedShadows(f *renderFixture) {
	f.setOrthographic(6)
	for _, mode := range []asset.AlphaMode{asset.AlphaMask, asset.AlphaBlend} {
		it := f.createAlphaRampQuad(mode)
		it.Transform = withScale(newTransform(-5, 0, -3), 2, 1, 1)
		p := f.renderImage(sideLight, f.createBackWall(), it)
		for i, expected := range []vec{litColor, litColor, shadowColor, shadowColor} {
			f.expectPixelAtPoint(fmt.Sprint("mode ", mode), p, vec{float32(i) - 1.5, 0, -8}, expected)
		}
	}
}

func checkDisabledShadows(f *renderFixture) {
	wall, box := f.createBackWall(), meshFactory.newBox(white, newTransform(-2, 0, -6), &components.Material{})
	f.expectPixel("enabled", f.renderImage(sideLight, wall, box), center, center, shadowColor)
	box.Material.NoShadow = true
	f.expectPixel("Material.NoShadow", f.renderImage(sideLight, wall, box), center, center, litColor)
	box.Material.NoShadow, f.environment().ShadowDistance = false, components.Float(7)
	f.expectPixel("beyond ShadowDistance", f.renderImage(sideLight, wall, box), center, center, litColor)
	f.environment().ShadowDistance, f.environment().NoShadows = components.Optional[float32]{}, true
	f.expectPixel("Environment.NoShadows", f.renderImage(sideLight, wall, box), center, center, litColor)
}

// createLargeScene returns 500 m of ground with a box near each corner, and a directional light from the left.
func createLargeScene() []item {
	items := []item{newDirectionalLight(vec{1, -1, 0}, 0.5*math.Pi*math.Sqrt2), newMesh(asset.Box(500, 1, 500), newTransform(0, -0.5, 0), nil)}
	for corner := range 4 {
		items = append(items, meshFactory.newBox(vec{9, 30, 9}, newTransform(float32(corner&1*2-1)*240, 15, float32(corner&2-1)*150), nil))
	}
	return items
}

func checkShadowsAcrossCascades(f *renderFixture) {
	f.Renderer().Resize(300, 300)
	f.cameraTransform = components.LookAt(vec{0, 3, 0}, vec{0, 2, -10})
	items := createLargeScene()
	// At each distance, a slab casts a shadow on a wall, offset to the right by 30% of that distance.
	distances := []float32{3, 12, 15, 40, 60, 200}
	for _, d := range distances {
		scene := append(slices.Clip(items[1:]), sideLight,
			newMesh(f.createModel(newRectangle(-0.3*d, 0, 0.3*d, 3+0.3*d, white)), newTransform(0, 0, -d), nil), meshFactory.newBox(vec{0.2 * d, 0.2 * d, 0.01}, newTransform(-0.3*d, 3+0.1*d, -0.7*d), nil))
		p, label := f.renderImage(scene...), fmt.Sprint(d, " m away")
		f.expectPixelAtPoint(label, p, vec{0, 3 + 0.1*d, -d}, shadowColor)
		f.expectPixelAtPoint(label, p, vec{0.24 * d, 3 + 0.1*d, -d}, litColor)
	}
	p := f.renderImage(items...)
	p.crop(0, 135, 300, 300).forEachPixel(func(x, y int) { f.expectPixel("open ground has no acne", p, x, y, litColor) })
}

// checkNoShadowAcne lights convex objects, whose light-facing surfaces have no self-shadowing, from several elevations.
func checkNoShadowAcne(f *renderFixture) {
	f.cameraTransform = components.LookAt(vec{0, 2, 3}, vec{})
	for name, it := range map[string]item{
		"sphere": meshFactory.newSphere(1, nil, nil), "shape": shapeFactory.newSphere(1, nil, nil), "slab": meshFactory.newBox(vec{40, 1, 40}, newTransform(0, -0.5, 0), nil),
	} {
		for _, height := range []float32{0.05, 0.3, 1, 100} {
			light := newDirectionalLight(vec{1, -height, -0.3}, 2)
			f.environment().NoShadows = true
			unshadowed := f.renderImage(light, it)
			f.environment().NoShadows = false
			f.expectSimilar(fmt.Sprint(name, ", light height ", height), unshadowed, f.renderImage(light, it), 3, 0)
		}
	}
}

func checkShadowsUnderTranslation(f *renderFixture) {
	items := append(createLargeScene(), meshFactory.newBox(white, withRotation(newTransform(-2, 3, 0), 30, yAxis), nil))
	items[1] = newMesh(asset.Plane(500, 500), nil, nil)
	// From directly above, a camera step of one pixel's footprint shifts the ground's image by exactly one pixel.
	render := func(pixels int) testImage {
		f.cameraTransform = *withRotation(newTransform(1+float32(pixels)*5/float32(getFocalLength(imageSize)), 5, 0), -90, xAxis)
		return f.renderImage(items...).crop(20-pixels, 20, 80-pixels, 80)
	}
	first := render(0)
	for pixels := 1; pixels < 6; pixels++ {
		f.expectSimilar("after a camera step", first, render(pixels), 2, 0)
	}
	var umbraCount, penumbraCount int
	first.forEachPixel(func(x, y int) {
		if light := first.getPixel(x, y)[0]; light < 0.22 {
			umbraCount++
		} else if light < 0.68 {
			penumbraCount++
		}
	})
	const filterWidth, pixelsPerTexelOfWidth = 3, 40
	if umbraCount < 200 || penumbraCount < filterWidth*pixelsPerTexelOfWidth {
		f.Errorf("%d pixels are in the umbra and %d in the penumbra, expected at least 200 and 120", umbraCount, penumbraCount)
	}
}

// checkShadowsUnderRotation orbits a point on the edge of a shadow, which stays at the centre pixel.
func checkShadowsUnderRotation(f *renderFixture) {
	f.Renderer().Resize(255, 255)
	items := append(createLargeScene(), meshFactory.newBox(white, newTransform(-3, 3, 0), nil))
	edge := vec{0, 0, 0.5}
	var first vec
	for step := range 12 {
		sin, cos := math.Sincos(float64(step))
		f.cameraTransform = components.LookAt(edge.Add(vec{float32(cos), 6 + float32(step)/4, float32(sin)}), edge)
		p := f.renderImage(items...)
		if step == 0 {
			first = p.getPixel(127, 127)
		}
		f.expectPixel(fmt.Sprint("step ", step), p, 127, 127, first)
	}
	if first[0] < 0.3 || first[0] > 0.6 {
		f.Errorf("the edge is %.3f, expected between %v and %v", first, shadowColor, litColor)
	}
}

func checkShadowCaching(f *renderFixture) {
	box, other := meshFactory.newBox(white, newTransform(-2, 0, -6), nil), newMesh(f.createModel(newRectangle(3, 3, 3.5, 3.5, white)), nil, nil).Mesh.Model
	items := append(slices.Repeat([]item{{}}, 70), f.createBackWall(), box)
	items[0] = sideLight
	for step, c := range []struct {
		change   func()
		expected vec
	}{
		{func() {}, shadowColor},
		{func() { box.Transform.Position[1] = 2 }, litColor},
		{func() { box.Transform.Position[1] = 0 }, shadowColor},
		{func() { box.Mesh.Hidden = true }, litColor},
		{func() { box.Mesh.Hidden = false }, shadowColor},
		{func() { items = items[:71] }, litColor},
		{func() { items = append(items, box) }, shadowColor},
		{func() { box.Mesh.Model = other }, litColor},
	} {
		c.change()
		for frame := range 3 {
			f.expectPixel(fmt.Sprint("step ", step), f.renderImage(items...), center, center, c.expected)
			if stats := f.Renderer().Stats(); frame > 0 && (stats.RenderPasses != 2 || stats.UploadedBytes != 0) {
				f.Errorf("step %d: a static frame takes %d passes and uploads %d bytes, expected 2 and 0", step, stats.RenderPasses, stats.UploadedBytes)
			}
		}
	}
}
