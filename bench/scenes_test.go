package bench

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

// A frameScene is a workload of BenchmarkWholeFrame. Its camera is at eye and looks at target.
type frameScene struct {
	name        string
	eye, target mgl32.Vec3
	addEntities func(*sceneBuilder)
}

// A gridScene has Count instances of one model and LightCount point lights, each in a square grid on a floor.
type gridScene struct {
	Name, Model, Clip              string
	Count, LightCount              int
	Spacing, Elevation, LightRange float32
	Animated                       bool
	Eye, Target                    mgl32.Vec3
}

const suzanneFile = "khronos/Suzanne/Suzanne.gltf"

// peerScenes are also timed on three.js, from peers/frame/scenes.json.
var peerScenes = []gridScene{
	{Name: "plaza", Model: cesiumMan.file, Count: 100, Spacing: 1.5, Animated: true, Eye: mgl32.Vec3{0, 3, 12}, Target: mgl32.Vec3{0, 0.5, 0}},
	{Name: "crowd-1k", Model: cesiumMan.file, Count: 1000, Spacing: 1.2, Animated: true, Eye: mgl32.Vec3{0, 14, 36}},
	{Name: "crowd-10k", Model: cesiumMan.file, Count: 10_000, Spacing: 1.2, Animated: true, Eye: mgl32.Vec3{0, 40, 110}},
	{Name: "crowd-100k", Model: cesiumMan.file, Count: 100_000, Spacing: 1.2, Animated: true, Eye: mgl32.Vec3{0, 25, 215}, Target: mgl32.Vec3{0, 0, 100}},
	{Name: "knights-1k", Model: knight.file, Clip: knight.clip, Count: 1000, Spacing: 2.2, Animated: true, Eye: mgl32.Vec3{0, 25, 66}},
	{Name: "props-20k", Model: suzanneFile, Count: 20_000, Spacing: 3, Elevation: 1, Eye: mgl32.Vec3{0, 12, 215}, Target: mgl32.Vec3{0, 0, 150}},
	{Name: "lights-64", Model: cesiumMan.file, Count: 100, Spacing: 1.5, Animated: true, LightCount: 64, LightRange: 3, Eye: mgl32.Vec3{0, 3, 12}, Target: mgl32.Vec3{0, 0.5, 0}},
	{Name: "lights-1k", Model: cesiumMan.file, Count: 100, Spacing: 6, Animated: true, LightCount: 1024, LightRange: 3, Eye: mgl32.Vec3{0, 22, 52}},
}

// getFrameScenes returns peerScenes, then the scenes that check that an optimization carries over to other content.
func getFrameScenes() (scenes []frameScene) {
	for _, g := range peerScenes {
		scenes = append(scenes, frameScene{g.Name, g.Eye, g.Target, g.addEntities})
	}
	oneCharacter := gridScene{Model: cesiumMan.file, Count: 1, Spacing: 15, Animated: true}
	scenes = append(scenes,
		frameScene{"one-character", mgl32.Vec3{0, 1.8, 4}, mgl32.Vec3{0, 0.7, 0}, oneCharacter.addEntities},
		frameScene{"mixed-crowd", mgl32.Vec3{0, 6, 44}, mgl32.Vec3{0, 0, 22}, addMixedCrowd},
		frameScene{"interior", mgl32.Vec3{0.4, 1.6, 2.2}, mgl32.Vec3{0, 1.3, -2.5}, addInterior},
		frameScene{"meshes-2k", mgl32.Vec3{0, 12, 72}, mgl32.Vec3{0, 0, 30}, addDistinctMeshes},
		frameScene{"glass", mgl32.Vec3{0, 2.5, 14}, mgl32.Vec3{0, 0.8, 6}, addGlass},
		frameScene{"domain-200k", mgl32.Vec3{0, 25, 0}, mgl32.Vec3{30, 0, -80}, addDomain},
		torchScene,
	)
	return append(scenes, armyScenes...)
}

// buildWorld returns the scene's entities with a directional light, and the transform of its camera.
func (s frameScene) buildWorld(tb testing.TB) (world *ecs.World, camera *components.Transform) {
	b := &sceneBuilder{tb: tb, world: ecs.NewWorld(), random: rand.New(rand.NewPCG(1, 2))}
	cameras := ecs.NewMap2[components.Transform, components.Camera](b.world)
	cameraEntity := cameras.NewEntity(new(components.LookAt(s.eye, s.target)), nil)
	b.lights = ecs.NewMap2[components.Transform, components.Light](b.world)
	b.meshes = ecs.NewMap2[components.Transform, components.Mesh](b.world)
	b.characters = ecs.NewMap3[components.Transform, components.Mesh, components.Animator](b.world)
	b.lights.NewEntity(new(components.LookAt(mgl32.Vec3{0.4, 0.8, 0.45}, mgl32.Vec3{})), &components.Light{Intensity: 2})
	s.addEntities(b)
	camera, _ = cameras.Get(cameraEntity)
	return b.world, camera
}

// A sceneBuilder adds entities to a world. Its random numbers are the same in every run.
type sceneBuilder struct {
	tb             testing.TB
	world          *ecs.World
	random         *rand.Rand
	lights         *ecs.Map2[components.Transform, components.Light]
	meshes         *ecs.Map2[components.Transform, components.Mesh]
	characters     *ecs.Map3[components.Transform, components.Mesh, components.Animator]
	characterCount int
}

func (b *sceneBuilder) loadModel(file string) *asset.Model {
	model, err := loaders.GLTFFile(testenv.Shared(b.tb, "gltf/"+file))
	requireNoError(b.tb, err)
	return model
}

func (b *sceneBuilder) addMesh(model *asset.Model, transform components.Transform) ecs.Entity {
	return b.meshes.NewEntity(&transform, &components.Mesh{Model: model})
}

func (b *sceneBuilder) addFloor(side float32) {
	b.addMesh(asset.Plane(side, side), components.Transform{})
}

// addCharacter takes the phases from the golden ratio sequence, so that no two characters have the same pose.
func (b *sceneBuilder) addCharacter(model *asset.Model, clipName string, transform components.Transform) ecs.Entity {
	clip, err := model.Clip(clipName)
	requireNoError(b.tb, err)
	_, phase := math.Modf(float64(b.characterCount) * math.Phi)
	b.characterCount++
	animator := components.Animator{Clip: clipName, Time: phase * float64(clip.Duration)}
	return b.characters.NewEntity(&transform, &components.Mesh{Model: model}, &animator)
}

func (b *sceneBuilder) addPointLight(position mgl32.Vec3, intensity, lightRange float32, noShadow bool) {
	b.lights.NewEntity(&components.Transform{Position: position}, &components.Light{Kind: asset.PointLight, Intensity: intensity, Range: lightRange, NoShadow: noShadow})
}

func (b *sceneBuilder) setMaterial(entity ecs.Entity, material components.Material) {
	ecs.NewMap[components.Material](b.world).Add(entity, &material)
}

// newRandomTransform returns a transform with a uniform scale and a random rotation about +Y.
func (b *sceneBuilder) newRandomTransform(position mgl32.Vec3, scale float32) components.Transform {
	rotation := mgl32.QuatRotate(2*math.Pi*b.random.Float32(), mgl32.Vec3{0, 1, 0})
	return components.Transform{Position: position, Rotation: rotation, Scale: components.Some(mgl32.Vec3{scale, scale, scale})}
}

func computeGridSide(count int) int { return int(math.Ceil(math.Sqrt(float64(count)))) }

// computeGridPosition returns the centre of a cell of the smallest square grid with count cells, which is extent metres wide.
func computeGridPosition(index, count int, extent, y float32) mgl32.Vec3 {
	side := computeGridSide(count)
	column, row := float32(index%side)+0.5, float32(index/side)+0.5
	return mgl32.Vec3{(column/float32(side) - 0.5) * extent, y, (row/float32(side) - 0.5) * extent}
}

func (g gridScene) addEntities(b *sceneBuilder) {
	model, extent := b.loadModel(g.Model), float32(computeGridSide(g.Count))*g.Spacing
	for i := range g.LightCount {
		b.addPointLight(computeGridPosition(i, g.LightCount, extent, 1), 1, g.LightRange, true)
	}
	b.addFloor(2 * extent)
	for i := range g.Count {
		if transform := (components.Transform{Position: computeGridPosition(i, g.Count, extent, g.Elevation)}); g.Animated {
			b.addCharacter(model, g.Clip, transform)
		} else {
			b.addMesh(model, transform)
		}
	}
}

// addMixedCrowd adds 1,200 characters of six models that no peer scene has, in random order, each 2 m along its longest side.
func addMixedCrowd(b *sceneBuilder) {
	const count, extent = 1200, 76
	files := slices.DeleteFunc(slices.Clone(characters), func(c characterAsset) bool { return c == cesiumMan || c == knight })
	files = append(files, characterAsset{"games/Kenney_Character.glb", "walk"})
	var models []*asset.Model
	for _, c := range files {
		models = append(models, b.loadModel(c.file))
	}
	b.addFloor(2 * extent)
	for i := range count {
		choice := b.random.IntN(len(models))
		size := models[choice].Bounds.Size()
		b.addCharacter(models[choice], files[choice].clip, b.newRandomTransform(computeGridPosition(i, count, extent, 0), 2/slices.Max(size[:])))
	}
}

// addInterior adds a building of 7×5×10 rooms with aligned doorways, back to front, which maximizes overdraw. The camera is in
// the central room of the front layer, so nearly all that is in the frustum is occluded.
func addInterior(b *sceneBuilder) {
	const width, height, depth, thickness, doorWidth, doorHeight = 6, 3, 5, 0.2, 1.6, 2.3
	const pierWidth = (width - doorWidth) / 2
	slab, sideWall := asset.Box(width, thickness, depth), asset.Box(thickness, height, depth)
	pier, lintel := asset.Box(pierWidth, height, thickness), asset.Box(doorWidth, height-doorHeight, thickness)
	pedestal, bust, character := asset.Box(0.5, 1, 0.5), b.loadModel(suzanneFile), b.loadModel(cesiumMan.file)
	addRoom := func(origin mgl32.Vec3) {
		addBox := func(model *asset.Model, x, y, z float32, color mgl32.Vec4) {
			entity := b.addMesh(model, components.Transform{Position: origin.Add(mgl32.Vec3{x, y, z})})
			b.setMaterial(entity, components.Material{Color: components.Some(color), Roughness: components.Float(0.7)})
		}
		wallColor := mgl32.Vec4{0.3 + 0.5*b.random.Float32(), 0.5, 0.3 + 0.5*b.random.Float32(), 1}
		addBox(slab, 0, -thickness/2, 0, mgl32.Vec4{0.35, 0.25, 0.18, 1})
		addBox(sideWall, width/2, height/2.0, 0, wallColor)
		addBox(lintel, 0, (height+doorHeight)/2, -depth/2.0, wallColor)
		for _, side := range []float32{-1, 1} {
			addBox(pier, side*(width-pierWidth)/2, height/2.0, -depth/2.0, wallColor)
			addBox(pedestal, side*1.6, 0.5, -1.6, mgl32.Vec4{0.8, 0.8, 0.8, 1})
			b.addMesh(bust, b.newRandomTransform(origin.Add(mgl32.Vec3{side * 1.6, 1.3, -1.6}), 0.3))
		}
		b.addCharacter(character, "", b.newRandomTransform(origin.Add(mgl32.Vec3{4*b.random.Float32() - 2, 0, -0.9}), 1))
	}
	for layer := -9; layer <= 0; layer++ {
		for storey := -2; storey <= 2; storey++ {
			for column := -3; column <= 3; column++ {
				origin := mgl32.Vec3{float32(column * width), float32(storey * height), float32(layer * depth)}
				if addRoom(origin); storey == 0 && -1 <= column && column <= 1 {
					b.addPointLight(origin.Add(mgl32.Vec3{0, 2.3, 0}), 6, depth, false)
				}
			}
		}
	}
}

// addDistinctMeshes adds 2,000 static models, each with its own geometry and material, so that none can be instanced.
func addDistinctMeshes(b *sceneBuilder) {
	const count, extent = 2000, 120
	b.addFloor(2 * extent)
	for i := range count {
		model, err := asset.FromGeometry(buildDisplacedSphere(b.random))
		requireNoError(b.tb, err)
		b.addMesh(model, b.newRandomTransform(computeGridPosition(i, count, extent, 0.7), 0.6+0.4*b.random.Float32()))
	}
}

// buildDisplacedSphere returns a unit sphere of about 1,000 to 4,000 triangles, displaced by a sum of random plane waves.
func buildDisplacedSphere(random *rand.Rand) *asset.Geometry {
	var waveVectors [5]mgl32.Vec3
	for i := range waveVectors {
		waveVectors[i] = mgl32.Vec3{random.Float32() - 0.5, random.Float32() - 0.5, random.Float32() - 0.5}.Mul(float32(5 + 3*i))
	}
	g := &asset.Geometry{Material: asset.NewMaterial()}
	g.Material.BaseColor = mgl32.Vec4{0.6 * random.Float32(), 0.6 * random.Float32(), 0.6 * random.Float32(), 1}
	rowCount := 16 + random.Uint32N(17)
	columnCount := 2 * rowCount
	for row := range rowCount + 1 {
		for column := range columnCount {
			direction := mgl32.SphericalToCartesian(1, math.Pi*float32(row)/float32(rowCount), 2*math.Pi*float32(column)/float32(columnCount))
			radius, gradient := float32(1), mgl32.Vec3{}
			for i, waveVector := range waveVectors {
				sin, cos := math.Sincos(float64(waveVector.Dot(direction)) + float64(i))
				amplitude := 0.2 / float64(i+1)
				radius, gradient = radius+float32(amplitude*sin), gradient.Add(waveVector.Mul(float32(amplitude*cos)))
			}
			g.Positions = append(g.Positions, direction.Mul(radius))
			g.Normals = append(g.Normals, direction.Mul(radius+gradient.Dot(direction)).Sub(gradient))
			// The triangles with two vertices at a pole are degenerate, and are omitted.
			left, right := row*columnCount+column, row*columnCount+(column+1)%columnCount
			if row+1 < rowCount {
				g.Indices = append(g.Indices, left, left+columnCount, right+columnCount)
			}
			if 0 < row && row < rowCount {
				g.Indices = append(g.Indices, left, right+columnCount, right)
			}
		}
	}
	return g
}

// addGlass adds a sphere, a pane and a character of each of four glass materials, in front of the plaza scene's crowd.
func addGlass(b *sceneBuilder) {
	peerScenes[0].addEntities(b)
	sphere, pane, character := asset.Sphere(0.45), asset.Box(1.3, 1.8, 0.08), b.loadModel(cesiumMan.file)
	for i, glass := range []components.Glass{
		{}, {Roughness: components.Float(0.3)}, {Dispersion: components.Float(3)},
		{Walls: components.WallsThin, Tint: components.Some(mgl32.Vec3{0.6, 0.9, 0.7})},
	} {
		x, material := 1.8*(float32(i)-1.5), components.Material{Shader: components.ShaderGlass, Glass: glass}
		b.setMaterial(b.addMesh(pane, components.Transform{Position: mgl32.Vec3{x, 0.9, 7.8}}), material)
		b.setMaterial(b.addCharacter(character, "", components.Transform{Position: mgl32.Vec3{x + 0.5, 0, 8.6}}), material)
		b.setMaterial(b.addMesh(sphere, components.Transform{Position: mgl32.Vec3{x - 0.3, 0.45, 9.3}}), material)
	}
}

// addDomain instances a textured model of 3,624 triangles on 200,000 points with random headings. The camera is above their
// centre, so about four fifths are outside the frustum.
func addDomain(b *sceneBuilder) {
	const columnCount, rowCount, spacing = 500, 400, 7
	b.addFloor(columnCount * spacing)
	grid := procgen.Op("points.grid", procgen.Inputs{"countX": columnCount, "countZ": rowCount, "spacing": spacing})
	graph := procgen.Op("attribute.random", procgen.Inputs{"domain": grid, "name": "v", "min": mgl32.Vec3{-1, 0, -1}, "max": mgl32.Vec3{1, 0, 1}})
	mesh := components.Mesh{Model: b.loadModel("khronos/CesiumMilkTruck.glb")}
	ecs.NewMap2[components.Domain, components.Mesh](b.world).NewEntity(&components.Domain{Graph: graph}, &mesh)
}

func TestPeerScenesMatchSceneFile(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "peers/frame/scenes.json"))
	requireNoError(t, err)
	var file struct{ Scenes []gridScene }
	requireNoError(t, json.Unmarshal(text, &file))
	if !slices.Equal(peerScenes, file.Scenes) {
		t.Errorf("peerScenes is\n%+v, expected\n%+v", peerScenes, file.Scenes)
	}
}

func TestFrameScenesAreValid(t *testing.T) {
	for _, scene := range getFrameScenes() {
		t.Run(scene.name, func(t *testing.T) {
			engine, err := sinew.New(sinew.Options{NoGPU: true})
			requireNoError(t, err)
			defer engine.Close()
			world, _ := scene.buildWorld(t)
			requireNoError(t, engine.Update(world, 0))
		})
	}
}
