package render_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/systems/procgen"
)

func TestLocalShadows(t *testing.T) {
	tests := map[string]func(*renderFixture){
		"every kind casts":  checkLocalCasterKinds,
		"every cube face":   checkCubeFaces,
		"no acne":           checkNoLocalShadowAcne,
		"alpha":             checkLocalAlphaTest,
		"disabled":          checkDisabledLocalShadows,
		"fixtures":          checkFixtures,
		"cached by face":    checkLocalShadowCaching,
		"rooms and budget":  checkShadowBudget,
		"culled domain":     checkCulledDomainCasters,
		"beside a sun":      checkLocalShadowWithCascades,
		"steady allocation": checkLocalShadowAllocations,
	}
	for name, test := range tests {
		tests[name] = func(f *renderFixture) {
			f.environment().NoShadows, f.environment().Ambient = false, components.Float(0)
			test(f)
		}
	}
	runRenderTests(t, tests)
}

// computeWallColor returns the unshadowed radiance of a white Lambertian surface with a normal of +Z, by KHR_lights_punctual.
func computeWallColor(light item, point vec) vec {
	offset := light.Transform.Position.Sub(point)
	distance := float64(offset.Len())
	window := max(1-math.Pow(distance/float64(light.Light.Range), 4), 0)
	return white.Mul(float32(float64(light.Light.Intensity) / math.Pi * float64(offset[2]) / (distance * distance * distance) * window))
}

// The side lamp is 4 m in front of the back wall, and both it and sideCaster are out of view. The caster is halfway to
// shadowCenter, so its shadow there is twice its size.
var sideCaster, shadowCenter = vec{-4, 0, -6}, vec{0, 0, -8}

func newSideLamp() item { return newPointLight(vec{-8, 0, -4}, 300, 30) }

func (f *renderFixture) createSideSquare(m *components.Material) item {
	return newMesh(f.createModel(newRectangle(-0.5, -0.5, 0.5, 0.5, white)), newTransform(sideCaster.Elem()), m)
}

// expectWall checks the back wall at point, which light reaches in the proportion visibility.
func (f *renderFixture) expectWall(label string, p testImage, light item, point vec, visibility float32) {
	f.Helper()
	view := f.View()
	pixel, _ := view.Project(point)
	x, y := int(pixel[0]), int(pixel[1])
	ray := view.Ray(mgl32.Vec2{float32(x) + 0.5, float32(y) + 0.5})
	f.expectPixel(label, p, x, y, computeWallColor(light, ray.At((point[2]-ray.Origin[2])/ray.Direction[2])).Mul(visibility))
}

func checkLocalCasterKinds(f *renderFixture) {
	casters := map[string]item{
		"mesh": f.createSideSquare(nil), "shape": shapeFactory.newBox(vec{1, 1, 0.01}, newTransform(sideCaster.Elem()), nil),
		"skinned": withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-0.5, -0.5, 0.5, 0.5, white)), newTransform(-7, 0, -6), nil), 3),
		"domain":  withRowDomain(f.createSideSquare(nil), 1),
	}
	lights := map[string]item{"point": newSideLamp(), "spot": newSideLamp(), "wide spot": newSideLamp()}
	for name, angle := range map[string]float32{"spot": 0.5, "wide spot": 1.5} {
		light := lights[name]
		*light.Transform = components.LookAt(light.Transform.Position, vec{0, 0.5, -8})
		light.Light.Kind, light.Light.InnerAngle, light.Light.OuterAngle = asset.SpotLight, 0.45, components.Float(angle)
	}
	for lightName, light := range lights {
		for casterName, caster := range casters {
			p, label := f.renderImage(f.createBackWall(), light, caster), casterName+" under a "+lightName
			for _, offset := range []vec{{}, {0, 0.8, 0}, {0, -0.8, 0}, {-0.8, 0, 0}} {
				f.expectWall(label, p, light, shadowCenter.Add(offset), 0)
			}
			for _, offset := range []vec{{0, 1.2, 0}, {0, -1.2, 0}, {1.3, 0, 0}, {-1.7, 0, 0}} {
				f.expectWall(label, p, light, shadowCenter.Add(offset), 1)
			}
		}
	}
}

// checkCubeFaces rotates a scene, far from the origin, so that its shadow falls on each face, on an edge and on a corner.
func checkCubeFaces(f *renderFixture) {
	origin, wall := vec{1000, 200, -2000}, f.createModel(newRectangle(-9, -9, 9, 9, white))
	for _, direction := range []vec{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}, {1, -1, 0}, {-1, 1, 1}} {
		rotation := mgl32.QuatBetweenVectors(vec{0, 0, -1}, direction.Normalize())
		transform := func(x, y, z float32) *components.Transform {
			return &components.Transform{Position: origin.Add(rotation.Rotate(vec{x, y, z})), Rotation: rotation}
		}
		// The camera is between the caster and the wall.
		f.cameraTransform, f.camera.Height = *transform(0, 0, -3), 4
		for name, factory := range map[string]solidFactory{"mesh": meshFactory, "shape": shapeFactory} {
			p := f.renderImage(newMesh(wall, transform(0, 0, -4), nil), factory.newBox(vec{0.5, 0.5, 0.01}, transform(0.3, 0.1, -2), nil), newPointLight(origin, 30, 20))
			label, light := fmt.Sprint(name, " toward ", direction), newPointLight(vec{}, 30, 20)
			// The shadow spans x in [0.1, 1.1] and y in [-0.3, 0.7], at 24 pixels a metre.
			f.expectPixel(label, p, center+14, center-5, black)
			for _, pixel := range [][2]int{{center - 14, center - 5}, {center + 14, center + 14}, {center + 34, center - 5}} {
				point := vec{float32(pixel[0]-center) + 0.5, float32(center-pixel[1]) - 0.5, -4 * 24}.Mul(1.0 / 24)
				f.expectPixel(label, p, pixel[0], pixel[1], computeWallColor(light, point))
			}
		}
	}
}

// checkNoLocalShadowAcne lights a floor at grazing angles, and the inside of a closed room.
func checkNoLocalShadowAcne(f *renderFixture) {
	f.cameraTransform = components.LookAt(vec{1, 2, 5}, vec{})
	for name, receiver := range map[string]item{
		"mesh floor": newMesh(asset.Plane(200, 200), nil, nil), "shape floor": shapeFactory.newBox(vec{50, 1, 50}, newTransform(0, -0.5, 0), nil),
		"shape room": shapeFactory.newBox(vec{12, 6, 12}, withRotation(newTransform(0, 2, 0), 20, vec{0.6, 0.8, 0}), nil),
	} {
		light := newPointLight(vec{0, 0.2, 0}, 60, 12)
		actual := f.renderImage(receiver, light)
		light.Light.NoShadow = true
		// In a concave corner, the filter reaches the adjacent wall.
		f.expectSimilar(name, actual, f.renderImage(receiver, light), 1, map[string]float64{"shape room": 0.01}[name])
		f.expectDifferent(name+" without a light", actual, f.renderImage(receiver), 8, 0.5)
	}
}

func checkLocalAlphaTest(f *renderFixture) {
	upper, lower, light := newRectangle(-0.5, 0, 0.5, 0.5, white), newRectangle(-0.5, -0.5, 0.5, 0, white), newSideLamp()
	upper.Material.AlphaMode, lower.Material.AlphaMode, lower.Material.BaseColor[3] = asset.AlphaMask, asset.AlphaMask, 0.2
	p := f.renderImage(f.createBackWall(), light, newMesh(f.createModel(upper, lower), newTransform(sideCaster.Elem()), nil))
	f.expectWall("above the cutoff", p, light, shadowCenter.Add(vec{0, 0.5, 0}), 0)
	f.expectWall("below the cutoff", p, light, shadowCenter.Add(vec{0, -0.5, 0}), 1)
}

func checkDisabledLocalShadows(f *renderFixture) {
	wall, light := f.createBackWall(), newSideLamp()
	f.expectWall("Material.NoShadow", f.renderImage(wall, light, f.createSideSquare(&components.Material{NoShadow: true})), light, shadowCenter, 1)
	f.expectWall("glass", f.renderImage(wall, light, f.createSideSquare(newGlassMaterial(glass{}))), light, shadowCenter, 1)
	for label, flag := range map[string]*bool{"Light.NoShadow": &light.Light.NoShadow, "Environment.NoShadows": &f.environment().NoShadows} {
		*flag = true
		f.expectWall(label, f.renderImage(wall, light, f.createSideSquare(nil)), light, shadowCenter, 1)
		if stats := f.Renderer().Stats(); stats.ShadowedLights != 0 || stats.RenderPasses != 2 {
			f.Errorf("%s: ShadowedLights is %d and RenderPasses is %d, expected 0 and 2", label, stats.ShadowedLights, stats.RenderPasses)
		}
		*flag = false
	}
	sun := newAngledLight(45, 0.5*math.Pi*math.Sqrt2)
	sun.Light.NoShadow = true
	f.expectPixelAtPoint("a directional light", f.renderImage(wall, sun, f.createSideSquare(nil)), vec{-2, 0, -8}, white.Mul(0.5))
}

func checkFixtures(f *renderFixture) {
	wall, light := f.createBackWall(), newSideLamp()
	// The model's shade is 10 cm from its light, toward the wall.
	createLamp := func(side float32) item {
		shade := newRectangle(-side/2, -side/2, side/2, side/2, white)
		for i := range shade.Positions {
			shade.Positions[i][2] = -0.1
		}
		model, err := asset.NewModel(&asset.Source{
			Nodes:  []asset.SourceNode{{Node: asset.NewNode("lamp", -1), Mesh: []*asset.Geometry{shade}}},
			Lights: []asset.Light{{Kind: asset.PointLight, Color: white, Intensity: 300, Range: 30}},
		})
		f.requireNoError(err)
		return newMesh(model, light.Transform, nil)
	}
	level := f.createModel(newRectangle(-0.2, -0.2, 0.2, 0.2, white), newRectangle(-9, 5, 0, 9, red))
	ownShape := shapeFactory.newSphere(1.5, light.Transform, nil)
	ownShape.Light = light.Light
	for label, c := range map[string]struct {
		items      []item
		visibility float32
	}{
		"a bulb mesh":                {[]item{light, meshFactory.newSphere(0.1, light.Transform, nil)}, 1},
		"a bulb shape":               {[]item{light, shapeFactory.newSphere(0.1, light.Transform, nil)}, 1},
		"a post":                     {[]item{light, meshFactory.newBox(vec{0.3, 4, 0.3}, light.Transform, nil)}, 1},
		"the light's entity":         {[]item{ownShape}, 1},
		"the light's model":          {[]item{createLamp(2)}, 1},
		"a bulb in a level":          {[]item{light, newMesh(level, newTransform(-8, 0, -4.015), nil)}, 1},
		"a mesh room":                {[]item{light, meshFactory.newBox(vec{2, 2, 2}, light.Transform, nil)}, 0},
		"a shape room":               {[]item{light, shapeFactory.newBox(vec{2, 2, 2}, light.Transform, nil)}, 0},
		"a caster of a model's lamp": {[]item{createLamp(2), f.createSideSquare(nil)}, 0},
		"the light's level":          {[]item{createLamp(4)}, 0},
	} {
		f.expectWall(label, f.renderImage(append(c.items, wall)...), light, shadowCenter, c.visibility)
	}
}

func checkLocalShadowCaching(f *renderFixture) {
	light := newSideLamp()
	caster := withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-0.5, -0.5, 0.5, 0.5, white)), newTransform(-5, 0, -6), nil), 1)
	flame := meshFactory.newSphere(0.1, light.Transform, &components.Material{})
	items := []item{f.createBackWall(), light, caster, flame}
	f.requireNoError(f.runFrame(0))
	for _, step := range []struct {
		name       string
		change     func()
		faceCount  int
		visibility float32
	}{
		{"the first frame", func() {}, 6, 0},
		{"no change", func() {}, 0, 0},
		{"a flicker", func() { light.Light.Intensity, flame.Material.Emissive = 250, red }, 0, 0},
		{"a camera move", func() { f.cameraTransform.Position[0] = 0.3 }, 0, 0},
		{"a pose", func() { caster.Animator.Time = 2.5 }, 1, 1},
		{"a caster move", func() { caster.Transform.Position[0] = -6.5 }, 1, 0},
		{"a fade", func() { items[2].Material = &components.Material{Fade: 1} }, 1, 1},
		{"an additive mode", func() { items[2].Material = &components.Material{AlphaMode: components.AlphaAdditive} }, 1, 1},
		{"an additive pose", func() { caster.Animator.Time = 2.4 }, 0, 1},
		{"another additive pose", func() { caster.Animator.Time = 2.5 }, 0, 1},
		{"a material", func() { items[2].Material = nil }, 1, 0},
		{"a light move", func() { light.Transform.Position[1] = 0.1 }, 6, 0},
		{"a removal", func() { items = items[:2] }, 1, 1},
	} {
		step.change()
		f.expectWall(step.name, f.renderImage(items...), light, shadowCenter, step.visibility)
		stats := f.Renderer().Stats()
		if stats.ShadowFaces != step.faceCount {
			f.Errorf("ShadowFaces after %s is %d, expected %d", step.name, stats.ShadowFaces, step.faceCount)
		}
		if step.name == "no change" && stats.UploadedBytes != 0 {
			f.Errorf("UploadedBytes of a static frame is %d, expected 0", stats.UploadedBytes)
		}
	}
}

// checkShadowBudget has a grid of cells of 2 m, each with a light, and a wall whose shadow covers the cell's right side.
func checkShadowBudget(f *renderFixture) {
	const side = 18
	f.Renderer().Resize(10*side, 10*side)
	f.setOrthographic(2 * side)
	items, wall := []item{newMesh(f.createModel(newRectangle(-99, -50, 50, 99, white)), newTransform(0, 0, -8), nil)}, asset.Box(0.1, 1.2, 1.2)
	var lights []item
	for i := range side * side {
		x, y := float32(2*(i%side)-side+1), float32(2*(i/side)-side+1)
		// The ranges decrease, and so set the order in which lights get maps.
		lights = append(lights, newPointLight(vec{x, y, -7.5}, 2, 1-1e-4*float32(i)))
		items = append(items, newMesh(wall, newTransform(x+0.2, y, -7.5), nil))
	}
	for _, count := range []int{128, side * side} {
		p := f.renderImage(slices.Concat(items, lights[:count])...)
		if stats := f.Renderer().Stats(); stats.ShadowedLights != min(count, 256) || stats.FadedShadows != max(count-224, 0) {
			f.Errorf("of %d lights, ShadowedLights is %d and FadedShadows is %d, expected %d and %d", count, stats.ShadowedLights, stats.FadedShadows, min(count, 256), max(count-224, 0))
		}
		for i, light := range lights[:count] {
			label, below := fmt.Sprint("light ", i, " of ", count), light.Transform.Position.Sub(vec{0, 0.1, 0.5})
			f.expectWall(label, p, light, below.Add(vec{-0.5, 0, 0}), 1)
			f.expectWall(label, p, light, below.Add(vec{0.5, 0, 0}), mgl32.Clamp(float32(i-223)/33, 0, 1))
		}
	}
}

// checkCulledDomainCasters compares a domain, whose points the GPU lists for each face, with entities at those points.
func checkCulledDomainCasters(f *renderFixture) {
	const side, spacing = 41, 0.5
	f.cameraTransform = components.LookAt(vec{0, 9, 1}, vec{})
	spot := newPointLight(vec{2.1, 1, 0.2}, 10, 6)
	*spot.Transform, spot.Light.Kind = components.LookAt(spot.Transform.Position, vec{1, 0, -2}), asset.SpotLight
	common, post := []item{newMesh(asset.Plane(40, 40), nil, nil), newPointLight(vec{-1.2, 0.8, 0.3}, 10, 4), spot}, asset.Box(0.125, 0.5, 0.125)
	domain := newMesh(post, newTransform(0, 0.25, 0), nil)
	domain.ID, domain.Domain = 7, &components.Domain{Graph: procgen.Op("points.grid", procgen.Inputs{"countX": side, "countZ": side, "spacing": spacing})}
	entities := slices.Clone(common)
	for i := range side * side {
		entities = append(entities, newMesh(post, newTransform(spacing*float32(i%side-side/2), 0.25, spacing*float32(i/side-side/2)), nil))
	}
	first := f.renderImage(append(common, domain)...)
	spot.Transform.Position[0] -= 0.5
	moved := f.renderImage(append(common, domain)...)
	f.expectSimilar("after a light moves", moved, f.renderImage(entities...), 8, 0.002)
	spot.Transform.Position[0] += 0.5
	f.expectSimilar("the first frame", first, f.renderImage(entities...), 8, 0.002)
	// The shader moves the points back by more than their radius, and into other faces.
	domain.Transform.Position[2] = 3
	domain.Material = f.newShaderMaterial(f.loadShader(`maxDisplacement: 3
fn displace_vertex(input: SurfaceInput, vertex: ptr<function, Vertex>) { (*vertex).offset.z = -3.0; }`), "")
	f.expectSimilar("displaced", f.renderImage(append(common, domain)...), first, 8, 0.002)
	f.environment().NoShadows = true
	f.expectDifferent("without shadows", first, f.renderImage(entities...), 8, 0.1)
}

// checkLocalShadowWithCascades changes the atlas's layers, and then the contents of each alone.
func checkLocalShadowWithCascades(f *renderFixture) {
	wall, light, caster := f.createBackWall(), newSideLamp(), f.createSideSquare(nil)
	f.renderImage(wall, light, caster)
	for _, y := range []float32{0, 0.05} {
		light.Transform.Position[1] = y
		p := f.renderImage(wall, light, caster, sideLight)
		f.expectPixelAtPoint("the sun alone", p, shadowCenter, white.Mul(0.5))
		f.expectWall("the lamp alone", p, light, vec{-2, 0, -8}, 1)
	}
	f.expectPixelAtPoint("after the sun moves", f.renderImage(wall, light, caster, newAngledLight(-60, math.Pi)), shadowCenter, white.Mul(0.5))
}

func checkLocalShadowAllocations(f *renderFixture) {
	if testenv.Race {
		f.Skip("the race detector allocates")
	}
	items := []item{f.createBackWall(), newSideLamp(), f.createSideSquare(nil), shapeFactory.newSphere(0.3, newTransform(0, 0, -7), nil)}
	runFrame := func() {
		items[1].Transform.Position[1] += 0.001
		f.requireNoError(f.runFrame(0, items...))
	}
	for range 10 {
		runFrame()
	}
	if count := testing.AllocsPerRun(20, runFrame); count != 0 {
		f.Errorf("a frame with a moving light allocates %v times, expected 0", count)
	}
}
