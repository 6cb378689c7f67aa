package render_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

func TestShadowFit(t *testing.T) {
	tests := map[string]func(*renderFixture){
		"domains of any size":            checkDomainShadows,
		"domains are culled":             checkDomainCulling,
		"culled domains cast shadows":    checkCulledDomainShadow,
		"small objects on a large floor": checkSmallObjectShadows,
		"outlier entity":                 checkOutlierEntity,
		"skybox mesh":                    checkSkyboxMesh,
	}
	for name, test := range tests {
		tests[name] = func(f *renderFixture) {
			f.environment().NoShadows, f.environment().Ambient = false, components.Float(0.2)
			f.Renderer().Resize(480, 270)
			test(f)
		}
	}
	runRenderTests(t, tests)
}

// diagonalLight casts a shadow toward +X whose length equals the caster's height.
var diagonalLight = newDirectionalLight(vec{1, -1, 0}, 0.5*math.Pi*math.Sqrt2)

// expectBoxShadow checks the shadow of a cube that stands at base, and the lit floor around it.
func (f *renderFixture) expectBoxShadow(label string, p testImage, base vec, side float32) {
	f.Helper()
	f.expectPixelAtPoint(label+", inside the shadow", p, base.Add(vec{side, 0, 0}), shadowColor)
	f.expectPixelAtPoint(label+", past its end", p, base.Add(vec{2 * side, 0, 0}), litColor)
	f.expectPixelAtPoint(label+", beside it", p, base.Add(vec{side, 0, side}), litColor)
}

// createBoxDomain returns 5 × 5 cubes that stand on y = 0, four sides apart.
func createBoxDomain(id uint64, side float32) item {
	it := newMesh(asset.Box(side, side, side), newTransform(0, side/2, 0), nil)
	it.ID, it.Domain = id, &components.Domain{Graph: procgen.Op("points.grid", procgen.Inputs{"countX": 5, "countZ": 5, "spacing": 4 * side})}
	return it
}

func checkDomainShadows(f *renderFixture) {
	for i, width := range []float32{200, 0.1} {
		side := width / 17
		f.cameraTransform, f.camera.Near = components.LookAt(vec{0, 1.2, 0.8}.Mul(width), vec{}), width/100
		p := f.renderImage(diagonalLight, newMesh(asset.Plane(500, 500), nil, nil), createBoxDomain(uint64(i+1), side))
		for _, base := range []vec{{}, {-8 * side, 0, 8 * side}, {8 * side, 0, -8 * side}} {
			f.expectBoxShadow(fmt.Sprint("domain of ", width, " m, point ", base), p, base, side)
		}
	}
}

func checkDomainCulling(f *renderFixture) {
	domain := createBoxDomain(1, 10)
	for x, expected := range map[float32]int{0: 1, 120: 1, 500: 0} {
		domain.Transform.Position = vec{x, 0, -100}
		if f.renderImage(domain); f.Stats().Visible != expected {
			f.Errorf("at x = %v, %d items are visible, expected %d", x, f.Stats().Visible, expected)
		}
	}
}

func checkSmallObjectShadows(f *renderFixture) {
	const side = 0.03
	f.Renderer().Resize(960, 540)
	f.cameraTransform = components.LookAt(vec{0, 0.15, 0.45}, vec{0, 0.04, 0})
	bases := []vec{{}, {-0.15, 0, 0.1}, {3, 0, -12}, {-20, 0, -60}, {40, 0, -240}}
	for name, floor := range map[string]item{"plane": newMesh(asset.Plane(500, 500), nil, nil), "slab": meshFactory.newBox(vec{500, 1, 500}, newTransform(0, -0.5, 0), nil)} {
		items := []item{diagonalLight, floor}
		for _, base := range bases {
			items = append(items, meshFactory.newBox(white.Mul(side), newTransform(base[0], side/2, base[2]), nil))
		}
		p := f.renderImage(items...)
		f.expectBoxShadow(name, p, bases[0], side)
		f.expectBoxShadow(name, p, bases[1], side)
	}

	nodes := []asset.SourceNode{{Node: asset.NewNode("floor", -1), Mesh: createShell(vec{-250, -1, -250}, vec{250, 0, 250}, false, nil)}}
	for _, base := range bases {
		shell := createShell(base.Sub(vec{side / 2, 0, side / 2}), base.Add(vec{side / 2, side, side / 2}), false, nil)
		nodes = append(nodes, asset.SourceNode{Node: asset.NewNode("object", -1), Mesh: shell})
	}
	level, err := asset.NewModel(&asset.Source{Nodes: nodes})
	f.requireNoError(err)
	f.expectBoxShadow("one model", f.renderImage(diagonalLight, newMesh(level, nil, nil)), bases[0], side)
}

func checkOutlierEntity(f *renderFixture) {
	scene := []item{diagonalLight, newMesh(asset.Plane(12, 12), nil, nil), meshFactory.newBox(white, newTransform(0, 0.5, 0), nil)}
	for _, c := range []struct {
		height   float32
		distance components.Optional[float32]
	}{{}, {height: 6}, {6, components.Float(30)}} {
		// From the second position the outlier entity is in the frustum, behind the floor.
		for _, eye := range []vec{{0, 4, 6}, {0, 7, 0.001}} {
			f.cameraTransform, f.camera.Height, f.environment().ShadowDistance = components.LookAt(eye, vec{}), c.height, c.distance
			before, label := f.renderImage(scene...), fmt.Sprintf("camera %+v at %v", c, eye)
			f.expectBoxShadow(label, before, vec{}, 1)
			for _, depth := range []float32{100, 10_000} {
				f.expectSimilar(fmt.Sprint(label, ", entity ", depth, " m below"), before, f.renderImage(append(scene[:3:3], meshFactory.newBox(white, newTransform(0, -depth, 0), nil))...), 0, 0)
			}
		}
	}
}

// createShell returns the six faces of a box, as one geometry each.
func createShell(low, high vec, inward bool, material *asset.Material) (faces []*asset.Geometry) {
	for face := range 6 {
		axis, corners := face/2, slices.Repeat([]vec{low}, 4)
		for i := range corners {
			for k, isHigh := range [3]bool{face%2 == 1, i == 1 || i == 2, i >= 2} {
				if isHigh {
					corners[i][(axis+k)%3] = high[(axis+k)%3]
				}
			}
		}
		if (face%2 == 0) != inward {
			slices.Reverse(corners)
		}
		faces = append(faces, &asset.Geometry{Positions: corners, Indices: []uint32{0, 1, 2, 0, 2, 3}, Material: material})
	}
	return faces
}

func checkSkyboxMesh(f *renderFixture) {
	f.cameraTransform = components.LookAt(vec{0, 4, 5}, vec{})
	unlit := asset.NewMaterial()
	unlit.Unlit, unlit.DoubleSided = true, true
	low, high := vec{-9, -9, -9}, vec{9, 9, 9}
	inward := createShell(low, high, true, nil)
	for name, c := range map[string]struct {
		shell    []*asset.Geometry
		expected vec
	}{
		"inward box":          {inward, litColor},
		"open at the bottom":  {slices.Delete(slices.Clone(inward), 2, 3), litColor},
		"unlit outward box":   {createShell(low, high, false, unlit), litColor},
		"room without a wall": {inward[:5], shadowColor},
		"lit outward box":     {createShell(low, high, false, nil), shadowColor},
	} {
		model, err := asset.NewModel(&asset.Source{Nodes: []asset.SourceNode{
			{Node: asset.NewNode("sky", -1), Mesh: c.shell},
			{Node: asset.NewNode("floor", -1), Mesh: createShell(vec{-3, -1, -3}, vec{3, 0, 3}, false, nil)},
		}})
		f.requireNoError(err)
		p := f.renderImage(diagonalLight, newMesh(model, nil, nil), meshFactory.newBox(white, newTransform(0, 0.5, 0), nil))
		f.expectPixelAtPoint(name, p, vec{-2, 0, 0}, c.expected)
		f.expectPixelAtPoint(name+", shadow of a box", p, vec{1, 0, 0}, shadowColor)
	}
}

func checkCulledDomainShadow(f *renderFixture) {
	domain := createBoxDomain(1, 1)
	domain.Transform.Position, f.cameraTransform = vec{-30, 30, 0}, components.LookAt(vec{0, 3, 3}, vec{})
	p := f.renderImage(diagonalLight, newMesh(asset.Plane(20, 20), nil, nil), domain)
	if f.expectPixelAtPoint("shadow of a point", p, vec{}, shadowColor); f.Stats().Visible != 1 {
		f.Errorf("%d items are visible, expected the floor alone", f.Stats().Visible)
	}
}
