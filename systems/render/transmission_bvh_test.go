package render_test

import (
	"fmt"
	"math"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// newPaddedBox pads a box with degenerate triangles beyond the triangle BVH's limit, so that it uses the back-face buffer.
func newPaddedBox(size vec, t *components.Transform, m *components.Material) item {
	box := extractGeometry(asset.Box(size.Elem()), nil)
	box.Indices = append(box.Indices, make([]uint32, 3*8192)...)
	model, err := asset.FromGeometry(box)
	if err != nil {
		panic(err)
	}
	return newMesh(model, t, m)
}

// checkBVHMatchesShape compares the triangle BVH of a mesh with a ray-marched shape, where rays are reflected several
// times and exit through front-facing or edge-on faces.
func checkBVHMatchesShape(f *renderFixture) {
	f.Renderer().Resize(160, 160)
	f.environment().Sky = components.Some(components.Sky{Zenith: blue, Horizon: green, Ground: red})
	wall, clearGlass, size := newMesh(f.createStripes(0.5), newTransform(0, 0, -8), nil), newGlassMaterial(glass{}), vec{1.2, 1, 0.8}
	box := extractGeometry(asset.Box(size.Elem()), nil)
	halves := []*asset.Geometry{extractGeometry(asset.Box(size.Elem()), asset.NewMaterial()), extractGeometry(asset.Box(size.Elem()), asset.NewMaterial())}
	halves[0].Indices, halves[1].Indices, halves[1].Material.Name = box.Indices[:18], box.Indices[18:], "other"
	for _, degrees := range []float32{12, 40, 75} {
		transform := func() *components.Transform {
			return withRotation(newTransform(0, 0, -3), degrees, vec{1, 1, 0.4}.Normalize())
		}
		skinnedTransform := transform()
		skinnedTransform.Position = skinnedTransform.Position.Sub(skinnedTransform.Rotation.Rotate(vec{2, 0, 0}))
		expected := f.renderImage(wall, shapeFactory.newBox(size, transform(), clearGlass))
		for name, block := range map[string]item{
			"rigid":               meshFactory.newBox(size, transform(), clearGlass),
			"scaled and mirrored": meshFactory.newBox(white, withScale(transform(), -size[0], size[1], size[2]), clearGlass),
			"in two materials":    newMesh(f.createModel(halves...), transform(), clearGlass),
			"skinned":             withAnimationTime(newMesh(f.createSkinnedModel(extractGeometry(asset.Box(size.Elem()), nil)), skinnedTransform, clearGlass), 2),
		} {
			f.expectSimilar(fmt.Sprintf("%s, rotated by %v°", name, degrees), expected, f.renderImage(wall, block), 64, 0.004)
		}
	}
}

// checkBoxHasNoFireflies moves the camera past a box against a uniform wall. No pixel may be brighter than its 3 × 3
// neighbourhood in both adjacent frames.
func checkBoxHasNoFireflies(f *renderFixture, factory solidFactory) {
	f.Renderer().Resize(128, 128)
	f.environment().Sky = components.Some(newUniformSky(white))
	wall := newMesh(f.createModel(newRectangle(-99, -99, 99, 99, white.Mul(0.2))), newTransform(0, 0, -6), nil)
	// Its left side changes from front-facing to back-facing.
	block := factory.newBox(vec{1, 1, 0.6}, withRotation(newTransform(0.5, 0, -3), 8, vec{0, 0, 1}), newGlassMaterial(glass{}))
	frames := make([]testImage, 24)
	for i := range frames {
		f.cameraTransform.Position[0] = 0.006 * float32(i-12)
		frames[i] = f.renderImage(wall, block)
	}
	for i := 1; i < len(frames)-1; i++ {
		frames[i].crop(1, 1, 127, 127).forEachPixel(func(x, y int) {
			var neighborMax float32
			for _, other := range []testImage{frames[i-1], frames[i+1]} {
				other.crop(x-1, y-1, x+2, y+2).forEachPixel(func(x, y int) { neighborMax = max(neighborMax, other.getPixel(x, y)[1]) })
			}
			if current := frames[i].getPixel(x, y)[1]; current > neighborMax+0.05 {
				f.Fatalf("in frame %d pixel (%d, %d) jumps from a neighbourhood maximum of %.2f to %.2f", i, x, y, neighborMax, current)
			}
		})
	}
}

// checkOpenSurface renders a volume material on an open mesh, from both sides. It must match a thin wall.
func checkOpenSurface(f *renderFixture) {
	wall, sheet := newMesh(f.createStripes(0.5), newTransform(0, 0, -8), nil), f.createModel(newRectangle(-1, -1, 1, 1, white))
	for _, degrees := range []float32{30, 210} {
		transform := withRotation(newTransform(0, 0, -3), degrees, yAxis)
		thin := f.renderImage(wall, newMesh(sheet, transform, newGlassMaterial(glass{Walls: components.WallsThin})))
		f.expectSimilar("solid and thin", thin, f.renderImage(wall, newMesh(sheet, transform, newGlassMaterial(glass{}))), 1, 0)
		f.expectDifferent("with and without the sheet", thin, f.renderImage(wall), 8, 0.1)
	}
}

// checkBVHEviction renders more flat-faced glass than the triangle BVH buffer can contain, and then only the last mesh.
func checkBVHEviction(f *renderFixture) {
	f.environment().LODError = components.Float(0) // Only level 0 has a BVH.
	var items []item
	for i := range 12 {
		var tiles []*asset.Geometry
		for k := range 3600 {
			x, y := float32(k%60)/300, float32(k/60)/300
			tiles = append(tiles, newRectangle(x, y, x+0.003, y+0.003, white))
		}
		items = append(items, newMesh(f.createModel(mergeGeometry(tiles...)), newTransform(float32(i)*0.01, 0, -90), newGlassMaterial(glass{})))
	}
	countPasses := func(items ...item) int {
		f.renderImage(items...)
		return f.Renderer().Stats().RenderPasses
	}
	countPasses(items[0])
	bvhPassCount := countPasses(items[0])
	countPasses(items...)
	if countPasses(items...); f.Renderer().Stats().UploadedBytes != 0 {
		f.Errorf("a static frame that overflows the BVH buffer uploads %d bytes, expected 0", f.Renderer().Stats().UploadedBytes)
	}
	if first, second := countPasses(items[11]), countPasses(items[11]); first != bvhPassCount+1 || second != bvhPassCount {
		f.Errorf("the last mesh takes %d passes and then %d, expected %d with the back-face pass and then %d", first, second, bvhPassCount+1, bvhPassCount)
	}
}

func mergeGeometry(geometries ...*asset.Geometry) *asset.Geometry {
	merged := &asset.Geometry{}
	for _, g := range geometries {
		for _, index := range g.Indices {
			merged.Indices = append(merged.Indices, index+uint32(len(merged.Positions)))
		}
		merged.Positions, merged.Normals = append(merged.Positions, g.Positions...), append(merged.Normals, g.Normals...)
	}
	return merged
}

// checkBVHMatchesRenderedTriangles uses models whose stored triangles differ from the rendered ones. Each must match a unit box.
func checkBVHMatchesRenderedTriangles(f *renderFixture) {
	wall, clearGlass := newMesh(f.createStripes(0.5), newTransform(0, 0, -8), nil), newGlassMaterial(glass{})
	transform := withRotation(newTransform(0, 0, -3), 25, vec{1, 1, 0}.Normalize())
	expected := f.renderImage(wall, meshFactory.newBox(white, transform, clearGlass))
	check := func(label string, parts []components.Part, weights []float32, nodes ...asset.SourceNode) {
		model, err := asset.NewModel(&asset.Source{Nodes: nodes})
		f.requireNoError(err)
		block := item{Mesh: &components.Mesh{Model: model, Parts: parts, MorphWeights: weights}, Transform: transform, Material: clearGlass}
		f.expectSimilar(label, expected, f.renderImage(wall, block), 64, 0.01)
	}
	node := func(name string, mesh ...*asset.Geometry) asset.SourceNode {
		return asset.SourceNode{Node: asset.NewNode(name, -1), Mesh: mesh}
	}
	box := func(side float32) *asset.Geometry { return extractGeometry(asset.Box(side, side, side), nil) }

	shell, core := box(1), box(0.5)
	core.Material = asset.NewMaterial()
	offscreen := node("", shell, core)
	offscreen.Translation[0] = 50
	check("primitive shared with a larger node", nil, nil, offscreen, node("", shell))

	skinned := func(name string, g *asset.Geometry) asset.SourceNode {
		g.Joints, g.Weights = make([]uint16, len(g.Positions)), slices.Repeat([]float32{1}, len(g.Positions))
		n := node(name, g)
		n.Skin = &asset.Skin{Joints: []int{0}}
		return n
	}
	bvhImage := expected
	expected = f.renderImage(wall, newPaddedBox(white, transform, clearGlass)) // It falls back to the back-face buffer.
	check("with a hidden core", []components.Part{{Name: "core", Hidden: true}}, nil, node("joint"), skinned("shell", box(1)), skinned("core", box(0.5)))

	flattened, expected := box(1), bvhImage
	flattened.Targets = []asset.MorphTarget{{Positions: make([]vec, len(flattened.Positions))}}
	for i := range flattened.Positions {
		flattened.Targets[0].Positions[i][2], flattened.Positions[i][2] = flattened.Positions[i][2], 0
	}
	check("morphed from zero thickness", nil, []float32{1}, node("", flattened))
}

// checkGrazingFresnel views a glass plane over a black floor at a grazing angle, where it reflects nearly all of a white sky.
func checkGrazingFresnel(f *renderFixture) {
	f.camera.FOV = float32(2 * math.Atan(imageSize/2/getFocalLength(1080)))
	for name, surface := range map[string]item{
		"sheet": newMesh(asset.Plane(4000, 4000), newTransform(0, -1.7, 0), newGlassMaterial(glass{})),
		"slab":  meshFactory.newBox(vec{4000, 1, 4000}, newTransform(0, -2.2, 0), newGlassMaterial(glass{})),
	} {
		if actual := f.renderImage(surface, newMesh(asset.Plane(8000, 8000), newTransform(0, -3, 0), newColorMaterial(black))).getPixel(center, center+5); actual[1] < 0.9 {
			f.Errorf("five pixels below the horizon a %s is %.2f, expected at least 0.9", name, actual)
		}
	}
}
