package character_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/internal/testutil/scenetest"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/skinning"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// getPosedPositions returns the posed position of every vertex.
func getPosedPositions(t *testing.T, model *asset.Model, clip string, time float64) (all []mgl32.Vec3) {
	t.Helper()
	var frame scenetest.Frame
	frame.Add(systems.Item{
		Mesh: &components.Mesh{Model: model}, Animator: &components.Animator{Clip: clip, Time: time, Mode: components.Once},
	})
	if err := must(animation.New()).Update(&frame.Frame); err != nil {
		t.Fatal(err)
	}
	for surface := range must(skinning.New()).Surfaces(model, frame.Items[0].Pose, nil) {
		all = append(all, surface.Positions...)
	}
	return all
}

func TestMeshIsClosedManifoldOnGround(t *testing.T) {
	for _, file := range []string{character.File, character.CoarseFile} {
		model := must(loaders.GLTF(character.FS, file))
		if box := model.Bounds; box.Min.Y() < -1e-5 || box.Min.Y() > 0.002 || math.Abs(float64(box.Max.Y())-1.7) > 0.03 {
			t.Errorf("%s runs from y = %v to %v, expected 0 to 1.7", file, box.Min.Y(), box.Max.Y())
		}
		if len(model.Warnings) > 0 || len(model.Skeleton.Joints) != 22 {
			t.Errorf("%s has %d joints and the warnings %q", file, len(model.Skeleton.Joints), model.Warnings)
		}
		points, edges, volume := map[mgl32.Vec3]bool{}, map[[2]mgl32.Vec3]int{}, float32(0)
		for i := 0; i < len(model.Indices); i += 3 {
			corner := func(k int) mgl32.Vec3 { return model.BindPositions[model.Indices[i+k%3]] }
			volume += corner(0).Dot(corner(1).Cross(corner(2))) / 6
			for k := range 3 {
				points[corner(k)] = true
				edges[[2]mgl32.Vec3{corner(k), corner(k + 1)}]++
			}
		}
		for edge, count := range edges {
			if count != 1 || edges[[2]mgl32.Vec3{edge[1], edge[0]}] != 1 {
				t.Fatalf("%s: the edge %v is not shared by exactly two triangles", file, edge)
			}
		}
		if euler := len(points) - len(edges)/2 + len(model.Indices)/3; euler != 2 {
			t.Errorf("%s has Euler characteristic %d, expected a sphere's 2", file, euler)
		}
		if volume < 0.04 || volume > 0.1 {
			t.Errorf("%s has a volume of %v m³, expected about a person's 0.07", file, volume)
		}
	}
}

func TestClipsLoopAndStayAboveTheGround(t *testing.T) {
	model := must(loaders.GLTF(character.FS, character.File))
	for _, name := range []string{"Idle", "Walk", "Run", "Wave", "Swing"} {
		duration := float64(must(model.Clip(name)).Duration)
		start := getPosedPositions(t, model, name, 0)
		for i, end := range getPosedPositions(t, model, name, duration) {
			if end.Sub(start[i]).Len() > 1e-4 {
				t.Fatalf("%s starts at %v and ends at %v", name, start[i], end)
			}
		}
		for time := 0.0; time < duration; time += duration / 47 {
			for _, p := range getPosedPositions(t, model, name, time) {
				if !(p.Y() > -0.006) {
					t.Fatalf("%s at %.2f s has a vertex at %v, expected y > -0.006", name, time, p)
				}
			}
		}
	}
}

// A vertex of the left shoe is followed from when it touches the ground until it lifts, on a figure that travels.
func TestPlantedFootDoesNotSlide(t *testing.T) {
	model := must(loaders.GLTF(character.FS, character.File))
	for name, gait := range map[string]struct{ speed, stance float64 }{
		"Walk": {character.WalkSpeed, 0.6}, "Run": {character.RunSpeed, 0.31},
	} {
		stance := gait.stance * float64(must(model.Clip(name)).Duration)
		landed := map[int]mgl32.Vec3{}
		for step := range 50 {
			time, touching := stance*float64(step)/49, false
			for i, p := range getPosedPositions(t, model, name, time) {
				if p.X() < 0 || p.Y() > 0.003 {
					delete(landed, i)
					continue
				}
				p[1], p[2], touching = 0, p[2]+float32(gait.speed*time), true
				if _, ok := landed[i]; !ok {
					landed[i] = p
				}
				if slide := p.Sub(landed[i]).Len(); slide > 0.004 {
					t.Fatalf("%s at %.3f s: the vertex at %v has slid %.1f mm", name, time, p, 1000*slide)
				}
			}
			if !touching {
				t.Errorf("%s at %.3f s: the left foot is off the ground", name, time)
			}
		}
	}
}
