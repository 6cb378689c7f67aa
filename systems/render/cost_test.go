package render_test

import (
	"errors"
	"fmt"
	"image"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/scenetest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/render"
	"github.com/sinew/sinew/systems/skinning"
)

func TestFrameCost(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"cost is independent of instance count": checkCostIndependentOfCount,
		"only changes are uploaded":             checkIncrementalUploads,
		"many materials":                        checkManyMaterials,
		"static instance updates":               checkStaticInstanceUpdates,
		"assets are freed":                      checkAssetsAreFreed,
		"skipped frame and resize":              checkResize,
	})
}

func checkCostIndependentOfCount(f *renderFixture) {
	model := f.createSkinnedModel(newRectangle(0, 0, 0.01, 0.01, red))
	measure := func(count int) (draws int, allocations float64) {
		var items []item
		for i := range count {
			items = append(items, withAnimationTime(newMesh(model, newTransform(0, 0, -50), newColorMaterial(vec{float32(i), 1, 1})), float64(i)/100))
		}
		frame := func() { f.requireNoError(errors.Join(f.runFrame(0.001, items...), f.Device().Wait())) }
		for range 4 {
			frame()
		}
		allocations = testing.AllocsPerRun(10, frame)
		if stats := f.Renderer().Stats(); stats.Triangles != 2*count {
			f.Fatalf("%d instances drew %d triangles, expected %d", count, stats.Triangles, 2*count)
		}
		return f.Renderer().Stats().DrawCalls, allocations
	}
	// The larger count runs first, so that both measurements use staging memory of the same size.
	manyDraws, manyAllocations := measure(1000)
	fewDraws, fewAllocations := measure(10)
	if fewDraws != manyDraws || fewAllocations != manyAllocations && !testenv.Race {
		f.Errorf("10 instances take %d draw calls and %v allocations, and 1,000 take %d and %v, expected the same", fewDraws, fewAllocations, manyDraws, manyAllocations)
	}
	f.Logf("%d draw calls, %v allocations", manyDraws, manyAllocations)
}

func checkIncrementalUploads(f *renderFixture) {
	box := asset.Box(0.1, 0.1, 0.1)
	var items []item
	for i := range 2000 {
		items = append(items, newMesh(box, newTransform(float32(i%50)-25, float32(i/50)-20, -40), &components.Material{}))
	}
	measureUpload := func() int {
		f.Overlay().Text(0, 0, 12, nil, "static")
		f.requireNoError(f.runFrame(0, items...))
		return f.Renderer().Stats().UploadedBytes
	}
	measureUpload()
	if bytes := measureUpload(); bytes != 0 {
		f.Errorf("a static scene uploads %d bytes, expected 0", bytes)
	}
	items[1025].Transform.Position[1] += 0.1
	if bytes := measureUpload(); bytes == 0 || bytes > 100 {
		f.Errorf("moving one instance uploads %d bytes, expected 1 to 100", bytes)
	}
	items[1025].Material.Bump = 0.5
	if bytes := measureUpload(); bytes == 0 || bytes > 400 {
		f.Errorf("changing one material uploads %d bytes, expected 1 to 400", bytes)
	}
	f.cameraTransform.Position[0] = 3
	measureUpload()
	f.cameraTransform.Position[0] = 0
	if bytes := measureUpload(); bytes > 4*len(items)+400 {
		f.Errorf("moving the camera back uploads %d bytes, expected at most %d", bytes, 4*len(items)+400)
	}
}

// checkStaticInstanceUpdates applies one change at a time to static instances, which form a 12 × 12 grid of 8-pixel tiles.
func checkStaticInstanceUpdates(f *renderFixture) {
	f.setOrthographic(12)
	redTile, greenTile := f.createModel(newRectangle(0, -1, 1, 0, red)), f.createModel(newRectangle(0, -1, 0.2, 0, blue), newRectangle(0.2, -1, 1, 0, green))
	items, expected := make([]item, 144*2), make([]vec, 144)
	for i := range items {
		items[i] = newMesh(redTile, newTransform(float32(i%12-6), float32(6-i/12), -3), nil)
	}
	items[150].Material = newColorMaterial(white)
	for i := range expected {
		expected[i] = red
	}
	for step, change := range []func(){
		func() {},
		func() { items[70].Mesh.Model, expected[70] = greenTile, green }, // It has more parts, which shifts the later instance data.
		func() { items[130].Transform.Position[2], expected[130] = 5, black },
		func() { f.cameraTransform.Position[1], expected[70], expected[130] = -12, red, red },
		func() { items[150].Material.Color, expected[6] = components.Some(vec{0.5, 1, 1}.Vec4(1)), red.Mul(0.5) },
		func() {
			// The frame with this change fails before it reaches the renderer.
			items[200].Mesh.Hidden, expected[56], f.camera.FOV = true, black, -1
			if f.runFrame(0, items...) == nil {
				f.Fatal("Frame with FOV -1 succeeded, expected an error")
			}
			f.camera.FOV = 0
		},
	} {
		change()
		for range 3 {
			p := f.renderImage(items...)
			for i, color := range expected {
				f.expectPixel(fmt.Sprint("step ", step), p, i%12*8+4, i/12*8+4, color)
			}
		}
	}
}

// checkManyMaterials gives each of 576 tiles a new material in every frame, so that material slots are reused and the buffer grows.
func checkManyMaterials(f *renderFixture) {
	f.setOrthographic(24)
	f.environment().Ambient = components.Float(0)
	tile := f.createModel(newRectangle(0, -1, 1, 0, black))
	for frame := range 6 {
		getSpecular := func(i int) float32 { return float32(1+(i*7+frame*601)%4001) / 4001 }
		items := []item{newDirectionalLight(vec{0, 0, -1}, 3.14159)}
		for i := range 576 {
			items = append(items, newMesh(tile, newTransform(float32(i%24-12), float32(12-i/24), -3), &components.Material{Shader: components.ShaderPhong, Specular: components.Float(getSpecular(i))}))
		}
		p := f.renderImage(items...)
		for i := range 576 {
			f.expectPixel("tile", p, i%24*4+2, i/24*4+2, white.Mul(getSpecular(i)))
		}
	}
}

// waitUntil runs empty frames and garbage collections until done returns true. It returns false after 50 attempts.
func (f *renderFixture) waitUntil(done func() bool) bool {
	for range 50 {
		f.requireNoError(f.runFrame(0))
		runtime.GC()
		time.Sleep(time.Millisecond)
		if f.requireNoError(f.runFrame(0)); done() {
			return true
		}
	}
	return false
}

// waitForModelRelease runs enough garbage collections for the GPU resources of unreachable models to be released.
func (f *renderFixture) waitForModelRelease() {
	attemptCount := 0
	f.waitUntil(func() bool { attemptCount++; return attemptCount == 5 })
}

func checkAssetsAreFreed(f *renderFixture) {
	renderNewAssets := func() {
		f.Overlay().Image(0, 0, 9, 9, asset.NewTexture(newFourColorImage()))
		f.renderImage(newMesh(f.createTexturedModel(newFourColorImage(), asset.Sampler{}), newTransform(0, 0, -3), nil), newMesh(asset.Box(1, 1, 1), newTransform(0, 0, -3), newGlassMaterial(glass{})))
	}
	renderNewAssets()
	f.waitForModelRelease()
	before := f.Device().Stats().Live
	for range 10 {
		renderNewAssets()
	}
	if !f.waitUntil(func() bool { return f.Device().Stats().Live == before }) {
		f.Errorf("live objects are %+v, expected %+v", f.Device().Stats().Live, before)
	}
}

func checkResize(f *renderFixture) {
	it := withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-99, -99, 99, 99, red)), newTransform(0, 0, -3), nil), 1)
	for _, targetSize := range [][2]int{{80, 60}, {0, 0}, {80, 0}, {1, 1}, {3, 200}, {80, 60}} {
		f.Renderer().Resize(targetSize[0], targetSize[1])
		if targetSize[1] == 0 {
			f.requireNoError(f.runFrame(0, it))
			continue
		}
		p := f.renderImage(it, shapeFactory.newSphere(0.1, newTransform(0, 0, -1), newGlassMaterial(glass{IOR: components.Float(1.001), Roughness: components.Float(1)})))
		if p.Rect.Dx() != targetSize[0] || p.Rect.Dy() != targetSize[1] {
			f.Fatalf("the image is %v, expected %v", p.Rect, targetSize)
		}
		f.expectPixel("bottom-right pixel", p, targetSize[0]-1, targetSize[1]-1, red)
	}
	for _, width := range []int{-1, 1 << 20} {
		f.Renderer().Resize(width, 10)
		if err := f.runFrame(0, it); err == nil || !strings.Contains(err.Error(), "cannot draw") {
			f.Errorf("width %d returns %v, expected a \"cannot draw\" error", width, err)
		}
	}
}

// checkMaterialChangeCreatesNoObjects needs an engine that has never drawn glass.
func checkMaterialChangeCreatesNoObjects(f *renderFixture) {
	engine, err := sinew.New(sinew.Options{Device: f.Device(), Width: imageSize, Height: imageSize, Threads: 1})
	f.requireNoError(err)
	defer engine.Close()
	f = &renderFixture{T: f.T, Engine: engine}
	material := &components.Material{Shader: components.ShaderLambert}
	items := []item{meshFactory.newSphere(0.5, newTransform(-0.6, 0, -3), material), shapeFactory.newSphere(0.5, newTransform(0.6, 0, -3), material), newMesh(f.createStripes(0.4), newTransform(0, 0, -6), nil)}
	items = append(items, meshFactory.newBox(white.Mul(0.4), newTransform(0, 0.8, -3), material))
	f.renderImage(items...)
	previous, g := f.renderImage(items...), &material.Glass
	const firstGlassChange = 4
	for i, change := range []func(){
		func() { material.Shader = components.ShaderPBR },
		func() { material.Metallic, material.Roughness = components.Float(1), components.Float(0.3) },
		func() { material.Shader = components.ShaderPhong },
		func() {
			material.Color, material.Shininess, material.Bump = components.Some(vec{1, 0.9, 0.8}.Vec4(1)), components.Float(9), 0.5
		},
		func() { material.Shader = components.ShaderGlass },
		func() { g.IOR = components.Float(2) },
		func() { g.Dispersion = components.Float(9) },
		func() { g.Tint = components.Some(vec{0.5, 0.9, 0.9}) },
		func() { g.AbsorptionDistance = components.Float(0.5) },
		func() { g.Highlight = components.Float(9) },
		func() { g.ReflectionRoughness = components.Float(0.5) },
		func() { g.Reflection = components.Float(0.2) },
		func() { g.Grain = 1 },
		func() { g.GrainScale = components.Float(4) },
		func() { g.Walls = components.WallsThin },
		func() { g.Anisotropy = 0.5 },
		func() { g.AnisotropyDirection = yAxis },
		func() { g.Roughness = components.Float(0.5) },
		func() { material.Shader = components.ShaderLambert },
	} {
		change()
		before := f.Device().Stats().Created
		f.requireNoError(f.runFrame(0, items...))
		if after := f.Device().Stats().Created; i == firstGlassChange {
			if after.Textures == before.Textures || after.RenderPipelines != before.RenderPipelines {
				f.Errorf("the first glass took the created objects from %+v to %+v, expected its targets and no pipeline", before, after)
			}
		} else if after != before {
			f.Errorf("change %d raised the created object counts from %+v to %+v, expected no change", i, before, after)
		}
		current := f.renderImage(items...)
		f.expectDifferent("before and after the change", previous, current, 0, 0.002)
		previous = current
	}
}

// TestSkinnedVerticesExceedOneBinding calls the systems directly, to limit a binding to three poses.
func TestSkinnedVerticesExceedOneBinding(t *testing.T) {
	f := &renderFixture{T: t}
	renderer, err := render.New(gputest.Device(t), render.Options{Width: imageSize, Height: imageSize})
	f.requireNoError(err)
	defer renderer.Close()
	renderer.Environment = uniformEnvironment
	animator, err := animation.New()
	f.requireNoError(err)
	skinner, err := skinning.New()
	f.requireNoError(err)
	model := f.createSkinnedModel(newRectangle(0, 0, 1, 1, white))
	skinner.MaxBufferSize = 3 * 256 * model.DeformedBlocks

	var frame scenetest.Frame
	view := &frame.Views[0]
	view.Camera, err = systems.NewView(components.Camera{Height: 12}, newTransform(6, 6, 3).Matrix(), imageSize, imageSize)
	f.requireNoError(err)
	for i := range 11 {
		frame.Add(withAnimationTime(newMesh(model, newTransform(0, float32(i), 0), nil), float64(i+1)))
	}
	// The first frame has a height of 0, but the second depends on its uploads.
	for _, height := range []int{0, imageSize} {
		view.Camera.Height, view.Viewport = height, image.Rect(0, 0, imageSize, height)
		f.requireNoError(errors.Join(animator.Update(&frame.Frame), skinner.AllocateSlots(&frame.Frame), renderer.BeginFrame(&frame.Frame)))
		if uploads := len(frame.Uploads); height == 0 && uploads < 4 || height > 0 && uploads > 0 {
			t.Fatalf("a frame %d pixels high has %d uploads", height, uploads)
		}
		skinner.Start(&frame.Frame)
		skinner.Wait()
		f.requireNoError(errors.Join(renderer.Record(&frame.Frame), renderer.Submit()))
	}
	pixels, err := renderer.Image()
	f.requireNoError(err)
	for i := range 11 {
		f.expectPixel("pose of each instance", testImage{pixels}, (i+1)*8+4, imageSize-i*8-4, white)
	}
	if area := (testImage{pixels}).sumPixels()[0]; area != 11*64 {
		t.Errorf("the instances cover %v pixels, expected %d", area, 11*64)
	}
}

func TestInvalidCallOrder(t *testing.T) {
	device := gputest.Device(t)
	renderer, err := render.New(device, render.Options{Width: 8, Height: 8})
	if err != nil {
		t.Fatal(err)
	}
	var frame scene.Frame
	if _, err := renderer.Image(); err == nil || renderer.Record(&frame) == nil || renderer.Submit() == nil {
		t.Error("Image, Record or Submit succeeded before BeginFrame")
	}
	frame.Views[0].Viewport = image.Rect(0, 0, 8, 8)
	frame.Views[0].Camera, _ = systems.NewView(components.Camera{}, newTransform(0, 0, 0).Matrix(), 8, 8)
	if err := errors.Join(renderer.BeginFrame(&frame), renderer.BeginFrame(&frame), renderer.Record(&frame), renderer.Submit()); err != nil {
		t.Errorf("after an abandoned frame: %v", err)
	}
	renderer.Close()
	renderer.Close()
	if _, err := renderer.Image(); err == nil || renderer.BeginFrame(&frame) == nil {
		t.Error("Image or BeginFrame succeeded after Close")
	}
	if stats := device.Stats(); stats.BufferBytes != 0 || stats.Live.Textures+stats.Live.Views+stats.Live.BindGroups+stats.Live.RenderPipelines != 0 {
		t.Errorf("live objects after Close are %+v, expected none", stats.Live)
	}
}
