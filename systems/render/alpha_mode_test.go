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
	"github.com/sinew/sinew/systems/procgen"
)

func TestAlphaModes(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"equations":              checkBlendEquations,
		"fog":                    checkBlendingInFog,
		"transparent background": checkBlendingOnTransparentBackground,
		"shadows":                checkAlphaModeShadows,
		"material shader":        checkAlphaModeWithShader,
		"texture":                checkAlphaModeWithTexture,
		"overrides":              checkAlphaModeOverrides,
	})
}

const centerPixel = imageSize / 2

var surfaceColor, wallColor = vec{0.5, 0.1, 0.3}, vec{0.2, 0.4, 0.6}

// blendedColors contains surfaceColor at an alpha of 0.25 over wallColor.
var blendedColors = map[components.AlphaMode]vec{
	components.AlphaOpaque:        {0.5, 0.1, 0.3},
	components.AlphaMask:          {0.2, 0.4, 0.6},
	components.AlphaBlend:         {0.275, 0.325, 0.525},
	components.AlphaPremultiplied: {0.65, 0.4, 0.75},
	components.AlphaAdditive:      {0.325, 0.425, 0.675},
	components.AlphaMultiply:      {0.175, 0.31, 0.495},
}

func newUnlitMaterial(color vec, alpha float32, mode components.AlphaMode) *components.Material {
	return &components.Material{Color: components.Some(color.Vec4(alpha)), Shader: components.ShaderUnlit, AlphaMode: mode}
}

func (f *renderFixture) createWall(color vec) item {
	return newMesh(f.createModel(newRectangle(-9, -9, 9, 9, white)), newTransform(0, 0, -5), newUnlitMaterial(color, 1, components.AlphaAuto))
}

// createUnitBoxes returns a mesh and a shape whose front faces are 2 m from the camera.
func createUnitBoxes() map[string]item {
	return map[string]item{
		"mesh": meshFactory.newBox(white, newTransform(0, 0, -2.5), nil), "shape": shapeFactory.newBox(white, newTransform(0, 0, -2.5), nil),
	}
}

func newPointsGraph(positions, colors []vec) *asset.Graph {
	return procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": positions, "Cd": colors}})
}

func checkBlendEquations(f *renderFixture) {
	f.environment().Ambient = components.Float(0) // A lit surface would be black.
	objects, wall := createUnitBoxes(), f.createWall(wallColor)
	objects["domain"] = newDomain(newPointsGraph([]vec{{0, 0, -2.5}}, []vec{white}), asset.Box(1, 1, 1))
	for name, object := range objects {
		if object.Domain != nil {
			f.startDomain(object)
		}
		for mode, expected := range blendedColors {
			for _, fade := range []float32{0, 0.5} {
				object.Material = newUnlitMaterial(surfaceColor, 0.25, mode)
				object.Material.Fade = fade
				f.expectPixel(fmt.Sprint(name, ", ", mode, ", fade ", fade), f.renderImage(wall, object), centerPixel, centerPixel, mixColors(expected, wallColor, float64(fade)))
			}
		}
	}
}

// checkBlendingInFog applies the fog between the wall and the surface, blends, and then applies the fog in front of the surface.
func checkBlendingInFog(f *renderFixture) {
	f.setOrthographic(4)
	const density = 0.3
	applyFog := func(color vec, distance float64) vec {
		return mixColors(wallColor, color, math.Exp(-density*distance))
	}
	f.environment().Fog = components.Fog{Density: density, Color: components.Some(wallColor)}
	for name, object := range createUnitBoxes() {
		behind := applyFog(green, 3)
		for mode, expected := range map[components.AlphaMode]vec{
			components.AlphaBlend:         mixColors(behind, surfaceColor, 0.25),
			components.AlphaPremultiplied: surfaceColor.Add(behind.Mul(0.75)),
			components.AlphaAdditive:      surfaceColor.Mul(0.25).Add(behind),
		} {
			object.Material = newUnlitMaterial(surfaceColor, 0.25, mode)
			f.expectPixel(fmt.Sprint(name, ", ", mode), f.renderImage(f.createWall(green), object), centerPixel, centerPixel, applyFog(expected, 2))
		}
		object.Material = newUnlitMaterial(surfaceColor, 0.25, components.AlphaMultiply)
		f.expectPixel(name+", multiply", f.renderImage(f.createWall(wallColor), object), centerPixel, centerPixel, applyFog(blendedColors[components.AlphaMultiply], 2))
	}
}

func checkBlendingOnTransparentBackground(f *renderFixture) {
	f.environment().Transparent = true
	object := createUnitBoxes()["mesh"]
	// Each has a straight color of full red or black, so its 8-bit color is its alpha or 0.
	for _, c := range []struct {
		material *components.Material
		expected [4]int
	}{
		{newUnlitMaterial(red, 0.4, components.AlphaAdditive), [4]int{102, 0, 0, 102}},
		{newUnlitMaterial(black, 1, components.AlphaAdditive), [4]int{}},
		{newUnlitMaterial(red.Mul(0.4), 0.4, components.AlphaPremultiplied), [4]int{102, 0, 0, 102}},
		{newUnlitMaterial(white.Mul(0.2), 1, components.AlphaMultiply), [4]int{0, 0, 0, 204}},
		{newUnlitMaterial(white, 1, components.AlphaMultiply), [4]int{}},
	} {
		object.Material = c.material
		p := f.renderImage(object)
		pixel := p.Pix[p.PixOffset(centerPixel, centerPixel):][:4]
		for i, level := range pixel {
			if math.Abs(float64(int(level)-c.expected[i])) > 1 {
				f.Errorf("%v of %v: the pixel is %v, expected %v", c.material.AlphaMode, c.material.Color.Value, pixel, c.expected)
			}
		}
	}
}

// checkAlphaModeShadows samples the wall 1.5 m to the right of the object, where the light casts its shadow.
func checkAlphaModeShadows(f *renderFixture) {
	f.setOrthographic(4)
	f.environment().Ambient, f.environment().NoShadows = components.Float(0), false
	expectAlphaModeShadows(f, newDirectionalLight(vec{0.6, 0, -1}, 1.5))
	expectAlphaModeShadows(f, item{Transform: newTransform(-1.5, 0, 0), Light: &components.Light{Kind: asset.PointLight, Intensity: 60, Range: 100}})
}

func expectAlphaModeShadows(f *renderFixture, light item) {
	wall := f.createWall(white)
	wall.Material = nil
	const x = centerPixel + imageSize*1.5/4
	lit := f.renderImage(wall, light).getPixel(x, centerPixel)
	if lit[0] < 0.2 {
		f.Fatalf("the lit wall is %v, expected at least 0.2", lit)
	}
	for name, object := range createUnitBoxes() {
		for mode := range blendedColors {
			for _, alpha := range []float32{0.25, 0.75} {
				expected := lit
				if mode == components.AlphaOpaque || alpha > 0.5 && mode != components.AlphaAdditive && mode != components.AlphaMultiply {
					expected = black
				}
				object.Material = newUnlitMaterial(red, alpha, mode)
				f.expectPixel(fmt.Sprint(light.Light.Kind, ", ", name, ", ", mode, ", alpha ", alpha), f.renderImage(wall, light, object), x, centerPixel, expected)
			}
		}
	}
}

func checkAlphaModeWithShader(f *renderFixture) {
	f.setOrthographic(2)
	shader := f.loadShader(`fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) {
    if (input.position.x < 0.0) { discard; }
    (*surface).color = vec4(0.5, 0.1, 0.3, 0.25);
}
`)
	for name, object := range createUnitBoxes() {
		for _, mode := range []components.AlphaMode{components.AlphaMask, components.AlphaAdditive, components.AlphaMultiply} {
			object.Material = newUnlitMaterial(white, 1, mode)
			object.Material.Custom.Shader = shader
			p := f.renderImage(f.createWall(wallColor), object)
			f.expectPixel(fmt.Sprint(name, ", ", mode), p, centerPixel+9, centerPixel, blendedColors[mode])
			f.expectPixel(fmt.Sprint(name, ", ", mode, ", discarded"), p, centerPixel-9, centerPixel, wallColor)
		}
	}
}

// checkAlphaModeWithTexture gives an opaque material a texture whose left half is red with an alpha of 0, and whose right half is
// green with an alpha of 0.6.
func checkAlphaModeWithTexture(f *renderFixture) {
	f.setOrthographic(2)
	texels := image.NewNRGBA(image.Rect(0, 0, 8, 1))
	for x := range 8 {
		texels.SetNRGBA(x, 0, [...]color.NRGBA{{R: 255}, {G: 255, A: 153}}[x/4])
	}
	g := newRectangle(-1, -1, 1, 1, white)
	g.Material.BaseColorMap.Texture = asset.NewTexture(texels)
	model, wall := f.createModel(g), f.createWall(blue)
	for mode, expected := range map[components.AlphaMode][2]vec{
		components.AlphaMask: {blue, green}, components.AlphaBlend: {blue, {0, 0.6, 0.4}}, components.AlphaPremultiplied: {{1, 0, 1}, {0, 1, 0.4}},
		components.AlphaAdditive: {blue, {0, 0.6, 1}}, components.AlphaMultiply: {blue, {0, 0, 0.4}},
	} {
		p := f.renderImage(wall, newMesh(model, newTransform(0, 0, -2), newUnlitMaterial(white, 1, mode)))
		f.expectPixel(mode.String(), p, imageSize/4, centerPixel, expected[0])
		f.expectPixel(mode.String(), p, imageSize*3/4, centerPixel, expected[1])
	}
}

func checkAlphaModeOverrides(f *renderFixture) {
	g := newRectangle(-1, -1, 1, 1, surfaceColor)
	g.Material.AlphaMode, g.Material.BaseColor[3] = asset.AlphaBlend, 0.25
	wall, object := f.createWall(wallColor), newMesh(f.createModel(g), newTransform(0, 0, -2), &components.Material{})
	expectMode := func(label string, mode components.AlphaMode) {
		f.Helper()
		f.expectPixel(label, f.renderImage(wall, object), centerPixel, centerPixel, blendedColors[mode])
	}
	expectMode("the model's mode", components.AlphaBlend)
	object.Material.AlphaMode = components.AlphaOpaque
	expectMode("the entity's mode", components.AlphaOpaque)
	object.Mesh.Parts = []components.Part{{Material: &components.Material{Color: components.Some(mgl32.Vec4{1, 1, 1, 1})}}}
	expectMode("a part without a mode", components.AlphaOpaque)
	object.Mesh.Parts[0].Material.AlphaMode = components.AlphaAdditive
	expectMode("a part's mode", components.AlphaAdditive)

	object.Mesh.Parts, object.Material.AlphaMode = nil, 200
	if err := f.runFrame(0, object); err == nil || !strings.Contains(err.Error(), "Material.AlphaMode is 200") {
		f.Errorf("the error is %v, expected one that names Material.AlphaMode", err)
	}
	expectMode("an invalid mode", components.AlphaBlend)
}
