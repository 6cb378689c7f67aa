package render_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

const center = imageSize / 2

func TestMeshes(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"lambert":                         checkLambert,
		"phong":                           checkPhong,
		"depth order":                     checkDepthOrder,
		"texture orientation":             checkTextureOrientation,
		"mipmaps":                         checkMipmaps,
		"colors multiply":                 checkColorsMultiply,
		"material per primitive":          checkMaterialPerPrimitive,
		"parts by name":                   checkPartsByName,
		"index 65536":                     checkLargeIndex,
		"mirrored":                        checkMirroredTransform,
		"normals under non-uniform scale": checkNonUniformScaleNormals,
		"bounds follow the pose":          checkPosedBounds,
		"bump follows skinning":           checkBumpFollowsSkinning,
		"bump is scale-invariant":         checkBumpIsScaleInvariant,
		"far from the origin":             checkFarFromOrigin,
		"backgrounds":                     checkBackgroundModes,
		"domain instances":                checkDomainInstances,
	})
}

func checkLambert(f *renderFixture) {
	albedo := vec{0.8, 0.4, 0.2}
	wall := newMesh(f.createModel(newRectangle(-1, -1, 1, 1, albedo)), newTransform(0, 0, -3), nil)
	// At 60° from the normal the irradiance is halved, and a Lambertian surface's radiance is albedo/π of that.
	light := newDirectionalLight(vec{float32(math.Sqrt(3)), 0, -1}, 4)
	f.environment().Ambient = components.Float(0)
	f.expectPixel("direct light only", f.renderImage(wall, light), center, center, albedo.Mul(4*0.5/math.Pi))
	f.expectPixel("light from behind", f.renderImage(wall, newDirectionalLight(vec{0, 0, 1}, 4)), center, center, black)
	f.environment().Ambient = components.Float(0.25)
	f.expectPixel("with ambient", f.renderImage(wall, light), center, center, albedo.Mul(0.25+4*0.5/math.Pi))
	withRotation(wall.Transform, 180, yAxis)
	f.expectPixel("from the back", f.renderImage(wall, light), center, center, albedo.Mul(0.25+4*0.5/math.Pi))
}

func checkPhong(f *renderFixture) {
	f.setOrthographic(2)
	f.environment().Ambient = components.Float(0)
	material := &components.Material{Shader: components.ShaderPhong, Specular: components.Float(0.6), Shininess: components.Float(10)}
	wall := newMesh(f.createModel(newRectangle(-1, -1, 1, 1, black)), newTransform(0, 0, -3), material)
	// With the light 40° off the view, the half vector is 20° off the normal.
	sin, cos := math.Sincos(40 * math.Pi / 180)
	expected := float32(0.6 * math.Pow(math.Cos(20*math.Pi/180), 10))
	f.expectPixel("highlight", f.renderImage(wall, newDirectionalLight(vec{float32(sin), 0, float32(-cos)}, math.Pi)), center, center, white.Mul(expected))
}

func checkDepthOrder(f *renderFixture) {
	square := f.createModel(newRectangle(-500, -500, 500, 500, white))
	for _, z := range []float32{-0.02, -3, -1000} {
		near, far := newMesh(square, newTransform(0, 0, z), newColorMaterial(red)), newMesh(square, newTransform(0, 0, z*1.001), newColorMaterial(blue))
		f.expectPixel("near first", f.renderImage(near, far), center, center, red)
		f.expectPixel("far first", f.renderImage(far, near), center, center, red)
	}
}

func (f *renderFixture) createTexturedModel(pixels image.Image, sampler asset.Sampler) *asset.Model {
	g := newRectangle(-1, -1, 1, 1, white)
	g.Material.BaseColorMap = asset.TextureBinding{Texture: asset.NewTexture(pixels), Sampler: sampler}
	return f.createModel(g)
}

func newFourColorImage() *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, 2, 2))
	copy(pixels.Pix, []byte{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 128, 128, 128, 255})
	return pixels
}

// halfGrey is sRGB's 128.
var halfGrey = white.Mul(0.2159)

func checkTextureOrientation(f *renderFixture) {
	f.setOrthographic(2)
	p := f.renderImage(newMesh(f.createTexturedModel(newFourColorImage(), asset.Sampler{NearestMag: true}), newTransform(0, 0, -3), nil))
	f.expectPixel("top left", p, 5, 5, red)
	f.expectPixel("top right", p, imageSize-5, 5, green)
	f.expectPixel("bottom left", p, 5, imageSize-5, blue)
	f.expectPixel("bottom right", p, imageSize-5, imageSize-5, halfGrey)
}

func checkMipmaps(f *renderFixture) {
	checkerboard := image.NewGray(image.Rect(0, 0, 510, 300))
	for i := range checkerboard.Pix {
		checkerboard.SetGray(i%510, i/510, color.Gray{Y: uint8((i%510 + i/510) % 2 * 255)})
	}
	f.setOrthographic(7)
	p := f.renderImage(newMesh(f.createTexturedModel(checkerboard, asset.Sampler{}), newTransform(0, 0, -3), nil)).crop(center-10, center-10, center+10, center+10)
	p.forEachPixel(func(x, y int) { f.expectPixel("black and white average in linear light", p, x, y, white.Mul(0.5)) })
}

func checkColorsMultiply(f *renderFixture) {
	g := newRectangle(-1, -1, 1, 1, vec{0.9, 1, 0.5})
	g.Colors = slices.Repeat([]mgl32.Vec4{{1, 0.5, 0.8, 1}}, 4)
	g.Material.BaseColorMap.Texture = asset.NewTexture(newFourColorImage().SubImage(image.Rect(1, 1, 2, 2)))
	f.expectPixel("product", f.renderImage(newMesh(f.createModel(g), newTransform(0, 0, -3), newColorMaterial(vec{2, 3, 4}))), center, center, vec{0.9 * 2, 0.5 * 3, 0.4 * 4}.Mul(halfGrey[0]))
}

func checkMaterialPerPrimitive(f *renderFixture) {
	f.setOrthographic(2)
	triangle := newRectangle(0, -1, 1, 1, white)
	triangle.Indices = triangle.Indices[:3]
	triangle.Material.BaseColorMap.Texture = asset.NewTexture(newFourColorImage().SubImage(image.Rect(1, 0, 2, 1)))
	p := f.renderImage(newMesh(f.createModel(newRectangle(-1, -1, 0, 1, red), triangle), newTransform(0, 0, -3), nil))
	f.expectPixel("rectangle", p, 10, center, red)
	f.expectPixel("triangle", p, imageSize-5, imageSize-10, green)
	f.expectPixel("above the triangle", p, center+5, 10, black)
}

func checkPartsByName(f *renderFixture) {
	f.setOrthographic(3)
	source := &asset.Source{}
	square := []*asset.Geometry{newRectangle(-0.5, -1, 0.5, 1, white)}
	for i, name := range []string{"left", "middle", "right"} {
		node := asset.NewNode(name, -1)
		node.Translation[0] = float32(i - 1)
		source.Nodes = append(source.Nodes, asset.SourceNode{Node: node, Mesh: square})
	}
	model, err := asset.NewModel(source)
	f.requireNoError(err)
	it := newMesh(model, newTransform(0, 0, -3), newColorMaterial(red))
	it.Mesh.Parts = []components.Part{{Name: "middle", Hidden: true}, {Name: "right", Material: newColorMaterial(blue)}}
	p := f.renderImage(it)
	f.expectPixel("left", p, 10, center, red)
	f.expectPixel("middle", p, center, center, black)
	f.expectPixel("right", p, imageSize-10, center, blue)
}

func checkLargeIndex(f *renderFixture) {
	f.setOrthographic(2)
	g := &asset.Geometry{Positions: make([]vec, 65537), Normals: slices.Repeat([]vec{{0, 0, 1}}, 65537), Indices: []uint32{0, 1, 65536}}
	g.Positions[0], g.Positions[1], g.Positions[65536] = vec{-1, -1, 0}, vec{1, -1, 0}, vec{0, 1, 0}
	f.expectPixel("near the apex", f.renderImage(newMesh(f.createModel(g), newTransform(0, 0, -3), nil)), center, 10, white)
}

func checkMirroredTransform(f *renderFixture) {
	f.environment().Ambient = components.Float(0.1)
	light, sphere := newDirectionalLight(vec{1, -0.5, -1}, 2), asset.Sphere(1)
	expected := f.renderImage(newMesh(sphere, newTransform(0, 0, -3), nil), light)
	if left, right := expected.getPixel(center-25, center), expected.getPixel(center+25, center); left[0] < right[0]+0.3 {
		f.Fatalf("the sphere is %v on the lit side and %v on the other", left, right)
	}
	f.expectSimilar("at run time", expected, f.renderImage(newMesh(sphere, withScale(newTransform(0, 0, -3), -1, 1, 1), nil), light), 3, 0.01)

	node := asset.NewNode("mirrored", -1)
	node.Scale = vec{-1, 1, 1}
	inFile, err := asset.NewModel(&asset.Source{Nodes: []asset.SourceNode{{Node: node, Mesh: []*asset.Geometry{newRectangle(-1, -1, 1, 1, white)}}}})
	f.requireNoError(err)
	lit := white.Mul(0.1 + 2/1.5/math.Pi)
	f.expectPixel("in the file", f.renderImage(newMesh(inFile, newTransform(0, 0, -3), nil), light), center, center, lit)
	f.expectPixel("in both", f.renderImage(newMesh(inFile, withScale(newTransform(0, 0, -3), 1, -1, 1), nil), light), center, center, lit)
}

func checkNonUniformScaleNormals(f *renderFixture) {
	f.environment().Ambient = components.Float(0)
	// The plane z = x, stretched to twice its width, is z = x/2, whose normal is (-1, 0, 2)/√5.
	ramp := newRectangle(-1, -1, 1, 1, white)
	for i := range ramp.Positions {
		ramp.Positions[i][2], ramp.Normals[i] = ramp.Positions[i][0], vec{-1, 0, 1}
	}
	p := f.renderImage(newMesh(f.createModel(ramp), withScale(newTransform(0, 0, -4), 2, 1, 1), nil), newDirectionalLight(vec{0, 0, -1}, math.Pi))
	f.expectPixel("ramp", p, center, center, white.Mul(float32(2/math.Sqrt(5))))
}

func checkPosedBounds(f *renderFixture) {
	it := withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-1, -1, 1, 1, red)), newTransform(0, 0, -5), nil), 100)
	f.expectPixel("at the bind position", f.renderImage(it), center, center, black)
	if skinned := f.Stats().SkinnedVertices; skinned != 0 {
		f.Errorf("%d vertices of a culled mesh were skinned, expected 0", skinned)
	}
	f.cameraTransform.Position[0] = 100
	f.expectPixel("at the posed position", f.renderImage(it), center, center, red)
}

var bumpMaterial = &components.Material{Bump: 0.6, BumpScale: components.Float(6)}

func checkBumpFollowsSkinning(f *renderFixture) {
	f.setOrthographic(4)
	f.environment().Ambient = components.Float(0)
	model, light := f.createSkinnedModel(newRectangle(-2, -1, 0, 1, white)), newDirectionalLight(vec{1, -1, -1}, 3)
	before := f.renderImage(withAnimationTime(newMesh(model, newTransform(0, 0, -3), bumpMaterial), 0.25), light)
	after := f.renderImage(withAnimationTime(newMesh(model, newTransform(0, 0, -3), bumpMaterial), 1.25), light)
	const pixelsPerMetre = imageSize / 4
	f.expectSimilar("moved with the mesh", before.crop(8, 26, 52, 70), after.crop(8+pixelsPerMetre, 26, 52+pixelsPerMetre, 70), 2, 0)
	f.expectDifferent("at the same pixels", before.crop(32, 26, 52, 70), after.crop(32, 26, 52, 70), 8, 0.5)
}

func checkBumpIsScaleInvariant(f *renderFixture) {
	f.environment().Ambient = components.Float(0)
	f.camera.Near = 0.001
	render := func(diameter float32, m *components.Material) testImage {
		return f.renderImage(newMesh(asset.Sphere(diameter/2), newTransform(0, 0, -1.5*diameter), m), newDirectionalLight(vec{1, -1, -1}, 3))
	}
	f.expectSimilar("0.05 and 5 units", render(0.05, bumpMaterial), render(5, bumpMaterial), 2, 0.002)
	f.expectDifferent("with and without bump", render(5, bumpMaterial), render(5, nil), 8, 0.2)
}

func checkFarFromOrigin(f *renderFixture) {
	render := func(x float32) testImage {
		f.cameraTransform.Position[0] = x
		return f.renderImage(newMesh(asset.Sphere(0.01), newTransform(x, 0, -0.04), bumpMaterial), newDirectionalLight(vec{1, -1, -1}, 3))
	}
	f.environment().Ambient = components.Float(0.1)
	f.expectSimilar("a 1 cm sphere 100 km from the origin", render(0), render(1e5), 1, 0)
}

func checkBackgroundModes(f *renderFixture) {
	f.environment().Background = components.Some(vec{0.1, 0.2, 0.3})
	f.expectPixel("solid color", f.renderImage(), 0, 0, vec{0.1, 0.2, 0.3})

	f.environment().Transparent = true
	p := f.renderImage(newMesh(asset.Sphere(0.5), newTransform(0, 0, -3), newColorMaterial(red)))
	if corner, middle := p.RGBAAt(0, 0), p.RGBAAt(center, center); corner != (color.RGBA{}) || middle != (color.RGBA{255, 0, 0, 255}) {
		f.Errorf("on a transparent background the corner is %v and the sphere %v", corner, middle)
	}
	p.forEachPixel(func(x, y int) {
		if c := p.RGBAAt(x, y); c.A-c.R > 1 {
			f.Fatalf("pixel (%d, %d) is %v, which is not red with premultiplied alpha", x, y, c)
		}
	})

	*f.environment() = components.Environment{Sky: components.Some(components.Sky{Zenith: blue, Horizon: black, Ground: green}), NoToneMap: true}
	if p = f.renderImage(); p.getPixel(center, 0)[2] < 0.5 || p.getPixel(center, 0)[1] > 0 || p.getPixel(center, imageSize-1)[1] < 0.5 {
		f.Errorf("the sky is %v at the top and %v at the bottom", p.getPixel(center, 0), p.getPixel(center, imageSize-1))
	}
}

// withRowDomain instances it on count points, 1 m apart along X.
func withRowDomain(it item, count int) item {
	it.ID, it.Domain = 1, &components.Domain{Graph: procgen.Op("points.grid", procgen.Inputs{"countX": count, "countZ": 1})}
	return it
}

func checkDomainInstances(f *renderFixture) {
	f.setOrthographic(4)
	other := newMesh(asset.Box(1, 0.5, 1), newTransform(0, -1.5, -3), newColorMaterial(blue))
	p := f.renderImage(other, withRowDomain(newMesh(f.createModel(newRectangle(-0.25, 0, 0.25, 0.5, red), newRectangle(-0.25, -0.5, 0.25, 0, green)), newTransform(0, 1, -3), nil), 3))
	for _, x := range []int{24, 48, 72} {
		f.expectPixel("upper part", p, x, 18, red)
		f.expectPixel("lower part", p, x, 30, green)
		f.expectPixel("between", p, x+12, 30, black)
	}
	f.expectPixel("mesh outside the domain", p, center, 84, blue)
}
