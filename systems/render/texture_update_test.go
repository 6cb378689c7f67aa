package render_test

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"
	"testing"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestTextureUpdate(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"shadows follow alpha that only the entity's AlphaMode uses": func(f *renderFixture) {
			f.setOrthographic(2)
			f.environment().NoShadows, f.environment().Ambient = false, components.Float(0)
			texture := asset.NewTexture(image.NewGray(image.Rect(0, 0, 1, 1)))
			blocker, panel := f.newPanel(0, white, texture), f.newPanel(0, white, nil)
			// The blocker is behind the camera, and each light gives the panel's centre an irradiance of π.
			blocker.Transform, blocker.Material = newTransform(0, 0, 1), &components.Material{AlphaMode: components.AlphaMask}
			lamp := item{Transform: newTransform(0, 0, 2), Light: &components.Light{Kind: asset.PointLight, Intensity: 25 * math.Pi, Range: 100}}
			for _, light := range []item{newDirectionalLight(vec{0, 0, -1}, math.Pi), lamp} {
				for i, alpha := range []uint8{255, 0, 255, 0} {
					f.requireNoError(texture.Update(&image.Alpha{Pix: []uint8{alpha}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}))
					if i == 3 { // No copy is then left to compare revisions with.
						f.ReleaseTexture(texture)
					}
					f.expectPixel("centre", f.renderImage(panel, blocker, light), centerPixel, centerPixel, map[uint8]vec{0: white}[alpha])
				}
			}
		},
		"in place": checkTextureUpdateInPlace, "resized": checkTextureUpdateResized, "alpha and shadow": checkTextureUpdateOfAlpha,
		"environment": checkTextureUpdateOfEnvironment, "local shadow": checkTextureUpdateInLocalShadow, "several engines": checkTextureUpdateWithSeveralEngines,
	})
}

var redTexel, blueTexel = color.NRGBA{R: 255, A: 255}, color.NRGBA{B: 255, A: 255}

// newColumnImage returns a square image whose columns cycle through colors.
func newColumnImage(size int, colors ...color.Color) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, size, size))
	for x := range size {
		draw.Draw(pixels, image.Rect(x, 0, x+1, size), image.NewUniform(colors[x%len(colors)]), image.Point{}, draw.Src)
	}
	return pixels
}

func (f *renderFixture) createScreen(texture *asset.Texture, alpha asset.AlphaMode) item {
	rectangle := newRectangle(-1, -1, 1, 1, white)
	rectangle.Material.BaseColorMap.Texture, rectangle.Material.AlphaMode = texture, alpha
	return newMesh(f.createModel(rectangle), newTransform(0, 0, -12), nil)
}

// renderScreen draws texture on screen, at the image's centre, and on the overlay at its top left.
func (f *renderFixture) renderScreen(screen item, texture *asset.Texture) testImage {
	f.Overlay().Image(0, 0, 8, 8, texture)
	return f.renderImage(screen)
}

func checkTextureUpdateInPlace(f *renderFixture) {
	texture := asset.NewTexture(newColumnImage(128, redTexel))
	screen := f.createScreen(texture, asset.AlphaOpaque)
	f.expectPixel("before", f.renderScreen(screen, texture), 48, 48, red)

	// Both are minified, so they show the mean of the columns: in linear light on the mesh, and of sRGB 128 on the overlay.
	f.requireNoError(texture.Update(newColumnImage(128, color.Black, color.White)))
	pixels := f.renderScreen(screen, texture)
	f.expectPixel("the material's mips", pixels, 48, 48, white.Mul(0.5))
	f.expectPixel("the overlay's mips", pixels, 4, 4, white.Mul(0.214))

	created, next := f.Device().Stats().Created, newColumnImage(128, blueTexel)
	f.requireNoError(texture.Update(next))
	pixels = f.renderScreen(screen, texture)
	created.Buffers++ // Image's readback
	f.expectPixel("the material", pixels, 48, 48, blue)
	f.expectPixel("the overlay", pixels, 4, 4, blue)
	if uploaded := f.Renderer().Stats().UploadedBytes; uploaded != 2*len(next.Pix) || f.Device().Stats().Created != created {
		f.Errorf("the update uploads %d bytes with %+v created, expected %d and %+v", uploaded, f.Device().Stats().Created, 2*len(next.Pix), created)
	}
	if f.renderScreen(screen, texture); f.Renderer().Stats().UploadedBytes != 0 {
		f.Errorf("the next frame uploads %d bytes, expected 0", f.Renderer().Stats().UploadedBytes)
	}
	if allocations := testing.AllocsPerRun(5, func() {
		f.requireNoError(texture.Update(next))
		f.Overlay().Image(0, 0, 8, 8, texture)
		f.requireNoError(f.runFrame(0, screen))
	}); allocations != 0 {
		f.Errorf("an update and its frame allocate %v times, expected 0", allocations)
	}
	if texture.Update(nil) == nil || texture.Update(&image.Gray{}) == nil {
		f.Error("a nil or empty image gave no error")
	}
}

func checkTextureUpdateResized(f *renderFixture) {
	texture := asset.NewTexture(newColumnImage(1, color.White))
	screen := f.createScreen(texture, asset.AlphaOpaque)
	f.renderScreen(screen, texture)
	f.requireNoError(texture.Update(newColumnImage(4, redTexel, redTexel, blueTexel, blueTexel)))
	pixels := f.renderScreen(screen, texture)
	f.expectPixel("the material's left", pixels, 43, 48, red)
	f.expectPixel("the material's right", pixels, 52, 48, blue)
	f.expectPixel("the overlay's right", pixels, 6, 4, blue)
}

func checkTextureUpdateOfAlpha(f *renderFixture) {
	f.environment().NoShadows, f.environment().Ambient = false, components.Float(0)
	texture := asset.NewTexture(newColumnImage(8, color.White))
	// The light comes from the right at 45°, so the screen's shadow is at the centre of the wall.
	screen, wall := f.createScreen(texture, asset.AlphaMask), newMesh(f.createModel(newRectangle(-9, -9, 9, 9, white)), newTransform(0, 0, -15), nil)
	screen.Transform.Position[0] = 3
	sun := newDirectionalLight(vec{-1, 0, -1}, 3.14159265)
	for i, fill := range []color.Color{color.White, color.Transparent, color.White, color.Transparent} {
		if i > 0 {
			f.requireNoError(texture.Update(newColumnImage(8, fill)))
		}
		f.expectPixel("the wall", f.renderImage(screen, wall, sun), 48, 48, white.Mul(0.7071*float32(i%2)))
	}
}

func checkTextureUpdateInLocalShadow(f *renderFixture) {
	f.environment().NoShadows, f.environment().Ambient = false, components.Float(0)
	texture := asset.NewTexture(newColumnImage(8, color.Transparent))
	shader, err := f.loadShader(`textures:
  - { name: mask, file: stripes.png }

fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) {
    if (textureSample(mask, mask_sampler, input.uv).a < 0.5) { discard; }
}`).WithTexture("mask", texture)
	f.requireNoError(err)
	masked, wall, lamp := f.createScreen(texture, asset.AlphaMask), f.createBackWall(), newSideLamp()
	masked.Transform.Position = sideCaster
	// The collider is between the lamp and the wall too.
	collider := shapeFactory.newSphere(0.5, newTransform(-6, 0, -5), nil)
	collider.Shape.CollisionOnly = true
	for name, caster := range map[string]item{"a map": masked, "a shader": f.createSideSquare(f.newShaderMaterial(shader, ""))} {
		for i, size := range []int{8, 8, 8, 4} {
			f.requireNoError(texture.Update(newColumnImage(size, []color.Color{color.Transparent, color.White}[i%2])))
			f.expectWall(name, f.renderImage(wall, lamp, caster, collider), lamp, shadowCenter, float32(1-i%2))
		}
	}
}

func checkTextureUpdateOfEnvironment(f *renderFixture) {
	texture := asset.NewTexture(newColumnImage(8, redTexel))
	f.environment().Image = texture
	screen := f.createScreen(nil, asset.AlphaOpaque)
	f.expectPixel("before", f.renderImage(screen), 48, 48, red)
	f.requireNoError(texture.Update(newColumnImage(8, blueTexel)))
	f.expectPixel("after", f.renderImage(screen), 48, 48, blue)
}

func checkTextureUpdateWithSeveralEngines(f *renderFixture) {
	engine, err := sinew.New(sinew.Options{Device: f.Device(), Width: 16, Height: 16, Threads: 1})
	f.requireNoError(err)
	defer engine.Close()
	texture, fixtures := asset.NewTexture(newColumnImage(8, redTexel)), []*renderFixture{f, {T: f.T, Engine: engine}}
	var group sync.WaitGroup
	for _, fixture := range fixtures {
		group.Go(func() {
			for i := range 8 {
				fixture.Overlay().Image(0, 0, 8, 8, texture)
				if err := cmp.Or(texture.Update(newColumnImage(8+i/3, redTexel)), fixture.runFrame(0)); err != nil {
					f.Error(err)
				}
			}
		})
	}
	group.Wait()
	f.requireNoError(texture.Update(newColumnImage(10, blueTexel)))
	for _, fixture := range fixtures {
		f.expectPixel("each engine", fixture.renderScreen(item{}, texture), 4, 4, blue)
	}
}
