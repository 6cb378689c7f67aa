package render_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestBlendOrder(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"two quads in a primitive": checkQuadOrder,
		"many triangles":           checkOrderOfManyTriangles,
		"skinned triangles":        checkSkinnedTriangleOrder,
		"two points":               checkPointOrder,
		"many points":              checkOrderOfManyPoints,
		"sides of points":          checkOrderOfPointSides,
		"simplified points":        checkOrderOfSimplifiedPoints,
		"two cameras":              checkOrderForTwoCameras,
		"static frame":             checkSortedStaticFrame,
	})
}

// A layer is a square of side 1 that faces +Z.
type layer struct {
	center, color vec
}

// newLayers returns one double-sided, unlit and blended primitive.
func newLayers(alpha float32, layers ...layer) *asset.Geometry {
	g := &asset.Geometry{Material: asset.NewMaterial()}
	g.Material.AlphaMode, g.Material.BaseColor[3], g.Material.Unlit, g.Material.DoubleSided = asset.AlphaBlend, alpha, true, true
	for _, each := range layers {
		square := newRectangle(-0.5, -0.5, 0.5, 0.5, white)
		for _, index := range square.Indices {
			g.Indices = append(g.Indices, index+uint32(len(g.Positions)))
		}
		for _, position := range square.Positions {
			g.Positions, g.Colors = append(g.Positions, position.Add(each.center)), append(g.Colors, each.color.Vec4(1))
		}
	}
	return g
}

func (f *renderFixture) startLayerDomain(model *asset.Model, layers ...layer) item {
	var positions, colors []vec
	for _, each := range layers {
		positions, colors = append(positions, each.center), append(colors, each.color)
	}
	return f.startDomain(newDomain(newPointsGraph(positions, colors), model))
}

const nearlyOpaque = 250.0 / 255

// expectNearLayerOnTop looks at a green layer at z = -2 and a red one at z = -3, from each side.
func (f *renderFixture) expectNearLayerOnTop(label string, items ...item) {
	f.Helper()
	const behind = nearlyOpaque * (1 - nearlyOpaque)
	for _, height := range []float32{0, 2} {
		f.setOrthographic(height)
		f.cameraTransform = components.Transform{}
		f.expectPixel(label+", from the front", f.renderImage(items...), centerPixel, centerPixel, vec{behind, nearlyOpaque, 0})
		f.cameraTransform = components.LookAt(vec{0, 0, -5}, vec{})
		f.expectPixel(label+", from behind", f.renderImage(items...), centerPixel, centerPixel, vec{nearlyOpaque, behind, 0})
	}
}

var nearGreen, farRed = layer{vec{0, 0, -2}, green}, layer{vec{0, 0, -3}, red}

func checkQuadOrder(f *renderFixture) {
	f.expectNearLayerOnTop("near first", newMesh(f.createModel(newLayers(nearlyOpaque, nearGreen, farRed)), nil, nil))
	f.expectNearLayerOnTop("far first", newMesh(f.createModel(newLayers(nearlyOpaque, farRed, nearGreen)), nil, nil))
	rotated := f.createModel(newLayers(nearlyOpaque, layer{vec{}, green}, layer{vec{0, 0, 1}, red}))
	f.expectNearLayerOnTop("rotated", newMesh(rotated, withRotation(newTransform(0, 0, -2), 180, yAxis), nil))
}

func checkPointOrder(f *renderFixture) {
	model := f.createModel(newLayers(nearlyOpaque, layer{color: white}))
	f.expectNearLayerOnTop("near first", f.startLayerDomain(model, nearGreen, farRed))
	f.expectNearLayerOnTop("far first", f.startLayerDomain(model, farRed, nearGreen))
}

// newShuffledLayers returns layers at distinct depths in a random order, and the same from far to near.
func newShuffledLayers(count int, spread float32) (shuffled, sorted []layer) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		center := vec{spread * (random.Float32() - 0.5), spread * (random.Float32() - 0.5), -40 + 30*float32(i)/float32(count)}
		sorted = append(sorted, layer{center, vec{random.Float32(), random.Float32(), random.Float32()}})
	}
	shuffled = slices.Clone(sorted)
	random.Shuffle(count, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	return shuffled, sorted
}

// renderLayersAsEntities gives the reference image, since entities are sorted on the CPU.
func (f *renderFixture) renderLayersAsEntities(layers []layer, offsets ...vec) testImage {
	model := f.createModel(newLayers(0.5, layer{color: white}))
	var items []item
	for _, offset := range offsets {
		for _, each := range layers {
			items = append(items, newMesh(model, newTransform(each.center.Add(offset).Elem()), newColorMaterial(each.color)))
		}
	}
	return f.renderImage(items...)
}

// checkOrderOfManyTriangles has several workgroups of triangles, in instances that share one sort.
func checkOrderOfManyTriangles(f *renderFixture) {
	f.setOrthographic(24)
	f.environment().LODError = components.Float(0)
	shuffled, sorted := newShuffledLayers(701, 8)
	model, offsets := f.createModel(newLayers(0.5, shuffled...)), []vec{{-6, -6, 0}, {6, -6, -1}, {0, 6, 1}}
	var items []item
	for _, offset := range offsets {
		items = append(items, newMesh(model, newTransform(offset.Elem()), nil))
	}
	f.expectSimilar("shuffled triangles", f.renderImage(items...), f.renderLayersAsEntities(sorted, offsets...), 2, 0.005)
}

// checkOrderOfManyPoints has more blocks than a workgroup has invocations, and some points outside the view.
func checkOrderOfManyPoints(f *renderFixture) {
	f.setOrthographic(48)
	shuffled, sorted := newShuffledLayers(12001, 52)
	domain := f.startLayerDomain(f.createModel(newLayers(0.5, layer{color: white})), shuffled...)
	f.expectSimilar("shuffled points", f.renderImage(domain), f.renderLayersAsEntities(sorted, vec{}), 2, 0.005)
}

// checkSkinnedTriangleOrder moves the green layer through the red one at 1 m/s, while the camera and the entity are still.
func checkSkinnedTriangleOrder(f *renderFixture) {
	g := newLayers(nearlyOpaque, nearGreen, farRed)
	g.Joints, g.Weights = []uint16{0, 0, 0, 0, 1, 1, 1, 1}, slices.Repeat([]float32{1}, 8)
	model, err := asset.NewModel(&asset.Source{
		Nodes: []asset.SourceNode{
			{Node: asset.NewNode("moving", -1)}, {Node: asset.NewNode("still", -1)},
			{Node: asset.NewNode("skin", -1), Mesh: []*asset.Geometry{g}, Skin: &asset.Skin{Joints: []int{0, 1}}},
		},
		Clips: []*asset.Clip{{Tracks: []asset.Track{{Path: asset.Translation, Times: []float32{0, 4}, Values: []float32{0, 0, 0, 0, 0, -4}}}}},
	})
	f.requireNoError(err)
	const behind = nearlyOpaque * (1 - nearlyOpaque)
	for time, expected := range map[float64]vec{0.5: {behind, nearlyOpaque, 0}, 1.5: {nearlyOpaque, behind, 0}} {
		f.expectPixel(fmt.Sprint("at ", time, " s"), f.renderImage(withAnimationTime(newMesh(model, nil, nil), time)), centerPixel, centerPixel, expected)
	}
}

// checkOrderOfPointSides expects both sides of the near box over both sides of the far one.
func checkOrderOfPointSides(f *renderFixture) {
	domain := f.startLayerDomain(asset.Box(0.5, 0.5, 0.5), nearGreen, farRed)
	domain.Material = &components.Material{Color: components.Some(white.Vec4(0.5)), AlphaMode: components.AlphaBlend}
	f.expectPixel("two boxes", f.renderImage(domain), centerPixel, centerPixel, vec{0.75 * 0.25, 0.75, 0})
}

// checkOrderOfSimplifiedPoints has too few triangles for levels by point, so the whole domain is drawn at one simplified level.
func checkOrderOfSimplifiedPoints(f *renderFixture) {
	domain := f.startLayerDomain(f.createModel(newBall(vec{}, 0.45, white)), nearGreen, farRed)
	domain.Material = newUnlitMaterial(white, 0.5, components.AlphaBlend)
	f.setOrthographic(8)
	_, fullCount := f.renderAndCount(0, domain)
	p, count := f.renderAndCount(2, domain)
	if f.expectPixel("two balls", p, centerPixel, centerPixel, vec{0.25, 0.5, 0}); count >= fullCount {
		f.Errorf("%d triangles were drawn, expected fewer than %d", count, fullCount)
	}
}

// checkOrderForTwoCameras splits the image between cameras on opposite sides of the layers.
func checkOrderForTwoCameras(f *renderFixture) {
	const behind = nearlyOpaque * (1 - nearlyOpaque)
	f.camera.Viewport = newViewport(0, 0, 0.5, 1)
	eye := components.LookAt(vec{0, 0, -5}, vec{})
	second := item{Transform: &eye, Camera: &components.Camera{Viewport: newViewport(0.5, 0, 0.5, 1)}}
	for name, object := range map[string]item{
		"domain": f.startLayerDomain(f.createModel(newLayers(nearlyOpaque, layer{color: white})), nearGreen, farRed),
		"mesh":   newMesh(f.createModel(newLayers(nearlyOpaque, nearGreen, farRed)), nil, nil),
	} {
		p := f.renderImage(second, object)
		f.expectPixel(name+", from the front", p, imageSize/4, centerPixel, vec{behind, nearlyOpaque, 0})
		f.expectPixel(name+", from behind", p, imageSize*3/4, centerPixel, vec{nearlyOpaque, behind, 0})
	}
}

func checkSortedStaticFrame(f *renderFixture) {
	domain := f.startLayerDomain(f.createModel(newLayers(0.5, layer{color: white})), nearGreen, farRed)
	items := []item{domain, newMesh(f.createModel(newLayers(0.5, nearGreen, farRed)), newTransform(0.5, 0, 0), nil)}
	first := f.renderImage(items...)
	f.expectSimilar("the same frame again", first, f.renderImage(items...), 0, 0)
	if uploaded := f.Renderer().Stats().UploadedBytes; uploaded != 0 {
		f.Errorf("UploadedBytes is %d, expected 0", uploaded)
	}
	renderMovedFrame := func() {
		f.cameraTransform.Position[2] += 0.001
		f.requireNoError(f.runFrame(0, items...))
	}
	for range 8 {
		renderMovedFrame()
	}
	if count := testing.AllocsPerRun(20, renderMovedFrame); count != 0 {
		f.Errorf("a frame that sorts makes %v allocations, expected 0", count)
	}
}
