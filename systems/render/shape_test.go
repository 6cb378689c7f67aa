package render_test

import (
	"math"
	"testing"

	"github.com/sinew/sinew/components"
)

func TestShapes(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"silhouette area":         checkSilhouetteArea,
		"lighting matches a mesh": checkShapeLightingMatchesMesh,
		"intersections":           checkShapeIntersection,
		"camera inside":           checkCameraInsideShape,
		"near the far plane":      checkFarPlaneClipping,
		"invalid dimensions":      checkInvalidDimensions,
		"buffer reallocation":     checkBufferReallocation,
	})
}

// checkSilhouetteArea compares the area that each shape covers with its analytic value.
func checkSilhouetteArea(f *renderFixture) {
	f.setOrthographic(3)
	for _, c := range []struct {
		shape components.Shape
		tilt  float32
		area  float64
	}{
		{components.Shape{}, 0, math.Pi / 4},
		{components.Shape{Radius: components.Float(1.2)}, 30, math.Pi * 1.2 * 1.2},
		{components.Shape{Kind: components.Box, Size: components.Some(vec{2, 1, 3})}, 0, 2},
		{components.Shape{Kind: components.Box, Size: components.Some(vec{2, 1, 1})}, 45, 2 * math.Sqrt2},
		{components.Shape{Kind: components.Box, Size: components.Some(vec{2, 1.5, 1}), Rounding: 0.4}, 0, 3 - (4-math.Pi)*0.16},
		{components.Shape{Kind: components.Torus, Radius: components.Float(1), Tube: components.Float(0.3)}, 90, math.Pi * (1.3*1.3 - 0.7*0.7)},
		{components.Shape{Kind: components.Torus, Radius: components.Float(1), Tube: components.Float(0.3)}, 0, 2*0.6 + math.Pi*0.09},
		{components.Shape{Kind: components.Capsule, Radius: components.Float(0.5), Height: components.Float(2.5)}, 0, 1.5 + math.Pi/4},
		{components.Shape{Kind: components.Cylinder, Radius: components.Float(0.75), Height: components.Float(2)}, 0, 3},
		{components.Shape{Kind: components.Cylinder, Radius: components.Float(1), Height: components.Float(0.5)}, 90, math.Pi},
	} {
		for _, mirror := range []float32{1, -1} {
			p := f.renderImage(newShape(c.shape, withScale(withRotation(newTransform(0, 0, -5), c.tilt, xAxis), mirror, 1, 1), nil))
			if area := float64(p.sumPixels()[0]) * 9 / (imageSize * imageSize); math.Abs(area/c.area-1) > 0.01 {
				f.Errorf("%+v, tilted by %v°, covers %.3f m², expected %.3f", c.shape, c.tilt, area, c.area)
			}
		}
	}
}

func checkShapeLightingMatchesMesh(f *renderFixture) {
	f.environment().Ambient = components.Float(0.2)
	material := &components.Material{Shader: components.ShaderPhong, Shininess: components.Float(8), Color: components.Some(vec{0.2, 0.5, 0.3}.Vec4(1))}
	render := func(factory solidFactory) testImage {
		return f.renderImage(factory.newSphere(0.5, withScale(withRotation(newTransform(0, 0, -3), 30, vec{0, 0, 1}), 2, 1, 1.5), material), newDirectionalLight(vec{1, -1, -1}, 2))
	}
	f.expectSimilar("an ellipsoid", render(meshFactory), render(shapeFactory), 4, 0.015)
}

// checkShapeIntersection has a sphere of radius 1 protrude 0.2 from a wall, which leaves a disc of radius 0.6.
func checkShapeIntersection(f *renderFixture) {
	f.setOrthographic(2)
	for name, factories := range map[string][2]solidFactory{"shape in mesh": {shapeFactory, meshFactory}, "shape in shape": {shapeFactory, shapeFactory}, "mesh in shape": {meshFactory, shapeFactory}} {
		p := f.renderImage(factories[0].newSphere(1, newTransform(0, 0, -5.8), newColorMaterial(red)), factories[1].newBox(vec{4, 4, 2}, newTransform(0, 0, -6), newColorMaterial(blue)))
		if radius := math.Sqrt(float64(p.sumPixels()[0])/math.Pi) * 2 / imageSize; math.Abs(radius-0.6) > 0.005 {
			f.Errorf("%s: the disc's radius is %.4f, expected 0.6", name, radius)
		}
	}
}

func checkCameraInsideShape(f *renderFixture) {
	f.expectPixel("within the shape", f.renderImage(shapeFactory.newSphere(2, newTransform(0, 0, -1), newColorMaterial(red))), 3, 3, red)
	torus := newShape(components.Shape{Kind: components.Torus, Radius: components.Float(2), Tube: components.Float(0.3)}, newTransform(0, 0, 0), newColorMaterial(red))
	p := f.renderImage(torus)
	f.expectPixel("within its bounds", p, center, center, red)
	f.expectPixel("above the tube", p, center, 3, black)
}

func checkFarPlaneClipping(f *renderFixture) {
	for _, height := range []float32{0, 4} {
		f.camera = components.Camera{Height: height, Far: 5}
		f.expectPixel("partly beyond the far plane", f.renderImage(shapeFactory.newSphere(1, newTransform(0, 0, -5.5), newColorMaterial(red))), center, center, red)
		f.expectPixel("entirely beyond the far plane", f.renderImage(shapeFactory.newSphere(1, newTransform(0, 0, -6.1), newColorMaterial(red))), center, center, black)
	}
}

func checkInvalidDimensions(f *renderFixture) {
	empty := f.renderImage()
	nan, infinite := float32(math.NaN()), float32(math.Inf(1))
	for _, invalid := range []components.Shape{{Radius: components.Float(-1)}, {Radius: components.Float(nan)}, {Kind: components.Box, Size: components.Some(vec{1, infinite, 1})}, {Kind: 9}, {Hidden: true}} {
		f.expectSimilar("not drawn", empty, f.renderImage(newShape(invalid, newTransform(0, 0, -3), nil)), 0, 0)
	}
	f.expectSimilar("zero scale on one axis", empty, f.renderImage(shapeFactory.newSphere(1, withScale(newTransform(0, 0, -3), 1, 0, 1), nil)), 0, 0)
}

// checkBufferReallocation reallocates the procgen and shape buffers in every frame. A mesh in the same scene must not change.
func checkBufferReallocation(f *renderFixture) {
	f.setOrthographic(8)
	subject, pointModel := meshFactory.newSphere(1, newTransform(0, 2, -5), bumpMaterial), f.createModel(newRectangle(-0.1, -0.1, 0.1, 0.1, green))
	var expected testImage
	for frame := range 6 {
		buffers := f.Device().Stats().Created.Buffers
		points := withRowDomain(newMesh(pointModel, newTransform(0, -1, -5), nil), 3+50*frame)
		points.ID = uint64(frame + 1)
		p := f.renderImage(subject, points, shapeFactory.newSphere(0.5, newTransform(0, -3, -5), newColorMaterial(red)), newDirectionalLight(vec{1, -1, -1}, 1))
		f.Renderer().ReleaseShapeBuffer()
		if createdCount := f.Device().Stats().Created.Buffers - buffers; createdCount < 3 {
			f.Fatalf("frame %d created %d buffers, expected at least 3", frame, createdCount)
		}
		if p.getPixel(center, 84)[0] < 0.9 || p.getPixel(center, 60)[1] < 0.5 {
			f.Errorf("frame %d lacks the shape or the points", frame)
		}
		if frame == 0 {
			expected = p
		}
		f.expectSimilar("the mesh", expected.crop(0, 0, imageSize, center), p.crop(0, 0, imageSize, center), 0, 0)
	}
}
