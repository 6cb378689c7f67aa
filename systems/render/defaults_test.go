package render_test

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestDefaults(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"zero light is dark":                     checkZeroLight,
		"zero size draws nothing":                checkZeroSize,
		"zero material values":                   checkZeroMaterial,
		"background is exempt from the tone map": checkBackground,
		"children inherit fade":                  checkInheritedFade,
		"part overrides field by field":          checkPartOverride,
		"growing model is framed":                checkGrowingModelIsFramed,
		"nil image is named":                     checkNilImage,
	})
}

func checkZeroLight(f *renderFixture) {
	wall, zero := f.createBackWall(), components.Float(0)
	f.environment().NoSun, f.environment().Ambient = false, zero
	for _, kind := range []asset.LightKind{asset.DirectionalLight, asset.PointLight, asset.SpotLight} {
		light := &components.Light{Kind: kind, Intensity: math.Pi}
		items := []item{wall, {Light: &components.Light{}}, {Transform: newTransform(0, 0, -7), Light: light}}
		for _, fraction := range []float32{1, 0.1, 0.01, 0} {
			light.Intensity, light.Color = fraction*math.Pi, components.Some(white)
			f.expectPixel(fmt.Sprint("kind ", kind, ", intensity"), f.renderImage(items...), center, center, white.Mul(fraction*getCenterFalloff(kind)))
			light.Intensity, light.Color = math.Pi, components.Some(white.Mul(fraction))
			f.expectPixel(fmt.Sprint("kind ", kind, ", color"), f.renderImage(items...), center, center, white.Mul(fraction*getCenterFalloff(kind)))
		}
	}
	spot := &components.Light{Kind: asset.SpotLight, Intensity: math.Pi, OuterAngle: zero}
	f.expectPixel("spot light with a zero cone angle", f.renderImage(wall, item{Light: &components.Light{}}, item{Transform: newTransform(0, 0, -7), Light: spot}), center+3, center, black)

	*f.environment() = uniformEnvironment
	f.environment().Exposure = zero
	f.expectPixel("exposure", f.renderImage(wall), center, center, black)
	*f.environment() = uniformEnvironment
	f.environment().Sky = components.Some(components.Sky{})
	f.expectPixel("sky", f.renderImage(wall), center, center, black)
}

// getCenterFalloff returns the light at the centre of pixel (center, center), half a pixel off the axis of a light 1 m from the wall.
func getCenterFalloff(kind asset.LightKind) float32 {
	if kind == asset.DirectionalLight {
		return 1
	}
	offset := 8 * math.Sqrt2 / 2 / getFocalLength(imageSize)
	cosine := 1 / math.Hypot(1, offset)
	falloff := cosine * cosine * cosine
	if kind == asset.SpotLight {
		cone := (cosine - math.Sqrt2/2) / (1 - math.Sqrt2/2)
		falloff *= cone * cone
	}
	return float32(falloff)
}

func checkZeroSize(f *renderFixture) {
	f.environment().NoShadows, f.environment().NoSun = false, false
	empty, zero, position := f.renderImage(f.createBackWall()), components.Float(0), newTransform(0, 0, -3)
	parent := item{ID: 7, Transform: withScale(newTransform(0, 0, -3), 0, 0, 0)}
	child := meshFactory.newSphere(1, nil, nil)
	child.Parent = &components.Parent{ID: parent.ID}
	for name, it := range map[string]item{
		"mesh":    meshFactory.newSphere(1, parent.Transform, nil),
		"glass":   meshFactory.newBox(white, parent.Transform, newGlassMaterial(glass{})),
		"skinned": withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-1, -1, 1, 1, red)), parent.Transform, nil), 0.1),
		"shape":   shapeFactory.newSphere(1, parent.Transform, nil),
		"child":   child,
		"radius":  newShape(components.Shape{Radius: zero}, position, nil),
		"size":    newShape(components.Shape{Kind: components.Box, Size: components.Some(vec{})}, position, nil),
		"height":  newShape(components.Shape{Kind: components.Cylinder, Height: zero}, position, nil),
		"tube":    newShape(components.Shape{Kind: components.Torus, Tube: zero}, position, nil),
	} {
		f.expectSimilar(name, empty, f.renderImage(f.createBackWall(), parent, it), 0, 0)
	}
}

func checkZeroMaterial(f *renderFixture) {
	wall := newMesh(f.createModel(newRectangle(-4, -4, 4, 4, green)), newTransform(0, 0, -8), &components.Material{})
	f.environment().Background = components.Some(red)
	wall.Material.Color = components.Some(mgl32.Vec4{})
	f.expectPixel("zero color", f.renderImage(wall), center, center, black)
	wall.Material.Color = components.Some(mgl32.Vec4{0.5, float32(math.NaN()), 0.5, 1})
	f.expectPixel("NaN color", f.renderImage(wall), center, center, green)

	// Each value at 0 is the limit of small values.
	*f.environment() = components.Environment{}
	for name, create := range map[string]func(components.Optional[float32]) *components.Material{
		"roughness": func(v components.Optional[float32]) *components.Material { return &components.Material{Roughness: v} },
		"specular": func(v components.Optional[float32]) *components.Material {
			return &components.Material{Shader: components.ShaderPhong, Specular: v}
		},
		"reflection": func(v components.Optional[float32]) *components.Material {
			return newGlassMaterial(glass{Reflection: v})
		},
		"tint": func(v components.Optional[float32]) *components.Material {
			return newGlassMaterial(glass{Tint: components.Optional[vec]{Value: white.Mul(v.Value), Valid: v.Valid}})
		},
	} {
		render := func(v components.Optional[float32]) testImage {
			return f.renderImage(shapeFactory.newSphere(1, newTransform(0, 0, -3), create(v)))
		}
		f.expectSimilar(name, render(components.Float(1e-6)), render(components.Float(0)), 1, 0)
		f.expectDifferent(name, render(components.Optional[float32]{}), render(components.Float(0)), 3, 0.001)
	}
}

func checkBackground(f *renderFixture) {
	for background, expected := range map[vec]color.RGBA{
		{0.02, 0.02, 0.03}: {39, 39, 48, 255}, {1, 1, 1}: {255, 255, 255, 255}, {1, 0, 0.2}: {255, 0, 124, 255}, {}: {0, 0, 0, 255},
	} {
		*f.environment() = components.Environment{Background: components.Some(background)}
		if actual := f.renderImage(meshFactory.newSphere(0.5, newTransform(0, 0, -3), nil)).RGBAAt(2, 2); actual != expected {
			f.Errorf("background %v is %v, expected %v", background, actual, expected)
		}
	}
	dim := vec{0.02, 0.02, 0.03}
	*f.environment() = components.Environment{Background: components.Some(dim)}
	pane := meshFactory.newBox(vec{1, 1, 0.1}, newTransform(0, 0, -3), newGlassMaterial(glass{Reflection: disabled, Highlight: disabled}))
	if actual := f.renderImage(pane).getPixel(center, center); maxDifference(actual, dim) > 0.001 {
		f.Errorf("background through clear glass is %v, expected %v", actual, dim)
	}
}

func checkInheritedFade(f *renderFixture) {
	f.setOrthographic(2)
	material := &components.Material{}
	parent := item{ID: 1, Transform: newTransform(0, 0, -3), Material: material}
	hand := item{ID: 2, Parent: &components.Parent{ID: 1}}
	weapon := newMesh(f.createModel(newRectangle(-1, -1, 1, 1, white)), nil, &components.Material{Fade: 0.5})
	weapon.Parent = &components.Parent{ID: 2}
	// Padding puts them among static instances.
	items := append(make([]item, 70), parent, hand, weapon)
	for _, fade := range []float32{0, 0, 0.5, 0.5, 1, 1, 0} {
		material.Fade = fade
		if actual, expected := f.renderImage(items...).sumPixels()[0]/(imageSize*imageSize), (1-fade)/2; mgl32.Abs(actual-expected) > 0.01 {
			f.Errorf("with the parent's Fade at %v, coverage is %v, expected %v", fade, actual, expected)
		}
	}
	items[70].Shape = &components.Shape{Hidden: true}
	f.expectPixel("hidden shape as parent", f.renderImage(items...), center, center, black)
}

func checkPartOverride(f *renderFixture) {
	f.setOrthographic(2)
	model, err := asset.NewModel(&asset.Source{Nodes: []asset.SourceNode{
		{Node: asset.NewNode("left", -1), Mesh: []*asset.Geometry{newRectangle(-1, -1, 0, 1, white)}},
		{Node: asset.NewNode("right", -1), Mesh: []*asset.Geometry{newRectangle(0, -1, 1, 1, white)}},
	}})
	f.requireNoError(err)
	it := newMesh(model, newTransform(0, 0, -3), &components.Material{Color: components.Some(blue.Vec4(1)), Emissive: red.Mul(0.5)})
	it.Mesh.Parts = []components.Part{{Name: "right", Material: newColorMaterial(green)}}
	p := f.renderImage(it)
	f.expectPixel("other part", p, 20, center, vec{0.5, 0, 1})
	f.expectPixel("overridden part", p, 70, center, vec{0.5, 1, 0})
	it.Mesh.Parts[0].Material = &components.Material{Emissive: red.Mul(0.25)}
	f.expectPixel("part without a color", f.renderImage(it), 70, center, vec{0.75, 0, 1})
}

func checkGrowingModelIsFramed(f *renderFixture) {
	node := asset.NewNode("box", -1)
	node.Scale, node.Translation = vec{}, vec{40, 0, 0}
	model, err := asset.NewModel(&asset.Source{
		Nodes: []asset.SourceNode{{Node: node, Mesh: []*asset.Geometry{newRectangle(0, 0, 30, 30, white)}}},
		Clips: []*asset.Clip{{Tracks: []asset.Track{{Path: asset.Scale, Times: []float32{0, 1}, Values: []float32{0, 0, 0, 1, 1, 1}}}}},
	})
	f.requireNoError(err)
	f.Add(withAnimationTime(newMesh(model, nil, nil), 0.999))
	f.requireNoError(f.Frame(0))
	for _, corner := range []vec{{40, 0, 0}, {70, 0, 0}, {70, 30, 0}, {40, 30, 0}} {
		if pixel, ok := f.View().Project(corner); !ok || slices.Min(pixel[:]) < 0 || slices.Max(pixel[:]) > imageSize {
			f.Errorf("corner %v is at pixel %v, expected inside the image", corner, pixel)
		}
	}
	pixels, err := f.Image()
	f.requireNoError(err)
	if coverage := (testImage{pixels}).sumPixels()[0] / (imageSize * imageSize); coverage < 0.25 {
		f.Errorf("the model covers %v of the image, expected at least 0.25", coverage)
	}
}

func checkNilImage(f *renderFixture) {
	f.renderImage()
	if _, err := f.Renderer().PollImage(nil); err == nil || !strings.Contains(err.Error(), "picture is nil") {
		f.Errorf("PollImage(nil) returned %v, expected an error that names the argument", err)
	}
}
