package render_test

import (
	"math"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

// newBall returns a sphere of 576 triangles.
func newBall(center vec, radius float32, color vec) *asset.Geometry {
	const columnCount, rowCount = 24, 12
	g := &asset.Geometry{Material: asset.NewMaterial()}
	g.Material.BaseColor = color.Vec4(1)
	for row := range rowCount + 1 {
		for column := range columnCount + 1 {
			sin, cos := math.Sincos(2 * math.Pi * float64(column%columnCount) / columnCount)
			ring := math.Sin(math.Pi * float64(min(row, rowCount-row)) / rowCount)
			normal := vec{float32(-ring * sin), float32(math.Cos(math.Pi * float64(row) / rowCount)), float32(-ring * cos)}
			if here := uint32(len(g.Positions)); row > 0 && column > 0 {
				above := here - columnCount - 1
				g.Indices = append(g.Indices, above-1, here-1, here, above-1, here, above)
			}
			g.Positions, g.Normals = append(g.Positions, center.Add(normal.Mul(radius))), append(g.Normals, normal)
		}
	}
	return g
}

// createUnculledModel adds so many parts with no area to g that culling its instances would not pay.
func (f *renderFixture) createUnculledModel(g *asset.Geometry) *asset.Model {
	parts := []*asset.Geometry{g}
	for range 32 {
		parts = append(parts, &asset.Geometry{Positions: slices.Repeat(g.Positions[:1], 3), Indices: []uint32{0, 1, 2}})
	}
	return f.createModel(parts...)
}

// newField returns a square of points in the XZ plane, with varied colors, rotations and scales.
func newField(sideCount int, spacing float32) *asset.Graph {
	var positions, colors, scales []vec
	var rotations []mgl32.Vec4
	for i := range sideCount * sideCount {
		vary := func(step float32) float32 { return float32(math.Mod(float64(float32(i)*step), 1)) }
		q := mgl32.QuatRotate(2*math.Pi*vary(0.618), yAxis)
		positions = append(positions, vec{float32(i%sideCount - sideCount/2), 0, float32(i/sideCount - sideCount/2)}.Mul(spacing))
		colors, rotations = append(colors, vec{0.3 + 0.7*vary(0.37), 0.3 + 0.7*vary(0.59), 0.5}), append(rotations, q.V.Vec4(q.W))
		scales = append(scales, vec{0.5 + vary(0.41), 0.5 + vary(0.73), 0.5 + 1.5*vary(0.29)})
	}
	return procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": positions, "Cd": colors, "scale": scales, "orient": rotations}})
}

func newDomain(graph *asset.Graph, model *asset.Model) item {
	return item{ID: 1, Domain: &components.Domain{Graph: graph}, Mesh: &components.Mesh{Model: model}}
}

// startDomain replaces the last domain, and runs this one, hidden, for 0.15 s and until its bounds have been read back.
func (f *renderFixture) startDomain(domain item) item {
	f.requireNoError(f.runFrame(0))
	domain.Mesh.Hidden = true
	for _, seconds := range []float64{0.15, 0, 0, 0, 0} {
		f.requireNoError(f.runFrame(seconds, domain))
	}
	domain.Mesh.Hidden = false
	return domain
}

// newDriftingField returns newField under a solver that moves the points across the cells by which it reorders them.
func (f *renderFixture) newDriftingField(sideCount int, spacing float32) *asset.Graph {
	shader, err := loaders.ComputeShader(fstest.MapFS{"drift.computeShader": {Data: []byte(`bindings:
  - { name: P, element: f32, access: read_write }
  - { name: v, element: f32, access: read }
  - { name: gcfg, element: f32, access: read }
  - { name: grange, element: u32, access: read }
  - { name: gorder, element: u32, access: read }
params:
#include "@builtin::systems.procgen.grid"
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) { P[id.x * 3u] += 0.1 * v[id.x * 3u]; }
`)}}, "drift.computeShader")
	f.requireNoError(err)
	start := procgen.Op("attribute.set", procgen.Inputs{"domain": newField(sideCount, spacing), "name": "v", "value": vec{30, 0, 0}})
	return procgen.Op("sim.shader", procgen.Inputs{"domain": start, "shader": shader, "dt": 0.1, "neighborRadius": 5, "cellOrder": true})
}

// setSunlitView looks from eye at the origin, and returns the ground.
func (f *renderFixture) setSunlitView(eye vec) (ground item) {
	*f.environment(), f.cameraTransform = components.Environment{}, components.LookAt(eye, vec{})
	return newMesh(asset.Plane(400, 400), newTransform(0, -1, 0), nil)
}

// defaultError makes renderAndCount leave LODError unset.
const defaultError = -1

// renderAndCount also returns Stats.Triangles, from a second frame that has the counts of the first.
func (f *renderFixture) renderAndCount(maxError float32, items ...item) (testImage, int) {
	f.Helper()
	f.environment().LODError = components.Optional[float32]{Value: maxError, Valid: maxError != defaultError}
	picture := f.renderImage(items...)
	f.expectSimilar("the same frame again", picture, f.renderImage(items...), 0, 0)
	return picture, f.Renderer().Stats().Triangles
}

// expectSimplified checks that levels of detail keep the image, with at most maxFraction of the triangles that culling leaves.
func (f *renderFixture) expectSimplified(label string, maxError float32, maxFraction float64, items ...item) {
	f.Helper()
	simplified, simplifiedCount := f.renderAndCount(maxError, items...)
	full, fullCount := f.renderAndCount(0, items...)
	var sum int
	for i, level := range full.Pix {
		sum += max(int(level)-int(simplified.Pix[i]), int(simplified.Pix[i])-int(level))
	}
	mean := float64(sum) / float64(3*len(full.Pix)/4)
	f.Logf("%s: %d of %d triangles, with a mean difference of %.2f", label, simplifiedCount, fullCount, mean)
	if mean > 2 || simplifiedCount == 0 || float64(simplifiedCount) > maxFraction*float64(fullCount) {
		f.Errorf("%s: expected a fraction in (0, %v] of the triangles, and a mean difference of at most 2", label, maxFraction)
	}
}

func TestPointCulling(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"the image equals the unculled one": func(f *renderFixture) {
			translucent := newBall(vec{1, 0.5, 0}, 1, white)
			translucent.Material.AlphaMode, translucent.Material.BaseColor[3] = asset.AlphaBlend, 0.5
			// Neighbours overlap in one plane, so the image shows their order.
			tile := newBall(vec{}, 3, white)
			for i := range tile.Positions {
				tile.Positions[i][1] = 0
			}
			ball, field := newBall(vec{1, 0.5, 0}, 0.7, white), newField(12, 3)
			for _, c := range []struct {
				label     string
				geometry  *asset.Geometry
				graph     *asset.Graph
				configure func(*item)
			}{
				{"opaque", ball, field, func(*item) {}},
				{"coplanar", tile, field, func(*item) {}},
				{"blended", translucent, field, func(*item) {}},
				{"glass", ball, field, func(it *item) { it.Material = newGlassMaterial(glass{}) }},
				{"centered and transformed", newBall(vec{9, 0, 0}, 0.7, white), field, func(it *item) {
					it.Mesh.Centered, it.Transform = true, withRotation(withScale(newTransform(3, 1, 0), -3, 1, 1), 30, yAxis)
				}},
				{"reordered and interpolated", ball, f.newDriftingField(12, 3), func(*item) {}},
				{"orthographic", ball, field, func(*item) { f.setOrthographic(12) }},
			} {
				ground := f.setSunlitView(vec{2, 5, 9})
				var pictures [2]testImage
				var counts [2]int
				for k, model := range []*asset.Model{f.createModel(c.geometry), f.createUnculledModel(c.geometry)} {
					domain := newDomain(c.graph, model)
					c.configure(&domain)
					pictures[k], counts[k] = f.renderAndCount(0, ground, f.startDomain(domain))
				}
				f.expectSimilar(c.label, pictures[0], pictures[1], 0, 0)
				if c.label != "blended" && (counts[0] > 120*576 || counts[1] < 144*576) {
					f.Errorf("%s: %d and %d triangles were drawn, expected at most 120 instances and all 144", c.label, counts[0], counts[1])
				}
			}
		},

		"a far field is simplified": func(f *renderFixture) {
			ground, model := f.setSunlitView(vec{0, 12, 45}), f.createModel(newBall(vec{}, 0.6, white))
			f.expectSimplified("one part", 1, 0.1, ground, f.startDomain(newDomain(newField(15, 6), model)))
			f.expectSimplified("crowded", defaultError, 0.25, ground, f.startDomain(newDomain(newField(30, 3), model)))
			for _, sideCount := range []int{12, 17} {
				resized := newDomain(newField(sideCount, 7), model)
				f.renderImage(ground, resized)
				f.expectSimplified("resized", 1, 0.1, ground, resized)
			}
			f.expectSimplified("reordered points", 1, 0.1, ground, f.startDomain(newDomain(f.newDriftingField(15, 6), model)))
			parts := f.createModel(newBall(vec{}, 0.6, red), newBall(vec{0, 1, 0}, 0.5, green), newBall(vec{0, 1.8, 0}, 0.4, blue), newBall(vec{1, 0, 0}, 0.02, white))
			f.expectSimplified("many parts", 1, 0.1, ground, f.startDomain(newDomain(newField(8, 12), parts)))
		},

		"points select the levels that entities do": func(f *renderFixture) {
			const sideCount, spacing = 15, 3
			ground, model := f.setSunlitView(vec{0, 30, 60}), f.createModel(newBall(vec{}, 1, white))
			grid := procgen.Op("points.grid", procgen.Inputs{"countX": sideCount, "countZ": sideCount, "spacing": spacing})
			picture, count := f.renderAndCount(0.1, ground, f.startDomain(newDomain(grid, model)))
			entities := []item{ground}
			for i := range sideCount * sideCount {
				entities = append(entities, newMesh(model, newTransform(spacing*float32(i%sideCount-sideCount/2), 0, spacing*float32(i/sideCount-sideCount/2)), nil))
			}
			expected, expectedCount := f.renderAndCount(0.1, entities...)
			// A point's distance is that of a sphere, and an entity's that of a box.
			if f.expectSimilar("the domain", picture, expected, 16, 0.02); math.Abs(float64(count)/float64(expectedCount)-1) > 0.05 {
				f.Errorf("the domain drew %d triangles, expected the entities' %d within 5%%", count, expectedCount)
			}
		},

		"a scale raises the level of detail": func(f *renderFixture) {
			f.cameraTransform = *newTransform(0, 0, 100)
			model, grid := f.createModel(newBall(vec{}, 0.5, white)), procgen.Op("points.grid", procgen.Inputs{"countX": 12, "countY": 12, "countZ": 1, "spacing": 0.01})
			var counts []int
			for _, scales := range [][2]float32{{1, 1}, {40, 1}, {1, 40}} {
				domain := newDomain(procgen.Op("attribute.set", procgen.Inputs{"domain": grid, "name": "scale", "value": scales[0]}), model)
				domain.Transform = withScale(newTransform(0, 0, 0), scales[1], scales[1], scales[1])
				_, count := f.renderAndCount(1, f.startDomain(domain))
				counts = append(counts, count/144)
			}
			entity := newMesh(model, withScale(newTransform(0, 0, 0), 40, 40, 40), nil)
			if _, expected := f.renderAndCount(1, entity); counts[0] >= expected || counts[1] < expected || counts[2] != counts[1] {
				f.Errorf("an instance has %v triangles unscaled, with a scale column and with a scaled entity, expected under and twice at least %d", counts, expected)
			}
		},

		"a small domain shares one level": func(f *renderFixture) {
			ground, model := f.setSunlitView(vec{0, 8, 30}), f.createSkinnedModel(newBall(vec{}, 0.6, red))
			small := withAnimationTime(f.startDomain(newDomain(newField(4, 4), model)), 3)
			f.renderImage(ground, small)
			before := f.Device().Stats().Dispatches
			if f.expectSimplified("16 points", 1, 0.5, ground, small); f.Device().Stats().Dispatches != before {
				f.Error("16 points were culled on the GPU")
			}
			_, smallCount := f.renderAndCount(1, ground, small)
			scaled := procgen.Op("attribute.set", procgen.Inputs{"domain": small.Domain.Graph, "name": "scale", "value": vec{8, 8, 8}})
			if _, count := f.renderAndCount(1, ground, f.startDomain(newDomain(scaled, model))); count <= smallCount {
				f.Errorf("larger instances have %d triangles, expected more than %d", count, smallCount)
			}
		},

		"levels have hysteresis": func(f *renderFixture) {
			grid := procgen.Op("points.grid", procgen.Inputs{"countX": 12, "countZ": 12, "spacing": 1e-4})
			domain := f.startDomain(newDomain(grid, f.createModel(newBall(vec{}, 1, white))))
			countAt := func(distance float32) int {
				f.cameraTransform = *newTransform(0, 0, distance)
				_, count := f.renderAndCount(1, domain)
				return count
			}
			distance := float32(10)
			nearCount := countAt(distance)
			for ; countAt(distance) == nearCount && distance < 100; distance *= 1.1 {
			}
			if farCount := countAt(distance); farCount >= nearCount || countAt(distance/1.1) != farCount || countAt(distance/1.6) <= farCount {
				f.Errorf("the level changes at %v m, expected it to change back between 1.1 and 1.6 times nearer", distance)
			}
		},

		"an animated model is posed at every level": func(f *renderFixture) {
			ground := f.setSunlitView(vec{0, 8, 30})
			domain := f.startDomain(newDomain(newField(12, 7), f.createSkinnedModel(newBall(vec{}, 0.8, red))))
			rest, _ := f.renderAndCount(1, ground, withAnimationTime(domain, 0))
			// The pose takes each instance far outside its bounds at rest.
			posed, _ := f.renderAndCount(1, ground, withAnimationTime(domain, 9))
			f.expectDifferent("posed", rest, posed, 16, 0.05)
			f.expectSimplified("posed", 1, 0.1, ground, withAnimationTime(domain, 9))
		},

		"points out of view cast shadows": func(f *renderFixture) {
			ground, sun := f.setSunlitView(vec{0, 3, 6}), newDirectionalLight(vec{0, -1, -0.1}, 3)
			canopy := f.startDomain(newDomain(newField(20, 2), f.createModel(newBall(vec{}, 0.6, white))))
			canopy.Transform = newTransform(0, 60, 0)
			shaded, count := f.renderAndCount(1, ground, sun, canopy)
			if count != 2 {
				f.Errorf("the camera drew %d triangles, expected the ground's 2", count)
			}
			f.expectDifferent("under the canopy", shaded, f.renderImage(ground, sun), 16, 0.1)
		},

		"a static frame does no work": func(f *renderFixture) {
			ground := f.setSunlitView(vec{0, 8, 30})
			domain := f.startDomain(newDomain(newField(20, 3), f.createModel(newBall(vec{}, 0.6, white))))
			first, _ := f.renderAndCount(1, ground, domain)
			before := f.Device().Stats()
			f.requireNoError(f.runFrame(0.02, ground, domain))
			if stats, after := f.Renderer().Stats(), f.Device().Stats(); stats.UploadedBytes != 0 || stats.RenderPasses != 2 || after.Dispatches != before.Dispatches || after.Maps != before.Maps {
				f.Errorf("the stats are %+v, and the device's went from %+v to %+v, expected 2 passes and no upload, dispatch or map", stats, before, after)
			}
			domain.Transform = newTransform(1.5, 0, 0)
			moved := f.renderImage(ground, domain)
			if f.Renderer().Stats().RenderPasses != 3 {
				f.Error("moving the domain did not draw the shadows again")
			}
			f.expectDifferent("moved", first, moved, 16, 0.05)
		},

		"a moving camera allocates nothing": func(f *renderFixture) {
			ground := f.setSunlitView(vec{0, 8, 30})
			items := []item{ground, withAnimationTime(f.startDomain(newDomain(newField(12, 3), f.createSkinnedModel(newBall(vec{}, 0.6, white)))), 0)}
			runFrame := func() {
				f.cameraTransform.Position[0] += 0.01
				f.requireNoError(f.runFrame(0.001, items...))
			}
			for range 10 {
				runFrame()
			}
			before := f.Device().Stats()
			allocationCount := testing.AllocsPerRun(10, runFrame)
			if after := f.Device().Stats(); after.Created != before.Created || after.Dispatches == before.Dispatches || allocationCount > 0 && !testenv.Race {
				f.Errorf("a frame allocates %v times, and the device's stats went from %+v to %+v, expected only dispatches", allocationCount, before, after)
			}
			f.requireNoError(f.runFrame(0, ground))
			if liveCount := f.Device().Stats().Live.BindGroups; liveCount > before.Live.BindGroups-2 {
				f.Errorf("%d of %d bind groups are live without the domain, expected it to free its own", liveCount, before.Live.BindGroups)
			}
		},

		"small models are culled only if many are out of view": func(f *renderFixture) {
			// There are more blocks than the scan has invocations.
			const sideCount = 160
			grid := procgen.Op("points.grid", procgen.Inputs{"countX": sideCount, "countY": sideCount, "countZ": 1})
			domain := f.startDomain(newDomain(grid, asset.Box(0.5, 0.5, 0.5)))
			f.cameraTransform = *newTransform(0, 0, 10)
			f.setOrthographic(2 * sideCount)
			f.renderImage(domain)
			before := f.Device().Stats().Dispatches
			f.cameraTransform.Position[0]++
			if _, count := f.renderAndCount(1, domain); count != 12*sideCount*sideCount || f.Device().Stats().Dispatches != before {
				f.Errorf("a domain in view drew %d triangles with %d dispatches, expected all with none", count, f.Device().Stats().Dispatches-before)
			}
			f.setOrthographic(8)
			f.cameraTransform.Position[1] = 30
			picture, count := f.renderAndCount(1, domain)
			if count != 12*8*8 {
				f.Errorf("8×8 boxes in view drew %d triangles, expected %d", count, 12*8*8)
			}
			small := procgen.Op("points.grid", procgen.Inputs{"countX": 8, "countY": 8, "countZ": 1})
			f.cameraTransform = *newTransform(0, 0, 10)
			f.expectSimilar("8×8 boxes", picture, f.renderImage(f.startDomain(newDomain(small, domain.Mesh.Model))), 1, 0)
		},
	})
}
