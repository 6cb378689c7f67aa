package render_test

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func checkForegroundIsRejected(f *renderFixture, factory solidFactory) {
	f.environment().Sky = components.Some(newUniformSky(white))
	wall := newMesh(f.createModel(newRectangle(-99, -99, 99, 99, blue)), newTransform(0, 0, -9), nil)
	cube := meshFactory.newBox(vec{1, 0.8, 0.5}, newTransform(0.5, 0, -2.5), newColorMaterial(red))
	withoutGlass := f.renderImage(wall, cube)
	for _, g := range []glass{{}, {Roughness: components.Float(0.2)}, {Roughness: components.Float(0.6)}, {Anisotropy: 0.6}, {Dispersion: components.Float(8)}, {Roughness: components.Float(0.4), Walls: components.WallsThin}} {
		p := f.renderImage(wall, cube, factory.newSphere(1, newTransform(0, 0, -4), newGlassMaterial(g)))
		p.forEachPixel(func(x, y int) {
			// The white sky adds as much green as red.
			if c := p.getPixel(x, y); withoutGlass.getPixel(x, y)[0] == 0 && c[0] > c[1] {
				f.Fatalf("%+v: pixel (%d, %d) is %.3f, expected no red from the cube", g, x, y, c)
			}
		})
		if c := p.getPixel(center-8, center); c[2] < 0.9 || c[1] > 0.3 {
			f.Errorf("%+v: beside the cube the glass is %.3f, expected blue", g, c)
		}
	}
}

var yellowGlass = glass{Tint: components.Some(vec{1, 1, 0.01}), AbsorptionDistance: components.Float(0.1)}

func checkGlassBehindGlass(f *renderFixture, factory solidFactory) {
	f.environment().Background = components.Some(white)
	far, near := factory.newBox(vec{1, 1, 0.1}, newTransform(0, 0, -5), newGlassMaterial(yellowGlass)), factory.newBox(vec{2, 2, 0.1}, newTransform(0, 0, -3), newGlassMaterial(glass{}))
	// With more objects than transmission layers, their screen-space overlaps determine the order.
	others := []item{factory.newSphere(0.1, newTransform(-3, 3, -8), near.Material), factory.newSphere(0.1, newTransform(3, 3, -8), near.Material), factory.newSphere(0.05, newTransform(-0.7, -0.7, -2), near.Material)}
	for _, items := range [][]item{{far, near}, {near, far}, append(others, near, far)} {
		p := f.renderImage(items...)
		if c := p.getPixel(center, center); c[0] < 0.98 || c[1] < 0.98 || c[2] > 0.15 {
			f.Errorf("with %d objects, the yellow pane is %.3f, expected yellow", len(items), c)
		}
		f.expectPixel("the clear pane alone", p, center+25, center, white)
	}
}

func checkFiveLayers(f *renderFixture, factory solidFactory) {
	f.environment().Background = components.Some(white)
	var panes []item
	for i, tint := range []vec{{0.5, 1, 1}, {1, 0.8, 1}, {1, 1, 0.6}, {1, 0.5, 1}, {0.5, 1, 1}} {
		panes = append(panes, factory.newBox(vec{1, 1, 0.1}, newTransform(0, 0, -3-float32(i)/2), newGlassMaterial(glass{Tint: components.Some(tint), AbsorptionDistance: components.Float(0.1), Reflection: disabled})))
	}
	f.expectPixel("all five tints", f.renderImage(panes...), center, center, vec{0.25, 0.4, 0.6})
}

func checkTransparentBackground(f *renderFixture, factory solidFactory) {
	f.environment().Transparent = true
	p := f.renderImage(factory.newSphere(1, newTransform(0, 0, -3), newGlassMaterial(glass{Tint: components.Some(vec{0.3, 0.9, 0.3})})))
	if c := p.RGBAAt(center, center); c.A < 128 || int(c.G) < int(c.R)+80 || c.G > c.A || p.RGBAAt(0, 0).A != 0 {
		f.Errorf("the tinted sphere is %v, and the corner %v", c, p.RGBAAt(0, 0))
	}
	if c := f.renderImage(factory.newSphere(1, newTransform(0, 0, -3), newGlassMaterial(glass{}))).RGBAAt(center, center); c.A > 40 {
		f.Errorf("the clear sphere is %v, expected an alpha of at most 40", c)
	}
}

// checkOffscreenFallback refracts rays off the left of the screen. They must sample the sky, not repeat the clamped edge pixels.
func checkOffscreenFallback(f *renderFixture, factory solidFactory) {
	f.environment().Sky = components.Some(newUniformSky(green))
	f.environment().Ambient = disabled
	wall := newMesh(f.createStripes(0.5), withRotation(newTransform(0, 0, -7), 90, vec{0, 0, 1}), newColorMaterial(red))
	p := f.renderImage(wall, newDirectionalLight(vec{0, 0, -1}, math.Pi), factory.newBox(vec{6, 9, 2}, withRotation(newTransform(-1, 0, -3), 60, yAxis), newGlassMaterial(glass{Highlight: disabled})))
	// At an incidence of 38°, a slab 2 m thick displaces a ray by 0.54 m, which is 9 pixels at the wall.
	border := p.crop(0, 20, 7, imageSize-20)
	border.forEachPixel(func(x, y int) { f.expectPixel("past the edge", p, x, y, green) })
	if stripes := p.crop(30, 20, 31, imageSize-20).sumPixels()[0] / (imageSize - 40); stripes < 0.3 || stripes > 0.6 {
		f.Errorf("away from the edge, the mean red is %.2f, expected 0.3 to 0.6", stripes)
	}
}

func checkOutOfRangeParameters(f *renderFixture, factory solidFactory) {
	*f.environment() = components.Environment{Sky: components.Some(newUniformSky(white.Mul(0.5))), NoToneMap: true}
	render := func(g glass) testImage {
		return f.renderImage(factory.newSphere(1, newTransform(0, 0, -3), newGlassMaterial(g)))
	}
	createUniformParameters := func(x float32) glass {
		return glass{
			IOR: components.Float(x), Dispersion: components.Float(x), Roughness: components.Float(x), Anisotropy: x, AnisotropyDirection: vec{x, x, x}, Tint: components.Some(vec{x, x, x}), AbsorptionDistance: components.Float(x),
			Reflection: components.Float(x), ReflectionRoughness: components.Float(x), Highlight: components.Float(x), Grain: x, GrainScale: components.Float(x), Walls: 200,
		}
	}
	f.expectSimilar("NaN is the default", render(glass{}), render(createUniformParameters(float32(math.NaN()))), 0, 0)
	f.expectSimilar("an IOR below 1 is clamped", render(glass{IOR: components.Float(1)}), render(glass{IOR: components.Float(0.5)}), 0, 0)
	f.expectSimilar("a NaN distance is the default", render(glass{Tint: components.Some(halfGrey)}), render(glass{Tint: components.Some(halfGrey), AbsorptionDistance: components.Float(float32(math.NaN()))}), 0, 0)
	for _, x := range []float64{math.Inf(1), math.Inf(-1), 1e30, 1e-30, -5} {
		g := createUniformParameters(float32(x))
		g.Tint = components.Some(white)
		// NaN would render as black or transparent, and clear glass is never darker than this uniform environment.
		p := render(g)
		p.forEachPixel(func(px, py int) {
			if p.getPixel(px, py)[1] < 0.48 || p.RGBAAt(px, py).A != 255 {
				f.Fatalf("with every parameter at %v, pixel (%d, %d) is %v", x, px, py, p.RGBAAt(px, py))
			}
		})
	}
}

// extractGeometry returns the triangles of a model of one primitive, with another material.
func extractGeometry(model *asset.Model, material *asset.Material) *asset.Geometry {
	g := &asset.Geometry{Indices: model.Indices, Material: material}
	for i := range model.Vertices.Len() {
		g.Positions, g.Normals = append(g.Positions, model.Vertices.Position(i)), append(g.Normals, model.Vertices.Normal(i))
	}
	return g
}

func checkGLTFTransmission(f *renderFixture) {
	wall, box := newMesh(f.createStripes(0.5), newTransform(0, 0, -7), nil), asset.Box(2, 2, 1)
	render := func(model *asset.Model, m *components.Material) testImage {
		return f.renderImage(wall, newMesh(model, withRotation(newTransform(0, 0, -4), 30, yAxis), m))
	}
	material := asset.NewMaterial()
	material.Transmission, material.Roughness, material.IOR, material.Dispersion = 1, 0, 1.8, 3
	material.AttenuationColor, material.AttenuationDistance = vec{0.9, 0.5, 0.2}, 2
	thin := render(f.createModel(extractGeometry(box, material)), nil)
	f.expectSimilar("thickness 0", thin, render(box, newGlassMaterial(glass{IOR: components.Float(1.8), Walls: components.WallsThin})), 0, 0)

	solid := *material
	solid.Thickness = 0.1
	model := f.createModel(extractGeometry(box, &solid))
	f.expectSimilar("a volume", render(model, nil), render(box, newGlassMaterial(glass{IOR: components.Float(1.8), Dispersion: components.Float(3), Tint: components.Some(material.AttenuationColor), AbsorptionDistance: components.Float(2)})), 0, 0)
	f.expectDifferent("solid and thin", render(model, nil), thin, 20, 0.1)
	f.expectPixel("overridden", render(model, &components.Material{Shader: components.ShaderLambert}), center, center, white)

	half := *material
	half.Transmission, half.IOR, half.BaseColor = 0.25, 1, mgl32.Vec4{0.8, 0.4, 0, 1}
	f.expectPixel("a quarter transmitted", f.renderImage(newMesh(f.createModel(extractGeometry(box, &half)), newTransform(0, 0, -4), nil)), center, center, vec{0.6, 0.3, 0})
}

// checkSkinnedGlass checks that a sphere moved by skinning matches a rigid one at the same position, normal noise included.
func checkSkinnedGlass(f *renderFixture) {
	wall, sphere := newMesh(f.createStripes(1), newTransform(0, 0, -9), nil), asset.Sphere(1)
	material := newGlassMaterial(glass{Tint: components.Some(vec{0.5, 0.9, 0.7}), Grain: 0.5, GrainScale: components.Float(5)})
	skinned := f.renderImage(wall, withAnimationTime(newMesh(f.createSkinnedModel(extractGeometry(sphere, nil)), newTransform(-7, 0, -4), material), 7.5))
	f.expectSimilar("skinned and rigid", skinned, f.renderImage(wall, newMesh(sphere, newTransform(0.5, 0, -4), material)), 8, 0.01)
}

func checkGlassOnDomain(f *renderFixture) {
	// The spheres are far enough apart to share a transmission layer, as a domain's instances do.
	wall, sphere := newMesh(f.createStripes(1), newTransform(0, 0, -9), nil), asset.Sphere(0.3)
	material := newGlassMaterial(glass{Tint: components.Some(vec{0.5, 0.9, 0.7})})
	expected := f.renderImage(wall, newMesh(sphere, newTransform(-1.5, 0, -5), material), newMesh(sphere, newTransform(-0.5, 0, -5), material), newMesh(sphere, newTransform(0.5, 0, -5), material), newMesh(sphere, newTransform(1.5, 0, -5), material))
	f.expectSimilar("points and entities", expected, f.renderImage(wall, withRowDomain(newMesh(sphere, newTransform(0, 0, -5), material), 4)), 8, 0.002)
	f.expectDifferent("with and without the spheres", expected, f.renderImage(wall), 20, 0.03)
}

func checkLayersInOneModel(f *renderFixture) {
	f.environment().Background = components.Some(white)
	source := &asset.Source{}
	for i, tint := range []vec{{1, 0.5, 1}, {0.25, 1, 1}, {1, 1, 0.75}} {
		pane, node := newRectangle(-1, -1, 1, 1, tint), asset.NewNode("", -1)
		pane.Material.Transmission, pane.Material.IOR, node.Translation[2] = 1, 1, -float32(i)
		source.Nodes = append(source.Nodes, asset.SourceNode{Node: node, Mesh: []*asset.Geometry{pane}})
	}
	model, err := asset.NewModel(source)
	f.requireNoError(err)
	f.expectPixel("three tints", f.renderImage(newMesh(model, newTransform(0, 0, -3), nil)), center, center, vec{0.25, 0.5, 0.75})
}

func checkTransmissionPassCount(f *renderFixture) {
	sphere := asset.Sphere(0.03)
	countPasses := func(items ...item) int {
		f.renderImage(items...) // The first frame also renders the environment map.
		before := f.Device().Stats().RenderPasses
		f.requireNoError(f.runFrame(0, items...))
		return f.Device().Stats().RenderPasses - before
	}
	createSphere := func(g glass) item { return newMesh(sphere, newTransform(0, 0, -3), newGlassMaterial(g)) }
	if actual := countPasses(newMesh(sphere, newTransform(0, 0, -3), nil), shapeFactory.newSphere(1, newTransform(0, 0, -9), nil), newMesh(sphere, newTransform(0, 0, 3), newGlassMaterial(glass{}))); actual != 2 {
		f.Errorf("with no visible glass there are %d passes, expected 2: opaque and present", actual)
	}
	smooth, rough := countPasses(createSphere(glass{})), countPasses(createSphere(glass{Roughness: components.Float(0.3)}))
	if thin := countPasses(createSphere(glass{Walls: components.WallsThin})); smooth != 7 || thin != 6 || rough <= smooth {
		f.Errorf("smooth glass takes %d passes, thin %d and rough %d; expected 7, 6 and more", smooth, thin, rough)
	}
	if actual := countPasses(meshFactory.newBox(white, newTransform(0, 0, -3), newGlassMaterial(glass{}))); actual != 6 {
		f.Errorf("a box takes %d passes, expected 6, with no back-face pass", actual)
	}
	for _, g := range []glass{{Roughness: components.Float(0.3)}, {Anisotropy: 0.3}} {
		roughShape := shapeFactory.newSphere(0.05, newTransform(1, 1, -4), newGlassMaterial(g))
		if actual := countPasses(createSphere(glass{}), newMesh(sphere, newTransform(-1, 0, -3), newGlassMaterial(glass{})), newMesh(sphere, newTransform(-1, 1, -3), newGlassMaterial(glass{})), roughShape); actual != rough {
			f.Errorf("a shape of %+v beside smooth meshes takes %d passes, expected %d", g, actual, rough)
		}
	}
	f.environment().Sky.Value.Ground[0] /= 2
	f.renderImage(createSphere(glass{}))
	if first := f.Renderer().Stats().RenderPasses; first <= smooth || countPasses(createSphere(glass{ReflectionRoughness: components.Float(0.3)})) != smooth {
		f.Errorf("under a new sky, glass takes %d passes at first, expected more than %d, once", first, smooth)
	}

	for name, transform := range map[string]func(i int) *components.Transform{
		"in a grid": func(i int) *components.Transform { return newTransform(float32(i%10)*0.22-1, float32(i/10)*0.22-1, -3) },
		"in a line": func(i int) *components.Transform { return newTransform(0, 0, -1-0.1*float32(i)) },
	} {
		var items []item
		for i := range 100 {
			items = append(items, newMesh(sphere, transform(i), newGlassMaterial(glass{Roughness: components.Float(0.2)})))
		}
		if few, many := countPasses(items[:5]...), countPasses(items...); many > few {
			f.Errorf("%s, 5 objects take %d passes and 100 take %d, expected no more", name, few, many)
		}
	}
}
