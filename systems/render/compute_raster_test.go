package render_test

import (
	"image/color"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

// The expected images in these tests are those of the GPU's own rasterizer.

// rasterFieldSide is the side of a square of balls with enough triangles for the compute rasterizer.
const rasterFieldSide = 64

func TestComputeRaster(t *testing.T) {
	runRenderTestsOn(t, gputest.OpenDevice(t, gpu.Options{}), map[string]func(*renderFixture){
		"it covers the same samples":            checkRasterCoverage,
		"it shades materials and lights":        checkRasterShading,
		"it casts the same shadows":             checkRasterShadows,
		"it draws animated entities":            checkRasterAnimation,
		"it draws domains":                      checkRasterDomains,
		"it draws a pose for each point":        checkRasterPointPoses,
		"later passes see its depth":            checkRasterDepth,
		"it leaves other parts to the GPU":      checkRasterFallback,
		"a frame does not depend on the last":   checkRasterHistory,
		"a steady frame has no per-frame costs": checkRasterCost,
		"a trial selects a rasterizer":          checkRasterTrial,
	})
}

// setRasterView shows part of a field, in an image that is not a whole number of tiles.
func (f *renderFixture) setRasterView() (ground item) {
	f.Renderer().Resize(250, 170)
	f.Renderer().UseComputeRaster(true)
	ground = f.setSunlitView(vec{3, 14, 22})
	f.environment().LODError, f.environment().ShadowDistance, f.camera.Far = components.Float(0.125), components.Float(300), 60
	return ground
}

// newBallField returns entities with varied colors, rotations and scales. Some are mirrored, and some cross the ground.
func newBallField(model *asset.Model) (items []item) {
	for i := range rasterFieldSide * rasterFieldSide {
		vary := func(step float32) float32 { return float32(math.Mod(float64(float32(i)*step), 1)) }
		transform := newTransform(2*float32(i%rasterFieldSide-rasterFieldSide/2), 1.5*vary(0.47)-1, 2*float32(i/rasterFieldSide-rasterFieldSide/2))
		withScale(withRotation(transform, 360*vary(0.618), vec{0.6, 0.8, 0}), (0.5+vary(0.41))*float32(1-2*(i%3/2)), 0.5+vary(0.73), 1)
		items = append(items, newMesh(model, transform, newColorMaterial(vec{0.2 + 0.8*vary(0.37), 0.2 + 0.8*vary(0.59), 0.5})))
	}
	return items
}

// newTexturedBall returns newBall with UVs and vertex colors.
func newTexturedBall(center vec, radius float32) *asset.Geometry {
	g := newBall(center, radius, white)
	for _, normal := range g.Normals {
		g.UVs, g.Colors = append(g.UVs, mgl32.Vec2{normal[0], normal[1] + normal[2]}), append(g.Colors, mgl32.Vec4{0.7 + 0.3*normal[0], 1, 0.7 + 0.3*normal[2], 1})
	}
	return g
}

// A rasterCount is the clusters that the compute rasterizer had in a frame.
type rasterCount struct{ camera, shadows int }

// renderBothWays returns the images of the compute rasterizer and of the GPU's.
func (f *renderFixture) renderBothWays(items ...item) (actual, expected testImage, count rasterCount) {
	f.Helper()
	f.Renderer().UseComputeRaster(false)
	expected = f.renderImage(items...)
	f.Renderer().UseComputeRaster(true)
	// A frame without shadows discards those that are cached.
	environment := *f.environment()
	f.environment().NoShadows = true
	f.requireNoError(f.runFrame(0, items...))
	*f.environment() = environment
	actual = f.renderImage(items...)
	var err error
	count.camera, count.shadows, err = f.Renderer().CountRasterItems()
	f.requireNoError(err)
	return actual, expected, count
}

// expectRasterized checks that the compute rasterizer drew for the camera, and that at most maxFraction of the pixels differ by over tolerance.
func (f *renderFixture) expectRasterized(label string, tolerance int, maxFraction float64, items ...item) testImage {
	f.Helper()
	actual, expected, count := f.renderBothWays(items...)
	if count.camera == 0 {
		f.Errorf("%s: the compute rasterizer drew nothing", label)
	}
	f.Logf("%s: %+v, and %.3f%% of the pixels differ", label, count, 100*actual.measureDifference(expected, tolerance))
	f.expectSimilar(label, actual, expected, tolerance, maxFraction)
	return actual
}

// expectSameShading allows for where in a pixel each rasterizer takes the normal, which WebGPU does not specify.
func (f *renderFixture) expectSameShading(label string, items ...item) testImage {
	f.Helper()
	return f.expectRasterized(label, 16, 0.005, items...)
}

func checkRasterCoverage(f *renderFixture) {
	ground := f.setRasterView()
	*f.environment() = uniformEnvironment
	f.environment().LODError = components.Float(0.125)
	// A bowl shows whether its back faces are culled.
	bowl, doubleSided := newBall(vec{}, 0.8, white), newBall(vec{0, 0.3, 0}, 0.5, red)
	bowl.Indices, doubleSided.Indices, doubleSided.Material.DoubleSided = bowl.Indices[len(bowl.Indices)/4:], doubleSided.Indices[:len(doubleSided.Indices)/2], true
	items := append(newBallField(f.createModel(bowl, doubleSided)), ground, newMesh(asset.Box(3, 30, 3), newTransform(0, 0, 0), newColorMaterial(green)))
	// Each surface has one color, so a pixel differs only if a vertex is rounded to the other side of a sample.
	f.expectRasterized("perspective", 2, 0.002, items...)
	f.setOrthographic(40)
	f.camera.Near = 15
	f.expectRasterized("orthographic, cut by the near and far planes", 2, 0.002, items...)
}

func checkRasterShading(f *renderFixture) {
	ground := f.setRasterView()
	plain, mapped := newTexturedBall(vec{0.6, 0, 0}, 0.5), newTexturedBall(vec{}, 0.8)
	lamp := item{Transform: newTransform(0, 4, 5), Light: &components.Light{Kind: asset.PointLight, Intensity: 200, Range: 20}}
	bare := f.expectSameShading("vertex colors", append(newBallField(f.createModel(plain, newTexturedBall(vec{}, 0.8))), ground)...)
	mapped.Material.BaseColorMap = newRowTexture(color.NRGBA{255, 60, 60, 255}, color.NRGBA{255, 255, 255, 255})
	mapped.Material.NormalMap = newRowTexture(color.NRGBA{200, 128, 230, 255})
	mapped.Material.EmissiveMap, mapped.Material.Emissive = newRowTexture(color.NRGBA{0, 0, 90, 255}), white
	mapped.Material.Roughness = 0.5
	items := append(newBallField(f.createModel(plain, mapped)), ground)
	textured := f.expectSameShading("maps", items...)
	f.expectDifferent("maps", textured, bare, 16, 0.1)
	f.expectDifferent("a point light", f.expectSameShading("a point light", append(items, lamp)...), textured, 16, 0.05)
}

func checkRasterShadows(f *renderFixture) {
	ground := f.setRasterView()
	// The camera is below the balls, and sees only their shadows.
	f.cameraTransform, ground.Transform = components.LookAt(vec{0, -6, 20}, vec{0, -20, 8}), newTransform(0, -20, 0)
	f.environment().LODError = components.Float(0.01)
	items := append(newBallField(f.createModel(newBall(vec{}, 0.6, white))), ground, newDirectionalLight(vec{0.2, -1, 0.1}, 3))
	actual, expected, count := f.renderBothWays(items...)
	if count.camera != 0 || count.shadows == 0 {
		f.Errorf("the compute rasterizer had %+v clusters, expected some for the shadows alone", count)
	}
	f.expectSimilar("shadows", actual, expected, 2, 0.002)
	f.environment().NoShadows = true
	f.expectDifferent("no shadows", actual, f.renderImage(items...), 16, 0.1)
}

func checkRasterAnimation(f *renderFixture) {
	ground := f.setRasterView()
	f.environment().LODError = components.Float(0.05)
	items := newBallField(f.createSkinnedModel(newBall(vec{}, 0.7, white)))
	rest := f.expectSameShading("at rest", append(items, ground)...)
	for i := range items {
		items[i] = withAnimationTime(items[i], float64(i%7)/4)
	}
	f.expectDifferent("posed", f.expectSameShading("posed", append(items, ground)...), rest, 16, 0.1)
}

func checkRasterDomains(f *renderFixture) {
	ground := f.setRasterView()
	mapped := newTexturedBall(vec{0, 0.6, 0}, 0.4)
	mapped.Material.BaseColorMap = newRowTexture(color.NRGBA{255, 60, 60, 255}, color.NRGBA{255, 255, 255, 255})
	model, err := asset.NewModel(&asset.Source{Nodes: []asset.SourceNode{
		{Node: asset.NewNode("body", -1), Mesh: []*asset.Geometry{newBall(vec{}, 0.6, white)}},
		{Node: asset.NewNode("head", -1), Mesh: []*asset.Geometry{mapped}},
	}})
	f.requireNoError(err)
	domain := f.startDomain(newDomain(f.newDriftingField(rasterFieldSide, 2), model))
	whole := f.expectSameShading("two parts", domain, ground)
	domain.Mesh.Parts = []components.Part{{Name: "head", Material: &components.Material{Color: components.Some(blue.Vec4(1)), AlphaMode: components.AlphaMask}}}
	f.expectDifferent("masked", f.expectSameShading("a masked part, which the GPU draws", domain, ground), whole, 16, 0.03)
	domain.Mesh.Parts, domain.Transform = []components.Part{{Name: "head", Hidden: true}}, withScale(newTransform(0, 0, 0), -1, 1, 1)
	f.expectDifferent("mirrored", f.expectSameShading("mirrored, with a hidden part", domain, ground), whole, 16, 0.1)

	domain = f.startDomain(newDomain(newField(rasterFieldSide, 2), f.createSkinnedModel(newBall(vec{}, 0.6, red))))
	rest := f.expectSameShading("an Animator at rest", withAnimationTime(domain, 0), ground)
	f.expectDifferent("posed", f.expectSameShading("an Animator", withAnimationTime(domain, 0.8), ground), rest, 16, 0.1)
	domain.Mesh.Model = model
	f.expectSameShading("a rigid model in place of a skinned one", domain, ground)
}

func checkRasterPointPoses(f *renderFixture) {
	ground, figure := f.setRasterView(), f.loadCharacter(character.File)
	meshes := []components.Mesh{{Model: figure}, {Model: figure, Parts: []components.Part{{Name: "Shirt", Material: newColorMaterial(blue)}}}}
	var points []posedPoint
	for i := range 20 * 20 {
		points = append(points, posedPoint{vec{float32(i%20)*1.5 - 15, -1, 10 - float32(i/20)*1.5}, float32(i % 5), 0.37 * float32(i), float32(i / 3 % 2)})
	}
	f.expectSameShading("two variants", f.startDomain(newVariantDomain(newPosedGraph(points...), meshes...)), ground)
}

func checkRasterDepth(f *renderFixture) {
	ground := f.setRasterView()
	items := append(newBallField(f.createModel(newBall(vec{}, 0.8, white))), ground)
	without := f.renderImage(items...)
	// The balls cross this plane, and those above it hide it. A pixel has one depth for all of their samples, so it may differ along that line.
	translucent := &components.Material{Color: components.Some(mgl32.Vec4{1, 0, 0, 0.7}), AlphaMode: components.AlphaBlend, NoShadow: true}
	blended := f.expectRasterized("a blended plane", 48, 0.01, append(items, newMesh(asset.Plane(400, 400), newTransform(0, -0.6, 0), translucent))...)
	f.expectDifferent("a blended plane", blended, without, 48, 0.1)
}

func checkRasterFallback(f *renderFixture) {
	ground := f.setRasterView()
	items := newBallField(f.createModel(newBall(vec{}, 0.8, white)))
	for label, material := range map[string]*components.Material{
		"outlined": newOutlineMaterial(1, red), "masked": {AlphaMode: components.AlphaMask}, "fading": {Fade: 0.5},
	} {
		for i := range items {
			items[i].Material = material
		}
		actual, expected, count := f.renderBothWays(append(items, ground)...)
		if f.expectSimilar(label, actual, expected, 0, 0); count != (rasterCount{}) {
			f.Errorf("%s: the compute rasterizer had %+v clusters, expected none", label, count)
		}
	}
	for i := range items {
		items[i].Material = []*components.Material{newOutlineMaterial(1, red), nil}[min(i%50, 1)]
	}
	f.expectSameShading("a few outlines", append(items, ground)...)
	decal := newBall(vec{}, 0.8, red)
	decal.Material.AlphaMode, decal.Material.BaseColor[3] = asset.AlphaBlend, 0.7
	actual, expected, _ := f.renderBothWays(append(newBallField(f.createModel(newBall(vec{}, 0.8, white), decal)), ground)...)
	f.expectSimilar("a coplanar blended part", actual, expected, 0, 0)
}

func checkRasterHistory(f *renderFixture) {
	ground, model := f.setRasterView(), f.createModel(newBall(vec{}, 0.8, white), newBall(vec{}, 0.8, green))
	// The two domains coincide, as do the two parts, so every sample of theirs is a tie.
	first, second := newDomain(newField(rasterFieldSide*3/4, 2), model), newDomain(newField(rasterFieldSide*3/4, 2), model)
	second.ID, second.Material = 2, newColorMaterial(red)
	f.environment().LODError, f.environment().ShadowDistance, f.camera.Far = components.Float(0), components.Float(30), 30
	expected, eye := f.renderImage(first, second, ground), f.cameraTransform
	f.expectSimilar("the first domain wins", expected, f.expectSameShading("one domain", first, ground), 2, 0)
	f.cameraTransform = components.LookAt(vec{-9, 12, -14}, vec{})
	f.expectDifferent("another view", f.renderImage(first, second, ground), expected, 16, 0.1)
	groupCount := f.Device().Stats().Live.BindGroups
	f.Renderer().Resize(170, 240)
	f.requireNoError(f.runFrame(0, first, second, ground))
	if count := f.Device().Stats().Live.BindGroups; count > groupCount {
		f.Errorf("%d bind groups are live after a resize, expected at most the %d from before, since they keep their buffers", count, groupCount)
	}
	f.Renderer().Resize(250, 170)
	f.cameraTransform = eye
	f.expectSimilar("the first view again", f.renderImage(first, second, ground), expected, 0, 0)
}

func checkRasterCost(f *renderFixture) {
	ground, model := f.setRasterView(), f.createModel(newBall(vec{}, 0.8, white))
	items := append(newBallField(model), ground, newDomain(newField(rasterFieldSide, 2), model))
	f.expectSameShading("entities and a domain", items...)
	runFrame := func() { f.requireNoError(f.runFrame(0, items...)) }
	runFrame()
	if allocations := testing.AllocsPerRun(3, runFrame); allocations > 0 || f.Renderer().Stats().UploadedBytes > 0 {
		f.Errorf("a frame made %v allocations and uploaded %d bytes, expected none", allocations, f.Renderer().Stats().UploadedBytes)
	}
}

func checkRasterTrial(f *renderFixture) {
	ground := f.setRasterView()
	items := append(newBallField(f.createModel(newBall(vec{}, 0.8, white))), ground)
	_, expected, _ := f.renderBothWays(items...)
	isDone := f.Renderer().StartRasterTrial()
	for range 20 {
		f.expectSimilar("during the trial", f.renderImage(items...), expected, 16, 0.005)
		if done, usesCompute := isDone(); done {
			f.Logf("the compute rasterizer was quicker: %v", usesCompute)
			if passes := f.Renderer().Stats().Passes; passes != nil {
				f.Errorf("Stats.Passes is %v, expected none without Options.Profile", passes)
			}
			return
		}
	}
	f.Error("the trial did not end in 20 frames")
}

func TestComputeRasterNeedsMoreThanTheDefaultLimits(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){"the GPU draws it all": func(f *renderFixture) {
		ground := f.setRasterView()
		actual, expected, count := f.renderBothWays(append(newBallField(f.createModel(newBall(vec{}, 0.8, white))), ground)...)
		if f.expectSimilar("the default limits", actual, expected, 0, 0); count != (rasterCount{}) {
			f.Errorf("the compute rasterizer had %+v clusters, expected none", count)
		}
	}})
}
