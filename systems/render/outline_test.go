package render_test

import (
	"fmt"
	"image"
	"strings"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

// These run in TestPostProcessing. Their orthographic camera has one pixel for each metre.

func newOutlineMaterial(width float32, color vec) *components.Material {
	return &components.Material{Color: components.Some(red.Vec4(1)), Outline: components.Outline{Width: width, Color: components.Some(color.Vec4(1))}}
}

// expectRow checks the pixels of the middle row, from the one whose left edge is at the world's x.
func (f *renderFixture) expectRow(label string, p testImage, x int, expected ...vec) {
	f.Helper()
	for i, color := range expected {
		f.expectPixel(label, p, imageCenter+x+i, imageCenter, color)
	}
}

func testOutlineWidth(f *renderFixture) {
	f.setOrthographic(imageSize)
	for name, factory := range map[string]solidFactory{"mesh": meshFactory, "shape": shapeFactory} {
		p := f.renderImage(
			factory.newBox(vec{20, 20, 2}, newTransform(0, 0, -20), newOutlineMaterial(3, green)),
			factory.newBox(vec{4, 4, 2}, newTransform(30, 0, -20), newOutlineMaterial(1, blue)),
		)
		f.expectRow(name, p, 9, red, green, green, green, black)
		f.expectRow(name, p, -14, black, green, green, green, red)
		f.expectRow(name+" with another style", p, 26, black, blue, red, red, red, red, blue, black)
		f.expectPixel(name+" above", p, imageCenter, imageCenter-13, green)
		f.expectPixel(name+" above", p, imageCenter, imageCenter-14, black)
		f.expectPixel(name+" at a rounded corner", p, imageCenter+12, imageCenter+12, black)
	}
	// The outline is drawn after the tone map, and blends in sRGB, in which a half is 0.214.
	f.environment().NoToneMap, f.environment().Exposure = false, components.Float(0)
	box := meshFactory.newBox(vec{21, 20, 2}, newTransform(0, 0, -20), newOutlineMaterial(2, green))
	f.expectRow("an edge within a pixel", f.renderImage(box), 9, black, green.Mul(0.214), green, green.Mul(0.214), black)
	box.Material.Fade = 0.5
	f.expectRow("a fading entity", f.renderImage(box), 11, green.Mul(0.214))
}

func testOutlineThroughWalls(f *renderFixture) {
	f.setOrthographic(imageSize)
	wall := newMesh(f.createModel(newRectangle(0, -100, 100, 100, blue)), newTransform(0, 0, -2), nil)
	for name, factory := range map[string]solidFactory{"mesh": meshFactory, "shape": shapeFactory} {
		box := factory.newBox(vec{20, 20, 2}, newTransform(0, 0, -20), newOutlineMaterial(2, green))
		p := f.renderImage(wall, box)
		f.expectRow(name+" at the wall's edge", p, -1, red, green, green, blue)
		f.expectRow(name+" behind the wall", p, 9, blue, blue, blue)
		box.Material.Outline.ThroughWalls = true
		p = f.renderImage(wall, box)
		f.expectRow(name+" at the wall's edge, with ThroughWalls", p, -1, red, blue)
		f.expectRow(name+" behind the wall, with ThroughWalls", p, 9, blue, green, green, blue)
	}
}

func testOutlineSilhouettes(f *renderFixture) {
	f.setOrthographic(imageSize)
	transform, material := newTransform(0, 0, -20), newOutlineMaterial(1, green)
	skinned := newMesh(f.createSkinnedModel(newRectangle(-4, -4, 4, 4, white)), transform, material)
	f.expectRow("a skinned mesh", f.renderImage(withAnimationTime(skinned, 20)), 23, red, green, black)
	oneSided := newRectangle(-4, -4, 4, 4, white)
	oneSided.Material.PBR = true
	f.expectRow("the back of a culled face", f.renderImage(newMesh(f.createModel(oneSided), withRotation(newTransform(0, 0, -20), 180, yAxis), material)), 3, black, black)

	// The points are at x = ±20. The second grid has enough triangles to be culled on the GPU.
	for _, rowCount := range []int{1, 200} {
		domain := newDomain(procgen.Op("points.grid", procgen.Inputs{"countX": 2, "countY": 1, "countZ": rowCount, "spacing": 40}), asset.Sphere(4))
		domain.Transform, domain.Material = transform, material
		p := f.renderImage(f.startDomain(domain))
		if outlined, beyond := p.getPixel(imageCenter+24, imageCenter), p.getPixel(imageCenter+25, imageCenter); outlined[1] < 0.5 || beyond != black {
			f.Errorf("%d rows of points: the pixels beside a sphere are %.2f and %.2f, expected green and black", rowCount, outlined, beyond)
		}
	}

	// Only the left half of the texture is opaque.
	texels := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	copy(texels.Pix, []uint8{255, 255, 255, 255, 255, 255, 255, 0})
	for _, mode := range []asset.AlphaMode{asset.AlphaMask, asset.AlphaBlend} {
		cutout := newRectangle(-10, -10, 10, 10, white)
		cutout.Material.AlphaMode, cutout.Material.BaseColorMap.Texture = mode, asset.NewTexture(texels)
		cutout.Material.BaseColorMap.Sampler.NearestMag = true
		p := f.renderImage(newMesh(f.createModel(cutout), transform, material))
		f.expectRow(fmt.Sprint("alpha mode ", mode), p, 0, green, black)
		f.expectRow(fmt.Sprint("alpha mode ", mode), p, 10, black)
	}

	model, err := asset.NewModel(&asset.Source{Nodes: []asset.SourceNode{
		{Node: asset.NewNode("left", -1), Mesh: []*asset.Geometry{newRectangle(-20, -4, -10, 4, red)}},
		{Node: asset.NewNode("right", -1), Mesh: []*asset.Geometry{newRectangle(10, -4, 20, 4, red)}},
	}})
	f.requireNoError(err)
	parts := newMesh(model, transform, nil)
	parts.Mesh.Parts = []components.Part{{Name: "right", Material: material}}
	p := f.renderImage(parts)
	f.expectRow("an outlined part", p, 19, red, green, black)
	f.expectRow("another part", p, -11, red, black)
}

func testOutlineStyleLimit(f *renderFixture) {
	model := f.createModel(newRectangle(-1, -1, 1, 1, white))
	var items []item
	for i := range 256 {
		items = append(items, newMesh(model, newTransform(0, 0, -20), newOutlineMaterial(1, green.Mul(float32(i)/255))))
	}
	f.renderImage(items[:255]...)
	if err := f.runFrame(0, items...); err == nil || !strings.Contains(err.Error(), "Outline is over the limit of 255") {
		f.Errorf("the error is %v, expected one that names the Outline and the limit", err)
	}
}
