package sinew_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/demo/benchscene"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/raycast"
)

// An engine that skips unchanged static instances must render the same as one whose caches an empty frame has invalidated.
func TestStaticInstanceChangesAreDetected(t *testing.T) {
	random, world := rand.New(rand.NewPCG(1, 2)), ecs.NewWorld()
	models := []*asset.Model{asset.Box(0.9, 0.9, 0.9), asset.Plane(0.9, 0.9), nil}
	staticMap, materials := ecs.NewMap2[components.Transform, components.Mesh](world), ecs.NewMap[components.Material](world)
	var entities []ecs.Entity
	shaders := getAllShaders()
	randomPosition := func() mgl32.Vec3 {
		return mgl32.Vec3{30*random.Float32() - 15, random.Float32(), 30*random.Float32() - 15}
	}
	spawn := func() {
		entities = append(entities, staticMap.NewEntity(&components.Transform{Position: randomPosition()}, &components.Mesh{Model: models[0]}))
	}
	for range 3 * scene.ChunkSize {
		spawn()
	}
	var external struct {
		components.Transform
		components.Mesh
	}
	external.Model = models[0]
	cameraTransform, camera := components.LookAt(mgl32.Vec3{0, 30, 10}, mgl32.Vec3{}), components.Camera{}
	changes := []func(i int, transform *components.Transform, mesh *components.Mesh){
		func(int, *components.Transform, *components.Mesh) {},
		func(int, *components.Transform, *components.Mesh) { spawn() },
		func(int, *components.Transform, *components.Mesh) {
			cameraTransform = components.LookAt(randomPosition().Add(mgl32.Vec3{0, 25, 0}), randomPosition())
		},
		func(int, *components.Transform, *components.Mesh) { external.Position = randomPosition() },
		func(_ int, transform *components.Transform, _ *components.Mesh) {
			transform.Position = randomPosition()
		},
		func(_ int, transform *components.Transform, _ *components.Mesh) {
			transform.Scale = components.Some(mgl32.Vec3{2, 1, 3})
		},
		func(_ int, transform *components.Transform, _ *components.Mesh) {
			transform.Scale = components.Some(mgl32.Vec3{-2, 1, 2})
		},
		func(_ int, _ *components.Transform, mesh *components.Mesh) { mesh.Model = models[random.IntN(3)] },
		func(_ int, _ *components.Transform, mesh *components.Mesh) { mesh.Hidden = !mesh.Hidden },
		func(_ int, _ *components.Transform, mesh *components.Mesh) {
			mesh.Parts = []components.Part{{Hidden: true}}
		},
		func(i int, _ *components.Transform, _ *components.Mesh) {
			if !materials.Has(entities[i]) {
				materials.Add(entities[i], nil)
			}
		},
		func(int, *components.Transform, *components.Mesh) {
			for _, entity := range entities {
				if material := materials.Get(entity); material != nil {
					material.Color = components.Some(mgl32.Vec4{random.Float32(), 0, 0, 1})
					material.Shader, material.NoShadow = shaders[random.IntN(len(shaders))], random.IntN(2) == 0
				}
			}
		},
		func(i int, _ *components.Transform, _ *components.Mesh) {
			world.RemoveEntity(entities[i])
			entities = slices.Delete(entities, i, i+1)
		},
	}
	cached, uncached := newEngine(t, sinew.Options{Threads: 4}), newEngine(t, sinew.Options{Threads: 1})
	render := func(engine *sinew.Engine) (pixels []byte, visible int, hits [20]raycast.Hit) {
		engine.Add(sinew.Item{Transform: &external.Transform, Mesh: &external.Mesh})
		for range scene.ChunkSize {
			engine.Add(sinew.Item{}) // padding, which keeps the camera out of the static instances' groups
		}
		engine.Add(sinew.Item{Transform: &cameraTransform, Camera: &camera})
		requireNoError(t, engine.Update(world, 0))
		for i := range hits {
			hits[i], _ = engine.Raycast(systems.Ray{Origin: mgl32.Vec3{-20, 0.5, float32(i - 10)}, Direction: mgl32.Vec3{1, 0, 0}}, raycast.Filter{})
		}
		return must(engine.Image()).Pix, engine.Stats().Visible, hits
	}
	for step := range 10 * len(changes) {
		i := random.IntN(len(entities))
		transform, mesh := staticMap.Get(entities[i])
		changes[step%len(changes)](i, transform, mesh)
		requireNoError(t, uncached.Frame(0))
		expectedPixels, expectedVisible, expectedHits := render(uncached)
		// In the second frame the instances are unchanged, so the engine may cache their draw order.
		for range 3 {
			if pixels, visible, hits := render(cached); !bytes.Equal(pixels, expectedPixels) || visible != expectedVisible || hits != expectedHits {
				t.Fatalf("change %d was missed: %d items are visible, expected %d", step%len(changes), visible, expectedVisible)
			}
		}
		if uploaded := cached.Renderer().Stats().UploadedBytes; uploaded != 0 {
			t.Fatalf("a static scene uploaded %d bytes, expected 0", uploaded)
		}
	}
}

// The same comparison with shapes, and with parents that are moved, hidden, removed and restored, within and across groups.
func TestHierarchyChangesAreDetected(t *testing.T) {
	random, box := rand.New(rand.NewPCG(5, 6)), asset.Box(0.9, 0.9, 0.9)
	randomPosition := func() mgl32.Vec3 { return mgl32.Vec3{8*random.Float32() - 4, 0, 8*random.Float32() - 4} }
	items := make([]sinew.Item, 3*scene.ChunkSize)
	// An item's parent comes earlier in this order, which differs from the order of items.
	topologicalOrder := random.Perm(len(items))
	changes := []func(item *sinew.Item, rank int){
		func(item *sinew.Item, rank int) {
			item.Parent = &components.Parent{ID: uint64(1 + topologicalOrder[random.IntN(rank/8+1)])}
		},
		func(item *sinew.Item, _ int) { item.Transform.Position = randomPosition() },
		func(item *sinew.Item, _ int) { item.Parent = nil },
		func(item *sinew.Item, _ int) { item.Shape = &components.Shape{} },
		func(item *sinew.Item, _ int) { item.Shape = nil },
		func(item *sinew.Item, _ int) { item.Mesh.Hidden = !item.Mesh.Hidden },
		func(item *sinew.Item, _ int) { item.ID ^= 1 << 20 },
		func(item *sinew.Item, _ int) {
			if item.Parent != nil {
				item.Parent.ID = uint64(1 + topologicalOrder[0])
			}
		},
		func(*sinew.Item, int) {
			if shape := items[topologicalOrder[random.IntN(20)]].Shape; shape != nil {
				shape.Radius, shape.Hidden = components.Float(1+random.Float32()), random.IntN(4) == 0
			}
		},
	}
	for rank, i := range topologicalOrder {
		items[i] = sinew.Item{ID: uint64(1 + i), Transform: &components.Transform{Position: randomPosition()}, Mesh: &components.Mesh{Model: box}}
		if rank > 0 {
			changes[rank%2*3](&items[i], rank)
		}
	}
	cameraTransform, camera := components.LookAt(mgl32.Vec3{0, 30, 10}, mgl32.Vec3{}), components.Camera{}
	type snapshot struct {
		pixels   string
		orphaned [3 * scene.ChunkSize]bool
		hits     [20]raycast.Hit
	}
	render := func(engine *sinew.Engine) (s snapshot) {
		for _, item := range items {
			engine.Add(item)
		}
		engine.Add(sinew.Item{Transform: &cameraTransform, Camera: &camera})
		requireNoError(t, engine.Frame(0))
		for i, item := range items {
			if item.Parent != nil {
				s.orphaned[i], item.Parent.Lost = item.Parent.Lost, false
			}
		}
		for i := range s.hits {
			s.hits[i], _ = engine.Raycast(systems.Ray{Origin: mgl32.Vec3{-40, 0.1, float32(i - 10)}, Direction: mgl32.Vec3{1, 0, 0}}, raycast.Filter{})
		}
		s.pixels = string(must(engine.Image()).Pix)
		return s
	}
	cached, uncached := newEngine(t, sinew.Options{Threads: 4}), newEngine(t, sinew.Options{Threads: 1})
	for _, engine := range []*sinew.Engine{cached, uncached} {
		engine.Renderer().Environment.NoShadows = true // Cascades follow the scene's extent with a lag.
	}
	for step := range 8 * len(changes) {
		rank := 1 + random.IntN(20)
		changes[step%len(changes)](&items[topologicalOrder[rank]], rank)
		requireNoError(t, uncached.Frame(0))
		expected := render(uncached)
		for range 2 {
			if render(cached) != expected {
				t.Fatalf("change %d was missed in step %d", step%len(changes), step)
			}
		}
	}
}

func TestSpawningDoesNotReuploadStaticInstances(t *testing.T) {
	cached, uncached := newEngine(t, sinew.Options{}), newEngine(t, sinew.Options{})
	world, box := ecs.NewWorld(), &components.Mesh{Model: asset.Box(1, 1, 1)}
	spawnMap := ecs.NewMap3[components.Transform, components.Mesh, components.Material](world)
	spawnMap.NewEntity(nil, box, nil)
	const staticCount = 2000
	newTransform := func(i int, y float32) *components.Transform {
		return &components.Transform{Position: mgl32.Vec3{float32(i % 50), y, float32(i / 50)}}
	}
	for i := range staticCount {
		ecs.NewMap2[components.Transform, components.Mesh](world).NewEntity(newTransform(i, 0), box)
	}
	cached.Renderer().Environment.NoShadows, uncached.Renderer().Environment.NoShadows = true, true
	const frames, burst = 40, 10
	reuploadCount := 0
	for frame := range frames {
		for i := range burst {
			spawnMap.NewEntity(newTransform(frame*burst+i, 0.25), box, &components.Material{Color: components.Some(mgl32.Vec4{1, 0, 0, 1})})
		}
		requireNoError(t, errors.Join(cached.Update(world, 0), uncached.Frame(0), uncached.Update(world, 0)))
		if cached.Renderer().Stats().UploadedBytes > staticCount*40 {
			reuploadCount++
		}
		if expected := 1 + staticCount + (frame+1)*burst; cached.Stats().Items != expected || cached.Stats().Visible != expected {
			t.Fatalf("the frame has %+v, expected %d items, all visible", cached.Stats(), expected)
		}
		if !bytes.Equal(must(cached.Image()).Pix, must(uncached.Image()).Pix) {
			t.Fatalf("frame %d differs from the image of an engine without caches", frame)
		}
	}
	if reuploadCount > frames/5 {
		t.Errorf("the static instances were uploaded again in %d of %d frames, expected at most a fifth", reuploadCount, frames)
	}
}

func TestOnPoseRaycastsStaticInstancesAndMovesChildren(t *testing.T) {
	var engine *sinew.Engine
	var childTransform components.Transform
	var frame float32
	engine = newEngine(t, sinew.Options{NoGPU: true, OnPose: func(*animation.Pose) {
		if _, ok := engine.Raycast(systems.Ray{Origin: mgl32.Vec3{9, 1, 0}, Direction: mgl32.Vec3{0, -1, 0}}, raycast.Filter{}); !ok {
			t.Error("a ray passes through the floor")
		}
		childTransform.Position[0] = frame
	}})
	characterMesh, floor := &components.Mesh{Model: loadCharacter()}, &components.Mesh{Model: asset.Plane(20, 20)}
	staticItems := make([]sinew.Item, 2*scene.ChunkSize)
	staticItems[scene.ChunkSize] = sinew.Item{ID: 2, Transform: &childTransform, Parent: &components.Parent{ID: 1}}
	staticItems[scene.ChunkSize+1], staticItems[0] = sinew.Item{Mesh: floor, Parent: &components.Parent{ID: 3}}, sinew.Item{ID: 3}
	for frame = 1; frame < 6; frame++ {
		childTransform = components.Transform{}
		edited := frame < 5
		engine.Add(sinew.Item{ID: 1, Mesh: characterMesh, Animator: &components.Animator{Clip: "Walk", Edited: edited}})
		for _, item := range staticItems {
			engine.Add(item)
		}
		requireNoError(t, engine.Frame(0))
		if actual := must(engine.Joint(2, "")).Col(3)[0]; actual != childTransform.Position[0] || edited && actual != frame {
			t.Errorf("in frame %v the child is at %v, expected its Transform's %v", frame, actual, childTransform.Position[0])
		}
	}
}

func TestInvalidStaticInstanceIsReportedInEveryFrame(t *testing.T) {
	nonFinite := &components.Transform{Position: mgl32.Vec3{float32(math.Inf(1))}}
	for name, item := range map[string]sinew.Item{
		"transform only": {Transform: nonFinite}, "shape": {Transform: nonFinite, Shape: &components.Shape{}},
		"child": {Mesh: &components.Mesh{Model: &asset.Model{}}, Parent: &components.Parent{}},
	} {
		engine := newEngine(t, sinew.Options{NoGPU: true})
		for frame := range 3 {
			if engine.Add(item); engine.Frame(0) == nil {
				t.Errorf("%s: frame %d succeeded, expected an error", name, frame)
			}
		}
	}
}

func TestDefaultCameraIsStableInStaticScene(t *testing.T) {
	engine := newEngine(t, sinew.Options{NoGPU: true})
	item := sinew.Item{Mesh: &components.Mesh{Model: loadCharacter()}, Shape: &components.Shape{Radius: components.Float(9)}}
	var views [2]systems.View
	for i := range views {
		engine.Add(item)
		requireNoError(t, engine.Frame(0))
		views[i] = *engine.View()
	}
	if views[0] != views[1] {
		t.Errorf("the camera moved from %v to %v, expected no change", views[0].Position, views[1].Position)
	}
}

func TestIDResolvesAfterDuplicateIsRemoved(t *testing.T) {
	engine, items := newEngine(t, sinew.Options{NoGPU: true}), make([]sinew.Item, 2*scene.ChunkSize)
	for _, duplicateOffset := range []int{0, scene.ChunkSize} {
		frame := func() error {
			for _, item := range items {
				engine.Add(item)
			}
			err := engine.Frame(0)
			must(engine.Joint(7, ""))
			return err
		}
		items[1].ID, items[1+scene.ChunkSize].ID = 7, 7
		if frame() == nil {
			t.Error("Frame with a duplicate ID succeeded, expected an error")
		}
		items[1+duplicateOffset].ID = 0
		requireNoError(t, frame())
	}
}

func TestDefaultCameraIgnoresOutliers(t *testing.T) {
	engine := newEngine(t, sinew.Options{})
	for _, y := range []float32{0, -1e20} {
		engine.Add(sinew.Item{Transform: &components.Transform{Position: mgl32.Vec3{0, y, 0}}, Mesh: &components.Mesh{Model: asset.Box(1, 1, 1)}})
	}
	if requireNoError(t, engine.Frame(0)); engine.Stats().Visible != 1 {
		t.Errorf("%d are visible, expected the one at the origin", engine.Stats().Visible)
	}
}

// Static instances are not extracted again, so nothing in a frame marks their material as in use.
func TestStaticInstanceMaterialIsNotEvicted(t *testing.T) {
	engine, cameraTransform := newEngine(t, sinew.Options{}), components.LookAt(mgl32.Vec3{0, 0, 3}, mgl32.Vec3{})
	red := asset.NewMaterial()
	red.BaseColor = mgl32.Vec4{1, 0, 0, 1}
	wall := &components.Mesh{Model: must(asset.FromGeometry(&asset.Geometry{Positions: []mgl32.Vec3{{-9, -9, 0}, {9, -9, 0}, {0, 9, 0}}, Material: red}))}
	box, behind, materials := &components.Mesh{Model: asset.Box(1, 1, 1)}, components.Transform{Position: mgl32.Vec3{0, 0, -3}}, make([]components.Material, 200)
	for frame := range 8 {
		for range scene.ChunkSize {
			engine.Add(sinew.Item{Mesh: wall})
		}
		engine.Add(sinew.Item{Transform: &cameraTransform, Camera: &components.Camera{}})
		for i := range materials {
			materials[i].Shininess = components.Float(float32(1 + i + frame*len(materials)))
			engine.Add(sinew.Item{Transform: &behind, Mesh: box, Material: &materials[i]})
		}
		requireNoError(t, engine.Frame(0))
		pixels := must(engine.Image())
		if center := pixels.RGBAAt(pixels.Rect.Dx()/2, pixels.Rect.Dy()/2); center.R < 100 || center.G > 40 {
			t.Fatalf("in frame %d the red wall is %v", frame, center)
		}
	}
}

// getAllShaders returns every Shader value that has a name.
func getAllShaders() (shaders []components.Shader) {
	for shader := components.ShaderAuto; new(components.Shader).UnmarshalText([]byte(shader.String())) == nil; shader++ {
		shaders = append(shaders, shader)
	}
	return shaders
}

func TestOutliersDoNotCullTheirChunk(t *testing.T) {
	engine, cameraTransform := newEngine(t, sinew.Options{}), components.LookAt(mgl32.Vec3{0, 0, 3}, mgl32.Vec3{})
	engine.Add(sinew.Item{Transform: &cameraTransform, Camera: &components.Camera{}})
	for _, position := range []mgl32.Vec3{{}, {0, 1.6e38, 1e38}, {0, -1.6e38, 1e38}} {
		engine.Add(sinew.Item{Transform: &components.Transform{Position: position}, Mesh: &components.Mesh{Model: asset.Box(1, 1, 1)}})
	}
	if requireNoError(t, engine.Frame(0)); engine.Stats().Visible != 1 {
		t.Errorf("%d are visible, expected the one in front of the camera", engine.Stats().Visible)
	}
}

// Instance data, draw lists, skinned poses and the shadow atlas all persist across frames, even skipped or failed ones.
func TestDynamicChangesAreDetectedAcrossSkippedFrames(t *testing.T) {
	random, box, characterModel := rand.New(rand.NewPCG(3, 4)), asset.Box(1, 1, 1), loadCharacter()
	randomTransform := func() *components.Transform {
		return &components.Transform{Position: mgl32.Vec3{8*random.Float32() - 4, 0.5, 8*random.Float32() - 4}}
	}
	staticItems, dynamicItems := make([]sinew.Item, scene.ChunkSize), make([]sinew.Item, 6)
	// A large, thick floor is a caster, and fixes the cascades' size, which follows the casters with a lag.
	staticItems[0].Mesh = &components.Mesh{Model: asset.Box(200, 0.1, 200)}
	staticItems[1] = sinew.Item{Transform: randomTransform(), Mesh: &components.Mesh{Model: box}}
	staticItems[2] = sinew.Item{Transform: &components.Transform{Position: mgl32.Vec3{-10, -6, -10}}, Mesh: &components.Mesh{Model: box}}
	staticItems[3] = sinew.Item{Transform: &components.Transform{Position: mgl32.Vec3{10, 6, 10}}, Mesh: &components.Mesh{Model: box}}
	var lastID uint64
	changes := []func(*sinew.Item){
		func(item *sinew.Item) {
			*item = sinew.Item{Transform: randomTransform(), Mesh: &components.Mesh{Model: characterModel}, Animator: &components.Animator{Clip: "Walk"}}
		},
		func(item *sinew.Item) { *item = sinew.Item{Transform: randomTransform(), Shape: &components.Shape{}} },
		func(item *sinew.Item) {
			lastID++
			points := &components.Domain{Graph: procgen.Op("points.sphere", procgen.Inputs{"count": 3})}
			*item = sinew.Item{ID: lastID, Transform: randomTransform(), Mesh: &components.Mesh{Model: box}, Domain: points}
		},
		func(item *sinew.Item) { *item = sinew.Item{} },
		func(item *sinew.Item) { item.Transform = randomTransform() },
		func(item *sinew.Item) { item.Material = &components.Material{NoShadow: random.IntN(2) == 0} },
		func(*sinew.Item) { *staticItems[1].Transform = *randomTransform() },
		func(*sinew.Item) { staticItems[1].Mesh.Hidden = !staticItems[1].Mesh.Hidden },
		func(*sinew.Item) {
			for _, item := range dynamicItems {
				if item.Animator != nil {
					item.Animator.Time = random.Float64()
				}
			}
		},
	}
	cameraTransform, camera := components.LookAt(mgl32.Vec3{0, 8, 6}, mgl32.Vec3{}), components.Camera{}
	frame := func(engine *sinew.Engine) error {
		for _, item := range slices.Concat(staticItems, dynamicItems, []sinew.Item{{Transform: &cameraTransform, Camera: &camera}}) {
			engine.Add(item)
		}
		return engine.Frame(0)
	}
	cached, uncached := newEngine(t, sinew.Options{Threads: 4}), newEngine(t, sinew.Options{Threads: 1})
	disableLOD(cached, uncached) // Levels have hysteresis.
	interruptions := []func(on bool){
		func(on bool) { cached.Renderer().Resize(96, map[bool]int{false: 64}[on]) },
		func(on bool) { cached.Renderer().Environment.NoShadows = on },
		func(on bool) { camera.FOV = map[bool]float32{true: 60}[on] },
	}
	for step := range 150 {
		changes[random.IntN(len(changes))](&dynamicItems[random.IntN(len(dynamicItems))])
		if interruption := random.IntN(2 * len(interruptions)); interruption < len(interruptions) {
			interruptions[interruption](true)
			_ = frame(cached)
			interruptions[interruption](false)
		}
		requireNoError(t, uncached.Frame(0))
		requireNoError(t, frame(uncached))
		if requireNoError(t, frame(cached)); !bytes.Equal(must(cached.Image()).Pix, must(uncached.Image()).Pix) {
			t.Fatalf("the change in step %d was missed", step)
		}
	}
}

// Worker threads process a large world in partitions. Reversing the item order moves each item to another partition.
func TestLargeWorldIsIndependentOfThreadCountAndItemOrder(t *testing.T) {
	t.Run("full detail", func(t *testing.T) { checkLargeWorld(t, false) })
	t.Run("LOD", func(t *testing.T) { checkLargeWorld(t, true) })
}

func checkLargeWorld(t *testing.T, usesLOD bool) {
	const side = 110
	meshes := []components.Mesh{{Model: asset.Box(0.5, 2, 0.5)}, {Model: asset.Box(0.7, 0.5, 0.7)}, {Model: asset.Box(0.3, 1, 0.3)}}
	cameraTransform, camera := components.Transform{}, components.Camera{}
	staticItems := []sinew.Item{{Transform: &cameraTransform, Camera: &camera}, {Mesh: &components.Mesh{Model: asset.Plane(200, 200)}}}
	for i := range side * side {
		if position := (mgl32.Vec3{float32(i%side - side/2), 1, float32(i/side - side/2)}); position.Len() > 12 {
			staticItems = append(staticItems, sinew.Item{Transform: &components.Transform{Position: position}, Mesh: &meshes[i%len(meshes)]})
		}
	}
	engines, crowds := [2]*sinew.Engine{newEngine(t, sinew.Options{Threads: 4}), newEngine(t, sinew.Options{Threads: 1})}, [2]*benchscene.Crowd{newWalkingCrowd(200), newWalkingCrowd(200)}
	if !usesLOD {
		disableLOD(engines[:]...)
	}
	for step := range 4 {
		cameraTransform = components.LookAt(mgl32.Vec3{float32(2 * step), 12, 22}, mgl32.Vec3{})
		for k, engine := range engines {
			items := slices.Clone(staticItems)
			for i := range crowds[k].Animators {
				crowds[k].Animators[i].Paused = (i+step)%3 == 0
				items = append(items, crowds[k].Item(i))
			}
			if k == 1 {
				slices.Reverse(items)
			}
			for _, item := range items {
				engine.Add(item)
			}
			requireNoError(t, engine.Frame(0.1))
		}
		parallelStats, serialStats := engines[0].Renderer().Stats(), engines[1].Renderer().Stats()
		if !bytes.Equal(must(engines[0].Image()).Pix, must(engines[1].Image()).Pix) || parallelStats.Triangles != serialStats.Triangles || parallelStats.DrawCalls != serialStats.DrawCalls {
			t.Fatalf("step %d was drawn differently: %+v and %+v", step, parallelStats, serialStats)
		}
		// Which shared poses stay cached depends on the order of the items.
		if stats := engines[0].Stats(); stats.Visible < side*side/4 || !usesLOD && stats.SkinnedVertices != engines[1].Stats().SkinnedVertices {
			t.Fatalf("step %d: %+v and %+v", step, stats, engines[1].Stats())
		}
	}
}
