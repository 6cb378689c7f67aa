package skinning_test

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/raycast"
)

// createSlopeSource returns two triangles in the plane x + z = 0, in one primitive, each skinned to its own joint.
// Node 0 is the armature, nodes 1 and 2 are the joints, and node 3 has the mesh.
func createSlopeSource(tracks ...asset.Track) *asset.Source {
	slope := &asset.Geometry{
		Positions: []mgl32.Vec3{{0, 0, 0}, {1, 0, -1}, {0, 1, 0}, {0, 2, 0}, {1, 2, -1}, {0, 3, 0}},
		Normals:   slices.Repeat([]mgl32.Vec3{{1, 0, 1}}, 6),
		Joints:    []uint16{0, 0, 0, 1, 1, 1}, Weights: slices.Repeat([]float32{1}, 6),
	}
	return &asset.Source{
		Nodes: []asset.SourceNode{
			{Node: asset.NewNode("armature", -1)}, {Node: asset.NewNode("lower", 0)}, {Node: asset.NewNode("upper", 0)},
			{Node: asset.NewNode("skin", -1), Mesh: []*asset.Geometry{slope}, Skin: &asset.Skin{Joints: []int{1, 2}}},
		},
		Clips: []*asset.Clip{{Name: "scale", Tracks: tracks}},
	}
}

func createScaleTrack(node int, x, y, z float32) asset.Track {
	return asset.Track{Node: node, Path: asset.Scale, Times: []float32{0}, Values: []float32{x, y, z}}
}

// expectTriangleNormals checks the vertex normals and the counter-clockwise face normal of each triangle.
func (f *systemFixture) expectTriangleNormals(pose *asset.Pose, expectedNormals ...mgl32.Vec3) {
	f.t.Helper()
	surface := slices.Collect(f.skinningSystem.Surfaces(f.model, pose, nil))[0]
	for i, expected := range expectedNormals {
		corners, p := surface.Indices[3*i:], surface.Positions
		faceNormal := p[corners[1]].Sub(p[corners[0]]).Cross(p[corners[2]].Sub(p[corners[0]])).Normalize()
		expected = expected.Normalize()
		if vertexNormal := surface.Normals[corners[0]]; !(faceNormal.Sub(expected).Len() < 1e-5 && vertexNormal.Sub(expected).Len() < 3e-3) {
			f.t.Errorf("triangle %d has the face normal %v and the vertex normal %v, expected %v", i, faceNormal, vertexNormal, expected)
		}
	}
}

func TestSurfacesFollowJointScale(t *testing.T) {
	for name, c := range map[string]struct {
		node         int
		scale        mgl32.Vec3
		lower, upper mgl32.Vec3
	}{
		"mirrored armature":      {0, mgl32.Vec3{-1, 1, 1}, mgl32.Vec3{-1, 0, 1}, mgl32.Vec3{-1, 0, 1}},
		"negative uniform scale": {0, mgl32.Vec3{-2, -2, -2}, mgl32.Vec3{-1, 0, -1}, mgl32.Vec3{-1, 0, -1}},
		"one mirrored joint":     {2, mgl32.Vec3{-1, 1, 1}, mgl32.Vec3{1, 0, 1}, mgl32.Vec3{-1, 0, 1}},
		"one stretched joint":    {1, mgl32.Vec3{4, 1, 1}, mgl32.Vec3{1, 0, 4}, mgl32.Vec3{1, 0, 1}},
	} {
		track := createScaleTrack(c.node, c.scale[0], c.scale[1], c.scale[2])
		expectPosed := func(f *systemFixture) {
			f.runFrame(0)
			f.expectTriangleNormals(f.frame.Items[0].Pose, c.lower, c.upper)
		}
		t.Run(name+"/rest pose", func(t *testing.T) {
			source := createSlopeSource()
			source.Nodes[c.node].Scale = c.scale
			f := newFixture(t, source, components.Animator{})
			f.expectTriangleNormals(&f.model.Rest, c.lower, c.upper)
			expectPosed(f)
		})
		t.Run(name+"/clip", func(t *testing.T) { expectPosed(newFixture(t, createSlopeSource(track), components.Animator{})) })
		t.Run(name+"/WithClips", func(t *testing.T) {
			f := newFixture(t, createSlopeSource(), components.Animator{})
			model, _, err := f.model.WithClips(must(asset.NewModel(createSlopeSource(track))))
			f.model = must(model, err)
			f.frame.Items[0].Mesh.Model = model
			expectPosed(f)
		})
		t.Run(name+"/OnPose", func(t *testing.T) {
			f := newFixture(t, createSlopeSource(), components.Animator{Edited: true})
			f.animationSystem.OnPose = func(pose *animation.Pose) {
				local := pose.Local(c.node)
				local.Scale = components.Some(c.scale)
				pose.SetLocal(c.node, local)
			}
			expectPosed(f)
		})
	}
}

func TestPaletteIsCheckedOnlyIfModelCanScaleNonUniformly(t *testing.T) {
	createCubicTrack := func(outTangent ...float32) asset.Track {
		values := slices.Concat([]float32{0, 0, 0, 1, 1, 1}, outTangent, []float32{0, 0, 0, 1, 1, 1, 0, 0, 0})
		return asset.Track{Node: 1, Path: asset.Scale, Interpolation: asset.CubicSpline, Times: []float32{0, 1}, Values: values}
	}
	stretchedBind := createSlopeSource()
	stretchedBind.Nodes[3].Skin.InverseBinds = []mgl32.Mat4{mgl32.Ident4(), mgl32.Scale3D(2, 1, 1)}
	for name, c := range map[string]struct {
		source   *asset.Source
		expected bool
	}{
		"no scale":                     {createSlopeSource(), false},
		"uniform scale":                {createSlopeSource(createScaleTrack(0, 3, 3, 3.00001), createScaleTrack(1, 0, 0, 0)), false},
		"node that moves no joint":     {createSlopeSource(createScaleTrack(3, 4, 1, 1)), false},
		"uniform tangent":              {createSlopeSource(createCubicTrack(2, 2, 2)), false},
		"non-uniform tangent":          {createSlopeSource(createCubicTrack(2, 0, 0)), true},
		"tangent that goes below zero": {createSlopeSource(createCubicTrack(-20, -20, -20)), true},
		"inverse bind matrix":          {stretchedBind, true},
	} {
		if actual := must(asset.NewModel(c.source)).Rig.MayNeedNormalPalette; actual != c.expected {
			t.Errorf("%s: MayNeedNormalPalette is %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestRayHitsMirroredSkin(t *testing.T) {
	f := newFixture(t, createSlopeSource(createScaleTrack(0, -4, 1, 1)), components.Animator{})
	f.runFrame(0)
	// The surface is the plane z = x / 4.
	hit, ok := new(raycast.Caster).Cast(&f.frame.Frame, systems.Ray{Origin: mgl32.Vec3{-1, 0.25, 1}, Direction: mgl32.Vec3{0, 0, -1}}, raycast.Filter{})
	expected := mgl32.Vec3{-1, 0, 4}.Normalize()
	if !ok || math.Abs(float64(hit.Distance)-1.25) > 1e-5 || hit.Normal.Sub(expected).Len() > 1e-5 {
		t.Errorf("the hit is %v at distance %v with the normal %v, expected true, 1.25 and %v", ok, hit.Distance, hit.Normal, expected)
	}
}
