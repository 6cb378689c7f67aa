package render_test

import (
	"runtime"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

func TestGeometryBuffers(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"image is independent of the buffer offset": checkNonzeroBufferOffset,
		"free space is reused and released":         checkFreeSpaceReuse,
	})
}

// checkNonzeroBufferOffset draws each kind of instance from the start of a geometry buffer, and then from a nonzero offset.
func checkNonzeroBufferOffset(f *renderFixture) {
	f.environment().NoSun, f.environment().NoShadows = false, false
	createCube := func() *asset.Geometry {
		g := extractGeometry(asset.Box(1, 1, 1), nil)
		for _, p := range g.Positions {
			g.Colors = append(g.Colors, p.Add(vec{0.5, 0.5, 0.5}).Vec4(1))
		}
		return g
	}
	transform := withRotation(newTransform(0, 0, -4), 25, vec{1, 1, 0}.Normalize())
	onDomain := func(model *asset.Model, graph *asset.Graph) item {
		it := newMesh(model, transform, nil)
		it.ID, it.Domain = 1, &components.Domain{Graph: graph}
		return it
	}
	wall := newShape(components.Shape{}, withScale(newTransform(0, -3, -9), 8, 8, 8), newColorMaterial(green))
	for name, build := range map[string]func() item{
		"rigid": func() item { return newMesh(f.createModel(createCube()), transform, nil) },
		"skinned": func() item {
			return withAnimationTime(newMesh(f.createSkinnedModel(createCube()), transform, nil), 0.2)
		},
		"rigid glass": func() item { return newMesh(f.createModel(createCube()), transform, newGlassMaterial(glass{})) },
		"skinned glass": func() item {
			return withAnimationTime(newMesh(f.createSkinnedModel(createCube()), transform, newGlassMaterial(glass{})), 0.2)
		},
		"on points": func() item {
			return onDomain(f.createModel(createCube()), procgen.Op("points.grid", procgen.Inputs{"countX": 2, "countZ": 1, "spacing": 1.5}))
		},
		"skinned on points": func() item {
			return withAnimationTime(onDomain(f.createSkinnedModel(createCube()), procgen.Op("points.grid", procgen.Inputs{"countX": 2, "countZ": 1, "spacing": 1.5})), 0.2)
		},
		"as points": func() item {
			return onDomain(nil, procgen.Op("mesh.vertices", procgen.Inputs{"model": f.createModel(createCube())}))
		},
	} {
		f.waitForModelRelease()
		expected := f.renderImage(wall, build())
		f.expectDifferent(name, f.renderImage(wall), expected, 10, 0.02)
		f.waitForModelRelease()
		other := f.createStripes(1)
		f.renderImage(newMesh(other, nil, nil))
		f.expectSimilar(name, expected, f.renderImage(wall, build()), 0, 0)
		runtime.KeepAlive(other)
	}
}

func checkFreeSpaceReuse(f *renderFixture) {
	retained := asset.Box(1, 1, 1)
	// loadModels renders a new set of models, which fill most of a geometry buffer, and returns the number of buffers created.
	loadModels := func() (createdCount int) {
		f.waitForModelRelease()
		items, before := []item{newMesh(retained, newTransform(0, 0, -50), nil)}, f.Device().Stats().Created.Buffers
		for range 100 {
			items = append(items, newMesh(asset.Box(1, 1, 1), newTransform(0, 0, -50), nil))
		}
		f.requireNoError(f.runFrame(0, items...))
		return f.Device().Stats().Created.Buffers - before
	}
	loadModels()
	for range 4 {
		if createdCount := loadModels(); createdCount > 0 {
			f.Errorf("models that fit in the freed space created %d buffers, expected 0", createdCount)
		}
	}
	f.waitForModelRelease()
	before := f.Device().Stats().Live.Buffers
	runtime.KeepAlive(retained)
	retained = nil
	if f.waitForModelRelease(); f.Device().Stats().Live.Buffers != before-3 {
		f.Errorf("releasing the last model changed the live buffers from %d to %d, expected 3 fewer", before, f.Device().Stats().Live.Buffers)
	}
}
