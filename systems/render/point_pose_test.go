package render_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

// The clips of the character.
const idleClip, walkClip, runClip, waveClip, swingClip = 0, 1, 2, 3, 4

// restPose is a clip that is out of range.
const restPose = 99

// A posedPoint describes both a point of a domain and the entity that it must look like.
type posedPoint struct {
	position            vec
	clip, time, variant float32
}

func newPosedGraph(points ...posedPoint) *asset.Graph {
	var positions []vec
	var clips, times, variants []float32
	for _, p := range points {
		positions, clips, times, variants = append(positions, p.position), append(clips, p.clip), append(times, p.time), append(variants, p.variant)
	}
	return procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": positions, "clip": clips, "clipTime": times, "variant": variants}})
}

// newPosedEntities returns an entity for each point, with the mesh of its variant and an Animator.
func newPosedEntities(meshes []components.Mesh, points ...posedPoint) (items []item) {
	for _, p := range points {
		it := item{Mesh: &meshes[int(p.variant)], Transform: newTransform(p.position.Elem())}
		if p.clip != restPose {
			it.Animator = &components.Animator{Clip: fmt.Sprint(p.clip), Time: float64(p.time)}
		}
		items = append(items, it)
	}
	return items
}

func newVariantDomain(graph *asset.Graph, meshes ...components.Mesh) item {
	return item{ID: 1, Mesh: &meshes[0], Domain: &components.Domain{Graph: graph, Variants: meshes[1:]}}
}

func (f *renderFixture) loadCharacter(file string) *asset.Model {
	model, err := loaders.GLTF(character.FS, file)
	f.requireNoError(err)
	return model
}

// renderPosed renders items in a new domain, after its bounds have been read back.
func (f *renderFixture) renderPosed(domain item, others ...item) testImage {
	f.Helper()
	return f.renderImage(append(others, f.startDomain(domain))...)
}

// renderPosedAsIs is renderPosed for a domain whose Mesh must not change.
func (f *renderFixture) renderPosedAsIs(domain item) testImage {
	f.Helper()
	for range 4 {
		f.requireNoError(f.runFrame(0, domain))
	}
	return f.renderImage(domain)
}

// expectSamePoses allows for the few samples whose coverage the interpolation of baked frames changes.
func (f *renderFixture) expectSamePoses(label string, actual, expected testImage) {
	f.Helper()
	f.expectSimilar(label, actual, expected, 12, 0.002)
}

// setFrontView looks at the characters that stand near the origin.
func (f *renderFixture) setFrontView() {
	*f.environment() = components.Environment{NoShadows: true, LODError: components.Float(0)}
	f.cameraTransform = components.LookAt(vec{2, 1.5, 4}, vec{0, 0.8, 0})
}

// newPlaybackGraph returns one point under a solver with steps of 0.1 s, which runs statement with its clip and clipTime.
func (f *renderFixture) newPlaybackGraph(start posedPoint, statement string) *asset.Graph {
	shader, err := loaders.ComputeShader(fstest.MapFS{"play.computeShader": {Data: []byte(`bindings:
  - { name: clip, element: f32, access: read_write }
  - { name: clipTime, element: f32, access: read_write }
params:
  - { name: frame, type: uint }
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) { ` + statement + ` }
`)}}, "play.computeShader")
	f.requireNoError(err)
	return procgen.Op("sim.shader", procgen.Inputs{"domain": newPosedGraph(start), "shader": shader, "dt": 0.1})
}

// renderAfter runs a new domain for seconds, in frames of 0.025 s.
func (f *renderFixture) renderAfter(seconds float64, domain item) testImage {
	f.Helper()
	f.requireNoError(f.runFrame(0))
	domain.Mesh.Hidden = true
	for range int(math.Round(seconds / 0.025)) {
		f.requireNoError(f.runFrame(0.025, domain))
	}
	domain.Mesh.Hidden = false
	return f.renderImage(domain)
}

// createSlider returns a square on a node, not skinned, with clips that move it along X and along Y at 1 m/s, for duration seconds.
func (f *renderFixture) createSlider(duration float32) *asset.Model {
	newClip := func(end vec) *asset.Clip {
		return &asset.Clip{Tracks: []asset.Track{{Path: asset.Translation, Times: []float32{0, duration}, Values: append([]float32{0, 0, 0}, end[:]...)}}}
	}
	model, err := asset.NewModel(&asset.Source{
		Nodes: []asset.SourceNode{{Node: asset.NewNode("slider", -1), Mesh: []*asset.Geometry{newRectangle(-0.25, -0.25, 0.25, 0.25, white)}}},
		Clips: []*asset.Clip{newClip(xAxis.Mul(duration)), newClip(yAxis.Mul(duration))},
	})
	f.requireNoError(err)
	return model
}

func TestPointPoses(t *testing.T) {
	row := []posedPoint{{vec{-1.4, 0, 0}, walkClip, 0.3, 0}, {vec{-0.4, 0, 0}, runClip, 0.47, 0}, {vec{0.5, 0, 0}, swingClip, 0.41, 0}, {vec{1.3, 0, 0}, waveClip, 1.2, 0}}
	runRenderTests(t, map[string]func(*renderFixture){
		// The fine model is skinned by the vertex shader, and the coarse one is stored posed.
		"each point has the pose of an Animator": func(f *renderFixture) {
			f.setFrontView()
			for _, file := range []string{character.File, character.CoarseFile} {
				meshes := []components.Mesh{{Model: f.loadCharacter(file)}}
				actual := f.renderPosed(newVariantDomain(newPosedGraph(row...), meshes...))
				f.expectSamePoses(file, actual, f.renderImage(newPosedEntities(meshes, row...)...))
				later := slices.Clone(row)
				later[1].time += 0.05
				f.expectDifferent(file+" with one point 0.05 s later", actual, f.renderImage(newPosedEntities(meshes, later...)...), 12, 0.004)
			}
		},
		"invalid values affect only their point": func(f *renderFixture) {
			f.setFrontView()
			nan, infinity := float32(math.NaN()), float32(math.Inf(1))
			meshes := []components.Mesh{{Model: f.loadCharacter(character.CoarseFile)}}
			meshes = append(meshes, meshes[0])
			for _, c := range []struct {
				label, statement string
				expected         []posedPoint
			}{
				{"a clip past the last", "clip[0] = 5.0;", []posedPoint{{clip: restPose}}},
				{"a negative clip", "clip[0] = -1.0;", []posedPoint{{clip: restPose}}},
				{"a NaN clip", "clip[0] = values[0];", []posedPoint{{clip: restPose}}},
				{"a NaN time", "clipTime[0] = values[0];", []posedPoint{{clip: runClip}}},
				{"an infinite time", "clipTime[0] = values[1];", []posedPoint{{clip: runClip}}},
				{"a negative time", "clipTime[0] = -1.5;", []posedPoint{{clip: runClip, time: 0.6}}},
				{"a variant past the last", "variant[0] = 2.0;", nil},
				{"a NaN variant", "variant[0] = values[0];", nil},
			} {
				shader, err := loaders.ComputeShader(fstest.MapFS{"set.computeShader": {Data: fmt.Appendf(nil, `bindings:
  - { name: clip, element: f32, access: read_write }
  - { name: clipTime, element: f32, access: read_write }
  - { name: variant, element: f32, access: read_write }
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let values = bitcast<vec2f>(vec2(%du, %du) + id.x);
    if (id.x == 0u) { %s }
}`, math.Float32bits(nan), math.Float32bits(infinity), c.statement)}}, "set.computeShader")
				f.requireNoError(err)
				graph := procgen.Op("shader.compute", procgen.Inputs{"domain": newPosedGraph(posedPoint{clip: runClip, time: 0.2}, row[0], row[3]), "shader": shader})
				f.expectSamePoses(c.label, f.renderPosed(newVariantDomain(graph, meshes...)), f.renderImage(newPosedEntities(meshes, append(c.expected, row[0], row[3])...)...))
			}
		},
		"variants have their own models, parts and clips": func(f *renderFixture) {
			f.setFrontView()
			figure := f.loadCharacter(character.CoarseFile)
			meshes := []components.Mesh{
				{Model: figure}, {Model: figure, Centered: true, Parts: []components.Part{{Name: "Shirt", Material: newColorMaterial(blue)}, {Name: "Hair", Hidden: true}}},
				{Model: f.createSlider(2)}, {Model: asset.Box(0.5, 0.5, 0.5)},
			}
			points := []posedPoint{row[0], {vec{-0.4, 1, 0}, runClip, 0.1, 1}, {vec{0.5, 0, 0}, 1, 1.5, 2}, {vec{1.3, 0, 0}, restPose, 0, 3}, {vec{0.6, 0, 0}, walkClip, 0, 0}}
			domain := newVariantDomain(newPosedGraph(points...), meshes...)
			f.expectSamePoses("four variants", f.renderPosed(domain), f.renderImage(newPosedEntities(meshes, points...)...))

			domain.Transform, domain.Material = newTransform(0, 0.5, 0), newColorMaterial(green)
			entities := newPosedEntities(meshes, points...)
			for i := range entities {
				entities[i].Transform.Position[1], entities[i].Material = entities[i].Transform.Position[1]+0.5, domain.Material
			}
			f.expectSamePoses("under the entity's transform and material", f.renderPosed(domain), f.renderImage(entities...))
			domain.Mesh.Hidden = true
			others := f.renderImage(entities[1:4]...)
			f.expectSamePoses("with its own Mesh hidden", f.renderPosedAsIs(domain), others)
			domain.Parent = &components.Parent{ID: 2}
			f.expectSimilar("under a hidden parent", f.renderImage(domain, item{ID: 2, Mesh: &components.Mesh{Hidden: true}}), f.renderImage(), 0, 0)
			domain.Parent, domain.Mesh = nil, nil
			f.expectSamePoses("without a Mesh", f.renderPosedAsIs(domain), others)
		},
		"variants without clips follow the entity's Animator": func(f *renderFixture) {
			f.setFrontView()
			meshes := []components.Mesh{{Model: f.loadCharacter(character.CoarseFile)}, {Model: f.loadCharacter(character.File)}}
			graph := procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": []vec{{-1, 0, 0}, {1, 0, 0}}, "variant": []float32{0, 1}}})
			domain := newVariantDomain(graph, meshes...)
			domain.Animator = &components.Animator{Clip: "Run", Time: 0.1}
			expected := newPosedEntities(meshes, posedPoint{vec{-1, 0, 0}, runClip, 0.25, 0}, posedPoint{vec{1, 0, 0}, runClip, 0.25, 1})
			f.expectSamePoses("after 0.15 s", f.renderPosed(domain), f.renderImage(expected...))
		},
		"poses are interpolated between steps": func(f *renderFixture) {
			f.setFrontView()
			meshes := []components.Mesh{{Model: f.loadCharacter(character.CoarseFile)}}
			// Drawing is one step behind. The second step passes the end of the clip, at 0.7 s.
			expected := f.renderImage(newPosedEntities(meshes, posedPoint{clip: runClip, time: 0.655})...)
			for _, statement := range []string{"clipTime[id.x] += 0.1;", "clipTime[id.x] = (clipTime[id.x] + 0.1) % 0.7;"} {
				graph := f.newPlaybackGraph(posedPoint{clip: runClip, time: 0.53}, statement)
				f.expectSamePoses(statement, f.renderAfter(0.225, newVariantDomain(graph, meshes...)), expected)
			}
		},
		"a change of clip cross-fades": func(f *renderFixture) {
			f.setFrontView()
			f.cameraTransform = components.LookAt(vec{0.3, 0.3, 2}, vec{0.3, 0.3, 0})
			meshes := []components.Mesh{{Model: f.createSlider(2)}}
			// The step from 0.4 s to 0.5 s changes the clip, and the one after it changes it back if returns is true.
			render := func(seconds float64, crossFade components.Optional[float32], returns bool) testImage {
				statement := fmt.Sprintf("clipTime[id.x] += 0.1; clip[id.x] = f32(params.frame == 4u || (params.frame > 4u && !%v));", returns)
				domain := newVariantDomain(f.newPlaybackGraph(posedPoint{}, statement), meshes...)
				domain.Domain.CrossFade = crossFade
				return f.renderAfter(seconds+0.1, domain)
			}
			for _, c := range []struct {
				seconds  float64
				duration components.Optional[float32]
				returns  bool
				expected vec
			}{
				{0.375, components.Optional[float32]{}, false, vec{0.375, 0, 0}},
				{0.55, components.Optional[float32]{}, false, vec{0.25 * 0.55, 0.75 * 0.55, 0}},
				{0.65, components.Optional[float32]{}, false, vec{0, 0.65, 0}},
				{0.55, components.Float(0.6), false, vec{0.75 * 0.55, 0.25 * 0.55, 0}},
				{0.55, components.Float(0), false, vec{0, 0.55, 0}},
				{0.55, components.Optional[float32]{}, true, vec{0.25 * 0.55, 0.75 * 0.55, 0}},
				{0.75, components.Optional[float32]{}, true, vec{0.75 * 0.75, 0.25 * 0.75, 0}},
			} {
				actual := render(c.seconds, c.duration, c.returns)
				f.expectSamePoses(fmt.Sprintf("%+v", c), actual, f.renderImage(newPosedEntities(meshes, posedPoint{position: c.expected, clip: restPose})...))
			}
		},
		"a cross-fade is close to an Animator's": func(f *renderFixture) {
			f.setFrontView()
			for _, file := range []string{character.File, character.CoarseFile} {
				meshes := []components.Mesh{{Model: f.loadCharacter(file)}}
				graph := f.newPlaybackGraph(posedPoint{clip: idleClip, time: 0.1}, "clipTime[id.x] += 0.1; clip[id.x] = f32(params.frame >= 1u);")
				actual := f.renderAfter(0.3, newVariantDomain(graph, meshes...))
				entity := newPosedEntities(meshes, posedPoint{clip: idleClip, time: 0.2})[0]
				entity.Animator.CrossFade("Walk", 0.2)
				entity.Animator.Time = 0.3
				f.requireNoError(f.runFrame(0.1, entity))
				entity.Animator.Time = 0.3
				// An Animator blends rotations, and a domain blends positions.
				f.expectSimilar(file, actual, f.renderImage(entity), 12, 0.005)
				for _, clip := range []float32{idleClip, walkClip} {
					f.expectDifferent(file+" against one clip", actual, f.renderImage(newPosedEntities(meshes, posedPoint{clip: clip, time: 0.3})...), 12, 0.01)
				}
			}
		},
		"bounds and shadows follow the pose": func(f *renderFixture) {
			// The clip takes each square from outside the view and the light's range to above the ground.
			meshes := []components.Mesh{{Model: asset.Box(0.5, 0.5, 0.5)}, {Model: f.createSlider(10_000)}}
			points := []posedPoint{{vec{-30, 0, 0}, 0, 29.5, 1}, {vec{0.5, -50, 0}, 1, 50, 1}, {vec{0, -0.7, 1}, restPose, 0, 0}}
			ground := f.setSunlitView(vec{1, 3, 3})
			// A large caster under the ground keeps the cascades from fitting the domain and the entities differently.
			bedrock := newMesh(asset.Box(400, 1, 400), newTransform(0, -2, 0), nil)
			lamp := item{Transform: newTransform(0, 1, 1), Light: &components.Light{Kind: asset.PointLight, Intensity: 10, Range: 5}}
			for label, light := range map[string]item{"sun": newDirectionalLight(vec{0, -1, -1}, 2), "point light": lamp} {
				f.environment().NoSun, f.environment().ShadowDistance = true, components.Float(16)
				actual := f.renderPosed(newVariantDomain(newPosedGraph(points...), meshes...), ground, bedrock, light)
				entities := append(newPosedEntities(meshes, points...), ground, bedrock, light)
				f.expectSimilar(label, actual, f.renderImage(entities...), 40, 0.002)
				entities[0].Material = &components.Material{NoShadow: true}
				f.expectDifferent(label+", without the shadow of a square", actual, f.renderImage(entities...), 40, 0.004)
			}
		},
		"a crowd is culled and simplified": func(f *renderFixture) {
			figure := f.loadCharacter(character.File)
			meshes := []components.Mesh{{Model: figure}, {Model: figure, Parts: []components.Part{{Name: "Shirt", Material: newColorMaterial(blue)}}}}
			var points []posedPoint
			for i := range 36 {
				points = append(points, posedPoint{vec{float32(i%6)*3 - 7.5, -1, 3 - float32(i/6)*3}, float32(i % 5), 0.37 * float32(i), float32(i / 3 % 2)})
			}
			ground := f.setSunlitView(vec{0, 2, 8})
			f.environment().NoShadows, f.environment().LODError = true, components.Float(0)
			expected := f.renderImage(append(newPosedEntities(meshes, points...), ground)...)
			domain := f.startDomain(newVariantDomain(newPosedGraph(points...), meshes...))
			actual, triangleCount := f.renderAndCount(0, domain, ground)
			if f.expectSamePoses("at full detail", actual, expected); triangleCount >= len(points)*len(figure.Indices)/3 {
				f.Errorf("%d triangles were drawn, expected fewer than those of all %d points", triangleCount, len(points))
			}
			f.environment().NoShadows = false
			f.expectSimplified("posed points", defaultError, 0.5, domain, ground)
			if f.renderImage(domain, ground); f.Renderer().Stats().UploadedBytes != 0 || f.Renderer().Stats().RenderPasses != 2 {
				f.Errorf("a static frame has the stats %+v, expected no upload and no shadow pass", f.Renderer().Stats())
			}
			before := f.renderImage(domain, ground)
			f.ReleaseModel(figure)
			f.expectSimilar("after ReleaseModel", f.renderImage(domain, ground), before, 0, 0)
		},
		"points keep their poses when a solver reorders them": func(f *renderFixture) {
			f.setFrontView()
			shader, err := loaders.ComputeShader(fstest.MapFS{"play.computeShader": {Data: []byte(`bindings:
  - { name: clipTime, element: f32, access: read_write }
  - { name: gcfg, element: f32, access: read }
  - { name: grange, element: u32, access: read }
  - { name: gorder, element: u32, access: read }
params:
#include "@builtin::systems.procgen.grid"
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) { clipTime[id.x] += 0.1; }
`)}}, "play.computeShader")
			f.requireNoError(err)
			meshes := []components.Mesh{{Model: f.createSlider(2)}, {Model: f.createSlider(1)}}
			points := []posedPoint{{vec{1, 0, 0}, 1, 1.2, 0}, {vec{-1, 1, 0}, 0, 0.1, 1}, {vec{0, 0, 0}, 1, 1.3, 1}, {vec{-2, 0, 0}, 0, 0.7, 0}}
			graph := procgen.Op("sim.shader", procgen.Inputs{"domain": newPosedGraph(points...), "shader": shader, "dt": 0.1, "neighborRadius": 0.5, "cellOrder": true})
			domain := newVariantDomain(graph, meshes...)
			actual := f.renderAfter(0.15, domain)
			for i := range points {
				points[i].time += 0.05
			}
			expected := newPosedEntities(meshes, points...)

			runFrame := func() { f.requireNoError(f.runFrame(0.05, domain)) }
			for range 10 {
				runFrame()
			}
			before := f.Device().Stats()
			if allocationCount := testing.AllocsPerRun(10, runFrame); f.Device().Stats().Created != before.Created || allocationCount > 0 && !testenv.Race {
				f.Errorf("a frame allocates %v times, and the device's stats went from %+v to %+v, expected nothing new", allocationCount, before, f.Device().Stats())
			}
			f.expectSamePoses("after a step", actual, f.renderImage(expected...))
		},
		"a particle does not fade from the clip of a dead one": func(f *renderFixture) {
			f.setFrontView()
			meshes, points := []components.Mesh{{Model: f.createSlider(2)}}, []posedPoint{{clip: 0, time: 1}, {clip: 1, time: 1.5}}
			domain := newVariantDomain(procgen.Op("sim.particles", procgen.Inputs{"source": newPosedGraph(points...), "rate": 130, "lifetime": []float32{0.1, 0.2}}), meshes...)
			f.expectSamePoses("after several lifetimes", f.renderAfter(0.7, domain), f.renderImage(newPosedEntities(meshes, points...)...))
		},
		"a sprite is on the points of every variant": func(f *renderFixture) {
			f.setFrontView()
			mesh := components.Mesh{Model: f.createSlider(2), Parts: []components.Part{{Name: "slider", Hidden: true}}}
			graph := newPosedGraph(posedPoint{vec{-1, 1, 0}, 1, 1.5, 0}, posedPoint{vec{1, 1, 0}, 0, 0.5, 1})
			domain := newVariantDomain(graph, mesh, mesh)
			domain.Sprite = &components.Sprite{}
			expected := f.renderImage(item{ID: 2, Domain: &components.Domain{Graph: graph}, Sprite: domain.Sprite})
			f.expectDifferent("the sprites alone", expected, f.renderImage(), 12, 0.01)
			f.expectSimilar("with variants", f.renderPosed(domain), expected, 0, 0)
		},
		"ignored and invalid inputs are reported": func(f *renderFixture) {
			mesh := components.Mesh{Model: f.createSlider(2)}
			for expected, configure := range map[string]func(*item){
				"Animator and Mesh.MorphWeights have no effect": func(it *item) { it.Animator = &components.Animator{} },
				"Domain.CrossFade is -1":                        func(it *item) { it.Domain.CrossFade = components.Float(-1) },
				"has Domain.Variants and the ID 0":              func(it *item) { it.ID = 0 },
				`column "clipTime" is a Vec2`: func(it *item) {
					it.Domain.Graph = procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": []vec{{}}, "clipTime": []mgl32.Vec2{{}}}})
				},
			} {
				domain := newVariantDomain(newPosedGraph(posedPoint{}), mesh, mesh)
				configure(&domain)
				f.requireNoError(f.runFrame(0))
				if err := f.runFrame(0, domain); err == nil || !strings.Contains(err.Error(), expected) {
					f.Errorf("the error is %v, expected one that contains %q", err, expected)
				}
			}
		},
	})
}
