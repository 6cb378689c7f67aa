package render_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

// The expected values follow from each Khronos sample's factors and from its description.
func TestKhronosSamples(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"AnimatedColorsCube":     checkAnimatedColorsSample,
		"AnisotropyStrengthTest": checkAnisotropySample,
		"ClearCoatTest":          checkClearcoatSample,
		"CubeVisibility":         checkCubeVisibilitySample,
		"DirectionalLight":       checkDirectionalLightSample,
		"LightVisibility":        checkLightVisibilitySample,
		"SpecularTest":           checkSpecularSample,
		"TransmissionTest":       checkTransmissionSample,
	})
}

func (f *renderFixture) loadSample(name string) item {
	model, err := loaders.GLTFFile(testenv.Shared(f, "gltf-features/"+name+".glb"))
	f.requireNoError(err)
	f.environment().LODError = components.Float(0)
	return newMesh(model, nil, nil)
}

// renderRegion renders a square of the XY plane, with its centre at (x, y) and a side of size metres.
func (f *renderFixture) renderRegion(x, y, size float32, items ...item) testImage {
	f.cameraTransform.Position = vec{x, y, 10}
	f.setOrthographic(size)
	return f.renderImage(items...)
}

// isolateNode hides every part of a sample but those of one node.
func isolateNode(sample item, name string) item {
	mesh := *sample.Mesh
	for _, part := range mesh.Model.Parts {
		if part.Name != name {
			mesh.Parts = append(mesh.Parts, components.Part{Name: part.Name, Hidden: true})
		}
	}
	sample.Mesh = &mesh
	return sample
}

// The clip gives the moving cube the colour of each fixed cube in turn.
func checkAnimatedColorsSample(f *renderFixture) {
	sample := f.loadSample("AnimatedColorsCube")
	for i, time := range []float64{0, 0.83, 1.67} {
		expected := f.renderRegion(float32(3*i-3), 0, 1, sample).getPixel(center, center)
		p := f.renderRegion(0, 3, 8, withAnimationTime(isolateNode(sample, "TestCube"), time))
		var brightest vec
		p.forEachPixel(func(x, y int) {
			if pixel := p.getPixel(x, y); pixel.Len() > brightest.Len() {
				brightest = pixel
			}
		})
		// The cube rotates, and reflects more at grazing angles.
		if expected[i] < 0.7 || maxDifference(brightest, expected) > 0.08 {
			f.Errorf("at %v s the cube is %.2f, expected %.2f", time, brightest, expected)
		}
	}
}

// Anisotropy increases with y, and stretches a highlight along one axis.
func checkAnisotropySample(f *renderFixture) {
	sample := f.loadSample("AnisotropyStrengthTest")
	f.environment().Sky = components.Some(newUniformSky(black))
	measureAspectRatio := func(y float32) float64 {
		p := f.renderRegion(-1, y, 0.8, sample, newDirectionalLight(vec{0, 0, -1}, 0.05))
		var width, height float64
		for i := range imageSize {
			width, height = width+float64(p.getPixel(i, center)[0]), height+float64(p.getPixel(center, i)[0])
		}
		return max(width/height, height/width)
	}
	if none, half, full := measureAspectRatio(0), measureAspectRatio(3), measureAspectRatio(6); !(none < 1.1 && half > 2 && full > half) {
		f.Errorf("the highlight's aspect ratios are %.2f, %.2f and %.2f at strengths 0, 0.5 and 1, expected 1, over 2, and more", none, half, full)
	}
}

// The middle column is the left one's material under a coat, which the right column shows alone.
func checkClearcoatSample(f *renderFixture) {
	sample := f.loadSample("ClearCoatTest")
	for _, y := range []float32{5.25, -1.05, -3.15, -5.25} {
		getColor := func(x float32) vec { return f.renderRegion(x, y, 0.1, sample).getPixel(center, center) }
		base, coat := getColor(-2.1), getColor(2.1)
		f.expectPixel(fmt.Sprint("the row at y = ", y), f.renderRegion(0, y, 0.1, sample), center, center, base.Mul(1-coat[0]).Add(coat))
	}
}

func checkCubeVisibilitySample(f *renderFixture) {
	sample := f.loadSample("CubeVisibility")
	for time, isBlueVisible := range map[float64]bool{0.25: true, 0.75: false} {
		p := f.renderRegion(0, 0, 8, withAnimationTime(sample, time))
		for _, y := range []int{center, center - 18, center - 36} {
			f.expectPixel("a hidden cube, or a descendant of it", p, center-18, y, black)
		}
		if middle, right := p.getPixel(center, center), p.getPixel(center+18, center); middle[1] < 0.7 || right[2] > 0.7 != isBlueVisible {
			f.Errorf("at %v s the cubes are %.2f and %.2f, expected green, and blue: %v", time, middle, right, isBlueVisible)
		}
	}
}

// The light has an intensity of 1 and points along -Z. The spheres have an albedo of 0.6.
func checkDirectionalLightSample(f *renderFixture) {
	sample := f.loadSample("DirectionalLight")
	f.environment().Sky, f.environment().NoShadows = components.Some(newUniformSky(black)), false
	radius := sample.Mesh.Model.Bounds.Max[1]
	for _, x := range []float32{-0.6, 0, 0.6} {
		p := f.renderRegion(x, 0.6*radius, 0.01, sample)
		f.expectPixel("where the cosine is 0.8", p, center, center, vec{0.9, 0.8, 0.1}.Mul(0.96*0.6*0.8/math.Pi))
	}
}

func checkLightVisibilitySample(f *renderFixture) {
	sample := f.loadSample("LightVisibility")
	f.environment().Sky = components.Some(newUniformSky(black))
	for time, isBlueVisible := range map[float64]bool{0.25: true, 0.75: false} {
		p := f.renderRegion(0, 0, 8, withAnimationTime(sample, time))
		f.expectPixel("under the hidden lights", p, center-18, center, black)
		if middle, right := p.getPixel(center, center), p.getPixel(center+18, center); middle[1] < 0.2 || right[2] > 0.2 != isBlueVisible {
			f.Errorf("at %v s the lit areas are %.2f and %.2f, expected green, and blue: %v", time, middle, right, isBlueVisible)
		}
	}
}

// Each row of factors is followed by a row of textures with the same values. The spheres are black, so they show F0.
func checkSpecularSample(f *renderFixture) {
	sample := f.loadSample("SpecularTest")
	const skyRadiance = 10
	f.environment().Sky = components.Some(newUniformSky(white.Mul(skyRadiance)))
	for row, tint := range []vec{white, white, white, white, {1, 1, 0}, {1, 1, 0}} {
		for column, factor := range []float32{0, 0.051269, 0.212231, 0.520996, 1} {
			p := f.renderRegion(0.11*float32(column)-0.115, 0.33-0.11*float32(row), 0.1, sample)
			f.expectPixel(fmt.Sprintf("row %d, column %d", row, column), p, center, center, tint.Mul(0.04*factor*skyRadiance))
		}
	}
}

// Over a white background and under a black sky, a sphere shows its base colour, through one interface, where it transmits.
func checkTransmissionSample(f *renderFixture) {
	sample := f.loadSample("TransmissionTest")
	f.environment().Sky, f.environment().Background = components.Some(newUniformSky(black)), components.Some(white)
	yellow, orange := vec{0.847, 0.871, 0.093}.Mul(0.96), vec{0.956, 0.178, 0.095}.Mul(0.96)
	for _, c := range []struct {
		name     string
		x, y     float32
		expected map[string]vec
	}{
		{"YellowTrans", -0.367, 0.126, map[string]vec{"glass": yellow}},
		{"YellowTransMetal", -0.367, -0.334, map[string]vec{"glass": yellow, "metal": black}},
		{"RedTransTexture", 0.101, 0.133, map[string]vec{"glass": orange, "opaque texels": black}},
		{"GreenMask", -0.133, 0.129, map[string]vec{"holes": white}},
	} {
		p := f.renderRegion(c.x, c.y, 0.13, isolateNode(sample, c.name))
		for label, expected := range c.expected {
			matchCount := 0
			p.forEachPixel(func(x, y int) {
				if maxDifference(p.getPixel(x, y), expected) < 0.02 {
					matchCount++
				}
			})
			if matchCount < 100 {
				f.Errorf("%s: %d pixels have the colour of its %s, %.2f, expected at least 100", c.name, matchCount, label, expected)
			}
		}
	}
}
