package sinew_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/demo/benchscene"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/raycast"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newEngine(t *testing.T, options sinew.Options) *sinew.Engine {
	t.Helper()
	if options.Width, options.Height = 96, 64; !options.NoGPU {
		options.Device = gputest.Device(t)
	}
	engine, err := sinew.New(options)
	requireNoError(t, err)
	t.Cleanup(engine.Close)
	return engine
}

func loadCharacter() *asset.Model { return must(loaders.GLTF(character.FS, character.CoarseFile)) }

func newWalkingCrowd(count int) *benchscene.Crowd {
	return must(benchscene.New(loadCharacter(), count, "Walk", 0))
}

func newCrowdWorld(crowd *benchscene.Crowd) *ecs.World {
	world := ecs.NewWorld()
	characters := ecs.NewMap3[components.Transform, components.Mesh, components.Animator](world)
	for i := range crowd.Transforms {
		characters.NewEntity(&crowd.Transforms[i], &crowd.Mesh, &crowd.Animators[i])
	}
	return world
}

func TestWorldAndCustomStorageRenderIdentically(t *testing.T) {
	crowd := newWalkingCrowd(4)
	world, fromWorld, fromSlices := newCrowdWorld(crowd), newEngine(t, sinew.Options{}), newEngine(t, sinew.Options{})
	var before []byte
	for range 3 {
		for i := range crowd.Transforms {
			fromSlices.Add(crowd.Item(i))
		}
		requireNoError(t, fromSlices.Frame(0.2))
		requireNoError(t, fromWorld.Update(world, 0.2))
		pixels := must(fromWorld.Image()).Pix
		if !bytes.Equal(pixels, must(fromSlices.Image()).Pix) || bytes.Equal(pixels, before) {
			t.Fatal("expected identical images from both engines, and a different image in each frame")
		}
		before = bytes.Clone(pixels)
	}
}

func TestDrawCallsAndAllocationsAreIndependentOfInstanceCount(t *testing.T) {
	var draws, allocations [2]float64
	for i, count := range []int{10, 1000} {
		world, engine := newCrowdWorld(newWalkingCrowd(count)), newEngine(t, sinew.Options{})
		disableLOD(engine) // Each level in view is a draw of its own.
		frame := func() { requireNoError(t, errors.Join(engine.Update(world, 1.0/60), engine.Device().Wait())) }
		for range 4 {
			frame()
		}
		allocations[i], draws[i] = testing.AllocsPerRun(3, frame), float64(engine.Renderer().Stats().DrawCalls)
		if engine.Stats().Visible != count {
			t.Errorf("%d of %d are visible", engine.Stats().Visible, count)
		}
	}
	if draws[0] != draws[1] || draws[0] == 0 || allocations[0] != allocations[1] && !testenv.Race {
		t.Errorf("10 and 1,000 instances take %v draw calls and %v allocations, expected equal counts", draws, allocations)
	}
}

func TestCulledOrUnchangedPosesAreNotSkinned(t *testing.T) {
	engine, mesh := newEngine(t, sinew.Options{}), components.Mesh{Model: loadCharacter()}
	cameraTransform, animator := components.LookAt(mgl32.Vec3{0, 1, 5}, mgl32.Vec3{0, 1, 0}), components.Animator{Clip: "Walk"}
	disableLOD(engine)
	expectSkinnedPoses := func(label string, item sinew.Item, poses int) {
		t.Helper()
		item.ID, item.Mesh = 1, &mesh
		engine.Add(item)
		engine.Add(sinew.Item{Transform: &cameraTransform, Camera: &components.Camera{}})
		requireNoError(t, engine.Frame(0.1))
		if actual, expected := engine.Stats().SkinnedVertices, poses*mesh.Model.DeformedBlocks*asset.BlockSize; actual != expected {
			t.Errorf("%s: skinned %d vertices, expected %d", label, actual, expected)
		}
	}
	expectSkinnedPoses("no animator", sinew.Item{}, 0)
	expectSkinnedPoses("behind the camera", sinew.Item{Animator: &animator, Transform: &components.Transform{Position: mgl32.Vec3{0, 0, 9}}}, 0)
	if head := must(engine.Joint(1, "Head")).Col(3); math.Abs(float64(head.Z())-9) > 0.2 || head.Y() < 1.2 || animator.Time != 0.1 {
		t.Errorf("a culled character's head is at %v after %v s", head, animator.Time)
	}
	expectSkinnedPoses("in view", sinew.Item{Animator: &animator}, 1)
	animator.Paused = true
	expectSkinnedPoses("paused", sinew.Item{Animator: &animator}, 0)
}

func TestInvalidEntityDoesNotAffectOthers(t *testing.T) {
	crowd, engine := newWalkingCrowd(2), newEngine(t, sinew.Options{})
	crowd.Animators[0].Clip = "Moonwalk"
	err := engine.Update(newCrowdWorld(crowd), 0.1)
	if err == nil || !strings.Contains(err.Error(), `no clip "Moonwalk": it has "Idle"`) || engine.Stats().Visible != 2 {
		t.Errorf("%d drawn, with the error %v", engine.Stats().Visible, err)
	}
	for _, seconds := range []float64{-1, math.NaN(), math.Inf(1)} {
		if err := engine.Frame(seconds); err == nil {
			t.Errorf("Frame(%v) succeeded, expected an error", seconds)
		}
	}
}

func TestNoGPUEngineAnimatesAndCastsRays(t *testing.T) {
	t.Setenv("SINEW_WGPU", "absent")
	engine := newEngine(t, sinew.Options{NoGPU: true})
	requireNoError(t, engine.Update(newCrowdWorld(newWalkingCrowd(1)), 0.1))
	hit, ok := engine.Raycast(systems.Ray{Origin: mgl32.Vec3{0, 5, 0}, Direction: mgl32.Vec3{0, -1, 0}}, raycast.Filter{})
	if !ok || hit.JointName() != "Head" || math.Abs(float64(hit.Point.Y())-1.7) > 0.1 {
		t.Errorf("a ray from above hit %+v", hit)
	}
	if _, err := engine.Image(); err == nil {
		t.Error("Image with NoGPU succeeded, expected an error")
	}
	if _, err := engine.Joint(hit.ID, "Tail"); err == nil || !strings.Contains(err.Error(), `"Hips"`) {
		t.Errorf("an unknown joint: %v", err)
	}
}

func TestClosedEngineReturnsErrors(t *testing.T) {
	engine := newEngine(t, sinew.Options{})
	requireNoError(t, engine.Frame(0))
	engine.Close()
	engine.Close()
	_, imageErr := engine.Image()
	if frameErr := engine.Update(newCrowdWorld(newWalkingCrowd(1)), 0); frameErr == nil || imageErr == nil {
		t.Errorf("after Close, Update returned %v and Image %v, expected errors", frameErr, imageErr)
	}
}

func TestInvalidCameraDoesNotAffectNextFrame(t *testing.T) {
	engine, mesh := newEngine(t, sinew.Options{}), components.Mesh{Model: loadCharacter()}
	cameraTransform := components.LookAt(mgl32.Vec3{0, 1, 5}, mgl32.Vec3{0, 1, 0})
	for _, fov := range []float32{60, 1} {
		for range scene.ChunkSize {
			engine.Add(sinew.Item{Mesh: &mesh})
		}
		engine.Add(sinew.Item{Transform: &cameraTransform, Camera: &components.Camera{FOV: fov}})
		if err := engine.Frame(0); (err != nil) != (fov == 60) || err == nil && engine.Stats().Visible != scene.ChunkSize {
			t.Errorf("a field of view of %v: %d visible, and the error %v", fov, engine.Stats().Visible, err)
		}
	}
}

func TestOnPoseReadsOnlyFinishedPoses(t *testing.T) {
	var engine *sinew.Engine
	var otherHead mgl32.Mat4
	var pendingErr error
	engine = newEngine(t, sinew.Options{NoGPU: true, OnPose: func(*animation.Pose) {
		otherHead = must(engine.Joint(2, "Head"))
		_, pendingErr = engine.Joint(1, "Head")
	}})
	crowd := newWalkingCrowd(2)
	crowd.Animators[0].Edited = true
	engine.Add(crowd.Item(0))
	engine.Add(crowd.Item(1))
	if requireNoError(t, engine.Frame(0.1)); otherHead != must(engine.Joint(2, "Head")) || pendingErr == nil {
		t.Errorf("in OnPose, another entity's head is %v and the edited entity's returns the error %v, expected the final matrix and an error", otherHead, pendingErr)
	}
}

func TestOnOverlayUsesCurrentFrameTransforms(t *testing.T) {
	red := color.RGBA{R: 255, A: 255}
	engine := newEngine(t, sinew.Options{OnOverlay: func(engine *sinew.Engine) {
		pixel, _ := engine.View().Project(must(engine.Joint(1, "")).Col(3).Vec3())
		engine.Overlay().Rect(pixel.X()-2, pixel.Y()-2, 4, 4, red)
	}})
	// The camera maps 1 m to 1 pixel, so the marker's offset from the centre equals the entity's offset from the camera.
	for _, x := range []int{0, 10, -15} {
		engine.Add(sinew.Item{ID: 1, Transform: &components.Transform{Position: mgl32.Vec3{float32(x), 0, 0}}})
		engine.Add(sinew.Item{Camera: &components.Camera{Height: 64}, Transform: &components.Transform{Position: mgl32.Vec3{float32(-x), 0, 9}}})
		requireNoError(t, engine.Frame(0))
		if pixel := image.Pt(48+2*x, 32); must(engine.Image()).RGBAAt(pixel.X, pixel.Y) != red {
			t.Errorf("the pixel at %v is not the marker's color", pixel)
		}
	}
}

func TestWorldIsLockedDuringFrame(t *testing.T) {
	crowd := newWalkingCrowd(2)
	crowd.Animators[0].Edited = true
	world, panicMessage := newCrowdWorld(crowd), ""
	engine := newEngine(t, sinew.Options{NoGPU: true, OnPose: func(pose *animation.Pose) {
		defer func() { panicMessage = fmt.Sprint(recover()) }()
		world.RemoveEntity(ecs.EntityFromID(pose.ID()))
	}})
	if requireNoError(t, engine.Update(world, 0.1)); !strings.Contains(panicMessage, "or a frame") || world.Len() != 2 || world.IsLocked() {
		t.Errorf("RemoveEntity panicked with %q and left %d entities, IsLocked is %v; expected a lock panic, 2 and false", panicMessage, world.Len(), world.IsLocked())
	}
}

func TestViewIsValidBeforeFirstFrame(t *testing.T) {
	if ray := newEngine(t, sinew.Options{}).View().Ray(mgl32.Vec2{48, 32}); ray != (systems.Ray{Direction: mgl32.Vec3{0, 0, -1}}) {
		t.Errorf("the ray through the centre is %v, expected one along -Z from the origin", ray)
	}
}

func TestUninitializedEngineAndWorldAreRejected(t *testing.T) {
	(*sinew.Engine)(nil).Close()
	if err := new(sinew.Engine).Frame(0); err == nil || !strings.Contains(err.Error(), "New") {
		t.Errorf("a zero engine: %v", err)
	}
	if err := newEngine(t, sinew.Options{NoGPU: true}).Update(nil, 0); err == nil {
		t.Error("Update(nil) succeeded, expected an error")
	}
	defer func() {
		if panicMessage := fmt.Sprint(recover()); !strings.Contains(panicMessage, "NewWorld") {
			t.Errorf("a zero world: %s", panicMessage)
		}
	}()
	ecs.NewMap[components.Mesh](&ecs.World{})
}
