package render_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func newViewport(x, y, width, height float32) components.Optional[components.Viewport] {
	return components.Some(components.Viewport{X: x, Y: y, Width: width, Height: height})
}

// newCamera returns an orthographic camera at x, whose view is 2 m high.
func newCamera(x float32, camera components.Camera) item {
	camera.Height = 2
	return item{Transform: newTransform(x, 0, 0), Camera: &camera}
}

// newPanel returns a square of side 2 m that fills the view of newCamera(x).
func (f *renderFixture) newPanel(x float32, panelColor vec, texture *asset.Texture) item {
	g := newRectangle(-1, -1, 1, 1, panelColor)
	g.UVs, g.Material.BaseColorMap.Texture = nil, texture
	for _, position := range g.Positions {
		g.UVs = append(g.UVs, mgl32.Vec2{(1 + position[0]) / 2, (1 - position[1]) / 2})
	}
	return newMesh(f.createModel(g), newTransform(x, 0, -3), nil)
}

func TestCameras(t *testing.T) {
	const middle = imageSize / 2
	runRenderTests(t, map[string]func(*renderFixture){
		"layers select meshes and shapes": func(f *renderFixture) {
			f.setOrthographic(2)
			back, front := f.newPanel(0, red, nil), newShape(components.Shape{Layer: 31}, newTransform(0, 0, -1), newColorMaterial(black))
			back.Mesh.Layer = 2
			for _, c := range []struct {
				layers         uint32
				center, corner vec
			}{{0, black, red}, {1 << 2, red, red}, {1 << 31, black, black}, {1<<2 | 1<<31, black, red}} {
				f.camera.Layers = c.layers
				p := f.renderImage(back, front)
				if isRed := p.getPixel(middle, middle)[0] > 0.9; isRed != (c.center == red) {
					f.Errorf("with Layers %#x the centre is %v, expected %v", c.layers, p.getPixel(middle, middle), c.center)
				}
				f.expectPixel("corner", p, 2, 2, c.corner)
			}
		},
		"excluded layers cast no shadows": func(f *renderFixture) {
			f.setOrthographic(2)
			f.environment().NoShadows, f.environment().Ambient = false, components.Float(0)
			// The blocker is behind the camera, and each light gives the panel's centre an irradiance of π.
			blocker, panel := newMesh(asset.Box(1, 1, 0.1), newTransform(0, 0, 1), nil), f.newPanel(0, white, nil)
			blocker.Mesh.Layer = 1
			lamp := item{Transform: newTransform(0, 0, 2), Light: &components.Light{Kind: asset.PointLight, Intensity: 25 * math.Pi, Range: 100}}
			for _, light := range []item{newDirectionalLight(vec{0, 0, -1}, math.Pi), lamp} {
				for _, layers := range []uint32{0, 1, 3} {
					f.camera.Layers = layers
					f.expectPixel("centre", f.renderImage(panel, blocker, light), middle, middle, map[uint32]vec{1: white}[layers])
				}
			}
		},
		"shadows follow a caster that moved while the viewport was empty": func(f *renderFixture) {
			f.environment().NoShadows, f.environment().Ambient = false, components.Float(0)
			blocker, panel := newMesh(asset.Box(0.5, 0.5, 0.1), nil, nil), f.newPanel(0, white, nil)
			lamp := item{Transform: newTransform(0, 0, 2), Light: &components.Light{Kind: asset.PointLight, Intensity: 25 * math.Pi, Range: 100}}
			// The second camera keeps the frame from being skipped.
			other := newCamera(10, components.Camera{Viewport: newViewport(0, 0, 0.1, 0.1)})
			for _, light := range []item{newDirectionalLight(vec{0, 0, -1}, math.Pi), lamp} {
				renderAt := func(x, width float32) testImage {
					blocker.Transform, f.camera = newTransform(x, 0, 0.5), components.Camera{Height: 2, Viewport: newViewport(0, 0, width, 1)}
					return f.renderImage(panel, blocker, light, other)
				}
				f.expectPixel("shadowed", renderAt(0, 1), middle, middle, black)
				renderAt(0.5, 0)
				f.expectPixel("lit", renderAt(0.5, 1), middle, middle, white)
			}
		},
		"a target keeps its pixels when another map of its model is resized": func(f *renderFixture) {
			f.setOrthographic(2)
			target, label := asset.NewRenderTarget(8, 8), asset.NewTexture(image.NewNRGBA(image.Rect(0, 0, 1, 1)))
			screen := f.newPanel(0, white, target)
			screen.Mesh.Model.Materials[0].EmissiveMap.Texture = label
			f.renderImage(screen, newCamera(10, components.Camera{Target: target}), f.newPanel(10, green, nil))
			f.requireNoError(label.Update(image.NewNRGBA(image.Rect(0, 0, 2, 2))))
			f.expectPixel("kept", f.renderImage(screen), middle, middle, green)
		},
		"an update replaces what a camera drew": func(f *renderFixture) {
			target := asset.NewRenderTarget(1, 1)
			f.renderImage(newCamera(10, components.Camera{Target: target}), f.newPanel(10, green, nil))
			f.requireNoError(target.Update(&image.Gray{Pix: []uint8{255}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}))
			f.Overlay().Image(0, 0, 8, 8, target)
			f.expectPixel("updated", f.renderImage(), 4, 4, white)
		},
		"a post shader shows a target": func(f *renderFixture) {
			target := asset.NewRenderTarget(8, 8)
			f.setPostShader("textures:\n  - { name: feed }\n" + newPixelShader("select(textureSample(feed, feed_sampler, input.uv).rgb, input.color.rgb, input.size.x == 8.0)"))
			effect := &f.environment().PostEffect
			if _, err := effect.Shader.WithTexture("fed", target); err == nil {
				f.Error("WithTexture accepted an unknown name, expected an error")
			}
			shader, err := effect.Shader.WithTexture("feed", target)
			f.requireNoError(err)
			effect.Shader = shader
			f.expectPixel("feed", f.renderImage(newCamera(10, components.Camera{Target: target}), f.newPanel(10, green, nil)), middle, middle, green)
		},
		"the first camera without an output fills the image": func(f *renderFixture) {
			f.setOrthographic(2)
			inset := newCamera(20, components.Camera{Viewport: newViewport(0.5, 0.25, 0.25, 0.25)})
			inset.ID = 7
			f.Overlay().Rect(60, 0, 4, imageSize, color.White)
			p := f.renderImage(newCamera(10, components.Camera{}), inset, f.newPanel(0, red, nil), f.newPanel(10, green, nil), f.newPanel(20, blue, nil))
			p.forEachPixel(func(x, y int) {
				expected := red
				if x >= 60 && x < 64 {
					expected = white
				} else if image.Pt(x, y).In(image.Rect(48, 24, 72, 48)) {
					expected = blue
				}
				if !f.Failed() {
					f.expectPixel("inset", p, x, y, expected)
				}
			})
			if view := f.FindView(7); view == nil || view.Width != 24 || view.Position[0] != 20 || f.View().Width != imageSize || f.FindView(8) != nil {
				f.Errorf("FindView(7) is %+v and View is %+v, expected the inset and the main camera", view, f.View())
			}
		},
		"uncovered pixels are black and an empty viewport draws nothing": func(f *renderFixture) {
			f.camera = components.Camera{Height: 2, Viewport: newViewport(0, 0, 0, 0)}
			f.environment().Background = components.Some(blue)
			p := f.renderImage(newCamera(0, components.Camera{Viewport: newViewport(0, 0.5, 1, 0.5)}), f.newPanel(0, red, nil))
			f.expectPixel("uncovered", p, middle, middle-1, black)
			f.expectPixel("panel", p, middle, middle, red)
			f.expectPixel("background", p, 2, middle, blue)
		},
		"the overlay shows a target in the same frame": func(f *renderFixture) {
			target, gray := asset.NewRenderTarget(32, 32), vec{0.25, 0.5, 0.75}
			camera, panel := newCamera(10, components.Camera{Target: target}), f.newPanel(10, gray, nil)
			panel.Transform.Position[1] = 1 // It covers the top half.
			f.Overlay().Image(0, 0, 32, 32, target)
			f.Overlay().Image(40, 0, 1, 1, target)
			p := f.renderImage(camera, panel)
			f.expectPixel("top", p, 16, 15, gray)
			f.expectPixel("bottom", p, 16, 16, black)
			if level := int(p.RGBAAt(40, 0).G); math.Abs(float64(level)-188.0/2) > 2 {
				f.Errorf("the last mip has the green level %d, expected half of 188", level)
			}
			// A material that first shows it now has what the camera last drew.
			f.setOrthographic(2)
			f.expectPixel("kept", f.renderImage(f.newPanel(0, white, target)), middle, 10, gray)
		},
		"a target is drawn before the views that show it": func(f *renderFixture) {
			f.setOrthographic(2)
			first, second := asset.NewRenderTarget(8, 8), asset.NewRenderTarget(8, 8)
			p := f.renderImage(
				f.newPanel(0, white, first), newCamera(10, components.Camera{Target: first}),
				f.newPanel(10, vec{0.5, 1, 1}, second), newCamera(20, components.Camera{Target: second}), f.newPanel(20, vec{1, 0.25, 0}, nil),
			)
			f.expectPixel("product of the panels", p, middle, middle, vec{0.5, 0.25, 0})
		},
		"a camera that sees its target shows the previous frame": func(f *renderFixture) {
			target := asset.NewRenderTarget(8, 8)
			camera := newCamera(10, components.Camera{Target: target})
			f.renderImage(camera, f.newPanel(10, white, nil))
			panel := f.newPanel(10, white.Mul(0.5), target)
			for _, expected := range []float32{0.5, 0.25, 0.125} {
				f.Overlay().Image(0, 0, 8, 8, target)
				f.expectPixel("halved in each frame", f.renderImage(camera, panel), 4, 4, white.Mul(expected))
			}
		},
		"a material shader has its time and a target in every view": func(f *renderFixture) {
			f.camera = components.Camera{Height: 2, Viewport: newViewport(0, 0, 0.5, 1)}
			target, screen := asset.NewRenderTarget(8, 8), f.newPanel(0, white, nil)
			// Only this test advances the time.
			shader, err := f.loadShader("textures:\n  - { name: feed, file: stripes.png }\n"+
				fmt.Sprintf(colorShader, "textureSample(feed, feed_sampler, input.uv).rgb * input.time")).WithTexture("feed", target)
			f.requireNoError(err)
			screen.Material = f.newShaderMaterial(shader, "")
			f.requireNoError(f.runFrame(0.5))
			p := f.renderImage(screen, newCamera(0, components.Camera{Viewport: newViewport(0.5, 0, 0.5, 1)}), newCamera(10, components.Camera{Target: target}), f.newPanel(10, green, nil))
			f.expectPixel("left", p, 24, middle, green.Mul(0.5))
			f.expectPixel("right", p, 72, middle, green.Mul(0.5))
		},
		"a pose is skinned once": func(f *renderFixture) {
			f.camera = components.Camera{Height: 2, Viewport: newViewport(0, 0, 0.5, 1)}
			model := f.createSkinnedModel(newRectangle(-0.2, -0.2, 0.2, 0.2, white))
			near, far := withAnimationTime(newMesh(model, newTransform(-1, 0, -3), nil), 1), withAnimationTime(newMesh(model, newTransform(8, 0, -3), nil), 2)
			p := f.renderImage(near, far, newCamera(0, components.Camera{Viewport: newViewport(0.5, 0, 0.5, 0.5)}), newCamera(10, components.Camera{Viewport: newViewport(0.5, 0.5, 0.5, 0.5)}))
			for _, center := range []image.Point{{24, 48}, {72, 24}, {72, 72}} {
				f.expectPixel("posed rectangle", p, center.X, center.Y, white)
			}
			if count, expected := f.Stats().SkinnedVertices, 2*16*model.DeformedBlocks; count != expected {
				f.Errorf("SkinnedVertices is %d, expected %d for two poses in three views", count, expected)
			}
		},
		"each camera has its own levels and culled points": func(f *renderFixture) {
			ground, ball := f.setSunlitView(vec{0, 3, 14}), f.createModel(newBall(vec{}, 0.3, white))
			items := []item{ground, f.startDomain(newDomain(newField(16, 1.5), ball)), newMesh(ball, withScale(newTransform(0, 2, 10), 4, 4, 4), nil)}
			eyes := []components.Transform{f.cameraTransform, components.LookAt(vec{30, 30, -30}, vec{10, 0, 0})}
			f.environment().LODError = components.Float(1)
			f.Renderer().Resize(2*imageSize, imageSize)
			f.camera.Viewport = newViewport(0, 0, 0.5, 1)
			split, splitCount := f.renderAndCount(1, append(items, item{Transform: &eyes[1], Camera: &components.Camera{Viewport: newViewport(0.5, 0, 0.5, 1)}})...)
			f.Renderer().Resize(imageSize, imageSize)
			f.camera.Viewport.Valid = false
			triangleCount := 0
			for i, eye := range eyes {
				f.cameraTransform = eye
				f.renderImage() // Levels and cascades have hysteresis.
				items[1] = f.startDomain(items[1])
				single, count := f.renderAndCount(1, items...)
				f.expectSimilar("viewport", split.crop(i*imageSize, 0, (i+1)*imageSize, imageSize), single, 0, 0)
				triangleCount += count
			}
			if splitCount != triangleCount {
				f.Errorf("two viewports draw %d triangles, expected the %d of their cameras alone", splitCount, triangleCount)
			}
		},
		"a static frame uploads and allocates nothing, and a removed camera is released": func(f *renderFixture) {
			f.environment().NoShadows, f.environment().NoSun = false, false
			target := asset.NewRenderTarget(8, 8)
			items := []item{
				f.newPanel(0, white, target), f.newPanel(10, red, nil),
				newCamera(10, components.Camera{Target: target}), newCamera(0, components.Camera{Viewport: newViewport(0, 0, 0.5, 0.5)}),
			}
			measureLive := func() any {
				f.renderImage(items...)
				f.renderImage(items[:2]...)
				live := f.Device().Stats().Live
				return [...]int{live.Textures, live.Views, live.BindGroups}
			}
			if before, after := measureLive(), measureLive(); before != after {
				f.Errorf("the live textures, views and bind groups went from %v to %v, expected no change", before, after)
			}
			f.renderImage(items...)
			allocationCount := testing.AllocsPerRun(10, func() { f.requireNoError(f.runFrame(0, items...)) })
			if size := f.Renderer().Stats().UploadedBytes; size != 0 || allocationCount != 0 {
				f.Errorf("a static frame uploads %d bytes and allocates %v times, expected 0", size, allocationCount)
			}
		},
		"an invalid camera is named and the others are drawn": func(f *renderFixture) {
			f.setOrthographic(2)
			target, panel := asset.NewRenderTarget(8, 8), f.newPanel(0, red, nil)
			for expected, camera := range map[string]components.Camera{
				"entity 5: Camera.Viewport":  {Viewport: newViewport(0.5, 0, 0.6, 1)},
				"Width:NaN":                  {Viewport: newViewport(0, 0, float32(math.NaN()), 1)},
				"both a Viewport and":        {Viewport: newViewport(0, 0, 1, 1), Target: target},
				"has no pixels":              {Target: &asset.Texture{}},
				"that of an earlier camera":  {Target: target},
				"entity 5: camera: FOV is 4": {Viewport: newViewport(0, 0, 1, 1), FOV: 4},
				"cannot draw 100000×1":       {Target: asset.NewRenderTarget(100_000, 1)},
			} {
				err := f.runFrame(0, panel, newCamera(10, components.Camera{Target: target}), item{ID: 5, Camera: &camera})
				if err == nil || !strings.Contains(err.Error(), expected) {
					f.Errorf("the error is %v, expected it to contain %q", err, expected)
				}
				pixels, err := f.Image()
				f.requireNoError(err)
				f.expectPixel(expected, testImage{pixels}, middle, middle, red)
			}
		},
	})
}
