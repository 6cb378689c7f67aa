package main

import (
	"embed"
	"errors"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
)

//go:embed character.glb
var assets embed.FS

// A rig is a character, and the names of the clips and joints that the game needs.
type rig struct {
	mesh                   components.Mesh
	idle, walk, run, swing string
	spine, head, hand      string
	feet                   [2]string
	// grip positions the sword, which points along +Y, in the hand.
	grip components.Transform

	gait      components.Blend
	footsteps []components.Event
}

func loadRig(args []string) (r *rig, err error) {
	switch len(args) {
	case 0:
		r = &rig{
			idle: "Idle", walk: "Walk", run: "Run", swing: "Swing", spine: "Spine", head: "Head", hand: "Hand.R", feet: [2]string{"Foot.L", "Foot.R"},
			grip: components.Transform{Position: mgl32.Vec3{0, -0.09, 0}, Rotation: mgl32.QuatBetweenVectors(up, mgl32.Vec3{0, 0, 1})},
		}
		r.mesh.Model, err = loaders.GLTF(assets, "character.glb")
	case 1:
		r = &rig{
			idle: "Idle", walk: "Walking_A", run: "Running_A", swing: "1H_Melee_Attack_Chop", spine: "spine", head: "head", hand: "handslot.r",
			feet: [2]string{"foot.l", "foot.r"}, grip: components.Transform{Scale: components.Some(mgl32.Vec3{1.8, 1.5, 1.8})},
		}
		r.mesh.Model, err = loaders.GLTFFile(args[0])
	default:
		err = errors.New("usage: character [KayKit character.glb]")
	}
	if err != nil {
		return nil, err
	}
	// A KayKit character has all its weapons attached.
	nodes := r.mesh.Model.Skeleton.Nodes
	for _, part := range r.mesh.Model.Parts {
		if parent := nodes[part.Node].Parent; parent >= 0 && strings.HasPrefix(nodes[parent].Name, "handslot") {
			r.mesh.Parts = append(r.mesh.Parts, components.Part{Name: part.Name, Hidden: true})
		}
	}
	r.gait.Points = []components.BlendPoint{{Clip: r.idle, Idle: true}}
	return r, errors.Join(r.addGait(r.walk), r.addGait(r.run))
}

// addGait samples the feet over a cycle, on an engine with no GPU, to find the foot contacts and the clip's ground speed.
func (r *rig) addGait(name string) error {
	clip, err := r.mesh.Model.Clip(name)
	if err != nil {
		return err
	}
	engine, err := sinew.New(sinew.Options{NoGPU: true, Threads: 1})
	if err != nil {
		return err
	}
	defer engine.Close()
	const samples = 60
	step := float64(clip.Duration) / samples
	var speeds []float32
	for _, foot := range r.feet {
		var forward, height [samples]float32
		for i := range forward {
			engine.Add(sinew.Item{ID: 1, Mesh: &r.mesh, Animator: &components.Animator{Clip: name, Time: float64(i) * step}})
			frameErr := engine.Frame(0)
			joint, err := engine.Joint(1, foot)
			if err := errors.Join(frameErr, err); err != nil {
				return err
			}
			forward[i], height[i] = joint.Col(3).Z(), joint.Col(3).Y()
		}
		// The ground speed is the backward speed of a foot while it is lowest.
		planted := slices.Sorted(slices.Values(height[:]))[samples/5]
		for i := 1; i < samples; i++ {
			if height[i] <= planted && forward[i] < forward[i-1] {
				speeds = append(speeds, (forward[i-1]-forward[i])/float32(step))
			}
		}
		// A foot is flat on the ground a moment after it has reached furthest forward.
		landing := (slices.Index(forward[:], slices.Max(forward[:])) + samples/12) % samples
		r.footsteps = append(r.footsteps, components.Event{Clip: name, Time: float64(landing) * step, Name: foot})
	}
	if len(speeds) == 0 {
		return errors.New(name + ": the feet do not move")
	}
	slices.Sort(speeds)
	r.gait.Points = append(r.gait.Points, components.BlendPoint{Clip: name, At: speeds[len(speeds)/2]})
	return nil
}
