package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

const dissolveShader = `params:
  - { name: threshold, type: float, default: 0 }

fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) {
    if (input.uv.x < params.threshold) { discard; }
    (*surface).emissive = vec3(0.0, 1.0, 0.0);
}
`

// slideShader moves a mesh by offset, and along Y at speed.
const slideShader = `maxDisplacement: 20
params:
  - { name: offset, type: vec3 }
  - { name: speed, type: float }

fn displace_vertex(input: SurfaceInput, vertex: ptr<function, Vertex>) {
    (*vertex).offset = params.offset + vec3(0.0, params.speed * input.time, 0.0);
}
`

// colorShader draws the expression that replaces its verb, unlit.
const colorShader = `fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) {
    (*surface).color = vec4(0.0, 0.0, 0.0, 1.0);
    (*surface).emissive = %s;
}
`

func TestMaterialShader(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"discard on every kind":       checkDiscardOnEveryKind,
		"discard in shadows":          checkDiscardInShadows,
		"discard of an occluder":      checkDiscardOfOccluder,
		"far side of a shape":         checkFarSideOfShape,
		"displacement":                checkDisplacement,
		"displacement on a domain":    checkDisplacementOnCulledDomain,
		"local shadows":               checkShaderInLocalShadows,
		"displacement of a flat grid": checkDisplacementOfFlatGrid,
		"outline":                     checkOutlineFollowsShader,
		"time":                        checkShaderTime,
		"bind position":               checkBindPosition,
		"unchanged surface":           checkUnchangedSurface,
		"alpha":                       checkShaderAlpha,
		"lighting":                    checkReplacedLighting,
		"textures":                    checkShaderTextures,
		"values":                      checkValuesPerEntity,
		"names":                       checkAuthorNames,
		"errors":                      checkShaderErrors,
		"reload keeps the last good":  checkShaderReload,
	})
}

func (f *renderFixture) loadShader(text string) *asset.MaterialShader {
	f.Helper()
	stripes := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	stripes.Set(0, 0, color.NRGBA{128, 0, 0, 255})
	stripes.Set(1, 0, color.NRGBA{0, 0, 255, 255})
	var encoded bytes.Buffer
	f.requireNoError(png.Encode(&encoded, stripes))
	shader, err := loaders.MaterialShader(fstest.MapFS{
		"fx/a.materialShader": {Data: []byte(text)}, "fx/stripes.png": {Data: encoded.Bytes()},
		"fx/broken.wgsl": {Data: []byte("\nfn get_level() -> f32 { return missing; }\n")},
	}, "fx/a.materialShader")
	f.requireNoError(err)
	return shader
}

// newShaderMaterial sets the param name, unless that is empty.
func (f *renderFixture) newShaderMaterial(shader *asset.MaterialShader, name string, value ...float32) *components.Material {
	f.Helper()
	material := &components.Material{Custom: components.CustomShader{Shader: shader}}
	if name != "" {
		f.requireNoError(material.Custom.Set(name, value...))
	}
	return material
}

// createSquares returns a square of each kind that is 2 m wide, faces +Z and is centred on position.
func (f *renderFixture) createSquares(position vec, m *components.Material) map[string]item {
	x, y, z := position.Elem()
	return map[string]item{
		"rigid":   newMesh(f.createModel(newRectangle(-1, -1, 1, 1, white)), newTransform(x, y, z), m),
		"skinned": withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-1, -1, 1, 1, white)), newTransform(x-3, y, z), m), 3),
		"domain":  withRowDomain(newMesh(f.createModel(newRectangle(-1, -1, 1, 1, white)), newTransform(x, y, z), m), 1),
		"shape":   shapeFactory.newBox(vec{2, 2, 0.02}, newTransform(x, y, z), m),
	}
}

func (f *renderFixture) enableShadows() {
	f.environment().NoShadows, f.environment().Ambient = false, components.Float(0.2)
	f.setOrthographic(6)
}

func checkDiscardOnEveryKind(f *renderFixture) {
	f.setOrthographic(4)
	material := f.newShaderMaterial(f.loadShader(dissolveShader), "threshold", 0.75)
	material.Color = components.Some(red.Vec4(1))
	for kind, square := range f.createSquares(vec{0, 0, -3}, material) {
		p := f.renderImage(square)
		// u is 0.75 at x = 0.5. The back of a box, whose u is mirrored, ends at x = -0.5.
		f.expectPixelAtPoint(kind, p, vec{0.4, 0, -3}, black)
		f.expectPixelAtPoint(kind, p, vec{0.6, 0, -3}, red.Add(green))
	}
}

func checkDiscardInShadows(f *renderFixture) {
	f.enableShadows()
	f.Renderer().Resize(4*imageSize, 4*imageSize) // for a penumbra narrower than the shadow that remains
	material := f.newShaderMaterial(f.loadShader(dissolveShader), "")
	for kind, square := range f.createSquares(vec{-2, 0, -5}, material) {
		for threshold, expected := range map[float32]vec{0: shadowColor, 0.75: litColor} {
			f.requireNoError(material.Custom.Set("threshold", threshold))
			p := f.renderImage(sideLight, f.createBackWall(), square)
			f.expectPixelAtPoint(kind, p, vec{1.25, 0, -8}, expected)
			f.expectPixelAtPoint(kind, p, vec{1.75, 0, -8}, shadowColor)
		}
	}
}

// Large boxes are occluders, whose depth is drawn in a prepass.
func checkDiscardOfOccluder(f *renderFixture) {
	box := asset.Box(4, 4, 0.1)
	for text, material := range map[string]*components.Material{
		"discarded": f.newShaderMaterial(f.loadShader(dissolveShader), "threshold", 2),
		"displaced": f.newShaderMaterial(f.loadShader(slideShader), "offset", 10, 0, 0),
	} {
		p := f.renderImage(newMesh(box, newTransform(0, 0, -3), material), newMesh(box, newTransform(0, 0, -4), material), newMesh(box, newTransform(0, 0, -5), newColorMaterial(blue)))
		f.expectPixel(text, p, center, center, blue)
	}
}

func checkFarSideOfShape(f *renderFixture) {
	f.setOrthographic(4)
	shader := f.loadShader(strings.Replace(fmt.Sprintf(colorShader, "vec3(input.uv.x, -input.bind_position.z, f32(input.front_facing))"), "{\n", "{\nif (input.bind_position.z > 0.0) { discard; }\n", 1))
	for _, factory := range []solidFactory{meshFactory, shapeFactory} {
		// Pixel 62 is at x = 14.5 / 24.
		const x = 14.5 / 24
		p := f.renderImage(factory.newSphere(1, newTransform(0, 0, -3), f.newShaderMaterial(shader, "")))
		f.expectPixel("inside", p, 62, center, vec{float32(1 - math.Asin(x)/(2*math.Pi)), float32(math.Sqrt(1 - x*x)), 0})
	}
}

func checkDisplacement(f *renderFixture) {
	f.enableShadows()
	material := f.newShaderMaterial(f.loadShader(slideShader), "offset", 0, -15, 0)
	material.Color = components.Some(red.Vec4(1))
	for kind, square := range f.createSquares(vec{-2, 15, -5}, material) {
		if kind != "shape" {
			p := f.renderImage(sideLight, f.createBackWall(), square)
			f.expectPixelAtPoint(kind+", from outside the frustum", p, vec{-2, 0, -5}, red.Mul(0.7))
			f.expectPixelAtPoint(kind+", its shadow", p, vec{1, 0.8, -8}, shadowColor)
			f.expectPixelAtPoint(kind+", beside its shadow", p, vec{1, 1.2, -8}, litColor)
		}
	}
	f.requireNoError(material.Custom.Set("offset", 0, -100, 0))
	square := f.createSquares(vec{0, 20, -5}, nil)["rigid"]
	f.renderImage(sideLight, square)
	square.Material = material
	f.expectPixel("limited to maxDisplacement", f.renderImage(sideLight, square), center, center, red.Mul(0.7))
}

func checkDisplacementOnCulledDomain(f *renderFixture) {
	f.environment().LODError, f.cameraTransform = components.Float(0), components.LookAt(vec{0, 8, 1}, vec{})
	domain := newDomain(newField(20, 2), f.createModel(newBall(vec{}, 0.4, white)))
	domain.Transform = newTransform(6, 0, 0)
	expected := f.renderImage(f.startDomain(domain))
	domain.Transform, domain.Material = newTransform(0, 0, 0), f.newShaderMaterial(f.loadShader(slideShader), "offset", 6, 0, 0)
	f.expectSimilar("translated and displaced", expected, f.renderImage(f.startDomain(domain)), 2, 0.002)
}

// A flat grid simplifies with no error, to corners that this shader does not move.
func checkDisplacementOfFlatGrid(f *renderFixture) {
	f.setOrthographic(4)
	f.environment().LODError = components.Float(1)
	const columnCount = 64
	grid := &asset.Geometry{}
	for i := range uint32(columnCount + 1) {
		x := 4*float32(i)/columnCount - 2
		if grid.Positions = append(grid.Positions, vec{x, 0, 0}, vec{x, -1, 0}); i > 0 {
			grid.Indices = append(grid.Indices, 2*i-2, 2*i-1, 2*i+1, 2*i-2, 2*i+1, 2*i)
		}
	}
	shader := f.loadShader("maxDisplacement: 1\nfn displace_vertex(input: SurfaceInput, vertex: ptr<function, Vertex>) { (*vertex).offset.y = saturate(1.0 - abs(input.position.x)); }")
	strip := newMesh(f.createModel(grid), newTransform(0, 0, -3), &components.Material{Color: components.Some(red.Vec4(1))})
	if f.renderImage(strip); f.Renderer().Stats().Triangles >= columnCount {
		f.Errorf("the flat grid has %d triangles, expected it to be simplified", f.Renderer().Stats().Triangles)
	}
	strip.Material.Custom.Shader = shader
	f.expectPixelAtPoint("under the crest", f.renderImage(strip), vec{0, 0.7, -3}, red)
}

func checkOutlineFollowsShader(f *renderFixture) {
	f.setOrthographic(4)
	material := f.newShaderMaterial(f.loadShader("fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) { if (input.position.x < 0.0) { discard; } }"), "")
	material.Outline = components.Outline{Width: 3, Color: components.Some(blue.Vec4(1))}
	squares := f.createSquares(vec{0, 0, -3}, material)
	for _, kind := range []string{"rigid", "shape"} {
		p := f.renderImage(squares[kind])
		f.expectPixel(kind+", beside the cut", p, center-2, center, blue)
		f.expectPixel(kind+", beside the discarded edge", p, center-26, center, black)
	}
}

func checkShaderTime(f *renderFixture) {
	f.enableShadows()
	clock := f.createSquares(vec{0, 0, -3}, f.newShaderMaterial(f.loadShader("fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) { (*surface).emissive = vec3(input.time / 16.0); }"), ""))["rigid"]
	clock.Material.Color = components.Some(black.Vec4(1))
	start := f.readShaderTime()
	f.renderImage(sideLight, clock)
	if f.requireNoError(f.runFrame(0.25, sideLight, clock)); f.Renderer().Stats().RenderPasses != 2 {
		f.Errorf("a color that varies with time took %d passes, expected the shadows to stay cached", f.Renderer().Stats().RenderPasses)
	}
	f.expectPixel("0.25 s later", f.renderImage(sideLight, clock), center, center, white.Mul((start+0.25)/16))

	items := []item{sideLight, f.createBackWall(), f.createSquares(vec{-2, -start - 0.25, -5}, f.newShaderMaterial(f.loadShader(slideShader), "speed", 1))["rigid"]}
	f.expectPixelAtPoint("before", f.renderImage(items...), vec{1, -0.5, -8}, shadowColor)
	f.requireNoError(f.runFrame(1.5, items...))
	p := f.renderImage(items...)
	f.expectPixelAtPoint("where the shadow was", p, vec{1, -0.5, -8}, litColor)
	f.expectPixelAtPoint("where the shadow is", p, vec{1, 2, -8}, shadowColor)
	if stats := f.Renderer().Stats(); stats.RenderPasses != 2 || stats.UploadedBytes != 0 {
		f.Errorf("a frame of 0 s took %d passes and %d bytes, expected 2 and 0", stats.RenderPasses, stats.UploadedBytes)
	}
}

// The lamp is twice as far from the wall as from the square, which doubles the size of the shadow.
func checkShaderInLocalShadows(f *renderFixture) {
	f.enableShadows()
	f.Renderer().Resize(2*imageSize, 2*imageSize)
	lamp := item{Transform: newTransform(-4, 0, -2), Light: &components.Light{Kind: asset.PointLight, Intensity: 100, Range: 30}}
	shader := f.loadShader(`maxDisplacement: 8
params:
  - { name: start, type: float }
textures:
  - { name: mask }
fn displace_vertex(input: SurfaceInput, vertex: ptr<function, Vertex>) {
    (*vertex).offset.y = -6.0 * textureSampleLevel(mask, mask_sampler, input.uv, 0.0).r;
}
fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) {
    if (input.position.y * textureSample(mask, mask_sampler, input.uv).r < input.time - params.start) { discard; }
}`)
	material, wall := f.newShaderMaterial(shader, ""), f.createBackWall()
	unshadowed := f.renderImage(lamp, wall)
	for kind, square := range f.createSquares(vec{-1.5, 6, -5}, material) {
		if kind == "shape" {
			square.Transform.Position[1] = 0
		}
		f.requireNoError(material.Custom.Set("start", f.readShaderTime()+0.5))
		expectShadow := func(y float32, isExpected bool) {
			p, view := f.renderImage(lamp, wall, square), f.View()
			pixel, _ := view.Project(vec{1, y, -8})
			expected := map[bool]vec{true: shadowColor, false: unshadowed.getPixel(int(pixel[0]), int(pixel[1]))}[isExpected]
			f.expectPixel(fmt.Sprint(kind, " at y = ", y), p, int(pixel[0]), int(pixel[1]), expected)
		}
		expectShadow(-1.5, false)
		expectShadow(0, true)
		f.requireNoError(f.runFrame(1, lamp, wall, square))
		expectShadow(0, false)
		expectShadow(1.5, true)
	}
}

// readShaderTime returns the time, which earlier tests have advanced, from the digits that a shader draws of it.
func (f *renderFixture) readShaderTime() float32 {
	clock := f.newShaderMaterial(f.loadShader(fmt.Sprintf(colorShader, "vec3(floor(input.time) / 16.0, fract(input.time), 0.0)")), "")
	p := f.renderImage(f.createSquares(vec{0, 0, -3}, clock)["rigid"])
	digits := p.getPixel(p.Rect.Dx()/2, p.Rect.Dy()/2)
	return float32(math.Round(16*float64(digits[0]))) + digits[1]
}

func checkBindPosition(f *renderFixture) {
	f.setOrthographic(4)
	material := f.newShaderMaterial(f.loadShader(fmt.Sprintf(colorShader, "vec3(input.bind_position.xy, input.position.x / 10.0)")), "")
	f.cameraTransform.Position[0] = 5
	square := withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(0, 0, 3, 1, white)), newTransform(2, 0, -3), material), 3)
	f.expectPixel("skinned", f.renderImage(square), 60, 41, vec{12.5 / 24, 6.5 / 24, (5 + 12.5/24) / 10})

	f.setOrthographic(40)
	sphere := meshFactory.newSphere(1, newTransform(5, 0, -3), material)
	full, fullCount := f.renderAndCount(0, sphere)
	simplified, count := f.renderAndCount(0.05, sphere)
	if f.expectSimilar("a level of detail", full.crop(47, 47, 49, 49), simplified.crop(47, 47, 49, 49), 8, 0); count >= fullCount {
		f.Errorf("%d triangles were drawn, expected fewer than %d", count, fullCount)
	}
}

func checkUnchangedSurface(f *renderFixture) {
	*f.environment() = components.Environment{}
	shader := f.loadShader("fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) {}")
	material := &components.Material{Roughness: components.Float(0.3), Emissive: vec{0.1, 0, 0}, Bump: 0.3}
	items := []item{
		newMesh(f.createTexturedModel(newFourColorImage(), asset.Sampler{}), newTransform(0, 0, -4), material),
		meshFactory.newSphere(0.4, newTransform(-0.5, 0, -3), material), shapeFactory.newSphere(0.4, newTransform(0.5, 0, -3), material),
	}
	expected := f.renderImage(items...)
	material.Custom.Shader = shader
	f.expectSimilar("an empty shader", expected, f.renderImage(items...), 1, 0)
	material.Roughness, material.Custom.Shader = components.Optional[float32]{}, f.loadShader("fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) { (*surface).roughness = 0.3; }")
	f.expectSimilar("roughness selects PBR", expected, f.renderImage(items...), 1, 0)
}

func checkShaderAlpha(f *renderFixture) {
	square := newRectangle(-1, -1, 1, 1, red)
	square.Material.AlphaMode = asset.AlphaBlend
	shader := f.loadShader("fn shade_surface(input: SurfaceInput, surface: ptr<function, Surface>) { (*surface).color.a = 0.25; if (input.uv.x > 0.5) { discard; } }")
	p := f.renderImage(f.createBackWall(), newMesh(f.createModel(square), newTransform(0, 0, -3), f.newShaderMaterial(shader, "")))
	f.expectPixel("blended", p, center-10, center, vec{1, 0.75, 0.75})
	f.expectPixel("discarded", p, center+10, center, white)
}

func checkReplacedLighting(f *renderFixture) {
	f.enableShadows()
	wall := f.createBackWall()
	wall.Material = f.newShaderMaterial(f.loadShader(`
fn shade_light(input: SurfaceInput, surface: Surface, light: Light) -> vec3f {
    return vec3(light.color.r * light.attenuation, dot(surface.normal, light.direction), 0.0);
}
fn shade_ambient(input: SurfaceInput, surface: Surface, irradiance: vec3f) -> vec3f { return vec3(0.0, 0.0, 2.0 * irradiance.b); }
`), "")
	p := f.renderImage(newAngledLight(60, 0.8*math.Pi), wall, f.createSquares(vec{-2, 0, -7}, nil)["rigid"])
	f.expectPixelAtPoint("lit", p, vec{0, 2, -8}, vec{0.8, 0.5, 0.4})
	f.expectPixelAtPoint("in shadow", p, vec{0, 0, -8}, vec{0, 0, 0.4})
	lamp := item{Transform: newTransform(0, 0, -6), Light: &components.Light{Kind: asset.PointLight, Intensity: 2 * math.Pi}}
	f.expectPixel("2 m from a point light", f.renderImage(lamp, wall), center, center, vec{0.5, 1, 0.4})
}

func checkShaderTextures(f *renderFixture) {
	f.setOrthographic(4)
	shader := f.loadShader(`textures:
  - { name: paint, file: stripes.png, filter: nearest }
  - { name: data, file: stripes.png, filter: nearest, colorSpace: linear, wrap: clamp }
` + fmt.Sprintf(colorShader, "textureSample(paint, paint_sampler, input.uv + 1.0).rgb + textureSample(data, data_sampler, input.uv - 1.0).grb"))
	square := f.createSquares(vec{0, 0, -3}, f.newShaderMaterial(shader, ""))["domain"]
	for range 2 {
		p := f.renderImage(square)
		f.expectPixel("left", p, center-10, center, vec{0.216, 0.502, 0})
		f.expectPixel("right", p, center+10, center, vec{0, 0.502, 1})
		f.ReleaseTexture(shader.Textures[0].Texture)
	}
	before := f.Device().Stats().Created.RenderPipelines
	var err error
	square.Material.Custom.Shader, err = shader.WithTexture("data", nil)
	f.requireNoError(err)
	if f.expectPixel("white", f.renderImage(square), center, center, white); f.Device().Stats().Created.RenderPipelines != before {
		f.Error("WithTexture created pipelines")
	}
}

func checkValuesPerEntity(f *renderFixture) {
	f.setOrthographic(4)
	shader := f.loadShader(`params:
  - { name: seed, type: uint, default: 0xffffffff }
  - { name: tint, type: color, default: [0, 0, 1] }
  - { name: count, type: int, default: -4 }
` + fmt.Sprintf(colorShader, "params.tint.rgb * params.tint.a * f32(params.seed == 0xffffffffu) * f32(params.count) / -4.0"))
	model := f.createModel(newRectangle(-0.4, -0.4, 0.4, 0.4, white))
	items := []item{newMesh(model, newTransform(-1, 0, -3), f.newShaderMaterial(shader, ""))}
	f.renderImage(items...)
	f.renderImage(items...)
	drawCount, created := f.Renderer().Stats().DrawCalls, f.Device().Stats().Created
	if uploaded := f.Renderer().Stats().UploadedBytes; uploaded != 0 {
		f.Errorf("a static frame uploaded %d bytes, expected 0", uploaded)
	}
	items = append(items, newMesh(model, newTransform(0, 0, -3), f.newShaderMaterial(shader, "tint", 1, 0, 0)), newMesh(model, newTransform(1, 0, -3), f.newShaderMaterial(shader, "count", -2)))
	f.requireNoError(f.runFrame(0, items...))
	if now := f.Device().Stats().Created; f.Renderer().Stats().DrawCalls != drawCount || now != created {
		f.Errorf("other values took %d draws and the created objects to %+v, expected %d and %+v", f.Renderer().Stats().DrawCalls, now, drawCount, created)
	}
	p := f.renderImage(items...)
	for i, expected := range []vec{blue, red, blue.Mul(0.5)} {
		f.expectPixel("an entity's value", p, 24+24*i, center, expected)
	}
	if count := testing.AllocsPerRun(5, func() { _ = f.runFrame(0, items...) }); count != 0 && !testenv.Race {
		f.Errorf("a steady frame made %v allocations, expected 0", count)
	}
	items[2].Mesh.Parts = []components.Part{{Name: model.Parts[0].Name, Material: f.newShaderMaterial(shader, "tint", 0, 1, 0)}}
	f.expectPixel("a part's value over its entity's", f.renderImage(items...), 72, center, green.Mul(0.5))
}

func checkAuthorNames(f *renderFixture) {
	shader := f.loadShader(`#include "@builtin::systems.procgen.random"
const PI = 0.25;
struct Frame { frame: f32, position: f32 }
var<private> frame: Frame;
var<private> call_count: f32;
fn saturate(x: f32) -> f32 { return 2.0 * x; }
fn fs() -> bool { call_count += 1.0; return true; }
fn position() -> f32 {
    let user_PI = 3.0;
    let is_discarded = frame.frame > 1.0 && fs();
    return saturate(PI) + frame.position + call_count;
}
` + fmt.Sprintf(colorShader, "vec3(position(), PI, floor(zero_random(1u, 2u)))"))
	f.expectPixel("the author's names", f.renderImage(f.createSquares(vec{0, 0, -3}, f.newShaderMaterial(shader, ""))["rigid"]), center, center, vec{0.5, 0.25, 0})
}

func checkShaderErrors(f *renderFixture) {
	for text, expected := range map[string]string{
		strings.Replace(dissolveShader, "params.threshold", "params.treshold", 1):                                   `fx/a.materialShader:5:29: invalid field accessor .treshold.; the header declares no such param; did you mean "threshold"`,
		strings.Replace(dissolveShader, "input.uv.x", "frame.near", 1):                                              "fx/a.materialShader:5:9: no definition in scope",
		strings.Replace(dissolveShader, "vec3(0.0, 1.0, 0.0)", "input.uv", 1):                                       "fx/a.materialShader:6:",
		strings.Replace(dissolveShader, "name: threshold", "name: loop", 1):                                         "fx/a.materialShader:2: ",
		strings.Replace(dissolveShader, "input.uv.x", "input.colour.r", 1):                                          `fx/a.materialShader:5:15: .*did you mean "color"`,
		dissolveShader + "fn check(x: f32) -> f32 { if (x > 0.0) { return x; } else { discard; } }":                 "fx/a.materialShader:8:",
		dissolveShader + `#include "broken.wgsl"`:                                                                   "fx/broken.wgsl:2:32: no definition in scope",
		dissolveShader + "fn shade_light(light: Light) -> vec3f { return vec3f(); }":                                "fx/a.materialShader:8: expected fn shade_light.input: SurfaceInput",
		dissolveShader + "fn shade_ambient(a: SurfaceInput, b: Surface, c: f32) -> vec3f { return vec3f(); }":       "fx/a.materialShader:8: expected fn shade_ambient",
		dissolveShader + "fn shade_ambient(a: SurfaceInput, b: Surface, c: vec3f) -> f32 { return 1.0; }":           "fx/a.materialShader:8: expected fn shade_ambient",
		"\nfn shade_surface(input: SurfaceInput, surface: Surface) {}":                                              "fx/a.materialShader:2: expected fn shade_surface",
		"textures:\n  - { name: noise }\nfn noise() {}\n" + fmt.Sprintf(colorShader, "vec3f()"):                     "fx/a.materialShader:2: redefinition of .noise.",
		"var<private> big: array<f32, u32(exp2(20.0))>;\n" + fmt.Sprintf(colorShader, "vec3(big[u32(input.uv.x)])"): "fx/a.materialShader:1: the array is too large",
	} {
		if err := f.Renderer().CompileMaterialShader(f.loadShader(text)); err == nil || !regexp.MustCompile("^"+expected).MatchString(err.Error()) {
			f.Errorf("the error is %v, expected %s", err, expected)
		}
	}
}

func checkShaderReload(f *renderFixture) {
	f.setOrthographic(4)
	material := f.newShaderMaterial(f.loadShader(dissolveShader), "threshold", 0.5)
	material.Color = components.Some(red.Vec4(1))
	square := f.createSquares(vec{0, 0, -3}, material)["rigid"]
	good := f.renderImage(square)
	expectFailure := func(label string, expected testImage) {
		for range 2 {
			if err := f.runFrame(0, square); err == nil || !strings.Contains(err.Error(), ".materialShader:7:") {
				f.Errorf("%s: the error is %v, expected one at line 7", label, err)
			}
		}
		pixels, err := f.Image()
		f.requireNoError(err)
		f.expectSimilar(label, expected, testImage{pixels}, 0, 0)
	}
	// The new param moves the threshold's words.
	edited := strings.Replace(dissolveShader, "params:\n", "params:\n  - { name: glow, type: vec3, default: [0, 0, 1] }\n", 1)
	material.Custom.Shader = f.loadShader(strings.Replace(edited, "vec3(0.0, 1.0, 0.0)", "glow", 1))
	expectFailure("the last good version", good)

	renamed := *material.Custom.Shader
	renamed.Name, material.Custom.Shader = "new.materialShader", nil
	plain := f.renderImage(square)
	material.Custom.Shader = &renamed
	expectFailure("no good version", plain)

	var pipelineCounts []int
	for version := range 3 {
		material.Custom.Shader = f.loadShader(strings.Replace(edited, "vec3(0.0, 1.0, 0.0)", fmt.Sprintf("params.glow * %d.0 / 2.0", version), 1))
		p := f.renderImage(square)
		f.expectPixel("discarded", p, center-5, center, black)
		f.expectPixel("corrected", p, center+5, center, vec{1, 0, float32(version) / 2})
		pipelineCounts = append(pipelineCounts, f.Device().Stats().Live.RenderPipelines)
	}
	if pipelineCounts[2] != pipelineCounts[0] {
		f.Errorf("the live pipelines after each reload are %v, expected a constant count", pipelineCounts)
	}
}
