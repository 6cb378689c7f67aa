package sinew_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

// A randomScene is mutated at random. Half of its items are on a grid, where their surfaces may be coplanar.
type randomScene struct {
	*rand.Rand
	items         []sinew.Item
	models        []*asset.Model
	lastID        uint64
	eye           components.Transform
	width, height int
}

func (s *randomScene) createTransform() *components.Transform {
	between := func(low, high float32) float32 { return low + (high-low)*s.Float32() }
	if s.IntN(2) == 0 {
		return &components.Transform{Position: mgl32.Vec3{float32(s.IntN(24)-12) / 4, 0.5, float32(s.IntN(8) - 4)}}
	}
	return &components.Transform{
		Position: mgl32.Vec3{between(-4, 4), between(0.2, 1), between(-4, 4)},
		Rotation: mgl32.QuatRotate(between(0, 6), mgl32.Vec3{between(-0.3, 0.3), 1, 0.2}.Normalize()),
	}
}

func (s *randomScene) createMaterial() *components.Material {
	shaders := []components.Shader{components.ShaderAuto, components.ShaderAuto, components.ShaderPhong, components.ShaderPBR, components.ShaderGlass}
	return &components.Material{
		Color: components.Some(mgl32.Vec4{s.Float32(), s.Float32(), s.Float32(), 1}), Shader: shaders[s.IntN(len(shaders))],
		Fade: []float32{0, 0, 0, 0.5, 1}[s.IntN(5)], NoShadow: s.IntN(8) == 0,
	}
}

func (s *randomScene) addItem() {
	s.lastID++
	item := sinew.Item{ID: s.lastID * uint64(min(s.IntN(4), 1)), Transform: s.createTransform()}
	switch s.IntN(10) {
	case 0:
		item.Shape = &components.Shape{Radius: components.Float(0.3)}
	case 1:
		item.Mesh, item.Animator = &components.Mesh{Model: s.models[0]}, &components.Animator{Clip: "Walk", Time: s.Float64()}
	case 2:
		item.Light = &components.Light{Kind: asset.PointLight, Intensity: 0.2, Range: 2}
	default:
		item.Mesh = &components.Mesh{Model: s.models[1+s.IntN(len(s.models)-1)]}
	}
	s.items = slices.Insert(s.items, s.IntN(len(s.items)+1), item)
}

// mutate applies one mutation, and returns its name.
func (s *randomScene) mutate() string {
	index, other := s.IntN(len(s.items)), s.IntN(len(s.items))
	item := &s.items[index]
	mutations := []struct {
		name  string
		apply func()
	}{
		{"move", func() { *item.Transform = *s.createTransform() }},
		{"add", s.addItem},
		{"remove", func() { s.items = slices.Delete(s.items, index, index+1) }},
		{"reorder", func() { s.items[index], s.items[other] = s.items[other], s.items[index] }},
		{"reparent", func() {
			// A parent has a lower ID, which prevents cycles.
			if parent := s.items[other].ID; item.ID == 0 || parent < item.ID {
				item.Parent = &components.Parent{ID: parent}
			}
		}},
		{"detach", func() { item.Parent = nil }},
		{"swap material", func() { item.Material = s.createMaterial() }},
		{"share material", func() { item.Material = s.items[other].Material }},
		{"edit materials", func() {
			for _, each := range s.items[index:min(index+20, len(s.items))] {
				if each.Material != nil {
					*each.Material = *s.createMaterial()
				}
			}
		}},
		{"hide", func() {
			if item.Mesh != nil {
				item.Mesh.Hidden = !item.Mesh.Hidden
			}
		}},
		{"swap model", func() { item.Mesh, item.Animator = &components.Mesh{Model: s.models[s.IntN(len(s.models))]}, nil }},
		{"seek", func() {
			for _, each := range s.items[index:] {
				if each.Animator != nil {
					each.Animator.Time = float64(s.IntN(4)) / 8
				}
			}
		}},
		{"resize", func() { s.width, s.height = 64+s.IntN(64), 48+s.IntN(32) }},
		{"move camera", func() {
			s.eye = components.LookAt(s.createTransform().Position.Add(mgl32.Vec3{0, 5, 5}), s.createTransform().Position)
		}},
	}
	mutation := mutations[s.IntN(len(mutations))]
	mutation.apply()
	return mutation.name
}

// An engine that has cached every earlier frame must draw exactly what one that has cached nothing does.
func TestMutatedSceneMatchesNewEngine(t *testing.T) {
	blended := asset.NewMaterial()
	blended.AlphaMode, blended.BaseColor = asset.AlphaBlend, mgl32.Vec4{1, 0.5, 0, 0.5}
	s := randomScene{
		Rand: rand.New(rand.NewPCG(14, 1)), width: 96, height: 64, eye: components.LookAt(mgl32.Vec3{0, 6, 7}, mgl32.Vec3{}),
		models: []*asset.Model{
			loadCharacter(), asset.Box(0.5, 0.5, 0.5), asset.Sphere(0.3),
			must(asset.FromGeometry(&asset.Geometry{Positions: []mgl32.Vec3{{-0.5, 0, 0}, {0.5, 0, 0}, {0, 0.7, -0.3}}, Material: blended})),
		},
	}
	for range 150 {
		s.addItem()
	}
	// A cascade that shrinks to its casters keeps its size between frames, on purpose. The second triangle
	// makes this floor's bounds enclose the scene, so that none shrinks and even the edges of shadows must be equal.
	floor := components.Mesh{Model: must(asset.FromGeometry(&asset.Geometry{
		Positions: []mgl32.Vec3{{-200, 0, 100}, {200, 0, 100}, {0, 0, -200}, {200, 50, 100}, {199, 50, 100}, {200, 51, 100}},
	}))}
	device := gputest.Device(t)
	render := func(engine *sinew.Engine) []byte {
		engine.Renderer().Resize(s.width, s.height)
		disableLOD(engine) // Levels have hysteresis.
		engine.Add(sinew.Item{Transform: &s.eye, Camera: &components.Camera{}})
		engine.Add(sinew.Item{Mesh: &floor})
		for _, item := range s.items {
			engine.Add(item)
		}
		requireNoError(t, engine.Frame(0))
		return must(engine.Image()).Pix
	}
	// Creating an engine takes longer than 20 frames do, so in between the reference is reset by an empty frame.
	const frameCount, framesPerEngine = 120, 40
	persistent := newEngine(t, sinew.Options{Threads: 4})
	var reference *sinew.Engine
	defer func() { reference.Close() }()
	for frame := range frameCount {
		var names []string
		for range s.IntN(4) {
			names = append(names, s.mutate())
		}
		if frame%framesPerEngine == framesPerEngine-1 || reference == nil {
			reference.Close()
			reference = must(sinew.New(sinew.Options{Device: device, Threads: 1}))
		} else {
			requireNoError(t, reference.Frame(0))
		}
		if !bytes.Equal(render(persistent), render(reference)) {
			t.Fatalf("frame %d differs from a new engine's after the mutations %q", frame, names)
		}
	}
}
