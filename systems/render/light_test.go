package render_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestLocalLights(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"thousands match the formula":    checkThousandsOfLights,
		"dim lights without a range add": checkDimLightsAdd,
		"derived range follows exposure": checkDerivedRange,
		"match a directional light":      checkLocalLightMatchesDirectional,
		"static frame uploads nothing":   checkStaticLightsUploadNothing,
		"limits are reported":            checkLightLimits,
	})
}

func newPointLight(position vec, intensity, lightRange float32) item {
	return item{Transform: newTransform(position.Elem()), Light: &components.Light{Kind: asset.PointLight, Intensity: intensity, Range: lightRange}}
}

// computeFloorRadiance returns the radiance of a white Lambertian floor at point, by KHR_lights_punctual. Spot lights point down.
func computeFloorRadiance(lights []item, point vec) (sum vec) {
	for _, it := range lights {
		light, offset := it.Light, it.Transform.Position.Sub(point)
		distance := float64(offset.Len())
		cosine := float64(offset[1]) / distance
		radiance := float64(light.Intensity) / math.Pi * cosine / (distance * distance) * max(1-math.Pow(distance/float64(light.Range), 4), 0)
		if light.Kind == asset.SpotLight {
			cosOuter := math.Cos(float64(light.OuterAngle.Value))
			radiance *= math.Pow(max(cosine-cosOuter, 0)/(1-cosOuter), 2)
		}
		sum = sum.Add(light.Color.Value.Mul(float32(radiance)))
	}
	return sum
}

func checkThousandsOfLights(f *renderFixture) {
	const lightCount = 5000
	f.environment().Ambient = components.Float(0)
	random, origin := rand.New(rand.NewPCG(1, 2)), vec{1000, 0, -2000}
	lights := make([]item, lightCount)
	for i := range lights {
		lights[i] = newPointLight(origin.Add(vec{40*random.Float32() - 20, 0.4 + 0.4*random.Float32(), 40*random.Float32() - 20}), 0.15, 0.8+random.Float32())
		lights[i].Light.Color = components.Some(vec{random.Float32(), random.Float32(), random.Float32()})
		if i%3 == 0 {
			lights[i].Light.Kind, lights[i].Light.OuterAngle = asset.SpotLight, components.Float(0.3+random.Float32())
			withRotation(lights[i].Transform, -90, xAxis)
		}
	}
	// Pixels on a triangle's edge are not shaded at their centres, so the rectangle's diagonal is out of view.
	floors := map[string]item{
		"mesh":  newMesh(f.createModel(newRectangle(-100, -400, 400, 100, white)), withRotation(newTransform(origin.Elem()), -90, xAxis), nil),
		"shape": shapeFactory.newBox(vec{100, 1, 100}, newTransform(origin[0], -0.5, origin[2]), newColorMaterial(white)),
	}
	for _, c := range []struct {
		name, floor   string
		eye           vec
		height        float32
		minLightCount int
	}{
		{"perspective", "mesh", vec{5, 50, 25}, 0, 4096},
		// Clipping adds edges in this view. From overhead, they do not displace the shaded point.
		{"orthographic", "mesh", vec{0.2, 50, 1}, 44, 4096},
		{"among the lights", "mesh", vec{0.2, 0.9, 1}, 0, 10},
		{"on a shape", "shape", vec{1, 5, 3}, 0, 50},
	} {
		f.cameraTransform, f.camera.Height = components.LookAt(origin.Add(c.eye), origin), c.height
		p := f.renderImage(append([]item{floors[c.floor]}, lights...)...)
		if count := f.Renderer().Stats().Lights; count < c.minLightCount || count >= lightCount && c.minLightCount < 4096 {
			f.Errorf("%s: Stats.Lights is %d, expected at least %d and none that is out of view", c.name, count, c.minLightCount)
		}
		view := f.View()
		for i := 0; i < imageSize*imageSize && !f.Failed(); i += 13 {
			x, y := i%imageSize, i/imageSize
			ray := view.Ray(mgl32.Vec2{float32(x) + 0.5, float32(y) + 0.5})
			expected := computeFloorRadiance(lights, ray.At(-ray.Origin[1]/ray.Direction[1]))
			f.expectPixel(c.name, p, x, y, vec{min(expected[0], 1), min(expected[1], 1), min(expected[2], 1)})
		}
	}
}

// checkDimLightsAdd divides a light into 2,000, each of which alone is invisible on the wall.
func checkDimLightsAdd(f *renderFixture) {
	f.setOrthographic(4)
	f.environment().Ambient = components.Float(0)
	wall := newMesh(f.createModel(newRectangle(-2, -2, 2, 2, white)), newTransform(0, 0, -3), nil)
	expected := f.renderImage(wall, newPointLight(vec{0, 0, -1}, 6, 1e6))
	actual := f.renderImage(append(slices.Repeat([]item{newPointLight(vec{0, 0, -1}, 6.0/2000, 0)}, 2000), wall)...)
	f.expectSimilar("2,000 parts of a light", actual, expected, 1, 0)
}

func checkDerivedRange(f *renderFixture) {
	f.setOrthographic(4)
	f.environment().Ambient = components.Float(0)
	wall := newMesh(f.createModel(newRectangle(-2, -2, 2, 2, white)), newTransform(0, 0, -3), nil)
	for exposure, expectedCount := range map[float32]int{1: 0, 1000: 1} {
		f.environment().Exposure = components.Float(exposure)
		expected := f.renderImage(wall, newPointLight(vec{0, 0, 50}, 1, 1e6))
		f.expectSimilar(fmt.Sprint("exposure ", exposure), f.renderImage(wall, newPointLight(vec{0, 0, 50}, 1, 0)), expected, 1, 0)
		if count := f.Renderer().Stats().Lights; count != expectedCount {
			f.Errorf("Stats.Lights at exposure %v is %d, expected %d", exposure, count, expectedCount)
		}
	}
}

// checkLocalLightMatchesDirectional lights each shading model with a point light that is 10 km away.
func checkLocalLightMatchesDirectional(f *renderFixture) {
	f.environment().Ambient = components.Float(0)
	direction := vec{1, -1, -2}.Normalize()
	newSphere := func(m *components.Material) item { return meshFactory.newSphere(1, newTransform(0, 0, -3), m) }
	pane := newRectangle(-1, -1, 1, 1, white)
	pane.Material.Transmission = 0.5
	for name, object := range map[string]item{
		"phong":            newSphere(&components.Material{Shader: components.ShaderPhong}),
		"pbr":              newSphere(&components.Material{Metallic: components.Float(0.5), Roughness: components.Float(0.4)}),
		"glass":            newSphere(newGlassMaterial(glass{ReflectionRoughness: components.Float(0.4)})),
		"translucent pane": newMesh(f.createModel(pane), newTransform(0, 0, -3), nil),
	} {
		expected := f.renderImage(object, newDirectionalLight(direction, 2))
		f.expectDifferent(name+" without a light", f.renderImage(object), expected, 8, 0.03)
		f.expectSimilar(name, f.renderImage(object, newPointLight(vec{0, 0, -3}.Sub(direction.Mul(1e4)), 2e8, 1e6)), expected, 2, 0)
	}
}

func checkStaticLightsUploadNothing(f *renderFixture) {
	f.environment().Ambient = components.Float(0)
	items := []item{f.createBackWall(), newPointLight(vec{0, 0, -7}, 1, 3), newPointLight(vec{1, 0, -7}, 1, 0)}
	lit := f.renderImage(items...)
	f.expectSimilar("the second frame", f.renderImage(items...), lit, 0, 0)
	if size := f.Renderer().Stats().UploadedBytes; size != 0 {
		f.Errorf("UploadedBytes of a static frame is %d, expected 0", size)
	}
	f.expectPixel("without the lights", f.renderImage(items[0]), center, center, black)
	f.expectSimilar("with the lights again", f.renderImage(items...), lit, 0, 0)
}

func checkLightLimits(f *renderFixture) {
	for limit, light := range map[int]item{64: newDirectionalLight(xAxis, 1), 65536: newPointLight(vec{0, 0, -5}, 1, 0.1)} {
		items := slices.Repeat([]item{light}, limit)
		f.requireNoError(f.runFrame(0, items...))
		if err := f.runFrame(0, append(items, light)...); err == nil || !strings.Contains(err.Error(), fmt.Sprint("at most ", limit)) {
			f.Errorf("the error for %d lights is %v, expected one that names the limit", limit+1, err)
		}
		if count := f.Renderer().Stats().Lights; count != limit {
			f.Errorf("Stats.Lights is %d, expected %d", count, limit)
		}
	}
}
