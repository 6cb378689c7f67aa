package render_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

func TestSprites(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"equations":      checkSpriteEquations,
		"facing":         checkSpriteFacing,
		"stretch":        checkSpriteStretch,
		"flipbook":       checkSpriteFlipbook,
		"soft edges":     checkSoftSprites,
		"order":          checkSpriteOrder,
		"lighting":       checkLitSprites,
		"glass and fog":  checkSpritesWithGlassAndFog,
		"invalid values": checkInvalidSprites,
		"cost":           checkSpriteCost,
		"many textures":  checkSpritesWithManyTextures,
		"with a mesh":    checkSpritesWithMesh,
		"release":        checkSpriteStorageIsReleased,
		"on a grid":      checkSpritesOnGridVertices,
	})
}

// spriteViewHeight is that of the orthographic camera, at which a metre is 24 pixels.
const spriteViewHeight, pixelsPerMetre = 4, imageSize / 4

// newTiledTexture returns an opaque texture with a square of each colour, in rows of columnCount.
func newTiledTexture(columnCount int, colors ...vec) *asset.Texture {
	const side = 16
	pixels := image.NewNRGBA(image.Rect(0, 0, side*columnCount, side*len(colors)/columnCount))
	testImage{(*image.RGBA)(pixels)}.forEachPixel(func(x, y int) {
		c := colors[y/side*columnCount+x/side].Mul(255)
		pixels.SetNRGBA(x, y, color.NRGBA{uint8(c[0]), uint8(c[1]), uint8(c[2]), 255})
	})
	return asset.NewTexture(pixels)
}

var (
	whiteTexture    = newTiledTexture(1, white)
	quadrantTexture = newTiledTexture(2, red, green, blue, white)
)

func newSpriteDomain(id uint64, sprite components.Sprite, columns procgen.Inputs) item {
	return item{ID: id, Sprite: &sprite, Domain: &components.Domain{Graph: procgen.Op("points.data", procgen.Inputs{"columns": columns})}}
}

// expectAt checks the pixel of the orthographic camera that is x metres to the right of its axis and y above.
func (f *renderFixture) expectAt(label string, p testImage, x, y float32, expected vec) {
	f.Helper()
	f.expectPixel(label, p, centerPixel+int(x*pixelsPerMetre), centerPixel-int(y*pixelsPerMetre), expected)
}

func checkSpriteEquations(f *renderFixture) {
	f.environment().Ambient = components.Float(0)
	wall := f.createWall(wallColor)
	for mode, expected := range blendedColors {
		// The sprite's colour is the product of Color, which exceeds 1, and Cd.
		sprite := components.Sprite{Texture: whiteTexture, AlphaMode: mode, Color: components.Some(mgl32.Vec4{2, 2, 2, 1})}
		domain := newSpriteDomain(1, sprite, procgen.Inputs{"P": []vec{{0, 0, -2}}, "Cd": []mgl32.Vec4{surfaceColor.Mul(0.5).Vec4(0.25)}})
		if mode == components.AlphaPremultiplied { // where the alpha of Cd fades the whole sprite
			expected = mixColors(wallColor, surfaceColor, 0.25)
		}
		f.expectPixel(mode.String(), f.renderImage(wall, domain), centerPixel, centerPixel, expected)
	}
	pixels := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	pixels.SetNRGBA(0, 0, color.NRGBA{255, 0, 0, 128})
	for mode, expected := range map[components.AlphaMode]vec{
		components.AlphaAuto: {0.6, 0.2, 0.3}, components.AlphaPremultiplied: {1, 0.2, 0.3}, components.AlphaOpaque: red, components.AlphaMask: red,
	} {
		single := item{Transform: newTransform(0, 0, -2), Sprite: &components.Sprite{Texture: asset.NewTexture(pixels), AlphaMode: mode}}
		f.expectPixel("translucent texture, "+mode.String(), f.renderImage(wall, single), centerPixel, centerPixel, expected)
	}
}

func checkSpriteFacing(f *renderFixture) {
	f.setOrthographic(spriteViewHeight)
	f.cameraTransform = *withRotation(newTransform(5, 0, 0), 90, yAxis)
	columns := procgen.Inputs{"P": []vec{{0, 0, 0.5}, {0, 0, -0.5}}, "scale": []float32{1, 0.5}, "angle": []float32{0, math.Pi / 2}}
	domain := newSpriteDomain(1, components.Sprite{Texture: quadrantTexture, Size: components.Float(0.75)}, columns)
	domain.Transform = withScale(newTransform(0, 0, 0), 2, 2, 2)
	p := f.renderImage(domain)
	f.expectAt("top left", p, -1.6, 0.6, red)
	f.expectAt("top right", p, -0.4, 0.6, green)
	f.expectAt("bottom left", p, -1.6, -0.6, blue)
	f.expectAt("beyond its size", p, -1, 0.85, black)
	f.expectAt("top left, rotated", p, 0.75, 0.25, green)
	f.expectAt("bottom left, rotated", p, 0.75, -0.25, red)
	f.expectAt("beyond its scaled size", p, 1, 0.45, black)

	wide := item{Sprite: &components.Sprite{Texture: newTiledTexture(2, red, green)}}
	p = f.renderImage(wide)
	f.expectAt("the width follows the texture", p, 0.9, 0.4, green)
	f.expectAt("the height is Size", p, 0.9, 0.6, black)
	wide.Sprite.Size = components.Float(2)
	f.expectAt("after a change of Size", f.renderImage(wide), 0.9, 0.6, green)
	wide.Sprite.Hidden = true
	f.expectAt("hidden", f.renderImage(wide), 0.9, 0, black)

	// The mean of (1 - r²)² over the unit disc is 1/3.
	disc := f.renderImage(item{Sprite: &components.Sprite{Size: components.Float(2)}}).sumPixels()[0]
	if expected := float32(math.Pi / 3 * pixelsPerMetre * pixelsPerMetre); mgl32.Abs(disc/expected-1) > 0.02 {
		f.Errorf("the default disc sums to %v, expected %v", disc, expected)
	}
}

func checkSpriteStretch(f *renderFixture) {
	f.setOrthographic(spriteViewHeight)
	sprite := components.Sprite{Texture: quadrantTexture, Size: components.Float(0.5), Stretch: 0.25}
	p := f.renderImage(newSpriteDomain(1, sprite, procgen.Inputs{"P": []vec{{0, 1, -2}, {0, -1, -2}}, "v": []vec{{10, 0, 7}, {0, 0, 50}}}))
	f.expectAt("the top leads", p, 1.4, 1.15, red)
	f.expectAt("the bottom trails", p, -1.4, 1.15, blue)
	f.expectAt("beyond the length", p, 1.6, 1, black)
	f.expectAt("beyond the width", p, 0, 1.35, black)
	f.expectAt("along the view", p, 0.15, -0.85, green)
	f.expectAt("along the view, beyond its size", p, 0, -0.65, black)
}

func checkSpriteFlipbook(f *renderFixture) {
	f.setOrthographic(spriteViewHeight)
	positions := []vec{{-1.5, 0, -2}, {-0.5, 0, -2}, {0.5, 0, -2}, {1.5, 0, -2}}
	nan := float32(math.NaN())
	for name, c := range map[string]struct {
		rate     float32
		columns  procgen.Inputs
		expected [4]vec
	}{
		"over the lifetime": {0, procgen.Inputs{"age": []float32{0, 1, 3, 7}, "lifetime": []float32{3, 3, 6, 3}}, [4]vec{red, green, {0, 0.5, 0.5}, white}},
		"at a rate":         {2, procgen.Inputs{"age": []float32{0.5, 1, 1.75, 2.5}}, [4]vec{green, blue, {1, 0.5, 0.5}, green}},
		"by column":         {2, procgen.Inputs{"frame": []float32{2, -1, nan, 5}, "age": []float32{0, 0, 0, 0}}, [4]vec{blue, white, red, green}},
	} {
		c.columns["P"] = positions
		sprite := components.Sprite{Texture: quadrantTexture, Flipbook: components.Flipbook{Columns: 2, Rows: 2, Rate: c.rate}}
		p := f.renderImage(newSpriteDomain(1, sprite, c.columns))
		for i, expected := range c.expected {
			f.expectAt(fmt.Sprint(name, ", point ", i), p, positions[i][0], 0, expected)
			f.expectAt(fmt.Sprint(name, ", the corner of point ", i), p, positions[i][0]+0.45, -0.45, expected)
		}
	}
}

func checkSoftSprites(f *renderFixture) {
	wall := f.createWall(black)
	for _, height := range []float32{0, spriteViewHeight} {
		f.setOrthographic(height)
		for _, c := range []struct {
			softDistance  components.Optional[float32]
			gap, expected float32
		}{{components.Float(2), 0.5, 0.25}, {components.Float(0), 0.01, 1}, {gap: 0.3, expected: 0.6}, {gap: 1, expected: 1}, {components.Float(0), -0.01, 0}} {
			sprite := item{Transform: newTransform(0, 0, c.gap-5), Sprite: &components.Sprite{Texture: whiteTexture, SoftDistance: c.softDistance}}
			f.expectPixel(fmt.Sprintf("view height %v, %+v", height, c), f.renderImage(wall, sprite), centerPixel, centerPixel, white.Mul(c.expected))
		}
	}
}

func checkSpriteOrder(f *renderFixture) {
	newLayers := func(id uint64, z float32, texture *asset.Texture, positions []vec, colors ...vec) item {
		sprite := components.Sprite{Texture: texture, Color: components.Some(white.Vec4(0.5)), SoftDistance: components.Float(0)}
		domain := newSpriteDomain(id, sprite, procgen.Inputs{"P": positions, "Cd": colors})
		domain.Transform = newTransform(0, 0, z)
		return domain
	}
	// From the far to the near, each halves what is behind it.
	compose := func(colors ...vec) (sum vec) {
		for _, c := range colors {
			sum = mixColors(sum, c, 0.5)
		}
		return sum
	}
	interleaved := []item{newLayers(1, -3, whiteTexture, []vec{{0, 0, 1}, {0, 0, -1}}, red, green), newLayers(2, -9, whiteTexture, []vec{{0, 0, 6}}, blue)}
	f.expectPixel("points of two emitters", f.renderImage(interleaved...), centerPixel, centerPixel, compose(green, blue, red))

	paneModel := f.createModel(newRectangle(-1, -1, 1, 1, white))
	newPane := func(z float32, c vec) item {
		return newMesh(paneModel, newTransform(0, 0, z), newUnlitMaterial(c, 0.5, components.AlphaBlend))
	}
	items := []item{
		newLayers(1, -3, whiteTexture, []vec{{0, 0, 0.2}, {}}, red, green), newLayers(2, -5, newTiledTexture(1, white), []vec{{0, 0, 0.2}, {}}, blue, red),
		newPane(-4, white), newPane(-6, green), newPane(-2, blue),
	}
	for _, intensity := range []float32{0, 1} {
		f.environment().AmbientOcclusion.Intensity = intensity
		slices.Reverse(items)
		f.expectPixel(fmt.Sprint("among meshes, occlusion ", intensity), f.renderImage(items...), centerPixel, centerPixel, compose(green, red, blue, white, green, red, blue))
	}
}

func checkLitSprites(f *renderFixture) {
	sprite := item{Transform: newTransform(0, 0, -4), Sprite: &components.Sprite{Texture: whiteTexture, Lit: true, Color: components.Some(surfaceColor.Vec4(1))}}
	f.expectPixel("ambient", f.renderImage(sprite), centerPixel, centerPixel, surfaceColor)
	f.environment().Ambient = components.Float(0)
	f.expectPixel("no light", f.renderImage(sprite), centerPixel, centerPixel, black)

	matte := newMesh(f.createModel(newRectangle(-1, -1, 1, 1, surfaceColor)), newTransform(0, 0, -4), &components.Material{Shader: components.ShaderLambert})
	newPointLight := func(x, z float32) item {
		return item{Transform: newTransform(x, 0, z-4), Light: &components.Light{Kind: asset.PointLight, Intensity: 6}}
	}
	for name, lights := range map[string][2]item{
		"directional": {newDirectionalLight(vec{0, 0, -1}, 1), newDirectionalLight(vec{0, -1, 1}, 1)}, "point": {newPointLight(0, 2), newPointLight(1.2, -1.6)},
	} {
		expected := f.renderImage(matte, lights[0]).getPixel(centerPixel, centerPixel)
		if expected[0] < 0.1 {
			f.Fatalf("%s: the reference surface is %v, expected it to be lit", name, expected)
		}
		f.expectPixel(name+" light from behind", f.renderImage(sprite, lights[1]), centerPixel, centerPixel, expected)
	}
	f.environment().NoShadows = false
	roof := meshFactory.newBox(white, newTransform(0, 3, -4), nil)
	f.expectPixel("in shadow", f.renderImage(sprite, roof, newDirectionalLight(vec{0, -1, 0}, 1)), centerPixel, centerPixel, black)
}

func checkSpritesWithGlassAndFog(f *renderFixture) {
	pane := meshFactory.newBox(white, newTransform(0, 0, -3), &components.Material{Shader: components.ShaderGlass, Color: components.Some(green.Vec4(1))})
	f.environment().Ambient = components.Float(0)
	for z, isTinted := range map[float32]bool{-1.5: false, -6: true} {
		sprite := item{Transform: newTransform(0, 0, z), Sprite: &components.Sprite{Texture: whiteTexture, Size: components.Float(3), SoftDistance: components.Float(0)}}
		if pixel := f.renderImage(pane, sprite).getPixel(centerPixel, centerPixel); pixel[1] < 0.8 || pixel[0] < 0.2 != isTinted {
			f.Errorf("a sprite at z = %v is %v, expected the tint of the glass to be %v", z, pixel, isTinted)
		}
	}
	f.environment().Fog = components.Fog{Density: 0.2, Color: components.Some(wallColor)}
	for _, mode := range []components.AlphaMode{components.AlphaOpaque, components.AlphaBlend} {
		sprite := item{Transform: newTransform(0, 0, -5), Sprite: &components.Sprite{Texture: whiteTexture, AlphaMode: mode, Size: components.Float(0.5)}}
		f.expectPixel("fog, "+mode.String(), f.renderImage(sprite), centerPixel, centerPixel, mixColors(wallColor, white, math.Exp(-1)))
	}
}

func checkInvalidSprites(f *renderFixture) {
	nan := float32(math.NaN())
	for field, sprite := range map[string]components.Sprite{
		"Sprite.Size": {Size: components.Float(nan)}, "Sprite.Stretch": {Stretch: -1}, "Sprite.SoftDistance": {SoftDistance: components.Float(nan)},
		"Sprite.Flipbook": {Flipbook: components.Flipbook{Rows: -1}}, "Sprite.AlphaMode": {AlphaMode: 99},
	} {
		if err := f.runFrame(0, item{Transform: newTransform(0, 0, -2), Sprite: &sprite}); err == nil || !strings.Contains(err.Error(), field) {
			f.Errorf("the error is %v, expected one that names %s", err, field)
		}
	}
}

func checkSpriteCost(f *renderFixture) {
	var items []item
	for i := range 50 {
		sprite := &components.Sprite{Texture: whiteTexture, AlphaMode: [...]components.AlphaMode{components.AlphaBlend, components.AlphaAdditive}[i%2]}
		items = append(items, item{Transform: newTransform(0, 0, -2-float32(i)), Sprite: sprite})
	}
	f.renderImage(items[:1]...)
	f.renderImage(items[:1]...)
	drawCount := f.Renderer().Stats().DrawCalls
	f.renderImage(items...)
	f.renderImage(items...)
	if stats := f.Renderer().Stats(); stats.DrawCalls != drawCount || stats.UploadedBytes != 0 {
		f.Errorf("50 static sprites take %d draws and upload %d bytes, expected %d and 0", stats.DrawCalls, stats.UploadedBytes, drawCount)
	}
}

func checkSpritesWithManyTextures(f *renderFixture) {
	f.setOrthographic(spriteViewHeight)
	const columnCount, textureCount = 4, 11
	getColor := func(i int) vec { return [...]vec{red, green, blue, white, {1, 1, 0}, {0, 1, 1}, {1, 0, 1}}[i%7] }
	for _, mode := range []components.AlphaMode{components.AlphaBlend, components.AlphaOpaque} {
		var items []item
		for i := range textureCount {
			// Each is a flipbook of another size, whose first frame has the colour.
			texture := newTiledTexture(1+i, append([]vec{getColor(i)}, make([]vec, i)...)...)
			sprite := &components.Sprite{Texture: texture, AlphaMode: mode, Size: components.Float(0.8), Flipbook: components.Flipbook{Columns: 1 + i}}
			items = append(items, item{Transform: newTransform(float32(i%columnCount)-1.5, 1.5-float32(i/columnCount), float32(i)-20), Sprite: sprite})
		}
		f.renderImage(items[:1]...)
		f.renderImage(items[:1]...)
		drawCount := f.Renderer().Stats().DrawCalls
		image := f.renderImage(items...)
		for i := range textureCount {
			f.expectPixel(mode.String(), image, (2*(i%columnCount)+1)*pixelsPerMetre/2, (2*(i/columnCount)+1)*pixelsPerMetre/2, getColor(i))
		}
		if f.renderImage(items...); f.Renderer().Stats().DrawCalls != drawCount+1 {
			f.Errorf("%v: %d textures take %d draws, expected %d for two groups", mode, textureCount, f.Renderer().Stats().DrawCalls, drawCount+1)
		}
	}
}

func checkSpritesWithMesh(f *renderFixture) {
	f.setOrthographic(spriteViewHeight)
	// The mesh is a bar 3 m wide, far from its model's origin, and the sprite is a square in its middle.
	bar := f.createModel(newRectangle(8.5, 9.75, 11.5, 10.25, white))
	for _, entity := range []item{{ID: 1, Sprite: &components.Sprite{Texture: whiteTexture}}, newSpriteDomain(1, components.Sprite{Texture: whiteTexture}, procgen.Inputs{"P": []vec{{}}})} {
		entity.Transform, entity.Material = newTransform(0, 0, -2), newUnlitMaterial(red, 1, components.AlphaAuto)
		entity.Mesh, entity.Sprite.Layer = &components.Mesh{Model: bar, Centered: true}, 1
		for layers, expected := range [][2]vec{{red, white}, {red, black}, {black, white}, {red, white}, {black, black}} {
			f.camera.Layers = uint32(layers)
			p, label := f.renderImage(entity), fmt.Sprintf("domain %v, layers %b", entity.Domain != nil, layers)
			f.expectAt(label+", mesh", p, 1.25, 0, expected[0])
			f.expectAt(label+", sprite", p, 0, 0.4, expected[1])
		}
	}
}

func checkSpritesOnGridVertices(f *renderFixture) {
	f.setOrthographic(spriteViewHeight)
	grid := procgen.Op("mesh.grid", procgen.Inputs{"countX": 2, "countZ": 2, "spacing": 2})
	p := f.renderImage(item{ID: 1, Transform: newTransform(0, 0, -3), Domain: &components.Domain{Graph: grid}, Sprite: &components.Sprite{Texture: whiteTexture}})
	f.expectAt("a vertex", p, 1, 0.25, white)
	f.expectAt("between vertices", p, 0, 0.25, black)
}

func checkSpriteStorageIsReleased(f *renderFixture) {
	const pointCount, spriteBytes, shrinkTimeoutFrames = 30_000, 48, 300
	sprite := components.Sprite{Texture: whiteTexture, AlphaMode: components.AlphaAdditive}
	single := item{Transform: newTransform(0, 0, -2), Sprite: &sprite}
	f.Renderer().Resize(8, 8)
	f.renderImage(newSpriteDomain(1, sprite, procgen.Inputs{"P": make([]vec, pointCount), "scale": make([]float32, pointCount)}))
	for range 5 {
		f.renderImage()
	}
	bytesBefore := f.Device().Stats().BufferBytes
	for range shrinkTimeoutFrames {
		f.requireNoError(f.runFrame(0))
	}
	if freed := bytesBefore - f.Device().Stats().BufferBytes; freed < pointCount*spriteBytes {
		f.Errorf("%d frames without sprites freed %d bytes, expected at least %d", shrinkTimeoutFrames, freed, pointCount*spriteBytes)
	}
	f.expectPixel("a later sprite", f.renderImage(single), 4, 4, white)
}
