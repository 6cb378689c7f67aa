package bench

import (
	"image"
	"math"
	"strconv"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/demo/benchscene"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/animation"
)

// addStaticInstances fills a square grid of two-metre cells, cycling through models.
func addStaticInstances(world *ecs.World, count int, models ...*asset.Model) {
	side, i := int(math.Sqrt(float64(count))), 0
	ecs.NewMap2[components.Transform, components.Mesh](world).NewBatchFn(count, func(_ ecs.Entity, t *components.Transform, m *components.Mesh) {
		t.Position, m.Model = mgl32.Vec3{float32(2*(i%side) - side), 0, float32(2*(i/side) - side)}, models[i%len(models)]
		i++
	})
}

// buildHierarchy parents the meshes into a tree with branchingFactor children per node, keeping their world positions. It returns the root.
func buildHierarchy(world *ecs.World, branchingFactor int) *components.Transform {
	transforms := ecs.NewMap[components.Transform](world)
	tree, worldPositions := []ecs.Entity{transforms.NewEntity(nil)}, []mgl32.Vec3{{}}
	ecs.NewMap[components.Parent](world).AddBatch(ecs.NewFilter1[components.Mesh](world).Batch(), nil)
	for query := ecs.NewFilter2[components.Transform, components.Parent](world).Query(); query.Next(); {
		transform, parent := query.Get()
		parentIndex := (len(tree) - 1) / branchingFactor
		tree, worldPositions = append(tree, query.Entity()), append(worldPositions, transform.Position)
		parent.ID, transform.Position = tree[parentIndex].ID(), transform.Position.Sub(worldPositions[parentIndex])
	}
	return transforms.Get(tree[0])
}

// addCamera adds a camera above the origin.
func addCamera(world *ecs.World) *components.Transform {
	cameras, eye := ecs.NewMap2[components.Transform, components.Camera](world), components.LookAt(mgl32.Vec3{0, 10, 0}, mgl32.Vec3{0, 0, -40})
	transform, _ := cameras.Get(cameras.NewEntity(&eye, nil))
	return transform
}

// BenchmarkScene times whole frames of large worlds.
func BenchmarkScene(b *testing.B) {
	newStaticWorld := func(count int, models ...*asset.Model) (*ecs.World, func()) {
		world := ecs.NewWorld()
		addStaticInstances(world, count, models...)
		eye := addCamera(world)
		return world, func() { eye.Rotation = mgl32.QuatRotate(0.01, mgl32.Vec3{0, 1, 0}).Mul(eye.Rotation) }
	}
	box := asset.Box(1, 1, 1)
	b.Run("100000Static", func(b *testing.B) {
		world, _ := newStaticWorld(100_000, box)
		timeFrames(b, world, sinew.Options{}, func() {})
	})
	b.Run("100000StaticOneReplaced", func(b *testing.B) {
		world, _ := newStaticWorld(100_000, box)
		// Each frame removes the oldest entity, and spawns one in view.
		var entities []ecs.Entity
		for query := ecs.NewFilter1[components.Mesh](world).Query(); query.Next(); {
			entities = append(entities, query.Entity())
		}
		meshes, frameIndex := ecs.NewMap2[components.Transform, components.Mesh](world), 0
		timeFrames(b, world, sinew.Options{}, func() {
			oldest := &entities[frameIndex%len(entities)]
			world.RemoveEntity(*oldest)
			*oldest = meshes.NewEntity(&components.Transform{Position: mgl32.Vec3{1, 0, -40 - float32(frameIndex)}}, &components.Mesh{Model: box})
			frameIndex++
		})
	})
	b.Run("100000ChildrenStatic", func(b *testing.B) {
		world, _ := newStaticWorld(100_000, box)
		buildHierarchy(world, 100_000)
		timeFrames(b, world, sinew.Options{}, func() {})
	})
	b.Run("100000InATreeStatic", func(b *testing.B) {
		world, _ := newStaticWorld(100_000, box)
		buildHierarchy(world, 2)
		timeFrames(b, world, sinew.Options{}, func() {})
	})
	b.Run("100000InATreeMoving", func(b *testing.B) {
		world, _ := newStaticWorld(100_000, box)
		root := buildHierarchy(world, 2)
		timeFrames(b, world, sinew.Options{}, func() { root.Position[1] += 0.001 })
	})
	b.Run("100000StaticCameraRotating", func(b *testing.B) {
		world, rotateCamera := newStaticWorld(100_000, box)
		timeFrames(b, world, sinew.Options{}, rotateCamera)
	})
	b.Run("100000Moving", func(b *testing.B) {
		world, _ := newStaticWorld(100_000, box)
		meshes := ecs.NewFilter2[components.Transform, components.Mesh](world)
		timeFrames(b, world, sinew.Options{}, func() {
			for query := meshes.Query(); query.Next(); {
				transform, _ := query.Get()
				transform.Position[1] += 0.001
			}
		})
	})
	b.Run("10000InstancesOf200Models", func(b *testing.B) {
		var boxes []*asset.Model
		for i := range 200 {
			boxes = append(boxes, asset.Box(1, 1+float32(i)/100, 1))
		}
		world, rotateCamera := newStaticWorld(10_000, boxes...)
		timeFrames(b, world, sinew.Options{}, rotateCamera)
	})
	b.Run("10000InstancesOf200TexturedModels", func(b *testing.B) {
		var signs []*asset.Model
		for range 200 {
			material := asset.NewMaterial()
			material.BaseColorMap.Texture = asset.NewTexture(image.NewGray(image.Rect(0, 0, 64, 64)))
			sign, err := asset.FromGeometry(&asset.Geometry{Positions: []mgl32.Vec3{{-0.5, -0.5, -0.5}, {0.5, -0.5, 0.5}, {0, 1, 0}}, Material: material})
			requireNoError(b, err)
			signs = append(signs, sign)
		}
		world, rotateCamera := newStaticWorld(10_000, signs...)
		timeFrames(b, world, sinew.Options{}, rotateCamera)
	})
	b.Run("10000Foxes", func(b *testing.B) {
		timeFrames(b, newCrowdWorld(fox.newCrowd(b, 10_000)), sinew.Options{}, func() {})
	})
	b.Run("10000FoxesDistant", func(b *testing.B) {
		timeFrames(b, newCrowdWorld(fox.newCrowd(b, 10_000)), sinew.Options{Distant: animation.Distant{Beyond: 1, Rate: 15}}, func() {})
	})
}

func BenchmarkStart(b *testing.B) {
	b.Run("Spawn100000", timeSpawning)
	b.Run("FirstFrame", timeFirstFrame)
}

// timeSpawning creates 100,000 static instances, and runs their first frame with no GPU.
func timeSpawning(b *testing.B) {
	box := asset.Box(1, 1, 1)
	for b.Loop() {
		engine, err := sinew.New(sinew.Options{NoGPU: true})
		requireNoError(b, err)
		world := ecs.NewWorld()
		addStaticInstances(world, 100_000, box)
		requireNoError(b, engine.Update(world, 0))
		engine.Close()
	}
}

// timeFirstFrame loads an animated model, creates an engine and reads back the first image.
func timeFirstFrame(b *testing.B) {
	gputest.Device(b)
	path := testenv.Shared(b, "gltf/"+cesiumMan.file)
	for b.Loop() {
		model, err := loaders.GLTFFile(path)
		requireNoError(b, err)
		engine, err := sinew.New(sinew.Options{})
		requireNoError(b, err)
		engine.Add(sinew.Item{Mesh: &components.Mesh{Model: model}, Animator: &components.Animator{}})
		requireNoError(b, engine.Frame(0))
		_, err = engine.Image()
		requireNoError(b, err)
		engine.Close()
	}
}

// BenchmarkLargeRig poses 100 creatures with 20 limbs of 25 joints.
func BenchmarkLargeRig(b *testing.B) { b.Run("500Joints", timeLargeRig) }

func timeLargeRig(b *testing.B) {
	const joints, limb = 500, 25
	source := &asset.Source{Clips: []*asset.Clip{{}}}
	skin, body := &asset.Skin{}, &asset.Geometry{}
	for i := range joints {
		node := asset.NewNode(strconv.Itoa(i), i-1)
		if node.Translation[1] = 0.1; i%limb == 0 {
			node.Parent = -1
		}
		track := asset.Track{Node: i, Path: asset.Rotation}
		for key := range 60 {
			rotation := mgl32.QuatRotate(float32(math.Sin(float64(i+key)/5))/3, mgl32.Vec3{0.6, 0, 0.8})
			track.Times, track.Values = append(track.Times, float32(key)/30), append(track.Values, rotation.V[0], rotation.V[1], rotation.V[2], rotation.W)
		}
		source.Nodes, source.Clips[0].Tracks = append(source.Nodes, asset.SourceNode{Node: node}), append(source.Clips[0].Tracks, track)
		skin.Joints = append(skin.Joints, i)
		for corner := range 60 {
			body.Positions = append(body.Positions, mgl32.Vec3{float32(corner % 2), float32(corner % 3), float32(corner % 5)})
			body.Joints, body.Weights = append(body.Joints, uint16(i), uint16(max(i-1, 0))), append(body.Weights, 0.7, 0.3)
		}
	}
	source.Nodes[0].Mesh, source.Nodes[0].Skin = []*asset.Geometry{body}, skin
	model, err := asset.NewModel(source)
	requireNoError(b, err)
	crowd, err := benchscene.New(model, 100, "", 0)
	requireNoError(b, err)
	r := newCPUBenchmark(b, crowd, 1)
	skinning := measureReference(r.Skin)
	b.ReportMetric(timeMedian(b, func() { requireNoError(b, r.Pose()) })/float64(r.Joints), "ns/joint")
	b.ReportMetric(skinning/float64(r.Vertices), "ns/vertex")
}
