package render_test

import (
	"fmt"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// createGlassPane returns a smooth, thin, fully transmissive PBR square that fills an orthographic view, under a black sky and
// before a white background.
func (f *renderFixture) createGlassPane(configure func(*asset.Material)) item {
	f.setOrthographic(2)
	f.environment().Sky, f.environment().Background = components.Some(newUniformSky(black)), components.Some(white)
	return f.createPBRQuad(func(m *asset.Material, _ *asset.Geometry) {
		m.Transmission, m.Roughness = 1, 0
		configure(m)
	})
}

func checkTransmissionLayer(f *renderFixture) {
	tint := vec{0.8, 0.5, 0.2}
	for name, c := range map[string]struct {
		configure func(*asset.Material)
		expected  vec
	}{
		"one interface": {func(*asset.Material) {}, tint.Mul(0.96)},
		"IOR":           {func(m *asset.Material) { m.IOR = 3 }, tint.Mul(0.75)},
		"specular":      {func(m *asset.Material) { m.IOR, m.Specular = 3, 0.5 }, tint.Mul(0.875)},
		"metalness":     {func(m *asset.Material) { m.Metallic = 0.75 }, tint.Mul(0.96 * 0.25)},
		"factor":        {func(m *asset.Material) { m.Transmission = 0.5 }, tint.Mul(0.96 * 0.5)},
		"emission":      {func(m *asset.Material) { m.Emissive = vec{0, 0, 0.5} }, tint.Mul(0.96).Add(vec{0, 0, 0.5})},
		"clearcoat":     {func(m *asset.Material) { m.Clearcoat = 1 }, tint.Mul(0.96 * 0.96)},
	} {
		pane := f.createGlassPane(func(m *asset.Material) {
			m.BaseColor = tint.Vec4(1)
			c.configure(m)
		})
		f.expectPixel(name, f.renderImage(pane), center, center, c.expected)
	}
	for doubleSided, expected := range map[bool]vec{false: white, true: tint.Mul(0.96)} {
		pane := f.createGlassPane(func(m *asset.Material) { m.BaseColor, m.DoubleSided = tint.Vec4(1), doubleSided })
		withRotation(pane.Transform, 180, yAxis)
		f.expectPixel(fmt.Sprint("the back face, with DoubleSided ", doubleSided), f.renderImage(pane), center, center, expected)
	}
}

func checkTransmissionLayerOptions(f *renderFixture) {
	pane := f.createGlassPane(func(*asset.Material) {})
	for name, c := range map[string]struct {
		material components.Material
		expected vec
	}{
		"IOR":        {components.Material{Glass: glass{IOR: components.Float(3)}}, white.Mul(0.75)},
		"Reflection": {components.Material{Glass: glass{IOR: components.Float(3), Reflection: components.Float(0.2)}}, white.Mul(0.95)},
		"Tint":       {components.Material{Glass: glass{Tint: components.Some(vec{0.5, 0.25, 0})}}, vec{0.48, 0.24, 0}},
		"Metallic":   {components.Material{Metallic: components.Float(0.5)}, white.Mul(0.48)},
		"ShaderPBR":  {components.Material{Shader: components.ShaderPBR}, black},
	} {
		pane.Material = &c.material
		f.expectPixel(name, f.renderImage(pane), center, center, c.expected)
	}

	// With neither reflection nor a map, a volume refracts and absorbs as under the glass shader.
	f.setOrthographic(0)
	*f.environment() = uniformEnvironment
	material := asset.NewMaterial()
	material.PBR, material.Transmission, material.Thickness, material.Roughness = true, 1, 1, 0
	options := newGlassMaterial(glass{Reflection: components.Float(0), Dispersion: components.Float(3), Tint: components.Some(vec{0.9, 0.5, 0.2})})
	wall, sphere := newMesh(f.createStripes(0.5), newTransform(0, 0, -7), nil), asset.Sphere(1)
	actual := f.renderImage(wall, newMesh(f.createModel(extractGeometry(sphere, material)), newTransform(0, 0, -4), options))
	f.expectSimilar("a PBR volume and the glass shader", actual, f.renderImage(wall, newMesh(sphere, newTransform(0, 0, -4), options)), 2, 0.002)
}

func checkTransmissionLayerAlpha(f *renderFixture) {
	transmitted := red.Mul(0.96)
	for mode, expected := range map[asset.AlphaMode][3]vec{
		asset.AlphaOpaque: {transmitted, transmitted, transmitted},
		asset.AlphaMask:   {white, white, transmitted},
		asset.AlphaBlend:  {white, white.Mul(0.6).Add(transmitted.Mul(0.4)), transmitted},
	} {
		p := f.renderImage(f.createGlassPane(func(m *asset.Material) {
			m.AlphaMode, m.BaseColorMap = mode, newRowTexture(color.NRGBA{255, 0, 0, 0}, color.NRGBA{255, 0, 0, 102}, color.NRGBA{255, 0, 0, 255})
		}))
		for i := range expected {
			f.expectPixel(fmt.Sprint("AlphaMode ", mode), p, 16+32*i, center, expected[i])
		}
	}
	// A hole must not hide the far side of the same mesh.
	near, far := newRectangle(-1, -1, 1, 1, red), newRectangle(-1, -1, 1, 1, green)
	near.Material.Transmission, near.Material.AlphaMode, near.Material.BaseColor[3] = 1, asset.AlphaMask, 0
	far.Material.Transmission, far.Material.PBR, far.Material.Roughness = 1, true, 0
	for i := range far.Positions {
		far.Positions[i][2] = -1
	}
	f.expectPixel("glass behind a hole", f.renderImage(newMesh(f.createModel(near, far), newTransform(0, 0, -3), nil)), center, center, green.Mul(0.96))
}

func checkTransmissionLayerMaps(f *renderFixture) {
	smooth, rough, metal := color.NRGBA{0, 0, 0, 255}, color.NRGBA{0, 255, 0, 255}, color.NRGBA{0, 0, 255, 255}
	p := f.renderImage(f.createGlassPane(func(m *asset.Material) {
		m.Metallic, m.MetallicRoughnessMap = 1, newRowTexture(smooth, metal, smooth, metal)
		m.TransmissionMap = newRowTexture(color.NRGBA{255, 0, 0, 255}, color.NRGBA{51, 255, 255, 255})
	}))
	for i, expected := range []float32{0.96, 0, 0.96 * 0.2, 0} {
		f.expectPixel("metalness and transmission maps", p, 12+24*i, center, white.Mul(expected))
	}

	pane := f.createGlassPane(func(m *asset.Material) {
		m.Roughness, m.MetallicRoughnessMap, m.TransmissionMap = 1, newRowTexture(smooth, rough), newRowTexture(color.NRGBA{255, 0, 0, 255})
	})
	const stripePixels = 6
	wall := newMesh(f.createStripes(2.0*stripePixels/imageSize), newTransform(0, 0, -4), &components.Material{Shader: components.ShaderUnlit})
	p = f.renderImage(pane, wall)
	f.expectPixel("a white stripe where the roughness map is 0", p, 2*stripePixels+3, center, white.Mul(0.96))
	f.expectPixel("a black stripe where the roughness map is 0", p, 3*stripePixels+3, center, black)
	if contrast := maxDifference(p.getPixel(10*stripePixels+3, center), p.getPixel(11*stripePixels+3, center)); contrast > 0.1 {
		f.Errorf("the stripes differ by %.2f where the roughness map is 1, expected at most 0.1", contrast)
	}
}

func checkThicknessMap(f *renderFixture) {
	attenuation := vec{0.8, 0.5, 0.2}
	absorb := func(distance float64) (c vec) {
		for i := range c {
			c[i] = float32(0.96 * math.Pow(float64(attenuation[i]), distance/2))
		}
		return c
	}
	configure := func(m *asset.Material) { m.Thickness, m.AttenuationColor, m.AttenuationDistance = 1.5, attenuation, 2 }
	pane := f.createGlassPane(configure)
	withScale(pane.Transform, 2, 2, 2)
	f.expectPixel("an open mesh has the scaled factor", f.renderImage(pane), center, center, absorb(3))

	box := extractGeometry(asset.Box(2, 2, 1), pane.Mesh.Model.Materials[0])
	solid := &components.Material{Glass: glass{Walls: components.WallsSolid}}
	f.expectPixel("a closed mesh has the factor", f.renderImage(newMesh(f.createModel(box), newTransform(0, 0, -3), nil)), center, center, absorb(1.5))
	f.expectPixel("a traced mesh has its own depth", f.renderImage(newMesh(f.createModel(box), newTransform(0, 0, -3), solid)), center, center, absorb(1).Mul(0.96))
	mapped := *box.Material
	box.Material, mapped.ThicknessMap = &mapped, newRowTexture(color.NRGBA{255, 0, 255, 255}, color.NRGBA{0, 102, 0, 255})
	for _, position := range box.Positions {
		box.UVs = append(box.UVs, mgl32.Vec2{position[0]/2 + 0.5, 0})
	}
	p := f.renderImage(newMesh(f.createModel(box), newTransform(0, 0, -3), nil))
	f.expectPixel("no absorption where the map is 0", p, 24, center, absorb(0))
	f.expectPixel("the map's thickness", p, 72, center, absorb(1.5*0.4))
	p = f.renderImage(newMesh(f.createModel(box), newTransform(0, 0, -3), solid))
	f.expectPixel("thin where the map is 0", p, 24, center, absorb(0))
	f.expectPixel("the map's thickness, and a second interface", p, 72, center, absorb(1.5*0.4).Mul(0.96))
}

// A ray that is refracted once, from incidence i to r, is displaced laterally by thickness·sin(i-r).
func checkBakedThicknessRefraction(f *renderFixture) {
	const degrees, pixelsPerMetre = 45, imageSize / 2
	for name, c := range map[string]struct {
		thickness, dispersion, wallZ float32
		thicknessMap                 asset.TextureBinding
		expectedThickness            float64
	}{
		"the factor":               {1, 0, -9, asset.TextureBinding{}, 1},
		"the map":                  {1, 0, -9, newRowTexture(color.NRGBA{0, 102, 0, 255}), 0.4},
		"a wall inside the volume": {2, 0, -4.5, asset.TextureBinding{}, 2},
		"dispersion":               {2, 5, -9, asset.TextureBinding{}, 2},
	} {
		pane := f.createGlassPane(func(m *asset.Material) {
			m.Thickness, m.ThicknessMap, m.Dispersion, m.Specular = c.thickness, c.thicknessMap, c.dispersion, 0
		})
		withRotation(pane.Transform, degrees, yAxis)
		wall := newMesh(f.createStripes(4), newTransform(-0.5, 0, c.wallZ), &components.Material{Shader: components.ShaderUnlit})
		p := f.renderImage(pane, wall).crop(center-30, 0, center+30, imageSize)
		for channel := range 3 {
			// KHR_materials_dispersion gives the IORs of red and blue.
			incidence, ior := mgl64.DegToRad(degrees), 1.5+float64(channel-1)*0.5*0.025*float64(c.dispersion)
			expected := center + pixelsPerMetre*(c.expectedThickness*math.Sin(incidence-math.Asin(math.Sin(incidence)/ior))-0.5)
			if edges := p.findEdges(center, channel); len(edges) != 1 || math.Abs(edges[0]-expected) > 0.6 {
				f.Errorf("%s: the edges in channel %d are at %.2f, expected one at %.2f", name, channel, edges, expected)
			}
		}
	}
}
