package render_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

type (
	vec   = mgl32.Vec3
	item  = sinew.Item
	glass = components.Glass
)

const imageSize = 96

var (
	white, black     = vec{1, 1, 1}, vec{}
	red, green, blue = vec{1, 0, 0}, vec{0, 1, 0}, vec{0, 0, 1}
	xAxis, yAxis     = vec{1, 0, 0}, vec{0, 1, 0}

	// uniformEnvironment renders every Lambertian surface at its albedo, against a black background.
	uniformEnvironment = components.Environment{Sky: components.Some(newUniformSky(white)), Ambient: components.Float(1), NoSun: true, Background: components.Some(black), NoShadows: true, NoToneMap: true}
)

func newUniformSky(c vec) components.Sky { return components.Sky{Zenith: c, Horizon: c, Ground: c} }

// A renderFixture renders test images. Its default camera is at the origin and faces -Z.
type renderFixture struct {
	*testing.T
	*sinew.Engine
	cameraTransform components.Transform
	camera          components.Camera
}

// runRenderTests runs tests on one engine, because creating its pipelines takes longer than any of the tests.
func runRenderTests(t *testing.T, tests map[string]func(*renderFixture)) {
	runRenderTestsOn(t, gputest.Device(t), tests)
}

func runRenderTestsOn(t *testing.T, device *gpu.Device, tests map[string]func(*renderFixture)) {
	engine, err := sinew.New(sinew.Options{Device: device, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	var names []string
	for name := range tests {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			engine.Renderer().Environment = uniformEnvironment
			engine.Renderer().Resize(imageSize, imageSize)
			tests[name](&renderFixture{T: t, Engine: engine})
		})
	}
}

func (f *renderFixture) requireNoError(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f *renderFixture) environment() *components.Environment { return &f.Renderer().Environment }

func (f *renderFixture) runFrame(seconds float64, items ...item) error {
	f.Add(item{Transform: &f.cameraTransform, Camera: &f.camera})
	for _, it := range items {
		f.Add(it)
	}
	return f.Frame(seconds)
}

func (f *renderFixture) renderImage(items ...item) testImage {
	f.Helper()
	f.requireNoError(f.runFrame(0, items...))
	pixels, err := f.Image()
	f.requireNoError(err)
	return testImage{pixels}
}

// setOrthographic switches to an orthographic camera whose view is height metres high. 0 restores perspective.
func (f *renderFixture) setOrthographic(height float32) { f.camera.Height = height }

// expectPixel checks the linear color of pixel (x, y).
func (f *renderFixture) expectPixel(label string, p testImage, x, y int, expected vec) {
	if f.Helper(); maxDifference(p.getPixel(x, y), expected) > 0.012 {
		f.Errorf("%s: pixel (%d, %d) is %.3f, expected %.3f", label, x, y, p.getPixel(x, y), expected)
	}
}

// expectSimilar checks that at most maxFraction of the pixels differ by more than tolerance, in 8-bit levels.
func (f *renderFixture) expectSimilar(label string, a, b testImage, tolerance int, maxFraction float64) {
	if f.Helper(); a.measureDifference(b, tolerance) > maxFraction {
		f.Errorf("%s: %.2f%% of the pixels differ by more than %d, expected at most %.2f%%", label, 100*a.measureDifference(b, tolerance), tolerance, 100*maxFraction)
	}
}

func (f *renderFixture) expectDifferent(label string, a, b testImage, tolerance int, minFraction float64) {
	if f.Helper(); a.measureDifference(b, tolerance) < minFraction {
		f.Errorf("%s: %.2f%% of the pixels differ by more than %d, expected at least %.2f%%", label, 100*a.measureDifference(b, tolerance), tolerance, 100*minFraction)
	}
}

type testImage struct{ *image.RGBA }

// getPixel returns the linear color of a pixel, decoded by IEC 61966-2-1.
func (p testImage) getPixel(x, y int) (linear vec) {
	for i, level := range p.Pix[p.PixOffset(x, y):][:3] {
		if v := float64(level) / 255; v <= 0.04045 {
			linear[i] = float32(v / 12.92)
		} else {
			linear[i] = float32(math.Pow((v+0.055)/1.055, 2.4))
		}
	}
	return linear
}

func (p testImage) crop(x0, y0, x1, y1 int) testImage {
	return testImage{p.SubImage(image.Rect(x0, y0, x1, y1)).(*image.RGBA)}
}

func (p testImage) forEachPixel(visit func(x, y int)) {
	for y := p.Rect.Min.Y; y < p.Rect.Max.Y; y++ {
		for x := p.Rect.Min.X; x < p.Rect.Max.X; x++ {
			visit(x, y)
		}
	}
}

// measureDifference returns the fraction of pixels that differ by more than tolerance. Both images must have the same size.
func (p testImage) measureDifference(other testImage, tolerance int) (fraction float64) {
	shift := other.Rect.Min.Sub(p.Rect.Min)
	p.forEachPixel(func(x, y int) {
		a, b := p.Pix[p.PixOffset(x, y):], other.Pix[other.PixOffset(x+shift.X, y+shift.Y):]
		for i := range 4 {
			if max(int(a[i])-int(b[i]), int(b[i])-int(a[i])) > tolerance {
				fraction++
				return
			}
		}
	})
	return fraction / float64(p.Rect.Dx()*p.Rect.Dy())
}

func (p testImage) sumPixels() (total vec) {
	p.forEachPixel(func(x, y int) { total = total.Add(p.getPixel(x, y)) })
	return total
}

func maxDifference(a, b vec) float32 {
	d := a.Sub(b)
	return max(mgl32.Abs(d[0]), mgl32.Abs(d[1]), mgl32.Abs(d[2]))
}

func newTransform(x, y, z float32) *components.Transform {
	return &components.Transform{Position: vec{x, y, z}}
}

func withRotation(t *components.Transform, degrees float32, axis vec) *components.Transform {
	t.Rotation = mgl32.QuatRotate(mgl32.DegToRad(degrees), axis)
	return t
}

func withScale(t *components.Transform, x, y, z float32) *components.Transform {
	t.Scale = components.Some(vec{x, y, z})
	return t
}

func newColorMaterial(c vec) *components.Material {
	return &components.Material{Color: components.Some(c.Vec4(1))}
}

func newGlassMaterial(g glass) *components.Material {
	return &components.Material{Shader: components.ShaderGlass, Glass: g}
}

func newMesh(model *asset.Model, t *components.Transform, m *components.Material) item {
	return item{Mesh: &components.Mesh{Model: model}, Transform: t, Material: m}
}

func newShape(s components.Shape, t *components.Transform, m *components.Material) item {
	return item{Shape: &s, Transform: t, Material: m}
}

// A solidFactory creates the same solid either as a mesh or as a shape.
type solidFactory struct {
	newSphere func(radius float32, t *components.Transform, m *components.Material) item
	newBox    func(size vec, t *components.Transform, m *components.Material) item
}

var (
	meshFactory = solidFactory{
		func(radius float32, t *components.Transform, m *components.Material) item {
			return newMesh(asset.Sphere(radius), t, m)
		},
		func(size vec, t *components.Transform, m *components.Material) item {
			return newMesh(asset.Box(size.Elem()), t, m)
		},
	}
	shapeFactory = solidFactory{
		func(radius float32, t *components.Transform, m *components.Material) item {
			return newShape(components.Shape{Radius: components.Float(radius)}, t, m)
		},
		func(size vec, t *components.Transform, m *components.Material) item {
			return newShape(components.Shape{Kind: components.Box, Size: components.Some(size)}, t, m)
		},
	}
)

// newRectangle returns a rectangle that faces +Z.
func newRectangle(left, bottom, right, top float32, color vec) *asset.Geometry {
	material := asset.NewMaterial()
	material.BaseColor = color.Vec4(1)
	return &asset.Geometry{
		Positions: []vec{{left, bottom, 0}, {right, bottom, 0}, {right, top, 0}, {left, top, 0}},
		Normals:   slices.Repeat([]vec{{0, 0, 1}}, 4),
		UVs:       []mgl32.Vec2{{0, 1}, {1, 1}, {1, 0}, {0, 0}},
		Indices:   []uint32{0, 1, 2, 0, 2, 3},
		Material:  material,
	}
}

func (f *renderFixture) createModel(geometry ...*asset.Geometry) *asset.Model {
	f.Helper()
	model, err := asset.FromGeometry(geometry...)
	f.requireNoError(err)
	return model
}

// createStripes returns a wall of alternating vertical stripes. The one from x = 0 to width is white, and the next is black.
func (f *renderFixture) createStripes(width float32) *asset.Model {
	var rectangles []*asset.Geometry
	for i := -24; i < 24; i++ {
		rectangles = append(rectangles, newRectangle(float32(i)*width, -24*width, float32(i+1)*width, 24*width, [2]vec{white, black}[i&1]))
	}
	return f.createModel(rectangles...)
}

// createSkinnedModel skins g to one joint, which its clip translates along X at 1 m/s.
func (f *renderFixture) createSkinnedModel(g *asset.Geometry) *asset.Model {
	g.Joints, g.Weights = make([]uint16, len(g.Positions)), slices.Repeat([]float32{1}, len(g.Positions))
	model, err := asset.NewModel(&asset.Source{
		Nodes: []asset.SourceNode{
			{Node: asset.NewNode("joint", -1)},
			{Node: asset.NewNode("skin", -1), Mesh: []*asset.Geometry{g}, Skin: &asset.Skin{Joints: []int{0}}},
		},
		Clips: []*asset.Clip{{Tracks: []asset.Track{{Path: asset.Translation, Times: []float32{0, 128}, Values: []float32{0, 0, 0, 128, 0, 0}}}}},
	})
	f.requireNoError(err)
	return model
}

func withAnimationTime(it item, time float64) item {
	it.Animator = &components.Animator{Time: time}
	return it
}

func newDirectionalLight(direction vec, intensity float32) item {
	t := components.LookAt(vec{}, direction)
	return item{Transform: &t, Light: &components.Light{Intensity: intensity}}
}

// getFocalLength returns the default camera's focal length, in pixels, for an image of the given height.
func getFocalLength(height int) float64 { return float64(height) / 2 / math.Tan(math.Pi/8) }
