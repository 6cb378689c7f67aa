package sinew_test

import (
	"fmt"
	"log"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/raycast"
)

const heroID = 1

// An exampleScene is one character on an engine with no GPU.
type exampleScene struct {
	engine    *sinew.Engine
	transform components.Transform
	mesh      components.Mesh
	animator  components.Animator
}

func newScene(options sinew.Options) *exampleScene {
	options.NoGPU = true
	return &exampleScene{engine: must(sinew.New(options)), mesh: components.Mesh{Model: loadCharacter()}, animator: components.Animator{Clip: "Idle"}}
}

func (s *exampleScene) runFrame(seconds float64) {
	s.engine.Add(sinew.Item{ID: heroID, Transform: &s.transform, Mesh: &s.mesh, Animator: &s.animator})
	if err := s.engine.Frame(seconds); err != nil {
		log.Fatal(err)
	}
}

func (s *exampleScene) getJointPosition(joint string) mgl32.Vec3 {
	return must(s.engine.Joint(heroID, joint)).Col(3).Vec3()
}

func Example_crossFade() {
	s := newScene(sinew.Options{})
	defer s.engine.Close()
	animator := &s.animator
	animator.Events = []components.Event{{Clip: "Swing", Name: "attack"}}
	attackCount := 0
	for frame := range 15 * 60 {
		keyHeld := frame < 10*60
		switch {
		case keyHeld && animator.Finished:
			animator.Restart(0.2)
		case keyHeld:
			animator.CrossFadeOnce("Swing", 0.2)
		case animator.Mode != components.Once || animator.Finished:
			animator.CrossFade("Run", 0.2)
		}
		s.runFrame(1.0 / 60)
		attackCount += len(s.engine.Events())
	}
	duration := must(s.mesh.Model.Clip("Swing")).Duration
	fmt.Printf("%d attacks of %.1f s in 10 s, then %s\n", attackCount, duration, animator.Clip)
	// Output: 10 attacks of 1.0 s in 10 s, then Run
}

func Example_blend() {
	s := newScene(sinew.Options{})
	defer s.engine.Close()
	animator, speed := &s.animator, float32(2)

	gait := &components.Blend{Points: []components.BlendPoint{
		{Clip: "Idle", Idle: true}, {Clip: "Walk", At: 1.2}, {Clip: "Run", At: 3.2},
	}}
	animator.CrossFadeBlend(gait, 0.2)
	animator.BlendAt = speed

	animator.Layers[0] = components.Layer{Clip: "Swing", Joint: "Spine", Weight: 1, Mode: components.Once, Ease: 0.15}

	s.runFrame(0.1)
	fmt.Println(animator.Layers[0].Busy())
	// Output: true
}

func Example_events() {
	s := newScene(sinew.Options{})
	defer s.engine.Close()
	animator, engine := &s.animator, s.engine
	animator.Play("Walk")

	animator.Events = []components.Event{{Clip: "Walk", Time: 0, Name: "left"}, {Clip: "Walk", Time: 0.5, Name: "right"}}

	s.runFrame(0.75)
	for _, event := range engine.Events() {
		fmt.Println("entity", event.ID, "put down its", event.Name)
	}
	// Output:
	// entity 1 put down its left
	// entity 1 put down its right
}

func Example_rootMotion() {
	s := newScene(sinew.Options{})
	defer s.engine.Close()
	animator := &s.animator
	stride := asset.Track{Path: asset.Translation, Times: []float32{0, 1}, Values: []float32{0, 0, 0, 0, 0, 2}}
	file := must(asset.NewModel(&asset.Source{
		Nodes: []asset.SourceNode{{Node: asset.NewNode("mixamorig:Root", -1)}}, Clips: []*asset.Clip{{Name: "mixamo.com", Tracks: []asset.Track{stride}}},
	}))

	model, unmatched, err := s.mesh.Model.WithClips(file, "Glide")

	if err != nil {
		log.Fatal(err)
	}
	s.mesh.Model = model
	animator.Play("Glide")

	animator.Root.Mode = components.RootApply

	s.runFrame(2.5)
	fmt.Println(s.transform.Position, unmatched)
	// Output: [0 0 5] []
}

func Example_socket() {
	s := newScene(sinew.Options{})
	defer s.engine.Close()
	mesh, engine := &s.mesh, s.engine

	inHand := components.Parent{ID: heroID, Joint: "Hand.R"}

	mesh.Parts = []components.Part{
		{Name: "Hair", Hidden: true},
		{Name: "Shirt", Material: &components.Material{Color: components.Some(mgl32.Vec4{1, 0.2, 0.2, 1})}},
	}

	engine.Add(sinew.Item{ID: 2, Parent: &inHand, Mesh: &components.Mesh{Model: asset.Sphere(0.1)}})
	s.runFrame(0.1)
	fmt.Println(must(engine.Joint(2, "")).Col(3).Vec3() == s.getJointPosition("Hand.R"))
	// Output: true
}

func Example_inverseKinematics() {
	s := newScene(sinew.Options{})
	defer s.engine.Close()
	animator, handle := &s.animator, mgl32.Vec3{-0.2, 1.2, 0.3}

	animator.IK = []components.IK{
		{Kind: components.Reach, Joint: "Hand.R", Target: handle, Pole: mgl32.Vec3{0, -1, 0}, Weight: 1},
		{Kind: components.Look, Joint: "Head", Target: handle, Limit: components.Float(math.Pi / 3), Weight: 1},
	}

	s.runFrame(0.1)
	fmt.Printf("%.2f\n", s.getJointPosition("Hand.R"))
	// Output: [-0.20 1.20 0.30]
}

func Example_onPose() {
	neck := must(loadCharacter().Skeleton.Find("Neck"))

	options := sinew.Options{OnPose: func(pose *animation.Pose) {
		joint := pose.Local(neck)
		joint.Scale = components.Some(mgl32.Vec3{2, 2, 2})
		pose.SetLocal(neck, joint)
	}}

	s := newScene(options)
	defer s.engine.Close()
	s.animator.Edited = true
	s.runFrame(0.1)
	fmt.Printf("%.1f\n", must(s.engine.Joint(heroID, "Head")).Col(1).Len())
	// Output: 2.0
}

func ExampleEngine_Surfaces() {
	engine := must(sinew.New(sinew.Options{NoGPU: true}))
	defer engine.Close()
	engine.Add(sinew.Item{ID: 1, Mesh: &components.Mesh{Model: asset.Box(2, 4, 6)}})
	if err := engine.Frame(0); err != nil {
		log.Fatal(err)
	}

	for surface := range must(engine.Surfaces(1)) {
		box := asset.EmptyBounds()
		for _, position := range surface.Positions {
			box.Add(position)
		}
		fmt.Println(len(surface.Indices)/3, "triangles within", box.Size())
	}
	_, err := engine.Surfaces(2)
	fmt.Println(err)
	// Output:
	// 12 triangles within [2 4 6]
	// entity 2 was not in the last frame
}

func ExampleEngine_Raycast() {
	s := newScene(sinew.Options{})
	defer s.engine.Close()
	s.runFrame(0.1)
	engine, ray := s.engine, systems.Ray{Origin: mgl32.Vec3{0, 1.55, 5}, Direction: mgl32.Vec3{0, 0, -1}}

	if hit, ok := engine.Raycast(ray, raycast.Filter{MaxDistance: 50}); ok {
		fmt.Println("hit entity", hit.ID, "in the", hit.JointName())
	}
	// Output: hit entity 1 in the Head
}
